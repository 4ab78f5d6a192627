import { remember } from "../base/collections.ts";
import { spanKey } from "../base/span.ts";
import {
  agreedTable,
  type Definition,
  keysOf,
  mergeDefinitions,
  type TableKey,
  withUnknownContents,
} from "../tables/catalog/catalog.ts";
import { type Found, Namesakes } from "../tables/catalog/namesakes.ts";
import { findNamed, type Table } from "../tables/catalog/table.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Inputs } from "./inputs.ts";

type DefinitionsByFile = ReadonlyMap<string, readonly Definition[]>;

interface Entry {
  readonly file: string;
  readonly definition: Definition;
}

/** Since an earlier catalog. */
interface Changes {
  readonly keys: ReadonlySet<TableKey>;
  /** Those at the keys, then and now. */
  readonly tables: Namesakes;
  readonly answering: ReadonlyMap<TableKey, Found>;
}

const fingerprints = new WeakMap<Table, string>();

export function tableFingerprint(table: Table | undefined): string {
  return table ? remember(fingerprints, table, () => fingerprint(JSON.stringify(table))) : "";
}

export function sameTable(a: Table | undefined, b: Table | undefined): boolean {
  return a === b || tableFingerprint(a) === tableFingerprint(b);
}

/** The tables that config, data files and the files' runs define, as each file sees them. */
export class WorkspaceCatalog {
  readonly #declared = new Map<TableKey, Table>();
  readonly #entries = new Map<TableKey, Entry[]>();
  readonly #namesakes: Namesakes;
  readonly #answering = new Map<TableKey, Found>();
  readonly #changes: Changes | undefined;
  readonly #shared = new Map<TableKey, Table | undefined>();

  constructor(
    private readonly inputs: Inputs,
    definitions: DefinitionsByFile = new Map(),
    /** Tables that feed on themselves, so that their size never settles. It is left unknown. */
    private readonly unsettled: ReadonlySet<TableKey> = new Set(),
    /** Its searches are not made again. */
    earlier?: WorkspaceCatalog,
  ) {
    this.#namesakes = new Namesakes(inputs.config.root);
    for (const table of inputs.config.tables) {
      const [own] = keysOf(table);
      const earlier = own && this.#declared.get(own);
      const merged = (earlier && mergeDefinitions([{ table: earlier, role: "creates" }], table)) ?? table;
      for (const key of keysOf(merged)) this.#declared.set(key, merged);
    }
    const called = new Set(
      [...definitions].flatMap(([file, list]) =>
        !inputs.isProduction(file)
          ? []
          : list.flatMap(({ table: { origin } }) => (origin && origin.span.file !== file ? spanKey(origin.span) : [])),
      ),
    );
    for (const [file, list] of definitions) {
      for (const definition of list) {
        // What a helper writes for its real callers counts, and not what it would write with unknown arguments.
        const { origin, definedBy } = definition.table;
        if (origin?.span.file === file && definedBy !== `${file}:` && called.has(spanKey(origin.span))) continue;
        for (const key of keysOf(definition.table)) remember(this.#entries, key, () => []).push({ file, definition });
        if (definition.role !== "fills" && inputs.isProduction(file)) this.#namesakes.add(definition.table, file);
      }
    }
    this.#changes = earlier && inputs.differsOnlyInText(earlier.inputs) ? this.#changesSince(earlier) : undefined;
  }

  /** Whether the earlier catalog may have given another table for a key. */
  mayDiffer(key: TableKey): boolean {
    const changes = this.#changes;
    if (!changes || !key.startsWith("like:")) return changes?.keys.has(key) ?? true;
    const found = this.#found(key);
    return found !== changes.answering.get(key) || found.keys.some((each) => changes.keys.has(each));
  }

  /** The table as `file` sees it, with or without what that file itself defines. */
  lookup(key: TableKey, file: string, seesOwn: boolean): Table | undefined {
    if (key.startsWith("like:")) return this.#namesake(key, file, seesOwn);
    const own =
      seesOwn && !this.inputs.isProduction(file) ? this.#entries.get(key)?.filter((entry) => entry.file === file) : [];
    return (own?.length ? this.#merge(key, own) : this.#written(key, file, seesOwn)) ?? this.#dataset(key, file);
  }

  /** Test fixtures do not define production tables. */
  production(key: TableKey): Table | undefined {
    return remember(this.#shared, key, () =>
      this.#merge(key, this.#entries.get(key)?.filter(({ file }) => this.inputs.isProduction(file)) ?? []),
    );
  }

  /** The keys of the tables from which a lookup is answered. */
  keysAnswering(key: TableKey): readonly TableKey[] {
    return key.startsWith("like:") ? this.#found(key).keys : [key];
  }

  #found(key: TableKey): Found {
    return remember(this.#answering, key, () => {
      const known = this.#changes?.answering.get(key);
      return known && !this.#changes?.tables.bearsOn(known) ? known : this.#namesakes.find(key);
    });
  }

  #changesSince(earlier: WorkspaceCatalog): Changes {
    const changes = {
      keys: new Set<TableKey>(),
      tables: new Namesakes(this.inputs.config.root),
      answering: earlier.#answering,
    };
    for (const key of [...this.#entries.keys(), ...earlier.#entries.keys()]) {
      const [now, then] = [this.#entries.get(key) ?? [], earlier.#entries.get(key) ?? []];
      const isSame = now.length === then.length && now.every(({ definition }, i) => definition === then[i]?.definition);
      if (changes.keys.has(key) || (isSame && this.unsettled.has(key) === earlier.unsettled.has(key))) continue;
      changes.keys.add(key);
      for (const { definition, file } of [...now, ...then]) changes.tables.add(definition.table, file);
    }
    return changes;
  }

  #written(key: TableKey, file: string, seesOwn: boolean): Table | undefined {
    const entries = this.#entries.get(key) ?? [];
    if (seesOwn || !entries.some((entry) => entry.file === file)) return this.production(key);
    return this.#merge(
      key,
      entries.filter((entry) => entry.file !== file && this.inputs.isProduction(entry.file)),
    );
  }

  #namesake(key: TableKey, file: string, seesOwn: boolean): Table | undefined {
    const [first, ...others] = this.keysAnswering(key).flatMap((each) => this.#written(each, file, seesOwn) ?? []);
    const table = first && others.reduce(agreedTable, first);
    if (!table || table.definedBy !== this.#namesakes.sought(key).run) return table;
    // A job finds its own table as its last run left it. The columns and the size would feed on themselves.
    const columns = table.columns.filter(({ name }) => findNamed(table.layout?.partitionColumns ?? [], name));
    return withUnknownContents({ ...table, columns, open: true });
  }

  #merge(key: TableKey, entries: readonly Entry[]): Table | undefined {
    const definitions = entries.map(({ definition }) =>
      this.unsettled.has(key) ? { ...definition, table: withUnknownContents(definition.table) } : definition,
    );
    return mergeDefinitions(definitions, this.#declared.get(key));
  }

  #dataset(key: TableKey, file: string): Table | undefined {
    const { inputs } = this;
    const [found] = inputs.dataPaths(key, file).flatMap((path) => inputs.disk.dataset(path).table ?? []);
    const name = key.slice("path:".length);
    return found ? { ...found, name, location: name } : undefined;
  }
}
