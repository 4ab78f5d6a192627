import * as vscode from "vscode";
import { contributes } from "../../package.json";
import { isAnalyzed, type Server } from "./server.ts";

const VERSIONS = contributes.configuration.properties["shufflelens.sparkVersion"].enum;

/** The status bar item that says which Spark version the active file is planned for, and why. */
export class VersionStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("shufflelens.version", vscode.StatusBarAlignment.Right, 90);
  private readonly listeners: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.item.name = "ShuffleLens: Spark Version";
    this.item.command = "shufflelens.selectSparkVersion";
    const refresh = () => server.inBackground(this.refresh());
    this.listeners = vscode.Disposable.from(
      server.onAnalyzed(refresh),
      vscode.window.onDidChangeActiveTextEditor(refresh),
    );
  }

  async select(): Promise<void> {
    const choices = VERSIONS.map((version) =>
      version === "auto"
        ? { version, label: "Automatic", description: "from the project's configuration or its pinned pyspark" }
        : { version, label: `Spark ${version}` },
    );
    const choice = await vscode.window.showQuickPick(choices, { title: "Plan for which version of Spark?" });
    if (!choice) return;
    const setForUser = vscode.workspace.workspaceFolders === undefined;
    await vscode.workspace.getConfiguration("shufflelens").update("sparkVersion", choice.version, setForUser);
  }

  dispose(): void {
    this.listeners.dispose();
    this.item.dispose();
  }

  private async refresh(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    const report =
      document &&
      isAnalyzed(document) &&
      (await this.server.request("shufflelens/sparkVersion", { textDocument: { uri: document.uri.toString() } }));
    if (document !== vscode.window.activeTextEditor?.document) return;
    if (!report) return this.item.hide();
    this.item.text = `${report.note ? "$(warning)" : "$(git-compare)"} Spark ${report.version}`;
    this.item.tooltip = `ShuffleLens plans for Spark ${report.version} (${report.source}). ${report.note ?? ""}`.trim();
    this.item.show();
  }
}
