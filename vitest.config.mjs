import { defineConfig } from "vitest/config";

/** Implements `import path from "./file?path"`, as scripts/build.mjs does for the bundle. */
const assetPaths = {
  name: "asset-paths",
  enforce: "pre",
  async resolveId(id, importer) {
    if (!id.endsWith("?path")) return null;
    const found = await this.resolve(id.replace(/\?path$/, ""), importer);
    return found && `\0asset:${found.id}.js`;
  },
  load(id) {
    const [, path] = /^\0asset:(.*)\.js$/.exec(id) ?? [];
    return path ? `export default ${JSON.stringify(path)};` : null;
  },
};

const MINUTE = 60_000;

/** Each mode is one npm script. Only the default one runs with nothing but Node. */
const suites = {
  test: { include: ["test/**/*.test.ts"], testTimeout: MINUTE },
  spark: { include: ["test/spark/*.spark.ts"], testTimeout: 20 * MINUTE, fileParallelism: false },
  editor: { include: ["test/editor/*.editor.ts"], testTimeout: 5 * MINUTE, fileParallelism: false },
  install: { include: ["test/install/*.install.ts"], testTimeout: 10 * MINUTE, fileParallelism: false },
};

export default defineConfig(({ mode }) => ({
  plugins: [assetPaths],
  test: { ...suites[mode], hookTimeout: suites[mode].testTimeout },
}));
