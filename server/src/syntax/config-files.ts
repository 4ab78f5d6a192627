// YAML, JSON, TOML, INI and `.env` files as plain data. A parser is loaded when the first file of its kind is read.
import { LRUCache } from "lru-cache";
import type * as Toml from "smol-toml";
import type * as Yaml from "yaml";
import { LIMITS } from "../base/limits.ts";

export type ConfigFormat = "YAML" | "JSON" | "TOML" | "INI" | "dotenv";

/** As PyYAML reads it. A value with a tag of the program's own, such as `!ENV`, is `undefined`. */
function parseYaml(text: string): unknown {
  const { isScalar, parseDocument, Scalar, visit } = require("yaml") as typeof Yaml;
  const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "error", prettyErrors: false });
  if (document.errors.length > 0) throw new SyntaxError();
  visit(document, {
    Value(_, node) {
      if (node.tag && !/^tag:yaml\.org,2002:\w+$/.test(node.tag)) return new Scalar(undefined);
      if (!isScalar(node) || node.type !== "PLAIN" || node.tag || typeof node.value !== "string") return undefined;
      if (/^(?:yes|on|no|off)$/i.test(node.value)) node.value = /^(?:yes|on)$/i.test(node.value);
      else if (/^\d{4}-\d\d-\d\d(?:$|[T ]\d)/.test(node.value)) node.value = undefined;
      return undefined;
    },
  });
  return document.toJS({ mapAsMap: true, maxAliasCount: LIMITS.configValues });
}

/** As `configparser` reads it, but for the case of keys and for interpolation. */
function parseIni(text: string): Map<string, Map<string, string>> {
  const sections = new Map<string, Map<string, string>>();
  let section: Map<string, string> | undefined;
  let last = { key: "", indent: Infinity };
  for (const line of text.split(/\r\n?|\n/)) {
    const [content, indent] = [line.trim(), line.search(/\S/)];
    if (/^(?:$|[#;])/.test(content)) continue;
    const [header, delimiter] = [/^\[(.+)\]/.exec(content)?.[1], content.search(/[=:]/)];
    if (section && indent > last.indent) section.set(last.key, `${section.get(last.key)}\n${content}`);
    else if (header) {
      sections.set(header, (section = sections.get(header) ?? new Map<string, string>()));
      last = { key: "", indent: Infinity };
    } else if (section && delimiter > 0) {
      last = { key: content.slice(0, delimiter).trim(), indent };
      section.set(last.key, content.slice(delimiter + 1).trim());
    } else throw new SyntaxError();
  }
  return sections;
}

/** The assignments that fit on a line. */
function parseDotenv(text: string): Map<string, string> {
  const lines = text.matchAll(
    /^[ \t]*(?:export +)?(\w+) *= *(?:"([^"\n]*)"|'([^'\n]*)'|(.*?))(?:[ \t]+#.*)?[ \t\r]*$/gm,
  );
  return new Map(Array.from(lines, ([, key = "", double, single, bare = ""]) => [key, double ?? single ?? bare]));
}

const PARSERS: Record<ConfigFormat, (text: string) => unknown> = {
  YAML: parseYaml,
  JSON: (text) => JSON.parse(text) as unknown,
  TOML: (text) => (require("smol-toml") as typeof Toml).parse(text),
  INI: parseIni,
  dotenv: parseDotenv,
};

const parsed = new LRUCache<string, { data?: unknown }>({
  maxSize: 4 * LIMITS.fileBytes,
  sizeCalculation: (_, key) => key.length,
});

/** The same object for the same text, and nothing if that is not valid. The parser's own message is dropped, since it quotes the text. */
export function parseConfig(format: ConfigFormat, text: string): { data: unknown } | undefined {
  let result = parsed.get(format + text);
  if (!result) {
    try {
      result = { data: PARSERS[format](text) };
    } catch {
      result = {};
    }
    parsed.set(format + text, result);
  }
  return "data" in result ? (result as { data: unknown }) : undefined;
}
