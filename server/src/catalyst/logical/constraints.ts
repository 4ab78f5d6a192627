// What Spark knows to be true of every row of a plan. Inferred filters and outer-join elimination rest on it.
import { LIMITS } from "../../base/limits.ts";
import { predicate } from "../expressions/build.ts";
import {
  hasAggregate,
  hasCorrelatedSubquery,
  isDeterministic,
  propagatesNull,
  toAttribute,
} from "../expressions/properties.ts";
import {
  conjunction,
  conjuncts,
  includes,
  isCall,
  operands,
  placesOfId,
  readsOnly,
  references,
  replace,
  same,
  substitute,
  unique,
} from "../expressions/traversal.ts";
import type { Attribute, Expression, Named } from "../trees/expression.ts";
import type { LogicalPlan, Union } from "../trees/logical.ts";
import { restored } from "./checkpoint.ts";
import { perPlan } from "./memo.ts";

function swapped(constraints: readonly Expression[], from: Expression, to: Expression): Expression[] {
  const [column] = references(from);
  return constraints.flatMap((constraint) => {
    if (column && !references(constraint).some(({ id }) => id === column.id)) return [];
    const result = replace(constraint, (node) => (same(node, from) ? to : undefined));
    return result === constraint ? [] : [result];
  });
}

const isColumn = ({ kind }: Expression): boolean => kind === "attribute";
const isCastColumn = (expression: Expression): boolean =>
  expression.kind === "cast" && isColumn(expression.children[0]);

function byColumn(constraints: readonly Expression[]): Map<number, Expression[]> {
  const about = new Map<number, Expression[]>();
  for (const constraint of constraints) {
    for (const { id } of references(constraint)) {
      if (!about.has(id)) about.set(id, []);
      about.get(id)?.push(constraint);
    }
  }
  return about;
}

/** From `a = b` and `a > 5` follows `b > 5`. */
export function withEqualities(constraints: readonly Expression[]): Expression[] {
  const facts = constraints.filter((constraint) => !isCall(constraint, "isnotnull"));
  let about: ReadonlyMap<number, readonly Expression[]> | undefined;
  const inferred = facts.flatMap((fact) => {
    const [a, b] = operands(fact, "=") ?? [];
    if (a === undefined || b === undefined || facts.length === 1) return [];
    const carried = (from: Expression, to: Expression): Expression[] => {
      if (from.kind !== "attribute" || !(isColumn(to) || isCastColumn(to))) return [];
      const candidates = from.outer ? facts : ((about ??= byColumn(facts)).get(from.id) ?? []);
      return swapped(
        candidates.filter((other) => other !== fact),
        from,
        to,
      );
    };
    return [...carried(a, b), ...carried(b, a)];
  });
  return unique([...constraints, ...inferred]);
}

function isField(expression: Expression): boolean {
  return isColumn(expression) || (isCall(expression, "getfield") && expression.children.slice(0, 1).every(isField));
}

function mustNotBeNull(expression: Expression): Expression[] {
  if (isField(expression)) return [expression];
  return propagatesNull(expression) ? expression.children.flatMap(mustNotBeNull) : [];
}

export function notNullTests(constraints: readonly Expression[]): Expression[] {
  return constraints
    .flatMap((constraint) =>
      (isCall(constraint, "isnotnull") ? constraint.children : [constraint]).flatMap(mustNotBeNull),
    )
    .map((column) => predicate("isnotnull", column));
}

/** Those that say something about these columns alone, beyond what their nullability says. */
export function constraintsOn(constraints: readonly Expression[], output: readonly Attribute[]): Expression[] {
  return unique(constraints).filter((constraint) => {
    if (references(constraint).length === 0 || !readsOnly(constraint, output) || !isDeterministic(constraint))
      return false;
    const [tested] = constraint.children;
    return !(
      isCall(constraint, "isnotnull") &&
      tested?.kind === "attribute" &&
      placesOfId(output, tested.id).some((place) => output[place]?.nullable === false)
    );
  });
}

function throughAliases(constraints: readonly Expression[], list: readonly Named[]): readonly Expression[] {
  let all = constraints;
  for (const item of list) {
    if (item.kind !== "alias" || all.length > LIMITS.constraints) continue;
    const [value] = item.children;
    const more =
      value.kind === "literal" ? [predicate("<=>", toAttribute(item), value)] : swapped(all, value, toAttribute(item));
    if (more.length > 0) all = [...all, ...more];
  }
  return all;
}

/** What all inputs share, and for each column the choice between what they say of it alone. */
function ofUnion({ children, output }: Union): readonly Expression[] {
  const perInput = children.map((child) => {
    const renamed = new Map(child.output.map((column, i) => [column.id, output[i] ?? column]));
    const notNull = child.output
      .filter((column, i) => !column.nullable && output[i]?.nullable)
      .map((column) => predicate("isnotnull", column));
    return [...constraintsOf(child), ...notNull].map((constraint) => substitute(constraint, renamed));
  });
  return perInput.reduce((a, b) => {
    const shared = a.filter((constraint) => includes(b, constraint));
    const about = (side: readonly Expression[], column: Attribute): Expression | undefined =>
      conjunction(
        side.filter(
          (constraint) =>
            !includes(shared, constraint) && references(constraint).length === 1 && readsOnly(constraint, [column]),
        ),
      );
    const choices = output.flatMap((column) => {
      const [left, right] = [about(a, column), about(b, column)];
      return left && right ? [predicate("or", left, right)] : [];
    });
    return [...shared, ...choices];
  });
}

function stated(plan: LogicalPlan): readonly Expression[] {
  switch (plan.kind) {
    case "filter":
      return [
        ...constraintsOf(plan.children[0]),
        ...conjuncts(plan.condition).filter((condition) => !hasCorrelatedSubquery(condition)),
      ];
    case "project":
      return throughAliases(constraintsOf(plan.children[0]), plan.list);
    case "aggregate":
      return throughAliases(
        constraintsOf(plan.children[0]),
        plan.list.filter((item) => !hasAggregate(item)),
      );
    case "union":
      return ofUnion(plan);
    case "join": {
      const [left, right] = plan.children;
      if (plan.type === "Inner" || plan.type === "Cross")
        return [...constraintsOf(left), ...constraintsOf(right), ...conjuncts(plan.condition)];
      if (plan.type === "LeftSemi") return [...constraintsOf(left), ...conjuncts(plan.condition)];
      return plan.type === "FullOuter" ? [] : constraintsOf(plan.type === "RightOuter" ? right : left);
    }
    case "opaque": {
      const saved = plan.checkpoint?.();
      return saved?.constraints.flatMap((constraint) => restored(saved, plan.output, constraint)) ?? [];
    }
    case "expand":
    case "pythonMap":
      return [];
    default:
      return plan.children[0] ? constraintsOf(plan.children[0]) : [];
  }
}

export const constraintsOf: (plan: LogicalPlan) => readonly Expression[] = perPlan((plan) => {
  const given = stated(plan);
  if (given.length === 0) return given;
  return constraintsOn([...withEqualities(given), ...notNullTests(given)], plan.output).slice(0, LIMITS.constraints);
});
