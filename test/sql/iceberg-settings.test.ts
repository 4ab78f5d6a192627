import { expect, test } from "vitest";
import { check, fixture } from "../fixture.ts";

const RULE = "storage-partitioned-join-off";
const GROUPING = "spark.sql.iceberg.planning.preserve-data-grouping";
const table = (name, fields = "bucket(8, k)") =>
  `CREATE TABLE lake.db.${name} USING iceberg PARTITIONED BY (${fields}) AS SELECT * FROM raw_${name}`;
const JOIN = "SELECT * FROM lake.db.a JOIN lake.db.b USING (k)";
const python = (...statements) => statements.map((sql) => `spark.sql("${sql}").show()\n`).join("");
const JOB = python(table("a"), table("b"), JOIN);

test.each([
  [
    "on the builder",
    "job.py",
    `from pyspark.sql import SparkSession\nspark = (\n    SparkSession.builder\n    .getOrCreate()\n)\n${JOB}`,
    `    .config("${GROUPING}", "true")\n`,
  ],
  ["on a session from elsewhere", "job.py", JOB, `spark.conf.set("${GROUPING}", "true")\n`],
  [
    "where it was turned off",
    "job.py",
    `spark.conf.set("${GROUPING}", False)\n${JOB}`,
    `spark.conf.set("${GROUPING}", True)\n`,
  ],
  ["in a SQL file", "job.sql", [table("a"), table("b"), JOIN].join(";\n"), `SET \`${GROUPING}\` = true;\n`],
])("the fix sets it %s", async (_, file, text, line) => {
  for (const version of ["3.5", "4.1"]) {
    const project = await fixture({ [file]: text }, { version });
    const fixed = project.apply(project.fixes(RULE)[0])[file];
    expect(fixed).toContain(line);
    expect(fixed.includes("v2.bucketing.enabled")).toBe(version === "3.5");
    expect(project.diagnostics().filter(({ rule }) => rule === RULE)).toEqual([]);
  }
});

test.each([
  ["the counts differ", python(table("a"), table("b", "bucket(6, k)"), JOIN)],
  ["the join is on another key", python(table("a"), table("b"), JOIN.replace("(k)", "(other)"))],
  ["one table is out of sight", python(table("a"), JOIN)],
  ["the setting's value is unknown", `import os\nspark.conf.set("${GROUPING}", os.environ["GROUP"])\n${JOB}`],
])("quiet when %s", (_, text) => check({ "job.py": text }));
