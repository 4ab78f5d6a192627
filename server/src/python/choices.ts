import type { Changes } from "../base/journal.ts";
import type { RunContext } from "../base/run-context.ts";
import { pathOf } from "../syntax/python/line-names.ts";
import type { Clause } from "../syntax/python/module.ts";
import { classNamed, refine } from "./annotations.ts";
import { every, truthOf } from "./comparisons.ts";
import { evaluate } from "./expressions.ts";
import { truthValue } from "./operators.ts";
import { matches } from "./patterns.ts";
import { type Activation, fork } from "./runtime.ts";
import { envAt, isBroken, lastOf, runBlock, testOf } from "./statements.ts";
import { amended, TRUE, type Value } from "./values.ts";

/** Runs each clause that may be the first whose test holds. A test runs only where those before it have failed. */
function runChoice(
  clauses: readonly Clause[],
  test: (clause: Clause) => Value | undefined,
  activation: Activation,
  doubted: readonly Clause[] = [],
): boolean {
  const { context } = activation;
  for (const [i, clause] of clauses.entries()) {
    const value = test(clause);
    const truth = value && truthOf(value);
    if (truth !== undefined && clause.keyword !== "else") activation.runtime.decisions++;
    if (truth === false) continue;
    if (truth) return doubted.length > 0 ? runNarrowed(clause, doubted, activation) : runBlock(clause.body, activation);
    return fork(
      context,
      envAt(clause, activation).statement,
      value,
      () => noteIfRaising(clause, () => runNarrowed(clause, doubted, activation), context),
      () => runChoice(clauses.slice(i + 1), test, activation, [...doubted, clause]),
    );
  }
  return true;
}

/** What the branches that raise have changed, in the body of the innermost `try`. Its handlers may see that. */
export class RaisingBranches {
  changes: Changes[] | undefined;
}

function noteIfRaising({ body }: Clause, run: () => boolean, context: RunContext): boolean {
  const { changes } = context.service(RaisingBranches);
  if (!changes || body.length < 2 || lastOf(body)?.kind !== "raise") return run();
  changes.push(context.journal.attempt(run).changes);
  return false;
}

/** The names in `if isinstance(variable, a.Class)`. */
function typeTestOf({ line }: Clause): { readonly name: string; readonly type: string } | undefined {
  if (line.kind !== "test" || line.value.kind !== "chain" || line.value.links.length > 1) return undefined;
  const { head, links } = line.value;
  if (head.kind !== "name" || head.name !== "isinstance" || links[0]?.kind !== "call") return undefined;
  const [variable, type] = links[0].args.map(({ value }) => value);
  const path = type ? pathOf(type) : [];
  const isDotted = path.length === 1 + (type?.kind === "chain" ? type.links.length : 0);
  return variable?.kind === "name" && isDotted ? { name: variable.name, type: path.join(".") } : undefined;
}

/** Runs a block with what its own `isinstance` test, and those that failed before it, show of an unknown value. */
function runNarrowed(clause: Clause, failed: readonly Clause[], activation: Activation): boolean {
  const { scope, runtime } = activation;
  const test = typeTestOf(clause);
  const value = test && scope.own(test.name);
  if (!test || value?.kind !== "unknown") return runBlock(clause.body, activation);
  const { name, type } = test;
  const at = envAt(clause, activation).statement;
  const ruledOut = failed
    .map(typeTestOf)
    .flatMap((other) => (other?.name === name ? classNamed(other.type, at, activation) : []));
  const refined = refine(value, type, at, activation);
  const isRival = refined.kind === "unknown" && runtime.library.isRival(type, ruledOut);
  const narrowed: Value = isRival ? amended(value, { nature: "foreign" }) : refined;
  scope.set(name, narrowed);
  const continues = runBlock(clause.body, activation);
  if (scope.own(name) === narrowed) scope.set(name, value);
  return continues;
}

export function runIf(clauses: readonly Clause[], activation: Activation): boolean {
  const test = (clause: Clause) =>
    clause.keyword !== "else" ? testOf(clause, activation) : clause === clauses[0] ? undefined : TRUE;
  return runChoice(clauses, test, activation);
}

export function runMatch(header: Clause, activation: Activation): boolean {
  const subject = testOf(header, activation);
  const cases = header.body.filter((statement) => statement.kind === "python").map(({ clauses }) => clauses[0]);
  const holds = (clause: Clause) => {
    const { line } = clause;
    if (isBroken(clause, activation) || line.kind !== "case" || !subject) return undefined;
    const env = envAt(clause, activation);
    const fits = matches(line.pattern, subject, env);
    return truthValue(fits !== false && every([fits, !line.guard || truthOf(evaluate(line.guard, env))]));
  };
  return runChoice(cases, holds, activation);
}
