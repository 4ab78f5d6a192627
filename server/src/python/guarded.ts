// `try` and `with`: the blocks that have something to do on the way out.

import type { Cell, Changes } from "../base/journal.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import type { Chain } from "../syntax/python/ast.ts";
import { namesOf } from "../syntax/python/binder.ts";
import type { Clause, Statement } from "../syntax/python/module.ts";
import { assign } from "./assignment.ts";
import { RaisingBranches } from "./choices.ts";
import { Instance, PyClass } from "./classes.ts";
import { isFromFile } from "./config-files.ts";
import { evaluate, mergeResults } from "./expressions.ts";
import { GeneratorContext } from "./functions.ts";
import { Guards, type Outcome } from "./guards.ts";
import { type Activation, join, withExits, withHandlers } from "./runtime.ts";
import { envAt, givesUp, isBroken, lastOf, runBlock } from "./statements.ts";
import { Handle, NONE, PyObject, type Value } from "./values.ts";

/** An activation in which `return`, `break` and `continue` first run `cleanUp`, and then leave if that comes out. */
function cleaningUp(activation: Activation, cleanUp: () => boolean): Activation {
  const { onReturn, onBreak, onContinue } = activation;
  return withHandlers(activation, {
    onReturn: (value) => cleanUp() && onReturn?.(value),
    onBreak: () => cleanUp() && onBreak?.(),
    onContinue: () => cleanUp() && onContinue?.(),
  });
}

/** Whether a block is one statement that looks something up or reads a number, and calls nothing else. */
function isLookup(block: readonly Statement[]): boolean {
  const [only, second] = block;
  const last = lastOf(block)?.kind;
  if (second || only?.kind !== "python" || (last !== "return" && last !== "assign")) return false;
  const readsNumber = ({ head, links }: Chain) =>
    head.kind === "name" && (head.name === "int" || head.name === "float") && links.length === 1;
  const { chains, stores } = namesOf(only.clauses[0]);
  return (
    stores.length === 0 &&
    chains.every((chain) => readsNumber(chain) || chain.links.every(({ kind }) => kind !== "call"))
  );
}

/**
 * A handler starts from the state before the `try`, with any of the body's changes to data, or at the `raise` if the body
 * always comes to one. What it changes is merged with the body's result, and so is a default that the body replaces. The rest is as the body left it, so a
 * handler that only logs costs no knowledge.
 */
export function runTry(clauses: readonly [Clause, ...Clause[]], outer: Activation): boolean {
  const { context, runtime } = outer;
  const part = (keyword: string) => clauses.find((clause) => clause.keyword === keyword)?.body ?? [];
  const activation = part("finally").length > 0 ? cleaningUp(outer, () => runBlock(part("finally"), outer)) : outer;
  const at = envAt(clauses[0], activation).statement;
  const returned: Value[] = [];
  const onReturn = (value: Value) => {
    returned.push(value);
    activation.onReturn?.(value);
  };
  const handlers = clauses.filter(({ keyword }) => keyword === "except");
  const forLibrary = handlers.filter((handler) => !givesUp(handler.body) && mayCatchLibrary(errorsOf(handler, outer)));
  const guards = context.service(Guards);
  const raised: Changes[] = [];
  const { result: tried, changes: done } = context.journal.attempt(() => {
    const body = () => runBlock(part("try"), withHandlers(activation, { onReturn }));
    const branches = context.service(RaisingBranches);
    const around = branches.changes;
    branches.changes = raised;
    const { result, failed } = context.tried(forLibrary.length > 0, body);
    branches.changes = around;
    return { failed, continues: result && runBlock(part("else"), activation) };
  });
  const main = { result: tried.continues, changes: done };
  const outcomes = main.result ? [main.changes] : [];
  const cannotRaise = [...returned, ...main.changes.values()].every(isConstant) && isLookup(part("try"));
  const raises = !main.result && returned.length === 0;
  const hasLoaded = [...returned, ...main.changes.values()].some(isFromFile);
  for (const handler of cannotRaise ? [] : handlers) {
    if (hasLoaded && catchesFileErrors(errorsOf(handler, outer))) continue;
    runtime.handling++;
    context.uncertainty++;
    try {
      const handle = () => {
        if (raises) context.journal.commit([main.changes], at);
        context.journal.commit([new Map(), ...raised], at);
        if (forLibrary.includes(handler)) guards.learn(tried.failed);
        return runBlock(handler.body, activation);
      };
      const { result, changes } = context.journal.attempt(() => {
        if (!raises && part("try").length > 1) context.journal.commit([new Map(), dataIn(main.changes, handler)], at);
        return context.journal.attempt(handle);
      }).result;
      const kept = main.result ? lasting(main.changes) : [];
      if (result) outcomes.push(new Map([...kept, [guards.path, guards.path.get()], ...changes]));
    } finally {
      runtime.handling--;
      context.uncertainty--;
    }
  }
  join(context, outcomes.length > 0 ? outcomes : [main.changes], at);
  if (outcomes.length === 0 && returned.length > 0) return false;
  return runBlock(part("finally"), outer) && outcomes.length > 0;
}

/** Errors of Python's own, which the library does not raise when it rejects a query or a write. */
const PYTHONS_OWN =
  words(`ImportError ModuleNotFoundError KeyError IndexError LookupError NameError AttributeError TypeError
  ValueError ZeroDivisionError StopIteration KeyboardInterrupt SystemExit AssertionError NotImplementedError`);

/** The classes that an `except` names. A bare one names none. */
function errorsOf(handler: Clause, activation: Activation): readonly Value[] {
  const { line } = handler;
  const named =
    line.kind === "with" ? line.items.flatMap(({ value }) => (value.kind === "tuple" ? value.items : value)) : [];
  return named.map((error) => evaluate(error, envAt(handler, activation)));
}

/** A file of the workspace that has been loaded is there, and is valid. */
function catchesFileErrors(errors: readonly Value[]): boolean {
  const pattern = /(?:FileNotFound|\bOS|\bIO|Decode|YAML)Error$/;
  return errors.length > 0 && errors.every((error) => error.kind === "unknown" && pattern.test(error.label));
}

function mayCatchLibrary(errors: readonly Value[]): boolean {
  const mayCatch = (error: Value) =>
    error.kind === "unknown" ? !PYTHONS_OWN.has(error.label) : !(error instanceof PyClass);
  return errors.length === 0 || errors.some(mayCatch);
}

/** `contextlib.suppress(...)` */
export class Suppression extends PyObject {
  constructor(readonly errors: readonly Value[]) {
    super();
  }
}

/** A body's changes to the containers and handles that were there before it, unless the handler only logs or raises. */
function dataIn(changes: Changes, { body }: Clause): Changes {
  const isData = (held: unknown) =>
    held instanceof Handle ||
    (held instanceof Object && (Array.isArray(Reflect.get(held, "values")) || "pairs" in held));
  const logs = body.every((statement) => statement.kind === "python" && statement.clauses[0].isInert);
  return new Map(
    logs || givesUp(body) ? [] : [...changes].filter(([cell, held]) => isData(held) && isData(cell.get())),
  );
}

/** The changes of a body that are taken to stand even if it fails. */
function lasting(changes: Changes): [Cell<unknown>, unknown][] {
  return [...changes].filter(([cell, value]) => !isDefault(cell.get(), value));
}

/** Whether a variable was set for the case that the body fails: `found = False`, or `None` for a frame. */
function isDefault(before: unknown, after: unknown): boolean {
  return isConstant(before) || (before === NONE && after instanceof Handle);
}

function isConstant(held: unknown): boolean {
  if (typeof held !== "object" || !held || !("value" in held)) return false;
  return typeof held.value !== "string" || !isSymbolic(held.value);
}

const EXPECTS_ERROR = words("raises( assertRaises( assertRaisesRegex( assertRaisesRegexp( assertRaisesMessage(");

export function runWith(header: Clause, activation: Activation): boolean {
  const { context } = activation;
  if (!header.mentions(EXPECTS_ERROR)) return enter(header, 0, activation);
  // The mistakes in a test's block that is meant to raise are deliberate.
  context.quietly(() => context.journal.attempt(() => runBlock(header.body, activation)));
  return true;
}

/** Enters the managers of a `with` from one on, and runs its block. */
function enter(header: Clause, index: number, activation: Activation): boolean {
  const { line } = header;
  const item = !isBroken(header, activation) && line.kind === "with" ? line.items[index] : undefined;
  if (!item) return runBlock(header.body, activation);
  const env = envAt(header, activation);
  const { context, statement } = env;
  const inside = (value: Value, within: Activation) => {
    if (item.target) assign(item.target, value, env);
    return enter(header, index + 1, within);
  };
  const manager = evaluate(item.value, env);
  if (manager instanceof GeneratorContext) return inGenerator(manager, inside, header, activation);
  if (manager instanceof Suppression) {
    const body = () => context.tried(mayCatchLibrary(manager.errors), () => inside(NONE, activation));
    const { result: tried, changes } = context.journal.attempt(body);
    const failure = context.journal.attempt(() => context.service(Guards).learn(tried.failed)).changes;
    join(context, tried.result ? [changes, new Map([...lasting(changes), ...failure])] : [failure], statement);
    return true;
  }
  if (!(manager instanceof Instance)) return inside(manager, activation);
  const exit = () => {
    manager.send("__exit__", [NONE, NONE, NONE], statement, context);
    return true;
  };
  return inside(manager.send("__enter__", [], statement, context) ?? manager, cleaningUp(activation, exit)) && exit();
}

/** The generator can finish only after the block, so the returns of a block that ends in one wait for it. */
function inGenerator(
  manager: GeneratorContext,
  inside: (value: Value, within: Activation) => boolean,
  header: Clause,
  activation: Activation,
): boolean {
  const { context, statement } = envAt(header, activation);
  if (lastOf(header.body)?.kind !== "return") return manager.around((value) => inside(value, activation), context);
  const results: Outcome[] = [];
  const block = (value: Value) =>
    withExits(context, statement, (leave) => {
      const onReturn = (result: Value) => {
        results.push({ value: result, path: context.service(Guards).path.get() });
        leave();
      };
      return inside(value, withHandlers(activation, { onReturn }));
    });
  manager.around(block, context);
  if (results.length > 0) activation.onReturn?.(mergeResults(results, "…", statement, context));
  return false;
}
