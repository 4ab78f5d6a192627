import type { Bounds } from "../../base/bounds.ts";
import type { Guess } from "../../base/outside.ts";
import type { Origin, Span } from "../../base/span.ts";
import { type Count, foldName, sameName } from "../../base/symbolic.ts";
import type { DataType } from "../../catalyst/types.ts";

/** A value as it appears in data. Dates are `YYYY-MM-DD`, and a string may hold placeholders. */
export type Scalar = number | string | boolean | null;

/** What is known of the values in one column. */
export interface ColumnValues {
  /** How many different values there are, null included. */
  readonly distinct?: Bounds;
  /** The number of values to expect where the code or the statistics say so, though a filter may leave fewer. */
  readonly expected?: number;
  /** The usual length of a string, in bytes. */
  readonly length?: number;
  /** Every string is a number that fits an int, or a date, so a folder's name is read back as one. */
  readonly spells?: "int" | "date";
  /** The values are random, so they do not compress. */
  readonly random?: boolean;
  /** Every number in the column lies in this closed range. */
  readonly min?: number;
  readonly max?: number;
  /** Every value in the column is one of these. */
  readonly oneOf?: readonly Scalar[];
}

export interface TableColumn {
  readonly name: string;
  readonly type: DataType;
  readonly values?: ColumnValues;
}

/** Spans are absent from the parts of a table that config or a pulled catalog declares. */
export interface LayoutColumn {
  readonly name: string;
  readonly span?: Span;
  /** The Python type of an argument that is certainly not a name. */
  readonly wrongType?: string;
  /** The partition column is the year, month or day of another column. */
  readonly derived?: { readonly from: string; readonly period: Period };
}

export type Period = "hour" | "day" | "week" | "month" | "quarter" | "year";

export interface Bucketing {
  readonly count: Count;
  readonly columns: readonly LayoutColumn[];
  readonly sortColumns: readonly LayoutColumn[];
  /** The `bucketBy` call or the `CLUSTERED BY` clause. */
  readonly origin?: Origin;
  /** The expression that gives the count. */
  readonly countSpan?: Span;
}

/** An Iceberg partition field other than a plain column, such as `bucket(16, id)` or `days(ts)`. */
export interface Transform {
  readonly kind: "bucket" | "truncate" | "years" | "months" | "days" | "hours";
  readonly column: LayoutColumn;
  /** The bucket count, or the width to truncate to. */
  readonly argument?: Count;
  readonly argumentSpan?: Span;
  /** The place of this field among all partition fields, plain columns included. */
  readonly position: number;
}

export interface Layout {
  readonly partitionColumns: readonly LayoutColumn[];
  readonly bucketing?: Bucketing;
  readonly transforms?: readonly Transform[];
  /** Liquid clustering: it orders files for skipping and gives a join nothing. */
  readonly clusterColumns?: readonly LayoutColumn[];
}

export const FLAT: Layout = { partitionColumns: [] };

export interface TableSize {
  /** Bytes on disk, which is what Spark compares with the broadcast threshold. */
  readonly bytes?: number;
  readonly rows?: Bounds;
  readonly files?: Bounds;
  /** The bytes are worked out from the rows that the code writes, not measured. */
  readonly estimated?: boolean;
  /** Of an estimate: the fewest bytes to expect. */
  readonly fewestBytes?: number;
  /** The run of Spark that measured it. */
  readonly run?: string;
  /** `ANALYZE TABLE` has put the size in the catalog. */
  readonly analyzed?: boolean;
}

/** A catalog table or a folder of files. Plain data: it survives `JSON.stringify`. */
export interface Table {
  readonly kind: "table" | "path";
  /** For a table, `qualifiedName`'s result (`default.sales`, `lake.db.sales`). For a path, `normalizePath`'s. */
  readonly name: string;
  /** Lower case: `parquet`, `orc`, `csv`, `json`, `text`, `avro`, `hive`, `delta`, `iceberg`, or any other source. */
  readonly format: string;
  /** Nothing in the code, the settings or config names the format. */
  readonly formatAssumed?: boolean;
  /** The format is Spark's own default, which a platform such as Databricks changes. */
  readonly formatDefaulted?: boolean;
  /** What its name rests on. */
  readonly guesses?: readonly Guess[];
  /** What else its name may be: what each branch makes of it. */
  readonly otherNames?: readonly string[];
  /** A pipeline makes it, in a schema that the code does not name. */
  readonly inPipeline?: boolean;
  /** The `STORED AS` of a Hive table, in lower case. */
  readonly storedAs?: string;
  /** In the table's order, in which partition columns come last unless the format is Delta or Iceberg. */
  readonly columns: readonly TableColumn[];
  /** The table may have columns besides `columns`, whose order then means nothing. */
  readonly open: boolean;
  /** Absent when it is not known, as when writers disagree. */
  readonly layout?: Layout;
  /** The folder that holds the files, normalised. */
  readonly location?: string;
  /** The location was given, so the files outlive the table. */
  readonly external?: boolean;
  readonly size?: TableSize;
  /** Its rows are the groups of an aggregate, so there may well be few. */
  readonly aggregated?: boolean;
  /** No bucket has a second file, so a scan can deliver the sort order. */
  readonly oneFilePerBucket?: boolean;
  /** The table was created over existing partition folders that the catalog has not been told about. */
  readonly unregistered?: Origin;
  /** The `ALTER TABLE` that changed an Iceberg table's partition fields, while files of the earlier ones remain. */
  readonly repartitioned?: Origin;
  /** `TBLPROPERTIES`, with keys in lower case. */
  readonly properties?: Readonly<Record<string, string>>;
  readonly source: "code" | "config" | "catalog" | "files";
  /** The write or the `CREATE TABLE` that gave the table its layout. */
  readonly origin?: Origin;
  /** The `write` of `frame.write` in that write. A fix adds `.step(...)` to the frame just before its dot. */
  readonly writeAttribute?: Span;
  /** The file and entry point whose run defined the table, if only one did. That run must not see it beforehand. */
  readonly definedBy?: string;
  /** In a definition: the statement may change the columns of a table that is made elsewhere. */
  readonly altered?: boolean;
  /** When writers disagree on the layout, each of them, with the layout that it gives. */
  readonly rivals?: readonly (Origin & { readonly layout?: Layout })[];
}

/** A longer list gets an index. */
const FEW_ITEMS = 32;
const indexes = new WeakMap<Named, ReadonlyMap<string, number>>();

export function findNamed<T extends { readonly name: string }>(items: readonly T[], name: string): T | undefined {
  if (items.length <= FEW_ITEMS) return items.find((item) => sameName(item.name, name));
  const index = indexes.get(items) ?? new Map(items.map((item, i) => [foldName(item.name), i] as const).reverse());
  indexes.set(items, index);
  return items[index.get(foldName(name)) ?? -1];
}

type Named = readonly { readonly name: string }[];

/** The same names in the same order. */
export function sameNames(a: Named, b: Named): boolean {
  return a.length === b.length && a.every((item, index) => sameName(item.name, b[index]?.name ?? ""));
}

export function sameBucketing(a: Bucketing | undefined, b: Bucketing | undefined): boolean {
  if (!a || !b) return a === b;
  return a.count === b.count && sameNames(a.columns, b.columns) && sameNames(a.sortColumns, b.sortColumns);
}

export function sameLayout(a: Layout, b: Layout): boolean {
  const transforms = ({ transforms = [] }: Layout) =>
    transforms.map(({ kind, column, argument }) => `${kind}(${argument},${foldName(column.name)})`).join();
  return (
    sameNames(a.partitionColumns, b.partitionColumns) &&
    sameBucketing(a.bucketing, b.bucketing) &&
    transforms(a) === transforms(b)
  );
}

const FILE_FORMATS = new Set(["parquet", "orc", "csv", "json", "text", "avro", "xml"]);

/** Spark's own file sources: folders of files with no transaction log. */
export function isFileFormat(format: string): boolean {
  return FILE_FORMATS.has(format);
}

/** Formats that commit snapshots, so a write never deletes the files that a running query reads. */
export function isSnapshotFormat(format: string): boolean {
  return format === "delta" || format === "iceberg" || format === "hudi";
}

/** The name as people write it: without the `default.` of the default database. */
export function shortName(table: Pick<Table, "kind" | "name">): string {
  return table.kind === "table" ? table.name.replace(/^default\./, "") : table.name;
}
