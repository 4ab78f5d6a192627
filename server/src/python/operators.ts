import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { Instance } from "./classes.ts";
import { compare, contains, every, truthOf } from "./comparisons.ts";
import { keptItems } from "./container-methods.ts";
import { concatItems, dictOf, entriesOf, itemsOf, sequenceOf, someOf, overlaid, tupleOf } from "./containers.ts";
import { Guards } from "./guards.ts";
import { libraryOf } from "./runtime.ts";
import { percentFormat } from "./string-methods.ts";
import { concat, inserted, joinPath, textOf } from "./strings.ts";
import { awaited } from "./threads.ts";
import { dependent, fresh, identityOf, labelOf } from "./unknowns.ts";
import { amended, bool, isSequence, type Num, str, table, type Unknown, type Value } from "./values.ts";

/** JavaScript's bitwise operators take 32 bits. */
const isSmall = (a: number, b: number) => a === (a | 0) && b === (b | 0);
const ARITHMETIC = table<(a: number, b: number) => number>({
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "//": (a, b) => Math.floor(a / b),
  "%": (a, b) => a - b * Math.floor(a / b),
  "**": (a, b) => a ** b,
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
  "&": (a, b) => (isSmall(a, b) ? a & b : NaN),
  "|": (a, b) => (isSmall(a, b) ? a | b : NaN),
  "^": (a, b) => (isSmall(a, b) ? a ^ b : NaN),
});
const IN_WORDS = new Set(["is", "is not", "in", "not in"]);
const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">=", ...IN_WORDS]);

/** `a operator b`, for every binary operator but `and` and `or`. */
export function operate(operator: string, a: Value, b: Value, span: Span, context: RunContext): Value {
  const overloadable = !IN_WORDS.has(operator);
  const result =
    (overloadable && a.kind === "object" ? a.operate?.(operator, b, false, span, context) : undefined) ??
    (overloadable && b.kind === "object" ? b.operate?.(operator, a, true, span, context) : undefined) ??
    (COMPARISONS.has(operator)
      ? (truthValue(compare(operator, a, b) ?? inclusion(operator, a, b)) ?? membership(operator, a, b, span, context))
      : compute(operator, a, b, span, context));
  if (result) return result;
  const unknown = unknownOperation(operator, a, b, span, context);
  const redo = ([x = a, y = b]: Value[]) => operate(operator, x, y, span, context);
  return tested(
    overloadable ? libraryOf(context).operationOnUnknown(unknown, [a, b], redo) : unknown,
    operator,
    a,
    b,
    context,
  );
}

/** The new value of `a` after `a operator= b`. A list, set or dictionary changes in place, for all who hold it. */
export function updated(operator: string, a: Value, b: Value, span: Span, context: RunContext): Value {
  const own = a instanceof Instance ? a.update(operator, b, span, context) : undefined;
  if (own) return own;
  const operand = a.kind === "list" && operator === "+" ? sequenceOf("list", itemsOf(b, span, context), context) : b;
  const result = operate(operator, a, operand, span, context);
  if (a.kind === "dict" && result.kind === "dict") a.entries.set(result.entries.get());
  else if (a.kind !== "list" && a.kind !== "set") return result;
  else a.items.set(isSequence(result) ? result.items.get() : someOf(a.items.get(), span, context));
  return a;
}

export function operateUnary(operator: string, operand: Value, span: Span, context: RunContext): Value {
  if (operator === "not") return asBool(operand, false, "not …", span, context);
  if (operator === "await") return awaited(operand, context);
  if (isNumber(operand) && operator !== "~")
    return { kind: operand.kind, value: operator === "-" ? 0 - operand.value : operand.value, span };
  const result = operand.kind === "object" ? operand.operate?.(operator, undefined, false, span, context) : undefined;
  if (result) return result;
  const unknown = dependent(operator + labelOf(operand), `${operator}(${identityOf(operand)})`);
  return libraryOf(context).operationOnUnknown(unknown, [operand], ([x = operand]) =>
    operateUnary(operator, x, span, context),
  );
}

/** Whether the truth of `value` is `wanted`: `bool(value)`, or `not value`. */
export function asBool(value: Value, wanted: boolean, label: string, span: Span, context: RunContext): Value {
  const truth = truthOf(value);
  if (truth !== undefined) return bool(truth === wanted);
  return context.service(Guards).derived(fresh(label, span, context, "plain"), [value], (holds) => holds === wanted);
}

const holdsOf = (value: Value | undefined) => (value?.kind === "unknown" ? value.holds : undefined);

/** `a <= b` and `a >= b` on sets. */
function inclusion(operator: string, a: Value, b: Value): boolean | undefined {
  if (a.kind !== "set" || b.kind !== "set" || (operator !== "<=" && operator !== ">=")) return undefined;
  const [{ values, rest }, whole] = operator === "<=" ? [a.items.get(), b] : [b.items.get(), a];
  return every([...values.map((value) => contains(whole, value)), rest ? undefined : true]);
}

/** What a comparison of a count with 0 or 1 says of whether there is any. */
const MEANS_SOME = table({ ">0 >=1 !=0": true, "==0 <1 <=0": false });

/** `item in list`, as told by whoever made the part of the list that we do not know. */
function membership(operator: string, item: Value, list: Value, span: Span, context: RunContext): Value | undefined {
  // An unknown item of such a list answers for `==` and `!=` in the same way.
  if (operator === "==" || operator === "!=") {
    const equal = holdsOf(item)?.(list) ?? holdsOf(list)?.(item);
    return equal && operator === "!=" ? operateUnary("not", equal, span, context) : equal;
  }
  if (operator === "in" && list.kind === "unknown" && list.nature === "foreign") return list.holds?.(item);
  const rest = operator.endsWith("in") && isSequence(list) ? list.items.get().rest : undefined;
  const found = (holdsOf(rest) ?? holdsOf(rest?.sample))?.(item);
  if (!found || !isSequence(list) || contains(tupleOf(list.items.get().values, context), item) !== false)
    return undefined;
  return operator === "in" ? found : operateUnary("not", found, span, context);
}

/** `found == True`, `found is False` and `frame is None` tell as much as the operand's own truth. */
function tested(result: Unknown, operator: string, a: Value, b: Value, context: RunContext): Value {
  const isSome = b.kind === "int" ? MEANS_SOME.get(operator + b.value) : undefined;
  if (isSome !== undefined) return context.service(Guards).derived(result, [a], (holds) => holds === isSome);
  const [constant, operand] = a.kind === "bool" || a.kind === "none" ? [a, b] : [b, a];
  const isEqual = operator === "==" || operator === "is";
  if (!isEqual && operator !== "!=" && operator !== "is not") return result;
  if (constant.kind !== (operand.kind === "handle" ? "none" : "bool")) return result;
  return context.service(Guards).derived(result, [operand], (holds) => (holds === isEqual) === truthOf(constant));
}

export function truthValue(truth: boolean | undefined): Value | undefined {
  return truth === undefined ? undefined : bool(truth);
}

function isNumber(value: Value): value is Num {
  return value.kind === "int" || value.kind === "float";
}

const BITWISE = new Set(["&", "|", "^"]);

/** `&` and `|` in the place of `and` and `or`. One side may decide, unless the other may be the library's own kind of test. */
function bitwiseTruth(operator: string, a: Value, b: Value): Value | undefined {
  if (a.kind === "bool" && b.kind === "bool")
    return bool(operator === "^" ? a.value !== b.value : operator === "&" ? a.value && b.value : a.value || b.value);
  const [known, other] = a.kind === "bool" ? [a, b] : [b, a];
  const decides = operator !== "^" && truthOf(known) === (operator === "|");
  return decides && other.kind === "unknown" && !other.revisit ? known : undefined;
}

function compute(operator: string, a: Value, b: Value, span: Span, context: RunContext): Value | undefined {
  if ((a.kind === "bool" || b.kind === "bool") && BITWISE.has(operator)) return bitwiseTruth(operator, a, b);
  if (isNumber(a) && isNumber(b)) return arithmetic(operator, a, b, span, context);
  if ([a, b].every((value) => value.kind === "unknown" || isNumber(value))) return undefined;
  const text = (value: Value) => textOf(value, span, context);
  const items = (value: Value) => itemsOf(value, span, context);
  const both = (kind: Value["kind"]) =>
    [a, b].every((value) => value.kind === kind || value.kind === "unknown") && (a.kind === kind || b.kind === kind);
  if (operator === "+" && both("str")) {
    // An unknown value that a frame may own, as in `df.name + "x"`, is taken for text here.
    return concat(
      [a, b].map((value) => (value.kind === "str" && value.pieces ? value : inserted(text(value), span))),
      span,
      context,
    );
  }
  if (operator === "%" && a.kind === "str") return percentFormat(a, b, span, context);
  if (operator === "/" && a.kind === "unknown" && b.kind === "str") return joinPath([text(a), b], span, context);
  if (operator === "*")
    return b.kind === "int"
      ? repeat(a, b.value, span, context)
      : a.kind === "int"
        ? repeat(b, a.value, span, context)
        : undefined;
  if (operator === "|" && both("dict")) {
    const added = entriesOf(b, span, context);
    return dictOf(overlaid(entriesOf(a, span, context), added, span, context), context);
  }
  const kind = (["list", "tuple", "set"] as const).find(both);
  if (kind && (operator === "+" || operator === "|")) {
    const fits = context.allows(items(a).values.length + items(b).values.length, span);
    return sequenceOf(kind, fits ? concatItems(items(a), items(b)) : someOf(items(a), span, context), context);
  }
  if (kind !== "set" || (operator !== "-" && operator !== "&")) return undefined;
  return sequenceOf(kind, keptItems(items(a), b, operator === "&") ?? someOf(items(a), span, context), context);
}

function arithmetic(operator: string, a: Num, b: Num, span: Span, context: RunContext): Value | undefined {
  const value = ARITHMETIC.get(operator)?.(a.value, b.value);
  if (value === undefined) return undefined;
  if (operator === "**" && !context.allows(b.value * Math.log10(Math.abs(a.value)) || 0, span)) return undefined;
  const isFloat = a.kind === "float" || b.kind === "float" || operator === "/" || (operator === "**" && b.value < 0);
  return (isFloat ? Number.isFinite(value) : Number.isSafeInteger(value))
    ? { kind: isFloat ? "float" : "int", value }
    : undefined;
}

function repeat(value: Value, times: number, span: Span, context: RunContext): Value | undefined {
  const count = Math.max(times, 0);
  if (value.kind === "str")
    return context.allows(value.value.length * count, span) ? str(value.value && value.value.repeat(count)) : undefined;
  if (!isSequence(value)) return undefined;
  const items = value.items.get();
  const length = items.values.length * count;
  if (items.rest || !context.allows(length, span)) return sequenceOf(value.kind, someOf(items, span, context), context);
  return sequenceOf(value.kind, { values: cycled(items.values, length) }, context);
}

function cycled(values: readonly Value[], length: number): readonly Value[] {
  let all = values;
  while (all.length < length) all = all.concat(all);
  return all.slice(0, length);
}

function unknownOperation(operator: string, a: Value, b: Value, span: Span, context: RunContext): Unknown {
  const label = `${labelOf(a)} ${operator} ${labelOf(b)}`;
  const natures = [a, b].map((value) =>
    value.kind === "unknown" ? value.nature : value.kind === "object" ? undefined : "plain",
  );
  const nature = natures.includes(undefined) ? undefined : natures.includes("foreign") ? "foreign" : "plain";
  const areScalars = [a, b].every((value) => value.kind === "unknown" || value.kind === "str" || isNumber(value));
  if (!areScalars) return fresh(label, span, context, nature);
  const result = dependent(label, `(${identityOf(a)}${operator}${identityOf(b)})`, nature);
  return operator === "/" && nature === "plain" && (isNumber(a) || isNumber(b))
    ? amended(result, { isFloat: true })
    : result;
}
