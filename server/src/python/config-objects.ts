// The libraries that make an object of a config file's values.
import type { RunContext } from "../base/run-context.ts";
import { isPlaceName } from "../base/secrets.ts";
import { giveAttributes } from "./attribute-dicts.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { loadedValue, withEachValue } from "./config-files.ts";
import { lookUpKey } from "./container-methods.ts";
import { defaultText, parameterValue } from "./parameters.ts";
import { replaced, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { NONE, str, type Value } from "./values.ts";

function withAttributes(call: Call, context: RunContext): Value | undefined {
  const given = valueAt(call, 0);
  if (given?.kind !== "dict") return undefined;
  return withEachValue(given, context, (value) => (value.kind === "dict" ? giveAttributes(value) : value));
}

/** OmegaConf fills in a reference when it is used, and the code may change its target first. So it is only a default. */
function omegaConf(root: Value | undefined, { span }: Call, context: RunContext): Value | undefined {
  if (root?.kind !== "dict") return undefined;
  const at = (from: Value | undefined | null, key: string) =>
    from?.kind === "dict" ? lookUpKey(from.entries.get(), str(key)) : undefined;
  let unknowns = 0;
  const filled = (value: Value, seen: readonly string[]): Value => {
    if (value.kind !== "str" || !value.value.includes("${")) return value;
    const reference = ([, inner = ""]: RegExpExecArray) => {
      const [, variable, given] = /^oc\.env:(\w+)(?:, *["']?([^"']*)["']?)?$/.exec(inner) ?? [];
      const name = variable ?? inner;
      const target =
        isPlaceName(name) && !seen.includes(name) && seen.length < DEEPEST_REFERENCE
          ? name.split(".").reduce(at, root)
          : undefined;
      const fallback = variable
        ? given
        : target?.kind === "str"
          ? defaultText(filled(target, [...seen, name]))
          : undefined;
      const parameter = { kind: variable ? "environment" : "variable", name, fallback } as const;
      return textOf(
        /^[\w.]+$/.test(name)
          ? parameterValue(parameter, name, context)
          : fresh("…", span, context, "plain", `/${unknowns++}`),
        span,
        context,
      );
    };
    return replaced(value, /\$\{((?:[^{}]|\{[^{}]*\})*)\}/g, reference, span, context);
  };
  return withEachValue(root, context, (value) => (value.kind === "dict" ? giveAttributes(value) : filled(value, [])));
}

const DEEPEST_REFERENCE = 4;

export const configObjectLibrary = (): Record<string, Body> => ({
  "box.Box box.ConfigBox easydict.EasyDict munch.munchify addict.Dict attrdict.AttrDict": withAttributes,
  "omegaconf.OmegaConf.load": (call, context) =>
    omegaConf(loadedValue("YAML", valueAt(call, 0, "file_") ?? NONE, true, call, context), call, context),
  "omegaconf.OmegaConf.create": (call, context) => omegaConf(valueAt(call, 0, "obj"), call, context),
  "omegaconf.OmegaConf.to_container omegaconf.OmegaConf.to_object": (call) => valueAt(call, 0, "cfg"),
});
