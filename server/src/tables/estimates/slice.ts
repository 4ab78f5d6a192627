// Whether a frame holds only some of the values of a column, and which line made it so.

import type { Origin } from "../../base/span.ts";
import { display, isSymbolic, sameName } from "../../base/symbolic.ts";
import { standsForMany } from "../../base/wildcards.ts";
import { literal } from "../../catalyst/expressions/build.ts";
import { expressionText } from "../../catalyst/expressions/print.ts";
import { conjuncts, operands, placeOfId, withId } from "../../catalyst/expressions/traversal.ts";
import { sameResult } from "../../catalyst/logical/fingerprint.ts";
import { perPlan } from "../../catalyst/logical/memo.ts";
import type { Attribute, Expression } from "../../catalyst/trees/expression.ts";
import type { Filter, Join, LogicalPlan, Opaque } from "../../catalyst/trees/logical.ts";
import { isGlob, splitDataset } from "../catalog/names.ts";
import type { Period } from "../catalog/table.ts";
import { type Comparison, comparisonsOf, isConstant, withoutCasts } from "./conditions.ts";
import { outputs } from "./estimate.ts";
import { columnNamed, getsNulls } from "./lineage.ts";
import { coarsened, derivationOf, isShorter } from "./periods.ts";
import { isTableScan } from "./scan.ts";

export interface Slice {
  /** `day=3`, `day >= start`. */
  readonly text: string;
  /** The values that select it, as they would stand in a path. They may hold placeholders. */
  readonly values: readonly string[];
  /** It has one value. */
  readonly single: boolean;
  /** It differs from run to run: it comes from a parameter, or from the clock. */
  readonly varies: boolean;
  /** It is everything up to some value, as a rebuild for a given day is. */
  readonly upTo?: boolean;
  /** The job writes the value onto its rows, and does not pick them by it. */
  readonly isStamp?: boolean;
  /** Its bounds fall between two such periods, and need not fall between two longer ones. */
  readonly grain?: Period;
  /** Each of its values stands for this period, of which the frame holds only a part: one day of a month. */
  readonly partOf?: Period | undefined;
  readonly origin: Origin | undefined;
}

/** The slice of a column that is the year, month or day of a sliced column. */
export function coarsenedSlice(slice: Slice | undefined, period: Period | undefined): Slice | undefined {
  return slice && isShorter(slice.grain, period) ? { ...slice, partOf: period } : slice;
}

/** The label of the frame that `foreachBatch` gets, when it holds only the stream's new rows. */
export const MICRO_BATCH = "micro-batch";

const knownSlices = perPlan(() => new Map<number, Slice | undefined>());

export function sliceOf(plan: LogicalPlan, column: Attribute): Slice | undefined {
  const known = knownSlices(plan);
  if (!known.has(column.id)) known.set(column.id, traceSlice(plan, column));
  return known.get(column.id);
}

function traceSlice(plan: LogicalPlan, column: Attribute): Slice | undefined {
  switch (plan.kind) {
    case "relation": {
      const paths = isTableScan(plan.source) ? plan.source.paths : [];
      const values = paths.map((path) => valueInPath(path, column.name));
      if (values.length === 0 || !values.every((value) => value !== undefined)) return undefined;
      const comparison = { column, operator: "in", operands: values.map((value) => literal(value)) } as const;
      return { ...sliceFor(comparison, plan.origin), grain: grainOf(comparison) };
    }
    case "project":
    case "aggregate": {
      const definition = withId(plan.list, column.id);
      const value = definition?.kind === "alias" ? definition.children[0] : column;
      const bare = withoutCasts(value);
      // An insert fills in null for a column that the frame lacks.
      if (bare.kind === "literal" && bare.value === null) return undefined;
      if (isConstant(value))
        return { ...sliceFor({ column, operator: "in", operands: [bare] }, plan.origin), isStamp: true };
      const derived = coarsened(value);
      return derived && coarsenedSlice(sliceOf(plan.children[0], derived.source), derived.period);
    }
    case "filter": {
      const derived = derivationOf(plan, column);
      const ofSource = derived ? slicesBy(plan, derived.source) : [];
      const all = [
        ...slicesBy(plan, column),
        ...ofSource.flatMap((slice) => coarsenedSlice(slice, derived?.period) ?? []),
        ...[sliceOf(plan.children[0], column) ?? []].flat(),
      ];
      const bounded = all.filter(({ upTo }) => !upTo);
      const best = all.find(({ single }) => single) ?? bounded.find(({ varies }) => varies) ?? bounded[0] ?? all[0];
      const partial = bounded.find(({ partOf }) => partOf);
      return best && { ...(partial ?? best), values: all.flatMap(({ values }) => values) };
    }
    case "union": {
      const at = placeOfId(plan.output, column.id);
      const slices = slicesIn(plan.children, (child) => child.output[at] ?? columnNamed(child, column.name));
      return assemblesPieces(slices, plan.children) ? undefined : sliceOfAll(slices);
    }
    case "opaque":
      return sliceOfOpaque(plan, column);
    case "join":
      return sliceOfJoin(plan, column);
    case "setOperation":
    case "alias":
    case "hint":
    case "window":
    case "deduplicate":
    case "sort":
    case "limit":
    case "sample":
    case "repartition":
    case "generate":
      return outputs(plan.children[0], column) ? sliceOf(plan.children[0], column) : undefined;
    default:
      return undefined;
  }
}

/** What the parts of one filter's condition make of a column. */
function slicesBy({ condition, origin }: Filter, column: Attribute): Slice[] {
  const own = comparisonsOf(condition).filter((comparison) => comparison.column.id === column.id);
  return [
    ...own.map((comparison) => ({ ...sliceFor(comparison, origin), grain: grainOf(comparison) ?? grainOfRange(own) })),
    ...conjuncts(condition).flatMap((part) => periodOf(part, column, origin) ?? prefixOf(part, column, origin) ?? []),
  ];
}

/** The value that a path gives a partition column, as `sales/day=3` does. */
function valueInPath(path: string, column: string): string | undefined {
  const pairs = splitDataset(path).below.map((folder) => folder.split(/=(.*)/s));
  const [, value] = pairs.find(([name = ""]) => sameName(name, column)) ?? [];
  return value === undefined || isGlob(value) ? undefined : value;
}

/** Two fixed bounds within one day cut it at the hour, and two within one month cut that at the day. */
function grainOfRange(comparisons: readonly Comparison[]): Period | undefined {
  const [from = "", to = ""] = [">", "<"].map(
    (sign) => comparisons.find(({ operator }) => operator.startsWith(sign))?.operands.flatMap(literalsIn)[0],
  );
  if (!/^\d{4}-\d\d-\d\d/.test(from) || !to.startsWith(from.slice(0, 7))) return undefined;
  if (to.startsWith(from.slice(0, 10)) && /[ T](?:[01]\d|2[0-2]):/.test(to)) return "hour";
  return Number(from.slice(8, 10)) > 1 || Number(to.slice(8, 10)) < 28 ? "day" : undefined;
}

/** The slice of `day LIKE '2024-03%'`, or of `startswith`. */
function prefixOf(condition: Expression, column: Attribute, origin: Origin | undefined): Slice | undefined {
  const [subject, pattern] = condition.children.map(withoutCasts);
  if (condition.kind !== "call" || !/^(?:like|startswith)$/i.test(condition.name)) return undefined;
  if (subject?.kind !== "attribute" || subject.id !== column.id || pattern?.kind !== "literal") return undefined;
  const start = String(pattern.value).replace(/%$/, "");
  const text = `${display(column.name)} starting with ${display(start)}`;
  return /^%|^$/.test(start) ? undefined : { text, values: [start], single: false, varies: varies(pattern), origin };
}

/** A column that holds one date for each month, as a snapshot's does. */
const MONTHLY = /month|period|quarter|snapshot|as_?of/i;

/** The point at which the last run of an incremental job stopped. */
const WATERMARK =
  /watermark|\bh?wm\b|last_?(?:run|load|processed|updated|ts|time)|max_?(?:ts|time|date)|(?:first|collect)\(\)/i;

/** Single days are cut at a day, and so is a window that starts some days before today, or where the last run ended. */
function grainOf({ column, operator, operands }: Comparison): Period | undefined {
  if (operator !== "in") {
    const resumes = (from: Expression): boolean =>
      varies(from) && WATERMARK.test(display(expressionText(from))) && isInnerDay(from) && !MONTHLY.test(column.name);
    return (
      operands.map(grainBeforeNow).find(Boolean) ?? (operator[0] === ">" && operands.some(resumes) ? "day" : undefined)
    );
  }
  return operands.length <= 7 && operands.every(isInnerDay) && !operands.some(isList) && !MONTHLY.test(column.name)
    ? "day"
    : undefined;
}

/** Whether a value is a day, other than one that may stand for its whole month. */
function isInnerDay(value: Expression): boolean {
  const inner = withoutCasts(value);
  if (inner.kind === "call" && /trunc|last_day|add_months/.test(inner.name)) return false;
  const texts = literalsIn(inner);
  return varies(inner)
    ? !texts.some((text) => text.endsWith("-01") || MONTHLY.test(display(text)))
    : /^\d{4}-?\d\d-?(?:0[2-9]|1\d|2[0-7])$/.test(texts[0] ?? "");
}

/** The grain of `current_date() - 7`, or of `now() - INTERVAL 1 HOUR`, which falls within a day. */
function grainBeforeNow(value: Expression): Period | undefined {
  const [from, span] = value.children.map(withoutCasts);
  const today = from?.kind === "call" && /^(?:current_date|curdate|current_timestamp|now)$/.test(from.name);
  if (!today || value.kind !== "call" || !/^(?:date_sub|date_add|-)$/.test(value.name) || span?.kind !== "literal")
    return undefined;
  return value.name === "-" && !from.name.includes("date") ? "hour" : "day";
}

/** One for each input, or none if any input has none. */
function slicesIn(inputs: readonly LogicalPlan[], columnIn: (input: LogicalPlan) => Attribute | undefined): Slice[] {
  const slices = inputs.map((input) => {
    const column = columnIn(input);
    return column && sliceOf(input, column);
  });
  return slices.every((slice) => slice !== undefined) ? slices : [];
}

/**
 * Whether a union puts a dataset together from pieces, which may be all that there are: each has a stamp of its own, or one
 * frame stands for every item of a list that is not known whole, and so meets itself.
 */
function assemblesPieces(slices: readonly Slice[], parts: readonly LogicalPlan[]): boolean {
  if (!slices.some(({ isStamp, varies }) => isStamp === true || !varies)) return false;
  const [first, ...others] = parts.map(belowSelections);
  return (
    new Set(slices.map(({ values }) => values.join())).size > 1 ||
    others.some((other) => first && sameResult(first, other))
  );
}

function belowSelections(plan: LogicalPlan): LogicalPlan {
  const selects = plan.kind === "project" && plan.list.every(({ kind }) => kind === "attribute");
  return selects ? belowSelections(plan.children[0]) : plan;
}

/** The slice of several inputs together, or of any one of them. Fixed values may add up to all that there are. */
function sliceOfAll(slices: readonly Slice[]): Slice | undefined {
  const [first] = slices;
  const texts = [...new Set(slices.map(({ text }) => text))];
  if (!first || texts.length === 1) return first;
  if (!slices.every((slice) => slice.varies && !slice.upTo)) return undefined;
  const text = texts.length > 2 ? `${first.text} and the like` : texts.join(" or ");
  const values = [...new Set(slices.flatMap((slice) => slice.values))];
  // Another input may hold the rest of the month.
  const partOf = slices.every((slice) => slice.partOf) ? first.partOf : undefined;
  return { ...first, text, values, partOf, single: false };
}

/** Steps that are not modelled, and add no row and no value to those of a slice. */
const KEEP_SLICES = new Set(["fillna", "replace"]);

function sliceOfOpaque(plan: Opaque, column: Attribute): Slice | undefined {
  const {
    label,
    origin,
    alternatives,
    narrow,
    children: [input],
  } = plan;
  if (label === MICRO_BATCH)
    return { text: "one batch of the stream", values: [], single: false, varies: true, grain: "hour", origin };
  if (plan.from) return sliceOfAll(slicesIn([plan.from], (saved) => columnNamed(saved, column.name)));
  if (alternatives) return sliceOfAll(slicesIn(alternatives, (branch) => columnNamed(branch, column.name)));
  return input && (narrow || KEEP_SLICES.has(label)) && outputs(input, column) ? sliceOf(input, column) : undefined;
}

function sliceOfJoin(join: Join, column: Attribute): Slice | undefined {
  const {
    type,
    condition,
    children: [left, right],
  } = join;
  const [own, other] = outputs(left, column) ? [left, right] : [right, left];
  const slice = outputs(own, column) ? sliceOf(own, column) : undefined;
  // A fixed value and null may be all the values that there are.
  if (slice) return getsNulls(join, own === left ? 0 : 1) && !slice.varies ? undefined : slice;
  if (type !== "Inner" && type !== "LeftSemi") return undefined;
  // Only the rows whose key the other side has are left.
  const partner = conjuncts(condition)
    .map((part) => operands(part, "=")?.map(withoutCasts) ?? [])
    .find((sides) => sides.some((side) => side.kind === "attribute" && side.id === column.id))
    ?.find((side) => side.kind === "attribute" && side.id !== column.id && outputs(other, side));
  const matched = partner?.kind === "attribute" ? sliceOf(other, partner) : undefined;
  // One day picks its month, of which this side then gives every row.
  return matched?.varies ? { ...matched, grain: matched.partOf ?? matched.grain, partOf: undefined } : undefined;
}

/** The slice of a condition such as `year(day) = 2024`. */
function periodOf(condition: Expression, column: Attribute, origin: Origin | undefined): Slice | undefined {
  if (condition.kind !== "call" || condition.name !== "=") return undefined;
  const period = condition.children.map(withoutCasts).find((side) => side.kind === "call" && !isConstant(side));
  const value = condition.children.find(isConstant);
  const derived = period && coarsened(period);
  if (!period || !value || derived?.source.id !== column.id) return undefined;
  const text = display(`${expressionText(period)}=${expressionText(withoutCasts(value))}`);
  return { text, values: literalsIn(value), single: false, varies: varies(value), grain: derived.period, origin };
}

function isList(operand: Expression): boolean {
  return operand.kind === "literal" && standsForMany(operand.value);
}

function literalsIn(expression: Expression): string[] {
  return expression.kind === "literal" ? [String(expression.value)] : expression.children.flatMap(literalsIn);
}

function varies(expression: Expression): boolean {
  if (expression.kind === "literal") return typeof expression.value === "string" && isSymbolic(expression.value);
  return expression.children.length === 0 || expression.kind === "subquery" || expression.children.some(varies);
}

function sliceFor({ column, operator, operands }: Comparison, origin: Origin | undefined): Slice {
  const name = display(column.name);
  const texts = operands.map((operand) => display(expressionText(operand)));
  const single = operator === "in" && operands.length === 1 && !operands.some(isList);
  const list = texts.length > 4 ? `${texts.slice(0, 3).join(", ")}, ...` : texts.join(", ");
  const text = single ? `${name}=${list}` : operator === "in" ? `${name} in (${list})` : `${name} ${operator} ${list}`;
  const upTo = operator === "<" || operator === "<=";
  return { text, values: operands.flatMap(literalsIn), single, varies: operands.some(varies), upTo, origin };
}
