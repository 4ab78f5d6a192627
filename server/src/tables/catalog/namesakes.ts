// Two jobs often spell one table differently: one leaves its catalog to the platform, or each takes the lake's root from
// a setting of its own. A read that finds no table by its name looks for the only one that it may be.
import { remember, uniqueBy } from "../../base/collections.ts";
import { display, isSymbolic, searchable } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { UNKNOWN } from "../../catalyst/types.ts";
import { type TableKey, withUnknownContents } from "./catalog.ts";
import { splitDataset } from "./names.ts";
import {
  folderSpelling,
  knownWords,
  lakehouseTable,
  sharedWords,
  type Spelling,
  stageIn,
  tableSpelling,
  tellingWords,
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

export function soughtBy(key: TableKey): Sought | undefined {
  return key.startsWith("like:") ? (JSON.parse(key.slice("like:".length)) as Sought) : undefined;
}

/** One of the names by which a written table can be read. */
interface Name {
  readonly key: TableKey;
  readonly spelling: Spelling;
  readonly table: Table;
  /** Of the job, from the workspace's root. */
  readonly file: string;
}

/** So many tables with one ending are not told apart. */
const MOST_CANDIDATES = 200;

const shown = ({ parts }: Spelling): string => parts.map(display).join("/");
const lastOf = ({ parts }: Spelling): string => parts.at(-1) ?? "";

/** The stage of `{bronze_root}/{name}`. */
function stageAbove({ parts }: Spelling): string | undefined {
  return stageIn(parts.slice(0, -1).map(display).join(" "));
}

/** The last word that a name spells out. One with none is known only by its Python name, such as `silver_path`. */
function lastWordOf(spelling: Spelling): string | undefined {
  return spelling.parts.flatMap(knownWords).at(-1) ?? stageAbove(spelling);
}

/** The words that a variable which holds this name would be likely to have. */
function variableHeadings(spelling: Spelling): string[] {
  if (tellingWords([lastOf(spelling)]).length === 0) return [];
  const endings = lastWordOf(spelling) ? [1, 2].map((count) => spelling.parts.slice(-count)) : [spelling.parts];
  return endings.flatMap((parts) => [...new Set(tellingWords(parts))].sort().join() || []).map((text) => `?${text}`);
}

/** What a written name is filed under. */
function headingsOf(spelling: Spelling): string[] {
  const [last, word] = [lastOf(spelling), lastWordOf(spelling)];
  if (isSymbolic(last)) return word ? [`*${word}`] : variableHeadings(spelling);
  return [last.toLowerCase(), ...variableHeadings(spelling).map((heading) => `?${heading}`)];
}

/** Where a read looks. */
function headingsFor(spelling: Spelling): string[] {
  const [variables, word] = [variableHeadings(spelling), lastWordOf(spelling)];
  if (!word) return variables.flatMap((heading) => [heading, `?${heading}`]);
  const words = [word, ...spelling.parts.slice(-2).flatMap(knownWords), stageAbove(spelling) ?? word];
  const spelt = searchable(lastOf(spelling)).replaceAll("\uFDD1", "").toLowerCase();
  return [spelt, ...words.map((each) => `*${each}`), ...variables];
}

export class Namesakes {
  readonly #byHeading = new Map<string, Name[]>();

  constructor(private readonly root: string) {}

  add(table: Table, file: string): void {
    const { root } = this;
    const add = (key: TableKey, spelling: Spelling) => {
      const name = { key, spelling, table, file: file.slice(root.length) };
      for (const heading of headingsOf(spelling)) remember(this.#byHeading, heading, () => []).push(name);
    };
    const { kind, name, otherNames = [], location } = table;
    for (const each of [name, ...otherNames])
      add(`${kind}:${name}`, kind === "table" ? tableSpelling(each, table.inPipeline) : folderSpelling(each, root));
    const dataset = kind === "path" && splitDataset(name);
    if (dataset && dataset.below.length > 0) add(`path:${name}`, folderSpelling(dataset.root, root));
    const inLakehouse = location === undefined ? undefined : lakehouseTable(location);
    if (inLakehouse) add(`${kind}:${name}`, inLakehouse);
    if (kind === "table" && table.external && location) add(`path:${location}`, folderSpelling(location, root));
  }

  /** The keys of the one table that fits best. There are several if several jobs write it. */
  find(sought: Sought): TableKey[] {
    const { kind, name, isBare } = sought;
    const inLakehouse = kind === "path" ? lakehouseTable(name) : undefined;
    const found = this.#find(sought, kind === "table" ? tableSpelling(name, isBare) : folderSpelling(name, this.root));
    return found.length === 0 && inLakehouse ? this.#find(sought, inLakehouse) : found;
  }

  #find(sought: Sought, spelling: Spelling): TableKey[] {
    const isTable = spelling.store === "table";
    const all = new Set(headingsFor(spelling).flatMap((heading) => this.#byHeading.get(heading) ?? []));
    if (all.size > MOST_CANDIDATES) return [];
    const candidates = [...all].filter((other) => mayFeed(other, sought, spelling));
    const [alike, others] = [isTable, !isTable].map((is) =>
      candidates.filter((other) => (other.spelling.store === "table") === is),
    );
    const found = bestOf(alike ?? [], spelling, spelling);
    if (found.length > 0 || isSymbolic(lastOf(spelling))) return found;
    // A folder has its table's name, whether a crawler made the table or the table's database has a location.
    const holds = ({ table, spelling: own }: Name) =>
      lastOf(own) === lastOf(spelling).toLowerCase() &&
      (isTable ? sought.isCrawled : !table.external && isInDatabase(spelling, own));
    return bestOf(others?.filter(holds) ?? [], { store: undefined, parts: [lastOf(spelling)], isOpen: true }, spelling);
  }
}

/** Whether a folder's parent is named like a table's database: `/mnt/processed/trips` and `f1_processed.trips`. */
function isInDatabase(folder: Spelling, table: Spelling): boolean {
  const [parent = [], database] = [folder, table].map(({ parts }) => tellingWords(parts.slice(-2, -1)));
  return parent.length > 0 && parent.every((word) => database?.includes(word));
}

const stageOf = ({ file, spelling }: Name): string | undefined => stageIn(`${file} ${shown(spelling)}`);

function mayFeed(name: Name, { kind, name: asked, format, run }: Sought, read: Spelling): boolean {
  const { table, spelling } = name;
  if (format && !table.formatAssumed && !mayEqual(format, table.storedAs ?? table.format)) return false;
  // What a run reads under another name than it writes is its input.
  if (table.definedBy === run && !(kind === "path" && spelling.store === "table"))
    return display(table.name) === display(asked) || shown(spelling) === shown(read);
  const [wanted, given] = [stageIn(shown(read)), stageOf(name)];
  return !wanted || !given || wanted === given;
}

/** How strongly the text of two names says that they are one. Nothing if it does not. */
function likeness(read: Spelling, written: Spelling): number | undefined {
  // Their headings have matched.
  if (!lastWordOf(read) || !lastWordOf(written)) return 0;
  const shared = sharedWords(read, written);
  const [own, named] = [lastOf(read), tellingWords([lastOf(written)])];
  // A job that writes `sales.{name}` need not write every table there. One that writes `bronze.{name}` tends to.
  const writesStage = stageIn(lastWordOf(written) ?? "") !== undefined;
  // Unknown parts alone make any two names fit, but for `{bronze_root}/{name}`.
  const isGeneral = writesStage && named.every((word) => stageIn(word));
  if (!shared) return isGeneral && stageAbove(read) === lastWordOf(written) ? shared : undefined;
  if (isSymbolic(own) || !isSymbolic(lastOf(written))) return shared;
  return writesStage || named.includes(knownWords(own).at(-1) ?? "") ? shared : undefined;
}

/** `whole` is the read's name, and `spelling` the part of it that must fit. */
function bestOf(names: readonly Name[], spelling: Spelling, whole: Spelling): TableKey[] {
  const hints = new Set(tellingWords(whole.parts));
  const hinted = (words: readonly string[]) => new Set(words.filter((word) => hints.has(word))).size;
  const scored = names.flatMap((name) => {
    const [own, strength] = [name.spelling, likeness(spelling, name.spelling)];
    if (strength === undefined) return [];
    const tieBreaks = [
      hinted(tellingWords(own.parts)),
      Math.sign(hinted(knownWords(name.file))),
      Number(shown(own) === shown(spelling)),
      Number(own.parts.length === spelling.parts.length && own.store === spelling.store),
    ];
    return { name, score: tieBreaks.reduce((score, next) => score * 100 + next, strength) };
  });
  const top = Math.max(...scored.map(({ score }) => score));
  const best = scored.flatMap(({ name, score }) => (score === top ? name : []));
  const mayBeOne = (a: Name, b: Name) =>
    a.key === b.key || (stageOf(a) === stageOf(b) && Boolean(sharedWords(a.spelling, b.spelling)));
  const distinct = uniqueBy(best, ({ key }) => key);
  return distinct.every((a) => distinct.every((b) => mayBeOne(a, b))) ? distinct.map(({ key }) => key) : [];
}

/** The dataset that a job writes one partition's folder of, such as `trips/day={day}`. */
export function enclosingDataset(table: Table): Table {
  const { root, below } = splitDataset(table.name);
  if (table.kind !== "path" || below.length === 0) return table;
  const names = below.flatMap((folder) => /^([^\uFDD0=]+)=/.exec(folder)?.[1] ?? []);
  const partitionColumns = [...names.map((name) => ({ name })), ...(table.layout?.partitionColumns ?? [])];
  return withUnknownContents({
    ...table,
    name: root,
    location: root,
    columns: [
      ...table.columns.filter(({ name }) => !names.includes(name)),
      ...names.map((name) => ({ name, type: UNKNOWN })),
    ],
    layout: table.layout && names.length === below.length ? { ...table.layout, partitionColumns } : undefined,
  });
}
