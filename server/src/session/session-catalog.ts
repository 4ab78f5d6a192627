import { CellMap } from "../base/cell-map.ts";
import type { Cell } from "../base/journal.ts";
import { type Guess, Outside } from "../base/outside.ts";
import { parametersIn, withDefaults } from "../base/parameters.ts";
import { foldName, isSymbolic, searchable } from "../base/symbolic.ts";
import { mayEqual } from "../base/wildcards.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import {
  agreedTable,
  type Definition,
  keysOf,
  pathKey,
  type TableKey,
  tableKey,
  withUnknownContents,
} from "../tables/catalog/catalog.ts";
import {
  catalogOf,
  DEFAULT_NAMESPACE,
  type Namespace,
  normalizePath,
  pathHolds,
  qualifiedName,
  resolvePath,
  SESSION_CATALOG,
} from "../tables/catalog/names.ts";
import { isSnapshotFormat, type Table } from "../tables/catalog/table.ts";
import type { Context, Doubt } from "./context.ts";
import { Pipeline } from "./pipeline.ts";

/** What is known to be at a key. */
export interface Entry {
  /** Absent once the table is dropped. */
  readonly table: Table | undefined;
  /** This run made it so on every path that leads here. */
  readonly certain: boolean;
  /** Code that was not followed may have changed or dropped the table since. */
  readonly doubted?: boolean;
  /** How many doubts had arisen before. Those do not bear on it. */
  readonly after?: number;
  /** Under how many undecided conditions it was dropped. */
  readonly droppedAt?: number;
  /** What the run last told the workspace about it, and under how many undecided conditions. */
  readonly told?: Definition & { readonly uncertainty: number };
}

/** Each job is started with its own arguments, so a key with one by position, or with nothing else, may be another place in each. */
const UNNAMED = /^\w+:(?:default\.)?(?:[./]?\uFDD0[^\uFDD2]*\uFDD2)+$|\uFDD0sys\.argv\[/;

const NOTHING: Entry = { table: undefined, certain: false };

/** The tables, folders and databases of one run. Its own earlier writes win over the workspace's. */
export class SessionCatalog {
  readonly #entries: CellMap<Entry>;
  /** Whether tests have found anything at a key, on the branch that is running. */
  readonly #found: CellMap<boolean>;
  readonly #databases: CellMap<string>;
  readonly #namespace: Cell<Namespace>;
  #borrowed: Namespace | undefined;
  /** The defaults that have gone into the names of this run. */
  readonly #guesses = new Map<TableKey, readonly Guess[]>();

  constructor(private readonly context: Context) {
    this.#entries = new CellMap(context, agreedEntry);
    this.#found = new CellMap<boolean>(context, (a, b) => (a === b ? a : undefined));
    this.#databases = new CellMap<string>(context, (a, b) => a ?? b);
    this.#namespace = context.cell(DEFAULT_NAMESPACE, (a, b) => (a === DEFAULT_NAMESPACE ? b : a));
  }

  get namespace(): Namespace {
    const current = this.#borrowed ?? this.#namespace.get();
    const catalog = this.context.settings.entry("spark.sql.defaultCatalog")?.value;
    return current === DEFAULT_NAMESPACE && catalog ? { ...current, catalog } : current;
  }

  /** Runs `body` with another current database. */
  within<T>(namespace: Namespace, body: () => T): T {
    const around = this.#borrowed;
    this.#borrowed = namespace;
    try {
      return body();
    } finally {
      this.#borrowed = around;
    }
  }

  use(name: string, kind?: "catalog"): void {
    const [first = "", ...rest] = nameParts(name);
    const isCatalog = kind === "catalog" || this.#isCatalog(first);
    if (rest.length > 0) this.#namespace.set({ catalog: first, database: rest.join(".") });
    else
      this.#namespace.set(isCatalog ? { catalog: first, database: "default" } : { ...this.namespace, database: first });
  }

  qualify(name: string): string {
    const outside = this.context.service(Outside);
    const own = outside.resolve(name);
    const parts = nameParts(own.name.trim());
    const [first = "", table = ""] = parts;
    const whole = outside.resolve(
      qualifiedName(parts.length === 2 && this.#isCatalog(first) ? [first, "default", table] : parts, this.namespace),
    );
    const qualified = whole.guesses.length > 0 ? foldName(whole.name) : whole.name;
    this.#note(tableKey(qualified), [...own.guesses, ...whole.guesses]);
    return qualified;
  }

  /** The one spelling of a path that is read or written. */
  folder(path: string): string {
    const normal = normalizePath(path);
    const { guesses } = this.context.service(Outside).resolve(path);
    if (guesses.length > 0) this.#note(pathKey(normal), guesses);
    return normal;
  }

  #note(key: TableKey, guesses: readonly Guess[]): void {
    if (guesses.length > 0) this.#guesses.set(key, guesses);
    for (const guess of guesses) this.context.service(Outside).guess(guess);
  }

  /** What it takes for a name of this run to mean the table that was found for it. */
  guessesFor(key: TableKey, table: Table | undefined): Guess[] {
    if (!table) return [];
    const spelt = this.#isOthers(table) ? parametersIn(key).filter(({ fallback }) => !fallback) : [];
    return [
      ...(this.#guesses.get(key) ?? []),
      ...(this.#isOthers(table) ? (table.guesses ?? []) : []),
      ...spelt.map(({ name }): Guess => ({
        kind: "spelling",
        text: `\`${name}\` is the same in the job that writes the table`,
      })),
    ];
  }

  #isOthers({ definedBy }: Table): boolean {
    return definedBy !== undefined && !definedBy.startsWith(`${this.context.facts.file}:`);
  }

  placeDatabase(name: string, location: string): void {
    this.#databases.set(foldName(nameParts(name).at(-1) ?? name), resolvePath(this.#warehouse, location));
  }

  /** The folder of a table: the one that it is given, or its place in the warehouse. */
  locate(name: string, path: string | undefined): string | undefined {
    if (catalogOf(name) !== SESSION_CATALOG) return path === undefined ? undefined : this.folder(path);
    const [database = "", table = ""] = nameParts(name);
    const folder =
      this.#databases.get(database) ?? (database === "default" ? this.#warehouse : `${this.#warehouse}/${database}.db`);
    return resolvePath(folder, path === undefined ? table : this.folder(path));
  }

  find(key: TableKey): Entry {
    if (this.isMissing(key)) return NOTHING;
    const own = this.#entries.get(key);
    const entry = own ?? this.#fromWorkspace(key);
    const bears = (doubt: Doubt): boolean =>
      doubt.serial > (entry.after ?? 0) &&
      (own !== undefined || !doubt.replaces) &&
      (!doubt.key || mayEqual(doubt.key, key));
    if (!this.context.doubts.get().some(bears)) return entry;
    return { table: entry.table && doubted(entry.table), certain: false, doubted: true };
  }

  #fromWorkspace(key: TableKey): Entry {
    const table = this.context.lookup(key);
    if (!table || table.definedBy === this.runName) return NOTHING;
    const isOthers = table.definedBy?.startsWith(`${this.context.facts.file}:`) !== true;
    if (isOthers && UNNAMED.test(key)) return NOTHING;
    const outside = this.context.service(Outside);
    const guesses = this.guessesFor(key, table);
    if (!guesses.every(({ kind }) => outside.trusts(kind))) return NOTHING;
    for (const guess of guesses) outside.guess(guess);
    return { table, certain: false };
  }

  /** Whether the code has tested for a table or a folder, and runs this branch only if there is none. */
  isMissing(key: TableKey): boolean {
    return this.#found.get(withoutMount(key)) === false;
  }

  /** Whether this branch runs only if there is something at a key, or after a test that found another name missing. */
  isTestedAmiss(key: TableKey): boolean {
    const isLike = (other: string): boolean => other.split(":", 1)[0] === key.split(":", 1)[0] && !isSymbolic(other);
    const missing = this.#found.entries().flatMap(([other, found]) => (!found && isLike(other) ? lastName(other) : []));
    return this.#found.get(withoutMount(key)) ?? (missing.length > 0 && !missing.includes(lastName(key)));
  }

  /** Whether the run has dropped or deleted what was at a key, and no loop has started since. */
  isJustDropped(key: TableKey): boolean {
    const { table, certain, droppedAt = -1 } = this.find(key);
    return !table && certain && this.context.uncertainty <= droppedAt;
  }

  /** The keys of what this run has made, by the last part of the name or the whole path. */
  keysNamed(text: string): TableKey[] {
    const [path, name] = [pathKey(text), lastName(foldName(text))];
    const keys = this.#entries.values().flatMap(({ table }) => (table ? keysOf(table) : []));
    return keys.filter((key) => key === path || (key.startsWith("table:") && lastName(key) === name));
  }

  /** For a test made at this moment: takes its answer, which holds until the run writes there. */
  watch(key: TableKey): (exists: boolean) => void {
    const tested = this.#entries.get(key);
    return (exists) => {
      if (this.#entries.get(key) === tested) this.#found.set(withoutMount(key), exists);
    };
  }

  /** What a folder holds. A managed table's folder is known under any path to the warehouse that is usual. */
  inFolder(path: string): Table | undefined {
    const found = this.find(pathKey(path)).table;
    const managed = found
      ? null
      : /(?:^|\/)(?:spark-warehouse|user\/hive\/warehouse)\/(?:(\w+)\.db\/)?(\w+)$/.exec(path);
    if (!managed) return found;
    const { table } = this.find(tableKey(qualifiedName([managed[1] ?? "default", managed[2] ?? ""])));
    return table?.external ? undefined : table;
  }

  /**
   * Records a table's new state, and tells the workspace. `stated` is what this statement alone says of the table,
   * where `table` also rests on what others wrote.
   */
  put(table: Table, role: Definition["role"], stated = table): void {
    const { context } = this;
    const keys = keysOf(table);
    const previous = keys[0] && this.#entries.get(keys[0])?.told;
    const continues = previous?.role === "creates" && role !== "drops";
    const told = {
      table: {
        ...(continues ? overFiles(previous.table, table) : stated),
        definedBy: this.runName,
        ...this.#naming(table, keys),
      },
      role: continues ? previous.role : role,
      queriesBefore: context.facts.queries.length,
      supersedes:
        previous && context.uncertainty <= previous.uncertainty && (continues || role !== "fills")
          ? previous.table
          : undefined,
    };
    context.facts.definitions.push(told);
    const known = { certain: true, after: context.doubtCount };
    const entry = { ...known, table, told: { ...told, uncertainty: context.uncertainty } };
    for (const key of keys) {
      if (this.isMissing(key)) this.#found.set(withoutMount(key), undefined);
      if (role !== "drops") this.#entries.set(key, entry);
      else if (!table.external || key.startsWith("table:"))
        this.#entries.set(key, { ...known, table: undefined, droppedAt: context.uncertainty });
      else this.#entries.set(key, { ...known, table: filesOf(table) });
    }
  }

  #naming(table: Table, keys: readonly TableKey[]): Pick<Table, "guesses" | "inPipeline" | "otherNames"> {
    const { context } = this;
    const guesses = [
      ...keys.flatMap((key) => this.#guesses.get(key) ?? []),
      ...context.service(Outside).picks.values(),
    ];
    return {
      guesses: guesses.length > 0 ? guesses : undefined,
      otherNames: isSymbolic(table.name) ? this.choicesFor(table) : undefined,
      inPipeline: context.service(Pipeline).isActive || undefined,
    };
  }

  /** The names that a partly unknown one may be. */
  choicesFor({ kind, name }: Pick<Table, "kind" | "name">): string[] | undefined {
    const written = name.replace(/^default\.(?=\uFDD0)/, "");
    const choices = this.context.service(Outside).choicesOf(written);
    if (choices.length < 2) return undefined;
    const named = choices.filter((each) => !/(?:^|[./])None(?:$|[./])|^$|^\.\w/.test(searchable(each)));
    return [
      ...new Set(named.map((each) => (kind === "path" ? normalizePath(each) : qualifiedName(withDefaults(each))))),
    ];
  }

  /** The tables that this run has made or changed. */
  tables(): Table[] {
    return [...new Set(this.#entries.values().flatMap(({ table }) => (table?.kind === "table" ? table : [])))];
  }

  clearFolder(folder: string): void {
    const inside = this.#entries.values().flatMap(({ table }) => table ?? []);
    for (const table of new Set([...inside, this.find(pathKey(folder)).table])) {
      if (!table || !pathHolds(folder, table.location ?? table.name)) continue;
      if (table.kind === "path") this.put(table, "drops");
      else this.put(withUnknownContents(table), "fills");
    }
  }

  /** Stops the run from knowing anything about a key. */
  forget(key: TableKey): void {
    this.#entries.set(key, NOTHING);
  }

  #isCatalog(name: string): boolean {
    return foldName(name) === SESSION_CATALOG || this.context.settings.entry(`spark.sql.catalog.${name}`) !== undefined;
  }

  get #warehouse(): string {
    return normalizePath(this.context.settings.entry("spark.sql.warehouse.dir")?.value ?? "spark-warehouse");
  }

  /** As in `definedBy`. */
  get runName(): string {
    return `${this.context.facts.file}:${this.context.entryPoint?.start ?? ""}`;
  }
}

/** Python's own functions see Databricks' file system under `/dbfs`, and Spark sees it at the root. */
function withoutMount(key: TableKey): string {
  return key.replace(/^path:(?:\/dbfs|dbfs:)(?=\/)/, "path:");
}

function lastName(key: string): string {
  return key.slice(key.search(/[^.:/]*$/));
}

const doubtedTables = new WeakMap<Table, Table>();

/** Plans go on assuming the layout and the size. Nothing is left that proves a column or a row to be missing. */
function doubted(table: Table): Table {
  let open = doubtedTables.get(table);
  if (!open) {
    const kept = table.size?.bytes === 0 ? withUnknownContents(table) : table;
    doubtedTables.set(table, (open = { ...kept, open: true, unregistered: undefined }));
  }
  return open;
}

/** A table that was made over a folder is still there after the folder is written by its path. */
function overFiles(before: Table, now: Table): Table {
  if (before.kind !== "table" || now.kind !== "path") return now;
  if (!isSnapshotFormat(before.format)) return withUnknownContents(before);
  return { ...now, kind: "table", name: before.name, location: before.location, external: before.external };
}

/** The files that a dropped external table leaves. */
function filesOf(table: Table): Table {
  const layout = table.layout && { ...table.layout, bucketing: undefined };
  return { ...table, kind: "path", name: table.location ?? table.name, layout };
}

/** One branch often creates a table if it is missing, and the other fills what an earlier run has so created. */
function agreedBranches(a: Table, b: Table): Table {
  const isUnseen = ({ origin, layout, columns }: Table): boolean => !origin && !layout && columns.length === 0;
  if (isUnseen(a) === isUnseen(b)) return agreedTable(a, b);
  return withUnknownContents(isUnseen(a) ? b : a);
}

function agreedEntry(a: Entry | undefined, b: Entry | undefined): Entry | undefined {
  const table = a?.table && b?.table ? agreedBranches(a.table, b.table) : (a?.table ?? b?.table);
  const after = a && b ? Math.min(a.after ?? 0, b.after ?? 0) : (a ?? b)?.after;
  if (!table) return a && b && { table, after, certain: a.certain && b.certain };
  return { table, after, certain: Boolean(a?.table && b?.table && a.certain && b.certain), told: a?.told ?? b?.told };
}
