import { describe, expect, test } from "vitest";
import { NEWEST_VERSION } from "../../server/src/catalyst/versions.ts";
import { dialectOf } from "../../server/src/host/platforms/dialects.ts";
import { folder } from "../folder.ts";
import { JOB, MODE, surveyed } from "./launch.ts";

const notebook = (metadata, source = "spark.range(1)") =>
  JSON.stringify({ nbformat: 4, metadata, cells: [{ cell_type: "code", source }] });
const DATABRICKS = "# Databricks notebook source\nspark.range(1)";

describe("the platform and the version", () => {
  test.each([
    ["3.5", { "requirements.txt": "pyspark~=3.3" }],
    ["3.3", { "requirements.txt": "pyspark~=3.3.1" }],
    ["3.4", { "setup.cfg": "install_requires =\n  pyspark<=3.4.2,>=3" }],
    ["3.5", { "requirements.txt": "pyspark==3.*" }],
    [
      "3.4",
      { "requirements.txt": "pyspark\n-c deps/pins.txt", "deps/pins.txt": "-r ../requirements.txt\npyspark==3.4.1" },
    ],
    ["3.4", { "pyproject.toml": 'dependencies = ["pyspark>=3"]', "uv.lock": 'name = "pyspark"\nversion = "3.4.4"' }],
    ["3.5", { "Pipfile.lock": '{"default": {"pyspark": {"hashes": [], "version": "==3.5.1"}}}' }],
    ["3.4", { "requirements.txt": "pyspark>=3\ndelta_spark==2.4.0" }],
    ["3.5", { "docker/requirements.txt": "pyspark==3.5.0", "tests/requirements.txt": "pyspark==3.3.0" }],
    ["3.4", { Dockerfile: "FROM docker.io/bitnami/spark:3.4.1" }],
    ["3.5", { "docker-compose.yml": "services:\n  a:\n    image: apache/spark:3.5.1-python3" }],
    ["3.5", { "requirements.txt": "pyspark>=3.5,<5", Dockerfile: "FROM apache/spark:3.5.1" }],
    ["3.4", { "a.py": 'JARS = "org.apache.spark:spark-sql-kafka-0-10_2.12:3.4.1"' }],
    [
      "3.5",
      { "conf/spark-defaults.conf": "spark.jars.packages org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:1.6" },
    ],
    ["3.3", { "a.py": 'JARS = "io.delta:delta-core_2.12:2.2.0"', "README.md": "Spark 3.5" }],
    ["3.5 databricks", { "a.py": 'RUNTIME = "15.4.x-scala2.12"' }],
    ["3.4", { "README.md": "Runs on Databricks Runtime 13.3 LTS." }],
    ["3.5", { "README.md": "| Apache Spark | 3.5.1 |" }],
    ["3.4", { "README.md": "PySpark 3.5", "requirements.txt": "pyspark==3.4.1" }],
    [NEWEST_VERSION, { "README.md": "Needs Spark 3.3.1+, or DBR 11.3 LTS and above.", "docs/README.md": "Spark 3.4" }],
    ["3.3 glue", { ".github/workflows/deploy.yml": "run: aws glue create-job --glue-version 4.0" }],
    [`${NEWEST_VERSION} databricks`, { "a.py": 'spark.readStream.format("cloudFiles").load("/in")' }],
    [
      `${NEWEST_VERSION} fabric`,
      { "a.py": 'spark.read.csv("abfss://w@onelake.dfs.fabric.microsoft.com/l/Files/trips.csv")' },
    ],
    ["3.5 glue", { "a.py": "import awsglue", "README.md": "For Glue 5.0", "requirements.txt": "pyspark==3.4.1" }],
    ["3.4", { "README.md": "Also runs on Glue 5.0", "requirements.txt": "pyspark==3.4.1" }],
    ["3.5 databricks", { "pyproject.toml": 'dev = ["databricks-connect>=15.4,<15.5"]' }],
    [`${NEWEST_VERSION} databricks`, { "requirements.txt": "databricks-connect" }],
    ["3.4", { "pyproject.toml": 'local = ["pyspark==3.4.1"]\nremote = ["databricks-connect==17.1"]' }],
    ["4.2 databricks", { "job.json": '{"spark_version": "19.x-scala2.13"}' }],
    ["3.5 emr", { "shufflelens.catalog.json": '{"version": 1, "spark": "3.5.2-amzn-1", "tables": {}}' }],
    ["3.4 emr", { "requirements.txt": "pyspark==3.5.1", "conf/prod.yml": "emr:\n  release: emr-6.15.0" }],
    ["3.3 glue", { "cdk/cdk.json": "{}", "cdk/lib/stack.ts": "  glueVersion: glue.GlueVersion.V4_0," }],
    [`${NEWEST_VERSION} glue`, { "a.py": "from awsglue.context import GlueContext" }],
    [NEWEST_VERSION, { "a.py": "# from awsglue import x, dbutils.fs\nimport dlt\ndlt.pipeline()" }],
    ["3.3 glue", { "a.ipynb": notebook({ kernelspec: { name: "glue_pyspark" } }, "%glue_version 4.0") }],
    [`${NEWEST_VERSION} fabric`, { "a.ipynb": notebook({ dependencies: { lakehouse: { default_lakehouse: "1" } } }) }],
    [NEWEST_VERSION, { "a.ipynb": notebook({ kernelspec: { name: "synapse_pyspark" } }) }],
    [
      NEWEST_VERSION,
      { "a.ipynb": notebook({ "application/vnd.databricks.v1+notebook": {} }, 'builder.master("local")') },
    ],
    ["3.4", { "a.py": '# /// script\n# dependencies = ["pyspark==3.4.1"]\n# ///' }],
    ["3.4", { "a.ipynb": notebook({}, "!pip install pyspark==3.4.1") }],
    ["3.4", { ".devcontainer/Dockerfile": "FROM --platform=linux/amd64 spark:3.4.1-python3" }],
    ["3.4", { ".env": "SPARK_VERSION=3.4.1", "compose.yml": "image: bitnami/spark:${SPARK_VERSION}" }],
    [NEWEST_VERSION, { ".venv/bin/setup.sh": "pip install pyspark==3.4.1" }],
    ["3.4", { "tox.ini": "[testenv]\ndeps =\n    pyspark [sql] >= 3.3, < 3.5" }],
    ["3.4", { "pyproject.toml": '[tool.poetry.dependencies.pyspark]\nversion = "3.4.1"' }],
    ["3.4", { "env.yml": "dependencies:\n  - pyspark 3.4.*" }],
    ["3.4", { "requirements.txt": "pyspark>=3.3,<4\ndelta-spark==2.4.0" }],
    ["3.5", { "requirements.txt": "pyspark>=3.5,<4", "requirements-old.txt": "pyspark==3.3.0" }],
    ["3.4", { "run.sh": "# aws emr create-cluster --release-label emr-6.15.0" }],
    ["3.4", { "a.py": "x = 1  # tried on 13.3.x-scala2.12" }],
    [NEWEST_VERSION, { "a.py": "try:\n    from pyspark.dbutils import DBUtils\nexcept ImportError:\n    pass" }],
    [NEWEST_VERSION, { "a.py": 'spark.read.csv(path.replace("dbfs:/", "/"))', "a.yml": "image: our/my-spark:2.0.1" }],
    ["3.4", { "tool.py": 'RUNTIME = "13.3.x-scala2.12"', "a.py": 'SparkSession.builder.master("local[*]")' }],
    ["3.5 emr", { "README.md": "# Trips on Amazon EMR", "requirements.txt": "pyspark==3.5.1" }],
    [NEWEST_VERSION, { "README.md": "# From Synapse to Databricks", "a.py": 'new = spark.version > "3.3"' }],
    [NEWEST_VERSION, { "README.md": "# Databricks exam", "a.py": 'SparkSession.builder.master("local")' }],
    [NEWEST_VERSION, { "requirements.txt": "types-pyspark==3.3" }],
    ["3.3 glue", { "main.tf": 'resource "aws_glue_job" "a" {\n  glue_version = try(each.value.v, "4.0")\n}' }],
    [
      "3.3 glue",
      { Dockerfile: "from amazon/aws-glue-libs:glue_libs_4.0.0_image_01", "requirements.txt": "pyspark==3.5.2" },
    ],
    ["3.5 emr", { "nodes.py": "emr = boto3.client('emr')", "requirements.txt": "pyspark==3.5.2" }],
    ["3.4 emr", { "README.md": "# Trips\nChoose the release: emr-6.15.0" }],
    [`${NEWEST_VERSION} emr`, { "README.md": "\\# Spark on EMR" }],
    ["3.4 emr", { "deploy.toml": 'release = "emr-6.15.0"', "requirements.txt": "pyspark==3.5.1" }],
    ["3.4 emr", { Jenkinsfile: "sh 'aws emr create-cluster --release-label emr-6.15.0'" }],
    ["3.4 databricks", { "linkedService/a.json": '{"newClusterVersion": "13.3.x-scala2.12"}' }],
    ["3.4 databricks", { "a.py": DATABRICKS, ".notes/context/design.md": "* Databricks Runtime 13.3 LTS" }],
    [`${NEWEST_VERSION} databricks`, { "a.py": DATABRICKS, "a.md": "DBR 13.3", "b.md": "DBR 15.4" }],
    [`${NEWEST_VERSION} databricks`, { "a.py": DATABRICKS, "README.md": "It is there since DBR 13.3." }],
    ["3.4 synapse", { "main.tf": 'resource "azurerm_synapse_spark_pool" "p" {\n  spark_version = "3.4"\n}' }],
    ["3.3 glue", { "a.py": "import awsglue", "live/terragrunt.hcl": 'inputs = { glue_version = "4.0" }' }],
    [NEWEST_VERSION, { "job.json": '{"GlueVersion": "1.0", "Command": {"Name": "pythonshell"}}' }],
    ["3.3 glue", { "a.yml": "GlueVersion: '4.0'", "b.yml": "GlueVersion: '4.0'", "c.yml": "ReleaseLabel: emr-7.1.0" }],
    [NEWEST_VERSION, { "spark-pipeline.yml": "name: a\nlibraries:\n  - glob:\n      include: jobs/**" }],
    [`${NEWEST_VERSION} databricks`, { "a.py": "from databricks.sdk.runtime import spark" }],
    [`${NEWEST_VERSION} databricks`, { "a.sql": "CREATE OR REFRESH STREAMING LIVE TABLE a AS SELECT 1" }],
    [`${NEWEST_VERSION} fabric`, { "a.SparkJobDefinition/Main/a.py": JOB }],
    [`${NEWEST_VERSION} spark`, { "a.py": DATABRICKS, "shufflelens.toml": 'platform = "spark"' }],
  ])("are %s for %j", async (wanted, files) => {
    expect((await surveyed(files)).runsOn()).toBe(wanted);
  });

  test("of a few notebooks, or of a bundle in its own folder, stay their own", async () => {
    const bundle = "resources: {jobs: {j: {job_clusters: [{new_cluster: {spark_version: 13.3.x-scala2.12}}]}}}";
    const files = {
      "a.py": JOB,
      "b.py": JOB,
      "c.py": JOB,
      "demo.py": DATABRICKS,
      "app/databricks.yml": bundle,
      "app/d.py": JOB,
    };
    const { runsOn } = await surveyed(files);
    expect(["a.py", "demo.py", "app/d.py"].map(runsOn)).toEqual([
      NEWEST_VERSION,
      `${NEWEST_VERSION} databricks`,
      "3.4 databricks",
    ]);
  });

  test("of a bundle do not reach the jobs beside its folder, however few", async () => {
    const { runsOn } = await surveyed({
      "a.py": JOB,
      "app/databricks.yml": "bundle: {}",
      "app/b.py": JOB,
      "app/c.py": JOB,
    });
    expect(runsOn("a.py")).toBe(NEWEST_VERSION);
  });

  test("of a cluster beside its jobs stay theirs", async () => {
    const cluster = '{"ReleaseLabel": "emr-7.5.0"}';
    const { runsOn } = await surveyed({ "a.py": JOB, "b.py": JOB, "emr/cluster.json": cluster, "emr/jobs/c.py": JOB });
    expect(["a.py", "emr/jobs/c.py"].map(runsOn)).toEqual([NEWEST_VERSION, "3.5 emr"]);
  });

  test("are in the summary and the JSON, with their evidence", () => {
    const { run, json } = folder({ "job.py": "spark.range(1)", "cluster.json": '{"ReleaseLabel": "emr-7.5.0"}' });
    expect(run("check").stdout).toContain(
      "Platform: Amazon EMR, from EMR 7.5 in cluster.json.\nVersion: Spark 3.5, from EMR 7.5",
    );
    expect(json("check").spark).toMatchObject({
      version: "3.5",
      platform: { name: "emr", source: "EMR 7.5 in cluster.json" },
    });
  });

  test.each([
    ["databricks", false],
    ["emr", true],
  ])("on %s, buckets are advised for a declared table: %s", async (platform, isAdvised) => {
    const declared = (name) => `[tables.${name}]\nsize = "900 GB"\ncolumns = "id bigint, ${name} string"\n`;
    const join = 'spark.table("a").join(spark.table("b"), "id").write.save("/out")';
    const config = `platform = "${platform}"\n${declared("a")}${declared("b")}`;
    const { workspace } = await surveyed({ "shufflelens.toml": config, "x.py": join, "y.py": join });
    expect(JSON.stringify(workspace.advice()).includes("bucketBy")).toBe(isAdvised);
  });

  test("on Fabric, a table is its folder under Tables", async () => {
    const code =
      'spark.range(9).write.format("parquet").saveAsTable("t")\nspark.table("t").write.mode("overwrite").parquet("Tables/t")';
    const { rules } = await surveyed({ "job.py": `# Fabric notebook source\n${code}` });
    expect(rules("job.py")).toContain("overwrite-own-input");
  });
});

test("a Synapse notebook is fixed inside its JSON", () => {
  const properties = JSON.parse(notebook({}, 'spark.conf.set("spark.sql.shuffle.partition", "8")'));
  const text = JSON.stringify({ name: "a", properties }, undefined, "\t");
  const { run, read } = folder({ "notebook/a.json": text, "notebook/params.json": "{}" });
  expect(run("check", "--fix", "--unsafe-fixes").stdout).toContain("No findings in 1 file");
  expect(read("notebook/a.json")).toBe(text.replace("partition", "partitions"));
});

describe("SQL", () => {
  test("of a notebook that loads the sql extension is another database's", () => {
    const cells = (first) => [first, "%%sql\nSELECT /*+ BROADCAST(a) */ 1 FROM a LEFT JOIN b ON a.id = b.id"];
    const checked = (first) => {
      const text = JSON.stringify({
        nbformat: 4,
        cells: cells(first).map((source) => ({ cell_type: "code", source })),
      });
      return folder({ "a.ipynb": text }).run("check").stdout;
    };
    expect(checked("import pyspark")).toContain("ignored-hint");
    expect(checked("%load_ext sql")).toContain("No findings");
  });

  test.each([
    ["foreign", "CREATE TABLE a (id SERIAL PRIMARY KEY)"],
    ["foreign", "select payload->>'a', b::text from t"],
    ["foreign", "CREATE TABLE a (id INT AUTO_INCREMENT) ENGINE=InnoDB"],
    ["foreign", "SELECT TOP 10 * FROM t"],
    ["foreign", "select * from [dbo].[t]\r\nGO\r\n"],
    ["foreign", "CREATE TABLE a WITH (format = 'PARQUET') AS SELECT 1"],
    ["foreign", "SELECT * FROM t CROSS JOIN UNNEST(items) AS u (item)"],
    ["foreign", "CREATE TABLE a (n INT, id SERIAL)"],
    ["foreign", "CREATE TABLE dbo.a (k INT, d DATETIME, f BIT)"],
    ["foreign", "IF OBJECT_ID('a') IS NOT NULL DROP TABLE a"],
    ["foreign", "INSERT INTO a VALUES (1) RETURNING k"],
    ["foreign", "SELECT json_extract_scalar(j, '$.a') FROM a"],
    ["foreign", "CREATE TABLE a (k INT) WITH ('connector' = 'kafka')"],
    [undefined, "CREATE TABLE a (text STRING, uuid STRING); CREATE TABLE b AS (SELECT text, a AS uuid FROM c)"],
    ["foreign", '-- Fabric notebook source\n-- META     "name": "sqldatawarehouse"\nSELECT 1'],
    ["foreign", "SELECT a FROM `our-project.sales.trips`"],
    ["athena", "CREATE TABLE a (id int) TBLPROPERTIES ('table_type' = 'ICEBERG')"],
    ["spark", "CREATE TABLE a (id int) USING iceberg TBLPROPERTIES ('table_type' = 'ICEBERG')"],
    ["spark", "INSERT OVERWRITE TABLE a SELECT 1"],
    [undefined, "-- CREATE INDEX a\nSELECT serial, top, a[0], 'on conflict', `nvarchar`, x::date FROM t"],
    [undefined, 'SELECT id, device serial, go FROM t WHERE a IS DISTINCT FROM "b"'],
  ])("is %s: %s", (dialect, sql) => expect(dialectOf(sql)).toBe(dialect));

  const MISTAKE = "CREATE TABLE ranks (id BIGINT);\nINSERT INTO ranks SELECT 1, 2;";
  test.each([
    [false, "db/a.sql", { "job.py": JOB }],
    [true, "db/a.sql", { "job.py": 'spark.table("ranks").show()' }],
    [true, "db/a.sql", { "job.py": JOB, "run.sh": "spark-sql -f db/a.sql" }],
    [true, "db/a.sql", { "job.py": JOB, "db/b.sql": "CREATE TABLE b (a INT) USING delta" }],
    [true, "db/a.sql", {}],
    [true, "spark_sql/a.sql", { "job.py": JOB }],
    [false, "db/a.sql", { "job.py": 'spark.table("ranks").show()', "db/b.sql": "CREATE INDEX i ON ranks (id)" }],
    [false, "redshift/a.sql", { "job.py": 'spark.table("ranks").show()' }],
  ])("with no sign has findings (%s) in %s beside %j", async (isChecked, name, files) => {
    expect((await surveyed({ [name]: MISTAKE, ...files })).rules(name)).toEqual(
      isChecked ? ["insert-column-count"] : [],
    );
  });
});

test.each([
  [[], "VACUUM t RETAIN 200 HOURS"],
  [[], "DESCRIBE HISTORY t"],
  [[], "OPTIMIZE t"],
  [[], "SELECT * FROM table_changes('t', 1)"],
  [[], "RESTORE TABLE t TO VERSION AS OF 1"],
  [[], "ALTER TABLE t SET TBLPROPERTIES ('delta.appendOnly' = 'false')"],
  [["overwrite-own-input"], "ALTER TABLE t SET TBLPROPERTIES ('team' = 'delta')"],
  [["overwrite-own-input"], "DESCRIBE t"],
])("a table with no format that overwrites itself gets %j after %s", async (wanted, statement) => {
  const job = `spark.range(9).write.saveAsTable("t")\nspark.sql("${statement}")
spark.table("t").where("id > 1").write.mode("overwrite").saveAsTable("t")`;
  expect((await surveyed({ "a.py": job })).rules("a.py")).toEqual(wanted);
});

describe("a table that overwrites itself, beside another job", () => {
  const make = 'spark.range(9).write.saveAsTable("t")\n';
  const rewrite = 'spark.table("t").where("id > 1").write.mode("overwrite").saveAsTable("t")';
  const vacuum = 'spark.sql("VACUUM t")';
  test.each([
    [[], { "a.py": make + rewrite, "b.py": vacuum }],
    [[], { "a.py": rewrite, "b.py": vacuum }],
    [[], { "a.py": rewrite, "b.py": make, "c.sql": "OPTIMIZE default.t" }],
    [[], { "a.py": rewrite, "b.py": make + vacuum }],
    [[], { "a.py": make + rewrite, "b.py": `spark.sql("SELECT * FROM table_changes('t', 1)").show()` }],
    [["overwrite-own-input"], { "a.py": make + rewrite, "b.py": 'spark.sql("VACUUM other")' }],
    [
      ["overwrite-own-input"],
      { "a.py": (make + rewrite).replaceAll("write.", 'write.format("orc").'), "b.py": vacuum },
    ],
  ])("gets %j in %j", async (wanted, files) => expect((await surveyed(files)).rules("a.py")).toEqual(wanted));
});

describe("a dictionary of settings that a library is given", () => {
  const asset = `from dagster import asset
from dagster_pyspark import PySparkResource
@asset
def sales(context, pyspark: PySparkResource):
    rows = pyspark.spark_session.read.parquet("/raw").where(f"day = '{context.partition_key}'")
    rows.write.mode("overwrite").partitionBy("day").parquet("/sales")
`;
  const imports = "from dagster_pyspark import PySparkResource, pyspark_resource\n";
  test.each([
    [[], `resource = PySparkResource(spark_config={"${MODE}": "dynamic"})`],
    [[], `CONF = {"${MODE}": "DYNAMIC"}\nresource = pyspark_resource.configured({"spark_conf": CONF})`],
    [[], `from company import Cluster\ndef resources():\n    return Cluster(conf={"${MODE}": "dynamic"})`],
    [[], `from company import get_session\nget_session("sales", {"${MODE}": "dynamic"})`],
    [["overwrite-deletes-partitions"], 'resource = PySparkResource(spark_config={"spark.sql.ansi.enabled": "true"})'],
    [["overwrite-deletes-partitions"], `print({"${MODE}": "dynamic"})`],
  ])("leaves %j after %s", async (wanted, code) => {
    expect((await surveyed({ "a.py": asset, "resources.py": imports + code })).rules("a.py")).toEqual(wanted);
    expect((await surveyed({ "a.py": `${imports + code}\n${asset}` })).rules("a.py")).toEqual(wanted);
  });
});

test("a table with no format is Delta if its past is read", async () => {
  const job = `spark.range(9).write.saveAsTable("t")
spark.read.option("versionAsOf", 0).table("t").write.mode("overwrite").saveAsTable("t")`;
  expect((await surveyed({ "a.py": job })).rules("a.py")).toEqual([]);
});

test("on Databricks, Python deletes a folder under /dbfs", async () => {
  const job = `${DATABRICKS}\nimport shutil\nspark.table("r").write.partitionBy("d").parquet("/mnt/t")
shutil.rmtree("/dbfs/mnt/t")\nspark.table("r").write.mode("append").parquet("dbfs:/mnt/t")`;
  expect((await surveyed({ "a.py": job })).rules("a.py")).toEqual([]);
});
