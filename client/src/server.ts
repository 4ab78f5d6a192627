import * as vscode from "vscode";
import { LanguageClient, TransportKind, type WorkspaceEdit } from "vscode-languageclient/node";
import type {
  AnalyzedNotification,
  ClientCommand,
  InitializationOptions,
  Requests,
} from "../../server/src/lsp/protocol.ts";

const COMMANDS: ClientCommand[] = ["shufflelens.showPlan", "shufflelens.showRule"];
const ANALYZED: AnalyzedNotification = "shufflelens/analyzed";

/** Notebook cells are synchronised through the server's notebook selector. */
const DOCUMENTS = ["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
  ["python", "sql"].map((language) => ({ scheme, language })),
);

export function isAnalyzed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/** The connection to `shufflelens server`, run by VS Code's own Node. */
export class Server {
  private readonly client: LanguageClient;
  private readonly analyzed = new vscode.EventEmitter<void>();
  readonly onAnalyzed = this.analyzed.event;

  constructor(module: string) {
    this.client = new LanguageClient(
      "shufflelens",
      "ShuffleLens",
      { module, args: ["server"], transport: TransportKind.stdio },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: { commands: COMMANDS } satisfies InitializationOptions,
        markdown: { isTrusted: { enabledCommands: COMMANDS } },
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

  async apply(edit: WorkspaceEdit): Promise<void> {
    await vscode.workspace.applyEdit(await this.client.protocol2CodeConverter.asWorkspaceEdit(edit));
  }

  /** Runs work that nobody waits for. Its failure goes to the output channel. */
  inBackground(work: Promise<void>): void {
    work.catch((error: unknown) => this.client.error("Background work failed.", error, false));
  }
}
