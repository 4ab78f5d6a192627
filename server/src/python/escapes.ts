// Code that we cannot see into may change what it is handed, and may call the functions among that.
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import { type Call, implicitCall, withArguments } from "./call.ts";
import { NO_ENTRIES, someOf } from "./containers.ts";
import { callValue } from "./members.ts";
import { libraryOf, perhaps, Runtime } from "./runtime.ts";
import { fresh } from "./unknowns.ts";
import { UnseenCalls } from "./unseen-calls.ts";
import { type Dict, isSequence, type Sequence, type Unknown, type Value } from "./values.ts";

/** The functions of well-known libraries that change an argument. Their others do not. */
const CHANGING = words(`shuffle insort insort_left insort_right heappush heappop heapify heapreplace heappushpop setitem
  delitem parse_args parse_known_args`);
/** Whoever owns a function of one of these names, it only reads its arguments: logging, containers and models. */
const READING =
  words(`debug info warn warning error exception critical log pprint print display show format join dump dumps
  get append extend add update index count startswith endswith issubset issuperset union intersection difference
  replace fit transform evaluate predict slice bytes issubclass dir Exception`);
const READING_LIBRARY = /^(?:typing|collections|itertools|warnings|pytest|unittest)\./;
const READING_NAME = /Error$|Exception$|^assert/;

function mayChangeArguments(callee: Unknown, { name, receiver }: Call, context: RunContext): boolean {
  const { nature, identity, label } = callee;
  const own = name || label.slice(label.lastIndexOf(".") + 1);
  if (CHANGING.has(own)) return true;
  if (nature || READING.has(own) || READING_NAME.test(own) || READING_LIBRARY.test(identity)) return false;
  return !libraryOf(context).onlyReads(callee, own, receiver !== undefined);
}

/** What follows from a call of `callee`, or of one of its methods. */
export function handOver(callee: Unknown, call: Call, context: RunContext): void {
  const { listener } = context.service(UnseenCalls);
  if (listener) return listener(callee, call);
  if (call.args.every(({ value }) => value.kind === "unknown" || value.kind === "handle" || "value" in value)) return;
  if (!mayChangeArguments(callee, call, context)) return callBack(call, context);
  libraryOf(context).handedOver(call);
  for (const { value } of call.args) escape(value, call.span, context);
}

/** The functions among a call's arguments may have run. */
export function callBack({ args, span }: Call, context: RunContext): void {
  for (const { value } of args) if (value.kind === "object" && value.isCallback) escape(value, span, context);
}

/** Has the effects of a call that may happen, and no facts: the function is also checked by itself. */
export function mayCall(callee: Value, call: Call, context: RunContext): void {
  context.service(Runtime).rehearse(() => perhaps(context, call.span, () => callValue(callee, call, context)));
}

/** A function may have been called, with any arguments. */
export function mayHaveRun(callee: Value, span: Span, context: RunContext): void {
  const call = implicitCall(context.origin(span), [fresh("…", span, context)]);
  mayCall(callee, withArguments(call, call.args, true, true), context);
}

class Escaped {
  /** What the `escape` in progress has come to. Values may hold themselves. */
  seen: Set<Value> | undefined;
}

/** Makes unknown all that can be changed through a value. */
export function escape(value: Value, span: Span, context: RunContext): void {
  if (value.kind !== "object" && value.kind !== "dict" && !isSequence(value)) return;
  const state = context.service(Escaped);
  const outer = state.seen;
  const seen = (state.seen ??= new Set());
  try {
    if (seen.has(value)) return;
    seen.add(value);
    if (value.kind === "object") return value.escape?.(span, context);
    const held =
      value.kind === "dict"
        ? Array.from(value.entries.get().pairs.values(), ([, item]) => item)
        : value.items.get().values;
    for (const item of held) escape(item, span, context);
    forgetContents(value, span, context, `/${seen.size}`);
  } finally {
    state.seen = outer;
  }
}

/** `which` tells apart the containers that one place changes. */
export function forgetContents(container: Sequence | Dict, span: Span, context: RunContext, which = ""): void {
  const unseen = fresh(container.label ?? "items", span, context, undefined, which);
  if (container.kind === "dict") container.entries.set({ ...NO_ENTRIES, open: true, unseen });
  else if (container.kind !== "tuple") container.items.set(someOf(container.items.get(), span, context, unseen));
}
