// Each program is correct, although a part of it is not followed line by line.
import { describe, expect, test } from "vitest";
import { check, fixture } from "../fixture.ts";

const DYNAMIC = '"spark.sql.sources.partitionOverwriteMode", "dynamic"';
const ONE_DAY = 'spark.table("raw").where(f"day = {input()}").write.mode("overwrite").partitionBy("day").parquet("/t")';

describe("the overwrite mode is set", () => {
  test("nowhere", () => check(`${ONE_DAY}  # expect: overwrite-deletes-partitions\n`));

  test("by a method that getattr finds", () =>
    check(`
      class Steps:
          def prepare(self): spark.conf.set(${DYNAMIC})
      getattr(Steps(), input())()
      ${ONE_DAY}
    `));

  test("by no method that fits getattr's name", () =>
    check(`
      class Steps:
          def prepare(self): spark.conf.set(${DYNAMIC})
          def log_start(self): print("start")
      getattr(Steps(), "log_" + input())()
      ${ONE_DAY}  # expect: overwrite-deletes-partitions
    `));

  test("by a context manager on an ExitStack", () =>
    check(`
      from contextlib import ExitStack, contextmanager
      @contextmanager
      def dynamic():
          spark.conf.set(${DYNAMIC})
          yield
      with ExitStack() as stack:
          stack.enter_context(dynamic())
          ${ONE_DAY}
    `));

  test("by a function that a broken line of a helper names", async () => {
    const project = await fixture(`
      from helpers import set_up
      set_up(spark)
      ${ONE_DAY}
      #- helpers.py
      def dynamic(spark): spark.conf.set(${DYNAMIC})
      def set_up(spark):
          dynamic(spark,, )
    `);
    expect(project.diagnostics()).toEqual([]);
  });

  test("as a system property", () =>
    check(`from pyspark import SparkContext\nSparkContext.setSystemProperty(${DYNAMIC})\n${ONE_DAY}\n`));

  test("by a script that runpy runs", () => check(`import runpy\nrunpy.run_path("set_up.py")\n${ONE_DAY}\n`));
});

describe("a path of a library's object", () => {
  const between = (step, path = "job.path", expected = "") =>
    check(`
      import library
      job = library.load()
      rows = spark.read.parquet(${path})
      ${step}
      rows.write.mode("overwrite").parquet(${path})  ${expected}
    `);

  test("is another after an assignment", () => between('job.path += "_v2"'));
  test("is another after an item is assigned", () => between('job["path"] = "/b"', 'job.get("path")'));
  test("may be another after a call that is there for its effect", () => between("if input(): job.advance()"));
  test("stays after a question", () => between("name = job.describe()", "job.path", "# expect: overwrite-own-input"));
});

describe("a module computes its constants when it is imported", () => {
  test("before another's variable is assigned", () =>
    check(`
      import base, paths
      base.ROOT = "/other"
      spark.read.parquet(paths.INPUT).write.mode("overwrite").parquet("/other/in")
      spark.read.parquet(paths.INPUT).write.mode("overwrite").parquet("/data/in")  # expect: overwrite-own-input
      #- base.py
      ROOT = "/data"
      #- paths.py
      import base
      INPUT = base.ROOT + "/in"
    `));

  test("before another's list grows", () =>
    check(`
      from base import COLUMNS
      from layout import KEYS
      COLUMNS.append("absent")
      spark.table("raw").select("day", "amount").write.partitionBy(*KEYS).parquet("/o")
      #- base.py
      COLUMNS = ["day"]
      #- layout.py
      from base import COLUMNS
      KEYS = list(COLUMNS)
    `));
});

describe("a notebook's cell", () => {
  const cells = (...all) => check(`# Databricks notebook source\n${all.join("\n\n# COMMAND ----------\n\n")}\n`);
  const scala = (code) => `# MAGIC %scala\n# MAGIC ${code}`;

  test("in Scala may set the overwrite mode", () => cells(scala(`spark.conf.set(${DYNAMIC})`), ONE_DAY));

  test("in Scala that prints changes nothing", () =>
    cells(scala("println(1)"), `${ONE_DAY}  # expect: overwrite-deletes-partitions`));

  test("in Scala may replace a view", () =>
    cells(
      'spark.range(1).selectExpr("id", "1 AS x").createOrReplaceTempView("v")',
      scala('spark.table("v").withColumn("day", lit(1)).createOrReplaceTempView("v")'),
      'spark.table("v").write.partitionBy("day").parquet("/t")',
    ));

  test("in SQL gives _sqldf", () =>
    cells(
      "# MAGIC %sql\n# MAGIC SELECT * FROM parquet.`/t`",
      '_sqldf.write.mode("overwrite").parquet("/t")  # expect: overwrite-own-input',
    ));
});

describe("a table", () => {
  test("has the columns that an append of files has added", () =>
    check(`
      spark.range(1).selectExpr("id", "1 AS a").write.parquet("/p")
      spark.range(1).selectExpr("id", "1 AS day").write.mode("append").parquet("/p")
      spark.read.option("mergeSchema", "true").parquet("/p").write.partitionBy("day").parquet("/o")
    `));

  test("leaves its folder by SET LOCATION", () =>
    check(`
      spark.table("raw").write.option("path", "/a").saveAsTable("t")
      spark.sql("ALTER TABLE t SET LOCATION '/b'")
      spark.table("t").write.mode("overwrite").parquet("/a")
    `));
});
