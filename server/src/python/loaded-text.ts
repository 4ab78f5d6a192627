// Nothing tells a password under a neutral key from the other values of a config file, except what the code does with
// it. So a string remembers its parts that came from such a file. They are known as names, and unknown as data.
import { placeholder, searchable } from "../base/symbolic.ts";
import { amended, isSequence, type LoadedPart, type Str, type Unknown, type Value } from "./values.ts";

/** Too short for a secret, or a date. */
const HARMLESS = /^(?:.{0,5}|\d{4}-\d\d(?:-\d\d(?:[T ][\d:]{5,8})?)?)$/s;

export function asLoaded(text: Str, standIn: Unknown): Str {
  return HARMLESS.test(text.value) ? text : { ...text, loaded: [{ start: 0, end: text.value.length, standIn }] };
}

/** Those of a substring. */
export function loadedBetween({ loaded = [] }: Str, from: number, to: number): LoadedPart[] {
  return loaded.flatMap((part) => {
    const [start, end] = [Math.max(from, part.start), Math.min(to, part.end)];
    if (start >= end) return [];
    const identity = `${part.standIn.identity}[${start - part.start}:${end - part.start}]`;
    const isWhole = end - start === part.end - part.start;
    return {
      start: start - from,
      end: end - from,
      standIn: isWhole ? part.standIn : amended(part.standIn, { identity }),
    };
  });
}

/** What is computed from a loaded string counts as loaded too. `how` tells the computations apart. */
export function loadedLike(source: Str, result: Value, how: string): Value {
  const standIn = source.loaded?.[0]?.standIn;
  if (!standIn) return result;
  if (result.kind === "str")
    return asLoaded(result, amended(standIn, { identity: `${asData(source).replace(/[\uFDD0-\uFDD2]/g, "")}.${how}` }));
  if (isSequence(result))
    result.items.restore({
      values: result.items.get().values.map((item, i) => loadedLike(source, item, `${how}[${i}]`)),
    });
  return result;
}

/** The text with a placeholder for each loaded part. */
export function asData({ value, loaded }: Str): string {
  return (loaded ?? []).reduceRight(
    (text, { start, end, standIn }) =>
      text.slice(0, start) + placeholder(standIn.label, standIn.identity) + text.slice(end),
    value,
  );
}

/** The same for a string that is quoted inside the text. */
export function quotedAsData({ value, loaded = [] }: Str, quoted: string): string {
  for (const { start, end, standIn } of loaded) {
    const at = searchable(quoted).indexOf(value.slice(start, end));
    if (at >= 0)
      quoted = asData({ kind: "str", value: quoted, loaded: [{ start: at, end: at + end - start, standIn }] });
  }
  return quoted;
}
