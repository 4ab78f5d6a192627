import { BEFORE_ALL, Cell, Journal, type Merge } from "./journal.ts";
import { LIMITS, type LimitName } from "./limits.ts";
import { type Origin, type Span, spanKey } from "./span.ts";

/** Code that was skipped, and why. */
export type Skipped =
  | { readonly cause: "limit"; readonly limit: LimitName; readonly span: Span }
  | { readonly cause: "syntax"; readonly span: Span }
  /** A file that the code loads is missing, or is not valid in its format. */
  | { readonly cause: "file"; readonly name: string; readonly fault: string; readonly span: Span }
  /** A fault of our own. The statement's result is unknown, and the rest of the file is still analysed. */
  | { readonly cause: "fault"; readonly error: unknown; readonly span: Span };

const PLACES_REPORTED = 5;

/**
 * One run of one file, as far as it is neither Python's nor Spark's: where the code is, what a branch undoes, and what
 * was skipped. Python's state is its `Runtime` service, and the Spark session extends it.
 */
export abstract class RunContext {
  readonly journal = new Journal();
  /** The calls in progress, outermost first. */
  calls: readonly Span[] = [];
  /** Above 0 in code that may or may not run. */
  uncertainty = 0;
  /** The function that is running with unknown arguments because its file never calls it. */
  entryPoint: Span | undefined;

  /** A helper or an `assert` has certainly raised. The code is followed on, but nothing in it can be called an error. */
  readonly hasRaised = this.cell(false, (a, b) => a && b);

  protected readonly skipped: Skipped[] = [];
  readonly #services = new Map<unknown, unknown>();
  readonly #placesTold = new Map<Skipped["cause"] | LimitName, Set<string>>();

  constructor(readonly file: string) {}

  /** Runs `body` for its effects alone. Of what it finds, only that at the places which `keeps` accepts is reported. */
  abstract quietly<R>(body: () => R, keeps?: (place: Span) => boolean): R;

  /** Code that was not followed has run, with the session in its reach. */
  abstract unseenCode(span: Span): void;

  /** Runs the body of a `try`. Call `failed` inside the branch of an `except`: what the body needed is then missing. */
  abstract tried<R>(carriesOn: boolean, body: () => R): { result: R; failed: () => void };

  /** A cell for state that lasts as long as the session. For the state of a new object, use `journal.cell`. */
  cell<T>(value: T, merge: Merge<T>): Cell<T> {
    return new Cell(this.journal, value, { merge }, BEFORE_ALL);
  }

  /** The run's one instance of a class, such as the catalog. Make its cells with `cell`. */
  service<T>(type: new (context: this, ...provided: never[]) => T): T {
    let service = this.#services.get(type) as T | undefined;
    if (service === undefined) this.#services.set(type, (service = new type(this)));
    return service;
  }

  /** A service that takes more than the context is made before the run starts. */
  provide<T extends object>(service: T): T {
    this.#services.set(service.constructor, service);
    return service;
  }

  origin(span: Span): Origin {
    return { span, calls: this.calls };
  }

  /** Whether a string or container of this length may be computed; reports the limit if not. */
  allows(length: number, span: Span): boolean {
    if (length > LIMITS.constantLength) this.limit("constantLength", span);
    return length <= LIMITS.constantLength;
  }

  /** Reports a statement that is not valid. One in another file is left to that file's own run. */
  unreadable(span: Span): void {
    if (span.file === this.file && this.#isWorthTelling("syntax", span, Infinity))
      this.skipped.push({ cause: "syntax", span });
  }

  /** `fault` is "missing", or the format that it is not valid in. */
  unreadFile(name: string, fault: string, span: Span): void {
    if (this.#isWorthTelling("file", span)) this.skipped.push({ cause: "file", name, fault, span });
  }

  limit(limit: LimitName, span: Span): void {
    if (this.#isWorthTelling(limit, span)) this.skipped.push({ cause: "limit", limit, span });
  }

  /** Reports a fault of ours. Like a limit, it counts even in code that runs quietly. */
  fault(error: unknown, span: Span): void {
    if (this.#isWorthTelling("fault", span)) this.skipped.push({ cause: "fault", error, span });
  }

  /** Once for each of the first few places. */
  #isWorthTelling(cause: Skipped["cause"] | LimitName, span: Span, most = PLACES_REPORTED): boolean {
    const places = this.#placesTold.get(cause) ?? new Set();
    if (places.has(spanKey(span)) || places.size >= most) return false;
    this.#placesTold.set(cause, places.add(spanKey(span)));
    return true;
  }
}
