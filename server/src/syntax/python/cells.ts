import type { Source } from "../source.ts";
import type { Range } from "./scanner.ts";

/** A stretch of a file in one language. */
export type Region =
  | ({ readonly kind: "python"; readonly isCell: boolean } & Range)
  /** The text is that of `lines`, each followed by a line break: Databricks puts `# MAGIC` before each. */
  | { readonly kind: "sql"; readonly lines: readonly Range[] }
  | ({ readonly kind: "run"; readonly path: string } & Range);

const CELL_MARK = /^# ?(?:COMMAND -{5,}|%%|In\[[\d ]*\]:|(?:CELL|METADATA|MARKDOWN) \*{5,}).*/gm;
/** Blank lines and comments, then the magic that sets a cell's language. */
const LEADING_MAGIC =
  /^\uFEFF?(?:[ \t]*(?:#(?! MAGIC).*|# MAGIC[ \t]*)?(?:\r\n|\r(?!\n)|\n)){0,50}(# MAGIC)?[ \t]*(%%?)([\w-]+)/;
/** Cell magics whose body is still Python. */
const PYTHON_MAGICS = new Set(["python", "pyspark", "spark", "time", "timeit", "capture", "prun"]);
/** Databricks and Zeppelin write these cell magics with one percent sign. */
const OTHER_LANGUAGES = new Set(["md", "md-sandbox", "scala", "r", "sh", "fs"]);

/** Splits a file at its cells, whether a notebook lists them or comments mark them. */
export function regionsOf({ text, cells }: Source): Region[] {
  if (cells) {
    return cells.flatMap(({ start, end, language }) => cellRegions(text, { start, end }, language, true));
  }
  const marks = [...text.matchAll(CELL_MARK)].filter(({ index }) => !isInsideCode(text, index));
  const starts = [0, ...marks.map(({ index }) => index)];
  const isCell = marks.length > 0;
  return starts.flatMap((start, i) =>
    cellRegions(text, { start, end: starts[i + 1] ?? text.length }, "python", isCell),
  );
}

/** A `# %%` before an indented line does not end the block that it is in. */
function isInsideCode(text: string, mark: number): boolean {
  const next = /# ?%%.*\s*[\r\n][ \t]+[^\s#]/y;
  next.lastIndex = mark;
  return next.test(text);
}

function cellRegions(text: string, cell: Range, language: "python" | "sql", isCell: boolean): Region[] {
  const [lead = "", commented, percent, name = ""] = LEADING_MAGIC.exec(text.slice(cell.start, cell.end)) ?? [];
  const magic = name.toLowerCase();
  const rest = { start: cell.start + lead.length, end: cell.end };
  const lines = (): Range[] => (commented ? magicLines(text, rest) : [rest]);
  if (magic === "sql" || magic === "sparksql") {
    // Jupyter's `%%sql` may have options on its line, and its `%sql` takes that line alone.
    const firstLine = /[^\r\n]*/.exec(text.slice(rest.start, rest.end))?.[0] ?? "";
    if (/^\s+-[^-]/.test(firstLine) && !commented) rest.start += firstLine.length;
    return [{ kind: "sql", lines: lines() }];
  }
  if (magic === "run" && commented) {
    const argument = lines().map(({ start, end }) => text.slice(start, end));
    return [{ kind: "run", path: runPath(argument.join(" ")), ...rest }];
  }
  if (commented) return [{ kind: "python", isCell, ...cell }];
  if ((percent === "%%" && !PYTHON_MAGICS.has(magic)) || OTHER_LANGUAGES.has(magic)) return [];
  return [
    language === "sql" && percent === undefined ? { kind: "sql", lines: [cell] } : { kind: "python", isCell, ...cell },
  ];
}

function magicLines(text: string, { start, end }: Range): Range[] {
  return [...text.slice(start, end).matchAll(/(^# MAGIC ?)?([^\r\n]*)[\r\n]*/gm)]
    .filter((match) => match.index === 0 || match[1] !== undefined)
    .map(({ index, 1: prefix = "", 2: line = "" }) => ({
      start: start + index + prefix.length,
      end: start + index + prefix.length + line.length,
    }));
}

/** The notebook that the arguments of `%run` name. */
export function runPath(args: string): string {
  const match = /^\s*(?:-\w+\s+)*(?:"([^"]*)"|'([^']*)'|(\S*))/.exec(args);
  return match?.[1] ?? match?.[2] ?? match?.[3] ?? "";
}

/** The cells of a `.sql` file. Databricks marks them with a comment, and needs no semicolon before it. */
export function sqlCells(text: string): Range[] {
  const starts = [0, ...Array.from(text.matchAll(/^-- COMMAND -{5,}/gm), ({ index }) => index)];
  return starts.map((start, i) => ({ start, end: starts[i + 1] ?? text.length }));
}
