// Each fault of the rules about plans is real on Spark, and the fixed program runs, has the right rows and is rid of it.
import { beforeAll, expect, test, vi } from "vitest";
import { fixture } from "../fixture.ts";
import { FIX_CASES, PROOF_TOOLS, programsOf } from "../rules/plan-fix-cases.ts";
import { install, RUNTIMES } from "./formats.mjs";
import { runPrograms, VERSION } from "./programs.ts";
import { pythonFor } from "./pythons.mjs";

const ICEBERG = RUNTIMES.iceberg[VERSION];
const CASES = FIX_CASES.filter(({ format }) => !format || ICEBERG);

const isAffected = ({ versions }) => versions?.includes(VERSION) ?? true;
const errors = new Map();

beforeAll(async () => {
  if (ICEBERG)
    vi.stubEnv("PYSPARK_SUBMIT_ARGS", `--driver-class-path "${install(pythonFor(VERSION), ICEBERG)}/*" pyspark-shell`);
  const programs = new Map();
  for (const example of CASES) {
    const { before } = programsOf(example);
    const asserting = (condition) => `${PROOF_TOOLS}assert ${condition}`;
    if (!isAffected(example)) {
      programs.set(example, [[before, asserting(example.proof)]]);
      continue;
    }
    const project = await fixture({ "job.py": before }, { version: VERSION });
    const fix = project.fixes(example.rule).find(({ title }) => title.startsWith(example.title));
    programs.set(example, [
      [before, asserting(example.fault)],
      [project.apply(fix)["job.py"], asserting(example.proof)],
    ]);
  }
  const results = await runPrograms([...programs.values()].flat());
  for (const [example, own] of programs)
    errors.set(
      example,
      results
        .splice(0, own.length)
        .flat()
        .map(({ error }) => error),
    );
});

test.each(CASES.filter(isAffected))("$rule: $title", (example) => {
  expect(errors.get(example)).toEqual([null, null, null, null]);
});

test.each(CASES.filter((example) => !isAffected(example)))("$rule: no need to $title", (example) => {
  expect(errors.get(example)).toEqual([null, null]);
});
