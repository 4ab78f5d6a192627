import type { Span } from "../base/span.ts";
import type { CallArgument, Chain, Comprehension, Expr, Link, Operation, StringPart } from "../syntax/python/ast.ts";
import { assign } from "./assignment.ts";
import type { Argument, Call } from "./call.ts";
import { truthOf } from "./comparisons.ts";
import {
  concatItems,
  dictOf,
  entriesOf,
  itemsOf,
  iteratorOf,
  NO_ENTRIES,
  oneOf,
  overlaid,
  sequenceOf,
  withEntries,
} from "./containers.ts";
import { makeLambda } from "./definitions.ts";
import { superOf } from "./functions.ts";
import { Guards, type Outcome } from "./guards.ts";
import { Unrolling } from "./loops.ts";
import { attributeOf, callMethod, callValue, itemOf, sliceOf } from "./members.ts";
import { mergeValues, sampleOf } from "./merge.ts";
import { operate, operateUnary } from "./operators.ts";
import { storedNameIn } from "./private-names.ts";
import { Variables } from "./reflection.ts";
import { type Env, fork, perhaps, spanIn, spanOf } from "./runtime.ts";
import { Scope } from "./scope.ts";
import { concat, formatted, inserted } from "./strings.ts";
import { fresh, writtenAs } from "./unknowns.ts";
import { amended, bool, isSequence, type Items, NONE, type Str, type Value } from "./values.ts";

export function evaluate(node: Expr, env: Env): Value {
  const { context } = env;
  const { kind } = node;
  if (kind === "name") return weighed(lookUpName(node.name, env), env);
  if (kind === "chain") return evaluateChain(node, node.links.length, env);
  const span = spanOf(env, node);
  switch (kind) {
    case "constant":
      return node.value === null ? NONE : bool(node.value);
    case "number":
      return { kind: node.float ? "float" : "int", value: node.value, span };
    case "string":
      return evaluateString(node.parts, span, env);
    case "binary":
      return node.rest.reduce(
        (left, operation) => evaluateOperation(left, operation, node, env),
        evaluate(node.first, env),
      );
    case "compare":
      return evaluateComparison(node.first, node.rest, span, env);
    case "unary":
      return operateUnary(node.operator, evaluate(node.operand, env), span, context);
    case "conditional": {
      const test = evaluate(node.test, env);
      const truth = truthOf(test);
      if (truth === undefined) return either(test, (holds) => evaluate(holds ? node.yes : node.no, env), span, env);
      env.activation.runtime.decisions++;
      return evaluate(truth ? node.yes : node.no, env);
    }
    case "list":
    case "tuple":
    case "set":
      return sequenceOf(kind, evaluateItems(node.items, env), context);
    case "dict": {
      let entries = NO_ENTRIES;
      const pairs: (readonly [Value, Value])[] = [];
      for (const { key, value } of node.entries) {
        if (key) pairs.push([evaluate(key, env), evaluate(value, env)]);
        else
          entries = overlaid(
            withEntries(entries, pairs.splice(0)),
            entriesOf(evaluate(value, env), span, context),
            span,
            context,
          );
      }
      return dictOf(withEntries(entries, pairs), context);
    }
    case "comprehension":
      return evaluateComprehension(node, span, env);
    case "lambda":
      return makeLambda(node, env);
    case "walrus": {
      const value = evaluate(node.value, env);
      env.activation.scope.set(node.name, value);
      return value;
    }
    case "yield":
      runYield(node, env);
      return fresh("…", span, context);
    default:
      return fresh("…", span, context, "plain");
  }
}

/** Returns whether the generator goes on. */
export function runYield({ value, from }: Expr & { kind: "yield" }, env: Env): boolean {
  return env.activation.onYield?.(value ? evaluate(value, env) : NONE, from) ?? true;
}

export function lookUpName(
  name: string,
  { scope, activation, context }: Pick<Env, "scope" | "activation" | "context">,
): Value {
  return scope.find(name) ?? activation.module.unbound(name, context);
}

/** The value of one of two expressions, when the source does not say whether `test` holds. */
function either(test: Value, value: (holds: boolean) => Value, span: Span, { context }: Env): Value {
  const results: Outcome[] = [];
  const arm = (holds: boolean) => () =>
    results.push({ value: value(holds), path: context.service(Guards).path.get() }) > 0;
  fork(context, span, test, arm(true), arm(false));
  return mergeResults(results, writtenAs(span, context), span, context);
}

/** One value for the results of several branches. It has no name of its own. */
export function mergeResults(results: readonly Outcome[], label: string, at: Span, context: Env["context"]): Value {
  if (results.length === 1) return results[0]!.value;
  const standIn = fresh(label, at, context);
  const site = { label: standIn.label, identity: standIn.identity, at };
  const merged = results.map(({ value }) => value).reduce((a, b) => mergeValues(a, b, site, context));
  const isNew = merged.kind === "unknown" && merged.label === site.label;
  return context.service(Guards).chosen(isNew ? amended(merged, { anonymous: true }) : merged, results);
}

function evaluateOperation(left: Value, { operator, operand }: Operation, whole: Expr, env: Env): Value {
  const span = spanIn(env, whole.start, Math.max(operand.end, whole.start));
  if (operator !== "and" && operator !== "or")
    return operate(operator, left, evaluate(operand, env), span, env.context);
  const truth = truthOf(left);
  if (truth !== undefined) return truth === (operator === "or") ? left : evaluate(operand, env);
  const { context } = env;
  const settles = operator === "or";
  let right: Value = NONE;
  const arm = (holds: boolean) => () => holds === settles || Boolean((right = evaluate(operand, env)));
  fork(context, span, left, arm(true), arm(false));
  const isSettled = (value: Value) => value.kind === "bool" && value.value === settles;
  if (isSettled(right)) return right;
  const sides = [left, right].map((value) => ({ value, path: undefined }));
  const result = mergeResults(sides, writtenAs(span, context), span, context);
  // Beside an operand that cannot settle it, the result is as true as the other.
  const isNeutral = truthOf(right) === !settles;
  return context
    .service(Guards)
    .derived(result, [left, right], (holds) => (holds === settles && !isNeutral ? undefined : holds));
}

function evaluateComparison(first: Expr, rest: readonly Operation[], span: Span, env: Env): Value {
  let left = evaluate(first, env);
  const results = rest.map(({ operator, operand }) =>
    operate(operator, left, (left = evaluate(operand, env)), span, env.context),
  );
  return results.reduce((earlier, result) =>
    truthOf(earlier) === true || truthOf(result) === false ? result : earlier,
  );
}

function evaluateString(parts: readonly StringPart[], span: Span, env: Env): Str {
  const texts = parts.map((part): Str => {
    const at = spanOf(env, part);
    if (!("text" in part))
      return inserted(formatted(evaluate(part.value, env), part.format ?? "", at, env.context), at);
    return { kind: "str", value: part.text, span, pieces: [{ offset: 0, length: part.text.length, span: at }] };
  });
  if (texts.length === 1) return texts[0]!;
  const text = concat(texts, span, env.context);
  return parts.every((part) => "text" in part) ? { ...text, span } : text;
}

function evaluateItems(nodes: readonly Expr[], env: Env): Items {
  if (!nodes.some(({ kind }) => kind === "starred")) return { values: nodes.map((node) => evaluate(node, env)) };
  const parts = nodes.map((node) =>
    node.kind === "starred"
      ? itemsOf(evaluate(node.value, env), spanOf(env, node), env.context)
      : { values: [evaluate(node, env)] },
  );
  const length = parts.reduce((sum, { values }) => sum + values.length, 0);
  const span = env.statement;
  return env.context.allows(length, span)
    ? parts.reduce(concatItems)
    : { values: [], rest: fresh("items", span, env.context) };
}

/** The value of a chain's head and its first `count` links. */
export function evaluateChain({ head, links }: Chain, count: number, env: Env): Value {
  const { context } = env;
  const special = head.kind === "name" && links[0]?.kind === "call" ? callOnScope(head.name, env) : undefined;
  let value = special ?? (head.kind === "name" ? lookUpName(head.name, env) : evaluate(head, env));
  for (let i = special ? 1 : 0; i < count; i++) {
    const link = links[i]!;
    const next = i + 1 < count ? links[i + 1] : undefined;
    if (link.kind !== "subscript" || value.kind === "str" || link.key.kind === "slice") value = weighed(value, env);
    if (link.kind === "attribute") {
      const name = storedNameIn(link.name, env.activation);
      const span = spanIn(env, link.end - link.name.length, link.end);
      if (next?.kind !== "call") value = attributeOf(value, name, span, context);
      else value = callMethod(value, evaluateCall(name, span, link, links[++i] as typeof next, env), context);
    } else if (link.kind === "call") {
      const name = i === 0 && head.kind === "name" ? head.name : "";
      value = callValue(value, evaluateCall(name, spanOf(env, name ? head : link), undefined, link, env), context);
    } else {
      const span = spanIn(env, link.from, link.end);
      const { key } = link;
      if (key.kind !== "slice") value = itemOf(value, evaluate(key, env), span, context);
      else
        value = sliceOf(
          value,
          key.bounds.map((bound) => bound && evaluate(bound, env)),
          span,
          context,
        );
    }
  }
  return weighed(value, env);
}

/** Shorter strings and containers cost nothing to speak of. */
const LARGE = 2_000;
const ITEMS_PER_STEP = 16;

/** Whatever is done with a large value may take time in proportion, so each use counts against the run's steps. */
function weighed(value: Value, env: Env): Value {
  const { kind } = value;
  if (kind === "object" || kind === "unknown" || kind === "handle") return value;
  const size =
    kind === "str"
      ? value.value.length / 8
      : kind === "dict"
        ? value.entries.get().pairs.size
        : isSequence(value)
          ? value.items.get().values.length
          : 0;
  if (size < LARGE) return value;
  const { statement, context, activation } = env;
  const { runtime } = activation;
  runtime.steps += Math.round(size / ITEMS_PER_STEP);
  return runtime.hasBudget(statement) ? value : fresh("…", statement, context);
}

/** The built-ins whose result depends on where they are called. */
function callOnScope(name: string, env: Env): Value | undefined {
  if (name === "super") return superOf(env);
  if (name === "exec" && !env.scope.find(name)) {
    new Variables(env.activation.module.scope).escape(env.statement);
    env.context.unseenCode(env.statement);
    return NONE;
  }
  if (name === "globals") return new Variables(env.activation.module.scope);
  return name === "locals" ? new Variables(env.activation.scope) : undefined;
}

function evaluateCall(
  name: string,
  nameSpan: Span,
  dot: Link | undefined,
  link: Link & { kind: "call" },
  env: Env,
): Call {
  env.activation.runtime.steps++;
  const call = {
    name,
    origin: env.context.origin(nameSpan),
    span: spanIn(env, link.from, link.end),
    receiver: dot && spanIn(env, dot.from, dot.before),
    link: spanIn(env, dot?.start ?? link.from, link.end),
    parentheses: spanOf(env, link),
    statement: env.statement,
    args: [] as Argument[],
    morePositional: false,
    moreKeywords: false,
  };
  for (const node of link.args) addArgument(call, node, env);
  return call;
}

function addArgument(
  call: { args: Argument[]; morePositional: boolean; moreKeywords: boolean },
  node: CallArgument,
  env: Env,
): void {
  const value = evaluate(node.value, env);
  const span = spanOf(env, node.valueRange);
  const whole = node.keyword === undefined && !node.spread ? span : spanOf(env, node);
  if (node.spread === "*") {
    const { values, rest } = itemsOf(value, span, env.context);
    for (const item of rest ? [...values, rest] : values)
      call.args.push({ keyword: undefined, value: item, span, whole, spread: true });
    call.morePositional ||= rest !== undefined;
  } else if (node.spread === "**") {
    const { pairs, open } = entriesOf(value, span, env.context);
    for (const [key, item] of pairs.values()) {
      if (key.kind === "str") call.args.push({ keyword: key.value, value: item, span, whole, spread: true });
    }
    call.moreKeywords ||= open;
  } else call.args.push({ keyword: node.keyword, value, span, whole, spread: undefined });
}

function evaluateComprehension(node: Comprehension, span: Span, outer: Env): Value {
  const { activation, context, statement, base } = outer;
  const env = { activation, context, scope: new Scope(context, outer.scope), statement, base };
  const pairs: (readonly [Value, Value])[] = [];
  const doubtful: (readonly [Value, Value])[] = [];
  const run = (index: number, certain: boolean): true => {
    const clause = node.clauses[index];
    if (!clause) {
      const pair = [node.key ? evaluate(node.key, env) : NONE, evaluate(node.value, env)] as const;
      (certain ? pairs : doubtful).push(pair);
    } else if ("test" in clause) {
      const test = evaluate(clause.test, env);
      const truth = truthOf(test);
      if (truth === undefined) fork(context, span, test, () => run(index + 1, false));
      else if (truth) run(index + 1, certain);
    } else {
      const pass = (item: Value, known: boolean) => {
        assign(clause.target, item, env);
        return run(index + 1, certain && known);
      };
      new Unrolling(span, context).over(
        evaluate(clause.iterable, env),
        (item) => pass(item, true),
        (rest) => perhaps(context, span, () => pass(oneOf(rest), false)),
      );
    }
    return true;
  };
  run(0, true);
  if (node.result === "dict") return dictOf(withEntries(NO_ENTRIES, pairs, doubtful.length > 0), context);
  const sample = sampleOf(
    doubtful.map(([, value]) => value),
    span,
    context,
  );
  const rest = sample && amended(fresh(writtenAs(span, context), span, context), { sample });
  const items = { values: pairs.map(([, value]) => value), rest, unordered: rest !== undefined };
  return node.result === "generator" ? iteratorOf(items, context) : sequenceOf(node.result, items, context);
}
