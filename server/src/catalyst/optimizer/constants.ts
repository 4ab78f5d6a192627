// A column that is a constant is replaced by that constant in the operators above.
import type { Expression } from "../expressions/expression.ts";
import { isFoldable } from "../expressions/properties.ts";
import { substitute } from "../expressions/traversal.ts";
import type { LogicalPlan } from "../logical/plan.ts";
import { mapExpressions } from "../logical/traversal.ts";
import { up } from "./rule.ts";

type Constants = ReadonlyMap<number, Expression>;
const NONE: Constants = new Map();
const PASSING = ["filter", "sample", "limit", "offset", "generate", "window", "repartition", "sort"] as const;
const known = new WeakMap<LogicalPlan, Constants>();

function merged(maps: readonly Constants[]): Constants {
  const filled = maps.filter(({ size }) => size > 0);
  return filled.length <= 1 ? (filled[0] ?? NONE) : new Map(filled.flatMap((map) => [...map]));
}

function find(plan: LogicalPlan): Constants {
  if (plan.kind === "project" || plan.kind === "aggregate") {
    const items = plan.list.filter((item) => item.kind === "alias").filter((item) => isFoldable(item.children[0]));
    return items.length === 0 ? NONE : new Map(items.map(({ id, children }) => [id, children[0]]));
  }
  if (plan.kind !== "join")
    return PASSING.some((kind) => kind === plan.kind) ? merged(plan.children.map(constantsOf)) : NONE;
  // An outer join pads a side with nulls, constants included.
  const padded = [
    plan.type === "RightOuter" || plan.type === "FullOuter",
    plan.type === "LeftOuter" || plan.type === "FullOuter",
  ];
  return merged(plan.children.filter((_, i) => !padded[i]).map(constantsOf));
}

/** The constant columns of a plan, by id. */
export function constantsOf(plan: LogicalPlan): Constants {
  let constants = known.get(plan);
  if (constants === undefined) known.set(plan, (constants = find(plan)));
  return constants;
}

export const foldablePropagation = up(
  [...PASSING, "project", "aggregate", "join"],
  (node) => {
    const constants = merged(node.children.map(constantsOf));
    return constants.size === 0 ? undefined : mapExpressions(node, (expression) => substitute(expression, constants));
  },
  { remembers: true },
);
