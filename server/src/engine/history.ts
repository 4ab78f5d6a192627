import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import { type Definition, keysOf, type TableKey } from "../tables/catalog/catalog.ts";
import { sameTable } from "./workspace-catalog.ts";

/** What the files defined in the rounds so far. It ends the changes that would never end by themselves. */
export class History {
  readonly #told = new Map<string, (readonly Definition[])[]>();
  readonly #frozen = new Map<string, readonly Definition[]>();
  readonly #sizes = new Map<string, Set<string>>();

  /**
   * Two jobs that create a table if it is missing each leave it to the other, and then both create it again. Once a
   * file comes back to what it defined before, that stands.
   */
  standing(file: string, definitions: readonly Definition[]): readonly Definition[] {
    const told = remember(this.#told, file, () => []);
    if (this.#frozen.has(file) || sameDefinitions(told.at(-1), definitions))
      return this.#frozen.get(file) ?? definitions;
    if (told.some((earlier) => sameDefinitions(earlier, definitions))) this.#frozen.set(file, definitions);
    told.push(definitions);
    return definitions;
  }

  /** The tables that feed on themselves, told by the new size that each round gives them. */
  growing(file: string, definitions: readonly Definition[]): TableKey[] {
    return definitions.flatMap(({ table }, index) => {
      const sizes = table.size && remember(this.#sizes, `${file}:${index}`, () => new Set<string>());
      return sizes && sizes.add(JSON.stringify(table.size)).size > LIMITS.sizeChanges ? keysOf(table) : [];
    });
  }
}

export function sameDefinitions(a: readonly Definition[] | undefined, b: readonly Definition[]): boolean {
  return (
    a?.length === b.length &&
    a.every(({ role, table }, index) => role === b[index]?.role && sameTable(table, b[index].table))
  );
}
