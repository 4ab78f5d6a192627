import type { Cell, Changes, Exit } from "../base/journal.ts";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { Range } from "../syntax/python/scanner.ts";
import { Alternatives } from "./alternatives.ts";
import type { PyClass } from "./classes.ts";
import type { PyFunction } from "./functions.ts";
import type { OnYield } from "./generators.ts";
import { Guards } from "./guards.ts";
import type { Library } from "./library.ts";
import type { Project, PyModule } from "./modules.ts";
import { type Scope, Variable } from "./scope.ts";
import { Handle, type Value } from "./values.ts";

/** Python's state during one run. */
export class Runtime {
  /** Statements and calls so far. */
  steps = 0;
  /** Those in functions that are handed to code out of sight. */
  callbackSteps = 0;
  /** How often a handle has been made or used so far. */
  handleUses = 0;
  /** How many tests the source has decided so far. */
  decisions = 0;
  /** The steps before the outermost loop in progress. */
  loopStart: number | undefined;
  /** How things stood at the start of the outermost loop that has touched no handle. */
  plainLoopStart: Pick<Runtime, "steps" | "handleUses"> | undefined;
  /** Tells the passes of the loops in progress apart, for the identity of unknown values. */
  iteration = "";
  /** Above 0 in an `except` block. */
  handling = 0;
  readonly stack: { readonly function: PyFunction; readonly uncertainty: number }[] = [];
  /** The code of the functions that were running when calls went too deep. */
  readonly runaway = new Set<object>();
  /** The functions that the analysed file defines, by the offset of their definition, and those that have run. */
  readonly defined = new Map<number, PyFunction>();
  readonly entered = new Set<number>();
  /** The simple statements of the analysed file that have run. */
  readonly reached = new Set<object>();
  /** Code is running for its effects alone, and is still to be checked. */
  isRehearsing = false;
  #exhausted = false;
  #path = { calls: [] as readonly Span[], text: "" };

  constructor(
    private readonly context: RunContext,
    readonly project: Project,
    readonly library: Library,
  ) {}

  /** Tells the calls in progress apart, for the identity of unknown values. */
  get callPath(): string {
    const { calls } = this.context;
    if (this.#path.calls !== calls) this.#path = { calls, text: calls.map(({ end }) => `<${end}`).join("") };
    return this.#path.text;
  }

  /** Notes that a function need not run as an entry point. */
  markEntered({ span }: PyFunction): void {
    if (span.file === this.context.file && !this.isRehearsing) this.entered.add(span.start);
  }

  rehearse(body: () => void): void {
    const { isRehearsing } = this;
    this.isRehearsing = true;
    try {
      this.context.quietly(body);
    } finally {
      this.isRehearsing = isRehearsing;
    }
  }

  /** Whether the run may still follow calls and loops. Past the limit, it goes on with straight-line code. */
  hasBudget(span: Span): boolean {
    if (this.steps > LIMITS.steps && !this.#exhausted) {
      this.#exhausted = true;
      this.context.limit("steps", span);
    }
    return !this.#exhausted;
  }
}

export function libraryOf(context: RunContext): Library {
  return context.service(Runtime).library;
}

/** One call of a function, or one run of a module or class body. */
export interface Activation {
  readonly context: RunContext;
  readonly runtime: Runtime;
  readonly module: PyModule;
  readonly scope: Scope;
  readonly function?: PyFunction;
  /** The class whose body is running. */
  readonly class?: PyClass;
  readonly self?: Value;
  readonly onReturn?: (value: Value) => void;
  readonly onYield?: OnYield;
  readonly onBreak?: () => void;
  readonly onContinue?: () => void;
}

type Handlers = Pick<Activation, "onReturn" | "onYield" | "onBreak" | "onContinue">;
type Owners = Pick<Activation, "function" | "class" | "self">;

/** Every activation is made here, so that all have one hidden class. */
export function activate(
  context: RunContext,
  module: PyModule,
  scope: Scope,
  parts: Handlers & Owners = {},
): Activation {
  const { function: fn, class: type, self, onReturn, onYield, onBreak, onContinue } = parts;
  const runtime = context.service(Runtime);
  return { context, runtime, module, scope, function: fn, class: type, self, onReturn, onYield, onBreak, onContinue };
}

export function withHandlers(outer: Activation, handlers: Handlers): Activation {
  return Object.assign(activate(outer.context, outer.module, outer.scope, outer), handlers);
}

/** Where an expression is evaluated: an activation, at one logical line. */
export interface Env {
  readonly activation: Activation;
  readonly context: RunContext;
  readonly scope: Scope;
  readonly statement: Span;
  /** The offset that the ranges in the line's tree count from. */
  readonly base: number;
}

export function spanOf(env: Env, { start, end }: Range): Span {
  return spanIn(env, start, end);
}

export function spanIn({ statement, base }: Env, start: number, end: number): Span {
  return { file: statement.file, start: base + start, end: base + end };
}

/** Runs each arm from the present state, and merges those that return true: the ones that control falls out of. */
function branch(context: RunContext, at: Span, arms: readonly (() => boolean)[]): boolean {
  const outcomes: Changes[] = [];
  context.uncertainty++;
  try {
    for (const arm of arms) {
      const { result, changes } = context.journal.attempt(arm);
      if (result) outcomes.push(changes);
    }
  } finally {
    context.uncertainty--;
  }
  join(context, outcomes, at);
  return outcomes.length > 0;
}

/** Goes on with what several branches agree on. A variable that they leave different remembers which left what. */
export function join(context: RunContext, outcomes: readonly Changes[], at: Span): void {
  const guards = context.service(Guards);
  const paths = outcomes.map((changes) => held(guards.path, changes));
  const cells = outcomes.some((changes) => changes.has(guards.path)) && outcomes.length > 1 ? outcomes : [];
  const variables = Array.from(new Set(cells.flatMap((changes) => [...changes.keys()])), (cell) => ({
    cell,
    values: outcomes.map((changes) => held(cell, changes)),
  }));
  context.journal.commit(outcomes, at);
  for (const { cell, values } of variables) {
    const merged = cell.get();
    if (cell instanceof Variable && isValue(merged) && values.every(isValue))
      cell.set(
        guards.chosen(
          merged,
          values.map((value, i) => ({ value, path: paths[i] })),
        ),
      );
  }
}

const held = <T>(cell: Cell<T>, changes: Changes): T => (changes.has(cell) ? (changes.get(cell) as T) : cell.get());
const isValue = (binding: unknown): binding is Value => typeof binding === "object";

/** Runs `yes` knowing that `test` is true, and `no` knowing that it is false. */
export function fork(
  context: RunContext,
  at: Span,
  test: Value | undefined,
  yes: () => boolean,
  no = () => true,
): boolean {
  const arm = (truth: boolean) => () => {
    context.service(Guards).assume(test, truth);
    return truth ? yes() : no();
  };
  return branch(context, at, [arm(true), arm(false)]);
}

/** Runs code that may run any number of times, or never. */
export function perhaps(context: RunContext, at: Span, body: () => unknown): void {
  context.service(Alternatives).repeating.add(at);
  branch(context, at, [() => true, () => body() !== false]);
}

/**
 * Runs `body`, which may call `leave` from any branch; falling out of it leaves too. Returns whether it was left at
 * all. An `except` block that leaves is taken to fail after the changes of its `try`, and to hand no frame on.
 */
export function withExits(context: RunContext, at: Span, body: (leave: () => void) => boolean): boolean {
  const runtime = context.service(Runtime);
  const { handling } = runtime;
  const exits: Exit[] = [];
  const failures: Exit[] = [];
  context.journal.gather(at, (exit) => {
    const leave = () => void (runtime.handling > handling ? failures : exits).push(exit());
    if (body(leave)) leave();
    return exits.length > 0 ? exits : failures;
  });
  for (const failure of exits.length > 0 ? failures : [])
    context.journal.commit(
      [new Map(), new Map([...(failure ?? [])].filter(([, value]) => !(value instanceof Handle)))],
      at,
    );
  return exits.length + failures.length > 0;
}
