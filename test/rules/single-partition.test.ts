import { describe, expect, test } from "vitest";
import { sizedJob, sizedRows } from "./sized-cases.ts";

const numbered = (frame, window) => `${frame}.withColumn("n", F.row_number().over(${window}))`;
const BIG = 'spark.range(2_000_000_000).withColumn("k", F.col("id") % 5_000_000).withColumn("z", F.col("id") % 7)';

describe("data that is known to be large", () => {
  sizedRows("single-partition", [
    [`${BIG}.repartition(1).write.csv("/o")`, "warning", "This shuffles all 2,000,000,000 rows into one task."],
    [`${BIG}.groupBy("k").count().coalesce(1).write.csv("/o")`, "warning", "all 5,000,000 rows"],
    ['scans.coalesce(1).write.csv("/o")', "warning", "One task gets about 400 GB"],
    ['scans.join(a, "k", "left").coalesce(1).write.csv("/o")', "warning", "at least"],
    ['scans.unionByName(a).repartition(1).write.csv("/o")', "warning"],
    ['scans.dropDuplicates().coalesce(1).write.jdbc("jdbc:sqlite:app.db", "events")', "warning"],
    ['scans.withColumn("day", F.lit(3)).repartition("day").write.csv("/o")', "warning", "day is the same in every row"],
    ['hits.where("site_id = 3").coalesce(1).write.csv("/o")', "warning"],
    ['spark.sql("SELECT /*+ COALESCE(1) */ * FROM scans").write.csv("/o")', "warning"],
    ['scans.groupBy().applyInPandas(lambda rows: rows, "x int")', "warning", "one Python process"],
    [numbered("scans", 'Window.partitionBy(F.lit(0)).orderBy("x")'), "warning", "partitioned by a constant"],
    [numbered("scans", 'Window.orderBy("x")'), "warning", "zipWithIndex gives the same numbers"],
    ['scans.select(F.sum("x").over(Window.orderBy("x")))', "warning", "If the result must span all rows"],
    ['scans.where("x > 1").coalesce(1).write.csv("/o")', "info", "up to 400 GB"],
  ]);
});

describe("data of unknown size needs a reason", () => {
  sizedRows("single-partition", [
    ['spark.sql("SELECT x / sum(x) OVER () FROM events")', "hint", "Aggregate, and join the one row back"],
    [numbered("a", "Window.orderBy(F.monotonically_increasing_id())"), "hint", "zipWithIndex"],
    ['a.groupBy().applyInPandas(lambda rows: rows, "x int")', "info", "one Python process"],
    ['a.repartition(800).join(b, "k").coalesce(1).write.csv("/o")', "info", "spreads it over 800 partitions"],
    ['spark.conf.set("spark.sql.shuffle.partitions", 4000)\na.repartition(1).write.csv("/o")', "info", "4,000"],
    [numbered("a", 'Window.orderBy("x")'), "hint", "This window has no partitionBy"],
    ['a.coalesce(1).write.csv("/o")'],
    ["def export(df: DataFrame, path):\n    df.repartition(1).write.csv(path)"],
    ['def daily(day):\n    a.where(F.col("day") == day).repartition("day").write.partitionBy("day").parquet("/o")'],
    [numbered('spark.read.csv("/in/list.csv")', 'Window.orderBy("x")')],
    [`a.groupBy("x").count().write.saveAsTable("daily")\n${numbered('spark.table("daily")', 'Window.orderBy("x")')}`],
  ]);
});

describe("few rows reach the task", () => {
  sizedRows("single-partition", [
    ['hits.groupBy("site_id").count().coalesce(1).write.csv("/o")'],
    ['scans.groupBy("country").count().coalesce(1).write.csv("/o")'],
    ['hits.where("visitor_id = 7").coalesce(1).write.csv("/o")'],
    ['members.coalesce(1).write.csv("/o")'],
    [`${BIG}.filter("id < 100").coalesce(1).write.csv("/o")`],
    ['scans.limit(1000).repartition(1).write.csv("/o")'],
    ['scans.coalesce(1).select("x").limit(5).write.csv("/o")'],
    ["scans.coalesce(1).show()"],
    ["scans.coalesce(1).first()"],
    ["scans.repartition(1).printSchema()"],
    ["print(scans.coalesce(1).columns)"],
    ['scans.agg(F.sum("x")).coalesce(1).write.csv("/o")'],
    ['scans.describe().coalesce(1).write.csv("/o")'],
    [`${numbered("scans", 'Window.orderBy("x")')}.filter("n <= 10").show()`],
    [numbered("scans", 'Window.orderBy("x").partitionBy("k")')],
    [`def number(keys):\n    return ${numbered("scans", 'Window.partitionBy(*keys).orderBy("x")')}`],
  ]);
});

test("a window is marked at its over", async () => {
  const project = await sizedJob(`${numbered("scans", 'Window.orderBy("x")')}.show()`);
  expect(project.textAt(project.diagnostics()[0].location)).toBe("over");
});
