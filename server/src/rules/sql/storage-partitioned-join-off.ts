import { display } from "../../base/symbolic.ts";
import { expressionText } from "../../catalyst/expressions/print.ts";
import { operatorsOf } from "../../catalyst/physical/operators.ts";
import type { JoinExec, PhysicalPlan } from "../../catalyst/physical/plan.ts";
import type { Settings } from "../../catalyst/settings.ts";
import type { SettingName } from "../../catalyst/versions.ts";
import type { Query } from "../../interpreter/facts.ts";
import { tableOf } from "../../storage/scan.ts";
import type { Finding, Rule, RuleContext } from "../rule.ts";
import { setSettings } from "../setting-edits.ts";

type Wanted = readonly (readonly [name: SettingName, value: boolean])[];

const GROUPING: Wanted = [
  ["sources.v2.bucketing.enabled", true],
  ["iceberg.planning.preserve-data-grouping", true],
];
/** Without it the join still shuffles whenever one table has an empty bucket. */
const PUSH_VALUES: Wanted = [["sources.v2.bucketing.pushPartValues.enabled", true]];
/** What to try, least first. The second also lets a join have more keys than the partition columns. */
const REMEDIES: readonly Wanted[] = [GROUPING, [...GROUPING, ["requireAllClusterKeysForCoPartition", false]]];

const TABLES = `spark.sql("CREATE TABLE lake.db.trips (rider_id BIGINT, fare DOUBLE) USING iceberg PARTITIONED BY (bucket(8, rider_id))")
spark.sql("CREATE TABLE lake.db.riders (rider_id BIGINT, age INT) USING iceberg PARTITIONED BY (bucket(8, rider_id))")
spark.sql("INSERT INTO lake.db.trips SELECT * FROM raw_trips")
spark.sql("INSERT INTO lake.db.riders SELECT * FROM raw_riders")`;
const JOIN = `spark.sql("SELECT * FROM lake.db.trips JOIN lake.db.riders USING (rider_id)").show()`;

export const storagePartitionedJoinOff: Rule = {
  name: "storage-partitioned-join-off",
  severity: "warning",
  docs: {
    what: "Two bucketed Iceberg tables are shuffled for a join only because a setting is off.",
    why:
      "Spark uses Iceberg's buckets only in a storage-partitioned join. That needs " +
      "`spark.sql.iceberg.planning.preserve-data-grouping`, which is off by default, and before Spark 4.1 also " +
      "`spark.sql.sources.v2.bucketing.enabled`. A join with more keys than the bucket column also needs " +
      "`spark.sql.requireAllClusterKeysForCoPartition` off. The settings for Spark's own buckets have no effect here.",
    wrong: `${TABLES}\n${JOIN}`,
    right: `${TABLES}
spark.conf.set("spark.sql.sources.v2.bucketing.enabled", "true")
spark.conf.set("spark.sql.iceberg.planning.preserve-data-grouping", "true")
${JOIN}`,
    ignore:
      "When the tables have too few buckets to keep the cluster busy, since the join then runs one task for each. " +
      "If the cluster makes these settings, list them in ShuffleLens's config instead.",
  },
  *check(context) {
    if (!context.facts.reads.some(({ table }) => table.layout?.transforms)) return;
    for (const query of context.facts.queries) {
      for (const join of operatorsOf(context.plan(query).root)) {
        const finding = join.kind === "join" && isShuffled(join) && findingFor(join, query, context);
        if (finding) yield finding;
      }
    }
  },
};

function isShuffled({ children }: PhysicalPlan): boolean {
  return children.some((child) => child.kind === "exchange" || (child.kind === "sort" && isShuffled(child)));
}

function missing(wanted: Wanted, settings: Settings): Wanted {
  return wanted.filter(([name, value]) => settings.flag(name) !== value);
}

function findingFor(join: JoinExec, query: Query, context: RuleContext): Finding | undefined {
  const { origin } = join.logical;
  const { settings } = query;
  if (origin === undefined) return undefined;
  for (const remedy of REMEDIES) {
    const changes = missing(remedy, settings);
    if (changes.length === 0 || remedy.some(([name]) => settings.isUnknown(name))) continue;
    const changed = changes.reduce((all, [name, value]) => all.with(`spark.sql.${name}`, String(value)), settings);
    const after = operatorsOf(context.plan({ ...query, settings: changed }).root).find(
      (node) => node.kind === "join" && node.logical.origin === origin,
    );
    if (after === undefined || isShuffled(after)) continue;
    const sides = after.children.flatMap(
      ({ partitioning }) => partitioning.find((own) => own.kind === "keyGrouped") ?? [],
    );
    const [left, right] = sides;
    const bucket = left?.transforms.findIndex(({ name }) => name === "bucket") ?? -1;
    const key = left?.keys[bucket];
    if (left === undefined || right === undefined || key === undefined) return undefined;

    const made = [...changes, ...missing(PUSH_VALUES, settings)].map(
      ([name, value]) => [`spark.sql.${name}`, value] as const,
    );
    return {
      span: origin.span,
      calls: origin.calls,
      message:
        `\`${display(left.table.label)}\` and \`${display(right.table.label)}\` are both bucketed on \`${expressionText(key)}\`, ` +
        `yet Spark shuffles them for this join, because its settings rule out a storage-partitioned join. ` +
        `Set ${new Intl.ListFormat("en").format(made.map(([name, value]) => `\`${name}=${value}\``))}.`,
      related: sides.flatMap(({ table }) => {
        const span = tableOf(table)?.origin?.span;
        return span ? [{ span, message: `\`${display(table.label)}\` is bucketed here.` }] : [];
      }),
      fixes: () => {
        const edits = setSettings(context, made, settings, origin.span);
        return edits ? [{ title: "Turn on storage-partitioned joins", kind: "safe", edits }] : [];
      },
    };
  }
  return undefined;
}
