import { type Origin, spanKey } from "../../base/span.ts";
import { words } from "../../base/words.ts";
import { includes } from "../../catalyst/expressions/traversal.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan, Sort } from "../../catalyst/trees/logical.ts";
import type { PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { isVague } from "../../inspect/lineage.ts";
import { keysText, stepName } from "../../inspect/plan-words.ts";
import { foundIn, inOneCall, operatorsOfKind, searchFor, stepAt } from "../../inspect/search.ts";
import { onlyExplore, volumeOf } from "../../inspect/volume.ts";
import { sortBelow, type UndoneSort, undoneSorts } from "../../inspect/written-order.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { columnReferences, insertAt, textOf } from "../edits/python-edits.ts";
import { swapSteps } from "../edits/step-edits.ts";
import { at, fixOf, holds, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";

export const sortDiscarded: Rule = {
  name: "sort-discarded",
  severity: "warning",
  docs: {
    what: "A later shuffle, or the writer's own sort, undoes a sort.",
    why: `A shuffle does not keep the order of rows, be it that of a repartition, a window or an aggregate. So \`dropDuplicates\`,
\`first\` and \`collect_list\` after \`orderBy\` seem to follow the order on one machine, and do not on a cluster.

A writer with \`partitionBy\` sorts each task's rows by the partition columns, unless
they already lead the order, and one with \`bucketBy\` sorts by bucket and then by its \`sortBy\` columns. The files come out
unsorted, often after the sort has been paid for.

It is a warning where the order decides a result or was meant for the files. A sort that only costs time is a warning on
[large data](sizes.md), and otherwise info, or a hint where the rows are only shown or counted.`,
    wrong: `trips = spark.read.parquet("/data/raw").repartition("day")
trips.sortWithinPartitions("started").write.partitionBy("day").parquet("/data/trips")`,
    right: `trips = spark.read.parquet("/data/raw").repartition("day")
trips.sortWithinPartitions("day", "started").write.partitionBy("day").parquet("/data/trips")`,
    ignore:
      "When `orderBy` is there only to give each task a range of rows. `repartitionByRange` says that more plainly.",
  },
  *check(context) {
    for (const [shuffled, users] of foundIn(context.facts, shuffledSortsIn))
      if (!isShared(shuffled.sortedAt, shuffled.origin)) yield ofRepartition(context, shuffled, users);
    for (const [grouped, users] of foundIn(context.facts, groupedSortsIn))
      if (!isOnlyWasted(grouped) && users.some((query) => isShuffledAgain(context.plan(query), grouped)))
        yield ofGrouping(context, grouped, users);
    for (const undone of undoneSorts(context)) if (!undone.wasLedRight) yield ofWrite(context, undone);
  },
};

/** A sort in a shared module may be there for its other callers. */
const isShared = (sort: Origin, undoer: Origin): boolean => sort.span.file !== undoer.span.file;
const severityOf = (sort: Origin, undoer: Origin): "info" | undefined => (isShared(sort, undoer) ? "info" : undefined);

/** A window sorts by itself, so a shared module's sort before it costs time that its caller cannot save. */
function isOnlyWasted({ node, sortedAt, origin }: SortBelow): boolean {
  return node.kind === "window" && isShared(sortedAt, origin);
}

const sortsIn = searchFor((node) => node.kind === "sort" && node, "sort");

/** Whether another query has the sort and not what undoes it, as when a sorted frame is shown and then worked on. */
function servesAnother({ queries }: Facts, sort: Sort): boolean {
  const undoes = (plan: LogicalPlan): boolean => groupedSortsIn(plan).some((found) => found.sort === sort);
  return queries.some(({ kind, plan }) => kind !== "unconsumed" && sortsIn(plan).includes(sort) && !undoes(plan));
}

const shuffledSortsIn = searchFor((node): SortBelow | undefined => {
  const sort = node.kind === "repartition" && node.form !== "coalesce" ? sortBelow(node.children[0])?.sort : undefined;
  return sort?.origin && node.origin && { node, origin: node.origin, sort, sortedAt: sort.origin };
}, "sort");

function ofRepartition(context: RuleContext, { origin, sort, sortedAt }: SortBelow, users: readonly Query[]): Finding {
  // Unless the rows are stored, only work is known to be lost.
  const matters = users.some(({ kind }) => kind === "write") || volumeOf(sort, context.thresholds) === "large";
  const sortWithin = (text: string): string => text.replace(/\w+/, "sortWithinPartitions");
  return {
    ...at(origin),
    severity: matters ? "warning" : onlyExplore(users) ? "hint" : "info",
    cause: `sort ${spanKey(sortedAt.span)}`,
    message: `This shuffle undoes the sort by ${keysText(sort.order)}. Repartition first, and then use sortWithinPartitions.`,
    related: noteAt(sortedAt, "Sorted here"),
    fixes: () =>
      fixOf(
        "Sort each partition after the repartition",
        "unsafe",
        swapSteps(context, sortedAt, origin, sortWithin),
        "changes the order of the rows",
      ),
  };
}

/** A sort just below a step that may shuffle. */
interface SortBelow {
  readonly node: LogicalPlan;
  readonly origin: Origin;
  readonly sort: Sort;
  readonly sortedAt: Origin;
}

const groupedSortsIn = searchFor((node): SortBelow | undefined => {
  const groups = node.kind === "deduplicate" || node.kind === "aggregate";
  const keys = groups ? node.keys : node.kind === "window" ? node.partitionBy : [];
  const [input] = node.children;
  const sort = input && keys.length > 0 ? sortBelow(input)?.sort : undefined;
  if (!sort?.origin || !node.origin || isVague([...keys, ...sort.order])) return undefined;
  return { node, origin: node.origin, sort, sortedAt: sort.origin };
}, "sort");

/** Spark drops a sort below an aggregate that ignores order, and has no shuffle where the sort has gathered the keys. */
function isShuffledAgain(planned: PlannedQuery, { origin, sortedAt }: SortBelow): boolean {
  const followsSort = ({ kind, origin: own, children: [child, other] }: PhysicalPlan): boolean =>
    (kind === "sort" && own === sortedAt) || (kind !== "exchange" && !!child && !other && followsSort(child));
  return operatorsOfKind(planned, "exchange").some(
    ({ node }) => node.origin === origin && followsSort(node.children[0]),
  );
}

const PICKS_ANY =
  "On a cluster the row that is kept can be any of its group. Use row_number over a window, or min_by and max_by";

const ORDERLESS = words("sort_array array_sort size array_size cardinality array_max array_min array_contains");

/** What the result loses with the order. Nothing for a window, or for a sum, which Spark sorts for its rounding alone. */
function lossOf(node: LogicalPlan, { order }: Sort): string | undefined {
  // A sort by the keys alone puts the rows of a group in no order.
  const keys = node.kind === "aggregate" || node.kind === "deduplicate" ? node.keys : [];
  if (order.every(({ children: [key] }) => includes(keys, key))) return undefined;
  if (node.kind !== "aggregate") return node.kind === "deduplicate" ? PICKS_ANY : undefined;
  const uses = (names: RegExp, items: readonly Expression[] = node.list): boolean =>
    items.some((item) =>
      item.kind === "aggregate"
        ? names.test(item.name)
        : !(item.kind === "call" && ORDERLESS.has(item.name)) && uses(names, item.children),
    );
  if (uses(/^(?:collect_list|array_agg|listagg|string_agg)$/))
    return "On a cluster the lists come out in another order. Collect structs and use sort_array";
  return uses(/^(?:first|last|any)(?:_value)?$/) ? PICKS_ANY : undefined;
}

/** A pivot needs `first` even where each cell has one row, so a sort in an earlier statement need not be meant for it. */
function onlyReshapes(facts: Facts, origin: Origin, sortedAt: Origin): boolean {
  const step = stepAt(facts, origin);
  return step?.pivots === true && step.call !== undefined && !holds(step.call.statement, sortedAt.span);
}

function ofGrouping(
  { facts, thresholds }: RuleContext,
  { node, origin, sort, sortedAt }: SortBelow,
  users: readonly Query[],
): Finding {
  const loss = onlyReshapes(facts, origin, sortedAt) ? undefined : lossOf(node, sort);
  // A sort that is also shown may be there for the showing. A window has an order of its own, so only work is lost.
  const isSpare = servesAnother(facts, sort) && (node.kind === "window" || loss !== PICKS_ANY);
  const remedy = node.kind === "window" ? "Remove the sort, or move it after the window" : "Remove the sort";
  const effect = loss ?? (isSpare ? "Start from the frame as it was before the sort" : remedy);
  const volume = volumeOf(sort, thresholds);
  // Adaptive execution merges little data into one partition, which keeps its order. A table may outgrow that.
  const isMinor = volume !== "large" && (!loss || !(hasKind(sort, "relation") || hasKind(sort, "opaque")));
  const isFree = !loss && volume !== "large" && (volume === "small" || isSpare || onlyExplore(users));
  return {
    ...at(origin),
    severity: isFree ? "hint" : isSpare || isMinor ? "info" : severityOf(sortedAt, origin),
    message: `The shuffle of ${stepName(node)} undoes the sort by ${keysText(sort.order)}. ${effect}.`,
    related: noteAt(sortedAt, "Sorted here"),
  };
}

function ofWrite(context: RuleContext, undone: UndoneSort): Finding {
  const { query, write, sort, origin, lost, isFragile } = undone;
  const bucketed = write.bucketBy.length > 0;
  const isIncidental = sort.global && origin.calls.length > 0 && !inOneCall(origin, query.origin);
  const advice = bucketed
    ? "Give the order to the writer, with sortBy"
    : `Sort by ${keysText([...write.partitionBy, ...lost])}`;
  return {
    ...at(query.origin),
    // A sort of all rows is as often for the frame's readers as for its files.
    severity: isFragile ? (sort.global ? "hint" : "info") : isIncidental ? "info" : severityOf(origin, query.origin),
    message: `The writer sorts again by ${bucketed ? "bucket" : keysText(write.partitionBy)}, so the files ${isFragile ? "may not be" : "are not"} in order of ${keysText(lost)}. ${advice}.`,
    related: noteAt(origin, "Sorted here"),
    fixes: () => (bucketed ? [] : leadWithFolders(context, undone)),
  };
}

/** An argument that is one key, or several after a `*`. */
const NO_LIST = /^["'*]|^(?:\w+\.)?(?:col|asc|desc)\w*\(|\.(?:asc|desc)\w*\(\)$/;

function leadWithFolders(context: RuleContext, { query, write, sort, origin, lost }: UndoneSort): Fix[] {
  // Another query may count on this order, as `limit` does.
  if (context.facts.queries.some((other) => other !== query && sortsIn(other.plan).includes(sort))) return [];
  const call = stepAt(context.facts, origin)?.call;
  const [first] = call?.args ?? [];
  const columns = write.partitionBy.filter((key) => key.kind === "attribute");
  if (!first || !call || call.args.some(({ keyword }) => keyword) || lost.length < sort.order.length) return [];
  const text = textOf(context, first.whole);
  const isList = text.startsWith("[");
  // PySpark takes a list only as the one argument, and any other expression may give one.
  if (!isList && call.args.length === 1 && !NO_LIST.test(text)) return [];
  const edit = insertAt(
    first.whole.file,
    first.whole.start + Number(isList),
    `${columnReferences(context, columns, call.parentheses)}, `,
  );
  return fixOf(
    `Sort by ${keysText(columns)} first`,
    "unsafe",
    [edit],
    "changes the order of the rows, and the files that they go to",
  );
}
