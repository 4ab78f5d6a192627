// The name of a table or a folder as far as the source spells it, to compare it with one that another job spells.
import { display, foldName, isSymbolic, searchable } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { words } from "../../base/words.ts";
import { nameParts } from "../../catalyst/expressions/build.ts";
import { pathAnchor, pathHolds, segmentsOf } from "./names.ts";

export interface Spelling {
  /** `table`, the scheme of an object store, or `files`. Absent if a path starts with an unknown value. */
  readonly store: string | undefined;
  readonly parts: readonly string[];
  /** More may come before the first part: a catalog, or the folder that the job is started in. */
  readonly isOpen: boolean;
}

/** `isBare` says that the database of a name which has none is chosen outside the code. */
export function tableSpelling(name: string, isBare = false): Spelling {
  const all = nameParts(name);
  const parts = all.length === 2 && all[0] === "default" && (isBare || all[1]?.[0] === "\uFDD0") ? all.slice(1) : all;
  return { store: "table", parts, isOpen: parts.length < 3 };
}

/** The workspace lies elsewhere when a job runs, so a path inside `root` counts as a relative one. */
export function folderSpelling(given: string, root: string): Spelling {
  const path = pathHolds(root, given) ? given.slice(root.length + 1) : given;
  const [start = "", scheme = ""] =
    /^(?:hdfs:\/\/[^/]*|dbfs:|([a-z][a-z0-9+.-]+):(?=\/))?/.exec(searchable(path)) ?? [];
  const parts = segmentsOf(path.slice(start.length)).filter((part) => part !== "" && part !== "..");
  const anchor = pathAnchor(path);
  return {
    store: anchor === "unknown" ? undefined : scheme || "files",
    parts,
    isOpen: !start && anchor !== "absolute",
  };
}

/** The table that a folder of a Fabric lakehouse is: `Tables/trips` or `Tables/dbo/trips`. */
export function lakehouseTable(path: string): Spelling | undefined {
  const parts = segmentsOf(path).slice(-3);
  const at = parts.lastIndexOf("Tables");
  const named = parts.slice(at + 1).filter((part) => part !== "dbo");
  return at < 0 || named.length === 0 ? undefined : { store: "table", parts: named.map(foldName), isOpen: true };
}

function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+/gu) ?? []).map((word) => word.toLowerCase());
}

export function knownWords(part: string): string[] {
  return wordsIn(searchable(part));
}

/** They say that a variable holds a place, and not which. */
const COMMON = words(`self cls args arg argv sys os env environ getenv get conf config cfg settings params options opts
  spark dbutils widgets path paths dir directory folder file files uri url location prefix root base bucket table tables tbl
  name full qualified fqn db database schema catalog data dataset input output in out source src target tgt dest
  destination dst from to str value key item row join resolve strip rstrip lower format parquet delta csv json s hdfs`);

/** With those in the Python names of its unknown parts. */
export function tellingWords(parts: readonly string[]): string[] {
  return wordsIn(parts.map(display).join(" ")).filter((word) => word.length > 1 && !COMMON.has(word));
}

const STAGES =
  words(`landing raw bronze staging silver clean cleaned cleansed conformed processed refined trusted curated
  gold quarantine rejected archive backup`);

/** The stage of a lake that a name speaks of. Each stage tends to have a table of the same name. */
export function stageIn(text: string): string | undefined {
  return wordsIn(text).findLast((word) => STAGES.has(word));
}

/** If some values of their unknown parts make two names equal, how many words both spell out. */
export function sharedWords(a: Spelling, b: Spelling): number | undefined {
  if (a.store !== b.store && a.store && b.store) return undefined;
  const separator = a.store === "table" ? "." : "/";
  let shared = 0;
  for (let [i, j] = [a.parts.length - 1, b.parts.length - 1]; i >= 0 && j >= 0; i--, j--) {
    const [x = "", y = ""] = [a.parts[i], b.parts[j]];
    const theirs = knownWords(y);
    shared += knownWords(x).filter((word) => theirs.includes(word)).length;
    // An unknown value at the start may stand for any number of parts.
    if (i === 0 && isSymbolic(x) && mayEqual(x, b.parts.slice(0, j + 1).join(separator))) return shared;
    if (j === 0 && isSymbolic(y) && mayEqual(y, a.parts.slice(0, i + 1).join(separator))) return shared;
    if (!mayEqual(x, y)) return undefined;
    if (i === 0 && j === 0) return shared;
    if (i === 0 || j === 0) return (i === 0 ? a : b).isOpen ? shared : undefined;
  }
  return undefined;
}
