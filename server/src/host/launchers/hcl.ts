// Terraform's language: its blocks, and the values of the expressions that need no provider.
import grammarPath from "@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm?path";
import { Language, type Node, Parser } from "web-tree-sitter";
import { isSymbolic } from "../../base/symbolic.ts";
import { loadPythonParser } from "../../syntax/python/parser.ts";
import { FileError } from "../text-files.ts";
import { type Data, entriesOf, isFields, isList, itemsOf, UNKNOWN, wordsOf } from "./data.ts";
import { decoded } from "./json.ts";

export type Expression = Node;

export interface Body {
  readonly attributes: ReadonlyMap<string, Expression>;
  readonly blocks: readonly Block[];
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
}

/** The value of `var.name`, `local.name` or `resource_type.name`. With `file`, the text at a path. */
export type Scope = (root: string, name: string) => Data;

let parser: Promise<Parser> | undefined;

/** What `parse` gives lasts until `use` returns. */
export async function withHclParser<T>(use: (parse: (file: string, text: string) => Body) => T): Promise<T> {
  // Loading Python's grammar starts tree-sitter.
  parser ??= loadPythonParser().then(async () => new Parser().setLanguage(await Language.load(grammarPath)));
  const loaded = await parser;
  const trees: ReturnType<Parser["parse"]>[] = [];
  try {
    return use((file, text) => {
      const tree = loaded.parse(text);
      trees.push(tree);
      if (tree && !tree.rootNode.hasError) return bodyOf(tree.rootNode);
      const line = tree?.rootNode.descendantsOfType("ERROR")[0]?.startPosition.row;
      throw new FileError("unreadable", file, "It is not valid Terraform.", line);
    });
  } finally {
    for (const tree of trees) tree?.delete();
  }
}

function partsOf(node: Node | undefined): Node[] {
  return node?.namedChildren.filter(({ type }) => !/^comment$|_(?:start|end)$|^heredoc_identifier$/.test(type)) ?? [];
}

function bodyOf(owner: Node): Body {
  const attributes = new Map<string, Expression>();
  const blocks: Block[] = [];
  for (const node of partsOf(partsOf(owner).find(({ type }) => type === "body"))) {
    const [name, ...rest] = partsOf(node);
    if (node.type === "attribute" && name && rest[0]) attributes.set(name.text, rest[0]);
    if (node.type !== "block" || !name) continue;
    const labels = rest.filter(({ type }) => type !== "body").map(({ text }) => text.replaceAll('"', ""));
    let body: Body | undefined;
    blocks.push({
      type: name.text,
      labels,
      get body() {
        return (body ??= bodyOf(node));
      },
    });
  }
  return { attributes, blocks };
}

const LONGEST_TEXT = 100_000;

export function evaluate(node: Expression | undefined, scope: Scope): Data {
  if (!node) return undefined;
  const parts = partsOf(node);
  const values = (nodes: readonly Node[]): Data[] => nodes.map((part) => evaluate(part, scope));
  switch (node.type) {
    case "expression":
      return reference(parts, scope);
    case "literal_value":
    case "collection_value":
    case "template_expr":
    case "template_interpolation":
    case "index":
    case "new_index":
      return evaluate(parts[0], scope);
    case "numeric_lit":
    case "bool_lit":
      return node.text;
    case "null_lit":
      return undefined;
    case "string_lit":
    case "quoted_template":
    case "heredoc_template":
      return template(node, parts, scope);
    case "tuple":
      return values(parts);
    case "object":
      return new Map(
        parts.map(partsOf).map(([key, value]) => {
          const name = key && /^[\w-]+$/.test(key.text) ? key.text : wordsOf([evaluate(key, scope)]).join("");
          return [name, evaluate(value, scope)];
        }),
      );
    case "conditional": {
      const [test, yes, no] = values(parts);
      return test === "true" || yes === no ? yes : test === "false" ? no : UNKNOWN;
    }
    case "function_call":
      return call(parts[0]?.text ?? "", values(partsOf(parts[1])), scope);
    default:
      return UNKNOWN;
  }
}

function reference([head, ...steps]: readonly Node[], scope: Scope): Data {
  const keys = steps.map((step) => (step.type === "get_attr" ? step.text.slice(1) : evaluate(step, scope)));
  const start =
    head?.type === "variable_expr" ? scope(head.text, wordsOf(keys.splice(0, 1))[0] ?? "") : evaluate(head, scope);
  return wordsOf(keys).reduce<Data>((from, key) => {
    if (isList(from)) return from[Number(key)] ?? UNKNOWN;
    // A resource with a `count` is taken for its one instance.
    return isFields(from) ? (from.get(key) ?? (key === "0" ? from : UNKNOWN)) : UNKNOWN;
  }, start);
}

/** The grammar leaves white space out of a template's parts, so the text is cut from around what is interpolated. */
function template(node: Node, parts: readonly Node[], scope: Scope): Data {
  const { text, startIndex } = node;
  const isQuoted = text.startsWith('"');
  const literal = (from: number, to: number): string =>
    isQuoted
      ? text.slice(from, to).replace(/\\(.)/g, (_, char: string) => (char === "n" ? "\n" : char))
      : text.slice(from, to);
  const pieces: Data[] = [];
  let from = isQuoted ? 1 : text.indexOf("\n") + 1;
  for (const part of parts.filter(({ type }) => type !== "template_literal")) {
    const start = part.startIndex - startIndex + (part.text.length - part.text.trimStart().length);
    pieces.push(literal(from, start), evaluate(part, scope) ?? UNKNOWN);
    from = part.endIndex - startIndex;
  }
  const filled = [...pieces, literal(from, isQuoted ? -1 : text.lastIndexOf("\n"))].filter((piece) => piece !== "");
  const whole = filled.length === 1 ? filled[0] : wordsOf(filled).join("");
  return typeof whole === "string" && whole.length > LONGEST_TEXT ? UNKNOWN : whole;
}

function call(name: string, args: readonly Data[], scope: Scope): Data {
  const [first, second, third] = args;
  switch (name) {
    case "merge":
      return new Map(
        args.flatMap((map): [string, Data][] => (typeof map === "string" ? [[UNKNOWN, UNKNOWN]] : entriesOf(map))),
      );
    case "concat":
      return args.flatMap(itemsOf);
    case "join":
      return wordsOf(second).join(wordsOf(first)[0]);
    case "lookup":
      return isFields(first) && typeof second === "string" && !isSymbolic(second)
        ? (first.get(second) ?? third)
        : UNKNOWN;
    case "format": {
      const [pattern = "", ...rest] = wordsOf(args);
      return pattern.replace(/%[sdv]/g, () => rest.shift() ?? UNKNOWN);
    }
    case "try":
    case "coalesce":
      // The fallback is what runs unless someone says otherwise.
      return args.find((arg) => arg && arg !== UNKNOWN) ?? UNKNOWN;
    case "file":
    case "templatefile":
      return scope("file", wordsOf(first).join(""));
    case "jsondecode":
      return decoded(first);
    default:
      return /^(?:jsonencode|to(?:set|map|list|string)|trimspace|chomp|abspath)$/.test(name) ? first : UNKNOWN;
  }
}
