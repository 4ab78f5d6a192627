import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseModule, syntaxErrors } from "../../server/src/syntax/python/module.ts";
import { fixture, JOB } from "../fixture.ts";
import { run } from "./run.ts";

/** Set FUZZ to a factor for a longer search. */
const runs = (count) => ({ seed: Number(process.env.FUZZ ?? 8), numRuns: count * Number(process.env.FUZZ ?? 1) });

const samples = readdirSync("samples", { recursive: true })
  .filter((file) => file.endsWith(".py"))
  .sort()
  .map((file) => readFileSync(`samples/${file}`, "utf8"));

/** The interpreter alone: no fault, and every span lies inside the text. */
function survives(text) {
  const { facts } = run({ "job.py": text });
  const { lines, comments } = parseModule({ file: JOB, text });
  const origins = [...facts.queries, ...facts.steps, ...facts.reads, ...facts.writes].map(({ origin }) => origin.span);
  const spans = [...lines, ...comments, ...origins, ...facts.skipped.map(({ span }) => span)];
  expect(spans.filter(({ start, end }) => !(0 <= start && start <= end && end <= text.length))).toEqual([]);
}

/** All the way to findings, plans, hovers and fixes. */
async function survivesAnalysis(text) {
  const project = await fixture({ "job.py": text });
  const plans = project.plans();
  const diagnostics = project.diagnostics();
  for (const { location } of plans) project.workspace.hover({ file: JOB, position: location.range.start });
  const lines = text.split(/\r\n?|\n/);
  const places = [...plans, ...diagnostics, ...diagnostics.flatMap(({ related }) => related), ...project.problems()];
  const positions = places.flatMap(({ location: { range } }) => [range.start, range.end]);
  expect(positions.filter(({ line, character }) => !(character >= 0 && character <= lines[line]?.length))).toEqual([]);
  const fixed = project.fixAll({ unsafe: true })["job.py"] ?? text;
  const errors = (source) => syntaxErrors({ file: JOB, text: source }).length;
  expect(errors(fixed), fixed).toBe(errors(text));
  expect(project.problems().filter(({ kind }) => kind === "fault")).toEqual([]);
}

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
const edited = (text, [place, length, added]) =>
  text.slice(0, place % text.length) + added + text.slice((place % text.length) + length);
const damaged = fc
  .tuple(fc.constantFrom(...samples), fc.array(fc.tuple(fc.nat(), fc.nat(12), typed), { minLength: 1, maxLength: 6 }))
  .map(([text, edits]) => edits.reduce(edited, text));

describe("damaged programs never cause a fault, and ranges stay inside them", () => {
  test("every prefix of every sample", () => {
    for (const text of samples) for (let end = 0; end <= text.length; end++) survives(text.slice(0, end));
  }, 600_000);

  test("random edits", () => fc.assert(fc.property(damaged, survives), runs(200)));

  test("random edits, down to the fixes", () => fc.assert(fc.asyncProperty(damaged, survivesAnalysis), runs(60)));

  test("any call with any arguments", () => {
    const receivers =
      `df df.groupBy("a") df.groupBy("a").pivot("b") df.a df.na F Window spark spark.conf SparkSession.builder "a{}%s" [1,"a"] {"a":1} u re datetime datetime.date(2024,1,1) itertools builtins`.split(
        " ",
      );
    const methods =
      `select selectExpr withColumn withColumns withColumnsRenamed toDF drop filter join union agg sum groupingSets sort repartition
      coalesce hint limit sample fillna dropna dropDuplicates transform randomSplit applyInPandas alias cast over when isin between col lit expr udf
      struct round lag countDistinct partitionBy rowsBetween sql range createDataFrame set config format split replace pop insert update get
 unpivot to describe sampleBy colRegex checkpoint window sub match date timedelta strftime product combinations sorted max getattr isinstance`.split(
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
      `import builtins, datetime, itertools, re\ndf = spark.createDataFrame([(1, 2)], ["a", "b"])\nx = ${receiver}.${method}(${args.join(", ")})\ndf.select(x)\n`;
    fc.assert(
      fc.property(call, (parts) => survives(program(parts))),
      runs(3000),
    );
  });
});
