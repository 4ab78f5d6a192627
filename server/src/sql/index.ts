// SQL, wherever a program holds it, lowered to the frames, expressions and catalog that the DataFrame API uses.

import { display, placeholderLength } from "../base/symbolic.ts";
import { UNKNOWN_SCHEMA, type Frame, type Schema } from "../catalyst/analyzer/frame.ts";
import { opaque } from "../catalyst/expressions/build.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { UNKNOWN, type DataType } from "../catalyst/types.ts";
import type { Context } from "../session/context.ts";
import { noteListing } from "../session/listings.ts";
import { runUnseenSql } from "../session/unseen-sql.ts";
import { parseColumnList, parseDataType, parseExpression, parseScript } from "../syntax/sql/index.ts";
import type { Statement } from "../syntax/sql/tree.ts";
import { lowerValue } from "./expressions.ts";
import { nameText, originOf, spanOf, unknownFrame, type Bindings, type Scope, type SqlText } from "./scope.ts";
import { runStatement } from "./statements.ts";
import { lowerField, lowerType } from "./types.ts";
import { withVariables } from "./variables.ts";

export type { Bindings, SqlText };

/** `spark.sql`. A command, or text that is not understood, gives a frame of which nothing is known. */
export function runSql(context: Context, sql: SqlText, bindings: Bindings = {}): Frame {
  const scope: Scope = { context, sql, depth: 0, ...bindings };
  let last: Frame | undefined;
  const unknown = () => unknownFrame(scope, labelOf(sql.text, "spark.sql(...)"), { start: 0, end: sql.text.length });
  for (const [inner, statement] of statementsOf(scope)) {
    const { command, keyword } = statement;
    if (command.kind === "anything") runUnseenSql(context, spanOf(inner, keyword), (last = unknown()));
    else if (command.kind === "inert" && command.lists) {
      const { database, pattern } = command.lists;
      last = unknown();
      noteListing(context, last.plan, { database: database && nameText(inner, database), name: pattern });
    } else last = runStatement(inner, statement);
  }
  return last ?? unknown();
}

export function isQuery(text: string): boolean {
  return parseScript(text).every(({ command }) => command.kind === "query");
}

/** A `.sql` file or a `%sql` cell, where each query is run. Gives the frame of the last. */
export function runScript(context: Context, sql: SqlText): Frame | undefined {
  let last: Frame | undefined;
  for (const [scope, statement] of statementsOf({ context, sql, depth: 0 })) {
    const frame = runStatement(scope, statement);
    if (frame) context.query("action", frame.plan, originOf(scope, statement.keyword));
    last = frame;
  }
  return last;
}

/** Given one at a time, since a statement may set a variable of the next. */
function* statementsOf(scope: Scope): Generator<readonly [Scope, Statement]> {
  for (const statement of parseScript(scope.sql.text)) {
    const sql = withVariables(scope.sql, statement, scope.context);
    if (!sql) yield [scope, statement];
    else for (const filled of parseScript(sql.text)) yield [{ ...scope, sql }, filled];
  }
}

/** `F.expr`, a string filter, or an item of `selectExpr`. */
export function sqlExpression(context: Context, sql: SqlText): Expression {
  const { value, limit } = parseExpression(sql.text);
  if (limit) context.limit(limit, sql.span(0, sql.text.length));
  return value ? lowerValue({ context, sql, depth: 0 }, value) : opaque(labelOf(sql.text, "expr(...)"));
}

/** `"id BIGINT, name STRING"` or `"struct<id: bigint>"`. A bare type is one column, `value`. */
export function ddlSchema(text: string): Schema {
  const type = ddlType(text);
  if (type.name === "unknown") return UNKNOWN_SCHEMA;
  return { fields: type.name === "struct" ? type.fields : [{ name: "value", type }], open: false };
}

/** A type, or a list of columns as a struct. */
export function ddlType(text: string): DataType {
  const type = parseDataType(text);
  if (type) return lowerType(type);
  const columns = parseColumnList(text);
  return columns ? { name: "struct", fields: columns.map(lowerField) } : UNKNOWN;
}

function labelOf(text: string, fallback: string): string {
  return text !== "" && placeholderLength(text, 0) === text.length ? display(text) : fallback;
}
