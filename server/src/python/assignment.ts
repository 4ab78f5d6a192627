import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { Expr } from "../syntax/python/ast.ts";
import { hasAttributes } from "./attribute-dicts.ts";
import { noteChange } from "./changed-unknowns.ts";
import { Instance } from "./classes.ts";
import { withoutKey } from "./container-methods.ts";
import { itemsOf, listOf, NO_ENTRIES, overlaid, someOf, withEntries } from "./containers.ts";
import { evaluate, evaluateChain } from "./expressions.ts";
import { itemOf } from "./members.ts";
import { storedNameIn } from "./private-names.ts";
import { Environment } from "./parameters.ts";
import { Variables } from "./reflection.ts";
import { type Env, spanOf } from "./runtime.ts";
import { dependent, fresh, named } from "./unknowns.ts";
import { amended, type Dict, int, isSequence, str, type Value } from "./values.ts";

/** `target = value`, or `del target` when there is no value. */
export function assign(target: Expr, value: Value | undefined, env: Env): void {
  if (target.kind === "name") return env.scope.set(target.name, value && named(value, target.name));
  if (target.kind === "tuple" || target.kind === "list") return value && unpack(target.items, value, env);
  if (target.kind !== "chain") return;
  const last = target.links.at(-1);
  const owner = evaluateChain(target, target.links.length - 1, env);
  if (last?.kind === "attribute")
    setAttribute(owner, storedNameIn(last.name, env.activation), value, spanOf(env, last), env.context);
  if (last?.kind !== "subscript") return;
  const key = evaluate(last.key, env);
  if (owner instanceof Instance && value) owner.send("__setitem__", [key, value], spanOf(env, last), env.context);
  else if (owner.kind === "unknown") noteChange(owner, env.statement, env.context);
  else if (owner instanceof Variables) owner.assign(key, value, env.statement);
  else if (owner instanceof Environment) owner.assign(key, value, env.context);
  else if (owner.kind === "dict") setEntry(owner, key, value, env.statement, env.context);
  else if (isSequence(owner)) {
    const items = owner.items.get();
    const isKnown = key.kind === "int" && !items.rest && items.values.at(key.value) !== undefined;
    if (isKnown) owner.items.set({ values: items.values.toSpliced(key.value, 1, ...(value ? [value] : [])) });
    else owner.items.set(someOf(items, spanOf(env, target), env.context));
  }
}

export function setAttribute(
  owner: Value,
  name: string,
  value: Value | undefined,
  span: Span,
  context: RunContext,
): void {
  if (owner.kind === "object") owner.setAttribute?.(name, value, span, context);
  else if (owner.kind === "unknown") noteChange(owner, span, context);
  else if (owner.kind === "dict" && hasAttributes(owner)) setEntry(owner, str(name), value, span, context);
}

function setEntry(dict: Dict, key: Value, value: Value | undefined, span: Span, context: RunContext): void {
  const entries = dict.entries.get();
  dict.entries.set(
    value ? overlaid(entries, withEntries(NO_ENTRIES, [[key, value]]), span, context) : withoutKey(entries, key),
  );
}

function unpack(targets: readonly Expr[], value: Value, env: Env): void {
  const { values, rest, unordered } = itemsOf(value, env.statement, env.context);
  const star = targets.findIndex(({ kind }) => kind === "starred");
  targets.forEach((target, i) => {
    const fromEnd = star >= 0 && i > star;
    const index = fromEnd ? i - targets.length : i;
    const span = spanOf(env, target);
    if (target.kind === "starred") {
      const middle = listOf(values.slice(i, values.length - (targets.length - 1 - i)), env.context);
      return assign(target.value, rest ? fresh("items", span, env.context) : middle, env);
    }
    const known = unordered || (rest && fromEnd) ? undefined : values.at(index);
    if (known || !rest) return assign(target, known ?? itemOf(value, int(index), span, env.context), env);
    const part = amended(dependent(`${rest.label}[${i}]`, `${rest.identity}[${i}]`, rest.nature), { anonymous: true });
    assign(target, part, env);
  });
}
