// The answers behind the plan panel and the Tables view.
import { posix } from "node:path";
import type { TextDocumentPositionParams } from "vscode-languageserver/node";
import type { Location, Plan, PlanNode } from "../analysis/api.ts";
import type { Workspace } from "../analysis/workspace.ts";
import type { Documents } from "./documents.ts";
import type { PlanOperator, PlanPicture, PlanReport, TableReport } from "./protocol.ts";
import type { Services, Target } from "./services.ts";

export function planReport(
  { documents }: Services,
  target: Target,
  { position }: TextDocumentPositionParams,
): PlanReport | null {
  const { workspace, file, cell } = target;
  const place = { file, cell, position };
  const plan = workspace.planAt(place);
  if (!plan) return null;
  const fixes = workspace.fixesForPlan(place).flatMap(({ title, edits }) => {
    const after = workspace.planAfter(place, edits);
    return after ? [{ title, plan: picture(documents, after) }] : [];
  });
  return { location: documents.locate(plan.location), current: picture(documents, plan), fixes };
}

export function tableReports({ documents }: Services, workspaces: readonly Workspace[]): TableReport[] {
  const locate = (location: Location) => documents.locate(location);
  return workspaces
    .flatMap((workspace) => workspace.tables())
    .map((table) => ({ ...table, writers: table.writers.map(locate), readers: table.readers.map(locate) }));
}

function picture(documents: Documents, plan: Plan): PlanPicture {
  const operator = ({ name, text, reason, exchange, location, children }: PlanNode): PlanOperator => ({
    name,
    detail: text.startsWith(name) ? text.slice(name.length).trim() : text,
    reason,
    exchange,
    location: location && documents.locate(location),
    place: location && placeName(location, plan.location),
    children: children.map(operator),
  });
  const { verdict, text, tree, assumptions } = plan;
  const callers = plan.calls.map((call) => placeName(call, plan.location)).join(", then ");
  const notes = callers ? [`As called from ${callers}.`, ...plan.notes] : plan.notes;
  // This wrapper does no work, so the diagram starts below it.
  const root = (tree.name === "AdaptiveSparkPlan" && tree.children[0]) || tree;
  return { verdict, text, notes, assumptions, root: operator(root) };
}

function placeName({ file, cell, range }: Location, seenFrom: Location): string {
  const line = range.start.line + 1;
  const inCell = cell === undefined ? undefined : `cell ${cell + 1}, line ${line}`;
  if (file === seenFrom.file) return inCell ?? `line ${line}`;
  return inCell ? `${posix.basename(file)}, ${inCell}` : `${posix.basename(file)}:${line}`;
}
