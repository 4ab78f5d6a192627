// Whether two plans, from two versions of the code, give the same rows.

import { remember } from "../../base/collections.ts";
import { display } from "../../base/symbolic.ts";
import { isOpen } from "../../catalyst/expressions/open-schema.ts";
import { isDeterministic } from "../../catalyst/expressions/properties.ts";
import { contains, keyWith } from "../../catalyst/expressions/traversal.ts";
import { expressionsOf } from "../../catalyst/logical/make.ts";
import type { AggregateCall, Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { isIntegral } from "../../catalyst/types.ts";

/** Operators whose rows depend on the order or the partitions of their input, or may. */
const ORDERED = new Set(["limit", "offset", "sample", "window", "pythonMap", "opaque", "local"]);
const ORDERLESS_AGGREGATES = new Set(["count", "count_if", "min", "max", "bool_and", "bool_or"]);
/** What a node knows of its own tree. */
const BOOKKEEPING = new Set(["size", "depth", "kinds", "inert"]);

/** A sum of floating numbers depends on the order in which they are added. */
function ignoresOrder({ name, children: [input] }: AggregateCall): boolean {
  const isExact = input !== undefined && (isIntegral(input.type) || input.type.name === "decimal");
  return ORDERLESS_AGGREGATES.has(name) || (name === "sum" && isExact);
}

function dependsOnOrder(node: LogicalPlan): boolean {
  if (node.kind === "deduplicate")
    return (
      node.keys.length < node.output.length ||
      (isOpen(node.output) && !node.keys.some((key) => key.kind === "attribute" && key.rest))
    );
  const isOrdered = (part: Expression): boolean =>
    part.kind === "aggregate" ? !ignoresOrder(part) : part.kind === "opaque" || part.kind === "udf";
  return (
    ORDERED.has(node.kind) ||
    expressionsOf(node).some((expression) => !isDeterministic(expression) || contains(expression, isOrdered))
  );
}

function inputsOf(node: LogicalPlan): readonly LogicalPlan[] {
  if (node.kind === "local" && node.from) return [node.from];
  return node.kind === "opaque" ? [...node.children, ...(node.alternatives ?? [])] : node.children;
}

/** Numbers plans, so that equal ones get one number whatever their column ids and their places in the source. */
export class PlanNumbers {
  readonly #numbers = new Map<string, number>();
  readonly #shapes = new Map<LogicalPlan, number>();
  readonly #rows = new Map<LogicalPlan, number>();

  /** Equal for plans with the same operators. */
  shape(plan: LogicalPlan): number {
    return remember(this.#shapes, plan, () => this.#number(plan, (input) => this.shape(input)));
  }

  /** Also equal for plans that differ in repartitions and hints, where nothing above those can tell. */
  rows(plan: LogicalPlan): number {
    return remember(this.#rows, plan, () => {
      if (plan.kind === "repartition" || plan.kind === "hint") return this.rows(plan.children[0]);
      return dependsOnOrder(plan) ? this.shape(plan) : this.#number(plan, (input) => this.rows(input));
    });
  }

  #number(node: LogicalPlan, numberOf: (input: LogicalPlan) => number): number {
    const keyOf = (expression: Expression): string => {
      if (expression.kind === "attribute") return expression.name;
      if (expression.kind === "udf") return keyWith({ ...expression, definition: undefined }, keyOf);
      return keyWith(
        expression.kind === "subquery" ? { ...expression, id: numberOf(expression.plan) } : expression,
        keyOf,
      );
    };
    const text = JSON.stringify([
      Object.entries(node).filter(
        ([name, value]) => typeof value !== "object" && value !== undefined && !BOOKKEEPING.has(name),
      ),
      node.kind === "relation" && node.source.label,
      node.kind === "join" && node.hints.map((hint) => hint?.strategy),
      node.output.map(({ name }) => name),
      expressionsOf(node).map(keyOf),
      inputsOf(node).map(numberOf),
    ]);
    return remember(this.#numbers, display(text), () => this.#numbers.size);
  }
}
