// What importing a module may do, as far as its own text shows.
import { words } from "../base/words.ts";
import { bind, namesOf } from "../syntax/python/binder.ts";
import { assignmentAt, decoratorAt } from "../syntax/python/glance.ts";
import type { Import } from "../syntax/python/line-names.ts";
import type { Clause, Statement } from "../syntax/python/module.ts";
import type { Source } from "../syntax/source.ts";
import type { LibrarySigns } from "./library.ts";
import { isInstalled } from "./module-paths.ts";

/** Plain data. */
export interface ImportHead {
  readonly usesLibrary: boolean;
  readonly setsUpLibrary: boolean;
  /** Those of the top level, which importing it runs. */
  readonly imports: readonly Import[];
  /** Those of its functions, and of a block that only a script runs. */
  readonly laterImports: readonly Import[];
  /** The top-level statements that call or change what a name holds, which may be the program's own. */
  readonly uses: readonly { readonly statement: number; readonly name: string }[];
  /** The names among those that it defines as functions or classes. */
  readonly defined: readonly string[];
}

const IMPORT = words("import");
const NOT_ON_IMPORT = /^if\W*(?:__name__\s*(?:==|in\b)[^=]*|[^=!]*==\s*__name__\W*|(?:\w+\.)?TYPE_CHECKING\W*)$/;

/** Whether it is the test of a block that only a script, or a type checker, goes into. */
export function isFalseOnImport({ code }: Clause): boolean {
  return NOT_ON_IMPORT.test(code);
}

/** The lines that run when a statement does, on import. */
function linesOf(statement: Statement): Clause[] {
  if (statement.kind !== "python") return [];
  const runs = (clause: Clause) => clause.keyword !== "def" && !(clause.keyword === "if" && isFalseOnImport(clause));
  return [
    ...statement.decorators,
    ...statement.clauses.filter(runs).flatMap((clause) => [clause, ...clause.body.flatMap(linesOf)]),
  ];
}

function isDefinition(line: Clause): boolean {
  return line.keyword === "" ? line.isInert || assignmentAt(line) !== undefined : line.keyword !== "@";
}

function namesActedOn(line: Clause): string[] {
  if (line.keyword === "@") return decoratorAt(line).path.slice(0, 1);
  const { calls, stores, uses } = namesOf(line);
  // A statement that defines nothing is there to change what it names, as `setattr` and `+=` do.
  return [
    ...[...calls, ...stores].flatMap(({ path }) => path.slice(0, 1)),
    ...(isDefinition(line) ? [] : uses.map(({ name }) => name)),
  ];
}

export function importHeadOf(source: Source, library: LibrarySigns): ImportHead {
  const root = bind(source);
  const statements = root.module.body.map(linesOf);
  const mayBeOwn = ({ module }: Import) => !isInstalled(module, library.packages);
  const top = statements.flat().flatMap((line) => (line.mentions(IMPORT) ? namesOf(line).imports : []));
  const imports = top.filter(mayBeOwn);
  const all = [...root.all()].flatMap((scope) => scope.imports);
  const defined = new Set(root.children.flatMap(({ header }) => header?.name ?? []));
  const own = new Set([...defined, ...imports.map(({ as }) => as)]);
  const isOwn = (name: string) => own.has(name) || (own.has("*") && !top.some(({ as }) => as === name));
  const uses = statements.flatMap((lines, statement) => {
    // Most lines are constants, and need not be parsed.
    const acting = lines.filter((line) => !isDefinition(line) || line.heads.some(isOwn));
    return [...new Set(acting.flatMap(namesActedOn))].filter(isOwn).map((name) => ({ statement, name }));
  });
  return {
    usesLibrary: library.isUsedIn(source),
    setsUpLibrary: library.isSetUpIn(root),
    imports,
    laterImports: all.filter((each) => mayBeOwn(each) && !imports.includes(each)),
    uses,
    defined: [...defined].filter((name) => uses.some((use) => use.name === name)),
  };
}
