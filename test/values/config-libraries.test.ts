// Libraries around config files, and the copies of those files that a deployed job opens.
import { expect, test } from "vitest";
import { folder } from "../folder.ts";
import { projectOf, targetsOf } from "./project.ts";

const FILES = {
  "conf/app.yaml": "base_db: silver\nlake:\n  db: silver\n  same: ${base_db}\n  given: ${oc.env:DB,silver}\n",
  "conf/app.json": '{"lake": {"db": "silver"}}',
  "conf/prod.yaml": "db: silver\n",
  "conf/dev.yaml": "db: sandbox\n",
  "conf/app.ini": "[lake]\nDB = silver\n",
  ".env": 'export LAKE_DB="silver" # the stage\nLOGIN=hunter2000\n',
};
const IMPORTS = `import argparse, configparser, json, os, yaml
from box import Box
from dotenv import dotenv_values, find_dotenv, load_dotenv
from omegaconf import OmegaConf
from types import SimpleNamespace
`;
const WRITE = '\nspark.range(1).write.saveAsTable(f"{db}.trips")';

test.each([
  'db = OmegaConf.load("conf/app.yaml").lake.db',
  'db = OmegaConf.load("conf/app.yaml").lake.given',
  'db = OmegaConf.to_container(OmegaConf.load("conf/app.yaml"), resolve=True)["lake"]["same"]',
  'box = Box({"lake": {"db": "gold"}})\nbox.lake.db = "silver"\ndb = box["lake"].db',
  'db = json.load(open("conf/app.json"), object_hook=lambda d: SimpleNamespace(**d)).lake.db',
  'load_dotenv()\ndb = os.getenv("LAKE_DB", "gold")',
  'load_dotenv(find_dotenv())\ndb = os.environ["LAKE_DB"]',
  'ini = configparser.ConfigParser()\nini.read("conf/app.ini")\ndb = dict(ini["lake"])["db"]',
  'dbutils.widgets.text("db", "silver")\ndb = dbutils.widgets.getAll()["db"]',
  'os.environ["DB"] = "silver"\ndb = os.getenv("DB", "gold")',
  'base = argparse.ArgumentParser()\nbase.add_argument("--db", default="silver")\ndb = argparse.ArgumentParser(parents=[base]).parse_args().db',
  'env = os.environ["ENV"]\ndb = yaml.safe_load(open(f"conf/{env}.yaml"))["db"]',
  'from pyspark import SparkFiles\ndb = json.load(open(SparkFiles.get("app.json")))["lake"]["db"]',
  'db = dotenv_values(".env")["LAKE_DB"]',
  'db = json.load(open("app.json"))["lake"]["db"]',
  'db = json.load(open("/opt/etl/conf/app.json"))["lake"]["db"]',
  'db = json.load(open(os.environ["ROOT"] + "/conf/app.json"))["lake"]["db"]',
])("%s", async (code) => {
  expect(targetsOf(await projectOf({ ...FILES, "job.py": IMPORTS + code + WRITE }))).toEqual(["silver.trips"]);
});

test.each(['db = os.getenv("LAKE_DB")', 'db = json.load(open("/opt/other/app.json"))["lake"]["db"]'])(
  "not %s",
  async (code) => {
    expect(targetsOf(await projectOf({ ...FILES, "job.py": IMPORTS + code + WRITE }))).not.toContain("silver.trips");
  },
);

test("nothing but the names of places is taken from a .env file", () => {
  const job = `${IMPORTS}load_dotenv()\ndb = os.getenv("LOGIN")${WRITE}`;
  const { stdout } = folder({ ...FILES, "job.py": job }).run("explain", ".", "--format", "json");
  expect(stdout).toContain("trips");
  expect(stdout).not.toContain("hunter2000");
});

const QUERY = "SELECT /*+ BROADCAST(t) */ t.a FROM t LEFT JOIN r ON t.k = r.k";
test.each([
  ["part.j2", { "t/q.sql.j2": "{% include 'part.j2' %} WHERE t.a > 0", "t/part.j2": QUERY }],
  ["q.sql.j2", { "t/q.sql.j2": `{% import 'm.j2' as m %}\n${QUERY} WHERE {{ m.recent('a') }}` }],
])("a template's finding is in %s", async (name, files) => {
  const job = `from jinja2 import Environment, FileSystemLoader
spark.sql(Environment(loader=FileSystemLoader(["other", "t"])).get_template("q.sql.j2").render()).show()`;
  const [found] = (await projectOf({ ...files, "job.py": job })).diagnostics();
  expect(found).toMatchObject({ rule: "ignored-hint", written: { file: expect.stringContaining(`t/${name}`) } });
});

test("a template that includes itself is named", async () => {
  const job = `import jinja2\nspark.sql(jinja2.Environment(loader=jinja2.FileSystemLoader(".")).get_template("q.sql.j2").render())`;
  const project = await projectOf({ "q.sql.j2": "{% include 'q.sql.j2' %}".repeat(50), "job.py": job });
  expect(
    project
      .problems()
      .map(({ message }) => message)
      .join(),
  ).toContain("q.sql.j2");
});
