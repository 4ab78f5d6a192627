import { uniqueBy } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import { type Origin, type Span, spanKey, type TextEdit } from "../../base/span.ts";
import type { Analysis } from "../../engine/analysis.ts";
import type { Run } from "../../engine/run.ts";
import type { Query } from "../../session/facts.ts";
import { type Site, type Survey, surveyOfPlan } from "./survey.ts";

/** Surveys a workspace, and versions of it with some edits. Only the jobs that an edit reaches are surveyed again. */
export class Surveyor {
  readonly start: Survey;
  readonly #jobs = new Map<Run, Survey>();
  /** The lines that some job reaches through a call. */
  readonly #called: ReadonlySet<string>;
  /** The queries that are past the limit. Every version leaves out the same, so that their shuffles can be compared. */
  readonly #leftOut = new Set<string>();

  constructor(analysis: Analysis) {
    const runs = analysis.productionRuns();
    const origins = runs.flatMap(({ facts }) => [...facts.steps, ...facts.reads].map(({ origin }) => origin));
    this.#called = new Set(origins.flatMap(({ span, calls }) => (calls.length > 0 ? spanKey(span) : [])));
    for (const run of runs) {
      const large = pastLimit(run.facts.queries);
      if (large[0]) analysis.reachedLimit("plannedForAdvice", large[0].origin.span);
      for (const { origin } of large) this.#leftOut.add(nameOf(run, origin, []));
      this.#jobs.set(run, this.#ofJob(analysis, run, [], []));
    }
    this.start = merged([...this.#jobs.values()]);
  }

  /** `edits` made this version. The jobs that differ in it are planned with the settings `turnedOn`. */
  after(analysis: Analysis, edits: readonly TextEdit[], turnedOn: readonly string[]): Survey {
    const sorted = edits.toSorted((a, b) => a.span.start - b.span.start);
    return merged(
      analysis.productionRuns().map((run) => this.#jobs.get(run) ?? this.#ofJob(analysis, run, sorted, turnedOn)),
    );
  }

  #ofJob(analysis: Analysis, run: Run, edits: readonly TextEdit[], turnedOn: readonly string[]): Survey {
    const siteOf = (origin: Origin): Site | undefined => {
      const own = unedited(edits, origin.span);
      // A helper is also run by itself, which is no further use of its tables.
      if (origin.calls.length === 0 && this.#called.has(spanKey(own))) return undefined;
      return { name: nameOf(run, origin, edits), span: own };
    };
    const reads = new Map(run.facts.reads.map((read) => [read.origin, read]));
    const surveys = run.facts.queries.flatMap((query) => {
      if (this.#leftOut.has(nameOf(run, query.origin, edits))) return [];
      const settings = turnedOn.reduce((all, key) => all.with(key, "true"), query.settings);
      const survey = () => surveyOfPlan(run.plan({ ...query, settings }), query.origin, { run, reads, siteOf });
      return analysis.guarded(query.origin.span, survey) ?? [];
    });
    return merged(surveys);
  }
}

/** The largest queries of a job that has too many operators to plan. */
function pastLimit(queries: readonly Query[]): Query[] {
  let operators = 0;
  return queries
    .toSorted((a, b) => a.plan.size - b.plan.size)
    .filter(({ plan }) => (operators += plan.size) > LIMITS.plannedForAdvice);
}

function nameOf(run: Run, { span, calls }: Origin, edits: readonly TextEdit[]): string {
  return [run.file, ...[...calls, span].map(({ file, start }) => `${file}:${offsetBefore(edits, file, start)}`)].join(
    " ",
  );
}

function merged(surveys: readonly Survey[]): Survey {
  const union = (pick: (survey: Survey) => ReadonlySet<string>) =>
    new Set(surveys.flatMap((survey) => [...pick(survey)]));
  return {
    scans: uniqueBy(
      surveys.flatMap(({ scans }) => scans),
      ({ site, table, filtered }) => `${site.name} ${table} ${filtered.join()}`,
    ),
    uses: uniqueBy(
      surveys.flatMap(({ uses }) => uses),
      ({ input, scan }) => `${input} ${scan.table}`,
    ),
    shuffles: union(({ shuffles }) => shuffles),
    consumed: union(({ consumed }) => consumed),
    broadcast: union(({ broadcast }) => broadcast),
  };
}

/** Where a name was before the edits, which are in order. */
function unedited(edits: readonly TextEdit[], { file, start, end }: Span): Span {
  const from = offsetBefore(edits, file, start);
  return { file, start: from, end: from + end - start };
}

function offsetBefore(edits: readonly TextEdit[], file: string, offset: number): number {
  let shift = 0;
  for (const { span, text } of edits) {
    if (span.file !== file) continue;
    if (offset < span.start + shift + text.length) return Math.min(offset - shift, span.start);
    shift += text.length - (span.end - span.start);
  }
  return offset - shift;
}
