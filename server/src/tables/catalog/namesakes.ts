// Two jobs often spell one table differently: one leaves its catalog to the platform, or each takes the lake's root from
// a setting of its own. A read that finds no table by its name looks for the only one that it may be.
import { groupBy, remember } from "../../base/collections.ts";
import { display, isSymbolic, searchable } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import type { TableKey } from "./catalog.ts";
import {
  folderSpelling,
  knownWords,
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

/** What the last part that a name spells out is filed under. A name that has none goes by its Python name. */
function headingOf(spelling: Spelling): string {
  const last = spelling.parts.at(-1) ?? "";
  if (!isSymbolic(last)) return last.toLowerCase();
  const word = spelling.parts.flatMap(knownWords).at(-1);
  return word ? `*${word}` : `?${[...new Set(tellingWords(spelling))].sort().join()}`;
}

function headingsFor(spelling: Spelling): string[] {
  const bare = searchable(spelling.parts.at(-1) ?? "").replaceAll("\uFDD1", "");
  const words = spelling.parts.slice(-2).flatMap(knownWords);
  const all = [headingOf(spelling), bare.toLowerCase(), ...words.map((word) => `*${word}`)];
  return [...new Set(all)].filter((heading) => heading !== "" && heading !== "?");
}

export class Namesakes {
  readonly #byHeading = new Map<string, Name[]>();

  constructor(private readonly root: string) {}

  add(table: Table, file: string): void {
    const { root } = this;
    const folder = table.kind === "path" ? table.name : table.external ? table.location : undefined;
    const add = (key: TableKey, spelling: Spelling) =>
      remember(this.#byHeading, headingOf(spelling), () => []).push({
        key,
        spelling,
        table,
        file: file.slice(root.length),
      });
    if (table.kind === "table") add(`table:${table.name}`, tableSpelling(table.name, table.inPipeline));
    if (folder !== undefined) add(`path:${folder}`, folderSpelling(folder, root));
  }

  /** The keys of the one table that fits best. There are several if jobs that spell it alike each write it. */
  find(sought: Sought): TableKey[] {
    const { kind, name, isBare, isCrawled } = sought;
    const spelling = kind === "table" ? tableSpelling(name, isBare) : folderSpelling(name, this.root);
    const all = headingsFor(spelling).flatMap((heading) => this.#byHeading.get(heading) ?? []);
    if (all.length > MOST_CANDIDATES) return [];
    const candidates = all.filter((other) => mayFeed(other, sought, spelling));
    const ofKind = (wanted: Table["kind"]) => candidates.filter(({ key }) => key.startsWith(wanted));
    const found = bestOf(ofKind(kind), spelling, spelling);
    if (found.length > 0 || !isCrawled) return found;
    const folder = { store: undefined, parts: spelling.parts.slice(-1), isOpen: true };
    return isSymbolic(folder.parts[0] ?? "") ? [] : bestOf(ofKind("path"), folder, spelling);
  }
}

const shown = ({ parts }: Spelling): string => parts.map(display).join("/");

function mayFeed({ table, spelling, file }: Name, { format, run }: Sought, read: Spelling): boolean {
  if (format && !table.formatAssumed && !mayEqual(format, table.storedAs ?? table.format)) return false;
  // What a run reads under another name than it writes is its input.
  if (table.definedBy === run) return shown(spelling) === shown(read);
  const [wanted, given] = [stageIn(shown(read)), stageIn(`${file} ${shown(spelling)}`)];
  const isSpeltOut = ![...read.parts, ...spelling.parts].some(isSymbolic) && read.store === spelling.store;
  return isSpeltOut || !wanted || !given || wanted === given;
}

/** A writer of tables whose names it does not spell, such as `sales.{name}`, is taken to write only all of a stage. */
function isNamedIn(read: Spelling, written: Spelling): boolean {
  const [own = "", theirs = ""] = [read.parts.at(-1), written.parts.at(-1)];
  if (isSymbolic(own) || !isSymbolic(theirs)) return true;
  const named = tellingWords({ ...written, parts: [theirs] });
  return named.includes(knownWords(own).at(-1) ?? "") || stageIn(headingOf(written)) !== undefined;
}

/** `whole` is the read's name, and `spelling` the part of it that must fit. */
function bestOf(names: readonly Name[], spelling: Spelling, whole: Spelling): TableKey[] {
  const isUnknown = headingOf(spelling).startsWith("?");
  const hints = new Set(tellingWords(whole));
  const scored = names.flatMap((name) => {
    const shared = isUnknown ? 1 : sharedWords(spelling, name.spelling);
    const hinted = (words: readonly string[]) => new Set(words.filter((word) => hints.has(word))).size;
    const isAlike = Number(shown(name.spelling) === shown(spelling));
    const rank = [hinted(tellingWords(name.spelling)), Math.sign(hinted(knownWords(name.file))), isAlike];
    return shared && isNamedIn(spelling, name.spelling)
      ? { name, score: rank.reduce((score, next) => score * 100 + next, shared) }
      : [];
  });
  const top = Math.max(...scored.map(({ score }) => score));
  const best = scored.flatMap(({ name, score }) => (score === top ? name : []));
  const rivals = groupBy(best, ({ key, spelling: own, file }) => (isUnknown ? key : shown(own) + stageIn(file)));
  return rivals.size === 1 ? [...new Set(best.map(({ key }) => key))] : [];
}
