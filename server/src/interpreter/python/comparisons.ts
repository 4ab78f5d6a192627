import { isSymbolic } from "../../base/symbolic.ts";
import { Instance, PyClass } from "./classes.ts";
import { lookUpKey } from "./container-methods.ts";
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
      return values.length > 0 || (rest ? undefined : false);
    }
    case "dict": {
      const { pairs, open } = value.entries.get();
      return open ? undefined : pairs.size > 0;
    }
    case "unknown":
      return undefined;
    default:
      // A variable that holds a frame or an object may also hold `None`, which merging leaves out.
      return value.kind === "object" && value.call ? true : undefined;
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
  if (isSequence(a) && isSequence(b) && a.kind === b.kind) {
    const [left, right] = [a.items.get(), b.items.get()];
    if (left.rest || right.rest || a.kind === "set" || depth > 1) return undefined;
    return (
      left.values.length === right.values.length &&
      every(left.values.map((value, i) => equals(value, right.values[i]!, depth + 1)))
    );
  }
  const isSingleton = (value: Value) => value instanceof PyClass || (value instanceof Instance && value.isEnumMember);
  if (isSingleton(a) && isSingleton(b)) return false;
  const isOpaque = ({ kind }: Value) => kind === "object" || kind === "frame";
  return isOpaque(a) || isOpaque(b) || (a.kind === "dict" && b.kind === "dict") ? undefined : false;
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
  if (operator === "==" || operator === "is") return equals(a, b);
  if (operator === "!=" || operator === "is not") return not(equals(a, b));
  if (operator === "in") return contains(b, a);
  if (operator === "not in") return not(contains(b, a));
  const areText = a.kind === "str" && b.kind === "str" && !isSymbolic(a.value + b.value);
  if (!areText && !(isNumber(a) && isNumber(b))) return undefined;
  if (a.value === b.value) return operator.endsWith("=");
  return a.value < b.value === operator.startsWith("<");
}
