// Overwrites of everything with a part, where the code around them shows that nothing else is meant to stay.

import { mayBothRun } from "../base/run-order.ts";
import { spanKey } from "../base/span.ts";
import { display } from "../base/symbolic.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Facts } from "../session/facts.ts";
import type { TargetChange, Write } from "../tables/catalog/write.ts";
import { tableOf } from "../tables/estimates/scan.ts";
import type { Slice } from "../tables/estimates/slice.ts";
import { lostPartitions } from "../tables/writes/lost-partitions.ts";
import { outcomeOf } from "../tables/writes/outcome.ts";
import { replacementOf } from "../tables/writes/replacement.ts";

export function isIntendedOverwrite(write: Write, slice: Slice, facts: Facts): boolean {
  if (write.existsForCertain) return trimsOwnRows(write, slice);
  if (SCRATCH.test(display(write.target.name))) return true;
  return (
    isOneOfTwoWays(write) || startsRebuild(write, slice, facts) || trimsOwnRows(write, slice) || isStaging(write, facts)
  );
}

function mayKeepRows({ write }: TargetChange): boolean {
  if (!write) return true;
  const onlyCreates = !write.plan || write.mode === "error" || write.mode === "ignore";
  return !onlyCreates && outcomeOf(write).deletes.some((deleted) => deleted !== "everything");
}

/** The code adds to the target on another branch, so this one is a first load or a full refresh. */
export function isOneOfTwoWays({ isNoFirstLoad, order, otherChanges }: Write): boolean {
  return !isNoFirstLoad && otherChanges().some((other) => !mayBothRun(order, other.order) && mayKeepRows(other));
}

/** A rebuild in pieces overwrites with the first, and appends the others. */
function startsRebuild(write: Write, slice: Slice, { writes }: Facts): boolean {
  return write.otherChanges().some(({ order, write: later }) => {
    if (!later || order.serial < write.order.serial || !["append", "unknown"].includes(later.mode)) return false;
    // The pass that stands for the rest of a loop leaves no facts.
    if (!writes.includes(later) || spanKey(later.origin.span) === spanKey(write.origin.span)) return true;
    const other = lostPartitions({ ...write, command: later.command });
    return other ? other.text !== slice.text : !slice.varies;
  });
}

/** A table is given back a range of its own rows, unchanged, as in keeping the last 90 days. */
function trimsOwnRows({ plan, table }: Write, { single }: Slice): boolean {
  const isOwn = (node: LogicalPlan): boolean =>
    node.kind === "filter" || node.kind === "alias"
      ? isOwn(node.children[0])
      : node.kind === "relation" && tableOf(node.source)?.name === table?.name;
  return !single && plan !== undefined && isOwn(plan);
}

/** A name that says that nothing is kept there, unlike `temp_readings`, or only the last run's rows. */
const SCRATCH = /_(?:te?mp|scratch|latest|current)\/?$|[./](?:latest|current)(?:_\w+)?\/?$|_tmp_[^./]*\/?$/i;
const STAGING = /(?:^|[._/])(?:stg|stage|staging|te?mp|scratch)(?:_[^./]*)?\/?$/i;

/** The job parks rows and reads them back, under a name that says so or before it writes the whole. */
function isStaging({ target, table, order, otherChanges }: Write, { reads }: Facts): boolean {
  const isRebuilt = ({ write: later }: TargetChange): boolean =>
    !!later && later.order.serial > order.serial && replacementOf(later) === "everything" && !lostPartitions(later);
  return (
    reads.some((read) => read.serial > order.serial && read.table.name === table?.name) &&
    (STAGING.test(display(target.name)) || otherChanges().some(isRebuilt))
  );
}
