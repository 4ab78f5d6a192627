import { type Origin, type Span, spanKey } from "../../base/span.ts";
import { isFoldable } from "../../catalyst/expressions/properties.ts";
import { contains, isCall } from "../../catalyst/expressions/traversal.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan, Repartition, Window } from "../../catalyst/trees/logical.ts";
import type { PhysicalPlan } from "../../catalyst/trees/physical.ts";
import { inputOf } from "../../inspect/joins.ts";
import { keysText } from "../../inspect/plan-words.ts";
import { type Placed, placedOperators, queriesFor, searchFor, stepAt } from "../../inspect/search.ts";
import { amountText, readsLake, signOfScale, stopsEarly, volumeOf } from "../../inspect/volume.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { estimateGroups } from "../../tables/estimates/estimate.ts";
import { definitionOf } from "../../tables/estimates/lineage.ts";
import { at, holds } from "../shared/findings.ts";
import type { Rule, RuleContext, Severity } from "../shared/rule.ts";

export const singlePartition: Rule = {
  name: "single-partition",
  severity: "warning",
  docs: {
    what: "Large data passes through one task.",
    why: `A window with no \`partitionBy\`, or with a constant one, and \`repartition(1)\` send every row to one core while the rest of
the cluster waits. \`coalesce(1)\` does more: it adds no shuffle, so all the work since the last shuffle runs in that task too.

It is a warning where the data is [known to be large](sizes.md). It is advice where the data may be: after a filter on a large
table, or in a job that asks for many partitions. Any other window over a whole table gets a hint. One file that the code asks for, of unknown size, gets nothing.`,
    wrong: `trips = spark.range(2_000_000_000).withColumn("km", F.col("id") % 50)
trips.withColumn("share", F.col("km") / F.sum("km").over(Window.partitionBy())).write.parquet("/data/shares")`,
    right: `trips = spark.range(2_000_000_000).withColumn("km", F.col("id") % 50)
total = trips.agg(F.sum("km").alias("total"))
trips.crossJoin(total).withColumn("share", F.col("km") / F.col("total")).write.parquet("/data/shares")`,
    ignore: "When the data is small. Giving the table's size in the configuration says so for every rule.",
  },
  *check(context) {
    const { facts, thresholds } = context;
    const placeOf = ({ origin, children: [input] }: LogicalPlan): string | undefined => {
      const volume = input ? volumeOf(input, thresholds) : "small";
      return origin && !["small", "medium", "reduced"].includes(volume)
        ? `${spanKey(origin.span)} ${volume}`
        : undefined;
    };
    const reported = new Set<LogicalPlan>();
    for (const query of queriesFor(facts, funnelsIn, placeOf).filter(({ inspected }) => !inspected)) {
      for (const funnel of funnelsIn(query.plan)) {
        const { origin, children } = funnel;
        const [input] = children;
        if (!origin || !input || reported.has(funnel) || !placeOf(funnel)) continue;
        const verdict = verdictOn(context, funnel, input, query);
        const gathers = (placed: Placed) =>
          placed.node.origin === origin && isGathering(placed.node) && !stopsEarly(placed, query);
        if (!verdict || !placedOperators(context.plan(query)).some(gathers)) continue;
        reported.add(funnel);
        const { severity, reason } = verdict;
        const [problem, advice] = describe(funnel, amountText(input) ?? "every row");
        const message = `${problem}${reason ? `, though ${reason}` : ""}. ${advice}.`;
        yield { ...at(origin), span: spanOf(facts, origin), severity, message };
      }
    }
  },
};

function areConstant(keys: readonly Expression[], input: LogicalPlan): boolean {
  return keys.every((key) => isFoldable(key.kind === "attribute" ? definitionOf(input, key) : key));
}

/** As after `where(day == today)`. */
function haveOneValue(keys: readonly Expression[], input: LogicalPlan): boolean {
  return areConstant(keys, input) || (hasKind(input, "filter") && estimateGroups(input, keys).high === 1);
}

function isFunnel(node: LogicalPlan): boolean {
  switch (node.kind) {
    case "window":
      return areConstant(node.partitionBy, node.children[0]);
    case "pythonMap":
      return node.keys?.every((keys, i) => areConstant(keys, node.children[i] ?? node)) ?? false;
    case "repartition":
      return (
        node.count === 1 || (node.form === "hash" && node.keys.length > 0 && haveOneValue(node.keys, node.children[0]))
      );
    default:
      return false;
  }
}

const funnelsIn = searchFor((node) => isFunnel(node) && node);

/** Whether this is the operator at which the rows come together. */
function isGathering(node: PhysicalPlan): boolean {
  if (!isFunnel(node.logical)) return false;
  if (node.kind === "window" || node.kind === "direct") return inputOf(node, 0).exchange !== undefined;
  return node.logical.kind === "repartition" && node.children[0]?.partitioning[0].count !== 1;
}

/** The one `over` of a step, where that is in the step's own statement. */
function spanOf(facts: Facts, origin: Origin): Span {
  const step = facts.steps.find((each) => each.origin === origin && each.kind === "window") ?? stepAt(facts, origin);
  const [over, another] = step?.kind === "window" ? (step.alsoAt ?? []) : [];
  return over && !another && (!step?.call || holds(step.call.statement, over)) ? over : origin.span;
}

/** Nothing where the source gives no reason to think that the one task matters. */
function verdictOn(
  { thresholds }: RuleContext,
  funnel: LogicalPlan,
  input: LogicalPlan,
  { settings }: Query,
): { severity: Severity; reason?: string } | undefined {
  const volume = volumeOf(input, thresholds);
  if (volume === "large") return { severity: "warning" };
  // One file for one day's folder is what the author wants.
  if (funnel.kind === "repartition" && funnel.count !== 1 && !areConstant(funnel.keys, input)) return undefined;
  if (volume === "thinned") return { severity: "info" };
  const isFiltered = hasKind(input, "filter");
  const reason = isFiltered ? undefined : signOfScale(input, settings);
  if (reason) return { severity: "info", reason };
  if (funnel.kind === "repartition" || !readsLake(input)) return undefined;
  if (funnel.kind !== "window") return { severity: "info" };
  return !parallelForm(funnel) && (isFiltered || hasKind(input, "aggregate")) ? undefined : { severity: "hint" };
}

/** How to get a window's result without the one task, where there is a plain way. */
function parallelForm({ orderBy, children: [input] }: Window): string | undefined {
  if (orderBy.length === 0) return "Aggregate, and join the one row back";
  const asTheyLie = orderBy.every(({ children: [key] }) => {
    const value = key.kind === "attribute" ? definitionOf(input, key) : key;
    return isFoldable(value) || isCall(value, "monotonically_increasing_id");
  });
  return asTheyLie ? "rdd.zipWithIndex numbers rows in parallel" : undefined;
}

/** Partitioning a window changes its result, so the advice keeps the one order. */
function orderedAdvice({ list }: Window): string {
  return list.every((item) => contains(item, (part) => isCall(part, "row_number")))
    ? "Sorting and then rdd.zipWithIndex gives the same numbers in parallel"
    : "If the result must span all rows, aggregate them or select fewer columns first";
}

/** What happens, and what to do instead. */
function describe(funnel: LogicalPlan, amount: string): [string, string] {
  if (funnel.kind === "repartition")
    return [repartitionText(funnel, amount), funnel.count === 1 ? "Keep more partitions" : "Add a key that varies"];
  if (funnel.kind !== "window")
    return [`There is one group, so one Python process gets ${amount} in memory at once`, "Group by a column"];
  const keyless = funnel.partitionBy.length === 0 ? "has no partitionBy" : "is partitioned by a constant";
  return [`This window ${keyless}, so one task gets ${amount}`, parallelForm(funnel) ?? orderedAdvice(funnel)];
}

function repartitionText({ form, count, keys }: Repartition, amount: string): string {
  if (form === "coalesce") return `One task gets ${amount}, and also does all the work since the last shuffle`;
  return `${count === 1 ? "This" : `${keysText(keys)} is the same in every row, so this`} shuffles ${amount} into one task`;
}
