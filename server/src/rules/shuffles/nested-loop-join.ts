import { spanKey } from "../../base/span.ts";
import { contains, disjuncts, sameList } from "../../catalyst/expressions/traversal.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import type { PhysicalPlan } from "../../catalyst/trees/physical.ts";
import { foundIn, searchFor } from "../../inspect/search.ts";
import { amountText, holdsLarge, isTakenForSmall, signOfScale, sizedOperators } from "../../inspect/volume.ts";
import { likelyRows } from "../../tables/estimates/likely-rows.ts";
import { type KeyPair, writtenKeys } from "../../tables/estimates/written-keys.ts";
import { at } from "../shared/findings.ts";
import type { Finding, Rule } from "../shared/rule.ts";

export const nestedLoopJoin: Rule = {
  name: "nested-loop-join",
  severity: "info",
  docs: {
    what: "A join with no key compares every pair of rows.",
    why: `Spark can shuffle or hash only on an equality that every match meets. With \`a = b OR c = d\` there is none, so it compares each
row with every row of the other side, and for an outer join it broadcasts one side whatever its size. One join for each
equality does the same work by key. This is info where a side seems large, and a hint otherwise.

A cross join, or one on a range or a pattern, is a warning where [known sizes](sizes.md) show over a trillion pairs.`,
    wrong: `orders, users = spark.read.parquet("/data/orders"), spark.read.parquet("/data/users")
orders.join(users, (orders.email == users.email) | (orders.phone == users.phone)).write.parquet("/data/matched")`,
    right: `orders, users = spark.read.parquet("/data/orders"), spark.read.parquet("/data/users")
same_email = orders.email == users.email
by_email = orders.join(users, same_email)
by_phone = orders.join(users, orders.phone == users.phone).where(~same_email.eqNullSafe(True))
by_email.union(by_phone).write.parquet("/data/matched")`,
    ignore: "When one side has only a few rows.",
  },
  *check(context) {
    for (const { placed } of sizedOperators(context)) yield* ofLargeSides(placed.node);
    // The plans around such a join can be huge, and its own shape tells enough.
    for (const [join, [query]] of foundIn(context.facts, alternativesIn)) {
      const { origin, children, type } = join;
      if (!origin || !query || children.some((side) => isTakenForSmall(side, context.thresholds))) continue;
      if (conditionsIn(query.plan).some((condition) => writtenKeys({ ...join, condition }).length > 0)) continue;
      const broadcasts = type === "Inner" || type === "Cross" ? "" : ", after broadcasting one side whatever its size";
      yield {
        ...at(origin),
        cause: `join ${spanKey(origin.span)}`,
        severity: holdsLarge(join, context.thresholds) || signOfScale(join, query.settings) ? "info" : "hint",
        message: `With OR between its equalities this join has no key, so Spark compares every pair of rows${broadcasts}. Join once for each equality, and combine the results.`,
      };
    }
  },
};

/** A thousand cores need hours to give this many rows, or minutes merely to compare them. */
const TOO_MANY_PAIRS = 1e12;
/** A list of this many rows is meant to go with every row of the other side. */
const SHORT_LIST = 10_000;

/** A library such as Sedona plans a join on its own functions by an index. */
function mayHaveOwnJoin(part: Expression): boolean {
  return part.kind === "opaque" || (part.kind === "call" && /^(?:st|rs)_/i.test(part.name));
}

function* ofLargeSides(join: PhysicalPlan): Iterable<Finding> {
  if (join.kind !== "join" || join.keys[0].length > 0 || !join.origin) return;
  if (join.condition && contains(join.condition, mayHaveOwnJoin)) return;
  const [left, right] = join.logical.children;
  const [fewer = 0, more = 0] = [left, right].map((side) => likelyRows(side).low).sort((a, b) => a - b);
  if (fewer <= SHORT_LIST || fewer * more < TOO_MANY_PAIRS) return;
  const advice = join.condition
    ? "Add an equality that every match meets, such as one on a coarse bin of the range"
    : "Join on a key, or reduce one side first";
  yield {
    ...at(join.origin),
    cause: `join ${spanKey(join.origin.span)}`,
    severity: "warning",
    message: `This join has no key, so Spark pairs every row of one side (${amountText(left)}) with every row of the other (${amountText(right)}). ${advice}.`,
  };
}

/** Spark makes a key of an equality between the two sides wherever it stands above the join. */
const conditionsIn = searchFor((node) => (node.kind === "filter" || node.kind === "join") && node.condition);

/** The joins in which each alternative of the condition has a key, and none has one that all share. */
const alternativesIn = searchFor((node) => {
  const options = node.kind === "join" && node.condition ? disjuncts(node.condition) : [];
  if (node.kind !== "join" || options.length < 2) return false;
  const keys = options.map((condition) => writtenKeys({ ...node, condition }));
  const isShared = (pair: KeyPair): boolean => keys.every((others) => others.some((other) => sameList(other, pair)));
  return keys.every(({ length }) => length > 0) && !keys[0]?.some(isShared) && node;
}, "join");
