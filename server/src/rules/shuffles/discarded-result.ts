import { groupBy } from "../../base/collections.ts";
import type { Span } from "../../base/span.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { inOneCall, stepAt } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Discarded, Facts, Step, StepKind } from "../../session/facts.ts";
import { canRebind, unreadVariable } from "../edits/python-blocks.ts";
import { insertAt, textOf } from "../edits/python-edits.ts";
import { at, fixOf, holds, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";

const UNCHANGED: Partial<Record<StepKind, string>> = {
  repartition: "keeps its partitions",
  coalesce: "keeps its partitions",
  sort: "stays unsorted",
  hint: "gets no hint",
};

export const discardedResult: Rule = {
  name: "discarded-result",
  severity: "warning",
  docs: {
    what: "The result of `repartition`, `coalesce`, a sort or a hint is thrown away, or a hinted frame is never used.",
    why: "A DataFrame never changes. These methods return a new one, so a statement that does not keep it has no effect at all.",
    wrong: `trips = spark.read.parquet("/data/trips")
trips.repartition(64)
trips.write.parquet("/data/out")`,
    right: `trips = spark.read.parquet("/data/trips")
trips = trips.repartition(64)
trips.write.parquet("/data/out")`,
    ignore: "In a test that only checks whether the call raises.",
  },
  *check(context) {
    const byVariable = groupBy(context.facts.discarded, ({ variable }) => variable?.value);
    for (const discarded of context.facts.discarded) {
      const { call, plan, displayed } = discarded;
      const variable = discarded.variable ?? hintedVariable(context, discarded);
      const step = lostStep(context.facts, discarded, plan);
      if (!step?.call) continue;
      const isDirect =
        variable !== undefined && (step.call.name === "broadcast" || step.call.receiver?.end === variable.span.end);
      // The end of a cell shows its frame. Only a plain `df.repartition(8)` there looks like an attempt to change `df`.
      if (displayed && (!isDirect || step.kind === "sort" || step.origin !== call.origin)) continue;
      // Lines in a row that each throw away a frame made from one variable are there to be pasted into a shell.
      const follows = ({ call: other }: Discarded): boolean => isNextTo(context, call.statement, other.statement);
      const isTried = variable !== undefined && (byVariable.get(variable.value) ?? []).some(follows);
      const effect = variable ? `\`${variable.value}\` ${UNCHANGED[step.kind]}` : "the statement does nothing";
      yield {
        ...at(step.origin),
        severity: isTried ? "hint" : displayed ? "info" : undefined,
        message: `${step.call.name} returns a new frame, which is thrown away, so ${effect}. Assign the result.`,
        fixes: () => assign(context, { ...discarded, variable }),
      };
    }
    for (const step of context.facts.steps) if (step.kind === "hint") yield* unusedHint(context, step);
  },
};

function isNextTo(context: RuleContext, a: Span, b: Span): boolean {
  const [first, second] = a.start < b.start ? [a, b] : [b, a];
  if (a.file !== b.file || a.start === b.start || second.start - first.end > 2) return false;
  return /(?:^|\n)$/.test(textOf(context, { ...first, start: Math.max(0, first.start - 1), end: first.start }));
}

/** A hinted frame is kept in a variable that nothing reads, and a later join takes the frame without the hint. */
function* unusedHint(context: RuleContext, { plan, call, origin }: Step): Iterable<Finding> {
  const { queries, steps } = context.facts;
  if (plan.kind !== "hint" || !call || !queries.some((query) => query.kind === "unconsumed" && query.plan === plan))
    return;
  const name = unreadVariable(context, call.statement);
  const bare = call.name === "broadcast" ? call.args[0]?.span : call.receiver;
  if (!name || !bare) return;
  for (const join of steps) {
    if (join.kind !== "join" || !join.call || !inOneCall(origin, join.origin)) continue;
    const sides = [join.call.args[0]?.span, join.call.receiver].filter((span) => span !== undefined);
    const side = sides.find(
      (span) => span.start >= call.statement.end && textOf(context, span) === textOf(context, bare),
    );
    const joined = join.plan.kind === "project" ? join.plan.children[0] : join.plan;
    if (!side || !joined.children.some((input) => input === plan.children[0])) continue;
    yield {
      ...at(origin),
      message: `${quoted(name)} has the hint, but nothing uses it: the join takes ${quoted(textOf(context, bare))}, which has none. Join ${quoted(name)}.`,
      related: noteAt(join.origin, "Joined without the hint"),
      fixes: () => fixOf(`Join ${quoted(name)}`, "unsafe", [{ span: side, text: name }], "the hint takes effect"),
    };
    return;
  }
}

/** The `df` of `broadcast(df)`. */
function hintedVariable(context: RuleContext, { call: { name, args } }: Discarded): Discarded["variable"] {
  const span = name === "broadcast" ? args[0]?.span : undefined;
  const value = span ? textOf(context, span) : "";
  return span && /^(?:self\.)?\p{IDC}+$/u.test(value) ? { value, span } : undefined;
}

/** The last step of the statement's chain that arranges rows. */
function lostStep(facts: Facts, discarded: Discarded, plan: LogicalPlan): Step | undefined {
  const { origin, children } = plan;
  if (origin && !holds(discarded.call.statement, origin.span)) return undefined;
  const step = stepAt(facts, origin);
  if (step && UNCHANGED[step.kind]) return step;
  const passes = ["project", "filter", "alias", "sort"].includes(plan.kind);
  return passes && children[0] ? lostStep(facts, discarded, children[0]) : undefined;
}

/** Whether a statement's steps keep every row and column of the frame that it starts from. */
function onlyArranges({ kind, origin, children: [child] }: LogicalPlan, statement: Span): boolean {
  if (!origin || !holds(statement, origin.span)) return true;
  return (
    (kind === "repartition" || kind === "sort" || kind === "hint") &&
    child !== undefined &&
    onlyArranges(child, statement)
  );
}

function assign(context: RuleContext, { call: { statement }, variable, plan }: Discarded): Fix[] {
  if (!variable || !canRebind(context, variable.value, statement)) return [];
  const edit = insertAt(statement.file, statement.start, `${variable.value} = `);
  const title = `Assign the result to \`${variable.value}\``;
  return onlyArranges(plan, statement)
    ? fixOf(title, "unsafe", [edit], "later steps get the rows in other partitions or another order")
    : fixOf(title, "manual", [edit], "later steps get only the rows and columns that this statement keeps");
}
