// What a source file shows of the platform that it is written for.
import type { Platform } from "../../catalyst/platforms.ts";
import { bind } from "../../syntax/python/binder.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import type { Source } from "../../syntax/source.ts";
import { at, type Data, textAt } from "../launchers/data.ts";

export interface Mark {
  readonly platform: Platform;
  /** Continues into the file's name. */
  readonly what: string;
}

/** The names that only one platform gives. The pattern spares most files the scan. dltHub's package is `dlt` too. */
const NAMES: readonly [name: string, use: RegExp, Platform, what?: string][] = [
  ["awsglue", /(?:from|import) awsglue/, "glue"],
  ["dbutils", /\bdbutils\.(?:fs|widgets|secrets|notebook|jobs|library)\b/, "databricks"],
  ["DatabricksSession", /DatabricksSession/, "databricks"],
  ["DBUtils", /^from pyspark\.dbutils import/m, "databricks"],
  ["databricks", /^from databricks\.sdk\.runtime import/m, "databricks", "databricks.sdk.runtime"],
  ["spark", /\.(?:load|save|csv|json|parquet)\(f?["']dbfs:\//, "databricks", "DBFS"],
  ["notebookutils", /notebookutils\.(?:lakehouse|variableLibrary)\b/, "fabric"],
  ["sempy", /(?:from|import) sempy\b/, "fabric"],
  ["spark", /\.format\(["']cloudFiles["']\)/, "databricks", "Auto Loader"],
  ["spark", /onelake\.dfs\.fabric\.microsoft\.com/, "fabric", "OneLake"],
  ["dlt", /\bdlt\.(?:table|view|create_streaming_table|apply_changes)\b|from dlt import .*\btable\b/, "databricks"],
];

export function markOf(source: Source, metadata: Data): Mark | undefined {
  // A notebook may have left the platform that saved it.
  if (source.cells && /\.master\(\s*["']local/.test(source.text)) return undefined;
  const header = /^(?:#|--) (Databricks|Fabric) notebook source/.exec(source.text)?.[1];
  if (/\.SparkJobDefinition\//.test(source.file)) return { platform: "fabric", what: "the job definition" };
  const notebook = header ? (header === "Fabric" ? "fabric" : "databricks") : platformOfNotebook(source, metadata);
  if (notebook) return { platform: notebook, what: "the notebook" };
  if (isSqlFile(source.file) && /^(?:(?!--).)*\b(?:live\s+table|cloud_files\s*\(|read_files\s*\()/im.test(source.text))
    return { platform: "databricks", what: "the SQL of" };
  const [name, , platform, what = name] =
    NAMES.find(([word, use]) => use.test(source.text) && bind(source).mentions(new Set([word]))) ?? [];
  return platform && { platform, what: `${what} in` };
}

/** Fabric and Synapse share a kernel's name and some keys, which therefore prove neither. */
function platformOfNotebook({ file }: Source, metadata: Data): Platform | undefined {
  if (at(metadata, "application/vnd.databricks.v1+notebook")) return "databricks";
  if (file.endsWith(".json") || /Microsoft\.Synapse/i.test(textAt(metadata, "a365computeoptions", "id") ?? ""))
    return "synapse";
  const isFabric =
    at(metadata, "trident") ??
    at(metadata, "microsoft", "languagegroup") ??
    at(metadata, "dependencies", "lakehouse environment");
  if (isFabric || file.includes(".Notebook/") || textAt(metadata, "sparkcompute", "computeid")?.includes("trident"))
    return "fabric";
  return textAt(metadata, "kernelspec", "name") === "glue_pyspark" ? "glue" : undefined;
}

/** A file that gets a session without a platform's help. */
export function startsSession({ text, cells }: Source): boolean {
  return cells ? /\bspark\b/.test(text) : /SparkSession[\s\\]*\.\s*builder|SparkContext\(/.test(text);
}
