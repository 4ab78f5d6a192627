// A scripted editor that talks to the built `shufflelens server --stdio`.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, vi } from "vitest";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { CLI, folder } from "../folder.ts";

const CAPABILITIES = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    workspaceEdit: { documentChanges: true, changeAnnotationSupport: {}, resourceOperations: ["create"] },
    didChangeWatchedFiles: { dynamicRegistration: true },
    inlayHint: { refreshSupport: true },
  },
  textDocument: {
    codeAction: {
      codeActionLiteralSupport: { codeActionKind: { valueSet: [] } },
      dataSupport: true,
      resolveSupport: { properties: ["edit"] },
    },
  },
  window: { workDoneProgress: true },
};

export const eventually = (check) => vi.waitFor(check, { timeout: 45_000, interval: 10 });

export async function startEditor(
  files,
  { folders = [""], settings = {}, capabilities = CAPABILITIES, commands, open } = {},
) {
  const editor = new Editor(settings);
  for (const [name, text] of Object.entries(files)) editor.write(name, text);
  await editor.request("initialize", {
    processId: process.pid,
    rootUri: null,
    capabilities,
    initializationOptions: commands && { commands },
    workspaceFolders: folders.map((name) => ({ name, uri: editor.uri(name) })),
  });
  await editor.atOnce(() => Promise.all([editor.notify("initialized", {}), open && editor.open(open)]));
  return editor;
}

export class Editor {
  folder = folder();
  root = this.folder.path("café");
  process = spawn(process.execPath, [CLI, "server", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  outgoing = new PassThrough({ highWaterMark: 1 << 20 });
  connection = createProtocolConnection(this.process.stdout, this.outgoing);
  /** Everything that the server sent unasked, in order. */
  received = [];
  documents = new Map();

  constructor(public settings) {
    this.write("README", "");
    this.outgoing.pipe(this.process.stdin);
    this.connection.onNotification((method, params) => this.received.push({ method, params }));
    this.connection.onUnhandledProgress((params) => this.received.push({ method: "$/progress", params }));
    this.connection.onRequest((method, params) => {
      this.received.push({ method, params });
      return method === "workspace/configuration" ? [this.settings] : null;
    });
    this.connection.listen();
    onTestFinished(() => {
      this.connection.dispose();
      this.process.kill();
      expect(this.sent("window/logMessage")).toEqual([]);
    });
  }

  /** A name with a scheme is a URI already. */
  uri = (name) => (name.includes(":") ? name : pathToFileURL(join(this.root, name)).href);
  request = (method, ...rest) => this.connection.sendRequest(method, ...rest);
  notify = (method, params) => this.connection.sendNotification(method, params);
  sent = (method) => this.received.filter((message) => message.method === method).map(({ params }) => params);
  text = (name) => this.documents.get(this.uri(name))?.getText() ?? readFileSync(join(this.root, name), "utf8");

  write(name, text) {
    this.folder.write(`café/${name}`, text);
  }

  /** What `send` sends reaches the server in one piece, however busy the machine is. */
  async atOnce(send) {
    this.outgoing.unpipe();
    await send();
    // Messages are written in order, so the others are through once this one is.
    await this.notify("$/setTrace", { value: "off" });
    this.process.stdin.write(this.outgoing.read());
    this.outgoing.pipe(this.process.stdin);
  }

  watched(type, ...names) {
    return this.notify("workspace/didChangeWatchedFiles", {
      changes: names.map((name) => ({ uri: this.uri(name), type })),
    });
  }

  configure(settings) {
    this.settings = settings;
    return this.notify("workspace/didChangeConfiguration", { settings: { shufflelens: settings } });
  }

  open(name, text = this.text(name)) {
    const textDocument = this.remember(this.uri(name), /\.(sql|yaml)$/.exec(name)?.[1] ?? "python", text);
    return this.notify("textDocument/didOpen", { textDocument });
  }

  /** Returns the cells' URIs. */
  async openNotebook(name, sources) {
    const cellTextDocuments = sources.map((text, index) =>
      this.remember(`vscode-notebook-cell:/${name}#${index}`, text.startsWith("# ") ? "markdown" : "python", text),
    );
    const cells = cellTextDocuments.map(({ uri, languageId }) => ({
      document: uri,
      kind: languageId === "markdown" ? 1 : 2,
    }));
    await this.notify("notebookDocument/didOpen", {
      notebookDocument: { uri: this.uri(name), notebookType: "jupyter-notebook", version: 1, cells },
      cellTextDocuments,
    });
    return cells.map(({ document }) => document);
  }

  remember(uri, languageId, text) {
    this.documents.set(uri, TextDocument.create(uri, languageId, 1, text));
    return { uri, languageId, version: 1, text };
  }

  close(name) {
    this.documents.delete(this.uri(name));
    return this.notify("textDocument/didClose", { textDocument: { uri: this.uri(name) } });
  }

  /** The range of the first `needle` in a file. */
  find(name, needle) {
    const document = TextDocument.create("", "", 0, this.text(name));
    const offset = document.getText().indexOf(needle);
    expect(offset, `${needle} in ${name}`).not.toBe(-1);
    return { start: document.positionAt(offset), end: document.positionAt(offset + needle.length) };
  }

  at = (name, needle) => ({ textDocument: { uri: this.uri(name) }, position: this.find(name, needle).start });

  replace(name, needle, text) {
    return this.change(this.uri(name), [{ range: this.find(name, needle), text }]);
  }

  change(uri, contentChanges) {
    const document = this.documents.get(uri);
    TextDocument.update(document, contentChanges, document.version + 1);
    return this.notify("textDocument/didChange", { textDocument: { uri, version: document.version }, contentChanges });
  }

  async apply({ edit }) {
    for (const { textDocument, edits } of edit.documentChanges) {
      const { uri, version } = textDocument;
      expect(version).toBe(this.documents.get(uri)?.version ?? null);
      if (version === null) await this.open(uri, readFileSync(new URL(uri), "utf8"));
      await this.change(uri, [{ text: TextDocument.applyEdits(this.documents.get(uri), edits) }]);
    }
  }

  codeActions(name, needle, context = {}) {
    return this.request("textDocument/codeAction", {
      textDocument: { uri: this.uri(name) },
      range: this.find(name, needle),
      context: { diagnostics: [], ...context },
    });
  }

  inlayHints(name) {
    const range = { start: { line: 0, character: 0 }, end: { line: 1000, character: 0 } };
    return this.request("textDocument/inlayHint", { textDocument: { uri: this.uri(name) }, range });
  }

  /** The errors and warnings last published for a document. */
  problems(name) {
    const latest = this.sent("textDocument/publishDiagnostics").findLast(({ uri }) => uri === this.uri(name));
    return (latest?.diagnostics ?? []).filter(({ severity }) => severity <= 2);
  }

  /** Waits until a document's errors and warnings are exactly these, and returns them. */
  async expectProblems(name, ...codes) {
    await eventually(() => expect(this.problems(name).map(({ code }) => code)).toEqual(codes));
    return this.problems(name);
  }

  /** Waits for the end of a pass over the workspace that starts after this call. */
  async settled() {
    await this.request("shufflelens/tables", {});
    const before = this.sent("shufflelens/analyzed").length;
    await this.watched(2);
    await eventually(() => expect(this.sent("shufflelens/analyzed").length).toBeGreaterThan(before));
  }
}
