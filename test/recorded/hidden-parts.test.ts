// What the analyser cannot see may cost it a finding or a verdict. It must never earn it a false one.
// HIDINGS=3000 SEED=2 runs a wider batch, and HIDINGS=all every one.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fixture } from "../fixture.ts";
import { randomFrom } from "../spark/generator/random.mjs";
import { HIDDEN, hidings } from "./hiding.mjs";

const HERE = import.meta.dirname;
const COUNT = process.env.HIDINGS === "all" ? Infinity : Number(process.env.HIDINGS ?? 30);
/** Longer programs take too long to analyse many times. */
const MOST_LINES = 250;

function programs() {
  const jobs = readdirSync(HERE, { recursive: true }).filter((path) => /(?:^|\/)job\.py$/.test(path));
  return jobs.sort().flatMap((job) => {
    const folder = join(HERE, dirname(job));
    const names = readdirSync(folder, { recursive: true }).filter((name) => /(?<!^hidden)\.py$/.test(name));
    const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
    const version = ["4.1", "3.5"].find((each) => existsSync(join(folder, `spark-${each}.json`)));
    return version && files["job.py"].split("\n").length <= MOST_LINES ? { name: dirname(job), files, version } : [];
  });
}

async function claimsOf(files, version) {
  const project = await fixture(files, { version });
  const alarms = project.diagnostics().filter(({ severity }) => severity === "error" || severity === "warning");
  return {
    faults: project.problems().filter(({ kind }) => kind === "fault"),
    alarms: alarms.map((alarm) => ({
      ...alarm,
      place: project.lineOf(alarm.location),
      places: [alarm, ...alarm.related].map(({ location }) => project.lineOf(location)),
    })),
    plans: project.plans().map((plan) => ({ ...plan, place: `${project.lineOf(plan.location)} ${plan.kind}` })),
  };
}

const shufflesOf = ({ exchange, children }) =>
  children.reduce((sum, child) => sum + shufflesOf(child), exchange === "shuffle" ? 1 : 0);

const HEDGED = new RegExp(`${HIDDEN}|depend|unless|unknown|out of sight|\\b(?:if|may)\\b|<[^=> ]`, "i");

/** A verdict is certain unless it, or its plan, shows what it cannot see or assumes more than it did. */
function isCertain(plan, before) {
  return (
    !HEDGED.test(`${plan.verdict} ${plan.text}`) && plan.assumptions.every((one) => before.assumptions.includes(one))
  );
}

function falseClaims(before, after) {
  const isOld = ({ places, severity }) =>
    before.alarms.some(
      (old) =>
        old.places.some((place) => places.includes(place)) && (old.severity === "error" || severity === "warning"),
    );
  const turned = after.plans.filter((plan) => {
    const old = before.plans.filter(({ place }) => place === plan.place);
    return old.length > 0 && old.every((one) => isCertain(plan, one) && shufflesOf(one.tree) !== shufflesOf(plan.tree));
  });
  return [
    ...after.faults.map(({ message }) => message),
    ...after.alarms.filter((alarm) => !isOld(alarm)).map(({ place, rule, message }) => `${place} ${rule}: ${message}`),
    ...turned.map(({ place, verdict }) => `${place}: ${verdict}`),
  ];
}

test("hiding a literal or a helper brings no new error or warning, and no false verdict", { timeout: 0 }, async () => {
  const random = randomFrom(Number(process.env.SEED ?? 1));
  const all = programs();
  const chosen = new Map(COUNT === Infinity ? all.map((program) => [program, COUNT]) : []);
  for (let i = 0; i < COUNT && COUNT < Infinity; i += 3) {
    const program = random.pick(all);
    chosen.set(program, (chosen.get(program) ?? 0) + 3);
  }
  const found = [];
  for (const [{ name, files, version }, count] of chosen) {
    const before = await claimsOf(files, version);
    const left = [...hidings(files)];
    for (let i = 0; i < count && left.length > 0; i++) {
      const [hiding] = left.splice(left.indexOf(random.pick(left)), 1);
      const claims = falseClaims(before, await claimsOf(hiding.files, version));
      if (claims.length > 0) found.push(`${name}, hiding ${hiding.label} -> ${claims[0]}`);
    }
  }
  expect(found.join("\n")).toBe("");
});

// Each is a kind of its own, and too rare for a small batch to meet.
test.each([
  ["a hint", "generated/py-1-0", 'job.py:18 "broadcast"'],
  ["a name that a dropped column has too", "generated/py-1-4", 'job.py:48 "acct"'],
  ["a key of an anti join", "generated/py-1-4", 'job.py:50 "c3"'],
  ["a column that replaces a key", "generated/py-1-7", 'job.py:34 "shop"'],
  ["the type of a join with an empty table", "generated/py-2-0", 'job.py:35 "inner"'],
  ["the key of a repartition", "idioms/self-joins-and-windows", 'job.py:41 "cust"'],
  ["the length of a range", "planner/checkpoints", "job.py:19 10"],
  ["a renamed column", "planner/repartition-by-id", 'job.py:18 "g"'],
  ["the share of a random filter", "planner/rewritten-keys", "job.py:38 0"],
  ["a repair", "writes/reading-back", 'job.py:57 "MSCK REPAIR TABLE mended"'],
  ["the target of an insert", "writes/reading-back", 'job.py:60 "filled"'],
])("hiding %s brings no false claim", async (_, program, label) => {
  const { files, version } = programs().find(({ name }) => name === program);
  const before = await claimsOf(files, version);
  const chosen = [...hidings(files)].filter((hiding) => hiding.label === label);
  expect(chosen).not.toEqual([]);
  for (const hiding of chosen) expect(falseClaims(before, await claimsOf(hiding.files, version))).toEqual([]);
});
