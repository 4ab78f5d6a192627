// The packaged extension, installed in a VS Code that trusts no folder, used as a person would.
import { rmSync } from "node:fs";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CELLS, EXPORT, MISMATCHED, notebook, REPORT } from "../lsp/jobs.ts";
import { hasCodeServer, startCodeServer } from "./code-server.ts";
import { scratchFolder, writeFiles } from "./tools.ts";
import { eventually, Workbench } from "./workbench.ts";

let server;

async function openWindow(files, first) {
  const folder = writeFiles(scratchFolder(), files);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const window = await Workbench.open(server, folder);
  await window.openFile(first);
  return window;
}

const expectCount = (locator, count) => eventually(async () => expect(await locator.count()).toBe(count));
const expectCode = (window, text) => eventually(async () => expect(await window.text()).toContain(text));
const expectCursor = (window, place) => eventually(async () => expect(await window.cursor()).toBe(place));

describe.skipIf(!hasCodeServer)("the installed .vsix", () => {
  beforeAll(async () => {
    server = await startCodeServer({ installed: true });
    return () => server.stop();
  });

  test("underlines a mistake, links its rule and fixes it, in an untrusted workspace", async () => {
    const window = await openWindow({ "export.py": EXPORT }, "export.py");
    const errors = window.editor.locator(".squiggly-error");
    await errors.first().waitFor();
    await window.page.locator('[id="status.workspaceTrust"]', { hasText: "Restricted Mode" }).waitFor();

    await window.quickFix('parquet("/lake', /saveAsTable|table/);
    await expectCode(window, 'saveAsTable("fares');
    await expectCount(errors, 0);

    await window.page.keyboard.press("Control+z");
    await window.hoverOn('parquet("/lake', "bucket-by-path-write");
    await window.hover.getByText("bucket-by-path-write").click();
    await window.panel.locator("pre", { hasText: "saveAsTable" }).first().waitFor();
  });

  test("shows a coloured plan and hints, which follow an edit in another file", async () => {
    const window = await openWindow(MISMATCHED, "report.py");
    await expectCode(window, "shuffles right → 8");
    expect(await window.hoverOn("join(", "SortMergeJoin")).toContain("Exchange hashpartitioning(rider_id");
    const colour = (word) =>
      window.hover
        .locator(".monaco-tokenized-source span", { hasText: word })
        .last()
        .evaluate((token) => getComputedStyle(token).color, undefined, { timeout: 2000 });
    await eventually(async () => {
      await window.hoverOn("join(", "SortMergeJoin");
      expect(new Set(await Promise.all([/^Exchange$/, /^SortMergeJoin$/, /^Sort$/].map(colour))).size).toBe(3);
    });

    await window.openFile("load.py");
    await window.click('4, "rider_id"');
    await window.page.keyboard.press("Control+d");
    await window.page.keyboard.type("8");
    await window.openFile("report.py");
    await expectCode(window, "no shuffle");
    await expectCount(window.editor.locator(".squiggly-warning"), 0);

    await window.command("ShuffleLens: Toggle Inlay Hints");
    await eventually(async () => expect(await window.text()).not.toContain("no shuffle"));
    await window.command("ShuffleLens: Toggle Inlay Hints");
    await expectCode(window, "no shuffle");
  });

  test("draws the plan, before and after a fix, and leads to the source", async () => {
    const window = await openWindow(MISMATCHED, "report.py");
    await window.editor.locator(".squiggly-warning").first().waitFor();
    await window.openPlan("join(");
    const { panel, page } = window;
    const shuffles = panel.locator(".operator.shuffle");
    await expectCount(shuffles, 1);
    await expectCount(panel.locator(".stage"), 2);

    await panel.getByRole("button", { name: "Copy as text" }).click();
    await eventually(async () => expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/\+- Exch/));

    await panel.getByRole("button", { name: /After.*8 buckets/ }).click();
    await expectCount(shuffles, 0);
    await panel.getByRole("button", { name: "As written" }).click();
    await shuffles.click();
    await expectCursor(window, "report.py:4");

    await page.keyboard.press("Control+Home");
    await page.keyboard.press("Enter");
    await panel.getByRole("button", { name: "report.py:5" }).waitFor();

    await panel.locator("h1").click();
    await shuffles.focus();
    await page.keyboard.press("ArrowUp");
    expect(await panel.locator(".operator:focus .name").innerText()).toBe("Sort");
    await page.keyboard.press("Enter");
    await expectCursor(window, "report.py:5");

    await panel.getByRole("button", { name: "Compact" }).click();
    await shuffles.locator(".reason").waitFor({ state: "hidden" });
    await panel.getByRole("button", { name: /After.*8 buckets/ }).click();
    await panel.getByRole("button", { name: "Apply this fix" }).click();
    await expectCount(panel.locator("nav"), 0);
    expect(await panel.locator("h1").innerText()).toMatch(/^No shuffle/);
    await page.locator('.tab.dirty[data-resource-name="load.py"]').waitFor();
  });

  test("keeps names as text in a hover, the panel and the Tables view, and follows an operator into another file", async () => {
    const name = "<img src=x><b>k</b>\\n\\n[run](command:shufflelens.showRule) $(zap)";
    const helper = `def spread(frame):\n    return frame.repartition(3, "${name}")\n`;
    const report = `from helper import spread
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
odd = spark.read.parquet("/raw/\`\`\`<img><b>k $(zap)")
spread(odd).join(spark.table("riders"), "${name}").explain()
`;
    const window = await openWindow({ "helper.py": helper, "report.py": report }, "report.py");
    expect(await window.hoverOn("join(", "Open plan")).toContain("<img src=x><b>k</b>");
    expect(await window.hover.locator("a, img, b, .codicon-zap").allInnerTexts()).toEqual(["Open plan"]);

    await window.openPlan("join(");
    await window.panel.locator(".operator.shuffle", { hasText: /helper\.py:2.*<img src=x>/ }).click();
    await expectCursor(window, "helper.py:2");
    expect(await window.panel.locator("a, img, b").count()).toBe(0);
    const ranInline = await window.panel.locator("body").evaluate((body) => {
      body.append(Object.assign(document.createElement("script"), { textContent: "window.ran = true" }));
      return "ran" in globalThis;
    });
    expect(ranInline).toBe(false);

    await window.showTables();
    await window.tables.getByRole("treeitem").filter({ hasText: "```<img><b>k $(zap)" }).waitFor();
    expect(await window.tables.locator("img, b, .codicon-zap").count()).toBe(0);
  });

  test("lists tables with their writers, and says where the Spark version came from", async () => {
    const window = await openWindow({ ...MISMATCHED, "requirements.txt": "pyspark==3.5.5\n" }, "report.py");
    const status = window.page.locator(".statusbar-item", { hasText: "Spark 3.5" });
    expect(await status.getAttribute("aria-label")).toContain("requirements.txt");

    await window.showTables();
    await window.tables
      .getByRole("treeitem")
      .filter({ hasText: /riders.*4 buckets/ })
      .click();
    await window.tables.getByRole("treeitem").filter({ hasText: "load.py:5" }).click();
    await expectCursor(window, "load.py:5");

    await status.click();
    await window.pick("Spark 4.0");
    await window.page.locator(".statusbar-item", { hasText: "Spark 4.0" }).waitFor();
  });

  test("leads to a cell of a closed notebook, and underlines it", async () => {
    const window = await openWindow({ "fares.ipynb": notebook(CELLS), "report.py": REPORT }, "report.py");
    await window.showTables();
    await window.tables.getByRole("treeitem").filter({ hasText: "/lake/notebook_fares" }).click();
    await window.tables.getByRole("treeitem").filter({ hasText: "fares.ipynb, cell 3, line 2" }).click();
    await window.page.locator(".notebookOverlay .squiggly-error").first().waitFor();
    expect(await window.hoverOn('parquet("/lake', "bucket-by-path-write")).toContain("saveAsTable");
  });

  test("has a walkthrough that opens a sample, whose plans can be picked from a list", async () => {
    const window = await openWindow({ "plain.py": "" }, "plain.py");
    await window.command("Welcome: Open Walkthrough");
    await window.pick("ShuffleLens");
    await window.page.getByText("Open Sample").first().click();
    await window.page.locator(".squiggly-warning").first().waitFor();
    await window.click("sales.explain");
    await window.page.keyboard.press("Control+Home");
    await window.command("ShuffleLens: Show Spark Plan");
    await window.pick("Shuffles the right side");
    await window.panel.locator(".operator.shuffle").waitFor();
  });
});
