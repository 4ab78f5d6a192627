// The built-ins that ask about a value's type and attributes.

import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { mayEqual } from "../base/wildcards.ts";
import { setAttribute } from "./assignment.ts";
import { type Body, builtinNamed } from "./builtins.ts";
import { type Call, positionalValues } from "./call.ts";
import { Instance, PyClass } from "./classes.ts";
import { some } from "./comparisons.ts";
import { dictMethod } from "./container-methods.ts";
import { dictOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { PyFunction } from "./functions.ts";
import { attributeOf } from "./members.ts";
import { PyModule } from "./modules.ts";
import { truthValue } from "./operators.ts";
import { Arguments } from "./parameters.ts";
import { libraryOf } from "./runtime.ts";
import type { Scope } from "./scope.ts";
import { fresh } from "./unknowns.ts";
import {
  Builtin,
  type Entries,
  Handle,
  isSequence,
  type Items,
  NONE,
  PyObject,
  str,
  stringOf,
  type Unknown,
  type Value,
} from "./values.ts";

/** `globals()`, `locals()` and `vars(object)`. Reading one never rules a name out. */
export class Variables extends PyObject {
  constructor(
    readonly scope: Scope,
    private readonly owner?: Instance,
  ) {
    super();
  }

  override mapping(): Entries {
    return withEntries(
      NO_ENTRIES,
      this.scope.values().map(([name, value]) => [str(name), value]),
    );
  }

  override iterate(): Items {
    return { values: this.scope.values().map(([name]) => str(name)) };
  }

  override item(key: Value): Value | undefined {
    return key.kind === "str" ? this.scope.own(key.value) : undefined;
  }

  override method(call: Call, context: RunContext): Value | undefined {
    const [first = NONE] = positionalValues(call);
    if (call.name === "get") return this.item(first);
    const copy = dictOf(this.mapping(), context);
    const result = dictMethod(copy, call, context);
    if (call.name !== "update") return result;
    const { pairs, open } = copy.entries.get();
    for (const [key, value] of pairs.values()) if (key.kind === "str") this.scope.set(key.value, value);
    if (open) this.escape(call.span);
    return result;
  }

  /** A name that is only partly known may be any that fits it. */
  assign(key: Value, value: Value | undefined, span: Span): void {
    const name = stringOf(key);
    if (name === undefined) return;
    const fitting = isSymbolic(name) ? this.scope.dataNames().filter((other) => mayEqual(name, other)) : [];
    for (const other of fitting) this.scope.forget(other, span);
    this.scope.set(name, value);
  }

  /** Any of its names may have been assigned. */
  override escape(span: Span): void {
    if (this.owner) this.owner.forgetData(span);
    else for (const name of this.scope.dataNames()) this.scope.forget(name, span);
  }
}

const BASIC_TYPES = new Set(["str", "int", "float", "bool", "list", "tuple", "set", "dict"]);

export function isBasicType(value: Value): value is Builtin {
  return value instanceof Builtin && BASIC_TYPES.has(value.name);
}

export function isInstance(value: Value, type: Value, context: RunContext): boolean | undefined {
  if (isSequence(type))
    return some(
      type.items.get().values.map((option) => (isSequence(option) ? undefined : isInstance(value, option, context))),
    );
  if (value.kind === "unknown") return value.isText && isBasicType(type) ? type.name === "str" : undefined;
  if (type instanceof PyClass) {
    const instance = value.kind === "str" || value.kind === "int" ? value.member : value;
    if (!(instance instanceof Instance)) return value.kind === "dict" ? undefined : false;
    // An object made out of sight may be of a subclass.
    return instance.class.lineage.includes(type) || (instance.mayBeNone ? undefined : false);
  }
  if (!isBasicType(type)) return libraryOf(context).isInstance(value, type);
  if (value instanceof Instance) return value.class.foreignBases.length > 0 ? undefined : false;
  if (isSequence(value) && value.standsFor) return false;
  return value.kind === type.name || (value.kind === "bool" && type.name === "int");
}

function hasAttribute(owner: Value, name: string): boolean | undefined {
  if (owner instanceof Handle) return owner.has(name);
  if (owner instanceof PyClass) return owner.find(name) ? true : undefined;
  if (!(owner instanceof Instance)) return undefined;
  if (owner.class.find(name)) return true;
  // A field may have been set in one branch alone.
  const isUnsure =
    owner.fields.has(name) ||
    owner.mayBeNone ||
    owner.isOpen ||
    owner.class.foreignBases.some((base) => !base.endsWith("ABC"));
  return isUnsure || owner.class.find("__getattr__") || name.startsWith("__") ? undefined : false;
}

/** A built-in that takes an object and the name of an attribute. */
function byName(body: (owner: Value, name: string, call: Call, context: RunContext) => Value | undefined): Body {
  return (call, context) => {
    const [owner, name] = positionalValues(call);
    return owner && name?.kind === "str" && !isSymbolic(name.value)
      ? body(owner, name.value, call, context)
      : undefined;
  };
}

const knownAttribute = byName((owner, name, call, context) =>
  hasAttribute(owner, name) === false ? positionalValues(call)[2] : attributeOf(owner, name, call.span, context),
);

class UnknownAttributes {
  /** By the identity of each, the functions that it may be. */
  readonly functions = new Map<string, readonly PyFunction[]>();
}

/** `getattr` with a name that the source does not give, or gives in part. */
function someAttribute(call: Call, context: RunContext): Value {
  const [owner, name] = positionalValues(call);
  const type = owner instanceof Instance ? owner.class : owner;
  const scopes =
    type instanceof PyClass ? type.lineage.map(({ scope }) => scope) : type instanceof PyModule ? [type.scope] : [];
  if (type instanceof PyModule) type.load(context);
  const fitting = scopes
    .flatMap((scope) => scope.values())
    .filter(([own]) => !own.startsWith("__") && mayEqual(stringOf(name) ?? "", own));
  const result = fresh(`${call.name}()`, call.span, context);
  const functions = fitting.flatMap(([, member]) => (member instanceof PyFunction ? member : []));
  if (functions.length > 0) context.service(UnknownAttributes).functions.set(result.identity, functions);
  return result;
}

export function functionsBehind({ identity }: Unknown, context: RunContext): readonly PyFunction[] {
  const { functions } = context.service(UnknownAttributes);
  return (functions.size > 0 && functions.get(identity)) || [];
}

export const reflectionBuiltins = (): Record<string, Body> => ({
  isinstance: (call, context) => {
    const [value, type] = positionalValues(call);
    return value && type && truthValue(isInstance(value, type, context));
  },
  hasattr: byName((owner, name) => truthValue(hasAttribute(owner, name))),
  getattr: (call, context) => knownAttribute(call, context) ?? someAttribute(call, context),
  setattr: (call, context) => {
    const [owner = NONE, name, value] = positionalValues(call);
    if (name?.kind === "str" && !isSymbolic(name.value)) setAttribute(owner, name.value, value, call.span, context);
    else if (owner instanceof Instance) owner.forgetData(call.span);
    return NONE;
  },
  callable: (call) => {
    const [value = NONE] = positionalValues(call);
    if (value instanceof Instance) return truthValue(value.class.find("__call__") && true);
    return truthValue(value.kind === "object" ? value.call && true : value.kind === "unknown" ? undefined : false);
  },
  type: (call) => {
    const [value = NONE] = positionalValues(call);
    if (isSequence(value) && value.standsFor) return undefined;
    return value instanceof Instance ? value.class : BASIC_TYPES.has(value.kind) ? builtinNamed(value.kind) : undefined;
  },
  vars: (call, context) => {
    const [value] = positionalValues(call);
    if (value instanceof Arguments) return value.attribute("__dict__", call.span, context);
    return value instanceof Instance ? new Variables(value.fields) : undefined;
  },
});
