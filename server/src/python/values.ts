import type { Cell } from "../base/journal.ts";
import { countBefore } from "../base/list-search.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { placeholder } from "../base/symbolic.ts";
import type { Call } from "./call.ts";
import type { Instance } from "./classes.ts";

/** What the interpreter knows of a Python object. */
export type Value = None | Bool | Num | Str | Unknown | Sequence | Dict | Handle | PyObject;

export interface None {
  readonly kind: "none";
}

export interface Bool {
  readonly kind: "bool";
  readonly value: boolean;
}

export interface Num {
  readonly kind: "int" | "float";
  readonly value: number;
  /** The literal, if the number is one that was passed on unchanged. */
  readonly span?: Span;
  /** The member of an enumeration of integers that it is. */
  readonly member?: Instance;
}

export interface Str {
  readonly kind: "str";
  /** May hold placeholders. */
  readonly value: string;
  /** The literal with its quotes, if the string is one that was passed on unchanged. */
  readonly span?: Span;
  /** Where its characters come from, in order; there may be gaps. Read it through `spanInString`. */
  readonly pieces?: readonly StringPiece[];
  /** The member of an enumeration of strings that it is. */
  readonly member?: Instance;
  /** Its parts that a config file gave, in order. */
  readonly loaded?: readonly LoadedPart[];
}

/** Any value of a config file may be a secret. It is shown where it names something, and as data it is `standIn`. */
export interface LoadedPart {
  readonly start: number;
  readonly end: number;
  readonly standIn: Unknown;
}

/** `length` characters from `offset`. They map one to one onto `span` if it is as long, else to all of it. */
export interface StringPiece {
  readonly offset: number;
  readonly length: number;
  readonly span: Span;
}

/** A value that the source does not give. Two with one identity are the same value. */
export interface Unknown {
  readonly kind: "unknown";
  /** Its Python name. */
  readonly label: string;
  readonly identity: string;
  /** Set when the value is known not to be an object of the `Library`: `plain` data, or something of a `foreign` one. */
  readonly nature?: "plain" | "foreign";
  /** The handle that this is, should it turn out to be one: `x.join(y)` for an unknown `x`. */
  readonly derive?: () => Value | undefined;
  /** The library's object that this is, if its operands have since proved to be handles: `x.id == y.id`. */
  readonly revisit?: () => Value | undefined;
  /** How many operations `derive` and `revisit` would replay. */
  readonly weight?: number;
  /** For the rest of a list: what one of those items looks like. */
  readonly sample?: Value;
  /** Known to be one string. */
  readonly isText?: boolean;
  /** Known to be a float. */
  readonly isFloat?: boolean;
  /** Computing it would raise, so code that goes on has taken another branch. */
  readonly raises?: boolean;
  /** It has no name yet, and takes that of the first variable to hold it. */
  readonly anonymous?: boolean;
  /** Records what follows from its being true, or false, in the branch that is running. Its test may be long past. */
  readonly assume?: (truth: boolean) => void;
  /** For the rest of a list: whether an item is among those. */
  readonly holds?: (item: Value) => Value | undefined;
}

export interface Items {
  readonly values: readonly Value[];
  /** Stands for any number of further items, after `values`. */
  readonly rest?: Unknown;
  /** The further items may come before `values` too. */
  readonly unordered?: boolean;
}

export interface Sequence {
  readonly kind: "list" | "tuple" | "set";
  readonly items: Cell<Items>;
  /** What it is, if it is only held as a list. */
  readonly standsFor: "iterator" | "view" | undefined;
  /** The first variable to hold it, which names the part of it that we do not know. */
  label?: string;
}

export interface Entries {
  /** By `hashKey` of the key. */
  readonly pairs: ReadonlyMap<string, readonly [key: Value, value: Value]>;
  /** There may be more keys than these. */
  readonly open: boolean;
  /** Stands for the others, if code that we do not follow has had it. */
  readonly unseen?: Unknown;
}

export interface Dict {
  readonly kind: "dict";
  readonly entries: Cell<Entries>;
  /** Makes the value of a missing key in a `defaultdict`. */
  readonly factory?: Value;
  label?: string;
}

/**
 * A library's object that stands for data and never changes, such as a frame. Like a string, it is replaced when a
 * variable is forgotten. Loops are followed further for as long as they use one.
 */
export abstract class Handle {
  readonly kind = "handle";

  constructor(
    /** It comes from out of sight or from a branch, so `is None` may hold. */
    readonly mayBeNone = false,
    /** As for an unknown value; it is true if it is not `None`. */
    readonly assume?: Unknown["assume"],
  ) {}

  abstract attribute(name: string, span: Span, context: RunContext): Value;
  /** `hasattr` */
  abstract has(name: string): boolean | undefined;
  abstract method(call: Call, context: RunContext): Value;
  abstract item(key: Value, span: Span, context: RunContext): Value | undefined;
  /** The same data, as a value whose truth tells something. */
  abstract guarding(assume: Unknown["assume"]): Handle;
}

/**
 * Any other object: functions, classes and modules, and the models of a library's classes. A model overrides what it
 * supports; `undefined` from any of these means "unknown". Keep mutable state in cells (`context.journal.cell`).
 */
export abstract class PyObject {
  readonly kind = "object";
  /** Objects that have one are equal when these are. */
  declare readonly hash?: string | undefined;
  /** `false` on the objects that only one run holds, until a branch leaves `None` in the place of one. */
  declare mayBeNone?: boolean;
  /** It runs the program's own code when it is called. */
  declare readonly isCallback?: boolean;

  /** `object.name(...)`. On `undefined`, the interpreter tries `attribute` and calls that. */
  method?(call: Call, context: RunContext): Value | undefined;
  /** `object.name` */
  attribute?(name: string, span: Span, context: RunContext): Value | undefined;
  /** `object.name = value`, or `del object.name`. */
  setAttribute?(name: string, value: Value | undefined, span: Span, context: RunContext): void;
  /** `object(...)` */
  call?(call: Call, context: RunContext): Value | undefined;
  /** `object[key]` */
  item?(key: Value, span: Span, context: RunContext): Value | undefined;
  /** `object[from:to:step]` */
  slice?(bounds: readonly (Value | undefined)[], span: Span, context: RunContext): Value | undefined;
  /** `object + other`, or `other + object` if `reflected`. Unary operators have no `other`. */
  operate?(
    operator: string,
    other: Value | undefined,
    reflected: boolean,
    span: Span,
    context: RunContext,
  ): Value | undefined;
  /** `for item in object` */
  iterate?(context: RunContext): Items | undefined;
  /** `dict(object)` and `**object`, for a mapping. */
  mapping?(span: Span, context: RunContext): Entries | undefined;
  /** What a variable holds when one branch left this in it and another left `other`. */
  mergeWith?(other: PyObject, at: Span, context: RunContext): Value | undefined;
  /** Code that we do not follow has got hold of it, and may have changed it. */
  escape?(span: Span, context: RunContext): void;
}

/** A function of Python or of a library. */
export class Builtin extends PyObject {
  constructor(
    readonly name: string,
    /** It may take the context as its library knows it, as a method may. */
    private readonly body: NonNullable<PyObject["call"]>,
  ) {
    super();
  }

  override call(call: Call, context: RunContext): Value | undefined {
    return this.body(call, context);
  }
}

/** Entries by name; a key may list several, with spaces. A map, so that a name in the user's code never finds a member of `Object.prototype`. */
export function table<T>(entries: Readonly<Record<string, T>>): ReadonlyMap<string, T> {
  return new Map(Object.entries(entries).flatMap(([names, entry]) => names.split(" ").map((name) => [name, entry])));
}

export const NONE: None = { kind: "none" };
export const TRUE: Bool = { kind: "bool", value: true };
export const FALSE: Bool = { kind: "bool", value: false };

export const bool = (value: boolean): Bool => (value ? TRUE : FALSE);
export const int = (value: number): Num => ({ kind: "int", value });
export const str = (value: string): Str => ({ kind: "str", value });

export function unknown(label: string, identity: string, nature?: Unknown["nature"], anonymous?: boolean): Unknown {
  return {
    kind: "unknown",
    label,
    identity,
    nature,
    derive: undefined,
    revisit: undefined,
    weight: undefined,
    sample: undefined,
    isText: undefined,
    isFloat: undefined,
    raises: undefined,
    anonymous,
    assume: undefined,
    holds: undefined,
  };
}

/** In place of a spread, which gives each copy a hidden class of its own and so slows every use of any value. */
export function amended(value: Unknown, changes: Partial<Unknown>): Unknown {
  const { label, identity, nature, derive, revisit, weight, sample } = value;
  const { isText, isFloat, raises, anonymous, assume, holds } = value;
  return Object.assign(
    {
      kind: "unknown",
      label,
      identity,
      nature,
      derive,
      revisit,
      weight,
      sample,
      isText,
      isFloat,
      raises,
      anonymous,
      assume,
      holds,
    },
    changes,
  );
}

/** A string, or the placeholder of an unknown value. Anything else gives `undefined`. */
export function stringOf(value: Value | undefined): string | undefined {
  if (value?.kind === "str") return value.value;
  return value?.kind === "unknown" ? placeholder(value.label, value.identity) : undefined;
}

/** An int, or the placeholder of an unknown value. Anything else gives `undefined`. */
export function countOf(value: Value | undefined): number | string | undefined {
  if (value?.kind === "int") return value.value;
  return value?.kind === "unknown" ? stringOf(value) : undefined;
}

/** As PySpark passes an option or a setting to the JVM: `True` is "true", 8 is "8". */
export function optionText(value: Value | undefined): string | undefined {
  if (value?.kind === "bool" || value?.kind === "int" || value?.kind === "float") return String(value.value);
  return stringOf(value);
}

export function isSequence(value: Value | undefined): value is Sequence {
  return value?.kind === "list" || value?.kind === "tuple" || value?.kind === "set";
}

/** The source of the characters `start` to `end` of a string, if it is known. */
export function spanInString({ pieces = [] }: Str, start: number, end: number): Span | undefined {
  const first = pieceAt(pieces, start);
  if (!first) return undefined;
  const from = isVerbatim(first) ? first.span.start + start - first.offset : first.span.start;
  const last = pieceAt(pieces, Math.max(start, end - 1));
  if (last?.span.file !== first.span.file || last.span.end < from) return { ...first.span, start: from };
  return { ...first.span, start: from, end: isVerbatim(last) ? last.span.start + end - last.offset : last.span.end };
}

export function isVerbatim({ length, span }: StringPiece): boolean {
  return length === span.end - span.start;
}

function pieceAt(pieces: readonly StringPiece[], offset: number): StringPiece | undefined {
  const piece = pieces[countBefore(pieces, (each) => each.offset + each.length <= offset)];
  return piece && piece.offset <= offset ? piece : undefined;
}
