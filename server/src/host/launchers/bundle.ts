// A Databricks bundle: `databricks.yml` and the files that it includes, once for each of its targets.
import { posix } from "node:path";
import ignore from "ignore";
import { isWithin, parentOf } from "../paths.ts";
import { at, type Data, entriesOf, isFields, isList, itemsOf, rewritten, textAt, UNKNOWN, wordsOf } from "./data.ts";

const PATH_KEY = /^(?:python_file|notebook_path|path|include)$/;
/** What tells the items of a list apart when a target overrides them. */
const ITEM_KEY = "taskkey jobclusterkey label";
const DEEPEST_REFERENCE = 10;
const LONGEST_TEXT = 10_000;

/** Those of `files` that the bundle's `include` names. */
export function includedFiles(root: string, bundle: Data, files: readonly string[]): string[] {
  const folder = parentOf(root);
  const patterns = wordsOf(at(bundle, "include")).map((pattern) => `/${posix.normalize(pattern)}`);
  const matcher = ignore({ ignorecase: false }).add(patterns);
  return files.filter(
    (file) => file !== root && isWithin(folder, file) && matcher.ignores(posix.relative(folder, file)),
  );
}

/** The resources of each target, with every reference filled in. `parts` has each file's content. */
export function deployedResources(parts: ReadonlyMap<string, Data>): Data[] {
  const bundle = [...parts].map(([file, data]) => withAbsolutePaths(data, parentOf(file))).reduce(merged, undefined);
  const targets = entriesOf(at(bundle, "targets environments"));
  return (targets.length > 0 ? targets : [["default", undefined] as const]).map(([name, target]) => {
    const resources = merged(at(bundle, "resources"), at(target, "resources"));
    const given = [...entriesOf(at(bundle, "variables")), ...entriesOf(at(target, "variables"))];
    const scope = new Map<string, Data>([
      ["var", new Map(given.map(([key, variable]) => [key, valueOf(variable)] as const).filter(([, value]) => value))],
      ["bundle", new Map([...entriesOf(at(bundle, "bundle")), ["target", name]])],
      ["resources", resources],
    ]);
    return resolved(resources, scope);
  });
}

function valueOf(variable: Data): Data {
  const isDeclaration = at(variable, "default description type lookup") !== undefined;
  return isDeclaration ? at(variable, "default") : variable;
}

/** A path is relative to the file that it is written in. */
function withAbsolutePaths(data: Data, folder: string): Data {
  return rewritten(data, (value, key) =>
    typeof value === "string" && PATH_KEY.test(key) && /^[\w.][^:]*$/.test(value) ? posix.join(folder, value) : value,
  );
}

function merged(base: Data, over: Data): Data {
  if (isFields(base) && isFields(over))
    return new Map([...base, ...[...over].map(([key, value]) => [key, merged(base.get(key), value)] as const)]);
  if (!isList(base) || !isList(over)) return over || base;
  const items = new Map<unknown, Data>();
  for (const item of [...base, ...over]) {
    const key = textAt(item, ITEM_KEY) ?? item;
    items.set(key, merged(items.get(key), item));
  }
  return [...items.values()];
}

function resolved(resources: Data, scope: Data): Data {
  const known = new Map<string, Data>();
  const lookUp = (reference: string, depth: number): Data => {
    if (known.has(reference) || depth > DEEPEST_REFERENCE) return known.get(reference) ?? UNKNOWN;
    known.set(reference, UNKNOWN);
    // A cluster's id stands for the cluster.
    const path = reference.replace(/^(resources\.clusters\.[^.]+)\.id$/, "$1").match(/[^.[\]]+/g) ?? [];
    const step = (from: Data, key: string): Data => {
      const owner = typeof from === "string" ? fill(from, depth + 1) : from;
      return isFields(owner) ? owner.get(key) : itemsOf(owner)[Number(key)];
    };
    known.set(reference, fill(path.reduce(step, scope) ?? UNKNOWN, depth + 1));
    return known.get(reference);
  };
  const fill = (data: Data, depth: number): Data =>
    rewritten(data, (value) => {
      if (typeof value !== "string") return value;
      const whole = /^\$\{([^}]*)\}$/.exec(value)?.[1];
      if (whole !== undefined) return lookUp(whole, depth);
      const text = value.replace(/\$\{([^}]*)\}/g, (_, inner: string) => wordsOf([lookUp(inner, depth)]).join(""));
      return text.length > LONGEST_TEXT ? UNKNOWN : text;
    });
  return fill(resources, 0);
}
