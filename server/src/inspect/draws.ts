// Columns of generated ids or random draws, and what a plan does with them.

import { remember } from "../base/collections.ts";
import type { Origin } from "../base/span.ts";
import { words } from "../base/words.ts";
import { hasScalarUdf, isDeterministic } from "../catalyst/expressions/properties.ts";
import { collect, conjuncts, contains, isCall, operands, references } from "../catalyst/expressions/traversal.ts";
import { hasKind, kindBits } from "../catalyst/logical/make.ts";
import { perPlan } from "../catalyst/logical/memo.ts";
import type { Call, Expression } from "../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import { comparisonsOf } from "../tables/estimates/conditions.ts";
import { searchFor } from "./search.ts";

/** The functions whose result goes by a row's partition and its place there. */
const DRAWING = words("monotonically_increasing_id rand randn uuid randstr uniform");
const SHUFFLING = kindBits("join", "aggregate", "deduplicate", "window", "sort", "repartition", "setOperation");

export interface Draw {
  /** The same in every copy of the step. */
  readonly key: object;
  readonly name: string;
  readonly call: string;
  /** Python draws it in a UDF, so it is new each time, wherever the row lies. */
  readonly isAlwaysNew: boolean;
}

/** A step that draws values. */
export interface Draws {
  readonly origin: Origin;
  readonly input: LogicalPlan;
  readonly columns: readonly (Draw & { readonly id: number })[];
}

const keys = new WeakMap<Origin, Map<string, object>>();

const ownDraws = perPlan((node): Draws | false => {
  if (node.kind !== "project" || !node.origin) return false;
  const { origin, list } = node;
  const columns = list.flatMap((item) => {
    if (item.kind !== "alias" || isFixed(item)) return [];
    const udf = collect(item, (part) => part.kind === "udf").find(({ draws }) => draws);
    const [drawing] = collect(item, (part): part is Call => part.kind === "call" && DRAWING.has(part.name));
    const call = udf?.draws ?? ((node.kinds & SHUFFLING) === 0 ? undefined : drawing?.name);
    if (!call) return [];
    const named = remember(keys, origin, () => new Map<string, object>());
    const { id, name } = item;
    return { key: remember(named, name, () => ({})), id, name, call, isAlwaysNew: udf !== undefined };
  });
  return columns.length > 0 && { origin, input: node.children[0], columns };
});

const isFixed = (item: Expression): boolean =>
  item.kind === "attribute" || (isDeterministic(item) && !hasScalarUdf(item));

export const drawsIn = searchFor((node) => node.kind === "project" && !node.list.every(isFixed) && ownDraws(node));

/** By column id, the draw that a column is or is computed from, row by row. */
const carriedBy = perPlan((plan): ReadonlyMap<number, object> => {
  const carried = new Map<number, object>();
  if (drawsIn(plan).length === 0) return carried;
  const below = new Map(plan.children.flatMap((child) => [...carriedBy(child)]));
  const own = ownDraws(plan);
  for (const { id, key } of own ? own.columns : []) below.set(id, key);
  // Rows that are numbered as they lie get the same numbers each time only after a sort.
  if (plan.kind === "window" && plan.orderBy[0] && !hasKind(plan, "sort")) {
    const key = drawIn(plan.orderBy[0], below);
    for (const item of plan.list)
      if (key && contains(item, (part) => isCall(part, "row_number"))) below.set(item.id, key);
  }
  const isListed = plan.kind === "project" || plan.kind === "aggregate";
  for (const item of isListed ? plan.list : (plan.kind === "write" ? plan.children[0] : plan).output) {
    const isRowByRow = item.kind === "alias" && !contains(item, ({ kind }) => kind === "aggregate");
    const key = below.get(item.id) ?? (isRowByRow ? drawIn(item, below) : undefined);
    if (key) carried.set(item.id, key);
  }
  return carried;
});

function drawIn(value: Expression, carried: ReadonlyMap<number, object>): object | undefined {
  return references(value).flatMap(({ id }) => carried.get(id) ?? [])[0];
}

export interface DrawUse {
  /** The plan gives it. */
  isOutput?: boolean;
  /** A join whose sides each compute it, and are matched on it. */
  join?: Origin | undefined;
  /** The filters that keep the rows above some value of it, or below. */
  filters?: { readonly origin: Origin | undefined; readonly isUpper: boolean }[];
}

const comparersIn = searchFor(
  (node) => (node.kind === "join" || node.kind === "filter") && drawsIn(node).length > 0 && node,
);

/** By the key of each draw. */
export const usesOfDraws = perPlan((plan): ReadonlyMap<object, DrawUse> => {
  const uses = new Map<object, DrawUse>();
  const useOf = (key: object): DrawUse => remember(uses, key, () => ({}));
  for (const key of carriedBy(plan).values()) useOf(key).isOutput = true;
  for (const node of comparersIn(plan)) {
    const carried = new Map(node.children.flatMap((child) => [...carriedBy(child)]));
    if (node.kind === "filter") {
      for (const { column, operator } of comparisonsOf(node.condition)) {
        const key = operator !== "in" && carried.get(column.id);
        if (key) (useOf(key).filters ??= []).push({ origin: node.origin, isUpper: operator.startsWith(">") });
      }
      continue;
    }
    for (const part of conjuncts(node.condition)) {
      const [left, right] = operands(part, "=")?.map((side) => drawIn(side, carried)) ?? [];
      if (left && left === right) useOf(left).join = node.origin;
    }
  }
  return uses;
});
