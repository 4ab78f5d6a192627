import { isSymbolic } from "../base/symbolic.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import { searchFor } from "./search.ts";

/** The analyzer stands in for a `USING` column that a side lacks with an unknown value of that name, in a step of its own. */
export function missingKeyOf(node: LogicalPlan): string | undefined {
  const added = node.kind === "project" && node.origin === undefined ? node.list.at(-1) : undefined;
  const value = added?.kind === "alias" ? added.children[0] : undefined;
  return value?.kind === "opaque" && value.label === added?.name ? value.label : undefined;
}

/** `withColumn(name, ...)` may replace any column, and `col(name).alias(...)` may copy any. */
const namesUnseen = (item: Expression): boolean =>
  item.kind === "alias" &&
  (isSymbolic(item.name) || (item.children[0].kind === "opaque" && isSymbolic(item.children[0].label)));

const unseenNamesIn = searchFor((node) => node.kind === "project" && node.list.some(namesUnseen), "project");

/** Whether a step names a column that is out of sight, so that the keys of a join above may be other than they seem. */
export function namesUnseenColumn(plan: LogicalPlan): boolean {
  return unseenNamesIn(plan).length > 0;
}

const missingKeysIn = searchFor(missingKeyOf, "project");

/** Whether a plan joins on a column that one side is not known to have. Its shuffles then tell nothing. */
export function joinsOnMissingColumn(plan: LogicalPlan): boolean {
  return missingKeysIn(plan).length > 0;
}
