import { type UnusableColumn, unusableLayoutColumns } from "../../storage/refusals.ts";
import { FLAT } from "../../storage/table.ts";
import { layoutText, quoted, targetName } from "../../storage/wording.ts";
import type { Write } from "../../storage/write.ts";
import { textOf } from "../python-edits.ts";
import type { Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf, placed, removeColumn } from "./sites.ts";

export const invalidLayoutColumn: Rule = {
  name: "invalid-layout-column",
  severity: "error",
  docs: {
    what: "A partition, bucket or sort column is given as a `Column` or a number, is given twice, or cannot serve as one.",
    why: `A frame's \`repartition\` and a window's \`partitionBy\` take expressions, but a writer takes only names. To lay a table
out by an expression, add it with \`withColumn\` first. A partition value becomes a folder's name, so it cannot be an array, a
map or a struct. The \`PARTITION\` clause of an insert may name only the table's own partition columns.`,
    wrong: `trips = spark.read.parquet("/data/raw")
trips.write.partitionBy(F.year("started")).parquet("/data/trips")`,
    right: `trips = spark.read.parquet("/data/raw")
trips.withColumn("year", F.year("started")).write.partitionBy("year").parquet("/data/trips")`,
    ignore: "In a test that expects the exception.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      for (const column of unusableLayoutColumns(write))
        yield {
          ...placed(write, column.span),
          message: messageFor(write, column),
          fixes: () => fixesFor(context, column),
        };
    }
  },
};

function messageFor(write: Write, { flaw, role, name, wrongType }: UnusableColumn): string {
  const raises = `Spark raises here: ${quoted(name)}`;
  switch (flaw) {
    case "repeated":
      return `${raises} is a ${role} column twice. Name it once.`;
    case "declared twice":
      return `${raises} is declared both among the columns and, with a type, in \`PARTITIONED BY\`. Declare it once.`;
    case "nested type":
      return `${raises} is an array, a map or a struct, which cannot name a folder. Partition by a plain value taken from it.`;
    case "no type":
      return `${raises} is a null with no type, which cannot name a folder. Cast it.`;
    case "not of the table":
      return `${raises} is not a partition column of ${targetName(write)} (${layoutText(write.existing?.layout ?? FLAT)}). Take it out of \`PARTITION\`, and select it.`;
    case "not a name":
      return wrongType === "Column"
        ? `PySpark raises here: a writer takes each ${role} column by its name, and this is a Column. Give the name, after \`withColumn\` if it is computed.`
        : `PySpark raises here: a writer takes each ${role} column by its name, and this is an ${wrongType}. To choose the number of files, use \`repartition\`.`;
  }
}

function fixesFor(context: RuleContext, column: UnusableColumn): Fix[] {
  const { flaw, span } = column;
  if (flaw === "repeated") return fixOf("Name the column once", "safe", [removeColumn(context, column)]);
  const literal = span && /^(?:(?:\w+\.)?col\(|\w+\[)((["'])\w+\2)[)\]]$/.exec(textOf(context, span))?.[1];
  return span && literal ? fixOf("Give the column's name", "safe", [{ span, text: literal }]) : [];
}
