import type { CallSite } from "../base/call-site.ts";
import type { Guess } from "../base/outside.ts";
import type { Skipped } from "../base/run-context.ts";
import type { RunOrder } from "../base/run-order.ts";
import type { Located, Origin, Span } from "../base/span.ts";
import type { Count } from "../base/symbolic.ts";
import type { Settings } from "../catalyst/settings.ts";
import type { Cache, LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Source } from "../syntax/source.ts";
import type { Definition } from "../tables/catalog/catalog.ts";
import type { ClusterCommand, RowChange } from "../tables/catalog/commands.ts";
import type { Table } from "../tables/catalog/table.ts";
import type { Read, Write } from "../tables/catalog/write.ts";
import type { Sign } from "./signs.ts";

/** A plan with the state of the session at one moment: all that `planQuery` needs. */
export interface Snapshot {
  readonly plan: LogicalPlan;
  readonly settings: Settings;
  readonly caches: readonly Cache[];
}

/** A moment at which Spark plans. `unconsumed` is a frame that no other query contains, as it was when it was made. */
export interface Query extends Snapshot {
  readonly kind: "explain" | "action" | "write" | "unconsumed";
  readonly origin: Origin;
  /** The method of an action: `count`, `collect`, `show`. */
  readonly action?: string;
  /** The command for which it finds the rows. */
  readonly change?: RowChange;
  /** Absent for an `unconsumed` one. */
  readonly order?: RunOrder;
  /** For an `unconsumed` one: the code asked the frame for its columns, which starts no job. */
  readonly inspected?: boolean;
}

/**
 * A folder is `deleted` or moved away, and may be `restored` under the same file names. A table is `dropped`, or `emptied`
 * by `TRUNCATE`.
 */
export interface Removal {
  readonly how: "deleted" | "restored" | "dropped" | "emptied";
  /** The normal path, or the qualified name. */
  readonly name: string;
  readonly origin: Origin;
  readonly order: RunOrder;
}

export type StepKind =
  | "join"
  | "aggregate"
  | "window"
  | "distinct"
  | "sort"
  | "repartition"
  | "coalesce"
  | "hint"
  | "setOperation"
  | "cache";

/**
 * A call or clause that users ask about. `plan` is its result. The plan nodes that it made carry this very `origin`
 * object, so the queries that use it are those whose plans hold a node with that origin.
 */
export interface Step extends Snapshot {
  readonly kind: StepKind;
  readonly origin: Origin;
  /** Absent for SQL. */
  readonly call?: CallSite;
  /** An aggregate that makes a column of each value. */
  readonly pivots?: boolean;
  /** Other names in the same step: the `groupBy` before an `agg`, the `over` of each window. */
  readonly alsoAt?: readonly Span[];
  /** The partition count of a repartition, a coalesce or a hint, at its argument. */
  readonly count?: Located<Count>;
  /** The Python type of a count that is certainly not an int. */
  readonly countType?: Located<string>;
  /** It runs under an `except` that carries on. */
  readonly caught?: boolean;
  /** The code raises before it. */
  readonly isUnreached?: boolean;
  /** The names in a SQL join hint that mean no table, and those of the `FROM` clause. */
  readonly unmatched?: { readonly names: readonly string[]; readonly tables: readonly string[] };
}

/** A setting that the code makes, on the builder, a `SparkConf` or the session, or in SQL. */
export interface SettingMade {
  /** The key may hold placeholders. Its span is the string literal with its quotes, if there is one. */
  readonly key: Located<string>;
  readonly value: Located<string>;
  readonly origin: Origin;
  readonly call?: CallSite;
}

/** A statement that makes a frame and throws it away. The last line of a notebook cell counts too. */
export interface Discarded {
  /** The last call of the statement. */
  readonly call: CallSite;
  readonly plan: LogicalPlan;
  /** The variable or attribute that the chain starts from, if that holds a frame: `df`, `self.df`. */
  readonly variable?: Located<string>;
  /** The statement ends a notebook cell, which displays its value. */
  readonly displayed: boolean;
}

/** `MSCK REPAIR`, `SHOW PARTITIONS`, `ADD PARTITION` or `DROP PARTITION`, on a table that is known. */
export interface PartitionCommand {
  readonly action: "repair" | "show" | "add" | "drop";
  readonly origin: Origin;
  /** Absent for a temporary view. */
  readonly table?: Table;
  readonly tableSpan: Span;
  /** The run itself has made the table. */
  readonly certain?: boolean;
  /** It runs under an `except` that carries on. */
  readonly caught?: boolean;
  /** The columns of each `PARTITION (...)`. */
  readonly partitions: readonly Located<readonly Located<string>[]>[];
}

/** A keyword of a partition command with a slip in it. */
export interface Misspelling {
  readonly typed: string;
  readonly intended: string;
  readonly origin: Origin;
}

/** What a hover says about a keyword that makes no plan, such as `ZORDER BY`. Plain text, with names in backticks. */
export interface Note {
  readonly span: Span;
  readonly text: string;
}

/**
 * What one run of one file found. Spans may lie in the files that it calls into. What an imported module does at its
 * top level is left to that module's own run.
 */
export interface Facts {
  readonly file: string;
  readonly queries: Query[];
  readonly steps: Step[];
  readonly reads: Read[];
  readonly writes: Write[];
  readonly definitions: Definition[];
  readonly settings: SettingMade[];
  /** From the settings that it hands to code out of sight in a dictionary, and from how it uses tables. */
  readonly signs: Sign[];
  readonly removals: Removal[];
  readonly discarded: Discarded[];
  readonly partitionCommands: PartitionCommand[];
  readonly clusterCommands: ClusterCommand[];
  /** The folded names of the temporary views that it makes. */
  readonly temporaryViews: string[];
  readonly misspellings: Misspelling[];
  readonly notes: Note[];
  /** The folded names that the code tried as columns of frames that lack them: under an `except`, or through a function out of sight. */
  readonly triedColumns: string[];
  readonly guesses: Guess[];
  readonly skipped: Skipped[];
  /** The files that the run asked for. */
  readonly sources: Map<string, Source | undefined>;
}

export function emptyFacts(file: string): Facts {
  return {
    file,
    queries: [],
    steps: [],
    reads: [],
    writes: [],
    definitions: [],
    settings: [],
    signs: [],
    removals: [],
    discarded: [],
    partitionCommands: [],
    clusterCommands: [],
    temporaryViews: [],
    misspellings: [],
    notes: [],
    triedColumns: [],
    guesses: [],
    skipped: [],
    sources: new Map(),
  };
}
