// Everything that a cached result can read. Whatever else it used would go stale unnoticed.
import { literalText } from "../base/symbolic.ts";
import type { Platform } from "../catalyst/platforms.ts";
import { jobName, type SavedJob, type SavedSize } from "../inspect/measurements.ts";
import type { Imports } from "../python/import-graph.ts";
import { type TableKey, tableKey } from "../tables/catalog/catalog.ts";
import type { Table } from "../tables/catalog/table.ts";
import type { Config } from "./config.ts";
import type { Document } from "./document.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Inputs, StartingSettings } from "./inputs.ts";
import type { Read } from "./memos.ts";
import type { Input } from "./queries.ts";
import { tableFingerprint, type WorkspaceCatalog } from "./workspace-catalog.ts";

/** The workspace at one point of indexing: its files, and the tables that the jobs have defined so far. */
export interface Round {
  readonly inputs: Inputs;
  readonly catalog: WorkspaceCatalog;
  /** For each file, the tables for which it must see its own definitions too. */
  readonly ownKeys: ReadonlyMap<string, ReadonlySet<TableKey>>;
  imports(): Imports;
  /** Whether any production job looks for a table. */
  isWanted(key: TableKey): boolean;
}

export const root: Input<Round, string> = {
  name: "root",
  get: ({ inputs }) => inputs.config.root,
  fingerprint: String,
};

/** Another database's SQL is as good as empty. */
export const document: Input<Round, Document | undefined> = {
  name: "document",
  get: ({ inputs }, file) => (inputs.config.otherSql.get(file) === "foreign" ? undefined : inputs.documents.get(file)),
  fingerprint: (found) => found?.fingerprint ?? "",
};

/** A source as other files see it. */
export const importable: Input<Round, Document | undefined> = {
  ...document,
  name: "importable",
  get: ({ inputs }, file) => (inputs.excluded.has(file) ? undefined : inputs.documents.get(file)),
};

/** Any file of the workspace. */
export const text: Input<Round, string | undefined> = {
  name: "text",
  get: (round, file) => importable.get(round, file)?.source.text ?? round.inputs.disk.text(file),
  fingerprint: (found) => (found === undefined ? "" : fingerprint(found)),
};

/** The names in a folder of the workspace. */
export const list: Input<Round, readonly string[]> = {
  name: "list",
  get: ({ inputs }, folder) => inputs.disk.list(folder),
  fingerprint: (names) => fingerprint(names.join("/")),
};

export const foldersWith: Input<Round, ReadonlySet<string>> = {
  name: "foldersWith",
  get: ({ inputs }, name) => inputs.modules.foldersWith(name),
  fingerprint: (folders) => [...folders].sort().join("\n"),
};

export const importRoots: Input<Round, readonly string[]> = {
  name: "importRoots",
  get: ({ inputs }, name) => [...inputs.config.sourceRoots, ...inputs.modules.onlyRootOf(name)],
  fingerprint: (folders) => folders.join("\n"),
};

function ofImports<Question extends keyof Imports>(name: Question): Input<Round, ReturnType<Imports[Question]>> {
  return {
    name,
    get: (round, file) => round.imports()[name](file) as ReturnType<Imports[Question]>,
    fingerprint: String,
  };
}

export const actingStatements = ofImports("actingStatements");
export const actingModules = ofImports("actingModules");
export const reachesLibrary = ofImports("reachesLibrary");

/** The settings that a job starts with. The key is its file. */
export const settings: Input<Round, StartingSettings> = {
  name: "settings",
  get: ({ inputs }, file) => inputs.startingSettings(file),
  fingerprint: (found) => found.fingerprint,
};

/** The key is the job's file. */
export const platform: Input<Round, Platform> = {
  name: "platform",
  get: ({ inputs }, file) => inputs.jobStart(file).spark.platform?.name ?? "spark",
  fingerprint: String,
};

/** A value that the config gives by name. */
export const variable: Input<Round, string | undefined> = {
  name: "variable",
  get: ({ inputs: { config } }, name) => (Object.hasOwn(config.variables, name) ? config.variables[name] : undefined),
  fingerprint: (found) => (found === undefined ? "" : fingerprint(found)),
};

export type RuleConfig = Pick<Config, "spark" | "levels" | "thresholds">;

export const ruleConfig: Input<Round, RuleConfig> = {
  name: "ruleConfig",
  get: ({ inputs }) => inputs.config,
  fingerprint: ({ spark, levels, thresholds }) => fingerprint(JSON.stringify([spark.version, levels, thresholds])),
};

/** Each file has its own view of a table. */
export function tableSeenBy(file: string, key: TableKey): string {
  return `${file}\0${key}`;
}

export function fileAndTable(key: string): [string, TableKey] {
  const end = key.indexOf("\0");
  return [key.slice(0, end), key.slice(end + 1) as TableKey];
}

export const table: Input<Round, Table | undefined> = {
  name: "table",
  get({ catalog, ownKeys }, seenBy) {
    const [file, key] = fileAndTable(seenBy);
    return catalog.lookup(key, file, ownKeys.get(file)?.has(key) ?? false);
  },
  fingerprint: tableFingerprint,
};

/** Whether a read is of a table, which cannot have changed between two rounds. */
export function isSameTable({ query, key: seenBy }: Read, then: Round, now: Round): boolean {
  if (query !== table.name) return false;
  const [file, key] = fileAndTable(seenBy);
  return then.ownKeys.get(file)?.has(key) === now.ownKeys.get(file)?.has(key) && !now.catalog.mayDiffer(key);
}

export const hasProfile: Input<Round, boolean> = {
  name: "hasProfile",
  get: ({ inputs }) => inputs.config.profile !== undefined,
  fingerprint: String,
};

/** What a saved run measured of a job. The key is its file. */
export const measuredJob: Input<Round, SavedJob | undefined> = {
  name: "measuredJob",
  get: ({ inputs: { config } }, file) => config.profile?.jobs[jobName(config.root, file)],
  fingerprint: (found) => (found ? fingerprint(JSON.stringify(found)) : ""),
};

/** The key is the id of a table, which is a hash, since a path may hold a secret. */
export const measuredSize: Input<Round, SavedSize | undefined> = {
  name: "measuredSize",
  get: ({ inputs }, id) => inputs.config.profile?.tables[id],
  fingerprint: (found) => JSON.stringify(found) ?? "",
};

export const isTableNameTaken: Input<Round, boolean> = {
  name: "isTableNameTaken",
  get(round, name) {
    const key = tableKey(literalText(name));
    return round.catalog.production(key) !== undefined || round.isWanted(key);
  },
  fingerprint: String,
};

/** Those whose answers change as jobs run. */
export const OF_TABLES: readonly Input<Round, unknown>[] = [table, isTableNameTaken];

/** A saved result names its reads. */
export const INPUTS: readonly Input<Round, unknown>[] = [
  root,
  document,
  importable,
  text,
  list,
  foldersWith,
  importRoots,
  actingStatements,
  actingModules,
  reachesLibrary,
  settings,
  platform,
  variable,
  ruleConfig,
  table,
  hasProfile,
  measuredJob,
  measuredSize,
  isTableNameTaken,
];
