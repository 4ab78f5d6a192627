import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Position } from "vscode-languageclient";
import type { PlanLink } from "../../server/src/lsp/protocol.ts";
import { followChanges } from "./anchor.ts";
import { isAnalyzed, type Server } from "./server.ts";
import { placeName, reveal } from "./source.ts";
import type { FromPanel, ToPanel } from "./webview/messages.ts";

/** The call that the panel shows. */
interface Anchor {
  readonly document: vscode.TextDocument;
  readonly column: vscode.ViewColumn;
  offset: number;
}

/** The one plan panel. It stays on the call that it was opened for, through edits. */
export class PlanPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private anchor: Anchor | undefined;
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extension: vscode.Uri,
  ) {
    this.listeners = vscode.Disposable.from(
      server.onAnalyzed(() => server.inBackground(this.refresh())),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.anchor?.document) this.anchor.offset = followChanges(this.anchor.offset, contentChanges);
      }),
    );
  }

  /** `target` is the position that a hover's link carries. Anything else means the cursor. */
  async show(target: unknown): Promise<void> {
    const anchor = await anchorAt(target);
    const report = anchor && (await this.planAt(anchor));
    if (!anchor || !report) {
      void vscode.window.showInformationMessage("Put the cursor on a join, a write or explain() to see its plan.");
      return;
    }
    anchor.offset = anchor.document.offsetAt(this.server.locate(report.location).range.start);
    this.anchor = anchor;
    if (this.panel) this.panel.reveal();
    else this.panel = this.createPanel();
    await this.refresh();
  }

  dispose(): void {
    this.listeners.dispose();
    this.panel?.dispose();
  }

  private planAt({ document, offset }: Anchor) {
    const { line, character } = document.positionAt(offset);
    return this.server.request("shufflelens/plan", {
      textDocument: { uri: document.uri.toString() },
      position: { line, character },
    });
  }

  private async refresh(): Promise<void> {
    const { anchor, panel } = this;
    if (!anchor || !panel?.visible) return;
    const report = await this.planAt(anchor);
    if (anchor !== this.anchor) return;
    const message: ToPanel = report
      ? { type: "plan", report, place: placeName(this.server.locate(report.location)) }
      : { type: "outdated" };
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
    panel.onDidDispose(() => (this.panel = this.anchor = undefined));
    return panel;
  }

  private async receive(message: FromPanel): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.refresh();
      case "reveal":
        return reveal(this.server.locate(message.location), this.anchor?.column ?? vscode.ViewColumn.One);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
    }
  }
}

async function anchorAt(target: unknown): Promise<Anchor | undefined> {
  const editor = vscode.window.activeTextEditor;
  const column = editor?.viewColumn ?? vscode.ViewColumn.One;
  if (isLinkTarget(target)) {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(decodeHex(target.document)));
    const { line, character } = target.position;
    return { document, column, offset: document.offsetAt(new vscode.Position(line, character)) };
  }
  if (!editor || !isAnalyzed(editor.document)) return undefined;
  return { document: editor.document, column, offset: editor.document.offsetAt(editor.selection.active) };
}

function isLinkTarget(target: unknown): target is PlanLink {
  return typeof target === "object" && target !== null && "position" in target && Position.is(target.position);
}

function decodeHex(text: string): string {
  return Buffer.from(text, "hex").toString();
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const url = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = randomUUID();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Spark Plan</title>
    <link rel="stylesheet" href="${url("panel.css")}">
  </head>
  <body><script nonce="${nonce}" src="${url("panel.js")}"></script></body>
</html>`;
}
