// Generated jobs that feed each other, for the property tests.
import fc from "fast-check";
import { BUCKETS_BY_PATH, writer } from "./jobs.ts";

const table = fc.constantFrom("a", "b", "c");
const count = fc.constantFrom(4, 8, "N");
export const statement = fc.oneof(
  fc.tuple(table, count).map(([name, buckets]) => writer(name, buckets)),
  fc.tuple(table, table).map(([x, y]) => `spark.table("${x}").join(spark.table("${y}"), "rider_id").explain()\n`),
  fc.tuple(table, table).map(([x, y]) => `enrich(spark.table("${x}"), spark.table("${y}")).count()\n`),
  fc
    .tuple(table, table, fc.constantFrom("append", "overwrite"))
    .map(
      ([x, y, mode]) => `spark.table("${x}").union(spark.table("${x}")).write.mode("${mode}").saveAsTable("${y}")\n`,
    ),
  table.map((name) => `spark.range(9).toDF("rider_id").write.mode("overwrite").saveAsTable("${name}")\n`),
  fc.tuple(table, count).map(([name, buckets]) => `def load_${name}(spark):\n    ${writer(name, buckets)}`),
  table.map((name) => `spark.read.parquet("spark-warehouse/${name}").count()\n`),
  table.map((name) => `spark.read.parquet(f"{lake}/sales/${name}").join(spark.table("a"), "rider_id").explain()\n`),
  fc.tuple(table, table).map(([x, y]) => `spark.table("${x}").write.partitionBy("day").parquet("/lake/sales/${y}")\n`),
  fc.constantFrom(
    "import lib\nlib.load_a(spark)\n",
    "from lib import *\n",
    "N = 2\n",
    'def enrich(x, y):\n    return x.join(y, "rider_id")\n',
    "# shufflelens: ignore\n",
    "broken = (\n",
    BUCKETS_BY_PATH,
  ),
);
export const file = fc.constantFrom("one.py", "two.py", "lib.py", "test_one.py", "deep/lib/__init__.py");
export const text = fc.array(statement, { minLength: 1, maxLength: 5 }).map((lines) => lines.join(""));
