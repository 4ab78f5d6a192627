// What one job may show of the sessions in which the others run.
import type { TableKey } from "../tables/catalog/catalog.ts";

export type Sign = `${"set" | "delta"} ${string}`;

export function settingSign(key: string, value: string): Sign {
  return `set ${key}=${value.toLowerCase()}`;
}

/** The table is used as only Delta allows. */
export function deltaSign(key: TableKey): Sign {
  return `delta ${key}`;
}
