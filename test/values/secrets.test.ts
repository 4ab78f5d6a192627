// No secret in a config file reaches a plan, a finding or the cache.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { holdsSecret, withoutCredentials } from "../../server/src/base/secrets.ts";
import { display } from "../../server/src/base/symbolic.ts";
import { folder } from "../folder.ts";
import { projectOf } from "./project.ts";

function outputOf(files) {
  const { run, runWith, path } = folder({ ...files, "cache/.keep": "" });
  const sources = Object.keys(files).filter((name) => /\.(?:py|sql)$/.test(name));
  const [plans, findings] = [
    run("explain", ...sources, "--format", "json"),
    runWith({ env: { XDG_CACHE_HOME: path("cache") } }, "check", "--format", "json"),
  ].map(({ stdout, stderr }) => stdout + stderr);
  const cached = readdirSync(path("cache"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(`${entry.parentPath}/${entry.name}`, "latin1").replaceAll("\0", ""));
  expect(cached.join()).toContain("job.py");
  return { plans, findings, all: [plans, findings, ...cached].join() };
}

test("a secret is told by its key or by its form", () => {
  const values = `c["dbPassword"] c["api_key"] c["credentials"]["value"] c["url"] c["signed"] c["env"][0]["value"]
    c["args"][1] ini["db"]["login"] open("token.txt").read() open("app.yaml").read().split()[1]`.split(/\s+/);
  const uses = values.map(
    (value) => `v = ${value}
spark.read.parquet(f"/in/{v}").write.bucketBy(2, "a").parquet(f"/out/{v}")
spark.read.parquet(f"/in/{v}").where(f"a = '{v}'").explain()`,
  );
  const { plans, findings, all } = outputOf({
    "app.yaml": `dbPassword: PLANTED1
api_key: 7770002
credentials: {user: etl, value: PLANTED3}
url: "jdbc:postgresql://etl:PLANTED4@db/x?password=PLANTED5"
signed: https://store/lake/trips?sv=1&sig=PLANTED6
env: [{name: DB_TOKEN, value: PLANTED7}]
args: [--secret, PLANTED8]
`,
    "app.ini": "[db]\npwd = PLANTED9\nlogin = etl/%(pwd)s\n",
    "token.txt": "PLANTED10",
    "load.sql": "CREATE TABLE t USING parquet LOCATION 's3://lake/t?X-Amz-Signature=PLANTED11' AS SELECT 1 AS a",
    "job.py": `import configparser, yaml
c = yaml.safe_load(open("app.yaml"))
ini = configparser.ConfigParser()
ini.read("app.ini")
spark.sql(open("load.sql").read())
${uses.join("\n")}
`,
  });
  expect(plans).toContain("store/lake/trips");
  expect(findings).toContain("bucket-by-path-write");
  expect(all).not.toMatch(/PLANTED|7770002/);
});

test("a value under a neutral key is shown only where it names something", () => {
  const stored = [
    ...[
      "v",
      '"a" + v',
      "v.upper()",
      "v[1:]",
      're.sub("-", "", v)',
      'v.split(":")[0]',
      'f"{v!r}"',
      'v if flag else "other"',
      "c['list'][0]",
    ]
      .concat(`f"{os.getenv('KEY', v)}"`, `f"{v if flag else 'other'}"`, 'ini["db"]["login"]')
      .map((value) => `t.withColumn("e", F.lit(${value})).groupBy("e").count()`),
    't.groupBy(F.aes_encrypt("a", F.lit(v))).count()',
    't.filter(t.a == v).filter(t.b.isin([v, "b"])).fillna(v).join(t, "id")',
    `t.groupBy(F.expr("sha2(concat(a, '{}'), 256)".format(v))).count()`,
    `spark.sql(f"SELECT aes_encrypt(a, '{v}'), count(*) FROM t WHERE b IN {tuple(c['list'])} GROUP BY 1")`,
    'spark.sql("SELECT :k AS k, count(*) FROM t GROUP BY 1", args={"k": v})',
    'spark.createDataFrame([(1, v)], ["id", "k"]).join(t, "id")',
    'spark.read.format("mongodb").load(f"mongodb://etl:{v}@db/x").join(t, "id")',
    'spark.read.csv(f"https://store/trips.csv?{v}").join(t, "id")',
    'spark.read.parquet(client.get_folder("trips", v)).join(t, "id")',
  ];
  const { plans, findings, all } = outputOf({
    "app.yaml": "table: lake.riders\nvalue: planted\nlist: [planted]\n",
    "app.ini": "[db]\nvalue = planted\nlogin = etl/%(value)s\n",
    "job.py": `import configparser, os, re, yaml
from pyspark.sql import functions as F
c = yaml.safe_load(open("app.yaml"))
ini = configparser.ConfigParser()
ini.read("app.ini")
v = c["value"]
t = spark.table(c["table"])
${stored.map((frame, i) => `${frame}.write.saveAsTable("t${i}")`).join("\n")}
spark.read.parquet(f"s3a://id:{v}@lake/x").write.mode("overwrite").parquet(f"s3a://id:{v}@lake/x")
t.write.bucketBy(2, "a").parquet(f"wasbs://lake@store/x?sv=1&sig={v}")
t.writeTo("c.d.t").tableProperty("a", v).create()
spark.sql(f"CREATE TABLE p (a INT) USING delta TBLPROPERTIES ('a' = '{v}')")
`,
  });
  expect(plans).toContain("lake.riders");
  expect(plans).toContain("aes_encrypt");
  expect(findings).toContain("s3a://id:{secret}@lake/x");
  expect(all).not.toMatch(/lanted/i);
});

test("the values of a pivot name columns", async () => {
  const { workspace } = await projectOf({
    "app.yaml": "kinds: [electric, hybrid]\n",
    "job.py": `import yaml
kinds = yaml.safe_load(open("app.yaml"))["kinds"]
spark.table("cars").groupBy("city").pivot("kind", kinds).count().write.saveAsTable("counts")`,
  });
  expect(workspace.plans("/project/job.py")[0].text).toContain("electric");
});

test.each([
  ["s3://lake/Xk9fQ2mB7zL4pR8vT1/trips", true],
  ["0123456789abcdef0123456789abcdef", true],
  ["DimCustomerAddress2024Snapshot", false],
  ["abfss://lake@companydatalakeprod01.dfs.core.windows.net/9b2f6c1e-77aa-4c1d-8f00-0d5e3a6b7c88", false],
])("%s has the form of a secret: %s", (text, isSecret) => {
  expect(holdsSecret(text)).toBe(isSecret);
});

test.each([
  ["s3a://id:a/b@c@lake/x", "s3a://id:{secret}@lake/x"],
  ["https://store/x?abc", "https://store/x?{secret}"],
  ["hdfs://node:8020/users/a@b/x", undefined],
  ["s3://lake/2024-0?/day=1", undefined],
  ["abfss://lake@store/x", undefined],
])("%s without credentials", (url, shown) => {
  expect(display(withoutCredentials(url))).toBe(shown ?? url);
});
