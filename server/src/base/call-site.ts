import type { Origin, Span } from "./span.ts";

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
