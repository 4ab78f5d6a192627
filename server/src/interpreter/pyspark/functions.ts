// `pyspark.sql.functions`

import {
  call as callOf,
  distinctCall,
  literal,
  opaque,
  opaqueColumns,
  sortOrder,
} from "../../catalyst/expressions/build.ts";
import type { Expression } from "../../catalyst/expressions/expression.ts";
import type { Context } from "../context.ts";
import { argument, type Call, callWith, flatten, siteOf, valueAt } from "../python/call.ts";
import { PyFunction } from "../python/functions.ts";
import { Runtime } from "../python/runtime.ts";
import { Builtin, frameValue, NONE, table, type Value } from "../python/values.ts";
import { columnOf, expressionOf, literalOf, valueOf } from "./arguments.ts";
import { Column } from "./column.ts";
import { frameOf } from "./evidence.ts";
import signatures from "./function-signatures.json" with { type: "json" };
import { typeOf } from "./types.ts";
import { makeUdf } from "./udf.ts";

/** A parameter that ends in `=` takes a string as a value; one that starts with `*` takes all further arguments. */
const SIGNATURES: ReadonlyMap<string, string> = new Map(Object.entries(signatures));

const DISTINCT = table({
  "countDistinct count_distinct": "count",
  "sumDistinct sum_distinct": "sum",
  "listagg_distinct string_agg_distinct": "listagg",
});
const RENAMED = table({
  approxCountDistinct: "approx_count_distinct",
  "bitwiseNOT bitwise_not": "~",
  toDegrees: "degrees",
  toRadians: "radians",
});
/** The arguments that PySpark fills in, from the second on. */
const DEFAULTS = table<readonly (number | boolean | string | undefined)[]>({
  "round bround": [0],
  split: [undefined, -1],
  "first last": [false],
  sort_array: [true],
  months_between: [undefined, true],
  "from_unixtime unix_timestamp": ["yyyy-MM-dd HH:mm:ss"],
});

const functions = new Map<string, Builtin>();

export function sparkFunction(name: string): Builtin | undefined {
  if (!SIGNATURES.has(name) && !/^(?:pandas|arrow)_udf$/.test(name)) return undefined;
  if (!functions.has(name)) functions.set(name, new Builtin(name, (call, context) => apply(name, call, context)));
  return functions.get(name);
}

function apply(name: string, call: Call, context: Context): Value | undefined {
  if (/^(?:pandas_|arrow_)?udf$/.test(name)) return makeUdf(name, call);
  if (name.endsWith("udtf")) return undefined;
  if (name === "broadcast") return broadcast(call, context);
  if (name === "expr") {
    const text = argument(call, 0, "str");
    return text && Column.of(expressionOf(text, context));
  }
  const args = bind(name, call).map((arg) =>
    arg.value instanceof PyFunction ? { ...arg, value: lambdaBody(arg.value, call, context) } : arg,
  );
  const values = args.map(({ value }) => value);
  return Column.from(values, call.span, context, () =>
    build(
      name,
      values,
      args.map(({ value, convert }) => convert(value)),
    ),
  );
}

function broadcast(call: Call, context: Context): Value | undefined {
  const frame = frameOf(valueAt(call, 0, "df") ?? NONE, call.origin, context);
  context.service(Runtime).lastFrameCall = call;
  const hinted = frame?.hint("broadcast", undefined, [], call.origin);
  return hinted && frameValue(context.step(hinted, { kind: "hint", origin: call.origin, call: siteOf(call) }));
}

/** The function of a higher-order call, as a value that depends on the columns that it closes over. */
function lambdaBody(fn: PyFunction, call: Call, context: Context): Value {
  const body =
    fn.call(
      callWith(
        call,
        fn.parameters.map(({ name }) => Column.of(opaque(name))),
      ),
      context,
    ) ?? NONE;
  return Column.from([body], call.span, context, () => opaque("lambdafunction", [valueOf(body)]));
}

interface Bound {
  readonly value: Value;
  readonly convert: (value: Value) => Expression;
}

/** The arguments in the order of the parameters. */
function bind(name: string, call: Call): Bound[] {
  const given = call.args.filter(({ keyword }) => keyword === undefined);
  const parameters = SIGNATURES.get(name)?.split(" ") ?? [];
  return parameters.flatMap((parameter, i): Bound[] => {
    const convert = parameter.endsWith("=") ? (value: Value) => literalOf(value) : columnOf;
    if (parameter.startsWith("*")) {
      const many = (value: Value) => (value.kind === "unknown" ? opaqueColumns(value.label) : convert(value));
      return flatten(given.slice(i)).map(({ value, spread }) => ({
        value,
        convert: spread && name !== "countDistinct" ? many : convert,
      }));
    }
    const value = (given[i] ?? call.args.find(({ keyword }) => keyword === parameter.replace("=", "")))?.value;
    return value && (value.kind !== "none" || i === 0 || name === "when") ? [{ value, convert }] : [];
  });
}

function build(name: string, values: readonly Value[], children: readonly Expression[]): Expression {
  const [first = literal(null)] = children;
  const order = /^(asc|desc)(?:_nulls_(first|last))?$/.exec(name);
  if (order) return sortOrder(first, order[1] === "desc", order[2] ? order[2] === "first" : undefined);
  switch (name) {
    case "col":
    case "column":
      return columnOf(values[0] ?? NONE);
    case "lit":
      return first;
    case "when":
      return callOf("casewhen", values.map(valueOf));
    case "from_json":
      return callOf(name, [first], typeOf(values[1]));
    case "call_function":
    case "call_udf":
      return values[0]?.kind === "str"
        ? callOf(values[0].value.toLowerCase(), children.slice(1))
        : opaque(name, children.slice(1));
  }
  const distinct = DISTINCT.get(name);
  if (distinct) return distinctCall(distinct, children);
  const missing = children.length > 0 ? (DEFAULTS.get(name)?.slice(children.length - 1) ?? []) : [];
  return callOf(RENAMED.get(name) ?? name.toLowerCase(), [
    ...children,
    ...missing.flatMap((value) => (value === undefined ? [] : literal(value))),
  ]);
}
