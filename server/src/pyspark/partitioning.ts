// The transformations that only move or order rows.

import { display, isSymbolic } from "../base/symbolic.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { sortOrder } from "../catalyst/expressions/build.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { type Argument, argument, type Call, flatten, siteOf, valueAt } from "../python/call.ts";
import { truthOf } from "../python/comparisons.ts";
import { countOf, isSequence, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import type { Step, StepKind } from "../session/facts.ts";
import { columnOf, keysOf, listed, textArgument } from "./arguments.ts";
import { revisited } from "./evidence.ts";

export function changePartitioning(frame: Frame, call: Call, context: Context): Frame | undefined {
  const { name, origin } = call;
  const step = (kind: StepKind, result: Frame, count?: Argument) =>
    context.step(result, { kind, origin, call: siteOf(call), ...countFacts(count) });
  switch (name) {
    case "sort":
    case "orderBy":
    case "sortWithinPartitions":
      return step("sort", frame.sort(sortKeys(frame, call), name !== "sortWithinPartitions", origin));
    case "coalesce": {
      const count = argument(call, 0, "numPartitions");
      return step("coalesce", frame.repartition("coalesce", usable(count) ?? 1, [], origin), count);
    }
    case "repartition":
    case "repartitionByRange": {
      const named = argument(call, -1, "numPartitions");
      const { count, keys } = countAndKeys([...(named ? [named] : []), ...listed(call)]);
      const form = name === "repartitionByRange" ? "range" : keys.length > 0 ? "hash" : "roundRobin";
      return step("repartition", frame.repartition(form, usable(count), keys, origin), count);
    }
    case "repartitionById": {
      const count = argument(call, 0, "numPartitions");
      const id = argument(call, 1, "partitionIdCol");
      return id && step("repartition", frame.repartition("byId", usable(count), keysOf([id]), origin), count);
    }
    case "hint": {
      const hint = textArgument(call, 0, "name") ?? "";
      if (isSymbolic(hint)) {
        const assumes = `The hint \`${display(hint)}\` is unknown: planned as choosing no join strategy.`;
        return frame.opaque(`hint(${display(hint)})`, "same", { ...origin, assumes });
      }
      const { count, keys } = countAndKeys(listed(call, 1));
      const hinted = frame.hint(hint, usable(count), keys, origin);
      // The number in another hint, such as Databricks' `range_join`, counts no partitions.
      return step("hint", hinted, hinted !== frame && hinted.plan.kind === "repartition" ? count : undefined);
    }
    default:
      return undefined;
  }
}

/** The first argument is a count or a column. Of an unknown one, its annotation or its name has to tell. */
function countAndKeys(args: readonly Argument[]): { count: Argument | undefined; keys: Expression[] } {
  const [first] = args;
  const value = first && revisited(first.value);
  const namesColumn = (label: string) =>
    /(?:col(?:umn)?|key|field|_by)s?(?:_names?)?(?:\[.*\])?$/i.test(label) && !/num|count/i.test(label);
  const isCount =
    value?.kind === "unknown"
      ? !value.isText && !first?.spread && !namesColumn(value.label)
      : value?.kind === "int" || value?.kind === "float";
  return { count: isCount ? first : undefined, keys: keysOf(args.slice(isCount ? 1 : 0)) };
}

function usable(count: Argument | undefined): number | string | undefined {
  const value = countOf(count?.value);
  return typeof value === "number" && value < 1 ? undefined : value;
}

function countFacts(count: Argument | undefined): Pick<Step, "count" | "countType"> {
  if (!count) return {};
  const { span, value: given } = count;
  if (given.kind === "unknown" && given.isFloat) return { countType: { value: "float", span } };
  const value = countOf(given);
  if (value !== undefined) return { count: { value, span } };
  return given.kind === "float" || given.kind === "str" ? { countType: { value: given.kind, span } } : {};
}

function sortKeys(frame: Frame, call: Call): Expression[] {
  const ascending = valueAt(call, -1, "ascending");
  const flags: readonly (Value | undefined)[] = isSequence(ascending) ? ascending.items.get().values : [];
  return flatten(call.args.filter(({ keyword }) => keyword === undefined)).map((arg, i) => {
    const flag = isSequence(ascending) ? flags[i] : ascending;
    const ordinal = arg.value.kind === "int" ? arg.value.value : undefined;
    const key = ordinal === undefined ? keysOf([arg])[0]! : (columnAt(frame, Math.abs(ordinal)) ?? columnOf(arg.value));
    return (flag && truthOf(flag) === false) || (ordinal ?? 0) < 0 ? sortOrder(key, true) : key;
  });
}

/** The column at a position that counts from 1. */
export function columnAt(frame: Frame, ordinal: number): Expression | undefined {
  return frame.schema.open ? undefined : frame.plan.output[ordinal - 1];
}
