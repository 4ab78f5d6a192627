// Why each operator is in a plan, in one short sentence.

import { isCall, referencesOf } from "../../catalyst/expressions/traversal.ts";
import type { LogicalPlan } from "../../catalyst/logical/plan.ts";
import type {
  Exchange,
  FileScan,
  JoinExec,
  PhysicalPlan,
  PlannedQuery,
  SortExec,
} from "../../catalyst/physical/plan.ts";
import { bucketLosses } from "../../rules/plans/evidence/bucket-losses.ts";
import { inputOf } from "../../rules/plans/evidence/joins.ts";
import { placedOperators } from "../../rules/plans/evidence/search.ts";
import {
  bucketSpecText,
  capitalized,
  keysText,
  lossText,
  namesText,
  stepName,
} from "../../rules/plans/evidence/wording.ts";
import { countText } from "../../storage/wording.ts";
import { broadcastReason, joinVerdict } from "./join.ts";
import { arrivalText, partitionsText } from "./rows.ts";

function joinFor(logical: LogicalPlan, planned: PlannedQuery): JoinExec | undefined {
  return placedOperators(planned)
    .map(({ node }) => node)
    .filter((node) => node.kind === "join")
    .find((node) => node.logical === logical);
}

function ofExchange(exchange: Exchange, planned: PlannedQuery): string {
  const { reason, target, children } = exchange;
  if (!reason) return `The code asks for ${partitionsText(target)}.`;
  const user = capitalized(stepName(reason.neededBy));
  const { required } = reason;
  if (!("keys" in required) || !required.keys) return `${user} needs all rows in one partition.`;
  if (required.kind === "ordered") return `${user} needs one range of ${keysText(required.keys)} in each partition.`;
  const join = joinFor(reason.neededBy, planned);
  const loss =
    join && bucketLosses(join, planned.settings).find(({ side }) => inputOf(join, side).exchange === exchange);
  const why = loss ? lossText(loss) : arrivalText(children[0]);
  return reason.onlyToMatch && !loss
    ? `${user} needs ${partitionsText(target)}, as on its other side; ${why}.`
    : `${user} needs each value of ${keysText(required.keys)} in one partition; ${why}.`;
}

function ofSort({ neededBy, order, global, children: [child] }: SortExec): string {
  if (!neededBy) return `The code asks for ${global ? "all rows" : "each partition"} in order of ${keysText(order)}.`;
  if (neededBy.kind === "write") return "The writer fills one file at a time, so it sorts by folder and bucket.";
  const arriving = child.ordering.flatMap(({ keys }) => keys.slice(0, 1));
  const delivered = arriving.length > 0 ? `they arrive by ${keysText(arriving)}` : "they arrive in no known order";
  return `${capitalized(stepName(neededBy))} needs rows in order of ${keysText(order)}; ${delivered}.`;
}

function bucketsOf({ logical: { source }, bucketing, coalescedTo, selectedBuckets }: FileScan): string {
  const { bucket, layoutKnown } = source;
  if (!bucket) return layoutKnown ? "Not bucketed" : "Not known to be bucketed";
  if (selectedBuckets !== undefined) return `Reads ${countText(selectedBuckets)} of ${bucketSpecText(bucket)}`;
  if (bucketing === "used") return `Reads ${bucketSpecText(bucket)}${coalescedTo ? ` as ${coalescedTo}` : ""}`;
  const why = bucketing === "disabled by configuration" ? "bucketing is off" : "they save no shuffle here";
  return `Ignores its ${bucketSpecText(bucket)}: ${why}`;
}

function pruningOf(scan: PhysicalPlan): string {
  const columns = scan.logical.kind === "relation" ? scan.logical.source.partitionColumns : [];
  const filters = ("partitionFilters" in scan && scan.partitionFilters) || [];
  const pruned = filters.filter((filter) => !isCall(filter, "isnotnull"));
  if (pruned.length > 0) return `Skips partitions by ${keysText(referencesOf(pruned))}.`;
  return columns.length > 0 ? `Reads every partition of ${namesText(columns)}.` : "";
}

/** Nothing for an operator that just does what the code says. */
export function describeOperator(operator: PhysicalPlan, planned: PlannedQuery): string | undefined {
  switch (operator.kind) {
    case "exchange":
      return ofExchange(operator, planned);
    case "reused":
      return "The same rows were exchanged elsewhere in this plan, so Spark reads them again.";
    case "broadcast": {
      const join = joinFor(operator.logical, planned);
      const why = join?.build === undefined ? "" : `, as ${broadcastReason(join, join.build, planned.settings)}`;
      return `Sent whole to every executor${why}.`;
    }
    case "sort":
      return ofSort(operator);
    case "join":
      return `${joinVerdict(operator, planned.settings).verdict}.`;
    case "fileScan":
      return `${bucketsOf(operator)}. ${pruningOf(operator)}`.trim();
    case "leaf":
      return (
        pruningOf(operator) || (operator.logical.kind === "relation" ? "Reads the table." : "Rows that the code makes.")
      );
    case "cacheScan":
      return operator.logical.cache.filled ? "Reads the cache." : "Reads the cache, which the first action fills.";
    case "aggregate":
      return operator.merges ? undefined : "Aggregates within each task first, so that fewer rows move.";
    case "windowGroupLimit":
      return `Keeps the first ${operator.limit} of each group, as the filter after the window allows.`;
    case "coalesce":
      return "Merges partitions with no shuffle, so the steps below run in as few tasks.";
    case "direct":
      if (operator.logical.kind === "opaque")
        return "This step is not modelled, so it is not known how it leaves the rows.";
      return operator.logical.kind === "evalPython"
        ? "Runs Python. After it, Spark forgets how the rows are partitioned."
        : undefined;
    default:
      return undefined;
  }
}
