import { describe, expect, test, vi } from "vitest";
import { Analysis } from "../../server/src/engine/analysis.ts";
import { check, dedent, fixture } from "../fixture.ts";

const START = `from pyspark.sql import functions as F
sales = spark.read.schema("id long, shop long, day int, price double").parquet("/in/sales")
`;
const projectOf = (code, files = {}) => fixture({ "job.py": `${START}${dedent(code)}\n`, ...files });
const offered = async (rule, code, files?) =>
  (await projectOf(code, files)).fixes(rule).map(({ kind, title }) => `${kind}: ${title}`);

describe("removing a repartition", () => {
  test.each([
    ["safe", '.groupBy("shop").agg(F.count("*"), F.sum("id"), F.max("price"))'],
    ["safe", '.select("shop").distinct()'],
    ["safe", '.repartition(2, "day")'],
    ["unsafe", '.groupBy("shop").agg(F.first("id"))'],
    ["unsafe", '.groupBy("shop").agg(F.collect_list("id"))'],
    ["unsafe", '.groupBy("shop").sum("price")'],
    ["unsafe", '.dropDuplicates(["shop"])'],
    ["unsafe", '.groupBy("shop").count().limit(3)'],
    ["unsafe", '.groupBy("shop").count().sample(0.5, seed=1)'],
    ["unsafe", '.groupBy("shop").count().sort("count").withColumn("n", F.monotonically_increasing_id())'],
  ])("is %s before %s", async (kind, steps) => {
    const project = await projectOf(`sales.repartition(7)${steps}.write.parquet("/out")`);
    expect(project.fixes("redundant-repartition").map((fix) => fix.kind)).toEqual([kind]);
    expect("job.py" in project.fixAll()).toBe(kind === "safe");
  });

  test("is not made unsafe by unknown values or functions further down", async () => {
    const project = await projectOf(`
      sales.repartition(7).groupBy("shop").count().write.parquet("/out")
      sales.where(F.col("day") == input()).select(F.udf(lambda x: x)("id")).write.parquet(input())`);
    expect(project.fixAll()["job.py"]).not.toContain("repartition");
  });

  test.each(["collect()", "first()"])("is unsafe where the rows go to %s", async (action) => {
    expect((await projectOf(`sales.repartition(7).groupBy("shop").count().${action}`)).fixAll()).toEqual({});
  });
});

describe("an edit that reaches code out of sight", () => {
  const WRITE = 'sales.write.sortBy("id").parquet("/out")';

  test.each([
    [WRITE, "safe: Sort each file with sortWithinPartitions"],
    [`def main():\n    ${WRITE}`, "safe: Sort each file with sortWithinPartitions"],
    [
      `def save(sales):\n    ${WRITE}`,
      "unsafe: Sort each file with sortWithinPartitions (applies to every call of `save`)",
    ],
    [
      `while more():\n    ${WRITE}`,
      "unsafe: Sort each file with sortWithinPartitions (applies to every pass of the loop)",
    ],
    [
      `try:\n    ${WRITE}\nexcept Exception:\n    pass`,
      "unsafe: Sort each file with sortWithinPartitions (may change what the `try` catches)",
    ],
    [
      'w = sales.write.sortBy("id")\nw.parquet("/out")',
      "unsafe: Sort each file with sortWithinPartitions (edits another statement, which other code may share)",
    ],
  ])("%s", async (code, title) => {
    expect(await offered("sort-by-without-bucket-by", code)).toEqual([title]);
  });
});

describe("no fix causes a loss", () => {
  const IN_PLACE = `
    shops = spark.table("shops")
    F.broadcast(shops)
    sales.join(shops, "shop", "left_semi").write.mode("overwrite").parquet("/in/sales")`;

  test("also where the rule that would tell is off", async () => {
    const off = { "shufflelens.toml": '[rules]\noverwrite-own-input = "off"\n' };
    expect(await offered("discarded-result", IN_PLACE, off)).toEqual([]);
    expect(await offered("discarded-result", IN_PLACE.replace('t("/in/sales")', 't("/out")'), off)).toHaveLength(1);
  });

  test("an error that keeps the job from a later loss is left to a person", async () => {
    const code = `
      sales.write.sortBy("id").parquet("/out")
      sales.where("day = 1").write.mode("overwrite").partitionBy("day").parquet("/history")`;
    expect(await offered("sort-by-without-bucket-by", code)).toEqual([
      expect.stringMatching(/^manual: .*reach the write to `\/history`/),
    ]);
    expect((await projectOf(code)).fixAll()).toEqual({});
    expect((await projectOf(code)).fixAll({ unsafe: true })["job.py"]).toMatch(/sortWithinPartitions[^]*dynamic/);
  });

  test("a helper's flag, which sets another key too, is not flipped", async () => {
    const code = `
      def off(key):
          spark.conf.set(key, "false")
      off("spark.sql.ansi.enabled")
      off("spark.sql.sources.bucketing.enabled")
      for name in "ab":
          spark.table("raw").write.bucketBy(4, "k").saveAsTable(name)
      spark.table("a").join(spark.table("b"), "k").show()`;
    expect(await offered("bucketing-lost", code)).toEqual([]);
  });

  test("a setting is not renamed while a job that imports it reads the old name", async () => {
    const project = await fixture({
      "setup.py": 'def tune(spark):\n    spark.conf.set("spark.sql.shuffle.partition", 8)\n',
      "job.py": 'from setup import tune\ntune(spark)\nprint(spark.conf.get("spark.sql.shuffle.partition"))\n',
    });
    expect([0, 2]).toContain(Object.keys(project.fixAll({ unsafe: true })).length);
  });
});

describe("a fix for one table", () => {
  const JOIN =
    'sales.write.bucketBy(16, "shop").saveAsTable("b")\nspark.table("a").join(spark.table("b"), "shop").show()';
  const saved = (mode) => `sales.write.mode("${mode}").bucketBy(6, "shop").saveAsTable("a")`;

  test("does not leave an append in the old layout", async () => {
    const load = `${START}if spark.catalog.tableExists("a"):\n    ${saved("append")}\nelse:\n    ${saved("overwrite")}\n`;
    expect((await projectOf(JOIN, { "load.py": load })).fixes("bucket-count-mismatch")).toEqual([]);
  });

  test("is left to a person in a helper that is given the name", async () => {
    const code = `def save(name):\n    sales.write.bucketBy(6, "shop").saveAsTable(name)\nsave("a")\n${JOIN}`;
    expect(await offered("bucket-count-mismatch", code)).toEqual([expect.stringMatching(/^manual: .*every table/)]);
  });

  test("does not put its name in place of a helper's path", async () => {
    const code = `
      sales.write.bucketBy(6, "shop").option("path", "/t").saveAsTable("t")
      def load(path):
          return spark.read.parquet(path)
      load("/t").show()`;
    expect(await offered("bucketed-table-read-by-path", code)).toEqual([]);
  });
});

test.each([
  ["unsafe", 'sales.repartition(8).sortWithinPartitions("id")'],
  ["manual", 'sales.select("id").repartition(8)'],
  ["manual", 'sales.repartition(8).where("day = 1")'],
])("assigning a discarded result is %s for %s", async (kind, code) => {
  expect(await offered("discarded-result", `${code}\nsales.show()`)).toEqual([expect.stringMatching(`^${kind}: `)]);
});

describe("the rewrite to saveAsTable", () => {
  const NAME = 'saveAsTable(re.sub("[^A-Za-z0-9]+", "_", PATH).strip("_") + "_bucketed")';

  test.each([
    ["path", 'def save(path):\n    sales.write.bucketBy(4, "shop").parquet(path)\nsave("/a")\nsave("/b")'],
    ['f"/out/{day}"', 'day = input()\nsales.write.bucketBy(4, "shop").parquet(f"/out/{day}")'],
    ['"/out/" + name', 'for name in ["a", "b"]:\n    sales.write.bucketBy(4, "shop").parquet("/out/" + name)'],
    ["self.path", 'class Job:\n    def run(self):\n        sales.write.bucketBy(4, "shop").parquet(self.path)'],
  ])("names the table after %s, and keeps the files there", async (path, code) => {
    const project = await projectOf(code);
    const [fix] = project.fixes("bucket-by-path-write");
    expect(fix.kind).toBe("manual");
    const fixed = project.apply(fix)["job.py"];
    expect(fixed).toMatch(/^import re\n/);
    expect(fixed).toContain(`.option("path", ${path}).${NAME.replace("PATH", path)}`);
    expect(project.diagnostics().filter(({ severity }) => severity === "error")).toEqual([]);
  });

  test("gives a helper's one folder one name", async () => {
    const code = 'OUT = "/out/sales"\ndef save(frame):\n    frame.write.bucketBy(4, "shop").parquet(OUT)';
    expect(await offered("bucket-by-path-write", code)).toEqual([
      expect.stringMatching(/^unsafe: Use saveAsTable\("sales_bucketed"\)/),
    ]);
  });

  test("says that it may replace a table", async () => {
    const titles = await offered(
      "bucket-by-path-write",
      'sales.write.bucketBy(4, "shop").parquet("/out/sales", "overwrite")',
    );
    expect(titles).toEqual([expect.stringMatching(/^unsafe: .*replaces any table of that name/)]);
  });

  test.each([
    'def save(mode="overwrite"):\n    sales.write.mode(mode).bucketBy(4, "shop").parquet("/out")\nsave()',
    'sales.write.bucketBy(4, "shop").parquet(next(paths))',
  ])("is not offered for %s", async (code) => {
    const project = await projectOf(code);
    expect(project.fixes("bucket-by-path-write")).toEqual([]);
    expect(project.diagnostics()[0].message).toMatch(/No rewrite|table name of its own/);
  });
});

describe("a SET in a SQL file", () => {
  const LOAD = 'for name in "ab":\n    spark.table("raw").write.bucketBy(8, "k").saveAsTable(name)\n';
  const QUERY = "SELECT * FROM a JOIN b USING (k, day);\n";
  const SET = "SET spark.sql.requireAllClusterKeysForCoPartition = false;\n";

  test.each([
    ["", `${QUERY}SELECT 1;\n`],
    ["-- Databricks notebook source\n", QUERY],
    ["-- Databricks notebook source\n-- MAGIC %md Sales\n\n-- COMMAND ----------\n\n", QUERY],
    [
      "-- Fabric notebook source\n\n-- METADATA ********************\n\n-- META {}\n\n-- CELL ********************\n\n",
      QUERY,
    ],
  ])("goes below %j", async (header, body) => {
    const project = await fixture({ "load.py": LOAD, "report.sql": header + body });
    expect(project.fixAll({ unsafe: true })).toEqual({ "report.sql": header + SET + body });
  });

  test("is not added to a single statement", async () => {
    const project = await fixture({ "load.py": LOAD, "report.sql": `${QUERY}-- done; for now\n` });
    expect(project.fixes("bucket-key-mismatch")).toEqual([]);
  });
});

test.each(["#!/usr/bin/env python\n# -*- coding: utf-8 -*-\n", "# Databricks notebook source\n"])(
  "an import goes below %j",
  async (header) => {
    const project = await fixture({
      "job.py": `${header}spark.table("t").write.partitionBy("event_ts").parquet("/t")\n`,
    });
    expect(project.fixAll({ unsafe: true })["job.py"]).toContain(`${header}from pyspark.sql import functions as F\n`);
  },
);

test("fixing ten times the findings takes no more trials", async () => {
  const trialsFor = async (count) => {
    const line = (_, n) =>
      `sales.repartition(7).groupBy("shop").agg(F.${n % 2 ? "max" : "first"}("id")).write.parquet("/o/${n}")`;
    const { workspace } = await projectOf(Array.from({ length: count }, line).join("\n"));
    const trials = vi.spyOn(Analysis.prototype, "withDocuments");
    expect(workspace.fixAll(workspace.files(), { unsafe: false }).fixed).toBe(count / 2);
    const { length } = trials.mock.calls;
    trials.mockRestore();
    return length;
  };
  expect(await trialsFor(60)).toBe(await trialsFor(6));
});

describe("messages make sense", () => {
  const TABLES = `${START}for name in "ab":\n    sales.select("id", "shop").write.bucketBy(8, "shop").saveAsTable(name)\na, b = spark.table("a"), spark.table("b")\n`;

  test.each([
    'sales.write.bucketBy(4).saveAsTable("c")  # expect: invalid-layout-column\nspark.table("c").join(b, "shop").count()',
    'sales.write.bucketBy(4).parquet("/c")  # expect: invalid-layout-column',
    'a.join(b, "shopp").count()',
    'a.repartition(10, "nope").join(b, ["shop", "nope"]).count()',
  ])("on %s", async (code) => {
    await check({ "job.py": TABLES + code });
  });

  test("where Spark has moved an anti join", async () => {
    const project = await fixture({
      "job.py": `${TABLES}a.join(b.select("shop"), "shop").join(spark.table("gone"), "id", "left_anti").count()`,
    });
    expect(project.diagnostics().find(({ rule }) => rule === "bucketing-lost").message).toContain(
      "moves the later anti join",
    );
  });
});

test.each([
  ['spark.read.json("/in/*.json.gz")', false],
  ['spark.read.text("/in/log.zst")', false],
  ['spark.read.json("/in/a.json.bz2")', true],
  ['spark.read.parquet("/in")', true],
])("a repartition that spreads %s over tasks is needless: %s", async (read, isNeedless) => {
  const project = await projectOf(`${read}.where("value > ''").repartition(8).groupBy("value").count().show()`);
  expect(project.diagnostics().some(({ rule }) => rule === "redundant-repartition")).toBe(isNeedless);
});

test.each([
  ["info", "setting"],
  ["warning", "num_partitions"],
])("a repartition by an unknown value is an %s when that is called %s", async (severity, name) => {
  const project = await projectOf(
    `def run(${name}):\n    spark.range(2_000_000_000).repartition(${name}).groupBy(F.col("id") % 9).count().show()`,
  );
  expect(project.diagnostics()).toMatchObject([{ rule: "redundant-repartition", severity }]);
});

describe("what else keeps a fix from being safe", () => {
  const BUCKETED = 'sales.write.bucketBy(8, "shop").parquet("/out")';

  test.each(['format("kafka").save()', 'format("hudi").mode("append").save("/out")'])(
    "the order of rows for %s",
    async (write) => {
      const code = `sales.repartition(7).repartition(2, "day").write.${write}`;
      expect(await offered("redundant-repartition", code)).toEqual([expect.stringMatching(/^unsafe: .*order/)]);
    },
  );

  test.each([
    ["safe", "", 'spark-version = "3.2"'],
    ["unsafe", "", 'spark-version = "3.1"'],
    ["unsafe", 'spark.conf.set("spark.sql.legacy.allowNonEmptyLocationInCTAS", True); ', ""],
  ])("saveAsTable over a folder is %s after %j with %j", async (kind, setting, toml) => {
    const [first] = await offered("bucket-by-path-write", setting + BUCKETED, { "shufflelens.toml": toml });
    expect(first).toMatch(new RegExp(`^${kind}: `));
  });

  test("an error that keeps the job from deleting its input", async () => {
    const code = `${BUCKETED}; import shutil; shutil.rmtree("/in/sales"); sales.write.parquet("/in/sales")`;
    expect(await offered("bucket-by-path-write", code)).toEqual([
      expect.stringMatching(/^manual: .*deletes what a frame/),
    ]);
  });
});
