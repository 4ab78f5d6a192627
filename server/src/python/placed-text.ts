// Where a string of a config file is written. The parsers do not say, and each format folds and escapes it in its own way.
import { spanInString, type Str, type StringPiece } from "./values.ts";

/** What a format may put between two characters of a string: white space, an escape, or a quote that doubles one. */
const FILLER = /\s+|\\[nrt]?|'/y;

/** The stretches of `value` that `text` spells from an offset on, if it spells all of it. */
function stretchesFrom(text: string, from: number, value: string): { at: number; offset: number; length: number }[] {
  const stretches: ReturnType<typeof stretchesFrom> = [];
  for (let [at, offset] = [from, 0]; offset < value.length;) {
    const last = stretches.at(-1);
    if (text[at] === value[offset]) {
      if (last && last.at + last.length === at && last.offset + last.length === offset) last.length++;
      else stretches.push({ at, offset, length: 1 });
      [at, offset] = [at + 1, offset + 1];
    } else if (/\s/.test(value.charAt(offset))) offset++;
    else {
      FILLER.lastIndex = at;
      if (!FILLER.test(text)) return [];
      at = FILLER.lastIndex;
    }
  }
  return stretches;
}

/** `part` with its place in the file's text, if it can be found there. */
export function placedIn(whole: Str, part: Str): Str {
  const first = /\S+/.exec(part.value)?.[0] ?? "";
  for (let from = whole.value.indexOf(first); from >= 0; from = whole.value.indexOf(first, from + 1)) {
    const pieces = stretchesFrom(whole.value, from, part.value).flatMap(({ at, offset, length }): StringPiece[] => {
      const span = spanInString(whole, at, at + length);
      return span ? [{ offset, length, span }] : [];
    });
    if (pieces.length > 0) return { kind: "str", value: part.value, pieces };
  }
  return part;
}
