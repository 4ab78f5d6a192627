// The bucket losses of a file's joins that are certain, for the rules that report them.

import type { Origin } from "../../base/span.ts";
import { referencesOf } from "../../catalyst/expressions/traversal.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { FileScan, JoinExec, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { type BucketLoss, bucketLosses, type Cause } from "../../inspect/bucket-losses.ts";
import { atScale, bucketedTablesIn, mayBeBroadcast } from "../../inspect/joins.ts";
import { hasUnnamedColumn } from "../../inspect/lineage.ts";
import { joinsOnMissingColumn, namesUnseenColumn } from "../../inspect/missing-keys.ts";
import { bucketSpecText, scanName } from "../../inspect/plan-words.ts";
import { mayJoin, operatorsOfKind, searchFor } from "../../inspect/search.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { tableOf } from "../../tables/estimates/scan.ts";
import { at } from "./findings.ts";
import type { Finding, Related, RuleContext } from "./rule.ts";

export interface JudgedLoss<C extends Cause = Cause> extends BucketLoss<C> {
  readonly origin: Origin;
  readonly settings: Settings;
  /** The join is a broadcast today. The loss comes once the tables have grown. */
  readonly onlyAtScale: boolean;
}

const bucketedJoinsIn = searchFor((node) => mayJoin(node) && bucketedTablesIn(node).length > 0 && node);

/** The queries in which a join, or something that becomes one, may meet a bucketed table. */
export function bucketedQueries({ queries }: Facts): Query[] {
  return queries.filter(({ plan }) => {
    const joins = bucketedJoinsIn(plan);
    const isInDoubt = (join: LogicalPlan) => hasUnnamedColumn(join) || namesUnseenColumn(join);
    return joins.length > 0 && !joins.some(isInDoubt) && !joinsOnMissingColumn(plan);
  });
}

function lossesIn(query: PlannedQuery, onlyAtScale: boolean): JudgedLoss[] {
  return operatorsOfKind(query, "join").flatMap(({ node, planned: { settings } }) => {
    const { origin } = node;
    const guessed = referencesOf(node.keys.flat()).some((column) => column.guessed);
    if (!origin || guessed || mayBeBroadcast(node, settings)) return [];
    return bucketLosses(node, settings).map((loss) => ({ ...loss, origin, settings, onlyAtScale }));
  });
}

/** A table that the code buckets is meant to grow. A plain small one may stay small for good. */
function broadcastsBucketedTable({ chosenBy, build, logical }: JoinExec): boolean {
  return chosenBy === "size" && build !== undefined && bucketedTablesIn(logical.children[build]).length > 0;
}

function lossesOf(context: RuleContext, query: Query): JudgedLoss[] {
  const planned = context.plan(query);
  const growing = operatorsOfKind(planned, "join").filter(({ node }) => broadcastsBucketedTable(node));
  const later = growing.length > 0 ? lossesIn(context.plan(atScale(query)), true) : [];
  return [
    ...lossesIn(planned, false),
    ...later.filter(({ origin }) => growing.some(({ node }) => node.origin === origin)),
  ];
}

const judged = new WeakMap<Facts, readonly JudgedLoss[]>();

/** The losses with one of these causes, in every plan that uses a join. */
export function lossesBy<K extends Cause["kind"]>(
  context: RuleContext,
  ...kinds: K[]
): JudgedLoss<Extract<Cause, { kind: K }>>[] {
  const { facts } = context;
  const all = judged.get(facts) ?? bucketedQueries(facts).flatMap((query) => lossesOf(context, query));
  judged.set(facts, all);
  return all.filter((loss): loss is JudgedLoss<Extract<Cause, { kind: K }>> =>
    kinds.some((kind) => kind === loss.cause.kind),
  );
}

/** Links the code that buckets a table. */
export function bucketNote(scan: FileScan | undefined): Related[] {
  const bucket = scan?.logical.source.bucket;
  const table = scan && tableOf(scan.logical.source);
  const span = (table?.layout?.bucketing?.origin ?? table?.origin)?.span;
  return scan && bucket && span ? [{ span, message: `${scanName(scan)} gets ${bucketSpecText(bucket)} here` }] : [];
}

/** A finding at the join. One that holds only at scale is advice. */
export function lossFinding(loss: JudgedLoss, finding: Omit<Finding, "span">): Finding {
  const related = [...bucketNote(loss.scan), ...(finding.related ?? [])];
  const placed = { ...finding, ...at(loss.origin), related };
  if (!loss.onlyAtScale) return placed;
  const message = `This join is a broadcast while the data is small. At scale: ${finding.message}`;
  return { ...placed, message, severity: "info" };
}
