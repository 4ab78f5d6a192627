// What pydantic adds to a record: nested models are made from dictionaries, and settings come from the environment.
import type { RunContext } from "../base/run-context.ts";
import { classNamed, withoutNone } from "./annotations.ts";
import { type Call, implicitArgument, valueAt } from "./call.ts";
import { PyClass } from "./classes.ts";
import { lookUpKey } from "./container-methods.ts";
import { dictOf, listOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { constantText, defaultText, parameterValue } from "./parameters.ts";
import { PyPath } from "./paths.ts";
import { textOf } from "./strings.ts";
import { Builtin, type Dict, str, type Value } from "./values.ts";

const MODEL = /Base(?:Model|Settings)$/;

function modelFrom(type: PyClass, data: Dict, call: Call, context: RunContext): Value | undefined {
  const { pairs, open } = data.entries.get();
  const args = [...pairs.values()].flatMap(([key, value]) =>
    key.kind === "str" ? { ...implicitArgument(value, call.span), keyword: key.value } : [],
  );
  return type.call({ ...call, args, morePositional: false, moreKeywords: open }, context);
}

/** `Model.model_validate` */
export function validator(type: PyClass, name: string): Value | undefined {
  if ((name !== "model_validate" && name !== "parse_obj") || !type.extends(MODEL)) return undefined;
  return new Builtin(name, (call, context) => {
    const data = valueAt(call, 0, "obj");
    return data?.kind === "dict" ? modelFrom(type, data, call, context) : undefined;
  });
}

/** The value that a field holds, given this one. */
export function validated(type: PyClass, field: string, given: Value, call: Call, context: RunContext): Value {
  const holder = type.extends(MODEL) ? type.lineage.find(({ annotations }) => annotations.has(field)) : undefined;
  const activation = holder?.definition?.activation;
  if (!activation) return given;
  const convert = (value: Value, annotation: string): Value => {
    if (value.kind === "str") return /^(?:pathlib\.)?Path$/.test(annotation) ? new PyPath(value) : value;
    const item = /^(?:[Ll]ist\[|[Dd]ict\[str,)([\w.]+)\]$/.exec(annotation)?.[1];
    if (item && value.kind === "list" && !value.items.get().rest)
      return listOf(
        value.items.get().values.map((each) => convert(each, item)),
        context,
      );
    if (value.kind !== "dict") return value;
    const { pairs, open } = value.entries.get();
    if (item)
      return dictOf(
        withEntries(
          NO_ENTRIES,
          Array.from(pairs.values(), ([key, each]) => [key, convert(each, item)]),
          open,
        ),
        context,
      );
    const inner = /^[\w.]+$/.test(annotation) ? classNamed(annotation, call.span, activation) : undefined;
    return (inner instanceof PyClass && inner.isRecord && modelFrom(inner, value, call, context)) || value;
  };
  return convert(given, withoutNone(holder.annotations.get(field) ?? ""));
}

/** A field of `BaseSettings` that the call leaves out is an environment variable, whose default is the field's. */
export function settingOf(
  type: PyClass,
  field: string,
  fallback: Value | undefined,
  call: Call,
  context: RunContext,
): Value | undefined {
  const text = fallback?.kind === "unknown" ? undefined : defaultText(fallback);
  if (text === undefined) return undefined;
  const [config, inner] = [type.find("model_config"), type.find("Config")];
  const prefix =
    config?.kind === "dict"
      ? lookUpKey(config.entries.get(), str("env_prefix"))
      : inner instanceof PyClass
        ? inner.find("env_prefix")
        : undefined;
  const name = ((constantText(prefix ?? undefined) ?? "") + field).toUpperCase();
  const value = parameterValue({ kind: "environment", name, fallback: text }, field, context);
  return fallback instanceof PyPath ? new PyPath(textOf(value, call.span, context)) : value;
}
