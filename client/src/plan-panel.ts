import * as vscode from "vscode";
import { followChanges } from "./anchor.ts";
import { choosePlan, type PlannedCall, planOf } from "./planned-call.ts";
import type { Server } from "./server.ts";
import { placeName, reveal } from "./source.ts";
import type { FromPanel, ToPanel } from "./webview/messages.ts";
import { page } from "./webview-page.ts";

/** The one plan panel. It stays on the call that it was opened for, through edits. */
export class PlanPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private call: PlannedCall | undefined;
  private drawn: PlannedCall | undefined;
  /** The editor group in which the source opens. */
  private sourceColumn = vscode.ViewColumn.One;
  private latestRefresh = 0;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.listeners = vscode.Disposable.from(
      server.onAnalyzed(() => server.inBackground(this.refresh())),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.call?.document) this.call.offset = followChanges(this.call.offset, contentChanges);
      }),
    );
  }

  /** `target` is the position that a hover's link carries. Anything else means the cursor. */
  async show(target: unknown): Promise<void> {
    const { activeNotebookEditor, activeTextEditor } = vscode.window;
    const column = (activeNotebookEditor ?? activeTextEditor)?.viewColumn;
    const call = await choosePlan(this.server, target);
    if (!call) return;
    this.call = call;
    this.sourceColumn = column ?? vscode.ViewColumn.One;
    if (this.panel) this.panel.reveal();
    else this.panel = this.createPanel();
    await this.refresh();
  }

  dispose(): void {
    this.listeners.dispose();
    this.panel?.dispose();
  }

  private async refresh(): Promise<void> {
    const { call, panel } = this;
    if (!call || !panel?.visible) return;
    const refresh = ++this.latestRefresh;
    const report = await planOf(this.server, call);
    if (refresh !== this.latestRefresh || panel !== this.panel) return;
    const message: ToPanel = report
      ? { type: "plan", report, place: placeName(report.location), isNew: call !== this.drawn }
      : { type: "outdated" };
    if (report) this.drawn = call;
    await panel.webview.postMessage(message);
  }

  private createPanel(): vscode.WebviewPanel {
    const dist = vscode.Uri.joinPath(this.extension, "dist");
    const panel = vscode.window.createWebviewPanel("shufflelens.plan", "Spark Plan", vscode.ViewColumn.Beside, {
      enableScripts: true,
      localResourceRoots: [dist],
    });
    panel.iconPath = vscode.Uri.joinPath(this.extension, "client", "media", "icon.png");
    panel.webview.html = page(panel.webview, dist);
    panel.webview.onDidReceiveMessage((message: FromPanel) => this.server.inBackground(this.receive(message)));
    panel.onDidDispose(() => (this.panel = this.call = undefined));
    return panel;
  }

  private async receive(message: FromPanel): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.refresh();
      case "reveal":
        return reveal(message.location, this.sourceColumn);
      case "apply":
        return this.apply(message.title);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }

  /** The fix is asked for again, since the code may have changed after the page was drawn. */
  private async apply(title: string): Promise<void> {
    const report = this.call && (await planOf(this.server, this.call));
    const edit = report?.fixes.find((fix) => fix.title === title)?.edit;
    // A file that the fix edits opens in the active group, where it would hide the panel.
    if (report && edit) await reveal(report.location, this.sourceColumn).then(() => this.server.apply(edit));
  }
}
