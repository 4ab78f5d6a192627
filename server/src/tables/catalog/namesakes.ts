// Two jobs often spell one table differently: one leaves its catalog to the platform, or each takes the lake's root from
// a setting of its own. A read that finds no table by its name looks for the only one that it may be.
import { LRUCache } from "lru-cache";
import { remember, uniqueBy } from "../../base/collections.ts";
import { LIMITS } from "../../base/limits.ts";
import { display, isSymbolic, searchable } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import type { TableKey } from "./catalog.ts";
import { splitDataset } from "./names.ts";
import {
  folderSpelling,
  lakehouseTable,
  sharedWords,
  type Spelling,
  stageAmong,
  tableSpelling,
  wordsIn,
} from "./spelling.ts";
import type { Table } from "./table.ts";

/** A read that has found nothing. */
export interface Sought extends Pick<Table, "kind" | "name"> {
  /** The format that it names for a folder. */
  readonly format?: string | undefined;
  /** The table's name has no database, and the platform chooses one. */
  readonly isBare?: boolean;
  /** The catalog is one that a crawler fills, with a table for each folder. */
  readonly isCrawled?: boolean;
  /** As in `definedBy`. */
  readonly run: string;
}

export function namesakeKey(sought: Sought): TableKey {
  return `like:${JSON.stringify(sought)}`;
}

/** One of the names by which a written table can be read. */
interface Name {
  readonly key: TableKey;
  readonly spelling: Spelling;
  readonly headings: readonly string[];
  readonly table: Table;
  /** In the path of the job. */
  readonly jobWords: readonly string[];
  readonly stage: string | undefined;
}

/** The words that a variable which holds this name would be likely to have. */
function variableHeadings({ telling, lastWord }: Spelling): string[] {
  const endings = !telling.at(-1)?.length ? [] : lastWord ? [telling.slice(-1), telling.slice(-2)] : [telling];
  return endings.map((parts) => `?${[...new Set(parts.flat())].sort().join()}`);
}

/** What a written name is filed under. */
function headingsOf(spelling: Spelling): string[] {
  const { last, lastWord } = spelling;
  if (isSymbolic(last)) return lastWord ? [`*${lastWord}`] : variableHeadings(spelling);
  return [last.toLowerCase(), ...variableHeadings(spelling).map((heading) => `?${heading}`)];
}

/** Where a read looks. */
function headingsFor(spelling: Spelling): string[] {
  const { last, lastWord, known, stageAbove = lastWord } = spelling;
  const variables = variableHeadings(spelling);
  if (!lastWord) return variables.flatMap((heading) => [heading, `?${heading}`]);
  const spelt = searchable(last).replaceAll("\uFDD1", "").toLowerCase();
  return [spelt, ...[lastWord, stageAbove, ...known.slice(-2).flat()].map((word) => `*${word}`), ...variables];
}

function namesOf(table: Table, file: string, root: string): Name[] {
  const { kind, name, otherNames = [], location } = table;
  const jobWords = wordsIn(file.slice(root.length));
  const named = (spelling: Spelling, key: TableKey = `${kind}:${name}`): Name => {
    const stage = spelling.stage ?? stageAmong(jobWords);
    return { key, spelling, headings: headingsOf(spelling), table, jobWords, stage };
  };
  const own = new Set([name, ...otherNames, kind === "path" ? splitDataset(name).root : name]);
  const inLakehouse = lakehouseTable(location ?? "");
  return [
    ...Array.from(own, (each) =>
      named(kind === "table" ? tableSpelling(each, table.inPipeline) : folderSpelling(each, root)),
    ),
    ...(inLakehouse ? [named(inLakehouse)] : []),
    ...(kind === "table" && table.external && location
      ? [named(folderSpelling(location, root), `path:${location}`)]
      : []),
  ];
}

// The workspace's catalog is made anew many times from the same tables, and is asked the same again.
const names = new WeakMap<Table, readonly Name[]>();
const searches = new LRUCache<string, Search>({ max: 1_000 });

interface Search extends Sought {
  /** To try in turn. */
  readonly spellings: readonly (readonly [Spelling, headings: readonly string[]])[];
}

export interface Found {
  /** Those of the one table that fits best. There are several if several jobs write it. */
  readonly keys: readonly TableKey[];
  /** Where it was looked for. */
  readonly headings: readonly string[];
}

export class Namesakes {
  readonly #added: (readonly [Table, string])[] = [];
  readonly #byHeading = new Map<string, Name[]>();

  constructor(private readonly root: string) {}

  add(table: Table, file: string): void {
    this.#added.push([table, file]);
  }

  /** What a key of `namesakeKey` asks for. */
  sought(key: TableKey): Search {
    const { root } = this;
    return remember<string, Search>(searches, root + key, () => {
      const sought = JSON.parse(key.slice("like:".length)) as Sought;
      const { kind, name, isBare } = sought;
      const all = kind === "table" ? [tableSpelling(name, isBare)] : [folderSpelling(name, root), lakehouseTable(name)];
      return {
        ...sought,
        spellings: all.flatMap((spelling) => (spelling ? [[spelling, headingsFor(spelling)] as const] : [])),
      };
    });
  }

  find(key: TableKey): Found {
    const sought = this.sought(key);
    const headings = sought.spellings.flatMap(([, each]) => each);
    for (const [spelling, each] of sought.spellings) {
      const all = new Set(each.flatMap((heading) => this.#under(heading) ?? []));
      const keys = all.size === 0 || all.size > LIMITS.namesakes ? [] : fitting([...all], sought, spelling);
      if (keys.length > 0) return { keys, headings };
    }
    return { keys: [], headings };
  }

  /** Whether any of its tables could bear on a search that was made among others. */
  bearsOn({ headings }: Found): boolean {
    return headings.some((heading) => this.#under(heading));
  }

  #under(heading: string): Name[] | undefined {
    if (this.#added.length > 0) this.#file();
    return this.#byHeading.get(heading);
  }

  #file(): void {
    for (const [table, file] of this.#added.splice(0))
      for (const name of remember(names, table, () => namesOf(table, file, this.root)))
        for (const each of name.headings) remember(this.#byHeading, each, () => []).push(name);
  }
}

function fitting(all: readonly Name[], sought: Sought, read: Spelling): TableKey[] {
  const isTable = read.store === "table";
  const candidates = all.filter((name) => mayFeed(name, sought, read));
  const isAlike = ({ spelling }: Name) => (spelling.store === "table") === isTable;
  const found = bestOf(candidates.filter(isAlike), read, ({ spelling }) => likeness(read, spelling));
  if (found.length > 0) return found;
  // A folder has its table's name, whether a crawler made the table or the table's database has a location.
  const holds = ({ table, spelling }: Name) =>
    spelling.last === read.last.toLowerCase() &&
    !isSymbolic(read.last) &&
    (isTable ? sought.isCrawled : !table.external && isInDatabase(read, spelling));
  return bestOf(candidates, read, (name) => (!isAlike(name) && holds(name) ? 0 : undefined));
}

/** Whether a folder's parent is named like a table's database: `/mnt/processed/trips` and `f1_processed.trips`. */
function isInDatabase(folder: Spelling, table: Spelling): boolean {
  const [parent = [], database] = [folder.telling.at(-2), table.telling.at(-2)];
  return parent.length > 0 && parent.every((word) => database?.includes(word));
}

function mayFeed({ table, spelling, stage }: Name, { kind, name, format, run }: Sought, read: Spelling): boolean {
  if (format && !table.formatAssumed && !mayEqual(format, table.storedAs ?? table.format)) return false;
  // What a run reads under another name than it writes is its input.
  if (table.definedBy === run && !(kind === "path" && spelling.store === "table"))
    return spelling.shown === read.shown || display(table.name) === display(name);
  return !read.stage || !stage || read.stage === stage;
}

/** How strongly the text of two names says that they are one. Nothing if it does not. */
function likeness(read: Spelling, written: Spelling): number | undefined {
  // Their headings have matched.
  if (!read.lastWord || !written.lastWord) return 0;
  const shared = sharedWords(read, written);
  if (shared === undefined) return undefined;
  const named = written.telling.at(-1) ?? [];
  // A job that writes `sales.{name}` need not write every table there. One that writes `bronze.{name}` tends to.
  const writesStage = stageAmong([written.lastWord]) !== undefined;
  // Unknown parts alone make any two names fit, but for `{bronze_root}/{name}`.
  if (shared === 0)
    return read.stageAbove === written.lastWord && named.every((word) => word === written.lastWord) ? 0 : undefined;
  if (isSymbolic(read.last) || !isSymbolic(written.last)) return shared;
  return writesStage || named.includes(read.known.at(-1)?.at(-1) ?? "") ? shared : undefined;
}

function bestOf(all: readonly Name[], read: Spelling, strengthOf: (name: Name) => number | undefined): TableKey[] {
  const hints = [...new Set(read.telling.flat())];
  const scored = all.flatMap((name) => {
    const [{ spelling: own, jobWords }, strength] = [name, strengthOf(name)];
    if (strength === undefined) return [];
    const tieBreaks = [
      hints.filter((word) => own.telling.some((part) => part.includes(word))).length,
      Number(hints.some((word) => jobWords.includes(word))),
      Number(own.shown === read.shown),
      Number(own.parts.length === read.parts.length && own.store === read.store),
    ];
    return { name, score: tieBreaks.reduce((score, next) => score * 100 + next, strength) };
  });
  const top = Math.max(...scored.map(({ score }) => score));
  const best = uniqueBy(
    scored.flatMap(({ name, score }) => (score === top ? name : [])),
    ({ key }) => key,
  );
  const mayBeOne = (a: Name, b: Name) => a === b || (a.stage === b.stage && sharedWords(a.spelling, b.spelling));
  return best.every((a) => best.every((b) => mayBeOne(a, b))) ? best.map(({ key }) => key) : [];
}
