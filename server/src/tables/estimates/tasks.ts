// How many tasks deliver the rows of a physical plan, and which rows are certain to share one.

import { between, type Bounds, either, exactly, least, product, sum, upper } from "../../base/bounds.ts";
import type { Origin } from "../../base/span.ts";
import { type Count, display } from "../../base/symbolic.ts";
import { expressionText } from "../../catalyst/expressions/print.ts";
import { toAttribute } from "../../catalyst/expressions/properties.ts";
import { includes, isCall } from "../../catalyst/expressions/traversal.ts";
import { defaultParallelism } from "../../catalyst/physical/scans.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { Exchange, FileScan, JoinExec, Leaf, PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import {
  LEAST_PARTITION_BYTES,
  mayScatter,
  maySplitRebalance,
  maySplitSkew,
  mostBytes,
  shuffledRows,
} from "./adaptive.ts";
import { estimateRows } from "./estimate.ts";
import { tableOf } from "./scan.ts";

export interface TaskCount {
  readonly count: Bounds;
  /** At least this many of the tasks have rows. */
  readonly filled: number;
  /** What the code calls a count that it does not give. */
  readonly name?: string;
  /** The code that set the count. */
  readonly origin?: Origin;
  /** Set while adaptive execution may still merge the partitions: their number, and a bound on their bytes. */
  readonly mergeable?: { readonly partitions: number; readonly bytes: number };
}

/** Rows that agree on `keys` are in one task. `hashedTo` is the modulus, if a hash put them there. */
export interface Clustering {
  readonly keys: readonly Expression[];
  readonly hashedTo?: Count;
  /** The plan that has the keys among its columns. */
  readonly input: LogicalPlan;
}

const ANY_COUNT: TaskCount = { count: { low: 1 }, filled: 0 };
/** A scan never splits a file into pieces smaller than this, by default. */
const LEAST_SPLIT_BYTES = 4 * 1024 ** 2;

/** The operator whose rows a write stores. */
export function writeInput({ root }: PlannedQuery): PhysicalPlan {
  return (root.kind === "direct" && root.logical.kind === "write" && root.children[0]) || root;
}

export function taskCount(node: PhysicalPlan, query: PlannedQuery): TaskCount {
  const of = (child: PhysicalPlan) => taskCount(child, query);
  switch (node.kind) {
    case "exchange":
      return afterExchange(node, query);
    case "reused":
      return of(node.exchange);
    case "fileScan":
      return scanTasks(node, query.settings);
    case "leaf":
      return leafTasks(node, query.settings);
    case "cacheScan":
      return { ...taskCount(node.logical.query.root, node.logical.query), filled: 0, mergeable: undefined };
    case "coalesce": {
      const { count, filled, origin } = of(node.children[0]);
      const limited = least(count, typeof node.count === "number" ? exactly(node.count) : { low: 1 });
      return {
        count: limited,
        filled: Math.min(filled, 1),
        origin: upper(limited) < upper(count) ? node.origin : origin,
      };
    }
    case "union": {
      const parts = node.children.map(of);
      const all = parts.map(({ count }) => count).reduce(sum);
      const { kind } = node.partitioning[0];
      if (kind !== "hash" && kind !== "single")
        return { count: all, filled: parts.reduce((total, { filled }) => total + filled, 0) };
      // Inputs that are partitioned alike share their tasks, unless adaptive execution merges them differently.
      const alike = parts.map(({ count }) => count).reduce(either);
      return { count: parts.some(({ mergeable }) => mergeable) ? either(alike, all) : alike, filled: 0 };
    }
    case "join":
      return joinTasks(node, query);
    case "takeOrdered":
      return { count: exactly(1), filled: 0, origin: node.origin };
    case "limit":
      return node.name === "LocalLimit" ? of(node.children[0]) : { count: exactly(1), filled: 0, origin: node.origin };
    case "project":
    case "sort":
    case "window":
      return of(node.children[0]);
    default: {
      const [child] = node.children;
      const opaque = node.kind === "direct" && node.logical.kind === "opaque" && !node.logical.narrow;
      return !child || opaque ? ANY_COUNT : { ...of(child), filled: 0 };
    }
  }
}

function merged(partitions: number, bytes: number, { entries }: Settings): TaskCount {
  const tuned = [...entries.keys()].some((key) =>
    /^spark\.sql\.adaptive\.(?:advisoryPartitionSize|coalescePartitions\.minPartition)/.test(key),
  );
  const most = tuned ? partitions : Math.min(partitions, Math.max(1, Math.ceil(bytes / LEAST_PARTITION_BYTES)));
  return { count: between(1, most), filled: 0, mergeable: { partitions, bytes } };
}

function afterExchange(exchange: Exchange, query: PlannedQuery): TaskCount {
  const {
    target,
    label,
    origin,
    children: [child],
  } = exchange;
  if (maySplitRebalance(exchange, query)) return { ...ANY_COUNT, origin };
  const { count } = target;
  if (typeof count !== "number")
    return { ...ANY_COUNT, origin, name: label === "REPARTITION_BY_NUM" && count ? display(count) : undefined };
  if (
    query.adaptive &&
    count > 1 &&
    label !== "REPARTITION_BY_NUM" &&
    query.settings.flag("adaptive.coalescePartitions.enabled")
  )
    return { ...merged(count, mostBytes(exchange), query.settings), origin };
  // Few different keys give fewer ranges.
  if (target.kind === "range") return { count: between(1, count), filled: 0, origin };
  // Each task deals its rows out in turn, so the fullest one alone reaches this many partitions.
  const dealt =
    target.kind === "roundRobin" ? Math.ceil(shuffledRows(exchange).low / upper(taskCount(child, query).count)) : 0;
  return { count: exactly(count), filled: Math.min(count, dealt), origin };
}

function joinTasks(join: JoinExec, query: PlannedQuery): TaskCount {
  const { children, strategy, build, origin } = join;
  if (strategy.startsWith("Broadcast")) return { ...taskCount(children[build === 0 ? 1 : 0], query), filled: 0 };
  const [left, right] = [taskCount(children[0], query), taskCount(children[1], query)];
  if (strategy === "CartesianProduct") return { count: product(left.count, right.count), filled: 0, origin };
  if (maySplitSkew(join, query)) return { ...ANY_COUNT, origin };
  if (left.mergeable && right.mergeable) {
    return {
      ...merged(left.mergeable.partitions, left.mergeable.bytes + right.mergeable.bytes, query.settings),
      origin,
    };
  }
  // Partitions are merged on both sides or on neither.
  const fixed = left.mergeable ? right : left;
  const mayBecomeBroadcast =
    (left.mergeable ?? right.mergeable) && query.settings.number("autoBroadcastJoinThreshold") >= 0;
  return { count: mayBecomeBroadcast ? between(1, upper(fixed.count)) : fixed.count, filled: 0, origin: fixed.origin };
}

function scanTasks({ logical, bucketing, coalescedTo, origin }: FileScan, settings: Settings): TaskCount {
  const buckets = coalescedTo ?? logical.source.bucket?.count;
  if (bucketing === "used")
    return typeof buckets === "number" ? { count: exactly(buckets), filled: 0, origin } : ANY_COUNT;
  const { files, bytes } = tableOf(logical.source)?.size ?? {};
  const tuned =
    settings.entry("spark.sql.files.maxPartitionBytes") ?? settings.entry("spark.sql.files.openCostInBytes");
  if (bytes === undefined || tuned) return ANY_COUNT;
  return {
    count: between(1, Math.max(1, upper(files) + Math.floor((2 * bytes) / LEAST_SPLIT_BYTES))),
    filled: 0,
    origin,
  };
}

function leafTasks({ logical, origin }: Leaf, settings: Settings): TaskCount {
  if (logical.kind === "local" && logical.form === "oneRow") return { count: exactly(1), filled: 1 };
  if (logical.kind !== "range" && !(logical.kind === "local" && logical.form === "rdd")) return ANY_COUNT;
  const slices = (logical.kind === "range" ? logical.slices : undefined) ?? defaultParallelism(settings);
  if (typeof slices !== "number") return ANY_COUNT;
  const filled = Math.min(logical.kind === "range" ? slices : 1, estimateRows(logical).low);
  return { count: exactly(slices), filled, origin };
}

/** Every way in which the rows that an operator delivers are gathered. */
export function clusteringsOf(node: PhysicalPlan, query: PlannedQuery): Clustering[] {
  if (mayScatter(node, query)) return [];
  const input = node.logical.kind === "write" ? node.logical.children[0] : node.logical;
  const found = node.partitioning.flatMap((partitioning): Clustering[] => {
    if (partitioning.kind === "hash") return [{ keys: partitioning.keys, hashedTo: partitioning.count, input }];
    if (partitioning.kind === "byId") return [{ keys: partitioning.keys, input }];
    return partitioning.kind === "range" ? [{ keys: partitioning.keys.map(({ children }) => children[0]), input }] : [];
  });
  // Spark forgets a key that is dropped, such as a salt, but the rows stay where it put them.
  const staysPut = node.kind === "project" || node.kind === "sort" || node.kind === "filter";
  if (found.length > 0 || !staysPut) return found;
  // A writer gives each partition column of text a new id, when it makes empty text null.
  const written = (key: Expression): Expression => {
    const isOf = ({ children: [value] }: Expression) =>
      isCall(value, "empty2null") && includes(value?.children ?? [], key);
    const item = node.kind === "project" ? node.list.find(isOf) : undefined;
    return item ? toAttribute(item) : key;
  };
  return clusteringsOf(node.children[0], query).map((each) => ({ ...each, keys: each.keys.map(written) }));
}

/** The order of the rows within each file: what is left of the input's order once folders and buckets are split off. */
export function orderInFiles(query: PlannedQuery): string[] {
  const { optimized } = query;
  if (optimized.kind !== "write" || !optimized.target.files) return [];
  const isBucketNumber = (key: Expression) =>
    optimized.bucketBy.length > 0 && key.kind === "call" && key.name === "pmod";
  const splitsFiles = (key: Expression) => includes(optimized.partitionBy, key) || isBucketNumber(key);
  return writeInput(query).ordering.flatMap(({ keys, descending }) => {
    const [key] = keys;
    return !key || keys.some(splitsFiles) ? [] : display(expressionText(key)) + (descending ? " descending" : "");
  });
}
