import { layoutText, targetName } from "../../inspect/table-words.ts";
import { findNamed, type Table } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { layoutColumnsOf, suppliedColumns } from "../../tables/writes/layout-faults.ts";
import { lostPartitions } from "../../tables/writes/lost-partitions.ts";
import { outcomeOf } from "../../tables/writes/outcome.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { definitionNote } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const replaceDropsLayout: Rule = {
  name: "replace-drops-layout",
  severity: "warning",
  docs: {
    what: "A write replaces a partitioned, bucketed or clustered table and names no layout.",
    why: `\`createOrReplace\`, \`CREATE OR REPLACE TABLE\` and an overwriting \`saveAsTable\` make the table anew, with only the layout
that they name. Delta's \`saveAsTable\` does so only with \`overwriteSchema\`. The rows are all there, so nothing shows the
change until filters read the whole table, or a dynamic overwrite replaces all of it.`,
    wrong: `spark.sql("CREATE TABLE IF NOT EXISTS sales (amount INT, day DATE) USING delta PARTITIONED BY (day)")
spark.read.parquet("/data/raw").writeTo("sales").using("delta").createOrReplace()`,
    right: `spark.sql("CREATE TABLE IF NOT EXISTS sales (amount INT, day DATE) USING delta PARTITIONED BY (day)")
spark.read.parquet("/data/raw").writeTo("sales").using("delta").partitionedBy("day").createOrReplace()`,
    ignore: "When the write is there to remove the layout.",
  },
  *check({ facts }) {
    for (const write of facts.writes) {
      const { existing, origin } = write;
      if (!existing?.layout || !dropsLayout(write, existing) || isRefused(write) || lostPartitions(write)) continue;
      yield {
        span: origin.span,
        calls: origin.calls,
        message: `This makes ${targetName(write)} anew and names no layout, so the table loses its own (${layoutText(existing.layout)}). Repeat the layout, or replace only the rows with ${keepingTheTable(write)}.`,
        related: definitionNote(existing, "gets its layout here"),
      };
    }
  },
};

function dropsLayout(write: Write, existing: Table): boolean {
  const columns = layoutColumnsOf(existing.layout);
  if (
    (existing.kind !== "table" && existing.format !== "delta") ||
    columns.length === 0 ||
    layoutColumnsOf(write.layout).length > 0
  )
    return false;
  if (write.partlyKnown || write.like || !outcomeOf(write).anew) return false;
  // Two jobs that each save a frame, or each define a table, under one name need not mean one table. A definition is
  // there for other jobs to fill.
  if (!write.existsForCertain && (existing.writeAttribute || !write.plan)) return false;
  const supplied = suppliedColumns(write);
  return !supplied || columns.every(({ name }) => findNamed(supplied, name));
}

function keepingTheTable({ api, options }: Write): string {
  if (options?.has("overwriteschema")) return "`mergeSchema` in place of `overwriteSchema`";
  if (api === "writeTo") return "`overwrite(F.lit(True))`";
  return api === "createTable" ? "`INSERT OVERWRITE`" : "`insertInto`";
}
