import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../server/src", import.meta.url));

/** A folder may import from the folders that it lists, and from nothing else of ours. */
const ENGINE = ["base", "syntax", "catalyst", "storage", "interpreter", "rules"];
const MAY_IMPORT = {
  base: [],
  syntax: ["base"],
  catalyst: ["base"],
  storage: ["base", "catalyst"],
  interpreter: ["base", "syntax", "catalyst", "storage"],
  rules: ["base", "syntax", "catalyst", "storage", "interpreter"],
  analysis: ENGINE,
  io: [...ENGINE, "analysis"],
  lsp: [...ENGINE, "analysis", "io"],
  cli: [...ENGINE, "analysis", "io"],
};

const imports = readdirSync(SOURCE, { recursive: true })
  .map((name) => name.replaceAll("\\", "/"))
  .filter((name) => name.includes("/") && name.endsWith(".ts"))
  .flatMap((file) =>
    [
      ...readFileSync(`${SOURCE}/${file}`, "utf8").matchAll(
        /(?:^(?:import|export|\}).* from |^import |\bimport\()"([^"]+)"/gm,
      ),
    ].map(([, specifier]) => ({ file, specifier, layer: file.split("/")[0] })),
  );

test("every folder has a place in the pipeline", () => {
  expect([...new Set(imports.map(({ layer }) => layer))].filter((layer) => !(layer in MAY_IMPORT))).toEqual([]);
  expect(imports.length).toBeGreaterThan(100);
});

test("imports go one way", () => {
  const backward = imports
    .filter(({ specifier }) => specifier.startsWith(".") && !specifier.endsWith("/package.json"))
    .map(({ file, specifier, layer }) => ({ file, layer, target: posix.join(posix.dirname(file), specifier) }))
    .filter(({ layer, target }) => ![layer, ...MAY_IMPORT[layer]].includes(target.split("/")[0]))
    .map(({ file, target }) => `${file} -> ${target}`);
  expect(backward).toEqual(["cli/main.ts -> lsp/server.ts"]);
});

test("only io, lsp and cli can reach files or processes", () => {
  const engine = imports.filter(({ layer }) => !["io", "lsp", "cli"].includes(layer));
  expect(
    engine.filter(({ specifier }) => specifier.startsWith("node:") && !["node:path", "node:util"].includes(specifier)),
  ).toEqual([]);
});

test("only lsp knows the protocol", () => {
  expect(imports.filter(({ layer, specifier }) => layer !== "lsp" && specifier.startsWith("vscode"))).toEqual([]);
});
