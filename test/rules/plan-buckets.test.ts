import { describe, expect, test } from "vitest";
import { check } from "../fixture.ts";
import { NO_BROADCAST, rows, TUTORIAL } from "./plan-cases.ts";

const table = (name, frame, layout) =>
  `${frame}.write${layout ? `.bucketBy(${layout})` : ""}.saveAsTable("${name}")\n${name} = spark.table("${name}")\n`;
const typed = (type) => `riders.withColumn("rider_id", F.col("rider_id").cast("${type}"))`;
const GIVEN = NO_BROADCAST + TUTORIAL;
const COUNTS =
  table("r4", "riders", '4, "rider_id"') + table("r6", "riders", '6, "rider_id"') + table("plain", "riders", "");
const UNSEEN = (right) => table("a", 'spark.table("raw.a")', '64, "k"') + table("b", 'spark.table("raw.b")', right);

describe("counts", () => {
  const RULE = "bucket-count-mismatch";
  rows(RULE, GIVEN + COUNTS, [
    [
      't.join(r4, "rider_id")',
      "warning",
      "`r4` (4 buckets) is shuffled to match `trips` (8 buckets) on rider_id. Write both with 8 buckets.",
    ],
    ['r6.join(t, "rider_id", "full").count()', "warning", "Write both with 8 buckets."],
    ['t.join(r4.hint("shuffle_hash"), "rider_id")', "warning"],
    ['t.join(r, "rider_id").join(r4, "rider_id")', "warning"],
    ['t.groupBy("rider_id").count().join(r4, "rider_id")', "warning"],
    ['spark.sql("SELECT * FROM trips t, r4 WHERE r4.rider_id = t.rider_id")', "warning"],
    ['spark.sql("SELECT * FROM trips WHERE rider_id IN (SELECT rider_id FROM r4)")', "warning"],
    ['spark.sql("SELECT t.*, (SELECT max(zone) FROM r4 WHERE r4.rider_id = t.rider_id) FROM trips t")', "warning"],
    [
      't.join(plain.groupBy("rider_id").count(), "rider_id")',
      "info",
      "the 200 partitions that an earlier shuffle gave",
    ],
    ['t.join(r, "rider_id")'],
    ['t.join(plain, "rider_id")'],
    ['t.join(F.broadcast(r4), "rider_id")'],
    ['t.join(r4.repartition(8, "rider_id"), "rider_id")'],
    [
      'joined = t.join(r4, "rider_id")\nspark.conf.set("spark.sql.bucketing.coalesceBucketsInJoin.enabled", True)\njoined.show()',
    ],
    ['spark.conf.set("spark.sql.bucketing.coalesceBucketsInJoin.enabled", input())\nt.join(r4, "rider_id")'],
    ['spark.conf.set("spark.sql.bucketing.coalesceBucketsInJoin.enabled", input()); t.join(r6, "rider_id")', "warning"],
  ]);
  rows(RULE, TUTORIAL + COUNTS, [
    ['t.join(r4, "rider_id")', "info", "This join is a broadcast while the data is small. At scale: `r4` (4 buckets)"],
    ['t.join(r4, "rider_id", "full")', "warning"],
  ]);
  rows(RULE, UNSEEN('32, "k"'), [
    ['a.join(b, a["k"] == b["k"], "left").select("x")', "warning", "`b` (32 buckets)"],
    ['spark.sql("SELECT x FROM a JOIN b ON a.k = b.k WHERE y > 3")', "warning"],
  ]);
  rows(RULE, `import sys\n${UNSEEN('int(sys.argv[1]), "k"')}`, [['a.join(b, "k")']]);

  test("links both writes and the call, across files", async () => {
    const project = await check(`
      from joins import enrich
      enrich(spark.table("trips"), spark.table("riders")).write.parquet("/lake/out")
      #- joins.py
      def enrich(left, right):
          return left.join(right, "rider_id")  # expect: bucket-count-mismatch
      #- load.py
      spark.table("raw.trips").write.bucketBy(8, "rider_id").saveAsTable("trips")
      spark.table("raw.riders").write.bucketBy(4, "rider_id").saveAsTable("riders")
    `);
    const { related } = project.diagnostics().find(({ rule }) => rule === RULE);
    expect(related.map(({ location }) => project.lineOf(location))).toEqual(["load.py:2", "load.py:1", "job.py:2"]);
    expect(project.apply(project.fixes(RULE)[0])["load.py"]).toContain('bucketBy(8, "rider_id").saveAsTable("riders")');
  });
});

describe("keys", () => {
  const pairs = table("two", "trips", '8, "rider_id", "year"') + table("swapped", "trips", '8, "year", "rider_id"');
  rows("bucket-key-mismatch", GIVEN + pairs + table("real", typed("double"), '8, "rider_id"'), [
    [
      't.join(two, ["rider_id", "year"])',
      "warning",
      "`trips` is bucketed on rider_id, but the join also compares year",
    ],
    ['t.join(two, ["rider_id", "year"])', "warning", "to false, or bucket on rider_id, year."],
    [
      't.withColumn("year", F.col("fare") * 2).withColumnRenamed("year", "y").join(two.withColumnRenamed("year", "y"), ["rider_id", "y"])',
      "warning",
      "CoPartition to false.",
    ],
    ['two.join(r, "rider_id")', "warning", "the join leaves out year"],
    ['two.join(swapped, ["rider_id", "year"])', "warning", "has the keys in another order"],
    ["t.join(r, t.rider_id.eqNullSafe(r.rider_id))", "warning", "so both sides are shuffled. Use plain equality"],
    [
      'spark.sql("SELECT * FROM trips t JOIN riders r ON abs(t.rider_id) = r.rider_id")',
      "warning",
      "compares abs(rider_id",
    ],
    ['t.withColumn("rider_id", F.udf(lambda x: x, "long")("rider_id")).join(r, "rider_id")', "warning"],
    ['real.join(real.drop("zone"), "rider_id")', "warning", "floating-point key"],
    ['t.select("rider_id").intersect(r.select("rider_id"))', "info", "A semi or an anti join"],
    ['spark.sql("SELECT * FROM trips t, LATERAL (SELECT max(zone) FROM riders r WHERE r.rider_id = t.rider_id)")'],
    ['spark.sql("SELECT t.*, (SELECT max(zone) FROM riders r WHERE r.rider_id < t.rider_id) FROM trips t")'],
    ["t.join(r, t.trip_id == r.rider_id)", "info", "which the join does not use"],
    ['t.join(r, "rider_id").show()\nt.join(r, t.trip_id == r.rider_id).show()'],
    ['two.join(two.drop("trip_id"), ["year", "rider_id"])'],
    ["t.join(r, (t.rider_id == r.rider_id) & (t.year > r.zone))"],
    ['t.join(r.withColumnRenamed("rider_id", "person"), F.col("rider_id") == F.col("person"))'],
    ['spark.conf.set("spark.sql.requireAllClusterKeysForCoPartition", "false")\nt.join(t, ["rider_id", "year"])'],
  ]);
  rows("bucket-key-mismatch", UNSEEN('64, "k"'), [
    ['a.join(b, ["k", "day"])', "warning", "both sides"],
    ['a.join(spark.table("raw.perhaps_small"), ["k", "day"])'],
    ["def by(keys):\n    return a.join(b, keys)"],
  ]);
});

describe("types", () => {
  const RULE = "bucket-key-type-mismatch";
  const others = table("ints", typed("int"), '8, "rider_id"') + table("texts", typed("string"), '8, "rider_id"');
  rows(RULE, GIVEN + others + table("reals", typed("double"), "") + table("plain_ints", typed("int"), ""), [
    ['t.join(ints, "rider_id")', "warning", "rider_id of `ints` is cast from int to bigint"],
    ['t.join(texts, "rider_id")', "warning", "is cast from"],
    ['t.join(reals, "rider_id")', "warning", "rider_id of `trips` is cast from bigint to double"],
    ['t.join(texts, t.rider_id.cast("string") == texts.rider_id)', "warning", "from bigint to string"],
    ['t.join(plain_ints, "rider_id")'],
    ['t.withColumn("rider_id", F.col("rider_id").cast("long")).join(r, "rider_id")'],
    ['t.join(F.broadcast(ints), "rider_id")'],
  ]);
  rows(RULE, UNSEEN('64, "k"'), [
    ['a.join(b, a.k.cast("string") == b.k)', "info", "unless it is stored with that type"],
    ['a.join(b, "k")'],
  ]);
});

describe("steps between scan and join", () => {
  rows("bucketing-lost", GIVEN + COUNTS, [
    [
      't.repartition(20).join(r, "rider_id")',
      "warning",
      "The repartition moves the rows of `trips` out of their buckets",
    ],
    ['t.repartition("rider_id").join(r, "rider_id")', "warning"],
    ['t.coalesce(2).join(r, "rider_id")', "warning", "The coalesce merges the buckets"],
    ['t.withColumn("n", F.udf(str)("year")).join(r, "rider_id")', "warning", "Use built-in functions"],
    ['spark.sql("SELECT * FROM (SELECT * FROM trips DISTRIBUTE BY year) JOIN riders USING (rider_id)")', "warning"],
    [
      'u = spark.table("trips")\nt.join(r, t.rider_id == r.rider_id, "left").join(u, r.rider_id == u.rider_id, "left")',
      "warning",
      "with nulls",
    ],
    [
      'spark.sql("SET spark.sql.sources.bucketing.enabled=false")\nt.join(r, "rider_id").show()',
      "warning",
      "Remove the setting",
    ],
    ['t.withColumn("n", F.rank().over(Window.partitionBy("year").orderBy("trip_id"))).join(r, "rider_id")', "info"],
    ['spark.createDataFrame(t.rdd, t.schema).join(r, "rider_id")', "warning", "After a trip through `rdd`"],
    ['t.union(trips).join(r, "rider_id")', "info", "Join each input before the union"],
    ['t.repartition(8, "rider_id").join(r, "rider_id")'],
    ['t.repartition(4, "rider_id").join(r4, "rider_id")'],
    ['t.filter("year > 0").withColumn("n", F.explode(F.array("year"))).join(r, "rider_id")'],
    ['t.dropDuplicates(["rider_id"]).join(r, "rider_id")'],
    ['t.join(r, "rider_id").withColumn("n", F.udf(str)("year")).coalesce(2)'],
    ['t.join(r, "rider_id", "left").join(spark.table("riders"), "rider_id", "left")'],
  ]);
});

describe("tables that go unused", () => {
  rows("bucketed-table-unused", GIVEN, [
    ['trips.join(r, "rider_id")', "info", 'Join `spark.table("trips")`, which has 8 buckets on rider_id'],
    ['t.join(riders.filter("zone = 1"), t.rider_id == riders.rider_id)', "info", "The right side"],
    ['trips.createTempView("v")\nspark.sql("SELECT * FROM v JOIN riders USING (rider_id)")', "info"],
    ["trips.join(r, trips.trip_id == r.rider_id)"],
    ['t.join(F.broadcast(riders), "rider_id")'],
  ]);
  const write = 'a.write.bucketBy(8, "k").saveAsTable("a")';
  rows("bucketed-table-unused", 'a, b = spark.table("raw.a"), spark.table("raw.b")\n', [
    [`${write}\na.join(b, "k").show()`, "info"],
    [`a.join(b, "k").show()\n${write}`],
    [`${write.replace(".write", '.write.mode("append")')}\na.join(b, "k").show()`],
  ]);
});

describe("sortBy", () => {
  const sorted = (by) =>
    ["a", "b"]
      .map(
        (name) =>
          `spark.table("raw.${name}").repartition(8, "k").write.bucketBy(8, "k").sortBy("${by}").saveAsTable("${name}")\n`,
      )
      .join("");
  const JOIN = 'spark.table("a").join(spark.table("b"), "k").show()';
  rows("sort-by-unused", "", [
    [sorted("k") + JOIN, "hint", "does not shuffle `a` and `b`, but still sorts the rows"],
    [sorted("x") + JOIN, "hint", "sorted by x, not by the join's keys"],
    [`${sorted("k")}spark.conf.set("spark.sql.legacy.bucketedTableScan.outputOrdering", "true")\n${JOIN}`],
  ]);
});

describe("unions of bucketed tables", () => {
  const given = GIVEN + table("more", "trips", '8, "rider_id"') + table("fewer", "trips", '4, "rider_id"');
  const GROUPED = 't.union(more).groupBy("rider_id").count()';
  rows(
    "known-spark-bug",
    given,
    [
      [GROUPED, "warning", "SPARK-59141"],
      ["t.unionByName(more).distinct()", "warning"],
      ['t.union(more).withColumn("n", F.rank().over(Window.partitionBy("rider_id").orderBy("year")))', "warning"],
      ['spark.sql("SELECT rider_id FROM trips UNION SELECT rider_id FROM more")', "warning"],
      ['t.union(more).groupBy("year").count()'],
      ['t.union(more).filter("trip_id > 5").groupBy("rider_id").count()'],
      ['t.union(fewer).groupBy("rider_id").count()'],
    ],
    ["4.1"],
  );
  rows("known-spark-bug", given, [[GROUPED]], ["3.5", "4.0", "4.3"]);
});
