import { formatNumber, upper } from "../../base/bounds.ts";
import { spanKey } from "../../base/span.ts";
import { nameList, plural } from "../../base/words.ts";
import { expressionText } from "../../catalyst/expressions/print.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { keysText } from "../../inspect/plan-words.ts";
import type { Placed } from "../../inspect/search.ts";
import { bytesText, FEW_ROWS, shuffledInto, sizedOperators } from "../../inspect/volume.ts";
import type { Step } from "../../session/facts.ts";
import { findNamed } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { estimateGroups, estimateRows } from "../../tables/estimates/estimate.ts";
import { likely, times } from "../../tables/estimates/likely.ts";
import { columnNamed } from "../../tables/estimates/lineage.ts";
import { relationsOf } from "../../tables/estimates/scan.ts";
import { shuffledBytes } from "../../tables/estimates/shuffle-size.ts";
import { likelySize } from "../../tables/estimates/size.ts";
import { isInsert } from "../../tables/writes/replacement.ts";
import { at } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";
import { placed } from "../shared/sites.ts";

export const lowCardinalityKey: Rule = {
  name: "low-cardinality-key",
  severity: "warning",
  docs: {
    what: "The key of buckets, a repartition, a join or a window has far fewer values than there are partitions.",
    why: `All rows with one value go to one place. A flag fills at most 2 of 32 buckets, so two tasks do all the work and the rest
have none. Use a key with many values, or add a second column. The rule speaks only when the code or statistics bound
the number of values, and of a join or a window only on data that is [known to be large](sizes.md). An aggregate is not
affected, as each task sums up its rows before the shuffle.`,
    wrong: `trips = spark.read.parquet("/data/raw").withColumn("is_long", F.col("km") > 50)
trips.write.bucketBy(32, "is_long").saveAsTable("trips")`,
    right: `trips = spark.read.parquet("/data/raw").withColumn("is_long", F.col("km") > 50)
trips.write.partitionBy("is_long").bucketBy(32, "rider_id").saveAsTable("trips")`,
    ignore: "When the count must equal that of a table that this one is joined with.",
  },
  *check(context) {
    const { facts } = context;
    for (const { placed: operator } of sizedOperators(context)) yield* ofShuffle(context, operator);
    for (const write of facts.writes) yield* ofBuckets(write);
    for (const step of facts.steps) if (step.kind === "repartition") yield* ofRepartition(context, step);
  },
};

/** At least this many buckets or partitions for each value. */
const FAR_FEWER = 3;
const FEW_TASKS = 12;
/** One task for each value is too few, even to get one file for each, from this many times what a task should get. */
const HEAVY_FOLDER = 64;

/** The number of values, if it is far below the count because they repeat, and not because there are few rows. */
function fewValues(plan: LogicalPlan, keys: readonly Expression[], count: number): number | undefined {
  // A table that is empty so far says nothing of the values that it will hold.
  if (relationsOf(plan).some((table) => estimateRows(table).high === 0)) return undefined;
  const values = upper(estimateGroups(plan, keys));
  return values > 0 && values * FAR_FEWER <= count && upper(estimateRows(plan)) >= count ? values : undefined;
}

function* ofBuckets(write: Write): Iterable<Finding> {
  const { plan } = write;
  const bucketing = write.layout?.bucketing;
  if (!plan || !bucketing || typeof bucketing.count !== "number" || isInsert(write) || write.mode === "append") return;
  const keys = bucketing.columns.map(({ name }) => columnNamed(plan, name));
  const values =
    keys.length > 0 && keys.every((key) => key !== undefined) ? fewValues(plan, keys, bucketing.count) : undefined;
  if (values === undefined) return;
  yield {
    ...placed(write, bucketing.columns[0]?.span, "Bucketed here"),
    message: `${nameList(bucketing.columns)} has at most ${plural(values, "value")}, so at least ${formatNumber(bucketing.count - values)} of the ${formatNumber(bucketing.count)} buckets stay empty. Bucket by a key with many values, and partition by this one.`,
  };
}

function* ofRepartition({ facts, thresholds }: RuleContext, { plan, origin, settings }: Step): Iterable<Finding> {
  const node = [plan, ...plan.children].find(
    (candidate) => candidate.kind === "repartition" && candidate.origin === origin,
  );
  if (node?.kind !== "repartition" || node.form === "rebalance" || node.form === "byId" || node.keys.length === 0)
    return;
  const count = node.count ?? (settings.isUnknown("shuffle.partitions") ? "" : settings.number("shuffle.partitions"));
  if (typeof count !== "number") return;
  const values = fewValues(node.children[0], node.keys, count);
  if (values === undefined) return;
  // With no count, the code asks only that equal keys meet. That is worth a word if it leaves large data to few tasks. A
  // constant key belongs to `single-partition`.
  const small = upper(estimateRows(node.children[0])) < FEW_ROWS;
  if (node.count === undefined && (small || values === 1 || values > FEW_TASKS)) return;
  // Gathering each folder's rows, or each bucket's, into one task is how a write gets one file for it.
  const gathersForWrite = facts.writes.some(({ plan: written, table }) => {
    const columns = [...(table?.layout?.partitionColumns ?? []), ...(table?.layout?.bucketing?.columns ?? [])];
    return (
      written &&
      isAbove(written, node) &&
      node.keys.every((key) => key.kind === "attribute" && findNamed(columns, key.name))
    );
  });
  const isHeavy = likelySize(node).low / values >= HEAVY_FOLDER * thresholds.targetFileBytes;
  if (gathersForWrite && !isHeavy) return;
  const keys = node.keys.map((key) => expressionText(key.kind === "order" ? key.children[0] : key)).join(", ");
  yield {
    span: origin.span,
    calls: origin.calls,
    cause: spanKey(origin.span),
    severity: node.count === undefined && !isHeavy ? "info" : "warning",
    message: `${keys} has at most ${plural(values, "value")}, so at most ${formatNumber(values)} of the ${formatNumber(count)} partitions get rows. Add a key with many values, or repartition by the count alone.`,
  };
}

/** One task gets all the rows of a value, so a value's rows must be several times what a task should get. */
const HEAVY_VALUE = 8;

function* ofShuffle({ thresholds }: RuleContext, { node, planned }: Placed): Iterable<Finding> {
  const isGrouped = node.kind === "join" || node.kind === "window" || node.logical.kind === "pythonMap";
  if (!node.origin || !isGrouped) return;
  for (const exchange of shuffledInto(node, planned).exchanges) {
    const { target, children } = exchange;
    if (target.kind !== "hash" || typeof target.count !== "number") continue;
    const values = upper(estimateGroups(children[0].logical, target.keys));
    const each = times(shuffledBytes(exchange, planned), likely(1 / values));
    // A constant key belongs to `single-partition`.
    if (
      (values <= 1 && node.kind !== "join") ||
      values > target.count ||
      each.low < HEAVY_VALUE * thresholds.targetFileBytes
    )
      continue;
    const remedy =
      node.kind === "join"
        ? "Broadcast or aggregate the other side, or join on more columns"
        : "Add a column to the key if the result allows it, or aggregate first";
    yield {
      ...at(node.origin),
      message: `${keysText(target.keys)} has at most ${plural(values, "value")}, so at most ${formatNumber(values)} of the ${formatNumber(target.count)} partitions get rows, ${bytesText(each)} each. ${remedy}.`,
    };
    return;
  }
}

function isAbove(plan: LogicalPlan, node: LogicalPlan): boolean {
  return plan === node || (plan.children.length === 1 && plan.children.some((child) => isAbove(child, node)));
}
