import { finish } from "../base/work.ts";
import { PYSPARK_SIGNS } from "../pyspark/pyspark.ts";
import { ImportGraph } from "../python/import-graph.ts";
import { type ImportHead, importHeadOf } from "../python/import-head.ts";
import { ModulePaths } from "../python/module-paths.ts";
import type { Database, Derived } from "./queries.ts";
import * as reads from "./reads.ts";

export const importHeadQuery: Derived<reads.Round, ImportHead> = {
  name: "importHead",
  *compute(reader, file) {
    const head = importHeadOf(reader.get(reads.document, file)?.source ?? { file, text: "" }, PYSPARK_SIGNS);
    yield;
    return head;
  },
};

/** A run reads only its answers, and so not every module that it imports at some remove. */
export function importGraphOf(database: Database<reads.Round>): ImportGraph {
  const { state } = database;
  const files = {
    root: reads.root.get(state, ""),
    source: (file: string) => reads.importable.get(state, file)?.source,
    importRoots: (name: string) => reads.importRoots.get(state, name),
    foldersWith: (name: string) => reads.foldersWith.get(state, name),
  };
  return new ImportGraph(new ModulePaths(files, PYSPARK_SIGNS.packages), (file) =>
    finish(database.get(importHeadQuery, file)),
  );
}
