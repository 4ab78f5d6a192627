import grammarPath from "tree-sitter-python/tree-sitter-python.wasm?path";
import { Language, Parser, type Tree } from "web-tree-sitter";
import runtimePath from "web-tree-sitter/web-tree-sitter.wasm?path";
import { Generations } from "../../base/generations.ts";
import type { Line } from "./ast.ts";
import { TooDeep } from "./lower-expression.ts";
import { lowerLine } from "./lower-line.ts";
import { interned } from "./names.ts";
import type { SyntaxNode } from "./syntax-node.ts";

let loading: Promise<void> | undefined;
let parser: Parser | undefined;
let typeNames: readonly string[] = [];

/** Must have finished before any Python is parsed. */
export function loadPythonParser(): Promise<void> {
  return (loading ??= (async () => {
    await Parser.init({ locateFile: () => runtimePath });
    const language = await Language.load(grammarPath);
    typeNames = Array.from(language.types, (type) => interned(type ?? ""));
    parser = new Parser().setLanguage(language);
  })());
}

/** Of parsed code that is kept at hand, twice over. Each takes about 30 bytes. */
export const PARSED_CHARACTERS = 500_000;
/** By their keyword and text. */
const lines = new Generations<string, Line>(PARSED_CHARACTERS, () => new Map());

const BROKEN: Line = { kind: "broken", cause: "syntax" };
const EMPTY: Line = { kind: "simple", statements: [] };

/** Drops the lines that were not used since the last call, as those typed on the way to a statement are not. */
export function forgetUnusedLines(): void {
  lines.age();
}

/** Parses one logical line. A header comes without its colon and block. */
export function parseLine(keyword: string, text: string): Line {
  const key = `${keyword}:${text}`;
  // Slicing the key, not the file, keeps the cache from holding on to every version of the file's text.
  return lines.get(key, key.length, () => parseUncached(keyword, key.slice(keyword.length + 1)));
}

function parseUncached(keyword: string, text: string): Line {
  if (["else", "try", "finally"].includes(keyword) || (keyword === "except" && text.trim() === keyword)) return EMPTY;
  if (!parser) throw new Error("The Python parser is not loaded");
  const prefix = keyword === "case" ? "match _:\n " : "";
  const tree = parser.parse(prefix + standalone(keyword, text.replace(/\r(?!\n)/g, "\n")));
  try {
    if (!tree || tree.rootNode.hasError) return BROKEN;
    return lowerLine(keyword, copyTree(tree, text, prefix.length), text);
  } catch (error) {
    if (error instanceof TooDeep) return { kind: "broken", cause: "nesting" };
    throw error;
  } finally {
    tree?.delete();
  }
}

/** The line as a program that the grammar accepts, with every offset kept. */
function standalone(keyword: string, text: string): string {
  switch (keyword) {
    case "":
      return text;
    case "@":
      return `(${text.slice(1)})`;
    case "if":
    case "elif":
    case "while":
    case "match":
      return `${"(".padEnd(keyword.length)}${text.slice(keyword.length)})`;
    case "except":
      return `with  ${text.slice(keyword.length).replace(/^(\s*)\*/, "$1 ")}:0`;
    case "def":
    case "class":
      // The grammar rejects defaults of type parameters, and we have no use for any of them.
      return `${text.replace(/(?<=^(?:async\s+)?\w+\s+[^\s([]+\s*)\[.*?\](?=\s*(?:\(|$))/s, (list) => " ".repeat(list.length))}:0`;
    default:
      return `${text}:0`;
  }
}

/** Nodes whose children tell us nothing. */
const LEAVES = new Set(["identifier", "string_content", "type", "format_specifier", "dotted_name", "relative_import"]);

const UNUSED = new Set(["comment", "line_continuation"]);
const FORMATTED = /r?[ft]/iy;

function isFormatted(text: string, start: number): boolean {
  FORMATTED.lastIndex = start;
  return FORMATTED.test(text);
}

/** Copies a tree out of WebAssembly memory, with no recursion and as few calls into it as will do. */
function copyTree(tree: Tree, text: string, shift: number): SyntaxNode {
  const cursor = tree.walk();
  const root: SyntaxNode = { type: "module", start: 0, end: 0, children: [] };
  const parents = [root];
  try {
    if (!cursor.gotoFirstChild()) return root;
    for (;;) {
      const type = typeNames[cursor.nodeTypeId] ?? "";
      const stringStart = type === "string" ? cursor.startIndex - shift : undefined;
      const isLeaf = stringStart === undefined ? type.length <= 2 || LEAVES.has(type) : !isFormatted(text, stringStart);
      if (!isLeaf && cursor.gotoFirstChild()) {
        parents.push({ type, start: 0, end: 0, children: [] });
        continue;
      }
      if (!UNUSED.has(type)) {
        const start = stringStart ?? cursor.startIndex - shift;
        const end = type.length === 1 ? start + 1 : cursor.endIndex - shift;
        parents.at(-1)?.children.push({ type, start, end, children: [] });
      }
      while (!cursor.gotoNextSibling()) {
        const node = parents.pop();
        if (!node || node === root) return root;
        cursor.gotoParent();
        node.start = node.children[0]?.start ?? 0;
        node.end = node.children.at(-1)?.end ?? 0;
        parents.at(-1)?.children.push(node);
      }
    }
  } finally {
    cursor.delete();
  }
}
