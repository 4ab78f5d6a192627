import type { Origin } from "../../base/span.ts";
import { contains } from "../../catalyst/expressions/traversal.ts";
import type { LogicalPlan, Repartition } from "../../catalyst/logical/plan.ts";
import type { Exchange, PhysicalPlan } from "../../catalyst/physical/plan.ts";
import type { Query } from "../../interpreter/facts.ts";
import type { Rule, RuleContext, Severity } from "../rule.ts";
import { fixOf, noteAt } from "../writes/sites.ts";
import { lossesBy } from "./evidence/bucket-findings.ts";
import { removeStep } from "./evidence/edits.ts";
import { mayBeBroadcast } from "./evidence/joins.ts";
import { isVague } from "./evidence/lineage.ts";
import { at, belowRowWork, inOneCall, type Placed, placedOperators, searchFor } from "./evidence/search.ts";
import { counted, keysText, stepName } from "./evidence/wording.ts";

export const redundantRepartition: Rule = {
  name: "redundant-repartition",
  severity: "warning",
  docs: {
    what: "A repartition is erased by the next one, or its rows are at once shuffled again.",
    why: `Of two repartitions in a row Spark keeps only the last. Before a join, an aggregate, a window or a sort that needs other
keys, the repartition does run: every row crosses the network, and then crosses it again. The rule is quiet when heavy work
such as a UDF lies in between, or when any query gains from the repartition.`,
    wrong: `trips = spark.read.parquet("/data/trips")
trips.repartition(400).groupBy("rider_id").count().write.parquet("/data/counts")`,
    right: `trips = spark.read.parquet("/data/trips")
trips.groupBy("rider_id").count().write.parquet("/data/counts")`,
    ignore: "When the input cannot be split, as with one gzip file, and the aggregate after it is costly.",
  },
  *check(context) {
    const { queries } = context.facts;
    const suspects = new Set(queries.flatMap(({ plan }) => suspectsIn(plan).flat()));
    for (const node of suspects) {
      const { origin } = node;
      if (!origin) continue;
      const users = queries.filter(({ plan }) => repartitionsIn(plan).some((other) => other.origin === origin));
      const waste = wasteIn(context, users, node, origin);
      if (!waste) continue;
      const costsBuckets = lossesBy(context, "step").some(({ cause }) => cause.by.origin === origin);
      yield {
        ...at(origin),
        message: waste.message,
        severity: costsBuckets ? "info" : waste.severity,
        related: noteAt(waste.by, "The rows are spread anew here"),
        fixes: () =>
          fixOf(`Remove ${stepName(node)}`, waste.severity ? "manual" : "safe", [removeStep(context, origin)]),
      };
    }
  },
};

const repartitionsIn = searchFor((node) => node.kind === "repartition" && node);

const MAY_SHUFFLE = new Set(["repartition", "join", "aggregate", "deduplicate", "window", "sort", "setOperation"]);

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
});

interface Waste {
  readonly message: string;
  readonly by: Origin | undefined;
  readonly severity?: Severity | undefined;
}

/** `idle`: the query neither gains nor is worth a finding, as when it only counts the rows. */
type Use = Waste | "gains" | "idle";

/** What is wasted, if no query gains from the repartition. */
function wasteIn(context: RuleContext, users: readonly Query[], node: Repartition, origin: Origin): Waste | undefined {
  let waste: Waste | undefined;
  for (const query of users) {
    const placed = placedOperators(context.plan(query)).filter(
      (each) => each.node.origin === origin && each.node.logical.kind === "repartition",
    );
    for (const use of placed.length > 0 ? placed.map(useOf) : [erasure(query, node, origin)]) {
      if (use === "gains") return undefined;
      if (use !== "idle") waste ??= use;
    }
  }
  return waste;
}

function erasure({ plan }: Query, node: Repartition, origin: Origin): Use {
  const next = repartitionsIn(plan).find(({ children }) => belowRowWork(children[0]).origin === origin);
  // Overriding what a helper did costs nothing, and the helper's other callers may need it.
  if (!next?.origin || !inOneCall(origin, next.origin) || (next.form === "coalesce" && node.form !== "coalesce"))
    return "idle";
  const what = node.form === "coalesce" ? "coalesce" : "repartition";
  return {
    message: `Spark drops this ${what}, as ${stepName(next)} after it replaces it. Remove it.`,
    by: next.origin,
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

/** Spreading rows out before computing with them can pay. */
function computes(node: PhysicalPlan): boolean {
  return (
    node.kind === "project" &&
    node.list.some((item) => contains(item, ({ kind }) => kind === "call" || kind === "opaque"))
  );
}

function useOf({ node, parent, planned }: Placed): Use {
  if (node.kind !== "exchange") return "gains";
  if (node.reason) return overridden(node);
  let [above, worked] = [parent, false];
  for (; above && isLight(above.node); above = above.parent) worked ||= computes(above.node);
  const next = above?.node;
  if (next?.kind === "limit" || next?.kind === "takeOrdered") return "idle";
  const severity = worked ? "info" : undefined;
  if (next?.kind === "broadcast") {
    const message =
      "These rows are shuffled and then broadcast, which ignores their partitions. Remove the repartition.";
    return { message, by: next.origin, severity };
  }
  if (next?.kind !== "exchange") return "gains";
  if (next.target.kind === "single" && next.logical.kind === "aggregate") return "idle";
  const [own, needed] = [node.target, next.target].map((target) => ("keys" in target ? target.keys : []));
  if (own?.length && isVague([...own, ...(needed ?? [])])) return "gains";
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

/** A join has changed the repartition's count to line it up with the other side. */
function overridden({ logical, target, reason }: Exchange): Use {
  const asked = logical.kind === "repartition" ? logical.count : undefined;
  if (typeof asked !== "number" || typeof target.count !== "number" || asked === target.count) return "gains";
  return {
    message: `The join replaces these ${counted(asked, "partition")} with ${target.count}, to line up its two sides. Remove the repartition.`,
    by: reason?.neededBy.origin,
    severity: "info",
  };
}
