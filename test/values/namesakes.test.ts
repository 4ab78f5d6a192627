// A read finds the table that another job spells differently, and only when no other may be meant.
import { expect, test } from "vitest";
import { projectOf } from "./project.ts";

const START = "import os, sys\nfrom awsglue.context import GlueContext\nglue = GlueContext(sc)\n";
const toFolder = (path) => `spark.range(9).write.parquet(${path})`;
const toTable = (name) => `spark.range(9).write.saveAsTable(${name})`;
const folder = (path) => `spark.read.parquet(${path})`;
const table = (name) => `spark.table(${name})`;

/** The files of the writers that the last name in `read` leads to. */
async function writersOf(read, writers) {
  const jobs = Object.entries({ ...writers, "job.py": read }).map(([file, code]) => [file, START + code]);
  const { workspace } = await projectOf(Object.fromEntries(jobs));
  const place = { file: "/project/job.py", position: { line: 3, character: read.indexOf(")\n") - 1 } };
  return workspace.definitions(place).map(({ file }) => file.replace("/project/", ""));
}

test.each([
  [folder('f"{root}/silver/trips"'), toFolder('f"{sys.argv[1]}/silver/trips"')],
  [folder('"s3://lake/v2/silver/trips/day=1"'), toFolder('f"s3a://{bucket}/silver/trips"')],
  [folder('f"{conf.silver_root}/trips"'), toFolder('"abfss://lake@store/silver/trips"')],
  [folder('"../data/trips"'), toFolder('"/opt/app/data/trips"')],
  [folder('"/data/trips"'), toFolder('"hdfs://node:8020/data/trips"')],
  [folder('"/app/data/trips"'), toFolder('os.path.join(os.path.dirname(__file__), "data", "trips")')],
  [folder('f"/lake/trips/{day}"'), toFolder('f"/lake/trips/{run_date}"')],
  [folder('conf["paths"]["silver_trips"]'), toFolder("settings.silver_trips_path")],
  [table('"gold.trips"'), toTable('f"{catalog}.gold.trips"')],
  [table('f"{db}.trips"'), toTable('"lake.gold.trips"')],
  [table('"lake.dev_trips"'), toTable('f"lake.{prefix}trips"')],
  [table('"lake.bronze.trips"'), toTable('f"lake.bronze.{name}"')],
  [folder('"/mnt/processed/trips"'), toTable('"f1_processed.trips"')],
  [folder('"/data/01_landing/trips"'), toFolder('f"{landing_root}/{name}"')],
  [folder("silver_trips_path"), toFolder('"s3://lake/silver/trips"')],
  [folder('"s3://lake/silver/trips"'), toFolder('conf["silver_trips"]')],
  [table('"gold.trips"'), toTable('f"{catalog}.gold.trips" if catalog else "gold.trips"')],
  [table('"lake.trips" if flag else "test.trips"'), toTable('"lake.trips"')],
  [folder('"/lake/trips"'), toFolder('f"/lake/trips/day={day}"')],
  [folder('f"{root}/trips/day={other}"'), toFolder('f"/lake/trips/day={day}"')],
  [table('"lh_silver.dbo.trips"'), toFolder('f"{lakehouse}/Tables/dbo/trips"')],
  [folder('f"{lakehouse}/Tables/sales/trips"'), toTable('"sales.trips"')],
  ['glue.create_dynamic_frame.from_catalog("silver_db", "trips")', toFolder('"s3://lake/silver/trips"')],
])("%s finds %s", async (read, write) => {
  expect(await writersOf(`${read}\n`, { "load.py": write })).toEqual(["load.py"]);
});

test.each([
  [folder('"s3://other/trips"'), toFolder('"s3://lake/trips"')],
  [folder('"data/trips"'), toFolder('"s3://lake/data/trips"')],
  [folder('f"{raw_root}/trips"'), toFolder('f"{silver_root}/trips"')],
  ['spark.read.csv(f"{root}/trips")', toFolder('f"{out}/trips"')],
  [folder('f"{root}/{name}"'), toFolder('"/lake/trips"')],
  [folder("input_path"), toFolder("output_path")],
  [folder("path"), toFolder("path")],
  [table('"trips"'), toTable('"gold.trips"')],
  [table('"prod.gold.trips"'), toTable('"dev.gold.trips"')],
  [table('"sales.trips"'), toTable('f"sales.{name}"')],
  [folder('"/mnt/vendor/trips"'), toTable('"f1_processed.trips"')],
  [table('"bronze.trips"'), toTable('f"{bronze_db}.{audit_table}"')],
  [table('"lake.trips"'), toFolder('"s3://lake/trips"')],
])("%s does not find %s", async (read, write) => {
  expect(await writersOf(`${read}\n`, { "load.py": write })).toEqual([]);
});

test("the stage tells tables of one name apart, and a tie links nothing", async () => {
  const writers = { "bronze.py": toFolder('f"{out}/trips"'), "silver.py": toFolder('f"{out}/trips"') };
  expect(await writersOf(`${folder('f"{silver_path}/trips"')}\n`, writers)).toEqual(["silver.py"]);
  expect(await writersOf(`${folder('f"{source}/trips"')}\n`, writers)).toEqual([]);
});

test("a job finds what its last run wrote, but its input is not its output", async () => {
  const write = toFolder('f"{out}/trips"');
  expect(await writersOf(`${folder('f"{out}/trips"')}\n${write}`, {})).toEqual(["job.py"]);
  expect(await writersOf(`${folder('f"{source}/trips"')}\n${write}`, {})).toEqual([]);
});

test("a namesake is listed among the assumptions, and supports only an info", async () => {
  const { workspace, diagnostics } = await projectOf({
    "load.py": [8, 6].map((n) => `spark.table("a").write.bucketBy(${n}, "id").saveAsTable(f"{db}.t${n}")`).join("\n"),
    "job.py": 'spark.table("lake.t8").join(spark.table("lake.t6"), "id").show()',
  });
  expect(diagnostics().find(({ rule }) => rule === "bucket-count-mismatch").severity).toBe("info");
  expect(workspace.plans("/project/job.py")[0].assumptions).toContain("Assumes that `lake.t8` is `{db}.t8`.");
});

test("an info that needs a namesake says so", async () => {
  const { diagnostics } = await projectOf({
    "load.py": 'spark.table("a").write.partitionBy("day").parquet(f"{out}/trips")',
    "job.py": 'spark.read.option("recursiveFileLookup", "true").parquet(f"{root}/trips").show()',
  });
  expect(diagnostics().find(({ rule }) => rule === "lossy-partition-read").message).toMatch(
    /assumes that `{root}\/trips` is/,
  );
});

test("a table is still found after its job has written its folder by path", async () => {
  const load = `spark.sql("CREATE TABLE bronze.trips USING delta LOCATION 's3a://lake/trips'")
spark.range(9).write.format("delta").mode("overwrite").save("s3a://lake/trips")`;
  for (const read of [table('"bronze.trips"'), 'spark.read.load("s3://lake/trips")'])
    expect(await writersOf(`${read}\n`, { "load.py": load })).toEqual(["load.py"]);
});
