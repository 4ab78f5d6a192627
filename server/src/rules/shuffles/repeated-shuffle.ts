import { formatBytes } from "../../base/bounds.ts";
import { groupBy, uniqueBy } from "../../base/collections.ts";
import { type Span, spanKey } from "../../base/span.ts";
import { foldName, isSymbolic } from "../../base/symbolic.ts";
import { isCall } from "../../catalyst/expressions/traversal.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import type { LogicalPlan, Relation } from "../../catalyst/trees/logical.ts";
import type { JoinExec, PhysicalPlan } from "../../catalyst/trees/physical.ts";
import { inputOf, mayBeBroadcast, SIDES } from "../../inspect/joins.ts";
import { keyUsesAt } from "../../inspect/key-uses.ts";
import { namesText } from "../../inspect/plan-words.ts";
import { belowRowWork, foundIn, operatorsOfKind, type Placed, searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import { volumeOf } from "../../inspect/volume.ts";
import { isFileFormat } from "../../tables/catalog/table.ts";
import { likelyRows } from "../../tables/estimates/likely-rows.ts";
import { tableOf } from "../../tables/estimates/scan.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";

export const repeatedShuffle: Rule = {
  name: "repeated-shuffle",
  severity: "info",
  docs: {
    what: "Several queries in the workspace shuffle one table on one key to join it.",
    why: `Bucketing pays for a shuffle once, when the table is written, and every later join on that key is spared it.
\`shufflelens advise\` proposes a count and checks what it saves. The rule speaks from two joins where the table is
[known to be large](sizes.md). With no size it needs three, of a catalog table that the workspace writes. It leaves out
formats that have no buckets, such as Delta, and joins that shuffle only a filtered part of the table.`,
    wrong: `spark.read.parquet("/data/trips").write.saveAsTable("trips")
trips = spark.table("trips")
trips.join(spark.read.parquet("/data/riders"), "rider_id").write.parquet("/data/by_rider")
trips.join(spark.read.parquet("/data/cards"), "rider_id").write.parquet("/data/by_card")
trips.join(spark.read.parquet("/data/tips"), "rider_id").write.parquet("/data/by_tip")`,
    right: `spark.read.parquet("/data/trips").write.bucketBy(64, "rider_id").saveAsTable("trips")
trips = spark.table("trips")
trips.join(spark.read.parquet("/data/riders"), "rider_id").write.parquet("/data/by_rider")
trips.join(spark.read.parquet("/data/cards"), "rider_id").write.parquet("/data/by_card")
trips.join(spark.read.parquet("/data/tips"), "rider_id").write.parquet("/data/by_tip")`,
    ignore: "When the table is rewritten or appended to about as often as it is joined.",
  },
  acrossJobs: { summarise, check },
};

/** One join's shuffle of a table. Plain data. */
interface Shuffle {
  readonly span: Span;
  readonly table: string;
  readonly label: string;
  readonly columns: readonly string[];
  /** Of a table that is known to be large. */
  readonly bytes?: number;
  /** The join is a shuffle whatever sizes we do not know. */
  readonly certain: boolean;
}

const MAX_RELATED = 8;

/** A catalog table whose writer is here to change. */
function isOwn({ source }: Relation): boolean {
  const table = tableOf(source);
  return table?.kind === "table" && table.origin !== undefined && !isSymbolic(table.name);
}

/** Whether a table is known to have no buckets and could be given some. With no size, it must be the workspace's own. */
function isBucketable(relation: Relation): boolean {
  const { source } = relation;
  if (!source.layoutKnown || source.bucket || source.streaming || !isFileFormat(source.format)) return false;
  return isOwn(relation) || likelyRows(relation).low > 0;
}

function isWorthBucketing(relation: Relation, { thresholds }: RuleContext): boolean {
  const volume = volumeOf(relation, thresholds);
  return volume === "large" || (volume === "unknown" && isOwn(relation));
}

/** The bucketable table that an input of a join gives all the rows of. */
function wholeTable(input: LogicalPlan): Relation | undefined {
  const leaf = belowRowWork(input);
  return leaf.kind === "relation" && !hasKind(input, "filter") && isBucketable(leaf) ? leaf : undefined;
}

const tableJoinsIn = searchFor(
  (node) => node.kind === "join" && node.origin && node.children.some(wholeTable) && node,
  "join",
);

/** A join is looked at once, in the smallest query that holds it. */
function summarise(context: RuleContext): Shuffle[] {
  const done = new Set<string>();
  return [...foundIn(context.facts, tableJoinsIn)].flatMap(([{ origin, children }, queries]) => {
    const tables = children
      .flatMap((input) => wholeTable(input) ?? [])
      .filter((table) => isWorthBucketing(table, context));
    const place = origin && `${spanKey(origin.span)} ${tables.map(({ source }) => source.label).join()}`;
    if (!place || tables.length === 0 || done.has(place)) return [];
    done.add(place);
    const query = queries.reduce((a, b) => (b.plan.size < a.plan.size ? b : a));
    const join = operatorsOfKind(context.plan(query), "join").find(({ node }) => node.origin === origin);
    return join ? shufflesAt(join, tables) : [];
  });
}

function shufflesAt({ node, planned }: Placed<JoinExec>, tables: readonly Relation[]): Shuffle[] {
  return SIDES.filter((side) => givesAllRows(inputOf(node, side).below))
    .flatMap((side) => keyUsesAt(node, side, planned))
    .flatMap(({ origin: { span }, relation: { source }, columns, shuffled }) => {
      const table = tables.some((each) => each.source === source) ? tableOf(source) : undefined;
      if (!shuffled || !table) return [];
      const certain = !mayBeBroadcast(node, planned.settings);
      return [
        {
          span,
          table: `${table.kind}:${table.name}`,
          label: source.label,
          columns,
          bytes: source.sizeInBytes,
          certain,
        },
      ];
    });
}

/** Spark moves filters from above the join down to the scan. */
function givesAllRows(node: PhysicalPlan): boolean {
  if (node.kind === "project" || node.kind === "filter") return givesAllRows(node.children[0]);
  return (
    node.kind === "fileScan" &&
    [...node.partitionFilters, ...node.dataFilters].every((test) => isCall(test, "isnotnull"))
  );
}

function* check(summaries: readonly (readonly Shuffle[])[]): Iterable<Finding> {
  const keyOf = ({ table, columns }: Shuffle): string => `${table} ${columns.map(foldName).sort().join()}`;
  for (const group of groupBy(summaries.flat(), keyOf).values()) {
    const [first, ...others] = uniqueBy(group, ({ span }) => spanKey(span));
    const certain = group.every((shuffle) => shuffle.certain);
    if (!first || others.length < (certain ? 1 : 2)) continue;
    const { span, label, columns, bytes } = first;
    const size = bytes === undefined ? "" : ` (${formatBytes(bytes)})`;
    yield {
      span,
      severity: certain || bytes !== undefined ? "info" : "hint",
      message: `${others.length + 1} joins shuffle ${quoted(label)}${size} on ${namesText(columns)}${certain ? "" : ", unless a side is small enough to broadcast"}. Bucketing it on that key would shuffle it once: see \`shufflelens advise\`.`,
      related: others.slice(0, MAX_RELATED).map((other) => ({ span: other.span, message: "Also shuffled here" })),
    };
  }
}
