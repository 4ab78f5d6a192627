// Applies the rules to runs. A fault in one rule is reported, and the others go on.
import { RULES } from "../rules/index.ts";
import type { Finding, Fix, Rule, RuleContext } from "../rules/shared/rule.ts";
import { withGuessesTold } from "./guesses.ts";
import { faultMessage } from "./problems.ts";
import type { Derived, Input, Reader } from "./queries.ts";
import * as reads from "./reads.ts";
import { type Run, runQuery, runWithout } from "./run.ts";
import type { SpanProblem } from "./skipped.ts";

/** Plain data but for its rule. It lacks its fixes, which would keep plans alive. */
export interface RuleFinding extends Omit<Finding, "fixes"> {
  readonly rule: Rule;
  /** If it has fixes: the file whose run it was found in, and its place among the rule's findings there. */
  readonly fixesFrom?: { readonly job: string; readonly index: number };
}

export interface Checked {
  readonly findings: readonly RuleFinding[];
  readonly problems: readonly SpanProblem[];
}

interface Proposed {
  readonly fixes: readonly Fix[];
  readonly problems: readonly SpanProblem[];
}

/** What the rules that look across jobs keep of one job, by rule. */
interface Summaries {
  readonly byRule: ReadonlyMap<string, unknown>;
  readonly problems: readonly SpanProblem[];
}

export type Ask = <V>(input: Input<reads.Round, V>, key?: string) => V;

export function contextOf(run: Run, ask: Ask): RuleContext {
  const { thresholds } = ask(reads.ruleConfig);
  return {
    get facts() {
      return run.facts;
    },
    version: ask(reads.settings, run.file).settings.version,
    platform: ask(reads.platform, run.file),
    get measured() {
      return ask(reads.measuredJob, run.file);
    },
    thresholds,
    plan: (query) => run.plan(query),
    source: (file) => ask(reads.document, file)?.source.text,
    isTableNameTaken: (name) => ask(reads.isTableNameTaken, name),
  };
}

/** A job with its facts at hand, and the rules that are turned on. */
function* open(reader: Reader<reads.Round>, file: string) {
  const run = yield* reader.derive(runQuery, file);
  yield* run.loadFacts();
  const context = contextOf(run, (input, key) => reader.get(input, key));
  return { context, rules: rulesOn(reader.get(reads.ruleConfig)) };
}

function rulesOn({ levels }: reads.RuleConfig): Rule[] {
  return RULES.filter(({ name }) => levels[name] !== "off");
}

/** Returns the fault, if there is one. */
function attempt(rule: Rule, file: string, work: () => unknown): SpanProblem[] {
  try {
    work();
    return [];
  } catch (error) {
    return [{ kind: "fault", span: { file, start: 0, end: 0 }, message: faultMessage(`the rule ${rule.name}`, error) }];
  }
}

/** A run with no more queries than this is checked without a pause. */
const QUERIES_IN_ONE_GO = 10;

/** What the rules find in one file's run, in whichever file. */
export const findingsQuery: Derived<reads.Round, Checked> = {
  name: "findings",
  *compute(reader, job) {
    const { context, rules } = yield* open(reader, job);
    const findings: RuleFinding[] = [];
    const problems: SpanProblem[] = [];
    for (const rule of rules) {
      const check = (): void => {
        let index = 0;
        for (const { fixes, ...finding } of rule.check?.(context) ?? []) {
          findings.push({ ...finding, rule, fixesFrom: fixes && { job, index } });
          index++;
        }
      };
      problems.push(...attempt(rule, job, check));
      if (context.facts.queries.length > QUERIES_IN_ONE_GO) yield;
    }
    const told = yield* withGuessesTold(findings, context.facts.guesses, function* (kinds, fired) {
      const run = yield* runWithout(kinds, reader, job);
      const without = contextOf(run, (input, key) => reader.get(input, key));
      const found: RuleFinding[] = [];
      for (const rule of fired)
        attempt(rule, job, () => found.push(...Array.from(rule.check?.(without) ?? [], (each) => ({ ...each, rule }))));
      run.release();
      return found;
    });
    return { findings: told, problems };
  },
  stored: {
    save: ({ findings, problems }) => ({
      findings: findings.map((finding) => ({ ...finding, rule: { name: finding.rule.name } })),
      problems,
    }),
    load(saved) {
      const { findings, problems } = saved as Checked;
      const named = (finding: RuleFinding) => RULES.find(({ name }) => name === finding.rule.name) ?? finding.rule;
      return { findings: findings.map((finding) => ({ ...finding, rule: named(finding) })), problems };
    },
  },
};

/** By rule, the fixes that each of its findings in one file's run proposes. */
export const fixesQuery: Derived<reads.Round, ReadonlyMap<string, readonly Proposed[]>> = {
  name: "fixes",
  *compute(reader, job) {
    const { findings } = yield* reader.derive(findingsQuery, job);
    const { context } = yield* open(reader, job);
    const byRule = new Map<string, Proposed[]>();
    for (const rule of new Set(findings.flatMap(({ rule, fixesFrom }) => (fixesFrom ? [rule] : [])))) {
      const proposed: Proposed[] = [];
      byRule.set(rule.name, proposed);
      // A fault in the check itself is among the problems of the findings.
      attempt(rule, job, () => {
        for (const finding of rule.check?.(context) ?? []) {
          const fixes: Fix[] = [];
          proposed.push({
            fixes,
            problems: attempt(rule, finding.span.file, () => fixes.push(...(finding.fixes?.() ?? []))),
          });
        }
      });
    }
    return byRule;
  },
};

export const summariesQuery: Derived<reads.Round, Summaries> = {
  name: "summaries",
  *compute(reader, job) {
    const { context, rules } = yield* open(reader, job);
    const byRule = new Map<string, unknown>();
    const problems = rules.flatMap((rule) =>
      attempt(rule, job, () => rule.acrossJobs && byRule.set(rule.name, rule.acrossJobs.summarise(context))),
    );
    yield;
    return { byRule, problems };
  },
};

export function checkAcrossJobs(jobs: readonly Summaries[], config: reads.RuleConfig & { root: string }): Checked {
  const findings: RuleFinding[] = [];
  const faults = rulesOn(config).flatMap((rule) =>
    attempt(rule, config.root, () => {
      if (!rule.acrossJobs) return;
      const summaries = jobs.filter(({ byRule }) => byRule.has(rule.name)).map(({ byRule }) => byRule.get(rule.name));
      for (const finding of rule.acrossJobs.check(summaries)) findings.push({ ...finding, rule });
    }),
  );
  return { findings, problems: [...jobs.flatMap(({ problems }) => problems), ...faults] };
}
