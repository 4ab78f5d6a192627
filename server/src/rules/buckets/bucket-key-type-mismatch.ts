import { referencesOf } from "../../catalyst/expressions/traversal.ts";
import { type DataType, isIntegral, typeText } from "../../catalyst/types.ts";
import { type Cause, scanBehind } from "../../inspect/bucket-losses.ts";
import { otherSide } from "../../inspect/joins.ts";
import { isColumnIn, isVague } from "../../inspect/lineage.ts";
import { lossText, scanName } from "../../inspect/plan-words.ts";
import { columnReference } from "../../tables/catalog/names.ts";
import { tableOf } from "../../tables/estimates/scan.ts";
import { functionsModule } from "../edits/imports.ts";
import { insertLinks, pythonString } from "../edits/python-edits.ts";
import { repartitionBeforeWrite } from "../edits/step-edits.ts";
import { bucketNote, type JudgedLoss, lossesBy, lossFinding } from "../shared/bucket-findings.ts";
import { fixOf } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";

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
    // Where both keys are cast, the one that is text is the one to change.
    const isText = ({ cause }: CastLoss): number => Number(cause.cast.children[0].type.name === "string");
    for (const loss of lossesBy(context, "cast").sort((a, b) => isText(b) - isText(a))) {
      const { join, side, cause } = loss;
      if (isVague(join.keys[side])) continue;
      // A column of unknown type may have that type already, and then Spark drops the cast.
      const isCertain = cause.cast.children[0].type.name !== "unknown";
      const proviso = isCertain ? "" : ", unless it is stored with that type";
      yield lossFinding(loss, {
        message: `${lossText(loss)}, so the table is shuffled${proviso}. Write the key with one type on both sides.`,
        severity: isCertain ? undefined : "info",
        related: bucketNote(scanBehind(join.children[otherSide(side)])),
        fixes: () => castAtWrite(context, loss),
      });
    }
  },
};

type CastLoss = JudgedLoss<Extract<Cause, { kind: "cast" }>>;

/** The type to store. Widening a whole number loses nothing. Text may hold more than a number, as in `007`. */
function storedType({ join, side, cause: { cast } }: CastLoss): { type: DataType; kind: Fix["kind"] } | undefined {
  const [column] = cast.children;
  if (isIntegral(column.type))
    return isIntegral(cast.type) || cast.type.name === "decimal" ? { type: cast.type, kind: "unsafe" } : undefined;
  const others = column.type.name === "string" ? referencesOf(join.keys[otherSide(side)]) : [];
  const other = others.length === 1 ? others[0] : others.find(({ name }) => isColumnIn(column, [name]));
  return other && isIntegral(other.type) ? { type: other.type, kind: "manual" } : undefined;
}

function castAtWrite(context: RuleContext, loss: CastLoss): Fix[] {
  const { scan, cause } = loss;
  const [column] = cause.cast.children;
  const write = tableOf(scan.logical.source)?.writeAttribute;
  const stored = cause.cast.implicit && storedType(loss);
  if (!write || !stored || column.kind !== "attribute" || isVague([column])) return [];
  const functions = functionsModule(context, write);
  if (!functions) return [];
  const type = typeText(stored.type);
  const [name, source] = [column.name, columnReference(column.name)].map((text) => pythonString(context, text, write));
  const step = `withColumn(${name}, ${functions.alias}.col(${source}).cast(${pythonString(context, type, write)}))`;
  // A repartition that gathers each bucket's rows must hash the new type.
  const before = repartitionBeforeWrite(context, write)?.name ?? write;
  const ofText = "; `007` becomes 7, and text that is no number raises or becomes null";
  const effect = `every reader gets the new type${column.type.name === "string" ? ofText : ""}`;
  return fixOf(
    `Write ${column.name} of ${scanName(scan)} as ${type}`,
    stored.kind,
    [...functions.edits, insertLinks(context, before, step)],
    effect,
  );
}
