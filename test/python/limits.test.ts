import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../server/src/base/limits.ts";
import { folder } from "../folder.ts";
import { run } from "./run.ts";

const repeat = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("");

describe("past a limit, the user is told and the rest of the file is analysed", () => {
  test.each([
    ["a chain of 5,000 calls", `df = df${'.filter("a > 1")'.repeat(5000)}`, ["planDepth"]],
    ["a chain of 5,000 calls on an unknown value", `x = y${".filter(z)".repeat(5000)}.withColumn("a", b)`, []],
    ["5,000 brackets", `x = ${"(".repeat(5000)}1${")".repeat(5000)}`, ["nesting"]],
    ["5,000 signs", `x = ${"-".repeat(5000)}1`, ["nesting"]],
    ["5,000 terms", `x = 1${" + 1".repeat(5000)}`, []],
    ["5,000 terms of columns", `x = df.a${" + 1".repeat(5000)}`, ["nesting"]],
    ["500 blocks", `${repeat(500, (i) => `${" ".repeat(i)}if x:\n`)}${" ".repeat(500)}pass`, ["nesting"]],
    ["60 self-joins", 'df = df.join(df, "k")\n'.repeat(60), ["planNodes"]],
    [
      "60 views that each use the last in a subquery too",
      repeat(
        60,
        (i) => `spark.sql("CREATE TEMP VIEW v${i + 1} AS SELECT * FROM v${i} WHERE k > (SELECT max(k) FROM v${i})")\n`,
      ),
      ["planNodes"],
    ],
    ["3,000 optional filters", repeat(3000, (i) => `if u: df = df.filter("a > ${i}")\n`), []],
    [
      "lists of lists of lists",
      `import copy\nx = [1]; y = [2]\n${"x = [x] * 999; y = [y] * 999\n".repeat(9)}z = copy.deepcopy(x) if u else y`,
      [],
    ],
    ["500 cases of one when", `x = F.when(df.a, 0)${".when(df.a, 1)".repeat(500)}`, []],
    ["a column doubled 60 times", `c = df.a\n${"c = c + c\n".repeat(60)}df.select(c)`, []],
    ["an unknown doubled 60 times", `c = u.a\n${"c = c + c\n".repeat(60)}df.select(c)`, []],
    ["mutual recursion", "def a(): b()\ndef b(): a()\na()", ["callDepth"]],
    ["recursion that forks", "def a(): a(); a()\na()", ["callDepth"]],
    ["a huge loop over frames", "for i in range(10**12): df = df.limit(i)", ["loopIterations"]],
    ["loops inside loops", "for i in range(999):\n for j in range(999):\n  for k in range(999): n = i", []],
    ["an endless loop", "n = 1\nwhile n: df.count()", ["loopIterations"]],
    ["a loop over costly items", "def f():\n for j in 'a' * 99: df.count()\nfor i in 'a' * 999: f()", ["loopSteps"]],
    ["a long list used again and again", "x = [0] * 999999\n" + "y = x + []\n".repeat(20), ["steps"]],
    ["a huge list", "x = list(range(10**12))", ["constantLength"]],
    ["a huge power", "x = 9**9**9", ["constantLength"]],
    ["a huge string", 'x = "a" * 10**12', ["constantLength"]],
    ["a string doubled 60 times", `x = "a"\n${"x = x + x\n".repeat(60)}`, ["constantLength"]],
    ["a list doubled 60 times", `x = [1]\n${"x = [*x, *x]\n".repeat(60)}`, ["constantLength"]],
    [
      "lists that hold themselves",
      "a = []; a.append(a); b = []; b.append(b)\nc = a if x else b\nd = a == b, str(a), df.a.isin(a)",
      [],
    ],
  ])("%s", (_, text, expected) => {
    const { limits, tables } = run({ "job.py": `df = spark.table("a")\n${text}\nspark.table("after")` });
    expect([...new Set(limits)].toSorted()).toEqual(expected);
    expect(tables).toContain("after");
  });

  test("import cycles", () => {
    const { tables } = run({
      "job.py": "from a import X, Y, Z\nspark.table(X); spark.table(Y); spark.table(Z)",
      "a.py": 'from b import *\nfrom b import Y\nimport job\nX = "x"',
      "b.py": "from a import *\nfrom a import Y\n%run ./b.py",
    });
    expect(tables).toEqual(["x", "Y", "Z"]);
  });

  test("a limit met in an imported module", () => {
    expect(run({ "job.py": "from a import X\nspark.table(X)", "a.py": 'X = "a" * 10**12' }).limits).toEqual([
      "constantLength",
    ]);
  });

  test("20,000 brackets that never close", () => {
    expect(run({ "job.py": `${"f(\n".repeat(20_000)}spark.table("after")` }).tables).toEqual(["after"]);
  });
});

test("the command, in a 1 GB heap, names what it skipped in each hostile file and checks the rest", () => {
  const hostile = {
    "brackets.py": `x = ${"(".repeat(5000)}1${")".repeat(5000)}`,
    "chain.py": `df = df${'.filter("a > 1")'.repeat(5000)}`,
    "constants.py": 'x = 9**9**9, "a" * 10**12, list(range(10**12))',
    "recursion.py": "def a(): b()\ndef b(): a()\na()",
    "self_joins.py": 'df = df.join(df, "k")\n'.repeat(60),
    "subqueries.py": `spark.sql("${"SELECT * FROM (".repeat(3000)}SELECT 1${")".repeat(3000)}")`,
  };
  const job = (text) => `df = spark.table("a")\n${text}\nspark.range(9).write.bucketBy(4, "id").parquet("p")\n`;
  const { runWith, write } = folder(
    Object.fromEntries(Object.entries(hostile).map(([name, text]) => [name, job(text)])),
  );
  write("large.py", job("#".repeat(LIMITS.fileBytes)));
  const { status, stdout } = runWith(
    { env: { NODE_OPTIONS: "--max-old-space-size=1024" } },
    "check",
    "--format",
    "json",
  );
  const { diagnostics, problems } = JSON.parse(stdout);
  const filesOf = (list) => [...new Set(list.map(({ file }) => file))].toSorted();
  expect(status).toBe(1);
  expect(filesOf(diagnostics.filter(({ rule }) => rule === "bucket-by-path-write"))).toEqual(Object.keys(hostile));
  expect(filesOf(problems.filter(({ kind }) => kind === "limit"))).toEqual(
    [...Object.keys(hostile), "large.py"].toSorted(),
  );
});

test("a fault in an imported module is the importer's too", () => {
  const failing = () => {
    throw new Error("broken catalog");
  };
  expect(() =>
    run({ "job.py": "from a import t\nt.count()  # spark", "a.py": 't = spark.table("t")' }, failing),
  ).toThrow("broken catalog");
});

test("past the steps for callbacks, what a further one could change is unknown", () => {
  const node = (i) => `def node${i}():\n${"    spark.range(1).limit(1)\n".repeat(100)}`;
  const { tables } = run(`from registry import add
name = "first"
${repeat(40, node)}def last():
    global name
    name = "second"
add(${repeat(40, (i) => `node${i}, `)}last)
spark.table(name)`);
  expect(tables).toEqual(["name"]);
});

test("the manual gives every limit with its value", () => {
  const rows = readFileSync("docs/limits.md", "utf8").matchAll(/^\| `(\w+)` \| ([\d,]+) /gm);
  expect(Object.fromEntries(Array.from(rows, ([, name, value]) => [name, Number(value.replaceAll(",", ""))]))).toEqual(
    LIMITS,
  );
});
