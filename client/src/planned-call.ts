// Which join, write or explain() the plan panel is about.
import * as vscode from "vscode";
import { Position } from "vscode-languageclient";
import type { PlanLink, PlanReport, PlanSummary } from "../../server/src/lsp/protocol.ts";
import { isAnalyzed, type Server } from "./server.ts";

export interface PlannedCall {
  document: vscode.TextDocument;
  offset: number;
}

/** The call that a hover's link names, or else the one at the cursor, or else one that the user picks. */
export async function choosePlan(server: Server, target: unknown): Promise<PlannedCall | undefined> {
  const pointed = await pointedAt(target);
  if (!pointed) return tell("Open a PySpark or SQL file to see its plans.");
  const { document } = pointed;
  const found = (await planOf(server, pointed)) ?? (await pick(server, document));
  return found ? callAt(document, found.location.range.start) : undefined;
}

export async function planOf(server: Server, call: PlannedCall): Promise<PlanReport | null> {
  // The server answers only for open documents, and a preview tab closes when another file takes its place.
  const { isClosed, uri } = call.document;
  if (isClosed && uri.scheme === "file") {
    call.document = await vscode.workspace.openTextDocument(uri).then(undefined, () => call.document);
  }
  const { line, character } = call.document.positionAt(call.offset);
  return server.request("shufflelens/plan", { textDocument: { uri: uri.toString() }, position: { line, character } });
}

async function pointedAt(target: unknown): Promise<PlannedCall | undefined> {
  if (isLink(target)) {
    const uri = vscode.Uri.parse(Buffer.from(target.document, "hex").toString());
    return callAt(await vscode.workspace.openTextDocument(uri), target.position);
  }
  const editor = vscode.window.activeTextEditor;
  return editor && isAnalyzed(editor.document) ? callAt(editor.document, editor.selection.active) : undefined;
}

async function pick(server: Server, { uri }: vscode.TextDocument): Promise<PlanSummary | undefined> {
  const plans = (await server.request("shufflelens/plans", { textDocument: { uri: uri.toString() } })) ?? [];
  if (plans.length === 0) return tell("There is no Spark join, write or explain() here.");
  if (plans.length === 1) return plans[0];
  const choices = plans.map((plan) => ({
    plan,
    label: `Line ${plan.location.range.start.line + 1}`,
    description: plan.kind,
    // A quick pick would draw `$(name)` as an icon.
    detail: plan.verdict.replaceAll("$(", "\\$("),
  }));
  return (await vscode.window.showQuickPick(choices, { title: "Show which plan?", matchOnDetail: true }))?.plan;
}

function callAt(document: vscode.TextDocument, { line, character }: Position): PlannedCall {
  return { document, offset: document.offsetAt(new vscode.Position(line, character)) };
}

function isLink(target: unknown): target is PlanLink {
  return typeof target === "object" && target !== null && "position" in target && Position.is(target.position);
}

function tell(message: string): undefined {
  void vscode.window.showInformationMessage(message);
  return undefined;
}
