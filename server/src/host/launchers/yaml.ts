import { Pair, parseAllDocuments, type Tags, YAMLMap } from "yaml";
import { FileError } from "../text-files.ts";
import { type Data, withoutTemplates } from "./data.ts";

/** CloudFormation's short forms, read as the long ones. */
const TAGS: Tags = ["Ref", "Sub", "GetAtt", "ImportValue", "Join", "If", "Select", "FindInMap"].flatMap(
  (name): Tags => {
    const [tag, key] = [`!${name}`, name === "Ref" ? name : `Fn::${name}`];
    const ofList = (items: unknown): YAMLMap => Object.assign(new YAMLMap(), { items: [new Pair(key, items)] });
    return [
      { tag, resolve: (text: string) => new Map([[key, text]]) },
      { tag, collection: "seq", resolve: ofList },
    ];
  },
);

/** A line of a template that only opens or closes a block, or with Helm's `toYaml` gives a mapping. */
const TEMPLATE_LINE = /^[ \t]*(?:\{%.*%\}|\{\{-.*\}\}|\{\{ *(?:if|else|end|range|with)\b.*\}\})[ \t]*$/gm;

/** One item for each document. A template that is YAML only once it is filled in says nothing. */
export function readYaml(file: string, text: string): Data[] {
  const plain = text.replace(TEMPLATE_LINE, (line) =>
    line.includes("toYaml") ? line.replace(/\{.*/, "{{}}: {{}}") : "",
  );
  // CloudFormation takes `!Split [-, x]`, which YAML 1.2 does not.
  const source = withoutTemplates(plain).replace(/(?<=!(?:Split|Join) \[ ?)[-:](?= ?,)/g, '"$&"');
  // With this schema, `4.0` stays as it is written.
  const options = { schema: "failsafe", merge: true, uniqueKeys: false, stringKeys: true, customTags: TAGS };
  return parseAllDocuments(source, { ...options, logLevel: "silent" }).flatMap((document) => {
    const [error] = document.errors;
    // The parser's messages quote the file, which may hold a secret.
    const invalid = new FileError("unreadable", file, "It is not valid YAML.", (error?.linePos?.[0].line ?? 1) - 1);
    if (error && (plain !== text || /\/templates?\//.test(file))) return [];
    if (error) throw invalid;
    try {
      // An alias is shared and never copied, so there is no need to count them.
      return [document.toJS({ mapAsMap: true, maxAliasCount: -1 }) as Data];
    } catch {
      throw invalid;
    }
  });
}
