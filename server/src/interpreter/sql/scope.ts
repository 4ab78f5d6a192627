import type { Located, Origin, Span } from "../../base/span.ts";
import { Frame } from "../../catalyst/analyzer/frame.ts";
import { nameParts } from "../../catalyst/expressions/build.ts";
import type { Expression, OuterScope } from "../../catalyst/expressions/expression.ts";
import type { Name, Range, WindowSpec, Word } from "../../syntax/sql/tree.ts";
import type { Context } from "../context.ts";

/** SQL as the program built it, which may hold placeholders. */
export interface SqlText {
  readonly text: string;
  /** The source code that gave these offsets of `text`. */
  span(start: number, end: number): Span;
}

/** The further arguments of `spark.sql`. */
export interface Bindings {
  /** For `:name`, and by position for `?`. */
  readonly args?: ReadonlyMap<string | number, Expression>;
  /** For `{name}`. */
  readonly fields?: ReadonlyMap<string, Frame | Expression>;
}

/** Common table expressions by folded name, innermost `WITH` first. */
export interface CommonTables {
  readonly frames: ReadonlyMap<string, Frame>;
  readonly around: CommonTables | undefined;
}

/** What a part of a statement is lowered with. */
export interface Scope extends Bindings {
  readonly context: Context;
  readonly sql: SqlText;
  /** Expressions around this one, through all subqueries. */
  readonly depth: number;
  readonly commonTables?: CommonTables | undefined;
  readonly outer?: OuterScope | undefined;
  /** The `WINDOW` clause, by folded name. */
  readonly windows?: ReadonlyMap<string, WindowSpec>;
  /** Collects the `OVER` keywords of the select list being lowered. */
  readonly overs?: Range[];
  /** The folded parameters of the lambdas around. */
  readonly variables?: readonly string[];
}

export function spanOf({ sql }: Scope, { start, end }: Range): Span {
  return sql.span(start, end);
}

export function originOf(scope: Scope, range: Range): Origin {
  return scope.context.origin(spanOf(scope, range));
}

export function located(scope: Scope, word: Word): Located<string> {
  return { value: word.text, span: spanOf(scope, word) };
}

/** The name as `spark.table` would take it. */
export function nameText({ args }: Scope, { parts, parameter }: Name): string {
  const given = parameter === undefined ? undefined : args?.get(parameter);
  if (given?.kind === "literal" && typeof given.value === "string") return given.value;
  const plain = (part: string): boolean => !part.includes("`") && nameParts(part).length === 1;
  return parts.map((part) => (plain(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".");
}

const PATH_FORMATS = new Set(["parquet", "orc", "csv", "json", "text", "avro", "xml", "binaryfile", "delta"]);

/** Reads ``parquet.`out/sales` `` as a format and a path. `delta.sales` is a table in a database of that name. */
export function pathNamed({ parts }: Name): { readonly format: string; readonly path: string } | undefined {
  const [first = "", path = ""] = parts;
  const format = first.toLowerCase();
  return parts.length === 2 && PATH_FORMATS.has(format) && /\W/.test(path) ? { format, path } : undefined;
}

export function unknownFrame(scope: Scope, label: string, range: Range): Frame {
  return Frame.unknown(scope.context, label, originOf(scope, range));
}
