// Whether an overwrite replaces more partitions than its frame holds.

import { display } from "../base/symbolic.ts";
import type { Attribute } from "../catalyst/expressions/expression.ts";
import type { LogicalPlan } from "../catalyst/logical/plan.ts";
import { isIntegral } from "../catalyst/types.ts";
import { upper } from "./bounds.ts";
import { estimateValues } from "./estimate.ts";
import { columnNamed } from "./lineage.ts";
import { replacementOf } from "./replacement.ts";
import { type Slice, sliceOf } from "./slice.ts";
import { type ColumnValues, findNamed, type LayoutColumn } from "./table.ts";
import { listValues } from "./values.ts";
import type { Write } from "./write.ts";

/** The partition columns that the write makes, or else those of what it replaces. */
function partitionColumnsOf({ table, existing }: Write): readonly LayoutColumn[] {
  const own = table?.layout?.partitionColumns ?? [];
  return own.length > 0 ? own : (existing?.layout?.partitionColumns ?? []);
}

/** The part of the partitions that the frame holds, if the write deletes all and the frame is known to hold less. */
export function lostPartitions(write: Write): Slice | undefined {
  const [input] = write.command?.children ?? [];
  const overwrites = write.mode === "overwrite" || write.mode === "replace";
  if (!input || !overwrites || write.partlyKnown || replacementOf(write) !== "everything") return undefined;
  if (write.existsForCertain && write.existing?.size?.rows?.high === 0) return undefined;
  const columns = partitionColumnsOf(write);
  for (const { name } of columns) {
    const column = columnNamed(input, name);
    const slice = column && lostOn(write, input, column, columns.length);
    if (slice) return slice;
  }
  return undefined;
}

function lostOn(write: Write, input: LogicalPlan, column: Attribute, depth: number): Slice | undefined {
  const { existing, target, origin } = write;
  const slice = sliceOf(input, column);
  // A target named after the slice holds nothing else.
  if (slice?.values.some((value) => namesValue(target.name, value))) return undefined;
  const values = estimateValues(input, column);
  const partitioned = findNamed(existing?.layout?.partitionColumns ?? [], column.name) !== undefined;
  const before = partitioned ? findNamed(existing?.columns ?? [], column.name)?.values : undefined;
  const had = before && listValues(before, isIntegral(column.type));
  const has = listValues(values, isIntegral(column.type));
  const covers = had && has && had.every((value) => has.includes(value));
  const ownLine = existing?.origin?.span.file === origin.span.file && existing.origin.span.start === origin.span.start;
  if (slice?.varies) return slice;
  if (covers) return undefined;
  if (slice)
    return (partitioned && (!ownLine || write.existsForCertain)) || (slice.single && depth === 1) ? slice : undefined;
  return write.existsForCertain && before && leavesOut(before, values) ? describedBy(column, values) : undefined;
}

function namesValue(target: string, value: string): boolean {
  const at = target.indexOf(value);
  return value !== "" && at >= 0 && !/[a-z\d]/i.test((target[at - 1] ?? "") + (target[at + value.length] ?? ""));
}

/** Whether the old data certainly has a value that the new data lacks. */
function leavesOut(before: ColumnValues, now: ColumnValues): boolean {
  const count = before.distinct?.low ?? 0;
  const apart = (before.max ?? Infinity) < (now.min ?? -Infinity) || (now.max ?? Infinity) < (before.min ?? -Infinity);
  return count > upper(now.distinct) || (count > 0 && apart);
}

function describedBy(column: Attribute, values: ColumnValues): Slice {
  const name = display(column.name);
  const listed = listValues(values, isIntegral(column.type))?.map((value) => display(String(value)));
  const short =
    listed && listed.length <= 4
      ? listed.length === 1
        ? `${name}=${listed.join()}`
        : `${name} in (${listed.join(", ")})`
      : undefined;
  const text =
    short ?? (values.min === undefined ? `some values of ${name}` : `${name} from ${values.min} to ${values.max}`);
  return { text, values: [], single: listed?.length === 1, varies: false, origin: undefined };
}
