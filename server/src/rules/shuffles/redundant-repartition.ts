import { type Origin, spanKey } from "../../base/span.ts";
import { display, isSymbolic } from "../../base/symbolic.ts";
import { plural } from "../../base/words.ts";
import { isDeterministic } from "../../catalyst/expressions/properties.ts";
import { contains, sameList } from "../../catalyst/expressions/traversal.ts";
import { expressionsOf } from "../../catalyst/logical/make.ts";
import type { LogicalPlan, Repartition } from "../../catalyst/trees/logical.ts";
import type { Exchange, PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { mayBeBroadcast } from "../../inspect/joins.ts";
import { isVague } from "../../inspect/lineage.ts";
import { joinsOnMissingColumn } from "../../inspect/missing-keys.ts";
import { keysText, stepName } from "../../inspect/plan-words.ts";
import {
  belowRowWork,
  foundIn,
  inOneCall,
  type Placed,
  placedOperators,
  searchFor,
  stepAt,
} from "../../inspect/search.ts";
import { isStudied, volumeOf } from "../../inspect/volume.ts";
import type { Query } from "../../session/facts.ts";
import { isTableScan } from "../../tables/estimates/scan.ts";
import { servesOnly } from "../edits/python-blocks.ts";
import { removeStep } from "../edits/step-edits.ts";
import { lossesBy } from "../shared/bucket-findings.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext, Severity } from "../shared/rule.ts";

export const redundantRepartition: Rule = {
  name: "redundant-repartition",
  severity: "warning",
  docs: {
    what: "A repartition is erased by the next one, or its rows are at once shuffled again.",
    why: `Of two repartitions in a row Spark keeps only the last. Before a join, an aggregate, a window or a sort that needs other
keys, the repartition does run: every row crosses the network, and then crosses it again. The rule is quiet when heavy work
such as a UDF lies in between, or when any query gains from the repartition.

It is a warning where the data is [known to be large](sizes.md), and info otherwise.`,
    wrong: `trips = spark.read.parquet("/data/trips")
trips.repartition(400).groupBy("rider_id").count().write.parquet("/data/counts")`,
    right: `trips = spark.read.parquet("/data/trips")
trips.groupBy("rider_id").count().write.parquet("/data/counts")`,
    ignore:
      "When the input is in few partitions for a reason that the source does not show, and the aggregate after it is costly.",
  },
  *check(context) {
    const { facts, thresholds } = context;
    const suspects = new Map([...foundIn(facts, suspectsIn).keys()].flat().map((node) => [node.origin, node]));
    if (suspects.size === 0) return;
    const users = foundIn(facts, repartitionOriginsIn);
    // It shapes the cache, for whichever queries find that in place.
    const cached = new Set(
      facts.steps.filter(({ kind }) => kind === "cache").map(({ plan }) => belowRowWork(plan).origin),
    );
    for (const [origin, node] of suspects) {
      const queries = (origin && users.get(origin)) ?? [];
      const waste = origin && !cached.has(origin) && wasteIn(context, queries, node, origin);
      if (!waste) continue;
      const costsBuckets = lossesBy(context, "step").some(({ cause }) => cause.by.origin === origin);
      // A repartition in a shared module may be there for its other callers.
      const isShared = waste.by !== undefined && waste.by.span.file !== origin.span.file;
      const isIdle =
        queries.every((query) => isStudied(facts, query)) || (waste.severity && volumeOf(node, thresholds) === "small");
      const isHeavy = volumeOf(node, thresholds) === "large" && !costsBuckets && !isShared && !mayBeKey(node);
      yield {
        ...at(origin),
        message: waste.message,
        cause: waste.cause,
        severity: isIdle ? "hint" : (waste.severity ?? (isHeavy ? "warning" : "info")),
        related: noteAt(waste.by, "The rows are spread anew here"),
        fixes: () =>
          fixOf(
            `Remove ${stepName(node)}`,
            mayBeKey(node) ? "manual" : fixKind(context, waste, origin),
            [removeStep(context, origin)],
            "later steps get the rows in other partitions and another order, which a sample, a limit, an id or a sum of floats can show",
          ),
      };
    }
  },
};

/** An unknown argument is taken for a count. Unless its name says so, it may be the very key that a later step needs. */
function mayBeKey({ count = 0, keys }: Repartition): boolean {
  return (
    keys.length === 0 && isSymbolic(count) && !/num|count|partitions|parallelism|^n$|\bint\b/i.test(display(count))
  );
}

/** A repartition may serve code that is out of sight: a function's other callers, or whatever is handed its variable. */
function fixKind(context: RuleContext, { severity, by }: Waste, origin: Origin): Fix["kind"] {
  if (severity || !by || !inOneCall(origin, by)) return "manual";
  const statement = stepAt(context.facts, origin)?.call?.statement;
  return statement && servesOnly(context, statement, by.span) ? "safe" : "unsafe";
}

const repartitionOriginsIn = searchFor((node) => node.kind === "repartition" && node.origin, "repartition");
const repartitionsIn = searchFor((node) => node.kind === "repartition" && node, "repartition");

const MAY_SHUFFLE = new Set([
  "repartition",
  "join",
  "aggregate",
  "deduplicate",
  "window",
  "sort",
  "setOperation",
  "pythonMap",
]);

function repartitionBelow(input: LogicalPlan): Repartition[] {
  const node = belowRowWork(input);
  return node.kind === "repartition" ? [node] : [];
}

/** The repartitions that stand just below something that may shuffle. */
const suspectsIn = searchFor((node) => {
  const shuffles = MAY_SHUFFLE.has(node.kind) && (node.kind !== "sort" || node.global);
  const below = shuffles ? node.children.flatMap(repartitionBelow) : [];
  const found = below.filter(({ form }) => form !== "coalesce" || node.kind === "repartition");
  return found.length > 0 && found;
}, "repartition");

interface Waste {
  readonly message: string;
  readonly by: Origin | undefined;
  readonly cause?: string | undefined;
  readonly severity?: Severity | undefined;
}

/** `idle`: the query neither gains nor is worth a finding, as when it only counts the rows. */
type Use = Waste | "gains" | "idle";

/** What is wasted, if no query gains from the repartition. */
function wasteIn(context: RuleContext, users: readonly Query[], node: Repartition, origin: Origin): Waste | undefined {
  let waste: Waste | undefined;
  for (const query of users) {
    if (joinsOnMissingColumn(query.plan)) return undefined;
    const planned = context.plan(query);
    const placed = placedOperators(planned).filter(
      (each) => each.node.origin === origin && each.node.logical.kind === "repartition",
    );
    for (const use of placed.length > 0 ? placed.map(useOf) : [erasure(query, planned, node, origin)]) {
      if (use === "gains") return undefined;
      if (use !== "idle") waste ??= use;
    }
  }
  return waste;
}

/** Why a repartition is not among the operators. */
function erasure({ plan }: Query, { optimized }: PlannedQuery, node: Repartition, origin: Origin): Use {
  if (node.form === "hash" && repartitionOriginsIn(optimized).includes(origin)) {
    const message = `The rows are already in just these partitions on ${keysText(node.keys)}, so Spark drops this repartition. Remove it.`;
    return { message, by: undefined, severity: "hint" };
  }
  const next = repartitionsIn(plan).find(({ children }) => belowRowWork(children[0]).origin === origin);
  // Overriding what a helper did costs nothing, and the helper's other callers may need it.
  if (!next?.origin || !inOneCall(origin, next.origin) || (next.form === "coalesce" && node.form !== "coalesce"))
    return "idle";
  const what = node.form === "coalesce" ? "coalesce" : "repartition";
  return {
    message: `Spark drops this ${what}, as ${stepName(next)} after it replaces it. Remove it.`,
    by: next.origin,
    // Two coalesces in a row cost nothing, and the second does what the first asked for.
    severity: next.form === "coalesce" ? "hint" : undefined,
  };
}

function isLight(node: PhysicalPlan): boolean {
  return (
    node.kind === "project" ||
    node.kind === "filter" ||
    node.kind === "windowGroupLimit" ||
    (node.kind === "sort" && node.neededBy !== undefined) ||
    (node.kind === "aggregate" && !node.merges)
  );
}

/** Built-in functions that take long enough for each row to be worth spreading out. */
const COSTLY =
  /regexp|like|json|xml|xpath|csv|sha\d?$|md5|aes_|levenshtein|soundex|split|sentences|transform|aggregate|zip_with/;

function computesMuch({ logical }: PhysicalPlan): boolean {
  return expressionsOf(logical).some((value) =>
    contains(value, (part) => part.kind === "opaque" || (part.kind === "call" && COSTLY.test(part.name))),
  );
}

/** `spark_partition_id()`, generated ids and `rand()` give values that depend on the partitions. */
function readsPartitions({ logical }: PhysicalPlan): boolean {
  return !expressionsOf(logical).every(isDeterministic);
}

/** Text in these codecs cannot be split. */
const UNSPLIT = /\.(?:gz|deflate|zst|snappy|lz4)$/i;

/** Whether a plan's rows come from one task for each file, from a database, or from one task in all. */
function hasFewTasks(plan: LogicalPlan): boolean {
  const node = belowRowWork(plan);
  if (node.kind === "repartition") return node.count === 1;
  if (node.kind !== "relation") return node.kind === "limit";
  return (
    node.source.jdbc !== undefined || (isTableScan(node.source) && node.source.paths.some((path) => UNSPLIT.test(path)))
  );
}

function useOf({ node, parent, planned }: Placed): Use {
  if (node.kind !== "exchange") return "gains";
  if (node.reason) return overridden(node);
  let [above, worked, aggregated] = [parent, false, false];
  for (; above && isLight(above.node); above = above.parent) {
    if (readsPartitions(above.node)) return "gains";
    worked ||= computesMuch(above.node);
    aggregated ||= above.node.kind === "aggregate";
  }
  if ((worked || aggregated) && node.logical.children.every(hasFewTasks)) return "gains";
  const next = above?.node;
  if (next?.kind === "limit" || next?.kind === "takeOrdered") return "idle";
  const severity = worked ? "info" : undefined;
  if (next?.kind === "broadcast") {
    const message =
      "These rows are shuffled and then broadcast, which ignores their partitions. Remove the repartition.";
    return {
      message,
      by: next.origin,
      severity: isSymbolic(planned.settings.proven("spark.sql.autoBroadcastJoinThreshold") ?? "") ? "info" : severity,
    };
  }
  if (next?.kind !== "exchange") return "gains";
  if (next.target.kind === "single" && next.logical.kind === "aggregate") return "idle";
  const [own, needed] = [node.target, next.target].map((target) => ("keys" in target ? target.keys : []));
  // A join's key that is out of sight may be a condition, by which no row is shuffled.
  if ((own?.length || next.logical.kind === "join") && isVague([...(own ?? []), ...(needed ?? [])])) return "gains";
  if (next.logical.kind === "repartition" && worked) return "gains";

  let user = above?.parent;
  while (user?.node.kind === "sort" && user.node.neededBy) user = user.parent;
  const unsure = user?.node.kind === "join" && mayBeBroadcast(user.node, planned.settings);
  const again = `${stepName(next.logical)} shuffles them again${needed?.length ? ` on ${keysText(needed)}` : ""}`;
  return {
    message: `This shuffles every row, and ${again}${unsure ? ", unless one side is small enough to broadcast" : ""}. Remove the repartition.`,
    by: next.origin,
    severity: unsure ? "info" : severity,
  };
}

/** A join has changed the repartition's count or keys, to line it up with the other side. */
function overridden({ logical, target, reason }: Exchange): Use {
  if (logical.kind !== "repartition" || !("keys" in target) || isVague([...logical.keys, ...target.keys]))
    return "gains";
  const { count = target.count, keys } = logical;
  const otherCount = typeof count === "number" && typeof target.count === "number" && count !== target.count;
  if (!otherCount && sameList(keys, target.keys)) return "gains";
  return {
    message: `To line up the two sides of the join, Spark replaces this repartition with its own shuffle into ${plural(target.count ?? 0, "partition")} on ${keysText(target.keys)}. Remove it${otherCount && !reason?.matches ? ", and set spark.sql.shuffle.partitions to choose the count" : ""}.`,
    by: reason?.neededBy.origin,
    cause: reason?.neededBy.origin && spanKey(reason.neededBy.origin.span),
    severity: "info",
  };
}
