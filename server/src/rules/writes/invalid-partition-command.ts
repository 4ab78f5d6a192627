import type { Span } from "../../base/span.ts";
import { display, isSymbolic, sameName } from "../../base/symbolic.ts";
import { quoted, tableName } from "../../inspect/table-words.ts";
import type { Misspelling, PartitionCommand } from "../../session/facts.ts";
import { findNamed, isFileFormat, type LayoutColumn } from "../../tables/catalog/table.ts";
import { definitionNote } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";

const COMMANDS: Record<PartitionCommand["action"], string> = {
  repair: "recover partitions",
  show: "show partitions",
  add: "add a partition",
  drop: "drop a partition",
};

export const invalidPartitionCommand: Rule = {
  name: "invalid-partition-command",
  severity: "error",
  docs: {
    what: "`MSCK REPAIR`, `SHOW PARTITIONS`, `ADD PARTITION` or `DROP PARTITION` is misspelt or does not fit the table.",
    why:
      "These commands manage the catalog's list of partition folders, so Spark refuses them on a temporary view, on a table that is not " +
      "partitioned, and on Delta and Iceberg tables, which keep their own list. `PARTITION (...)` may name only " +
      "partition columns, and `ADD PARTITION` must name all of them.",
    wrong: `spark.sql("CREATE TABLE sales (amount DOUBLE, year INT, month INT) USING parquet PARTITIONED BY (year, month)")
spark.sql("ALTER TABLE sales ADD PARTITION (year = 2025)")`,
    right: `spark.sql("CREATE TABLE sales (amount DOUBLE, year INT, month INT) USING parquet PARTITIONED BY (year, month)")
spark.sql("ALTER TABLE sales ADD PARTITION (year = 2025, month = 1)")`,
    ignore: "When the table in production is laid out differently from its definition in the workspace.",
  },
  *check(context) {
    for (const slip of context.facts.misspellings) yield misspelt(slip, context);
    for (const command of context.facts.partitionCommands) {
      const { table, origin } = command;
      const related = table && definitionNote(table, "is defined here");
      const problem = problemOf(command);
      const severity = command.caught ? "info" : command.certain || table?.source !== "code" ? "error" : "warning";
      if (problem) yield { ...problem, related, calls: origin.calls, severity };
    }
  },
};

function misspelt({ typed, intended, origin: { span, calls } }: Misspelling, context: RuleContext): Finding {
  const text = typed === typed.toLowerCase() ? intended.toLowerCase() : intended;
  return {
    span,
    calls,
    message: `Spark cannot parse this command: \`${display(typed)}\` should be \`${intended}\`.`,
    fixes: () => {
      if (context.source(span.file)?.slice(span.start, span.end) !== typed) return [];
      // The corrected command runs, and may then drop data.
      return [{ title: `Change to ${text}`, kind: "unsafe", edits: [{ span, text }] }];
    },
  };
}

function listed(columns: readonly LayoutColumn[]): string {
  return columns.map(({ name }) => quoted(name)).join(", ");
}

function problemOf({
  action,
  table,
  tableSpan,
  partitions,
}: PartitionCommand): { span: Span; message: string } | undefined {
  const name = table ? tableName(table) : "this";
  const refused = (reason: string) => ({
    span: tableSpan,
    message: `Spark refuses to ${COMMANDS[action]}: ${name} ${reason}`,
  });

  if (!table) return refused("is a temporary view, which has no partitions. Name the table that it reads.");
  if (table.format === "delta" || table.format === "iceberg") {
    // Databricks and recent releases of Delta do list partitions.
    if (table.formatAssumed || (table.format === "delta" && action === "show")) return undefined;
    const instead = {
      repair: "Remove the command.",
      add: "Remove the command: writing rows makes the partition.",
      drop: "Use DELETE FROM with a condition on the partition.",
      show: "Query its `partitions` metadata table instead.",
    }[action];
    return refused(
      `is ${table.format === "delta" ? "a Delta" : "an Iceberg"} table, which tracks its own partitions. ${instead}`,
    );
  }

  const columns = table.layout?.partitionColumns;
  const managed = table.format === "hive" || isFileFormat(table.format);
  if (!managed || columns === undefined || columns.some((column) => isSymbolic(column.name))) return undefined;
  if (columns.length === 0)
    return refused("is not partitioned. Remove the command, or create the table with PARTITIONED BY.");
  for (const { value: named, span } of partitions) {
    if (named.some(({ value }) => isSymbolic(value))) continue;
    const stranger = named.find(({ value }) => !findNamed(columns, value));
    if (stranger) {
      return {
        ...refused(
          `is partitioned by ${listed(columns)}, not by ${quoted(stranger.value)}. Name only its partition columns.`,
        ),
        span: stranger.span,
      };
    }
    const missing = columns.filter((column) => !named.some(({ value }) => sameName(value, column.name)));
    if (action === "add" && missing.length > 0) {
      return { ...refused(`is partitioned by ${listed(columns)}. Give a value for ${listed(missing)} too.`), span };
    }
  }
  return undefined;
}
