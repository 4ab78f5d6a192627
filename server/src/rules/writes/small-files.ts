import { exactValue, formatBounds, formatBytes, formatNumber, upper } from "../../base/bounds.ts";
import { groupBy, remember } from "../../base/collections.ts";
import { spanKey } from "../../base/span.ts";
import { type Count, display, isSymbolic } from "../../base/symbolic.ts";
import { nameList, plural } from "../../base/words.ts";
import { contains, isCall } from "../../catalyst/expressions/traversal.ts";
import { hasKind } from "../../catalyst/logical/make.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { tooManyValues } from "../../inspect/cardinality.ts";
import { belowRowWork, searchFor } from "../../inspect/search.ts";
import { quoted, targetName } from "../../inspect/table-words.ts";
import type { Facts } from "../../session/facts.ts";
import { isSnapshotFormat, type LayoutColumn } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { type FilePrediction, predictFiles } from "../../tables/estimates/files.ts";
import { likelyRows } from "../../tables/estimates/likely-rows.ts";
import { columnNamed, definitionOf } from "../../tables/estimates/lineage.ts";
import { likelySize } from "../../tables/estimates/size.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { columnArguments, repartitionEdit } from "../edits/writer-edits.ts";
import { fixOf, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";
import { tooManyFiles } from "../shared/sites.ts";

export const smallFiles: Rule = {
  name: "small-files",
  severity: "info",
  docs: {
    what: "A write makes many more files than its data needs.",
    why: `Each task writes one file for every partition value and bucket that it holds, so 2,000 tasks and 512 buckets make a
million files. Every later read must list and open them. Repartitioning by the bucket or partition columns first gives
each file's rows to one task. Files of 128 to 256 MB are a good aim.

Where the size is known, the rule names the cause that no repartition mends: a low \`maxRecordsPerFile\`, or more buckets than the data
fills. It also notes appends in a loop to a bucketed table, each of which adds a file to every bucket.

This is advice, and a warning once the needless files run into hundreds.`,
    wrong: `events = spark.read.parquet("/data/raw")
events.repartition(2000).write.bucketBy(512, "rider_id").saveAsTable("events")`,
    right: `events = spark.read.parquet("/data/raw")
events.repartition(512, "rider_id").write.bucketBy(512, "rider_id").saveAsTable("events")`,
    ignore:
      "When the data is so large that the files are still big. Declaring the input's size in the config lets the rule see that.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      if (!write.command || write.api === "stream" || !write.table || isRefused(write)) continue;
      // A declarative pipeline sizes its tables' files itself.
      if (context.facts.definitions.some(({ table }) => table.inPipeline && table.name === write.table?.name)) continue;
      if (isPastCounting(write, write.command)) continue;
      const files = predictFiles(write, context.plan({ ...write, plan: write.command }));
      const finding = files && firstCause(context, write, files);
      if (!finding) continue;
      yield {
        span: write.origin.span,
        calls: write.origin.calls,
        cause: tooManyFiles(write),
        related: noteAt(
          files.tasks.high === undefined ? undefined : files.tasksOrigin,
          `${formatBounds(files.tasks)} tasks from here`,
        ),
        ...finding,
      };
    }
  },
};

/** Inputs and steps that give a certain number of tasks. */
const countedTasksIn = searchFor(
  (node) =>
    node.kind === "range" ||
    node.kind === "local" ||
    (node.kind === "relation" && (node.source.bucket !== undefined || node.source.streaming)) ||
    (node.kind === "repartition" && node.count !== undefined),
);

/** With no buckets, and no number of rows or of tasks, a write has no finding. Most are so, and need no plan. */
function isPastCounting({ settings, caches }: Write, command: LogicalPlan): boolean {
  if (command.kind !== "write" || command.bucketBy.length > 0) return false;
  const [input] = command.children;
  if (likelyRows(input).likely < Infinity) return false;
  if (command.partitionBy.length === 0) return true;
  const merges = settings.flag("adaptive.enabled") && settings.flag("adaptive.coalescePartitions.enabled");
  return merges && caches.length === 0 && countedTasksIn(input).length === 0;
}

type Verdict = Pick<Finding, "message" | "severity" | "fixes">;

/** Fewer extra files than this are not worth a word. */
const WORTH_SAYING = 8;
const MANY_FILES = 4 * WORTH_SAYING;
/** A file below this share of the target size is far too small. */
const FAR_BELOW = 1 / 16;

function severityOf({ thresholds }: RuleContext, needless: number): Verdict["severity"] {
  return needless >= thresholds.needlessFiles ? "warning" : "info";
}

/** The causes that no repartition mends come first. */
function firstCause(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const ofTasks = files.mayBeGathered ? [] : [multiplied, tiny, scattered, dealtOut];
  for (const cause of [cutShort, tooManyBuckets, ...ofTasks, piledUp]) {
    const verdict = cause(context, write, files);
    if (verdict) return verdict;
  }
  return undefined;
}

/** `maxRecordsPerFile` ends each file long before it has a good size. */
function cutShort(context: RuleContext, write: Write, { rowsPerFile, bytes }: FilePrediction): Verdict | undefined {
  if (!rowsPerFile || !write.plan || bytes === undefined) return undefined;
  const { targetFileBytes } = context.thresholds;
  const rows = likelyRows(write.plan);
  const limit = `maxRecordsPerFile ends each file after ${plural(rowsPerFile, "row")}`;
  const [count, each] = [
    rows.low / rowsPerFile,
    (likelySize(write.plan, write.table?.format).likely / rows.likely) * rowsPerFile,
  ];
  if (count < MANY_FILES || each > targetFileBytes * FAR_BELOW) return undefined;
  const enough = Number(((rowsPerFile * targetFileBytes) / each).toPrecision(2));
  return {
    severity: severityOf(context, count),
    message: `${limit}, about ${formatBytes(each)}, so ${targetName(write)} gets about ${formatNumber(Number(count.toPrecision(2)))} files or more. ${formatNumber(enough)} rows make a file of ${formatBytes(targetFileBytes)}.`,
  };
}

/** Even with one file each, the buckets are nearly empty. */
function tooManyBuckets(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const { buckets, bytes, filled, likelyFolders = 1 } = files;
  const { targetFileBytes } = context.thresholds;
  // An append cannot change the count, and its table may be far larger than its rows.
  if (typeof buckets !== "number" || bytes === undefined || !write.layout?.bucketing || write.mode === "append")
    return undefined;
  const count = upper(filled) * likelyFolders;
  if (upper(filled) < MANY_FILES || bytes / count > targetFileBytes * FAR_BELOW) return undefined;
  const enough = 2 ** Math.max(0, Math.ceil(Math.log2(bytes / likelyFolders / targetFileBytes)));
  return {
    severity: severityOf(context, count - enough * likelyFolders),
    message: `${targetName(write)} gets at least ${formatNumber(count)} files for about ${formatBytes(bytes)}, however its rows are repartitioned. Use fewer buckets: ${formatNumber(enough)} would hold it.`,
  };
}

/** A repartition with no key gives every task rows of every folder, whatever its count turns out to be. */
function dealtOut(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const { tasksName, copies, folders, ranged, bytes } = files;
  const keys = write.table?.layout?.partitionColumns ?? [];
  const last = write.plan && belowRowWork(write.plan);
  const isKeyless = last?.kind === "repartition" && last.form === "roundRobin";
  if (!isKeyless || tasksName === undefined || upper(folders) <= 1 || upper(copies) < 3 || ranged) return undefined;
  // An unknown argument is taken for a count, but one that also names a partition column is that column.
  if (keys.some(({ name }) => display(name) === tasksName)) return undefined;
  if (isNamedAfterInput(write) || (bytes ?? 0) > context.thresholds.targetFileBytes * MANY_FILES * upper(folders))
    return undefined;
  return {
    message: `A repartition with no key gives every task rows of every folder, so each folder gets ${quoted(tasksName)} files. Repartition by ${nameList(keys)} before the write to get one per folder.`,
    fixes: () => gather(context, write, keys, undefined),
  };
}

/** Spark never merges the files of a bucket, so each pass of a loop adds its own. */
function piledUp({ facts }: RuleContext, write: Write, { buckets, folders }: FilePrediction): Verdict | undefined {
  if (
    typeof buckets !== "number" ||
    write.mode !== "append" ||
    upper(folders) > 1 ||
    write.table?.layout?.partitionColumns.length
  )
    return undefined;
  const passes = appendsByPlace(facts).get(`${spanKey(write.origin.span)} ${write.table?.name}`)?.length ?? 0;
  if (passes < 3 || passes * buckets < MANY_FILES) return undefined;
  return {
    message: `Each of these ${formatNumber(passes)} appends adds a file to every one of the ${formatNumber(buckets)} buckets, and Spark never merges them. Union the frames, and write once.`,
  };
}

const appends = new WeakMap<Facts, ReadonlyMap<string, readonly Write[]>>();

function appendsByPlace(facts: Facts): ReadonlyMap<string, readonly Write[]> {
  return remember(appends, facts, () =>
    groupBy(facts.writes, ({ origin, table }) => `${spanKey(origin.span)} ${table?.name}`),
  );
}

/** Folders named after the input file: a job like that often reads one file at a time, and so writes one folder. */
function isNamedAfterInput({ plan, table }: Write): boolean {
  return (table?.layout?.partitionColumns ?? []).every(({ name }) => {
    const column = plan && columnNamed(plan, name);
    return column && contains(definitionOf(plan, column), (part) => isCall(part, "input_file_name"));
  });
}

/** Several tasks each write a file for the same folder or bucket. */
function multiplied(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const { buckets, copies, folders, bytes, count } = files;
  const tasks = exactValue(files.tasks);
  const spreads =
    (upper(folders) > 1 && !files.ranged && !files.salted && !isNamedAfterInput(write)) || buckets !== undefined;
  if (!spreads || tasks === undefined || upper(copies) < 3 || (buckets !== undefined && isSymbolic(buckets)))
    return undefined;
  const places = Number(buckets ?? 1) * (files.likelyFolders ?? (upper(folders) > 1 ? 2 : 1));
  const total = Math.min(places * upper(copies), upper(count));
  const needless = total - Math.max(places, (bytes ?? 0) / context.thresholds.targetFileBytes);
  if (needless < WORTH_SAYING || (bytes !== undefined && bytes / total > context.thresholds.targetFileBytes / 4))
    return undefined;

  const layout = write.table?.layout;
  const keys = layout?.bucketing?.columns ?? layout?.partitionColumns ?? [];
  const needed =
    buckets === undefined
      ? "one per folder"
      : `${formatNumber(Number(buckets))}${upper(folders) > 1 ? " per folder" : ""}`;
  return {
    // A handful of files in each folder is often the very number that the code asks for.
    severity: buckets === undefined && needless < MANY_FILES ? "hint" : severityOf(context, needless),
    message: `Each task writes a file for every ${buckets === undefined ? "folder" : "bucket"} that it has rows for: ${files.formula}${files.open ? "" : `, so ${formatBounds(count)} files`}. Repartition by ${nameList(keys)} before the write to get ${needed}.`,
    fixes: () => gather(context, write, keys, buckets),
  };
}

/** A scan's task reads about one file's worth, however many tasks there are, and splits it among all the buckets. */
function scattered(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const { buckets, filled, copies, tasks, bytes } = files;
  const keys = write.layout?.bucketing?.columns;
  const large = bytes === undefined || bytes > 2 * context.thresholds.targetFileBytes;
  if (!keys || typeof buckets !== "number" || upper(filled) < 1 / FAR_BELOW || !large) return undefined;
  if (exactValue(tasks) !== undefined || upper(copies) < 3) return undefined;
  return {
    message: `Each task writes a file for every bucket that it has rows for: up to ${formatNumber(upper(filled))} files per task. Repartition into ${formatNumber(buckets)} by ${nameList(keys)} before the write to get one per bucket.`,
    fixes: () => gather(context, write, keys, buckets),
  };
}

function gather(context: RuleContext, write: Write, keys: readonly LayoutColumn[], buckets: Count | undefined): Fix[] {
  const columns = columnArguments(context, write, keys, buckets !== undefined);
  const args = buckets === undefined ? columns : `${buckets}, ${columns}`;
  return columns && args ? repartition(context, write, args, `Repartition by ${nameList(keys)} before the write`) : [];
}

/** Where the columns are not known, a file with fewer rows than this is small whatever they are. */
const FEW_ROWS_IN_FILE = 1_000;

/** The data is known to be too small for its number of files. */
function tiny(context: RuleContext, write: Write, files: FilePrediction): Verdict | undefined {
  const { bytes, likely, count, buckets, rows } = files;
  const { targetFileBytes, maxPartitionValues } = context.thresholds;
  if (likely === undefined || likely < MANY_FILES) return undefined;
  if (bytes === undefined ? upper(rows) / likely > FEW_ROWS_IN_FILE : bytes / likely > targetFileBytes * FAR_BELOW)
    return undefined;
  const flat = buckets === undefined && upper(files.folders) <= 1;
  const columns = write.table?.layout?.partitionColumns ?? [];
  if (columns.some((column) => tooManyValues(write, column, maxPartitionValues))) return undefined;
  const enough = Math.max(1, Math.ceil((bytes ?? 0) / targetFileBytes));
  const remedy = flat ? "Use fewer partitions" : buckets === undefined ? "Partition by less" : "Use fewer buckets";
  const number = count.low === count.high ? "" : exactValue(files.tasks) === undefined ? "at least " : "about ";
  const content =
    bytes === undefined
      ? `for at most ${plural(upper(rows), "row")}`
      : `for ${formatBytes(bytes)}, which ${plural(enough, "file")} would hold`;
  // A folder per day is a choice of layout, which this much data may grow into.
  const mayGrow = !flat && buckets === undefined && (columns.length < 2 || likely <= maxPartitionValues * 10);
  const severity = mayGrow ? "info" : severityOf(context, likely - enough);
  // Generated rows are an experiment or a sample, whose files matter only if they are many and cannot be compacted.
  const isMadeUp = flat && !!write.plan && !hasKind(write.plan, "relation");
  const isHarmless = isMadeUp && (severity === "info" || isSnapshotFormat(write.table?.format ?? ""));
  // A count just before a write of JSON is the number of files that their reader, often a stream, is meant to get.
  const isAskedFor = flat && write.plan?.kind === "repartition" && write.table?.format === "json";
  return {
    severity: isAskedFor || isHarmless ? "hint" : severity,
    message: `${targetName(write)} gets ${number}${formatNumber(likely)} files ${content}. ${remedy}.`,
    fixes: () => (flat ? repartition(context, write, String(enough), `Write ${plural(enough, "file")}`) : []),
  };
}

function repartition(context: RuleContext, write: Write, args: string, title: string): Fix[] {
  return fixOf(title, "unsafe", [repartitionEdit(context, write, args)]);
}
