import { isOneOfTwoWays } from "../../inspect/intended-overwrites.ts";
import { targetName } from "../../inspect/table-words.ts";
import { finerWrite } from "../../inspect/write-words.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { narrowedPartition, partialPartition } from "../../tables/writes/lost-partitions.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { replacementOf } from "../../tables/writes/replacement.ts";
import { noteAt } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";
import { placed } from "../shared/sites.ts";

/** `INSERT OVERWRITE ... PARTITION (month = '2026-03')` */
function fillsNamedPartition(write: Write): boolean {
  const { mode, partitionSpec = [] } = write;
  return mode === "overwrite" && partitionSpec.length > 0 && partitionSpec.every(({ value }) => value !== undefined);
}

export const overwritePartialPartition: Rule = {
  name: "overwrite-partial-partition",
  severity: "warning",
  docs: {
    what: "An overwrite of partitions is given only part of one, such as one day of a month.",
    why: `Dynamic overwrite replaces every partition that gets a row, whole, and \`INSERT OVERWRITE\` the one that it names. A daily job that writes into monthly partitions leaves
one day of the month, with no error. So does a job that starts at a watermark, and a batch of a stream leaves a part of its day.
Write the whole month each time, partition by day, or replace by a condition where the
format has one: Delta's \`replaceWhere\`.`,
    wrong: `def load(day):
    sales = spark.read.parquet("/data/raw").where(F.col("day") == day).withColumn("month", F.trunc("day", "month"))
    sales.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy("month").parquet("/data/sales")`,
    right: `def load(month):
    sales = spark.read.parquet("/data/raw").withColumn("month", F.trunc("day", "month")).where(F.col("month") == month)
    sales.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy("month").parquet("/data/sales")`,
    ignore: "When each partition is meant to hold only its latest day, as a monthly snapshot does.",
  },
  *check({ facts }) {
    for (const write of facts.writes) {
      if (replacementOf(write) !== "written partitions" && !fillsNamedPartition(write)) continue;
      const slice = partialPartition(write) ?? narrowedPartition(write);
      if (!slice || isRefused(write) || isOneOfTwoWays(write)) continue;
      const site = placed(write, write.modeSpan, "The mode is set here");
      const period = slice.partOf;
      yield {
        ...site,
        message: !period
          ? `This replaces whole partitions of ${targetName(write)}, and the frame holds only ${slice.text}: their other rows are lost. Write all their rows, or partition by that column too.`
          : `This replaces a whole ${period} of ${targetName(write)}, and the frame holds only ${slice.text}: the rest of that ${period} is lost. Write the whole ${period}, or ${finerWrite(slice)}.`,
        related: [...(site.related ?? []), ...noteAt(slice.origin, `Limited to ${slice.text} here`)],
      };
    }
  },
};
