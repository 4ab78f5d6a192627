// The trees of expressions, logical plans and physical plans hold one another, so their types share this folder.
import type { Origin } from "../../base/span.ts";
import type { DataType } from "../types.ts";
import type { JoinHint, LogicalPlan } from "./logical.ts";

interface Node {
  readonly children: readonly Expression[];
  /** `unknown` until resolved. */
  readonly type: DataType;
  /** Memos, filled by `traversal.ts`. */
  key?: string | undefined;
  references?: readonly Attribute[] | undefined;
  /** One bit for each of the rarer things that its descendants are, with the children that this is true of. */
  below?: { readonly children: readonly Expression[]; readonly traits: number } | undefined;
  /** The optimizer has nothing left to simplify in it. */
  simplified?: boolean | undefined;
}

/** The columns of an input that the source does not list. One exists as soon as the code names it. */
export interface OpenSchema {
  /** Stands for every column that is not named. */
  readonly rest: Attribute;
  column(name: string): Attribute;
  hasSeen(name: string): boolean;
  /** The folded names that were first met where another input could as well own them. */
  readonly guesses: Set<string>;
}

/** One column of one plan. The id is its identity, whatever it is called. */
export interface Attribute extends Node {
  readonly kind: "attribute";
  readonly id: number;
  readonly name: string;
  readonly nullable: boolean;
  readonly qualifier: readonly string[];
  /** Set on a column that is known only because the code names it, and on `rest`. */
  readonly schema?: OpenSchema | undefined;
  /** Set on the one attribute that stands for all unnamed columns of `schema`: the folded names that it leaves out. */
  readonly rest?: ReadonlySet<string> | undefined;
  /** Several inputs with unknown columns could have it, and we picked one. */
  readonly guessed?: boolean | undefined;
  /** Refers to the query around a subquery. */
  readonly outer?: boolean | undefined;
  /** The plan that `df.x` was taken from, which tells the sides of a self-join apart. */
  readonly takenFrom?: LogicalPlan | undefined;
}

/** Dates and timestamps are held as the text that Spark prints; an unknown constant is a placeholder. */
export type LiteralValue = null | boolean | number | bigint | string | readonly LiteralValue[];

export interface Literal extends Node {
  readonly kind: "literal";
  readonly value: LiteralValue;
}

/** An operator or a built-in function. `build.ts` lists the names of the operators. */
export interface Call extends Node {
  readonly kind: "call";
  readonly name: string;
  /** Before resolution only: `count(DISTINCT x)`. */
  readonly distinct?: boolean | undefined;
  /** The synonym that the code called it by, where a plan prints that. It is no part of the call's meaning. */
  readonly spelling?: string | undefined;
}

export interface Cast extends Node {
  readonly kind: "cast";
  readonly children: readonly [Expression];
  readonly lenient: boolean;
  /** Added by type coercion, not written by the user. */
  readonly implicit: boolean;
}

export interface Alias extends Node {
  readonly kind: "alias";
  readonly children: readonly [Expression];
  readonly id: number;
  readonly name: string;
  /** All the names, where a generator makes several columns. */
  readonly names?: readonly string[] | undefined;
  /** A memo, filled by `toAttribute`. */
  column?: Attribute | undefined;
}

export interface SortOrder extends Node {
  readonly kind: "order";
  readonly children: readonly [Expression];
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface AggregateCall extends Node {
  readonly kind: "aggregate";
  readonly name: string;
  readonly distinct: boolean;
  /** The last child is the condition of a `FILTER (WHERE ...)` clause. */
  readonly filtered: boolean;
  /** The call that Spark has replaced by this one, which still names its column. */
  readonly writtenAs?: string | undefined;
}

/** A negative offset precedes the row, 0 is the current row, and the infinities are unbounded. */
export interface WindowFrame {
  readonly unit: "rows" | "range";
  readonly from: number;
  readonly to: number;
}

/** The children are the function, then `partitionCount` partition keys, then the sort orders. */
export interface WindowCall extends Node {
  readonly kind: "window";
  readonly partitionCount: number;
  readonly frame: WindowFrame | undefined;
}

export interface PythonUdf extends Node {
  readonly kind: "udf";
  readonly name: string;
  /** `arrow` takes batches, `arrowRows` is a plain UDF fed through Arrow, and `aggregate` reduces a group. */
  readonly flavor: "pickled" | "arrowRows" | "arrow" | "aggregate" | "default";
  readonly deterministic: boolean;
  /** Tells apart two functions of one name, such as two lambdas. */
  readonly definition?: string | undefined;
  /** The random function that it calls, such as `uuid.uuid4`. Spark does not know of that. */
  readonly draws?: string | undefined;
  /** The operation that applies it, which stays known when the optimizer moves it. */
  readonly origin?: Origin | undefined;
}

/** The children are `valueCount` values tested by `IN`, then the conditions that tie `plan` to the outer query. */
export interface Subquery extends Node {
  readonly kind: "subquery";
  /** `pruning` keeps the partitions whose value, the one child, is among the join keys that `plan` gives. */
  readonly form: "in" | "exists" | "scalar" | "pruning";
  readonly id: number;
  readonly plan: LogicalPlan;
  readonly valueCount: number;
  /** A hint in `plan` that no join there takes. It goes to the join that the subquery becomes. */
  readonly hint?: JoinHint | undefined;
  /** For each outer column that a domain in `plan` holds, the place of the child that compares the two. */
  readonly domain?: ReadonlyMap<number, number> | undefined;
  /** What a scalar one gives an outer row. `total` is an aggregate's value, which is there even where nothing matches. */
  readonly rows?: "total" | "atMostOne" | "any" | undefined;
}

/** Finds a name in the query around a subquery. */
export type OuterScope = (parts: readonly string[]) => Expression | undefined;

export interface UnresolvedSubquery extends Node {
  readonly kind: "unresolvedSubquery";
  readonly form: Subquery["form"];
  readonly build: (outer: OuterScope) => LogicalPlan;
}

export interface UnresolvedColumn extends Node {
  readonly kind: "column";
  readonly parts: readonly string[];
  /** Taken from a frame whose columns are known and lack it, so it is none of another frame's unknown columns. */
  readonly lacking?: boolean | undefined;
}

export interface Star extends Node {
  readonly kind: "star";
  readonly qualifier: readonly string[];
  readonly except: readonly string[];
}

/** A value per row that we cannot compute. It depends on at least its children. */
export interface OpaqueExpression extends Node {
  readonly kind: "opaque";
  readonly label: string;
  /** In a select list, it stands for any number of columns: `*cols` with an unknown `cols`. */
  readonly many: boolean;
}

export type Expression =
  | Attribute
  | Literal
  | Call
  | Cast
  | Alias
  | SortOrder
  | AggregateCall
  | WindowCall
  | PythonUdf
  | Subquery
  | UnresolvedSubquery
  | UnresolvedColumn
  | Star
  | OpaqueExpression;

export type Named = Attribute | Alias;
