// An item of a list that branches leave with different frames is not any one of them.
import { expect, test } from "vitest";
import { fixture } from "../fixture.ts";

async function planOfFirst(code) {
  const head = "import sys\nfrom pyspark.sql import DataFrame\ndf = spark.range(100)\n";
  const frames = "a, b, c = df.repartition(2), df.repartition(3), df.repartition(4)\n";
  const project = await fixture({ "job.py": `${head}${frames}${code}\nframes[0].explain()\n` });
  return project.plans("explain")[0].text;
}

test.each([
  "frames = [a] if sys.argv[1] else [b, c]",
  "frames = [a, b]\nif sys.argv[1]:\n    frames.pop(0)",
  "frames = [a, b]\nif sys.argv[1]:\n    frames.insert(0, c)",
  "frames = [a, b, c]\nwhile len(frames) > int(sys.argv[1]):\n    frames.append(frames.pop(0).union(frames.pop(0)))",
])("%s", async (code) => expect(await planOfFirst(code)).toContain("one of several branches"));

test.each([
  "frames = [a]\nif sys.argv[1]:\n    frames.append(b)",
  "frames = []\nfor name in sys.argv:\n    frames.append(a)",
])("the first is known after %s", async (code) => {
  expect(await planOfFirst(code)).toMatch(/^AdaptiveSparkPlan.*\n\+- Exchange RoundRobinPartitioning\(2\)/);
});

async function findingsOf(code) {
  const head = `import os, sys
from functools import reduce
from pyspark.sql import functions as F
def load(month): return spark.read.csv(month).withColumn("month", F.lit(month))
def save(frame): frame.write.mode("overwrite").partitionBy("month").parquet("/out")
def union(frames): return reduce(lambda a, b: a.unionByName(b), frames)
raw, months = spark.table("raw"), os.listdir("/in")
`;
  return (await fixture(head + code)).diagnostics().map(({ rule, severity }) => `${severity} ${rule}`);
}

test.each([
  "save(union([load(month) for month in months]))",
  'save(union([load(month).select("a", "month") for month in ["1", "2"] if os.path.exists(month)]))',
  "frames = [load(month) for month in months]\nall = frames[0]\nfor each in frames[1:]:\n    all = all.union(each)\nsave(all)",
  "all = None\nfor month in months:\n    all = load(month) if all is None else all.union(load(month))\nsave(all)",
  "all = load(months[0])\nfor month in months[1:]:\n    all = all.union(load(month))\nsave(all)",
])("a dataset that is put together from pieces may be whole: %s", async (code) => {
  expect(await findingsOf(code)).toEqual([]);
});

test.each([
  'one = load(sys.argv[1])\nsave(one.where("a").union(one.where("b")))',
  'save(union([spark.read.csv(name) for name in months]).withColumn("month", F.lit(sys.argv[1])))',
  'save(union([raw.where(F.col("month") == month) for month in sys.argv[1:]]))',
  "for month in months:\n    save(load(month))",
])("a part is still a part: %s", async (code) => {
  expect(await findingsOf(code)).toEqual(["warning overwrite-deletes-partitions"]);
});

const [WITHOUT, WITH] = ['raw.select("id")', 'raw.select("id", "month")'];
test.each([
  [`save([each for each in [${WITHOUT}, ${WITH}] if each.count()][-1])`, []],
  [`frames = []\nif input(): frames.append(${WITH})\nif input(): frames.append(${WITHOUT})\nsave(frames[0])`, []],
  ['save(union([spark.table(name).select("id") for name in months]))', ["error unknown-layout-column"]],
])("only a frame that is like all the others proves a column missing: %s", async (code, findings) => {
  expect(await findingsOf(code)).toEqual(findings);
});

test("a read beside a list of unlike frames is still certain", async () => {
  const code = `frames = [each for each in [${WITHOUT}, ${WITH}] if each.count()]
spark.read.parquet("/own").union(frames[0]).write.mode("overwrite").parquet("/own")`;
  expect(await findingsOf(code)).toEqual(["warning overwrite-own-input"]);
});

test.each([
  [`[("compression", "zstd"), ("partitionOverwriteMode", "dynamic")]`, []],
  [`[("compression", "zstd"), ("compression", "gzip")]`, ["warning overwrite-deletes-partitions"]],
])("an item of a filtered list has only what all the items agree on: %s", async (options, findings) => {
  const code = `writer = load(sys.argv[1]).write.mode("overwrite").partitionBy("month")
for key, value in [each for each in ${options} if input()]:
    writer = writer.option(key, value)
writer.parquet("/out")`;
  expect(await findingsOf(code)).toEqual(findings);
});
