import { display } from "../../base/symbolic.ts";
import { type Cause, tooManyValues } from "../../inspect/cardinality.ts";
import { quoted } from "../../inspect/table-words.ts";
import { columnReference } from "../../tables/catalog/names.ts";
import { findNamed, isFileFormat, type LayoutColumn } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { estimateBytes } from "../../tables/estimates/size.ts";
import { missingLayoutColumns } from "../../tables/writes/layout-faults.ts";
import { isInsert, isRebuild } from "../../tables/writes/replacement.ts";
import { functionsModule } from "../edits/imports.ts";
import { insertLinks, pythonString } from "../edits/python-edits.ts";
import { tableRewrites } from "../edits/table-rewrite.ts";
import { addStep, isSpelledOut, removeColumn, removePartitioning } from "../edits/writer-edits.ts";
import { fixOf } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";
import { finalCall, placed, tooManyFiles } from "../shared/sites.ts";

export const highCardinalityPartition: Rule = {
  name: "high-cardinality-partition",
  severity: "warning",
  docs: {
    what: "A write is partitioned by a column with very many values.",
    why: `Each value gets a folder with at least one file. A million users make a million tiny files, and listing them takes
longer than reading them. The number of values comes from the code or from statistics. Where neither gives it, the rule
goes by the name: the id of a user, a session, a transaction and the like, or a timestamp. That is info where there may well be few:
for patients, players or members, and for rows that Python makes.

To find or join rows by such a key, bucket by it. To organise by time, partition by a date.`,
    wrong: `clicks = spark.read.parquet("/data/raw")
clicks.write.partitionBy("user_id").parquet("/data/clicks")`,
    right: `clicks = spark.read.parquet("/data/raw")
clicks.write.bucketBy(64, "user_id").option("path", "/data/clicks").saveAsTable("clicks")`,
    ignore:
      "When the column has few values in spite of its name. Declaring its distinct count in the config says so once for every job.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      if (!write.table || isInsert(write)) continue;
      for (const column of write.layout?.partitionColumns ?? []) {
        const cause = tooManyValues(write, column, context.thresholds.maxPartitionValues);
        if (!cause || missingLayoutColumns(write).some(({ name }) => name === column.name)) continue;
        yield {
          ...placed(write, column.span, "Partitioned here"),
          cause: tooManyFiles(write),
          severity: cause.mayBeFew ? "info" : undefined,
          message: `Partitioning by ${quoted(column.name)} makes ${cause.folders}, each with its own small files${cause.mayBeFew ? " if there are many" : ""}. ${remedy(write, cause)}`,
          // Another layout would not fit the partitions that an append or a dynamic overwrite leaves in place.
          fixes: () => (isRebuild(write) ? (cause.timestamp ? byDate : byBucket)(context, write, column) : []),
        };
      }
    }
  },
};

function remedy({ table, api }: Write, { timestamp }: Cause): string {
  if (timestamp) return "Partition by a date derived from it.";
  if (table?.format === "delta") return "Cluster or Z-order by it instead.";
  if (table?.format === "iceberg") return "Partition by a `bucket` transform of it instead.";
  if (api === "stream") return "Partition by a date, or by a hash of it modulo a small number.";
  return api === "createTable"
    ? "Use `CLUSTERED BY ... INTO n BUCKETS` instead."
    : "Use `bucketBy` with `saveAsTable` instead.";
}

function byDate(context: RuleContext, write: Write, column: LayoutColumn): Fix[] {
  const statement = finalCall(write)?.statement;
  const functions = statement && functionsModule(context, statement);
  const { span } = column;
  const name = `${column.name.replace(/_(?:timestamp|ts|datetime|time|at)$/i, "")}_date`;
  if (!functions || !span || !isSpelledOut(context, column) || findNamed(write.plan?.output ?? [], name)) return [];
  const [date, source] = [pythonString(context, name, span), pythonString(context, columnReference(column.name), span)];
  const step = addStep(context, write, `withColumn(${date}, ${functions.alias}.to_date(${source}))`);
  return fixOf(
    `Partition by a new date column, ${name}`,
    "unsafe",
    [...functions.edits, step, { span, text: date }],
    `stores the column ${name}, and names the partitions by it`,
  );
}

/** With no size to go by. */
const USUAL_BUCKETS = 64;

function byBucket(context: RuleContext, write: Write, column: LayoutColumn): Fix[] {
  const { layout, plan, api, table } = write;
  const call = finalCall(write);
  const fits = (api === "save" || api === "saveAsTable") && table && isFileFormat(table.format) && !layout?.bucketing;
  if (!fits || !call || !plan) return [];
  const bytes = estimateBytes(plan);
  const count =
    bytes === undefined
      ? USUAL_BUCKETS
      : 2 ** Math.ceil(Math.log2(Math.max(2, bytes / context.thresholds.targetFileBytes)));
  const link = `bucketBy(${count}, ${pythonString(context, column.name, column.span ?? call.origin.span)})`;
  const removal =
    layout?.partitionColumns.length === 1 ? removePartitioning(context, write) : [removeColumn(context, column)];
  const title = `Use ${count} buckets on ${display(column.name)}`;
  const effect = `replaces the partitions by ${display(column.name)} with buckets`;
  if (api === "saveAsTable")
    return fixOf(title, "unsafe", [...removal, insertLinks(context, call.origin.span, link)], effect);
  return tableRewrites(context, write, [link]).flatMap(({ kind, outcome, edits, newTable, effect: ofTable }) =>
    fixOf(
      `${title} and ${outcome}`,
      kind === "safe" ? "unsafe" : kind,
      [...removal, ...edits],
      ofTable ? `${effect}; ${ofTable}` : effect,
    ).map((fix) => ({ ...fix, newTable })),
  );
}
