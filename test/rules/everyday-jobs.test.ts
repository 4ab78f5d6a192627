import { expect, test } from "vitest";
import { check } from "../fixture.ts";

const MODE = '"spark.sql.sources.partitionOverwriteMode"';
const ONE_DAY =
  'spark.table("raw").where(F.col("day") == input()).write.mode("overwrite").partitionBy("day").parquet("/o")';
const job = (...lines: string[]) => ({
  "job.py": ["import os", "from pyspark.sql import Window, functions as F", ...lines, ""].join("\n"),
});

test.each([
  `assert spark.conf.get(${MODE}).lower() == "dynamic"`,
  `if spark.conf.get(${MODE}, "static") != "dynamic":\n    raise RuntimeError()`,
  `mode = spark.conf.get(${MODE})\nif mode.upper() == "STATIC":\n    spark.conf.set(${MODE}, "dynamic")`,
])("a job knows the overwrite mode after %s", (guard) => check(job(guard, ONE_DAY)));

test("to print the overwrite mode, or to put it back, leaves it static", () =>
  check(
    job(
      `old = spark.conf.get(${MODE})`,
      "print(old)",
      `spark.conf.set(${MODE}, "dynamic")`,
      `spark.conf.set(${MODE}, old)`,
      `${ONE_DAY}  # expect: overwrite-deletes-partitions`,
    ),
  ));

test("a test gets its overwrite mode from a fixture", () =>
  check({
    "tests/conftest.py": `import pytest\nfrom pyspark.sql import SparkSession\n@pytest.fixture\ndef spark():\n    return SparkSession.builder.config(${MODE}, "dynamic").getOrCreate()\n`,
    "tests/test_load.py": `from pyspark.sql import functions as F\ndef test_load(spark):\n    ${ONE_DAY}\n`,
  }));

test("a branch for another version of Spark is not taken", () =>
  check(
    job(
      'if int(spark.version.split(".")[0]) < 3:\n    spark.table("raw").write.bucketBy(4, "a").parquet("/a")',
      'if spark.version >= "3.0":\n    spark.table("raw").write.bucketBy(4, "a").parquet("/b")  # expect: bucket-by-path-write',
    ),
  ));

test.each([
  ["!rm -rf /o", ""],
  ["# COMMAND ----------\n# MAGIC %fs rm -r /o\n# COMMAND ----------", ""],
  ["!ls /o", "# expect: append-layout-mismatch"],
])("a folder may be gone after a shell's command: %s", (command, finding) =>
  check(
    job(
      'spark.table("x").write.parquet("/o")',
      command,
      `spark.table("x").write.mode("append").partitionBy("day").parquet("/o")  ${finding}`,
    ),
  ),
);

test.each([
  ["rows.rdd.map(fix).toDF()", "# expect: overwrite-own-input"],
  ["spark.createDataFrame(rows.rdd.zipWithIndex().map(fix), rows.schema)", "# expect: overwrite-own-input"],
  ["spark.createDataFrame(rows.rdd.map(fix).collect(), rows.schema)", ""],
])("an overwrite of the folder behind %s", (frame, finding) =>
  check(job('rows = spark.read.parquet("/t")', `${frame}.write.mode("overwrite").parquet("/t")  ${finding}`)),
);

test("a repartition by a partition column of text gathers each folder", async () => {
  const project = await check(
    job(
      'rows = spark.table("x").withColumn("month", F.date_format("ts", "yyyy-MM"))',
      'rows.repartition(400, "month").write.partitionBy("month").parquet("/o")',
    ),
  );
  expect(project.diagnostics()).toEqual([]);
});

const PARTIAL = "# expect: overwrite-partial-partition";
test.each([
  ['F.col("ts") > os.environ["WATERMARK"]', 'F.date_format("ts", "yyyy-MM")', PARTIAL],
  ['F.col("ts") > os.environ["WATERMARK"]', 'F.to_date("ts")', ""],
  ['F.col("ts") > input()', 'F.date_format("ts", "yyyy-MM")', ""],
  ['"ts >= current_timestamp() - INTERVAL 1 HOUR"', 'F.to_date("ts")', PARTIAL],
  ['"ts >= current_date() - 7"', 'F.to_date("ts")', ""],
])("a dynamic overwrite of the rows where %s, by %s", (condition, partition, finding) =>
  check(
    job(
      `spark.conf.set(${MODE}, "dynamic")`,
      `spark.table("raw").where(${condition}).withColumn("p", ${partition}).write.mode("overwrite").partitionBy("p").parquet("/o")  ${finding}`,
    ),
  ),
);

test("each batch of a dynamic overwrite replaces the last one's rows", () =>
  check(
    job(
      `spark.conf.set(${MODE}, "dynamic")`,
      "def save(batch, number):",
      '    days = batch.withColumn("day", F.to_date("timestamp"))',
      `    days.write.mode("overwrite").partitionBy("day").parquet("/b")  ${PARTIAL}`,
      '    days.withColumn("n", F.lit(number)).write.mode("overwrite").partitionBy("day", "n").parquet("/c")',
      'spark.readStream.format("kafka").load().writeStream.foreachBatch(save).start()',
    ),
  ));

test("a Delta folder loses its partitions to overwriteSchema", () =>
  check(
    job(
      'spark.table("raw").write.format("delta").partitionBy("day").save("/t")',
      'spark.table("new").write.format("delta").mode("overwrite").option("overwriteSchema", "true").save("/t")  # expect: replace-drops-layout',
    ),
  ));

const NUMBER = "F.row_number().over(Window.orderBy(F.monotonically_increasing_id()))";
test.each([
  [`.distinct().withColumn("id", ${NUMBER})  # expect: unstable-value`],
  [`.distinct().orderBy("city").withColumn("id", ${NUMBER})`],
  ['.distinct().withColumn("id", F.row_number().over(Window.orderBy("city")))'],
])("a dimension's keys go into a fact table too: %s", (keys) =>
  check(
    job(
      'raw = spark.read.parquet("/in")',
      `cities = raw.select("city")${keys}`,
      'cities.write.parquet("/cities")',
      'raw.join(cities, "city").groupBy(F.col("id").alias("city_id")).count().write.parquet("/sales")',
    ),
  ),
);

test("threads that are each given the same folder append to it at once", () =>
  check(
    job(
      "import sys\nfrom concurrent.futures import ThreadPoolExecutor",
      "def load(name, out):",
      '    spark.read.csv(name).write.mode("append").parquet(out)  # expect: concurrent-append',
      '    spark.read.csv(name).write.mode("append").parquet(f"{out}/{name}")',
      "with ThreadPoolExecutor(4) as pool:",
      "    futures = {pool.submit(load, name, sys.argv[1]): name for name in sys.argv[2:]}",
    ),
  ));

test("a list of frames is sorted in place", () =>
  check(
    job(
      "def link(data):",
      "    if single():",
      "        data.withColumn('a', F.lit(1)).show()",
      "    else:",
      "        data.sort(key=len)",
    ),
  ));

test("a temporary view out of sight is saved under its own name", () =>
  check(
    job(
      "def keep(name):",
      '    spark.table(name).write.mode("overwrite").saveAsTable(name)',
      "def trim(name):",
      '    spark.table(name).distinct().write.mode("overwrite").saveAsTable(name)  # expect: overwrite-own-input',
    ),
  ));

test.each([
  ["order_date", "", "info"],
  ["region", "", "hint"],
  ["region", ".where(F.col('region') == input())", "info"],
  ["dt", ".withColumn('dt', F.current_date())", "hint"],
])("a merge on the key alone, into partitions by %s from rows%s, is %s", async (column, steps, severity) => {
  const project = await check(
    job(
      `spark.sql("CREATE TABLE IF NOT EXISTS orders (id BIGINT, ${column} STRING) USING delta PARTITIONED BY (${column})")`,
      `spark.table("raw")${steps}.createOrReplaceTempView("changes")`,
      'spark.sql("MERGE INTO orders t USING changes s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *")',
    ),
  );
  expect(project.diagnostics()).toMatchObject([{ rule: "merge-scans-target", severity }]);
});

test("new rows pick the months that are written whole, or go to a first load", () =>
  check(
    job(
      `spark.conf.set(${MODE}, "dynamic")`,
      'rows = spark.table("raw").withColumn("month", F.date_format("ts", "yyyy-MM"))',
      'fresh = rows.where(F.col("ts") > os.environ["WATERMARK"])',
      'whole = spark.table("all").join(fresh.select("month").distinct(), "month")',
      "if is_first():",
      '    fresh.write.mode("overwrite").partitionBy("month").parquet("/o")',
      "else:",
      '    whole.write.mode("overwrite").partitionBy("month").parquet("/o")',
      'whole.write.mode("overwrite").partitionBy("month").parquet("/p")',
    ),
  ));

test("an export gathers its rows by a column out of sight, in a scratch folder", async () => {
  const project = await check(
    job(
      "def export(df, column, ids, out):",
      "    some = df.where(F.col(column).isin(ids)).repartition(column)",
      '    some.write.mode("overwrite").partitionBy(column).csv(out + "_temp")',
    ),
  );
  expect(project.diagnostics()).toEqual([]);
});
