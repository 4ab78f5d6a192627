import { asWritten } from "../engine/diagnostics.ts";
import type { Problem } from "../engine/api.ts";
import { isFailure } from "../engine/problems.ts";
import { Baseline, isSerious, type Marked, marked } from "../features/diff/known-findings.ts";
import { ruleHelp } from "../features/rule-help.ts";
import { saveSources } from "../host/sources.ts";
import { commitInHand, hideInherited, saveBaselines } from "./baseline.ts";
import { findingsIn } from "./findings.ts";
import { githubAnnotations } from "./formats/github.ts";
import { gitlabReport } from "./formats/gitlab.ts";
import { diagnosticJson, problemJson } from "./formats/json.ts";
import { sarifLog } from "./formats/sarif.ts";
import { type Checked, type Fixing, hiddenIn, statistics, summary } from "./formats/summary.ts";
import { diagnosticText } from "./formats/text.ts";
import {
  index,
  openTargets,
  overridesOf,
  problemsOf,
  type ReportOptions,
  type Target,
  tellProblems,
} from "./targets.ts";
import { CommandError, counted, EXIT, print, printJson, tell, withProgress } from "./terminal.ts";

export interface CheckOptions extends ReportOptions {
  readonly fix?: boolean;
  readonly unsafeFixes?: boolean;
  readonly diff?: boolean;
  readonly select?: readonly string[];
  readonly ignore?: readonly string[];
  readonly exitZero?: boolean;
  readonly statistics?: boolean;
  readonly unusedIgnores?: boolean;
  readonly writeBaseline?: boolean;
  readonly pruneBaseline?: boolean;
  /** False to report the baseline's findings too. */
  readonly baseline?: boolean;
  readonly preCommit?: boolean;
}

type Result = Checked & { readonly findings: readonly Marked[] };

const NOT_FIXED: Fixing = { fixed: 0, rewritten: [], problems: [] };

export async function check(paths: readonly string[], options: CheckOptions): Promise<number> {
  const isSelected = selection(options);
  const commit = options.preCommit ? await commitInHand() : undefined;
  const targets = await openTargets(paths.length > 0 ? paths : ["."], options, "findings", commit?.untracked);
  if (options.writeBaseline || options.pruneBaseline) return saveBaselines(targets, options.pruneBaseline === true);
  if (options.baseline === false) for (const { project } of targets) project.workspace.baseline = new Baseline();
  if (commit) await hideInherited(targets, commit, options, overridesOf(options));
  const fixes: Fixes = { unsafe: options.unsafeFixes === true, isSelected };
  if (options.diff) return preview(targets, fixes, options);
  const fixing = options.fix ? await fixTargets(targets, fixes) : NOT_FIXED;
  const results = targets.map((target) => checkTarget(target, isSelected, options));
  const problems = [...results.flatMap((result) => result.problems), ...fixing.problems];

  printFindings(results, problems, fixing, options);
  tellProblems(problems);
  if (options.format === "text") print(...summary(results, fixing, options));
  return exitCode(
    problems,
    results.some(({ findings }) => findings.some(isSerious)),
    options,
  );
}

function exitCode(problems: readonly Problem[], hasFindings: boolean, { exitZero }: CheckOptions): number {
  if (problems.some(isFailure)) return EXIT.failed;
  return hasFindings && !exitZero ? EXIT.findings : EXIT.clean;
}

function selection({ select, ignore = [] }: CheckOptions): Fixes["isSelected"] {
  const namesIn = (lists: readonly string[]): string[] =>
    lists.flatMap((list) => list.split(",")).map((name) => name.trim());
  const [selected, ignored] = [select && namesIn(select), namesIn(ignore)];
  const unknown = [...(selected ?? []), ...ignored].find((name) => !ruleHelp(name));
  if (unknown !== undefined) throw new CommandError(`no rule is named "${unknown}"; \`shufflelens rule\` lists them`);
  return (rule) => (selected?.includes(rule) ?? true) && !ignored.includes(rule);
}

function printFindings(
  results: readonly Result[],
  problems: readonly Problem[],
  { fixed }: Fixing,
  options: CheckOptions,
): void {
  const findings = results.flatMap((result) => result.findings);
  const diagnostics = findings.map(({ diagnostic }) => diagnostic);
  if (options.format === "json") {
    printJson({
      diagnostics: diagnostics.map(diagnosticJson),
      problems: problems.map(problemJson),
      fixed,
      hidden: hiddenIn(results) || undefined,
      statistics: options.statistics && statistics(diagnostics),
      spark: results[0]?.project.workspace.sparkVersion(),
    });
  } else if (options.format === "sarif") printJson(sarifLog(findings, problems));
  else if (options.format === "gitlab") printJson(gitlabReport(findings));
  else if (options.format === "github") for (const line of githubAnnotations(diagnostics, problems)) print(line);
  else if (options.statistics) {
    for (const { rule, severity, count } of statistics(diagnostics))
      print(`${String(count).padStart(5)}  ${severity.padEnd(7)}  ${rule}`);
  } else {
    for (const { project, diagnostics: found } of results) {
      for (const item of found) print(diagnosticText(item, project.workspace.content(item.location.file)));
    }
  }
}

interface Fixes {
  readonly unsafe: boolean;
  readonly isSelected: (rule: string) => boolean;
}

/** Saves the fixes of every workspace, or of none. */
async function fixTargets(targets: readonly Target[], fixes: Fixes): Promise<Fixing> {
  const outcomes = targets.map(({ project: { workspace }, files }) => {
    const { fixed, contents } = workspace.fixAll(files, fixes);
    const rewrites = Array.from(contents, ([file, after]) => ({ file, before: workspace.content(file) ?? "", after }));
    return { fixed, rewrites };
  });
  const rewrites = outcomes.flatMap((outcome) => outcome.rewrites);
  const problems = saveSources(rewrites);
  const rewritten = rewrites.map(({ file }) => file);
  for (const { project } of targets) await project.changedOnDisk(rewritten);
  if (problems.length > 0) return { ...NOT_FIXED, problems };
  return { fixed: outcomes.reduce((sum, { fixed }) => sum + fixed, 0), rewritten, problems };
}

function checkTarget(target: Target, isSelected: Fixes["isSelected"], { unusedIgnores }: CheckOptions): Result {
  const { project, files, launchers = [] } = target;
  index(project);
  withProgress("Checking", (report) => {
    for (const [done, file] of files.entries())
      for (const _ of project.workspace.checking(file)) report({ done, total: files.length });
  });
  const { workspace } = project;
  const selected = findingsIn(workspace, [...files, ...launchers]).filter(({ rule }) => isSelected(rule));
  const fresh = selected.filter(({ isKnown }) => !isKnown);
  const unused = unusedIgnores
    ? files.flatMap((file) => marked(workspace.unusedIgnores(file), workspace.content(file)))
    : [];
  const placed = fresh.map((each) => ({
    ...each,
    file: each.diagnostic.written?.file ?? each.file,
    diagnostic: asWritten(each.diagnostic),
  }));
  const findings = [...placed, ...unused];
  const diagnostics = findings.map(({ diagnostic }) => diagnostic);
  return {
    project,
    files,
    findings,
    diagnostics,
    hidden: selected.length - fresh.length,
    problems: problemsOf(target, "findings"),
  };
}

/** As with `diff`, the exit code is 1 when there is something to change. */
async function preview(targets: readonly Target[], fixes: Fixes, options: CheckOptions): Promise<number> {
  const { patchText } = await import("./formats/patch.ts");
  let fixed = 0;
  for (const { project, files } of targets) {
    const outcome = project.workspace.fixAll(files, fixes);
    for (const [file, content] of outcome.contents) {
      process.stdout.write(patchText(file, project.workspace.content(file) ?? "", content));
    }
    fixed += outcome.fixed;
  }
  const problems = targets.flatMap((target) => problemsOf(target, "findings"));
  tellProblems(problems);
  const more = fixes.unsafe ? "" : " --unsafe-fixes adds the fixes that change what is stored.";
  tell("note", fixed > 0 ? `Would fix ${counted(fixed, "finding")}.` : `Nothing to fix.${more}`);
  return exitCode(problems, fixed > 0, options);
}
