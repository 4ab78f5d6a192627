import { statSync } from "node:fs";
import * as lsp from "vscode-languageserver/node";
import * as z from "zod/mini";
import { version } from "../../../package.json";
import type { CacheOptions } from "../host/result-cache.ts";
import { Client } from "./client.ts";
import { APPLY_COMMAND, CODE_ACTION_KINDS } from "./code-actions.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Documents } from "./documents.ts";
import { connect } from "./lifecycle.ts";
import { Projects } from "./projects.ts";
import { answerRequests } from "./requests.ts";
import { Scheduler } from "./scheduler.ts";
import { pathOfUri } from "./uris.ts";

const CAPABILITIES: lsp.ServerCapabilities = {
  textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental },
  notebookDocumentSync: { notebookSelector: [{ notebook: "jupyter-notebook" }] },
  hoverProvider: true,
  definitionProvider: true,
  inlayHintProvider: true,
  codeActionProvider: { codeActionKinds: CODE_ACTION_KINDS, resolveProvider: true },
  codeLensProvider: {},
  executeCommandProvider: { commands: [APPLY_COMMAND] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

const pushedSettings = z.object({ shufflelens: z.unknown() });

/** Runs the language server on standard input and output, until the editor ends it. */
export function serve(cache: CacheOptions): void {
  const connection = connect();
  const client = new Client(connection);
  const documents = new Documents();
  const projects = new Projects(documents, cache, client.reportFault);
  const diagnostics = new Diagnostics(client, documents);
  const scheduler = new Scheduler(client, documents, projects, diagnostics);
  let folders: string[] = [];

  function setFolders(changed: string[]): void {
    folders = changed.filter(isFolder);
    for (const path of changed) if (!folders.includes(path)) client.warn(`${path} is not a folder that can be read.`);
    projects.setFolders(folders);
    scheduler.changed();
  }

  async function readSettings(pushed?: unknown): Promise<void> {
    await client.readSettings(pushed);
    const value = client.settings.sparkVersion;
    projects.setOverrides(value === "auto" ? {} : { sparkVersion: { value, source: "the editor's settings" } });
    scheduler.changed();
  }

  connection.onInitialize((params) => {
    client.initialize(params);
    folders = filesOf(params.workspaceFolders ?? (params.rootUri ? [{ uri: params.rootUri }] : []));
    return { capabilities: CAPABILITIES, serverInfo: { name: "shufflelens", version } };
  });
  connection.onInitialized(() => {
    client.subscribe();
    setFolders(folders);
    scheduler.startAfter(readSettings().catch(client.reportFault));
    if (!client.can.changeFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      setFolders([...folders.filter((folder) => !filesOf(removed).includes(folder)), ...filesOf(added)]);
    });
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    readSettings(pushedSettings.safeParse(settings).data?.shufflelens).catch(client.reportFault);
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    projects.changedOnDisk(filesOf(changes));
    scheduler.changed();
  });
  connection.onShutdown(() => {
    scheduler.stop();
    return projects.saveCaches();
  });
  documents.listen(
    connection,
    (file, content) => {
      projects.update(file, content);
      scheduler.changed();
    },
    (file, text) => {
      projects.updateLoadable(file, text);
      scheduler.changed();
    },
  );
  answerRequests(connection, { client, documents, projects, diagnostics });
  connection.listen();
}

function filesOf(items: readonly { uri: string }[]): string[] {
  return items.flatMap(({ uri }) => pathOfUri(uri) ?? []);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
