// How much data a plan gives, as far as the source tells.

import { formatBytes, formatNumber } from "../base/bounds.ts";
import { remember } from "../base/collections.ts";
import { subqueriesOf } from "../catalyst/logical/make.ts";
import { perOriginal } from "../catalyst/logical/memo.ts";
import type { Settings } from "../catalyst/settings.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Exchange, PhysicalPlan, PlannedQuery } from "../catalyst/trees/physical.ts";
import type { Facts, Query } from "../session/facts.ts";
import { estimateRows, isAggregated } from "../tables/estimates/estimate.ts";
import { isCounted, likelyRows } from "../tables/estimates/likely-rows.ts";
import { type Likely, likely, plus } from "../tables/estimates/likely.ts";
import { shuffledBytes } from "../tables/estimates/shuffle-size.ts";
import { likelySize } from "../tables/estimates/size.ts";
import type { Inspection, Thresholds } from "./inspection.ts";
import { inputOf } from "./joins.ts";
import { type Placed, placedOperators, searchFor } from "./search.ts";
import { quoted } from "./table-words.ts";

/** One task gets through this many rows in seconds. */
export const FEW_ROWS = 1_000_000;
/** Data is large from this many times what one task should get. */
const LARGE = 4;

/**
 * In rising order. `medium` is known to be neither small nor large, `reduced` is the result of an aggregate, `unseen` a
 * frame from code that is out of sight, and `thinned` is what a step leaves of large data, which may be all or little.
 */
const VOLUMES = ["small", "medium", "reduced", "unseen", "unknown", "thinned", "large"] as const;
export type Volume = (typeof VOLUMES)[number];

/** Operations that we do not model, and that give a handful of rows whatever they get. */
const SUMMARIES = new Set(["describe", "summary", "freqItems", "crosstab"]);

/** Formats in which lists and exports, often short ones, are passed around. */
const HAND_OFFS = new Set(["csv", "text", "jdbc"]);

const volumes = new WeakMap<LogicalPlan, Volume>();

export function volumeOf(plan: LogicalPlan, thresholds: Thresholds): Volume {
  const original = plan.copyOf ?? plan;
  return remember(volumes, original, () => bySize(original, thresholds) ?? byShape(original, thresholds));
}

function bySize(plan: LogicalPlan, { targetFileBytes }: Thresholds): Volume | undefined {
  const [rows, size] = [likelyRows(plan), likelySize(plan)];
  // In units of what one task should get. Rows that are not counted say nothing beyond their bytes.
  const tasks = (at: keyof Likely): number =>
    Math.max(
      size[at] < Infinity ? size[at] / targetFileBytes : 0,
      isCounted(plan) || rows[at] === Infinity ? rows[at] / FEW_ROWS : 0,
    );
  if (tasks("low") > LARGE) return "large";
  if (size.likely === Infinity && rows.likely > FEW_ROWS) return undefined;
  return tasks("likely") <= 1 ? "small" : tasks("likely") <= 2 * LARGE ? "medium" : undefined;
}

function byShape(plan: LogicalPlan, thresholds: Thresholds): Volume {
  const inputs = plan.kind === "join" && /Semi|Anti/.test(plan.type) ? [plan.children[0]] : plan.children;
  const largest = VOLUMES[Math.max(0, ...inputs.map((input) => VOLUMES.indexOf(volumeOf(input, thresholds))))];
  const passed = largest === "large" ? "thinned" : (largest ?? "unknown");
  switch (plan.kind) {
    case "local":
      return plan.from ? volumeOf(plan.from, thresholds) : "small";
    case "cached":
      return volumeOf(plan.cache.plan, thresholds);
    case "limit":
      return "small";
    case "range":
      return "unseen";
    case "relation":
      return isAggregated(plan) ? "reduced" : "unknown";
    case "aggregate":
    case "deduplicate":
    case "sample":
      return passed === "small" ? "small" : "reduced";
    case "opaque":
    case "pythonMap":
      if (plan.kind === "opaque" && plan.from) return volumeOf(plan.from, thresholds);
      if (plan.kind === "opaque" && SUMMARIES.has(plan.label)) return "small";
      if (plan.kind === "opaque" && plan.narrow) return passed;
      return inputs.length > 0 && (passed === "small" || passed === "thinned") ? passed : "unseen";
    default:
      return passed;
  }
}

/** Known to be small, or marked for a broadcast by its author. */
export function isTakenForSmall(plan: LogicalPlan, thresholds: Thresholds): boolean {
  if (plan.kind === "hint" && plan.strategy === "broadcast") return true;
  if (volumeOf(plan, thresholds) === "small") return true;
  const passes = plan.kind === "alias" || plan.kind === "project" || plan.kind === "filter";
  return passes && isTakenForSmall(plan.children[0], thresholds);
}

/** "about 2 TB", "1.2 TB to 3 TB", "up to 3 TB" or "at least 1.2 TB". */
export function bytesText({ low, likely: usual, high }: Likely): string {
  if (high === Infinity) return `at least ${formatBytes(low)}`;
  if (high <= 2 * low) return `about ${formatBytes(usual)}`;
  return low < high / 1000 ? `up to ${formatBytes(high)}` : `${formatBytes(low)} to ${formatBytes(high)}`;
}

/** The rows of a plan if they are counted, else its bytes. Nothing if neither is known. */
export function amountText(plan: LogicalPlan): string | undefined {
  const [rows, size] = [estimateRows(plan), likelySize(plan)];
  if (rows.low > FEW_ROWS) return `${rows.low === rows.high ? "all" : "at least"} ${formatNumber(rows.low)} rows`;
  return size.low > 0 || size.high < Infinity ? bytesText(size) : undefined;
}

/** The children of a node, the plans of its subqueries, and the plan behind a checkpoint. */
const sourcesOf = perOriginal((plan): readonly LogicalPlan[] => {
  if (plan.kind === "opaque" && plan.from) return [plan.from];
  return plan.kind === "filter" || plan.kind === "project" ? [...plan.children, ...subqueriesOf(plan)] : plan.children;
});

const hasSizedInput = perOriginal((plan): boolean =>
  sourcesOf(plan).length > 0 ? sourcesOf(plan).some(hasSizedInput) : likelyRows(plan).low > 0,
);

const holders = new WeakMap<LogicalPlan, boolean>();

/** Whether large data passes anywhere through a plan. No other plan is worth making for a question of bytes. */
export function holdsLarge(plan: LogicalPlan, thresholds: Thresholds): boolean {
  if (!hasSizedInput(plan)) return false;
  const mayGrow = plan.children.length !== 1 || plan.kind === "generate";
  return remember(
    holders,
    plan,
    () =>
      sourcesOf(plan).some((input) => holdsLarge(input, thresholds)) ||
      (mayGrow && volumeOf(plan, thresholds) === "large"),
  );
}

const sized = new WeakMap<Facts, readonly SizedOperator[]>();

export interface SizedOperator {
  readonly placed: Placed;
  readonly query: Query;
}

/** The operators of the queries that read something large. */
export function sizedOperators(context: Inspection): readonly SizedOperator[] {
  const { facts, thresholds } = context;
  const readsMuch = ({ inspected, plan }: Query): boolean => !inspected && holdsLarge(plan, thresholds);
  return remember(sized, facts, () =>
    facts.queries
      .filter(readsMuch)
      .flatMap((query) => placedOperators(context.plan(query)).map((placed) => ({ placed, query }))),
  );
}

/** The shuffles that Spark adds for an operator, and their bytes together: one task gets a partition of each. */
export function shuffledInto(node: PhysicalPlan, planned: PlannedQuery): { exchanges: Exchange[]; bytes: Likely } {
  const exchanges = node.children.flatMap((_, input) => inputOf(node, input).exchange ?? []);
  return { exchanges, bytes: exchanges.map((exchange) => shuffledBytes(exchange, planned)).reduce(plus, likely(0)) };
}

/** The actions that stop once they have a few rows. */
export const PEEKS = new Set(["show", "display", "first", "head", "take", "isEmpty"]);

/** In a notebook, a frame that is only explained or shown is often there to show the very thing that a rule finds. */
export function isStudied({ file }: Facts, { kind, action }: Query): boolean {
  return file.endsWith(".ipynb") && (kind === "explain" || action === "show");
}

/** Code that only shows, counts or collects its rows is a check or an exploration, whose time nobody watches. */
export function onlyExplore(queries: readonly Query[]): boolean {
  return queries.every(({ kind }) => kind === "action" || kind === "explain");
}

/** Whether a limit above an operator ends its task after the first rows. A window reads all its rows before it gives one. */
export function stopsEarly({ node, parent }: Placed, { action = "" }: Query): boolean {
  if (node.logical.kind !== "repartition") return false;
  let above = parent;
  while (above?.node.kind === "project") above = above.parent;
  return above ? above.node.kind === "limit" : PEEKS.has(action);
}

/** Whether a plan reads a table, or files of a kind that large data is kept in. */
export const readsLake = perOriginal((plan): boolean =>
  plan.kind === "relation" ? !HAND_OFFS.has(plan.source.format) : plan.children.some(readsLake),
);

/** Nobody asks for this many partitions or buckets for data that one task can hold. */
const MANY_PARTITIONS = 64;
const DEFAULT_PARTITIONS = 200;

const signsIn = searchFor((node) => {
  if (node.kind === "repartition" && Number(node.count) >= MANY_PARTITIONS)
    return `the code spreads it over ${formatNumber(Number(node.count))} partitions`;
  const buckets = node.kind === "relation" ? Number(node.source.bucket?.count) : 0;
  return (
    node.kind === "relation" &&
    buckets >= MANY_PARTITIONS &&
    `${quoted(node.source.label)} has ${formatNumber(buckets)} buckets`
  );
});

/** Where no size is known: what in the source shows that its author takes the data for large. */
export function signOfScale(plan: LogicalPlan, settings: Settings): string | undefined {
  const partitions = Number(settings.shufflePartitions);
  const raised = partitions > DEFAULT_PARTITIONS && `the job asks for ${formatNumber(partitions)} shuffle partitions`;
  return signsIn(plan)[0] ?? (raised || undefined);
}
