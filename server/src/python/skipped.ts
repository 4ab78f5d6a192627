// A call that is not followed makes unknown whatever the function's code could have changed.
import { remember } from "../base/collections.ts";
import { postOrder } from "../base/graphs.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import { namesOf, scopeOf } from "../syntax/python/binder.ts";
import { type LineNames, namesIn, pathOf } from "../syntax/python/line-names.ts";
import { Clause } from "../syntax/python/module.ts";
import { Instance, PyClass } from "./classes.ts";
import { truthOf } from "./comparisons.ts";
import { escape } from "./escapes.ts";
import { Partial, PyFunction } from "./functions.ts";
import { PyModule } from "./modules.ts";
import type { Value } from "./values.ts";

const CHANGING_METHODS = words(
  `append appendleft extend insert add update setdefault remove discard pop popitem clear sort reverse`,
);

const changed = new WeakMap<object, readonly (readonly string[])[]>();
const known = new WeakMap<Clause, readonly LineNames[]>();

/** What the lines of a function, and of those inside it, do with names. */
export function linesOf({ code, env }: PyFunction): readonly LineNames[] {
  if (!(code instanceof Clause)) return [namesIn({ kind: "test", value: code.body })];
  return remember(known, code, () =>
    [...scopeOf(env.activation.module.source, code).all()].flatMap(({ lines }) => lines.map(namesOf)),
  );
}

/** The attributes and containers that a function's own lines change, such as `self.rows`. */
export function changedPaths(fn: PyFunction): readonly (readonly string[])[] {
  return remember(changed, fn.code, () =>
    linesOf(fn)
      .flatMap(({ stores, calls }) => [...stores, ...calls.filter(({ method = "" }) => CHANGING_METHODS.has(method))])
      .map(({ path }) => path),
  );
}

function forgetOuterVariables(fn: PyFunction, span: Span): void {
  for (const { globals, nonlocals } of linesOf(fn)) {
    for (const name of globals) fn.env.activation.module.scope.forget(name, span);
    for (const name of nonlocals) fn.env.scope.holder(name)?.forget(name, span);
  }
}

const GLOBAL = words("global");

/** A caller out of sight may first have run this function, which replaces a module's frames, or its variables left at 0. */
export function forgetPlaceholders(fn: PyFunction): void {
  if (!mentions(fn, GLOBAL)) return;
  const { scope } = fn.env.activation.module;
  for (const name of linesOf(fn).flatMap(({ globals }) => [...globals])) {
    const value = scope.own(name);
    if (value?.kind === "handle") fn.env.activation.runtime.library.mayBeReplaced(value);
    else if (value && value.kind !== "none" && truthOf(value) === false) scope.forget(name, fn.span);
  }
}

/** A function may have run, any number of times: what its lines change is unknown, and what those that it names change. */
export function skipFunction(fn: PyFunction, values: readonly Value[], span: Span, context: RunContext): void {
  const { settingCalls } = fn.env.activation.runtime.library;
  for (const each of functionsReached(fn, context)) {
    forgetOuterVariables(each, span);
    if (mentions(each, settingCalls)) context.unseenCode(span);
    for (const [root = "", field] of changedPaths(each)) {
      const place = each.parameters.findIndex(({ name }) => name === root);
      const owner = place < 0 ? each.env.scope.find(root) : each === fn ? values[place] : undefined;
      if (owner instanceof Instance && field !== undefined) owner.fields.forget(field, span);
      else if (owner && owner.kind !== "object") escape(owner, span, context);
    }
  }
}

const reachable = new WeakMap<PyFunction, readonly PyFunction[]>();

/** It and the functions that it names, at any remove. */
function functionsReached(fn: PyFunction, context: RunContext): readonly PyFunction[] {
  const named = (each: PyFunction) => namedBy(each, context).filter((value) => value instanceof PyFunction);
  return remember(reachable, fn, () => postOrder([fn], named));
}

function mentions({ code, env }: PyFunction, names: ReadonlySet<string>): boolean {
  return code instanceof Clause && scopeOf(env.activation.module.source, code).mentions(names);
}

/** Past a limit, nothing of a call runs: all that its code names, or that of the functions it names, may have changed. */
export function skipCall(fn: PyFunction, values: readonly Value[], span: Span, context: RunContext): void {
  context.unseenCode(span);
  const reached = new Set<Value | undefined>([fn, ...values]);
  for (const value of reached) {
    if (value instanceof PyFunction) {
      forgetOuterVariables(value, span);
      for (const named of namedBy(value, context)) reached.add(named);
    } else if (value instanceof Partial) reached.add(value.target);
    else if (value instanceof PyClass) {
      for (const { scope } of value.lineage) for (const [, member] of scope.values()) reached.add(member);
    } else if (value) {
      if (value instanceof Instance) reached.add(value.class);
      escape(value, span, context);
    }
  }
}

function namedBy(fn: PyFunction, context: RunContext): (Value | undefined)[] {
  const { scope } = fn.env;
  return linesOf(fn).flatMap(({ uses, chains }) => [
    ...uses.map(({ name }) => scope.find(name)),
    ...chains.map(pathOf).map(([root = "", member]) => {
      const module = scope.find(root);
      return module instanceof PyModule && member ? module.exported(member, context) : undefined;
    }),
  ]);
}
