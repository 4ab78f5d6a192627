import { remember, uniqueBy } from "../../base/collections.ts";
import { mayBothRun } from "../../base/run-order.ts";
import { type Origin, type Span, spanKey } from "../../base/span.ts";
import { sameResult } from "../../catalyst/logical/fingerprint.ts";
import type { Cache, LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { Thresholds } from "../../inspect/inspection.ts";
import { bucketedTablesIn } from "../../inspect/joins.ts";
import { listText, stepName } from "../../inspect/plan-words.ts";
import { foundIn, searchFor } from "../../inspect/search.ts";
import {
  amountText,
  holdsLarge,
  isTakenForSmall,
  onlyExplore,
  PEEKS,
  readsLake,
  volumeOf,
} from "../../inspect/volume.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { at } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const recomputedShuffle: Rule = {
  name: "recomputed-shuffle",
  severity: "info",
  docs: {
    what: "Several actions or writes each repeat the shuffles of one uncached frame.",
    why: `A frame is a plan, not a result. Every action and write runs that plan again from the files, shuffles included. Cache the frame,
or write it once and read it back.

The rule speaks from two runs where the input is [known to be large](sizes.md). With no size it needs two writes or four runs, of a
frame with several joins, aggregates or windows, which repeat four shuffles between them. \`show\`, \`take\` and the like do not count, nor does a write that the job reads back.
Where the frame is of unknown size and is only counted or collected, it is a hint.`,
    wrong: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
totals = trips.join(riders, "rider_id").groupBy("city", "day").agg(F.sum("km").alias("km"))
totals.write.parquet("/data/totals")
totals.write.json("/data/export")
print(totals.count())`,
    right: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
totals = trips.join(riders, "rider_id").groupBy("city", "day").agg(F.sum("km").alias("km")).cache()
totals.write.parquet("/data/totals")
totals.write.json("/data/export")
print(totals.count())`,
    ignore: "When each run reads a different small part of the frame, or the frame is too large to cache.",
  },
  // Pipelines that repeat work have the largest plans of all, so this goes by their logical steps and plans none.
  *check({ facts, thresholds }) {
    const saves = savesOf(facts);
    const queries = facts.queries.filter((query) => runsWhole(query) && !saves.has(query.plan));
    if (queries.length < 2 || !(isOften(queries) || queries.some(({ plan }) => holdsLarge(plan, thresholds)))) return;
    const shared = [...foundIn({ ...facts, queries }, groupingsIn)].filter(([, users]) => users.length > 1);
    const covered = new Set<LogicalPlan>();
    // The latest shared step speaks for those before it.
    for (const [step, holders] of shared.sort(([a], [b]) => b.size - a.size)) {
      if (covered.has(step) || !step.origin) continue;
      const users = together(holders.filter((query) => computes(query, step)));
      const [, second] = users;
      if (!second || !(holdsLarge(step, thresholds) || (isOften(users) && readsLake(step)))) continue;
      for (const earlier of groupingsIn(step)) covered.add(earlier);
      const repeated = groupingsIn(step).filter((each) => computes(second, each) && shuffles(each, thresholds));
      const large = repeated
        .flatMap(({ children }) => children)
        .find((input) => volumeOf(input, thresholds) === "large");
      // Windows in a row often share one shuffle.
      const each = uniqueBy(repeated, (node) => (node.kind === "window" ? node.kind : node)).length;
      const several = each > 1 && each * (users.length - 1) >= MANY_SHUFFLES;
      if (!(large ?? (isOften(users) && several)) || isCachedAlike(second, step) || bucketedTablesIn(step).length > 0)
        continue;
      const names = listText([...new Set(repeated.map(stepName))].slice(0, MAX_NAMES));
      const places = uniqueBy(
        users.map(({ origin }) => nearest(origin, step)),
        spanKey,
      );
      yield {
        ...at(step.origin),
        severity: !large && onlyExplore(users) ? "hint" : "info",
        cause: `recomputed ${spanKey((repeated[0]?.origin ?? step.origin).span)}`,
        message: `${users.length} actions and writes each compute this frame again, and repeat the shuffles of ${names}${large ? ` on ${amountText(large)}` : ""}. Cache it, or write it once and read it back.`,
        related: places.slice(0, MAX_RELATED).map((span) => ({ span, message: "Computed here" })),
      };
    }
  },
};

const MANY_RUNS = 3;
/** Fewer needless shuffles of unknown size are not worth a cache. */
const MANY_SHUFFLES = 4;
const MAX_NAMES = 3;
const MAX_RELATED = 8;

function isOften(runs: readonly Query[]): boolean {
  return runs.length > MANY_RUNS || runs.filter(({ kind }) => kind === "write").length > 1;
}

/** `rdd` is planned, but runs only if the code goes on to use it. */
function runsWhole({ kind, action = "" }: Query): boolean {
  return kind === "write" || (kind === "action" && action !== "rdd" && !PEEKS.has(action));
}

/** The writes that the job reads back, which is the remedy. Where it does so on some paths only, we see the frame go on too. */
function savesOf({ reads, writes }: Facts): ReadonlySet<LogicalPlan | undefined> {
  const read = new Set(reads.map(({ table }) => table.name));
  return new Set(writes.flatMap(({ table, command }) => (table && read.has(table.name) ? [command] : [])));
}

/** The steps that bring rows with equal keys together, earliest first. */
const groupingsIn = searchFor(
  (node) =>
    (["join", "window", "deduplicate"].includes(node.kind) || (node.kind === "aggregate" && node.keys.length > 0)) &&
    node,
);

/** A join with a small side is a broadcast, and a shuffle of little data costs little. */
function shuffles({ children }: LogicalPlan, thresholds: Thresholds): boolean {
  return children.every((input) => !isTakenForSmall(input, thresholds));
}

const cachedSteps = new WeakMap<readonly Cache[], ReadonlySet<LogicalPlan>>();

/** Whether a query runs a step itself. It may find the rows in a cache, and a count needs no window's column. */
function computes({ caches, action, plan }: Query, step: LogicalPlan): boolean {
  if (step.kind === "window" && action === "count" && !hasFilterAbove(plan, step)) return false;
  return !remember(cachedSteps, caches, () => new Set(caches.flatMap((cache) => groupingsIn(cache.plan)))).has(step);
}

function hasFilterAbove(plan: LogicalPlan, step: LogicalPlan): boolean {
  const [input, other] = plan.children;
  return plan !== step && (plan.kind === "filter" || !input || other !== undefined || hasFilterAbove(input, step));
}

/** Spark also takes the rows from the cache of an equal frame that was built apart. */
function isCachedAlike({ caches }: Query, step: LogicalPlan): boolean {
  return caches.some(({ plan }) => groupingsIn(plan).some((each) => each.size === step.size && sameResult(each, step)));
}

/** A write in a shared helper tells less than the call of that helper. */
function nearest({ span, calls }: Origin, { origin }: LogicalPlan): Span {
  return [span, ...calls].find(({ file }) => file === origin?.span.file) ?? span;
}

/** Queries that one path through the code makes all of. The arms of an `if` do not add up. */
function together(queries: readonly Query[]): Query[] {
  const path: Query[] = [];
  for (const query of queries) {
    const last = path.at(-1)?.order;
    if (!last || (query.order && mayBothRun(last, query.order))) path.push(query);
  }
  return path;
}
