import { type Origin, spanKey } from "../../base/span.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import { canBroadcast } from "../../catalyst/physical/join-selection.ts";
import type { Hint, LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { JoinExec } from "../../catalyst/trees/physical.ts";
import { hintRefusal } from "../../inspect/hints.ts";
import { otherSide, type Side, SIDES } from "../../inspect/joins.ts";
import { hasUnnamedColumn, isVague } from "../../inspect/lineage.ts";
import { listText, SIDE_NAMES } from "../../inspect/plan-words.ts";
import { belowRowWork, foundIn, operatorsOfKind, queriesFor, searchFor, stepAt } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import { isStudied, onlyExplore } from "../../inspect/volume.ts";
import type { Facts, Query, Step } from "../../session/facts.ts";
import { textOf } from "../edits/python-edits.ts";
import { removeHint } from "../edits/step-edits.ts";
import { at, fixOf, holds, noteAt } from "../shared/findings.ts";
import { meantHint } from "../shared/hint-names.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";

export const ignoredHint: Rule = {
  name: "ignored-hint",
  severity: "warning",
  docs: {
    what: "Spark cannot honour a join hint.",
    why: `A hint is a request, and Spark only logs that it refused one. It cannot broadcast a side whose unmatched rows the join keeps:
the left of a left join, or either side of a full one. A merge or hash join needs an equality between the sides. A hint with a
misspelt name, on one input of a union, or on a frame that no join takes, does nothing. Where another join of the query follows the same
hint, the finding is only a hint.`,
    wrong: `trips, zones = spark.read.parquet("/data/trips"), spark.read.parquet("/data/zones")
F.broadcast(zones).join(trips, "zone", "left").write.parquet("/data/report")`,
    right: `trips, zones = spark.read.parquet("/data/trips"), spark.read.parquet("/data/zones")
trips.join(F.broadcast(zones), "zone", "left").write.parquet("/data/report")`,
    ignore: "When a helper hints a frame for several joins, and only some of them can use it.",
  },
  *check(context) {
    for (const query of queriesFor(context.facts, doubtfulJoinsIn, (place) => place)) {
      const joins = operatorsOfKind(context.plan(query), "join").map(({ node }) => node);
      for (const join of joins) yield* ofJoin(context, join, query, joins);
    }
    yield* withoutJoin(context.facts);
    for (const step of context.facts.steps)
      if (step.kind === "hint") yield* [...misspelt(context, step), ...misaddressed(step)];
  },
};

/** The hints that reach whatever takes a plan as its input, the one that counts first. */
function hintsOn(input: LogicalPlan): Hint[] {
  const [only, ...others] = input.children;
  const passes = only && hasKind(only, "hint") && (others.length === 0 || input.kind === "setOperation");
  const below = passes ? hintsOn(only) : [];
  return input.kind === "hint" ? [input, ...below] : below;
}

/** The places of hinted joins, with their hints. All but the common case: a broadcast of a side that allows it. */
const doubtfulJoinsIn = searchFor((node) => {
  if (node.kind !== "join" || !node.origin) return false;
  const strategies = node.children.map((child) => hintsOn(child)[0]?.strategy);
  const hinted = SIDES.filter((side) => strategies[side]);
  const isPlain = (side: Side): boolean => strategies[side] === "broadcast" && canBroadcast(node, side);
  const isFollowed =
    hinted.length === 0 || (hinted.some(isPlain) && hinted.every((side) => strategies[side] === "broadcast"));
  return !isFollowed && [spanKey(node.origin.span), node.type, ...strategies].join();
}, "hint");

const unreadKeysIn = searchFor(
  (node) =>
    node.kind === "join" && node.condition && (isVague([node.condition]) || hasUnnamedColumn(node)) && node.origin,
  "join",
);

/** A hint that is given once for several joins is there for those that follow it. */
function isFollowedIn(joins: readonly JoinExec[], hint: Origin | undefined): boolean {
  const isIt = (other: Origin | undefined) => hint && other && spanKey(other.span) === spanKey(hint.span);
  return joins.some((join) => SIDES.some((side) => isIt(join.logical.hints[side]?.origin) && !hintRefusal(join, side)));
}

function* ofJoin(context: RuleContext, join: JoinExec, query: Query, all: readonly JoinExec[]): Iterable<Finding> {
  const { origin, logical, keys, condition } = join;
  for (const side of SIDES) {
    const [hint, refusal] = [logical.hints[side], hintRefusal(join, side)];
    if (!origin || !hint || !refusal) continue;
    // A condition that we cannot read may hold an equality, and one on a column that we cannot find may have lost it.
    const isUnread = (condition && isVague([condition])) || unreadKeysIn(query.plan).includes(origin);
    if (keys[0].length === 0 && hint.strategy !== "broadcast" && isUnread) continue;
    // Hinting both sides alike leaves the choice to Spark.
    if (join.chosenBy === "hint" && logical.hints[otherSide(side)]?.strategy === hint.strategy) continue;
    const instead = join.chosenBy === "hint" ? "Remove one of them" : "Remove the hint, or change the join";
    yield {
      ...at(origin),
      // Keys that we cannot read may be a condition with no equality, for which any side can be broadcast.
      severity:
        (query.kind === "explain" && isStudied(context.facts, query)) || isFollowedIn(all, hint.origin)
          ? "hint"
          : keys[0].length > 0 && keys[0].every((key) => isVague([key]))
            ? "info"
            : undefined,
      message: `Spark ignores the ${hint.strategy} hint on the ${SIDE_NAMES[side]} side: ${refusal}. ${instead}.`,
      related: noteAt(hint.origin, "The hint is given here"),
      fixes: () =>
        fixOf(
          "Remove the hint",
          "manual",
          [removeHint(context, hint.origin, stepAt(context.facts, origin)?.call?.statement)],
          "the join runs as it does today, and the code stops asking for another",
        ),
    };
  }
}

const hintsIn = searchFor((node) => node.kind === "hint" && node);

/** The hints that meet a join, or something that may hide one. */
const takenIn = searchFor((node) => {
  const takes = node.kind === "join" || node.kind === "opaque" || node.kind === "setOperation";
  const taken = takes && hasKind(node, "hint") ? node.children.flatMap(hintsOn) : [];
  return taken.length > 0 && taken;
});

const unitedIn = searchFor(
  (node) => node.kind === "union" && hasKind(node, "hint") && node.children.flatMap(hintsOn),
  "union",
);

/** Hints that no join of the file takes, where the frame cannot have gone on to code that is out of sight. */
function* withoutJoin(facts: Facts): Iterable<Finding> {
  const hints = foundIn(facts, hintsIn);
  if (hints.size === 0) return;
  const originsOf = (all: Iterable<readonly Hint[]>): Set<Origin | undefined> =>
    new Set([...all].flat().map(({ origin }) => origin));
  const taken = originsOf(foundIn(facts, takenIn).keys());
  const united = originsOf(foundIn(facts, unitedIn).keys());
  for (const [hint, users] of hints) {
    const { origin, strategy } = hint;
    if (!origin || taken.has(origin) || !users.every((query) => isFinal(facts, query, hint))) continue;
    const isLate = belowRowWork(hint).kind === "join";
    const problem = united.has(origin)
      ? "does not pass through the union. Put it on the union's result"
      : isLate
        ? "comes after the join, and no other join takes the result. Put it on the side that it is meant for"
        : "is on a frame that no join takes. Remove it";
    yield {
      ...at(origin),
      severity: isLate || united.has(origin) ? undefined : onlyExplore(users) ? "hint" : "info",
      message: `This ${strategy} hint ${problem}.`,
    };
  }
}

/** Whether a query is the end of the road for a hint. A frame that is counted or left over may still be joined elsewhere. */
function isFinal(facts: Facts, { kind, plan, origin }: Query, hint: Hint): boolean {
  // The joins that subqueries become are not among the nodes.
  if (!holdsDirectly(plan, hint)) return false;
  if (kind === "write" || kind === "explain" || !hintsOn(plan).includes(hint)) return true;
  const statement = stepAt(facts, hint.origin)?.call?.statement;
  return kind === "action" && statement !== undefined && holds(statement, origin.span);
}

function holdsDirectly(plan: LogicalPlan, hint: Hint): boolean {
  return plan === hint || plan.children.some((child) => hintsIn(child).includes(hint) && holdsDirectly(child, hint));
}

function* misspelt(context: RuleContext, { call, origin }: Step): Iterable<Finding> {
  // The name is the first argument of `hint`, or the word in a SQL comment.
  const span = call ? (call.name === "hint" ? call.args[0]?.span : undefined) : origin.span;
  const text = span ? textOf(context, span) : "";
  const typed = (call ? /^["']([\w -]+)["']$/ : /^(\w+)$/).exec(text)?.[1];
  const meant = typed && meantHint(typed);
  if (!span || !meant) return;
  const right = typed === typed.toUpperCase() ? meant.toUpperCase() : meant;
  yield {
    span,
    message: `Spark has no hint \`${typed}\` and ignores it. Did you mean \`${right}\`?`,
    fixes: () =>
      fixOf(
        `Change to \`${right}\``,
        "unsafe",
        [{ span, text: text.replace(typed, right) }],
        "the hint takes effect, which changes the plan and the order of the rows",
      ),
  };
}

function* misaddressed({ origin, plan, unmatched }: Step): Iterable<Finding> {
  // A part of the FROM clause that is not modelled may bring names of its own.
  if (!unmatched || lateralsIn(plan).length > 0) return;
  const [names, tables] = [listText(unmatched.names.map(quoted)), listText(unmatched.tables.map(quoted))];
  const message = `Spark ignores this hint for ${names}, as the FROM clause has only ${tables}. A table with an alias must be named by the alias.`;
  yield { ...at(origin), message };
}

const lateralsIn = searchFor((node) => node.kind === "opaque" && node.label === "LATERAL" && node);
