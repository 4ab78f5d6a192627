import type { Origin, Span } from "../../base/span.ts";
import { isSequence, type Value } from "./values.ts";

/** Where an argument is written. */
export interface ArgumentSite {
  readonly keyword?: string;
  /** The expression, without `keyword=`. */
  readonly span: Span;
  /** With `keyword=`, `*` or `**`. */
  readonly whole: Span;
  /** One of the items of a `*` or `**` argument, all of which share its spans. */
  readonly spread?: boolean;
}

/** Where a call is written: all that a fix needs. In `a.b.name(x)`: */
export interface CallSite {
  /** Empty when what is called is not a name or an attribute. */
  readonly name: string;
  /** Its span is `name`. */
  readonly origin: Origin;
  /** `a.b.name(x)` */
  readonly span: Span;
  /** `a.b`; absent for a plain function. */
  readonly receiver?: Span;
  /** `.name(x)`, from the dot. Deleting it takes the call out of its chain. */
  readonly link: Span;
  /** `(x)` */
  readonly parentheses: Span;
  /** The whole simple statement, or the header of a compound one. */
  readonly statement: Span;
  readonly args: readonly ArgumentSite[];
}

export interface Argument extends ArgumentSite {
  readonly value: Value;
}

export interface Call extends CallSite {
  /** In source order, with `*` and `**` expanded. An unknown `*names` is one spread argument with an unknown value. */
  readonly args: readonly Argument[];
  /** A `*` argument was not fully known, so there may be more positional arguments. */
  readonly morePositional: boolean;
  /** A `**` argument was not fully known, so there may be more keywords. */
  readonly moreKeywords: boolean;
}

/** The argument given for a parameter, by position or by name. An explicit `None` counts as not given. */
export function argument(call: Call, position: number, ...keywords: string[]): Argument | undefined {
  let index = 0;
  for (const arg of call.args) {
    if (arg.keyword === undefined ? index++ === position : keywords.includes(arg.keyword)) {
      return arg.value.kind === "none" ? undefined : arg;
    }
  }
  return undefined;
}

export function positional(call: Call, from = 0): Argument[] {
  return call.args.filter((arg) => arg.keyword === undefined).slice(from);
}

export function keywords(call: Call): (Argument & { readonly keyword: string })[] {
  return call.args.filter((arg): arg is Argument & { keyword: string } => arg.keyword !== undefined);
}

/**
 * Replaces each list by its items, as PySpark does for `*cols`. A list that is not fully known ends in one unknown
 * item. Items keep the spans of the list and are marked `spread`.
 */
export function flatten(args: readonly Argument[]): Argument[] {
  return args.flatMap((arg): Argument[] => {
    if (!isSequence(arg.value)) return [arg];
    const { values, rest } = arg.value.items.get();
    return (rest ? [...values, rest] : values).map((value) => ({ ...arg, value, spread: true }));
  });
}

/** The call without its values, for a fact: facts outlive the run and must not keep its objects alive. */
export function siteOf({ name, origin, span, receiver, link, parentheses, statement, args }: Call): CallSite {
  const sites = args.map(({ keyword, span: value, whole, spread }) => ({ keyword, span: value, whole, spread }));
  return { name, origin, span, receiver, link, parentheses, statement, args: sites };
}
