// Python runs a module when it is imported. We wait until one of its names is needed, unless that could be noticed.
import { remember } from "../base/collections.ts";
import type { Import } from "../syntax/python/line-names.ts";
import type { ImportHead } from "./import-head.ts";
import type { ModulePaths } from "./module-paths.ts";

/** What follows from the imports of the whole workspace. Each takes a file. */
export interface Imports {
  /** The places of its top-level statements that run or change the program's own code and objects. */
  actingStatements(file: string): readonly number[];
  /** The modules that must run when it is imported, in order. Each of those runs its own imports. */
  actingModules(file: string): readonly string[];
  /** Whether it uses the library, or imports a module that does, at any remove. */
  reachesLibrary(file: string): boolean;
}

export class ImportGraph implements Imports {
  readonly #statements = new Map<string, number[]>();
  readonly #modules = new Map<string, string[]>();
  readonly #imported = new Map<readonly Import[], string[]>();

  constructor(
    private readonly paths: ModulePaths,
    private readonly headOf: (file: string) => ImportHead,
  ) {}

  actingStatements(file: string): readonly number[] {
    return remember(this.#statements, file, () => {
      const { uses, defined, imports } = this.headOf(file);
      const isOwn = (name: string): boolean => {
        const named = imports.filter(({ as }) => as === name);
        const from = named.length > 0 ? named : imports.filter(({ as }) => as === "*");
        return defined.includes(name) || from.some((each) => this.paths.runBy(each, file).length > 0);
      };
      return uses.flatMap(({ statement, name }) => (isOwn(name) ? statement : []));
    });
  }

  actingModules(file: string): readonly string[] {
    return remember(this.#modules, file, () => {
      const [acting, seen, pending] = [Array<string>(), new Set<string>(), [file]];
      for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
        if (seen.has(next)) continue;
        seen.add(next);
        const { setsUpLibrary, imports } = this.headOf(next);
        if (setsUpLibrary || this.actingStatements(next).length > 0) acting.push(next);
        else pending.push(...this.#filesOf(imports, next).toReversed());
      }
      return acting;
    });
  }

  reachesLibrary(file: string): boolean {
    const reached = new Set([file]);
    for (const each of reached) {
      const { usesLibrary, imports, laterImports } = this.headOf(each);
      if (usesLibrary) return true;
      for (const other of [...this.#filesOf(imports, each), ...this.#filesOf(laterImports, each)]) reached.add(other);
    }
    return false;
  }

  #filesOf(imports: readonly Import[], from: string): string[] {
    return remember(this.#imported, imports, () => [
      ...new Set(imports.flatMap((each) => this.paths.runBy(each, from)).map(({ file }) => file)),
    ]);
  }
}
