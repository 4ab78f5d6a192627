// A parsed config file with its secrets made unknown. A job may load one file very many times, so this is done once.
import { posix } from "node:path";
import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { isSecretName } from "../base/secrets.ts";
import type { Span } from "../base/span.ts";
import { literalText } from "../base/symbolic.ts";
import { type ConfigFormat, parseConfig } from "../syntax/config-files.ts";
import { NO_ENTRIES, withEntries } from "./containers.ts";
import { asLoaded } from "./loaded-text.ts";
import { FileText, SQL_START, withoutSecrets } from "./open-files.ts";
import { placedIn } from "./placed-text.ts";
import { Runtime } from "./runtime.ts";
import { dependent, fresh } from "./unknowns.ts";
import { bool, type Entries, NONE, type Str, str, type Value } from "./values.ts";

/** Its values are all scalars. */
export type ConfigTree =
  | Value
  | { readonly items: readonly ConfigTree[] }
  | {
      readonly pairs: readonly (readonly [Value, ConfigTree])[];
      /** The same, if it holds no container. */
      readonly flat: Entries | undefined;
    };

/** Whether the name beside a value makes it a secret: `{name: DB_PASSWORD, value: x}`, `["--password", "x"]`. */
const namesSecret = (name: unknown): boolean => typeof name === "string" && isSecretName(name);
const NAMES_DATA = /(?:^|_)(?:table|path|location|format|mode|columns?|partitions?|buckets)(?:_|$)/i;

/** By the parser's result, and then by file. */
const trees = new WeakMap<object, Map<string, ConfigTree | undefined>>();

/** Nothing if the text is not valid, or holds too many values. */
export function configTree(
  format: ConfigFormat,
  content: Str | FileText,
  span: Span,
  context: RunContext,
): ConfigTree | undefined {
  const [file, text] = content instanceof FileText ? [content.file, content.content] : [undefined, content];
  const holes: string[] = [];
  const plain = text.value.replace(/\uFDD0[^\uFDD2]*\uFDD2/g, (hole) => `__hole${holes.push(hole) - 1}__`);
  const parsed = /^\s*__hole\d+__\s*$/.test(plain) ? undefined : parseConfig(format, plain.replace(/^ (?=\S)/, ""));
  const isAsSaved = file !== undefined && holes.length === 0;
  if (!parsed && isAsSaved)
    context.unreadFile(posix.relative(context.service(Runtime).project.root, file), format, span);
  if (!parsed) return undefined;

  const place = file ?? fresh(format, span, context).identity;
  const isLoaded = file !== undefined || text.loaded !== undefined;
  const withHoles = (node: string): Str =>
    str(literalText(node).replace(/__hole(\d+)__/g, (hole, at) => holes[Number(at)] ?? hole));
  let count = 0;
  const scalar = (node: unknown, key: string, isSecret: boolean): Value => {
    if (node === null) return NONE;
    if (typeof node === "boolean") return bool(node);
    if (typeof node === "number" && !isSecret) return { kind: Number.isInteger(node) ? "int" : "float", value: node };
    const standIn = dependent(key, `${place}#${count}`, "plain");
    if (typeof node !== "string" || isSecret) return standIn;
    if (!isLoaded) return withHoles(node);
    const placed = SQL_START.test(node) ? placedIn(text, withHoles(node)) : withHoles(node);
    return asLoaded(withoutSecrets(placed, standIn.identity, span, context), standIn);
  };
  const convert = (node: unknown, key: string, isSecret: boolean, depth: number): ConfigTree => {
    const isTooFar = ++count > LIMITS.configValues || depth > LIMITS.nesting;
    if (isTooFar || typeof node !== "object" || node === null || node instanceof Date)
      return scalar(node, key, isSecret);
    if (Array.isArray(node)) {
      const follows = (i: number) => isLoaded && namesSecret(node[i - 1]) && String(node[i - 1]).startsWith("--");
      return { items: node.map((item, i) => convert(item, key, isSecret || follows(i), depth + 1)) };
    }
    const entries: [unknown, unknown][] = node instanceof Map ? [...node] : Object.entries(node);
    const isPair = entries.some(
      ([name, item]) => typeof name === "string" && /^(?:name|key)$/i.test(name) && namesSecret(item),
    );
    const pairs = entries.map(([name, item]) => {
      const own = typeof name === "string" ? literalText(name) : key;
      // What lies under `credentials` is secret, but not all that describes a table named `tokens`.
      const inherits = isSecret && !NAMES_DATA.test(own);
      const hides = isLoaded && (inherits || isSecretName(own) || (isPair && /^value$/i.test(own)));
      const ownKey =
        typeof name === "string"
          ? withoutSecrets(withHoles(name), `${place}#${count}:`, span, context)
          : scalar(name, key, false);
      return [ownKey, convert(item, own, hides, depth + 1)] as const;
    });
    const isFlat = (pair: readonly [Value, ConfigTree]): pair is readonly [Value, Value] => "kind" in pair[1];
    return { pairs, flat: pairs.every(isFlat) ? withEntries(NO_ENTRIES, pairs) : undefined };
  };
  const converted = () => {
    const tree = convert(parsed.data, "value", false, 0);
    return count > LIMITS.configValues ? undefined : tree;
  };
  const tree = isAsSaved
    ? remember(
        remember(trees, parsed, () => new Map<string, undefined>()),
        file,
        converted,
      )
    : converted();
  if (!tree) context.limit("configValues", span);
  return tree;
}
