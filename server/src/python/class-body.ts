// A class of column names or codes may have thousands of constants, of which a job uses a few. Each is parsed and
// evaluated when it is first used.
import { type Assignment, assignmentAt } from "../syntax/python/glance.ts";
import type { Clause, Statement } from "../syntax/python/module.ts";
import { runLate } from "./deferred.ts";
import type { Activation } from "./runtime.ts";
import { runStatement } from "./statements.ts";
import { unknown } from "./values.ts";

const constants = new WeakMap<Clause, readonly (Assignment | undefined)[]>();

export function runClassBody(header: Clause, activation: Activation): void {
  const { scope } = activation;
  const known = constants.get(header) ?? (header.body.every(isStraight) ? header.body.map(constantOf) : []);
  constants.set(header, known);
  header.body.forEach((statement, i) => {
    const constant = known[i];
    if (!constant) return void runStatement(statement, activation);
    const { name, annotation } = constant;
    if (annotation !== undefined) activation.class?.annotations.set(name, annotation);
    scope.set(
      name,
      () =>
        runLate(statement, name, activation) ??
        unknown(name, `${activation.module.source.file}:${header.name}.${name}`),
    );
  });
}

/** A branch would have to merge a constant that is not there yet. */
function isStraight(statement: Statement): boolean {
  return statement.kind === "python" && ["", "def", "class"].includes(statement.clauses[0].keyword);
}

function constantOf(statement: Statement): Assignment | undefined {
  const assignment = statement.kind === "python" ? assignmentAt(statement.clauses[0]) : undefined;
  return assignment?.isLiteral ? assignment : undefined;
}
