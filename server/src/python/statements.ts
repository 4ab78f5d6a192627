import { words } from "../base/words.ts";
import type { Expr, SimpleStatement } from "../syntax/python/ast.ts";
import { firstWordAt, targetsAt } from "../syntax/python/glance.ts";
import { pathOf } from "../syntax/python/line-names.ts";
import { type Clause, parseModule, type PythonStatement, type Statement } from "../syntax/python/module.ts";
import { refine } from "./annotations.ts";
import { assign } from "./assignment.ts";
import { runIf, runMatch } from "./choices.ts";
import { defineClass, Instance, PyClass } from "./classes.ts";
import { defineFunction } from "./definitions.ts";
import { evaluate, runYield } from "./expressions.ts";
import { PyFunction } from "./functions.ts";
import { runTry, runWith } from "./guarded.ts";
import { Guards } from "./guards.ts";
import { runImport, runNotebook } from "./imports.ts";
import { runLoop } from "./loops.ts";
import { PyModule } from "./modules.ts";
import { updated } from "./operators.ts";
import { type Activation, type Env, spanOf } from "./runtime.ts";
import { skipFunction } from "./skipped.ts";
import { fresh } from "./unknowns.ts";
import { NONE, type Value } from "./values.ts";

// Whatever runs statements returns whether control comes out at their end.

export function runBlock(block: readonly Statement[], activation: Activation): boolean {
  for (const statement of block) if (!runStatement(statement, activation)) return false;
  return true;
}

export function envAt({ start, end }: Clause, activation: Activation): Env {
  const { context, scope, module } = activation;
  return { activation, context, scope, statement: { file: module.source.file, start, end }, base: start };
}

/** A fault of ours, or a stack that overflows, costs the user this one statement. */
export function runStatement(statement: Statement, activation: Activation): boolean {
  activation.runtime.steps++;
  try {
    if (statement.kind === "python") return runPython(statement, activation);
    if (statement.kind === "sql") activation.runtime.library.runSql(statement.lines, activation.module.source);
    else if (statement.kind === "otherLanguage")
      activation.runtime.library.runOtherLanguage(statement, activation.module.source);
    else if (statement.kind === "removal") activation.runtime.library.folders.deleteSome();
    else runNotebook(statement, activation);
  } catch (error) {
    const first =
      statement.kind === "python" ? statement.clauses[0] : statement.kind === "sql" ? statement.lines[0] : statement;
    const span = { file: activation.module.source.file, start: first?.start ?? 0, end: first?.end ?? 0 };
    if (error instanceof RangeError && error.message.includes("call stack")) activation.context.limit("nesting", span);
    else activation.context.fault(error, span);
    activation.context.unseenCode(span);
    if (statement.kind === "python") forgetTargets(statement.clauses[0], activation);
  }
  return true;
}

function runPython(statement: PythonStatement, activation: Activation): boolean {
  const { clauses } = statement;
  const [first] = clauses;
  switch (first.keyword) {
    case "":
      return runLine(first, statement.endsCell === true, activation);
    case "def":
      defineFunction(statement, activation);
      return true;
    case "class":
      defineClass(statement, activation);
      return true;
    case "for":
    case "while":
      isBroken(first, activation);
      return runLoop(first, clauses[1], activation);
    case "try":
      return runTry(clauses, activation);
    case "with":
      return runWith(first, activation);
    case "match":
      return runMatch(first, activation);
    default:
      return runIf(clauses, activation);
  }
}

/** Whether a line cannot be read, which is then reported. */
export function isBroken(clause: Clause, activation: Activation): boolean {
  const { line } = clause;
  if (line.kind !== "broken") return false;
  const { context, statement: span } = envAt(clause, activation);
  if (line.cause === "nesting") context.limit("nesting", span);
  else context.unreadable(span);
  if (line.cause === "nesting" || clause.mentions(activation.runtime.library.settingCalls)) context.unseenCode(span);
  for (const name of parseModule(activation.module.source).code.namesIn(clause)) {
    const named = activation.scope.find(name);
    if (named instanceof PyFunction && named.code !== clause) skipFunction(named, [], span, context);
  }
  return true;
}

/** The value of a header's condition or subject, or of a decorator. */
export function testOf(clause: Clause, activation: Activation): Value | undefined {
  const { line } = clause;
  return !isBroken(clause, activation) && line.kind === "test"
    ? evaluate(line.value, envAt(clause, activation))
    : undefined;
}

/** After a line that could not be followed, the names that it assigns are unknown. */
function forgetTargets(clause: Clause, activation: Activation): void {
  const { statement, context, scope } = envAt(clause, activation);
  for (const name of targetsAt(clause)) scope.set(name, fresh(name, statement, context, undefined, `:${name}`));
}

const EXITS = words("sys.exit os._exit exit quit dbutils.notebook.exit");

function isExit(node: Expr): boolean {
  return (
    node.kind === "chain" &&
    node.links.length <= 3 &&
    node.links.at(-1)?.kind === "call" &&
    EXITS.has(pathOf(node).join("."))
  );
}

/** The simple statement that a block ends in, if it does. */
export function lastOf(block: readonly Statement[]): SimpleStatement | undefined {
  const last = block.at(-1);
  const line = last?.kind === "python" && last.clauses[0].keyword === "" ? last.clauses[0].line : undefined;
  return line?.kind === "simple" ? line.statements.at(-1) : undefined;
}

/** Whether a block ends by raising, or by ending the program. */
export function givesUp(block: readonly Statement[]): boolean {
  const last = lastOf(block);
  return last?.kind === "raise" || (last?.kind === "expression" && isExit(last.value));
}

function runsOwnCode(value: Value | undefined): boolean {
  return (
    value instanceof Instance || value instanceof PyFunction || value instanceof PyClass || value instanceof PyModule
  );
}

function runLine(clause: Clause, endsCell: boolean, activation: Activation): boolean {
  if (activation.module.source.file === activation.context.file && !activation.runtime.isRehearsing)
    activation.runtime.reached.add(clause);
  if (clause.isInert && !clause.heads.some((name) => runsOwnCode(activation.scope.find(name)))) return true;
  const { line } = clause;
  if (line.kind !== "simple") {
    isBroken(clause, activation);
    forgetTargets(clause, activation);
    const returns = firstWordAt(clause) === "return";
    if (returns) activation.onReturn?.(fresh("…", envAt(clause, activation).statement, activation.context));
    return !returns;
  }
  const env = envAt(clause, activation);
  const { statements } = line;
  for (const simple of statements) {
    if (!runSimple(simple, endsCell, statements.length > 1 ? { ...env, statement: spanOf(env, simple) } : env))
      return false;
  }
  return true;
}

function runSimple(node: SimpleStatement, endsCell: boolean, env: Env): boolean {
  const { activation, context } = env;
  switch (node.kind) {
    case "expression": {
      if (node.value.kind === "yield") return runYield(node.value, env);
      const value = evaluate(node.value, env);
      if (value.kind === "handle") activation.runtime.library.discarded(value, node.value, endsCell, env);
      return !isExit(node.value) || env.scope.find(pathOf(node.value)[0] ?? "") instanceof PyFunction;
    }
    case "assert":
      context.service(Guards).assume(evaluate(node.value, env), true);
      return true;
    case "assign": {
      const [target] = node.targets;
      if (target?.kind === "name" && node.annotation !== undefined)
        activation.class?.annotations.set(target.name, node.annotation);
      if (!node.value) return true;
      const value = refine(evaluate(node.value, env), node.annotation, env.statement, activation);
      for (const each of node.targets) assign(each, value, env);
      return true;
    }
    case "update": {
      const [left, right] = [evaluate(node.target, env), evaluate(node.value, env)];
      assign(node.target, updated(node.operator, left, right, spanOf(env, node), context), env);
      return true;
    }
    case "return": {
      const value = node.value ? evaluate(node.value, env) : NONE;
      activation.onReturn?.(value);
      return false;
    }
    case "import":
    case "from":
      runImport(node, activation);
      return true;
    case "global":
    case "nonlocal":
      if (node.kind === "global") activation.module.settle();
      for (const name of node.names) {
        const holder = node.kind === "global" ? activation.module.scope : env.scope.parent?.holder(name);
        if (holder) env.scope.redirect(name, holder);
      }
      return true;
    case "delete":
      for (const target of node.targets) assign(target, undefined, env);
      return true;
    case "break":
      activation.onBreak?.();
      return false;
    case "continue":
      activation.onContinue?.();
      return false;
    default:
      return node.kind === "pass";
  }
}
