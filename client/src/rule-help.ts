import * as vscode from "vscode";
import type { Server } from "./server.ts";

const SCHEME = "shufflelens-rule";

/** Shows a rule's documentation, which the server holds, in the Markdown preview. */
export class RuleHelp implements vscode.Disposable {
  private readonly provider: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ path }) {
        const rule = (await server.request("shufflelens/rules", {})).find(({ name }) => path === `/${name}.md`);
        return rule && `# ${rule.name}\n\n${rule.markdown}`;
      },
    });
  }

  /** With no rule given, the user picks one. */
  async show(given?: string): Promise<void> {
    const rule = given ?? (await this.pick());
    if (rule === undefined) return;
    const page = vscode.Uri.from({ scheme: SCHEME, path: `/${rule}.md` });
    await vscode.commands.executeCommand("markdown.showPreviewToSide", page);
  }

  dispose(): void {
    this.provider.dispose();
  }

  private async pick(): Promise<string | undefined> {
    const rules = await this.server.request("shufflelens/rules", {});
    const choices = rules.map(({ name, summary }) => ({ label: name, detail: summary }));
    return (await vscode.window.showQuickPick(choices, { title: "ShuffleLens rules", matchOnDetail: true }))?.label;
  }
}
