import * as lsp from "vscode-languageserver/node";
import type { Edit, Location, Position } from "../analysis/api.ts";
import type { Workspace } from "../analysis/workspace.ts";
import type { Services, Target } from "./services.ts";

const FIX_ALL = `${lsp.CodeActionKind.SourceFixAll}.shufflelens`;
const { QuickFix, RefactorRewrite } = lsp.CodeActionKind;

export const CODE_ACTION_KINDS = [QuickFix, RefactorRewrite, FIX_ALL];

type Draft = Omit<lsp.CodeAction, "edit"> & { readonly edits: readonly Edit[] };

export function codeActions(services: Services, target: Target, params: lsp.CodeActionParams): lsp.CodeAction[] {
  const { only, triggerKind } = params.context;
  const asksFor = (kind: string) => only?.some((wanted) => `${kind}.`.startsWith(`${wanted}.`));
  const isAtCursor = (location: Location) =>
    location.file === target.file && location.cell === target.cell && touches(location.range, params.range);
  // Editors ask on every move of the cursor. What plans the whole workspace again waits until the user asks.
  const userAsked = triggerKind !== lsp.CodeActionTriggerKind.Automatic;

  const sources = [
    { wanted: asksFor(QuickFix) ?? true, find: () => quickFixes(services, target, isAtCursor) },
    { wanted: asksFor(RefactorRewrite) ?? userAsked, find: () => advice(target.workspace, isAtCursor) },
    { wanted: asksFor(FIX_ALL) ?? userAsked, find: () => fixAll(target) },
  ];
  const drafts = sources.flatMap(({ wanted, find }) => (wanted ? (services.client.survive(find) ?? []) : []));
  return drafts.map((draft) => finish(services, draft)).filter((action) => !action.disabled || userAsked);
}

function quickFixes(services: Services, { workspace, file }: Target, isAtCursor: (at: Location) => boolean): Draft[] {
  const fixes = workspace
    .diagnostics(file)
    .filter(({ location }) => isAtCursor(location))
    .flatMap((diagnostic) => workspace.fixes(diagnostic));
  return fixes
    .toSorted((a, b) => Number(a.kind === "suppress") - Number(b.kind === "suppress"))
    .map(({ title, kind, edits, diagnostic }) => ({
      title,
      kind: QuickFix,
      isPreferred: kind === "safe",
      diagnostics: [services.diagnostics.convert(diagnostic)],
      edits,
    }));
}

function advice(workspace: Workspace, isAtCursor: (at: Location) => boolean): Draft[] {
  return workspace
    .advice()
    .filter(({ edits, locations }) => edits.length > 0 && locations.some(isAtCursor))
    .map(({ summary, edits }) => ({ title: summary, kind: RefactorRewrite, edits }));
}

function fixAll({ workspace, file }: Target): Draft[] {
  const { edits } = workspace.fixAll([file], { unsafe: false });
  return edits.length > 0 ? [{ title: "ShuffleLens: apply all safe fixes", kind: FIX_ALL, edits }] : [];
}

function finish({ documents, client }: Services, { edits, ...action }: Draft): lsp.CodeAction {
  const closed = edits.find(({ location }) => !documents.isAddressable(location));
  if (closed) return { ...action, disabled: { reason: `Open ${closed.location.file} first: this edits its cells.` } };
  return { ...action, edit: documents.workspaceEdit(edits, client.takesVersionedEdits) };
}

function touches(a: lsp.Range, b: lsp.Range): boolean {
  return !isBefore(a.end, b.start) && !isBefore(b.end, a.start);
}

function isBefore(a: Position, b: Position): boolean {
  return a.line < b.line || (a.line === b.line && a.character < b.character);
}
