import type { CallSite } from "../../base/call-site.ts";
import type { RunOrder } from "../../base/run-order.ts";
import type { Located, Origin, Span } from "../../base/span.ts";
import type { Task } from "../../base/threads.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { Cache, LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { Layout, LayoutColumn, Scalar, Table, TableColumn } from "./table.ts";

/** What a statement names as its source or target. */
export interface Place {
  /** `elsewhere` is anything that is neither: JDBC, Kafka, the console. */
  readonly kind: "table" | "path" | "elsewhere";
  /** As the code gives it. */
  readonly name: string;
  readonly span: Span;
}

/** Option names are in lower case. A value that the source does not give is a placeholder. */
export type Options = ReadonlyMap<string, Located<string>>;

export type WriteApi =
  | "save" // and its shortcuts: parquet, csv, jdbc...
  | "saveAsTable"
  | "insertInto"
  | "writeTo"
  | "stream"
  | "createTable" // CREATE TABLE, with or without AS SELECT, and spark.catalog.createTable
  | "insert"; // INSERT INTO and INSERT OVERWRITE

export type WriteMode =
  | "error" // the default, and plain CREATE TABLE
  | "ignore" // and IF NOT EXISTS
  | "append"
  | "overwrite"
  | "replace" // REPLACE TABLE and createOrReplace
  | "overwritePartitions"
  | "overwriteWhere" // writeTo(...).overwrite(condition) and REPLACE WHERE
  | "unknown";

/** One entry of `PARTITION (day = 3, hour)`. It is dynamic when it has no value. */
export interface PartitionSpec {
  readonly name: string;
  readonly value?: Scalar;
  readonly span: Span;
}

/** What a statement asks for, whether it is Python or SQL. */
export interface WriteRequest {
  readonly api: WriteApi;
  /** The method that ends the chain, or the SQL keyword. */
  readonly origin: Origin;
  readonly target: Place;
  readonly mode: WriteMode;
  readonly modeSpan?: Span;
  /** From `format`, a shortcut such as `parquet`, or `USING`. `STORED AS` gives `hive`. */
  readonly format?: Located<string>;
  readonly storedAs?: string;
  /** `LOCATION` is the option `path`. */
  readonly options?: Options;
  readonly properties?: Readonly<Record<string, string>>;
  /** The layout that the statement itself states. `bucketing.sortColumns` stays empty without `bucketBy`. */
  readonly layout?: Layout;
  /** Branches disagree on the layout, so `layout` is only what they share. */
  readonly partlyKnown?: boolean;
  /** There may be more options than `options`, as after `**unknown`. */
  readonly openOptions?: boolean;
  /** `sortBy` or `SORTED BY`, when there is no bucketing to go with it. */
  readonly straySort?: Located<readonly LayoutColumn[]>;
  /** The Python type of a bucket count that is certainly not an int. */
  readonly countType?: Located<string>;
  /** The column list of `CREATE TABLE`, with any typed partition columns after it. */
  readonly columns?: readonly TableColumn[];
  /** The table of `CREATE TABLE ... LIKE`. */
  readonly like?: Table;
  /** The `PARTITION (...)` of an insert. */
  readonly partitionSpec?: readonly PartitionSpec[];
  /** The column list of an insert, or `by name` for `BY NAME`. */
  readonly insertColumns?: readonly Located<string>[] | "by name";
  /** The items of an insert's outermost `SELECT` list, when each gives one column. */
  readonly selectItems?: readonly Span[];
  /** The `write` of `frame.write`, or the `writeTo` of `frame.writeTo(...)`. */
  readonly writeAttribute?: Span;
  /** Every call made on the writer, in order, ending with the one that writes. Empty for SQL. */
  readonly calls?: readonly CallSite[];
}

/** A write with the state of the session when it ran. */
export interface Write extends WriteRequest {
  /** The rows written. Absent for `CREATE TABLE` with no query. */
  readonly plan?: LogicalPlan;
  /** The plan of the write itself, with `plan` below it. */
  readonly command?: LogicalPlan;
  readonly settings: Settings;
  readonly caches: readonly Cache[];
  /** What was at the target. */
  readonly existing?: Table;
  /** This run itself made `existing`, so it is certainly there. */
  readonly existsForCertain: boolean;
  /** The code has tested for the target, and comes here only if there is none. */
  readonly absentForCertain?: boolean;
  /** The tests that lead here have found the target, or have found only that something else is missing. */
  readonly isNoFirstLoad?: boolean;
  /** It is made by a function that its file never calls, so the session may be that of a job out of sight. */
  readonly hasUnseenCaller?: boolean;
  /** The parts of `plan` in whose place another frame may be. */
  readonly doubtedFrames?: readonly LogicalPlan[];
  readonly order: RunOrder;
  /** The other writes and merges into its target, before it, after it, or on other branches. */
  readonly otherChanges: () => readonly TargetChange[];
  /** The code raises before it. */
  readonly isUnreached?: boolean;
  /** The write is under an `except` that carries on. */
  readonly caught?: boolean;
  /** The thread that makes it, unless the code has a lock. */
  readonly task?: Task;
  /** The reads on some path through the code to this write. */
  readonly earlierReads: () => readonly Read[];
  /** The target as this write lays it out, whether or not Spark accepts the write. Absent for `elsewhere`. */
  readonly table?: Table;
}

export interface TargetChange {
  readonly order: RunOrder;
  /** Absent for a merge. */
  readonly write?: Write;
}

export interface Read {
  readonly origin: Origin;
  /** Its place among the run's reads and queries. */
  readonly serial: number;
  readonly uncertainty: RunOrder["uncertainty"];
  readonly source: Place;
  /** The table or dataset that was found there, as it was written. */
  readonly found?: Table;
  /** The same as this read sees it: by path a table has no buckets, and partition columns have inferred types. */
  readonly table: Table;
  /** What the path has below the dataset's folder: `*`, `day=3`. */
  readonly below: readonly string[];
  /** The short name of `found` means something else here: a view, or a table of another database. */
  readonly nameIsShadowed?: boolean;
  /** The read names other paths besides `source`. */
  readonly several: boolean;
  /** The reader was given a schema. */
  readonly schemaGiven: boolean;
  readonly streaming: boolean;
  readonly options: Options;
  /** There may be more options than `options`. */
  readonly openOptions?: boolean;
  readonly settings: Settings;
  /** The `read` of `spark.read`. */
  readonly readAttribute?: Span;
  /** Every call made on the reader, ending with the one that reads. Empty for SQL and `spark.table`. */
  readonly calls: readonly CallSite[];
}
