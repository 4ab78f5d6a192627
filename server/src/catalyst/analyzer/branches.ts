import type { Origin } from "../../base/span.ts";
import { attribute } from "../expressions/build.ts";
import type { Attribute } from "../expressions/expression.ts";
import { hiding, isOpen, OpenSchema } from "../expressions/open-schema.ts";
import { isScalarUdf } from "../expressions/properties.ts";
import { contains } from "../expressions/traversal.ts";
import { fingerprint } from "../logical/fingerprint.ts";
import { make } from "../logical/make.ts";
import type { LogicalPlan } from "../logical/plan.ts";
import { expressionsOf } from "../logical/traversal.ts";
import { sameType, UNKNOWN } from "../types.ts";
import { Frame } from "./frame.ts";
import { findColumn, sameName } from "./names.ts";

/** The plan, then each input below it for as long as no row can have changed partition. */
function narrowAncestry(plan: LogicalPlan): LogicalPlan[] {
  const [child] = plan.children;
  const narrow =
    plan.kind === "opaque" ? plan.narrow : ["project", "filter", "alias", "generate", "sample"].includes(plan.kind);
  const passes = child && narrow && !expressionsOf(plan).some((expression) => contains(expression, isScalarUdf));
  return passes ? [plan, ...narrowAncestry(child)] : [plan];
}

/** A column that both branches have keeps its identity, and one that only shares a name gets a new one. */
function agreedColumns(a: readonly Attribute[], b: readonly Attribute[]): Attribute[] {
  const named = (columns: readonly Attribute[]): Attribute[] => columns.filter(({ rest }) => !rest);
  const all = [...named(a), ...named(b).filter(({ name }) => !a.some((column) => sameName(column.name, name)))];
  const columns = all.flatMap((column) => {
    if (findColumn(a, column) && findColumn(b, column)) return [column];
    const [left, right] = [a, b].map((side) => side.find(({ name }) => sameName(name, column.name)));
    return left && right ? [attribute(column.name, sameType(left.type, right.type) ? left.type : UNKNOWN)] : [];
  });
  const names = columns.map(({ name }) => name);
  const shared = a.flatMap((rest) => {
    const other = rest.rest && b.find(({ id }) => id === rest.id)?.rest;
    return other ? [hiding(rest, [...other, ...names])] : [];
  });
  const complete = columns.length === all.length && (shared.length > 0 || !(isOpen(a) || isOpen(b)));
  // A column that one branch adds is unknown, and must not be taken for one of the input's.
  const unsure = all.filter(({ name }) => !names.includes(name));
  if (shared.length > 0)
    return [
      ...columns,
      ...unsure.map(({ name }) => attribute(name, UNKNOWN)),
      ...shared.map((rest) =>
        hiding(
          rest,
          unsure.map(({ name }) => name),
        ),
      ),
    ];
  return complete ? columns : [...columns, hiding(new OpenSchema().rest, names)];
}

/** A frame that is `a` or `b`, keeping what they agree on. */
export function mergeBranches(a: Frame, b: Frame, origin: Origin): Frame {
  if (a.plan === b.plan || (a.plan.size === b.plan.size && fingerprint(a.plan) === fingerprint(b.plan))) return a;
  const others = new Set(narrowAncestry(b.plan));
  const shared = narrowAncestry(a.plan).find((plan) => others.has(plan));
  const columns = agreedColumns(a.plan.output, b.plan.output);
  const child = shared ?? (b.plan.size > a.plan.size ? b.plan : a.plan);
  const label = shared ? "a step that depends on a branch" : "one of several branches";
  return new Frame(
    make({ kind: "opaque", children: [child], label, columns, narrow: shared !== undefined, origin }),
    a.session,
  );
}
