import { UNKNOWN } from "../../catalyst/types.ts";
import { withUnknownContents } from "./catalog.ts";
import { splitDataset } from "./names.ts";
import type { Table } from "./table.ts";

/** The dataset that a job writes one partition's folder of, such as `trips/day={day}`. */
export function enclosingDataset(table: Table): Table {
  const { root, below } = splitDataset(table.name);
  if (table.kind !== "path" || below.length === 0) return table;
  const names = below.flatMap((folder) => /^([^\uFDD0=]+)=/.exec(folder)?.[1] ?? []);
  const partitionColumns = [...names.map((name) => ({ name })), ...(table.layout?.partitionColumns ?? [])];
  return withUnknownContents({
    ...table,
    name: root,
    location: root,
    columns: [
      ...table.columns.filter(({ name }) => !names.includes(name)),
      ...names.map((name) => ({ name, type: UNKNOWN })),
    ],
    layout: table.layout && names.length === below.length ? { ...table.layout, partitionColumns } : undefined,
  });
}
