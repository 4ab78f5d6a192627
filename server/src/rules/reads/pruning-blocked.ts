import type { Origin } from "../../base/span.ts";
import { isDeterministic, isKnownLiteral, isScalarUdf } from "../../catalyst/expressions/properties.ts";
import { collect, conjuncts, contains, isCall, readsOnly, references } from "../../catalyst/expressions/traversal.ts";
import { expressionsOf, hasKind } from "../../catalyst/logical/make.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { Cache } from "../../catalyst/trees/logical.ts";
import type { FilterExec, PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { isColumnIn, type Trace, traceDown } from "../../inspect/lineage.ts";
import { keysText } from "../../inspect/plan-words.ts";
import { operatorsOfKind, searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Query } from "../../session/facts.ts";
import { getsNulls } from "../../tables/estimates/lineage.ts";
import { textOf } from "../edits/python-edits.ts";
import { swapSteps } from "../edits/step-edits.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext, Severity } from "../shared/rule.ts";
import { hiddenFromPartitions, hidesPartitions } from "./hidden-partitions.ts";

export const pruningBlocked: Rule = {
  name: "pruning-blocked",
  severity: "warning",
  docs: {
    what: "A filter on a partition column, or on the column behind one, skips nothing, so every partition is read.",
    why: `Spark skips a partition's folder only if it can move the filter down to the scan and work it out there. Built-in functions
of the column are no obstacle. A Python UDF is one, and so is a step below the filter whose result depends on which rows it
sees: \`rand()\`, a generated id, \`limit\` or \`cache()\`.

Iceberg is stricter: it skips by a bare column compared with constants, so a function of the column hides its partitions. And where a
job makes a partition column from another, as \`day\` from \`ts\`, Spark does not remember that: a filter on \`ts\` opens every file.`,
    wrong: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/trips")
trips = spark.read.parquet("/data/trips").withColumn("row_id", F.monotonically_increasing_id())
trips.where(F.col("day") == "2024-03-01").write.parquet("/data/report")`,
    right: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/trips")
trips = spark.read.parquet("/data/trips").where(F.col("day") == "2024-03-01")
trips.withColumn("row_id", F.monotonically_increasing_id()).write.parquet("/data/report")`,
    ignore: "When the step must see all rows, as when ids must be the same whichever day is asked for.",
  },
  *check(context) {
    for (const query of context.facts.queries) {
      if (!mayBeBlocked(query)) continue;
      for (const { node } of operatorsOfKind(context.plan(query), "filter")) {
        const blocked = [...ofFilter(context, node)];
        yield* blocked.length > 0 ? blocked : hiddenFromPartitions(node, query);
      }
    }
  },
};

const partitionedTablesIn = searchFor(
  (node) =>
    node.kind === "relation" &&
    !node.source.streaming &&
    (node.source.partitionColumns.length > 0 || Boolean(node.source.transforms?.length)) &&
    node,
);

const obstaclesIn = searchFor(
  (node) =>
    node.kind === "filter" &&
    partitionedTablesIn(node).length > 0 &&
    (hasKind(node, "limit") || hasKind(node, "window") || hasKind(node, "sample") || unmovablesIn(node).length > 0) &&
    node,
);

const unmovablesIn = searchFor(
  (node) => expressionsOf(node).some((value) => !isDeterministic(value) || contains(value, isScalarUdf)) && node,
);

function mayBeBlocked({ plan, caches }: Query): boolean {
  if (!hasKind(plan, "filter") || partitionedTablesIn(plan).length === 0) return false;
  if (partitionedTablesIn(plan).some(({ source }) => hidesPartitions(source))) return true;
  return obstaclesIn(plan).length > 0 || caches.some((cache) => partitionedTablesIn(cache.plan).length > 0);
}

/** To leave out nulls, or one value, skips next to nothing. */
const isSelective = (condition: Expression): boolean =>
  !isCall(condition, "isnotnull") &&
  !(isCall(condition, "not") && condition.children.some((test) => isCall(test, "=")));

/** A condition on partition columns alone, none of which the scan is pruned by already. */
function couldPrune({ scan, relation, value }: Trace): boolean {
  const columns = references(value);
  const pruning = "partitionFilters" in scan ? scan.partitionFilters : undefined;
  const pruned = pruning?.filter(isSelective).flatMap(references);
  return (
    pruned !== undefined &&
    isDeterministic(value) &&
    !contains(value, ({ kind }) => kind === "opaque" || kind === "subquery") &&
    columns.every((column) => isColumnIn(column, relation.source.partitionColumns) && !column.guessed) &&
    !columns.some(({ id }) => pruned.some((column) => column.id === id))
  );
}

interface Obstacle {
  readonly origin: Origin | undefined;
  readonly text: string;
  readonly severity?: Severity;
}

function udfIn({ value }: Trace): Obstacle | undefined {
  const [udf] = collect(value, (part) => part.kind === "udf");
  const text = `Spark cannot run the Python UDF ${quoted(udf?.name ?? "")} while it lists folders. Write the condition with built-in functions.`;
  return udf && { origin: udf.origin, text };
}

function obstacleAt(context: RuleContext, node: PhysicalPlan): Obstacle | undefined {
  const above = (step: string, severity?: Severity, proviso = ""): Obstacle => ({
    origin: node.origin,
    text: `Spark cannot move it below ${step}. Filter before that${proviso}.`,
    severity,
  });
  const ifSame = ", if the other partitions do not count there";
  if (node.kind === "cacheScan")
    return above("the cache", isCacheShared(context, node.logical.cache) ? "hint" : undefined);
  if (node.kind === "limit" || node.kind === "takeOrdered") return above("the limit", undefined, ifSame);
  if (node.kind === "window") return above("the window", "info", ifSame);
  if (node.logical.kind === "sample") return above("the sample", "info");
  const computed = node.kind === "project" ? node.list : node.kind === "filter" ? [node.condition] : [];
  const isSource = (part: Expression): part is Expression =>
    !isDeterministic(part) && part.children.every(isDeterministic);
  const [random] = computed.flatMap((value) => collect(value, isSource));
  if (!random) return undefined;
  // Spark removes `rand() < 1`, and a share that is out of sight may be that.
  const isUnseen = (part: Expression) => part.kind === "opaque" || (part.kind === "literal" && !isKnownLiteral(part));
  const mayGo = node.kind === "filter" && contains(node.condition, isUnseen);
  const name = random.kind === "call" || random.kind === "udf" ? quoted(`${random.name}()`) : "a random value";
  return above(name, mayGo ? "info" : undefined);
}

/** A cache that several queries read may well be meant to hold every partition. */
function isCacheShared(context: RuleContext, cache: Cache): boolean {
  const reads = (planned: PlannedQuery): (Origin | undefined)[] =>
    operatorsOfKind(planned, "cacheScan")
      .filter(({ node }) => node.logical.cache.origin === cache.origin)
      .map(({ parent }) => (parent?.node.kind === "filter" ? parent.node.origin : undefined));
  const users = context.facts.queries.filter(({ caches }) => caches.some(({ origin }) => origin === cache.origin));
  return new Set(users.flatMap((query) => reads(context.plan(query)))).size > 1;
}

/** Above these, a filter that stays is about their result, and not about the table's rows. */
function changesMeaning({ path }: Trace): boolean {
  return path.some(
    ({ node, input }) =>
      node.logical.kind === "opaque" || node.kind === "expand" || (node.kind === "join" && getsNulls(node, input)),
  );
}

function* ofFilter(context: RuleContext, filter: FilterExec): Iterable<Finding> {
  const traces = conjuncts(filter.condition)
    .filter(isSelective)
    .flatMap((condition) => traceDown(filter.children[0], condition));
  for (const trace of traces.filter((each) => couldPrune(each) && !changesMeaning(each))) {
    const steps = trace.path.flatMap(({ node }) => obstacleAt(context, node) ?? []);
    const obstacle = udfIn(trace) ?? steps.find(({ severity }) => severity) ?? steps[0];
    const origin = filter.origin ?? obstacle?.origin;
    if (!obstacle || !origin) continue;
    yield {
      ...at(origin),
      severity: obstacle.severity,
      message: `This filter on ${keysText(references(trace.value))} skips no partition of ${quoted(trace.relation.source.label)}: ${obstacle.text}`,
      related: obstacle.origin === origin ? [] : noteAt(obstacle.origin, "This blocks the filter"),
      fixes: () => filterFirst(context, filter, trace, obstacle),
    };
  }
}

/** The calls that a filter can change places with, and still find its columns. A limit then keeps other rows. */
const MOVABLE: Readonly<Record<string, readonly [kind: Fix["kind"], effect: string]>> = {
  withColumn: ["unsafe", "the new column is computed for fewer rows, so random values and ids change"],
  cache: ["unsafe", "the cache holds only the filtered rows"],
  persist: ["unsafe", "the cache holds only the filtered rows"],
  limit: ["manual", "the limit keeps other rows, and maybe more"],
};

function filterFirst(
  context: RuleContext,
  { origin, condition }: FilterExec,
  { scan }: Trace,
  obstacle: Obstacle,
): Fix[] {
  if (!origin || !obstacle.origin) return [];
  const name = textOf(context, obstacle.origin.span);
  const [kind, effect] = (Object.hasOwn(MOVABLE, name) && MOVABLE[name]) || [];
  const needsNewColumn = name === "withColumn" && !readsOnly(condition, scan.output);
  return kind && !needsNewColumn
    ? fixOf(`Filter before ${name}`, kind, swapSteps(context, obstacle.origin, origin), effect)
    : [];
}
