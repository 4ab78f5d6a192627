import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import type { Expr, Parameter } from "../syntax/python/ast.ts";
import { scopeOf } from "../syntax/python/binder.ts";
import { Clause } from "../syntax/python/module.ts";
import { refine } from "./annotations.ts";
import type { CachedResults } from "./cached-results.ts";
import { type Call, implicitArgument, positionalValues, withArguments } from "./call.ts";
import { type PyClass, Super } from "./classes.ts";
import { concatItems, dictOf, itemsOf, iteratorOf, NO_ENTRIES, sequenceOf, withEntries } from "./containers.ts";
import { escape, mayHaveRun } from "./escapes.ts";
import { evaluate, mergeResults } from "./expressions.ts";
import { asCaller, Generator, type OnYield } from "./generators.ts";
import { Guards, type Outcome } from "./guards.ts";
import { callValue } from "./members.ts";
import { activate, type Env, spanOf, withExits } from "./runtime.ts";
import { Scope } from "./scope.ts";
import { skipCall, skipFunction } from "./skipped.ts";
import { isBroken, runBlock } from "./statements.ts";
import { isTestFile } from "./test-files.ts";
import { fresh, named, raising } from "./unknowns.ts";
import { Builtin, NONE, PyObject, str, type Unknown, unknown, type Value } from "./values.ts";

export type Binding = "instance" | "static" | "class" | "property" | "cachedProperty";

/** A `def` or a `lambda`, with the variables that it closes over. */
export class PyFunction extends PyObject {
  /** The class in whose body it is defined. */
  readonly owner: PyClass | undefined;
  binding: Binding = "instance";
  /** What assigning to it calls, if it is a property. */
  setter: PyFunction | undefined;
  /** What it has returned, if it is cached. */
  results: CachedResults | undefined;
  /** A decorator out of sight, or a subclass, may give another result in the place of its own. */
  isWrapped = false;
  override readonly isCallback = true;
  #defaults: Map<Parameter, Value> | undefined;

  constructor(
    readonly name: string,
    /** Where it is defined. */
    readonly env: Env,
    readonly span: Span,
    readonly code: Clause | (Expr & { kind: "lambda" }),
  ) {
    super();
    this.owner = env.activation.class;
  }

  get parameters(): readonly Parameter[] {
    if (!(this.code instanceof Clause)) return this.code.parameters;
    const { line } = this.code;
    return line.kind === "def" ? line.parameters : [];
  }

  /** The annotation of its result. */
  get returns(): string | undefined {
    return this.code instanceof Clause && this.code.line.kind === "def" ? this.code.line.returns : undefined;
  }

  get isGenerator(): boolean {
    const { code, env } = this;
    return code instanceof Clause && scopeOf(env.activation.module.source, code).isGenerator;
  }

  /** Evaluated when they are first asked for. */
  defaults(): Map<Parameter, Value> {
    if (this.#defaults) return this.#defaults;
    const defaults = (this.#defaults = new Map<Parameter, Value>());
    for (const parameter of this.parameters)
      if (parameter.default) defaults.set(parameter, evaluate(parameter.default, this.env));
    return defaults;
  }

  override attribute(name: string): Value | undefined {
    return name === "__name__" ? str(this.name) : undefined;
  }

  override call(call: Call, context: RunContext): Value | undefined {
    return this.invoke(call, context);
  }

  override escape(span: Span, context: RunContext): void {
    const { runtime } = this.env.activation;
    const { steps, handleUses, callbackSteps } = runtime;
    if (callbackSteps > LIMITS.callbackSteps) return skipCall(this, [], span, context);
    mayHaveRun(this, span, context);
    // Plain Python costs less to run than to skip.
    if (runtime.handleUses > handleUses) runtime.callbackSteps = callbackSteps + runtime.steps - steps;
  }

  /** `onYield` takes the place of collecting what a generator yields. */
  invoke(call: Call, context: RunContext, onYield?: OnYield): Value | undefined {
    const { span } = call.origin;
    const { runtime } = this.env.activation;
    const calls = [...context.calls, span];
    const values = within(calls, context, () => this.bind(call, context));
    if (!this.mayEnter(values, span, context)) return undefined;
    // A generator may run after its callers have paused. They still count, or a recursion through it would never end.
    const callers = this.isGenerator ? [...runtime.stack] : [];
    const run = (taker?: OnYield) => {
      const outside = taker && asCaller(taker, runtime, context);
      const depth = runtime.stack.length;
      for (const caller of callers) if (!runtime.stack.includes(caller)) runtime.stack.push(caller);
      try {
        return within(calls, context, () => this.run(values, context, outside));
      } finally {
        runtime.stack.length = depth;
      }
    };
    if (!onYield && this.isGenerator) return new Generator(run, span, context);
    const result = this.results ? this.results.of(values, run) : run(onYield);
    if (this.isWrapped && result.kind === "handle") runtime.library.mayBeReplaced(result);
    return result;
  }

  /** Whether a call is followed. If not, what it could change is made unknown. */
  private mayEnter(values: readonly Value[], span: Span, context: RunContext): boolean {
    const { runtime, module } = this.env.activation;
    // A test's toy inputs prove nothing about the code that it calls, which has a run of its own.
    if (!module.isTest && span.file !== module.source.file && isTestFile(span.file, runtime.project.root)) {
      for (const value of values) escape(value, span, context);
      return false;
    }
    // A recursion that an unknown condition ends would never end here. One that has reached the limit may also fork.
    const isEndless = ({ function: { code }, uncertainty }: (typeof runtime.stack)[number]) =>
      code === this.code && (uncertainty < context.uncertainty || runtime.runaway.has(code));
    if (runtime.stack.some(isEndless)) {
      // The pass that is in progress stands for the deeper ones.
      skipFunction(this, values, span, context);
      return false;
    }
    if (runtime.stack.length >= LIMITS.callDepth) {
      context.limit("callDepth", span);
      for (const entry of runtime.stack) runtime.runaway.add(entry.function.code);
    } else if (runtime.hasBudget(span)) return true;
    skipCall(this, values, span, context);
    return false;
  }

  /** The value of a parameter that no call gives. */
  unknownParameter(parameter: Parameter): Unknown {
    return unknown(parameter.name, spanKey(spanOf(this.env, parameter)));
  }

  private bind(call: Call, context: RunContext): Value[] {
    const given = positionalValues(call);
    const open = call.morePositional
      ? given.findIndex((value, i) => value.kind === "unknown" && call.args[i]?.spread)
      : -1;
    const more = open < 0 ? undefined : given.splice(open)[0];
    const byName = new Map<string, Value>();
    for (const { keyword, value } of call.args) if (keyword !== undefined) byName.set(keyword, value);
    return this.parameters.map((parameter) => {
      const { form, name } = parameter;
      if (form === "*")
        return sequenceOf(
          "tuple",
          { values: given.splice(0), rest: more?.kind === "unknown" ? more : undefined },
          context,
        );
      if (form === "**") {
        const pairs = [...byName].map(([key, value]) => [str(key), value] as const);
        return dictOf(withEntries(NO_ENTRIES, pairs, call.moreKeywords), context);
      }
      const value = (form === "plain" ? given.shift() : undefined) ?? byName.get(name);
      byName.delete(name);
      const mayBeGiven = call.moreKeywords || (more !== undefined && form === "plain");
      return (
        value ??
        (mayBeGiven ? undefined : this.defaults().get(parameter)) ??
        fresh(name, spanOf(this.env, parameter), context)
      );
    });
  }

  /** Runs the body with one value for each parameter. */
  run(values: readonly Value[], context: RunContext, onYield?: OnYield): Value {
    const { code, env } = this;
    const { runtime, module } = env.activation;
    runtime.markEntered(this);
    runtime.stack.push({ function: this, uncertainty: context.uncertainty });
    try {
      if (code instanceof Clause) {
        isBroken(code, env.activation);
        return refine(this.runBody(code, values, context, onYield), this.returns, this.span, env.activation);
      }
      const scope = this.scopeWith(values, context);
      const activation = activate(context, module, scope, { function: this, self: values[0] });
      return evaluate(code.body, { activation, context, scope, statement: env.statement, base: env.base });
    } finally {
      runtime.stack.pop();
    }
  }

  private scopeWith(values: readonly Value[], context: RunContext): Scope {
    const { activation: outer, scope: around } = this.env;
    const scope = new Scope(context, outer.class && around === outer.scope ? around.parent : around);
    this.parameters.forEach((parameter, i) => {
      const { name, form, annotation } = parameter;
      const value = named(values[i] ?? NONE, name);
      const isDescribed = value.kind === "unknown" && form !== "*" && form !== "**";
      scope.set(name, isDescribed ? refine(value, annotation, spanOf(this.env, parameter), outer) : value);
    });
    return scope;
  }

  private runBody(code: Clause, values: readonly Value[], context: RunContext, onYield?: OnYield): Value {
    const results: Outcome[] = [];
    const yielded = !onYield && this.isGenerator ? iteratorOf({ values: [] }, context) : undefined;
    if (yielded)
      onYield = (value, from) => {
        const items = from ? itemsOf(value, this.span, context) : { values: [value] };
        yielded.items.set(concatItems(yielded.items.get(), items));
        return true;
      };
    let scope: Scope | undefined;
    withExits(context, this.span, (leave) => {
      const onReturn = (value: Value) => {
        results.push({ value, path: context.service(Guards).path.get() });
        leave();
      };
      // Made in here, its variables need no record of their changes.
      scope = this.scopeWith(values, context);
      const parts = { function: this, self: values[0], onReturn, onYield };
      if (runBlock(code.body, activate(context, this.env.activation.module, scope, parts))) onReturn(NONE);
      // It always raises, and a caller that catches that sees what it has changed.
      else if (results.length === 0) {
        context.hasRaised.set(true);
        leave();
      }
      scope.closed = true;
      return false;
    });
    if (scope) scope.closed = false;
    if (yielded) return yielded;
    const label = `${this.name}()`;
    return results.length === 0 ? raising(label, this.span, context) : mergeResults(results, label, this.span, context);
  }
}

function within<R>(calls: readonly Span[], context: RunContext, body: () => R): R {
  const outer = context.calls;
  context.calls = calls;
  try {
    return body();
  } finally {
    context.calls = outer;
  }
}

/** A function with its first arguments given: a bound method, or `functools.partial`. */
export class Partial extends PyObject {
  override readonly isCallback = true;

  constructor(
    readonly target: Value,
    private readonly first: Pick<Call, "args"> | Value,
  ) {
    super();
  }

  override escape(span: Span, context: RunContext): void {
    mayHaveRun(this, span, context);
  }

  override call(call: Call, context: RunContext): Value {
    if (!("args" in this.first))
      return callValue(
        this.target,
        withArguments(call, [implicitArgument(this.first, call.span), ...call.args]),
        context,
      );
    const { args } = this.first;
    const kept = args.filter(
      ({ keyword }) => keyword === undefined || !call.args.some((arg) => arg.keyword === keyword),
    );
    const all = [...kept, ...call.args];
    const ordered =
      kept.at(-1)?.keyword === undefined
        ? all
        : all.sort((a, b) => Number(a.keyword !== undefined) - Number(b.keyword !== undefined));
    return callValue(this.target, withArguments(call, ordered), context);
  }
}

/** What calling a `@contextmanager` function gives. The block of the `with` runs at its `yield`. */
export class GeneratorContext extends PyObject {
  constructor(
    private readonly generator: PyFunction,
    private readonly site: Call,
  ) {
    super();
  }

  /** Whoever gets it may enter it, and stay inside, as an `ExitStack` does. */
  override escape(span: Span, context: RunContext): void {
    skipFunction(this.generator, [], span, context);
  }

  /** As a decorator, it runs each call of the function inside itself. */
  override call(decoration: Call): Value {
    const [target = NONE] = positionalValues(decoration);
    return new Builtin("contextmanager", (call, context) => {
      let result: Value | undefined;
      this.around(() => Boolean((result = callValue(target, call, context))), context);
      return result;
    });
  }

  around(block: (value: Value) => boolean, context: RunContext): boolean {
    let continues: boolean | undefined;
    this.generator.invoke(this.site, context, (value) => {
      continues = block(value) || continues === true;
      return true;
    });
    return continues ?? block(fresh(this.generator.name, this.site.span, context));
  }
}

export function superOf({ activation, statement, context }: Env): Value {
  const owner = activation.function?.owner;
  return owner && activation.self ? new Super(owner, activation.self) : fresh("super()", statement, context);
}
