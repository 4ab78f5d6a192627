import { groupBy, uniqueBy } from "../../base/collections.ts";
import { mayBothRun } from "../../base/run-order.ts";
import type { Origin } from "../../base/span.ts";
import type { LogicalPlan } from "../../catalyst/trees/logical.ts";
import type { PhysicalPlan } from "../../catalyst/trees/physical.ts";
import { type Draw, drawsIn, usesOfDraws } from "../../inspect/draws.ts";
import { stepName } from "../../inspect/plan-words.ts";
import { foundIn } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import { PEEKS, volumeOf } from "../../inspect/volume.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { callsFrom } from "../edits/python-blocks.ts";
import { insertAt, linkSeparator } from "../edits/python-edits.ts";
import { at, fixOf, noteAt } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";

export const unstableValue: Rule = {
  name: "unstable-value",
  severity: "warning",
  docs: {
    what: "Generated ids or random draws, above a shuffle or in a UDF, are computed twice, and the two results differ.",
    why: `\`monotonically_increasing_id()\`, \`rand()\` and \`uuid()\` go by a row's partition and its place there, with or without a
seed. After a shuffle both can change from one run of the plan to the next. Two writes then store different ids for one row, the
sides of a split overlap, and a join on the id pairs the wrong rows. Nothing raises. A \`row_number\` in the order of such ids changes with them.
A UDF that calls Python's \`uuid4()\` or \`random\` needs no shuffle for that, and \`asNondeterministic()\` does not prevent it.

Store the frame once, with \`localCheckpoint()\` or a write, or compute the value from the row's key, as \`xxhash64\` does. The rule is
silent on a cached frame, though a lost executor can still make Spark compute that again.`,
    wrong: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
numbered = trips.join(riders, "rider_id").withColumn("row_id", F.monotonically_increasing_id())
numbered.select("row_id", "km").write.parquet("/data/distances")
numbered.select("row_id", "city").write.parquet("/data/cities")`,
    right: `trips, riders = spark.read.parquet("/data/trips"), spark.read.parquet("/data/riders")
numbered = trips.join(riders, "rider_id").withColumn("row_id", F.monotonically_increasing_id()).localCheckpoint()
numbered.select("row_id", "km").write.parquet("/data/distances")
numbered.select("row_id", "city").write.parquet("/data/cities")`,
    ignore: "When nothing compares the value in one result with that in the other.",
  },
  *check(context) {
    const copies = [...foundIn(context.facts, drawsIn)];
    // A frame that is joined with itself is copied, and the copies share their origin.
    for (const group of groupBy(copies, ([draws]) => draws.origin).values()) {
      const [[draws]] = group;
      const holders = [...new Set(group.flatMap(([, queries]) => queries))];
      const queries = holders.filter((query) => runs(query) && !isCached(query, draws.origin));
      const [harm] = draws.columns.flatMap((draw) => harmOf(draw, queries, context.facts) ?? []);
      const cause = harm && causeOf(harm, draws.input, context);
      if (!cause) continue;
      const { name } = harm.draw;
      yield {
        ...at(draws.origin),
        message: `${/^_w\d/.test(name) ? "The row number" : quoted(name)} is computed anew for ${harm.text}: ${cause}. Store the frame first, with \`localCheckpoint()\` or a write, or compute the value from the row's key.`,
        related: harm.places.flatMap((place) => noteAt(place, "Computed for this")),
        fixes: () => checkpoint(context, draws.origin),
      };
    }
  },
};

/** Why a row's value differs from one run of the plan to the next, if it does. */
function causeOf({ draw, query }: Harm, input: LogicalPlan, context: RuleContext): string | undefined {
  const call = quoted(`${draw.call}()`);
  if (draw.isAlwaysNew) return `Spark calls the UDF again, and ${call} gives another value each time`;
  if (volumeOf(input, context.thresholds) === "small") return undefined;
  const shuffle = lastShuffle(context.plan({ ...query, plan: input }).root);
  return (
    shuffle && `after the shuffle for ${stepName(shuffle.logical)}, ${call} can give a row another value each time`
  );
}

function runs({ kind, action = "", inspected }: Query): boolean {
  return kind !== "explain" && !inspected && !PEEKS.has(action);
}

/** Where a write puts its rows, if it keeps them. */
function storeOf({ plan }: Query, { writes }: Facts): string | undefined {
  const write = writes.find(({ command }) => command === plan);
  if (!write || ["noop", "console"].includes(write.format?.value ?? "")) return undefined;
  return write.target.kind === "elsewhere" ? String(write.order.serial) : write.target.name;
}

function isCached({ caches }: Query, origin: Origin): boolean {
  return caches.some(({ plan }) => drawsIn(plan).some((draws) => draws.origin === origin));
}

interface Harm {
  readonly draw: Draw;
  readonly query: Query;
  readonly text: string;
  readonly places: readonly (Origin | undefined)[];
}

function harmOf(draw: Draw, queries: readonly Query[], facts: Facts): Harm | undefined {
  const all = queries.map((query) => ({ query, ...usesOfDraws(query.plan).get(draw.key) }));
  const joined = all.find(({ join }) => join);
  if (joined)
    return {
      draw,
      query: joined.query,
      text: "each side of a join on it, which may pair the wrong rows",
      places: [joined.join],
    };

  const outputs = all.flatMap(({ query, isOutput }) => {
    const store = isOutput && query.kind === "write" ? storeOf(query, facts) : undefined;
    return store === undefined ? [] : { query, store };
  });
  // A second write to one target is a retry.
  const stored = uniqueBy(outputs, ({ store }) => store);
  const writes = pairOf(
    stored,
    (a, b) => together(a.query, b.query) && !(isPartOf(a.query, b.query) && isPartOf(b.query, a.query)),
  );
  if (writes) {
    const places = writes.map(({ query }) => query.origin);
    return { draw, query: writes[0].query, text: "each of two writes, which may then disagree", places };
  }

  // A count of each side tells nothing of which rows it has.
  const sides = all.flatMap(({ query, filters = [] }) =>
    query.action === "count" ? [] : filters.map((filter) => ({ query, ...filter })),
  );
  const split = pairOf(sides, (a, b) => a.origin !== b.origin && a.isUpper !== b.isUpper && together(a.query, b.query));
  const text = "each side of a split, so a row may land in both or in neither";
  return split && { draw, query: split[0].query, text, places: split.map(({ origin }) => origin) };
}

/** The filters on the way from a draw to the top of a plan, unless a join or a union brings other rows in. */
function filtersAbove(plan: LogicalPlan): LogicalPlan[] {
  const filters: LogicalPlan[] = [];
  for (let node: LogicalPlan | undefined = plan; node && drawsIn(node).length > 0; node = node.children[0]) {
    if (node.children.length > 1) return [];
    if (node.kind === "filter") filters.push(node);
  }
  return filters;
}

/** Whether a query has a filter of its own above a draw. Two such, as for valid and rejected rows, may share no row. */
function isPartOf({ plan }: Query, other: Query): boolean {
  const shared = filtersAbove(other.plan);
  return filtersAbove(plan).some((filter) => !shared.includes(filter));
}

/** A frame that no query uses is handed to code out of sight. */
function together(a: Query, b: Query): boolean {
  return a === b || !a.order || !b.order || mayBothRun(a.order, b.order);
}

function pairOf<T>(items: readonly T[], fit: (a: T, b: T) => boolean): readonly [T, T] | undefined {
  for (const [place, first] of items.entries()) {
    const second = items.find((other, otherPlace) => otherPlace > place && fit(first, other));
    if (second) return [first, second];
  }
  return undefined;
}

/** The shuffle that decides where rows are and in which order. One partition, or a sort within partitions, may settle both. */
function lastShuffle(node: PhysicalPlan): PhysicalPlan | undefined {
  if (node.kind === "exchange") return node.target.count === 1 ? undefined : node;
  if (node.kind === "reused") return lastShuffle(node.exchange);
  const { logical } = node;
  if (node.kind === "broadcast" || node.kind === "coalesce" || (logical.kind === "sort" && !logical.global))
    return undefined;
  for (const child of node.children) {
    const found = lastShuffle(child);
    if (found) return found;
  }
  return undefined;
}

function checkpoint(context: RuleContext, { span }: Origin): Fix[] {
  const [call] = callsFrom(context, span);
  const edit = call && insertAt(call.file, call.end, `${linkSeparator(context, span)}localCheckpoint()`);
  const effect = "the frame is computed there and kept on the executors, so losing one fails the job";
  return fixOf("Add localCheckpoint()", "unsafe", [edit], effect);
}
