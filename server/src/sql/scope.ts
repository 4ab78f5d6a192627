import { LIMITS } from "../base/limits.ts";
import { type Located, type Origin, type Span, spanKey } from "../base/span.ts";
import { placeholder } from "../base/symbolic.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import type { Expression, OuterScope } from "../catalyst/trees/expression.ts";
import type { Context } from "../session/context.ts";
import { variableText } from "../session/parameters.ts";
import { isFolderFormat } from "../session/tables.ts";
import type { Name, Range, Value, WindowSpec, Word } from "../syntax/sql/tree.ts";

/** SQL as the program built it, which may hold placeholders. */
export interface SqlText {
  readonly text: string;
  /** The source code that gave these offsets of `text`. */
  span(start: number, end: number): Span;
  /** The value of one of its string literals, less what may be a secret. */
  readonly asData?: ((literal: string) => string) | undefined;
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
  /** The input of the pipe operator being lowered. */
  readonly piped?: Frame;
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
export function nameText(scope: Scope, { parts, computed, ...range }: Name): string {
  if (computed) return identifierText(scope, computed) ?? placeholder("IDENTIFIER", spanKey(spanOf(scope, range)));
  // `delta.sales` is a table in a database of that name, and a folder is known by its backticks.
  const isFolder = parts.length === 2 && isFolderFormat(parts[0] ?? "");
  const plain = (part: string): boolean =>
    isFolder ? !/\W/.test(part) : !part.includes("`") && nameParts(part).length === 1;
  return parts.map((part) => (plain(part) ? part : `\`${part.replaceAll("`", "``")}\``)).join(".");
}

/** The name that the argument of `IDENTIFIER(...)` spells, from strings, parameters, variables and `||`. */
export function identifierText(scope: Scope, value: Value, depth = 0): string | undefined {
  if (value.kind === "literal" || value.kind === "hole") return value.text;
  if (value.kind === "column") {
    const constant = scope.context.variable(value.parts.at(-1) ?? "")?.value;
    return typeof constant === "string" ? constant : undefined;
  }
  if (value.kind === "parameter") {
    const given = scope.args?.get(value.key);
    return given?.kind === "literal" ? String(given.value) : variableText(scope.context, String(value.key));
  }
  if (value.kind !== "call" || value.name !== "concat" || depth > LIMITS.nesting) return undefined;
  const pieces = value.operands.map((operand) => identifierText(scope, operand, depth + 1));
  return pieces.includes(undefined) ? undefined : pieces.join("");
}

export function unknownFrame(scope: Scope, label: string, range: Range): Frame {
  return Frame.unknown(scope.context, label, originOf(scope, range));
}
