import { groupBy } from "../base/collections.ts";
import { postOrder } from "../base/graphs.ts";
import { parametersIn } from "../base/parameters.ts";
import type { RunContext } from "../base/run-context.ts";
import { finish, type Work } from "../base/work.ts";
import type { Parameter } from "../syntax/python/ast.ts";
import { scopeOf } from "../syntax/python/binder.ts";
import type { Code } from "../syntax/python/code.ts";
import { Clause, parseModule } from "../syntax/python/module.ts";
import type { Range } from "../syntax/python/scanner.ts";
import { unknownInstance } from "./annotations.ts";
import type { Instance, PyClass } from "./classes.ts";
import { truthOf } from "./comparisons.ts";
import { dictOf, NO_ENTRIES, sequenceOf } from "./containers.ts";
import { PyFunction } from "./functions.ts";
import { storedName } from "./private-names.ts";
import { Runtime } from "./runtime.ts";
import { changedPaths, forgetPlaceholders } from "./skipped.ts";
import { NONE, stringOf, unknown, type Value } from "./values.ts";

/** The methods that prepare an object before its others are called. */
const INITIALISERS = ["__init__", "__post_init__", "setUpClass", "setUp", "setup_method"];

/**
 * Runs the functions that the file defines and never calls, each from the state at the end of the module. Callers go
 * first, so that a helper runs with their arguments and not with unknown ones. With `needed`, only those that have one of
 * these names run.
 */
export function* runEntryPoints(context: RunContext, needed?: ReadonlySet<string>): Work {
  const { defined, entered } = context.service(Runtime);
  function* runNew(from: number): Work {
    for (const fn of callersFirst([...defined.values()].slice(from).filter(({ span }) => !entered.has(span.start)))) {
      const [code, body] = bodyOf(fn);
      if (entered.has(fn.span.start) || (needed && !code.mentions(needed, body))) continue;
      context.journal.attempt(() => {
        const known = defined.size;
        context.entryPoint = fn.span;
        runAlone(fn, context);
        if (defined.size > known) finish(runNew(known));
      });
      yield;
    }
  }
  for (const fn of defined.values()) if (!entered.has(fn.span.start)) forgetPlaceholders(fn);
  yield* runNew(0);
  runUnreached(context);
}

/**
 * A function's callers in this file may all pass by one of its branches. It runs once more with unknown arguments,
 * and the facts from the lines that had not run are kept.
 */
function runUnreached(context: RunContext): void {
  const { defined, reached, library } = context.service(Runtime);
  // Running one may define more.
  for (const fn of Array.from(defined.values())) {
    if (!(fn.code instanceof Clause)) continue;
    const scope = scopeOf(fn.env.activation.module.source, fn.code);
    const isMissed = (line: Clause) => line.keyword === "" && !reached.has(line);
    if (!scope.linesMentioning(library.mainCalls).some(isMissed)) continue;
    const missed = scope.lines.filter(isMissed);
    context.entryPoint = fn.span;
    context.quietly(
      () => context.journal.attempt(() => runAlone(fn, context, false)),
      (place) =>
        place.file === fn.span.file && missed.some(({ start, end }) => start <= place.start && place.end <= end),
    );
  }
}

/** A lambda's code is left out. */
function bodyOf({ code, env }: PyFunction): [Code, Range] {
  const range = code instanceof Clause ? { start: code.end, end: code.blockEnd } : { start: 0, end: 0 };
  return [parseModule(env.activation.module.source).code, range];
}

function callersFirst(functions: readonly PyFunction[]): PyFunction[] {
  const byName = groupBy(functions, ({ name }) => name);
  const expanded = new Set<string>();
  const calleesFirst = postOrder(functions, (fn) => {
    const [code, body] = bodyOf(fn);
    return code.namesIn(body).flatMap((word) => {
      const callees = expanded.has(word) ? [] : (byName.get(word) ?? []);
      if (callees.length > 1) expanded.add(word);
      return callees;
    });
  });
  const isLate = ({ name }: PyFunction) => Number(name === "<lambda>" || INITIALISERS.includes(name));
  return calleesFirst.reverse().sort((a, b) => isLate(a) - isLate(b));
}

function runAlone(fn: PyFunction, context: RunContext, withDefaults = true): void {
  const { owner, binding } = fn;
  const self = !owner || binding === "static" ? undefined : binding === "class" ? owner : prepared(owner, fn, context);
  runWith(fn, self, context, withDefaults);
}

function runWith(fn: PyFunction, self: Value | undefined, context: RunContext, withDefaults = true): void {
  try {
    fn.run(
      fn.parameters.map((parameter, i) => (i === 0 && self) || argumentFor(fn, parameter, withDefaults, context)),
      context,
    );
  } catch (error) {
    context.fault(error, fn.span);
  }
}

/** A default that names something is what most callers use. A switch or `None` is left open, to follow both ways. */
function argumentFor(fn: PyFunction, parameter: Parameter, withDefaults: boolean, context: RunContext): Value {
  const open = fn.unknownParameter(parameter);
  if (parameter.form === "*") return sequenceOf("tuple", { values: [], rest: open }, context);
  if (parameter.form === "**") return dictOf({ ...NO_ENTRIES, open: true }, context);
  const value = withDefaults ? fn.defaults().get(parameter) : undefined;
  const isTelling =
    value && (value.kind === "object" || value.kind === "float" || truthOf(value) === true) && value.kind !== "bool";
  return value && (isTelling || parametersIn(stringOf(value) ?? "").length > 0) ? value : open;
}

/** An object as its constructor leaves it, less the attributes that its other methods may have changed since. */
function prepared(type: PyClass, method: PyFunction, context: RunContext): Instance {
  const instance = unknownInstance(type, unknown("self", `${method.span.file}:${type.name}`), method.env.activation);
  const replaced = new Set(overridden(type));
  for (const hook of hooks(type, replaced)) hook.isWrapped = true;
  for (const name of placeholders(type, replaced)) instance.fields.set(name, instance.unknownField(name));
  if (INITIALISERS.includes(method.name)) return instance;
  const { entered } = context.service(Runtime);
  for (const name of INITIALISERS) {
    const initialiser = type.find(name);
    if (!(initialiser instanceof PyFunction)) continue;
    const run = () => runWith(initialiser, initialiser.binding === "class" ? type : instance, context);
    if (initialiser.span.file === context.file && !entered.has(initialiser.span.start)) run();
    else context.quietly(run);
  }
  for (const name of reassignedAttributes(type)) {
    if (instance.fields.has(name) || type.find(name)) instance.fields.set(name, instance.unknownField(name));
  }
  return instance;
}

/** The object may be of a subclass, which fills in the class attributes that are left empty and may replace others. */
function placeholders(type: PyClass, replaced: ReadonlySet<string>): string[] {
  return type.lineage
    .flatMap(({ scope }) => scope.dataNames())
    .filter((name) => replaced.has(name) || truthOf(type.find(name) ?? NONE) === false);
}

function overridden({ subclasses }: PyClass): string[] {
  return subclasses.flatMap((child) => [...child.scope.names(), ...overridden(child)]);
}

/** The methods that a subclass overrides, or that only hand a value back and are there to be overridden. */
function hooks(type: PyClass, replaced: ReadonlySet<string>): PyFunction[] {
  const onlyReturns = ({ code }: PyFunction): boolean =>
    code instanceof Clause &&
    code.body.every(
      (line) => line.kind === "python" && (line.clauses[0].isInert || /^return \w+\s*$/.test(line.clauses[0].code)),
    );
  const methods = type.scope
    .names()
    .map((name) => type.scope.own(name))
    .filter((member) => member instanceof PyFunction);
  return methods.filter((method) => replaced.has(method.name) || onlyReturns(method));
}

const reassigned = new WeakMap<PyClass, readonly string[]>();

function reassignedAttributes(type: PyClass): readonly string[] {
  let names = reassigned.get(type);
  if (names) return names;
  const methods = type.lineage
    .flatMap(({ scope }) => scope.names().map((name) => scope.own(name)))
    .filter((member) => member instanceof PyFunction);
  const changed = methods
    .filter(({ name }) => !INITIALISERS.includes(name))
    .flatMap((method) =>
      changedPaths(method).flatMap(([root, name]) =>
        name && root === method.parameters[0]?.name ? storedName(name, method.owner) : [],
      ),
    );
  reassigned.set(type, (names = [...new Set(changed)]));
  return names;
}
