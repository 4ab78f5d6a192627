// The resources of a Terraform configuration, with its variables, locals and local modules filled in.
import { posix } from "node:path";
import { groupBy, remember } from "../../base/collections.ts";
import { parentOf } from "../paths.ts";
import { CALLEE, type Data, entriesOf, type Fields, isFields, isList, itemsOf, UNKNOWN } from "./data.ts";
import { type Block, type Body, evaluate, type Expression, type Scope } from "./hcl.ts";
import type { ReadFile } from "./shell.ts";

const DEEPEST_MODULE = 6;

export interface Files {
  readonly names: readonly string[];
  text(file: string): string;
  readonly read: ReadFile;
  isForSpark(file: string): boolean;
  /** Empty for a file that does not parse. */
  body(file: string): Body;
}

/** Parses only the files that define a resource for Spark, lead to one, or give a value that one needs. */
export function terraformResources(files: Files): Data {
  const folders = groupBy(files.names, parentOf);
  const calledFrom = (file: string): string[] =>
    Array.from(files.text(file).matchAll(/\bsource\s*=\s*"(\.[^"]*)"/g), ([, path = ""]) =>
      posix.resolve(parentOf(file), path),
    );
  const calls = new Map(files.names.map((file) => [file, calledFrom(file)]));
  const wanted = new Set(files.names.filter((file) => files.isForSpark(file)));
  for (const file of wanted)
    for (const [other, called] of calls) if (called.includes(parentOf(file))) wanted.add(other);
  const called = new Set([...calls.values()].flat());

  const instance = (folder: string, inputs: (name: string) => Data, depth: number): Data[] => {
    const own = folders.get(folder) ?? [];
    const scope = moduleScope(own, files, inputs);
    const blocks = own.filter((file) => wanted.has(file)).flatMap((file) => files.body(file).blocks);
    return blocks.flatMap(({ type, labels: [label = ""], body }) => {
      const source = type === "module" ? evaluate(body.attributes.get("source"), scope) : undefined;
      if (typeof source === "string" && source.startsWith(".")) {
        const path = posix.resolve(folder, source);
        if (depth >= DEEPEST_MODULE || !folders.get(path)?.some((file) => wanted.has(file))) return [];
        return repeated(body, scope).flatMap((each) =>
          instance(path, (name) => evaluate(body.attributes.get(name), each), depth + 1),
        );
      }
      if (type !== "module" && !(type === "resource" && /glue_job|emr|databricks|dataproc|sfn/.test(label))) return [];
      return repeated(body, scope).map((each) => new Map([[CALLEE, label], ...fieldsOf(body, each)]));
    });
  };
  const roots = new Set([...wanted].map(parentOf).filter((folder) => !called.has(folder)));
  return [...roots].flatMap((folder) => instance(folder, () => undefined, 0));
}

function moduleScope(own: readonly string[], files: Files, inputs: (name: string) => Data): Scope {
  const known = new Map<string, Data>();
  const bodiesWith = (word: string, ending = /\.tf$/): Body[] =>
    own.filter((file) => ending.test(file) && files.text(file).includes(word)).map((file) => files.body(file));
  const block = (type: string, ...labels: string[]): Block | undefined =>
    bodiesWith(`"${labels.at(-1)}"`)
      .flatMap(({ blocks }) => blocks)
      .find((each) => each.type === type && each.labels.join() === labels.join());
  const attribute = (bodies: readonly Body[], name: string): Expression | undefined =>
    bodies.find(({ attributes }) => attributes.has(name))?.attributes.get(name);

  const find = (root: string, name: string): Data => {
    if (root === "var") {
      const assigned = attribute(bodiesWith(name, /(?:\/terraform|\.auto)\.tfvars$/), name);
      return inputs(name) ?? evaluate(assigned ?? block("variable", name)?.body.attributes.get("default"), scope);
    }
    if (root === "file") return files.read(name)?.replace(/\$\{[^}]*\}/g, UNKNOWN);
    if (root === "local") {
      const defining = own.filter((file) => new RegExp(`[\\s{]${name}\\s*=`).test(files.text(file)));
      const blocks = defining.flatMap((file) => (/\blocals\b/.test(files.text(file)) ? files.body(file).blocks : []));
      const locals = blocks.filter(({ type }) => type === "locals").map(({ body }) => body);
      return evaluate(attribute(locals, name), scope);
    }
    const resource = /^(?:databricks_(?:cluster|notebook|workspace_file|dbfs_file)|aws_s3_\w*object)$/.test(root);
    const found = resource ? block("resource", root, name) : undefined;
    if (!found) return undefined;
    const fields = fieldsOf(found.body, scope);
    // A cluster's id stands for the cluster, and an upload's address for the file that it copies.
    const itself = fields.get("source") ?? fields;
    return new Map([...fields, ...["id", "key", "path", "dbfs_path"].map((key) => [key, itself] as const)]);
  };
  const scope: Scope = (root, name) =>
    remember(known, `${root}.${name}`, () => {
      known.set(`${root}.${name}`, UNKNOWN);
      return find(root, name) ?? UNKNOWN;
    });
  return scope;
}

/** One scope for each item of a `for_each`. */
function repeated({ attributes }: Body, scope: Scope, variable = "each"): Scope[] {
  const items = evaluate(attributes.get("for_each"), scope);
  const entries = isList(items) ? items.map((item): [Data, Data] => [item, item]) : entriesOf(items);
  if (!isFields(items) && !isList(items)) return [scope];
  return entries.map(
    ([key, value]) =>
      (root, name) =>
        root === variable ? (name === "key" ? key : value) : scope(root, name),
  );
}

function fieldsOf({ attributes, blocks }: Body, scope: Scope): Fields {
  const fields = new Map<string, Data>();
  for (const [name, value] of attributes)
    if (!/^(?:for_each|count|tags|depends_on)$/.test(name)) fields.set(name, evaluate(value, scope));
  for (const { type, labels, body } of blocks) {
    const name = type === "dynamic" ? (labels[0] ?? "") : type;
    const content = type === "dynamic" ? (body.blocks[0]?.body ?? body) : body;
    const made = repeated(body, scope, name).map((each) => fieldsOf(content, each));
    fields.set(name, [...itemsOf(fields.get(name)), ...made]);
  }
  return fields;
}
