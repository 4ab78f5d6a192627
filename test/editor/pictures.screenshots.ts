// Takes the manual's pictures, from the installed extension on the samples. $SCREENSHOT_THEME, dark by default, may be
// light or contrast, and $SCREENSHOT_FOLDER keeps such a trial out of docs/images.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startCodeServer } from "./code-server.ts";
import { ROOT, scratchFolder } from "./tools.ts";
import { eventually, Workbench } from "./workbench.ts";

const THEMES = { dark: "Dark Modern", light: "Light Modern", contrast: "Default High Contrast" };
const OUTPUT = process.env.SCREENSHOT_FOLDER ?? join(ROOT, "docs", "images");

test("the manual's pictures", async () => {
  const scratch = scratchFolder();
  const folder = join(scratch, "samples");
  cpSync(join(ROOT, "samples"), folder, { recursive: true, filter: (path) => !path.endsWith("warehouse") });
  const server = await startCodeServer({
    installed: true,
    viewport: { width: 1360, height: 820 },
    settings: {
      "window.autoDetectColorScheme": false,
      "workbench.colorTheme": THEMES[process.env.SCREENSHOT_THEME ?? "dark"],
      "security.workspace.trust.enabled": false,
      "editor.fontSize": 13,
      "editor.fontFamily": "JetBrains Mono, monospace",
      "editor.occurrencesHighlight": "off",
      "breadcrumbs.enabled": false,
    },
  });
  onTestFinished(async () => {
    await server.stop();
    rmSync(scratch, { recursive: true, force: true });
  });
  const window = await Workbench.open(server, folder, { deviceScaleFactor: 1.5 });
  const { page } = window;
  const take = async (name) => {
    await page.waitForTimeout(800);
    await page.screenshot({ path: join(OUTPUT, `${name}.png`) });
  };

  await window.openFile("bucket_by_path_write.py");
  await window.editor.locator(".squiggly-error").first().waitFor();
  await window.showTables();
  await window.tables.getByRole("treeitem").filter({ hasText: "customers" }).click();
  await window.quickFixes('parquet("/tmp', /table/i);
  await take("quick-fix");
  await page.keyboard.press("Escape");

  await window.openFile("bucket_count_mismatch.py");
  await eventually(async () => expect(await window.text()).toContain("shuffles right"));
  await window.hoverOn("join(", "SortMergeJoin");
  await window.hoverOn("join(", "SortMergeJoin");
  await take("hover");

  await window.command("View: Toggle Primary Side Bar Visibility");
  await window.openPlan("join(");
  await window.dismissHover();
  await take("panel");
});
