// Reads, writes and the catalog: the PySpark objects, and the operations that SQL shares with them.

export { Catalog } from "./catalog-object.ts";
export { DELTA_TABLE } from "./delta-table.ts";
export { readFiles, readTable } from "./read.ts";
export { Reader } from "./reader.ts";
export { StreamWriter } from "./stream-writer.ts";
export {
  alterTable,
  createDatabase,
  defineView,
  deleteFolder,
  dropDatabase,
  dropTable,
  dropView,
  findTable,
  findView,
  renameTable,
  useNamespace,
} from "./tables.ts";
export { performWrite } from "./write.ts";
export { WriterV2 } from "./writer-v2.ts";
export { WRITE_PARAMETERS, Writer } from "./writer.ts";
