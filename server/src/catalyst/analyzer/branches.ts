import type { Origin } from "../../base/span.ts";
import { foldName } from "../../base/symbolic.ts";
import { attribute } from "../expressions/build.ts";
import { hiding, hidingFolded, isOpen, UnlistedColumns } from "../expressions/open-schema.ts";
import { expressionText } from "../expressions/print.ts";
import { hasScalarUdf } from "../expressions/properties.ts";
import { idsOf } from "../expressions/traversal.ts";
import { fingerprint, haveOneShape, sameResult } from "../logical/fingerprint.ts";
import { expressionsOf } from "../logical/make.ts";
import type { Attribute, Expression } from "../trees/expression.ts";
import type { LogicalPlan } from "../trees/logical.ts";
import { sameType, UNKNOWN } from "../types.ts";
import { Frame } from "./frame.ts";
import { findColumn, findName, inAnyCase } from "./names.ts";

const OPTIONAL_STEP = "a step that depends on a branch";
const ALTERNATIVE = "one of several branches";

/** Many merges of one kind in a row show as one. */
function below(plan: LogicalPlan, label: string): LogicalPlan {
  return plan.kind === "opaque" && plan.label === label ? (plan.children[0] ?? plan) : plan;
}

/** The plan, then each input below it for as long as no row can have changed partition. */
function narrowAncestry(plan: LogicalPlan): LogicalPlan[] {
  const ancestry = [plan];
  for (let node = plan; isNarrow(node); ancestry.push(node)) node = node.children[0]!;
  return ancestry;
}

function isNarrow(plan: LogicalPlan): boolean {
  const narrow =
    plan.kind === "opaque" ? plan.narrow : ["project", "filter", "alias", "generate", "sample"].includes(plan.kind);
  return narrow && !expressionsOf(plan).some(hasScalarUdf);
}

/** A column that both branches have keeps its identity, and one that only shares a name gets a new one. */
function agreedColumns(a: readonly Attribute[], b: readonly Attribute[]): Attribute[] {
  const named = (columns: readonly Attribute[]): Attribute[] => columns.filter(({ rest }) => !rest);
  const [inA, inB] = [idsOf(a), idsOf(b)];
  const namesInA = new Set(a.map(({ name }) => foldName(name)));
  const all = [...named(a), ...named(b).filter(({ name }) => !namesInA.has(foldName(name)))];
  const columns = all.flatMap((column) => {
    if ((inA.has(column.id) || findColumn(a, column)) && (inB.has(column.id) || findColumn(b, column))) return column;
    const [left, right] = [a, b].map((side) => inAnyCase(side, column.name));
    return left && right ? [attribute(column.name, sameType(left.type, right.type) ? left.type : UNKNOWN)] : [];
  });
  const names = columns.map(({ name }) => name);
  const kept = new Set(names);
  // A column that one branch adds is unknown, and must not be taken for one of the input's.
  const unsure = all.filter(({ name }) => !kept.has(name)).map(({ name }) => attribute(name, UNKNOWN));
  const listed = [...columns, ...unsure];
  const folded = listed.map(({ name }) => foldName(name));
  const shared = a.flatMap((rest) => {
    const other = rest.rest && b.find(({ id }) => id === rest.id)?.rest;
    return other ? [hidingFolded(rest, other, folded)] : [];
  });
  if (shared.length > 0) return [...listed, ...shared];
  const complete = columns.length === all.length && !isOpen(a) && !isOpen(b);
  return complete ? columns : [...columns, hiding(new UnlistedColumns().rest, names)];
}

const textOf = (expressions: readonly Expression[]): string =>
  expressions.map((expression) => expressionText(expression).replace(/#\d+L?/g, "")).join();

/** What an operator does to the place of rows, by the names of its keys. Nothing, where that is not certain. */
export function movement(plan: LogicalPlan): string | undefined {
  switch (plan.kind) {
    case "repartition":
      return `${plan.form} ${plan.count} ${textOf(plan.keys)}`;
    case "aggregate":
    case "deduplicate":
      return textOf(plan.keys);
    case "window":
      return `${textOf(plan.partitionBy)} ${textOf(plan.orderBy)}`;
    case "join":
      return `${plan.type} ${textOf(expressionsOf(plan))}`;
    case "sort":
      return `${plan.global} ${textOf(plan.order)}`;
    case "hint":
      return plan.strategy;
    default:
      return undefined;
  }
}

/** Whether two plans read the same inputs and move their rows in the same way. */
function moveAlike(a: LogicalPlan, b: LogicalPlan): boolean {
  const [left = a, right = b] = [narrowAncestry(a).at(-1), narrowAncestry(b).at(-1)];
  if (sameResult(left, right) && left.kind === right.kind) return true;
  const text = left.kind === right.kind ? movement(left) : undefined;
  return (
    text !== undefined &&
    text === movement(right) &&
    left.children.every((child, i) => moveAlike(child, right.children[i]!))
  );
}

/** The columns of `plan`, with those that it passes on from `base` exchanged for their namesakes in `other`. */
function rebased({ output }: LogicalPlan, base: LogicalPlan, other: LogicalPlan): Attribute[] {
  const rests = ({ output: columns }: LogicalPlan) => columns.filter(({ rest }) => rest);
  return output.map((column) => {
    if (!findColumn(base.output, column)) return column;
    if (column.rest) {
      const namesake = rests(other)[rests(base).findIndex(({ id }) => id === column.id)];
      return namesake ? hiding(namesake, [...column.rest]) : column;
    }
    const namesake = findName(other.output, [column.name]);
    return namesake?.kind === "attribute" ? namesake : column;
  });
}

/** A frame that is `a` or `b`, keeping what they agree on. */
export function mergeBranches(a: Frame, b: Frame, origin: Origin): Frame {
  if (
    a.plan === b.plan ||
    (a.plan.size === b.plan.size && haveOneShape(a.plan, b.plan) && fingerprint(a.plan) === fingerprint(b.plan))
  )
    return a;
  const [left, right] = [narrowAncestry(a.plan), narrowAncestry(b.plan)];
  const [leftBase = a.plan, rightBase = b.plan] = [left.at(-1), right.at(-1)];
  const common = leftBase === rightBase ? left.at(-sharedLength(left, right)) : undefined;
  const shared = common ?? (moveAlike(leftBase, rightBase) ? leftBase : undefined);
  const columns = agreedColumns(
    a.plan.output,
    shared && !common ? rebased(b.plan, rightBase, leftBase) : b.plan.output,
  );
  if (shared)
    return new Frame(below(shared, OPTIONAL_STEP), a.session).opaque(OPTIONAL_STEP, { columns }, origin, {
      narrow: true,
    });
  const [one, other] = [below(a.plan, ALTERNATIVE), below(b.plan, ALTERNATIVE)];
  return new Frame(other.size > one.size ? other : one, a.session).opaque(ALTERNATIVE, { columns }, origin, {
    alternatives: [a.plan, b.plan],
  });
}

function sharedLength(a: readonly LogicalPlan[], b: readonly LogicalPlan[]): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}
