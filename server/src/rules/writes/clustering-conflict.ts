import { isSymbolic } from "../../base/symbolic.ts";
import { nameList } from "../../base/words.ts";
import { quoted, tableName, targetName } from "../../inspect/table-words.ts";
import type { ClusterCommand } from "../../tables/catalog/commands.ts";
import { findNamed } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { clusteringRival } from "../../tables/writes/layout-faults.ts";
import { removeItem, removeLink } from "../edits/python-edits.ts";
import { asCaught } from "../shared/caught.ts";
import { at, definitionNote, fixOf } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";
import { callsNamed } from "../shared/sites.ts";

export const clusteringConflict: Rule = {
  name: "clustering-conflict",
  severity: "error",
  docs: {
    what: "Liquid clustering meets partitions, buckets or `ZORDER BY`, or `ZORDER BY` names a partition column.",
    why: `Liquid clustering takes the place of partitions and of Z-ordering, so a table has one or the other. A plain \`OPTIMIZE\`
clusters it. Z-ordering sorts the rows within each partition, where a partition column has one value. Spark raises in each case.

The finding is a warning when it rests on a table that this job does not make.`,
    wrong: `spark.read.parquet("/data/raw").write.format("delta").partitionBy("day").saveAsTable("trips")
spark.sql("OPTIMIZE trips ZORDER BY (day, rider_id)")`,
    right: `spark.read.parquet("/data/raw").write.format("delta").partitionBy("day").saveAsTable("trips")
spark.sql("OPTIMIZE trips ZORDER BY (rider_id)")`,
    ignore:
      "When the table gets another layout somewhere that ShuffleLens cannot see. Declaring it in the config says so.",
  },
  *check(context) {
    for (const write of context.facts.writes) yield* ofWrite(context, write);
    for (const command of context.facts.clusterCommands) {
      const conflict = ofCommand(context, command);
      if (!conflict) continue;
      const { origin, table, certain, caught } = command;
      const severity = certain || table.source !== "code" ? "error" : "warning";
      const finding = { ...at(origin), severity, related: definitionNote(table), ...conflict } as const;
      yield caught ? asCaught(finding, false) : finding;
    }
  },
};

function* ofWrite(context: RuleContext, write: Write): Iterable<Finding> {
  const rival = clusteringRival(write);
  if (!rival) return;
  const { existing, existsForCertain, origin } = write;
  if (rival === "stored partitions") {
    yield {
      ...at(origin),
      severity: existsForCertain ? "error" : "warning",
      message: `Spark raises here: ${targetName(write)} is partitioned, so an append cannot cluster it. Leave out \`clusterBy\`, or replace the table.`,
      related: existing && definitionNote(existing),
    };
    return;
  }
  const without = (effect: string, ...names: string[]) => {
    const calls = callsNamed(write, ...names);
    const edits = calls.map((call) => removeLink(context, call));
    return fixOf(`Remove ${calls[0]?.name}`, "manual", edits, effect);
  };
  yield {
    ...at(origin),
    message: `Spark raises here: a table cannot have both liquid clustering and ${rival}. Keep one of the two; the clustering can take the columns of both.`,
    fixes: () => [
      ...without("the table is only clustered", "partitionBy", "partitionedBy", "bucketBy", "sortBy"),
      ...without("the table is not clustered", "clusterBy"),
    ],
  };
}

function ofCommand(
  context: RuleContext,
  { method, columns, table }: ClusterCommand,
): Pick<Finding, "message" | "fixes"> | undefined {
  const { partitionColumns = [], clusterColumns = [] } = table.layout ?? {};
  const name = tableName(table);
  if (method === "liquid") {
    const message = `Spark raises here: ${name} is partitioned by ${nameList(partitionColumns)}, and a partitioned table cannot be clustered. Replace it with a table that has \`CLUSTER BY\`, or use \`ZORDER BY\`.`;
    return partitionColumns.length > 0 ? { message } : undefined;
  }
  if (clusterColumns.length > 0)
    return {
      message: `Spark raises here: ${name} has liquid clustering on ${nameList(clusterColumns)}, which rules out Z-ordering. A plain \`OPTIMIZE\` clusters it.`,
    };
  const partition = columns.find((column) => !isSymbolic(column.name) && findNamed(partitionColumns, column.name));
  if (!partition) return undefined;
  const removable =
    columns.length > 1 && columns.every(({ span }) => span?.start !== partition.span?.start || span === partition.span);
  return {
    message: `Spark raises here: ${quoted(partition.name)} is a partition column of ${name}, and Z-ordering takes only data columns. A filter on it skips partitions already, so leave it out.`,
    fixes: () =>
      removable && partition.span
        ? fixOf(
            `Leave out ${quoted(partition.name)}`,
            "unsafe",
            [removeItem(context, partition.span)],
            "the command runs, and rewrites the table's files",
          )
        : [],
  };
}
