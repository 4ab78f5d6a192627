// Filters that pick a stretch of a table's partitions, in a form by which the table cannot skip the others.

import { sameName } from "../../base/symbolic.ts";
import { words } from "../../base/words.ts";
import { expressionText } from "../../catalyst/expressions/print.ts";
import { conjuncts, contains, isCall, readsOnly, references } from "../../catalyst/expressions/traversal.ts";
import type { Attribute, Expression } from "../../catalyst/trees/expression.ts";
import type { FilterExec } from "../../catalyst/trees/physical.ts";
import type { ScanSource } from "../../catalyst/trees/source.ts";
import { isColumnIn } from "../../inspect/lineage.ts";
import { keysText } from "../../inspect/plan-words.ts";
import { searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Query } from "../../session/facts.ts";
import { isGlob, splitDataset } from "../../tables/catalog/names.ts";
import type { LayoutColumn } from "../../tables/catalog/table.ts";
import { isConstant, withoutCasts } from "../../tables/estimates/conditions.ts";
import { isTableScan, tableOf } from "../../tables/estimates/scan.ts";
import { at, definitionNote } from "../shared/findings.ts";
import type { Finding, Severity } from "../shared/rule.ts";

const TIME_TRANSFORMS = words("years months days hours");
const COMPARISONS = words("= <=> < <= > >= in inset startswith between");
/** Functions of which one result is one stretch of time. `hour(ts) = 3` is not: it has rows in every day. */
const STRETCHING = words("to_date date year date_trunc trunc to_timestamp unix_timestamp to_unix_timestamp left");

function derivedColumns(source: ScanSource): readonly LayoutColumn[] {
  return tableOf(source)?.layout?.partitionColumns.filter(({ derived }) => derived) ?? [];
}

export function hidesPartitions(source: ScanSource): boolean {
  return !source.streaming && (Boolean(source.transforms?.length) || derivedColumns(source).length > 0);
}

/** The column of which a value is a stretch. */
function stretchOf(value: Expression): Attribute | undefined {
  const inner = withoutCasts(value);
  if (inner.kind === "attribute") return inner;
  if (inner.kind !== "call") return undefined;
  const [varying, ...others] = inner.children.filter((child) => !isConstant(child));
  const [first = ""] = inner.children.flatMap((child) => (child.kind === "literal" ? String(child.value) : []));
  const keepsOrder =
    STRETCHING.has(inner.name) ||
    (/^(?:date_format|from_unixtime)$/.test(inner.name) && /^y+\W?(?:M+\W?(?:d+\W?H*)?)?$/.test(first)) ||
    (inner.name.startsWith("substr") && Number(first) <= 1);
  return varying && others.length === 0 && keepsOrder ? stretchOf(varying) : undefined;
}

/** The one side of a comparison that is not a constant. */
function testedBy(condition: Expression): Expression | undefined {
  if (condition.kind !== "call" || !COMPARISONS.has(condition.name)) return undefined;
  const [tested, ...others] = condition.children.filter((child) => !isConstant(child));
  return others.length === 0 ? tested : undefined;
}

function whyUnused(tested: Expression, source: ScanSource, unwrapsDays: boolean): string | undefined {
  const column = stretchOf(tested);
  // Spark moves a cast to the constant where the column's type allows that, also to one whose value only the run knows.
  const isDayOfTime = unwrapsDays && tested.type.name === "date" && column?.type.name.startsWith("timestamp");
  const mayUnwrap =
    (column?.type.name === "unknown" || isDayOfTime === true) &&
    (isCall(tested, "to_date") ? tested.children[0] : withoutCasts(tested)) === column;
  const isBare = tested.kind === "attribute" || mayUnwrap;
  // Delta and Iceberg skip files by the least and greatest value of a bare column.
  if (isBare && (source.format === "delta" || source.format === "iceberg")) return undefined;
  const transform = source.transforms?.find((each) => column && sameName(each.column, column.name));
  if (transform && TIME_TRANSFORMS.has(transform.name))
    return `Iceberg cannot see ${quoted(transform.column)} through a function. Compare the column itself with the two ends of the range.`;
  const columns = references(tested);
  if (
    source.format === "iceberg" &&
    columns.length > 0 &&
    columns.every((each) => isColumnIn(each, source.partitionColumns))
  )
    return "Iceberg takes only comparisons of a bare column with constants. Compare each partition column by itself, with a value of its own type.";
  const partitions = derivedColumns(source).filter(
    ({ derived }) => column && derived && sameName(derived.from, column.name),
  );
  const names = partitions.map(({ name }) => quoted(name)).join(" and ");
  return names
    ? `it is partitioned by ${names}, and Spark does not know that this comes from ${quoted(column?.name ?? "")}. Filter on ${names} too.`
    : undefined;
}

const DAYS_IN_YEAR = 366;

/** All rows up to a day are usually nearly all rows, and so may be those between two fixed days that are far apart. */
function severityOf(condition: Expression, part: Expression): Severity | undefined {
  const tests = conjuncts(condition).filter((each) => testedBy(each) && readsOnly(each, references(part)));
  const isUpperBound = (test: Expression) =>
    test.kind === "call" && test.name[0] === (isConstant(test.children[0]!) ? ">" : "<") && test.name !== "<=>";
  if (tests.every(isUpperBound)) return "hint";
  const ranges = tests.filter((test) => test.kind === "call" && /^(?:[<>]=?|between)$/.test(test.name));
  const days = ranges.flatMap((test) => expressionText(test).match(/\d{4}-\d\d-\d\d/g) ?? []).map(Date.parse);
  return (Math.max(...days) - Math.min(...days)) / 86_400_000 > DAYS_IN_YEAR ? "info" : undefined;
}

const filtersIn = searchFor((node) => node.kind === "filter" && node, "filter");

/** Of a filter that stands on a scan which skips nothing. */
export function* hiddenFromPartitions(
  { origin, condition, children: [scan] }: FilterExec,
  { plan, settings }: Query,
): Iterable<Finding> {
  const { logical } = scan;
  if (!origin || logical.kind !== "relation" || !hidesPartitions(logical.source) || !("partitionFilters" in scan))
    return;
  if (scan.partitionFilters?.some((filter) => !isCall(filter, "isnotnull"))) return;
  // Spark also infers comparisons from joins, and adds them to a filter that makes none.
  const written = filtersIn(plan).find((filter) => filter.origin === origin);
  if (written && !contains(written.condition, (part) => testedBy(part) !== undefined)) return;
  const table = tableOf(logical.source);
  // The path has chosen the partitions already.
  const named = isTableScan(logical.source) ? logical.source.paths.flatMap((path) => splitDataset(path).below) : [];
  if (named.some((folder) => !isGlob(folder))) return;
  for (const part of conjuncts(condition)) {
    const tested = testedBy(part);
    const why =
      tested &&
      whyUnused(
        tested,
        logical.source,
        settings.has("unwrapsTimeCast") && !isCall(part, "in") && !isCall(part, "inset"),
      );
    if (!why) continue;
    yield {
      ...at(origin),
      severity: severityOf(condition, part),
      message: `This filter on ${keysText(references(part))} skips no partition of ${quoted(logical.source.label)}: ${why}`,
      related: table && definitionNote(table),
    };
    return;
  }
}
