// Follows a value down a physical plan, to the scans that it is computed from.

import { foldName, isSymbolic } from "../base/symbolic.ts";
import {
  aliasMap,
  byPlace,
  contains,
  placesOf,
  readsOnly,
  references,
  substitute,
} from "../catalyst/expressions/traversal.ts";
import type { Attribute, Expression } from "../catalyst/trees/expression.ts";
import type { LogicalPlan, Relation } from "../catalyst/trees/logical.ts";
import type { PhysicalPlan } from "../catalyst/trees/physical.ts";
import { unwrapped } from "./search.ts";

/** An operator on the way, and which of its inputs the value comes from. */
export interface Passage {
  readonly node: PhysicalPlan;
  readonly input: number;
}

export interface Trace {
  readonly scan: PhysicalPlan;
  readonly relation: Relation;
  /** The value in terms of the scan's columns. */
  readonly value: Expression;
  /** From the scan upwards. */
  readonly path: readonly Passage[];
}

/** The value in terms of one input of the operator. An inner join's key is also the other side's key. */
function onInput(node: PhysicalPlan, value: Expression, input: number, child: PhysicalPlan): Expression {
  switch (node.kind) {
    case "project":
    case "takeOrdered":
      return substitute(value, aliasMap(node.list));
    case "aggregate":
      return substitute(substitute(value, aliasMap(node.list)), aliasMap(node.keys));
    case "union":
      return byPlace(value, node.output, child.output);
    case "cacheScan":
      return byPlace(value, node.logical.columns, child.output);
    case "join": {
      const [own, other] = input === 0 ? node.keys : node.keys.toReversed();
      return (node.type === "Inner" && own?.[placesOf(other ?? [], value)[0] ?? -1]) || value;
    }
    default:
      return node.logical.kind === "evalPython" ? byPlace(value, node.logical.columns, node.logical.udfs) : value;
  }
}

/** One trace for each scan that gives the value: several under a union or an inner join on it. */
export function traceDown(operator: PhysicalPlan, value: Expression, path: readonly Passage[] = []): Trace[] {
  const node = unwrapped(operator);
  if (references(value).length === 0) return [];
  const children = node.kind === "cacheScan" ? [node.logical.query.root] : node.children;
  if (children.length === 0)
    return node.logical.kind === "relation" ? [{ scan: node, relation: node.logical, value, path }] : [];
  return children.flatMap((child, input) => {
    const below = onInput(node, value, input, child);
    const passes = readsOnly(below, child.output) && !contains(below, ({ kind }) => kind === "aggregate");
    return passes ? traceDown(child, below, [{ node, input }, ...path]) : [];
  });
}

export function isColumnIn(value: Expression | undefined, names: readonly string[]): value is Attribute {
  return value?.kind === "attribute" && names.some((name) => foldName(name) === foldName(value.name));
}

/** Whether the source leaves open which columns these are, so that they may or may not equal others. */
export function isVague(keys: readonly Expression[]): boolean {
  return keys.some((key) =>
    contains(
      key,
      (part) =>
        part.kind === "opaque" ||
        (part.kind === "attribute" && (isSymbolic(part.name) || part.guessed === true || part.rest !== undefined)),
    ),
  );
}

/** A column whose name is out of sight may be the one that any name means. */
export function hasUnnamedColumn({ output }: LogicalPlan): boolean {
  return output.some(({ name }) => isSymbolic(name));
}
