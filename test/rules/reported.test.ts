// The mistakes that people report. test/spark/reported.spark.ts runs the shared cases on real Spark.
import { describe, expect, test } from "vitest";
import { fixture } from "../fixture.ts";
import { LAKE, programOf, rows } from "./plan-cases.ts";
import { CLUSTERINGS, COUNTS, DRAWS, FILTERS, ICEBERG_MERGE, MERGES, PEOPLE, TABLES } from "./reported-cases.ts";

const V = ["4.1"];
const merge = (on, when = "WHEN MATCHED THEN UPDATE SET *", target = "stock") =>
  `spark.sql(f"MERGE INTO ${target} AS t USING one_day s ON ${on} ${when}")`;

describe("merges", () => {
  rows("merge-scans-target", TABLES, MERGES, V);
  rows(
    "merge-scans-target",
    `${TABLES}day = input()\n`,
    [
      [
        'stock.merge(rows.where(F.col("day") == day).alias("s"), "t.sku = s.sku AND t.day <=> s.day").whenMatchedDelete().execute()',
        "warning",
      ],
      [
        'stock.merge(stock.toDF().where("units > 1").alias("s"), "t.sku = s.sku").whenMatchedDelete().execute()',
        "info",
      ],
      [
        'spark.sql("WITH s AS (SELECT * FROM one_day) MERGE INTO stock USING s ON stock.sku = s.sku WHEN MATCHED THEN DELETE")',
        "info",
      ],
      [merge("t.sku = s.sku AND t.day = {day}")],
      [merge("t.sku = s.sku AND t.day IN ({day})")],
      [merge("t.sku = s.sku AND t.day >= (SELECT min(day) FROM one_day)")],
      [merge("t.sku = s.sku AND t.ts > current_date() - 7")],
      [merge("t.sku = s.sku AND {day}")],
      [merge("t.sku = s.sku {day}")],
      [merge("{day}")],
      [merge("t.sku = s.sku", "WHEN NOT MATCHED BY SOURCE THEN DELETE")],
      [merge("t.sku = s.sku", undefined, "changes")],
      [merge("t.sku = s.sku", undefined, "unseen")],
      ['stock.merge(rows.alias("s"), day).whenMatchedDelete().execute()'],
      ['stock.merge(rows.alias("s"), "t.sku = s.sku").whenMatchedDelete()'],
      [ICEBERG_MERGE],
      ['stock.delete("sku = 3")'],
    ],
    V,
  );
});

describe("hidden partitions", () => {
  rows("pruning-blocked", TABLES, FILTERS, V);
  rows(
    "pruning-blocked",
    TABLES,
    [
      ['spark.table("hits").where(F.year("ts") == 2026).count()', "warning"],
      ['spark.table("hits").where(F.col("ts").between("2026-01-01", input())).count()', "warning"],
      ['spark.table("hits").where(F.col("ts").between("2026-01-01", "2026-03-31")).count()', "warning"],
      ['spark.table("hits").where(F.col("ts").between("2020-01-01", "2026-03-31")).count()', "info"],
      ['spark.table("ice.db.calls").where(F.to_date("ts") == input()).count()'],
      ['spark.table("ice.db.calls").where(F.year("ts") == int(input())).count()', "warning"],
      ["spark.sql(\"DELETE FROM ice.db.calls WHERE upper(other.name) = 'A'\")"],
      [
        'days = spark.table("hits").select(F.to_date("ts").alias("d")).where("d IS NOT NULL"); spark.table("other").withColumn("d", F.current_date()).join(days, "d", "left").count()',
      ],
      ['spark.table("hits").where(F.hour("ts") == 3).count()'],
      ['spark.table("hits").where(F.col("ts").isNotNull()).count()'],
      ['spark.table("hits").where("ts > other_ts").count()'],
      ["spark.table(\"ice.db.calls\").where(\"date_format(ts, 'EEE') = 'Mon'\").count()"],
      ['spark.table("ice.db.calls").where("ice.system.days(ts) = 20000").count()'],
    ],
    V,
  );
});

describe("clustering", () => {
  rows("clustering-conflict", TABLES, CLUSTERINGS, V);
  rows(
    "clustering-conflict",
    TABLES,
    [
      ['\ntry:\n    spark.sql("OPTIMIZE stock ZORDER BY (day)")\nexcept Exception:\n    pass', "warning"],
      ['spark.sql(f"OPTIMIZE stock ZORDER BY ({input()})")'],
      ['spark.sql("OPTIMIZE unseen ZORDER BY (day)")'],
      ['rows.write.partitionBy(*input()).clusterBy("sku").saveAsTable("a")'],
    ],
    V,
  );
});

describe("unstable values", () => {
  const drawn = (...lines) => ['\nr = people.withColumn("u", F.rand())', ...lines].join("\n");
  const [low, high] = ['r.where("u < 0.8").drop("u")', 'r.where(F.col("u") >= 0.8).drop("u")'];
  rows("unstable-value", PEOPLE, DRAWS, V);
  rows(
    "unstable-value",
    PEOPLE,
    [
      [drawn(`${low}.write.json("/a")`, `${high}.write.json("/b")`), "warning", "each side of a split"],
      [drawn(`train(${low}, ${high})`), "warning", "each side of a split"],
      [
        drawn('r.select("u", "note").join(r.select("u", "account"), "u").write.json("/a")'),
        "warning",
        "each side of a join",
      ],
      [
        drawn(
          'r.withColumnRenamed("u", "v").write.json("/a")',
          'r.select((F.col("u") * 2).alias("w")).write.json("/b")',
        ),
        "warning",
      ],
      [drawn('r.write.json("/a")', 'r.drop("u").write.json("/b")')],
      [drawn('r.write.json("/a")', "r.count()", "r.show()")],
      [drawn("if input():", '    r.write.json("/a")', "else:", '    r.write.json("/b")')],
      [drawn('r.select("u", "account").join(r.select("note", "account"), "account").write.json("/a")')],
      [drawn('r.write.json("/a")', 'people.withColumn("u", F.rand()).write.json("/b")')],
      ['\nr = people.coalesce(1).withColumn("u", F.rand())\nr.write.json("/a")\nr.write.json("/b")'],
      ['\nr = notes.join(F.broadcast(people), "k").withColumn("u", F.rand())\nr.write.json("/a")\nr.write.json("/b")'],
    ],
    V,
  );
});

describe("threads", () => {
  const given = `import sys, threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool
${LAKE}def load(day, folder="/lake/out", mode="append", format="parquet"):
    a.where(F.col("day") == day).write.mode(mode).format(format).save(folder)
pool, days = ThreadPoolExecutor(4), sys.argv[2:]
`;
  const started = "\nfor day in (1, 2):\n    t = threading.Thread(target=load, args=(day,))\n    t.start()";
  rows(
    "concurrent-append",
    given,
    [
      ["pool.map(load, [1, 2])", "warning", "`/lake/out`"],
      ["pool.map(load, days)", "warning"],
      ["[pool.submit(load, day, sys.argv[1] + '/out') for day in (1, 2)]", "warning"],
      ["[f.result() for f in [pool.submit(load, day) for day in days]]", "warning"],
      ["ThreadPool(2).starmap(load, [(1, '/x'), (2, '/x')])", "warning"],
      ["p = ThreadPool(2); p.apply_async(load, (1,)); p.apply_async(load, kwds={'day': 2})", "warning"],
      [started, "warning"],
      [`${started}\n    t.join()`],
      ["[pool.submit(load, day).result() for day in (1, 2)]"],
      ["[pool.submit(load, day).result() for day in days]"],
      ["pool.map(lambda day: load(day, f'/out/{day}'), days)"],
      ["pool.map(lambda day: load(day, folder_of(day)), days)"],
      ["pool.map(lambda day: load(day, folder_of(day)), [1, 2])"],
      ["[pool.submit(lambda: load(day, f'/out/{day}')) for day in days]"],
      ["pool.map(lambda day: load(day, format='delta'), days)"],
      ["pool.map(load, [1]); pool.map(load, [2])"],
      ["pool.submit(load, 1) if input() else pool.submit(load, 2)"],
      ["ThreadPoolExecutor(max_workers=1).map(load, days)"],
      ["lock = threading.Lock(); pool.map(load, days)"],
      ["spark.conf.set('spark.hadoop.fs.s3a.committer.name', 'magic'); pool.map(load, days)"],
      ["list(map(load, days))"],
    ],
    V,
  );

  test.each([
    ["emr", "s3://lake/out", 0],
    ["emr", "hdfs:///lake/out", 1],
    ["spark", "s3://lake/out", 1],
  ])("on %s, appends to %s get %i findings", async (platform, folder, count) => {
    const project = await fixture({
      "shufflelens.toml": `platform = "${platform}"`,
      "job.py": programOf(given, `pool.map(lambda day: load(day, "${folder}"), days)`),
    });
    expect(project.diagnostics().filter(({ rule }) => rule === "concurrent-append")).toHaveLength(count);
  });
});

describe("a folder that is read and then overwritten from out of sight", () => {
  const long = '\nfor i in range(40):\n    b = b.union(b)\nb.write.mode("overwrite").parquet("/lake/a")';
  test.each([
    ['clean(a).write.mode("overwrite").parquet("/lake/a")', 1],
    [long, 0],
  ])("%s", async (code, count) => {
    const project = await fixture({ "job.py": programOf(LAKE, code) });
    expect(project.diagnostics().filter(({ rule }) => rule === "overwrite-own-input")).toHaveLength(count);
  });
});

describe("a hinted frame that is never used", () => {
  rows(
    "discarded-result",
    LAKE,
    [
      ['\nsmall = F.broadcast(b)\na.join(b, "k").count()', "warning", "`small` has the hint"],
      ['\nsmall = a.hint("broadcast")\na.join(b, a.k == b.k).count()', "warning"],
      ['\nsmall = F.broadcast(b)\na.join(small, "k").count()\na.join(b, "k").count()'],
      ['\nsmall = F.broadcast(b)\nuse(small)\na.join(b, "k").count()'],
      ['\nb = F.broadcast(b)\na.join(b, "k").count()'],
    ],
    V,
  );
});

test.each([
  ["merge-scans-target", TABLES, MERGES[0][0], "ON t.day = 3 AND t.sku"],
  [
    "merge-scans-target",
    TABLES,
    `stock.merge(rows.where("day = '2026-03-01'").alias("s"), 't.day = s.day').whenMatchedDelete().execute()`,
    `'t.day = "2026-03-01" AND t.day`,
  ],
  ["clustering-conflict", TABLES, CLUSTERINGS[8][0], "ZORDER BY (sku)"],
  ["clustering-conflict", TABLES, CLUSTERINGS[2][0], 'format("delta").clusterBy("sku")'],
  ["unstable-value", PEOPLE, DRAWS[0][0], "F.monotonically_increasing_id()).localCheckpoint()"],
  ["discarded-result", LAKE, '\nsmall = F.broadcast(b)\na.join(b, "k").count()', "a.join(small,"],
])("the fix for %s, case %#", async (rule, given, code, text) => {
  const project = await fixture({ "job.py": programOf(given, code) });
  const [fix] = project.fixes(rule);
  expect(fix.kind).not.toBe("safe");
  expect(project.apply(fix)["job.py"]).toContain(text);
});

async function verdictOf(given, code) {
  const project = await fixture({ "job.py": programOf(given, code) });
  return project.plans().at(-1).verdict;
}

test.each([
  merge("{input()}"),
  merge("{input()} AND t.units = 1"),
  merge("t.{input()} = s.{input()}"),
  'stock.merge(rows.alias("s"), input()).whenMatchedDelete().execute()',
  'stock.merge(rows.alias("s"), " AND ".join(f"t.{k} = s.{k}" for k in keys())).whenMatchedDelete().execute()',
])("keys out of sight are planned as keys: %s", async (code) =>
  expect(await verdictOf(TABLES, code)).toMatch(/only if its condition.*Shuffles both sides/),
);

test.each(COUNTS)("the hover on %s.rdd.getNumPartitions()", async (frame, text) =>
  expect((await verdictOf(PEOPLE, `${frame}.rdd.getNumPartitions()`)).split(":")[0]).toBe(text),
);

test.each([
  ["spark.range(9).where('id > 1').rdd.getNumPartitions()", "Gives the default parallelism"],
  [MERGES[0][0], "MERGE searches every partition of `stock`"],
  [merge("t.sku = s.sku AND t.day = 3"), "MERGE reads only the partitions of `stock` that fit its condition on day"],
  [merge("{input()}"), "only if its condition compares day"],
  ['spark.sql("UPDATE stock s SET units = (SELECT 1 WHERE true) WHERE s.day = 3")', "UPDATE reads only the partitions"],
  ['spark.sql("UPDATE stock SET units = 1")', "UPDATE searches every partition"],
  ['spark.sql(f"DELETE FROM stock {input()}")', "only if its condition"],
  ['spark.sql("DELETE FROM changes WHERE sku = 3")', "has no partitions to skip"],
  ['spark.sql("DELETE FROM unseen WHERE sku = 3")', "whose partitions are not known"],
  ['stock.delete(F.col("day") < 2)', "DELETE reads only the partitions"],
  ['stock.update("sku = 3", {"units": "1"})', "UPDATE searches every partition"],
])("%s has a plan", async (code, text) => expect(await verdictOf(TABLES, code)).toContain(text));
