import { refusalText } from "../../inspect/write-words.ts";
import { outcomeOf } from "../../tables/writes/outcome.ts";
import { definitionNote } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const unsupportedWrite: Rule = {
  name: "unsupported-write",
  severity: "error",
  docs: {
    what: "The table's format refuses this statement, or these options together.",
    why: `Spark's own file tables and Hive tables take neither \`writeTo(...).append()\` and its overwrites nor \`REPLACE\`. Delta
refuses dynamic partition overwrite beside \`replaceWhere\` or \`overwriteSchema\`, an overwrite with other partition columns,
and a write to a table of another format. The finding is a warning when it rests on a table that this job does not
make, and a hint for \`overwriteSchema\` on Databricks, whose Delta may allow that.`,
    wrong: `sales = spark.read.parquet("/data/raw")
sales.write.format("parquet").partitionBy("day").saveAsTable("sales")
sales.writeTo("sales").overwritePartitions()`,
    right: `sales = spark.read.parquet("/data/raw")
sales.write.format("delta").partitionBy("day").saveAsTable("sales")
sales.writeTo("sales").overwritePartitions()`,
    ignore: "When the table is converted somewhere that ShuffleLens cannot see. Declaring it in the config says so.",
  },
  *check({ facts, platform }) {
    for (const write of facts.writes) {
      const { raises } = outcomeOf(write);
      if (!raises) continue;
      const { existing, origin, existsForCertain } = write;
      const { why, remedy } = refusalText(write, raises);
      // Only the options are wholly in sight: a table may have been converted, and the current catalog may be another.
      const ofTable = !raises.startsWith("dynamic");
      // Public jobs on Databricks do this, and its own Delta has not been recorded.
      const mayPass = platform === "databricks" && raises === "dynamic beside overwriteSchema";
      yield {
        span: origin.span,
        calls: origin.calls,
        severity: mayPass ? "hint" : ofTable && !existsForCertain ? "warning" : "error",
        message: `${mayPass ? "Databricks may let this pass, but Apache " : ""}Spark raises here: ${why}. ${remedy}`,
        related: ofTable && existing ? definitionNote(existing) : [],
      };
    }
  },
};
