// Dataclasses, named tuples and models.

import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Body } from "./builtins.ts";
import { type Call, callWith, keywords, positionalValues, valueAt } from "./call.ts";
import { FieldDefault, Instance, PyClass } from "./classes.ts";
import { truthOf } from "./comparisons.ts";
import { updatedEntries } from "./container-methods.ts";
import { dictOf, itemsOf, NO_ENTRIES, sequenceOf, tupleOf, withEntries } from "./containers.ts";
import { callValue } from "./members.ts";
import { Scope } from "./scope.ts";
import { bool, Builtin, type Dict, NONE, str, stringOf, unknown, type Value } from "./values.ts";

const dataclass: Body = (call) => {
  const [type] = positionalValues(call);
  if (!(type instanceof PyClass)) return new Builtin("dataclass", dataclass);
  type.isRecord = true;
  return type;
};

/** A deep copy of something that holds itself, or is vast, shares what lies past this many containers. */
const MOST_COPIED = LIMITS.nesting;

function copyOf(value: Value, budget: { left: number }, context: RunContext): Value {
  const inner = (item: Value) => ("value" in item || --budget.left < 0 ? item : copyOf(item, budget, context));
  if (value.kind === "dict") {
    const { pairs, open } = value.entries.get();
    return dictOf(
      withEntries(
        NO_ENTRIES,
        Array.from(pairs.values(), ([key, item]) => [key, inner(item)]),
        open,
      ),
      context,
    );
  }
  if (value.kind === "list" || value.kind === "set") {
    const items = value.items.get();
    return sequenceOf(value.kind, { ...items, values: items.values.map(inner) }, context);
  }
  if (!(value instanceof Instance) || value.isEnumMember) return value;
  const instance = new Instance(value.class, value.identity, context);
  for (const [name, field] of value.fields.values()) instance.fields.set(name, inner(field));
  return instance;
}

/** A copy with the fields that the call's keywords give. */
function replaced(value: Value, call: Call, context: RunContext): Value | undefined {
  const copy = copyOf(value, { left: 0 }, context);
  if (!(copy instanceof Instance) || call.moreKeywords) return undefined;
  for (const { keyword, value: field } of keywords(call)) copy.fields.set(keyword, field);
  return copy;
}

function asDict(record: Instance, context: RunContext): Dict {
  const pairs = record.class.fieldNames.map(
    (name) => [str(name), record.fields.own(name) ?? record.unknownField(name)] as const,
  );
  return dictOf(withEntries(NO_ENTRIES, pairs), context);
}

/** The methods that a record has from its library. */
export function recordMethod(record: Instance, call: Call, context: RunContext): Value | undefined {
  if (call.name === "_replace") return replaced(record, call, context);
  return ["_asdict", "dict", "model_dump"].includes(call.name) && call.args.length === 0
    ? asDict(record, context)
    : undefined;
}

function recordClass(name: string, fields: readonly string[], context: RunContext): PyClass {
  const type = new PyClass(name, new Scope(context), [unknown("NamedTuple", "NamedTuple")]);
  for (const field of fields) type.annotations.set(field, "");
  return type;
}

const namespace: Body = (call, context) =>
  recordClass(
    "SimpleNamespace",
    keywords(call).map(({ keyword }) => keyword),
    context,
  ).call({ ...call, moreKeywords: false }, context);

export const recordLibrary = (): Record<string, Body> => ({
  "dataclasses.dataclass attr.s attr.define attrs.define attrs.frozen pydantic.dataclasses.dataclass": dataclass,
  "dataclasses.field attrs.field pydantic.Field": (call, context) => {
    const factory = valueAt(call, -1, "default_factory", "factory");
    const given = valueAt(call, call.name === "Field" ? 0 : -1, "default");
    const flag = (name: string) => truthOf(valueAt(call, -1, name) ?? bool(name === "init"));
    const make = () => (factory ? callValue(factory, callWith(call, []), context) : given);
    return new FieldDefault(make, flag("init") !== false && flag("kw_only") !== true);
  },
  "pydantic_settings.SettingsConfigDict": (call, context) => dictOf(updatedEntries(NO_ENTRIES, call, context), context),
  "dataclasses.replace": (call, context) => replaced(valueAt(call, 0) ?? NONE, call, context),
  "dataclasses.asdict": (call, context) => {
    const record = valueAt(call, 0);
    return record instanceof Instance ? asDict(record, context) : undefined;
  },
  "dataclasses.fields": (call, context) => {
    const given = valueAt(call, 0);
    const type = given instanceof Instance ? given.class : given;
    const field = recordClass("Field", ["name"], context);
    if (!(type instanceof PyClass)) return undefined;
    return tupleOf(
      type.fieldNames.map((name) => callValue(field, callWith(call, [str(name)]), context)),
      context,
    );
  },
  "copy.copy": (call, context) => copyOf(valueAt(call, 0) ?? NONE, { left: 0 }, context),
  "copy.deepcopy": (call, context) => copyOf(valueAt(call, 0) ?? NONE, { left: MOST_COPIED }, context),
  "collections.namedtuple": (call, context) => {
    const fields = valueAt(call, 1, "field_names") ?? NONE;
    const texts = fields.kind === "str" ? [fields] : itemsOf(fields, call.span, context).values;
    const names = texts.flatMap((text) => (text.kind === "str" ? (text.value.match(/[^\s,]+/g) ?? []) : []));
    const type = recordClass(stringOf(valueAt(call, 0, "typename")) ?? "", names, context);
    const given = valueAt(call, -1, "defaults");
    const defaults = given ? itemsOf(given, call.span, context).values : [];
    names.slice(names.length - defaults.length).forEach((name, i) => type.scope.set(name, defaults[i]));
    return type;
  },
  "types.SimpleNamespace argparse.Namespace": namespace,
});
