import { upper } from "../../base/bounds.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import { nameList } from "../../base/words.ts";
import { wordsOf } from "../../inspect/column-names.ts";
import type { LayoutColumn } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { estimateValues } from "../../tables/estimates/estimate.ts";
import { columnNamed, definitionOf } from "../../tables/estimates/lineage.ts";
import { isInsert } from "../../tables/writes/replacement.ts";
import type { Rule } from "../shared/rule.ts";
import { callsNamed, placed, tooManyFiles } from "../shared/sites.ts";

export const tooManyPartitionColumns: Rule = {
  name: "too-many-partition-columns",
  severity: "warning",
  docs: {
    what: "A write has more than three independent partition columns.",
    why: `Folders multiply: four columns of 30 values make up to 810,000, each with its own files. The parts of one date count once,
since together they make only one folder a day. A tree five or more deep that goes down to the hour is too fine as well.
That, or one column over the limit, is info. Keep the columns that most queries filter on, and sort by the others.`,
    wrong: `events = spark.read.parquet("/data/raw")
events.write.partitionBy("day", "country", "platform", "channel").parquet("/data/events")`,
    right: `events = spark.read.parquet("/data/raw")
events.sortWithinPartitions("day", "country", "platform").write.partitionBy("day", "country").parquet("/data/events")`,
    ignore:
      "When the columns depend on one another, as region, country and city do, or each folder still holds hundreds of megabytes.",
  },
  *check({ facts, thresholds }) {
    const most = thresholds.maxPartitionColumns;
    for (const write of facts.writes) {
      const columns = write.layout?.partitionColumns ?? [];
      if (columns.length <= most || !write.table || isInsert(write)) continue;
      const axes = new Set(columns.flatMap((column) => axisOf(write, column) ?? []));
      // A bare `year` is taken for a part of a date that is named, such as `order_date`.
      if ([...axes].some((axis) => axis !== DATE && axis.startsWith(DATE))) axes.delete(DATE);
      const hourly = axes.size === most && axes.has(TIME) && columns.length > most + 1;
      if (axes.size <= most && !hourly) continue;
      yield {
        ...placed(write, callsNamed(write, "partitionBy", "partitionedBy").at(-1)?.origin.span ?? columns[0]?.span),
        cause: tooManyFiles(write),
        // One column too many does no harm if the columns have few values, which the source seldom tells.
        severity: axes.size <= most + 1 ? "info" : undefined,
        message: `Partitioning by ${columns.length} columns (${nameList(columns)}) makes a folder for every combination of their values, each with its own small files. Keep the ${most} or fewer that queries filter on most, and sort by the others.`,
      };
    }
  },
};

const DATE = "\0date";
const TIME = "\0time";

/** Columns on one axis do not multiply each other's folders. A column with one value is on none. */
function axisOf({ plan }: Write, { name }: LayoutColumn): string | undefined {
  if (isSymbolic(name)) return name;
  const column = plan && columnNamed(plan, name);
  if (plan && column && upper(estimateValues(plan, column).distinct) === 1) return undefined;
  const definition = plan && column && definitionOf(plan, column);
  const words = [...wordsOf(name), definition?.kind === "call" ? definition.name : ""];
  if (words.some((word) => /^(?:hour|hr|hh|minute)$/.test(word))) return TIME;
  const calendar = /^(?:year|yr|yyyy|y|quarter|month|mon|mm|m|week|weekofyear|day|dayofmonth|dd|d|date|dt|ds|to_date)$/;
  if (!words.some((word) => calendar.test(word))) return name;
  const subject = wordsOf(name).filter(
    (word) => !calendar.test(word) && !/^(?:id|key|num|of|p|part|partition)$/.test(word),
  );
  return DATE + (definition?.kind === "call" ? "" : subject.join());
}
