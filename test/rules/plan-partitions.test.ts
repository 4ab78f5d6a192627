import { describe, expect, test } from "vitest";
import { check, fixture, notebook } from "../fixture.ts";
import { IMPORTS, LAKE, NO_BROADCAST, rows, TUTORIAL } from "./plan-cases.ts";

describe("needless repartitions", () => {
  const RULE = "redundant-repartition";
  rows(RULE, NO_BROADCAST + LAKE, [
    ['spark.range(2_000_000_000).repartition(400).groupBy(F.col("id") % 9).count().show()', "warning"],
    ["a.coalesce(8).coalesce(4).show()", "hint", "Spark drops this coalesce"],
    ["a.repartition(100).repartition(200).show()", "info", "Spark drops this repartition"],
    ["a.coalesce(10).repartition(200).show()", "info", "Spark drops this coalesce"],
    ['a.repartition(100).withColumn("y", F.col("x") + 1).repartition("k").show()', "info"],
    ['a.repartition("k", "j").groupBy("k").count().show()', "info", "the aggregate shuffles them again on k"],
    ['a.repartition(400).join(b, "k").show()', "info", "the join shuffles them again on k"],
    ["a.repartition(400).distinct().show()", "info", "on every column"],
    ['a.repartition(400).orderBy("x").write.parquet("/o")', "info"],
    ['a.repartition(400).groupBy("k").applyInPandas(lambda rows: rows, "x int").show()', "info"],
    ['a.join(F.broadcast(b.repartition(10)), "k").show()', "info", "shuffled and then broadcast"],
    ['spark.sql("SELECT k, count(*) FROM (SELECT * FROM events DISTRIBUTE BY j) GROUP BY k")', "info"],
    ['a.repartition(400).groupBy(F.regexp_extract("x", "(a)", 1)).count().show()', "info", "on a computed key"],
    ['a.repartition(64, "k").join(b, "k").show()', "info", "its own shuffle into 200 partitions on k"],
    ['a.repartition("k").join(b, ["k", "j"]).show()', "info", "on k, j"],
    ['a.repartition(400, "k").join(b.repartition(400, "k"), "k").show()'],
    ['a.repartition("k").groupBy("k", "j").count().show()'],
    ['a.repartition(400).join(F.broadcast(b), "k").show()'],
    ['a.repartition(100).withColumn("y", F.udf(str)("x")).repartition(10).show()'],
    ['a.repartition(400).withColumn("y", F.explode("ys")).groupBy("y").count().show()'],
    ["a.repartition(8).groupBy(F.spark_partition_id()).count().show()"],
    ['a.repartition(8, "k").withColumn("part", F.spark_partition_id()).groupBy("part").count().show()'],
    ['a.repartition(400).cache().groupBy("k").count().show()'],
    ["a.repartition(100).coalesce(10).show()"],
    [
      'def run(keep):\n    spread = a.repartition(400).persist()\n    if not keep:\n        spread.unpersist()\n    spread.groupBy("k").count().show()',
    ],
    ['spread = a.repartition(300)\nspread.write.parquet("/o")\nspread.groupBy("k").count().show()'],
    ["few = a.repartition(8)\nprint(few.rdd.getNumPartitions())\nprint(few.repartition(16).rdd.getNumPartitions())"],
    ["def spread(df):\n    return df.repartition(10)\nspread(a).repartition(20).show()"],
    ['def count(keys):\n    a.repartition(*keys).groupBy("k").count().show()'],
  ]);
  test.each([
    ["explain()", "hint"],
    ['write.parquet("/o")', "info"],
  ])("in a notebook that ends in %s, it is %s", async (end, level) => {
    const project = await fixture({ "study.ipynb": notebook(LAKE, `a.repartition(9).orderBy("x").${end}`) });
    expect(project.diagnostics().map(({ rule, severity }) => [rule, severity])).toEqual([[RULE, level]]);
  });
  rows(RULE, LAKE, [
    ['a.repartition(400).join(b, "k").show()', "info", "unless one side is small enough to broadcast"],
  ]);
  rows(RULE, NO_BROADCAST + TUTORIAL, [
    ['t.repartition(8, "rider_id").join(r, "rider_id").show()', "hint", "already in just these partitions"],
  ]);
});

describe("coalesce", () => {
  rows("coalesce-cannot-increase", LAKE, [
    ['a.repartition(8, "k").filter("x > 1").coalesce(64).show()', "info", "The frame has 8 partitions"],
    ["spark.range(0, 100, 1, 4).coalesce(10).show()", "info", "Use repartition(10)"],
    ["a.repartition(8).union(b.repartition(4)).coalesce(20).show()", "info", "12 partitions"],
    ["a.repartition(4).cache().coalesce(10).show()", "info"],
    ['spark.sql("SELECT /*+ COALESCE(50) */ * FROM (SELECT /*+ REPARTITION(5) */ * FROM events)")', "info"],
    ['spark.conf.set("spark.sql.shuffle.partitions", 16)\na.groupBy("k").count().coalesce(100).show()', "info"],
    ['a.groupBy("k").count().coalesce(400).show()', "info"],
    ["spark.range(2_000_000_000).repartition(100).coalesce(400).show()", "warning"],
    ["a.limit(5000000).coalesce(25).show()", "hint"],
    ["a.coalesce(8).coalesce(64).show()", "info", "Spark drops that one"],
    ["def limited(df):\n    return df.coalesce(64)\nlimited(a.repartition(8)).show()", "hint"],
    ["a.coalesce(64).show()"],
    ["a.repartition(8).coalesce(8).show()"],
    ["spark.range(100).coalesce(1000).show()"],
    ['a.join(b, "k").coalesce(400).show()'],
  ]);
});

describe("results that are thrown away", () => {
  rows("discarded-result", LAKE, [
    ["a.repartition(8)\na.show()", "warning", "so `a` keeps its partitions"],
    ['a.sort(F.desc("x"))\na.show()', "warning", "so `a` stays unsorted"],
    ["F.broadcast(a)\na.show()", "warning", "broadcast returns a new frame, which is thrown away, so `a` gets no hint"],
    ['a.hint("broadcast")\na.show()', "warning", "gets no hint"],
    ['a.repartition(3).filter("x > 1")\na.show()', "warning"],
    ["a.coalesce(3).cache()\na.show()", "warning"],
    [
      "class Job:\n    def __init__(self, df: DataFrame):\n        self.df = df\n    def run(self):\n        self.df.repartition(4)",
      "warning",
      "`self.df`",
    ],
    ["# %%\na.repartition(8)\n# %%\na.show()", "info"],
    ['# %%\na.orderBy("x")\n# %%\na.show()'],
    ['a.orderBy("x").show()'],
    ['a.repartition(3).createOrReplaceTempView("v")'],
    ["spread = a.repartition(3)\nspread.cache()"],
    ["[3, 1].sort()"],
  ]);
});

describe("partition pruning", () => {
  const given = `spark.table("raw").write.partitionBy("year", "month").saveAsTable("trips")
t = spark.table("trips")
same = F.udf(lambda value: value, "int")
`;
  rows("pruning-blocked", given, [
    [
      't.filter(same("year") == 2023).show()',
      "warning",
      "This filter on year skips no partition of `trips`: Spark cannot run the Python UDF",
    ],
    ['t.withColumn("y", same("year")).filter("y = 2023").show()', "warning"],
    ['t.filter("year = 2023").filter(same("month") == 1).show()', "warning", "on month"],
    ['t.withColumn("r", F.rand()).filter("year = 2023").show()', "warning", "below `rand()`"],
    ['t.withColumn("file", F.input_file_name()).filter("year > 2022").show()', "warning"],
    ['t.limit(100).filter("year = 2023").show()', "warning", "below the limit"],
    ['spark.sql("SELECT * FROM (SELECT *, uuid() AS u FROM trips) WHERE year IN (2023, 2024)")', "warning"],
    ['def one(year):\n    t.persist()\n    t.where(F.col("year") == year).show()', "warning", "below the cache"],
    ['t.cache()\nt.filter("year = 2023").show()\nt.groupBy("x").count().show()', "hint"],
    ['t.withColumn("n", F.rank().over(Window.partitionBy("k").orderBy("x"))).filter("year = 2023").show()', "info"],
    ['t.withColumn("n", F.rank().over(Window.partitionBy("year").orderBy("x"))).filter("year = 2023").show()'],
    ['t.filter(F.col("year") % 4 == 3).show()'],
    ['t.filter((same("x") == 1) & (F.col("year") == 2023)).show()'],
    ['t.withColumn("y", same("x")).filter("year = 2023").show()'],
    ['t.withColumn("r", F.rand()).filter("year = 2023").select("x").show()'],
    ['t.withColumn("now", F.current_timestamp()).filter("year = 2023").show()'],
    ['t.filter("year = 2023").withColumn("r", F.rand()).cache().filter("year = 2023").show()'],
    ['t.filter("year = 2023 OR x > 5").show()'],
    ['spark.table("unseen").limit(100).filter("year = 2023").show()'],
  ]);

  test("the line that blocks is linked", async () => {
    const project = await check(
      `${IMPORTS}${given}t = t.withColumn("r", F.rand())\nt.filter("year = 1").show()  # expect: pruning-blocked\n`,
    );
    const { related } = project.diagnostics().find(({ rule }) => rule === "pruning-blocked");
    expect(related.map(({ location }) => project.lineOf(location))).toEqual(["job.py:6"]);
  });
});
