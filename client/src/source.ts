import * as vscode from "vscode";
import type { Source } from "../../server/src/lsp/protocol.ts";

/** A place in the source for people: `jobs/load.py:12`, or `fares.ipynb, cell 3, line 2`. */
export function placeName({ uri, range, cell }: Source): string {
  const { scheme, path, fsPath } = vscode.Uri.parse(uri);
  const file = scheme === "untitled" ? path : vscode.workspace.asRelativePath(fsPath);
  const line = range.start.line + 1;
  return cell === undefined ? `${file}:${line}` : `${file}, cell ${cell + 1}, line ${line}`;
}

/** Selects a place in the source, in the editor group that already shows its file if there is one. */
export async function reveal(source: Source, otherwise = vscode.ViewColumn.Active): Promise<void> {
  const uri = await documentUri(source);
  const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  const { start, end } = source.range;
  await vscode.commands.executeCommand("vscode.open", uri, {
    selection: new vscode.Range(start.line, start.character, end.line, end.character),
    viewColumn: editor?.viewColumn ?? otherwise,
  });
}

async function documentUri(source: Source): Promise<vscode.Uri> {
  const uri = vscode.Uri.parse(source.uri);
  if (source.cell === undefined || uri.scheme !== "file") return uri;
  return (await vscode.workspace.openNotebookDocument(uri)).cellAt(source.cell).document.uri;
}
