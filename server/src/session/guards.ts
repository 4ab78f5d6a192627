// What the code learns by testing whether a table or a folder exists, or by trying to read one.

import { foldName } from "../base/symbolic.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { pathKey, type TableKey } from "../tables/catalog/catalog.ts";
import { findNamed } from "../tables/catalog/table.ts";
import type { Context } from "./context.ts";
import { SessionCatalog } from "./session-catalog.ts";
import { keyOf } from "./tables.ts";
import { scopeOfView } from "./views.ts";

/** A question that the code asks of the catalog or the file system. */
export interface Test {
  /** The answer, where the run so far decides it. */
  readonly known: boolean | undefined;
  /** Call it inside a branch that is taken only with this answer. */
  readonly assume: (truth: boolean) => void;
}

function presence(context: Context, key: TableKey): Test {
  const catalog = context.service(SessionCatalog);
  const { table, certain } = catalog.find(key);
  return { known: certain ? table !== undefined : undefined, assume: catalog.watch(key) };
}

export function tableExists(context: Context, name: string): Test {
  return scopeOfView(context, name)
    ? { known: undefined, assume: () => undefined }
    : presence(context, keyOf(context, name));
}

/** What a finished write leaves in its folder, and code looks for in the folder's place. */
const MARKER = /\/(?:_SUCCESS|_delta_log|\.hoodie|\*[^/]*)\/?$/;

/** The answer is never known: other code makes and deletes folders in more ways than are followed. */
export function folderExists(context: Context, path: string): Test {
  return { ...presence(context, pathKey(path.replace(MARKER, ""))), known: undefined };
}

/** Notes a use of a column that may be the way in which the code asks whether a frame has it. */
export function triesColumn(context: Context, frame: Frame, name: string): void {
  const { fields, open } = frame.schema;
  if (!open && !findNamed(fields, name)) context.facts.triedColumns.push(foldName(name));
}

/** Notes a use of a table or a folder that raises unless it exists. */
export function needs(context: Context, key: TableKey): void {
  const { attempt } = context;
  if (attempt) attempt.needs.push(context.service(SessionCatalog).watch(key));
}

class Described {
  /** By table, the least uncertainty at which the code has asked for its description. */
  readonly tables = new Map<TableKey, number>();
}

/** Notes that the code asks what a table is like, as `DESCRIBE` and `listColumns` do. */
export function describes(context: Context, key: TableKey): void {
  const { tables } = context.service(Described);
  needs(context, key);
  tables.set(key, Math.min(context.uncertainty, tables.get(key) ?? Infinity));
}

/** Whether a condition that leads here may have tested the table's description. */
export function mayFitDescription(context: Context, key: TableKey): boolean {
  return context.uncertainty > (context.service(Described).tables.get(key) ?? Infinity);
}
