import type { Span } from "../base/span.ts";
import type { Expr } from "../syntax/python/ast.ts";
import type { BoundScope } from "../syntax/python/binder.ts";
import type { Range } from "../syntax/python/scanner.ts";
import type { Source } from "../syntax/source.ts";
import type { Call } from "./call.ts";
import type { Env } from "./runtime.ts";
import type { Handle, Unknown, Value } from "./values.ts";

/** How the library shows in code that has not run. */
export interface LibrarySigns {
  /** Its top-level packages that are never looked for in the workspace. */
  readonly packages: ReadonlySet<string>;
  /** Whether a file's code shows any sign of using it. */
  mayBeUsedIn(source: Source): boolean;
  /** Whether it shows a clear one, which is a reason to run the files that import it. */
  isUsedIn(source: Source): boolean;
  /** Whether a module's top level may change its state, so that it matters when that runs. */
  isSetUpIn(module: BoundScope): boolean;
}

/**
 * The model of the library that a run is about. Each run has its own. Its objects are `PyObject`s and `Handle`s, and
 * answer for themselves; this is the rest of what the interpreter asks.
 */
export interface Library extends LibrarySigns {
  /** The names, as `Code.mentions` takes them, of the calls that are worth running a branch for that no caller takes. */
  readonly mainCalls: ReadonlySet<string>;
  /** Those that make a test worth running. Most tests only build inputs and compare outputs. */
  readonly checkedCalls: ReadonlySet<string>;
  /** Those that change its settings, which are unknown once code that has one is passed by. */
  readonly settingCalls: ReadonlySet<string>;
  readonly folders: Folders;

  /** What a dotted name from outside the workspace stands for. */
  member(dotted: string): Value | undefined;
  /** A name that a file never binds. */
  global(name: string, source: Source): Value | undefined;

  /** An unknown value that is annotated with one of its classes. */
  instance(type: Value, value: Unknown, span: Span): Value | undefined;
  /** `isinstance` with a class that is not Python's own. */
  isInstance(value: Value, type: Value): boolean | undefined;
  /** Whether a value that is of none of the `failed` classes, but of one with this name, is another library's. */
  isRival(className: string, failed: readonly Value[]): boolean;
  /** What two branches leave, if that is for it to say. `null` is an unknown value. */
  merge(a: Value, b: Value, at: Span): Value | null | undefined;

  // The way in which an unknown value is used may prove it to be one of its objects, now or later.
  attributeOfUnknown(owner: Unknown, name: string, span: Span): Value;
  itemOfUnknown(owner: Unknown, key: Value, span: Span): Value;
  methodOfUnknown(receiver: Unknown, call: Call): Value;
  resultOfUnknown(result: Unknown, callee: Unknown, call: Call): Unknown;
  operationOnUnknown(result: Unknown, operands: readonly Value[], redo: (operands: Value[]) => Value): Unknown;
  /** Whether a function that is not modelled is known to leave its arguments alone. */
  onlyReads(callee: Unknown, name: string, isMethod: boolean): boolean;
  /** Code out of sight is given these arguments, which are about to become unknown. */
  handedOver(call: Call): void;

  /** A call has given a handle. */
  returned(handle: Handle, call: Call): void;
  /** A decorator out of sight may give another in its place. */
  mayBeReplaced(handle: Handle): void;
  /** An expression statement has thrown one away, or has `displayed` it at the end of a cell. */
  discarded(handle: Handle, statement: Expr, displayed: boolean, env: Env): void;
  /** The top level of the analysed file has run. The library calls the functions that were registered with it. */
  callRegistered?(): void;
  /** Has the effects that a cell in another language may have. */
  runOtherLanguage(cell: Range, source: Source): void;
  /** Runs stretches of a file as one script. */
  runSql(lines: readonly Range[], source: Source): void;
}

/** The folders that the library reads and writes, which Python's own functions can reach too. */
export interface Folders {
  /** Gives what records, in a branch, whether one is there. */
  watch(path: string): (exists: boolean) => void;
  /** The code raises unless it is there. */
  require(path: string): void;
  delete(path: string, span: Span): void;
  /** Files have gone, which may be those of any folder. */
  deleteSome(): void;
  /** Files have been copied from one place to another. */
  copy(from: string, to: string, span: Span): void;
  move(from: string, to: string, span: Span): void;
}
