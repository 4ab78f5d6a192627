import type { Cell, Changes } from "../base/journal.ts";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import { type Clause, parseModule } from "../syntax/python/module.ts";
import { assign } from "./assignment.ts";
import { truthOf } from "./comparisons.ts";
import { itemsOf, oneOf } from "./containers.ts";
import { evaluate } from "./expressions.ts";
import { Generator } from "./generators.ts";
import { Guards } from "./guards.ts";
import { sampleOf } from "./merge.ts";
import { type Activation, perhaps, Runtime, withExits, withHandlers } from "./runtime.ts";
import { Variable } from "./scope.ts";
import { envAt, runBlock, testOf } from "./statements.ts";
import { fresh } from "./unknowns.ts";
import { amended, type Entries, int, type Items, PyObject, type Str, type Unknown, type Value } from "./values.ts";

const EXITS = words("break return yield");
const COUNTERS = words("int float bool none");

/** `range(...)`, which is never spelt out past the loop limit. */
export class IntRange extends PyObject {
  readonly length: number;

  constructor(
    private readonly start: number,
    end: number,
    private readonly step: number,
    private readonly span: Span,
  ) {
    super();
    this.length = Math.max(0, Math.ceil((end - start) / step));
  }

  override iterate(context: RunContext): Items {
    if (this.length <= LIMITS.loopIterations)
      return { values: Array.from({ length: this.length }, (_, i) => int(this.start + i * this.step)) };
    context.allows(this.length, this.span);
    return { values: [], rest: fresh("range", this.span, context, "plain") };
  }
}

/** Follows a loop pass by pass while the limits allow, and then takes one pass with an unknown item for all the rest. */
export class Unrolling {
  private readonly runtime: Runtime;
  private passes = 0;
  /** How things stood before it, if it goes over a `range`. */
  private counting: Runtime["plainLoopStart"];

  constructor(
    private readonly span: Span,
    private readonly context: RunContext,
  ) {
    this.runtime = context.service(Runtime);
  }

  /** `each` returns whether to go on. Returns whether the loop ran to its end. */
  over(iterable: Value, each: (item: Value) => boolean, others: (rest: Unknown) => void): boolean {
    const { context, span } = this;
    const isLong = iterable instanceof IntRange && iterable.length > LIMITS.loopIterations;
    if (iterable instanceof IntRange)
      this.counting = { steps: this.runtime.steps, handleUses: this.runtime.handleUses };
    const items: Items = isLong ? { values: [] } : itemsOf(iterable, span, context);
    const { rest } = items;
    let { values } = items;
    return this.within(() => {
      let done = 0;
      while (values.length <= LIMITS.loopIterations && done < values.length && this.mayContinue()) {
        if (!this.pass(() => each(values[done++]!))) return false;
        // Python goes through a list by position, and so sees what the loop itself adds or removes.
        if (iterable.kind === "list" && !iterable.items.get().rest) ({ values } = iterable.items.get());
      }
      if (isLong || done < values.length)
        this.cutShort(
          () => others(amended(fresh("items", span, context), { sample: sampleOf(values.slice(done), span, context) })),
          isLong || values.length > LIMITS.loopIterations,
        );
      else if (rest) this.pass(() => others(rest));
      return true;
    });
  }

  within<R>(body: () => R): R {
    const { runtime } = this;
    const { loopStart, plainLoopStart, steps, handleUses } = runtime;
    runtime.loopStart ??= steps;
    if (plainLoopStart?.handleUses !== handleUses) runtime.plainLoopStart = { steps, handleUses };
    try {
      return body();
    } finally {
      [runtime.loopStart, runtime.plainLoopStart] = [loopStart, plainLoopStart];
    }
  }

  mayContinue(): boolean {
    const { steps, handleUses, loopStart = steps, plainLoopStart: plain } = this.runtime;
    const { counting } = this;
    if (plain?.handleUses === handleUses && steps - plain.steps > LIMITS.plainLoopSteps) return false;
    const allowed = counting?.handleUses === handleUses ? LIMITS.numericLoopSteps : LIMITS.plainLoopSteps;
    if (counting && steps - counting.steps > allowed) return false;
    const isShort = this.passes < LIMITS.loopIterations && steps - loopStart < LIMITS.loopSteps;
    return (this.passes < LIMITS.shortLoop || isShort) && this.runtime.hasBudget(this.span);
  }

  pass<R>(body: () => R): R {
    const { iteration } = this.runtime;
    this.runtime.steps++;
    this.runtime.iteration += `#${this.passes++}`;
    try {
      return body();
    } finally {
      this.runtime.iteration = iteration;
    }
  }

  /**
   * Takes a pass that may or may not happen, for any number of them. It starts with what the first has, so for as long as
   * a pass makes a known value unknown, another follows.
   */
  repeated(pass: () => void): void {
    const { runtime } = this;
    let isOpen = this.#widens(pass);
    for (
      let more = 0;
      isOpen && more < LIMITS.widenings && !runtime.isRehearsing && runtime.hasBudget(this.span);
      more++
    )
      runtime.rehearse(() => (isOpen = this.#widens(() => this.pass(pass))));
  }

  /**
   * A container that grows, or a `None` that gives way to a frame, can change what the next pass does only through a test
   * that this one decided.
   */
  #widens(pass: () => void): boolean {
    const { journal } = this.context;
    const { decisions } = this.runtime;
    const { changes } = journal.attempt(pass);
    const opens = () =>
      [...changes].some(([cell, after]) =>
        isWhole(cell.get()) ? cell.get() !== after : kindOf(cell.get()) === "none" && kindOf(after) === "handle",
      );
    const widens = countersIn(changes).length > 0 || (this.runtime.decisions > decisions && opens());
    journal.commit([changes], this.span);
    return widens;
  }

  /** Takes the last pass. The limit is reported if the loop works with handles: no other hides anything from the user. */
  cutShort(body: () => void, isLong = this.passes >= LIMITS.loopIterations): void {
    const { handleUses, steps, loopStart = steps } = this.runtime;
    const isTold = isLong || steps - loopStart >= LIMITS.loopSteps;
    this.pass(body);
    if (isTold && this.runtime.handleUses > handleUses && this.runtime.hasBudget(this.span))
      this.context.limit(isLong ? "loopIterations" : "loopSteps", this.span);
  }
}

/** The variables that hold a constant, and to which some changes give another plain value. */
function countersIn(changes: Changes): Cell<unknown>[] {
  const isConstant = (held: unknown) =>
    COUNTERS.has(kindOf(held)) || (kindOf(held) === "str" && !isSymbolic((held as Str).value));
  return [...changes]
    .filter(([cell, after]) => cell instanceof Variable && isConstant(cell.get()) && cell.get() !== after)
    .flatMap(([cell, after]) => (kindOf(after) === "handle" || kindOf(after) === "object" ? [] : cell));
}

function kindOf(held: unknown): string {
  return (held as Partial<Value> | undefined)?.kind ?? "";
}

/** Whether it is the contents of a list or a dictionary, all of which are known. */
function isWhole(held: unknown): boolean {
  const { values, rest, pairs, open } = (held ?? {}) as Partial<Items & Entries>;
  const all = Array.isArray(values)
    ? !rest && values
    : pairs && !open && Array.from(pairs.values(), ([, value]) => value);
  return all ? all.every((value: Value) => value.kind !== "unknown") : false;
}

/** Runs a `for` or `while` statement, and returns whether control comes out of it. */
export function runLoop(header: Clause, otherwise: Clause | undefined, activation: Activation): boolean {
  const { context } = activation;
  const env = envAt(header, activation);
  const at = env.statement;
  const loop = new Unrolling(at, context);
  return withExits(context, at, (leaveLoop) => {
    let mayHaveLeft = false;
    const leaving =
      <T extends unknown[]>(leave: ((...values: T) => void) | undefined) =>
      (...values: T) => {
        mayHaveLeft = true;
        leave?.(...values);
      };
    const [onBreak, onReturn] = [leaving(leaveLoop), leaving(activation.onReturn)];
    const runBody = () =>
      withExits(context, at, (onContinue) =>
        runBlock(header.body, withHandlers(activation, { onBreak, onReturn, onContinue })),
      );
    const { line } = header;
    let completes = true;
    if (line.kind === "for") {
      const pass = (item: Value) => {
        assign(line.target, item, env);
        return runBody();
      };
      const through = (iterable: Value): boolean =>
        iterable instanceof Generator && !iterable.hasStarted
          ? iterable.stream((item, from) => (from ? through(item) : loop.pass(() => pass(item))), context)
          : loop.over(iterable, pass, (rest) => loop.repeated(() => perhaps(context, at, () => pass(oneOf(rest)))));
      completes = through(evaluate(line.iterable, env));
    } else completes = loop.within(() => runWhile(header, loop, runBody, () => mayHaveLeft, activation));
    return completes && runBlock(otherwise?.body ?? [], activation);
  });
}

function runWhile(
  header: Clause,
  loop: Unrolling,
  runBody: () => boolean,
  mayHaveLeft: () => boolean,
  activation: Activation,
): boolean {
  const { context } = activation;
  const at = envAt(header, activation).statement;
  const { line } = header;
  const isEndless = line.kind === "test" && (line.value.kind === "constant" || line.value.kind === "number");
  const hasExit = parseModule(activation.module.source).code.mentions(EXITS, {
    start: header.end,
    end: header.blockEnd,
  });
  const start = activation.runtime.steps;
  for (;;) {
    const test = testOf(header, activation);
    const truth = test && truthOf(test);
    if (truth === false) return true;
    const others = () =>
      loop.repeated(() =>
        perhaps(context, at, () => {
          context.service(Guards).assume(test, true);
          return runBody();
        }),
      );
    if (truth === undefined) loop.pass(others);
    else if (!loop.mayContinue() || activation.runtime.steps - start > LIMITS.plainLoopSteps) loop.cutShort(others);
    else {
      const { result, changes } = context.journal.attempt(() => loop.pass(runBody));
      // Once `while True` may have ended on something that we do not know, this pass stands for the rest.
      const isLast = isEndless && (!hasExit || mayHaveLeft());
      const unchanged = isLast ? countersIn(changes).map((cell) => [cell, cell.get()] as const) : [];
      context.journal.commit(isLast ? [changes, new Map([...changes, ...unchanged])] : [changes], at);
      if (!result) return false;
      if (!isLast) continue;
    }
    return true;
  }
}
