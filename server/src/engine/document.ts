import { countBefore } from "../base/list-search.ts";
import type { Span } from "../base/span.ts";
import { cellAt, joinCells } from "../syntax/notebook.ts";
import type { Source } from "../syntax/source.ts";
import type { Content, Location, Place, Position } from "./api.ts";
import { fingerprint } from "./fingerprint.ts";

/** One version of a file. It translates between offsets, which the engine uses, and lines and cells. */
export class Document {
  readonly source: Source;
  #lineStarts: number[] | undefined;
  #fingerprint: string | undefined;

  constructor(
    readonly file: string,
    readonly content: Content,
  ) {
    this.source = typeof content === "string" ? { file, text: content } : joinCells(file, content);
  }

  get fingerprint(): string {
    const { content } = this;
    return (this.#fingerprint ??= fingerprint(typeof content === "string" ? content : JSON.stringify(content)));
  }

  holds(content: Content): boolean {
    const own = this.content;
    if (typeof own === "string" || typeof content === "string") return own === content;
    const same = own.every(({ language, text }, i) => language === content[i]?.language && text === content[i].text);
    return same && own.length === content.length;
  }

  /** The line end that new lines should have. */
  get lineEnd(): string {
    return /\r\n?|\n/.exec(this.source.text)?.[0] ?? "\n";
  }

  /** A span that reaches past its cell or the text is cut there. */
  locate({ start, end }: Pick<Span, "start" | "end">): Location {
    const cell = cellAt(this.source, start);
    const limit = cell?.end ?? this.source.text.length;
    const firstLine = this.#lineAt(cell?.start ?? 0);
    const position = (offset: number): Position => {
      const line = this.#lineAt(offset);
      return { line: line - firstLine, character: offset - this.#startOf(line) };
    };
    const range = { start: position(Math.min(start, limit)), end: position(Math.min(end, limit)) };
    return cell ? { file: this.file, cell: cell.index, range } : { file: this.file, range };
  }

  /** Nothing for a cell that is not code. */
  offsetOf({ cell: index, position }: Omit<Place, "file">): number | undefined {
    const { cells, text } = this.source;
    const cell = cells?.find((candidate) => candidate.index === index);
    if (cells && !cell) return undefined;
    const lineStart = this.#startOf(this.#lineAt(cell?.start ?? 0) + position.line);
    return Math.min(lineStart + position.character, this.lineAround(lineStart).end, cell?.end ?? text.length);
  }

  /** The line that holds an offset, without its line end. */
  lineAround(offset: number): Span {
    const line = this.#lineAt(offset);
    const start = this.#startOf(line);
    let end = this.#startOf(line + 1);
    while (end > start && "\r\n".includes(this.source.text.charAt(end - 1))) end--;
    return { file: this.file, start, end };
  }

  get #starts(): number[] {
    return (this.#lineStarts ??= [
      0,
      ...Array.from(this.source.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length),
    ]);
  }

  #startOf(line: number): number {
    return this.#starts[line] ?? this.source.text.length;
  }

  #lineAt(offset: number): number {
    return Math.max(0, countBefore(this.#starts, (start) => start <= offset) - 1);
  }
}
