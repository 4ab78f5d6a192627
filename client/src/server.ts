import * as vscode from "vscode";
import {
  CodeAction,
  CodeActionRequest,
  DidChangeConfigurationNotification,
  LanguageClient,
  Range,
  TransportKind,
} from "vscode-languageclient/node";
import { CONFIG_ENDINGS } from "../../server/src/base/file-endings.ts";
import type {
  AnalyzedNotification,
  ClientCommand,
  InitializationOptions,
  Requests,
} from "../../server/src/lsp/protocol.ts";

const COMMANDS: ClientCommand[] = [
  "shufflelens.showPlan",
  "shufflelens.showRule",
  "shufflelens.reveal",
  "shufflelens.editConfig",
];
const ANALYZED: AnalyzedNotification = "shufflelens/analyzed";

/** Notebook cells are synchronised through the server's notebook selector. */
const DOCUMENTS = ["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
  ["python", "sql", "sparksql"].map((language) => ({ scheme, language })),
);
/** What a job may load. JSON is mostly data, so it counts once it is saved. */
const LOADABLE = { scheme: "file", pattern: `**/*.{${CONFIG_ENDINGS.join()}}` };

type Action = Pick<CodeAction, "edit" | "command">;

export function isAnalyzed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/** The connection to `shufflelens server`, run by VS Code's own Node. */
export class Server {
  private readonly client: LanguageClient;
  private readonly analyzed = new vscode.EventEmitter<void>();
  readonly onAnalyzed = this.analyzed.event;
  /** In a window with no folder, the user's choice. As a setting, it would override the version of every project. */
  private windowVersion: string | undefined;

  constructor(module: string) {
    this.client = new LanguageClient(
      "shufflelens",
      "ShuffleLens",
      { module, args: ["server"], transport: TransportKind.stdio },
      {
        documentSelector: [...DOCUMENTS, LOADABLE],
        initializationOptions: { commands: COMMANDS } satisfies InitializationOptions,
        markdown: { isTrusted: { enabledCommands: ["shufflelens.showPlan", "shufflelens.showRule"] } },
        middleware: { workspace: { configuration: () => [this.settings()] } },
      },
    );
    this.client.onNotification(ANALYZED, () => this.analyzed.fire());
  }

  start(): Promise<void> {
    return this.client.start();
  }

  async stop(): Promise<void> {
    if (this.client.isRunning()) await this.client.stop();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]["params"],
  ): Promise<Requests[Method]["result"]> {
    return this.client.sendRequest(method, params);
  }

  settings(): { sparkVersion: string } {
    const settings = vscode.workspace.getConfiguration().get<{ sparkVersion: string }>("shufflelens");
    return { ...settings, sparkVersion: this.windowVersion ?? settings?.sparkVersion ?? "auto" };
  }

  async setWindowVersion(version: string): Promise<void> {
    this.windowVersion = version;
    await this.client.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  /** The first action of a kind that a document as a whole has. */
  async action({ uri }: vscode.TextDocument, kind: string): Promise<Action | undefined> {
    const [textDocument, context] = [{ uri: uri.toString() }, { diagnostics: [], only: [kind] }];
    const params = { textDocument, context, range: Range.create(0, 0, 0, 0) };
    return (await this.client.sendRequest(CodeActionRequest.type, params))?.find((action) => CodeAction.is(action));
  }

  async apply({ edit, command }: Action): Promise<void> {
    if (edit) await vscode.workspace.applyEdit(await this.client.protocol2CodeConverter.asWorkspaceEdit(edit));
    if (command) await vscode.commands.executeCommand(command.command, command.arguments?.[0]);
  }

  /** Runs work that nobody waits for. Its failure goes to the output channel. */
  inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.client.error("Background work failed.", error, false));
  }
}
