// From chosen operators to the plan that runs, in the order of Spark's preparations.
import { isOrderedBy } from "../expressions/ordering.ts";
import { hasSubquery } from "../expressions/properties.ts";
import { includes, referencesOf } from "../expressions/traversal.ts";
import type { SortOrder } from "../expressions/expression.ts";
import { expressionsOf, walkPlan } from "../logical/traversal.ts";
import type { LogicalPlan } from "../logical/plan.ts";
import type { Settings } from "../settings.ts";
import { coalesceBucketsInJoin, disableUnnecessaryBucketedScan } from "./buckets.ts";
import { ensureRequirements } from "./ensure-requirements.ts";
import { mapChildPlans, operator, operatorsOf, requirementOf, transformPlanUp, withChildPlans } from "./operators.ts";
import { satisfies } from "./partitioning.ts";
import type { PhysicalPlan, ProjectExec } from "./plan.ts";
import { reuseExchanges } from "./reuse.ts";

/** Adaptive execution applies where there is a shuffle or a subquery to learn from. */
function isAdaptive(plan: PhysicalPlan, optimized: LogicalPlan, settings: Settings): boolean {
  if (!settings.flag("adaptive.enabled")) return false;
  let [subqueries, streaming] = [false, false];
  walkPlan(optimized, (node) => {
    subqueries ||= expressionsOf(node).some(hasSubquery);
    streaming ||= node.kind === "relation" && node.source.streaming === true;
  });
  const mayShuffle = (node: PhysicalPlan): boolean =>
    node.kind === "exchange" ||
    (node.kind === "cacheScan" && node.logical.query.adaptive) ||
    node.children.some((_, i) => requirementOf(node, i).distribution.kind !== "any");
  return !streaming && (subqueries || settings.flag("adaptive.forceApply") || operatorsOf(plan).some(mayShuffle));
}

/** Adaptive execution keeps all of the code's repartitions when the last one's keys are projected away. */
function mayDropRepartitions(plan: PhysicalPlan, projections: readonly ProjectExec[] = []): boolean {
  if (plan.kind === "project") return mayDropRepartitions(plan.children[0], [...projections, plan]);
  if (plan.kind === "filter" || (plan.kind === "sort" && !plan.global))
    return mayDropRepartitions(plan.children[0], projections);
  if (plan.kind !== "exchange" || plan.target.kind !== "hash" || !plan.label.startsWith("REPARTITION")) return true;
  return plan.target.keys.every((key) => projections.every(({ list }) => includes(list, key)));
}

/** A scan's projection goes when it changes at most the order of columns, and nothing above depends on that order. */
function removeRedundantProjects(plan: PhysicalPlan, orderMatters: boolean): PhysicalPlan {
  if (plan.kind === "project") {
    const [child] = plan.children;
    const sameColumns =
      plan.list.length === child.output.length &&
      child.output.every((column, i) => (orderMatters ? column.id === plan.list[i]?.id : includes(plan.list, column)));
    if (plan.ofScan && sameColumns) return removeRedundantProjects(child, orderMatters);
  }
  const passes = plan.kind === "filter" || plan.kind === "join" || plan.kind === "window" || plan.kind === "expand";
  const free =
    plan.kind === "project" ||
    (plan.kind === "aggregate" && plan.functions.every(({ prefix }) => prefix === "partial_"));
  return mapChildPlans(plan, (child) => removeRedundantProjects(child, passes ? orderMatters : !free));
}

/** The global sort that a limit's input comes from, with the sort keys passed up to the limit. */
function sortedInput(plan: PhysicalPlan): readonly [readonly SortOrder[], PhysicalPlan] | undefined {
  if (plan.kind === "sort") return plan.global ? [plan.order, plan] : undefined;
  const passes =
    plan.kind === "project" ||
    plan.kind === "filter" ||
    (plan.kind === "limit" && plan.name === "LocalLimit") ||
    plan.logical.kind === "evalPython";
  const [order, child] = (passes && plan.children[0] && sortedInput(plan.children[0])) || [];
  if (order === undefined || child === undefined) return undefined;
  if (plan.kind !== "project") return [order, withChildPlans(plan, [child])];
  return [
    order,
    operator({
      ...plan,
      children: [child],
      list: [...plan.list, ...referencesOf(order).filter((column) => !includes(plan.output, column))],
    }),
  ];
}

/** Gathering sorted partitions into one loses their order, so a limit sorts them again. */
function sortAgainForLimit(node: PhysicalPlan): PhysicalPlan {
  const [gather] = node.children;
  if (node.kind !== "limit" || node.name !== "GlobalLimit" || gather?.kind !== "exchange") return node;
  const [order, input] = sortedInput(gather.children[0]) ?? [];
  if (order === undefined || input === undefined) return node;
  const { logical } = node;
  const sorted = operator({
    kind: "sort",
    children: [withChildPlans(gather, [input])],
    logical,
    order,
    global: false,
    neededBy: logical,
  });
  return withChildPlans(node, [
    sorted.output.length === gather.output.length
      ? sorted
      : operator({ kind: "project", children: [sorted], logical, list: gather.output }),
  ]);
}

function withoutRedundantStep(node: PhysicalPlan, settings: Settings): PhysicalPlan {
  const [child] = node.children;
  if (node.kind === "sort" && child && settings.flag("execution.removeRedundantSorts")) {
    return isOrderedBy(child.ordering, node.order) &&
      satisfies(child.partitioning, requirementOf(node, 0).distribution, settings)
      ? child
      : node;
  }
  // With no shuffle between them, the partial limit adds nothing to the final one.
  return node.kind === "windowGroupLimit" && child?.kind === "windowGroupLimit" && child.mode === "Partial"
    ? withChildPlans(node, child.children)
    : node;
}

export function prepare(
  chosen: PhysicalPlan,
  optimized: LogicalPlan,
  settings: Settings,
): { root: PhysicalPlan; adaptive: boolean } {
  const adaptive = isAdaptive(chosen, optimized, settings);
  let plan = coalesceBucketsInJoin(chosen, settings);
  if (settings.flag("execution.removeRedundantProjects")) plan = removeRedundantProjects(plan, true);
  plan = ensureRequirements(plan, settings, !adaptive || mayDropRepartitions(chosen));
  if (settings.flag("orderingAwareLimitOffset")) plan = transformPlanUp(plan, sortAgainForLimit);
  plan = transformPlanUp(plan, (node) => withoutRedundantStep(node, settings));
  plan = disableUnnecessaryBucketedScan(plan, settings);
  return { root: adaptive || !settings.flag("exchange.reuse") ? plan : reuseExchanges(plan), adaptive };
}
