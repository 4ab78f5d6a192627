// Applies the rules to runs. A fault in one rule is reported, and the others go on.
import { LIMITS, type LimitName } from "../base/limits.ts";
import type { Span } from "../base/span.ts";
import type { Skipped } from "../interpreter/facts.ts";
import { RULES } from "../rules/index.ts";
import type { Finding, Rule, RuleContext } from "../rules/rule.ts";
import { formatNumber } from "../storage/bounds.ts";
import type { Problem } from "./api.ts";
import { remember } from "./collections.ts";
import type { Config } from "./config.ts";
import { faultMessage } from "./problems.ts";
import type { Run } from "./run.ts";

export interface RuleFinding extends Finding {
  readonly rule: Rule;
}

/** A problem, before its place is turned into lines. */
export interface Mishap {
  readonly kind: Problem["kind"];
  readonly span: Span;
  readonly message: string;
  /** It is worth telling in the file whose run met it, too. */
  readonly spoilsCaller?: boolean;
}

export interface Checked {
  readonly findings: readonly RuleFinding[];
  readonly mishaps: readonly Mishap[];
}

/** What a fix may ask of the workspace. */
export type FixSources = Pick<RuleContext, "source" | "isTableNameTaken">;

/** A finding outlives the version of the workspace that it was made in, so its fixes ask whichever one is in use. */
let asking: FixSources | undefined;

export function withSources<T>(sources: FixSources, work: () => T): T {
  const outer = asking;
  asking = sources;
  try {
    return work();
  } finally {
    asking = outer;
  }
}

const contexts = new WeakMap<Run, RuleContext>();
const checked = new WeakMap<Run, Checked>();

/** The same object for as long as the run stands, so a workspace rule can keep its summary of it in a `WeakMap`. */
export function contextOf(run: Run, { spark, thresholds }: Config): RuleContext {
  return remember(contexts, run, () => ({
    get facts() {
      return run.facts;
    },
    version: spark.version,
    thresholds,
    plan: (query) => run.plan(query),
    source: (file) => asking?.source(file),
    isTableNameTaken: (name) => asking?.isTableNameTaken(name) ?? true,
  }));
}

export function checkRun(run: Run, config: Config): Checked {
  return remember(checked, run, () => {
    const { facts } = run;
    const isEmpty = Object.values(facts).every((list) => !Array.isArray(list) || list.length === 0);
    if (isEmpty) return { findings: [], mishaps: [] };
    const context = contextOf(run, config);
    return applyRules(config, run.file, (rule) => rule.check?.(context));
  });
}

export function checkTogether(runs: readonly Run[], config: Config): Checked {
  const all = runs.map((run) => contextOf(run, config));
  return applyRules(config, config.root, (rule) => rule.checkWorkspace?.(all));
}

function applyRules(config: Config, file: string, check: (rule: Rule) => Iterable<Finding> | undefined): Checked {
  const findings: RuleFinding[] = [];
  const mishaps: Mishap[] = [];
  for (const rule of RULES) {
    if (config.levels[rule.name] === "off") continue;
    try {
      for (const finding of check(rule) ?? []) findings.push({ ...finding, rule });
    } catch (error) {
      mishaps.push({
        kind: "fault",
        span: { file, start: 0, end: 0 },
        message: faultMessage(`the rule ${rule.name}`, error),
      });
    }
  }
  return { findings, mishaps };
}

const LIMIT_MESSAGES: Partial<Record<LimitName, (limit: string) => string>> = {
  nesting: (limit) => `Skipped code that is nested more than ${limit} levels deep.`,
  callDepth: (limit) => `Did not follow a call that is more than ${limit} calls deep.`,
  loopIterations: (limit) => `Did not follow a loop of more than ${limit} iterations one by one.`,
  steps: (limit) => `Skipped the rest of the file after ${limit} statements and calls.`,
  planNodes: (limit) => `The plan has more than ${limit} operators, so its earlier part is left out.`,
  planDepth: (limit) => `The plan is more than ${limit} operators deep, so its earlier part is left out.`,
  constantLength: (limit) => `Did not compute a value of more than ${limit} characters or items.`,
  sqlLength: (limit) => `Skipped SQL of more than ${limit} characters.`,
  catalogRounds: (limit) =>
    `Columns and sizes are carried through ${limit} jobs in a row, so some here may be missing.`,
};

export function limitMishap(name: LimitName, span: Span): Mishap {
  const limit = formatNumber(LIMITS[name]);
  return {
    kind: "limit",
    span,
    message: LIMIT_MESSAGES[name]?.(limit) ?? `Skipped: past the limit ${name} (${limit}).`,
  };
}

export function skippedIn(run: Run): Mishap[] {
  return run.skipped.map(skippedMishap);
}

function skippedMishap(skipped: Skipped): Mishap {
  const { span } = skipped;
  if (skipped.cause === "limit")
    return { ...limitMishap(skipped.limit, span), spoilsCaller: skipped.limit === "steps" };
  if (skipped.cause === "syntax")
    return { kind: "syntax", span, message: "Skipped a statement that is not valid Python." };
  return { kind: "fault", span, message: faultMessage("this statement", skipped.error), spoilsCaller: true };
}
