import type { Span } from "../base/span.ts";
import type { Grouping } from "../catalyst/analyzer/aggregate.ts";
import { type Frame, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import { alias, call as callOf, columnPath, literal, opaqueColumns } from "../catalyst/expressions/build.ts";
import { expressionText } from "../catalyst/expressions/print.ts";
import type { Expression, Literal } from "../catalyst/trees/expression.ts";
import { isNumeric } from "../catalyst/types.ts";
import { argument, type Call, flatten, siteOf, valueAt } from "../python/call.ts";
import { isSequence, NONE, PyObject, str, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { dictionaryAggregates } from "./aggregate-dictionary.ts";
import {
  columnOf,
  keysOf,
  listed,
  literalOf,
  namedValues,
  schemaOf,
  selectionOf,
  withUnknownName,
} from "./arguments.ts";
import { Column } from "./column.ts";
import { frameValue } from "./frame-value.ts";
import { columnAt } from "./partitioning.ts";
import { pythonFunction } from "./transformations.ts";
import { Udf } from "./udf.ts";

export function groupedBy(frame: Frame, call: Call): GroupedData {
  const { name, origin } = call;
  const keys = listed(call, name === "groupingSets" ? 1 : 0).flatMap(
    (arg) => (arg.value.kind === "int" && columnAt(frame, arg.value.value)) || keysOf([arg]).map(withUnknownName),
  );
  if (name !== "groupingSets")
    return new GroupedData(frame, { keys, sets: name === "rollup" || name === "cube" ? name : undefined }, origin.span);
  const given = argument(call, 0, "groupingSets");
  const indexOf = (key: Expression) => keys.findIndex((other) => expressionText(other) === expressionText(key));
  const sets = flatten(given ? [given] : []).map((set) =>
    keysOf(flatten([set]))
      .map(withUnknownName)
      .map(indexOf)
      .filter((index) => index >= 0),
  );
  return new GroupedData(frame, { keys, sets }, origin.span);
}

/** `pyspark.sql.GroupedData` */
export class GroupedData extends PyObject {
  constructor(
    private readonly frame: Frame,
    private readonly grouping: Grouping,
    /** The name of the call that grouped. */
    private readonly span?: Span,
    private readonly pivot?: { readonly column: Expression; readonly values: Literal[] | undefined },
    private readonly cogrouped?: GroupedData,
  ) {
    super();
  }

  override method(call: Call, context: Context): Value | undefined {
    const { frame, grouping, span } = this;
    const first = valueAt(call, 0, "pivot_col", "other", "udf") ?? NONE;
    if (call.name === "pivot")
      return new GroupedData(frame, grouping, span, {
        column: columnOf(first),
        values: pivotValues(valueAt(call, 1, "values")),
      });
    if (call.name === "cogroup")
      return first instanceof GroupedData ? new GroupedData(frame, grouping, span, undefined, first) : undefined;
    const result = this.reduce(call, first, context);
    return frameValue(
      context.step(result, {
        kind: "aggregate",
        origin: call.origin,
        call: siteOf(call),
        pivots: this.pivot !== undefined,
        alsoAt: span && [span],
      }),
    );
  }

  private reduce(call: Call, first: Value, context: Context): Frame {
    const { frame, grouping, pivot, cogrouped } = this;
    const { keys } = grouping;
    const { name, origin } = call;
    if (name === "applyInPandas" || name === "applyInArrow") {
      return frame.mapInPython(
        pythonFunction(call),
        keys,
        cogrouped && { frame: cogrouped.frame, keys: cogrouped.grouping.keys },
        origin,
      );
    }
    if (name === "apply" && first instanceof Udf) {
      return frame.mapInPython(
        { library: "Pandas", name: first.name, schema: schemaOf(first.returns) ?? UNKNOWN_SCHEMA },
        keys,
        undefined,
        origin,
      );
    }
    const aggregates = this.aggregates(call, first, context);
    if (!aggregates) return frame.opaque(name, UNKNOWN_SCHEMA, origin);
    return pivot
      ? frame.pivot({ keys, ...pivot, aggregates }, origin)
      : frame.aggregate(grouping, [...keys, ...aggregates], origin);
  }

  private aggregates(call: Call, first: Value, context: Context): Expression[] | undefined {
    const { name } = call;
    if (name === "count") return [alias(callOf("count", [literal(1)]), "count")];
    if (name === "agg" && first.kind === "dict") {
      const { pairs, open } = namedValues(first, call, context);
      const known = dictionaryAggregates(
        new Map(pairs.map(([key, fn]) => [key, stringOf(fn) ?? ""])),
        context.settings,
      );
      return open ? [...known, opaqueColumns("aggregates")] : known;
    }
    if (name === "agg")
      return selectionOf(listed(call), ({ value }) =>
        value instanceof Column ? value.expression : opaqueColumns(value.kind === "unknown" ? value.label : "…"),
      );
    if (!["sum", "avg", "mean", "min", "max"].includes(name)) return undefined;
    const { fields, open } = this.frame.schema;
    const numeric = fields.filter(({ type }) => isNumeric(type)).map((field) => columnPath([field.name]));
    const inputs = call.args.length > 0 ? keysOf(listed(call)) : numeric;
    return [
      ...inputs.map((input) => callOf(name, [input])),
      ...(open && call.args.length === 0 ? [opaqueColumns(name)] : []),
    ];
  }
}

function pivotValues(value: Value | undefined): Literal[] | undefined {
  if (!isSequence(value) || value.items.get().rest) return undefined;
  // They name columns, even if a config file gave them.
  return value.items
    .get()
    .values.map((item) => literalOf(item.kind === "str" ? str(item.value) : item))
    .filter((item) => item.kind === "literal");
}
