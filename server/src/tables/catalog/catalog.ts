import { remember, uniqueBy } from "../../base/collections.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import { sameType } from "../../catalyst/types.ts";
import { normalizePath } from "./names.ts";
import { findNamed, sameLayout, sameNames, type Table, type TableColumn } from "./table.ts";

/** Names a table (`table:default.sales`) or a folder (`path:out/sales`) across the workspace. `like:` asks for a namesake. */
export type TableKey = `${"table" | "path" | "like"}:${string}`;

export function tableKey(qualifiedName: string): TableKey {
  return `table:${qualifiedName}`;
}

export function pathKey(path: string): TableKey {
  return `path:${normalizePath(path)}`;
}

const keys = new WeakMap<Table, readonly TableKey[]>();

/** A table is found by its name and by its folder. */
export function keysOf(table: Table): readonly TableKey[] {
  return remember(keys, table, () => {
    if (table.kind === "path") return [pathKey(table.name)];
    return table.location === undefined ? [tableKey(table.name)] : [tableKey(table.name), pathKey(table.location)];
  });
}

/** What the rest of the workspace says about a key. A file's own earlier write wins over it. */
export type TableLookup = (key: TableKey) => Table | undefined;

/** What one statement tells the workspace about a table. */
export interface Definition {
  readonly table: Table;
  /**
   * `creates` sets the layout. `appends` would set it only if nothing else made the table. `fills` adds rows to a table
   * made elsewhere, and `drops` ends the table.
   */
  readonly role: "creates" | "appends" | "fills" | "drops";
  /** The same file's earlier state of the table, which this statement supersedes. */
  readonly supersedes?: Table;
  /** How many queries the run had made by then. */
  readonly queriesBefore?: number;
}

/** The definitions that still hold when a file has run. */
export function lastingDefinitions(definitions: readonly Definition[]): Definition[] {
  const superseded = new Set(definitions.map(({ supersedes }) => supersedes));
  return definitions
    .filter(({ table, role }) => role !== "drops" && !superseded.has(table))
    .map(({ table, role }) => ({ table: withoutOwnValues(table), role }));
}

/** A value that one job does not know means nothing to another, and its identity may spell out a secret default. */
function withoutOwnValues(table: Table): Table {
  const isOwn = ({ values }: TableColumn) =>
    values?.oneOf?.some((value) => typeof value === "string" && isSymbolic(value));
  if (!table.columns.some(isOwn)) return table;
  const plain = (column: TableColumn) => ({ ...column, values: { ...column.values, oneOf: undefined } });
  return { ...table, columns: table.columns.map((column) => (isOwn(column) ? plain(column) : column)) };
}

/**
 * The table that several files' lasting definitions of one key describe together. `declared`, from config or a pulled
 * catalog, wins on everything that it states.
 */
export function mergeDefinitions(definitions: readonly Definition[], declared?: Table): Table | undefined {
  const creators = definitions.filter(({ role }) => role === "creates");
  const makers = creators.length > 0 ? creators : definitions.filter(({ role }) => role === "appends");
  const [first, ...others] = makers.map(({ table }) => table);
  if (!first) return declared;
  let table = others.reduce(agreedTable, first);
  // Rows added on every run, or loaded into an empty table by someone else, leave nothing known about the contents.
  if (creators.length < definitions.length) table = { ...withUnknownContents(table), unregistered: undefined };
  else if (table.size?.bytes === 0) table = withUnknownContents(table);
  if (definitions.some((definition) => definition.table.altered)) table = { ...table, open: true };
  return declared ? overlay(table, declared) : table;
}

export function withUnknownContents(table: Table): Table {
  const columns = table.columns.map(({ name, type }) => ({ name, type }));
  return { ...table, columns, size: undefined, oneFilePerBucket: undefined };
}

/** What holds of a table whichever of two writers, or two branches, ran last. */
export function agreedTable(a: Table, b: Table): Table {
  if (a === b) return a;
  const sameFormat = a.format === b.format;
  const agree = a.layout && b.layout && sameFormat && sameLayout(a.layout, b.layout);
  const shared = a.columns.filter(({ name, type }) => {
    const other = findNamed(b.columns, name);
    return other !== undefined && sameType(type, other.type);
  });
  const writers = [a, b].flatMap(({ rivals, origin, layout }) => rivals ?? (origin ? { ...origin, layout } : []));
  return {
    ...withUnknownContents({ ...a, columns: shared }),
    open: a.open || b.open || shared.length < a.columns.length || !sameNames(a.columns, b.columns),
    formatAssumed: !sameFormat || (a.formatAssumed && b.formatAssumed),
    layout: agree ? a.layout : undefined,
    rivals: agree ? undefined : uniqueBy(writers, (writer) => JSON.stringify(writer)),
    location: a.location === b.location ? a.location : undefined,
    size: a.size?.bytes && b.size?.bytes ? { bytes: Math.max(a.size.bytes, b.size.bytes), estimated: true } : undefined,
    aggregated: a.aggregated && b.aggregated,
    oneFilePerBucket: a.oneFilePerBucket && b.oneFilePerBucket,
    unregistered: b.unregistered && a.unregistered,
    guesses: a.guesses ?? b.guesses,
    definedBy: a.definedBy === b.definedBy ? a.definedBy : undefined,
  };
}

function overlay(written: Table, declared: Table): Table {
  const keepsLayout = !declared.layout || (written.layout && sameLayout(written.layout, declared.layout));
  const columns = declared.open
    ? [
        ...written.columns.map((column) => {
          const stated = findNamed(declared.columns, column.name);
          return stated
            ? { ...column, ...stated, type: stated.type.name === "unknown" ? column.type : stated.type }
            : column;
        }),
        ...(written.open ? declared.columns.filter(({ name }) => !findNamed(written.columns, name)) : []),
      ]
    : declared.columns;
  return {
    ...written,
    ...(!declared.formatAssumed && { format: declared.format, formatAssumed: false }),
    ...(!keepsLayout && { layout: declared.layout, rivals: undefined, source: declared.source }),
    columns,
    definedBy: undefined,
    open: declared.open && written.open,
    location: declared.location ?? written.location,
    size: declared.size ?? written.size,
  };
}
