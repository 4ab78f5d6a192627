// Frames made from Python data.

import { LIMITS } from "../base/limits.ts";
import { Frame, type Schema, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import type { LiteralValue } from "../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  STRING,
  TIMESTAMP,
  UNKNOWN,
} from "../catalyst/types.ts";
import { type Call, keywords, positionalValues } from "../python/call.ts";
import { Instance } from "../python/classes.ts";
import { PyDate } from "../python/dates.ts";
import { asData } from "../python/loaded-text.ts";
import { isSequence, type Items, PyObject, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { namesOf, schemaOf } from "./arguments.ts";
import { DataFrame } from "./frame-value.ts";

/** `pyspark.sql.Row`. One made of names alone is also the class of rows with those fields. */
export class Row extends PyObject {
  constructor(
    readonly values: readonly Value[] = [],
    readonly names?: readonly string[],
  ) {
    super();
  }

  override call(call: Call): Value | undefined {
    if (call.morePositional || call.moreKeywords) return undefined;
    const named = keywords(call);
    if (named.length > 0)
      return new Row(
        named.map(({ value }) => value),
        named.map(({ keyword }) => keyword),
      );
    return new Row(
      positionalValues(call),
      this.values.length > 0 ? this.values.map((name) => stringOf(name) ?? "") : undefined,
    );
  }

  override attribute(name: string): Value | undefined {
    return this.values[this.names?.indexOf(name) ?? -1];
  }

  override item(key: Value): Value | undefined {
    return key.kind === "int" ? this.values.at(key.value) : this.attribute(stringOf(key) ?? "");
  }

  override iterate(): Items {
    return { values: this.values };
  }
}

/** The fields of one item of the data. A dictionary's are sorted by name unless a schema picks them. */
function rowOf(value: Value, schema: Schema | undefined, context: Context): Row | undefined {
  if (value instanceof Row) return value;
  if (isSequence(value)) return value.items.get().rest ? undefined : new Row(value.items.get().values);
  if (value instanceof Instance) {
    const values = value.iterate(context)?.values;
    return values && new Row(values, value.class.fieldNames);
  }
  if (value.kind !== "dict") return value.kind === "unknown" || value.kind === "object" ? undefined : new Row([value]);
  const { pairs, open } = value.entries.get();
  const byName = new Map([...pairs.values()].map(([key, item]) => [stringOf(key) ?? "", item]));
  const names = schema?.fields.map(({ name }) => name) ?? [...byName.keys()].sort();
  return open
    ? undefined
    : new Row(
        names.map((name) => byName.get(name) ?? { kind: "none" }),
        names,
      );
}

/** Data may hold itself, or one value very many times, so only this much of what is nested in it is looked at. */
const [DEEPEST, SAMPLES, NESTED_TYPES] = [8, 20, 2_000];

/** Gives the type that PySpark infers from the values of a column that are not `None`. */
function typeInference(context: Context): (values: readonly (Value | undefined)[]) => DataType {
  const dictsAreStructs = context.settings.entry("spark.sql.pyspark.inferNestedDictAsStruct.enabled")?.value;
  let budget = NESTED_TYPES;
  const infer = (values: readonly (Value | undefined)[], depth = 0): DataType => {
    const present = values.filter((item): item is Value => item !== undefined && item.kind !== "none");
    const [value] = present;
    const inner = (parts: (item: Value) => readonly (Value | undefined)[]): DataType =>
      depth < DEEPEST && budget-- > 0
        ? infer(
            present.slice(0, SAMPLES).flatMap((item) => parts(item).slice(0, SAMPLES)),
            depth + 1,
          )
        : UNKNOWN;
    if (value?.kind === "list") return arrayOf(inner((item) => (isSequence(item) ? item.items.get().values : [])));
    if (value?.kind === "dict" && dictsAreStructs === undefined) {
      const side = (index: 0 | 1): DataType =>
        inner((item) =>
          item.kind === "dict" ? Array.from(item.entries.get().pairs.values(), (pair) => pair[index]) : [],
        );
      return { name: "map", key: side(0), value: side(1) };
    }
    const row = value?.kind === "tuple" || value?.kind === "object" ? rowOf(value, undefined, context) : undefined;
    if (!row || row.values.length > budget) return scalarType(value);
    const fields = row.values.map((_, i) => ({
      name: row.names?.[i] ?? `_${i + 1}`,
      type: inner((item) => [rowOf(item, undefined, context)?.values[i]]),
    }));
    return { name: "struct", fields };
  };
  return infer;
}

function scalarType(value: Value | undefined): DataType {
  switch (value?.kind) {
    case "bool":
      return BOOLEAN;
    case "int":
      return BIGINT;
    case "float":
      return DOUBLE;
    case "str":
      return STRING;
    case "unknown":
      return value.isText ? STRING : UNKNOWN;
    default:
      return value instanceof PyDate ? (value.hasTime ? TIMESTAMP : DATE) : UNKNOWN;
  }
}

function inferredSchema(rows: readonly Row[], given: Value | undefined, context: Context): Schema {
  const [first] = rows;
  const isListed = given instanceof Row || (isSequence(given) && !given.items.get().rest);
  if ((given && !isListed) || (!first && !isListed)) return UNKNOWN_SCHEMA;
  const names =
    (given instanceof Row ? given.values.map((name) => stringOf(name) ?? "") : namesOf(given)) ?? first?.names ?? [];
  const typeOf = typeInference(context);
  const fields = Array.from({ length: Math.max(names.length, first?.values.length ?? 0) }, (_, i) => ({
    name: names[i] ?? `_${i + 1}`,
    type: typeOf(rows.map(({ values }) => values[i])),
  }));
  return { fields, open: !given && rows.some((row) => row.names?.join() !== first?.names?.join()) };
}

function constant(value: Value): LiteralValue | undefined {
  if (value.kind === "none") return null;
  if (value instanceof PyDate) return value.hash;
  if (value.kind === "str") return asData(value);
  return value.kind === "bool" || value.kind === "int" || value.kind === "float" ? value.value : undefined;
}

/** `createDataFrame(data, schema)` and `rdd.toDF(schema)` */
export function localFrame(
  { data, reads }: { readonly data?: Value | undefined; readonly reads?: LogicalPlan | undefined },
  given: Value | undefined,
  call: Call,
  context: Context,
): Frame {
  const declared = schemaOf(given);
  const from = data instanceof DataFrame ? data.frame : undefined;
  const items = isSequence(data) ? data.items.get() : undefined;
  const samples = items
    ? [...items.values.slice(0, LIMITS.loopIterations), ...(items.rest?.sample ? [items.rest.sample] : [])]
    : [];
  const rows = samples.flatMap((item) => rowOf(item, declared, context) ?? []);
  const rowCount = items && !items.rest ? items.values.length : undefined;
  const values = rows.length === rowCount ? rows.map((row) => row.values.map(constant)) : undefined;
  return Frame.local(
    context,
    declared ?? (from && !given ? from.schema : inferredSchema(rows, given, context)),
    { form: "rdd", rowCount, rows: values, from: from?.plan, reads },
    call.origin,
  );
}
