// The rules that go by known sizes. test/spark/sizes.spark.ts shows on real Spark what they claim of it.
import { describe, expect, test } from "vitest";
import { sizedJob, sizedRows } from "./sized-cases.ts";

const set = (key, value) => `spark.conf.set("${key}", ${value})\n`;
const PARTITIONS = "spark.sql.shuffle.partitions";
const JOINED = 'hits.join(visitors, "visitor_id").write.parquet("/o")';
const ranked = (key, then = "") =>
  `hits.withColumn("n", F.row_number().over(Window.partitionBy(${key}).orderBy("ts")))${then}.write.parquet("/o")`;

describe("too few partitions", () => {
  sizedRows("oversized-partitions", [
    ['hits.repartition(8).write.parquet("/o")', "warning", "into 8 partitions"],
    [
      'scans.coalesce(2).write.parquet("/o")',
      "warning",
      "about 400 GB into 2 partitions, about 200 GB each. Use about 2,100.",
    ],
    ['scans.repartition(16, "k").write.parquet("/o")', "warning"],
    ['spark.sql("SELECT /*+ REPARTITION(4) */ * FROM scans").write.parquet("/o")', "warning"],
    ['scans.repartition(400).write.parquet("/o")', "info"],
    [JOINED, "info", `Set ${PARTITIONS} to about`],
    [set(PARTITIONS, 1) + JOINED, "warning", "into 1 partition"],
    [set(PARTITIONS, '"64"') + ranked('"visitor_id"'), "warning", "The window shuffles"],
    [`${set(PARTITIONS, 8)}scans.orderBy("k").write.parquet("/o")`, "warning", "The sort"],
    [`${set(PARTITIONS, 8)}scans.repartition("k").write.parquet("/o")`, "warning", "The repartition"],
    [
      `${set("spark.sql.adaptive.coalescePartitions.initialPartitionNum", 100)}${JOINED}`,
      "warning",
      "initialPartitionNum",
    ],
    [
      `${set("spark.executor.instances", 50)}${set("spark.executor.cores", 5)}scans.coalesce(3).write.csv("/o")`,
      "warning",
      "2,250",
    ],
    ['hits.write.bucketBy(4, "visitor_id").saveAsTable("t")', "warning", "runs in 4 tasks"],
    ['hits.write.partitionBy("day").bucketBy(4, "visitor_id").saveAsTable("t")'],
    [set(PARTITIONS, 16000) + JOINED],
    [set(PARTITIONS, '"auto"') + JOINED],
    [set(PARTITIONS, "int(input())") + JOINED],
    [set("spark.sql.adaptive.coalescePartitions.initialPartitionNum", 16000) + JOINED],
    ['hits.hint("rebalance").write.parquet("/o")'],
    ['hits.groupBy("site_id").count().write.parquet("/o")'],
    ['hits.where("day = \'2024-01-01\'").repartition(8).write.parquet("/o")'],
    ['hits.where("body LIKE \'%x%\'").repartition(8).write.parquet("/o")'],
    ["hits.coalesce(2).show()"],
    ['a.repartition(2).write.parquet("/o")'],
    // These have other causes.
    ['hits.repartition(1).write.parquet("/o")'],
    [ranked('"site_id"')],
  ]);

  test.each([
    ['scans.coalesce(2).write.parquet("/o")', "coalesce(2100)"],
    [`${set(PARTITIONS, '"8"')}scans.orderBy("k").write.parquet("/o")`, /partitions", "\d{4}"\)/],
  ])("the fix of %s changes the count", async (code, fixed) => {
    const project = await sizedJob(code);
    expect(project.apply(project.fixes("oversized-partitions")[0])["job.py"]).toMatch(fixed);
  });
});

describe("too large a broadcast", () => {
  const SOME = 'visitors.where("visitor_id % 100 = 0")';
  sizedRows("broadcast-too-large", [
    [
      'hits.join(F.broadcast(visitors), "visitor_id").write.parquet("/o")',
      "warning",
      "about 300 GB, and Spark fails any broadcast above 8 GB",
    ],
    ['a.join(scans.hint("broadcast"), "k", "left").write.parquet("/o")', "warning"],
    ['spark.sql("SELECT /*+ BROADCAST(v) */ * FROM hits JOIN visitors v USING (visitor_id)")', "warning"],
    [`hits.join(F.broadcast(${SOME}), "visitor_id")`, "warning", "spark.driver.maxResultSize"],
    [
      'spark.sql("SELECT * FROM members WHERE visitor_id NOT IN (SELECT visitor_id FROM hits)")',
      "warning",
      "NOT EXISTS",
    ],
    ["members.join(visitors, members.name > visitors.plan, 'left')", "warning", "no equality"],
    [`${set("spark.driver.maxResultSize", '"8g"')}hits.join(F.broadcast(${SOME}), "visitor_id")`],
    ['hits.join(F.broadcast(members), "visitor_id")'],
    ['hits.join(F.broadcast(a), "visitor_id")'],
    ['hits.join(F.broadcast(visitors.where("plan = \'gold\'")), "visitor_id")'],
    ['a.join(F.broadcast(hits.groupBy("site_id").count()), "site_id")'],
    // Spark ignores this hint.
    ['F.broadcast(visitors).join(a, "visitor_id", "left")'],
  ]);
});

describe("a read by one task", () => {
  const READER = 'spark.read.format("jdbc").option("url", "jdbc:h2:shop").option("dbtable", "orders")';
  sizedRows("unsplit-read", [
    [`${READER}.option("numPartitions", 8).load()`, "warning", "1 task and not in 8"],
    ['spark.read.jdbc("jdbc:h2:shop", "orders", numPartitions=8)', "warning"],
    ['spark.read.jdbc("jdbc:h2:shop", "orders", properties={"numPartitions": "8"})', "warning"],
    [`${READER}.load().repartition(32).write.parquet("/o")`, "info", "before the repartition"],
    [`${READER}.load().write.parquet("/o")`],
    [`${READER}.option("numPartitions", 1).load()`],
    [`${READER}.option("numPartitions", 8).options(**more()).load()`],
    ['spark.read.jdbc("jdbc:h2:shop", "orders", "id", 0, 100, 8)'],
    ['spark.read.jdbc("jdbc:h2:shop", "orders", numPartitions=2, predicates=["id < 5", "id >= 5"])'],
    ['spark.read.csv("/in/dump.csv.gz").count()', "warning", "all 40 GB"],
    ['spark.read.text("/in/dump.csv.gz").count()', "warning"],
    ['spark.read.json("/in/dump.json", multiLine=True).count()', "warning", "multiLine"],
    ['spark.read.json("/in/dump.json").count()'],
    ['spark.read.csv("/in/dump.csv.bz2").count()'],
    ['spark.read.csv("/in/codes.csv.gz").count()'],
    ['spark.read.csv("/in/other.csv.gz").count()'],
  ]);
});

describe("shuffles that run again", () => {
  const BIG = 'j = hits.join(visitors, "visitor_id")\n';
  const UNKNOWN = 'j = a.join(b, "k").groupBy("x").count()\n';
  const TWICE = 'j.write.parquet("/o")\nj.write.json("/p")';
  sizedRows("recomputed-shuffle", [
    [`${BIG}j.count()\nj.write.parquet("/o")`, "info", "2 actions and writes each compute this frame again"],
    [`${UNKNOWN}j.count()\n${TWICE}`, "info", "the join and the aggregate"],
    [UNKNOWN + TWICE],
    [`${UNKNOWN}j.count()\nj.write.parquet("/o")`],
    [`${BIG}j.cache()\nj = j.groupBy("site_id", "plan").count().limit(5).cache()\n${TWICE}`],
    [
      'j = hits.withColumn("n", F.rank().over(Window.partitionBy("visitor_id").orderBy("ts")))\nj.count()\nj.write.csv("/o")',
    ],
    [`${BIG}j.cache()\n${TWICE}`],
    [`${BIG}j = j.select("plan").persist()\n${TWICE}`],
    [`${BIG}j = j.localCheckpoint()\n${TWICE}`],
    [`j = hits\nif input():\n    ${BIG.trim()}.persist()\n${TWICE}`],
    [
      `j = hits\nif input():\n    ${BIG.trim()}.persist()\nif input():\n    spark.catalog.clearCache()\n${TWICE}`,
      "info",
    ],
    [`${BIG}if input():\n    j.cache()\n${TWICE}`, "info"],
    [`${BIG}if input():\n    j.write.parquet("/t")\n    j = spark.read.parquet("/t")\nj.write.parquet("/o")`],
    [`${BIG}j.show()\nj.write.parquet("/o")`],
    [`${BIG}if input():\n    j.write.parquet("/o")\nelse:\n    j.write.json("/p")`],
    [`j = hits.join(plans, hits.body == plans.plan)\n${TWICE}`],
  ]);
});

describe("keys with few values", () => {
  sizedRows("low-cardinality-key", [
    [ranked('"site_id"'), "warning", "at most 12 of the 200 partitions"],
    [ranked('F.month("ts")'), "warning"],
    ['hits.join(scans, "site_id").write.parquet("/o")', "warning", "Broadcast or aggregate"],
    ['hits.groupBy("site_id").applyInPandas(lambda rows: rows, "body string")', "warning"],
    [ranked('"site_id", "day"')],
    [ranked('"site_id"', '.where("n = 1")')],
    ['hits.join(F.broadcast(a), "site_id").write.parquet("/o")'],
    ['hits.groupBy("site_id").count()'],
  ]);
});

describe("pairs of rows", () => {
  sizedRows("nested-loop-join", [
    ["hits.crossJoin(visitors)", "warning", "all 20,000,000,000 rows"],
    ["hits.join(scans, hits.ts.between(scans.start, scans.end))", "warning", "coarse bin"],
    ["hits.crossJoin(plans)"],
    ["hits.crossJoin(a)"],
    ['hits.crossJoin(visitors).where(hits.visitor_id == visitors.visitor_id).write.parquet("/o")'],
  ]);
});

describe("the cause of small files", () => {
  sizedRows("small-files", [
    [`${set("spark.sql.files.maxRecordsPerFile", 1000)}hits.write.csv("/o")`, "warning", "maxRecordsPerFile"],
    ['members.repartition(1024, "name").write.bucketBy(1024, "name").saveAsTable("t")', "warning", "fewer buckets: 4"],
    ['members.repartition(2400).write.parquet("/o")', "warning", "2,400 files for 50"],
    [
      'for day in range(30):\n    a.repartition(8, "k").write.mode("append").bucketBy(8, "k").saveAsTable("t")',
      "info",
      "30 appends",
    ],
    ['def save(n):\n    a.repartition(n).write.partitionBy("day").parquet("/o")', "info", "no key"],
    ['spark.range(1000).write.bucketBy(int(input()), "id").saveAsTable("t")'],
    ['a.repartition(512, input()).write.bucketBy(512, "k").saveAsTable("t")'],
    ['a.repartition(512, "day").write.partitionBy(input()).parquet("/o")'],
    ['visitors.repartition(2400).write.parquet("/o")'],
    ['hits.write.option("maxRecordsPerFile", 2_000_000).parquet("/o")'],
  ]);
});

test.each([
  ['a.repartition(500).write.partitionBy("user_id").parquet("/o")', ["high-cardinality-partition"]],
  ['scans.withColumn("k", F.lit(1)).repartition(64, "k").write.parquet("/o")', ["single-partition"]],
  [
    `${set(PARTITIONS, 8)}scans.orderBy("k").write.parquet("/o")\nscans.orderBy("j").write.parquet("/p")`,
    ["oversized-partitions"],
  ],
  ["hits.join(visitors, hits.body > visitors.plan, 'left').write.parquet('/o')", ["broadcast-too-large"]],
])("one cause gets one finding: %s", async (code, rules) => {
  expect((await sizedJob(code)).diagnostics().map(({ rule }) => rule)).toEqual(rules);
});

describe("a size carries to what is read back", () => {
  sizedRows("oversized-partitions", [
    ['scans.localCheckpoint().coalesce(2).write.csv("/o")', "warning", "about 400 GB"],
    ['visitors.checkpoint().coalesce(2).write.csv("/o")', "warning", "about 300 GB"],
    [
      'scans.write.saveAsTable("copy")\nspark.table("copy").coalesce(2).write.csv("/o")',
      "warning",
      "into 2 partitions",
    ],
    [
      'visitors.write.saveAsTable("copy")\nspark.table("copy").coalesce(2).write.csv("/o")',
      "warning",
      "into 2 partitions",
    ],
    ['scans.where("k > 1").write.saveAsTable("part")\nspark.table("part").coalesce(2).write.csv("/o")'],
  ]);
});
