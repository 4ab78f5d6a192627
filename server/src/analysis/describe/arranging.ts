// Steps that only move, order or keep rows: `repartition`, `coalesce`, sorts, hints and `cache`.

import { display } from "../../base/symbolic.ts";
import type { LogicalPlan } from "../../catalyst/logical/plan.ts";
import type { CoalesceExec, Exchange, PhysicalPlan, PlannedQuery } from "../../catalyst/physical/plan.ts";
import { SIDES } from "../../rules/plans/evidence/joins.ts";
import { operatorsOfKind } from "../../rules/plans/evidence/search.ts";
import { counted, keysText, SIDE_NAMES } from "../../rules/plans/evidence/wording.ts";
import { formatBounds } from "../../storage/bounds.ts";
import { taskCount } from "../../storage/tasks.ts";
import { countText } from "../../storage/wording.ts";
import type { PlannedStep } from "../planned-steps.ts";
import type { Description } from "./description.ts";
import { joinVerdict } from "./join.ts";
import { partitionsText, readyText } from "./rows.ts";

const only = (verdict: string): Description => ({ verdict, notes: [] });

/** "8 partitions", "up to 200 partitions", or nothing where the source does not tell. */
function partitionsBefore(input: PhysicalPlan, planned: PlannedQuery): string | undefined {
  const { count } = taskCount(input, planned);
  if (count.high !== undefined) return `${formatBounds(count)} partition${count.high === 1 ? "" : "s"}`;
  const stated = input.partitioning[0].count;
  return stated === undefined ? undefined : counted(stated, "partition");
}

function ofExchange({ target, label, reason, children: [input] }: Exchange, planned: PlannedQuery): Description {
  const before = partitionsBefore(input, planned);
  const spread = target.kind === "roundRobin" ? ", dealt out evenly" : "";
  const merges = planned.adaptive && planned.settings.flag("adaptive.coalescePartitions.enabled");
  const notes = [
    reason !== undefined && "The join after it has set this count, to line up its two sides.",
    label === "REPARTITION_BY_COL" &&
      `With no number given, the count is spark.sql.shuffle.partitions${merges ? ", and adaptive execution may merge small partitions" : ""}.`,
    label.startsWith("REBALANCE") && "Adaptive execution then merges small partitions and splits large ones.",
    target.kind === "hash" && "Rows with equal keys share a partition, so a common key makes a large one.",
    target.kind === "range" &&
      "Spark first samples the rows to find the ranges, which runs the steps before this twice.",
  ].filter((note) => note !== false);
  return {
    verdict: `Shuffles every row${before ? ` from ${before}` : ""} into ${partitionsText(target)}${spread}`,
    notes,
  };
}

function ofCoalesce({ count, children: [input] }: CoalesceExec, planned: PlannedQuery): Description {
  const before = partitionsBefore(input, planned);
  const most = taskCount(input, planned).count.high;
  if (most !== undefined && typeof count === "number" && most <= count)
    return only(`No shuffle, and no change: coalesce cannot raise ${before} to ${countText(count)}`);
  return {
    verdict: `No shuffle: merges ${before ?? "the partitions"} into ${count === 1 ? "one" : `at most ${countText(count)}`}`,
    notes: [
      `All the work since the last shuffle also runs in ${count === 1 ? "that one task" : `at most ${counted(count, "task")}`}.`,
    ],
  };
}

function ownNode({ step }: PlannedStep): LogicalPlan | undefined {
  return [step.plan, ...step.plan.children].findLast(({ origin }) => origin === step.origin);
}

export function describeRepartition(planned: PlannedStep): Description {
  const own = planned.operators.find((node) => node.kind === "exchange" || node.kind === "coalesce");
  if (own) return own.kind === "exchange" ? ofExchange(own, planned.planned) : ofCoalesce(own, planned.planned);
  const node = ownNode(planned);
  if (node?.kind !== "repartition") return only("No effect: Spark does not know this hint");
  // Planned by itself, it shows whether what comes before or what comes after makes it needless.
  const alone = planned.plan({ ...planned.query, plan: planned.step.plan });
  if (alone.root.origin === node.origin) return only("No effect: a later step replaces it, so Spark drops it");
  if (node.form !== "coalesce") return only(`No shuffle: ${readyText(alone.root)}`);
  const before = partitionsBefore(alone.root, alone) ?? "the partitions";
  return only(`No shuffle, and no change: coalesce cannot raise ${before} to ${display(node.count ?? "")}`);
}

export function describeSort(planned: PlannedStep): Description {
  const sort = planned.operators.find((node) => node.kind === "sort");
  const exchange = planned.operators.find((node) => node.kind === "exchange");
  if (sort && exchange) {
    const notes = ["Spark first samples the rows to find the ranges, which runs the steps before this twice."];
    return { verdict: `Shuffles into ${partitionsText(exchange.target)}, then sorts each`, notes };
  }
  if (sort) return only(`No shuffle: sorts each partition by ${keysText(sort.order)}`);
  if (exchange) return only(`Shuffles into ${partitionsText(exchange.target)}, but a later sort replaces the order`);
  const node = ownNode(planned);
  const top = operatorsOfKind(planned.planned, "takeOrdered").find(
    (each) => node?.kind === "sort" && keysText(each.node.order) === keysText(node.order),
  );
  return top
    ? only(`No full sort: with the limit after it, each task keeps only its first ${counted(top.node.count, "row")}`)
    : only("No effect: the rows are in this order already, or a later step does not keep it");
}

export function describeHint(planned: PlannedStep): Description {
  const { step, planned: query } = planned;
  const node = ownNode(planned);
  if (node?.kind !== "hint") return describeRepartition(planned);
  for (const { node: join } of operatorsOfKind(query, "join")) {
    const side = SIDES.find((each) => join.logical.hints[each]?.origin === step.origin);
    if (side === undefined) continue;
    return {
      verdict: `A ${node.strategy} hint for the ${SIDE_NAMES[side]} side of a join, which Spark plans as a ${join.strategy}`,
      notes: [`${joinVerdict(join, query.settings).verdict}.`],
    };
  }
  return only(`A ${node.strategy} hint, which takes effect only if a join uses this frame`);
}

export function describeCache({ step, plan }: PlannedStep): Description {
  const { root, adaptive } = plan({ ...step, caches: [] });
  const [partitioning] = root.partitioning;
  const notes = [
    "A later filter is applied to the cached rows, so it skips no partition of the source.",
    adaptive &&
      "keys" in partitioning &&
      `Until it is filled, a plan may shuffle although the cache has ${partitionsText(partitioning)}.`,
  ].filter((note) => note !== false);
  return { verdict: "No shuffle of its own: the first action keeps the rows for later queries", notes };
}
