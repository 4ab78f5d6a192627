// Each fix of the rules about writes is applied, and the result runs on real Spark and does what the fix is for.
import { beforeAll, expect, test } from "vitest";
import { fixture } from "../fixture.ts";
import { FIX_CASES, PROOF_TOOLS, programOf } from "../rules/write-fix-cases.ts";
import { runPrograms, VERSION } from "./programs.ts";

const outcomes = new Map();

beforeAll(async () => {
  const programs = [];
  const errors = [];
  for (const example of FIX_CASES) {
    const wrong = programOf(example, example.before);
    const project = await fixture({ "job.py": wrong }, { version: VERSION });
    const isError = project.diagnostics().some(({ severity }) => severity === "error");
    const fixed = project.apply(project.fixes(example.rule)[0])["job.py"];
    programs.push([fixed, PROOF_TOOLS + example.proof]);
    if (isError) errors.push({ example, wrong });
  }
  const results = await runPrograms([...programs, ...errors.map(({ wrong }) => [wrong])]);
  FIX_CASES.forEach((example, index) => outcomes.set(example, { fixed: results[index] }));
  errors.forEach(({ example }, index) => (outcomes.get(example).wrong = results[programs.length + index]));
});

test.each(FIX_CASES)("$rule: $name", (example) => {
  const { fixed, wrong } = outcomes.get(example);
  expect(fixed.map(({ error }) => error)).toEqual([null, null]);
  if (wrong) expect(wrong[0].error, "what is reported as an error raises").not.toBeNull();
});
