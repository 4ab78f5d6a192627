// The yardstick: tree-sitter alone. As a command, it parses every Python file below the current folder.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Language, Parser } from "web-tree-sitter";

await Parser.init();
const grammar = new URL("../../node_modules/tree-sitter-python/tree-sitter-python.wasm", import.meta.url);
const parser = new Parser().setLanguage(await Language.load(fileURLToPath(grammar)));

export function parseTime(text) {
  const start = performance.now();
  const tree = parser.parse(text);
  const time = performance.now() - start;
  tree.delete();
  return time;
}

export function pythonTexts(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name.startsWith(".") ? [] : pythonTexts(path);
    return entry.isFile() && entry.name.endsWith(".py") ? [readFileSync(path, "utf8")] : [];
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) pythonTexts(".").forEach(parseTime);
