// A small picture of the folders and files that a write makes, with the names that Spark gives them.

import { upper } from "../../base/bounds.ts";
import { display } from "../../base/symbolic.ts";
import type { Settings } from "../../catalyst/settings.ts";
import { isIntegral } from "../../catalyst/types.ts";
import { isAtLeast } from "../../catalyst/versions.ts";
import { findNamed, type Scalar, type Table } from "../catalog/table.ts";
import type { Write } from "../catalog/write.ts";
import { estimateValues } from "./estimate.ts";
import type { FilePrediction } from "./files.ts";
import { columnNamed } from "./lineage.ts";
import { listValues } from "./values.ts";

const CODEC_ENDINGS: Readonly<Record<string, string>> = {
  none: "",
  uncompressed: "",
  gzip: ".gz",
  bzip2: ".bz2",
  lz4: ".lz4",
  deflate: ".deflate",
};

function codecOf(format: string, { options }: Write, settings: Settings): string {
  const chosen = options?.get("compression")?.value ?? settings.entry(`spark.sql.${format}.compression.codec`)?.value;
  if (chosen !== undefined) return display(chosen).toLowerCase();
  if (format === "orc") return isAtLeast(settings.version, "4.0") ? "zstd" : "snappy";
  return format === "parquet" || format === "avro" ? "snappy" : "none";
}

/** What follows `c000` in a file's name. */
function fileEnding(write: Write, table: Table): string {
  const format = table.format === "delta" ? "parquet" : table.format === "hive" ? (table.storedAs ?? "") : table.format;
  if (table.format === "hive" && format !== "parquet" && format !== "orc") return "";
  const codec = codecOf(format, write, write.settings);
  const ending = Object.hasOwn(CODEC_ENDINGS, codec) ? CODEC_ENDINGS[codec] : `.${codec}`;
  if (format === "parquet" || format === "orc" || format === "avro") return `${ending}.${format}`;
  return `.${format === "text" ? "txt" : format}${ending}`;
}

/** A value as it stands in a folder's name. */
function folderValue(value: Scalar): string {
  if (value === null || value === "") return "__HIVE_DEFAULT_PARTITION__";
  const text = String(value);
  if (display(text) !== text) return `<${display(text)}>`;
  return text.replace(
    /["#%'*/:=?\\{[\]^\p{Cc}]/gu,
    (char) => `%${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

interface Node {
  readonly name: string;
  readonly children?: readonly Node[];
}

const MORE: Node = { name: "…" };

function fileNodes(write: Write, table: Table, files: FilePrediction): Node[] {
  const ending = fileEnding(write, table);
  const padded = (number: number) => String(number).padStart(5, "0");
  const partitioned = Boolean(table.layout?.partitionColumns.length);
  const { buckets, copies } = files;
  const name = (task: number, bucket: number) =>
    `part-${padded(task)}-<uuid>${buckets !== undefined ? `_${padded(bucket)}.` : partitioned ? "." : "-"}c000${ending}`;
  const perFolder = Math.min(
    upper(files.count),
    upper(copies) * (typeof buckets === "string" ? Infinity : (buckets ?? 1)),
  );
  const second =
    buckets === undefined || buckets === 1 ? name(1, 0) : name(copies.high === 1 && upper(files.tasks) > 1 ? 1 : 0, 1);
  return [{ name: name(0, 0) }, ...(perFolder > 1 ? [{ name: second }] : []), ...(perFolder > 2 ? [MORE] : [])];
}

function folderNodes(write: Write, columns: readonly string[], leaves: readonly Node[]): readonly Node[] {
  const [name, ...deeper] = columns;
  const [input] = write.command?.children ?? [];
  if (name === undefined || !input) return leaves;
  const fixed = findNamed(write.partitionSpec ?? [], name)?.value;
  const column = columnNamed(input, name);
  const values = column && estimateValues(input, column);
  const listed = fixed !== undefined ? [fixed] : column && values && listValues(values, isIntegral(column.type));
  const [first, second] = listed?.map(folderValue) ?? [];
  const folder = (value: string) => `${display(name)}=${value}/`;
  const count = listed?.length ?? upper(values?.distinct);
  return [
    { name: folder(first ?? "<value>"), children: folderNodes(write, deeper, leaves) },
    ...(second === undefined ? [] : [{ name: folder(second) }]),
    ...(count > (second === undefined ? 1 : 2) ? [MORE] : []),
  ];
}

function linesOf(nodes: readonly Node[]): string[] {
  return nodes.flatMap(({ name, children = [] }, index) => {
    const last = index === nodes.length - 1;
    return [`${last ? "└─" : "├─"} ${name}`, ...linesOf(children).map((line) => `${last ? "  " : "│ "} ${line}`)];
  });
}

export function folderTree(write: Write, table: Table, files: FilePrediction): string[] {
  const columns = table.layout?.partitionColumns.map(({ name }) => name) ?? [];
  const marker = table.format === "delta" ? "_delta_log/" : write.api === "stream" ? "_spark_metadata/" : undefined;
  const nodes = [...(marker ? [{ name: marker }] : []), ...folderNodes(write, columns, fileNodes(write, table, files))];
  return [`${display(table.location ?? table.name)}/`, ...linesOf(nodes)];
}
