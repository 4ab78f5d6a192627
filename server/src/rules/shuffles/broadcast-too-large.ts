import { formatBytes, formatNumber, parseBytes } from "../../base/bounds.ts";
import { spanKey } from "../../base/span.ts";
import { conjuncts, contains, disjuncts, isCall } from "../../catalyst/expressions/traversal.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { JoinExec } from "../../catalyst/trees/physical.ts";
import { isAtLeast } from "../../catalyst/versions.ts";
import { belowRowWork, stepAt } from "../../inspect/search.ts";
import { amountText, bytesText, sizedOperators } from "../../inspect/volume.ts";
import { isCounted, likelyRows } from "../../tables/estimates/likely-rows.ts";
import { likelySize } from "../../tables/estimates/size.ts";
import { removeHint } from "../edits/step-edits.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const broadcastTooLarge: Rule = {
  name: "broadcast-too-large",
  severity: "warning",
  docs: {
    what: "A join broadcasts more than Spark or the driver takes.",
    why: `A broadcast goes through the driver. The job fails once the rows pass \`spark.driver.maxResultSize\` (1 GB by default), and
whatever the settings at 512 million rows; the table in memory may not pass 8 GB. A hint is obeyed at any size. So is
\`NOT IN\`, and an outer, semi or anti join with no equality, as Spark has no other way to run them.

The rule needs [known sizes](sizes.md), and goes by the low end of their range.`,
    wrong: `riders = spark.range(2_000_000_000).withColumnRenamed("id", "rider_id")
spark.read.parquet("/data/trips").join(F.broadcast(riders), "rider_id").write.parquet("/data/joined")`,
    right: `riders = spark.range(2_000_000_000).withColumnRenamed("id", "rider_id")
spark.read.parquet("/data/trips").join(riders, "rider_id").write.parquet("/data/joined")`,
    ignore:
      "When the cluster raises `spark.driver.maxResultSize` out of sight. Giving that setting in the configuration says so.",
  },
  *check(context) {
    for (const { placed } of sizedOperators(context)) {
      const { node: join, planned } = placed;
      if (join.kind !== "join" || join.build === undefined || !join.strategy.startsWith("Broadcast")) continue;
      const limit = join.origin && limitPassed(join, join.build, planned.settings);
      if (!join.origin || !limit || mayBeChosenOtherwise(join)) continue;
      const hint = join.chosenBy === "hint" ? join.logical.hints[join.build]?.origin : undefined;
      const side = join.logical.children[join.build];
      const size = likelySize(side);
      const [why, advice] = reasonOf(join);
      yield {
        ...at(join.origin),
        cause: `join ${spanKey(join.origin.span)}`,
        message: `${why} ${size.likely > 0 ? bytesText(size) : amountText(side)}, and ${limit}. ${advice}.`,
        related: noteAt(hint, "The hint"),
        fixes: () => {
          const edit = removeHint(context, hint, stepAt(context.facts, join.origin)?.call?.statement);
          return fixOf("Remove the hint", "unsafe", [edit], "the join is shuffled");
        },
      };
    }
  },
};

/** What is out of sight may give the join an equality, or a hint for its other side. */
function mayBeChosenOtherwise({ chosenBy, logical }: JoinExec): boolean {
  const { condition, children } = logical;
  const isGuessed = children.some((side) => belowRowWork(side).origin?.assumes);
  return chosenBy !== "hint" && (isGuessed || (condition !== undefined && holdsUnseen(condition)));
}

const holdsUnseen = (condition: Expression): boolean => contains(condition, ({ kind }) => kind === "opaque");

const GIGABYTE = 1024 ** 3;
const MOST_ROWS = 512_000_000;

/** A size in bytes, a default if the key is not set, and no limit if it is 0 or not known. */
function limitOf(settings: Settings, key: string, fallback: number): number {
  const text = settings.proven(key);
  return text === undefined ? fallback : parseBytes(text) || Infinity;
}

/** Rows take more room on their way to the driver, and in its memory, than they do in Parquet. */
function limitPassed({ logical }: JoinExec, side: 0 | 1, settings: Settings): string | undefined {
  const input = logical.children[side];
  const { low } = likelySize(input);
  const table = isAtLeast(settings.version, "4.1")
    ? limitOf(settings, "spark.sql.maxBroadcastTableSize", 8 * GIGABYTE)
    : 8 * GIGABYTE;
  if (low > table) return `Spark fails any broadcast above ${formatBytes(table)}`;
  if (isCounted(input) && likelyRows(input).low >= MOST_ROWS)
    return `Spark fails any broadcast of ${formatNumber(MOST_ROWS)} rows`;
  const driver = limitOf(settings, "spark.driver.maxResultSize", GIGABYTE);
  return low > driver ? `the job fails above spark.driver.maxResultSize, ${formatBytes(driver)}` : undefined;
}

function reasonOf({ chosenBy, nullAware, logical }: JoinExec): [why: string, advice: string] {
  if (chosenBy === "hint") return ["The hint broadcasts", "Remove the hint"];
  if (chosenBy === "size")
    return [
      "Spark takes a side for small and broadcasts",
      "Lower spark.sql.autoBroadcastJoinThreshold, or give a `merge` hint",
    ];
  const isNotIn =
    nullAware ||
    (logical.type === "LeftAnti" &&
      conjuncts(logical.condition)
        .flatMap(disjuncts)
        .some((part) => isCall(part, "isnull")));
  return isNotIn
    ? [
        "NOT IN always broadcasts its subquery, here",
        "NOT EXISTS can be shuffled, and differs only where there are nulls",
      ]
    : ["With no equality between its sides, this join broadcasts", "Join on an equality"];
}
