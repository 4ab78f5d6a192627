import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventually, startEditor } from "./editor.ts";
import { CELLS, EXPORT, load, MISMATCHED, notebook, REPORT } from "./jobs.ts";

const MISMATCH = "bucket-count-mismatch";
const PATH_WRITE = "bucket-by-path-write";
const [CREATED, CHANGED, DELETED] = [1, 2, 3];

describe("while typing", () => {
  test("SQL from a config file has its findings there, once, as the unsaved text has it", async () => {
    const job = 'import yaml\nspark.sql(yaml.safe_load(open("q.yaml"))["q"]).show()\n';
    const query = "name: a\nq: SELECT /*+ BROADCAST(t) */ t.a FROM t LEFT JOIN r ON t.k = r.k\n";
    const editor = await startEditor({ "a.py": job, "b.py": job, "q.yaml": query });
    await editor.settled();
    const [found] = await editor.expectProblems("q.yaml", "ignored-hint");
    expect(found).toMatchObject({ range: { start: { line: 1 } } });
    expect(found.relatedInformation[0].location.uri).toBe(editor.uri("a.py"));
    expect(editor.problems("a.py")).toEqual([]);
    await editor.open("q.yaml");
    expect(await editor.request("textDocument/hover", editor.at("q.yaml", "SELECT"))).toBeNull();
    await editor.replace("q.yaml", "(t)", "(r)");
    await editor.expectProblems("q.yaml");
    await editor.close("q.yaml");
    await editor.expectProblems("q.yaml", "ignored-hint");
    for (const name of ["a.py", "b.py"]) editor.write(name, "");
    await editor.watched(CHANGED, "a.py", "b.py");
    await editor.expectProblems("q.yaml");
  });

  test("a mismatch links both writes and the rule's help", async () => {
    const editor = await startEditor(MISMATCHED, { commands: ["shufflelens.showRule"] });
    await editor.open("report.py");
    const [found] = await editor.expectProblems("report.py", MISMATCH);
    expect(found).toMatchObject({ severity: 2, source: "shufflelens", range: { start: { line: 3 } } });
    const related = found.relatedInformation.map(({ location }) => [location.uri, location.range.start.line]);
    expect(related).toEqual(expect.arrayContaining([3, 4].map((line) => [editor.uri("load.py"), line])));
    expect(decodeURIComponent(found.codeDescription.href)).toBe(`command:shufflelens.showRule?["${MISMATCH}"]`);
    const rules = await editor.request("shufflelens/rules", {});
    expect(rules.find(({ name }) => name === MISMATCH).markdown).toContain("```python");
  });

  test("an unsaved edit to the writer updates the reader, until it is discarded", async () => {
    const editor = await startEditor(MISMATCHED);
    await editor.expectProblems("report.py", MISMATCH);
    await editor.open("load.py");
    await editor.replace("load.py", "bucketBy(4", "bucketBy(8");
    await editor.expectProblems("report.py");
    await editor.close("load.py");
    await editor.expectProblems("report.py", MISMATCH);
  });

  test("half-typed code leaves the other results", async () => {
    const editor = await startEditor({ "export.py": EXPORT });
    await editor.open("export.py", `${EXPORT}fares.join(spark.table("`);
    await editor.settled();
    await editor.expectProblems("export.py", PATH_WRITE);
  });

  test("a burst of edits is analysed fewer times than it has edits, and last for the final text", async () => {
    const editor = await startEditor({ "export.py": EXPORT });
    await editor.open("export.py");
    await editor.settled();
    const edit = () => editor.replace("export.py", "fares =", "\nfares =");
    await editor.atOnce(() => Promise.all(Array.from({ length: 200 }, edit)));
    await eventually(() => expect(editor.problems("export.py")[0].range.start.line).toBe(204));
    const published = editor.sent("textDocument/publishDiagnostics");
    expect(published.at(-1).version).toBe(201);
    expect(published.length).toBeLessThan(200);
  });

  test("ranges count UTF-16 units, after CRLF and emoji", async () => {
    const editor = await startEditor({ "plain.py": EXPORT });
    await editor.open("odd.py", EXPORT.replace("fares.write", '"🚕"; fares.write').replaceAll("\n", "\r\n"));
    const [{ range: plain }] = await editor.expectProblems("plain.py", PATH_WRITE);
    const [{ range: odd }] = await editor.expectProblems("odd.py", PATH_WRITE);
    expect(odd.start).toEqual({ line: plain.start.line, character: plain.start.character + '"🚕"; '.length });
  });

  test.each(["untitled:Untitled-1", "bin/nightly"])("%s has no extension and is analysed", async (name) => {
    const editor = await startEditor({});
    await editor.open(name, EXPORT);
    await editor.expectProblems(name, PATH_WRITE);
    await editor.close(name);
    await editor.expectProblems(name);
  });

  test("a URI is answered in the editor's own spelling", async () => {
    const editor = await startEditor({ "export.py": EXPORT });
    await editor.expectProblems("export.py", PATH_WRITE);
    const spelling = editor.uri("export.py").replace("export", "%65xport");
    await editor.open(spelling, EXPORT);
    await editor.expectProblems(spelling, PATH_WRITE);
    await editor.expectProblems("export.py");
  });

  test("a .sql file defines tables and has diagnostics of its own", async () => {
    const table = (name, buckets) =>
      `CREATE TABLE ${name} (rider_id BIGINT, ${name}_x INT) USING parquet CLUSTERED BY (rider_id) INTO ${buckets} BUCKETS;\n`;
    const query = "SELECT * FROM trips JOIN riders USING (rider_id);\n";
    const editor = await startEditor({ "tables.sql": table("trips", 8) + table("riders", 4), "query.sql": query });
    await editor.open("tables.sql");
    await editor.expectProblems("query.sql", MISMATCH);
    await editor.replace("tables.sql", "INTO 4", "INTO 8");
    await editor.expectProblems("query.sql");
  });
});

describe("files on disk", () => {
  test("creating, changing and deleting the writer", async () => {
    const editor = await startEditor({ "report.py": REPORT });
    await editor.settled();
    expect(editor.sent("client/registerCapability")[0].registrations[0].method).toBe("workspace/didChangeWatchedFiles");
    for (const [type, buckets, codes] of [
      [CREATED, 4, [MISMATCH]],
      [CHANGED, 8, []],
      [CHANGED, 2, [MISMATCH]],
    ]) {
      editor.write("load.py", load(buckets));
      await editor.watched(type, "load.py");
      await editor.expectProblems("report.py", ...codes);
    }
    rmSync(join(editor.root, "load.py"));
    await editor.watched(DELETED, "load.py");
    await editor.expectProblems("report.py");
  });

  test("renaming a folder moves its diagnostics", async () => {
    const editor = await startEditor({ "old/export.py": EXPORT });
    await editor.expectProblems("old/export.py", PATH_WRITE);
    renameSync(join(editor.root, "old"), join(editor.root, "new"));
    await editor.watched(DELETED, "old");
    await editor.watched(CREATED, "new");
    await editor.expectProblems("new/export.py", PATH_WRITE);
    await editor.expectProblems("old/export.py");
  });

  test("a bad config is reported at its line, and the code is still checked", async () => {
    const editor = await startEditor({ "shufflelens.toml": "\nspark-version = = 4\n", "export.py": EXPORT });
    const [problem] = await editor.expectProblems("shufflelens.toml", "config");
    expect(problem.range.start.line).toBe(1);
    await editor.expectProblems("export.py", PATH_WRITE);
    editor.write("shufflelens.toml", "");
    await editor.watched(CHANGED, "shufflelens.toml");
    await editor.expectProblems("shufflelens.toml");
  });

  test("a file that is not UTF-8 does not look clean", async () => {
    const editor = await startEditor({ "latin.py": Buffer.from(`# é\n${EXPORT}`, "latin1") });
    const [problem] = await editor.expectProblems("latin.py", "unreadable");
    expect(problem.message).toContain("UTF-8");
  });

  test("workspace folders keep their tables apart, and come and go", async () => {
    const files = { "a/load.py": load(4), "a/report.py": REPORT, "b/load.py": load(8), "b/report.py": REPORT };
    const editor = await startEditor(files, { folders: ["b"] });
    const a = { name: "a", uri: editor.uri("a") };
    await editor.notify("workspace/didChangeWorkspaceFolders", { event: { added: [a], removed: [] } });
    await editor.expectProblems("a/report.py", MISMATCH);
    await editor.settled();
    await editor.expectProblems("b/report.py");
    await editor.notify("workspace/didChangeWorkspaceFolders", { event: { added: [], removed: [a] } });
    await editor.expectProblems("a/report.py");
  });

  test("the open file is answered before the rest of the workspace", async () => {
    const files = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`jobs/${n}.py`, EXPORT]));
    const editor = await startEditor(files, { open: "jobs/299.py" });
    await editor.expectProblems("jobs/0.py", PATH_WRITE);
    expect(editor.sent("textDocument/publishDiagnostics")[0].uri).toBe(editor.uri("jobs/299.py"));
  });
});

describe("notebooks", () => {
  test("state carries across cells, and an edit to one cell updates another", async () => {
    const editor = await startEditor({});
    const [, writer, save] = await editor.openNotebook("fares.ipynb", CELLS);
    const [found] = await editor.expectProblems(save, PATH_WRITE);
    expect(found.range.start.line).toBe(1);
    const changes = [{ range: editor.find(writer, '.bucketBy(8, "rider_id")'), text: "" }];
    await editor.notify("notebookDocument/didChange", {
      notebookDocument: { uri: editor.uri("fares.ipynb"), version: 2 },
      change: { cells: { textContent: [{ document: { uri: writer, version: 2 }, changes }] } },
    });
    await editor.expectProblems(save);
  });

  test("deleting a cell clears its diagnostics", async () => {
    const editor = await startEditor({});
    const [, , save] = await editor.openNotebook("fares.ipynb", CELLS);
    await editor.expectProblems(save, PATH_WRITE);
    await editor.notify("notebookDocument/didChange", {
      notebookDocument: { uri: editor.uri("fares.ipynb"), version: 2 },
      change: { cells: { structure: { array: { start: 2, deleteCount: 1 }, didClose: [{ uri: save }] } } },
    });
    await editor.expectProblems(save);
  });

  test("a closed notebook's diagnostic names the cell, and moves into it when it opens", async () => {
    const editor = await startEditor({ "fares.ipynb": notebook(CELLS) });
    const [found] = await editor.expectProblems("fares.ipynb", PATH_WRITE);
    expect(found.message).toMatch(/^Cell 3, line 2: /);
    const [, , save] = await editor.openNotebook("fares.ipynb", CELLS);
    await editor.expectProblems(save, PATH_WRITE);
    await editor.expectProblems("fares.ipynb");
  });
});
