import { expect, test } from "vitest";
import { check, fixture } from "../fixture.ts";

test("hasattr tests for a column", () =>
  check(`
    ids = spark.range(9)
    if hasattr(ids, "day"):
        ids.write.partitionBy("day").parquet("/a")
    if hasattr(ids, "id"):
        ids.write.partitionBy("day").parquet("/b")  # expect: unknown-layout-column
  `));

test("a handler may see what its try did before it failed", () =>
  check(`
    import os
    columns, frame, untouched = ["id"], spark.range(9), spark.range(9)
    try:
        columns.append("day")
        frame = frame.withColumn("day", frame.id % 3)
        count = int(os.environ["COUNT"])
    except ValueError:
        spark.table("t").select(columns).write.partitionBy("day").parquet("/a")
        frame.write.partitionBy("day").parquet("/b")
        untouched.write.partitionBy("day").parquet("/c")  # expect: unknown-layout-column
  `));

test("%time gives the value of its expression", () =>
  check(`
    frame = spark.range(9)
    frame = %time frame.withColumn("day", frame.id % 3)
    frame.write.partitionBy("day").parquet("/a")
  `));

test("a function's changes stand although it goes on to raise", () =>
  check(`
    def fill(names):
        names.append("day")
        raise ValueError
    columns = ["id"]
    try:
        fill(columns)
    except ValueError:
        pass
    spark.table("t").select(columns).write.partitionBy("day").parquet("/a")
  `));

test("a star import from out of sight may replace the defaults above it", () =>
  check(`
    COUNT = 0
    from site_settings import *
    FIXED = 0
    from math import *
    from pyspark.sql.functions import *
    spark.range(9).write.bucketBy(COUNT, "id").saveAsTable("a")
    spark.range(9).write.bucketBy(FIXED, "id").saveAsTable("b")  # expect: invalid-count
  `));

test("unknown keys in an object's __dict__ may hide its class's defaults", () =>
  check(`
    import json, sys
    class Options:
        count = 0
    given, untouched = Options(), Options()
    given.__dict__.update(json.loads(sys.argv[1]))
    spark.range(9).write.bucketBy(given.count, "id").saveAsTable("a")
    spark.range(9).write.bucketBy(untouched.count, "id").saveAsTable("b")  # expect: invalid-count
  `));

test("only a partitioning hint's number is a count", () =>
  check(`
    spark.table("a").repartition(4).hint("range_join", 0.5).show()
    spark.table("a").hint("repartition", 0.5).show()  # expect: invalid-count
  `));

test("& and | decide a test on truths", () =>
  check(`
    import os
    def save(rows, again, path):
        if (not again) & (path != "NA"):
            rows.write.partitionBy("day").parquet(path)
    save(spark.range(9), True, "/a")
    save(spark.range(9), bool(os.environ["AGAIN"]), "NA")
    if False | True:
        spark.range(9).write.partitionBy("day").parquet("/b")  # expect: unknown-layout-column
  `));

test("a model is read on one condition and saved on another", () =>
  check(`
    def fit(rows, is_saved):
        model = spark.read.parquet("/model") if is_saved else rows.groupBy("k").count()
        if not is_saved:
            model.write.mode("overwrite").parquet("/model")
    def merge(rows, is_saved):
        model = spark.read.parquet("/merged").union(rows) if is_saved else rows
        model.write.mode("overwrite").parquet("/merged")  # expect: overwrite-own-input
  `));

const DELTA = 'spark.table("raw").write.format("delta").partitionBy("day").saveAsTable("t")\n';
const ZORDER = 'spark.sql("OPTIMIZE t ZORDER BY (day)")';
test.each([
  [`${DELTA}if "day" not in spark.sql("DESCRIBE DETAIL t").first().partitionColumns:\n    ${ZORDER}`, []],
  [`${DELTA}if not DeltaTable.forName(spark, "t").detail().first().partitionColumns:\n    ${ZORDER}`, []],
  [`${DELTA}spark.sql("DESCRIBE DETAIL t").show()\n${ZORDER}`, ["error"]],
  [`${DELTA}if input():\n    ${ZORDER}`, ["error"]],
  [
    'spark.range(3).write.saveAsTable("t")\nif any(c.isPartition for c in spark.catalog.listColumns("t")):\n    spark.sql("MSCK REPAIR TABLE t")',
    [],
  ],
  [
    `${DELTA}if spark.sql("DESCRIBE EXTENDED t").first():\n    spark.range(1).write.format("orc").mode("append").saveAsTable("t")`,
    [],
  ],
])("a command that the table's description may guard: %s", async (code, levels) => {
  const project = await fixture(`from delta.tables import DeltaTable\n${code}`);
  expect(project.diagnostics().map(({ severity }) => severity)).toEqual(levels);
});

test("of two definitions that each give way to the other, neither proves an insert wrong", async () => {
  const project = await fixture({
    "first.sql": "CREATE TABLE IF NOT EXISTS t (a INT) USING parquet;",
    "job.py": `import pyspark
spark.sql("CREATE TABLE IF NOT EXISTS t (a INT, b INT) USING parquet")
spark.sql("INSERT INTO t SELECT 1, 2")`,
  });
  expect(project.diagnostics()).toEqual([]);
});

test("an earlier version of a table may have other columns", () =>
  check(`
    spark.range(3).write.format("delta").mode("overwrite").option("overwriteSchema", "true").saveAsTable("t")
    spark.sql("SELECT * FROM t VERSION AS OF 0").write.partitionBy("day").parquet("/a")
    spark.sql("SELECT * FROM t").write.partitionBy("day").parquet("/b")  # expect: unknown-layout-column
  `));

test("a caller out of sight may first run the function that replaces a module's frame", () =>
  check(`
    rows, fixed = spark.table("raw").select("a"), spark.table("raw").select("b")
    def enrich():
        global rows
        rows = rows.withColumn("day", rows.a)
    def save():
        rows.write.partitionBy("day").parquet("/a")
        fixed.write.partitionBy("day").parquet("/b")  # expect: unknown-layout-column
  `));

test("a definition that is put together elsewhere and run inside a `try` is caught", async () => {
  const project = await fixture(`import pyspark
text = "CREATE TABLE t (a INT, b INT) USING parquet"
text += " PARTITIONED BY (day)"
try:
    spark.sql(text)
except Exception:
    pass
`);
  expect(project.diagnostics().map(({ severity }) => severity)).toEqual(["warning"]);
});
