// Checks a proposal by making it in memory and planning the workspace again.

import type { TextEdit } from "../../base/span.ts";
import type { Table } from "../../storage/table.ts";
import { type Analysis, severityOf } from "../analysis.ts";
import { groupBy } from "../collections.ts";
import { tryEdits } from "../fixes.ts";
import { type Survey, surveyOf } from "./survey.ts";

/** A change to the workspace. Tables whose writers cannot be edited are declared with their new layout. */
export interface Change {
  readonly edits: readonly TextEdit[];
  readonly tables: readonly Table[];
}

/** A version of the workspace. */
export interface Trial {
  readonly analysis: Analysis;
  readonly survey: Survey;
  readonly change: Change;
}

export function together(changes: readonly Change[]): Change {
  return { edits: changes.flatMap(({ edits }) => edits), tables: changes.flatMap(({ tables }) => tables) };
}

/** Nothing if the edits cannot be made. */
export function tryChange(start: Analysis, change: Change): Trial | undefined {
  const edited = change.edits.length > 0 ? tryEdits(start, change.edits) : start;
  const analysis = change.tables.length > 0 ? edited?.withTables(change.tables) : edited;
  return analysis && { analysis, survey: surveyOf(analysis, change.edits), change };
}

/** The inputs that are shuffled in one version and not in the other. */
export function shufflesOnlyIn({ survey }: Trial, other: Trial): string[] {
  return [...survey.shuffles].filter((input) => !other.survey.shuffles.has(input));
}

/** An error or a warning that the change brings: its rule and its message. */
export function newFinding(before: Trial, after: Trial): { rule: string; message: string } | undefined {
  const { runs } = before.analysis.indexer.finish();
  const changed = after.analysis.productionRuns().filter((run) => runs.get(run.file) !== run);
  const files = [...new Set(changed.flatMap((run) => run.files))];
  const serious = ({ analysis }: Trial) =>
    groupBy(
      files
        .flatMap((file) => analysis.reports(file).map(([finding]) => finding))
        .filter((finding) => severityOf(finding) === "error" || severityOf(finding) === "warning"),
      ({ rule, span }) => `${rule.name} ${span.file}`,
    );
  const old = serious(before);
  const [added] = [...serious(after)].find(([kind, found]) => found.length > (old.get(kind)?.length ?? 0))?.[1] ?? [];
  return added && { rule: added.rule.name, message: added.message };
}
