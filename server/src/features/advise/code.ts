// The code that a piece of advice shows.

import { groupBy } from "../../base/collections.ts";
import { type Span, spanKey, type TextEdit } from "../../base/span.ts";
import { display } from "../../base/symbolic.ts";
import type { Analysis } from "../../engine/analysis.ts";
import { statementAt } from "../../engine/statements.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import { columnReference, sqlName } from "../../tables/catalog/names.ts";
import { shortName } from "../../tables/catalog/table.ts";
import { gatherArguments, layoutOf, type Proposed } from "./layout.ts";

/** Each statement that the edits change, as it will be, under a comment that says where it is. */
export function editedStatements({ inputs }: Analysis, edits: readonly TextEdit[]): string {
  const statementOf = ({ span, text }: TextEdit): Span => {
    const source = inputs.documents.get(span.file)?.source;
    const statement = source && statementAt(source, span.start);
    // An import that is added stands alone.
    return statement && !text.startsWith("from pyspark") ? { ...span, ...statement } : span;
  };
  const sorted = edits.toSorted((a, b) => a.span.start - b.span.start);
  const statements = groupBy(sorted, (edit) => spanKey(statementOf(edit)));
  return Array.from(statements.values(), (inside) => {
    const { file, start, end } = statementOf(inside[0]);
    const text = inputs.documents.get(file)?.source.text ?? "";
    const edited = inside.reduceRight(
      (code, { span, text: inserted }) => code.slice(0, span.start - start) + inserted + code.slice(span.end - start),
      text.slice(start, end),
    );
    const { cell, range } = inputs.locate({ file, start, end });
    const place = `${file.slice(inputs.config.root.length + 1)}${cell === undefined ? "" : `:cell ${cell + 1}`}`;
    const lines = edited.trimEnd().split(/\r\n?|\n/);
    const indent = new RegExp(`^[ \\t]{0,${range.start.character}}`);
    const comment = `${isSqlFile(file) ? "--" : "#"} ${place}:${range.start.line + 1}`;
    return [comment, ...lines.map((line) => line.replace(indent, ""))].join("\n");
  }).join("\n");
}

const literal = (text: string): string => JSON.stringify(display(text));
const literals = (names: readonly string[]): string => names.map(literal).join(", ");
const namesOf = (columns: readonly { name: string }[] = []): string[] => columns.map(({ name }) => name);

/** Code that makes the table anew with the layout. It has no mode, so that it cannot replace anything. */
export function writerCode(proposed: Proposed, newName: string | undefined): string {
  const { table, writers } = proposed.subject;
  const inSql = table.format === "iceberg" || writers.some(({ write }) => write.api === "createTable");
  return inSql && table.kind === "table" ? createStatement(proposed) : frameWrite(proposed, newName);
}

function frameWrite(proposed: Proposed, newName: string | undefined): string {
  const { partitions, subject } = proposed;
  const { table } = subject;
  const { bucketing } = layoutOf(proposed);
  const gather = gatherArguments(
    proposed,
    (names) => literals(names.map(columnReference)),
    () => "F",
  );
  const name = literal(newName ?? shortName(table));
  const links = [
    gather ? `all_rows.repartition(${gather})` : "all_rows",
    `write.format(${literal(table.format)})`,
    partitions.length > 0 && `partitionBy(${literals(partitions)})`,
    bucketing && `bucketBy(${display(bucketing.count)}, ${literals(namesOf(bucketing.columns))})`,
    bucketing?.sortColumns.length && `sortBy(${literals(namesOf(bucketing.sortColumns))})`,
    newName !== undefined || table.kind === "table" ? `saveAsTable(${name})` : `save(${name})`,
  ];
  return `(\n    ${links.filter(Boolean).join("\n    .")}\n)`;
}

function createStatement(proposed: Proposed): string {
  const { partitions, subject } = proposed;
  const { table } = subject;
  const { bucketing } = layoutOf(proposed);
  const listed = (names: readonly string[]): string => names.map((name) => sqlName(display(name))).join(", ");
  const [count, key] = [display(bucketing?.count ?? ""), listed(namesOf(bucketing?.columns))];
  const iceberg = table.format === "iceberg";
  const fields = [listed(partitions), iceberg && bucketing && `bucket(${count}, ${key})`].filter(Boolean).join(", ");
  const gather = bucketing ? `${count}, ${key}` : fields;
  return [
    `CREATE TABLE ${display(shortName(table))} ${table.format === "hive" ? `STORED AS ${table.storedAs ?? "parquet"}` : `USING ${table.format}`}`,
    fields && `PARTITIONED BY (${fields})`,
    bucketing && !iceberg && `CLUSTERED BY (${key}) INTO ${count} BUCKETS`,
    `AS SELECT ${gather && !iceberg ? `/*+ REPARTITION(${gather}) */ ` : ""}* FROM all_rows`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** What to add to the config, for the user to fill in. */
export function declarationCode({ table }: Proposed["subject"], size: boolean, columns: readonly string[]): string {
  const key = (name: string): string => (/^[\w-]+$/.test(name) ? name : literal(name));
  return [
    `[${table.kind === "table" ? "tables" : "datasets"}.${key(shortName(table))}]`,
    ...(size ? ['size = "... GB"'] : []),
    ...(columns.length > 0 ? [`distinct = { ${columns.map((name) => `${key(name)} = ...`).join(", ")} }`] : []),
  ].join("\n");
}
