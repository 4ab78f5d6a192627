// Changes to the catalog, for SQL's commands and for `spark.catalog`.

import type { Origin, Span } from "../base/span.ts";
import { foldName, isSymbolic, placeholder } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import type { Settings } from "../catalyst/settings.ts";
import { pathKey, type TableKey, tableKey, withUnknownContents } from "../tables/catalog/catalog.ts";
import type { ClusterCommand } from "../tables/catalog/commands.ts";
import { normalizePath } from "../tables/catalog/names.ts";
import { isSnapshotFormat, type Table } from "../tables/catalog/table.ts";
import { unseenFormat } from "../tables/formats/formats.ts";
import { uncacheReaders, uncacheTable } from "./caches.ts";
import type { Context } from "./context.ts";
import type { PartitionCommand } from "./facts.ts";
import { mayFitDescription } from "./guards.ts";
import { noteRemoval } from "./removals.ts";
import { deltaSign } from "./signs.ts";
import { SessionCatalog } from "./session-catalog.ts";
import { dropView, readView, renameView, scopeOfView } from "./views.ts";

const FOLDER_FORMATS = words("parquet orc csv json text avro xml binaryfile delta");

/** Whether a name that starts with this part may be a folder's. */
export function isFolderFormat(part: string): boolean {
  return FOLDER_FORMATS.has(part.toLowerCase());
}

/** The folder of a name such as delta.`/data/sales`. */
export function folderNamed(name: string): { format: string; path: string } | undefined {
  const [format = "", path, ...rest] = name.includes("`") ? nameParts(name.trim()) : [];
  const named = path !== undefined && rest.length === 0 && isFolderFormat(format);
  return named ? { format: format.toLowerCase(), path } : undefined;
}

/** The name by which SQL knows a table, or the Delta table in a folder. */
export function nameInSql({ kind, name }: Pick<Table, "kind" | "name">): string {
  return kind === "table" ? name : `delta.\`${name.replaceAll("`", "``")}\``;
}

/** Whether the session may let every write and merge into a Delta table add columns. */
export function mergesSchemas(settings: Settings): boolean {
  return (
    (settings.entry("spark.databricks.delta.schema.autoMerge.enabled")?.value.toLowerCase() ?? "false") !== "false"
  );
}

export function keyOf(context: Context, name: string): TableKey {
  const folder = folderNamed(name);
  return folder ? pathKey(folder.path) : tableKey(context.service(SessionCatalog).qualify(name));
}

export function findTable(context: Context, name: string): Table | undefined {
  return context.service(SessionCatalog).find(keyOf(context, name)).table;
}

/** The table that a command is held against, if it is known as it now is. */
export function commandTarget(
  context: Context,
  name: string,
): Pick<ClusterCommand, "table" | "certain" | "caught"> | undefined {
  const key = keyOf(context, name);
  const { table, certain, doubted } = context.service(SessionCatalog).find(key);
  if (!table || doubted || mayFitDescription(context, key)) return undefined;
  return { table, certain, caught: context.attempt !== undefined };
}

/** Records a command on a table's partitions, and carries it out. */
export function runPartitionCommand(context: Context, name: string, command: PartitionCommand): void {
  const target = commandTarget(context, name);
  if (target) context.facts.partitionCommands.push({ ...command, ...target });
  if (command.action !== "show") alterTable(context, name, "partitions");
}

/** A table of which only the qualified name is known. */
export function unseenTable(context: Context, name: string): Table {
  return { kind: "table", name, ...unseenFormat(name, context.settings), columns: [], open: true, source: "code" };
}

function tableOrUnseen(context: Context, name: string): Table {
  return findTable(context, name) ?? unseenTable(context, context.service(SessionCatalog).qualify(name));
}

const ANYTHING = placeholder("…", "anything");

/** A statement that acts on a name which the source does not give may have acted on any table that fits it. */
function doubtNamesakes(context: Context, name: string, replaces: boolean): void {
  if (!isSymbolic(name)) return;
  context.doubt({ key: folderNamed(name) ? keyOf(context, name) : tableKey(ANYTHING + foldName(name)), replaces });
}

export function dropTable(context: Context, name: string, origin?: Origin): void {
  if (scopeOfView(context, name)) return dropView(context, name);
  const catalog = context.service(SessionCatalog);
  const table = tableOrUnseen(context, name);
  if (origin) noteRemoval(context, "dropped", table.name, origin);
  uncacheTable(context, table);
  doubtNamesakes(context, name, true);
  catalog.put(table, "drops");
}

/** `UNCACHE TABLE`. What is cached on top of a temporary view stays; on top of anything else, it goes too. */
export function uncacheByName(context: Context, name: string): void {
  const view = readView(context, name);
  if (!view) return uncacheTable(context, tableOrUnseen(context, name));
  if (scopeOfView(context, name) === "permanent") uncacheReaders(context, view);
  context.uncache(view);
}

/** For `shutil.rmtree` and the like. A table whose folder goes stays in the catalog, with nothing known of its rows. */
export function deleteFolder(context: Context, path: string, span: Span): void {
  noteRemoval(context, "deleted", normalizePath(path), context.origin(span));
  if (isSymbolic(path)) context.doubt({ key: pathKey(path + ANYTHING), replaces: true });
  context.service(SessionCatalog).clearFolder(normalizePath(path));
}

/** A shell command or a storage client has deleted or moved files, which may be those of any folder. */
export function deleteSomeFolder(context: Context): void {
  context.doubt({ key: pathKey(ANYTHING), replaces: true });
}

/** For `shutil.move`, `os.rename` and the like. Where a moved folder ends up depends on whether `to` was there. */
export function moveFolder(context: Context, from: string, to: string, span: Span): void {
  copyFolder(context, from, to, span);
  deleteFolder(context, from, span);
}

/** Spark gives the files of each write new names. Any others may take the names of files that were deleted. */
export function copyFolder(context: Context, from: string, to: string, span: Span): void {
  if (!context.service(SessionCatalog).find(pathKey(from)).table?.origin)
    noteRemoval(context, "restored", normalizePath(to), context.origin(span));
  stirFolder(context, to);
}

/** The files of a folder have changed in a way that was not followed. */
export function stirFolder(context: Context, path: string): void {
  context.service(SessionCatalog).forget(pathKey(path));
}

export function dropDatabase(context: Context, name: string): void {
  const catalog = context.service(SessionCatalog);
  const prefix = catalog.qualify(`${name}.t`).slice(0, -1);
  doubtNamesakes(context, `${name}.${isSymbolic(name) ? ANYTHING : ""}`, true);
  for (const table of catalog.tables()) if (table.name.startsWith(prefix)) catalog.put(table, "drops");
}

export function renameTable(context: Context, from: string, to: string): void {
  const catalog = context.service(SessionCatalog);
  const scope = scopeOfView(context, from);
  if (scope) return renameView(context, from, to, scope);
  const table = findTable(context, from);
  dropTable(context, from);
  const database = nameParts(catalog.qualify(from)).slice(0, -1).join(".");
  const name = catalog.qualify(nameParts(to).length === 1 ? `${database}.${to}` : to);
  if (!table) return catalog.forget(tableKey(name));
  catalog.put(
    { ...table, name, location: table.external ? table.location : catalog.locate(name, undefined) },
    "creates",
  );
}

/** `ALTER TABLE ... SET LOCATION`. The files stay where they are, and are no longer the table's. */
export function moveTable(context: Context, name: string, path: string): void {
  const catalog = context.service(SessionCatalog);
  const table = findTable(context, name);
  if (table?.location !== undefined) catalog.forget(pathKey(table.location));
  if (table) catalog.put({ ...table, location: catalog.locate(table.name, path) }, "fills");
}

export function useNamespace(context: Context, name: string, kind?: "catalog"): void {
  context.service(SessionCatalog).use(name, kind);
}

export function createDatabase(context: Context, name: string, location?: string): void {
  if (location !== undefined) context.service(SessionCatalog).placeDatabase(name, location);
}

/**
 * `partitions`: partitions were registered or dropped. `contents`: rows changed. `analyzed`: statistics were gathered.
 * `columns`: columns were added. `unknown`: anything may have changed.
 */
export type TableChange = "partitions" | "contents" | "analyzed" | "columns" | "unknown" | ((table: Table) => Table);

export function alterTable(context: Context, name: string, change: TableChange): void {
  const catalog = context.service(SessionCatalog);
  const table = findTable(context, name);
  const altered = change === "columns" || change === "unknown" || undefined;
  if (altered || change === "partitions") doubtNamesakes(context, name, false);
  if (table) {
    const now = changed(table, change);
    catalog.put(now, "fills", { ...now, altered });
  } else if (!folderNamed(name)) {
    // The table's own file must still learn that someone changes it.
    context.facts.definitions.push({
      table: { ...unseenTable(context, catalog.qualify(name)), altered },
      role: "fills",
    });
  }
}

/** Code that uses a table as only Delta allows was written for a session whose default format is Delta. */
export function usedAsDelta(context: Context, name: string): void {
  context.facts.signs.push(deltaSign(keyOf(context, name)));
  const table = findTable(context, name);
  if (table?.formatDefaulted) alterTable(context, name, () => ({ ...table, format: "delta", formatDefaulted: false }));
}

export function convertToDelta(context: Context, name: string): void {
  const table = findTable(context, name);
  if (table) context.service(SessionCatalog).put({ ...table, format: "delta", unregistered: undefined }, "creates");
}

function changed(table: Table, change: TableChange): Table {
  switch (change) {
    case "partitions":
      if (table.size?.bytes === 0 && !table.external) return table;
      return isSnapshotFormat(table.format) ? table : { ...withUnknownContents(table), unregistered: undefined };
    case "contents":
      return withUnknownContents(table);
    case "analyzed":
      return table.size ? { ...table, size: { ...table.size, analyzed: true } } : table;
    case "columns":
      return { ...table, open: true };
    case "unknown":
      return { ...withUnknownContents(table), columns: [], open: true, layout: undefined, unregistered: undefined };
    default:
      return change(table);
  }
}
