// `json`, `yaml` and `tomllib`.
import { LIMITS } from "../base/limits.ts";
import { Outside } from "../base/outside.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { ConfigFormat } from "../syntax/config-files.ts";
import type { Body } from "./builtins.ts";
import { type Call, callWith, valueAt } from "./call.ts";
import { type ConfigTree, configTree } from "./config-trees.ts";
import { lookUpKey } from "./container-methods.ts";
import { dictOf, listOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { callValue } from "./members.ts";
import { contentOf, FileText, readFile } from "./open-files.ts";
import { parameterValue } from "./parameters.ts";
import { replaced, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { type Dict, NONE, PyObject, type Str, str, stringOf, type Value } from "./values.ts";

/** With the file of each. */
const fromFiles = new WeakMap<Dict, string>();

export function isFromFile(value: unknown): boolean {
  return fromFiles.has(value as Dict);
}

/** `config[env]`: the part of a file that a parameter's default picks. */
export function pickedByDefault(dict: Dict, key: Value, context: RunContext): Value | undefined {
  if (!fromFiles.has(dict)) return undefined;
  const outside = context.service(Outside);
  const { name, guesses } = outside.resolve(stringOf(key) ?? "");
  const found = guesses.length > 0 ? lookUpKey(dict.entries.get(), str(name)) : undefined;
  if (found) outside.pick(guesses);
  return found ?? undefined;
}

/** Each load makes containers of its own, since the code may change them. */
function valueOf(tree: ConfigTree, file: string | undefined, context: RunContext): Value {
  if ("kind" in tree) return tree;
  if ("items" in tree)
    return listOf(
      tree.items.map((item) => valueOf(item, file, context)),
      context,
    );
  const entries =
    tree.flat ??
    withEntries(
      NO_ENTRIES,
      tree.pairs.map(([key, item]) => [key, valueOf(item, file, context)]),
    );
  const dict = dictOf(entries, context);
  if (file) fromFiles.set(dict, file);
  return dict;
}

/** A text in one of the formats, as Python's values. */
export function parsedValue(
  format: ConfigFormat,
  content: Str | FileText,
  span: Span,
  context: RunContext,
): Value | undefined {
  const tree = configTree(format, content, span, context);
  return tree && valueOf(tree, content instanceof FileText ? content.file : undefined, context);
}

/** A copy in which `change` has had every value, innermost first. Past the limits, values are shared. */
export function withEachValue(root: Value, context: RunContext, change: (value: Value) => Value): Value {
  let left: number = LIMITS.configValues;
  const copy = (value: Value, depth: number): Value => {
    if (--left < 0 || depth > LIMITS.nesting) return value;
    if (value.kind === "list" && !value.items.get().rest)
      return change(
        listOf(
          value.items.get().values.map((item) => copy(item, depth + 1)),
          context,
        ),
      );
    if (value.kind !== "dict") return change(value);
    const { pairs, open } = value.entries.get();
    const copied = Array.from(pairs.values(), ([key, item]) => [key, copy(item, depth + 1)] as const);
    const [dict, file] = [dictOf(withEntries(NO_ENTRIES, copied, open), context), fromFiles.get(value)];
    if (file) fromFiles.set(dict, file);
    return change(dict);
  };
  return copy(root, 0);
}

/** From a text or an open file or, where the library takes one, from a path. */
export function loadedValue(
  format: ConfigFormat,
  given: Value,
  takesPath: boolean,
  { span }: Call,
  context: RunContext,
): Value | undefined {
  const isPath = takesPath && (given.kind === "str" || !contentOf(given));
  const content = isPath ? readFile(textOf(given, span, context), span, context) : contentOf(given);
  return content && parsedValue(format, content, span, context);
}

function loader(format: ConfigFormat): Body {
  return (call, context) => {
    const given = valueAt(call, 0, "stream", "fp", "s", "f") ?? NONE;
    // The `toml` package also takes a path.
    const value = valueAt(call, -1, "cls")
      ? undefined
      : loadedValue(format, given, format === "TOML" && call.name === "load", call, context);
    if (!value) return fresh(`${call.name}()`, call.span, context, "foreign");
    const hook = valueAt(call, -1, "object_hook");
    const hooked = (each: Value) =>
      hook && each.kind === "dict" ? callValue(hook, callWith(call, [each]), context) : each;
    return hook ? withEachValue(value, context, hooked) : value;
  };
}

/** As JSON, which is YAML too. Nothing if a container's contents are not all known, or are too many. */
function dumped(root: Value): string | undefined {
  let left: number = LIMITS.configValues;
  const plain = (value: Value, depth: number): unknown => {
    if (--left < 0 || depth > LIMITS.nesting) return (left = -1);
    if (value.kind === "none") return null;
    if (value.kind === "unknown" || "value" in value) return stringOf(value) ?? Reflect.get(value, "value");
    if (value.kind === "list" && !value.items.get().rest)
      return value.items.get().values.map((item) => plain(item, depth + 1));
    const pairs =
      value.kind === "dict" && !value.entries.get().open ? [...value.entries.get().pairs.values()] : undefined;
    if (!pairs?.every(([key]) => key.kind === "str")) return (left = -1);
    return Object.fromEntries(pairs.map(([key, item]) => [stringOf(key) ?? "", plain(item, depth + 1)]));
  };
  const data = plain(root, 0);
  return left < 0 ? undefined : JSON.stringify(data);
}

/** Code dumps a file's values to fill in their variables, and loads them again. */
const dump: Body = (call, context) => {
  const data = valueAt(call, 0, "data");
  const file = data?.kind === "dict" && !valueAt(call, 1, "stream") ? fromFiles.get(data) : undefined;
  const text = data && file && dumped(data);
  return text ? new FileText(file, str(text)) : fresh(`${call.name}()`, call.span, context, "foreign");
};

/** `ruamel.yaml.YAML` */
class YamlLoader extends PyObject {
  override method(call: Call, context: RunContext): Value | undefined {
    return call.name === "load"
      ? loader("YAML")(call, context)
      : fresh(`${call.name}()`, call.span, context, "foreign");
  }
}

/** Gives the result of a change to a text the same protection as the text. */
export function rewritten(content: Str | FileText, change: (text: Str) => Str): Str | FileText {
  return content instanceof FileText ? new FileText(content.file, change(content.content)) : change(content);
}

const expandVariables: Body = (call, context) => {
  const content = contentOf(valueAt(call, 0, "path"));
  const value = ([, bare, braced]: RegExpExecArray) => {
    const name = bare ?? braced ?? "";
    return textOf(parameterValue({ kind: "environment", name }, name, context), call.span, context);
  };
  return content && rewritten(content, (text) => replaced(text, /\$(?:(\w+)|\{(\w+)\})/g, value, call.span, context));
};

export const configLibrary = (): Record<string, Body> => ({
  "json.load json.loads orjson.loads ujson.load ujson.loads simplejson.load simplejson.loads": loader("JSON"),
  "yaml.load yaml.safe_load yaml.full_load yaml.unsafe_load": loader("YAML"),
  "tomllib.load tomllib.loads tomli.load tomli.loads toml.load toml.loads tomlkit.load tomlkit.loads tomlkit.parse":
    loader("TOML"),
  "yaml.dump yaml.safe_dump": dump,
  "ruamel.yaml.YAML": () => new YamlLoader(),
  "os.path.expandvars": expandVariables,
});
