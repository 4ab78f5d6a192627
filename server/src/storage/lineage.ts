import { foldName } from "../base/symbolic.ts";
import type { Attribute, Expression } from "../catalyst/expressions/expression.ts";
import type { LogicalPlan } from "../catalyst/logical/plan.ts";
import { outputs } from "./estimate.ts";
import { findNamed } from "./table.ts";

/** What a column is, through any renames: the expression that computes it, or the column of an input. */
export function definitionOf(plan: LogicalPlan, column: Attribute): Expression {
  if (plan.kind === "project" || plan.kind === "aggregate" || plan.kind === "window") {
    const item = plan.list.find(({ id }) => id === column.id);
    const value = item?.kind === "alias" ? item.children[0] : column;
    return value.kind === "attribute" ? definitionOf(plan.children[0], value) : value;
  }
  const child = plan.kind === "union" ? undefined : plan.children.find((candidate) => outputs(candidate, column));
  return child ? definitionOf(child, column) : column;
}

/** The column of a plan's output with this name, also among the unnamed rest of an open schema. */
export function columnNamed(plan: LogicalPlan, name: string): Attribute | undefined {
  const named = findNamed(plan.output, name);
  if (named) return named;
  const open = plan.output.filter(({ rest }) => rest && !rest.has(foldName(name)));
  return (open.find(({ schema }) => schema?.hasSeen(name)) ?? open[0])?.schema?.column(name);
}
