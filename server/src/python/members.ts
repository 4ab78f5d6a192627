import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { hasAttributes } from "./attribute-dicts.ts";
import { choicesOf } from "./alternatives.ts";
import type { Call } from "./call.ts";
import { asChanged, noteChange } from "./changed-unknowns.ts";
import { bindMember } from "./classes.ts";
import { anyValue, dictItem, dictMethod, sequenceMethod } from "./container-methods.ts";
import { itemsOf, oneOf, sequenceOf, sliced, someOf } from "./containers.ts";
import { handOver, mayCall, mayHaveRun } from "./escapes.ts";
import { loadedLike } from "./loaded-text.ts";
import { functionsBehind } from "./reflection.ts";
import { libraryOf, Runtime } from "./runtime.ts";
import { skipFunction } from "./skipped.ts";
import { stringMethod } from "./string-methods.ts";
import { fresh, labelOf, unknownAttribute, unknownResult, writtenAs } from "./unknowns.ts";
import { Builtin, isSequence, str, type Value } from "./values.ts";

/** `value.name` */
export function attributeOf(value: Value, name: string, span: Span, context: RunContext): Value {
  switch (value.kind) {
    case "handle":
      context.service(Runtime).handleUses++;
      return value.attribute(name, span, context);
    case "unknown":
      return asChanged(libraryOf(context).attributeOfUnknown(value, name, span), value, context);
    case "object":
      return value.attribute?.(name, span, context) ?? fresh(name, span, context);
    case "none":
      return attributeOf(fresh("…", span, context), name, span, context);
    default:
      if (hasAttributes(value)) return itemOf(value, str(name), span, context);
      return enumeratedAttribute(value, name, span, context) ?? boundMethod(value, name);
  }
}

/** What a string or a number has because it is a member of an enumeration. */
function enumeratedAttribute(value: Value, name: string, span: Span, context: RunContext): Value | undefined {
  const member = value.kind === "str" || value.kind === "int" ? value.member : undefined;
  const inherited = member?.class.find(name);
  return member?.fields.own(name) ?? (inherited && bindMember(inherited, value, span, context));
}

/** A method that is passed around before it is called. */
export function boundMethod(receiver: Value, name: string): Value {
  const method: Builtin = new Builtin(name, (call, context) => callMethod(receiver, { ...call, name }, context));
  if (receiver.kind !== "dict" && !isSequence(receiver)) return method;
  return Object.assign(method, { isCallback: true, escape: mayHaveRun.bind(undefined, method) });
}

/** `receiver.name(...)` */
export function callMethod(receiver: Value, call: Call, context: RunContext): Value {
  return (
    knownResult(receiver, call, context) ??
    fresh(`${call.name}()`, call.span, context, receiver.kind === "str" ? "plain" : undefined)
  );
}

function knownResult(receiver: Value, call: Call, context: RunContext): Value | undefined {
  const enumerated = enumeratedAttribute(receiver, call.name, call.origin.span, context);
  if (enumerated) return callValue(enumerated, call, context);
  switch (receiver.kind) {
    case "handle":
      context.service(Runtime).handleUses++;
      return noted(receiver.method(call, context), call, context);
    case "unknown": {
      const result = libraryOf(context).methodOfUnknown(receiver, call);
      if (result.kind === "unknown" && !result.derive && !result.revisit) handOver(receiver, call, context);
      // A method whose result is thrown away is called to change something.
      const isForEffect = call.span.start === call.statement.start && call.span.end === call.statement.end;
      if (isForEffect && result.kind === "unknown") noteChange(receiver, call.span, context);
      return noted(asChanged(result, receiver, context), call, context);
    }
    case "none":
      // Code that calls a method on what we hold to be `None` has set it somewhere out of sight.
      return callMethod(fresh("…", call.receiver ?? call.span, context), call, context);
    case "str":
      return stringMethod(receiver, call, context);
    case "dict":
      return dictMethod(receiver, call, context);
    case "object": {
      const result = receiver.method?.(call, context);
      if (result) return noted(result, call, context);
      const member = receiver.attribute?.(call.name, call.origin.span, context);
      return member && callValue(member, call, context);
    }
    default:
      return isSequence(receiver) ? sequenceMethod(receiver, call, context) : undefined;
  }
}

/** `callee(...)` */
export function callValue(callee: Value, call: Call, context: RunContext): Value {
  if (callee.kind === "unknown") {
    // It may be one of the program's own functions, chosen by a test.
    for (const choice of choicesOf(callee, context)) if (choice.kind === "object") mayCall(choice, call, context);
    for (const fn of functionsBehind(callee, context)) skipFunction(fn, [], call.span, context);
    handOver(callee, call, context);
    return libraryOf(context).resultOfUnknown(unknownResult(callee, call, context), callee, call);
  }
  const result = callee.kind === "object" ? callee.call?.(call, context) : undefined;
  return result ? noted(result, call, context) : fresh(`${call.name}()`, call.span, context);
}

function noted(result: Value, call: Call, context: RunContext): Value {
  if (result.kind !== "handle") return result;
  context.service(Runtime).handleUses++;
  libraryOf(context).returned(result, call);
  return result;
}

/** `value[key]` */
export function itemOf(value: Value, key: Value, span: Span, context: RunContext): Value {
  return knownItem(value, key, span, context) ?? fresh(writtenAs(span, context), span, context);
}

function knownItem(value: Value, key: Value, span: Span, context: RunContext): Value | null | undefined {
  switch (value.kind) {
    case "unknown":
      return asChanged(libraryOf(context).itemOfUnknown(value, key, span), value, context);
    case "handle":
    case "object":
      return value.item?.(key, span, context);
    case "dict":
      return dictItem(value, key, span, context);
    case "str": {
      const char = key.kind === "int" && !isSymbolic(value.value) ? Array.from(value.value).at(key.value) : undefined;
      return char === undefined ? fresh("…", span, context, "plain") : str(char);
    }
    case "list":
    case "tuple": {
      const { values, rest, unordered } = value.items.get();
      if (key.kind !== "int") return rest ? undefined : anyValue(values, key, span, context);
      const known = unordered || (rest && key.value < 0) ? undefined : values.at(key.value);
      const sample = rest?.sample && oneOf(rest);
      return (
        known ??
        (sample?.kind === "handle" ? sample : rest && unknownAttribute(rest, String(key.value - values.length)))
      );
    }
    default:
      return undefined;
  }
}

/** `value[from:to:step]` */
export function sliceOf(value: Value, bounds: readonly (Value | undefined)[], span: Span, context: RunContext): Value {
  const numbers = bounds.map((bound) => (bound?.kind === "int" ? bound.value : undefined));
  const known = bounds.every((bound) => !bound || bound.kind === "int" || bound.kind === "none") && numbers[2] !== 0;
  if (value.kind === "str" && known && !isSymbolic(value.value))
    return loadedLike(value, str(sliced(Array.from(value.value), numbers).join("")), numbers.join());
  const own = value.kind === "object" ? value.slice?.(bounds, span, context) : undefined;
  if (own) return own;
  if (!isSequence(value))
    return fresh(`${labelOf(value)}[:]`, span, context, value.kind === "unknown" ? value.nature : "plain");
  const items = itemsOf(value, span, context);
  return sequenceOf(
    value.kind,
    known && !items.rest ? { values: sliced(items.values, numbers) } : someOf(items, span, context),
    context,
  );
}
