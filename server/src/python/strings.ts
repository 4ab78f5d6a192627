import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { placeholder, searchable } from "../base/symbolic.ts";
import { loadedBetween } from "./loaded-text.ts";
import { fresh } from "./unknowns.ts";
import { isSequence, isVerbatim, type LoadedPart, type Str, str, type StringPiece, type Value } from "./values.ts";

/** Objects that have a text, such as paths. */
export interface Printable {
  text(span: Span, context: RunContext): Str | undefined;
  /** `f"{object:specification}"` */
  format?(specification: string): Str | undefined;
}

function isPrintable(value: Value): value is Value & Printable {
  return value.kind === "object" && "text" in value;
}

export function unknownText(label: string, span: Span, context: RunContext): Str {
  return str(placeholder(label, fresh(label, span, context).identity));
}

/** `str(value)` */
export function textOf(value: Value, span: Span, context: RunContext): Str {
  switch (value.kind) {
    case "str":
      return value;
    case "unknown":
      return str(placeholder(value.label, value.identity));
    case "none":
      return str("None");
    case "bool":
      return str(value.value ? "True" : "False");
    case "int":
      return str(String(value.value));
    case "float":
      return str(Number.isInteger(value.value) ? value.value.toFixed(1) : String(value.value));
    default:
      return (
        (isPrintable(value) ? value.text(span, context) : sequenceText(value, span, context)) ??
        unknownText("…", span, context)
      );
  }
}

/** `(1, 'a')`, as code puts after SQL's `IN`. */
function sequenceText(value: Value, span: Span, context: RunContext): Str | undefined {
  if (!isSequence(value) || value.kind === "set") return undefined;
  const { values, rest } = value.items.get();
  if (rest || values.some(({ kind }) => kind !== "str" && kind !== "int")) return undefined;
  const inner = values.flatMap((item, i) => [str(i > 0 ? ", " : ""), formatted(item, "!r", span, context)]);
  const [open, close] = value.kind === "list" ? ["[", "]"] : ["(", values.length === 1 ? ",)" : ")"];
  return concat([str(open), ...inner, str(close)], span, context);
}

/** The text of a replacement field. `format` is what follows its expression: `!r`, `:02d`. */
export function formatted(value: Value, format: string, span: Span, context: RunContext): Str {
  const text = textOf(value, span, context);
  if (format === ":d" && (value.kind === "float" || value.kind === "bool"))
    return str(String(Math.trunc(Number(value.value))));
  if (format === "" || /^(?:!s|:[sd]?)$/.test(format)) return text;
  if (format === "!r") return value.kind === "str" || value.kind === "unknown" ? quoted(text, span, context) : text;
  const own = isPrintable(value) ? value.format?.(format.slice(1)) : undefined;
  if (own) return own;
  const width = /^:0(\d\d?)d?$/.exec(format)?.[1];
  if (width && value.kind === "int" && value.value >= 0) return str(text.value.padStart(Number(width), "0"));
  return value.kind === "unknown"
    ? str(placeholder(value.label, value.identity + format))
    : unknownText("…", span, context);
}

/** `repr(text)`. Escapes are not spelt out. */
function quoted(text: Str, span: Span, context: RunContext): Str {
  const known = searchable(text.value);
  const quote = known.includes("'") ? '"' : "'";
  return known.includes(quote) || /[\\\p{Cc}]/u.test(known)
    ? unknownText("…", span, context)
    : concat([str(quote), text, str(quote)], span, context);
}

/**
 * Text put into a larger string at `span`. A name or a number is shown where it is used; a longer fragment, such as a
 * clause of SQL, is shown where it is written.
 */
export function inserted(text: Str, span: Span | undefined): Str {
  if (!span || (text.pieces && /\s/.test(text.value))) return text;
  return made(text.value, [{ offset: 0, length: text.value.length, span }], text.loaded);
}

function made(value: string, pieces: readonly StringPiece[], loaded: Str["loaded"]): Str {
  return loaded?.length ? { kind: "str", value, pieces, loaded } : { kind: "str", value, pieces };
}

export function concat(parts: readonly Str[], span: Span, context: RunContext): Str {
  if (
    !context.allows(
      parts.reduce((sum, { value }) => sum + value.length, 0),
      span,
    )
  )
    return unknownText("…", span, context);
  let value = "";
  const pieces: StringPiece[] = [];
  let loaded: LoadedPart[] | undefined;
  for (const part of parts) {
    for (const piece of part.pieces ?? []) {
      if (piece.length > 0 && pieces.length < MOST_PIECES)
        pieces.push({ ...piece, offset: value.length + piece.offset });
    }
    for (const { start, end, standIn } of part.loaded ?? [])
      (loaded ??= []).push({ start: value.length + start, end: value.length + end, standIn });
    value += part.value;
  }
  return made(value, pieces, loaded);
}

/** Text past this many pieces has no position of its own. */
const MOST_PIECES = 5_000;

export function substring(text: Str, start: number, end: number): Str {
  const pieces = (text.pieces ?? []).flatMap((piece) => {
    const [from, to] = [Math.max(start, piece.offset), Math.min(end, piece.offset + piece.length)];
    if (from >= to) return [];
    const shift = piece.span.start - piece.offset;
    const span = isVerbatim(piece) ? { ...piece.span, start: from + shift, end: to + shift } : piece.span;
    return [{ offset: from - start, length: to - from, span }];
  });
  return made(text.value.slice(start, end), pieces, text.loaded && loadedBetween(text, start, end));
}

/** Replaces each match of a global pattern, keeping the positions of the rest. */
export function replaced(
  text: Str,
  pattern: RegExp,
  replacement: (match: RegExpExecArray) => Str,
  span: Span,
  context: RunContext,
): Str {
  const parts: Str[] = [];
  let at = 0;
  for (const match of searchable(text.value).matchAll(pattern)) {
    parts.push(substring(text, at, match.index), replacement(match));
    at = match.index + match[0].length;
  }
  return concat([...parts, substring(text, at, text.value.length)], span, context);
}

/** `os.path.join`, and `/` on paths. */
export function joinPath(parts: readonly Str[], span: Span, context: RunContext): Str {
  const kept = parts.slice(
    Math.max(
      0,
      parts.findLastIndex(({ value }) => value.startsWith("/")),
    ),
  );
  const needsSlash = (previous: Str | undefined) => previous && previous.value !== "" && !previous.value.endsWith("/");
  return concat(
    kept.flatMap((part, i) => (needsSlash(kept[i - 1]) ? [str("/"), part] : [part])),
    span,
    context,
  );
}
