// A test that the source does not decide is still knowledge on each of its branches: `if tableExists(name)`.
import type { Cell } from "../base/journal.ts";
import type { RunContext } from "../base/run-context.ts";
import { truthOf } from "./comparisons.ts";
import { amended, type Value } from "./values.ts";

/** What the branches that led here have shown, the latest first. */
export interface Path {
  readonly learn: () => void;
  readonly before: Path | undefined;
  readonly length: number;
}

/** A value, with the path on which the code came by it. */
export interface Outcome {
  readonly value: Value;
  readonly path: Path | undefined;
}

function sharedPath(a: Path | undefined, b: Path | undefined): Path | undefined {
  while (a && b && a !== b) [a, b] = a.length > b.length ? [a.before, b] : [a, b.before];
  return a && b;
}

export class Guards {
  readonly path: Cell<Path | undefined>;
  /** The values that one test has reached. `x and x`, in a loop, reaches some in very many ways. */
  readonly #told = new Set<Value>();

  constructor(private readonly context: RunContext) {
    this.path = context.cell<Path | undefined>(undefined, sharedPath);
  }

  /** The code goes on only where `value` is true, or only where it is false. Call it inside the branch. */
  assume(value: Value | undefined, truth: boolean): void {
    if (value && truthOf(value) === !truth) this.context.hasRaised.set(true);
    if (isGuard(value)) this.learn(() => this.#tell(value, truth));
  }

  learn(learn: () => void): void {
    const before = this.path.get();
    this.path.set({ learn, before, length: (before?.length ?? 0) + 1 });
    learn();
    this.#told.clear();
  }

  #tell(value: Value, truth: boolean): void {
    if (!isGuard(value) || this.#told.has(value)) return;
    this.#told.add(value);
    value.assume?.(truth);
  }

  /** `result`, whose truth tells that of `operands`: `implied` gives theirs, if it follows. */
  derived(result: Value, operands: readonly Value[], implied: (truth: boolean) => boolean | undefined): Value {
    if (!operands.some(isGuard)) return result;
    return guarding(result, (truth) => {
      const theirs = implied(truth);
      if (theirs !== undefined) for (const operand of operands) this.#tell(operand, theirs);
    });
  }

  /** The merge of several outcomes, whose truth tells which of them it can have been: `return True` under a test. */
  chosen(merged: Value, outcomes: readonly Outcome[]): Value {
    const shared = outcomes.map(({ path }) => path).reduce(sharedPath);
    if (outcomes.every(({ value, path }) => path === shared && !isGuard(value))) return merged;
    return guarding(merged, (truth) => {
      const possible = outcomes.filter(({ value }) => truthOf(value) !== !truth);
      const [first, second] = possible;
      if (!first) return;
      const known = possible.map(({ path }) => path).reduce(sharedPath);
      for (let step = known; step && step !== shared; step = step.before) step.learn();
      if (!second) this.#tell(first.value, truth);
    });
  }
}

function isGuard(value: Value | undefined): value is Value & { kind: "unknown" | "handle" } {
  return (value?.kind === "unknown" || value?.kind === "handle") && value.assume !== undefined;
}

function guarding(value: Value, assume: (truth: boolean) => void): Value {
  if (value.kind === "unknown") return amended(value, { assume });
  return value.kind === "handle" && value.mayBeNone ? value.guarding(assume) : value;
}
