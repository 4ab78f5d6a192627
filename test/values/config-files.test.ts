// Files that the code loads.
import { describe, expect, test } from "vitest";
import { folder } from "../folder.ts";
import { projectOf, targetsOf } from "./project.ts";

const YAML = "lake:\n  db: silver\n";
const JSON_TEXT = '{"lake": {"db": "silver"}}';
const TOML = '[lake]\ndb = "silver"\n';
const INI = "[DEFAULT]\ntier = sil\n[lake]\nDB: %(tier)ver\n".replace(")ver", ")sver");
const FILES = {
  "conf/app.yaml": YAML,
  "conf/dev.yaml": YAML,
  "conf/app.json": `\uFEFF${JSON_TEXT}`,
  "conf/app.toml": TOML,
  "conf/app.ini": INI,
  "conf/stages.yml": "base: &base\n  db: silver\ndev:\n  <<: *base\nprod:\n  db: gold\n",
  "conf/template.yaml": "lake:\n  db: {{ tier }}\nother: ${TIER}\n",
  "conf/variables.yaml": "db: sil${TIER:-ver}\n",
  "conf/quoted.yaml": 'lake: ["{{ tier }}", 1, null, ""]\ntoken: a\n',
  "etl/__init__.py": "",
  "etl/app.yaml": YAML,
};
const IMPORTS = `import configparser, io, json, os, pkgutil, toml, tomllib, yaml
from importlib import resources
from jinja2 import Template
from pathlib import Path
`;
const MODELS = `from pydantic import BaseModel
class Lake(BaseModel):
    db: str
class App(BaseModel):
    lake: Lake
`;
const FILL = String.raw`import re
def fill(text):
    return re.sub(r"\$\{([^}:]+)(?::-([^}]*))?\}", lambda m: os.environ.get(m.group(1), m.group(2)), text)
`;

test.each([
  'with open("conf/app.yaml") as f:\n    db = yaml.safe_load(f)["lake"]["db"]',
  'db = yaml.load(open("./conf/app.yaml", "r", encoding="utf-8").read(), Loader=yaml.FullLoader)["lake"]["db"]',
  'db = yaml.safe_load(open(os.path.join(os.path.dirname(__file__), "..", "conf", "app.yaml")))["lake"].get("db")',
  'db = yaml.safe_load((Path(__file__).resolve().parents[1] / "conf/app.yaml").read_text())["lake"]["db"]',
  'db = yaml.safe_load(open(os.path.join(os.getcwd(), "conf/app.yaml")))["lake"]["db"]',
  'db = yaml.safe_load(resources.files("etl").joinpath("app.yaml").read_text())["lake"]["db"]',
  'db = yaml.safe_load(resources.read_text("etl", "app.yaml"))["lake"]["db"]',
  'db = yaml.safe_load(pkgutil.get_data("etl", "app.yaml").decode())["lake"]["db"]',
  `db = yaml.safe_load(open(f"conf/{os.getenv('STAGE', 'dev')}.yaml"))["lake"]["db"]`,
  'db = yaml.safe_load(open("conf/stages.yml"))[os.getenv("STAGE", "dev")]["db"]',
  'db = yaml.safe_load(Template(open("conf/template.yaml").read()).render(tier="silver"))["lake"]["db"]',
  'db = json.load(Path("conf/app.json").open())["lake"]["db"]',
  'db = tomllib.load(open("conf/app.toml", "rb"))["lake"]["db"]',
  'db = yaml.safe_load((Path.cwd() / "conf" / "app.yaml").read_text())["lake"]["db"]',
  'from ruamel.yaml import YAML\ndb = YAML(typ="safe").load(open("conf/app.yaml"))["lake"]["db"]',
  'c = {}\nif os.path.exists("conf/app.json"):\n    c = json.load(open("conf/app.json"))\ndb = c["lake"]["db"]',
  'def load():\n    try:\n        return json.load(open("conf/app.json"))\n    except FileNotFoundError:\n        return {}\ndb = load()["lake"]["db"]',
  'def load(path=None):\n    return yaml.safe_load(open(Path(path) if path else Path("conf/app.yaml")))\ndb = load(given)["lake"]["db"]',
  'db = yaml.safe_load(open(given or "conf/app.yaml"))["lake"]["db"]',
  `${MODELS}db = App.model_validate(yaml.safe_load(open("conf/app.yaml"))).lake.db`,
  `${MODELS}db = App(**yaml.safe_load(open("conf/app.yaml"))).lake.db`,
  'from pydantic_settings import BaseSettings\nclass App(BaseSettings):\n    db: str = "silver"\ndb = App().db',
  `${FILL}db = yaml.safe_load(fill(open("conf/variables.yaml").read()))["db"]`,
  `${FILL}db = fill(yaml.safe_load(open("conf/variables.yaml"))["db"])`,
  'db = [yaml.safe_load(p.read_text()) for p in sorted(Path("conf").glob("*p.yaml"))][0]["lake"]["db"]',
  'import glob\nfor p in glob.glob("conf/d*.yaml"):\n    db = yaml.safe_load(open(p))["lake"]["db"]',
  'c = yaml.safe_load(open("conf/quoted.yaml"))\ndb = yaml.safe_load(Template(yaml.dump(c)).render(tier="silver"))["lake"][0]',
  'spark.sql("USE Silver")\nspark.range(3).write.saveAsTable("Trips")\ndb = "silver"',
  'db = toml.load("conf/app.toml")["lake"]["db"]',
  'c = configparser.ConfigParser()\nc.read("conf/app.ini")\ndb = c["lake"]["db"]',
  'c = configparser.ConfigParser()\nc.read_file(open("conf/app.ini"))\ndb = c.get("lake", "DB")',
  'c = configparser.ConfigParser()\nc.read(["conf/app.ini"])\ndb = dict(c.items("lake"))["db"]',
  'def load():\n    try:\n        with open("conf/app.yaml") as f:\n            return yaml.safe_load(f)\n    except OSError:\n        raise SystemExit(1)\ndb = load()["lake"]["db"]',
])("names a table by %s", async (code) => {
  const job = `${IMPORTS}${code}\nspark.range(3).write.saveAsTable(f"{db}.trips")\n`;
  const project = await projectOf({ ...FILES, "jobs/job.py": job });
  expect(project.problems()).toEqual([]);
  expect(targetsOf(project)).toEqual(["silver.trips"]);
});

test.each([
  ["a tag of the program's own", "db: !ENV LAKE\n", 'yaml.load(open("app.yaml"))["db"]'],
  [
    "a file that the job writes first",
    "db: lake\n",
    '[open("app.yaml", "w"), yaml.safe_load(open("app.yaml"))][1]["db"]',
  ],
  ["a file outside the workspace", "db: lake\n", 'yaml.safe_load(open("../app.yaml"))["db"]'],
  ["the text of a file that is not SQL", "lake", 'open("app.yaml").read()'],
])("does not know %s", async (_, text, value) => {
  const job = `import yaml\ndb = ${value}\nspark.range(3).write.saveAsTable(f"{db}.trips")\n`;
  const project = await projectOf({ "app.yaml": text, "../app.yaml": text, "job.py": job });
  expect(project.problems()).toEqual([]);
  expect(targetsOf(project)).toEqual([expect.stringMatching(/^\{.*\}\.trips$/)]);
});

test("a broken or missing file is named, is not quoted, and does not fail the run", () => {
  const { run } = folder({
    "broken.yaml": "db: [hunter2\n",
    "job.py":
      'import yaml\nfor name in ["broken.yaml"]:\n    yaml.safe_load(open(name))\nspark.sql(open("gone.sql").read())\n',
  });
  const { stdout, stderr, status } = run("check");
  expect(stdout + stderr).toContain("broken.yaml cannot be read as YAML");
  expect(stdout + stderr).toContain("gone.sql is missing");
  expect(stdout + stderr).not.toContain("hunter2");
  expect(status).toBe(0);
});

test("a file that expands without bound is refused", async () => {
  const levels = Array.from({ length: 9 }, (_, i) => `l${i + 1}: &l${i + 1} [${`*l${i}, `.repeat(9)}*l${i}]`);
  const project = await projectOf({
    "app.yaml": ["l0: &l0 x", ...levels].join("\n"),
    "job.py": 'import yaml\nspark.table(yaml.safe_load(open("app.yaml"))["l0"])\n',
  });
  expect(project.problems().map(({ message }) => message)).toEqual([expect.stringMatching(/app\.yaml|50,000/)]);
});

test.each([
  ["/Workspace/Repos/someone/lake/common/setup", "common/setup.py"],
  ["setup", "notebooks/setup.Notebook/notebook-content.py"],
])("%%run %s finds its notebook", async (path, file) => {
  const project = await projectOf({
    [file]: 'db = "silver"\n',
    ...(path.includes("/") && { "other/setup.py": 'db = "gold"\n' }),
    "jobs/job.py": `# Databricks notebook source\n# MAGIC %run ${path}\n\n# COMMAND ----------\n\nspark.range(3).write.saveAsTable(f"{db}.trips")\n`,
  });
  expect(targetsOf(project)).toEqual(["silver.trips"]);
});

describe("SQL from a file", () => {
  test("a column that is named like a secret stays a column", async () => {
    const sql = "SELECT 1 FROM a JOIN b ON a.token=b.token AND a.account_key=b.account_key";
    const { workspace } = await projectOf({ "q.sql": sql, "job.py": 'spark.sql(open("q.sql").read()).show()' });
    expect(workspace.plans("/project/q.sql")[0].verdict).toContain("token, account_key");
  });

  const JOIN = "SELECT /*+ BROADCAST(t) */ t.a FROM trips t LEFT JOIN riders r ON t.a = r.a";
  const RENDER = 'Environment(loader=FileSystemLoader("sql")).get_template("q.sql").render';

  test.each([
    ["a format string", JOIN.replace("BROADCAST", "{hint}"), 'open("sql/q.sql").read().format(hint="BROADCAST")'],
    ["a branch", `{# note #}\n{% if wide %}SELECT 1{% else %}${JOIN}{% endif %}`, `${RENDER}(wide=False)`],
    [
      "a loop",
      JOIN.replace(
        "t.a FROM",
        "{% for c in cols %}t.{{ c | lower }}{% if not loop.last %}, {% endif %}{% endfor %} FROM",
      ),
      `${RENDER}({"cols": ["A", "B"]})`,
    ],
  ])("has its findings in the file, through %s", async (_, sql, text) => {
    const job = `from jinja2 import Environment, FileSystemLoader\nspark.sql(${text}).show()\n`;
    const project = await projectOf({ "sql/q.sql": sql, "job.py": job });
    const found = project.diagnostics().filter(({ rule }) => rule === "ignored-hint");
    expect(found.map(({ location }) => location.file)).toEqual(["/project/sql/q.sql"]);
    const { line, character } = found[0].location.range.start;
    expect(sql.split("\n")[line].slice(character)).toMatch(/^LEFT JOIN/);
  });

  test.each([
    [
      "q.yaml",
      `other: SELECT 1\nq: |\n  ${JOIN.replace(" LEFT", "\n  LEFT")}\n`,
      'yaml.safe_load(open("q.yaml"))["q"]',
    ],
    ["q.yaml", `q: >-\n  ${JOIN.replace(" FROM", "\n  FROM")}\n`, 'yaml.safe_load(open("q.yaml"))["q"]'],
    ["q.json", JSON.stringify({ q: JOIN.replace(" FROM", ', "x"\nFROM') }), 'json.load(open("q.json"))["q"]'],
    ["q.toml", `q = '''\n${JOIN.replace("trips", "{t}")}'''`, 'toml.load("q.toml")["q"].format(t="trips")'],
    ["q.sql.j2", `\n${JOIN.replace("trips", "{{ t }}")}`, 'jinja2.Template(open("q.sql.j2").read()).render(t="trips")'],
  ])("in %s is reported where it is written", (file, text, sql) => {
    const { run } = folder({ [file]: text, "job.py": `import jinja2, json, toml, yaml\nspark.sql(${sql}).show()\n` });
    const lines = text.slice(0, text.indexOf("LEFT JOIN")).split("\n");
    const { stdout } = run("check", "--select", "ignored-hint");
    expect(stdout).toContain(`--> ${file}:${lines.length}:${lines.at(-1).length + 1}`);
    expect(stdout).toMatch(/job.py:2:\d+: It is run here/);
  });

  test("a template's variables, defaults and filters give names", async () => {
    const sql = `{% set t = name ~ "_" ~ (tier | default("raw")) %}CREATE TABLE {{ conf.db | upper }}.{{ t }} AS SELECT {{ cols | join(", ") }} FROM s`;
    const job = `from jinja2 import *\nspark.sql(${RENDER}(name="trips", conf={"db": "lake"}, cols=["a", "b"]))\n`;
    const project = await projectOf({ "sql/q.sql": sql, "job.py": job });
    expect(targetsOf(project)).toContain("lake.trips_raw");
  });
});
