// Changes to the catalog, for SQL's commands and for `spark.catalog`.

import { foldName } from "../../base/symbolic.ts";
import type { Frame } from "../../catalyst/analyzer/frame.ts";
import { nameParts } from "../../catalyst/expressions/build.ts";
import { pathKey, type TableKey, tableKey, withUnknownContents } from "../../storage/catalog.ts";
import { unseenFormat } from "../../storage/formats.ts";
import { normalizePath } from "../../storage/names.ts";
import { isSnapshotFormat, type Table } from "../../storage/table.ts";
import type { Context } from "../context.ts";
import { SessionCatalog } from "./session-catalog.ts";

export type ViewScope = "temporary" | "global" | "permanent";

/** The folder of a name such as delta.`/data/sales`. */
export function folderNamed(name: string): { format: string; path: string } | undefined {
  const [format = "", path, ...rest] = name.includes("`") ? nameParts(name.trim()) : [];
  const named = path !== undefined && rest.length === 0 && /^(?:delta|parquet|orc|csv|json|text|avro)$/i.test(format);
  return named ? { format: format.toLowerCase(), path } : undefined;
}

function keyOf(context: Context, name: string): TableKey {
  const folder = folderNamed(name);
  return folder ? pathKey(folder.path) : tableKey(context.service(SessionCatalog).qualify(name));
}

export function findTable(context: Context, name: string): Table | undefined {
  return context.service(SessionCatalog).find(keyOf(context, name)).table;
}

/** A table of which only the qualified name is known. */
export function unseenTable(context: Context, name: string): Table {
  return { kind: "table", name, ...unseenFormat(name, context.settings), columns: [], open: true, source: "code" };
}

function viewKey(context: Context, name: string, scope: ViewScope): string {
  if (scope === "permanent") return `table:${context.service(SessionCatalog).qualify(name)}`;
  const parts = nameParts(name.trim()).map(foldName);
  return `view:${(scope === "global" && parts.length === 1 ? ["global_temp", ...parts] : parts).join(".")}`;
}

export function findView(context: Context, name: string): Frame | undefined {
  const { views } = context.service(SessionCatalog);
  return views.get(viewKey(context, name, "temporary")) ?? views.get(viewKey(context, name, "permanent"));
}

export function defineView(context: Context, name: string, frame: Frame, scope: ViewScope): void {
  context.service(SessionCatalog).views.set(viewKey(context, name, scope), frame);
}

/** Without a scope, drops the view that the name now stands for. */
export function dropView(context: Context, name: string, scope?: ViewScope): void {
  const { views } = context.service(SessionCatalog);
  const found = scope ?? (views.get(viewKey(context, name, "temporary")) ? "temporary" : "permanent");
  views.set(viewKey(context, name, found), undefined);
}

export function dropTable(context: Context, name: string): void {
  if (findView(context, name)) return dropView(context, name);
  const catalog = context.service(SessionCatalog);
  catalog.put(findTable(context, name) ?? unseenTable(context, catalog.qualify(name)), "drops");
}

/** For `shutil.rmtree` and the like. A table whose folder goes stays in the catalog, with nothing known of its rows. */
export function deleteFolder(context: Context, path: string): void {
  context.service(SessionCatalog).clearFolder(normalizePath(path));
}

export function dropDatabase(context: Context, name: string): void {
  const catalog = context.service(SessionCatalog);
  const prefix = catalog.qualify(`${name}.t`).slice(0, -1);
  for (const table of catalog.tables()) if (table.name.startsWith(prefix)) catalog.put(table, "drops");
}

export function renameTable(context: Context, from: string, to: string): void {
  const catalog = context.service(SessionCatalog);
  const view = findView(context, from);
  const table = findTable(context, from);
  dropTable(context, from);
  if (view) return defineView(context, to, view, "temporary");
  const database = nameParts(catalog.qualify(from)).slice(0, -1).join(".");
  const name = catalog.qualify(nameParts(to).length === 1 ? `${database}.${to}` : to);
  if (!table) return catalog.forget(tableKey(name));
  catalog.put(
    { ...table, name, location: table.external ? table.location : catalog.locate(name, undefined) },
    "creates",
  );
}

export function useNamespace(context: Context, name: string, kind?: "catalog"): void {
  context.service(SessionCatalog).use(name, kind);
}

export function createDatabase(context: Context, name: string, location?: string): void {
  if (location !== undefined) context.service(SessionCatalog).placeDatabase(name, location);
}

/**
 * `partitions`: partitions were registered or dropped. `contents`: rows changed. `analyzed`: statistics were gathered.
 * `unknown`: anything may have changed.
 */
export type TableChange = "partitions" | "contents" | "analyzed" | "unknown" | ((table: Table) => Table);

export function alterTable(context: Context, name: string, change: TableChange): void {
  const catalog = context.service(SessionCatalog);
  const table = findTable(context, name);
  if (table) catalog.put(changed(table, change), "fills");
  else if (!folderNamed(name)) {
    // The table's own file must still learn that someone changes its rows.
    context.facts.definitions.push({ table: unseenTable(context, catalog.qualify(name)), role: "fills" });
  }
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
    case "unknown":
      return { ...withUnknownContents(table), columns: [], open: true, layout: undefined, unregistered: undefined };
    default:
      return change(table);
  }
}
