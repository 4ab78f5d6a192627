// Which format a table has when the statement does not say.

import { isSymbolic } from "../../base/symbolic.ts";
import type { Settings } from "../../catalyst/settings.ts";
import { catalogOf, SESSION_CATALOG } from "../catalog/names.ts";
import { isFileFormat, type Table } from "../catalog/table.ts";
import type { WriteRequest } from "../catalog/write.ts";

export type Format = Pick<Table, "format" | "formatAssumed" | "formatDefaulted">;

/** A source's short name, also when the code gives its class: `org.apache.spark.sql.parquet`. */
export function namedFormat(source: string, settings: Settings): Format {
  if (isSymbolic(source)) return { ...defaultFormat(settings), formatAssumed: true };
  const name = source.trim().toLowerCase();
  // Databricks has these as names for its JDBC source.
  if (/^(?:postgresql|mysql|mariadb)$/.test(name)) return { format: "jdbc" };
  return { format: /(?:^|\.)(parquet|orc|csv|json|avro|delta|iceberg|hudi|jdbc|xml)(?:\.|$)/.exec(name)?.[1] ?? name };
}

export function defaultFormat(settings: Settings): Format {
  return {
    format: settings.text("sources.default") ?? "parquet",
    formatAssumed: settings.isUnknown("sources.default"),
    formatDefaulted: settings.entry("spark.sql.sources.default") === undefined,
  };
}

/** The format of every table in a catalog other than Spark's own, as far as its settings tell. */
function catalogFormat(name: string, settings: Settings): Format | undefined {
  const catalog = catalogOf(name);
  if (catalog === SESSION_CATALOG) return undefined;
  const key = `spark.sql.catalog.${catalog}`.toLowerCase();
  const implementation = [...settings.entries].find(([candidate]) => candidate.toLowerCase() === key)?.[1].value ?? "";
  const format = /iceberg|delta|jdbc|hudi/i.exec(implementation)?.[0].toLowerCase();
  if (format) return { format };
  const extended = /iceberg/i.test(settings.entry("spark.sql.extensions")?.value ?? "");
  if (extended) return { format: "iceberg", formatAssumed: true };
  // Where Delta is the default, a catalog that no setting defines is the platform's own, such as Unity Catalog.
  const fallback = defaultFormat(settings);
  return fallback.format === "delta" && implementation === ""
    ? undefined
    : { format: fallback.format, formatAssumed: true };
}

/** The format of a table that nothing in sight defines. */
export function unseenFormat(name: string, settings: Settings): Format {
  return catalogFormat(name, settings) ?? { ...defaultFormat(settings), formatAssumed: true };
}

/** The format that a statement gives to a new table (`name`) or folder. */
export function writtenFormat(request: WriteRequest, name: string | undefined, settings: Settings): Format {
  const named = request.format && namedFormat(request.format.value, settings);
  if (name === undefined) return named ?? defaultFormat(settings);
  const ofCatalog = catalogFormat(name, settings);
  // In an Iceberg catalog a file format names only the data files.
  if (named) return isFileFormat(named.format) && ofCatalog?.format === "iceberg" ? ofCatalog : named;
  if (request.like) {
    const { format, formatAssumed, formatDefaulted } = request.like;
    return { format, formatAssumed, formatDefaulted };
  }
  if (ofCatalog && !ofCatalog.formatAssumed) return ofCatalog;
  // Spark's own tables refuse these operations, so the code is meant for a table format.
  const needsSnapshots = request.mode === "replace" || (request.api === "writeTo" && request.mode !== "error");
  if (request.layout?.transforms?.some(({ kind }) => kind !== "bucket"))
    return { format: "iceberg", formatAssumed: true };
  if (request.layout?.clusterColumns?.length) return { format: "delta", formatAssumed: true };
  // Athena makes such tables in the catalog that it shares with Spark.
  if (request.properties?.table_type?.toLowerCase() === "iceberg") return { format: "iceberg" };
  const isForDelta = Object.keys(request.properties ?? {}).some((key) => key.startsWith("delta."));
  if (isForDelta && defaultFormat(settings).formatDefaulted) return { format: "delta" };
  const configured = settings.entry("spark.sql.sources.default") !== undefined;
  const wrapped = /iceberg/i.test(settings.entry(`spark.sql.catalog.${SESSION_CATALOG}`)?.value ?? "");
  if (needsSnapshots && defaultFormat(settings).format === "parquet" && (!configured || ofCatalog || wrapped)) {
    return { format: request.api === "writeTo" ? "iceberg" : "delta", formatAssumed: true };
  }
  if (ofCatalog) return ofCatalog;
  const hive = request.api === "createTable" && !configured && settings.flag("legacy.createHiveTableByDefault");
  return hive ? { format: "hive", formatDefaulted: true } : defaultFormat(settings);
}

const NOT_FILES =
  /^(?:jdbc|kafka|console|memory|noop|rate|socket|foreach|kinesis|eventhubs)$|snowflake|redshift|bigquery|mongo|cassandra|elasticsearch|cosmos|sqldw|sqlserver/;

/** Sources whose `path` or name is not a folder of files. */
export function isService(format: string): boolean {
  return NOT_FILES.test(format);
}
