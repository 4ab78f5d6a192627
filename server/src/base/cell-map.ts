import type { Cell, Merge } from "./journal.ts";
import type { RunContext } from "./run-context.ts";

/** A map whose entries roll back with the journal. */
export class CellMap<T> {
  readonly #cells = new Map<string, Cell<T | undefined>>();

  constructor(
    private readonly context: RunContext,
    private readonly merge: Merge<T | undefined>,
  ) {}

  get(key: string): T | undefined {
    return this.#cells.get(key)?.get();
  }

  values(): T[] {
    return [...this.#cells.values()].flatMap((cell) => cell.get() ?? []);
  }

  entries(): (readonly [string, T])[] {
    return [...this.#cells].flatMap(([key, cell]) => {
      const value = cell.get();
      return value === undefined ? [] : [[key, value] as const];
    });
  }

  set(key: string, value: T | undefined): void {
    let cell = this.#cells.get(key);
    if (!cell) this.#cells.set(key, (cell = this.context.cell<T | undefined>(undefined, this.merge)));
    cell.set(value);
  }
}
