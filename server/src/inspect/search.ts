// Finds the queries that can trigger a rule without planning them, and the operators of those that are planned.

import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { Origin } from "../base/span.ts";
import { hasSubqueries, type Kind, kindBits, subqueriesOf } from "../catalyst/logical/make.ts";
import { perPlan } from "../catalyst/logical/memo.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { JoinExec, PhysicalPlan, PlannedQuery } from "../catalyst/trees/physical.ts";
import type { Facts, Query, Step } from "../session/facts.ts";

const NONE: readonly never[] = [];

/** A node as searches see it. All have one shape, and so are far quicker to go through than the nodes themselves. */
interface Searched {
  readonly node: LogicalPlan;
  readonly kinds: number;
  readonly depth: number;
  /** Its children, and the plans of its subqueries, once a search has come this far. */
  inputs: readonly Searched[] | undefined;
  readonly original: Searched | undefined;
  /** Kept where a search finds something, at forks, and at every `STOP_EVERY` nodes. */
  results: (readonly unknown[] | undefined)[] | undefined;
}

/** The most nodes in a row that a search may look at a second time. */
const STOP_EVERY = 16;

const searchedOf = perPlan((node): Searched => {
  const { kinds, depth, copyOf } = node;
  return { node, kinds, depth, inputs: undefined, original: copyOf && searchedOf(copyOf), results: undefined };
});

function hasSubqueryInputs(node: LogicalPlan): boolean {
  return (node.kind === "filter" || node.kind === "project") && hasSubqueries(node);
}

function inputsOf(node: LogicalPlan): Searched[] {
  return (hasSubqueryInputs(node) ? [...node.children, ...subqueriesOf(node)] : node.children).map(searchedOf);
}

/** Whether a node is a join, or something that the optimizer turns into one. */
export function mayJoin(node: LogicalPlan): boolean {
  return node.kind === "join" || node.kind === "setOperation" || hasSubqueryInputs(node);
}

/** Of two lists that each have no item twice. */
function unionOf<T>(first: readonly T[], second: readonly T[]): readonly T[] {
  if (second.length > 1) return [...new Set(first.concat(second))];
  return second.length === 0 || first.includes(second[0]!) ? first : first.concat(second);
}

let searches = 0;

/**
 * Makes a search for all that `pick` finds in a plan. Queries share subtrees, whose results are shared too. With
 * `needs`, trees with no operator of that kind are passed by, and their subqueries with them.
 */
export function searchFor<T>(
  pick: (node: LogicalPlan) => T | false | undefined,
  needs?: Kind,
): (plan: LogicalPlan) => readonly T[] {
  const slot = searches++;
  const needed = needs ? kindBits(needs) : -1;
  const search = (searched: Searched): readonly T[] => {
    if ((searched.kinds & needed) === 0) return NONE;
    const known = searched.results?.[slot] as readonly T[] | undefined;
    if (known) return known;
    const own = pick(searched.node);
    let found: readonly T[] = own ? [own] : NONE;
    const inputs = (searched.inputs ??= inputsOf(searched.node));
    const isFork = inputs.length > 1;
    for (const input of inputs) {
      // A copy holds nothing if its original does not. Copies start at forks.
      if (isFork && input.original && search(input.original).length === 0) continue;
      const below = search(input);
      if (below.length > 0) found = unionOf(below, found);
    }
    if (own || isFork || searched.depth % STOP_EVERY === 0)
      (searched.results ??= Array<undefined>(searches))[slot] = found;
    return found;
  };
  return (plan) => search(searchedOf(plan));
}

/** The nearest node, from this one down, that does more than compute columns or drop rows. */
export function belowRowWork(plan: LogicalPlan): LogicalPlan {
  const passes = plan.kind === "project" || plan.kind === "filter" || plan.kind === "alias" || plan.kind === "hint";
  return passes ? belowRowWork(plan.children[0]) : plan;
}

/** An operator with what stands above it. */
export interface Placed<T extends PhysicalPlan = PhysicalPlan> {
  readonly node: T;
  /** Nothing at the top of a query, or of the plan that fills a cache. */
  readonly parent: Placed | undefined;
  /** Its place among the parent's children. */
  readonly index: number;
  readonly planned: PlannedQuery;
}

type PhysicalOf<K> = Extract<PhysicalPlan, { kind: K }>;
const placings = new WeakMap<PlannedQuery, Placed[]>();

export function unwrapped(node: PhysicalPlan): PhysicalPlan {
  return node.kind === "reused" ? node.exchange : node;
}

/** The operators that give this one its rows, through a cache too. */
export function operatorsBelow(node: PhysicalPlan): readonly PhysicalPlan[] {
  return node.kind === "cacheScan"
    ? [node.logical.query.root]
    : node.kind === "reused"
      ? [node.exchange]
      : node.children;
}

/** Makes a test of whether any operator, from a given one down, is of some sort. Each is looked at once. */
export function anyOperator(isWanted: (node: PhysicalPlan) => boolean): (top: PhysicalPlan) => boolean {
  const known = new WeakMap<PhysicalPlan, boolean>();
  const holds = (node: PhysicalPlan): boolean =>
    remember(known, node, () => isWanted(node) || operatorsBelow(node).some(holds));
  return holds;
}

/** Every operator of a query and of the plans that fill its caches, parents first. */
export function placedOperators(query: PlannedQuery): readonly Placed[] {
  const known = placings.get(query);
  if (known) return known;
  const all: Placed[] = [];
  const visit = (operator: PhysicalPlan, parent: Placed | undefined, index: number): void => {
    const node = unwrapped(operator);
    const placed = { node, parent, index, planned: query };
    all.push(placed);
    if (node.kind === "cacheScan") for (const inner of placedOperators(node.logical.query)) all.push(inner);
    node.children.forEach((child, i) => visit(child, placed, i));
  };
  visit(query.root, undefined, 0);
  placings.set(query, all);
  return all;
}

export function operatorsOfKind<K extends PhysicalPlan["kind"]>(query: PlannedQuery, kind: K): Placed<PhysicalOf<K>>[] {
  return placedOperators(query).filter((placed): placed is Placed<PhysicalOf<K>> => placed.node.kind === kind);
}

const joinsByLogical = new WeakMap<PlannedQuery, Map<LogicalPlan, JoinExec>>();

/** The operator that carries out a join of the optimized plan. */
export function joinFor(logical: LogicalPlan, query: PlannedQuery): JoinExec | undefined {
  const joins = remember(
    joinsByLogical,
    query,
    () => new Map(operatorsOfKind(query, "join").map(({ node }) => [node.logical, node])),
  );
  return joins.get(logical);
}

const stepsByOrigin = new WeakMap<Facts, Map<Origin | undefined, Step>>();

export function stepAt(facts: Facts, origin: Origin | undefined): Step | undefined {
  const steps = stepsByOrigin.get(facts) ?? new Map(facts.steps.toReversed().map((step) => [step.origin, step]));
  stepsByOrigin.set(facts, steps);
  return steps.get(origin);
}

/** All that a search finds in a file's queries, each once, with the queries that hold it. */
export function foundIn<T>({ queries }: Facts, search: (plan: LogicalPlan) => readonly T[]): Map<T, Query[]> {
  const users = new Map<T, Query[]>();
  for (const query of queries) {
    for (const item of search(query.plan)) {
      const known = users.get(item);
      if (known) known.push(query);
      else users.set(item, [query]);
    }
  }
  return users;
}

/**
 * The queries that are worth planning for what a search finds: the smallest few for each `place`, which names what
 * several executions have in common. An item with no place is passed by.
 */
export function queriesFor<T>(
  facts: Facts,
  search: (plan: LogicalPlan) => readonly T[],
  place: (item: T) => string | undefined,
): Query[] {
  const planned = new Map<string, number>();
  const holders = facts.queries.filter(({ plan }) => search(plan).length > 0);
  return holders
    .sort((a, b) => a.plan.size - b.plan.size)
    .filter(({ plan }) => {
      const places = new Set(search(plan).flatMap((item) => place(item) ?? []));
      if (![...places].some((key) => (planned.get(key) ?? 0) < LIMITS.plannedForRule)) return false;
      for (const key of places) planned.set(key, (planned.get(key) ?? 0) + 1);
      return true;
    });
}

/** Whether two steps were taken in one call of one function, so that their author had both in view. */
export function inOneCall(a: Origin, b: Origin): boolean {
  return (
    a.span.file === b.span.file &&
    a.calls.length === b.calls.length &&
    a.calls.every(({ file, start }, i) => file === b.calls[i]?.file && start === b.calls[i].start)
  );
}
