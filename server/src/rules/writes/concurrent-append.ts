import { groupBy } from "../../base/collections.ts";
import { mayBothRun } from "../../base/run-order.ts";
import { isSameForMany, runTogether } from "../../base/threads.ts";
import type { Platform } from "../../catalyst/platforms.ts";
import { targetName } from "../../inspect/table-words.ts";
import { isFileFormat } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { at, noteAt } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const concurrentAppend: Rule = {
  name: "concurrent-append",
  severity: "warning",
  docs: {
    what: "Several threads append to one folder of plain files at the same time.",
    why: `Each write keeps its unfinished files in the folder's \`_temporary\`, and deletes all of that when it commits. The writes
that are still running then raise, or lose rows. It makes no difference that they fill different partitions.

Give each thread its own folder, write the union of the frames once, or use Delta or Iceberg. The rule is silent where the code
makes a lock, or where a setting chooses another committer, as Databricks does, and as EMR and Glue do on S3.`,
    wrong: `from concurrent.futures import ThreadPoolExecutor
def load(day):
    spark.read.parquet(f"/data/inbox/{day}").write.mode("append").parquet("/data/trips")
with ThreadPoolExecutor(2) as pool:
    pool.map(load, [1, 2])`,
    right: `from concurrent.futures import ThreadPoolExecutor
def load(day):
    spark.read.parquet(f"/data/inbox/{day}").write.mode("append").parquet(f"/data/trips/day={day}")
with ThreadPoolExecutor(2) as pool:
    pool.map(load, [1, 2])`,
    ignore: "When the cluster's committer keeps each job's files apart, as the S3A committers do.",
  },
  *check({ facts, platform }) {
    const appends = facts.writes.filter((write) => write.task && sharesStaging(write, platform));
    for (const writes of groupBy(appends, ({ table }) => table?.location ?? table?.name).values()) {
      const write = writes.find((each) => rivalOf(each, writes));
      const rival = write && rivalOf(write, writes);
      if (!rival) continue;
      yield {
        ...at(write.origin),
        message: `Several threads append to ${targetName(write)} at once. They share its \`_temporary\` folder, which the first to finish deletes, so the others raise or lose rows. Give each thread its own folder, or write the union of the frames once.`,
        related:
          rival.origin.span.start === write.origin.span.start
            ? []
            : noteAt(rival.origin, "Another thread appends here"),
      };
    }
  },
};

const COMMITTER = /commitProtocolClass|committer\.(?:name|class|factory)|outputCommitterClass/i;

function sharesStaging(write: Write, platform: Platform): boolean {
  const { mode, api, table, settings } = write;
  if (mode !== "append" || api === "stream" || !table || table.formatAssumed || !isFileFormat(table.format))
    return false;
  // The EMRFS committer uploads to S3 with no folder in between.
  if ((platform === "emr" || platform === "glue") && !table.location?.startsWith("hdfs:")) return false;
  return ![...settings.entries.keys()].some((key) => COMMITTER.test(key)) && !isRefused(write);
}

/** A write that may run beside this one: itself, in a task that stands for many. */
function rivalOf(write: Write, all: readonly Write[]): Write | undefined {
  const { task, target } = write;
  if (!task) return undefined;
  if (isSameForMany(task, target.name)) return write;
  return all.find((other) => other.task && runTogether(task, other.task) && mayBothRun(write.order, other.order));
}
