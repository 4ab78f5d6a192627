// Every folder here with a job.py is a case, and each spark-X.Y.json beside it is what that Spark did with it.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { fixture } from "../fixture.ts";
import { shape } from "../spark/plan-shape.mjs";

/** Marks a plan whose operators are Spark's, but not all of whose expressions print alike. */
const PRINTS_OTHERWISE = "# prints otherwise";
const HERE = import.meta.dirname;
const recordings = readdirSync(HERE, { recursive: true }).filter(
  (path) => /spark-[\d.]+\.json$/.test(path) && existsSync(join(HERE, dirname(path), "job.py")),
);

/** The case as a user's workspace: no hidden.py, and no comments that give the answer away. */
function workspaceFiles(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".py") && name !== "hidden.py");
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(folder, name), "utf8").replace(/ *# *expect:.*$/gm, "")]),
  );
}

describe.each(recordings.sort())("%s", (path) => {
  const folder = join(HERE, dirname(path));
  const version = /spark-([\d.]+)\.json$/.exec(path)[1];
  const truth = JSON.parse(readFileSync(join(HERE, path), "utf8"));

  test("agrees with Spark", async () => {
    const project = await fixture(workspaceFiles(folder), { version });
    expect(project.problems()).toEqual([]);

    // With inputs out of sight, only the movement of data can be predicted.
    const hidden = existsSync(join(folder, "hidden.py"));
    const source = readFileSync(join(folder, "job.py"), "utf8").split("\n");
    const levelAt = (line) =>
      hidden ? "shuffles" : source[line - 1].includes(PRINTS_OTHERWISE) ? "operators" : "text";
    const predicted = new Map(
      project.plans("explain").map(({ location, text }) => [location.range.start.line + 1, text.split("\n")]),
    );
    for (const { line, text } of truth.plans)
      expect(shape(predicted.get(line) ?? [], levelAt(line)), `line ${line}`).toBe(shape(text, levelAt(line)));

    const findings = project.diagnostics().filter(({ location }) => location.file.endsWith("/job.py"));
    const within = ([first, last]) =>
      findings.filter(({ location: { range } }) => first <= range.start.line + 1 && range.start.line < last);
    const errors = (list) => list.filter(({ severity }) => severity === "error");
    for (const { lines, message } of truth.raises)
      expect(errors(within(lines)), `line ${lines[0]}: ${message}`).not.toEqual([]);
    const earned = new Set(truth.raises.flatMap(({ lines }) => within(lines)));
    expect(errors(findings).filter((finding) => !earned.has(finding))).toEqual([]);

    for (const { lines, rule: marker } of truth.expects) {
      const [rule, onlyOn = version] = marker.split("@");
      const found = within(lines).filter(
        ({ severity }) => rule !== "none" || severity === "error" || severity === "warning",
      );
      if (onlyOn !== version) continue;
      if (rule === "none")
        expect(
          found.map(({ message }) => message),
          `line ${lines[0]}`,
        ).toEqual([]);
      else
        expect(
          found.map((finding) => finding.rule),
          `line ${lines[0]}`,
        ).toContain(rule);
    }
  });
});
