import { isSymbolic } from "../../base/symbolic.ts";
import { conjuncts, operands } from "../../catalyst/expressions/traversal.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { Attribute } from "../../catalyst/trees/expression.ts";
import { isAboutTime } from "../../inspect/column-names.ts";
import { isColumnIn } from "../../inspect/lineage.ts";
import { namesText } from "../../inspect/plan-words.ts";
import { isPartlyUnseen, partitionSources, targetPruning } from "../../inspect/row-changes.ts";
import { quoted } from "../../inspect/table-words.ts";
import { volumeOf } from "../../inspect/volume.ts";
import type { RowChange } from "../../tables/catalog/commands.ts";
import { comparisonsOf, isConstant, withoutCasts } from "../../tables/estimates/conditions.ts";
import { outputs } from "../../tables/estimates/estimate.ts";
import { columnNamed, definitionOf } from "../../tables/estimates/lineage.ts";
import { type Slice, sliceOf } from "../../tables/estimates/slice.ts";
import { insertAt, textOf } from "../edits/python-edits.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";

export const mergeScansTarget: Rule = {
  name: "merge-scans-target",
  severity: "warning",
  docs: {
    what: "A `MERGE` reads every partition of its target to find its matches.",
    why: `Delta skips a partition only for a part of the condition that is about the target alone, such as \`t.day = '2024-03-01'\`.
\`t.day = s.day\` is not, even when the source holds one day. That is a warning where the code shows which values the source has.

A condition on the key alone is info, with no fix: if a row can move to another partition, a narrower condition would insert it twice.
It is a hint where rows plainly do move, as between the days of their loading, or where nothing shows that a run touches few partitions.
The rule speaks only of a target that is known to be partitioned, and not known to be small.`,
    wrong: `spark.sql("CREATE TABLE IF NOT EXISTS stock (sku BIGINT, units BIGINT, day INT) USING delta PARTITIONED BY (day)")
spark.read.parquet("/data/changes").where("day = 3").createOrReplaceTempView("s")
spark.sql("MERGE INTO stock t USING s ON t.sku = s.sku AND t.day = s.day WHEN MATCHED THEN UPDATE SET *")`,
    right: `spark.sql("CREATE TABLE IF NOT EXISTS stock (sku BIGINT, units BIGINT, day INT) USING delta PARTITIONED BY (day)")
spark.read.parquet("/data/changes").where("day = 3").createOrReplaceTempView("s")
spark.sql("MERGE INTO stock t USING s ON t.day = 3 AND t.sku = s.sku AND t.day = s.day WHEN MATCHED THEN UPDATE SET *")`,
    ignore: "When a match may be in any partition, or the platform prunes files by the source's keys while it runs.",
  },
  *check(context) {
    for (const query of context.facts.queries) {
      const { change } = query;
      if (!change || !mayScanAll(context, change) || targetPruning(change, context.plan(query)).length > 0) continue;
      const finding = describe(context, change, query.settings);
      if (finding) yield { ...at(query.origin), ...finding };
    }
  },
};

/** With it, Databricks may skip files by the keys that the source turns out to have. */
const FILE_PRUNING = "spark.databricks.optimizer.dynamicFilePruning";

/** The columns that change with a row's every version, so that its match may lie in any partition. */
const OF_VERSION = /valid_?(?:from|to)|effective|is_?(?:current|active)|updated|modified|ingest|load/i;

/** Whether a run's rows may lie in any partition, as the column changes with each version or tells nothing of the run. */
function mayMatchAnywhere({ source }: RowChange, name: string): boolean {
  const own = source && columnNamed(source, name);
  const slice = own && sliceOf(source, own);
  const isStamp = own && slice?.varies && isConstant(definitionOf(source, own));
  return isSymbolic(name) || OF_VERSION.test(name) || !!isStamp || (!slice && !isAboutTime(name));
}

function mayScanAll({ thresholds }: RuleContext, change: RowChange): boolean {
  const { verb, target, condition, visitsUnmatched } = change;
  if (verb !== "MERGE" || visitsUnmatched || !condition || partitionSources(change).length === 0) return false;
  // A range of any column lets the files' statistics skip some.
  const hasRange = comparisonsOf(condition).some(
    ({ column, operator }) => operator !== "in" && outputs(target, column),
  );
  return !hasRange && !isPartlyUnseen(change) && volumeOf(target, thresholds) !== "small";
}

/** The partition columns that the condition equates with a value of the source, with what the source holds of that. */
function matchedPartitions(change: RowChange): { column: Attribute; slice: Slice | undefined }[] {
  const { condition, target, source } = change;
  return conjuncts(condition).flatMap((part) => {
    const sides = (operands(part, "=") ?? operands(part, "<=>") ?? []).map(withoutCasts);
    const column = sides.find((side) => side.kind === "attribute" && outputs(target, side));
    if (!isColumnIn(column, partitionSources(change))) return [];
    const other = sides.find((side) => side !== column);
    const own = source && other?.kind === "attribute" && columnNamed(source, other.name);
    return { column, slice: own ? sliceOf(source, own) : undefined };
  });
}

function describe(context: RuleContext, change: RowChange, settings: Settings): Omit<Finding, "span"> | undefined {
  const reads = `This MERGE reads every partition of ${quoted(change.target.source.label)} to find its matches`;
  const matched = matchedPartitions(change);
  const sliced = matched.find(({ slice }) => slice && !slice.upTo);
  const { column, slice } = sliced ?? matched[0] ?? {};
  if (!column)
    return {
      severity: partitionSources(change).every((name) => mayMatchAnywhere(change, name)) ? "hint" : "info",
      message: `${reads}: its condition does not name ${namesText(partitionSources(change))}. If a row never moves to another partition, add the partitions that the source can match, as constants.`,
    };
  // Iceberg, and a merge that only inserts, may still skip partitions while they run.
  if (change.target.source.format === "iceberg" || change.onlyInserts) return undefined;
  const why = `Delta skips none for a comparison of ${quoted(column.name)} with the source`;
  const maySkip = settings.entry(FILE_PRUNING)?.value === "true";
  if (!sliced || !slice)
    return {
      // A table that is partitioned by its whole key is a short list, or has a graver fault.
      severity: maySkip || matched.length === conjuncts(change.condition).length ? "hint" : "info",
      message: `${reads}: ${why}. Add the source's values of that column to the condition, as constants.`,
    };
  return {
    severity: maySkip ? "info" : undefined,
    message: `${reads}, although the source holds only ${slice.text}: ${why}. Put ${slice.single ? "that value" : "those values"} in the condition too, on the target's column.`,
    related: noteAt(slice.origin, "The source is narrowed here"),
    fixes: () => nameThePartition(context, change, column, slice),
  };
}

function nameThePartition(context: RuleContext, change: RowChange, column: Attribute, slice: Slice): Fix[] {
  const { alias, conditionStart: start } = change;
  const [value = ""] = slice.values;
  const isPlain = slice.single && !slice.varies && slice.values.length === 1 && /^[\w:. -]+$/.test(value);
  if (!start || !alias || !isPlain || isSymbolic(alias) || !/^\w+$/.test(alias + column.name)) return [];
  // Only where the condition's own text stands, and not a variable that holds it.
  if (start.end - start.start !== 1) return [];
  const line = textOf(context, { ...start, start: Math.max(0, start.start - 400) }).replace(/^.*\n/s, "");
  const isInSingleQuotes = line.split("'").length % 2 === 0;
  const quote = isInSingleQuotes ? '"' : "'";
  const test = `${alias}.${column.name} = ${/^-?\d+$/.test(value) && column.type.name !== "string" ? value : quote + value + quote}`;
  const edit = insertAt(start.file, start.start, `${test} AND `);
  return fixOf(
    `Add ${quoted(test)}`,
    "unsafe",
    [edit],
    "the condition must then change whenever the source's filter does",
  );
}
