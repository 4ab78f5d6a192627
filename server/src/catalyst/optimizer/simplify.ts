// Constant folding and the other rewrites of single expressions.
import { display, placeholder } from "../../base/symbolic.ts";
import { numericRank } from "../analyzer/coercion.ts";
import { call, FALSE, literal, predicate, TRUE } from "../expressions/build.ts";
import { addDays, evaluate } from "../expressions/evaluate.ts";
import type { Call, Cast, Expression, Literal } from "../expressions/expression.ts";
import { expressionText } from "../expressions/print.ts";
import {
  isDeterministic,
  isFoldable,
  isKnownLiteral,
  isLiteral,
  isNullable,
  propagatesNull,
} from "../expressions/properties.ts";
import {
  isCall,
  mapChildren,
  operands,
  replace,
  same,
  semanticKey,
  unique,
  withChildren,
} from "../expressions/traversal.ts";
import { make } from "../logical/make.ts";
import { mapExpressions } from "../logical/traversal.ts";
import { INT, isIntegral, sameType, type DataType } from "../types.ts";
import { propagateEqualities } from "./constants.ts";
import { up } from "./rule.ts";
import { nullAsFalse, pushIntoBranches, simplifyLogic } from "./simplify-logic.ts";

const MIRRORED = new Map([
  ["=", "="],
  ["<=>", "<=>"],
  ["<", ">"],
  ["<=", ">="],
  [">", "<"],
  [">=", "<="],
]);
const INTEGER_BITS = new Map([
  ["tinyint", 8],
  ["smallint", 16],
  ["int", 32],
  ["bigint", 64],
]);
/** Spark turns a longer list into a set, which prints differently. */
const LONGEST_IN_LIST = 10;

/** A constant that we cannot compute is still a constant, named after its expression. */
function folded(node: Expression): Literal {
  const value = evaluate(node);
  if (value !== undefined) return literal(value, node.type);
  const [only] = node.children;
  if (node.kind === "cast" && only?.kind === "literal" && !isKnownLiteral(only))
    return literal((only as Literal).value, node.type);
  return literal(
    placeholder(display(expressionText(node)), semanticKey(node).replace(/[\uFDD0-\uFDD2]/g, "")),
    node.type,
  );
}

const widens = (node: Expression): node is Cast =>
  node.kind === "cast" &&
  isIntegral(node.children[0].type) &&
  numericRank(node.type) > numericRank(node.children[0].type) &&
  node.type.name !== "float";

function fits(value: number, type: DataType): boolean {
  return Number.isInteger(value) && Math.abs(value) < 2 ** ((INTEGER_BITS.get(type.name) ?? 0) - 1) - 1;
}

/** `cast(ts as date) = day` is a range of `ts`. */
function asTimeRange(name: string, left: Expression, right: Expression): Expression | undefined {
  const [time] = left.children;
  if (left.kind !== "cast" || left.type.name !== "date" || !time?.type.name.startsWith("timestamp")) return undefined;
  const day = isKnownLiteral(right) && typeof right.value === "string" ? right.value : "";
  const next = addDays(day, 1);
  if (next === undefined || name === "<=>") return undefined;
  const test = (operator: string, date: string): Expression =>
    predicate(operator, time, literal(`${date} 00:00:00`, time.type));
  if (name === "=") return predicate("and", test(">=", day), test("<", next));
  return test(name.startsWith(">") ? ">=" : "<", name === ">" || name === "<=" ? next : day);
}

/** `cast(n as bigint) > 5` is `n > 5`, which a scan can test. */
function unwrapCast(name: string, left: Expression, right: Expression): Expression | undefined {
  if (!widens(left) || right.kind !== "literal" || typeof right.value !== "number") return undefined;
  const [column] = left.children;
  if (column.type.name === "bigint") return undefined;
  if (fits(right.value, column.type)) return predicate(name, column, literal(right.value, column.type));
  const whole = Math.floor(right.value);
  if (name === "=" || name === "<=>" || !fits(whole, column.type)) return undefined;
  return predicate(name.startsWith(">") ? ">" : "<=", column, literal(whole, column.type));
}

function simplifyComparison({ name }: Call, a: Expression, b: Expression): Expression | undefined {
  if (name === "<=>" && (isLiteral(a, null) || isLiteral(b, null)))
    return predicate("isnull", isLiteral(a, null) ? b : a);
  if (same(a, b) && isDeterministic(a) && (name === "<=>" || !isNullable(a)))
    return name === "<" || name === ">" ? FALSE : TRUE;
  if (name === "=" || (name === "<=>" && !isNullable(a) && !isNullable(b))) {
    const [flag, other] = a.kind === "literal" ? [a, b] : [b, a];
    if (other.type.name === "boolean" && (isLiteral(flag, true) || isLiteral(flag, false)))
      return isLiteral(flag, true) ? other : predicate("not", other);
  }
  const mirrored = unwrapCast(MIRRORED.get(name) ?? name, b, a);
  const [column, bound] = mirrored?.children ?? [];
  return mirrored?.kind === "call" && column && bound
    ? predicate(MIRRORED.get(mirrored.name) ?? name, bound, column)
    : (unwrapCast(name, a, b) ?? asTimeRange(name, a, b));
}

function simplifyIn(value: Expression, options: readonly Expression[]): Expression | undefined {
  if (options.length === 0) return FALSE;
  if (!options.every(({ kind }) => kind === "literal")) return undefined;
  const distinct = unique(options);
  const [first] = distinct;
  // One unknown option may be a whole list.
  if (distinct.length === 1 && isKnownLiteral(first)) return predicate("=", value, first);
  if (
    widens(value) &&
    distinct.every(
      (option) =>
        option.kind === "literal" && typeof option.value === "number" && fits(option.value, value.children[0].type),
    )
  ) {
    return predicate(
      "in",
      value.children[0],
      ...distinct.map((option) => literal(evaluate(option) ?? null, value.children[0].type)),
    );
  }
  if (distinct.length > LONGEST_IN_LIST) return predicate("inset", value, ...distinct);
  return distinct.length < options.length ? predicate("in", value, ...distinct) : undefined;
}

function simplifyLike(text: Expression, pattern: Expression): Expression | undefined {
  const given = isKnownLiteral(pattern) ? String(pattern.value) : "";
  const [, start, end] = /^([^%_\\]+)%([^%_\\]+)$/.exec(given) ?? [];
  if (start && end) {
    const ends = predicate(
      "and",
      predicate("startswith", text, literal(start)),
      predicate("endswith", text, literal(end)),
    );
    return predicate("and", predicate(">=", call("length", [text], INT), literal(start.length + end.length)), ends);
  }
  const [, before, plain, after] = /^(%?)([^%_\\]+)(%?)$/.exec(given) ?? [];
  if (plain === undefined) return undefined;
  return predicate(before ? (after ? "contains" : "endswith") : after ? "startswith" : "=", text, literal(plain));
}

/** `(a + 1) + 2` is `a + 3`. */
function gatherConstants(node: Call, a: Expression, b: Expression): Expression | undefined {
  const [inner, constant] = operands(a, node.name) ?? [];
  if (!inner || constant?.kind !== "literal" || b.kind !== "literal" || !isIntegral(node.type)) return undefined;
  return withChildren(node, [inner, call(node.name, [constant, b], node.type)]);
}

function simplifyCall(node: Call): Expression | undefined {
  const { name, children } = node;
  const [a, b] = children;
  if (a === undefined) return undefined;
  if ((name === "isnull" || name === "isnotnull") && !isNullable(a)) return literal(name === "isnotnull");
  if (name === "in") return simplifyIn(a, children.slice(1));
  if (name === "coalesce") {
    const candidates = children.filter((child) => !isLiteral(child, null));
    const end = candidates.findIndex((child) => !isNullable(child));
    const kept = end < 0 ? candidates : candidates.slice(0, end + 1);
    return kept.length === 1
      ? kept[0]
      : kept.length > 0 && kept.length < children.length
        ? withChildren(node, kept)
        : undefined;
  }
  if (b === undefined) return simplifyLogic(node);
  if (MIRRORED.has(name)) return simplifyComparison(node, a, b);
  if (name === "like") return simplifyLike(a, b);
  if (name === "+" || name === "*") return gatherConstants(node, a, b);
  if (name === "getfield" && isCall(a, "named_struct"))
    return a.children.find((_, i) => i % 2 === 1 && same(a.children[i - 1] ?? a, b));
  if (name === "concat" && children.some((child) => isCall(child, name)))
    return withChildren(
      node,
      children.flatMap((child) => (isCall(child, name) ? child.children : [child])),
    );
  return simplifyLogic(node);
}

function simplifyNode(node: Expression): Expression | undefined {
  if (node.kind === "aggregate") {
    const countsRows =
      node.name === "count" &&
      !node.distinct &&
      !node.filtered &&
      !isLiteral(node.children[0], 1) &&
      !node.children.some(isNullable);
    return countsRows ? withChildren(node, [literal(1)]) : undefined;
  }
  if (node.kind !== "call" && node.kind !== "cast") return undefined;
  if (node.children.every(({ kind }) => kind === "literal") && isFoldable(node)) return folded(node);
  if (propagatesNull(node) && node.children.some((child) => isLiteral(child, null))) return literal(null, node.type);
  if (node.kind === "call") return simplifyCall(node) ?? pushIntoBranches(node);
  const [child] = node.children;
  if (sameType(child.type, node.type)) return child;
  return widens(child) && numericRank(node.type) >= numericRank(child.type)
    ? withChildren(node, child.children)
    : pushIntoBranches(node);
}

export function simplify(expression: Expression): Expression {
  if (expression.simplified || expression.kind === "attribute") return expression;
  const node = mapChildren(expression, simplify);
  const simpler = simplifyNode(node);
  const result = simpler ? simplify(simpler) : node;
  if (result.kind !== "attribute") result.simplified = true;
  return result;
}

export const simplifyExpressions = up(
  ["project", "filter", "join", "aggregate", "window", "windowGroupLimit", "sort", "repartition", "generate", "expand"],
  (original, settings) => {
    const node = mapExpressions(original, simplify);
    if ((node.kind !== "filter" && node.kind !== "join") || node.condition === undefined) return node;
    let condition = node.kind === "filter" ? propagateEqualities(node.condition, settings) : node.condition;
    if (settings.has("unwrapsCastInNullTest")) condition = replace(condition, withoutWidening);
    condition = simplify(nullAsFalse(condition));
    return condition === node.condition ? node : make({ ...node, condition });
  },
  { remembers: true },
);

function withoutWidening(test: Expression): Expression | undefined {
  const [tested] = test.children;
  return tested && isCall(test, "isnotnull") && widens(tested) ? withChildren(test, tested.children) : undefined;
}
