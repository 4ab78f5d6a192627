// How PySpark reads the arguments of its methods.

import { display, placeholder } from "../base/symbolic.ts";
import { alias, call as callOf, column, literal, opaque, opaqueColumns } from "../catalyst/expressions/build.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { DATE, DOUBLE, INTERVAL, TIMESTAMP, UNKNOWN } from "../catalyst/types.ts";
import { type Argument, argument, type Call, flatten, positional } from "../python/call.ts";
import { truthOf } from "../python/comparisons.ts";
import { entriesOf } from "../python/containers.ts";
import { Duration, PyDate } from "../python/dates.ts";
import { asData } from "../python/loaded-text.ts";
import { isSequence, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { sqlExpression } from "../sql/index.ts";
import { Column } from "./column.ts";
import { revisited } from "./evidence.ts";
import { sqlText } from "./sql-text.ts";

export { frameOf } from "./evidence.ts";
export { schemaOf } from "./types.ts";

/** Where a string names a column. An unknown value is taken for such a name. */
export function columnOf(given: Value): Expression {
  const value = revisited(given);
  const name = stringOf(value);
  return name === undefined ? literalOf(value) : column(name);
}

/** Where a string is a value. An unknown value is taken for a constant. */
export function literalOf(given: Value, depth = 0): Expression {
  const value = revisited(given);
  switch (value.kind) {
    case "none":
      return literal(null);
    case "float":
      return literal(value.value, DOUBLE);
    case "bool":
    case "int":
      return literal(value.value);
    case "str":
      return literal(asData(value));
    case "unknown":
      return literal(placeholder(value.label, value.identity), UNKNOWN);
    case "list":
    case "tuple": {
      const { values, rest } = value.items.get();
      return rest || depth > 1
        ? opaque("array")
        : callOf(
            "array",
            values.map((item) => literalOf(item, depth + 1)),
          );
    }
    default:
      if (value instanceof Duration) return literal(`INTERVAL ${value.milliseconds / 1000} SECONDS`, INTERVAL);
      if (value instanceof PyDate) return literal(value.hash, value.hasTime ? TIMESTAMP : DATE);
      return value instanceof Column ? value.expression : opaque("…");
  }
}

/** Where PySpark wants a `Column`, or one is as likely as a constant. */
export function valueOf(given: Value): Expression {
  const value = revisited(given);
  return value.kind === "unknown" && !value.nature ? opaque(value.label) : literalOf(value);
}

/** Where a string is SQL. */
export function expressionOf({ value, span }: Argument, context: Context): Expression {
  if (value.kind === "str") return sqlExpression(context, sqlText(value, span));
  const found = revisited(value);
  return found.kind === "unknown" ? opaque(found.label) : literalOf(found);
}

/** The `*cols` of a call, from a position on. */
export function listed(call: Call, from = 0): Argument[] {
  return flatten(positional(call, from));
}

/** Keys to group, sort or partition by. An unknown list is one symbolic key, so that two uses of it agree. */
export function keysOf(args: readonly Argument[]): Expression[] {
  return args.map(({ value }) =>
    columnOf(value.kind === "unknown" && value.sample instanceof Column ? value.sample : value),
  );
}

/** The items of a select list. An unknown value that may be a list stands for any number of columns. */
export function selectionOf(
  args: readonly Argument[],
  convert: (arg: Argument) => Expression = ({ value }) => columnOf(value),
): Expression[] {
  return args.map((arg) => {
    const value = revisited(arg.value);
    const mayBeMany = value.kind === "unknown" && !value.isText && (arg.spread === true || args.length === 1);
    return mayBeMany ? opaqueColumns(display(value.label)) : withUnknownName(convert(arg));
  });
}

/** An expression that is out of sight may give its column any name. */
export function withUnknownName(item: Expression): Expression {
  return item.kind === "opaque" && !item.many ? alias(item, placeholder(item.label, `name of ${item.label}`)) : item;
}

/** A name or a list of names. */
export function namesOf(value: Value | undefined): string[] | undefined {
  if (!value) return undefined;
  const items = isSequence(value) ? value.items.get() : { values: [value], rest: undefined };
  return [...items.values, ...(items.rest ? [items.rest] : [])].flatMap((item) => stringOf(item) ?? []);
}

/** The items of a dictionary, by name. */
export function namedValues(
  mapping: Value,
  call: Call,
  context: Context,
): { pairs: (readonly [string, Value])[]; open: boolean } {
  const { pairs, open } = entriesOf(mapping, call.span, context);
  return { pairs: [...pairs.values()].map(([key, value]) => [stringOf(key) ?? "", value]), open };
}

export function textArgument(call: Call, position: number, ...names: string[]): string | undefined {
  return stringOf(argument(call, position, ...names)?.value);
}

export function flagArgument(call: Call, position: number, ...names: string[]): boolean | undefined {
  const value = argument(call, position, ...names)?.value;
  return value && truthOf(value);
}
