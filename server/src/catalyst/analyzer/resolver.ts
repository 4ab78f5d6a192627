import type { Origin } from "../../base/span.ts";
import { foldName, isSymbolic } from "../../base/symbolic.ts";
import { alias, literal, opaque, opaqueColumns } from "../expressions/build.ts";
import { defaultName } from "../expressions/default-name.ts";
import { hasRole } from "../expressions/functions.ts";
import { hiding } from "../expressions/open-schema.ts";
import { toAttribute } from "../expressions/properties.ts";
import { includes, isCall, references, replace, same, unaliased, withChildren } from "../expressions/traversal.ts";
import { make } from "../logical/make.ts";
import { withInputs } from "../logical/traversal.ts";
import type { Settings } from "../settings.ts";
import type { Attribute, Call, Expression, OuterScope, Star } from "../trees/expression.ts";
import type { Aggregate, LogicalPlan } from "../trees/logical.ts";
import { BOOLEAN, TIMESTAMP } from "../types.ts";
import { extractValue, resolveCall, resolveWindow } from "./calls.ts";
import { castTo } from "./coercion.ts";
import { GROUPING_ID, groupingValue, isGrouping } from "./grouping-sets.ts";
import { findColumn, findName, findNestedName, isQualifiedBy, namedIn } from "./names.ts";
import { resolveSubquery } from "./subqueries.ts";
import { isTimeWindow, withTimeWindow } from "./time-windows.ts";

export interface Variables {
  /** The value of a SQL session variable. */
  variable?(name: string): Expression | undefined;
}

/** What one operation is analysed with. */
export interface Analysis {
  readonly settings: Settings;
  readonly outer: OuterScope | undefined;
  readonly origin: Origin | undefined;
  readonly variables: Variables;
}

type Reached = readonly [plan: LogicalPlan, found: Expression];
const PASSES_COLUMNS = new Set([
  "filter",
  "sort",
  "limit",
  "offset",
  "sample",
  "repartition",
  "hint",
  "window",
  "generate",
  "deduplicate",
  "join",
]);

/** Finds something at or below `plan`, and makes every projection on the way pass it up. */
function reach(plan: LogicalPlan, find: (node: LogicalPlan) => Reached | undefined): Reached | undefined {
  const here = find(plan);
  if (here || !(plan.kind === "project" || plan.kind === "aggregate" || PASSES_COLUMNS.has(plan.kind))) return here;
  const semi = plan.kind === "join" && (plan.type === "LeftSemi" || plan.type === "LeftAnti");
  for (const [index, child] of plan.children.slice(0, semi ? 1 : 2).entries()) {
    const [widened, found] = (plan.kind === "aggregate" ? find(child) : reach(child, find)) ?? [];
    if (widened === undefined || found === undefined) continue;
    if (plan.kind !== "project" && plan.kind !== "aggregate")
      return [
        withInputs(
          plan,
          plan.children.map((input, i) => (i === index ? widened : input)),
        ),
        found,
      ];
    if (plan.kind === "aggregate" && !references(found).every((column) => includes(plan.keys, column)))
      return undefined;
    const renamed = plan.kind === "aggregate" && plan.list.find((item) => same(unaliased(item), found));
    if (renamed) return [plan, toAttribute(renamed)];
    const missing = references(found).filter((column) => !includes(plan.output, column));
    return [make({ ...plan, children: [widened], list: [...plan.list, ...missing] }), found];
  }
  return undefined;
}

function aggregateBelow(plan: LogicalPlan): Aggregate | undefined {
  if (plan.kind === "aggregate") return plan;
  return plan.kind === "filter" || plan.kind === "project" || plan.kind === "window"
    ? aggregateBelow(plan.children[0])
    : undefined;
}

/** Resolves expressions against a plan. `plan` grows when they need columns that it had dropped. */
export class Resolver {
  plan: LogicalPlan;
  /** The columns before any were brought back. */
  readonly output: readonly Attribute[];
  readonly #analysis: Analysis;
  /** Aliases that a name falls back to: earlier items of a select list, or the list of an aggregate. */
  readonly aliases = new Map<string, Expression>();
  usedAlias = false;
  #liftsAggregates = false;
  /** Spark allows one time window in an operator. */
  #window: Attribute | undefined;

  constructor(analysis: Analysis, plan: LogicalPlan) {
    this.#analysis = analysis;
    this.plan = plan;
    this.output = plan.output;
  }

  /** A name among the visible columns. */
  lookUp(parts: readonly string[]): Expression | undefined {
    return (
      findName(this.output, parts, this.#analysis.settings.flag("caseSensitive")) ?? findNestedName(this.output, parts)
    );
  }

  expand({ qualifier, except, children }: Star): Expression[] {
    if (children.length > 0) return children.flatMap((child) => [...this.#splitOff(child), this.resolve(child)]);
    const qualified = (plan: LogicalPlan): Attribute[] =>
      plan.output.filter((column) => isQualifiedBy(column, qualifier));
    let columns = this.output.filter((column) => isQualifiedBy(column, qualifier));
    // `t.*` after a USING join has the key that the join's projection dropped.
    const below = this.plan.kind === "project" ? this.plan.children[0] : undefined;
    if (qualifier.length > 0 && below?.kind === "join" && this.plan.origin === below.origin) {
      columns = qualified(below)
        .flatMap((column) => [...this.#splitOff(column), this.#reach((output) => findColumn(output, column))])
        .filter((column) => column?.kind === "attribute");
    }
    if (columns.length > 0 || qualifier.length === 0) {
      const hidden = new Set(except.map(foldName));
      return columns
        .filter((column) => column.rest || !hidden.has(foldName(column.name)))
        .map((column) => hiding(column, except));
    }
    const struct = this.lookUp(qualifier);
    if (struct?.type.name !== "struct")
      return [{ ...opaqueColumns(`${qualifier.join(".")}.*`), children: struct ? [struct] : [] }];
    return struct.type.fields.map(({ name }) => alias(extractValue(struct, literal(name)), name));
  }

  resolve(expression: Expression): Expression {
    const { settings } = this.#analysis;
    switch (expression.kind) {
      case "literal":
      case "subquery":
        return expression;
      case "column": {
        const mayBeKey =
          this.#liftsAggregates && expression.parts.length > 1 && !findName(this.output, expression.parts);
        const found = (mayBeKey && this.#lift(expression)) || this.#byName(expression.parts);
        const isElsewhere = found && expression.lacking && references(found).some(({ schema }) => schema);
        return found && !isElsewhere ? found : opaque(expression.parts.join("."));
      }
      case "attribute": {
        if (expression.outer) return expression;
        const { name } = expression;
        const found = this.#reach((output) => findColumn(output, expression));
        // `df["ID"]` keeps its own spelling, as `col("ID")` does.
        if (found?.kind === "attribute" && found.name !== name && expression.takenFrom) return { ...found, name };
        return found ?? this.#byName([name]) ?? opaque(name);
      }
      case "star":
        return opaqueColumns("*");
      case "unresolvedSubquery": {
        const values = expression.children.map((value) => this.resolve(value));
        return resolveSubquery(expression, values, (parts) => this.forSubquery(parts), settings);
      }
    }
    const lifted = this.#liftsAggregates && this.#lift(expression);
    if (lifted) return lifted;
    const counted =
      (expression.kind === "call" || expression.kind === "aggregate") &&
      expression.name === "count" &&
      !expression.distinct;
    // An alias inside an expression names nothing, except a field of a struct.
    const keepsAliases = isCall(expression, "struct") || isCall(expression, "row");
    const children: Expression[] = [];
    for (const child of expression.children) {
      if (child.kind === "star")
        for (const part of counted ? [literal(1)] : this.#operands(child, expression)) children.push(part);
      else children.push(keepsAliases ? this.resolve(child) : unaliased(this.resolve(child)));
    }
    const node = withChildren(expression, children);
    if (node.type.name === "unknown" && node.kind === "call" && isTimeWindow(node)) return this.#timeWindow(node);
    if (node.kind === "call" || node.kind === "aggregate") return resolveCall(node, settings.flag("ansi.enabled"));
    if (node.kind === "window") return resolveWindow(node);
    if (node.kind !== "udf") return node;
    const plain = settings.flag("execution.pythonUDF.arrow.enabled") ? "arrowRows" : "pickled";
    return { ...node, flavor: node.flavor === "default" ? plain : node.flavor, origin: this.#analysis.origin };
  }

  /** A sort or partitioning key, which may use the aggregates and grouping expressions of the aggregate below. */
  resolveKey(key: Expression): Expression {
    this.#liftsAggregates = true;
    return unaliased(this.resolve(key));
  }

  resolveCondition(condition: Expression): Expression {
    const resolved = this.resolveKey(condition);
    return resolved.type.name === "void" ? castTo(resolved, BOOLEAN) : resolved;
  }

  /** The columns that the rest of an open schema once stood for and that are listed since, such as a join's keys. */
  #splitOff(earlier: Expression): Expression[] {
    if (earlier.kind !== "attribute" || earlier.rest === undefined) return [];
    const names = findColumn(this.output, earlier)?.rest ?? [];
    return [...names].flatMap((name) => {
      const column = earlier.schema?.hasSeen(name) ? namedIn(earlier, name) : undefined;
      return (column && this.#reach((output) => findColumn(output, column))) ?? [];
    });
  }

  /** What a star gives an expression. One that cannot take that many operands gets an unknown value. */
  #operands(star: Star, parent: Expression): readonly Expression[] {
    const columns = this.expand(star);
    const takesOne = parent.kind === "alias" || parent.kind === "cast" || parent.kind === "order";
    return columns.length === 0 || (takesOne && columns.length > 1) ? [opaque("*", columns)] : columns;
  }

  #timeWindow(node: Call): Expression {
    const [time, ...durations] = node.children;
    if (time === undefined) return node;
    if (this.#window === undefined)
      [this.plan, this.#window] = withTimeWindow(
        node.name,
        this.plan,
        [castTo(time, TIMESTAMP), ...durations],
        this.#analysis.origin,
      );
    return this.#window;
  }

  #byName(parts: readonly string[]): Expression | undefined {
    const caseSensitive = this.#analysis.settings.flag("caseSensitive");
    const aliased = parts.length === 1 ? this.aliases.get(foldName(parts[0] ?? "")) : undefined;
    const visible = findName(this.output, parts, caseSensitive);
    // A column that exists only because it was just named loses to an alias of that name.
    if (
      aliased &&
      (visible === undefined ||
        (visible.kind === "attribute" && visible.schema && !includes(references(aliased), visible)))
    ) {
      this.usedAlias = true;
      return aliased;
    }
    // So does it to a session variable.
    const variable = this.#analysis.variables.variable?.(parts.at(-1) ?? "");
    const isVariable = variable && /^(?:(?:system\.)?session)?$/i.test(parts.slice(0, -1).join("."));
    if (isVariable && (visible === undefined || references(visible).some(({ schema }) => schema))) return variable;
    return (
      visible ??
      this.#dropped(parts, caseSensitive) ??
      this.#analysis.outer?.(parts) ??
      findNestedName(this.output, parts)
    );
  }

  forSubquery(parts: readonly string[]): Expression | undefined {
    const found = findName(this.output, parts) ?? this.#dropped(parts);
    return found && replace(found, (node) => (node.kind === "attribute" ? { ...node, outer: true } : undefined));
  }

  /** A visible column whose name is out of sight is more likely meant than one that was dropped. */
  #dropped(parts: readonly string[], caseSensitive?: boolean): Expression | undefined {
    if (this.output.some(({ name }) => isSymbolic(name))) return undefined;
    return this.#reach((output) => findName(output, parts, caseSensitive));
  }

  #reach(find: (output: readonly Attribute[]) => Expression | undefined): Expression | undefined {
    return this.#widen((node) => {
      const found = find(node.output);
      return found && [node, found];
    });
  }

  #widen(find: (node: LogicalPlan) => Reached | undefined): Expression | undefined {
    const reached = reach(this.plan, find);
    if (reached) this.plan = reached[0];
    return reached?.[1];
  }

  #grouping(call: Expression, keys: readonly Expression[]): Expression | undefined {
    const columns = keys.filter((key) => key.kind === "attribute");
    const last = columns.pop();
    const id = last?.name === GROUPING_ID ? this.#reach((output) => findColumn(output, last)) : undefined;
    const named = call.children.map((child) => (child.kind === "column" && findName(columns, child.parts)) || child);
    return id && groupingValue(withChildren(call, named), columns, id);
  }

  /** Has the aggregate below compute `expression`, if that is an aggregate call or one of its keys. */
  #lift(expression: Expression): Expression | undefined {
    // A name with dots may be a field, which is a call once it is resolved.
    const kind = expression.kind === "column" ? "call" : expression.kind;
    const below = kind === "call" || kind === "aggregate" || kind === "cast" ? aggregateBelow(this.plan) : undefined;
    if (below === undefined) return undefined;
    if (isGrouping(expression)) return this.#grouping(expression, below.keys);
    const aggregates = kind === "aggregate" || hasRole(expression, "aggregate");
    if (!aggregates && !below.keys.some((key) => key.kind === kind)) return undefined;
    const value = new Resolver(this.#analysis, below.children[0]).resolve(expression);
    if (value.kind === "attribute") return undefined;
    if (!aggregates && !includes(below.keys, value)) return undefined;
    return this.#widen((node) => {
      if (node !== below) return undefined;
      const existing = below.list.find((item) => same(unaliased(item), value));
      const item = existing ?? alias(value, defaultName(value));
      return [existing ? below : make({ ...below, list: [...below.list, item] }), toAttribute(item)];
    });
  }
}
