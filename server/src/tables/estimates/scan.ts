import { formatBytes, upper } from "../../base/bounds.ts";
import type { Origin } from "../../base/span.ts";
import { display } from "../../base/symbolic.ts";
import { hasSubqueries, subqueriesOf } from "../../catalyst/logical/make.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { LogicalPlan, Relation } from "../../catalyst/trees/logical.ts";
import type { ScanSource } from "../../catalyst/trees/source.ts";
import { catalogOf, SESSION_CATALOG } from "../catalog/names.ts";
import { findNamed, isSnapshotFormat, type Layout, shortName, type Table } from "../catalog/table.ts";
import { comparisonsOf, filteredValues } from "./conditions.ts";
import { mostExpected } from "./values.ts";

/** A scan that remembers the table behind it. */
export interface TableScan extends ScanSource {
  /** The table as the read sees it. */
  readonly stored: Table;
  /** The folders or globs of a read by path, normalised. */
  readonly paths: readonly string[];
}

export function isTableScan(source: ScanSource): source is TableScan {
  return "stored" in source;
}

export function tableOf(source: ScanSource): Table | undefined {
  return isTableScan(source) ? source.stored : undefined;
}

export function scanOf(table: Table, paths: readonly string[] = [], streaming = false): TableScan {
  const { layout, size } = table;
  // Spark never reads a Hive table by its buckets.
  const bucketing = table.format === "hive" ? undefined : layout?.bucketing;
  const label = paths[0] ?? shortName(table);
  const inSession = catalogOf(table.name) === SESSION_CATALOG;
  return {
    stored: table,
    paths,
    table: table.kind === "path" ? undefined : inSession ? `${SESSION_CATALOG}.${table.name}` : table.name,
    label,
    format: table.format,
    storedAs: table.storedAs,
    partitionColumns: names(layout?.partitionColumns),
    transforms: layout && table.format === "iceberg" ? partitionFields(layout) : undefined,
    bucket: bucketing && {
      count: bucketing.count,
      columns: names(bucketing.columns),
      sortColumns: names(bucketing.sortColumns),
      oneFilePerBucket: table.oneFilePerBucket ?? false,
      span: bucketing.countSpan,
    },
    // Files read by path are never bucketed, whoever wrote them.
    layoutKnown: layout !== undefined || table.kind === "path",
    writersDisagree: table.rivals !== undefined,
    sizeInBytes: size?.bytes,
    shareSelected: (filters) => shareSelected(table, filters),
    analyzed: size?.analyzed || isSnapshotFormat(table.format),
    streaming,
    assumptions: [
      ...(table.formatAssumed ? [`\`${display(label)}\` is assumed to be stored as ${table.format}.`] : []),
      ...(size?.run
        ? [`\`${display(label)}\` has ${formatBytes(size.bytes ?? 0)}, as measured in the run ${size.run}.`]
        : []),
    ],
  };
}

function names(columns: readonly { readonly name: string }[] = []): string[] {
  return columns.map(({ name }) => name);
}

/** All of Iceberg's partition fields in order, a plain column being the `identity` transform. */
function partitionFields({ partitionColumns, transforms = [] }: Layout): NonNullable<ScanSource["transforms"]> {
  const fields: NonNullable<ScanSource["transforms"]>[number][] = partitionColumns.map(({ name }) => ({
    name: "identity",
    column: name,
  }));
  for (const { kind, column, argument, position } of transforms)
    fields.splice(position, 0, { name: kind, column: column.name, argument });
  return fields;
}

/** Takes the partitions to be of one size. */
export function shareSelected(table: Table, filters: readonly Expression[]): number {
  let share = 1;
  for (const filter of filters) {
    const column = comparisonsOf(filter)[0]?.column;
    const values = column && findNamed(table.columns, column.name)?.values;
    const before = upper(values?.distinct);
    if (!column || !values || before === 0 || before === Infinity) continue;
    share *= Math.min(1, mostExpected(filteredValues(values, column, filter)) / before);
  }
  return share;
}

function indirectInputs(node: LogicalPlan): readonly LogicalPlan[] {
  if (node.kind === "local") return [node.from ?? node.reads ?? []].flat();
  if (node.kind === "opaque") return node.alternatives ?? [];
  return hasSubqueries(node) ? subqueriesOf(node) : [];
}

/**
 * The scans that a plan reads, with the first of a scan's copies for them all. `indirect` ones are in a subquery, behind
 * an RDD, or in a branch that may be taken.
 */
export function relationsOf(plan: LogicalPlan, { indirect } = { indirect: true }): Relation[] {
  const found: Relation[] = [];
  const seen = new Set<LogicalPlan>();
  const pending = [plan];
  for (let node = pending.pop(); node; node = pending.pop()) {
    // Going through a row of single inputs twice costs less than remembering each.
    if (node.children.length !== 1 || node.kind === "opaque" || hasSubqueries(node)) {
      if (seen.has(node.copyOf ?? node)) continue;
      seen.add(node.copyOf ?? node);
    }
    if (node.kind === "relation") found.push(node);
    const others = indirect ? indirectInputs(node) : [];
    const inputs = others.length > 0 ? [...node.children, ...others] : node.children;
    for (let i = inputs.length - 1; i >= 0; i--) pending.push(inputs[i]!);
  }
  return found;
}

/** Whether a plan scans what the code reads at that place. */
export function holdsRead(plan: LogicalPlan, { origin }: { readonly origin?: Origin | undefined }): boolean {
  return relationsOf(plan).some((scan) => scan.origin === origin);
}
