import { LRUCache } from "lru-cache";
import { expect, onTestFinished, test, vi } from "vitest";
import { fixture } from "../fixture.ts";

const join = (a, b, how = "inner") => `spark.table("${a}").join(spark.table("${b}"), "k", "${how}").show()\n`;
const DELTA = 'spark.sql("CREATE TABLE d (k BIGINT, day DATE, shop INT) USING delta';
const FILTERS = 'spark.table("d").where("shop = 3").show()\nspark.table("d").where("shop = 4 AND k = 1").show()\n';

async function advise(files) {
  const advice = (await fixture(files)).workspace.advice();
  return { advice, said: (name) => advice.find(({ table }) => table === name).details.join(" ") };
}

test("with no sizes, the most shuffled table comes first, and each proposal has its condition", async () => {
  const { advice, said } = await advise({ "job.py": ["a", "b", "c"].map((dim) => join("z", dim, "left")).join("") });
  expect(advice[0].table).toBe("z");
  expect(said("z")).toContain("If it is over 100 MB, bucket it on `k`: up to 3 shuffles saved");
  expect(said("z")).not.toContain("broadcast");
  expect(said("a")).toContain("If it is under 100 MB, broadcast it in 1 join: up to 2 shuffles saved.");
  expect(said("a")).not.toContain("bucket");
});

test("only five sizes are asked for", async () => {
  const { advice } = await advise({ "job.py": [..."abcdefgh"].map((dim) => join("z", dim)).join("") });
  expect(advice.map(({ code }) => code !== undefined)).toEqual([...Array(5).fill(true), ...Array(4).fill(false)]);
});

test("no size is asked for that would change nothing", async () => {
  const { advice } = await advise({
    "job.py": 'spark.table("a").where("order_id = 3 AND mpg > 30").groupBy("k").count().show()',
  });
  expect(advice.map(({ action }) => action)).toEqual(["leave"]);
});

test.each([
  ['spark.range(9).createOrReplaceTempView("V")', "", "v"],
  ['spark.sql("CREATE TEMP VIEW v AS SELECT 1 AS k")', "", "v"],
  ["", "spark.range(9).createTempView(input())", "v"],
  ["", "", "global_temp.v"],
])("a temporary view is not asked about: %s%s %s", async (other, own, name) => {
  const { advice } = await advise({ "views.py": other, "job.py": `${own}\n${join("s.a", name)}` });
  expect(advice.map(({ table }) => table)).toEqual(["s.a"]);
});

const deltaAdvice = async (clauses, size, more = "") =>
  (
    await advise({
      "make.py": `${DELTA} ${clauses}")`,
      "job.py": FILTERS + more,
      "shufflelens.toml": `[tables.d]\nsize = "${size}"\ndistinct = { shop = 40, day = 10 }\n`,
    })
  ).advice[0];

test.each([
  ["", "90 GB", "Cluster `d` by `shop` and `k`", "ALTER TABLE d CLUSTER BY (shop, k);\nOPTIMIZE d"],
  ["PARTITIONED BY (day)", "90 GB", "Z-order `d` by `shop` and `k`", "OPTIMIZE d ZORDER BY (shop, k)"],
  ["", "3 TB", "Write `d` with a folder for each `shop`", expect.stringContaining("PARTITIONED BY (shop)")],
  ["CLUSTER BY (shop)", "3 TB", "Leave it", undefined],
  ["", "150 MB", "Leave it", undefined],
])("Delta %s at %s: %s", async (clauses, size, summary, code) => {
  const advice = await deltaAdvice(clauses, size);
  expect([advice.summary, advice.code]).toEqual([summary, code]);
  if (code) expect(advice.details.join(" ")).toMatch(new RegExp(`rewrite.* all ${size}`));
});

test("a Delta table that the workspace Z-orders is left", async () =>
  expect((await deltaAdvice("", "90 GB", 'spark.sql("OPTIMIZE d ZORDER BY (shop)")')).action).toBe("leave"));

test("a layout that counts on a broadcast says what it saves alone", async () => {
  const query = 'spark.table("a").join(spark.table("dim"), "d").join(spark.table("b"), "k").show()\n';
  const sizes = Object.entries({ a: "9 GB", b: "9 GB", dim: "50 MB" });
  const toml = sizes.map(([name, size]) => `[tables.${name}]\nsize = "${size}"\n`).join("");
  const { said } = await advise({ "one.py": query, "two.py": query, "shufflelens.toml": toml });
  expect(said("a")).toContain("Taken alone, it saves no shuffle.");
  expect(said("b")).not.toContain("Taken alone");
});

test("a key of which one value is fixed is not taken to have only that", async () => {
  const load = `spark.read.json("/in").selectExpr("if(n > 9, 'big', k) AS k").write.saveAsTable("a")`;
  const { said } = await advise({ "load.py": load, "job.py": join("a", "b") + join("a", "c") });
  expect(said("a")).toContain("bucket it on `k`");
});

test("a job with too many operators is advised on by its smaller queries, and says so", async () => {
  const doubled = 'big = spark.table("b")\nfor i in range(10):\n    big = big.union(big)\n';
  const uses = `for i in range(6):\n    big.join(spark.table(f"c{i}"), "k").show()\n`;
  const { workspace, problems } = await fixture({ "job.py": join("z", "a") + doubled + uses + join("z", "d") });
  const tables = workspace.advice().map(({ table }) => table);
  expect(tables).toEqual(expect.arrayContaining(["z", "a", "d"]));
  expect(problems().map(({ message }) => message)).toEqual([expect.stringMatching(/^Advice leaves out this query/)]);
});

test("advice is the same when no job's facts fit in memory", async () => {
  const files = {
    "shufflelens.toml": '[tables.a]\nsize = "20 MB"\n[tables.z]\nsize = "900 GB"',
    "job.py": join("z", "a"),
  };
  const { advice } = await advise(files);
  const forgetful = vi.spyOn(LRUCache.prototype, "get").mockReturnValue(undefined);
  onTestFinished(() => forgetful.mockRestore());
  expect(advice.map(({ action }) => action)).toContain("broadcast");
  expect((await advise(files)).advice).toEqual(advice);
});
