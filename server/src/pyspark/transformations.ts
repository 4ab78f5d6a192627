// The transformations of one frame that choose, compute and drop columns and rows.

import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { type Frame, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import { opaqueColumns } from "../catalyst/expressions/build.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { argument, type Call, flatten, siteOf, valueAt } from "../python/call.ts";
import { countOf, NONE, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { triesColumn } from "../session/guards.ts";
import { findNamed } from "../tables/catalog/table.ts";
import {
  expressionOf,
  listed,
  namedValues,
  namesOf,
  schemaOf,
  selectionOf,
  textArgument,
  valueOf,
} from "./arguments.ts";
import { Column } from "./column.ts";
import { revisited } from "./evidence.ts";
import { dropNulls, fillNulls, replaceValues } from "./missing-values.ts";
import { functionName } from "./udf.ts";

const UNPLACED = "The columns that `toDF` renames are unknown: planned as none that the rows are partitioned by.";

export function transformation(frame: Frame, call: Call, context: Context): Frame | undefined {
  const { origin } = call;
  switch (call.name) {
    case "select":
      for (const { value } of call.args)
        if (context.attempt && value.kind === "str") triesColumn(context, frame, value.value);
      return withWindows(frame.select(selectionOf(listed(call)), origin), call, context);
    case "selectExpr":
      return frame.select(
        selectionOf(listed(call), (arg) => {
          const item = expressionOf(arg, context);
          // SQL that is out of sight may be a star or a generator.
          return item.kind === "opaque" ? opaqueColumns(item.label) : item;
        }),
        origin,
      );
    case "withColumn": {
      const [name, value] = [textArgument(call, 0, "colName"), valueAt(call, 1, "col")];
      return name === undefined || !value
        ? undefined
        : withWindows(frame.withColumns([[name, valueOf(value)]], origin), call, context);
    }
    case "withColumns": {
      const { pairs, open } = namedValues(valueAt(call, 0) ?? NONE, call, context);
      const known = frame.withColumns(
        pairs.map(([name, value]) => [name, valueOf(value)]),
        origin,
      );
      return open ? known.opaque(call.name, "more", origin) : withWindows(known, call, context);
    }
    case "withColumnRenamed": {
      const [from, to] = [textArgument(call, 0, "existing"), textArgument(call, 1, "new")];
      return from === undefined || to === undefined ? undefined : rename(frame, [[from, to]], call);
    }
    case "withColumnsRenamed": {
      const { pairs, open } = namedValues(valueAt(call, 0, "colsMap") ?? NONE, call, context);
      return open
        ? undefined
        : rename(
            frame,
            pairs.map(([from, to]) => [from, stringOf(to) ?? from]),
            call,
          );
    }
    case "toDF":
      return call.morePositional
        ? undefined
        : frame.renameAll(
            listed(call).flatMap(({ value }) => stringOf(value) ?? []),
            frame.schema.open ? { ...origin, assumes: UNPLACED } : origin,
          );
    case "drop":
      return drop(frame, call);
    case "filter":
    case "where": {
      const condition = argument(call, 0, "condition");
      return condition && frame.filter(expressionOf(condition, context), origin);
    }
    case "alias":
      return frame.as(textArgument(call, 0, "alias") ?? "");
    case "distinct":
    case "dropDuplicates":
    case "drop_duplicates":
    case "dropDuplicatesWithinWatermark": {
      const names =
        call.args.length > 1
          ? listed(call).flatMap(({ value }) => stringOf(value) ?? [])
          : namesOf(valueAt(call, 0, "subset"));
      return context.step(frame.distinct(names, origin), { kind: "distinct", origin, call: siteOf(call) });
    }
    case "limit":
    case "offset": {
      const count = countOf(valueAt(call, 0, "num"));
      return count === undefined ? undefined : frame[call.name](count, origin);
    }
    case "sample":
      return sample(frame, call);
    case "fillna":
      return fillNulls(frame, call, context);
    case "replace":
      return replaceValues(frame, call, context);
    case "dropna":
      return dropNulls(frame, call);
    case "mapInPandas":
    case "mapInArrow":
      return frame.mapInPython(pythonFunction(call), undefined, undefined, origin);
    default:
      return undefined;
  }
}

/** The function and the schema of `mapInPandas`, `applyInArrow` and their kin. */
export function pythonFunction(call: Call): Parameters<Frame["mapInPython"]>[0] {
  const schema = schemaOf(valueAt(call, 1, "schema")) ?? UNKNOWN_SCHEMA;
  return {
    library: call.name.endsWith("Arrow") ? "Arrow" : "Pandas",
    name: functionName(valueAt(call, 0, "func")),
    schema,
  };
}

/** Makes a step of a call whose arguments hold windows. */
function withWindows(result: Frame, call: Call, context: Context): Frame {
  const alsoAt: Span[] = [];
  const note = (value: Value) => value instanceof Column && alsoAt.push(...value.windows);
  for (const { value } of flatten(call.args)) {
    if (value.kind === "dict") value.entries.get().pairs.forEach(([, item]) => note(item));
    else note(value);
  }
  return alsoAt.length === 0
    ? result
    : context.step(result, { kind: "window", origin: call.origin, call: siteOf(call), alsoAt });
}

/** An old name that the source does not give may be that of any column, so the new name may be among the columns. */
function rename(frame: Frame, names: readonly (readonly [string, string])[], { name, origin }: Call): Frame {
  const result = frame.rename(names, origin);
  const { fields, open } = frame.schema;
  const isVague = names.some(([from]) => !findNamed(fields, from) && isSymbolic(from));
  const assumes = "A column that is renamed is unknown: planned as none that the rows are partitioned by.";
  return isVague && !open ? result.opaque(name, "more", { ...origin, assumes }, { narrow: true }) : result;
}

function drop(frame: Frame, call: Call): Frame {
  const columns = listed(call).flatMap(({ value }): (string | Expression)[] => {
    const found = revisited(value);
    const name = stringOf(found);
    return found instanceof Column ? [found.expression] : name === undefined ? [] : [name];
  });
  const result = frame.drop(columns, call.origin);
  // After an unknown name has gone, we can no longer list the columns.
  const isVague =
    !result.schema.open &&
    result.schema.fields.length + columns.length > frame.schema.fields.length &&
    columns.some((name) => typeof name === "string" && isSymbolic(name));
  const assumes = "A column that `drop` is given is unknown: planned as none that the plan needs.";
  return isVague ? result.opaque("drop", "more", { ...call.origin, assumes }, { narrow: true }) : result;
}

function sample(frame: Frame, call: Call): Frame {
  const first = valueAt(call, 0, "withReplacement");
  const shift = first && first.kind !== "bool" ? 1 : 0;
  const fraction = valueAt(call, 1 - shift, "fraction");
  const share = fraction?.kind === "float" ? fraction.value : (countOf(fraction) ?? 1);
  return frame.sample(
    share,
    first?.kind === "bool" && first.value,
    countOf(valueAt(call, 2 - shift, "seed")) ?? 0,
    call.origin,
  );
}
