// Whether an overwrite replaces more partitions than its frame holds.

import { upper } from "../../base/bounds.ts";
import { isAmong } from "../../base/run-order.ts";
import { display, foldName, isSymbolic, placeholdersIn } from "../../base/symbolic.ts";
import type { Attribute } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { isIntegral } from "../../catalyst/types.ts";
import { type ColumnValues, findNamed, type LayoutColumn, type Period, type Transform } from "../catalog/table.ts";
import type { Write } from "../catalog/write.ts";
import { comparisonsOf } from "../estimates/conditions.ts";
import { estimateValues } from "../estimates/estimate.ts";
import { columnNamed } from "../estimates/lineage.ts";
import { isShorter } from "../estimates/periods.ts";
import { relationsOf, tableOf } from "../estimates/scan.ts";
import { coarsenedSlice, type Slice, sliceOf } from "../estimates/slice.ts";
import { listValues } from "../estimates/values.ts";
import { replacementOf, requestedOverwriteMode, takesOverFolder } from "./replacement.ts";

/** The partition columns that the write makes, or else those of what it replaces. */
function partitionColumnsOf(write: Write): readonly LayoutColumn[] {
  const { table, existing, mode } = write;
  const own = table?.layout?.partitionColumns ?? [];
  const there = existing?.layout;
  if (own.length > 0 || !there) return own;
  // Whoever asks for a dynamic overwrite of a clustered table takes its clustering columns for partitions.
  const dynamic = mode === "overwritePartitions" || requestedOverwriteMode(write) === "dynamic";
  return dynamic && there.clusterColumns?.length ? there.clusterColumns : there.partitionColumns;
}

/** The slice of a partition column, also where only the table says which column it is derived from. */
function sliceIn({ existing }: Write, input: LogicalPlan, column: Attribute): Slice | undefined {
  const derived = findNamed(existing?.layout?.partitionColumns ?? [], column.name)?.derived;
  const source = derived && columnNamed(input, derived.from);
  return sliceOf(input, column) ?? (source && coarsenedSlice(sliceOf(input, source), derived.period));
}

/** The part of the partitions that the frame holds, if the write deletes all and the frame is known to hold less. */
export function lostPartitions(write: Write): Slice | undefined {
  const [input] = write.command?.children ?? [];
  if (!input || write.partlyKnown || takesOverFolder(write) || isEmpty(write)) return undefined;
  const replacement = replacementOf(write);
  if (replacement !== "everything" && replacement !== "named partitions") return undefined;
  const columns = [...partitionColumnsOf(write), ...timeFieldsOf(write)]
    .filter(({ name }) => findNamed(write.partitionSpec ?? [], name)?.value === undefined)
    .flatMap(({ name }) => columnNamed(input, name) ?? []);
  const slices = columns.map((column) => sliceIn(write, input, column));
  if (slices.some((slice) => slice && isNamedAfter(write.target.name, slice))) return undefined;
  const oneFolder = slices.every((slice) => slice?.single);
  return columns.map((column, at) => lostOn(write, input, column, slices[at], oneFolder)).findLast(Boolean);
}

function isEmpty({ existsForCertain, existing }: Write): boolean {
  return existsForCertain && existing?.size?.rows?.high === 0;
}

const TRANSFORM_PERIODS: Partial<Record<Transform["kind"], Period>> = {
  years: "year",
  months: "month",
  days: "day",
  hours: "hour",
};

/** The columns behind Iceberg's `days(ts)` and the like. */
function timeFieldsOf({ table }: Write): { name: string; period: Period }[] {
  return (table?.layout?.transforms ?? []).flatMap(({ kind, column: { name } }) => {
    const period = TRANSFORM_PERIODS[kind];
    return period ? { name, period } : [];
  });
}

const NAMED_PERIODS = new Map<string, Period>(
  Object.entries({
    hour: "hour",
    hr: "hour",
    day: "day",
    date: "day",
    dt: "day",
    ds: "day",
    month: "month",
    year_month: "month",
    year: "year",
  } as const),
);

/** Where nothing in sight derives `month` from `day`, their names tell that one day is a part of a month. */
function partByNames(input: LogicalPlan, partitions: readonly { name: string }[]): Slice | undefined {
  const periods = partitions.map(({ name }) => NAMED_PERIODS.get(foldName(name)));
  const partOf = periods.reduce((a, b) => (!a || isShorter(b, a) ? b : a), undefined);
  if (partitions.some(({ name }, at) => !periods[at] && MAY_BE_DAILY.test(name))) return undefined;
  for (const [name, grain] of NAMED_PERIODS) {
    const column = isShorter(grain, partOf) ? columnNamed(input, name) : undefined;
    const slice = column && sliceOf(input, column);
    // A fixed value may pick the first or the last day, to stand for each month.
    if (slice?.single && slice.values.length > 0 && (slice.varies || slice.grain)) return { ...slice, grain, partOf };
  }
  return undefined;
}

/** A column that may tell one day's rows from another's, although nothing in sight derives it. */
const MAY_BE_DAILY = /day|date|hour|week|batch|run|\b(?:dt|ds|dd)\b/i;

/** The part of a partition that the frame holds, where that is less than the whole: one day of a month. */
export function partialPartition(write: Write): Slice | undefined {
  const [input] = write.command?.children ?? [];
  if (!input || write.partlyKnown || isEmpty(write)) return undefined;
  const known = partitionColumnsOf(write);
  // An insert's `PARTITION` clause names them all, also for a table out of sight.
  const partitions = known.length > 0 ? known : (write.partitionSpec ?? []);
  const plain = partitions.map(({ name }) => {
    const column = columnNamed(input, name);
    return { name, slice: column && sliceIn(write, input, column) };
  });
  const transformed = timeFieldsOf(write).map(({ name, period }) => {
    const column = columnNamed(input, name);
    return { name, slice: column && coarsenedSlice(sliceOf(input, column), period) };
  });
  const fields = [...plain, ...transformed];
  const separates = ({ name, slice }: (typeof fields)[number]): boolean =>
    !slice?.partOf && (slice?.grain !== undefined || slice?.varies === true || MAY_BE_DAILY.test(name));
  const derived = (fields.some(separates) ? [] : fields)
    .map((field) => field.slice)
    .reduce((a, b) => (b?.partOf && !isShorter(a?.partOf, b.partOf) ? b : a), undefined);
  const slice = derived ?? (transformed.length > 0 ? undefined : partByNames(input, partitions));
  return slice && !isNamedAfter(write.target.name, slice) ? slice : undefined;
}

/**
 * One value of a column that is no partition column, such as one region of a day, where the run has itself filled the
 * target from a frame that was not so narrowed. A job that reads its own target may mean to purge the other rows.
 */
export function narrowedPartition(write: Write): Slice | undefined {
  const [input] = write.command?.children ?? [];
  const earlier = write.otherChanges().findLast(({ order }) => isAmong(write.order.earlier, order.serial))?.write;
  const [filled] = earlier?.command?.children ?? [];
  if (!input || !filled || !write.existsForCertain || write.partlyKnown) return undefined;
  if (relationsOf(input).some(({ source }) => tableOf(source)?.name === write.table?.name)) return undefined;
  const partitions = [
    ...partitionColumnsOf(write),
    ...(write.table?.layout?.transforms ?? []).map(({ column }) => column),
  ];
  if (partitions.some(({ name }) => isSymbolic(name))) return undefined;
  for (const column of filteredColumns(input)) {
    const slice = findNamed(partitions, column.name) ? undefined : sliceOf(input, column);
    const before = slice?.single && !slice.grain && column.type.name !== "boolean" && columnNamed(filled, column.name);
    if (before && !sliceOf(filled, before)) return slice;
  }
  return undefined;
}

function filteredColumns(plan: LogicalPlan): Attribute[] {
  const [input, other] = plan.children;
  const own = plan.kind === "filter" ? comparisonsOf(plan.condition).map(({ column }) => column) : [];
  return input && !other && plan.kind !== "aggregate" ? [...own, ...filteredColumns(input)] : own;
}

function lostOn(
  { existing, origin, existsForCertain }: Write,
  input: LogicalPlan,
  column: Attribute,
  slice: Slice | undefined,
  oneFolder: boolean,
): Slice | undefined {
  if (slice?.varies && !slice.upTo) return slice;
  const values = estimateValues(input, column);
  const partitioned = findNamed(existing?.layout?.partitionColumns ?? [], column.name) !== undefined;
  const before = partitioned ? findNamed(existing?.columns ?? [], column.name)?.values : undefined;
  const had = before && listValues(before, isIntegral(column.type));
  const has = listValues(values, isIntegral(column.type));
  if (had && has && had.every((value) => has.includes(value))) return undefined;
  const ownLine = existing?.origin?.span.file === origin.span.file && existing.origin.span.start === origin.span.start;
  const heldMore = partitioned && (!ownLine || existsForCertain);
  const isOneDay = slice?.single && slice.values.some((value) => /^\d{4}-?\d\d-?\d\d$/.test(value));
  if (slice && !slice.upTo && (heldMore || oneFolder || isOneDay)) return slice;
  const lacks = had?.length === before?.distinct?.low && has && had?.some((value) => !has.includes(value));
  return existsForCertain && before && (lacks || leavesOut(before, values))
    ? (slice ?? describedBy(column, values))
    : undefined;
}

const DATE_WORDS = /date|day|month|year|time|stamp|\b(?:dt|ds|ts|now|batch_id)\b/i;
/** A name that each run makes anew. */
const FRESH_WORDS = /uuid|mkdtemp|TemporaryDirectory|te?mp_?(?:dir|path)|\b(?:run|job|execution)_?id\b/i;
const NO_DATES = /(?<![a-z])(?:up|vali|candi|consoli)date|holiday|(?:real|life)_?time/gi;

/** A target holds nothing else if its name has the slice's value, or an unknown made from that or from a date. */
function isNamedAfter(target: string, { values, varies }: Slice): boolean {
  const shown = isSymbolic(target) ? display(` ${target}`) : "";
  if (FRESH_WORDS.test(unknownsIn(shown))) return true;
  // An unknown start is the root under which every run writes.
  const unknowns = unknownsIn(shown.slice(2));
  const sources = values.flatMap(placeholdersIn).map(({ identity }) => identity);
  const isDerived = (identity: string) => sources.some((source) => hasWord(identity, source));
  if (placeholdersIn(target).some(({ start, identity }) => start > 0 && isDerived(identity))) return true;
  if (varies && DATE_WORDS.test(unknowns.replace(NO_DATES, ""))) return true;
  return values.some((value) => hasWord(target, value) || (isSymbolic(value) && hasWord(unknowns, display(value))));
}

function unknownsIn(shown: string): string {
  return (shown.match(/\{[^}]*\}/g) ?? []).join();
}

function hasWord(text: string, word: string): boolean {
  const at = text.indexOf(word);
  return word !== "" && at >= 0 && !/[a-z\d]/i.test((text[at - 1] ?? "") + (text[at + word.length] ?? ""));
}

/** Whether the old data certainly has a value that the new data lacks. */
function leavesOut(before: ColumnValues, now: ColumnValues): boolean {
  const count = before.distinct?.low ?? 0;
  const apart = (before.max ?? Infinity) < (now.min ?? -Infinity) || (now.max ?? Infinity) < (before.min ?? -Infinity);
  return count > upper(now.distinct) || (count > 0 && apart);
}

function describedBy(column: Attribute, values: ColumnValues): Slice {
  const name = display(column.name);
  const listed = listValues(values, isIntegral(column.type))?.map((value) => display(String(value)));
  const short =
    listed && listed.length <= 4
      ? listed.length === 1
        ? `${name}=${listed.join()}`
        : `${name} in (${listed.join(", ")})`
      : undefined;
  const text =
    short ?? (values.min === undefined ? `some values of ${name}` : `${name} from ${values.min} to ${values.max}`);
  return { text, values: [], single: listed?.length === 1, varies: false, origin: undefined };
}
