import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** The plan panel's page. It may load its own script and style sheet, and nothing else. */
export function page(webview: vscode.Webview, dist: vscode.Uri): string {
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
