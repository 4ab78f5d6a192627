// What a plan takes for granted, and what may still change once it runs.
import { type Count, display, isSymbolic, placeholder } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { expressionText } from "../expressions/print.ts";
import { collect, referencesOf } from "../expressions/traversal.ts";
import { expressionsOf } from "../logical/make.ts";
import type { Settings } from "../settings.ts";
import type { Expression } from "../trees/expression.ts";
import type { LogicalPlan } from "../trees/logical.ts";
import type { PhysicalPlan, PlannedQuery } from "../trees/physical.ts";
import { DEFAULTS, type SettingName } from "../versions.ts";
import { KEEPS_VALUE } from "./aggregation.ts";
import { operatorsOf } from "./operators.ts";

const quoted = (name: string): string => `\`${display(name)}\``;
const isUntyped = ({ type }: Expression): boolean => type.name === "unknown";

function aboutSource({ logical, children, partitioning }: PhysicalPlan, sizeMatters: boolean): readonly string[] {
  if (logical.kind === "opaque") {
    const saved = logical.checkpoint?.();
    const isLost =
      saved?.partitioning.kind === "hash" && partitioning[0].kind !== "hash" && logical.output.some(({ rest }) => rest);
    const keys = isLost
      ? ["The keys of a checkpoint are among its unlisted columns: planned as not partitioned by any key."]
      : [];
    if (saved) return [...saved.assumptions, ...keys, ...(sizeMatters ? saved.assumedSizes : [])];
    if (children.length === 0)
      return [`${quoted(logical.label)} is out of sight: planned as large, and not partitioned by any key.`];
    return logical.narrow
      ? []
      : [`We cannot tell how rows are partitioned after ${display(logical.label)}: planned as not by any key.`];
  }
  if (logical.kind === "range" && sizeMatters && [logical.start, logical.end, logical.step].some(isSymbolic))
    return ["The length of a range is unknown: planned as large."];
  if (logical.kind !== "relation" || children.length > 0) return [];
  const { label, layoutKnown, writersDisagree, sizeInBytes, table, assumptions = [] } = logical.source;
  // Spark itself takes a database's table for large, whatever it holds.
  if (logical.source.format === "jdbc") return assumptions;
  const guesses = [
    sizeMatters && sizeInBytes === undefined && "large",
    !layoutKnown && (table === undefined ? "not partitioned" : "neither bucketed nor partitioned"),
  ].filter(Boolean);
  const unseen = layoutKnown
    ? `The size of ${quoted(label)} is unknown`
    : writersDisagree
      ? `The writers of ${quoted(label)} disagree on its layout`
      : `No write of ${quoted(label)} is in sight`;
  return [...(guesses.length > 0 ? [`${unseen}: planned as ${guesses.join(", and ")}.`] : []), ...assumptions];
}

const isUnseen = (part: Expression): part is Expression & { kind: "opaque" } =>
  part.kind === "opaque" && part.label !== "lambdafunction";

/** The numbers of partitions, or of Iceberg's buckets, that the code asks for. */
function countsOf(node: LogicalPlan): Count[] {
  if (node.kind === "relation") return (node.source.transforms ?? []).flatMap(({ argument }) => argument ?? []);
  return node.kind === "repartition" && node.count !== undefined ? [node.count] : [];
}

function aboutOperator(node: PhysicalPlan): string[] {
  const guessed = referencesOf(expressionsOf(node.logical)).filter((column) => column.guessed);
  const notes = guessed.map(
    ({ name }) => `${quoted(name)} could be a column of several inputs: planned as one of the first.`,
  );
  if (node.logical.origin?.assumes) notes.push(node.logical.origin.assumes);
  for (const { label, children } of expressionsOf(node.logical).flatMap((value) => collect(value, isUnseen))) {
    const plan = children.length > 0 ? "a built-in function, and no Python UDF" : "a value unlike any other column";
    notes.push(`${quoted(label)} is out of sight: planned as ${plan}.`);
  }
  for (const count of countsOf(node.logical).filter(isSymbolic))
    notes.push(`The count ${quoted(String(count))} is taken to be above 1, and unlike any other.`);
  if (node.kind === "join") {
    const untyped = node.keys[0].filter((key, i) => isUntyped(key) || node.keys[1].slice(i, i + 1).some(isUntyped));
    if (untyped.length > 0)
      notes.push(
        `Both sides are taken to have the same type for ${untyped.map((key) => quoted(expressionText(key))).join(", ")}.`,
      );
    const counts = new Set(
      node.children
        .flatMap((child) => operatorsOf(child))
        .flatMap((below) => (below.kind === "fileScan" ? (below.logical.source.bucket?.count ?? []) : [])),
    );
    if (counts.size > 1 && [...counts].some(isSymbolic))
      notes.push(
        `The bucket counts ${[...counts].map((count) => quoted(String(count))).join(" and ")} are taken to differ.`,
      );
  }
  if (node.kind === "aggregate" && node.merges) {
    const held = node.functions.flatMap(({ call }) =>
      call.kind === "aggregate" && KEEPS_VALUE.has(call.name) ? call.children.slice(0, 1).filter(isUntyped) : [],
    );
    const [first] = held;
    if (first && node.strategy === "HashAggregate")
      notes.push(
        `${quoted(expressionText(first))} is taken to have a fixed width; a string would make this a SortAggregate.`,
      );
    if (held.some((value) => value.kind === "attribute" && value.rest))
      notes.push("Some column is taken to be a string, which makes this a SortAggregate.");
  }
  return notes;
}

const NOT_MODELLED = ["spark.sql.optimizer.excludedRules", "spark.sql.cbo.enabled"];

const isUnknownKey = (key: string): boolean => isSymbolic(key) && mayEqual(key, `spark.sql.${placeholder("", "")}`);

/** What an estimate of the size of these rows takes for granted. */
export function assumedSizes(top: PhysicalPlan): string[] {
  return [...new Set(operatorsOf(top).flatMap((node) => aboutSource(node, true)))];
}

/** What the operators from `top` down take for granted. */
export function assumptionsOf(top: PhysicalPlan, settings: Settings): string[] {
  const operators = operatorsOf(top);
  const sizeMatters =
    settings.number("autoBroadcastJoinThreshold") >= 0 &&
    operators.some((node) => node.kind === "join" && node.chosenBy === "default");
  const names = Object.keys(DEFAULTS) as SettingName[];
  const unknown =
    settings.entries.size === 0
      ? []
      : names.filter((name) => name !== "shuffle.partitions" && settings.isUnknown(name));
  return [
    ...new Set([
      ...operators.flatMap((node) =>
        node.kind === "cacheScan"
          ? node.logical.query.assumptions
          : [...aboutSource(node, sizeMatters), ...aboutOperator(node)],
      ),
      ...NOT_MODELLED.filter((key) => !/^(?:false)?$/i.test(settings.entry(key)?.value ?? "")).map(
        (key) => `\`${key}\` is not modelled: planned without it.`,
      ),
      ...([...settings.entries.keys()].some(isUnknownKey)
        ? ["Settings made out of sight are taken to leave the plan alone."]
        : []),
      ...unknown.map((name) => `The value of \`spark.sql.${name}\` is unknown: planned with its default.`),
      ...[...settings.entries].flatMap(([key, { value, run }]) =>
        run ? `\`${key}\` is ${value}, as in the run ${run}.` : [],
      ),
    ]),
  ];
}

/** What adaptive execution may still change from `top` down, in one sentence. Nothing if the plan is final. */
export function runTimeChanges({ adaptive, settings, root }: PlannedQuery, top = root): string | undefined {
  if (!adaptive) return undefined;
  const operators = operatorsOf(top);
  const shuffles = (node: PhysicalPlan): boolean =>
    node.kind === "exchange" || (node.kind === "sort" && shuffles(node.children[0]));
  const joins = operators.filter(
    (node) => node.kind === "join" && !node.strategy.startsWith("Broadcast") && node.children.some(shuffles),
  );
  const threshold = settings.number(
    settings.text("adaptive.autoBroadcastJoinThreshold")
      ? "adaptive.autoBroadcastJoinThreshold"
      : "autoBroadcastJoinThreshold",
  );
  const changes = [
    settings.flag("adaptive.coalescePartitions.enabled") &&
      operators.some(
        (node) => node.kind === "exchange" && node.label !== "REPARTITION_BY_NUM" && node.target.kind !== "single",
      ) &&
      "merge small shuffle partitions",
    threshold >= 0 &&
      joins.some((join) => join.kind === "join" && join.chosenBy !== "hint" && join.type !== "FullOuter") &&
      "broadcast a side that turns out small",
    settings.flag("adaptive.skewJoin.enabled") &&
      joins.some((join) => join.children.every(shuffles)) &&
      "split skewed partitions",
    operators.some((node) => node.kind === "cacheScan" && node.logical.query.adaptive && !node.logical.cache.filled) &&
      "drop a shuffle once the cache is filled",
  ].filter((change) => change !== false);
  const last = changes.pop();
  const others = changes.length > 1 ? `${changes.join(", ")}, or ` : changes.map((change) => `${change} or `).join("");
  return last && `At run time, adaptive execution may ${others}${last}.`;
}
