// The code that a piece of advice shows.

import type { Span, TextEdit } from "../../base/span.ts";
import { display } from "../../base/symbolic.ts";
import { shortName } from "../../storage/table.ts";
import type { Analysis } from "../analysis.ts";
import { groupBy } from "../collections.ts";
import { statementAt } from "../statements.ts";
import { layoutOf, type Proposed } from "./layout.ts";

/** Each statement that the edits change, as it will be, under a comment that says where it is. */
export function editedStatements({ inputs }: Analysis, edits: readonly TextEdit[]): string {
  const statementOf = ({ span }: TextEdit): Span => {
    const source = inputs.documents.get(span.file)?.source;
    return { ...span, ...(source && statementAt(source, span.start)) };
  };
  const sorted = edits.toSorted((a, b) => a.span.start - b.span.start);
  const statements = groupBy(sorted, (edit) => `${edit.span.file}:${statementOf(edit).start}`);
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
    const comment = `${file.endsWith(".sql") ? "--" : "#"} ${place}:${range.start.line + 1}`;
    return [comment, ...lines.map((line) => line.replace(indent, ""))].join("\n");
  }).join("\n");
}

const literal = (text: string): string => JSON.stringify(display(text));
const literals = (columns: readonly { name: string }[]): string => columns.map(({ name }) => literal(name)).join(", ");

/** A write that gives `frame` the layout. */
export function writerCode(proposed: Proposed, newName: string | undefined): string {
  const { table } = proposed.subject;
  const { partitionColumns, bucketing } = layoutOf(proposed);
  const keys = bucketing ? `${display(bucketing.count)}, ${literals(bucketing.columns)}` : literals(partitionColumns);
  const name = literal(newName ?? shortName(table));
  const links = [
    keys ? `frame.repartition(${keys})` : "frame",
    `write${table.formatAssumed ? "" : `.format(${literal(table.format)})`}`,
    partitionColumns.length > 0 && `partitionBy(${literals(partitionColumns)})`,
    bucketing && `bucketBy(${keys})`,
    bucketing?.sortColumns.length && `sortBy(${literals(bucketing.sortColumns)})`,
    newName !== undefined || table.kind === "table" ? `saveAsTable(${name})` : `save(${name})`,
  ];
  return `(\n    ${links.filter(Boolean).join("\n    .")}\n)`;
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
