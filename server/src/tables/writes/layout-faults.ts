// The layouts that Spark refuses: their columns, their counts, and the calls and formats that cannot have them.

import { isSymbolic, sameName } from "../../base/symbolic.ts";
import { isNested } from "../../catalyst/types.ts";
import { type Bucketing, findNamed, isFileFormat, type Layout, type LayoutColumn } from "../catalog/table.ts";
import type { Write } from "../catalog/write.ts";
import { outcomeOf } from "./outcome.ts";
import { hasPartitions, isInsert, usesTableAsItIs } from "./situation.ts";

/** Whether Spark's own writer, whose checks these are, makes the files. */
export function writesPlainFiles({ table }: Write): boolean {
  return table !== undefined && !table.formatAssumed && (isFileFormat(table.format) || table.format === "hive");
}

/** An existing table makes `ignore` and `IF NOT EXISTS` do nothing at all. */
export function isSkipped({ mode, existing, existsForCertain, target }: Write): boolean {
  return mode === "ignore" && existsForCertain && existing?.kind === target.kind;
}

export function bucketsByPath({ api, layout }: Write): Bucketing | undefined {
  return api === "save" ? layout?.bucketing : undefined;
}

/** What refuses the buckets that the statement asks for. */
export function unsupportedBucketing({
  api,
  layout,
  table,
}: Write): "stream" | "delta" | "iceberg" | "hive" | undefined {
  const bucketing = layout?.bucketing;
  if (!bucketing) return undefined;
  if (api === "stream") return "stream";
  if (api === "save" && table?.format === "delta" && !table.formatAssumed) return "delta";
  if (!table || table.formatAssumed || (api !== "saveAsTable" && api !== "createTable")) return undefined;
  if (table.format === "iceberg")
    return bucketing.columns.length > 1 || bucketing.sortColumns.length > 0 ? "iceberg" : undefined;
  if (table.format === "hive") return api === "saveAsTable" ? "hive" : undefined;
  return table.format === "delta" ? "delta" : undefined;
}

/** What keeps a write from having the liquid clustering that it asks for. */
export function clusteringRival(write: Write): "partitions" | "buckets" | "stored partitions" | undefined {
  const { layout, existing, api, mode } = write;
  if (!layout?.clusterColumns?.length || write.partlyKnown || usesTableAsItIs(write)) return undefined;
  // An unknown list of columns may be empty.
  if (!layoutColumnsOf(layout).every(({ name }) => !isSymbolic(name))) return undefined;
  if (hasPartitions(layout)) return "partitions";
  if (layout.bucketing) return "buckets";
  const appends = api === "saveAsTable" && mode === "append" && existing?.format === "delta";
  return appends && hasPartitions(existing.layout) ? "stored partitions" : undefined;
}

export function hasLayoutOnInsert({ api, layout }: Write): boolean {
  return (
    api === "insertInto" &&
    layout !== undefined &&
    (layout.bucketing !== undefined || layout.partitionColumns.length > 0)
  );
}

/** Whether a bucket count is a number outside what Spark allows. */
export function hasCountOutOfRange(write: Write): boolean {
  const count = write.layout?.bucketing?.count;
  if (typeof count !== "number") return false;
  const bounded =
    writesPlainFiles(write) && !isSymbolic(write.settings.proven("spark.sql.sources.bucketing.maxBuckets") ?? "");
  return count <= 0 || (bounded && count > write.settings.number("sources.bucketing.maxBuckets"));
}

export interface RoleColumn extends LayoutColumn {
  readonly role: "partition" | "bucket" | "sort" | "clustering";
}

export function layoutColumnsOf(layout: Layout | undefined): RoleColumn[] {
  const as = (role: RoleColumn["role"], columns: readonly LayoutColumn[] = []) =>
    columns.map((column) => ({ ...column, role }));
  return [
    ...as("partition", layout?.partitionColumns),
    ...as(
      "partition",
      layout?.transforms?.map(({ column }) => column),
    ),
    ...as("bucket", layout?.bucketing?.columns),
    ...as("sort", layout?.bucketing?.sortColumns),
    ...as("clustering", layout?.clusterColumns),
  ];
}

/** The columns that the statement supplies, if all of them are known. */
export function suppliedColumns({
  plan,
  columns,
  like,
  doubtedFrames,
}: Write): readonly { readonly name: string }[] | undefined {
  if (doubtedFrames?.length) return undefined;
  const supplied = plan ? plan.output : columns?.length ? columns : like?.open === false ? like.columns : undefined;
  const known = supplied?.every((column) => !isSymbolic(column.name) && !("rest" in column && column.rest));
  return known ? supplied : undefined;
}

export function missingLayoutColumns(write: Write): RoleColumn[] {
  const supplied = suppliedColumns(write);
  if (!supplied || !write.table || isInsert(write) || isSkipped(write)) return [];
  const nested = (name: string) => !writesPlainFiles(write) && findNamed(supplied, name.split(".")[0] ?? name);
  const { existing, table, mode } = write;
  // Delta computes a generated column of a table that is there.
  const mayBeGenerated = (name: string) =>
    table.format === "delta" &&
    !outcomeOf(write).anew &&
    (existing ? findNamed(existing.columns, name) : mode === "append");
  return layoutColumnsOf(write.layout).filter(
    ({ name }) =>
      name !== "" &&
      !isSymbolic(name) &&
      !mayBeGenerated(name) &&
      !findNamed(supplied, name) &&
      !findNamed(supplied, name.replaceAll("`", "")) &&
      !nested(name),
  );
}

export interface UnusableColumn extends RoleColumn {
  readonly flaw: "not a name" | "repeated" | "declared twice" | "nested type" | "no type" | "not of the table";
}

export function unusableLayoutColumns(write: Write): UnusableColumn[] {
  const columns = layoutColumnsOf(write.layout);
  const checked = writesPlainFiles(write) && !isInsert(write) && !isSkipped(write);
  const own = columns.flatMap((column, at): UnusableColumn[] => {
    const { name, role, wrongType } = column;
    if (wrongType) return [{ ...column, flaw: "not a name" }];
    if (!checked || isSymbolic(name)) return [];
    if (columns.slice(0, at).some((other) => other.role === role && surelySame(write, other.name, name)))
      return [{ ...column, flaw: "repeated" }];
    if (role !== "partition") return [];
    if ((write.columns ?? []).filter((other) => surelySame(write, other.name, name)).length > 1)
      return [{ ...column, flaw: "declared twice" }];
    const type = findNamed(write.table?.columns ?? [], name)?.type;
    if (type?.name === "void") return [{ ...column, flaw: "no type" }];
    return type && isNested(type) ? [{ ...column, flaw: "nested type" }] : [];
  });
  return [...own, ...strayPartitionSpec(write)];
}

/** Names that differ in case are one only while the session is known to ignore case. */
function surelySame({ settings }: Write, a: string, b: string): boolean {
  return (
    a === b || (sameName(a, b) && (settings.proven("spark.sql.caseSensitive") ?? "false").toLowerCase() === "false")
  );
}

export function strayPartitionSpec(write: Write): UnusableColumn[] {
  const layout = write.existing?.layout;
  if (!layout || !isFullyNamed(layout) || !writesPlainFiles(write)) return [];
  return (write.partitionSpec ?? [])
    .filter(({ name }) => !isSymbolic(name) && !findNamed(layout.partitionColumns, name))
    .map(({ name, span }) => ({ name, span, role: "partition", flaw: "not of the table" }));
}

export function bucketColumnsAmongPartitions(write: Write): RoleColumn[] {
  const { layout } = write;
  if (!layout || !writesPlainFiles(write) || isInsert(write) || isSkipped(write)) return [];
  return layoutColumnsOf(layout).filter(
    ({ role, name }) =>
      (role === "bucket" || role === "sort") &&
      layout.partitionColumns.some((other) => surelySame(write, other.name, name)),
  );
}

export function partitionsByEveryColumn(write: Write): boolean {
  const partitions = write.layout?.partitionColumns ?? [];
  const supplied = suppliedColumns(write);
  const checked = writesPlainFiles(write) || (write.table?.format === "delta" && !write.table.formatAssumed);
  if (!checked || !supplied?.length || isInsert(write) || isSkipped(write)) return false;
  return supplied.every(({ name }) => partitions.some((other) => surelySame(write, other.name, name)));
}

export function isFullyNamed(layout: Layout): boolean {
  return !isSymbolic(layout.bucketing?.count ?? 0) && layoutColumnsOf(layout).every(({ name }) => !isSymbolic(name));
}

export function hasFaultyLayout(write: Write): boolean {
  return Boolean(
    write.countType ||
    write.straySort ||
    (write.layout?.bucketing?.columns.length === 0 && typeof write.layout.bucketing.count === "number") ||
    bucketsByPath(write) ||
    unsupportedBucketing(write) ||
    clusteringRival(write) ||
    hasLayoutOnInsert(write) ||
    hasCountOutOfRange(write) ||
    missingLayoutColumns(write).length > 0 ||
    unusableLayoutColumns(write).length > 0 ||
    bucketColumnsAmongPartitions(write).length > 0 ||
    partitionsByEveryColumn(write),
  );
}
