import * as vscode from "vscode";
import type { Server } from "./server.ts";

const SCHEME = "shufflelens-rule";

/** Shows a rule's documentation, which the server holds, in the Markdown preview. */
export class RuleHelp implements vscode.Disposable {
  private readonly provider: vscode.Disposable;

  constructor(server: Server) {
    this.provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) => server.request("shufflelens/ruleHelp", { rule: path.slice(1, -3) }),
    });
  }

  async show(rule: string): Promise<void> {
    const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md` });
    await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
  }

  dispose(): void {
    this.provider.dispose();
  }
}
