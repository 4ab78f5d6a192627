// What the tests of the rules about plans share.
import { expect, test } from "vitest";
import { dedent, fixture } from "../fixture.ts";

export const IMPORTS = "from pyspark.sql import DataFrame, Window\nfrom pyspark.sql import functions as F\n";
export const NO_BROADCAST = 'spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "-1")\n';

/** Two inputs of which nothing is known. */
export const LAKE = 'a, b = spark.read.parquet("/lake/a"), spark.read.parquet("/lake/b")\n';

/** A tutorial's tables: `t` and `r` have 8 buckets on rider_id. */
export const TUTORIAL = `trips = spark.range(0, 400, 1, 1).select(F.col("id").alias("trip_id"), (F.col("id") % 40).alias("rider_id"), (F.col("id") % 3).cast("int").alias("year"))
riders = spark.range(0, 40, 1, 1).select(F.col("id").alias("rider_id"), (F.col("id") % 2).alias("zone"))
trips.write.bucketBy(8, "rider_id").saveAsTable("trips")
riders.write.bucketBy(8, "rider_id").saveAsTable("riders")
t, r = spark.table("trips"), spark.table("riders")
`;

/** Code, the severity of what the rule says about it, and a part of the message. Code alone must get nothing. */
export type Row = readonly [code: string, severity?: "warning" | "info" | "hint" | "error", text?: string];

export function programOf(given: string, code: string) {
  return `${IMPORTS}${given}${code.includes("\n") ? dedent(code) : code}\n`;
}

/** Asserts all that one rule says of a row, on the oldest and the usual version unless others are given. */
async function judge(rule: string, given: string, [code, severity, text]: Row, versions = ["3.5", "4.1"]) {
  for (const version of versions) {
    const project = await fixture({ "job.py": programOf(given, code) }, { version });
    expect(project.problems()).toEqual([]);
    const said = project.diagnostics().filter((found) => found.rule === rule);
    expect(said.map((found) => [version, found.severity, found.message])).toEqual(
      severity ? [[version, severity, expect.stringContaining(text ?? "")]] : [],
    );
  }
}

/** One test for each row, named by its code. */
export function rows(rule: string, given: string, table: readonly Row[], versions?: string[]) {
  for (const row of table)
    test(`${rule} ${row[1] ?? "is quiet"}: ${row[0].trim().replace(/\s*\n\s*/g, "; ")}`, () =>
      judge(rule, given, row, versions));
}
