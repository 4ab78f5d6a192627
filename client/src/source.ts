import * as vscode from "vscode";

/** A place in the source for people: `jobs/load.py:12`. */
export function placeName({ uri, range }: vscode.Location): string {
  const file = uri.scheme === "untitled" ? uri.path : vscode.workspace.asRelativePath(uri.fsPath);
  return `${file}:${range.start.line + 1}`;
}

/** Selects a place in the source, in the editor group that already shows its file if there is one. */
export async function reveal({ uri, range }: vscode.Location, otherwise: vscode.ViewColumn): Promise<void> {
  const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection: range,
    viewColumn: editor?.viewColumn ?? otherwise,
  });
}
