import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import { literalText } from "../base/symbolic.ts";
import { Alternatives } from "./alternatives.ts";
import { dictOf, sequenceOf } from "./containers.ts";
import { forgetContents } from "./escapes.ts";
import { libraryOf } from "./runtime.ts";
import { dependent, identityOf } from "./unknowns.ts";
import {
  amended,
  type Dict,
  type Entries,
  type Sequence,
  isSequence,
  type Items,
  NONE,
  PyObject,
  type Unknown,
  type Value,
} from "./values.ts";

/** Names the unknown value that stands for two that differ. */
export interface MergeSite {
  readonly label: string;
  readonly identity: string;
  readonly at: Span;
}

class MergeDepth {
  value = 0;
  merged = 0;
}

/** What two branches agree on. */
export function mergeValues(a: Value, b: Value, site: MergeSite, context: RunContext): Value {
  if (isSame(a, b) || (b.kind === "unknown" && b.raises && a.kind !== "none")) return a;
  if (a.kind === "unknown" && a.raises && b.kind !== "none") return b;
  const depth = context.service(MergeDepth);
  try {
    depth.merged = depth.value === 0 ? 0 : depth.merged + 1;
    const merged =
      ++depth.value > LIMITS.mergeDepth || depth.merged > LIMITS.mergeWidth
        ? undefined
        : mergeDifferent(a, b, site, context);
    if (merged) return merged;
    // Another run of the same statement may merge other values.
    const identity = `${site.identity}(${identityOf(a)}|${identityOf(b)})`;
    const either = dependent(site.label, literalText(identity), sharedNature(a, b));
    const isChoice = (value: Value) => isScalar(value) || (value.kind === "object" && value.isCallback);
    const { values, repeating } = context.service(Alternatives);
    if (isChoice(a) && isChoice(b) && !repeating.has(site.at)) values.set(either.identity, [a, b]);
    return amended(either, { isText: isText(a) && isText(b) });
  } finally {
    depth.value--;
  }
}

function mergeDifferent(a: Value, b: Value, site: MergeSite, context: RunContext): Value | undefined {
  const own = libraryOf(context).merge(a, b, site.at);
  if (own !== undefined) return own ?? undefined;
  if (a.kind === "object" && b.kind === "object") {
    const merged = a.mergeWith?.(b, site.at, context) ?? b.mergeWith?.(a, site.at, context);
    return merged?.kind === "object" && (a.mayBeNone || b.mayBeNone) ? orNone(merged) : merged;
  }
  // Code that goes on to use an object has ruled out `None`, and an unknown stand-in for it is one of its kind.
  for (const [one, other] of [[a, b] as const, [b, a] as const]) {
    if (one.kind === "object" && (other.kind === "none" || other.kind === "unknown")) return orNone(one);
    if (one.kind === "unknown" && other.kind === "none") return amended(one, { assume: undefined });
  }
  if (isSequence(a) && isSequence(b)) {
    const merged = sequenceOf(a.kind, mergeItems(a.items.get(), b.items.get(), site, context), context);
    merged.items.onSet = () => changedThroughAlias([a, b], site.at, context);
    return merged;
  }
  if (a.kind !== "dict" || b.kind !== "dict") return undefined;
  const merged = {
    ...dictOf(mergeEntries(a.entries.get(), b.entries.get(), site, context), context),
    factory: a.factory,
  };
  merged.entries.onSet = () => changedThroughAlias([a, b], site.at, context);
  return merged;
}

/** A merged container is one of two, so a change to it may be a change to either. */
function changedThroughAlias(containers: readonly (Sequence | Dict)[], at: Span, context: RunContext): void {
  for (const [i, container] of containers.entries()) {
    const isForgotten =
      container.kind === "dict"
        ? container.entries.get().unseen
        : container.items.get().rest && container.items.get().values.length === 0;
    if (!isForgotten) forgetContents(container, at, context, `/${i}`);
  }
}

/** Notes that the code may find `None` where it holds this object. */
export function orNone<T extends PyObject>(object: T): T {
  if (object.mayBeNone === false) object.mayBeNone = true;
  return object;
}

/**
 * A value to stand for any of some items: what they agree on. A frame is planned as the first, whose own columns then
 * prove nothing.
 */
export function sampleOf(items: readonly (Value | undefined)[], at: Span, context: RunContext): Value | undefined {
  const first = items.find((item) => item !== undefined);
  if (!first || isScalar(first)) return first;
  const [, ...others] = new Set(items.filter((item) => item !== undefined));
  if (others.length === 0) return first;
  if (first.kind === "handle") {
    libraryOf(context).mayBeReplaced(first);
    return first;
  }
  const site = { label: "item", identity: `item ${spanKey(at)}`, at };
  return others.slice(0, LIMITS.choices).reduce((one, other) => mergeValues(one, other, site, context), first);
}

export function mergeItems(a: Items, b: Items, site: MergeSite, context: RunContext): Items {
  const unordered = a.unordered || b.unordered;
  if (a.values.length === b.values.length && a.rest?.identity === b.rest?.identity) {
    const values = a.values.map((value, i) => mergeValues(value, b.values[i]!, part(site, i), context));
    return { values, rest: a.rest, unordered };
  }
  let shared = 0;
  while (shared < Math.min(a.values.length, b.values.length) && isSame(a.values[shared]!, b.values[shared]!)) shared++;
  const ending = (items: Items): Items => ({ ...items, values: items.values.slice(shared) });
  const endings = [ending(a), ending(b)] as const;
  const others = endings.flatMap(({ values }) => values);
  // Where the branches put different frames at one position, none of them can stand for the others.
  const sample =
    endings.every(({ values }) => values.length > 0) && others.every(({ kind }) => kind === "handle")
      ? others.reduce((one, other) => mergeValues(one, other, part(site, shared), context))
      : sampleOf([...others, a.rest?.sample, b.rest?.sample], site.at, context);
  const alternatives = context.service(Alternatives);
  const isPlain = !alternatives.repeating.has(site.at) && endings.every(({ values }) => values.every(isScalar));
  const spelt = isPlain ? endings.map(({ values, rest }) => [values.map(identityOf), rest?.identity].join()) : [];
  const rest = amended(dependent(site.label, site.identity + spelt.join("|")), { sample });
  if (isPlain) alternatives.endings.set(rest.identity, endings);
  return { values: a.values.slice(0, shared), rest, unordered };
}

export function mergeEntries(a: Entries, b: Entries, site: MergeSite, context: RunContext): Entries {
  const pairs = new Map<string, readonly [Value, Value]>();
  let open = a.open || b.open;
  for (const [hash, [key, value]] of new Map([...a.pairs, ...b.pairs])) {
    const [left, right] = [a.pairs.get(hash)?.[1], b.pairs.get(hash)?.[1]];
    const keySite = part(site, key.kind === "str" ? `"${key.value}"` : hash);
    if (left && right) pairs.set(hash, [key, mergeValues(left, right, keySite, context)]);
    else {
      open = true;
      if (value.kind === "handle" || value.kind === "object")
        pairs.set(hash, [key, mergeValues(value, NONE, keySite, context)]);
    }
  }
  return { pairs, open };
}

function part({ label, identity, at }: MergeSite, key: string | number): MergeSite {
  return { label: `${label}[${key}]`, identity: `${identity}[${key}]`, at };
}

function isSame(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind === "unknown") return b.kind === "unknown" && a.identity === b.identity;
  if (a.kind === "object") return b.kind === "object" && a.hash !== undefined && a.hash === b.hash;
  return a.kind === b.kind && "value" in a && "value" in b && a.value === b.value;
}

function isScalar(value: Value): boolean {
  return value.kind === "unknown" || value.kind === "none" || "value" in value;
}

function isText(value: Value): boolean {
  return value.kind === "str" || (value.kind === "unknown" && value.isText === true);
}

function sharedNature(a: Value, b: Value): Unknown["nature"] {
  const natureOf = (value: Value) =>
    value.kind === "unknown"
      ? value.nature
      : value.kind === "object" || isSequence(value) || value.kind === "dict"
        ? undefined
        : "plain";
  return natureOf(a) && natureOf(b) && (natureOf(a) === "plain" ? natureOf(b) : "foreign");
}
