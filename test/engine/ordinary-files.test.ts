// A file as people really save it gives what a clean one gives: findings, the text under them, hovers and fixes.
import { describe, expect, test } from "vitest";
import { fixture, JOB } from "../fixture.ts";
import { hoversIn, PROGRAMS } from "./programs.ts";

const EMOJI = 'é = "😀😀"; ';
const SUFFIX = "𠀀é";

/** Renames the variables that are assigned at the top level, in code and in the braces of f-strings. */
function withOtherNames(text) {
  const names = new Set(Array.from(text.matchAll(/^(?!spark )(\w+) = /gm), ([, name]) => name));
  const renamed = (word) => (names.has(word) ? word + SUFFIX : word);
  return text.replace(/"""[^]*?"""|"[^"\n]*"|#.*|\.?\w+=?/g, (token) =>
    token.startsWith('"') ? token.replace(/(?<=\{)\w+/g, renamed) : renamed(token),
  );
}

/** How to save a program another way, and how to bring any text back. */
const VARIANTS = {
  CRLF: [
    (text) => text.replaceAll("\n", "\r\n"),
    (text) => text.replace(/\r?\n/g, (end) => (end.length > 1 ? "\n" : "LF")),
  ],
  CR: [(text) => text.replaceAll("\n", "\r"), (text) => text.replaceAll("\n", "LF").replaceAll("\r", "\n")],
  tabs: [(text) => text.replace(/(?<=^(?: {4})*) {4}/gm, "\t"), (text) => text.replaceAll("\t", "    ")],
  "emoji before a range": [
    // A fix that adds a line before a statement declines when that statement shares its line.
    (text) => text.replace(/^(?=\w+(?: = |\.\w+[.(])|\($)(?!.*join.*write)/gm, EMOJI),
    (text) => text.replaceAll(EMOJI, ""),
  ],
  "non-ASCII names": [withOtherNames, (text) => text.replaceAll(SUFFIX, "")],
};

async function results(text, version, restore = (same) => same) {
  const { workspace, diagnostics, problems } = await fixture({ "job.py": text }, { version });
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), ({ 0: end, index }) => index + end.length)];
  const offset = ({ line, character }) => starts[line] + character;
  const covered = ({ range }) => restore(text.slice(offset(range.start), offset(range.end)));
  const edited = ({ edits }) =>
    edits
      .toSorted((a, b) => offset(a.location.range.start) - offset(b.location.range.start))
      .reduceRight(
        (rest, { location: { range }, text: inserted }) =>
          rest.slice(0, offset(range.start)) + inserted + rest.slice(offset(range.end)),
        text,
      );
  const said = (words) => words.replaceAll(SUFFIX, "");
  return {
    problems: problems(),
    findings: diagnostics().map((found) => ({
      message: said(found.message),
      covered: [found, ...found.related].map(({ location }) => covered(location)),
      fixed: workspace.fixes(found).map((fix) => restore(edited(fix))),
    })),
    verdicts: hoversIn(workspace, JOB).map((hover) => said(hover.split("\n")[0])),
  };
}

describe.each(PROGRAMS)("$name", ({ text, version }) => {
  test.each(Object.entries(VARIANTS))("with %s", async (_name, [save, restore]) => {
    expect(await results(save(text), version, restore)).toEqual(await results(text, version));
  });
});

test.each([
  ["a line in brackets that is indented less than its block", "def f():\n    x = (1 +\n  2)\n    JOIN\n"],
  ["a default for a type parameter", "def f[T = int]():\n    JOIN\n"],
  ["a form feed", "def f():\n\f\n    JOIN\n"],
])("Python that the grammar rejects is followed: %s", async (_name, code) => {
  const { problems, plans } = await fixture({
    "job.py": code.replace("JOIN", 'spark.table("a").join(spark.table("b"), "k")'),
  });
  expect([problems(), plans("join").length]).toEqual([[], 1]);
});

test("a notebook's text in a script's string is no cell", async () => {
  const notebook = "# Databricks notebook source\n# MAGIC %md\n\n# COMMAND ----------\n\nprint({x})\n";
  const { problems, plans } = await fixture({
    "job.py": `TEXT = """${notebook}"""\nspark.table("a").join(spark.table("b"), "k")\n`,
  });
  expect([problems(), plans("join").length]).toEqual([[], 1]);
});
