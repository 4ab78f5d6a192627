// Finds names in code without parsing it.
import { remember } from "../../base/collections.ts";
import { countBefore } from "../../base/list-search.ts";
import type { Range } from "./scanner.ts";

const patterns = new WeakMap<ReadonlySet<string>, RegExp>();

/** A file's code, with spaces for its comments, the text inside its strings and its cells of other languages. */
export class Code {
  readonly #offsets = new WeakMap<ReadonlySet<string>, number[]>();
  #text: string | undefined;

  constructor(
    readonly source: string,
    /** Lists of ranges, which the scan fills. */
    private readonly notCode: readonly (readonly Range[])[],
  ) {}

  get text(): string {
    if (this.#text !== undefined) return this.#text;
    const pieces: string[] = [];
    let at = 0;
    for (const { start, end } of this.notCode.flat().sort((a, b) => a.start - b.start)) {
      if (start < at) continue;
      pieces.push(this.source.slice(at, start), " ".repeat(end - start));
      at = end;
    }
    return (this.#text = [...pieces, this.source.slice(at)].join(""));
  }

  /**
   * Whether one of the names stands in a range, as a variable, an attribute or a keyword. `.name` is only an attribute,
   * and `name(` only a call. Keep the set, for speed.
   */
  mentions(names: ReadonlySet<string>, { start, end }: Range = { start: 0, end: Infinity }): boolean {
    const offsets = remember(this.#offsets, names, () =>
      Array.from(this.text.matchAll(remember(patterns, names, () => patternOf(names))), ({ index }) => index),
    );
    return (offsets[countBefore(offsets, (offset) => offset < start)] ?? Infinity) < end;
  }

  /** The variables, attributes and keywords in a range, in order. */
  namesIn({ start, end }: Range): readonly string[] {
    return this.text.slice(start, end).match(/\w+/g) ?? [];
  }

  /** Whether any name has a part that fits. */
  hasNameWith(part: RegExp): boolean {
    return part.test(this.text);
  }
}

function patternOf(names: ReadonlySet<string>): RegExp {
  const one = (name: string) =>
    name.replace(/^\b|\b$/g, "\\b").replace(/[.(]/g, (mark) => (mark === "." ? "\\.\\s*" : "\\s*\\("));
  return new RegExp(Array.from(names, one).join("|"), "g");
}
