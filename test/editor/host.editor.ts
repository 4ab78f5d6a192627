import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { runTests } from "@vscode/test-electron";
import { expect, onTestFinished, test } from "vitest";
import { CELLS, EXPORT, MISMATCHED, notebook } from "../lsp/jobs.ts";
import { hasCodeServer, startCodeServer } from "./code-server.ts";
import { ROOT, scratchFolder, writeFiles } from "./tools.ts";

const PATHS = {
  extensionDevelopmentPath: resolve(ROOT),
  extensionTestsPath: join(ROOT, "test", "editor", "host-suite.cjs"),
};

test(`the extension-host suite passes in ${hasCodeServer ? "code-server" : "a downloaded VS Code"}`, async () => {
  const workspace = writeFiles(scratchFolder(), {
    ...MISMATCHED,
    "export.py": EXPORT,
    "plain.py": 'print(", ".join("abc"))\n',
    "template.txt": EXPORT.replaceAll("fares", "tips"),
    "twice.py": EXPORT.replaceAll("fares", "tolls") + EXPORT.replaceAll("fares", "fines"),
    "fares.ipynb": notebook(CELLS),
  });
  onTestFinished(() => rmSync(workspace, { recursive: true, force: true }));
  const launchArgs = [workspace, "--disable-extensions"];
  expect(await (hasCodeServer ? runInCodeServer(workspace) : runTests({ ...PATHS, launchArgs }))).toBe(0);
});

async function runInCodeServer(folder: string) {
  const server = await startCodeServer();
  onTestFinished(() => server.stop());
  const page = await server.newPage();
  let exit;
  const exitCode = new Promise((resolve) => (exit = resolve));
  await page.exposeFunction("codeAutomationExit", exit);
  await page.exposeFunction("codeAutomationLog", (_type, [line]) => {
    if (String(line).startsWith("[suite]")) console.log(line);
  });
  const payload = Object.entries(PATHS).map(([name, path]) => [name, `vscode-remote://${server.host}${path}`]);
  await page.goto(`http://${server.host}/?${new URLSearchParams({ folder, payload: JSON.stringify(payload) })}`);
  return exitCode;
}
