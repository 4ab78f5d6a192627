import { describe, expect, test } from "vitest";
import { dedent, fixture } from "../fixture.ts";
import { FIX_CASES, programsOf } from "./plan-fix-cases.ts";

describe.each([
  ["LF", (text) => text],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
])("with %s line ends", (_, save) => {
  test.each(FIX_CASES)("$rule: $title", async (example) => {
    const { before, after } = programsOf(example);
    const project = await fixture({ "job.py": save(before) }, { version: example.versions?.[0] });
    const fix = project.fixes(example.rule).find(({ title }) => title.startsWith(example.title));
    expect(fix?.kind).toBe(example.kind);
    expect(project.apply(fix)["job.py"]).toBe(save(after));
  });
});

describe("a setting goes", () => {
  const LOAD = ["a", "b"]
    .map((name) => `spark.table("raw.${name}").write.bucketBy(8, "k").saveAsTable("${name}")\n`)
    .join("");
  const KEY = "spark.sql.requireAllClusterKeysForCoPartition";

  test.each([
    [
      "on the builder, in its layout and quotes",
      `
      from pyspark.sql import SparkSession
      spark = SparkSession.builder \\
          .appName('report') \\«|
          .config('${KEY}', 'false') \\»
          .getOrCreate()
      spark.table('a').join(spark.table('b'), ['k', 'day']).show()`,
    ],
    [
      "on the session of a method, and not on the builder of another function",
      `
      def other():
          return SparkSession.builder.getOrCreate()
      class Job:
          def __init__(self, spark):
              self.spark = spark
          def run(self):
              a, b = self.spark.table("a"), self.spark.table("b")
              «|self.spark.conf.set("${KEY}", "false")
              »if a.count(): a.join(b, ["k", "day"]).show()`,
    ],
    [
      "before the statement, and not on a SparkContext",
      `
      sc = SparkContext.getOrCreate()
      «|spark.conf.set("${KEY}", "false")
      »(
          spark.table("a")
          .join(spark.table("b"), ["k", "day"])
          .show()
      )`,
    ],
  ])("%s", async (_, code) => {
    const [before, after] = ["$1", "$2"].map((side) => `${dedent(code).replace(/«([^|]*)\|([^»]*)»/g, side)}\n`);
    expect((await fixture({ "load.py": LOAD, "job.py": before })).fixAll({ unsafe: true })).toEqual({
      "job.py": after,
    });
  });
});

test.each([
  ["a global in a function", "def spread():\n    trips.repartition(4)"],
  ["the variable of a loop", "for frame in [trips]:\n    frame.repartition(4)"],
])("a result is not assigned to %s", async (_, code) => {
  const project = await fixture({ "job.py": `trips = spark.table("trips")\n${code}\n` });
  expect(project.fixes("discarded-result")).toEqual([]);
});

test("--fix leaves a helper's repartition to its other callers", async () => {
  const project = await fixture(`
    def spread(frame):
        return frame.repartition(400)
    spread(spark.table("trips")).groupBy("k").count().show()
  `);
  expect(project.fixes("redundant-repartition").map(({ kind }) => kind)).toEqual(["manual"]);
});

test("a loop's count, which other tables share, is not changed", async () => {
  const project = await fixture(`
    for name, count in [("a", 10), ("b", 3)]:
        spark.table("raw." + name).write.bucketBy(count, "k").saveAsTable(name)
    spark.table("a").join(spark.table("b"), "k").show()
  `);
  expect(project.fixes("bucket-count-mismatch")).toEqual([]);
});

test("a helper's count, which other tables share, is not changed", async () => {
  const project = await fixture(`
    def store(name, count):
        spark.table("raw." + name).write.bucketBy(count * 2, "k").saveAsTable(name)
    store("a", 5)
    store("b", 2)
    spark.table("a").join(spark.table("b"), "k").show()
  `);
  expect(project.fixAll({ unsafe: true })).toEqual({});
});

test.each([
  ["a session refuses the real key", 'spark.conf.set("spark.executor.memroy", "4g")', []],
  ["the builder takes it", 'SparkSession.builder.config("spark.executor.memroy", "4g").getOrCreate()', ["unsafe"]],
  ["the real key takes no flag", 'spark.conf.set("spark.sql.autoBroadcastJoinThreshold.enabled", False)', []],
  ["the real key refuses the value", 'spark.conf.set("spark.sql.adaptive.enable", "yes")', []],
  ["only some platforms take the value", 'spark.conf.set("spark.sql.shuffle.partitons", "auto")', []],
  ["the real key is fixed once the session starts", 'spark.conf.set("spark.sql.warehouse.dirr", "/w")', []],
  ["the value is not known", 'spark.conf.set("spark.sql.shuffle.partitons", input())', ["manual"]],
  ["the real key changes what is deleted", 'spark.conf.set("spark.sql.partitionOverwriteMode", "dynamic")', ["unsafe"]],
])("a setting is not renamed by --fix where %s", async (_, code, kinds) => {
  const project = await fixture({ "job.py": `from pyspark.sql import SparkSession\n${code}\n` });
  expect(project.fixes("unknown-config").map(({ kind }) => kind)).toEqual(kinds);
});

test("a filter is not moved before the column that it tests", async () => {
  const project = await fixture(`
    from pyspark.sql import functions as F
    spark.table("raw").write.partitionBy("day").saveAsTable("t")
    spark.table("t").withColumn("luck", F.rand()).where("day = 1 AND luck < 0.5").show()
  `);
  expect(project.fixes("pruning-blocked")).toEqual([]);
});

const COUNT = 'df.groupBy("k").count().show()\n';

test.each([
  ["leaves no block empty", `with lock:\n    «df = df.repartition(8)|pass»\n${COUNT}`],
  ["leaves no backslash hanging", `df = spark.table("u")« \\\n    .repartition(8)|»\n${COUNT}`],
  [
    "removes a repartition whose variable is at once replaced",
    `«df = df.repartition(8)\n|»df = df.distinct()\ndf.show()\nsend(df)\n`,
  ],
  ["keeps a repartition that other code is handed", `df = df.repartition(8)\n${COUNT}send(df)\n`],
  ["keeps a repartition that binds a name", 'df.repartition(n := 8).groupBy("k").count().show(n)\n'],
  [
    "assigns to no attribute",
    'class Job:\n    @property\n    def zones(self): return df\n    def run(self):\n        self.zones.hint("broadcast")\n',
  ],
])("--fix %s", async (_, code) => {
  const [before, after] = ["$1", "$2"].map(
    (side) => `df = spark.table("t")\n${code.replace(/«([^|]*)\|([^»]*)»/g, side)}`,
  );
  const project = await fixture({ "job.py": before });
  expect(project.diagnostics()).toHaveLength(1);
  expect(project.fixAll()["job.py"] ?? before).toBe(after);
});

test.each([
  ["a list in a variable", 'keys = ["ts"]\nordered = raw.orderBy(keys)'],
  ["a sum of lists", 'keys = ["ts"]\nordered = raw.orderBy(keys + ["k"])'],
  ["a sort that a limit counts on", 'ordered = raw.orderBy("ts")\nordered.limit(10).show()'],
])("the partition columns are not put before %s", async (_, code) => {
  const project = await fixture({
    "job.py": `raw = spark.table("raw")\n${code}\nordered.write.partitionBy("day").parquet("/t")\n`,
  });
  expect(project.fixes("sort-discarded")).toEqual([]);
});

test.each([
  ["bucketed-table-unused", 'données.write.bucketBy(8, "k").saveAsTable("t")', 'données = spark.table("t")'],
  ["discarded-result", "F.broadcast(données)", "données = F.broadcast(données)"],
])("the fix of %s takes a name in any script", async (rule, code, line) => {
  const project = await fixture(`
    from pyspark.sql import functions as F
    données = spark.table("raw")
    ${code}
    données.join(spark.table("b"), "k").show()
  `);
  expect(project.apply(project.fixes(rule)[0])["job.py"].split("\n")).toContain(line);
});

test("a setting is renamed where it is read back too", async () => {
  const code = (key) => `spark.conf.set("${key}", 8)\nprint(spark.conf.get('${key}'))\n`;
  const project = await fixture({ "job.py": code("spark.sql.shuffle.partition") });
  expect(project.fixAll({ unsafe: true })).toEqual({ "job.py": code("spark.sql.shuffle.partitions") });
});
