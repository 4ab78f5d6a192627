import { describe, expect, test } from "vitest";
import { check, fixture } from "../fixture.ts";

const SESSION = `from pyspark.sql import SparkSession
spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
`;
const TRIPS = "CREATE TABLE trips (rider_id BIGINT, fare DOUBLE) USING parquet CLUSTERED BY (rider_id) INTO 8 BUCKETS";
const RIDERS = "CREATE TABLE riders (rider_id BIGINT, age INT) USING parquet CLUSTERED BY (rider_id) INTO 4 BUCKETS";
const JOIN = "SELECT * FROM trips JOIN riders USING (rider_id)";

const job = (...lines) => ({ "job.py": SESSION + lines.join("\n") + "\n" });
const sql = (text, comment = "") => `spark.sql("${text}")${comment}`;
const MISMATCH = "  # expect: bucket-count-mismatch";

describe("positions", () => {
  test.each([
    ["escapes", String.raw`"\tSELECT \"\u00e9😀\"; SHOW \x20 PARTITONS t"`],
    ["concatenation", `"SHOW " + "PARTITONS " + name`],
    ["adjacent literals", `("SHOW "\n  "PARTITONS t")`],
    ["an f-string", `f"/* {db} */ SHOW PARTITONS {db}.t"`],
    ["format", `"{} PARTITONS {}".format("SHOW", name)`],
    ["CRLF in triple quotes", `"""\r\n  SHOW\r\n  PARTITONS t"""`],
  ])("point inside a string with %s", async (_, argument) => {
    const project = await fixture(job(`spark.sql(${argument})`));
    expect(project.diagnostics().map(({ location }) => project.textAt(location))).toEqual(["PARTITONS"]);
  });

  test("a join's plan is at its keyword", async () => {
    const project = await fixture(
      job(sql(TRIPS), 'spark.sql("""SELECT * FROM trips a', '  LEFT JO$0IN trips b USING (rider_id)""")'),
    );
    expect(project.hover()).toContain("No shuffle");
  });
});

describe("where SQL lives", () => {
  test("a .sql file defines tables for Python, and takes the fix", async () => {
    const project = await check({
      "ddl.sql": `${TRIPS};\n-- small; for now\n${RIDERS};\n`,
      ...job(sql(JOIN, MISMATCH)),
    });
    const [fix] = project.fixes("bucket-count-mismatch");
    expect(project.apply(fix)["ddl.sql"]).toContain(RIDERS.replace("INTO 4", "INTO 8"));
  });

  test("a .sql file is checked", () =>
    check({ "all.sql": `${TRIPS};\n${RIDERS};\n${JOIN}; -- expect: bucket-count-mismatch\n` }));

  test("a %sql cell shares the notebook's catalog", async () => {
    const cells = [`# MAGIC %sql\n# MAGIC ${TRIPS};\n# MAGIC ${RIDERS}`, sql(JOIN, MISMATCH)];
    await check({
      "job.py": `# Databricks notebook source\n${SESSION}\n# COMMAND ----------\n\n${cells.join("\n\n# COMMAND ----------\n\n")}\n`,
    });
  });

  test("unknown names and counts match themselves", async () => {
    const create = (name) =>
      `spark.sql(f"CREATE TABLE {db}.${name} USING parquet CLUSTERED BY ({key}) INTO {n} BUCKETS AS SELECT * FROM raw_${name}")`;
    const project = await check(
      job(
        "from settings import db, key, n",
        create("a"),
        create("b"),
        'spark.sql(f"SELECT * FROM {db}.a x JOIN {db}.b y ON x.{key} = y.{key}").explain()',
      ),
    );
    const [{ text }] = project.plans("explain");
    expect(text).toContain("SortMergeJoin");
    expect(text).not.toContain("Exchange");
  });

  test("an interpolated constant prunes partitions", async () => {
    const project = await check(
      job(
        "import sys",
        sql("CREATE TABLE t (a INT, day INT) USING parquet PARTITIONED BY (day)"),
        'spark.sql(f"SELECT * FROM t WHERE day = {sys.argv[1]}").explain()',
      ),
    );
    expect(project.plans("explain")[0].text).toMatch(/PartitionFilters: \[isnotnull\(day#\d+\), \(day#\d+ = /);
  });

  test("QUALIFY filters on its window", async () => {
    const project = await check(
      job(
        sql(TRIPS),
        sql("SELECT fare FROM trips QUALIFY rank() OVER (PARTITION BY rider_id ORDER BY fare) < 9", ".explain()"),
      ),
    );
    expect(project.plans("explain")[0].text).toMatch(/Project \[fare#\d+\]\n.*Filter .*\n.*Window /);
  });
});

describe("what is not understood", () => {
  test.each([
    "CREATE OR REPLACE TABLE riders DEEP CLONE other",
    "ALTER TABLE riders CLUSTERED BY (rider_id) INTO 8 BUCKETS",
    "CREATE OR REPLACE TABLE riders (rider_id BIGINT) USING parquet {clauses}",
  ])("makes the layout unknown: %s", (statement) =>
    check(job("from settings import clauses", sql(TRIPS), sql(RIDERS), `spark.sql(f"${statement}")`, sql(JOIN))),
  );

  test("leaves other tables as they were", () =>
    check(job(sql(TRIPS), sql(RIDERS), sql("RESTORE TABLE other TO VERSION AS OF 3"), sql(JOIN, MISMATCH))));

  test("an interpolated clause silences its query", () =>
    check(job("from settings import tail", sql(TRIPS), sql(RIDERS), `spark.sql(f"${JOIN} {tail}")`)));

  test("partition commands on unseen tables and unknown columns are silent", () =>
    check(
      job(
        "from settings import key",
        sql("MSCK REPAIR TABLE unseen"),
        sql("CREATE TABLE t (a INT, b INT) USING parquet PARTITIONED BY (b)"),
        'spark.sql(f"ALTER TABLE t ADD PARTITION ({key} = 1)")',
      ),
    ));
});

test("a misspelt keyword is corrected in its own case", async () => {
  const project = await fixture(job(sql("msck repiar table t")));
  expect(project.apply(project.fixes("invalid-partition-command")[0])["job.py"]).toContain("msck repair table t");
});

test.each([
  "OPTIMIZE t ZOR$0DER BY (k)",
  "CREATE TABLE t (k INT) USING delta CLUS$0TER BY (k)",
  "ALTER TABLE t CLUSTER B$0Y (k)",
])("the hover of %s says that joins still shuffle", async (statement) =>
  expect((await fixture(job(sql(statement)))).hover()).toMatch(/skip files.*does not remove a join/s),
);

describe("past a limit, the rest of the file is analysed", () => {
  const repeat = (count, make, separator) => Array.from({ length: count }, (_, i) => make(i)).join(separator);
  test.each([
    ["nested subqueries", "SELECT * FROM (".repeat(3000) + "SELECT 1" + ")".repeat(3000)],
    ["a long sum", `SELECT ${repeat(5000, () => "a", " + ")} FROM t`],
    ["a long union", repeat(3000, (i) => `SELECT ${i} FROM t`, " UNION ALL ")],
    ["a long join", `SELECT 1 FROM ${repeat(2000, (i) => `t${i}`, ", ")}`],
    [
      "doubling common tables",
      `WITH t0 AS (SELECT 1 AS k), ${repeat(60, (i) => `t${i + 1} AS (SELECT * FROM t${i} a JOIN t${i} b USING (k))`, ", ")} SELECT * FROM t60`,
    ],
  ])("%s", async (_, statement) => {
    const project = await fixture(job(sql(statement, ".show()"), sql("SHOW PARTITONS t")));
    expect(project.problems().length).toBeGreaterThan(0);
    expect(project.diagnostics().map(({ rule }) => rule)).toContain("invalid-partition-command");
  });
});
