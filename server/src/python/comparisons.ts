import { isSymbolic } from "../base/symbolic.ts";
import { Instance, PyClass } from "./classes.ts";
import { lookUpKey } from "./container-methods.ts";
import { PyPath } from "./paths.ts";
import { isBasicType } from "./reflection.ts";
import { type Bool, isSequence, type Num, type Value } from "./values.ts";

// Each of these gives `undefined` when the source does not decide it.

export function truthOf(value: Value): boolean | undefined {
  switch (value.kind) {
    case "none":
      return false;
    case "bool":
    case "int":
    case "float":
      return Boolean(value.value);
    case "str":
      return /^(?:\uFDD0[^\uFDD2]*\uFDD2)+$/.test(value.value) ? undefined : value.value !== "";
    case "list":
    case "tuple":
    case "set": {
      const { values, rest } = value.items.get();
      return value.standsFor === "iterator" || values.length > 0 || (rest ? undefined : false);
    }
    case "dict": {
      const { pairs, open } = value.entries.get();
      return open ? undefined : pairs.size > 0;
    }
    case "unknown":
      return undefined;
    case "handle":
      return value.mayBeNone ? undefined : true;
    default:
      if (value instanceof Instance) return value.mayBeNone || value.class.decidesTruth ? undefined : true;
      return value.call || (value.mayBeNone === false && !value.iterate) ? true : undefined;
  }
}

const isNumber = (value: Value): value is Num | Bool =>
  value.kind === "int" || value.kind === "float" || value.kind === "bool";

export function equals(a: Value, b: Value, depth = 0): boolean | undefined {
  if (a.kind === "unknown" || b.kind === "unknown") return undefined;
  if (a === b) return true;
  if (isNumber(a) && isNumber(b)) return Number(a.value) === Number(b.value);
  if (a.kind === "str" && b.kind === "str") {
    return a.value === b.value || (isSymbolic(a.value) || isSymbolic(b.value) ? undefined : false);
  }
  if (isSequence(a) && isSequence(b) && (a.standsFor ?? b.standsFor)) return undefined;
  if (isSequence(a) && isSequence(b) && a.kind === b.kind) {
    const [left, right] = [a.items.get(), b.items.get()];
    if (left.rest || right.rest || a.kind === "set" || depth > 1) return undefined;
    return (
      left.values.length === right.values.length &&
      every(left.values.map((value, i) => equals(value, right.values[i]!, depth + 1)))
    );
  }
  if (a.kind === "none" || b.kind === "none") {
    const other = a.kind === "none" ? b : a;
    if (other.kind === "handle") return other.mayBeNone ? undefined : false;
    if (other.kind === "object") return other.mayBeNone === false ? false : undefined;
  }
  if (a.kind === "object" && b.kind === "object" && a.hash !== undefined && b.hash !== undefined)
    return a.hash === b.hash;
  const isSingleton = (value: Value) =>
    value instanceof PyClass || isBasicType(value) || (value instanceof Instance && value.isEnumMember);
  if (isSingleton(a) && isSingleton(b)) return false;
  const isOpaque = ({ kind }: Value) => kind === "object" || kind === "handle";
  return isOpaque(a) || isOpaque(b) || (a.kind === "dict" && b.kind === "dict") ? undefined : false;
}

/** `0 is False` does not hold, and two equal lists may be one or two. */
function isIdentical(a: Value, b: Value): boolean | undefined {
  if (isNumber(a) && isNumber(b) && a.kind !== b.kind) return false;
  const areEqual = equals(a, b);
  return areEqual && a !== b && isSequence(a) ? undefined : areEqual;
}

export function contains(container: Value, item: Value): boolean | undefined {
  if (container.kind === "dict") {
    const found = lookUpKey(container.entries.get(), item);
    return found === undefined ? undefined : found !== null;
  }
  if (container.kind === "str" && item.kind === "str") {
    return isSymbolic(container.value) || isSymbolic(item.value) ? undefined : container.value.includes(item.value);
  }
  if (!isSequence(container)) return undefined;
  const { values, rest } = container.items.get();
  const found = some(values.map((value) => equals(value, item)));
  return found || (rest ? undefined : found);
}

export function every(truths: readonly (boolean | undefined)[]): boolean | undefined {
  return truths.includes(false) ? false : truths.includes(undefined) ? undefined : true;
}

export function some(truths: readonly (boolean | undefined)[]): boolean | undefined {
  return truths.includes(true) ? true : truths.includes(undefined) ? undefined : false;
}

export function not(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth;
}

export function compare(operator: string, a: Value, b: Value): boolean | undefined {
  if (operator === "==") return equals(a, b);
  if (operator === "!=") return not(equals(a, b));
  if (operator === "is") return isIdentical(a, b);
  if (operator === "is not") return not(isIdentical(a, b));
  if (operator === "in") return contains(b, a);
  if (operator === "not in") return not(contains(b, a));
  const sign = order(a, b);
  if (sign === undefined) return undefined;
  return sign === 0 ? operator.endsWith("=") : sign < 0 === operator.startsWith("<");
}

/** Negative if `a` sorts before `b`, and 0 if they are level. */
export function order(a: Value, b: Value, nested = false): number | undefined {
  if (a instanceof PyPath && b instanceof PyPath) return order(a.text(), b.text());
  const areText = a.kind === "str" && b.kind === "str" && !isSymbolic(a.value) && !isSymbolic(b.value);
  if (areText || (isNumber(a) && isNumber(b))) return a.value < b.value ? -1 : Number(a.value > b.value);
  if (nested || !isSequence(a) || a.kind !== b.kind || a.kind === "set") return undefined;
  const [left, right] = [a.items.get(), b.items.get()];
  if (left.rest || right.rest) return undefined;
  for (const [i, value] of left.values.slice(0, right.values.length).entries()) {
    const sign = order(value, right.values[i]!, true);
    if (sign !== 0) return sign;
  }
  return left.values.length - right.values.length;
}
