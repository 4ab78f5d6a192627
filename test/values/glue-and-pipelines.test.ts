import { expect, test } from "vitest";
import { check } from "../fixture.ts";
import { projectOf } from "./project.ts";

const GLUE = "from awsglue.context import GlueContext\nglue = GlueContext(sc)\n";
const alarmsOf = (project) => project.diagnostics().map(({ rule, severity }) => `${rule} ${severity}`);

test("a sink's catalog table is the one that Spark and Glue read", async () => {
  const project = await check({
    "load.py": `${GLUE}sink = glue.getSink(connection_type="s3", path="s3://lake/trips", partitionKeys=["day"], enableUpdateCatalog=True)
sink.setCatalogInfo(catalogDatabase="lake", catalogTableName="trips")
sink.setFormat("glueparquet")
sink.writeFrame(glue.create_dynamic_frame.from_options("s3", {"paths": ["s3://lake/raw"]}, "json"))\n`,
    "job.py": `${GLUE}from pyspark.sql import functions as F
glue.create_dynamic_frame.from_catalog(database="lake", table_name="trips").toDF().where(F.udf(str)("day") == "1").show()
spark.table("lake.trips").where(F.udf(str)("day") == "1").show()  # expect: pruning-blocked\n`,
  });
  expect(project.workspace.tables().find(({ name }) => name === "lake.trips").readers).toHaveLength(2);
});

test("a sink is judged only on what its options show", () =>
  check(`${GLUE}spark.table("raw").write.partitionBy("day").parquet("s3://lake/trips")
glue.write_dynamic_frame_from_options(rows, "s3", options, "parquet")
glue.write_dynamic_frame.from_options(rows, "s3", {**options, "path": "s3://lake/trips"}, "parquet")
glue.write_dynamic_frame.from_options(rows, "dynamodb", {"dynamodb.output.tableName": "trips"})
glue.purge_s3_path("s3://lake/trips")
glue.write_dynamic_frame_from_options(rows, "s3", {"path": "s3://lake/trips"}, "parquet")  # expect: append-layout-mismatch\n`));

test.each([
  'glue.create_dynamic_frame.from_catalog("a", "b").write("s3", {"path": "s3://lake/trips"}, "parquet")',
  'glue.write_dynamic_frame.from_options(rows, "parquet", {"path": "s3://lake/trips"})',
])("%s is a write", (sink) =>
  check(`${GLUE}spark.table("raw").write.partitionBy("day").parquet("s3://lake/trips")
${sink}  # expect: append-layout-mismatch\n`),
);

test("a pipeline's datasets may come in any order, and from a loop", () =>
  check(`
    import dlt
    from pyspark.sql import functions as F

    @dlt.table
    @dlt.expect_or_drop("known", "day IS NOT NULL")
    def recent():
        return spark.table("LIVE.all_visits").where(is_recent("day"))  # expect: pruning-blocked

    @dlt.view(name="all_visits")
    def everything():
        return dlt.read("visits")

    def land(name, key):
        @dlt.table(name=name, partition_cols=[key])
        def landed():
            return spark.read.parquet(f"/raw/{name}")

    for name in ["visits", "carts"]:
        land(name, "day")
    is_recent = F.udf(lambda day: day.year > 2025, "boolean")
  `));

test("a streaming table that flows fill is neither empty nor closed, and a declared schema may add columns", () =>
  check(`
    import dlt
    dlt.create_streaming_table("users", schema="id BIGINT, day DATE", partition_cols=["day"])

    @dlt.append_flow(target="users")
    def west():
        return spark.readStream.table("west")

    @dlt.table(schema="ts TIMESTAMP, day DATE GENERATED ALWAYS AS (date(ts))", partition_cols=["day"])
    def events():
        return dlt.read("users").select("ts")
  `));

test("two pipelines may each have a table of one name", () => {
  const pipeline = (key) =>
    `import dlt\n@dlt.table(partition_cols=["${key}"])\ndef raw():\n    return spark.table("src")\n`;
  return check({ "a.py": pipeline("day"), "b.py": pipeline("month") });
});

test("a pipeline's SQL defines tables and views", () =>
  check({
    "silver.sql": `CREATE OR REFRESH LIVE TABLE visits (CONSTRAINT known EXPECT (day IS NOT NULL)) COMMENT "x" AS SELECT id, day FROM STREAM(LIVE.raw);
CREATE TEMPORARY STREAMING LIVE VIEW fresh AS SELECT * FROM STREAM visits;
CREATE OR REPLACE MATERIALIZED VIEW daily PARTITIONED BY (dya) AS SELECT * FROM LIVE.fresh; -- expect: unknown-layout-column\n`,
  }));

test("a full name finds the pipeline's table, for an info that says so", async () => {
  const read = (name) =>
    `from pyspark.sql import functions as F\nspark.table("${name}").where(F.udf(str)("day") == "1").show()\n`;
  const project = await check({
    "pipeline.py":
      'import dlt\n@dlt.table(partition_cols=["day"])\ndef visits():\n    return spark.read.parquet("/raw")\n',
    "job.py": read("hive_metastore.shop.visits"),
  });
  expect(alarmsOf(project)).toEqual(["pruning-blocked info"]);
  expect(project.diagnostics()[0].message).toContain("is the pipeline's `visits`");
});

test.each([
  ["databricks", "visits", ["pruning-blocked info"]],
  ["databricks", "shop.visits", ["pruning-blocked info"]],
  ["databricks", "other.visits", []],
  ["spark", "visits", []],
])("on %s, %s against main.shop.visits", async (platform, name, alarms) => {
  const project = await check({
    "shufflelens.toml": platform === "spark" ? "" : 'default-format = "delta"\n',
    "load.py": 'spark.read.parquet("/raw").write.partitionBy("day").saveAsTable("main.shop.visits")\n',
    "job.py": `from pyspark.sql import functions as F\nspark.table("${name}").where(F.udf(str)("day") == "1").show()\n`,
  });
  expect(alarmsOf(project)).toEqual(alarms);
});

test.each([
  [
    "cdc.sql",
    "CREATE OR REFRESH STREAMING TABLE trips CLUSTER BY (id);\nAPPLY CHANGES INTO trips FROM STREAM(raw) KEYS (id)",
  ],
  [
    "cdc.sql",
    "CREATE OR REFRESH STREAMING TABLE trips CLUSTER BY (id);\nCREATE FLOW f AS AUTO CDC INTO trips FROM STREAM(raw) KEYS (id)",
  ],
  [
    "cdc.py",
    'import dlt\ndlt.create_streaming_table("trips", cluster_by=["id"])\ndlt.apply_changes(target="trips", source="raw", keys=["id"])',
  ],
])("a table that changes are applied to keeps its layout: %s %#", async (file, text) => {
  const { workspace } = await projectOf({ [file]: text });
  const tables = workspace.tables();
  expect(tables.find(({ name }) => name === "trips").layout).toMatch(/cluster.* id/i);
  if (file.endsWith(".py")) expect(tables.find(({ name }) => name === "raw").readers).toHaveLength(1);
});

test.each([
  ['saveAsTable("trips")', "trips", 'spark.table("trips")', 'saveAsTable("trips")'],
  ['parquet("/trips")', "parquet.`/trips`", 'spark.read.format("delta").load("/trips")', 'save("/trips")'],
])("after CONVERT TO DELTA, what %s wrote is Delta", async (first, name, read, second) => {
  const job = (convert) => `spark.range(9).write.format("parquet").${first}
${convert}
${read}.write.format("delta").mode("append").${second}`;
  const converted = await projectOf({ "job.py": job(`spark.sql("CONVERT TO DELTA ${name}")`) });
  expect(alarmsOf(converted)).toEqual([]);
  expect(converted.workspace.tables()[0].layout).toMatch(/delta/i);
});
