// The table that a write makes, and what it holds afterwards.

import { between, exactly, sum, UNBOUNDED, upper } from "../../base/bounds.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import type { Schema } from "../../catalyst/analyzer/frame.ts";
import { planQuery } from "../../catalyst/query.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import { UNKNOWN } from "../../catalyst/types.ts";
import { withUnknownContents } from "../catalog/catalog.ts";
import {
  findNamed,
  FLAT,
  isFileFormat,
  isSnapshotFormat,
  type Layout,
  type Table,
  type TableColumn,
} from "../catalog/table.ts";
import type { Write, WriteRequest } from "../catalog/write.ts";
import { estimateRows, estimateValues, isAggregated } from "../estimates/estimate.ts";
import { predictFiles } from "../estimates/files.ts";
import { columnNamed } from "../estimates/lineage.ts";
import { derivationOf } from "../estimates/periods.ts";
import { estimateBytes, likelySize } from "../estimates/size.ts";
import { ANY_VALUES, combined, thinned } from "../estimates/values.ts";
import { writtenFormat } from "../formats/formats.ts";
import { KEPT_OPTION } from "./formats/files.ts";
import { HUDI_PARTITIONS } from "./formats/hudi.ts";

type Identity = Pick<Table, "kind" | "name" | "location" | "external">;

/** The target as the statement itself lays it out, with nothing known of its contents. */
export function statedTable(
  request: WriteRequest,
  identity: Identity,
  schema: Schema | undefined,
  settings: Settings,
): Table {
  const format = writtenFormat(request, identity.kind === "table" ? identity.name : undefined, settings);
  const stated = request.like ? request.like.layout : request.partlyKnown ? undefined : statedLayout(request);
  const layout =
    stated &&
    (format.format === "iceberg"
      ? withBucketTransform(stated)
      : format.formatAssumed
        ? stated
        : withBucketSpec(stated));
  const supplied = schema?.fields ?? (request.columns?.length ? request.columns : request.like?.columns) ?? [];
  const columns = supplied.map(({ name, type }) => ({ name, type }));
  const open = schema?.open ?? request.like?.open ?? columns.length === 0;
  const overwriteMode = request.options?.get("partitionoverwritemode")?.value;
  return {
    ...identity,
    ...format,
    storedAs: request.storedAs,
    columns: isSnapshotFormat(format.format) ? columns : partitionsLast(columns, layout, open),
    open,
    layout,
    properties: overwriteMode ? { ...request.properties, [KEPT_OPTION]: overwriteMode } : request.properties,
    source: "code",
    origin: request.origin,
    writeAttribute: request.writeAttribute,
  };
}

/** Hudi takes its partition columns from an option of its own too. */
function statedLayout({ layout = FLAT, options, openOptions, format }: WriteRequest): Layout | undefined {
  if (!/hudi/i.test(format?.value ?? "") || layout.partitionColumns.length > 0) return layout;
  const fields = options?.get(HUDI_PARTITIONS);
  if (fields ? isSymbolic(fields.value) : openOptions) return undefined;
  const names = fields?.value.replace(/:\w+/g, "").match(/[^,\s]+/g) ?? [];
  return { ...layout, partitionColumns: names.map((name) => ({ name, span: fields?.span })) };
}

/** Notes which partition columns are the year, month or day of another column that the rows have. */
export function withDerivations(table: Table, rows: LogicalPlan): Table {
  const { layout } = table;
  if (!layout?.partitionColumns.length) return table;
  const partitionColumns = layout.partitionColumns.map((partition) => {
    const column = columnNamed(rows, partition.name);
    const { source, period } = (column && derivationOf(rows, column)) ?? {};
    return source && period && columnNamed(rows, source.name)?.id === source.id
      ? { ...partition, derived: { from: source.name, period } }
      : partition;
  });
  return { ...table, layout: { ...layout, partitionColumns } };
}

function partitionsLast(columns: readonly TableColumn[], layout: Layout | undefined, open: boolean): TableColumn[] {
  const partitions = layout?.partitionColumns ?? [];
  return [
    ...columns.filter(({ name }) => !findNamed(partitions, name)),
    ...partitions.flatMap(({ name }) => findNamed(columns, name) ?? (open ? { name, type: UNKNOWN } : [])),
  ];
}

/** Iceberg takes `bucketBy` and `CLUSTERED BY` on one column as its `bucket` transform. */
export function withBucketTransform(layout: Layout): Layout {
  const { bucketing, transforms = [], partitionColumns } = layout;
  const [column] = bucketing?.columns ?? [];
  if (!bucketing || !column) return layout;
  const position = partitionColumns.length + transforms.length;
  const bucket = {
    kind: "bucket",
    column,
    argument: bucketing.count,
    argumentSpan: bucketing.countSpan,
    position,
  } as const;
  return { ...layout, bucketing: undefined, transforms: [...transforms, bucket] };
}

/** Spark's own tables take the `bucket` transform as bucketing. */
export function withBucketSpec(layout: Layout): Layout {
  const [bucket, ...others] = layout.transforms ?? [];
  if (bucket?.kind !== "bucket" || bucket.argument === undefined || others.length > 0) return layout;
  const bucketing = {
    count: bucket.argument,
    countSpan: bucket.argumentSpan,
    columns: [bucket.column],
    sortColumns: [],
  };
  return { ...layout, transforms: undefined, bucketing };
}

export function emptyTable(table: Table): Table {
  const columns = table.columns.map(({ name, type }) => ({ name, type, values: { distinct: exactly(0), oneOf: [] } }));
  return { ...table, columns, size: { bytes: 0, rows: exactly(0), files: exactly(0) }, oneFilePerBucket: true };
}

/** The table, holding only the rows of this write. */
export function filledTable(table: Table, write: Write): Table {
  const [input] = write.command?.children ?? [];
  if (!input || !write.command || write.api === "stream") return withUnknownContents(table);
  const columns = table.columns.map(({ name, type }): TableColumn => {
    const source = findNamed(input.output, name);
    const values = source && estimateValues(input, source);
    return values && Object.entries(values).some(isInformative) ? { name, type, values } : { name, type };
  });
  const rows = estimateRows(input);
  const sorted = Boolean(table.layout?.bucketing?.sortColumns.length);
  const aggregated = isAggregated(input) || undefined;
  const bytes = estimateBytes(input);
  if (rows.high === undefined && bytes === undefined && !sorted)
    return { ...withUnknownContents(table), columns, aggregated };
  const files = predictFiles(write, planQuery(write.command, write.settings, write.caches));
  const measurable =
    (rows.high ?? bytes) !== undefined &&
    (isFileFormat(table.format) || table.format === "delta" || table.format === "iceberg");
  return {
    ...table,
    columns,
    aggregated,
    size: measurable
      ? {
          bytes: files?.bytes ?? bytes,
          fewestBytes: Math.round(likelySize(input, table.format).low),
          rows,
          files: files?.count,
          estimated: true,
        }
      : undefined,
    oneFilePerBucket: files?.onePerBucket && files.folders.high === 1,
  };
}

function isInformative([key, value]: [string, unknown]): boolean {
  return (
    value !== undefined && (key !== "distinct" || (typeof value === "object" && value !== null && "high" in value))
  );
}

/** The rows of `added` on top of those of `table`. With `replacing`, some of the old ones may be gone. */
export function grownTable(table: Table, added: Table, replacing: boolean): Table {
  const [before, more] = [table.size, added.size];
  const { aggregated, oneFilePerBucket } = added;
  if (before?.rows?.high === 0) return { ...table, columns: added.columns, size: more, aggregated, oneFilePerBucket };
  // Each file has the columns that it was written with, and a reader may get those of any, or of all.
  const addsColumns = added.columns.some(({ name }) => !findNamed(table.columns, name));
  if (addsColumns && table.kind === "path" && isFileFormat(table.format) && !table.open)
    return grownTable({ ...table, open: true }, added, replacing);
  if (before?.bytes === undefined || more?.bytes === undefined || !before.rows) return withUnknownContents(table);
  const columns = table.columns.map(({ name, type, values = ANY_VALUES }) => ({
    name,
    type,
    values: combined(replacing ? thinned(values) : values, findNamed(added.columns, name)?.values ?? ANY_VALUES),
  }));
  const kept = (bounds = UNBOUNDED) => (replacing ? between(0, upper(bounds)) : bounds);
  const size = {
    bytes: before.bytes + more.bytes,
    rows: sum(kept(before.rows), more.rows ?? UNBOUNDED),
    files: sum(kept(before.files), more.files ?? UNBOUNDED),
    estimated: true,
  };
  return { ...table, columns, size, aggregated: table.aggregated && aggregated, oneFilePerBucket: false };
}
