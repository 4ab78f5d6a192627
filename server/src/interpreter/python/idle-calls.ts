// Validation, logging and numerics can take most of a run's steps and tell us nothing. A call that has done so is not
// followed a second time with like arguments.
import type { Span } from "../../base/span.ts";
import type { Context } from "../context.ts";
import { holdsFrame } from "../pyspark/evidence.ts";
import { Runtime } from "./runtime.ts";
import { fresh } from "./unknowns.ts";
import { isSequence, NONE, type Value } from "./values.ts";

/** A shorter call is cheaper to follow than to recognise. */
const COSTLY_STEPS = 25;
/** Arguments with more items than this, or nested deeper, are not compared. */
const MOST_ITEMS = 16;
const DEEPEST = 2;

type Likeness = readonly unknown[];

export class IdleCalls {
  /** By the function's code, what the arguments of its idle calls were like, and their results. */
  readonly #known = new Map<object, { likeness: Likeness; result: Value }[]>();

  constructor(private readonly context: Context) {}

  follow(code: object, values: readonly Value[], span: Span, run: () => Value): Value {
    const { context } = this;
    const earlier = this.#known.get(code);
    const likeness = earlier && this.#likeness(values);
    const same = likeness && earlier.find((call) => isSame(call.likeness, likeness));
    if (same) return this.#standIn(same.result, span);

    const runtime = context.service(Runtime);
    const { steps, frameUses } = runtime;
    const { result, changedOlder } = context.journal.watch(run);
    if (runtime.steps - steps < COSTLY_STEPS || changedOlder || runtime.frameUses > frameUses) return result;
    const seen = isVague(result, values, DEEPEST) ? this.#likeness(values) : undefined;
    if (seen) this.#known.set(code, [...(earlier ?? []).slice(-MOST_ITEMS), { likeness: seen, result }]);
    return result;
  }

  #standIn(result: Value, span: Span): Value {
    if (result.kind === "none") return NONE;
    const value = fresh("…", span, this.context, result.kind === "unknown" ? result.nature : "plain");
    return result.kind === "unknown" ? { ...value, label: result.label, isText: result.isText } : value;
  }

  /** All that a function can tell its arguments apart by. Nothing if that is too much to say. */
  #likeness(values: readonly Value[]): Likeness | undefined {
    const marks: unknown[] = [];
    const add = (value: Value, depth: number): boolean => {
      marks.push(value.kind);
      if (value.kind === "unknown") marks.push(value.nature, holdsFrame(value, this.context));
      else if (value.kind === "object") return false;
      else if ("value" in value) marks.push(value.value);
      else if (value.kind === "dict" || isSequence(value)) {
        const { items, isOpen } = contentsOf(value);
        marks.push(items.length, isOpen);
        return depth > 0 && items.length <= MOST_ITEMS && items.every((item) => add(item, depth - 1));
      }
      return true;
    };
    return values.every((value) => add(value, DEEPEST)) ? marks : undefined;
  }
}

function isSame(a: Likeness, b: Likeness): boolean {
  return a.length === b.length && a.every((mark, index) => mark === b[index]);
}

function contentsOf(value: Extract<Value, { items: unknown } | { entries: unknown }>) {
  if (value.kind !== "dict") {
    const { values, rest } = value.items.get();
    return { items: rest?.sample ? [...values, rest.sample] : values, isOpen: rest !== undefined };
  }
  const { pairs, open } = value.entries.get();
  return { items: [...pairs.values()].flat(), isOpen: open };
}

/** Whether a result holds nothing that could name a table or a column, or tie it to another value. */
function isVague(result: Value, values: readonly Value[], depth: number): boolean {
  if (result.kind === "unknown")
    return result.anonymous === true && !result.derive && !result.revisit && !values.includes(result);
  if (result.kind !== "dict" && !isSequence(result)) return result.kind === "none";
  const { items, isOpen } = contentsOf(result);
  return isOpen && depth > 0 && items.every((item) => isVague(item, values, depth - 1));
}
