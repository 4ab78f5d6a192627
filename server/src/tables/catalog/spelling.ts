// The name of a table or a folder as far as the source spells it, to compare it with one that another job spells.
import { display, foldName, isSymbolic, searchable } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { words } from "../../base/words.ts";
import { nameParts } from "../../catalyst/expressions/build.ts";
import { pathAnchor, pathHolds, segmentsOf } from "./names.ts";

export function wordsIn(text: string): string[] {
  return (text.match(/\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+/gu) ?? []).map((word) => word.toLowerCase());
}

/** They say that a variable holds a place, and not which. */
const COMMON = words(`self cls args arg argv sys os env environ getenv get conf config cfg settings params options opts
  spark dbutils widgets path paths dir directory folder file files uri url location prefix root base bucket table tables tbl
  name full qualified fqn db database schema catalog data dataset input output in out source src target tgt dest
  destination dst from to str value key item row join resolve strip rstrip lower format parquet delta csv json s hdfs`);

const isTelling = (word: string): boolean => word.length > 1 && !COMMON.has(word);

const STAGES =
  words(`landing raw bronze staging silver clean cleaned cleansed conformed processed refined trusted curated
  gold quarantine rejected archive backup`);

/** The stage of a lake that a name speaks of. Each stage tends to have a table of the same name. */
export function stageAmong(all: readonly string[]): string | undefined {
  return all.findLast((word) => STAGES.has(word));
}

/** A name is compared with many others, so what is asked of it is worked out once. */
export class Spelling {
  readonly last: string;
  readonly shown: string;
  /** For each part, the words that it spells out, and those that tell it from others. */
  readonly known: readonly (readonly string[])[];
  readonly telling: readonly (readonly string[])[];
  readonly stage: string | undefined;
  /** The stage of `{bronze_root}/{name}`. */
  readonly stageAbove: string | undefined;
  /** The last word that it spells out. One with none is known only by its Python name, such as `silver_path`. */
  readonly lastWord: string | undefined;

  constructor(
    /** `table`, the scheme of an object store, or `files`. Absent if a path starts with an unknown value. */
    readonly store: string | undefined,
    readonly parts: readonly string[],
    /** More may come before the first part: a catalog, or the folder that the job is started in. */
    readonly isOpen: boolean,
  ) {
    this.last = parts.at(-1) ?? "";
    this.shown = parts.map(display).join("/");
    this.known = parts.map((part) => wordsIn(searchable(part)));
    this.telling = parts.map((part, i) =>
      (isSymbolic(part) ? wordsIn(display(part)) : (this.known[i] ?? [])).filter(isTelling),
    );
    this.stage = stageAmong(this.telling.flat());
    this.stageAbove = stageAmong(this.telling.slice(0, -1).flat());
    this.lastWord = this.known.flat().at(-1) ?? this.stageAbove;
  }
}

/** `isBare` says that the database of a name which has none is chosen outside the code. */
export function tableSpelling(name: string, isBare = false): Spelling {
  const all = nameParts(name);
  const parts = all.length === 2 && all[0] === "default" && (isBare || all[1]?.[0] === "\uFDD0") ? all.slice(1) : all;
  return new Spelling("table", parts, parts.length < 3);
}

/** The workspace lies elsewhere when a job runs, so a path inside `root` counts as a relative one. */
export function folderSpelling(given: string, root: string): Spelling {
  const path = pathHolds(root, given) ? given.slice(root.length + 1) : given;
  const [start = "", scheme = ""] =
    /^(?:hdfs:\/\/[^/]*|dbfs:|([a-z][a-z0-9+.-]+):(?=\/))?/.exec(searchable(path)) ?? [];
  const parts = segmentsOf(path.slice(start.length)).filter((part) => part !== "" && part !== "..");
  const anchor = pathAnchor(path);
  return new Spelling(anchor === "unknown" ? undefined : scheme || "files", parts, !start && anchor !== "absolute");
}

/** The table that a folder of a Fabric lakehouse is: `Tables/trips` or `Tables/dbo/trips`. */
export function lakehouseTable(path: string): Spelling | undefined {
  const parts = path.includes("Tables/") ? segmentsOf(path).slice(-3) : [];
  const at = parts.lastIndexOf("Tables");
  const named = parts.slice(at + 1).filter((part) => part !== "dbo");
  return at < 0 || named.length === 0 ? undefined : new Spelling("table", named.map(foldName), true);
}

/** If some values of their unknown parts make two names equal, how many words both spell out. */
export function sharedWords(a: Spelling, b: Spelling): number | undefined {
  if (a.store !== b.store && a.store && b.store) return undefined;
  const separator = a.store === "table" ? "." : "/";
  let shared = 0;
  for (let [i, j] = [a.parts.length - 1, b.parts.length - 1]; i >= 0 && j >= 0; i--, j--) {
    const [x = "", y = ""] = [a.parts[i], b.parts[j]];
    shared += a.known[i]?.filter((word) => b.known[j]?.includes(word)).length ?? 0;
    // An unknown value at the start may stand for any number of parts.
    if (i === 0 && isSymbolic(x) && mayEqual(x, b.parts.slice(0, j + 1).join(separator))) return shared;
    if (j === 0 && isSymbolic(y) && mayEqual(y, a.parts.slice(0, i + 1).join(separator))) return shared;
    if (!mayEqual(x, y)) return undefined;
    if (i === 0 && j === 0) return shared;
    if (i === 0 || j === 0) return (i === 0 ? a : b).isOpen ? shared : undefined;
  }
  return undefined;
}
