import { groupBy, remember, uniqueBy } from "../base/collections.ts";
import type { LimitName } from "../base/limits.ts";
import { type Span, spanKey } from "../base/span.ts";
import { finish, shared, type Work } from "../base/work.ts";
import { isTestFile } from "../python/test-files.ts";
import { oneForEachCause } from "../rules/shared/causes.ts";
import type { Fix, RuleContext } from "../rules/shared/rule.ts";
import type { Sign } from "../session/signs.ts";
import { isSqlFile } from "../syntax/python/cells.ts";
import type { Table } from "../tables/catalog/table.ts";
import type { Progress, Purpose, Severity } from "./api.ts";
import {
  type Checked,
  checkAcrossJobs,
  contextOf,
  findingsQuery,
  fixesQuery,
  type RuleFinding,
  summariesQuery,
} from "./checks.ts";
import type { Document } from "./document.ts";
import { importHeadQuery } from "./imports.ts";
import { type Index, Indexer, type Standing } from "./indexer.ts";
import type { Inputs } from "./inputs.ts";
import { Memos } from "./memos.ts";
import { faultMessage } from "./problems.ts";
import type { Database } from "./queries.ts";
import { INPUTS, type Round } from "./reads.ts";
import { type Run, runQuery } from "./run.ts";
import { limitProblem, type SpanProblem } from "./skipped.ts";
import { isSuppressed } from "./suppression.ts";

/** The findings of one rule at one place, one for each call that leads there. The first is the one to show. */
export type Report = readonly [RuleFinding, ...RuleFinding[]];

export const SEVERITIES: readonly Severity[] = ["error", "warning", "info", "hint"];

/** Facts up to this size wait to be checked until every table is known. */
const UNCHECKED_BYTES = 12_000_000;

export function severityOf(finding: RuleFinding): Severity {
  return finding.severity ?? finding.rule.severity;
}

export function emptyMemos(): Memos<Round> {
  const queries = [...INPUTS, importHeadQuery, runQuery, findingsQuery, fixesQuery, summariesQuery];
  return new Memos(new Map(queries.map((query) => [query.name, query])));
}

/** One version of the workspace. Every answer is final: it does whatever work is still missing. */
export class Analysis {
  readonly memos: Memos<Round>;
  readonly indexing = shared(() => this.#index());
  readonly #checkingAcrossJobs = shared(() => this.#checkAcrossJobs());
  readonly #reports = new Map<string, Report[]>();
  readonly #faults = new Map<string, SpanProblem>();
  /** Its own, once it has one. */
  #indexed: Database<Round> | undefined;
  #runsDone = 0;
  #bytesMade = 0;

  constructor(
    readonly inputs: Inputs,
    /** Its results are reused. */
    earlier: Analysis | Memos<Round>,
    /** Whether a file's findings are sure to be asked for. */
    private readonly isWanted = (_file: string) => false,
  ) {
    this.memos = (earlier instanceof Analysis ? earlier.memos : earlier).fork((file) => inputs.documents.has(file));
    this.#indexed = earlier instanceof Analysis ? earlier.#indexed : undefined;
  }

  /** What the workspace would be with other versions of some files. Only what depends on them is done again. */
  withDocuments(changed: Iterable<Document>): Analysis {
    return new Analysis(this.inputs.withDocuments(changed), this);
  }

  /** What the workspace would be if config also declared these tables. What they state wins over the code. */
  withTables(tables: readonly Table[]): Analysis {
    const { config } = this.inputs;
    return new Analysis(this.inputs.withConfig({ ...config, tables: [...config.tables, ...tables] }), this.memos);
  }

  get index(): Index {
    return finish(this.indexing());
  }

  get progress(): Progress {
    const total = this.inputs.documents.size;
    return { done: Math.min(this.#runsDone, total), total };
  }

  /** The file's own run, then those that call into it. */
  runsReaching(file: string): readonly Run[] {
    return this.index.reaching.get(file) ?? [];
  }

  /** Those of `runsReaching` that have something to show in the file. Asking the others for facts may run them again. */
  runsWithFactsIn(file: string): Run[] {
    const runs = this.runsReaching(file).filter(({ outline }) => outline.filesWithFacts.includes(file));
    // A SQL file that a job runs is what that job makes of it, with its variables and its views.
    return isSqlFile(file) && runs.length > 1 ? runs.filter((run) => run.file !== file) : runs;
  }

  /** Frees the facts of earlier rounds, earlier versions and trials. */
  releaseOtherRuns(): void {
    const own = new Set<object>(this.index.runs.values());
    const { held } = this.memos;
    for (const owner of [...held.keys()].filter((each) => !own.has(each))) held.delete(owner);
  }

  productionRuns(): Run[] {
    return [...this.index.runs.values()].filter(({ file }) => this.inputs.isProduction(file));
  }

  /** The results of all checks that can find something in a file. */
  *checking(file: string): Work<Checked[]> {
    const { database } = yield* this.indexing();
    const checks: Checked[] = [];
    for (const run of this.runsReaching(file))
      if (!run.outline.isEmpty) checks.push(yield* database.get(findingsQuery, run.file));
    return [...checks, yield* this.#checkingAcrossJobs()];
  }

  /** Suppressed ones included. */
  findings(file: string): RuleFinding[] {
    const isTest = isTestFile(file, this.inputs.config.root);
    // A test's session often comes from a fixture in another file.
    const setters = () => (isTest ? [...this.index.runs.values()] : this.productionRuns());
    const isShown = (sign: Sign) => setters().some(({ outline }) => outline.signs.includes(sign));
    // Advice is about jobs, and a test's few rows gain nothing from it.
    const levels = isTest ? SEVERITIES.slice(0, 2) : SEVERITIES;
    const holds = (finding: RuleFinding): boolean =>
      finding.span.file === file && levels.includes(severityOf(finding)) && !finding.unless?.some(isShown);
    return finish(this.checking(file)).flatMap(({ findings }) => findings.filter(holds));
  }

  reports(file: string): Report[] {
    return remember(this.#reports, file, () => {
      const sorted = this.findings(file)
        .filter((finding) => !this.#isSuppressed(finding))
        .sort(byImportance);
      const shown = oneForEachCause(sorted, ({ rule }) => rule, severityOf);
      return [...groupBy(shown, ({ rule, span }) => rule.name + spanKey(span)).values()].sort(
        ([a], [b]) => a.span.start - b.span.start || (a.rule.name < b.rule.name ? -1 : 1),
      );
    });
  }

  problems(file: string, purpose: Purpose): SpanProblem[] {
    const runs = this.runsReaching(file);
    const sources = [
      ...runs.map(({ outline }) => outline),
      ...(purpose === "findings" ? finish(this.checking(file)) : []),
    ];
    const here = [...sources.flatMap(({ problems }) => problems), ...this.#faults.values()].filter(
      ({ span }) => span.file === file,
    );
    const whole = { file, start: 0, end: 0 };
    if (this.index.unsettled.has(file)) here.push(limitProblem("catalogRounds", whole));
    // What was lost in a helper is lost to this file too, and the helper may not be among the files asked about.
    const lost = runs[0]?.outline.problems.find(({ span, spoilsCaller }) => spoilsCaller && span.file !== file);
    if (lost) {
      const message = `In ${lost.span.file.split("/").at(-1)}, which this file calls: ${lost.message}`;
      here.push({ kind: lost.kind, span: whole, message });
    }
    return uniqueBy(here, ({ span, message }) => spanKey(span) + message);
  }

  reachedLimit(limit: LimitName, span: Span): void {
    this.#faults.set(spanKey(span), limitProblem(limit, span));
  }

  /** Does some planning. If that fails, there is no answer, and the failure is among the file's problems. */
  guarded<T>(span: Span, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.#faults.set(spanKey(span), { kind: "fault", span, message: faultMessage("this call", error) });
      return undefined;
    }
  }

  /** Best first, and not yet verified. */
  proposedFixes({ rule, fixesFrom }: RuleFinding): readonly Fix[] {
    const byRule = fixesFrom && finish(this.index.database.get(fixesQuery, fixesFrom.job));
    const { fixes = [], problems = [] } = (fixesFrom && byRule?.get(rule.name)?.[fixesFrom.index]) ?? {};
    for (const problem of problems) this.#faults.set(spanKey(problem.span), problem);
    return fixes;
  }

  /** A run as the rules see it. */
  contextOf(run: Run): RuleContext {
    const { database } = this.index;
    return contextOf(run, (input, key = "") => database.input(input, key).value);
  }

  source(file: string): string | undefined {
    return this.inputs.documents.get(file)?.source.text;
  }

  *#index(): Work<Index> {
    const index = yield* new Indexer(
      this.inputs,
      this.memos,
      (...found) => this.#observe(...found),
      this.#indexed,
    ).index();
    this.#indexed = index.database;
    return index;
  }

  /** The facts of a large workspace cannot all be kept until its tables are known, so it is checked as it runs. */
  *#observe(run: Run, database: Database<Round>, standing: Standing): Work {
    this.#runsDone++;
    this.#bytesMade += run.bytesHeld;
    const mayWait = standing === "unsettled" && this.memos.hasRoom;
    if (!mayWait && this.#bytesMade > UNCHECKED_BYTES && run.bytesHeld > 0 && run.files.some(this.isWanted)) {
      if (standing !== "stale") {
        const { findings } = yield* database.get(findingsQuery, run.file);
        if (findings.some(({ fixesFrom }) => fixesFrom)) yield* database.get(fixesQuery, run.file);
        if (this.inputs.isProduction(run.file)) yield* database.get(summariesQuery, run.file);
      }
      run.release();
    }
    yield;
  }

  *#checkAcrossJobs(): Work<Checked> {
    const { database } = yield* this.indexing();
    const jobs = [];
    for (const { file, outline } of this.productionRuns())
      if (!outline.isEmpty) jobs.push(yield* database.get(summariesQuery, file));
    return checkAcrossJobs(jobs, this.inputs.config);
  }

  /** A comment on the call that makes a finding true suppresses it for that call. */
  #isSuppressed({ rule, span, calls = [] }: RuleFinding): boolean {
    return [span, ...calls].some(({ file, start }: Span) => {
      const document = this.inputs.documents.get(file);
      return document !== undefined && isSuppressed(document, start, rule.name);
    });
  }
}

/** The most severe first. A finding that holds whoever calls comes before those that need a call. */
function byImportance(a: RuleFinding, b: RuleFinding): number {
  const rank = (finding: RuleFinding): number => SEVERITIES.indexOf(severityOf(finding));
  return rank(a) - rank(b) || Math.sign(a.calls?.length ?? 0) - Math.sign(b.calls?.length ?? 0);
}
