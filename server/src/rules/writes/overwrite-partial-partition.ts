import { searchable } from "../../base/symbolic.ts";
import { isOneOfTwoWays } from "../../inspect/intended-overwrites.ts";
import { targetName } from "../../inspect/table-words.ts";
import { finerWrite } from "../../inspect/write-words.ts";
import { findNamed } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { narrowedPartition, partialPartition } from "../../tables/writes/lost-partitions.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { replacementOf } from "../../tables/writes/replacement.ts";
import { noteAt } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";
import { placed } from "../shared/sites.ts";

/** The constants of a condition: in quotes, numbers, and unknown values after `=`. */
const CONSTANTS = /'[^']*'|"[^"]*"|=\s*\uFDD1+|\b(?:\d+|and|or|in|between)\b/gi;

/** Those that get rows, the one that `PARTITION (month = '2026-03')` names, or those that `replaceWhere` picks. */
function replacesWholePartitions(write: Write): boolean {
  const { mode, partitionSpec = [], options, table } = write;
  const replacement = replacementOf(write);
  if (replacement === "written partitions") return true;
  if (mode !== "overwrite") return false;
  if (partitionSpec.length > 0) return partitionSpec.every(({ value }) => value !== undefined);
  const condition = replacement === "matching rows" ? options?.get("replacewhere")?.value : undefined;
  const names = searchable(condition ?? "")
    .replace(CONSTANTS, " ")
    .match(/[\w\uFDD1]+/g);
  return names?.every((name) => findNamed(table?.layout?.partitionColumns ?? [], name)) ?? false;
}

export const overwritePartialPartition: Rule = {
  name: "overwrite-partial-partition",
  severity: "warning",
  docs: {
    what: "An overwrite of partitions is given only part of one, such as one day of a month.",
    why: `Dynamic overwrite replaces every partition that gets a row, whole, as \`INSERT OVERWRITE\` and \`replaceWhere\` do those that they name. A daily job that writes into monthly partitions leaves
one day of the month, with no error. So does a job that starts at a watermark, and a batch of a stream leaves a part of its day.
Write the whole month each time, partition by day, or replace by a condition on the day where the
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
      if (!replacesWholePartitions(write)) continue;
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
