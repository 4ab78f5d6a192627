import { formatNumber } from "../../base/bounds.ts";
import { type Origin, spanKey } from "../../base/span.ts";
import { plural } from "../../base/words.ts";
import { operatorsOf } from "../../catalyst/physical/operators.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { mayBeBroadcast } from "../../inspect/joins.ts";
import { foundIn, searchFor } from "../../inspect/search.ts";
import { volumeOf } from "../../inspect/volume.ts";
import { textOf } from "../edits/python-edits.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";

export const coalesceCannotIncrease: Rule = {
  name: "coalesce-cannot-increase",
  severity: "warning",
  docs: {
    what: "`coalesce(n)` asks for more partitions than there are.",
    why: "`coalesce` only merges partitions. Asked for more than it gets, it does nothing and says nothing. `repartition` can split them, at the cost of a shuffle.",
    wrong: `trips = spark.read.parquet("/data/trips").repartition(8, "rider_id")
trips.coalesce(64).write.parquet("/data/out")`,
    right: `trips = spark.read.parquet("/data/trips")
trips.repartition(64, "rider_id").write.parquet("/data/out")`,
    ignore: "When the number is meant as an upper limit.",
  },
  *check(context) {
    for (const [{ origin, count, children }, [query]] of foundIn(context.facts, coalescesIn)) {
      if (!origin || !query || typeof count !== "number" || !mayHaveFewer(children[0], count, query.settings)) continue;
      const { settings } = query;
      // A cache has the partitions of the plan that fills it.
      const input = context.plan({ plan: children[0], settings, caches: NO_CACHES });
      const present = input.root.partitioning[0].count;
      if (typeof present !== "number" || present >= count || restsOnSizes(input)) continue;
      const source = sourceOfCount(input.root);
      const isDefault = isDefaultCount(source) && !settings.entry("spark.sql.shuffle.partitions");
      const around = source.origin?.calls.map(spanKey) ?? [];
      const isHelper = origin.calls.some((call) => !around.includes(spanKey(call)));
      const replaces = input.root.kind === "coalesce";
      const isHeavy = volumeOf(children[0], context.thresholds) === "large";
      const effect = replaces
        ? `This does not split the ${plural(present, "partition")} of the coalesce before it: Spark drops that one, and merges the original partitions into at most ${formatNumber(count)}.`
        : `The frame has ${plural(present, "partition")} and coalesce only merges them, so this does nothing.`;
      yield {
        ...at(origin),
        // A cluster may set another default. A helper's number, like one for data of unknown size, may be only a limit.
        severity:
          isHelper || (!isHeavy && present === 1 && !replaces)
            ? "hint"
            : isHeavy && !isDefault && !replaces
              ? "warning"
              : "info",
        message: `${effect} Use repartition(${count}) to get ${formatNumber(count)}.`,
        related: noteAt(source.origin, `The count of ${formatNumber(present)} comes from here`),
        fixes: () => useRepartition(context, origin),
      };
    }
  },
};

const NO_CACHES = [] as const;

const coalescesIn = searchFor(
  (node) => node.kind === "repartition" && node.form === "coalesce" && node.count !== 1 && node,
  "repartition",
);

/** The numbers of partitions, other than the settings', that the operators of a plan can leave. */
const countsIn = searchFor((node) => {
  if (node.kind === "repartition") return node.count;
  if (node.kind === "range") return node.slices ?? 1;
  if (node.kind === "relation") return node.source.bucket?.count;
  const keys = node.kind === "aggregate" ? node.keys : node.kind === "window" ? node.partitionBy : undefined;
  return (node.kind === "limit" || keys?.length === 0) && 1;
});

/** Saves planning the input of a coalesce that plainly has enough partitions. */
function mayHaveFewer(input: LogicalPlan, count: number, settings: Settings): boolean {
  return [settings.shufflePartitions, ...countsIn(input)].some((other) => Number(other) < count);
}

/** The nearest operator that sets the number of partitions. */
function sourceOfCount(node: PhysicalPlan): PhysicalPlan {
  const child = node.kind === "join" && node.build === 0 ? node.children[1] : node.children[0];
  return !child || node.kind === "exchange" || node.kind === "coalesce" || node.kind === "union"
    ? node
    : sourceOfCount(child);
}

function isDefaultCount(source: PhysicalPlan): boolean {
  return source.kind === "exchange" && source.label !== "REPARTITION_BY_NUM" && source.target.kind !== "single";
}

function restsOnSizes({ root, settings }: PlannedQuery): boolean {
  const source = sourceOfCount(root);
  return operatorsOf(root).some(
    (node) => node.kind === "join" && node.logical === source.logical && mayBeBroadcast(node, settings),
  );
}

function useRepartition(context: RuleContext, { span }: Origin): Fix[] {
  const name = textOf(context, span);
  if (name.toLowerCase() !== "coalesce") return [];
  return fixOf(
    "Use repartition",
    "unsafe",
    [{ span, text: name === "COALESCE" ? "REPARTITION" : "repartition" }],
    "adds a shuffle, which changes the order of the rows and the number of files",
  );
}
