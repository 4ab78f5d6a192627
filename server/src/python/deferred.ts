// A module of constants, schemas and classes may be imported by every job for one name each. Its definitions
// therefore run when they are first used, for as long as nothing can have changed what they would compute.

import { remember } from "../base/collections.ts";
import type { RunContext } from "../base/run-context.ts";
import { words } from "../base/words.ts";
import { bind, type BoundScope } from "../syntax/python/binder.ts";
import { assignmentAt, decoratorAt, firstWordAt } from "../syntax/python/glance.ts";
import type { Clause, Statement } from "../syntax/python/module.ts";
import type { Source } from "../syntax/source.ts";
import { Instance } from "./classes.ts";
import { isFalseOnImport } from "./import-head.ts";
import type { Library } from "./library.ts";
import { type Activation, Runtime } from "./runtime.ts";
import { runStatement } from "./statements.ts";
import { isSequence, unknown, type Value } from "./values.ts";

/** Code with these may depend on when its definitions run. */
const ORDER_MATTERS = words("__init_subclass__ __subclasses__");
const [METACLASS, PLAIN_METACLASS] = [words("metaclass"), words("ABCMeta")];

/** Runs code as an import does: the same whoever asks, with no facts, and so that no branch in progress undoes it. */
export function asImport(context: RunContext, body: () => void): void {
  const runtime = context.service(Runtime);
  const { calls } = context;
  const { iteration } = runtime;
  [context.calls, runtime.iteration] = [[], ""];
  try {
    context.journal.lasting(() => context.quietly(body));
  } finally {
    [context.calls, runtime.iteration] = [calls, iteration];
  }
}

/** The one name that a statement binds, if that is all it does. */
function definedName(statement: Statement): string | undefined {
  if (statement.kind !== "python") return undefined;
  const [line] = statement.clauses;
  if (line.keyword !== "class") return assignmentAt(line)?.name;
  return statement.decorators.every((clause) => decoratorAt(clause).path.at(-1) === "dataclass")
    ? line.name
    : undefined;
}

function changesNothing(statement: Statement): boolean {
  if (statement.kind !== "python" || statement.decorators.length > 0) return false;
  const [line] = statement.clauses;
  if (line.keyword === "if") return statement.clauses.length === 1 && isFalseOnImport(line);
  return line.isInert || ["def", "import", "from"].includes(firstWordAt(line));
}

/** A definition's line, and those of its body if it is a class. */
function linesRun(line: Clause): Clause[] {
  return [line, ...line.body.flatMap((statement) => (statement.kind === "python" ? statement.clauses[0] : []))];
}

interface Entry {
  readonly statement: Statement;
  /** What it defines, if that can wait. */
  readonly name: string | undefined;
  /** The module's variables that it reads. */
  readonly reads: readonly string[];
  readonly isHarmless: boolean;
}

const outlines = new WeakMap<BoundScope, readonly Entry[]>();

function outline(source: Source, library: Library): readonly Entry[] {
  const root = bind(source);
  return remember(outlines, root, () => {
    const hasMetaclass = (scope: BoundScope) =>
      scope.linesMentioning(METACLASS).some((line) => !line.mentions(PLAIN_METACLASS));
    const mayDefer = !root.mentions(ORDER_MATTERS) && !library.isSetUpIn(root) && ![...root.all()].some(hasMetaclass);
    const assigned = new Set<string>();
    return root.module.body.map((statement) => {
      const name = mayDefer ? definedName(statement) : undefined;
      const line = statement.kind === "python" && name !== undefined ? statement.clauses[0] : undefined;
      const reads = line
        ? linesRun(line)
            .flatMap((each) => root.module.code.namesIn(each))
            .filter((word) => assigned.has(word))
        : [];
      if (name !== undefined) assigned.add(name);
      return { statement, name, reads, isHarmless: changesNothing(statement) };
    });
  });
}

const isMutable = (value: Value | undefined): boolean =>
  value?.kind === "dict" || isSequence(value) || value instanceof Instance;

/** Runs an imported module, less the definitions that can wait. Its `acting` statements cannot. */
export function runDeferring(activation: Activation, acting: readonly number[]): void {
  const { module, scope, runtime } = activation;
  /** By variable, the definitions that must run before anything can change what it holds. */
  const readers = new Map<string, string[]>();
  for (const [i, { statement, name, reads, isHarmless }] of outline(module.source, runtime.library).entries()) {
    const onlyDefines = name !== undefined && !scope.has(name) && !acting.includes(i);
    if (!onlyDefines || reads.some((read) => isMutable(scope.peek(read)))) {
      if (!onlyDefines && (!isHarmless || acting.includes(i))) module.settle();
      runStatement(statement, activation);
      continue;
    }
    for (const read of reads) remember(readers, read, () => []).push(name);
    module.waiting.push(() => scope.own(name));
    scope.set(name, () => {
      const value = runLate(statement, name, activation) ?? unknown(name, `${module.source.file}:${name}`);
      if (isMutable(value)) for (const reader of readers.get(name) ?? []) scope.own(reader);
      return value;
    });
  }
}

/** Runs a definition that has waited, and gives its value. */
export function runLate(statement: Statement, name: string, activation: Activation): Value | undefined {
  const { context, scope } = activation;
  asImport(context, () => {
    scope.set(name, undefined);
    runStatement(statement, activation);
  });
  return scope.own(name);
}
