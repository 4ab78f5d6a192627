import { describe, expect, test } from "vitest";
import { check, fixture } from "../fixture.ts";

test("a salt that is dropped before the write spreads the files on purpose, however large it is", () =>
  check(`
    from pyspark.sql import functions as F
    works = spark.table("works").withColumn("salt", F.when(F.col("n") > 9, F.abs(F.hash("id")) % 1400).otherwise(0))
    works.repartition(1000, "day", "salt").drop("salt").write.partitionBy("day").parquet("/a")
    works.repartition(1000, "day", "id").write.partitionBy("day").parquet("/b")  # expect: small-files
  `));

test("recursiveFileLookup loses the partition columns at the code's own request", async () => {
  const project = await check(`
    spark.table("raw").write.partitionBy("day").parquet("/sales")
    spark.read.option("recursiveFileLookup", "true").parquet("/sales").show()
  `);
  expect(project.diagnostics()).toMatchObject([{ rule: "lossy-partition-read", severity: "hint" }]);
});

test("a sort under a sum loses no row, and is only a hint where it is also shown", async () => {
  const project = await check(`
    from pyspark.sql import functions as F
    shown = spark.table("t").withColumn("share", F.col("a") / F.col("b")).orderBy("day")
    shown.show()
    shown.groupBy("shop").agg(F.sum("share")).collect()
    shown.groupBy("shop").agg(F.last("share")).collect()  # expect: sort-discarded
  `);
  const [sum, last] = project.diagnostics().filter(({ rule }) => rule === "sort-discarded");
  expect(sum).toMatchObject({ severity: "hint", message: expect.stringMatching(/as it was before the sort/) });
  expect(last).toMatchObject({ severity: "warning", message: expect.stringMatching(/any of its group/) });
});

test("a sort that is only wasted under a sum is a warning on large data alone", () =>
  check(`
    from pyspark.sql import functions as F
    def total(rows):
        return rows.withColumn("share", F.col("id") / 7).orderBy("id").groupBy(F.col("id") % 9).agg(F.sum("share"))
    total(spark.table("t")).collect()
    big = spark.range(9_000_000_000).withColumn("share", F.col("id") / 7).orderBy(F.desc("share"))
    big.groupBy(F.col("id") % 9).agg(F.sum("share")).collect()  # expect: sort-discarded
  `));

test("a second definition of a table is a rival of the first, and no loss of its layout", () =>
  check({
    "clustered.sql": "CREATE OR REPLACE TABLE t (id INT, day INT) USING delta CLUSTER BY (day);",
    "plain.sql": "CREATE OR REPLACE TABLE t (id INT, day INT) USING delta;",
  }));

test("a count of JSON files that the code asks for is a hint, and one of Parquet files a warning", async () => {
  const project = await check(`
    spark.range(9000).repartition(800).write.json("/incoming")
    spark.range(9000).repartition(800).write.parquet("/stored")  # expect: small-files
  `);
  expect(project.diagnostics().map(({ severity }) => severity)).toEqual(["hint", "warning"]);
});

test("ids that reach a second write through a join may disagree, whatever is filtered on the way", () =>
  check(`
    from pyspark.sql import functions as F
    folders = spark.table("cases").distinct().withColumn("folder", F.expr("uuid()"))  # expect: unstable-value
    folders.where("open").write.parquet("/folders")
    spark.table("documents").join(folders.where("named"), "case").write.parquet("/documents")
  `));

test("a test file gets no advice", async () => {
  const job = 'spark.table("t").groupBy().applyInPandas(lambda rows: rows, "n int").write.parquet("/o")';
  const project = await check({ "job.py": job, "tests/test_job.py": job });
  expect(project.diagnostics().map(({ location }) => project.lineOf(location))).toEqual(["job.py:1"]);
});

test("two jobs' positional arguments are not one folder", () =>
  check({
    "a.py": 'import sys\nspark.table("a").write.mode("append").csv(sys.argv[1] + "/previous")',
    "b.py": 'import sys\nspark.table("b").write.mode("append").parquet(sys.argv[1] + "/previous")',
  }));

test("removing a repartition before dropDuplicates on a key is not safe, as another row may be kept", async () => {
  const project = await check(
    'spark.table("t").repartition(10).dropDuplicates(["k"]).write.parquet("/o")  # expect: redundant-repartition',
  );
  expect(project.fixAll()).toEqual({});
});

test("two versions of one job may write one folder in two formats", () =>
  check({
    "csv/copy_data.py": 'spark.table("a").write.mode("append").csv("/results")',
    "parquet/copy_data.py": 'spark.table("a").write.mode("append").parquet("/results")',
  }));

test("a merge into a table of history may match in any partition", async () => {
  const project = await check(`
    spark.sql("CREATE TABLE items (id INT, valid_from DATE) USING delta PARTITIONED BY (valid_from)")
    spark.table("old").write.insertInto("items")
    spark.sql("MERGE INTO items t USING news s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *")
  `);
  expect(project.diagnostics()).toMatchObject([{ rule: "merge-scans-target", severity: "hint" }]);
});

test("discarded frames in a row at the top of a script are lines for a shell", () =>
  check(`
    df = spark.table("t")
    df.repartition("k")
    df.repartition(5, "k")
    other = spark.table("u")
    other.repartition(5)  # expect: discarded-result
  `));

test("a helper's coalesce is a limit, also for a frame that another helper made", () =>
  check(`
    def load():
        return spark.table("t").repartition(4)
    def save(rows):
        rows.coalesce(20).write.parquet("/o")
    save(load())
  `));

test("on Databricks, to overwrite the input is not known to raise", async () => {
  const project = await check(`
    spark.range(9).write.parquet("/d")
    spark.read.parquet("/d").write.mode("overwrite").parquet("/d")  # expect: overwrite-own-input
    #- shufflelens.toml
    platform = "databricks"
  `);
  expect(project.diagnostics()).toMatchObject([{ severity: "warning" }]);
});

describe("what is true and not worth a warning", () => {
  test("a hint that another join follows", () =>
    check(`
      from pyspark.sql import functions as F
      spark.sql("""SELECT /*+ MERGE(s, d, c) */ * FROM sales s JOIN days d ON s.day = d.day JOIN channels c ON c.name = 'web'""").write.parquet("/a")
      spark.sql("""SELECT /*+ MERGE(c) */ * FROM sales s JOIN days d ON s.day = d.day JOIN channels c ON c.name = 'web'""").write.parquet("/b")  # expect: ignored-hint
    `));

  test("a filter for all rows up to a day", () =>
    check(`
      from pyspark.sql import functions as F
      spark.table("raw").withColumn("month", F.trunc("day", "month")).write.partitionBy("month").parquet("/o")
      spark.read.parquet("/o").where(F.col("day") <= input()).write.parquet("/a")
      spark.read.parquet("/o").where(F.col("day") >= input()).write.parquet("/b")  # expect: pruning-blocked
      spark.read.parquet("/o").where("day < '2026-03-09' AND '2026-03-01' < day").write.parquet("/c")  # expect: pruning-blocked
    `));

  test("a pivot of a frame that was sorted earlier", () =>
    check(`
      from pyspark.sql import functions as F
      events = spark.table("events").orderBy("person", "day")
      events.groupBy("person").pivot("kind").agg(F.first("day")).write.parquet("/a")
      spark.table("events").orderBy("day").groupBy("person").pivot("kind").agg(F.first("day")).write.parquet("/b")  # expect: sort-discarded
    `));

  test("what only Apache Spark is known to refuse, on Databricks", () =>
    check(`
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      spark.table("raw").write.mode("overwrite").option("overwriteSchema", "true").partitionBy("day").saveAsTable("t")
      #- shufflelens.toml
      platform = "databricks"
    `));
});

test.each([
  ["load.py", "load_v2.py", "info"],
  ["legacy/first.py", "second.py", "info"],
  ["step_1.py", "step_2.py", "warning"],
  ["gold/first.py", "gold/second.py", "warning"],
])("an append that differs from what %s writes, in %s, is %s", async (first, second, level) => {
  const project = await fixture({
    [first]: 'import pyspark\nspark.table("raw").write.partitionBy("day").parquet("/out")',
    [second]: 'import pyspark\nspark.table("raw").write.mode("append").parquet("/out")',
  });
  expect(project.diagnostics().map(({ severity }) => severity)).toEqual([level]);
});

test("a table that is made anew after an insert has failed may not have been there", () =>
  check(`
    spark.sql("CREATE TABLE IF NOT EXISTS t (a INT, day DATE) USING parquet PARTITIONED BY (day)")
    try:
        spark.table("raw").write.insertInto("t")
    except Exception:
        spark.table("raw").write.mode("overwrite").saveAsTable("t")
  `));

const OVERWRITE = '.write.mode("overwrite").partitionBy("dt")';
const ONE_DAY = `raw.where(F.col("dt") == sys.argv[1])${OVERWRITE}`;
const DRAWN = 'ids = raw.distinct().withColumn("u", F.expr("uuid()"))\n';
const BY_MONTH = '.write.partitionBy("month").parquet("/out")';
test.each([
  [`y, m, d = sys.argv[1].split("-")\n${ONE_DAY}.parquet(f"/out/{y}/{m}/{d}")`],
  [`y, m, d = sys.argv[2].split("-")\n${ONE_DAY}.parquet(f"/out/{y}/{m}/{d}")`, "warning"],
  [`${ONE_DAY}.parquet(tempfile.mkdtemp())`],
  [`${ONE_DAY}.saveAsTable("gold.stock_latest")`],
  [`${ONE_DAY}.saveAsTable("gold.currents")`, "warning"],
  ['raw.withColumn("source", F.lit("crm")).write.mode("overwrite").partitionBy("source").parquet("/out")', "info"],
  [
    'spark.createDataFrame([], "a int").write.parquet("/out")\nraw.write.mode("append").partitionBy("dt").parquet("/out")',
  ],
  [`${DRAWN}ids.write.format("noop").mode("overwrite").save()\nids.write.parquet("/out")`],
  [`${DRAWN}for attempt in range(2):\n    ids.write.mode("overwrite").parquet("/out")`],
  [`${DRAWN}for folder in ("/a", "/b"):\n    ids.write.parquet(folder)`, "warning"],
  [`def report(): return raw.orderBy("k")\nreport()${BY_MONTH}`, "info"],
  [`raw.orderBy("k")${BY_MONTH}`, "warning"],
])("what the code means is taken into account: %s", async (code, level) => {
  const head = 'import sys, tempfile\nfrom pyspark.sql import functions as F\nraw = spark.table("raw")\n';
  const levels = (await fixture(head + code)).diagnostics().map(({ severity }) => severity);
  expect(levels).toEqual(level ? [level] : []);
});
