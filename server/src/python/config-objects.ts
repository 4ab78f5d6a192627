// The libraries that make an object of a config file's values.
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { isPlaceName } from "../base/secrets.ts";
import type { Span } from "../base/span.ts";
import { giveAttributes } from "./attribute-dicts.ts";
import type { Body } from "./builtins.ts";
import { valueAt } from "./call.ts";
import { loadedValue, withEachValue } from "./config-files.ts";
import { lookUpKey } from "./container-methods.ts";
import { parameterValue } from "./parameters.ts";
import { replaced, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { NONE, type Str, str, type Value } from "./values.ts";

const REFERENCE = /\$\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const FROM_ENVIRONMENT = /^oc\.env:(\w+)(?:, *["']?([^"']*)["']?)?$/;

/** OmegaConf fills in a reference when it is used, and the code may change its target first. So it gives only a default. */
class References {
  #count = 0;

  constructor(
    private readonly root: Value,
    private readonly span: Span,
    private readonly context: RunContext,
  ) {}

  /** `around` are the references that have led to the text. */
  filled(text: Str, around: readonly string[] = []): Str {
    const { span, context } = this;
    if (!text.value.includes("${")) return text;
    return replaced(
      text,
      REFERENCE,
      ([, inner = ""]) => textOf(this.#valueOf(inner, around), span, context),
      span,
      context,
    );
  }

  #valueOf(reference: string, around: readonly string[]): Value {
    const [, variable, given] = FROM_ENVIRONMENT.exec(reference) ?? [];
    const name = variable ?? reference;
    if (++this.#count > LIMITS.configReferences || around.includes(name) || !/^[\w.]+$/.test(name))
      return fresh("…", this.span, this.context, "plain", `/${this.#count}`);
    // A default is part of a parameter's identity, where no password may be.
    const fallback = isPlaceName(name) ? (variable ? given : this.#textAt(name, around)) : undefined;
    return parameterValue({ kind: variable ? "environment" : "variable", name, fallback }, name, this.context);
  }

  #textAt(path: string, around: readonly string[]): string | undefined {
    const step = (from: Value, key: string) =>
      (from.kind === "dict" && lookUpKey(from.entries.get(), str(key))) || NONE;
    const target = path.split(".").reduce(step, this.root);
    return target.kind === "str" ? this.filled(target, [...around, path]).value : undefined;
  }
}

function withAttributes(root: Value | undefined, context: RunContext, references?: References): Value | undefined {
  if (root?.kind !== "dict") return undefined;
  return withEachValue(root, context, (value) => {
    if (value.kind === "dict") return giveAttributes(value);
    return value.kind === "str" && references ? references.filled(value) : value;
  });
}

function omegaConf(root: Value | undefined, span: Span, context: RunContext): Value | undefined {
  return root && withAttributes(root, context, new References(root, span, context));
}

export const configObjectLibrary = (): Record<string, Body> => ({
  "box.Box box.ConfigBox easydict.EasyDict munch.munchify addict.Dict attrdict.AttrDict": (call, context) =>
    withAttributes(valueAt(call, 0), context),
  "omegaconf.OmegaConf.load": (call, context) =>
    omegaConf(loadedValue("YAML", valueAt(call, 0, "file_") ?? NONE, true, call, context), call.span, context),
  "omegaconf.OmegaConf.create": (call, context) => omegaConf(valueAt(call, 0, "obj"), call.span, context),
  "omegaconf.OmegaConf.to_container omegaconf.OmegaConf.to_object": (call) => valueAt(call, 0, "cfg"),
});
