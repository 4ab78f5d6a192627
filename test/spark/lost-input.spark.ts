// What the rules claim of a frame that outlives its input, and of a day that replaces its month.
import { beforeAll, expect, test } from "vitest";
import {
  DATABASE,
  DELETIONS,
  MONTHS,
  NAMED_MONTHS,
  OVERWRITTEN_DATABASES,
  SOURCES,
} from "../rules/lost-input-cases.ts";
import { runPrograms } from "./programs.ts";

const CASES = [
  ...DELETIONS.map((row) => [SOURCES, ...row]),
  ...OVERWRITTEN_DATABASES.map((row) => [DATABASE, ...row]),
  ...NAMED_MONTHS.map((row) => [MONTHS, ...row]),
];

let ran;
beforeAll(async () => {
  ran = await runPrograms(
    CASES.map(([given, code]) => [given, code]),
    { tableFormats: true },
  );
}, 420_000);

CASES.forEach(([, code, severity], at) =>
  test(code, () => {
    const [setUp, { error, result }] = ran[at];
    expect(setUp.error).toBeNull();
    if (!severity) expect([error, result]).toEqual([null, 6]);
    else if (error) expect(error).toMatch(/FILE_NOT_EXIST|FileNotFound/);
    else expect(result).toBeLessThan(2);
  }),
);
