import type { Clause } from "../../syntax/python/module.ts";
import { isFrameClass } from "../pyspark/library.ts";
import { classNamed, refine } from "./annotations.ts";
import { assign } from "./assignment.ts";
import { implicitCall } from "./call.ts";
import { Instance } from "./classes.ts";
import { every, truthOf } from "./comparisons.ts";
import { evaluate } from "./expressions.ts";
import { GeneratorContext } from "./functions.ts";
import { callMethod } from "./members.ts";
import { matches } from "./patterns.ts";
import { type Activation, branch } from "./runtime.ts";
import { envAt, isBroken, runBlock, testOf } from "./statements.ts";
import { NONE, type Value } from "./values.ts";

/** Runs each clause that may be the first whose condition holds. */
function runChoice(
  clauses: readonly Clause[],
  holds: (clause: Clause) => boolean | undefined,
  activation: Activation,
): boolean {
  const possible: Clause[] = [];
  const decided = clauses.some((clause) => {
    const truth = holds(clause);
    if (truth !== false) possible.push(clause);
    return truth === true;
  });
  const [first] = possible;
  if (!first) return true;
  if (decided && possible.length === 1) return runBlock(first.body, activation);
  const arms = possible.map((clause, i) => () => runNarrowed(clause, possible.slice(0, i), activation));
  return branch(activation.context, envAt(first, activation).statement, decided ? arms : [...arms, () => true]);
}

const TYPE_TEST = /^(?:el)?if\s+isinstance\(\s*(\w+)\s*,\s*([\w.]+)\s*\)$/;

/** Runs a block with what `isinstance` has shown of an unknown value, in its own test or in the ones that failed. */
function runNarrowed(clause: Clause, failed: readonly Clause[], activation: Activation): boolean {
  const { scope } = activation;
  const [, name = "", type] = [clause, ...failed].map(({ text }) => TYPE_TEST.exec(text)).find(Boolean) ?? [];
  const value = scope.own(name);
  if (value?.kind !== "unknown") return runBlock(clause.body, activation);
  const at = envAt(clause, activation).statement;
  const followsFrameTest = failed.some(({ text }) => {
    const [, tested, other = ""] = TYPE_TEST.exec(text) ?? [];
    return tested === name && isFrameClass(classNamed(other, at, activation));
  });
  const holdsHere = TYPE_TEST.test(clause.text);
  const refined = holdsHere ? refine(value, type, at, activation) : value;
  const isOtherFrame = followsFrameTest && holdsHere && refined.kind === "unknown" && /Frame$/.test(type ?? "");
  const narrowed: Value = isOtherFrame ? { ...value, nature: "foreign" } : refined;
  scope.set(name, narrowed);
  const continues = runBlock(clause.body, activation);
  if (scope.own(name) === narrowed) scope.set(name, value);
  return continues;
}

export function runIf(clauses: readonly Clause[], activation: Activation): boolean {
  const holds = (clause: Clause) => {
    if (clause.keyword === "else") return clause !== clauses[0] || undefined;
    const test = testOf(clause, activation);
    return test && truthOf(test);
  };
  return runChoice(clauses, holds, activation);
}

export function runMatch(header: Clause, activation: Activation): boolean {
  const subject = testOf(header, activation);
  const cases = header.body.flatMap((statement) => (statement.kind === "python" ? [statement.clauses[0]] : []));
  const holds = (clause: Clause) => {
    const { line } = clause;
    if (isBroken(clause, activation) || line.kind !== "case" || !subject) return undefined;
    const env = envAt(clause, activation);
    const fits = matches(line.pattern, subject, env);
    return fits === false ? false : every([fits, !line.guard || truthOf(evaluate(line.guard, env))]);
  };
  return runChoice(cases, holds, activation);
}

/**
 * A handler starts from the state before the `try`. What it changes is merged with the body's result; what it leaves
 * alone is as the body left it, so a handler that only logs costs no knowledge.
 */
export function runTry(clauses: readonly [Clause, ...Clause[]], activation: Activation): boolean {
  const { context, runtime } = activation;
  const part = (keyword: string) => clauses.find((clause) => clause.keyword === keyword)?.body ?? [];
  const main = context.journal.attempt(() => runBlock(part("try"), activation) && runBlock(part("else"), activation));
  const outcomes = main.result ? [main.changes] : [];
  for (const handler of clauses.filter(({ keyword }) => keyword === "except")) {
    runtime.handling++;
    context.uncertainty++;
    try {
      const { result, changes } = context.journal.attempt(() => runBlock(handler.body, activation));
      if (result) outcomes.push(new Map([...(main.result ? main.changes : []), ...changes]));
    } finally {
      runtime.handling--;
      context.uncertainty--;
    }
  }
  context.journal.commit(outcomes.length > 0 ? outcomes : [main.changes], envAt(clauses[0], activation).statement);
  return runBlock(part("finally"), activation) && outcomes.length > 0;
}

const EXPECTS_ERROR = /\b(?:raises|assertRaises\w*)\(/;

/** A test's block that is meant to raise. Its mistakes are deliberate, so nothing in it is reported. */
function runExpectingError(header: Clause, activation: Activation): true {
  const { context } = activation;
  context.quietly(() => context.journal.attempt(() => runBlock(header.body, activation)));
  return true;
}

export function runWith(header: Clause, activation: Activation): boolean {
  const { line } = header;
  const env = envAt(header, activation);
  const items = !isBroken(header, activation) && line.kind === "with" ? line.items : [];
  const enter = (index: number): boolean => {
    const item = items[index];
    if (!item)
      return EXPECTS_ERROR.test(header.text)
        ? runExpectingError(header, activation)
        : runBlock(header.body, activation);
    const inside = (value: Value) => {
      if (item.target) assign(item.target, value, env);
      return enter(index + 1);
    };
    const manager = evaluate(item.value, env);
    if (manager instanceof GeneratorContext) return manager.around(inside, env.context);
    if (!(manager instanceof Instance) || !manager.class.find("__enter__")) return inside(manager);
    const send = (name: string, values: Value[]) =>
      callMethod(manager, { ...implicitCall(env.context.origin(env.statement), values), name }, env.context);
    const continues = inside(send("__enter__", []));
    send("__exit__", [NONE, NONE, NONE]);
    return continues;
  };
  return enter(0);
}
