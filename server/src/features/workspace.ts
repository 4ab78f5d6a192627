import { formatNumber } from "../base/bounds.ts";
import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { Work } from "../base/work.ts";
import { Analysis, emptyMemos, type Report } from "../engine/analysis.ts";
import type * as api from "../engine/api.ts";
import type { Config } from "../engine/config.ts";
import { diagnosticOf } from "../engine/diagnostics.ts";
import { type Disk, DiskSnapshot, EMPTY_DISK } from "../engine/disk.ts";
import { Document } from "../engine/document.ts";
import { editAtOffsets, locateEdit } from "../engine/edits.ts";
import { Inputs } from "../engine/inputs.ts";
import type { Memo } from "../engine/memos.ts";
import { lineLocation } from "../engine/problems.ts";
import { suppressionEdit } from "../engine/suppression.ts";
import type { Fix as RuleFix } from "../rules/shared/rule.ts";
import { forgetUnusedLines, loadPythonParser } from "../syntax/python/parser.ts";
import { adviseLayouts } from "./advise/index.ts";
import type { Change } from "./diff/change.ts";
import { changesBetween } from "./diff/changes.ts";
import { Baseline } from "./diff/known-findings.ts";
import { isForSpark } from "./doubtful-sql.ts";
import { filePlan, lensesIn, shufflesIn } from "./explain/overview.ts";
import { planAfter, planAt, plansIn, plansOnLine, reportsOnPlan } from "./explain/plans.ts";
import { definitionsAt, tableSummaries } from "./explain/tables.ts";
import { fixAll } from "./fixes/fix-all.ts";
import { likelyFixes, verifiedFixes } from "./fixes/fixes.ts";
import { hoverAt, inlayHints } from "./hover/hover.ts";
import { type Profile, profileRuns } from "./profile/index.ts";
import type { SparkRun } from "./profile/run.ts";
import { type Reported, reportedIn } from "./reported.ts";
import { unusedIgnores } from "./unused-ignores.ts";
import { missingVariablesAt } from "./variables.ts";

/**
 * The files of one project, and every question about them. Each answer is final, and does the work that it needs.
 * `indexing`, `running` and `checking` do that work a little at a time.
 */
export class Workspace {
  baseline = new Baseline();
  /** Whether a file's findings are sure to be asked for. It changes only the time that they take. */
  isWanted = (_file: string) => false;
  #config: Config;
  #disk: DiskSnapshot;
  readonly #documents = new Map<string, Document>();
  readonly #excluded = new Set<string>();
  readonly #unusable = new Map<string, api.Problem>();
  #memos = emptyMemos();
  #latest: Analysis | undefined;
  #isStale = true;
  readonly #advice = new WeakMap<Analysis, api.Advice[]>();

  private constructor(config: Config, disk: Disk) {
    this.#config = config;
    this.#disk = new DiskSnapshot(disk);
  }

  static async create(config: Config, disk = EMPTY_DISK): Promise<Workspace> {
    await loadPythonParser();
    return new Workspace(config, disk);
  }

  get config(): Config {
    return this.#config;
  }

  configure(config: Config): void {
    this.#config = config;
    this.#isStale = true;
  }

  /** Promises that only these files will be asked about, so that less may be run. */
  focusOn(files: readonly string[], purpose: api.Purpose = "plans"): void {
    const wanted = new Set(purpose === "findings" ? files : []);
    this.isWanted = (file) => wanted.has(file);
    const { inputs } = this.#analysis;
    this.configure({ ...this.#config, skipsTests: !files.some((file) => inputs.isTest(file)) });
  }

  /** An excluded file gets its own findings, and changes those of no other. */
  setFile(file: string, content: api.Content, { isExcluded = false } = {}): void {
    if (isExcluded !== this.#excluded.has(file)) this.#isStale = true;
    if (isExcluded) this.#excluded.add(file);
    else this.#excluded.delete(file);
    if (this.#documents.get(file)?.holds(content)) return;
    const document = new Document(file, content);
    if (document.source.text.length > LIMITS.fileBytes) {
      const message = `Skipped: it has more than ${formatNumber(LIMITS.fileBytes)} characters of code.`;
      return this.setUnusable({ kind: "limit", location: lineLocation(file), message });
    }
    this.#unusable.delete(file);
    this.#documents.set(file, document);
    this.#isStale = true;
  }

  removeFile(file: string): void {
    this.#unusable.delete(file);
    this.#excluded.delete(file);
    if (this.#documents.delete(file)) this.#isStale = true;
  }

  /** Records a file that is part of the workspace but cannot be analysed. */
  setUnusable(problem: api.Problem): void {
    this.removeFile(problem.location.file);
    this.#unusable.set(problem.location.file, problem);
  }

  /** Takes files or folders that have changed, of which the code may have read some as data. */
  changedOnDisk(paths: readonly string[]): void {
    const disk = this.#disk.after(paths);
    if (disk !== this.#disk) this.#isStale = true;
    this.#disk = disk;
  }

  /** Takes the results that `saveResults` gave in an earlier process. */
  loadResults(memos: readonly Memo[]): void {
    this.#memos.load(memos);
  }

  /** Plain data. Nothing if no result is new. */
  saveResults(): Memo[] | undefined {
    return this.#memos.save();
  }

  /** Runs every job. */
  *indexing(): Work {
    yield* this.#onLatest((analysis) => analysis.indexing());
    this.#analysis.releaseOtherRuns();
  }

  /** Does the work behind the diagnostics of a file. */
  checking(file: string): Work {
    return this.#onLatest((analysis) => analysis.checking(file));
  }

  /** Does the work behind a file's hovers and hints, but for planning. */
  running(file: string): Work {
    return this.#onLatest(function* (analysis) {
      yield* analysis.indexing();
      for (const run of analysis.runsWithFactsIn(file)) yield* run.loadFacts();
    });
  }

  /** Frees the plans that checking a file made. They are of use only for its hovers and hints. */
  releasePlans(file: string): void {
    this.#analysis.index.runs.get(file)?.releasePlans();
  }

  progress(): api.Progress {
    return this.#analysis.progress;
  }

  files(): string[] {
    return [...this.#documents.keys(), ...this.#unusable.keys()].sort();
  }

  content(file: string): api.Content | undefined {
    return this.#documents.get(file)?.content;
  }

  /** The sources, with whether each is only open in the editor. */
  documents(): { document: Document; isExcluded: boolean }[] {
    return Array.from(this.#documents, ([file, document]) => ({ document, isExcluded: this.#excluded.has(file) }));
  }

  /** The files that have findings as launchers. They need not be sources. */
  launcherFiles(): string[] {
    return [...new Set(this.#config.launcherFindings.map(({ location }) => location.file))];
  }

  /** That of one job, or of the workspace. */
  sparkVersion(file = ""): api.SparkVersionInfo {
    return (this.#config.jobs.get(file) ?? this.#config).spark;
  }

  /** Those of the baseline are left out. */
  diagnostics(file: string): readonly api.Diagnostic[] {
    return this.findings(file).flatMap(({ diagnostic, isKnown }) => (isKnown ? [] : diagnostic));
  }

  /** Those of the baseline too. */
  findings(file: string): Reported[] {
    return this.#reported(this.#analysis, file);
  }

  unusedIgnores(file: string): api.Diagnostic[] {
    return unusedIgnores(this.#analysis, file);
  }

  /** What kept a file, or a folder, from being checked in full. The root stands for the workspace as a whole. */
  problems(file: string, purpose: api.Purpose = "findings"): api.Problem[] {
    const analysis = this.#analysis;
    const { inputs, index } = analysis;
    const data = new Set([...(index.runs.get(file)?.lookups ?? [])].flatMap((key) => inputs.dataPaths(key, file)));
    return [
      ...this.configProblems().filter(({ location }) => location.file === file),
      ...[...data]
        .flatMap((path) => inputs.disk.dataset(path).problem ?? [])
        .map((problem) => ({ ...problem, location: lineLocation(file) })),
      ...analysis.problems(file, purpose).map(({ kind, span, message, isWarning }) => ({
        kind,
        ...(isWarning && { isWarning }),
        location: inputs.locate(span),
        message,
      })),
    ];
  }

  /** The problems that are known without analysing anything: of config, and of what cannot be read. */
  configProblems(): api.Problem[] {
    return [...this.#config.problems, ...this.#config.warnings, ...this.#unusable.values()];
  }

  /** The kinds of fix that a diagnostic's rule proposes. Cheap, since none is verified. */
  fixKinds(diagnostic: api.Diagnostic): readonly RuleFix["kind"][] {
    const [finding] = this.#reportOf(diagnostic) ?? [];
    return finding ? likelyFixes(this.#analysis, finding).map(({ kind }) => kind) : [];
  }

  /** The verified fixes, best first, then the comments that suppress it. */
  fixes(diagnostic: api.Diagnostic): api.Fix[] {
    const analysis = this.#analysis;
    const [finding] = this.#reportOf(diagnostic) ?? [];
    const document = this.#documents.get(diagnostic.location.file);
    if (!finding || !document) return [];
    const { rule } = diagnostic;
    const verified = verifiedFixes(analysis, finding);
    const comments = (["ignore", "ignore-file"] as const).flatMap((directive) => {
      const edit = suppressionEdit(document, finding.span.start, rule, directive);
      const title = `Ignore ${rule} in this ${directive === "ignore" ? "statement" : "file"}`;
      return edit ? [{ title, kind: "suppress" as const, edits: [edit] }] : [];
    });
    return [...verified, ...comments].map(({ title, kind, edits }) => ({
      title,
      kind,
      edits: edits.map((edit) => locateEdit(edit, analysis.inputs)),
      diagnostic,
    }));
  }

  /** Changes nothing in the workspace. A fix for one of `files` may edit another file. */
  fixAll(
    files: readonly string[],
    options: { unsafe: boolean; isSelected?: (rule: string) => boolean },
  ): api.FixOutcome {
    const { unsafe, isSelected = () => true } = options;
    return fixAll(this.#analysis, files, unsafe, (analysis, file) =>
      this.#reported(analysis, file).flatMap(({ report, rule, isKnown }) =>
        report && !isKnown && isSelected(rule) ? [report] : [],
      ),
    );
  }

  hover(place: api.Place): api.Hover | undefined {
    return this.#at(place, hoverAt);
  }

  plans(file: string): api.Plan[] {
    return plansIn(this.#analysis, file);
  }

  shuffles(file: string): api.FileShuffle[] {
    return shufflesIn(this.#analysis, file);
  }

  filePlan(file: string): api.FilePlan {
    return filePlan(this.#analysis, file);
  }

  lenses(file: string): api.Lens[] {
    return lensesIn(this.#analysis, file);
  }

  /** The plans of the calls on a line or, if it has none, of the statement that it is part of. */
  plansOnLine(place: api.Place): api.Plan[] {
    return this.#at(place, plansOnLine) ?? [];
  }

  planAt(place: api.Place): api.Plan | undefined {
    return this.#at(place, planAt);
  }

  /** The plan at a place as it would be after some edits. */
  planAfter(place: api.Place, edits: readonly api.Edit[]): api.Plan | undefined {
    const inOffsets = edits.map((edit) => editAtOffsets(edit, this.#analysis.inputs));
    return this.#at(place, (analysis, file, offset) => planAfter(analysis, file, offset, inOffsets));
  }

  /** The fixes that change the plan at a place, of the findings in the statements that the plan comes from. */
  fixesForPlan(place: api.Place): api.Fix[] {
    const analysis = this.#analysis;
    const plan = this.planAt(place);
    if (!plan) return [];
    const shape = ({ text }: api.Plan): string => text.replace(/#\d+|plan_id=\d+/g, "");
    return reportsOnPlan(analysis, plan)
      .flatMap((report) => this.fixes(diagnosticOf(report, analysis.inputs)))
      .filter(({ kind, edits }) => kind !== "suppress" && shape(this.planAfter(place, edits) ?? plan) !== shape(plan));
  }

  /** With a location, those of the statements that reach into it. */
  inlayHints(file: string, within?: Omit<api.Location, "file">): api.InlayHint[] {
    const analysis = this.#analysis;
    return inlayHints(
      analysis,
      file,
      within && editAtOffsets({ location: { ...within, file }, text: "" }, analysis.inputs).span,
    );
  }

  /** The names under `[variables]` that would give the table or path at a place. */
  missingVariables(place: api.Place): string[] {
    return this.#at(place, missingVariablesAt)?.map(({ name }) => name) ?? [];
  }

  definitions(place: api.Place): api.Location[] {
    return this.#at(place, definitionsAt) ?? [];
  }

  tables(): api.TableSummary[] {
    return tableSummaries(this.#analysis);
  }

  advice(): api.Advice[] {
    const analysis = this.#analysis;
    return remember(this.#advice, analysis, () => adviseLayouts(analysis));
  }

  /** Puts the shuffles of runs on their lines. Changes nothing in the workspace. */
  profile(runs: readonly SparkRun[]): Profile {
    return profileRuns(this.#analysis, runs);
  }

  /** How the plans differ between two copies of a folder. Each is given as its workspaces, the outermost first. */
  static planChanges(older: readonly Workspace[], newer: readonly Workspace[]): Change[] {
    const analysisOf = (workspace: Workspace): Analysis => workspace.#analysis;
    return changesBetween(older.map(analysisOf), newer.map(analysisOf));
  }

  get #analysis(): Analysis {
    if (this.#isStale || !this.#latest) {
      const [documents, excluded] = [new Map(this.#documents), new Set(this.#excluded)];
      const inputs = new Inputs(this.#config, documents, this.#disk, excluded, this.#latest?.inputs);
      this.#latest = new Analysis(inputs, this.#latest ?? this.#memos, (file) => this.isWanted(file));
      this.#memos = this.#latest.memos;
      this.#isStale = false;
      forgetUnusedLines();
    }
    return this.#latest;
  }

  /** Drops the work and starts it again whenever the files change meanwhile. */
  *#onLatest(start: (analysis: Analysis) => Work<unknown>): Work {
    for (let analysis; analysis !== this.#analysis;) {
      analysis = this.#analysis;
      for (const _ of start(analysis)) {
        yield;
        if (analysis !== this.#analysis) break;
      }
    }
  }

  #at<T>(place: api.Place, answer: (analysis: Analysis, file: string, offset: number) => T): T | undefined {
    const offset = this.#documents.get(place.file)?.offsetOf(place);
    return offset === undefined ? undefined : answer(this.#analysis, place.file, offset);
  }

  #reported(analysis: Analysis, file: string): Reported[] {
    return reportedIn(analysis, file, isForSpark(analysis, file) ? analysis.reports(file) : [], this.baseline);
  }

  #reportOf({ rule, location }: api.Diagnostic): Report | undefined {
    const analysis = this.#analysis;
    const { span } = editAtOffsets({ location, text: "" }, analysis.inputs);
    return analysis
      .reports(location.file)
      .find(
        ([finding]) => finding.rule.name === rule && finding.span.start === span.start && finding.span.end === span.end,
      );
  }
}
