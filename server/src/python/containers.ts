import { remember } from "../base/collections.ts";
import { Computed } from "../base/journal.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { mergeEntries, mergeItems, type MergeSite, sampleOf } from "./merge.ts";
import { dependent, fresh, labelOf } from "./unknowns.ts";
import {
  amended,
  type Dict,
  type Entries,
  type Items,
  type Sequence,
  str,
  stringOf,
  type Unknown,
  type Value,
} from "./values.ts";

const siteAt = (at: Span, label = "items"): MergeSite => ({ label, identity: spanKey(at), at });

export function sequenceOf(
  kind: Sequence["kind"],
  items: Items,
  context: RunContext,
  standsFor?: Sequence["standsFor"],
): Sequence {
  const held = kind === "set" ? withoutRepeats(items) : items;
  const sequence: Sequence = {
    kind,
    items: context.journal.cell(held, (a, b, at) => mergeItems(a, b, siteAt(at, sequence.label), context)),
    standsFor,
    label: undefined,
  };
  return sequence;
}

/** A generator, or what `map`, `zip` and their like give. Its items are worked out at once. */
export function iteratorOf(items: Items, context: RunContext): Sequence {
  return sequenceOf("list", items, context, "iterator");
}

/** `keys()`, `values()` or `items()`, which follow the changes of their dictionary. */
export function viewOf({ entries }: Dict, itemsFor: (entries: Entries) => Items, context: RunContext): Sequence {
  const views = new WeakMap<Entries, Items>();
  const items = new Computed(context.journal, () => remember(views, entries.get(), () => itemsFor(entries.get())));
  return { kind: "list", items, standsFor: "view", label: undefined };
}

export function listOf(values: readonly Value[], context: RunContext): Sequence {
  return sequenceOf("list", { values }, context);
}

export function tupleOf(values: readonly Value[], context: RunContext): Sequence {
  return sequenceOf("tuple", { values }, context);
}

export function dictOf(entries: Entries, context: RunContext): Dict {
  const dict: Dict = {
    kind: "dict",
    entries: context.journal.cell(entries, (a, b, at) => mergeEntries(a, b, siteAt(at, dict.label), context)),
    label: undefined,
  };
  return dict;
}

export const NO_ENTRIES: Entries = { pairs: new Map(), open: false };

export function withEntries(entries: Entries, added: Iterable<readonly [Value, Value]>, open = false): Entries {
  const pairs = new Map(entries.pairs);
  for (const pair of added) {
    const hash = hashKey(pair[0]);
    if (hash !== undefined) pairs.set(hash, pair);
    open ||= hash === undefined || isSymbolic(hash);
  }
  return { pairs, open: open || entries.open, unseen: open ? undefined : entries.unseen };
}

/** `entries` updated by `added`. A key that we do not know may replace any constant. */
export function overlaid(entries: Entries, added: Entries, span: Span, context: RunContext): Entries {
  const doubted = Array.from(added.open ? entries.pairs : [])
    .filter(([hash, [, value]]) => !isSymbolic(hash) && (value.kind === "none" || "value" in value))
    .map(([hash, [key]]) => [key, fresh(`…[${labelOf(key)}]`, span, context, undefined, hash)] as const);
  return withEntries(entries, [...doubted, ...added.pairs.values()], added.open);
}

/** The entries of a mapping, or of a list of pairs. */
export function entriesOf(value: Value, span: Span, context: RunContext): Entries {
  if (value.kind === "dict") return value.entries.get();
  const mapping = value.kind === "object" ? value.mapping?.(span, context) : undefined;
  if (mapping) return mapping;
  const { values, rest } = itemsOf(value, span, context);
  const pairs = values.map((pair) => itemsOf(pair, span, context).values);
  const whole = pairs.flatMap(([key, item]) => (key && item ? [[key, item] as const] : []));
  return withEntries(NO_ENTRIES, whole, rest !== undefined || whole.length < pairs.length);
}

export function withoutRepeats(items: Items): Items {
  const seen = new Set<unknown>();
  const values = items.values.filter((value) => {
    const key = hashKey(value) ?? value;
    return !seen.has(key) && seen.add(key);
  });
  return { ...items, values };
}

const objectIds = new WeakMap<object, number>();
let lastObjectId = 0;

/** Equal for equal keys. It holds a placeholder if the key is not fully known; unhashable values have none. */
export function hashKey(value: Value, nested = false): string | undefined {
  switch (value.kind) {
    case "none":
      return "None";
    case "bool":
    case "int":
    case "float":
      return String(Number(value.value));
    case "str":
    case "unknown":
      return `"${stringOf(value)}`;
    case "tuple": {
      const { values, rest } = value.items.get();
      const keys = nested || rest ? [undefined] : values.map((item) => hashKey(item, true));
      return keys.includes(undefined) ? undefined : JSON.stringify(keys);
    }
    case "object":
      if (value.hash !== undefined) return `@${value.hash}`;
      if (!objectIds.has(value)) objectIds.set(value, ++lastObjectId);
      return `@${objectIds.get(value)}`;
    default:
      return undefined;
  }
}

/** What iterating over a value gives. */
export function itemsOf(value: Value, span: Span, context: RunContext): Items {
  switch (value.kind) {
    case "list":
    case "tuple":
    case "set": {
      const items = value.items.get();
      // Whoever goes through an iterator may use up any number of its items.
      if (value.standsFor === "iterator") value.items.set(someOf(items, span, context));
      return items;
    }
    case "dict": {
      const { pairs, open } = value.entries.get();
      return { values: [...pairs.values()].map(([key]) => key), rest: open ? fresh("keys", span, context) : undefined };
    }
    case "str":
      if (isSymbolic(value.value)) return { values: [], rest: fresh("characters", span, context, "plain") };
      return { values: Array.from(value.value, str) };
    case "unknown":
      return { values: [], rest: value };
    default:
      return (
        (value.kind === "object" && value.iterate?.(context)) || { values: [], rest: fresh("items", span, context) }
      );
  }
}

/** One of the items that `rest` stands for. A constant sample says nothing of the others, so it is not used. */
export function oneOf(rest: Unknown): Value {
  const { sample } = rest;
  if (sample?.kind === "handle" || sample?.kind === "object" || sample?.kind === "tuple") return sample;
  if (sample?.kind === "unknown") return sample;
  return amended(dependent(`${rest.label}[i]`, `${rest.identity}[i]`, rest.nature), { anonymous: true });
}

export function concatItems(a: Items, b: Items): Items {
  const values = a.values.concat(b.values);
  const unordered = a.unordered || b.unordered || (a.rest !== undefined && b.values.length > 0);
  if (!a.rest || !b.rest) return { values, rest: a.rest ?? b.rest, unordered };
  const both = dependent(`${a.rest.label} + ${b.rest.label}`, `${a.rest.identity}+${b.rest.identity}`);
  return { values, rest: amended(both, { sample: a.rest.sample ?? b.rest.sample }), unordered };
}

/** Items of which we know only that they are like these, after a step that may drop or reorder any. */
export function someOf(
  { values, rest }: Items,
  span: Span,
  context: RunContext,
  others = fresh("items", span, context, rest?.nature),
): Items & { rest: Unknown } {
  return {
    values: [],
    rest: amended(others, { sample: sampleOf([...values, rest?.sample], span, context) }),
  };
}

/** Python's `items[from:to:step]`. */
export function sliced<T>(items: readonly T[], [from, to, step = 1]: readonly (number | undefined)[]): T[] {
  if (step > 0) return items.slice(from, to).filter((_, i) => i % step === 0);
  const after = (index: number | undefined) =>
    index === -1 ? items.length : index === undefined ? undefined : index + 1;
  return items
    .slice(after(to), after(from))
    .reverse()
    .filter((_, i) => i % step === 0);
}
