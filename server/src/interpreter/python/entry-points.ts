import type { Parameter } from "../../syntax/python/ast.ts";
import type { Context } from "../context.ts";
import { unknownInstance } from "./annotations.ts";
import type { Instance, PyClass } from "./classes.ts";
import { truthOf } from "./comparisons.ts";
import { dictOf, NO_ENTRIES, sequenceOf } from "./containers.ts";
import { PyFunction } from "./functions.ts";
import { Runtime } from "./runtime.ts";
import { unknown, type Value } from "./values.ts";

/** The methods that prepare an object before its others are called. */
const INITIALISERS = ["__init__", "__post_init__", "setUpClass", "setUp", "setup_method"];

/**
 * Runs the functions that the file defines and never calls, each from the state at the end of the module. Callers go
 * first, so that a helper runs with their arguments and not with unknown ones.
 */
export function runEntryPoints(context: Context): void {
  const { defined, entered } = context.service(Runtime);
  const runNew = (from: number): void => {
    for (const fn of callersFirst([...defined.values()].slice(from).filter(({ span }) => !entered.has(span.start)))) {
      if (entered.has(fn.span.start)) continue;
      context.journal.attempt(() => {
        const known = defined.size;
        context.entryPoint = fn.span;
        runAlone(fn, context);
        if (defined.size > known) runNew(known);
      });
    }
  };
  runNew(0);
}

function bodyText({ code, env }: PyFunction): string {
  return "kind" in code ? "" : env.activation.module.source.text.slice(code.end, code.blockEnd);
}

function callersFirst(functions: readonly PyFunction[]): PyFunction[] {
  const byName = new Map<string, PyFunction[]>();
  for (const fn of functions) byName.get(fn.name)?.push(fn) ?? byName.set(fn.name, [fn]);
  const calleesFirst: PyFunction[] = [];
  const seen = new Set<PyFunction>();
  const expanded = new Set<string>();
  const pending = functions.map((fn) => ({ fn, isDone: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { fn, isDone } = next;
    if (isDone) calleesFirst.push(fn);
    if (seen.has(fn)) continue;
    seen.add(fn);
    pending.push({ fn, isDone: true });
    for (const word of bodyText(fn).match(/\w+/g) ?? []) {
      const callees = byName.get(word);
      if (!callees || expanded.has(word)) continue;
      if (callees.length > 1) expanded.add(word);
      for (const callee of callees) if (!seen.has(callee)) pending.push({ fn: callee, isDone: false });
    }
  }
  const isLate = ({ name }: PyFunction) => Number(name === "<lambda>" || INITIALISERS.includes(name));
  return calleesFirst.reverse().sort((a, b) => isLate(a) - isLate(b));
}

function runAlone(fn: PyFunction, context: Context): void {
  const { owner, binding } = fn;
  const self = !owner || binding === "static" ? undefined : binding === "class" ? owner : prepared(owner, fn, context);
  runWith(fn, self, context);
}

function runWith(fn: PyFunction, self: Value | undefined, context: Context): void {
  try {
    fn.run(
      fn.parameters.map((parameter, i) => (i === 0 && self) || argumentFor(fn, parameter, context)),
      context,
    );
  } catch (error) {
    context.facts.skipped.push({ cause: "fault", error, span: fn.span });
  }
}

/** A default that names something is what most callers use. A switch or `None` is left open, to follow both ways. */
function argumentFor(fn: PyFunction, parameter: Parameter, context: Context): Value {
  const open = fn.unknownParameter(parameter);
  if (parameter.form === "*") return sequenceOf("tuple", { values: [], rest: open }, context);
  if (parameter.form === "**") return dictOf({ ...NO_ENTRIES, open: true }, context);
  const value = fn.defaults.get(parameter);
  const isTelling =
    value && (value.kind === "object" || value.kind === "float" || truthOf(value) === true) && value.kind !== "bool";
  return isTelling ? value : open;
}

/** An object as its constructor leaves it, less the attributes that its other methods may have changed since. */
function prepared(type: PyClass, method: PyFunction, context: Context): Instance {
  const instance = unknownInstance(type, unknown("self", `${method.span.file}:${type.name}`), method.env.activation);
  if (INITIALISERS.includes(method.name)) return instance;
  const { entered } = context.service(Runtime);
  for (const name of INITIALISERS) {
    const initialiser = type.find(name);
    if (!(initialiser instanceof PyFunction)) continue;
    const run = () => runWith(initialiser, initialiser.binding === "class" ? type : instance, context);
    if (initialiser.span.file === context.facts.file && !entered.has(initialiser.span.start)) run();
    else context.quietly(run);
  }
  for (const name of reassignedAttributes(type)) {
    if (instance.fields.has(name) || type.find(name)) instance.fields.set(name, instance.unknownField(name));
  }
  return instance;
}

const reassigned = new WeakMap<PyClass, readonly string[]>();

function reassignedAttributes(type: PyClass): readonly string[] {
  let names = reassigned.get(type);
  if (names) return names;
  const methods = type.lineage
    .flatMap(({ scope }) => scope.names().map((name) => scope.own(name)))
    .filter((member) => member instanceof PyFunction);
  const text = methods
    .filter(({ name }) => !INITIALISERS.includes(name))
    .map(bodyText)
    .join("\n");
  const changes = text.matchAll(
    /\bself\.(\w+)(?:\s*(?::[^=\n]+|[-+|])?=(?!=)|\[[^\n]*\]\s*=(?!=)|\.(?:append|extend|add|update)\()/g,
  );
  reassigned.set(type, (names = [...new Set(Array.from(changes, ([, name = ""]) => name))]));
  return names;
}
