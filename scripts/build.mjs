// Bundles the command and the extension: node scripts/build.mjs [--clean] [OUTPUT_FOLDER]
import { build } from "esbuild";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { licenceNotices } from "./licence-notices.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({ options: { clean: { type: "boolean" } }, allowPositionals: true });
const outdir = resolve(positionals[0] ?? join(root, "dist"));

/** A running command may still load the chunks of an earlier build, so they are kept for this long. */
const STALE_AFTER_MS = values.clean ? 0 : 10 * 60_000;
const CHUNK_NAME = /^chunk-.*\.js$/;

/** File name to contents. */
const outputs = new Map([["package.json", '{ "type": "module" }\n']]);

/** Implements `import path from "./file?path"`, as vitest.config.mjs does for the tests. */
const assetPaths = {
  name: "asset-paths",
  setup(bundler) {
    bundler.onResolve({ filter: /\?path$/ }, async ({ path, resolveDir, kind }) => {
      const found = await bundler.resolve(path.replace(/\?path$/, ""), { resolveDir, kind });
      if (found.errors.length > 0) return { errors: found.errors };
      outputs.set(basename(found.path), readFileSync(found.path));
      return { path: basename(found.path), namespace: "asset" };
    });
    bundler.onLoad({ filter: /./, namespace: "asset" }, ({ path }) => ({
      contents: `import { fileURLToPath } from "node:url";
        export default fileURLToPath(new URL(${JSON.stringify(path)}, import.meta.url));`,
    }));
  },
};

const bundles = [
  {
    entryPoints: { cli: "server/src/cli/main.ts" },
    platform: "node",
    format: "esm",
    splitting: true,
    chunkNames: "chunk-[hash]",
    // The bundled CommonJS libraries load Node's own modules with `require`.
    banner: {
      js: 'import { createRequire as $require } from "node:module"; const require = $require(import.meta.url);',
    },
    plugins: [assetPaths],
  },
  {
    entryPoints: { extension: "client/src/extension.ts" },
    platform: "node",
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    external: ["vscode"],
    minify: true,
  },
  { entryPoints: ["client/src/webview/panel.ts", "client/src/webview/panel.css"], platform: "browser", minify: true },
];

const shared = { absWorkingDir: root, outdir, bundle: true, target: "es2023", write: false, metafile: true };
// esbuild has already printed the errors.
const results = await Promise.all(bundles.map((bundle) => build({ ...shared, ...bundle }))).catch(() =>
  process.exit(1),
);

for (const file of results.flatMap((result) => result.outputFiles)) outputs.set(basename(file.path), file.text);
const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
outputs.set("THIRD-PARTY-NOTICES.txt", licenceNotices(root, [...inputs, "node_modules/tree-sitter-python/"]));

const command = outputs.get("cli.js");
outputs.delete("cli.js");
mkdirSync(outdir, { recursive: true });
for (const [name, contents] of outputs) replaceFile(name, contents, 0o644);
// Last, so that it never names a chunk that is not there yet.
replaceFile("cli.js", command.startsWith("#!") ? command : `#!/usr/bin/env node\n${command}`, 0o755);

for (const name of readdirSync(outdir).filter((name) => CHUNK_NAME.test(name) && !outputs.has(name))) {
  const written = statSync(join(outdir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - written >= STALE_AFTER_MS) rmSync(join(outdir, name), { force: true });
}

/** Atomic, so that two builds at once, or a build during a run, never expose half a file. */
function replaceFile(name, contents, mode) {
  const temporary = join(outdir, `.${name}.${process.pid}`);
  writeFileSync(temporary, contents, { mode });
  renameSync(temporary, join(outdir, name));
}
