import type { Origin } from "../../base/span.ts";
import type { Expression } from "../../catalyst/expressions/expression.ts";
import { isFoldable } from "../../catalyst/expressions/properties.ts";
import type { LogicalPlan } from "../../catalyst/logical/plan.ts";
import type { PhysicalPlan } from "../../catalyst/physical/plan.ts";
import { formatBytes, formatNumber } from "../../storage/bounds.ts";
import { estimateRows } from "../../storage/estimate.ts";
import { definitionOf } from "../../storage/lineage.ts";
import type { Finding, Rule, Thresholds } from "../rule.ts";
import { inputOf } from "./evidence/joins.ts";
import { at, placedOperators, searchFor } from "./evidence/search.ts";

export const singlePartition: Rule = {
  name: "single-partition",
  severity: "warning",
  docs: {
    what: "Data that is not known to be small passes through one task.",
    why: `A window with no \`partitionBy\`, or with a constant one, and \`repartition(1)\` send every row to one core while the rest of
the cluster waits. \`coalesce(1)\` does more: it adds no shuffle, so all the work since the last shuffle runs in that task too.
The rule is quiet after \`limit\` and on data known to be small. After an aggregate of unknown size it is only advice.`,
    wrong: `trips = spark.read.parquet("/data/trips")
trips.withColumn("n", F.row_number().over(Window.orderBy("started"))).write.parquet("/data/numbered")`,
    right: `trips = spark.read.parquet("/data/trips")
by_rider = Window.partitionBy("rider_id").orderBy("started")
trips.withColumn("n", F.row_number().over(by_rider)).write.parquet("/data/numbered")`,
    ignore: "When the data is small. Giving the table's size in the configuration says so for every rule.",
  },
  *check(context) {
    const { facts, thresholds } = context;
    const reported = new Set<Origin | undefined>([undefined]);
    for (const query of facts.queries) {
      const open = funnelsIn(query.plan).filter(
        (node) => !reported.has(node.origin) && volumeOf(node.children[0], thresholds) !== "small",
      );
      if (open.length === 0) continue;
      for (const { node } of placedOperators(context.plan(query))) {
        const { origin } = node;
        if (!origin || reported.has(origin) || !open.some((funnel) => funnel.origin === origin) || !gathers(node))
          continue;
        const finding = findingOf(node, origin, thresholds);
        if (!finding) continue;
        reported.add(origin);
        yield finding;
      }
    }
  },
};

/** One task gets through this many rows in seconds. */
const FEW_ROWS = 1_000_000;

function areConstant(keys: readonly Expression[], input: LogicalPlan): boolean {
  return keys.every((key) => isFoldable(key.kind === "attribute" ? definitionOf(input, key) : key));
}

function isFunnel(node: LogicalPlan): node is Extract<LogicalPlan, { kind: "window" | "repartition" }> {
  if (node.kind === "window") return areConstant(node.partitionBy, node.children[0]);
  if (node.kind !== "repartition") return false;
  return node.count === 1 || (node.form === "hash" && node.keys.length > 0 && areConstant(node.keys, node.children[0]));
}

const funnelsIn = searchFor((node) => isFunnel(node) && node);

/** Whether this is the operator at which the rows come together. */
function gathers(node: PhysicalPlan): boolean {
  if (!isFunnel(node.logical)) return false;
  if (node.kind === "window") return inputOf(node, 0).exchange !== undefined;
  return node.logical.kind === "repartition" && node.children[0]?.partitioning[0].count !== 1;
}

/** `reduced` is the result of an aggregate, and `unseen` a frame from code that is out of sight. In rising order. */
const VOLUMES = ["small", "reduced", "unseen", "unknown", "large"] as const;
type Volume = (typeof VOLUMES)[number];

function volumeOf(plan: LogicalPlan, thresholds: Thresholds): Volume {
  const { low, high = Infinity } = estimateRows(plan);
  if (high <= FEW_ROWS) return "small";
  if (low > FEW_ROWS && plan.kind !== "limit") return "large";
  const inputs = (children: readonly LogicalPlan[]): Volume =>
    VOLUMES[Math.max(0, ...children.map((child) => VOLUMES.indexOf(volumeOf(child, thresholds))))] ?? "unknown";
  switch (plan.kind) {
    case "local":
    case "limit":
    case "windowGroupLimit":
      return "small";
    case "range":
      return "unseen";
    case "relation": {
      const bytes = plan.source.sizeInBytes;
      return bytes === undefined ? "unknown" : bytes > thresholds.targetFileBytes ? "large" : "small";
    }
    case "cached":
      return volumeOf(plan.cache.plan, thresholds);
    case "aggregate":
    case "deduplicate":
    case "sample":
      return inputs(plan.children) === "small" ? "small" : "reduced";
    case "opaque":
    case "pythonMap":
      if (plan.kind === "opaque" && plan.narrow) return inputs(plan.children);
      return plan.children.length > 0 && inputs(plan.children) === "small" ? "small" : "unseen";
    case "join":
      return inputs(plan.type === "LeftSemi" || plan.type === "LeftAnti" ? [plan.children[0]] : plan.children);
    default:
      return inputs(plan.children);
  }
}

function amountOf(plan: LogicalPlan): string {
  const rows = estimateRows(plan);
  if (rows.low > FEW_ROWS) return `${rows.low === rows.high ? "all" : "at least"} ${formatNumber(rows.low)} rows`;
  const bytes = plan.kind === "relation" ? plan.source.sizeInBytes : undefined;
  return bytes === undefined ? "every row" : `all ${formatBytes(bytes)}`;
}

function findingOf(node: PhysicalPlan, origin: Origin, thresholds: Thresholds): Finding | undefined {
  const [input] = node.logical.children;
  const volume = input && volumeOf(input, thresholds);
  if (!input || volume === "small") return undefined;
  const amount = amountOf(input);
  if (node.kind === "window") {
    const keyless = node.partitionBy.length === 0 ? "has no partition key that varies" : "is partitioned by a constant";
    const advice = node.orderBy.length === 0 ? "Aggregate, and join the one row back" : "Partition it by a column";
    const message = `This window ${keyless}, so one task gets ${amount}. ${advice}.`;
    return { ...at(origin), message, severity: volume === "reduced" ? "info" : undefined };
  }
  const message =
    node.kind === "coalesce"
      ? `One task gets ${amount}, and also does all the work since the last shuffle. Keep more partitions, unless the data is small.`
      : `This shuffles ${amount} into one task. Keep more partitions, unless the data is small.`;
  // The author asked for one partition, and may know what we do not.
  return { ...at(origin), message, severity: volume === "reduced" || volume === "unseen" ? "info" : undefined };
}
