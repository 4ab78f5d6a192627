import * as vscode from "vscode";

/** Opens a copy of a sample as an unsaved document, so that trying a fix changes no file. */
export async function openSample(context: vscode.ExtensionContext): Promise<void> {
  const file = vscode.Uri.joinPath(context.extensionUri, "samples", "bucket_count_mismatch.py");
  const content = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  const document = await vscode.workspace.openTextDocument({ language: "python", content });
  const join = document.positionAt(content.indexOf("join("));
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.Beside,
    selection: new vscode.Range(join, join),
  });
}
