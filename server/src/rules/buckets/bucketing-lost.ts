import { isSymbolic } from "../../base/symbolic.ts";
import { referencesOf } from "../../catalyst/expressions/traversal.ts";
import type { PhysicalPlan } from "../../catalyst/trees/physical.ts";
import { inputOf, mayBeBroadcast, SIDES } from "../../inspect/joins.ts";
import { isColumnIn, isVague } from "../../inspect/lineage.ts";
import { capitalized, lossText, scanName, stepName } from "../../inspect/plan-words.ts";
import { belowRowWork, foundIn, operatorsOfKind, searchFor, stepAt } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import { removeStep, settingFix } from "../edits/step-edits.ts";
import { type JudgedLoss, lossesBy, lossFinding } from "../shared/bucket-findings.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext, Severity } from "../shared/rule.ts";

const ENABLED = "spark.sql.sources.bucketing.enabled";

export const bucketingLost: Rule = {
  name: "bucketing-lost",
  severity: "warning",
  docs: {
    what: "A step between a bucketed scan and a join, or a setting, discards buckets that the join could use.",
    why: `Filters, projections and aggregates on the key keep a table's rows in their buckets. A \`repartition\` or a \`coalesce\` moves
them. A Python UDF, or a trip through \`rdd\`, leaves them in place, but Spark forgets that. After an outer join, only the key of the preserved side
is still bucketed. In each case the join shuffles a table that was ready for it.`,
    wrong: `spark.read.parquet("/data/trips").write.bucketBy(8, "rider_id").saveAsTable("trips")
spark.read.parquet("/data/riders").write.bucketBy(8, "rider_id").saveAsTable("riders")
spark.table("trips").coalesce(4).join(spark.table("riders"), "rider_id").write.parquet("/data/report")`,
    right: `spark.read.parquet("/data/trips").write.bucketBy(8, "rider_id").saveAsTable("trips")
spark.read.parquet("/data/riders").write.bucketBy(8, "rider_id").saveAsTable("riders")
spark.table("trips").join(spark.table("riders"), "rider_id").coalesce(4).write.parquet("/data/report")`,
    ignore: "When the table has too few buckets for the cluster, and the shuffle buys more tasks.",
  },
  *check(context) {
    for (const loss of lossesBy(context, "setting")) yield ofSetting(context, loss);
    yield* roundTrips(context);
    for (const loss of lossesBy(context, "step")) {
      const { by } = loss.cause;
      const remedy = remedyFor(by, loss);
      if (!remedy || mayKeepBuckets(by, loss)) continue;
      const moved = movedJoin(context, by, loss);
      if (moved) {
        yield lossFinding(loss, {
          message: `Spark moves the later ${moved} below this one, and its shuffle takes the rows of ${scanName(loss.scan)} out of their buckets, so this join shuffles the table. If the other side of the ${moved} is small, broadcast it.`,
          severity: remedy.severity,
          related: noteAt(by.origin, "Spark runs this join first"),
        });
        continue;
      }
      const removable = by.logical.kind === "repartition";
      yield lossFinding(loss, {
        message: `${capitalized(lossText(loss))}, so this join shuffles the table. ${remedy.advice}`,
        severity: remedy.severity,
        related: noteAt(by.origin, "The buckets are lost here"),
        fixes: () =>
          removable
            ? fixOf(
                `Remove ${stepName(by.logical)}`,
                "unsafe",
                [removeStep(context, by.origin)],
                "changes the partitions that every later step gets",
              )
            : [],
      });
    }
  },
};

/** A count or keys out of sight may be those of the buckets, and then Spark drops the repartition. */
function mayKeepBuckets({ logical }: PhysicalPlan, { bucket }: JudgedLoss): boolean {
  if (logical.kind !== "repartition" || logical.keys.length === 0) return false;
  const mayBeOwn = logical.keys.every((key) => isColumnIn(key, bucket.columns) || isVague([key]));
  return mayBeOwn && (isSymbolic(logical.count ?? 0) || isVague(logical.keys));
}

const joinOriginsIn = searchFor((node) => node.kind === "join" && node.origin, "join");

/** The semi or anti join that loses the buckets, if the code has it after this join and Spark has pushed it down. */
function movedJoin({ facts }: RuleContext, { logical }: PhysicalPlan, { origin }: JudgedLoss): string | undefined {
  if (logical.kind !== "join" || !logical.origin) return undefined;
  const isLater = joinOriginsIn(stepAt(facts, logical.origin)?.plan ?? logical).includes(origin);
  if (!isLater) return undefined;
  return logical.type === "LeftAnti" ? "anti join" : logical.type === "LeftSemi" ? "semi join" : undefined;
}

const rebuiltTablesIn = searchFor((node) => {
  const table = node.kind === "local" && node.from && belowRowWork(node.from);
  return table && table.kind === "relation" && table.source.bucket && { rebuilt: node, source: table.source };
}, "local");

/** Frames made from the `rdd` of a bucketed table, whose scan is then no part of the join's plan. */
function* roundTrips(context: RuleContext): Iterable<Finding> {
  for (const [{ rebuilt, source }, [query]] of foundIn(context.facts, rebuiltTablesIn)) {
    const columns = source.bucket?.columns ?? [];
    for (const { node: join, planned } of query ? operatorsOfKind(context.plan(query), "join") : []) {
      const isLost = SIDES.some(
        (side) =>
          inputOf(join, side).exchange &&
          belowRowWork(join.logical.children[side]).origin === rebuilt.origin &&
          join.keys[side].length === columns.length &&
          join.keys[side].every((key) => isColumnIn(key, columns)),
      );
      if (!isLost || !join.origin || mayBeBroadcast(join, planned.settings)) continue;
      yield {
        ...at(join.origin),
        message: `After a trip through \`rdd\`, Spark no longer knows that ${quoted(source.label)} is bucketed, so this join shuffles the table. Join the table's own frame.`,
        related: noteAt(rebuilt.origin, "The buckets are lost here"),
      };
    }
  }
}

function ofSetting(context: RuleContext, loss: JudgedLoss): Finding {
  const span = loss.settings.entry(ENABLED)?.span;
  return lossFinding(loss, {
    message: `${lossText(loss)} and this join shuffles it. Remove the setting.`,
    related: span && [{ span, message: "Bucketing is turned off here" }],
    fixes: () => settingFix(context, ENABLED, true, loss.settings, loss.origin),
  });
}

/** A warning where the step can simply move or go, advice where the query must be rearranged, else nothing. */
function remedyFor(by: PhysicalPlan, loss: JudgedLoss): { advice: string; severity: Severity } | undefined {
  const { logical } = by;
  if (logical.kind === "repartition")
    return { advice: `Remove ${stepName(logical)}, or move it after the join.`, severity: "warning" };
  if (logical.kind === "evalPython")
    return { advice: "Use built-in functions, or add the UDF's column after the join.", severity: "warning" };
  if (by.kind === "join" && (by.type === "LeftOuter" || by.type === "RightOuter")) {
    const kept = by.type === "LeftOuter" ? "left" : "right";
    return {
      advice: `Join on the key of that join's ${kept} side, if its unmatched rows may match here.`,
      severity: "warning",
    };
  }
  if (loss.onlyAtScale) return undefined;
  if (by.kind === "union") return { advice: "Join each input before the union.", severity: "info" };
  if (by.kind === "join" && by.type === "FullOuter")
    return { advice: "Do this join first, if you can.", severity: "info" };
  if (by.kind !== "exchange" || !("keys" in by.target)) return undefined;
  // A shuffle that involves the bucket columns is a finding about the operator that needs it.
  const involvesKey = referencesOf(by.target.keys).some((column) => isColumnIn(column, loss.bucket.columns));
  return involvesKey ? undefined : { advice: "Do this join first, if you can.", severity: "info" };
}
