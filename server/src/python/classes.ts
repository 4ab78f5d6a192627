import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import type { Clause, PythonStatement } from "../syntax/python/module.ts";
import { refine } from "./annotations.ts";
import { builtinNamed } from "./builtins.ts";
import { type Call, implicitCall, keywords, positionalValues } from "./call.ts";
import { runClassBody } from "./class-body.ts";
import { equals } from "./comparisons.ts";
import { updatedEntries } from "./container-methods.ts";
import { dictOf, itemsOf, listOf, NO_ENTRIES, tupleOf } from "./containers.ts";
import { decorate } from "./definitions.ts";
import { enumerate } from "./enumerations.ts";
import { escape } from "./escapes.ts";
import { evaluate } from "./expressions.ts";
import { Partial, PyFunction } from "./functions.ts";
import { Generator } from "./generators.ts";
import { callValue } from "./members.ts";
import { mergeValues } from "./merge.ts";
import { settingOf, validated, validator } from "./models.ts";
import { storedName, writtenName } from "./private-names.ts";
import { recordMethod } from "./records.ts";
import { Variables } from "./reflection.ts";
import { activate, type Activation } from "./runtime.ts";
import { Scope } from "./scope.ts";
import { envAt, isBroken } from "./statements.ts";
import { type Printable, textOf } from "./strings.ts";
import { threadMethod } from "./threads.ts";
import { dependent, fresh, named } from "./unknowns.ts";
import { Builtin, type Items, NONE, PyObject, type Str, str, table, type Value } from "./values.ts";

/** `dataclasses.field(...)`: gives the default of a field. */
export class FieldDefault extends PyObject {
  constructor(
    readonly make: () => Value | undefined,
    /** The constructor takes the field by position. */
    readonly isPositional: boolean,
  ) {
    super();
  }
}

export class PyClass extends PyObject {
  /** This class, then its known ancestors in the order that Python searches them. */
  readonly lineage: readonly PyClass[];
  readonly annotations = new Map<string, string>();
  readonly subclasses: PyClass[] = [];
  /** A dataclass, a named tuple or a model: its annotations are the parameters of its constructor. */
  isRecord: boolean;
  /** The names of the library classes that it extends. */
  readonly foreignBases: readonly string[];
  /** The members of an enumeration. */
  members: Value[] | undefined;

  constructor(
    readonly name: string,
    readonly scope: Scope,
    bases: readonly Value[],
    readonly definition?: { readonly header: Clause; readonly activation: Activation },
  ) {
    super();
    const parents = bases.filter((base) => base instanceof PyClass);
    for (const parent of parents) parent.subclasses.push(this);
    const ancestors = parents.flatMap(({ lineage }) => lineage);
    this.lineage = [this, ...[...new Set(ancestors.toReversed())].toReversed()];
    const names = bases.flatMap((base) =>
      base.kind === "unknown" ? base.label : base instanceof Builtin ? base.name : [],
    );
    this.foreignBases = [...new Set([...names, ...parents.flatMap(({ foreignBases }) => foreignBases)])];
    this.isRecord = parents.some(({ isRecord }) => isRecord) || this.extends(/(?:NamedTuple|BaseModel|BaseSettings)$/);
  }

  extends(pattern: RegExp): boolean {
    return this.foreignBases.some((name) => pattern.test(name));
  }

  /** Whether its instances may be false. */
  get decidesTruth(): boolean {
    const isPlain = (base: string) => /(?:^|\.)(?:ABC|object|Enum|NamedTuple|BaseModel|BaseSettings)$/.test(base);
    return !this.foreignBases.every(isPlain) || (this.find("__bool__") ?? this.find("__len__")) !== undefined;
  }

  /** A member of this class or an ancestor, or of those after `past`. */
  find(name: string, past?: PyClass): Value | undefined {
    const { lineage } = this;
    for (let i = past ? lineage.indexOf(past) + 1 : 0; i < lineage.length; i++) {
      const member = lineage[i]!.scope.own(name);
      if (member) return member;
    }
    return undefined;
  }

  /** The fields of a record, inherited ones first. */
  get fieldNames(): string[] {
    const all = new Map<string, string>();
    for (const { annotations } of this.lineage.toReversed()) annotations.forEach((type, name) => all.set(name, type));
    return [...all.keys()].filter((name) => !all.get(name)?.includes("ClassVar"));
  }

  /** An unknown value for an attribute, as its annotation describes it. */
  describe(name: string, value: Value, span: Span): Value {
    const holder = this.lineage.find(({ annotations }) => annotations.has(name));
    return holder?.definition ? refine(value, holder.annotations.get(name), span, holder.definition.activation) : value;
  }

  override attribute(name: string, span: Span, context: RunContext): Value {
    if (name === "__name__") return str(this.name);
    if (name === "__subclasses__") return new Builtin(name, () => listOf([...this.subclasses], context));
    if (name === "_fields") return tupleOf(this.fieldNames.map(str), context);
    const member = this.find(name);
    if (member instanceof FieldDefault) return member.make() ?? fresh(name, span, context);
    if (member instanceof PyFunction && member.binding === "class") return new Partial(member, this);
    return (
      member ??
      validator(this, name) ??
      dependent(`${this.name}.${name}`, `${this.definition?.activation.module.source.file}:${this.name}.${name}`)
    );
  }

  override setAttribute(name: string, value: Value | undefined): void {
    // A constant that has not been evaluated yet could not be merged with the new value.
    this.scope.own(name);
    this.scope.set(name, value && named(value, name));
  }

  override item(key: Value): Value | undefined {
    return !this.members ? this : key.kind === "str" ? this.scope.own(key.value) : undefined;
  }

  /** A class of the program's own beside a library's is a stand-in for when the library is not installed. */
  override mergeWith(other: PyObject): Value | undefined {
    return other instanceof PyClass || other instanceof PyFunction ? undefined : other;
  }

  override iterate(): Items | undefined {
    return this.members && { values: this.members };
  }

  override call(call: Call, context: RunContext): Value | undefined {
    if (this.members) {
      const [wanted = NONE] = positionalValues(call);
      return this.members.find((member) =>
        equals((member instanceof Instance && member.fields.own("value")) || member, wanted),
      );
    }
    if (this.extends(/TypedDict$/)) return dictOf(updatedEntries(NO_ENTRIES, call, context), context);
    const maker = this.find("__new__");
    const made = maker && callValue(new Partial(maker, this), call, context);
    const instance = made instanceof Instance ? made : blankInstance(this, call, context);
    // A factory may hand back an object of another class, which is ready as it is.
    if (!instance.class.lineage.includes(this)) return instance;
    const init = instance.class.lineage
      .find(({ scope, isRecord }) => isRecord || scope.has("__init__"))
      ?.scope.own("__init__");
    if (init) callValue(new Partial(init, instance), call, context);
    else if (this.isRecord) this.fill(instance, call, context);
    return instance;
  }

  private fill(instance: Instance, call: Call, context: RunContext): void {
    const given = call.morePositional ? [] : positionalValues(call);
    const byName = new Map(keywords(call).map(({ keyword, value }) => [keyword, value]));
    const takesDefaults = !call.morePositional && !call.moreKeywords;
    const isSettings = this.extends(/BaseSettings$/);
    this.fieldNames.forEach((name) => {
      const member = this.find(name);
      const fallback = takesDefaults ? member : undefined;
      const passed =
        (member instanceof FieldDefault && !member.isPositional ? undefined : given.shift()) ?? byName.get(name);
      const made = passed ? undefined : fallback instanceof FieldDefault ? fallback.make() : fallback;
      const value = passed
        ? validated(this, name, passed, call, context)
        : isSettings
          ? settingOf(this, name, made, call, context)
          : made;
      instance.fields.set(
        name,
        this.describe(name, named(value ?? instance.unknownField(name), `self.${name}`), call.span),
      );
    });
    const finish = this.find("__post_init__");
    if (finish) callValue(finish, implicitCall(call.origin, [instance]), context);
  }
}

/** `object.__new__(type)` */
export function blankInstance(type: PyClass, { span }: Call, context: RunContext): Instance {
  return new Instance(type, fresh(type.name, span, context).identity, context);
}

const OPERATOR_METHODS = table({
  "+": "add",
  "-": "sub",
  "*": "mul",
  "/": "truediv",
  "|": "or",
  "&": "and",
  ">>": "rshift",
});

export class Instance extends PyObject implements Printable {
  readonly class: PyClass;
  readonly fields: Scope;
  isEnumMember = false;
  /** Code that we do not follow may have given it more attributes. */
  isOpen = false;
  override mayBeNone = false;
  /** The objects that it may be, if branches left several. */
  #standsFor: readonly Instance[] = [];

  constructor(
    type: PyClass,
    readonly identity: string,
    context: RunContext,
    /** How the code refers to it. */
    private readonly label = "self",
  ) {
    super();
    this.class = type;
    this.fields = new Scope(context);
    this.fields.otherwise = (name) => {
      const member = type.find(name);
      return member?.kind === "object" ? undefined : (member ?? (this.mayBeNone ? this.unknownField(name) : undefined));
    };
  }

  unknownField(name: string): Value {
    return dependent(`${this.label}.${writtenName(name)}`, `${this.identity}.${name}`);
  }

  override attribute(name: string, span: Span, context: RunContext): Value {
    if (name === "__class__") return this.class;
    if (name === "__dict__") return new Variables(this.fields, this);
    const own = this.fields.own(name);
    if (own) return own.kind === "unknown" ? this.class.describe(name, own, span) : own;
    const member = this.class.find(name);
    if (member && !(member instanceof FieldDefault)) return bindMember(member, this, span, context);
    return (
      this.send("__getattr__", [str(name)], span, context) ?? this.class.describe(name, this.unknownField(name), span)
    );
  }

  override method(call: Call, context: RunContext): Value | undefined {
    const inherited = this.class.isRecord ? recordMethod : this.class.extends(/Thread$/) ? threadMethod : undefined;
    return inherited && !this.class.find(call.name) ? inherited(this, call, context) : undefined;
  }

  override setAttribute(name: string, value: Value | undefined, span: Span, context: RunContext): void {
    const member = this.class.find(name);
    const setter = member instanceof PyFunction ? member.setter : undefined;
    if (setter && value) callValue(setter, implicitCall(context.origin(span), [this, value]), context);
    else if (value && "value" in value && this.class.find("__setattr__")) this.fields.forget(name, span);
    else this.fields.set(name, value && named(value, `self.${writtenName(name)}`));
    for (const one of this.#standsFor) one.fields.forget(name, span);
  }

  override escape(span: Span, context: RunContext): void {
    for (const [, field] of this.fields.values()) escape(field, span, context);
    if (!this.isEnumMember && !this.class.extends(/NamedTuple$/)) this.forgetData(span);
  }

  /** Any of its attributes may have been assigned. */
  forgetData(span: Span): void {
    this.isOpen = true;
    for (const name of new Set(
      [this.fields, ...this.class.lineage.map(({ scope }) => scope)].flatMap((scope) => scope.dataNames()),
    ))
      this.fields.forget(name, span);
  }

  /** Calls a special method, if the class has it. */
  send(name: string, values: readonly Value[], span: Span, context: RunContext): Value | undefined {
    const method = this.class.find(name);
    return method && callValue(method, implicitCall(context.origin(span), [this, ...values]), context);
  }

  override call(call: Call, context: RunContext): Value | undefined {
    const method = this.class.find("__call__");
    return method && callValue(new Partial(method, this), call, context);
  }

  override item(key: Value, span: Span, context: RunContext): Value | undefined {
    return (
      this.send("__getitem__", [key], span, context) ??
      (key.kind === "int" ? this.iterate(context)?.values.at(key.value) : undefined)
    );
  }

  override operate(
    operator: string,
    other: Value | undefined,
    reflected: boolean,
    span: Span,
    context: RunContext,
  ): Value | undefined {
    const name = OPERATOR_METHODS.get(operator);
    return name && other ? this.send(`__${reflected ? "r" : ""}${name}__`, [other], span, context) : undefined;
  }

  /** `object += other`, if its class has a method for that. */
  update(operator: string, other: Value, span: Span, context: RunContext): Value | undefined {
    return this.send(`__i${OPERATOR_METHODS.get(operator)}__`, [other], span, context);
  }

  override iterate(context: RunContext): Items | undefined {
    const iterator = this.class.find("__iter__");
    if (iterator instanceof PyFunction) {
      const result = this.send("__iter__", [], iterator.span, context);
      return result && (result.kind !== "object" || result instanceof Generator)
        ? itemsOf(result, iterator.span, context)
        : undefined;
    }
    if (!this.class.extends(/NamedTuple$/)) return undefined;
    return { values: this.class.fieldNames.map((name) => this.fields.own(name) ?? this.unknownField(name)) };
  }

  text(span: Span, context: RunContext): Str | undefined {
    const text = this.send("__str__", [], span, context);
    return text && text.kind !== "object" ? textOf(text, span, context) : undefined;
  }

  override mergeWith(other: PyObject, at: Span, context: RunContext): Value | undefined {
    if (!(other instanceof Instance) || other.class !== this.class) return undefined;
    const merged = new Instance(this.class, spanKey(at), context, this.label);
    merged.#standsFor = [...new Set([this, other, ...this.#standsFor, ...other.#standsFor])].slice(0, LIMITS.choices);
    for (const name of new Set([...this.fields.names(), ...other.fields.names()])) {
      const [a, b] = [this.fields.own(name), other.fields.own(name)];
      const site = { label: `${this.label}.${name}`, identity: `${merged.identity}.${name}`, at };
      merged.fields.set(name, a && b ? mergeValues(a, b, site, context) : (a ?? b));
    }
    return merged;
  }
}

export function bindMember(member: Value, self: Value, span: Span, context: RunContext): Value {
  if (member instanceof Builtin && member.name === "contextmanager") return new Partial(member, self);
  if (!(member instanceof PyFunction) || member.binding === "static") return member;
  if (member.binding === "property" || member.binding === "cachedProperty") {
    const value = callValue(member, implicitCall(context.origin(span), [self]), context);
    if (member.binding === "cachedProperty" && self instanceof Instance) self.fields.set(member.name, value);
    return value;
  }
  return new Partial(member, member.binding === "class" && self instanceof Instance ? self.class : self);
}

export class Super extends PyObject {
  constructor(
    private readonly owner: PyClass,
    private readonly self: Value,
  ) {
    super();
  }

  override attribute(name: string, span: Span, context: RunContext): Value | undefined {
    const type =
      this.self instanceof Instance ? this.self.class : this.self instanceof PyClass ? this.self : this.owner;
    const member = (type.lineage.includes(this.owner) ? type : this.owner).find(name, this.owner);
    if (name === "__new__") return member ?? builtinNamed("object")?.attribute?.(name, span, context);
    return member && bindMember(member, this.self, span, context);
  }
}

export function defineClass({ clauses: [header], decorators }: PythonStatement, activation: Activation): void {
  const env = envAt(header, activation);
  const { line } = header;
  const bases =
    !isBroken(header, activation) && line.kind === "class" ? line.bases.map((base) => evaluate(base, env)) : [];
  const { context, module } = activation;
  const scope = new Scope(context, activation.scope);
  const type = new PyClass(header.name, scope, bases, { header, activation });
  runClassBody(header, activate(context, module, scope, { class: type }));
  for (const name of scope.names()) {
    const stored = storedName(name, type);
    if (stored !== name) scope.set(stored, scope.own(name));
  }
  if (type.extends(/(?:Enum|Flag)$/)) enumerate(type, env.statement, context);
  const hook = type.find("__init_subclass__", type);
  if (hook) callValue(hook, { ...implicitCall(context.origin(env.statement), [type]), moreKeywords: true }, context);
  activation.scope.set(type.name, decorate(type, decorators, activation));
}
