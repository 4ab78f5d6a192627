import { formatNumber } from "../../base/bounds.ts";
import type { Located } from "../../base/span.ts";
import { countText } from "../../base/words.ts";
import type { SettingMade, Step } from "../../session/facts.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { hasCountOutOfRange } from "../../tables/writes/layout-faults.ts";
import { textOf } from "../edits/python-edits.ts";
import { asCaught } from "../shared/caught.ts";
import { fixOf } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";
import { callsNamed, placed } from "../shared/sites.ts";

export const invalidCount: Rule = {
  name: "invalid-count",
  severity: "error",
  docs: {
    what: "A bucket or partition count is not a positive int, or is above `spark.sql.sources.bucketing.maxBuckets`.",
    why: `Spark raises on such a count. The usual causes are Python's \`/\`, which always gives a float, a number read from the
configuration as a string, and the column given before the count.`,
    wrong: `trips = spark.read.parquet("/data/raw")
trips.write.bucketBy(64 / 2, "rider_id").saveAsTable("trips")`,
    right: `trips = spark.read.parquet("/data/raw")
trips.write.bucketBy(64 // 2, "rider_id").saveAsTable("trips")`,
    ignore: "In a test that expects the exception, or when the cluster raises `maxBuckets`; the config can say so.",
  },
  *check(context) {
    for (const write of context.facts.writes) yield* ofWrite(context, write);
    for (const step of context.facts.steps.filter(({ isUnreached }) => !isUnreached))
      for (const finding of ofStep(context, step)) yield step.caught ? asCaught(finding, true) : finding;
    for (const setting of context.facts.settings) yield* ofSetting(setting);
  },
};

function* ofWrite(context: RuleContext, write: Write): Iterable<Finding> {
  const { countType, layout, settings } = write;
  if (countType) {
    yield {
      span: countType.span,
      calls: write.origin.calls,
      message: `PySpark raises here: the first argument of \`bucketBy\` is the number of buckets, an int, and this is a ${countType.value}.`,
      fixes: () => swapArguments(context, write) ?? asInt(context, countType),
    };
  } else if (layout?.bucketing && hasCountOutOfRange(write)) {
    const most = formatNumber(settings.number("sources.bucketing.maxBuckets"));
    yield {
      ...placed(write, layout.bucketing.countSpan),
      message: `Spark raises here: the number of buckets must be from 1 to ${most} (spark.sql.sources.bucketing.maxBuckets), and this is ${countText(layout.bucketing.count)}.`,
    };
  }
}

function* ofStep(context: RuleContext, { count, countType, origin, call }: Step): Iterable<Finding> {
  if (countType) {
    yield {
      span: countType.span,
      calls: origin.calls,
      message: `PySpark raises here: the number of partitions for \`${call?.name ?? "repartition"}\` must be an int, and this is a ${countType.value}.`,
      fixes: () => asInt(context, countType),
    };
  } else if (typeof count?.value === "number" && count.value <= 0) {
    yield {
      span: count.span,
      calls: origin.calls,
      message: `Spark raises here: the number of partitions must be at least 1, and this is ${count.value}.`,
    };
  }
}

/** Text that is no number is left alone: some platforms take `auto`. */
function* ofSetting({ key, value, origin }: SettingMade): Iterable<Finding> {
  if (key.value !== "spark.sql.shuffle.partitions" || !/^(?:0+|-\d+|\d+\.\d+)$/.test(value.value)) return;
  yield {
    span: value.span,
    calls: origin.calls,
    message: `Spark raises on this setting: ${key.value} must be a positive int, and this is ${value.value}.`,
  };
}

function swapArguments(context: RuleContext, write: Write): Fix[] | undefined {
  const [column, count, ...rest] = callsNamed(write, "bucketBy").at(-1)?.args ?? [];
  if (
    !column ||
    !count ||
    rest.length > 0 ||
    column.keyword ||
    count.keyword ||
    !/^\d[\d_]*$/.test(textOf(context, count.span))
  )
    return undefined;
  return fixOf("Put the count first", "safe", [
    { span: column.span, text: textOf(context, count.span) },
    { span: count.span, text: textOf(context, column.span) },
  ]);
}

function asInt(context: RuleContext, { value: type, span }: Located<string>): Fix[] {
  const text = textOf(context, span);
  if (type === "str")
    return /^(["'])\d+\1$/.test(text)
      ? fixOf("Make the count an int", "safe", [{ span, text: String(Number(text.slice(1, -1))) }])
      : [];
  return type === "float" ? fixOf("Make the count an int", "safe", [{ span, text: `int(${text})` }]) : [];
}
