import { foldName } from "../../base/symbolic.ts";
import type { Attribute, OpenSchema } from "../trees/expression.ts";
import { UNKNOWN } from "../types.ts";
import { attribute, columnWith } from "./build.ts";

export class UnlistedColumns implements OpenSchema {
  readonly #columns = new Map<string, Attribute>();
  readonly guesses = new Set<string>();
  readonly rest: Attribute = columnWith(attribute("...", UNKNOWN), { schema: this, rest: new Set() });

  column(name: string): Attribute {
    let column = this.#columns.get(foldName(name));
    if (column === undefined) {
      column = columnWith(attribute(name, UNKNOWN), { schema: this });
      this.#columns.set(foldName(name), column);
    }
    return column;
  }

  hasSeen(name: string): boolean {
    return this.#columns.has(foldName(name));
  }
}

/** `column` without the given names, if it is the rest of an open schema. */
export function hiding(column: Attribute, names: readonly string[]): Attribute {
  return column.rest ? hidingFolded(column, names.map(foldName)) : column;
}

/** The same, for lists of names that are folded already. */
export function hidingFolded(column: Attribute, ...lists: Iterable<string>[]): Attribute {
  const { rest } = column;
  let hidden: Set<string> | undefined;
  for (const names of lists)
    if (rest && names !== rest) for (const name of names) if (!rest.has(name)) (hidden ??= new Set(rest)).add(name);
  if (!hidden) return column;
  return columnWith(column, { rest: hidden });
}

/** Whether another input of a join could as well own the column. */
export function isPlacedByGuess({ schema, name }: Attribute): boolean {
  return schema?.guesses.has(foldName(name)) === true;
}

export function isOpen(columns: readonly Attribute[]): boolean {
  return columns.some((column) => column.rest !== undefined);
}
