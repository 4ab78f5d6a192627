import type { Cast } from "../../catalyst/expressions/expression.ts";
import { isIntegral, typeText } from "../../catalyst/types.ts";
import { tableOf } from "../../storage/scan.ts";
import { functionsModule, insertLinks, pythonString } from "../python-edits.ts";
import type { Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf } from "../writes/sites.ts";
import { bucketNote, type JudgedLoss, lossesBy, lossFinding } from "./evidence/bucket-findings.ts";
import { scanBehind } from "./evidence/bucket-losses.ts";
import { repartitionBeforeWrite } from "./evidence/edits.ts";
import { otherSide } from "./evidence/joins.ts";
import { isVague } from "./evidence/lineage.ts";
import { lossText, scanName } from "./evidence/wording.ts";

export const bucketKeyTypeMismatch: Rule = {
  name: "bucket-key-type-mismatch",
  severity: "warning",
  docs: {
    what: "A cast of the join key shuffles a bucketed table.",
    why: `The hash of 7 as an int differs from that of 7 as a bigint or a string. When the keys of a join have different types,
Spark casts one of them, and that side's buckets no longer say where its rows are. A cast in the join has the same effect,
so the types must agree when the tables are written.`,
    wrong: `trips = spark.read.schema("rider_id bigint, fare double").csv("/data/trips")
riders = spark.read.schema("rider_id int, zone string").csv("/data/riders")
trips.write.bucketBy(8, "rider_id").saveAsTable("trips")
riders.write.bucketBy(8, "rider_id").saveAsTable("riders")
spark.table("trips").join(spark.table("riders"), "rider_id").write.parquet("/data/report")`,
    right: `trips = spark.read.schema("rider_id bigint, fare double").csv("/data/trips")
riders = spark.read.schema("rider_id bigint, zone string").csv("/data/riders")
trips.write.bucketBy(8, "rider_id").saveAsTable("trips")
riders.write.bucketBy(8, "rider_id").saveAsTable("riders")
spark.table("trips").join(spark.table("riders"), "rider_id").write.parquet("/data/report")`,
    ignore: "When the table's type cannot change, and it is much the smaller side.",
  },
  *check(context) {
    for (const loss of lossesBy(context, "cast")) {
      const { join, side, cause } = loss;
      // A column of unknown type may have that type already, and then Spark drops the cast.
      const isCertain = cause.cast.children[0].type.name !== "unknown";
      const proviso = isCertain ? "" : ", unless it is stored with that type";
      yield lossFinding(loss, {
        message: `${lossText(loss)}, so the table is shuffled${proviso}. Write the key with one type on both sides.`,
        severity: isCertain ? undefined : "info",
        related: bucketNote(scanBehind(join.children[otherSide(side)])),
        fixes: () => widenAtWrite(context, loss, cause.cast),
      });
    }
  },
};

/** Only a cast that loses no value is offered. */
function widenAtWrite(context: RuleContext, { scan }: JudgedLoss, cast: Cast): Fix[] {
  const [column] = cast.children;
  const write = tableOf(scan.logical.source)?.writeAttribute;
  if (!write || column.kind !== "attribute" || isVague([column]) || !cast.implicit || !isIntegral(column.type))
    return [];
  if (!isIntegral(cast.type) && cast.type.name !== "decimal") return [];
  const functions = functionsModule(context, write);
  if (!functions) return [];
  const type = typeText(cast.type);
  const name = pythonString(context, column.name, write);
  const step = `withColumn(${name}, ${functions.alias}.col(${name}).cast(${pythonString(context, type, write)}))`;
  // A repartition that gathers each bucket's rows must hash the new type.
  const before = repartitionBeforeWrite(context, write)?.name ?? write;
  return fixOf(`Write ${column.name} of ${scanName(scan)} as ${type}`, "unsafe", [
    ...functions.edits,
    insertLinks(context, before, step),
  ]);
}
