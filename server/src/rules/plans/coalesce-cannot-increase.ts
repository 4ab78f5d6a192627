import type { Origin } from "../../base/span.ts";
import { operatorsOf } from "../../catalyst/physical/operators.ts";
import type { PhysicalPlan, PlannedQuery } from "../../catalyst/physical/plan.ts";
import { formatNumber } from "../../storage/bounds.ts";
import { textOf } from "../python-edits.ts";
import type { Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf, noteAt } from "../writes/sites.ts";
import { mayBeBroadcast } from "./evidence/joins.ts";
import { at, searchFor } from "./evidence/search.ts";
import { counted } from "./evidence/wording.ts";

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
    const seen = new Set<Origin>();
    for (const { plan, settings, caches } of context.facts.queries) {
      for (const { origin, count, children } of coalescesIn(plan)) {
        if (!origin || seen.has(origin) || typeof count !== "number") continue;
        seen.add(origin);
        const input = context.plan({ plan: children[0], settings, caches });
        const present = input.root.partitioning[0].count;
        if (typeof present !== "number" || present >= count || restsOnSizes(input)) continue;
        const source = sourceOfCount(input.root);
        const isDefault = isDefaultCount(source) && !settings.entry("spark.sql.shuffle.partitions");
        yield {
          ...at(origin),
          // A cluster may set another default, and a helper's number is a limit for whatever it is given.
          severity: isDefault || origin.calls.length > (source.origin?.calls.length ?? 0) ? "info" : undefined,
          message: `The frame has ${counted(present, "partition")} and coalesce only merges them, so this does nothing. Use repartition(${count}) to get ${formatNumber(count)}.`,
          related: noteAt(source.origin, `The ${counted(present, "partition")} come from here`),
          fixes: () => useRepartition(context, origin),
        };
      }
    }
  },
};

const coalescesIn = searchFor(
  (node) => node.kind === "repartition" && node.form === "coalesce" && node.count !== 1 && node,
);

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
  return fixOf("Use repartition", "unsafe", [{ span, text: name === "COALESCE" ? "REPARTITION" : "repartition" }]);
}
