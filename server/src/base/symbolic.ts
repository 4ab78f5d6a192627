// A string that is only partly known is an ordinary string with placeholders in it, so concatenation, path joining
// and comparison work on it unchanged. Placeholders are delimited by Unicode noncharacters.

const PLACEHOLDER = /\uFDD0([^\uFDD1]*)\uFDD1[^\uFDD2]*\uFDD2/g;

/** A bucket or partition count: a number, or a placeholder for one that the source does not give. */
export type Count = number | string;

/** Stands for an unknown value. Two placeholders are equal when label and identity are. */
export function placeholder(label: string, identity: string): string {
  return `\uFDD0${literalText(label)}\uFDD1${literalText(identity)}\uFDD2`;
}

/** Text from the user's source, made unable to pass for a placeholder. */
export function literalText(text: string): string {
  return text.replace(/[\uFDD0-\uFDD2]/g, "\uFFFD");
}

export function isSymbolic(value: Count): boolean {
  return typeof value === "string" && value.includes("\uFDD0");
}

/** The length of the placeholder that starts at `offset`, or 0. */
export function placeholderLength(text: string, offset: number): number {
  return text[offset] === "\uFDD0" ? text.indexOf("\uFDD2", offset) + 1 - offset : 0;
}

/** Where the placeholders of a text are, and what each stands for. */
export function placeholdersIn(text: string): { start: number; end: number; identity: string }[] {
  return Array.from(text.matchAll(PLACEHOLDER), ({ 0: whole, index: start }) => ({
    start,
    end: start + whole.length,
    identity: whole.slice(whole.indexOf("\uFDD1") + 1, -1),
  }));
}

/** The text with each placeholder blanked out, so that a search never matches inside one. */
export function searchable(text: string): string {
  return isSymbolic(text) ? text.replace(PLACEHOLDER, (hidden) => "\uFDD1".repeat(hidden.length)) : text;
}

/** For people: a lone placeholder prints as its Python name, one inside other text as `{name}`. */
export function display(value: Count): string {
  if (typeof value === "number" || !isSymbolic(value)) return String(value);
  return placeholderLength(value, 0) === value.length
    ? value.replace(PLACEHOLDER, "$1")
    : value.replace(PLACEHOLDER, "{$1}");
}

/** Lower-cases the known parts of a name, as Spark compares names. */
export function foldName(name: string): string {
  if (!isSymbolic(name)) return name.toLowerCase();
  return name.replace(/\uFDD0[^\uFDD2]*\uFDD2|[^\uFDD0]+/g, (part) => (isSymbolic(part) ? part : part.toLowerCase()));
}

/** As Java's `equalsIgnoreCase`, which compares character by character. */
export function sameName(a: string, b: string): boolean {
  return a === b || (a.length === b.length && foldName(a) === foldName(b));
}
