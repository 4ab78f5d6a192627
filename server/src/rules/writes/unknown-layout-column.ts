import { nearestName } from "../../base/nearest.ts";
import { foldName } from "../../base/symbolic.ts";
import { nameList } from "../../base/words.ts";
import { searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Facts } from "../../session/facts.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { tableOf } from "../../tables/estimates/scan.ts";
import { missingLayoutColumns, suppliedColumns } from "../../tables/writes/layout-faults.ts";
import { pythonString, textOf } from "../edits/python-edits.ts";
import { isSpelledOut } from "../edits/writer-edits.ts";
import { fixOf } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";
import { placed } from "../shared/sites.ts";

const COLUMNS_LISTED = 12;

const tablesIn = searchFor((node) => node.kind === "relation" && tableOf(node.source));

/** That job may be a seed script, while the real table is made out of sight. */
function readsOtherJobs({ plan }: Write, { writes }: Facts): boolean {
  return (plan ? tablesIn(plan) : []).some(
    ({ source, open, name }) => source === "code" && !open && !writes.some(({ table }) => table?.name === name),
  );
}

export const unknownLayoutColumn: Rule = {
  name: "unknown-layout-column",
  severity: "error",
  docs: {
    what: "A partition, bucket or sort column is not among the columns written.",
    why: `Spark raises \`AnalysisException\`. The name is misspelt, or an earlier \`select\`, \`drop\` or rename took the column away.
The rule speaks only when every column of the frame is known. If another job's write gives the columns, it is a warning.`,
    wrong: `trips = spark.read.parquet("/data/raw").select("fare", "year")
trips.write.partitionBy("yaer").parquet("/data/trips")`,
    right: `trips = spark.read.parquet("/data/raw").select("fare", "year")
trips.write.partitionBy("year").parquet("/data/trips")`,
    ignore: "In a test that expects the exception.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      for (const column of missingLayoutColumns(write)) {
        if (context.facts.triedColumns.includes(foldName(column.name))) continue;
        const supplied = suppliedColumns(write) ?? [];
        const meant = nearestName(
          column.name,
          supplied.map(({ name }) => name),
        );
        const listed = nameList(supplied.slice(0, COLUMNS_LISTED)) + (supplied.length > COLUMNS_LISTED ? ", ..." : "");
        const { span } = column;
        yield {
          ...placed(write, span),
          severity: readsOtherJobs(write, context.facts) ? "warning" : "error",
          message: `Spark raises here: the ${column.role} column ${quoted(column.name)} is not among the columns (${listed}).${meant ? ` Did you mean ${quoted(meant)}?` : ""}`,
          fixes: () => {
            if (!meant || !span) return [];
            const bare = textOf(context, span) === column.name && /^\w+$/.test(meant) && !write.calls;
            const text = bare ? meant : isSpelledOut(context, column) ? pythonString(context, meant, span) : undefined;
            return fixOf(`Use the column ${meant}`, "unsafe", text === undefined ? [] : [{ span, text }]);
          },
        };
      }
    }
  },
};
