// A layout that is proposed for one table, and the files that it makes.

import { formatBytes, formatNumber } from "../../storage/bounds.ts";
import { type Layout, sameLayout, type Table } from "../../storage/table.ts";
import { plural } from "../../storage/wording.ts";
import { combinations, type Subject } from "./subjects.ts";

export interface Proposed {
  readonly subject: Subject;
  readonly partitions: readonly string[];
  readonly buckets?: { readonly key: readonly string[]; readonly count: number };
}

function named(names: readonly string[]): { name: string }[] {
  return names.map((name) => ({ name }));
}

/** What is not proposed stays as it is. */
export function layoutOf({ subject: { table }, partitions, buckets }: Proposed): Layout {
  const present = table.layout?.bucketing;
  const sortColumns = present?.sortColumns ?? [];
  const bucketing = buckets ? { count: buckets.count, columns: named(buckets.key), sortColumns } : present;
  return { ...table.layout, partitionColumns: named(partitions), bucketing };
}

export function changesLayout(proposed: Proposed): boolean {
  return !sameLayout(layoutOf(proposed), proposed.subject.table.layout ?? { partitionColumns: [] });
}

/** The table as config would declare it once it has the layout. */
export function declared(proposed: Proposed, name?: string): Table {
  const { table, bytes } = proposed.subject;
  const renamed = name === undefined ? {} : { kind: "table" as const, name, location: undefined };
  return { ...table, ...renamed, layout: layoutOf(proposed), size: { ...table.size, bytes }, source: "config" };
}

export function folderCount({ subject, partitions }: Proposed): number | undefined {
  return combinations(subject, partitions);
}

/** The size of a file, if each bucket of each folder is one. */
export function fileSize(proposed: Proposed): number | undefined {
  const [folders, count = 1] = [folderCount(proposed), layoutOf(proposed).bucketing?.count];
  return folders && typeof count === "number" ? (proposed.subject.bytes ?? 0) / (folders * count) : undefined;
}

/** "2,920 files of about 140 MB (365 folders × 8 buckets)". */
export function filesText(proposed: Proposed): string {
  const [folders, size, count] = [folderCount(proposed), fileSize(proposed), layoutOf(proposed).bucketing?.count];
  const perFolder = typeof count === "number" ? count : 1;
  if (folders === undefined || size === undefined) return `${plural(perFolder, "file")} in each folder`;
  const factors = folders > 1 && perFolder > 1 ? ` (${formatNumber(folders)} folders × ${perFolder} buckets)` : "";
  return `${plural(folders * perFolder, "file")} of about ${formatBytes(size)}${factors}`;
}
