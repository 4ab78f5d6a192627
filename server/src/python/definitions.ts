// `def`, `lambda` and decorators.
import type { Expr } from "../syntax/python/ast.ts";
import { decoratorAt } from "../syntax/python/glance.ts";
import { Clause, type PythonStatement } from "../syntax/python/module.ts";
import { implicitCall } from "./call.ts";
import { type Binding, PyFunction } from "./functions.ts";
import { callValue } from "./members.ts";
import { type Activation, type Env, spanOf } from "./runtime.ts";
import { envAt, testOf } from "./statements.ts";
import { table, type Value } from "./values.ts";

function register(fn: PyFunction): PyFunction {
  const { context, activation } = fn.env;
  const { runtime, module } = activation;
  const isOwn = fn.span.file === context.file;
  if (!(fn.code instanceof Clause) || fn.code.code.includes("=")) {
    // The defaults of an imported module's functions wait until they are needed, which saves parsing their headers.
    if (isOwn || activation.function || !(fn.code instanceof Clause)) fn.defaults();
    else module.waiting.push(() => fn.defaults());
  }
  if (isOwn && !runtime.isRehearsing && !runtime.defined.has(fn.span.start)) runtime.defined.set(fn.span.start, fn);
  return fn;
}

export function makeLambda(node: Expr & { kind: "lambda" }, env: Env): PyFunction {
  return register(new PyFunction("<lambda>", env, spanOf(env, node), node));
}

export function defineFunction({ clauses: [header], decorators }: PythonStatement, activation: Activation): void {
  const env = envAt(header, activation);
  const fn = register(new PyFunction(header.name, env, env.statement, header));
  const marks = decorators.map((clause) => decoratorAt(clause).path.at(-1));
  const property = marks.includes("setter") && activation.scope.own(fn.name);
  if (property instanceof PyFunction) property.setter = fn;
  if (marks.some((mark) => mark === "setter" || mark === "deleter" || mark === "overload")) return;
  activation.scope.set(fn.name, decorate(fn, decorators, activation));
}

const BINDINGS = table<Binding>({ staticmethod: "static", classmethod: "class" });

function bindingOf(name: string): Binding | undefined {
  if (name.endsWith("cached_property")) return "cachedProperty";
  return name.endsWith("property") ? "property" : BINDINGS.get(name);
}

/** A decorator that we cannot see into is taken to call the function, and may change the result. */
export function decorate(target: Value, decorators: readonly Clause[], activation: Activation): Value {
  return decorators.reduceRight((value, clause) => {
    const { path, isCall } = decoratorAt(clause);
    const binding = isCall ? undefined : bindingOf(path.at(-1) ?? "");
    if (binding) {
      for (const fn of [value, target]) if (fn instanceof PyFunction) fn.binding = binding;
      return value;
    }
    // The arguments of a library's decorator, such as a test's cases, may be long and are of no use.
    const root = activation.scope.find(path[0] ?? "");
    if (root?.kind === "unknown" && !root.nature && target instanceof PyFunction) target.isWrapped = true;
    if (isCall && root?.kind === "unknown" && !clause.text.includes("spark.sql.")) return value;
    const decorator = testOf(clause, activation);
    if (decorator?.kind !== "object") return value;
    const { context, statement } = envAt(clause, activation);
    const result = callValue(decorator, implicitCall(context.origin(statement), [value]), context);
    return result.kind === "object" ? result : value;
  }, target);
}
