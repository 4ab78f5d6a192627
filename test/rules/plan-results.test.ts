// The rules about hints, salts, sorts and settings that do not do what their author meant.
import { describe } from "vitest";
import { LAKE, rows } from "./plan-cases.ts";

describe("hints", () => {
  rows("ignored-hint", LAKE, [
    ['F.broadcast(a).join(b, "k", "left").show()', "warning", "a left join can broadcast only its right side"],
    ['a.join(b.hint("broadcast"), "k", "outer").show()', "warning", "a full outer join can broadcast neither side"],
    ['F.broadcast(a).filter("x > 1").join(b, "k", "left_anti").show()', "warning", "an anti join"],
    ['a.hint("merge").join(b, a.x > b.x).show()', "warning", "no equality between its sides"],
    ['a.hint("merge").join(F.broadcast(b), "k").show()', "warning", "the hint on the other side wins"],
    ['a.hint("shuffle_hash").join(b, "k", "semi").show()', "warning", "can hash only its right side"],
    ['a.hint("shuffle_replicate_nl").join(b, "k", "left").show()', "warning", "only to inner joins"],
    ['spark.sql("SELECT /*+ BROADCAST(x) */ * FROM x LEFT JOIN y USING (k)")', "warning"],
    [
      'spark.sql("SELECT /*+ BROADCAST(y) */ * FROM x a JOIN y b USING (k)")',
      "warning",
      "for `y`, as the FROM clause has only `a` and `b`",
    ],
    ['spark.sql("SELECT /*+ BROADCAST(b, z) */ * FROM x JOIN y b USING (k)")', "warning", "for `z`"],
    ['spark.sql("SELECT /*+ BRODCAST(y) */ * FROM x JOIN y USING (k)")', "warning", "Did you mean `BROADCAST`?"],
    ['spark.sql("SELECT /*+ MAPJOIN(Y), SKEW(x) */ * FROM x JOIN db.y USING (k)")'],
    ['def join(table):\n    spark.sql(f"SELECT /*+ BROADCAST(y) */ * FROM x JOIN {table} USING (k)")'],
    ['a.hint("brodcast").join(b, "k").show()', "warning", "Did you mean `broadcast`?"],
    ['a.hint("SORT_MERGE_JOIN").join(b, "k").show()', "warning", "Did you mean `MERGE`?"],
    ['a.join(b, "k").hint("broadcast").write.parquet("/o")', "warning", "comes after the join"],
    ['F.broadcast(a).union(b).join(b, "k").show()', "warning", "does not pass through the union"],
    ['F.broadcast(a).write.parquet("/o")', "info", "no join takes"],
    ['def keep(on):\n    return F.broadcast(a).join(b, on, "left")', "info"],
    ['a.join(F.broadcast(b), "k", "left_anti").show()'],
    ['F.broadcast(a).join(F.broadcast(b), "k").show()'],
    ['F.broadcast(a).join(b, a.x > b.x, "left").show()'],
    ['F.broadcast(a).join(b, "k", "left").filter(b.x > 1).show()'],
    ['a.hint("shuffle_hash").join(b, "k", "left").show()'],
    ['a.hint("skew", "k").join(b.hint("range_join", 10), "k").show()'],
    ['def join(how):\n    return F.broadcast(a).join(b, "k", how)'],
    ['def lookup():\n    small = F.broadcast(a.join(b, "k"))\n    print(small.count())\n    return small'],
    [
      'F.broadcast(b).createTempView("small")\nspark.sql("SELECT * FROM x WHERE k IN (SELECT k FROM small)").write.parquet("/o")',
    ],
  ]);
});

describe("conditions with OR", () => {
  const EITHER = "(a.k == b.k) | (a.j == b.j)";
  rows("nested-loop-join", LAKE, [
    [`a.join(b, ${EITHER})`, "hint", "compares every pair of rows. Join once"],
    [`a.repartition(800).join(b, ${EITHER})`, "info"],
    ['spark.sql("SELECT * FROM x LEFT JOIN y ON x.k = y.k OR x.j = y.j")', "hint", "after broadcasting one side"],
    [`a.join(F.broadcast(b), ${EITHER})`],
    [`b = b.limit(10)\na.join(b, ${EITHER})`],
    [`a.join(b, (a.day == b.day) & (${EITHER}))`],
    ["a.join(b, (a.k == b.k) & (a.x > 1) | (a.k == b.k) & (b.y > 1))"],
    ["a.join(b, a.x > b.x)"],
  ]);
});

describe("salts", () => {
  const given = `${LAKE}eight = b.withColumn("salt", F.explode(F.array([F.lit(i) for i in range(8)])))
def salted(salt): return a.withColumn("salt", salt)
`;
  const join = (salt, other = "eight", how = "inner") =>
    `salted(${salt}).join(${other}, ["k", "salt"], "${how}").show()`;
  const FLOOR = "F.floor(F.rand() * 8)";
  rows("salt-mismatch", given, [
    [join("F.round(F.rand() * 8)"), "warning", "runs from 0 to 8, and the right side is copied for 0 to 7"],
    [join("F.ceil(F.rand() * 8)"), "warning", "from 1 to 8"],
    [join("F.rand() * 8"), "warning", "is a fraction"],
    [join('F.hash("id") % 8'), "warning", "from -7 to 7"],
    [join('F.when(F.col("k") == 1, F.floor(F.rand() * 20)).otherwise(0)'), "warning", "0 to 19"],
    [join(FLOOR, 'b.withColumn("salt", F.explode(F.sequence(F.lit(1), F.lit(8))))'), "warning", "copied for 1 to 8"],
    [join(FLOOR, 'b.withColumn("all", F.array(F.lit(0), F.lit(1))).withColumn("salt", F.explode("all"))'), "warning"],
    [join(FLOOR, 'b.crossJoin(spark.range(4).toDF("salt"))'), "warning", "copied for 0 to 3"],
    [join(FLOOR, `b.withColumn("salt", ${FLOOR})`), "warning", "Both sides get a random salt"],
    [join(FLOOR, 'b.withColumn("salt", F.lit(0))'), "warning", "The right side has one salt"],
    [join(FLOOR, "eight", "right"), "warning", "the result has extra rows"],
    [join(FLOOR, "eight", "full"), "warning", "cannot be salted this way"],
    [`salted(${FLOOR}).join(eight, "k").show()`, "warning", "does not compare the salts"],
    [
      'left = a.withColumn("key", F.concat("k", F.lit("_"), F.floor(F.rand() * 10)))\nleft.join(eight.withColumn("key", F.concat("k", F.lit("_"), "salt")), "key").show()',
      "warning",
      "0 to 9",
    ],
    [
      'spark.sql("SELECT * FROM (SELECT *, CAST(rand() * 9 AS INT) AS salt FROM f) JOIN (SELECT * FROM d LATERAL VIEW explode(sequence(0, 7)) s AS salt) USING (k, salt)")',
      "warning",
    ],
    [join("F.floor(F.rand() * 4)"), "info", "some copies can never match"],
    [join(FLOOR)],
    [join('(F.rand() * 8).cast("int")', "eight", "left")],
    [join("F.round(F.rand() * 7)")],
    [join('F.abs(F.hash("id")) % 8')],
    [join('F.col("id") % 8')],
    [join('F.pmod(F.hash("k"), F.lit(8))', 'b.withColumn("salt", F.pmod(F.hash("k"), F.lit(8)))')],
    [`left = salted(${FLOOR})\nleft.join(eight, "k").filter(left.salt == eight.salt).show()`],
    [
      `def by(n):\n    ${join("F.floor(F.rand() * n)", 'b.withColumn("salt", F.explode(F.sequence(F.lit(0), F.lit(n - 1))))')}`,
    ],
  ]);
});

describe("sorts", () => {
  const TABLE = 'spark.sql("CREATE TABLE p (x INT, day STRING) USING parquet PARTITIONED BY (day)")\n';
  rows("sort-discarded", LAKE + TABLE, [
    [
      'a.orderBy("x").filter("x > 1").repartition(10).write.parquet("/o")',
      "warning",
      "This shuffle undoes the sort by x",
    ],
    ['a.sortWithinPartitions("x").repartition("k").show()', "hint"],
    ['a.orderBy("k", "j").dropDuplicates(["j", "k", "x"]).write.parquet("/o")'],
    ['a.orderBy("x").write.partitionBy("day").parquet("/o")', "warning", "Sort by day, x"],
    ['a.sortWithinPartitions("month", "year", "x").write.partitionBy("year", "month").parquet("/o")', "warning"],
    ['a.sortWithinPartitions("x").write.bucketBy(8, "k").saveAsTable("o")', "warning", "with sortBy"],
    ['spark.sql("INSERT INTO p SELECT x, day FROM source SORT BY x")', "warning"],
    ['a.orderBy(F.desc("x")).dropDuplicates(["k"]).show()', "warning", "the row that is kept can be any of its group"],
    ['a.orderBy("x").groupBy("k").agg(F.first("y")).show()', "warning"],
    ['a.orderBy("x").groupBy("k").agg(F.collect_list("y")).show()', "warning", "sort_array"],
    [
      'a.orderBy("x").withColumn("n", F.rank().over(Window.partitionBy("k").orderBy("y"))).write.parquet("/o")',
      "info",
      "Remove the sort",
    ],
    [
      'top = a.orderBy("x")\ntop.show()\ntop.withColumn("n", F.rank().over(Window.partitionBy("k").orderBy("y"))).show()',
      "hint",
      "as it was before the sort",
    ],
    ['top = a.orderBy("x")\ntop.show()\ntop.dropDuplicates(["k"]).show()', "warning"],
    ['a.sortWithinPartitions("x").write.format("delta").partitionBy("day").save("/o")', "info", "may not be in order"],
    ['a.orderBy("day", "x").write.partitionBy("day").parquet("/o")'],
    ['a.orderBy("day").write.partitionBy("day").parquet("/o")'],
    ['a.sortWithinPartitions("k").write.bucketBy(8, "k").sortBy("k").saveAsTable("o")'],
    ['a.orderBy("x").coalesce(10).write.parquet("/o")'],
    ['a.orderBy("x").limit(10).repartition(2).show()'],
    ["a.orderBy(F.rand()).repartition(10).show()"],
    ['a.orderBy("x").withColumn("id", F.monotonically_increasing_id()).repartition(10).show()'],
    ['a.orderBy("x").groupBy("k").count().show()'],
    ['a.orderBy("x").coalesce(1).dropDuplicates(["k"]).show()'],
    ['a.repartition("k").sortWithinPartitions("x").dropDuplicates(["k"]).show()'],
    ["spark.sql(\"INSERT INTO p PARTITION (day = 'a') SELECT x FROM source SORT BY x\")"],
  ]);

  const LITERAL =
    'a.withColumn("day", F.lit("mon")).sortWithinPartitions("day", "x").write.partitionBy("day").parquet("/o")';
  rows("known-spark-bug", LAKE, [[LITERAL, "warning", "drops the sort by x"]], ["3.5", "4.0"]);
  rows("known-spark-bug", LAKE, [[LITERAL]], ["4.1", "4.3"]);
});

describe("settings", () => {
  const set = (key) => `spark.conf.set("${key}", "1")`;
  const meant = (key, right) => [set(key), "warning", `Did you mean \`${right}\`?`] as const;
  rows("unknown-config", "", [
    meant("spark.sql.shuffle.partition", "spark.sql.shuffle.partitions"),
    meant("spark.shuffle.partitions", "spark.sql.shuffle.partitions"),
    meant("spark.sql.autobroadcastjointhreshold", "spark.sql.autoBroadcastJoinThreshold"),
    meant("spark.sql.bucketing.enabled", "spark.sql.sources.bucketing.enabled"),
    meant("spark.sql.maxPartitionBytes", "spark.sql.files.maxPartitionBytes"),
    meant("partitionOverwriteMode", "spark.sql.sources.partitionOverwriteMode"),
    meant(
      "spark.sql.sources.bucketing.autoBucketedScanEnabled",
      "spark.sql.sources.bucketing.autoBucketedScan.enabled",
    ),
    [set("spark.sql.bucketsInJoinReductionTolerate"), "warning", "`spark.sql.bucketing.coalesceBucketsInJoin.enabled`"],
    [set("spark.sql.optimizer.bucketPruning.enabled"), "warning"],
    ['spark.sql("SET spark.sql.shufle.partitions = 3")', "warning"],
    [
      'from pyspark import SparkConf\nSparkConf().setAll([("spark.executor.memroy", "3g")])',
      "warning",
      "spark.executor.memory",
    ],
    ...[
      "spark.sql.legacy.bucketedTableScan.outputOrdering",
      "spark.sql.adaptive.coalescePartitions.minPartitionNum",
      "spark.sql.hive.manageFilesourcePartitions",
      "spark.sql.iceberg.planning.preserve-data-grouping",
      "spark.sql.catalog.lake.default-partitions",
      "spark.databricks.delta.optimizeWrite.enabled",
      "spark.sql.dynamicPartitionPruning.enabled",
      "hive.exec.dynamic.partition.mode",
      "spark.myapp.partitions",
      "spark.app.mode",
      "spark.sql.gcs.temporaryBucket",
    ].map((key) => [set(key)] as const),
  ]);
  rows(
    "unknown-config",
    "",
    [[set("spark.sql.unionOutputPartitioning"), "info", "It exists in 4.1, 4.2 and 4.3"]],
    ["3.5"],
  );
});
