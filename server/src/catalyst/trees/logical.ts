import type { Origin } from "../../base/span.ts";
import type { Count } from "../../base/symbolic.ts";
import type { Settings } from "../settings.ts";
import type { Alias, Attribute, Expression, LiteralValue, Named, OpenSchema, SortOrder } from "./expression.ts";
import type { Ordering, Partitioning } from "./partitioning.ts";
import type { PlannedQuery } from "./physical.ts";
import type { ScanSource, WriteTarget } from "./source.ts";

interface Node {
  readonly output: readonly Attribute[];
  /** Missing on the nodes that Spark adds by itself. */
  readonly origin?: Origin | undefined;
  /** Operators in this tree and its subqueries, and on the longest path through them. */
  readonly size: number;
  readonly depth: number;
  /** One bit for each kind of operator in this tree. */
  readonly kinds: number;
  /** One bit for each optimizer rule that is known to leave this tree as it is. */
  inert: number;
  /** What `perPlan` has worked out for this tree. */
  memos: unknown[] | undefined;
  /** The tree that this one repeats with other column ids, as a self-join needs. That one is no copy itself. */
  copyOf: LogicalPlan | undefined;
  /** The column ids and open schemas that this node makes. Most copies need nothing else, and so no `memos`. */
  identities: readonly (number | OpenSchema)[] | undefined;
}

interface Leaf extends Node {
  readonly children: readonly [];
  readonly columns: readonly Attribute[];
}

interface Unary extends Node {
  readonly children: readonly [LogicalPlan];
}

interface Binary extends Node {
  readonly children: readonly [LogicalPlan, LogicalPlan];
}

export interface Relation extends Leaf {
  readonly kind: "relation";
  readonly source: ScanSource;
  /** Set once filters on a table's partition columns have had its files listed: the share of them that is read. */
  readonly share?: number | undefined;
}

export interface Range extends Leaf {
  readonly kind: "range";
  readonly start: Count;
  readonly end: Count;
  readonly step: Count;
  readonly slices: Count | undefined;
}

/** Rows given in the source. `rdd` is `createDataFrame`, `local` is `VALUES`, and `oneRow` a `SELECT` with no `FROM`. */
export interface LocalData extends Leaf {
  readonly kind: "local";
  readonly form: "rdd" | "local" | "oneRow";
  readonly rowCount: number | undefined;
  /** The values, where the source spells them out. */
  readonly rows?: readonly (readonly (LiteralValue | undefined)[])[] | undefined;
  /** The plan whose `rdd` gives the rows, which Spark no longer sees. */
  readonly from?: LogicalPlan | undefined;
  /** The plan from whose `rdd` they are computed, in any way. */
  readonly reads?: LogicalPlan | undefined;
}

/** A cached plan, put in place of its subtree when a query is planned. */
export interface InMemoryRelation extends Leaf {
  readonly kind: "cached";
  readonly cache: Cache;
  /** The cached plan, planned with the cache's settings. Its columns line up with `columns`. */
  readonly query: PlannedQuery;
  readonly sizeInBytes: number;
}

/** A call of `cache()` or `persist()`, with the settings in force then. */
export interface Cache {
  readonly plan: LogicalPlan;
  readonly settings: Settings;
  readonly origin: Origin;
  /** The table or view that was cached by name. */
  readonly name?: string | undefined;
  /** An action has computed it since. */
  readonly filled?: boolean;
}

export interface Project extends Unary {
  readonly kind: "project";
  readonly list: readonly Named[];
}

export interface Filter extends Unary {
  readonly kind: "filter";
  readonly condition: Expression;
}

export interface SubqueryAlias extends Unary {
  readonly kind: "alias";
  readonly qualifier: readonly string[];
}

export type JoinType =
  "Inner" | "Cross" | "LeftOuter" | "RightOuter" | "FullOuter" | "LeftSemi" | "LeftAnti" | "Existence";
export type JoinStrategyHint = "broadcast" | "merge" | "shuffle_hash" | "shuffle_replicate_nl";

export interface JoinHint {
  readonly strategy: JoinStrategyHint;
  readonly origin: Origin | undefined;
}

export interface Join extends Binary {
  readonly kind: "join";
  readonly type: JoinType;
  readonly condition: Expression | undefined;
  readonly hints: readonly [JoinHint | undefined, JoinHint | undefined];
  /** The flag that an existence join adds. */
  readonly exists?: Attribute | undefined;
  /** A left join that raises on a second match. The optimizer leaves it as it is, and it is never a sort-merge join. */
  readonly single?: boolean | undefined;
  /** It joins a subquery with a domain, on null-safe keys that Spark has added. */
  readonly onDomain?: boolean | undefined;
}

/** In a subquery: its input beside each distinct value of some outer columns. It becomes a join when the subquery does. */
export interface Domain extends Unary {
  readonly kind: "domain";
  readonly outerIds: readonly number[];
  readonly columns: readonly Attribute[];
  /** With one, a value that matches no row is kept. */
  readonly condition: Expression | undefined;
}

export interface Hint extends Unary {
  readonly kind: "hint";
  readonly strategy: JoinStrategyHint;
}

export interface Aggregate extends Unary {
  readonly kind: "aggregate";
  readonly keys: readonly Expression[];
  readonly list: readonly Named[];
}

export interface Deduplicate extends Unary {
  readonly kind: "deduplicate";
  readonly keys: readonly Attribute[];
}

export interface Window extends Unary {
  readonly kind: "window";
  readonly list: readonly Alias[];
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortOrder[];
}

export interface WindowGroupLimit extends Unary {
  readonly kind: "windowGroupLimit";
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly SortOrder[];
  readonly rank: Expression;
  readonly limit: number;
}

export interface Sort extends Unary {
  readonly kind: "sort";
  readonly order: readonly SortOrder[];
  readonly global: boolean;
}

export interface Limit extends Unary {
  readonly kind: "limit";
  readonly scope: "global" | "local";
  readonly count: Count;
}

export interface Offset extends Unary {
  readonly kind: "offset";
  readonly count: Count;
}

export interface Sample extends Unary {
  readonly kind: "sample";
  readonly from: Count;
  readonly to: Count;
  readonly withReplacement: boolean;
  readonly seed: Count;
}

/** `hash` and `range` have keys, `byId` has the partition's number as its key, `roundRobin` and `coalesce` have none, and `rebalance` may have some. */
export interface Repartition extends Unary {
  readonly kind: "repartition";
  readonly form: "hash" | "range" | "byId" | "roundRobin" | "coalesce" | "rebalance";
  readonly keys: readonly Expression[];
  readonly count: Count | undefined;
}

export interface Union extends Node {
  readonly kind: "union";
  readonly children: readonly LogicalPlan[];
  /** The earlier unions whose inputs it has taken over. */
  readonly absorbed?: readonly LogicalPlan[] | undefined;
}

export interface SetOperation extends Binary {
  readonly kind: "setOperation";
  readonly operator: "intersect" | "except";
  readonly all: boolean;
}

export interface Generate extends Unary {
  readonly kind: "generate";
  readonly generator: Expression;
  readonly outer: boolean;
  readonly columns: readonly Attribute[];
  /** Ids of the child's columns that nothing above needs. */
  readonly dropped: ReadonlySet<number>;
}

export interface Expand extends Unary {
  readonly kind: "expand";
  readonly projections: readonly (readonly Expression[])[];
  readonly columns: readonly Attribute[];
}

export interface EvalPython extends Unary {
  readonly kind: "evalPython";
  readonly arrow: boolean;
  readonly udfs: readonly Expression[];
  readonly columns: readonly Attribute[];
}

/** A Python function over batches (no keys), groups, or the matching groups of two inputs. */
export interface PythonMap extends Node {
  readonly kind: "pythonMap";
  readonly children: readonly LogicalPlan[];
  readonly library: "Pandas" | "Arrow";
  readonly name: string;
  readonly keys: readonly (readonly Expression[])[] | undefined;
  readonly columns: readonly Attribute[];
}

/** An operation that is not modelled. `columns` may repeat the attributes of a child. */
export interface Opaque extends Node {
  readonly kind: "opaque";
  readonly children: readonly LogicalPlan[];
  readonly label: string;
  readonly columns: readonly Attribute[];
  /** The other branches that it may be. They are not planned, but what they read counts. */
  readonly alternatives?: readonly LogicalPlan[] | undefined;
  /** It is known to leave every row in its partition. Otherwise we cannot tell its partitioning. */
  readonly narrow: boolean;
  /** On the leaf that reads a checkpoint. */
  readonly checkpoint?: (() => Checkpoint) | undefined;
  /** The plan whose rows a checkpoint holds, which Spark no longer sees. */
  readonly from?: LogicalPlan | undefined;
}

/** What Spark remembers of a saved frame. Its expressions read `columns`, the output of the plan that was saved. */
export interface Checkpoint {
  readonly columns: readonly Attribute[];
  readonly isEager: boolean;
  readonly sizeInBytes: number;
  readonly partitioning: Partitioning;
  readonly ordering: Ordering;
  readonly constraints: readonly Expression[];
  readonly assumptions: readonly string[];
  /** These count only where a join's strategy rests on the size. */
  readonly assumedSizes: readonly string[];
}

export interface Write extends Unary {
  readonly kind: "write";
  readonly target: WriteTarget;
  readonly partitionBy: readonly Expression[];
  readonly bucketBy: readonly Expression[];
  readonly sortBy: readonly Expression[];
}

export type LogicalPlan =
  | Relation
  | Range
  | LocalData
  | InMemoryRelation
  | Project
  | Filter
  | SubqueryAlias
  | Join
  | Domain
  | Hint
  | Aggregate
  | Deduplicate
  | Window
  | WindowGroupLimit
  | Sort
  | Limit
  | Offset
  | Sample
  | Repartition
  | Union
  | SetOperation
  | Generate
  | Expand
  | EvalPython
  | PythonMap
  | Opaque
  | Write;
