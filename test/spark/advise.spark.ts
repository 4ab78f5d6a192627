// The jobs of samples/warehouse run on real Spark as they are, and again with every proposal of `advise` taken.
import { beforeAll, expect, test } from "vitest";
import { adviseWarehouse, WAREHOUSE, warehouseFiles } from "../advise/warehouse.ts";
import { runPrograms, VERSION } from "./programs.ts";

/** Runs the jobs, noting the plan and the rows of each report in place of publishing it. */
const run = (files) => `
import json, pathlib, sys
for name, text in json.loads(${JSON.stringify(JSON.stringify(files))}).items():
    path = pathlib.Path("/lake/project", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
sys.path[:0] = ["/lake/project/jobs", ${JSON.stringify(WAREHOUSE)}]
import common, run_demo
result = {}
def note(report, name):
    plan = report._jdf.queryExecution().executedPlan().toString()
    result[name] = {"plan": plan, "rows": sorted(map(repr, report.collect()))}
common.session = lambda name: spark
common.publish = note
run_demo.run_jobs(pathlib.Path("/lake/project/jobs"))
`;
const PREPARE = `import sys\nsys.path.insert(0, ${JSON.stringify(WAREHOUSE)})\nimport run_demo\nrun_demo.prepare(spark)`;

let advice, before, after;
beforeAll(async () => {
  const advised = await adviseWarehouse(VERSION);
  advice = advised.advice;
  const [steps] = await runPrograms([[PREPARE, run(warehouseFiles()), run(advised.files)]]);
  expect(steps.map(({ error }) => error)).toEqual([null, null, null]);
  [, before, after] = steps;
});

const shuffles = ({ result }) =>
  Object.values(result).flatMap(({ plan }) => plan.match(/(?<!Reused)Exchange hashpartitioning/g) ?? []).length;

test("the shuffles that are said to be saved are gone", () => {
  const saved = advice.reduce((all, { shufflesSaved }) => all + shufflesSaved, 0);
  expect(saved).toBeGreaterThan(0);
  expect(shuffles(before) - shuffles(after)).toBe(saved);
  for (const report of ["customer_value", "churn_risk", "ticket_orders"])
    expect(after.result[report].plan).not.toContain("Exchange hashpartitioning");
});

test("the day's filter skips folders", () => {
  const prunes = /PartitionFilters: \[[^\]]*view_date/;
  expect(before.result.daily_traffic.plan).not.toMatch(prunes);
  expect(after.result.daily_traffic.plan).toMatch(prunes);
});

test("each table has the files that are stated", () => {
  const layouts = advice.filter(({ action }) => action === "layout");
  const stated = layouts.map(({ details }) => Number(/makes (\d+) files/.exec(details.join())[1]));
  const made = layouts.map(
    ({ table }) => Object.keys(after.files).filter((file) => file.includes(`${table.replace(".", ".db/")}/`)).length,
  );
  expect(made).toEqual(stated);
});

test("every report has the same rows", () => {
  for (const [name, { rows }] of Object.entries(before.result)) {
    expect(rows.length, name).toBeGreaterThan(0);
    expect(after.result[name].rows, name).toEqual(rows);
  }
});
