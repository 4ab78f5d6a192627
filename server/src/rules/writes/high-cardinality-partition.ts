import { display, isSymbolic } from "../../base/symbolic.ts";
import type { Expression } from "../../catalyst/expressions/expression.ts";
import { formatNumber, upper } from "../../storage/bounds.ts";
import { isConstant } from "../../storage/conditions.ts";
import { estimateBytes, estimateRows, estimateValues } from "../../storage/estimate.ts";
import { columnNamed, definitionOf } from "../../storage/lineage.ts";
import { isInsert } from "../../storage/replacement.ts";
import { findNamed, isFileFormat, type LayoutColumn } from "../../storage/table.ts";
import { expectedDistinct } from "../../storage/values.ts";
import { quoted } from "../../storage/wording.ts";
import type { Write } from "../../storage/write.ts";
import { functionsModule, insertLinks, pythonString } from "../python-edits.ts";
import type { Fix, Rule, RuleContext } from "../rule.ts";
import { wordsOf } from "./column-names.ts";
import { addStep, finalCall, fixOf, isSpelledOut, placed, removeColumn, removePartitioning } from "./sites.ts";
import { tableRewrites } from "./table-rewrite.ts";

export const highCardinalityPartition: Rule = {
  name: "high-cardinality-partition",
  severity: "warning",
  docs: {
    what: "A write is partitioned by a column with very many values.",
    why: `Each value gets a folder with at least one file. A million users make a million tiny files, and listing them takes
longer than reading them. The number of values comes from the code or from statistics. Where neither gives it, the rule
goes by the name: the id of a user, a session, a transaction and the like, or a timestamp.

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
        if (!cause) continue;
        yield {
          ...placed(write, column.span, "Partitioned here"),
          message: `Partitioning by ${quoted(column.name)} makes ${cause.folders}, each with its own small files. ${remedy(write, cause)}`,
          fixes: () => (cause.timestamp ? byDate(context, write, column) : byBucket(context, write, column)),
        };
      }
    }
  },
};

interface Cause {
  readonly folders: string;
  readonly timestamp: boolean;
}

const ENTITIES =
  /^(?:user|customer|cust|session|transaction|txn|order|visitor|member|device|request|trace|event|trip|ride|rider|click|invoice|payment|message|patient|person|subscriber|player|cookie)$/;
const KEYS = /^(?:id|uuid|guid|key|sk|number|no)$/;
/** A time stamped on a whole batch has one value per run, on purpose. */
const BATCH_WORDS =
  /^(?:load|loaded|ingest|ingested|ingestion|batch|run|snapshot|etl|extract|export|processing|partition|hour|day|date|month|window)$/;

function causeFromName(name: string): Cause | undefined {
  const words = wordsOf(name);
  const [last = "", entity = ""] = words.toReversed();
  if (ENTITIES.test(entity) && KEYS.test(last)) return { folders: `one folder per ${entity}`, timestamp: false };
  const unique =
    /^(?:uuid|guid|email|username)$/.test(last) || /^(?:id|email address|ip address)$/.test(words.join(" "));
  if (words.some((word) => BATCH_WORDS.test(word))) return undefined;
  if (unique) return { folders: "one folder for each of its values", timestamp: false };
  const instant =
    /^(?:timestamp|ts|datetime)$/.test(last) || /^(?:created at|updated at|event time)$/.test(words.join(" "));
  return instant ? { folders: "one folder per instant", timestamp: true } : undefined;
}

function isClock(expression: Expression): boolean {
  return expression.kind === "call" && /^(?:current_timestamp|now|localtimestamp)$/.test(expression.name);
}

function tooManyValues({ plan, table }: Write, { name }: LayoutColumn, limit: number): Cause | undefined {
  if (isSymbolic(name)) return undefined;
  const column = plan && columnNamed(plan, name);
  const type = (column ?? findNamed(table?.columns ?? [], name))?.type.name;
  const timestamp = type === "timestamp" || type === "timestamp_ntz";
  if (type === "date" || type === "boolean") return undefined;
  if (!plan || !column) return causeFromName(name);

  const definition = definitionOf(plan, column);
  if (isClock(definition)) return { folders: "a new folder on every run, named to the microsecond", timestamp: true };
  const values = estimateValues(plan, column);
  if (isConstant(definition)) return undefined;
  if (upper(values.distinct) <= limit) {
    // A small sample says nothing of the real count, if its rows each have a value of their own.
    const rows = upper(estimateRows(plan));
    return rows > 1 && values.distinct?.low === rows && wordsOf(name).length > 1 ? causeFromName(name) : undefined;
  }
  const count = expectedDistinct(values);
  if (count !== undefined) {
    const exact = values.distinct?.low === count;
    return count > limit ? { folders: `${exact ? "" : "up to "}${formatNumber(count)} folders`, timestamp } : undefined;
  }
  const fn = definition.kind === "call" ? definition.name : undefined;
  if (fn === "uuid" || fn === "monotonically_increasing_id" || fn === "rand")
    return { folders: "one folder per row", timestamp: false };
  if (fn !== undefined && fn !== "to_timestamp" && fn !== "extract_value") return undefined;
  const byName = causeFromName(name) ?? (definition.kind === "attribute" ? causeFromName(definition.name) : undefined);
  if (byName?.timestamp === false || !timestamp) return byName;
  return wordsOf(name).some((word) => BATCH_WORDS.test(word))
    ? undefined
    : { folders: "one folder per instant", timestamp };
}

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
  const [date, source] = [pythonString(context, name, span), pythonString(context, column.name, span)];
  const step = addStep(context, write, `withColumn(${date}, ${functions.alias}.to_date(${source}))`);
  return fixOf(`Partition by a new date column, ${name}`, "unsafe", [...functions.edits, step, { span, text: date }]);
}

/** With no size to go by. */
const USUAL_BUCKETS = 64;

function byBucket(context: RuleContext, write: Write, column: LayoutColumn): Fix[] {
  const { layout, plan, api, table } = write;
  const call = finalCall(write);
  const fits = (api === "save" || api === "saveAsTable") && table && isFileFormat(table.format) && !layout?.bucketing;
  if (!fits || !call || !plan || write.mode === "append") return [];
  const bytes = estimateBytes(plan);
  const count =
    bytes === undefined
      ? USUAL_BUCKETS
      : 2 ** Math.ceil(Math.log2(Math.max(2, bytes / context.thresholds.targetFileBytes)));
  const link = `bucketBy(${count}, ${pythonString(context, column.name, column.span ?? call.origin.span)})`;
  const removal =
    layout?.partitionColumns.length === 1 ? removePartitioning(context, write) : [removeColumn(context, column)];
  const title = `Use ${count} buckets on ${display(column.name)}`;
  if (api === "saveAsTable") return fixOf(title, "unsafe", [...removal, insertLinks(context, call.origin.span, link)]);
  return tableRewrites(context, write, [link]).flatMap(({ kind, outcome, edits }) =>
    fixOf(`${title} and ${outcome}`, kind === "safe" ? "unsafe" : kind, [...removal, ...edits]),
  );
}
