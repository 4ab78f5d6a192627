import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { EXPORT, MISMATCHED } from "../lsp/jobs.ts";
import { findProgram, ROOT, scratchFolder, writeFiles } from "./tools.ts";

const NEOVIM = findProgram("nvim", "neovim");

test.skipIf(!NEOVIM)("the manual's Neovim set-up gives diagnostics, hovers, hints and fixes", () => {
  const [, setUp] = /```lua\n([^]*?)```/.exec(readFileSync(join(ROOT, "docs", "editor.md"), "utf8"));
  const home = writeFiles(scratchFolder(), { "init.lua": setUp });
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const project = writeFiles(join(home, "my jobs"), { ...MISMATCHED, "export.py": EXPORT, "pyproject.toml": "" });
  mkdirSync(join(home, "bin"));
  symlinkSync(join(ROOT, "dist", "cli.js"), join(home, "bin", "shufflelens"));

  const script = join(ROOT, "test", "editor", "neovim.lua");
  const output = execFileSync(NEOVIM, ["--headless", "-n", "-u", join(home, "init.lua"), "-l", script], {
    cwd: project,
    env: { HOME: home, PATH: join(home, "bin") + delimiter + process.env.PATH },
    encoding: "utf8",
    timeout: 280_000,
  });
  expect(JSON.parse(output)).toEqual({
    hover: expect.stringMatching(/SortMergeJoin[^]*Exchange/),
    hints: ["shuffles right → 8"],
    fixed: expect.stringContaining('saveAsTable("fares'),
  });
});
