import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { pythonTexts } from "./bare-parse.mjs";
import { CLI, count, inProject, ms, race } from "./measure.mjs";

const RIVALS = [
  { name: "`sparkdoctor lint`", command: ["sparkdoctor", "lint", ".", "--format", "json"], atLeast: 3 },
  { name: "`pyspark-antipattern check`", command: ["pyspark-antipattern", "check", "."] },
  { name: "`ruff check`", command: ["ruff", "check", ".", "--isolated", "--no-cache", "--output-format", "json"] },
  { name: "a bare tree-sitter parse", command: [process.execPath, inProject("test/bench/bare-parse.mjs")] },
];

const isInstalled = ({ command }) => !spawnSync(command[0], ["--version"]).error;

export function* repositories(folders) {
  if (folders.length === 0) return yield { work: "`check`", measured: "skipped: name a repository's folder" };
  const rivals = RIVALS.filter(isInstalled);
  for (const { name } of RIVALS.filter((rival) => !rivals.includes(rival))) {
    yield { work: name, measured: "skipped: not on PATH" };
  }
  for (const cwd of folders) {
    const lines = pythonTexts(cwd).join("").split("\n").length;
    const own = [process.execPath, CLI, "check", "--format", "json"];
    const [time, ...others] = race([own, ...rivals.map(({ command }) => command)], 5, { cwd });
    for (const [index, { name, atLeast }] of rivals.entries()) {
      yield {
        work: `\`check\` on ${basename(cwd)} (${count(lines)} lines): speed against ${name}`,
        measured: `${ms(time)}, ${ms(others[index])}`,
        value: others[index] / time,
        atLeast,
      };
    }
  }
}
