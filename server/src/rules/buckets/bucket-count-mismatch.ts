import { isSymbolic } from "../../base/symbolic.ts";
import { countText, plural } from "../../base/words.ts";
import type { Cause } from "../../inspect/bucket-losses.ts";
import { namesText, scanName } from "../../inspect/plan-words.ts";
import { tableOf } from "../../tables/estimates/scan.ts";
import { linesAround } from "../edits/python-blocks.ts";
import { textOf } from "../edits/python-edits.ts";
import { repartitionBeforeWrite, settingFix } from "../edits/step-edits.ts";
import { bucketNote, type JudgedLoss, lossesBy, lossFinding } from "../shared/bucket-findings.ts";
import { fixOf } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";

type CountLoss = JudgedLoss<Extract<Cause, { kind: "count" }>>;

const COALESCING = "spark.sql.bucketing.coalesceBucketsInJoin.enabled";

export const bucketCountMismatch: Rule = {
  name: "bucket-count-mismatch",
  severity: "warning",
  docs: {
    what: "A join shuffles a bucketed table because the other side has another number of buckets.",
    why: `Equal keys share a bucket number only when both tables have the same count. Spark keeps the side with more buckets and
shuffles the other to match it, so that table's buckets save nothing. \`${COALESCING}\` reads the
larger table as if it had the smaller count, if one count divides the other and is at least a quarter of it.`,
    wrong: `spark.read.parquet("/data/trips").write.bucketBy(8, "rider_id").saveAsTable("trips")
spark.read.parquet("/data/riders").write.bucketBy(4, "rider_id").saveAsTable("riders")
spark.table("trips").join(spark.table("riders"), "rider_id").write.parquet("/data/report")`,
    right: `spark.read.parquet("/data/trips").write.bucketBy(8, "rider_id").saveAsTable("trips")
spark.read.parquet("/data/riders").write.bucketBy(8, "rider_id").saveAsTable("riders")
spark.table("trips").join(spark.table("riders"), "rider_id").write.parquet("/data/report")`,
    ignore: "When the shuffled table is much the smaller one, and its count suits other joins.",
  },
  *check(context) {
    for (const loss of lossesBy(context, "count")) {
      const mayCoalesce = canCoalesce(loss) && loss.settings.isUnknown("bucketing.coalesceBucketsInJoin.enabled");
      if (!isSymbolic(loss.bucket.count) && !isSymbolic(loss.cause.count) && !mayCoalesce)
        yield findingOf(context, loss);
    }
  },
};

function findingOf(context: RuleContext, loss: CountLoss): Finding {
  const { scan, bucket, cause } = loss;
  const shuffled = `${scanName(scan)} (${plural(bucket.count, "bucket")}) is shuffled to match`;
  const keys = namesText(bucket.columns);
  if (!cause.rival) {
    return lossFinding(loss, {
      severity: "info",
      message: `${shuffled} the ${plural(cause.count, "partition")} that an earlier shuffle gave the other side. Repartition that side into ${countText(bucket.count)} on ${keys} before its shuffle.`,
    });
  }

  return lossFinding(loss, {
    message: `${shuffled} ${scanName(cause.rival)} (${plural(cause.count, "bucket")}) on ${keys}. Write both with ${plural(cause.count, "bucket")}.`,
    related: bucketNote(cause.rival),
    fixes: () => [
      ...alignCount(context, loss),
      ...(canCoalesce(loss) ? settingFix(context, COALESCING, true, loss.settings, loss.origin) : []),
    ],
  });
}

function canCoalesce({ bucket, cause, settings }: CountLoss): boolean {
  const ratio = Number(cause.count) / Number(bucket.count);
  return (
    !settings.flag("bucketing.coalesceBucketsInJoin.enabled") &&
    Number.isInteger(ratio) &&
    ratio <= settings.number("bucketing.coalesceBucketsInJoin.maxBucketRatio")
  );
}

function alignCount(context: RuleContext, { scan, bucket, cause }: CountLoss): Fix[] {
  const table = tableOf(scan.logical.source);
  const { span } = bucket;
  if (!span || !table) return [];
  const old = textOf(context, span);
  // A helper's parameter, or a loop's variable, also gives other tables their counts.
  const isInLoop = linesAround(context, span).some(({ keyword }) => keyword === "for" || keyword === "while");
  if (!/^\d+$/.test(old) && (table.origin?.calls.length || isInLoop)) return [];
  const gathered = table.writeAttribute && repartitionBeforeWrite(context, table.writeAttribute)?.count;
  const spans = gathered && textOf(context, gathered) === old ? [gathered, span] : [span];
  const edits = spans.map((each) => ({ span: each, text: String(cause.count) }));
  return fixOf(`Write ${scanName(scan)} with ${plural(cause.count, "bucket")}`, "unsafe", edits);
}
