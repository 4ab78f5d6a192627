import type { Expression } from "../../catalyst/expressions/expression.ts";
import { aliasMap, substitute } from "../../catalyst/expressions/traversal.ts";
import type { Join, LogicalPlan } from "../../catalyst/logical/plan.ts";
import { display } from "../../base/symbolic.ts";
import type { Query } from "../../interpreter/facts.ts";
import { isFileFormat, shortName } from "../../storage/table.ts";
import { bucketsText, tableName } from "../../storage/wording.ts";
import type { Write } from "../../storage/write.ts";
import type { Finding, Rule, RuleContext } from "../rule.ts";
import { noteAt } from "../writes/sites.ts";
import { inputOf, type Side, SIDES } from "./evidence/joins.ts";
import { isColumnIn } from "./evidence/lineage.ts";
import { at, operatorsOfKind, searchFor } from "./evidence/search.ts";
import { SIDE_NAMES } from "./evidence/wording.ts";
import { writtenKeys } from "./evidence/written-keys.ts";

export const bucketedTableUnused: Rule = {
  name: "bucketed-table-unused",
  severity: "info",
  docs: {
    what: "A join uses the frame that was written to a bucketed table, and not the table.",
    why: `Writing a frame does not change it. The variable still stands for the original computation, which Spark runs again and
shuffles. Only a read of the table has the buckets.`,
    wrong: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
trips.write.bucketBy(8, "rider_id").saveAsTable("trips")
trips.join(riders, "rider_id").write.parquet("/data/report")`,
    right: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
trips.write.bucketBy(8, "rider_id").saveAsTable("trips")
spark.table("trips").join(riders, "rider_id").write.parquet("/data/report")`,
    ignore: "When the join is there to show the plan without buckets.",
  },
  *check(context) {
    const { writes, queries } = context.facts;
    for (const write of writes) {
      const { table, mode, plan } = write;
      const holdsJustTheFrame = mode === "error" || mode === "overwrite" || mode === "replace";
      if (!plan || !holdsJustTheFrame || table?.kind !== "table" || !isFileFormat(table.format)) continue;
      if (!table.layout?.bucketing) continue;
      const later = queries.slice(queries.findIndex(({ origin }) => origin === write.origin) + 1);
      for (const query of later) yield* usesIn(context, query, write, withoutArranging(plan));
    }
  },
};

const joinsIn = searchFor((node) => node.kind === "join" && node);

/** The rows that are written, before the steps that only arrange them for the write. */
function withoutArranging(plan: LogicalPlan): LogicalPlan {
  return plan.kind === "repartition" || plan.kind === "sort" ? withoutArranging(plan.children[0]) : plan;
}

/** The keys in terms of `frame`, if the plan only filters or projects it. */
function keysOn(frame: LogicalPlan, plan: LogicalPlan, keys: readonly Expression[]): readonly Expression[] | undefined {
  if (plan === frame || (plan.origin && plan.origin === frame.origin && plan.kind === frame.kind)) return keys;
  if (plan.kind !== "project" && plan.kind !== "filter" && plan.kind !== "alias") return undefined;
  const values = aliasMap(plan.kind === "project" ? plan.list : []);
  return keysOn(
    frame,
    plan.children[0],
    keys.map((key) => substitute(key, values)),
  );
}

function wouldBeShuffled(context: RuleContext, query: Query, join: Join, side: Side): boolean {
  return operatorsOfKind(context.plan(query), "join").some(
    ({ node }) => node.origin === join.origin && (node.chosenBy === "size" || inputOf(node, side).exchange),
  );
}

function* usesIn(context: RuleContext, query: Query, { table, origin }: Write, frame: LogicalPlan): Iterable<Finding> {
  const bucketing = table?.layout?.bucketing;
  if (!bucketing) return;
  for (const join of joinsIn(query.plan)) {
    const side = SIDES.find((each) => {
      const keys = keysOn(
        frame,
        join.children[each],
        writtenKeys(join).map((pair) => pair[each]),
      );
      const { columns } = bucketing;
      return (
        keys?.length === columns.length && columns.every(({ name }) => keys.some((key) => isColumnIn(key, [name])))
      );
    });
    if (side === undefined || !join.origin || !wouldBeShuffled(context, query, join, side)) continue;
    yield {
      ...at(join.origin),
      message: `The ${SIDE_NAMES[side]} side is the frame that was written to ${tableName(table)}, so it is computed again and has no buckets. Join \`spark.table("${display(shortName(table))}")\`, which has ${bucketsText(bucketing)}.`,
      related: noteAt(origin, `${tableName(table)} is written here`),
    };
  }
}
