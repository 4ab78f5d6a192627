import { Cell } from "../base/journal.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import { escape } from "./escapes.ts";
import { mergeValues } from "./merge.ts";
import { fresh, named } from "./unknowns.ts";
import type { Value } from "./values.ts";

/** A name that is worked out when it is first used: an import. */
export type Lazy = () => Value;
type Binding = Value | Lazy | undefined;

/** The cell of one name. */
export class Variable extends Cell<Binding> {}

/** Named values: the variables of a module, class or call, or the attributes of an object. */
export class Scope {
  /** Set when a call returns, after which its variables are not worth merging. */
  closed = false;
  /** What a name means on a branch that has not bound it: the attribute of an object's class. */
  otherwise: ((name: string) => Value | undefined) | undefined;
  readonly #cells = new Map<string, Variable>();
  readonly #epoch: number;
  /** The names that `global` and `nonlocal` send elsewhere. */
  #redirects: Map<string, Scope> | undefined;

  constructor(
    private readonly context: RunContext,
    readonly parent?: Scope,
    epoch = context.journal.epoch,
  ) {
    this.#epoch = epoch;
  }

  own(name: string): Value | undefined {
    const binding = this.#cells.get(name)?.get();
    return typeof binding === "function" ? binding() : binding;
  }

  /** Nothing for a name that has not been worked out yet. */
  peek(name: string): Value | undefined {
    const binding = this.#cells.get(name)?.get();
    return typeof binding === "function" ? undefined : binding;
  }

  has(name: string): boolean {
    return this.#cells.get(name)?.get() !== undefined;
  }

  /** The value of a name in the nearest scope that binds it. */
  find(name: string): Value | undefined {
    return this.#redirects?.has(name) ? this.holder(name)?.own(name) : (this.own(name) ?? this.parent?.find(name));
  }

  /** The nearest scope that binds a name. */
  holder(name: string): Scope | undefined {
    return this.#redirects?.get(name) ?? (this.has(name) ? this : this.parent?.holder(name));
  }

  names(): string[] {
    return [...this.#cells.keys()].filter((name) => this.has(name));
  }

  /** The names that hold no function, class, module or other object. */
  dataNames(): string[] {
    return this.names().filter((name) => this.own(name)?.kind !== "object");
  }

  /** The names with their values, less the imports. */
  values(): [name: string, value: Value][] {
    return this.names().flatMap((name): [string, Value][] => {
      const value = this.peek(name);
      return value ? [[name, value]] : [];
    });
  }

  set(name: string, binding: Binding): void {
    const target = this.#redirects?.get(name);
    if (target) return target.set(name, binding);
    let cell = this.#cells.get(name);
    if (!cell) {
      const merge = (a: Binding, b: Binding, at: Span) => this.#merge(name, a, b, at);
      this.#cells.set(name, (cell = new Variable(this.context.journal, undefined, { merge }, this.#epoch)));
    }
    cell.set(binding);
  }

  /** Code that we do not follow may have assigned the name, or changed what it holds. */
  forget(name: string, span: Span): void {
    const value = this.own(name);
    if (value) escape(value, span, this.context);
    // The code goes on to use an object as one of its kind.
    if (value?.kind !== "object") this.set(name, named(fresh(name, span, this.context, undefined, `:${name}`), name));
  }

  redirect(name: string, target: Scope): void {
    if (target !== this) (this.#redirects ??= new Map()).set(name, target);
  }

  #merge(name: string, first: Binding, second: Binding, at: Span): Binding {
    const [a, b] = [first ?? this.otherwise?.(name), second ?? this.otherwise?.(name)];
    // Of alternative imports, the first is the one that the author prefers.
    if (a === undefined || b === undefined || typeof a === "function" || this.closed) return a ?? b;
    const site = { label: name, identity: `${spanKey(at)}:${name}`, at };
    return mergeValues(a, typeof b === "function" ? b() : b, site, this.context);
  }
}
