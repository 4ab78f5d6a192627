// What the analysis takes and answers, as plain data. Files are absolute paths with forward slashes.
import type { Platform } from "../catalyst/platforms.ts";

/** Lines and characters count from 0, characters in UTF-16 code units, as in LSP. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

/** A point in a file. In an `.ipynb`, `cell` indexes all cells from 0 and the position counts within that cell. */
export interface Place {
  readonly file: string;
  readonly cell?: number;
  readonly position: Position;
}

export interface Location {
  readonly file: string;
  readonly cell?: number;
  readonly range: Range;
}

export interface Cell {
  /** `python`, `sql`, or anything else (`markdown`), which is not analysed. */
  readonly language: string;
  readonly text: string;
}

/** The text of a Python or SQL file, or every cell of a notebook. */
export type Content = string | readonly Cell[];

export type Severity = "error" | "warning" | "info" | "hint";

export interface Related {
  readonly location: Location;
  readonly message: string;
}

export interface Diagnostic {
  readonly location: Location;
  readonly rule: string;
  readonly severity: Severity;
  /** Plain text. */
  readonly message: string;
  readonly related: readonly Related[];
  /** For SQL from a config file or a template: its place there. `location` is the call that runs it. */
  readonly written?: Location;
}

/** Why some of the work was not done. A file with a problem is not known to be clean. */
export interface Problem {
  /**
   * `config` and `unreadable` are for the user to mend, `fault` is a bug of ours, `limit` is one of `LIMITS`, and
   * `syntax` is Python that does not parse.
   */
  readonly kind: "config" | "unreadable" | "fault" | "limit" | "syntax";
  readonly location: Location;
  readonly message: string;
  /** An unreadable file that the user did not name, which does not fail the run. */
  readonly isWarning?: boolean;
}

/** What problems are asked for. Those that concern plans are found without applying the rules. */
export type Purpose = "findings" | "plans";

export interface Edit {
  readonly location: Location;
  readonly text: string;
}

export interface Fix {
  readonly title: string;
  /** `unsafe` changes what is stored. `manual` is offered in the editor only. `suppress` adds an ignore comment. */
  readonly kind: "safe" | "unsafe" | "manual" | "suppress";
  /** They do not overlap, and may be in other files than the diagnostic. */
  readonly edits: readonly Edit[];
  readonly diagnostic: Diagnostic;
}

export interface FixOutcome {
  /** Edits to the present contents that give the result of every round of fixing. */
  readonly edits: readonly Edit[];
  /** The new content of each file that changes. */
  readonly contents: ReadonlyMap<string, Content>;
  readonly fixed: number;
}

export interface PlanNode {
  /** The operator, as Spark prints it: `Exchange`, `SortMergeJoin`. */
  readonly name: string;
  /** The operator's whole line of `explain()`. */
  readonly text: string;
  /** A stage ends at either kind of exchange. */
  readonly exchange?: "shuffle" | "broadcast";
  /** Its place in the plan's `shuffles`. The copies of a frame that is used twice have the same. */
  readonly shuffle?: number;
  /** Why the operator is there, in plain text. */
  readonly reason?: string;
  readonly location?: Location;
  readonly children: readonly PlanNode[];
}

/** One shuffle of the code, however many copies of its frame a plan holds. All text is plain. */
export interface Shuffle {
  readonly location: Location;
  /** Inside a helper, the job's line that calls it. */
  readonly caller?: Location;
  /** What needs it: "left join, right side (`riders`)". */
  readonly step: string;
  /** "rider_id, day". Empty where rows are not spread by a key. */
  readonly keys: string;
  /** "200 partitions on rider_id, day" */
  readonly into: string;
  /** Why Spark needs it, in a sentence. */
  readonly reason: string;
  /** "1.2 GB to 3 GB, 6 MB to 15 MB for each partition". Absent, as `bytes` is, where no size is known. */
  readonly size?: string;
  /** What Spark's UI will show as Shuffle Write. With no `high`, only a lower bound is known. */
  readonly bytes?: { readonly low: number; readonly high?: number };
  /** The one table whose size, once declared, would give this one's. */
  readonly needsSizeOf?: string;
  /** An earlier action ran it to fill a cache, which this query reads. */
  readonly isCached: boolean;
  /** It loses a table's buckets, or is a needless repartition. Reading this may apply the rules. */
  readonly isAvoidable: boolean;
}

export interface FileShuffle extends Shuffle {
  /** The file's writes and actions that each run it. */
  readonly runBy: readonly Location[];
}

/** All that running a file does. */
export interface FilePlan extends Pick<Plan, "size" | "assumptions"> {
  /** The costliest first. */
  readonly shuffles: readonly FileShuffle[];
  /** One for each write, and for each other query that adds a shuffle. */
  readonly trees: readonly PlanNode[];
}

/** The count above a write, or above the call of a helper that writes. Of several runs, that of the costliest. */
export interface Lens {
  readonly location: Location;
  /** Plain text: `12 shuffles, 3 avoidable`. */
  readonly label: string;
  readonly shuffles: number;
  readonly avoidable: number;
}

/** One of the times that a line runs. */
export interface PlanRun {
  /** Inside a helper, the calls that led to it, outermost first. */
  readonly calls: readonly Location[];
  /** In a loop, which time the line runs for those calls, from 1. */
  readonly pass?: number;
  /** One line of plain text: which side is shuffled and why, or what the write replaces. */
  readonly verdict: string;
}

/** Of a line that runs several times, the plan of its worst run. Where they differ, the verdict says so first. */
export interface Plan extends PlanRun {
  readonly kind: "join" | "write" | "explain";
  /** The name of the method, or the SQL keyword. */
  readonly location: Location;
  /** As Spark's `explain()` prints it. */
  readonly text: string;
  readonly tree: PlanNode;
  /** All those in `tree`, the costliest first. */
  readonly shuffles: readonly Shuffle[];
  /** A sentence on the bytes that the join, or the whole query, shuffles. Absent where no size is known. */
  readonly size?: string;
  /** For a write, a sentence on the number and size of its files. */
  readonly files?: string;
  readonly assumptions: readonly string[];
  /** What may differ at scale or at run time. */
  readonly notes: readonly string[];
  /** The worst first. */
  readonly otherRuns: readonly PlanRun[];
}

/** The language of the fenced code blocks that hold plans. */
export const PLAN_LANGUAGE = "sparkplan";

export interface Hover {
  readonly location: Location;
  /** Users' text in it is escaped. It holds no links and no HTML. */
  readonly markdown: string;
  /** Whether `planAt` has a plan for this place. */
  readonly hasPlan: boolean;
}

export interface InlayHint {
  readonly place: Place;
  /** Plain text, such as `shuffles right → 64`. */
  readonly label: string;
  /** Plain text. */
  readonly tooltip: string;
  /** Whether the label rests on an assumption, which the editor should mark. */
  readonly assumed: boolean;
}

export interface TableSummary {
  /** A table's name, or a dataset's path. */
  readonly name: string;
  readonly kind: "table" | "dataset";
  /** Its catalog and schema, or the folder that holds it. Empty where the source does not give that. */
  readonly group: string;
  /** Plain text, such as `parquet, partitioned by day, 8 buckets on rider_id`. */
  readonly layout: string;
  /** The job's own line: where a shared helper does the work, the call of that helper. */
  readonly writers: readonly Location[];
  readonly readers: readonly Location[];
  /** Each pair of files of which the first writes what the second reads. `isGuess`: only parameters' names say so. */
  readonly feeds: readonly { readonly from: string; readonly to: string; readonly isGuess?: boolean }[];
}

export interface SparkVersionInfo {
  /** The version that plans are made for, such as `4.1`. */
  readonly version: string;
  /** Where it came from, in plain text: `pyspark==4.1.2 in requirements.txt`. */
  readonly source: string;
  /** The version that the project names, if that is not modelled. */
  readonly stated?: string;
  /** Why this may not be the version that the project uses. */
  readonly note?: string;
  /** Absent where nothing points to one. */
  readonly platform?: PlatformInfo;
}

export interface PlatformInfo {
  /** As in the config: `databricks`. */
  readonly name: Platform;
  /** For people: `Databricks`. */
  readonly title: string;
  /** The evidence, in plain text: `the bundle databricks.yml`. */
  readonly source: string;
}

/** A proposed layout for one table, checked by planning the workspace again. */
export interface Advice {
  readonly table: string;
  readonly action: "layout" | "broadcast" | "leave" | "needs-size";
  /** One line of plain text: what to do. */
  readonly summary: string;
  /** Plain sentences: why, and the files that it makes. */
  readonly details: readonly string[];
  readonly shufflesSaved: number;
  /** The code to write, where there is some. */
  readonly code?: string;
  /** Edits that carry out the proposal, for every table that shares in it. Empty when it must be done by hand. */
  readonly edits: readonly Edit[];
  /** The writes and joins concerned, where the editor offers the edits. */
  readonly locations: readonly Location[];
}

export interface RuleHelp {
  readonly name: string;
  readonly severity: Severity;
  readonly summary: string;
  /** What, why, a wrong and a right example, and when to ignore it. */
  readonly markdown: string;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
}
