// Whose SQL a `.sql` file is.
import { groupBy } from "../../base/collections.ts";
import type { OtherSql } from "../../engine/config.ts";
import { parentOf } from "../paths.ts";
import { anyOf } from "../patterns.ts";

export type Dialect = "spark" | "foreign" | "athena";

/** The strings and the quoted names that show a dialect. BigQuery quotes all three parts of a name at once. */
const TELLING = /^'(?:table_type|connector|delta\.[\w.]+)'$|^`[\w-]+\.\w+\.\w+`$/i;
/** Comments other than hints, strings and quoted names. */
const PROSE = /--.*|\/\*(?!\+)[^]*?\*\/|'(?:[^'\\]|\\[^])*'|`[^`\n]*`/gi;

/** What only Spark takes, or Hive before it. */
const SPARK = anyOf(
  "im",
  /\busing\s+(?:parquet|delta|iceberg|hudi|orc|csv|json|avro|hive|org\.apache)\b/,
  /\blateral\s+view\b|\binsert\s+overwrite\s+(?!into\b)|\b(?:distribute|zorder)\s+by\b(?!\s+hash\s*\()|\bleft\s+(?:anti|semi)\s+join\b/,
  /\/\*\+\s*(?:broadcast|repartition|coalesce|rebalance|shuffle_hash)|\bset\s+spark\.|'delta\./,
  /\b(?:streaming|live|cache)\s+table\b|\bcompute\s+statistics\s+(?:noscan|for\s+(?:all\s+)?columns)\b/,
);

const FOREIGN = anyOf(
  "im",
  // PostgreSQL, Redshift, MySQL and SQLite
  /\bcreate\s+(?:or\s+replace\s+)?(?:unique\s+|(?:non)?clustered\s+)*(?:extension|index|sequence|trigger|type|domain|role|user)\s/,
  /\w\s+(?:(?:big|small)serial|jsonb|timestamptz|bytea|uniqueidentifier|datetime2|n?varchar2|nvarchar|auto_?increment)\b\s*(?:[(,)]|not\b|null\b|default\b|primary\b|$)/,
  /\(\s*\w+\s+serial\s*,|\sserial\s+(?:primary|not\s+null|unique)\b|\bon\s+(?:conflict|duplicate\s+key)\b|\bdistinct\s+on\s*\(|\bdouble\s+precision\b/,
  /::\s*(?:text|jsonb?|uuid|regclass|int[248]|float[48]|timestamptz)\b|->>|\bplpgsql\b|\bgenerate_series\s*\(|\bnextval\s*\(/,
  /\bwith(?:out)?\s+time\s+zone\b|\bcharacter\s+varying\b|\bsearch_path\b|^\\\w+|\b(?:diststyle|distkey|sortkey|iam_role)\b/,
  /\)\s*engine\s*=|^\s*(?:pragma|delimiter)\s|^\s*(?:begin(?:\s+transaction)?|commit)\s*;/,
  /\bcreate\s+table\s[^;(]{0,200}(?:\([^;]{0,4000}?)?[(,]\s*(?!select\b)\w+\s+(?:serial|text|uuid|datetime|bit|money|number(?=\s*\()|enum(?=\s*\()|\w+\[\]|\w+\s+unsigned)(?!\w)/,
  /^\s*(?:copy\s+(?!into\b)[\w.]+|do\s+\$\$|insert\s+ignore\b)|\)\s*returning\s|\bpartition\s+by\s+(?:range|list|hash)\s*\(|\bdrop\s+table\s[^;]{0,200}\scascade\b/,
  // T-SQL
  /\bcreate\s+(?:or\s+alter|proc)\s|^\s*exec\s+[\w.]*sp_|\bobject_id\s*\(|\(\s*max\s*\)|\bconvert\s*\(\s*(?:n?varchar|date|int)|\(\s*distribution\s*=/,
  /^go\s*$|\bset\s+(?:nocount|ansi_nulls|quoted_identifier)\b|\b(?:declare|set)\s+@|\bselect\s+(?:distinct\s+)?top\s*\(?\s*\d/,
  /\b(?:from|join|table|into|view|procedure)\s+(?:\w+\.)?(?:\[[\w ]+\]|#\w)|\(\s*nolock\s*\)|\b(?:cross|outer)\s+apply\b|\bopenrowset\b|\bidentity\s*\(\s*\d+\s*,/,
  // Db2
  /\bcreate\s+(?:or\s+replace\s+)?variable\b|\bfetch\s+first\s+\d+\s+rows?\b|\b(?:sysibm|sysproc|syscat)\.|\bwith\s+no\s+data\b|\bdistribute\s+by\s+hash\s*\(/,
  // Athena and Trino
  /\bwith\s*\(\s*(?:format|external_location|table_type|partitioned_by|bucketed_by)\s*=|\bunnest\s*\(|^\s*unload\s*\(|(?<!distinct\s)\b(?:from|join)\s+"\w[\w-]*"/,
  /\b(?:date_parse|approx_distinct|json_extract_scalar|from_iso8601_\w+)\s*\(/,
  // DuckDB, ClickHouse, Flink and Teradata
  /\bread_(?:parquet|csv(?:_auto)?)\s*\(|\bengine\s*=?\s*\w*mergetree|'connector'\s*=|\bmultiset\s+table\b|\bexternal\s+schema\b|\bfrom\s+@/,
  // Snowflake, BigQuery and Oracle
  /\b(?:use|create(?:\s+or\s+replace)?)\s+(?:warehouse|stage|pipe|file\s+format)\b|\blateral\s+flatten\b|\btransient\s+table\b|\b(?:int64|float64)\b|\bsafe_(?:cast|divide)\s*\(|\bfrom\s+dual\b|\b(?:from|join|into|table|view)\s+`/,
);

/** From the words of the code alone. */
export function dialectOf(text: string): Dialect | undefined {
  // A Fabric notebook may be a warehouse's, in T-SQL.
  if (/^-- (?:Databricks|Fabric) notebook source/.test(text))
    return /^-- META +"name": "sqldatawarehouse"/m.test(text) ? "foreign" : "spark";
  const code = text.replace(PROSE, (prose) => (TELLING.test(prose) ? prose : prose.startsWith("`") ? "x" : " "));
  if (SPARK.test(code)) return "spark";
  if (/'table_type'/i.test(code)) return "athena";
  return FOREIGN.test(code) ? "foreign" : undefined;
}

const inPath = (names: string): RegExp => new RegExp(`(?:^|[/_. -])(?:${names.replaceAll(" ", "|")})(?=[/_. -])`, "i");
const SPARK_PATH = inPath("(?:py)?spark(?:sql)? databricks hive delta lakehouse emr glue");
const FOREIGN_PATH = inPath(
  "postgres(?:ql)? psql mysql mssql sqlserver t-?sql sqlite oracle redshift snowflake bigquery athena trino presto duckdb clickhouse db2",
);

/**
 * The files that are not known to be Spark's. One whose code shows nothing goes by its path, then by the other files of
 * its folder. `isPresumed` says whether what is left is Spark's.
 */
export function otherSql(
  dialects: ReadonlyMap<string, Dialect | undefined>,
  root: string,
  isPresumed: (file: string) => boolean,
): Map<string, OtherSql> {
  const other = new Map<string, OtherSql>();
  for (const files of groupBy(dialects.keys(), parentOf).values()) {
    const [only, second] = new Set(files.flatMap((file) => dialects.get(file) ?? []));
    for (const file of files) {
      const path = file.slice(root.length);
      const named = FOREIGN_PATH.test(path) ? "foreign" : SPARK_PATH.test(path) ? "spark" : undefined;
      const dialect = dialects.get(file) ?? named ?? (second ? undefined : only);
      if (dialect && dialect !== "spark") other.set(file, dialect);
      else if (!dialect && !isPresumed(file)) other.set(file, "doubtful");
    }
  }
  return other;
}
