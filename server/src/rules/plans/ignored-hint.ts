import type { Span } from "../../base/span.ts";
import type { Hint, JoinStrategyHint, LogicalPlan } from "../../catalyst/logical/plan.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import { canBroadcast, canBuildHashTable } from "../../catalyst/physical/join-selection.ts";
import type { JoinExec } from "../../catalyst/physical/plan.ts";
import type { Facts, Step } from "../../interpreter/facts.ts";
import { nearestName } from "../nearest.ts";
import { textOf } from "../python-edits.ts";
import type { Finding, Rule, RuleContext } from "../rule.ts";
import { fixOf, noteAt } from "../writes/sites.ts";
import { otherSide, type Side, SIDES } from "./evidence/joins.ts";
import { isVague } from "./evidence/lineage.ts";
import { at, belowRowWork, operatorsOfKind, searchFor } from "./evidence/search.ts";
import { JOIN_NAMES, SIDE_NAMES } from "./evidence/wording.ts";

export const ignoredHint: Rule = {
  name: "ignored-hint",
  severity: "warning",
  docs: {
    what: "Spark cannot honour a join hint.",
    why: `A hint is a request, and Spark only logs that it refused one. It cannot broadcast a side whose unmatched rows the join keeps:
the left of a left join, or either side of a full one. A merge or hash join needs an equality between the sides. A hint with a
misspelt name, or on a frame that no join takes, does nothing.`,
    wrong: `trips, zones = spark.read.parquet("/data/trips"), spark.read.parquet("/data/zones")
F.broadcast(zones).join(trips, "zone", "left").write.parquet("/data/report")`,
    right: `trips, zones = spark.read.parquet("/data/trips"), spark.read.parquet("/data/zones")
trips.join(F.broadcast(zones), "zone", "left").write.parquet("/data/report")`,
    ignore: "When a helper hints a frame for several joins, and only some of them can use it.",
  },
  *check(context) {
    for (const query of context.facts.queries) {
      if (!hasKind(query.plan, "hint") || doubtfulJoinsIn(query.plan).length === 0) continue;
      for (const { node } of operatorsOfKind(context.plan(query), "join")) yield* ofJoin(node);
    }
    yield* withoutJoin(context.facts);
    yield* misspelt(context);
  },
};

/** The hint that reaches a join from one of its inputs. */
function hintOn(input: LogicalPlan): Hint | undefined {
  if (input.kind === "hint") return input;
  const [only, ...others] = input.children;
  return only && (others.length === 0 || input.kind === "setOperation") ? hintOn(only) : undefined;
}

/** All but the common case: one broadcast hint, on a side that can be broadcast. */
const doubtfulJoinsIn = searchFor((node) => {
  if (node.kind !== "join" || !hasKind(node, "hint")) return false;
  const hinted = SIDES.filter((side) => hintOn(node.children[side]));
  const isPlain = (side: Side): boolean =>
    hintOn(node.children[side])?.strategy === "broadcast" && canBroadcast(node, side);
  return (hinted.length > 1 || !hinted.every(isPlain)) && node;
});

function isHonoured({ strategy, build }: JoinExec, side: Side, hint: JoinStrategyHint): boolean {
  if (hint === "broadcast") return strategy.startsWith("Broadcast") && build === side;
  if (hint === "shuffle_hash") return strategy === "ShuffledHashJoin" && build === side;
  return strategy === (hint === "merge" ? "SortMergeJoin" : "CartesianProduct");
}

function refusal(join: JoinExec, side: Side, hint: JoinStrategyHint): string {
  const { logical, keys, type } = join;
  const kind = `${/^[aeiou]/.test(JOIN_NAMES[type]) ? "an" : "a"} ${JOIN_NAMES[type]}`;
  if (hint === "broadcast" && !canBroadcast(logical, side)) {
    const other = otherSide(side);
    const advice = canBroadcast(logical, other)
      ? `Only the ${SIDE_NAMES[other]} side can be broadcast`
      : "Neither side can be broadcast";
    return `${kind} must see all matches of each ${SIDE_NAMES[side]} row in one task. ${advice}`;
  }
  if (hint === "shuffle_replicate_nl" && type !== "Inner" && type !== "Cross") return "it applies only to inner joins";
  if (hint !== "broadcast" && keys[0].length === 0 && join.chosenBy !== "hint")
    return "the join has no equality between its sides";
  if (hint === "shuffle_hash" && !canBuildHashTable(logical, side)) return `${kind} can hash only its right side`;
  return "the hint on the other side wins";
}

function* ofJoin(join: JoinExec): Iterable<Finding> {
  const { origin, logical } = join;
  for (const side of SIDES) {
    const hint = logical.hints[side];
    if (!origin || !hint || isHonoured(join, side, hint.strategy)) continue;
    // A condition that we cannot read may hold an equality.
    if (join.keys[0].length === 0 && hint.strategy !== "broadcast" && join.condition && isVague([join.condition]))
      continue;
    // Hinting both sides alike leaves the choice to Spark.
    if (join.chosenBy === "hint" && logical.hints[otherSide(side)]?.strategy === hint.strategy) continue;
    yield {
      ...at(origin),
      message: `Spark ignores the ${hint.strategy} hint on the ${SIDE_NAMES[side]} side: ${refusal(join, side, hint.strategy)}.`,
      related: noteAt(hint.origin, "The hint is given here"),
    };
  }
}

const hintsIn = searchFor((node) => node.kind === "hint" && node);
const takenIn = searchFor(
  (node) => (node.children.length > 1 || node.kind === "opaque") && node.kind !== "union" && node,
);

/** Hints on the result of a join that is then written, and never joined again. */
function* withoutJoin({ queries }: Facts): Iterable<Finding> {
  const hinted = queries.filter(({ plan }) => hasKind(plan, "hint"));
  const final = hinted.filter(({ kind }) => kind === "write" || kind === "explain");
  const afterJoins = new Set(
    final.flatMap(({ plan }) => hintsIn(plan)).filter((hint) => belowRowWork(hint).kind === "join"),
  );
  for (const { origin, strategy } of afterJoins) {
    const holds = (plan: LogicalPlan): boolean => hintsIn(plan).some((hint) => hint.origin === origin);
    const mayBeUsed = hinted.some(({ kind, plan }) =>
      kind === "unconsumed" ? holds(plan) : takenIn(plan).some(holds),
    );
    if (!origin || mayBeUsed) continue;
    const message = `This ${strategy} hint comes after the join, and no other join takes the result. Put it on the side that it is meant for.`;
    yield { ...at(origin), message };
  }
}

const HINT_NAMES = [
  "broadcast",
  "broadcastjoin",
  "mapjoin",
  "merge",
  "shuffle_merge",
  "mergejoin",
  "shuffle_hash",
  "shuffle_replicate_nl",
  "coalesce",
  "repartition",
  "repartition_by_range",
  "rebalance",
];

/** Where a hint's name is written: the first argument of `hint`, or the word in a SQL comment. */
function nameSpan({ kind, call, origin }: Step): Span | undefined {
  if (call) return kind === "hint" ? call.args[0]?.span : undefined;
  return kind === "hint" || kind === "repartition" ? origin.span : undefined;
}

/** Other names are left alone: vendors have hints of their own. */
function* misspelt(context: RuleContext): Iterable<Finding> {
  for (const step of context.facts.steps) {
    const span = nameSpan(step);
    const text = span ? textOf(context, span) : "";
    const typed = (step.call ? /^["'](\w+)["']$/ : /^(\w+)$/).exec(text)?.[1];
    const meant = typed && !HINT_NAMES.includes(typed.toLowerCase()) ? nearestName(typed, HINT_NAMES) : undefined;
    if (!span || !typed || !meant) continue;
    const right = typed === typed.toUpperCase() ? meant.toUpperCase() : meant;
    yield {
      span,
      message: `Spark has no hint \`${typed}\` and ignores it. Did you mean \`${right}\`?`,
      fixes: () => fixOf(`Change to \`${right}\``, "unsafe", [{ span, text: text.replace(typed, right) }]),
    };
  }
}
