import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseModule } from "../../server/src/syntax/python/module.ts";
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
    ["a column doubled 60 times", `c = df.a\n${"c = c + c\n".repeat(60)}df.select(c)`, []],
    ["an unknown doubled 60 times", `c = u.a\n${"c = c + c\n".repeat(60)}df.select(c)`, []],
    ["mutual recursion", "def a(): b()\ndef b(): a()\na()", ["callDepth"]],
    ["recursion that forks", "def a(): a(); a()\na()", ["callDepth", "steps"]],
    ["a huge loop over frames", "for i in range(10**12): df = df.limit(i)", ["loopIterations"]],
    ["loops inside loops", "for i in range(999):\n for j in range(999):\n  for k in range(999): n = i", []],
    ["an endless loop", "n = 1\nwhile n: df.count()", ["loopIterations"]],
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

  test("20,000 brackets that never close", () => {
    expect(run({ "job.py": `${"f(\n".repeat(20_000)}spark.table("after")` }).tables).toEqual(["after"]);
  });
});

describe("damaged programs never cause a fault, and spans stay inside them", () => {
  const samples = readdirSync("samples", { recursive: true })
    .filter((file) => file.endsWith(".py"))
    .sort()
    .map((file) => readFileSync(`samples/${file}`, "utf8"));

  function survives(text) {
    const { facts } = run({ "job.py": text });
    const { lines, comments } = parseModule({ file: "/job.py", text });
    const origins = [...facts.queries, ...facts.steps, ...facts.reads, ...facts.writes].map(
      ({ origin }) => origin.span,
    );
    const spans = [...lines, ...comments, ...origins, ...facts.skipped.map(({ span }) => span)];
    expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= text.length))).toEqual([]);
  }

  test("every prefix", () => {
    const shortest = samples.filter((text) => text.includes(".join(")).toSorted((a, b) => a.length - b.length)[0];
    for (let end = 0; end <= shortest.length; end++) survives(shortest.slice(0, end));
  });

  test("random edits", () => {
    const typed = fc.constantFrom(
      ..."()[]{}'\"\\:.,*=#\n\r\t %@😀\uFDD0",
      '"""',
      "lambda ",
      "\nif ",
      "\ndef ",
      "None",
      "f'{",
      "**",
      "[0]",
      "",
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), typed), { minLength: 1, maxLength: 6 });
    const edited = (text, [place, length, added]) =>
      text.slice(0, place % text.length) + added + text.slice((place % text.length) + length);
    fc.assert(
      fc.property(fc.constantFrom(...samples), edits, (text, list) => survives(list.reduce(edited, text))),
      { seed: 8, numRuns: 200 },
    );
  });

  test("any call with any arguments", () => {
    const receivers =
      `df df.groupBy("a") df.groupBy("a").pivot("b") df.a df.na F Window spark spark.conf SparkSession.builder "a{}%s" [1,"a"] {"a":1} u`.split(
        " ",
      );
    const methods =
      `select selectExpr withColumn withColumns withColumnsRenamed toDF drop filter join union agg sum groupingSets sort repartition
      coalesce hint limit sample fillna dropna dropDuplicates transform randomSplit applyInPandas alias cast over when isin between col lit expr udf
      struct round lag countDistinct partitionBy rowsBetween sql range createDataFrame set config format split replace pop insert update get`.split(
        /\s+/,
      );
    const values =
      `df df.a None True -1 0 2.5 "" "a" "*" [] ["a",1] [(1,None)] {} {"a":"max"} u *u **u Window lambda:0 F.sum("a") on=u`.split(
        " ",
      );
    const call = fc.tuple(
      fc.constantFrom(...receivers),
      fc.constantFrom(...methods),
      fc.array(fc.constantFrom(...values), { maxLength: 3 }),
    );
    const program = ([receiver, method, args]) =>
      `df = spark.createDataFrame([(1, 2)], ["a", "b"])\nx = ${receiver}.${method}(${args.join(", ")})\ndf.select(x)\n`;
    fc.assert(
      fc.property(call, (parts) => survives(program(parts))),
      { seed: 8, numRuns: 3000 },
    );
  });
});
