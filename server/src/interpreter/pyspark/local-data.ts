// Frames made from Python data.

import { LIMITS } from "../../base/limits.ts";
import { Frame, type Schema, UNKNOWN_SCHEMA } from "../../catalyst/analyzer/frame.ts";
import type { LiteralValue } from "../../catalyst/expressions/expression.ts";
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
} from "../../catalyst/types.ts";
import type { Context } from "../context.ts";
import { type Call, keywords, positionalValues } from "../python/call.ts";
import { Instance } from "../python/classes.ts";
import { PyDate } from "../python/dates.ts";
import { isSequence, type Items, PyObject, stringOf, type Value } from "../python/values.ts";
import { namesOf, schemaOf } from "./arguments.ts";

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

/** The type that PySpark infers from the first value that is not `None`. */
function inferredType(values: readonly (Value | undefined)[], depth = 0): DataType {
  const value = values.find((item) => item && item.kind !== "none");
  switch (value?.kind) {
    case "bool":
      return BOOLEAN;
    case "int":
      return BIGINT;
    case "float":
      return DOUBLE;
    case "str":
      return STRING;
    case "list":
      return depth > 2 ? UNKNOWN : arrayOf(inferredType(value.items.get().values, depth + 1));
    case "unknown":
      return value.isText ? STRING : UNKNOWN;
    default:
      return value instanceof PyDate ? (value.hasTime ? TIMESTAMP : DATE) : UNKNOWN;
  }
}

function inferredSchema(rows: readonly Row[], given: Value | undefined): Schema {
  const [first] = rows;
  const isListed = isSequence(given) && !given.items.get().rest;
  if ((given && !isListed) || (!first && !isListed)) return UNKNOWN_SCHEMA;
  const names = namesOf(given) ?? first?.names ?? [];
  const fields = Array.from({ length: Math.max(names.length, first?.values.length ?? 0) }, (_, i) => ({
    name: names[i] ?? `_${i + 1}`,
    type: inferredType(rows.map(({ values }) => values[i])),
  }));
  return { fields, open: !given && rows.some((row) => row.names?.join() !== first?.names?.join()) };
}

function constant(value: Value): LiteralValue | undefined {
  if (value.kind === "none") return null;
  if (value instanceof PyDate) return value.hash;
  return value.kind === "bool" || value.kind === "int" || value.kind === "float" || value.kind === "str"
    ? value.value
    : undefined;
}

/** `createDataFrame(data, schema)` and `rdd.toDF(schema)` */
export function localFrame(data: Value | undefined, given: Value | undefined, call: Call, context: Context): Frame {
  const declared = schemaOf(given);
  const from = data?.kind === "frame" ? data.frame : undefined;
  const items = isSequence(data) ? data.items.get() : undefined;
  const samples = items
    ? [...items.values.slice(0, LIMITS.loopIterations), ...(items.rest?.sample ? [items.rest.sample] : [])]
    : [];
  const rows = samples.flatMap((item) => rowOf(item, declared, context) ?? []);
  const rowCount = items && !items.rest ? items.values.length : undefined;
  const values = rows.length === rowCount ? rows.map((row) => row.values.map(constant)) : undefined;
  return Frame.local(
    context,
    declared ?? (from && !given ? from.schema : inferredSchema(rows, given)),
    { form: "rdd", rowCount, rows: values, from: from?.plan },
    call.origin,
  );
}
