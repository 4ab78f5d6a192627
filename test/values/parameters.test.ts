// What a job is started with: defaults, `[variables]`, and names that are only spelt alike.
import { expect, test } from "vitest";
import { parse } from "smol-toml";
import { variableInsertion } from "../../server/src/features/variables.ts";
import { fixture } from "../fixture.ts";

const WRITES = `spark.read.parquet("/raw/a").write.format("parquet").bucketBy(8, "id").saveAsTable(f"{db}.trips")
spark.read.parquet("/raw/b").write.format("parquet").bucketBy(6, "id").saveAsTable(f"{db}.riders")\n`;
const joinIn = (db) => `spark.table(f"${db}.trips").join(spark.table(f"${db}.riders"), "id").write.parquet("/out")\n`;
const IMPORTS = "import argparse, os, sys\nfrom awsglue.utils import getResolvedOptions\n";

async function mismatchIn(files) {
  const project = await fixture(files);
  expect(project.problems()).toEqual([]);
  return { project, found: project.diagnostics().find(({ rule }) => rule === "bucket-count-mismatch") };
}

test.each([
  'db = os.getenv("DB", "lake")',
  'db = os.environ.get("DB", "LAKE").lower()',
  'db = os.getenv("DB", "/lake/").strip("/")',
  'db = os.getenv("DB") or "lake"',
  'db = sys.argv[1] if len(sys.argv) > 1 else "lake"',
  'db = "la" + os.getenv("DB", default="ke")',
  'dbutils.widgets.dropdown("db", "lake", ["lake", "sea"])\ndb = dbutils.widgets.get("db").strip()',
  `spark.sql("CREATE WIDGET TEXT db DEFAULT 'lake'")\ndb = dbutils.widgets.get("db")`,
  'db = spark.conf.get("pipeline.db", "lake")',
  'p = argparse.ArgumentParser()\np.add_argument_group("x").add_argument("-d", "--lake-db", type=str, default="lake")\nargs, _ = p.parse_known_args()\ndb = args.lake_db',
  'p = argparse.ArgumentParser()\np.add_argument("--x", dest="db", default=os.getenv("DB", "lake"))\ndb = vars(p.parse_args())["db"]',
])("a default links tables, for a warning that says so: %s", async (code) => {
  const { project, found } = await mismatchIn({ "load.py": `${IMPORTS}${code}\n${WRITES}`, "job.py": joinIn("lake") });
  expect(found).toMatchObject({
    severity: "warning",
    message: expect.stringMatching(/assumes that `.+` has its default/),
  });
  expect(project.fixes("bucket-count-mismatch")).toEqual([]);
  expect(project.plans("join")[0].assumptions.join()).toContain("has its default");
});

test("click gives a command's parameters their defaults", async () => {
  const load = `import click\n@click.command()\n@click.option("--db", default="lake")\ndef main(db):\n${WRITES.replace(/^s/gm, "    s")}`;
  expect((await mismatchIn({ "load.py": load, "job.py": joinIn("lake") })).found.severity).toBe("warning");
});

test.each([
  'db = os.environ["db"]',
  'db = "{db}".format(**getResolvedOptions(sys.argv, ["JOB_NAME", "db"]))',
  'db = os.getenv("db", "sea")',
  'db = dbutils.widgets.get("db")',
  'p = argparse.ArgumentParser()\np.add_argument("--db", required=True)\ndb = p.parse_args().db',
  'def option(key):\n    if f"--{key}" in sys.argv:\n        return getResolvedOptions(sys.argv, [key])[key]\n    return ""\ndb = option("db")',
])("[variables] gives a value for certain: %s", async (code) => {
  const files = { "load.py": `${IMPORTS}${code}\n${WRITES}`, "job.py": joinIn("lake") };
  expect((await mismatchIn(files)).found?.severity).not.toBe("warning");
  const { found } = await mismatchIn({ ...files, "shufflelens.toml": '[variables]\ndb = "lake"\n' });
  expect(found).toMatchObject({ severity: "warning", message: expect.not.stringContaining("assumes") });
});

test("the same spelling in two jobs supports only an info", async () => {
  const start = 'import os\ndb = os.environ["DB"]\n';
  const { found } = await mismatchIn({ "load.py": start + WRITES, "job.py": start + joinIn("{db}") });
  expect(found).toMatchObject({ severity: "info", message: expect.stringContaining("`DB` is the same") });
});

test("a default decides no branch, and leaves alone an error that holds for any value", async () => {
  const project = await fixture(`
    import os
    out = os.getenv("OUT", "/data/out")
    if os.getenv("STAGE", "dev") == "prod":
        spark.table("trips").write.bucketBy(8, "id").parquet(out)
  `);
  expect(project.diagnostics()).toMatchObject([
    { rule: "bucket-by-path-write", severity: "error", message: expect.not.stringContaining("assumes") },
  ]);
});

test.each([
  ["", "variables"],
  ['spark-version = "4.1"', "variables"],
  ['[variables] # names\r\nenv = "dev"\r\n[tables.a]\r\n', "variables"],
  ["[tool.shufflelens]\n", "tool.shufflelens.variables"],
])("a variable is added to %j", (config, header) => {
  const { offset, text } = variableInsertion(config, "lake.db", header);
  const table = header
    .split(".")
    .reduce((outer, key) => outer[key], parse(config.slice(0, offset) + text + config.slice(offset)));
  expect(table["lake.db"]).toBe("lake.db");
});
