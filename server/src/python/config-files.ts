// `json`, `yaml` and `tomllib`.
import { posix } from "node:path";
import { LIMITS } from "../base/limits.ts";
import { Outside } from "../base/outside.ts";
import type { RunContext } from "../base/run-context.ts";
import { isSecretName } from "../base/secrets.ts";
import type { Span } from "../base/span.ts";
import { literalText } from "../base/symbolic.ts";
import { type ConfigFormat, parseConfig } from "../syntax/config-files.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { lookUpKey } from "./container-methods.ts";
import { dictOf, listOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { asLoaded } from "./loaded-text.ts";
import { contentOf, FileText, readFile, SQL_START, withoutSecrets } from "./open-files.ts";
import { parameterValue } from "./parameters.ts";
import { placedIn } from "./placed-text.ts";
import { Runtime } from "./runtime.ts";
import { replaced, textOf } from "./strings.ts";
import { dependent, fresh } from "./unknowns.ts";
import { bool, type Dict, NONE, PyObject, type Str, str, stringOf, type Value } from "./values.ts";

const fromFiles = new WeakSet<Dict>();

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

/** Whether the name beside a value makes it a secret: `{name: DB_PASSWORD, value: x}`, `["--password", "x"]`. */
const namesSecret = (name: unknown): boolean => typeof name === "string" && isSecretName(name);

/** A text in one of the formats, as Python's values. Those from a file have their secrets made unknown. */
export function parsedValue(
  format: ConfigFormat,
  content: Str | FileText,
  span: Span,
  context: RunContext,
): Value | undefined {
  const file = content instanceof FileText ? content.file : undefined;
  const holes: string[] = [];
  const whole = content instanceof FileText ? content.content : content;
  const text = whole.value;
  const plain = text.replace(/\uFDD0[^\uFDD2]*\uFDD2/g, (hole) => `__hole${holes.push(hole) - 1}__`);
  const parsed = /^\s*__hole\d+__\s*$/.test(plain) ? undefined : parseConfig(format, plain.replace(/^ (?=\S)/, ""));
  if (!parsed && file && holes.length === 0)
    context.unreadFile(posix.relative(context.service(Runtime).project.root, file), format, span);

  const isLoaded = content instanceof FileText || content.loaded !== undefined;
  const withHoles = (node: string): Str =>
    str(literalText(node).replace(/__hole(\d+)__/g, (hole, at) => holes[Number(at)] ?? hole));
  let count = 0;
  const convert = (node: unknown, key: string, isSecret: boolean, depth: number): Value => {
    const hidden = () => dependent(key, `${file ?? fresh(key, span, context).identity}#${count}`, "plain");
    if (++count > LIMITS.configValues || depth > LIMITS.nesting || node === undefined || node instanceof Date)
      return hidden();
    if (node === null) return NONE;
    if (typeof node === "boolean") return bool(node);
    if (typeof node === "number")
      return isSecret ? hidden() : { kind: Number.isInteger(node) ? "int" : "float", value: node };
    if (typeof node === "string") {
      if (isSecret) return hidden();
      const filled = withHoles(node);
      if (!isLoaded) return filled;
      const standIn = hidden();
      return asLoaded(
        withoutSecrets(SQL_START.test(node) ? placedIn(whole, filled) : filled, standIn.identity, span, context),
        standIn,
      );
    }
    if (Array.isArray(node)) {
      const follows = (i: number) =>
        file !== undefined && String(node[i - 1]).startsWith("--") && namesSecret(node[i - 1]);
      return listOf(
        node.map((item, i) => convert(item, key, isSecret || follows(i), depth + 1)),
        context,
      );
    }
    const entries: [unknown, unknown][] = node instanceof Map ? [...node] : Object.entries(node);
    const isPair = entries.some(([name, item]) => /^(?:name|key)$/i.test(String(name)) && namesSecret(item));
    const pairs = entries.map(([name, item]) => {
      const own = typeof name === "string" ? literalText(name) : key;
      // What lies under `credentials` is secret, but not all that describes a table named `tokens`.
      const inherits = isSecret && !NAMES_DATA.test(own);
      const hides = file !== undefined && (inherits || isSecretName(own) || (isPair && /^value$/i.test(own)));
      const ownKey = typeof name === "string" ? withHoles(name) : convert(name, key, false, depth + 1);
      return [ownKey, convert(item, own, hides, depth + 1)] as const;
    });
    const dict = dictOf(withEntries(NO_ENTRIES, pairs), context);
    if (file) fromFiles.add(dict);
    return dict;
  };
  const value = parsed && convert(parsed.data, "value", false, 0);
  if (count <= LIMITS.configValues) return value;
  context.limit("configValues", span);
  return undefined;
}

const NAMES_DATA = /(?:^|_)(?:table|path|location|format|mode|columns?|partitions?|buckets)(?:_|$)/i;

function loader(format: ConfigFormat): Body {
  return (call, context) => {
    const given = valueAt(call, 0, "stream", "fp", "s", "f") ?? NONE;
    // The `toml` package also takes a path.
    const isPath = format === "TOML" && call.name === "load" && (given.kind === "str" || !contentOf(given));
    const content = isPath ? readFile(textOf(given, call.span, context), call.span, context) : contentOf(given);
    const isOwn = valueAt(call, -1, "object_hook", "cls") !== undefined;
    const value = content && !isOwn ? parsedValue(format, content, call.span, context) : undefined;
    return value ?? fresh(`${call.name}()`, call.span, context, "foreign");
  };
}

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
  "json.load json.loads": loader("JSON"),
  "yaml.load yaml.safe_load yaml.full_load yaml.unsafe_load": loader("YAML"),
  "tomllib.load tomllib.loads tomli.load tomli.loads toml.load toml.loads": loader("TOML"),
  "ruamel.yaml.YAML": () => new YamlLoader(),
  "os.path.expandvars": expandVariables,
});
