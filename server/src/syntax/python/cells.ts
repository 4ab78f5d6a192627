import { countBefore } from "../../base/list-search.ts";
import { languageOfMagic, removesFiles, sharesSession } from "../magics.ts";
import type { Source } from "../source.ts";
import { type Range, Scanner } from "./scanner.ts";

/** A stretch of a file in one language. */
export type Region =
  | PythonRegion
  /** The text is that of `lines`, each followed by a line break: Databricks puts `# MAGIC` before each. */
  | { readonly kind: "sql"; readonly lines: readonly Range[] }
  | ({ readonly kind: "run"; readonly path: string } & Range)
  /** Shell commands that delete or move files. */
  | ({ readonly kind: "removal" } & Range)
  /** A cell of Scala or R, which shares the notebook's session. */
  | ({ readonly kind: "otherLanguage" } & Range);

export interface PythonRegion extends Range {
  readonly kind: "python";
  readonly isCell: boolean;
  /** The code alone, in a cell that has `# MAGIC` before each line. */
  readonly lines?: readonly Range[];
}

/** Databricks, Fabric, Jupytext and `nbconvert` mark cells with these comments. */
const CELL_MARKS = {
  python: /^# ?(?:COMMAND -{5,}|%%|In\[[\d ]*\]:|(?:(?:PARAMETERS )?CELL|METADATA|MARKDOWN) \*{5,}).*/gm,
  sql: /^-- (?:COMMAND -{5,}|(?:(?:PARAMETERS )?CELL|METADATA|MARKDOWN) \*{5,}).*/gm,
};
/** The platforms cut such a file at each mark, wherever it stands. */
const HEADER = /^\uFEFF?\s*# \w+(?: \w+)? notebook source/;
/** Blank lines and comments, then the magic that sets a cell's language. */
const LEADING_MAGIC =
  /^\uFEFF?(?:[ \t]*(?:(?:#|--)(?! MAGIC).*|(?:#|--) MAGIC[ \t]*)?(?:\r\n|\r(?!\n)|\n)){0,50}((?:#|--) MAGIC)?[ \t]*(%%?[\w.-]+)/;

export function isSqlFile(file: string): boolean {
  return /\.sql$/i.test(file);
}

/** Splits a file at its cells, whether a notebook lists them or comments mark them. */
export function regionsOf({ file, text, cells }: Source): Region[] {
  if (cells) {
    return cells.flatMap(({ start, end, language }) => cellRegions(text, { start, end }, language, true));
  }
  const language = isSqlFile(file) ? "sql" : "python";
  const found = [...text.matchAll(CELL_MARKS[language])].filter(({ index }) => !isInsideCode(text, index));
  const strings = found.length > 0 && language === "python" && !HEADER.test(text) ? stringsIn(text) : [];
  const marks = found.filter(
    ({ index }) => (strings[countBefore(strings, ({ end }) => end <= index)]?.start ?? index) >= index,
  );
  const starts = [0, ...marks.map(({ index }) => index)];
  const isCell = marks.length > 0;
  return starts.flatMap((start, i) =>
    cellRegions(text, { start, end: starts[i + 1] ?? text.length }, language, isCell),
  );
}

/** A script may hold a notebook's text, as one that generates notebooks does. */
function stringsIn(text: string): Range[] {
  const strings: Range[] = [];
  new Scanner(text, { start: 0, end: text.length }, [], strings).lines();
  return strings;
}

/** A `# %%` before an indented line does not end the block that it is in. */
function isInsideCode(text: string, mark: number): boolean {
  const next = /# ?%%.*\s*[\r\n][ \t]+[^\s#]/y;
  next.lastIndex = mark;
  return next.test(text);
}

function cellRegions(text: string, cell: Range, fallback: "python" | "sql", isCell: boolean): Region[] {
  const [lead = "", commented, magic = ""] = LEADING_MAGIC.exec(text.slice(cell.start, cell.end)) ?? [];
  const rest = { start: cell.start + lead.length, end: cell.end };
  const lines = (): Range[] => (commented ? magicLines(text, rest) : [rest]);
  if (magic.toLowerCase() === "%run" && commented) {
    const argument = lines().map(({ start, end }) => text.slice(start, end));
    return [{ kind: "run", path: runPath(argument.join(" ")), ...rest }];
  }
  const language = magic === "" ? undefined : languageOfMagic(magic, text.slice(rest.start, rest.end));
  // Jupyter's cell magics may have options on their line.
  if (language) rest.start += /^[ \t]+-{1,2}[a-zA-Z].*/.exec(text.slice(rest.start, rest.end))?.[0].length ?? 0;
  if (language === "sql") return [{ kind: "sql", lines: lines() }];
  if (language === "python") return [{ kind: "python", isCell, ...rest, ...(commented && { lines: lines() }) }];
  if (language === "other" && /^%%?(?:sh|bash|fs)$/.test(magic) && removesFiles(text.slice(rest.start, rest.end)))
    return [{ kind: "removal", ...rest }];
  if (language === "other" && sharesSession(magic)) return [{ kind: "otherLanguage", ...rest }];
  if (language === "other" && !commented) return [];
  const isSql = fallback === "sql" && (magic === "" || commented !== undefined);
  return [isSql ? { kind: "sql", lines: [cell] } : { kind: "python", isCell, ...cell }];
}

function magicLines(text: string, { start, end }: Range): Range[] {
  return [...text.slice(start, end).matchAll(/(^(?:#|--) MAGIC ?)?([^\r\n]*)[\r\n]*/gm)]
    .filter((match) => match.index === 0 || match[1] !== undefined)
    .map(({ index, 1: prefix = "", 2: line = "" }) => ({
      start: start + index + prefix.length,
      end: start + index + prefix.length + line.length,
    }));
}

/** The text with spaces in place of the `# MAGIC` before Python code, and of `%time` after `x =`. Every offset stays. */
export function withoutMagicMarks(text: string, regions: readonly Region[]): string {
  const pieces: string[] = [];
  let copied = 0;
  for (const region of regions) {
    if (region.kind !== "python" || !region.lines) continue;
    pieces.push(text.slice(copied, region.start));
    copied = region.start;
    for (const { start, end } of [...region.lines, { start: region.end, end: region.end }]) {
      pieces.push(text.slice(copied, start).replace(/[^\r\n]/g, " "), text.slice(start, end));
      copied = end;
    }
  }
  return (pieces.join("") + text.slice(copied)).replace(/%time (?<=^[\w, \t]+=[ \t]*%time )/gm, "      ");
}

/** The lines of a `# MAGIC` cell that lack the mark, and are no comment either. The notebook would not run them. */
export function unmarkedLines(text: string, regions: readonly Region[]): Range[] {
  return regions.flatMap((region) =>
    region.kind === "python" && region.lines
      ? Array.from(
          text.slice(region.start, region.end).matchAll(/(?<=[\r\n])(?!#|--)[ \t]*\S.*/g),
          ({ index, 0: line }) => ({
            start: region.start + index,
            end: region.start + index + line.length,
          }),
        )
      : [],
  );
}

/** The notebook that the arguments of `%run` name. */
export function runPath(args: string): string {
  const match = /^\s*(?:-\w+\s+)*(?:"([^"]*)"|'([^']*)'|(\S*))/.exec(args);
  return match?.[1] ?? match?.[2] ?? match?.[3] ?? "";
}
