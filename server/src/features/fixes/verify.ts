// Every fix and every piece of advice is made in memory first, and each job that it reaches is compared with what it was.

import { groupBy, remember } from "../../base/collections.ts";
import type { Origin, Span, TextEdit } from "../../base/span.ts";
import { type Analysis, SEVERITIES, severityOf } from "../../engine/analysis.ts";
import type { Severity } from "../../engine/api.ts";
import type { RuleFinding } from "../../engine/checks.ts";
import type { Document } from "../../engine/document.ts";
import { applyEdits, spansAfter } from "../../engine/edits.ts";
import type { Run } from "../../engine/run.ts";
import { lossIn } from "../../inspect/data-loss.ts";
import { targetName } from "../../inspect/table-words.ts";
import { headerEnd } from "../../rules/edits/header.ts";
import { RULES } from "../../rules/index.ts";
import { deletedInput } from "../../rules/reads/deleted-input.ts";
import { syntaxErrors } from "../../syntax/python/module.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { changesIn, movesIn, rowChangesIn } from "./changes.ts";
import { harmsIn } from "./harms.ts";
import { type Job, type Pair, pairedWrites, type Remark, remarkAt } from "./outcome.ts";
import { statementAround } from "./reach.ts";
import { PlanNumbers } from "./rows.ts";

/** The workspace with the edits made, if they can be made, leave each header first, and the code still parses. */
export function tryEdits(before: Analysis, edits: readonly TextEdit[]): Analysis | undefined {
  const changed = applyEdits(edits, before.inputs);
  const breaks = ({ file, source }: Document): boolean => {
    const old = before.inputs.documents.get(file)?.source ?? source;
    const header = old.text.slice(0, headerEnd(old.text));
    return !source.text.startsWith(header) || syntaxErrors(source).length > syntaxErrors(old).length;
  };
  return changed && !changed.some(breaks) ? before.withDocuments(changed) : undefined;
}

export interface Attempt {
  readonly before: Analysis;
  readonly after: Analysis;
  readonly edits: readonly TextEdit[];
  /** The findings that must go. */
  readonly mends: readonly RuleFinding[];
  /**
   * No finding as severe as this may come. A milder one may: a write that stops raising makes a table, and only then
   * can the way it is read be judged.
   */
  readonly severity: Severity;
}

/** All that the edits change. If every remark allows it, they are safe for every job in sight. */
export function remarksOn(attempt: Attempt): Remark[] {
  const { before, after, edits } = attempt;
  const runs = [...after.index.runs.values()].flatMap((run): Pair<Run>[] => {
    const old = before.index.runs.get(run.file);
    return old && old !== run ? [[old, run]] : [];
  });
  const jobs = runs.map(([old, run]): Job => [old.facts, run.facts]);
  const plans = new PlanNumbers();
  const findings = new FindingsCompared(attempt);
  const edited = new Set(edits.map(({ span }) => span.file));
  const ofRuns = runs.flatMap(([old, run]) => {
    const job: Job = [old.facts, run.facts];
    const { come, gone } = findings.compare(hazardsOf(before, old), hazardsOf(after, run));
    const mended = gone.filter((finding) => severityOf(finding) === "error");
    // A job that raised has no rows to compare. One that is not edited only knows more of its tables.
    const raised = mended.length > 0 || pairedWrites(job).some(([was, is]) => isRefused(was) && !isRefused(is));
    const isEdited = run.files.some((file) => edited.has(file));
    return [
      ...come.map(brought),
      ...lossesReached(mended, job, hazardsOf(after, run), findings.moved),
      ...changesIn(job),
      ...movesIn(job, after.contextOf(run)),
      ...(isEdited && !raised ? rowChangesIn(job, plans) : []),
    ];
  });
  const files = [...new Set([...attempt.mends.map(({ span }) => span.file), ...runs.flatMap(([, run]) => run.files)])];
  return [...harmsIn(jobs, plans), ...ofRuns, ...findings.remarksIn(files)];
}

/** The rules whose warning means that rows are lost or come out wrong. */
const ABOUT_LOSS =
  /^(?:overwrite-|append-|replace-|insert-|lossy-|salt-|deleted-|unstable-|concurrent-|known-spark-bug)/;
const hazards = new WeakMap<Run, RuleFinding[]>();

/** The errors and the losses of a run, also where their rule is off or a comment hides them. */
function hazardsOf(analysis: Analysis, run: Run): RuleFinding[] {
  return remember(hazards, run, () => {
    const context = analysis.contextOf(run);
    return RULES.filter(({ name, severity }) => severity === "error" || ABOUT_LOSS.test(name))
      .flatMap((rule) => {
        const found = analysis.guarded({ file: run.file, start: 0, end: 0 }, () => [...(rule.check?.(context) ?? [])]);
        return (found ?? []).map((finding) => ({ ...finding, fixes: undefined, rule }));
      })
      .filter((finding) => isAsSevere(finding, "warning"));
  });
}

function isAsSevere(finding: RuleFinding, severity: Severity): boolean {
  return SEVERITIES.indexOf(severityOf(finding)) <= SEVERITIES.indexOf(severity);
}

function brought({ span, rule, message, related = [] }: RuleFinding): Remark {
  const causes = (): Span[] => [span, ...related.map((note) => note.span)];
  return { allows: "nothing", text: `brings a new finding, ${rule.name}. ${message.replace(/\.$/, "")}`, causes };
}

/** An error may be all that keeps a job from reaching a write that destroys data. */
function lossesReached(
  mended: readonly RuleFinding[],
  [, { writes }]: Job,
  found: readonly RuleFinding[],
  moved: (span: Span) => Span,
): Remark[] {
  if (mended.length === 0) return [];
  const outermost = ({ span, calls }: Pick<Origin, "span"> & Partial<Origin>): Span => calls?.[0] ?? span;
  const write = writes.findLast((each) => !isRefused(each) && lossIn(each) !== undefined);
  const losses = [
    ...(write ? [{ place: write.origin, text: `the write to ${targetName(write)}, where ${lossIn(write)}` }] : []),
    ...found.flatMap((place) =>
      place.rule === deletedInput ? { place, text: "a line that deletes what a frame has yet to read" } : [],
    ),
  ];
  return mended.flatMap((error) => {
    const loss = losses.find(({ place }) => moved(outermost(error)).start <= outermost(place).start);
    return loss ? remarkAt(moved(error.span), "manual", `lets the job reach ${loss.text}`) : [];
  });
}

/** Tells the findings that stay from those that come and go, by their rule and their statement. */
class FindingsCompared {
  readonly moved: (span: Span) => Span;

  constructor(private readonly attempt: Attempt) {
    this.moved = spansAfter(attempt.edits);
  }

  compare(before: readonly RuleFinding[], after: readonly RuleFinding[]): { come: RuleFinding[]; gone: RuleFinding[] } {
    const old = groupBy(before, (finding) => this.#keyOf(finding, this.moved(finding.span)));
    const next = groupBy(after, (finding) => this.#keyOf(finding, finding.span));
    const surplus = (a: typeof old, b: typeof old) =>
      [...a].flatMap(([key, group]) => group.slice(b.get(key)?.length ?? 0));
    return { come: surplus(next, old), gone: surplus(old, next) };
  }

  /** The findings of the rules that are on, in these files. */
  *remarksIn(files: readonly string[]): Iterable<Remark> {
    const { before, after, mends, severity } = this.attempt;
    const shown = (analysis: Analysis): RuleFinding[] =>
      files.flatMap((file) => analysis.findings(file)).filter((finding) => isAsSevere(finding, severity));
    const { come, gone } = this.compare(shown(before), shown(after));
    yield* come.map(brought);
    const keyOf = (finding: RuleFinding): string => this.#keyOf(finding, this.moved(finding.span));
    const mended = groupBy(gone, keyOf);
    for (const finding of mends)
      if (!mended.get(keyOf(finding))?.pop()) yield remarkAt(this.moved(finding.span), "nothing", "leaves the finding");
    const faults = (analysis: Analysis): number =>
      files.flatMap((file) => analysis.problems(file, "findings")).filter(({ kind }) => kind === "fault").length;
    if (faults(after) > faults(before)) yield { allows: "nothing", text: "cannot be analysed", causes: () => [] };
  }

  #keyOf(finding: RuleFinding, span: Span): string {
    const { start } = statementAround(this.attempt.after, span);
    return `${finding.rule.name} ${severityOf(finding)} ${span.file} ${start}`;
  }
}
