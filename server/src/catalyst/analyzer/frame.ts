import { LIMITS } from "../../base/limits.ts";
import type { Origin } from "../../base/span.ts";
import { type Count, sameName } from "../../base/symbolic.ts";
import { alias, asOrder, attribute, column, columnPath, columnWith } from "../expressions/build.ts";
import { hiding, isOpen, UnlistedColumns } from "../expressions/open-schema.ts";
import { make } from "../logical/make.ts";
import { perPlan } from "../logical/memo.ts";
import type { Settings } from "../settings.ts";
import type { Attribute, Expression, OuterScope } from "../trees/expression.ts";
import type {
  Checkpoint,
  JoinStrategyHint,
  JoinType,
  LocalData,
  LogicalPlan,
  PythonMap,
  Repartition,
} from "../trees/logical.ts";
import type { ScanSource, WriteTarget } from "../trees/source.ts";
import { BIGINT, type Field, UNKNOWN, unpadded } from "../types.ts";
import { aggregate, expandedValues, pivot, type Grouping, type Pivot } from "./aggregate.ts";
import { withCharsPadded } from "./char-padding.ts";
import { dropColumns, duplicateKeys, renameColumns, withColumns } from "./columns.ts";
import { withoutSharedColumns } from "./fresh-ids.ts";
import { lateralView } from "./generators.ts";
import { join, type JoinCondition } from "./join.ts";
import { type Lateral, lateralJoin } from "./lateral.ts";
import { pullOutNondeterministic } from "./nondeterministic.ts";
import { withOuterColumns } from "./outer-columns.ts";
import { pythonMap } from "./python-map.ts";
import { Resolver, type Analysis, type Variables } from "./resolver.ts";
import { select } from "./select.ts";
import { setOperation, union, type UnionOptions } from "./set-operations.ts";
import { unpivot, type Unpivot } from "./unpivot.ts";

export type PlanLimit = "planNodes" | "planDepth" | "planColumns" | "expandValues";

/** The live session of a frame. Analysis reads its settings at each call, as Spark does. */
export interface Session extends Variables {
  readonly settings: Settings;
  /** Called when a plan outgrows a limit, after which the frame is opaque. */
  tooLarge(limit: PlanLimit, origin: Origin): void;
}

/** The columns that the source gives. With `open`, there may be others. */
export interface Schema {
  readonly fields: readonly Field[];
  readonly open: boolean;
}

/** Estimates follow a checkpoint or an RDD to the plan behind it, so a chain of them needs a bound too. */
const depthOfLineage = perPlan((plan): number => {
  const behind = plan.kind === "local" ? (plan.from ?? plan.reads) : plan.kind === "opaque" ? plan.from : undefined;
  const inputs = behind ? [behind] : plan.children;
  return 1 + Math.max(0, ...inputs.map(depthOfLineage));
});

export const UNKNOWN_SCHEMA: Schema = { fields: [], open: true };

export function columnsOf({ fields, open }: Schema): Attribute[] {
  const named = fields.map(({ name, type, nullable }) => attribute(name, type, nullable));
  return open ? [...named, new UnlistedColumns().rest] : named;
}

/**
 * An analysed logical plan with the operations of Spark's Dataset. Immutable. Operations take unresolved expressions
 * and never throw: a name that cannot be found becomes an opaque value.
 */
export class Frame {
  readonly plan: LogicalPlan;
  readonly session: Session;
  readonly #outer: OuterScope | undefined;

  constructor(plan: LogicalPlan, session: Session, outer?: OuterScope) {
    this.plan = plan;
    this.session = session;
    this.#outer = outer;
  }

  /** The schema lists partition columns last. A column that the layout names exists, listed or not. */
  static scan(session: Session, source: ScanSource, schema: Schema, origin: Origin): Frame {
    const fields = schema.fields.map(({ name, type }) => ({ name, type: unpadded(type) }));
    for (const { column: name } of source.transforms ?? [])
      if (!fields.some((field) => sameName(field.name, name))) fields.push({ name, type: UNKNOWN });
    const { columns: bucketKeys = [], sortColumns = [] } = (schema.open && source.bucket) || {};
    for (const name of [...bucketKeys, ...sortColumns].reverse())
      if (!fields.some((field) => sameName(field.name, name))) fields.unshift({ name, type: UNKNOWN });
    const columns = columnsOf({ fields, open: schema.open });
    const relation = make({ kind: "relation", children: [], columns, source, origin });
    if (source.table === undefined) return new Frame(relation, session);
    const pads = session.settings.flag("readSideCharPadding");
    return new Frame(pads ? withCharsPadded(relation, schema.fields) : relation, session).#qualified(
      source.table.split("."),
    );
  }

  static range(
    session: Session,
    range: Record<"start" | "end" | "step", Count>,
    slices: Count | undefined,
    origin: Origin,
  ): Frame {
    const columns = [attribute("id", BIGINT, false)];
    return new Frame(make({ kind: "range", children: [], columns, ...range, slices, origin }), session);
  }

  static local(
    session: Session,
    schema: Schema,
    data: Pick<LocalData, "form" | "rowCount" | "rows" | "from" | "reads">,
    origin: Origin,
  ): Frame {
    const leaf = make({ kind: "local", children: [], columns: columnsOf(schema), ...data, origin });
    const frame = new Frame(leaf, session);
    return depthOfLineage(leaf) > LIMITS.planDepth ? frame.#giveUp("planDepth", origin) : frame;
  }

  /** What a query with no `FROM` reads. */
  static oneRow(session: Session, origin: Origin): Frame {
    return Frame.local(session, { fields: [], open: false }, { form: "oneRow", rowCount: 1 }, origin);
  }

  /** A frame from out of sight, such as a parameter. `label` is its Python name. */
  static unknown(session: Session, label: string, origin: Origin, schema = UNKNOWN_SCHEMA): Frame {
    const columns = columnsOf(schema);
    return new Frame(make({ kind: "opaque", children: [], label, columns, narrow: false, origin }), session);
  }

  /** The rows of this frame as a checkpoint gives them back. */
  checkpoint(label: string, checkpoint: () => Checkpoint, origin: Origin): Frame {
    const columns = columnsOf(this.schema);
    const leaf = make({
      kind: "opaque",
      children: [],
      label,
      columns,
      narrow: false,
      checkpoint,
      from: depthOfLineage(this.plan) < LIMITS.planDepth ? this.plan : undefined,
      origin,
    });
    return new Frame(leaf, this.session);
  }

  get schema(): Schema {
    const { output } = this.plan;
    const fields = output.filter(({ rest }) => !rest).map(({ name, type, nullable }) => ({ name, type, nullable }));
    return { fields, open: isOpen(output) };
  }

  /** `df["name"]`: the column as this frame has it, usable in the frames made from it. */
  column(name: string): Expression {
    const reference = column(name);
    if (reference.kind === "star") {
      const columns = this.#resolver().expand(reference);
      return { ...reference, children: columns };
    }
    const found = this.#resolver().lookUp(reference.parts);
    return found?.kind === "attribute"
      ? columnWith(found, { takenFrom: this.plan })
      : (found ?? { ...reference, lacking: true });
  }

  /** The expression resolved against this frame, with its type. */
  resolve(expression: Expression): Expression {
    return this.#resolver().resolve(expression);
  }

  /** For the FROM clause of a subquery: names that it lacks are looked up in the query around it. */
  within(outer: OuterScope): Frame {
    return new Frame(this.plan, this.session, outer);
  }

  as(name: string): Frame {
    return this.#qualified([name]);
  }

  /** Also handles stars, aggregates without keys, windows and generators. */
  select(list: readonly Expression[], origin: Origin): Frame {
    return this.#then(select(this.#analysis(origin), this.plan, list), origin);
  }

  withColumns(columns: readonly (readonly [name: string, value: Expression])[], origin: Origin): Frame {
    return this.select(withColumns(this.plan.output, columns), origin);
  }

  rename(names: readonly (readonly [from: string, to: string])[], origin: Origin): Frame {
    return this.select(renameColumns(this.#resolver(), names), origin);
  }

  /** `toDF(...names)`, and the column list of a view or CTE. */
  renameAll(names: readonly string[], origin: Origin): Frame {
    const { output } = this.plan;
    const known = !isOpen(output) && output.length === names.length;
    return this.select(
      names.map((name, i) => alias((known && output[i]) || columnPath([name]), name)),
      origin,
    );
  }

  /** A string is a name as `drop("a.b")` takes it, dots and all. */
  drop(columns: readonly (string | Expression)[], origin: Origin): Frame {
    return this.select(dropColumns(this.#resolver(), columns), origin);
  }

  /** Also `HAVING`: the condition may use aggregates, and columns that the last projections dropped. */
  filter(condition: Expression, origin: Origin): Frame {
    const resolver = this.#resolver(origin);
    const resolved = resolver.resolveCondition(condition);
    return this.#restoring(make({ kind: "filter", children: [resolver.plan], condition: resolved, origin }), origin);
  }

  join(right: Frame, type: JoinType, on: JoinCondition, origin: Origin): Frame {
    const fits = this.plan.size + right.plan.size < LIMITS.planNodes;
    if (!fits) return this.#giveUp("planNodes", origin);
    return this.#then(join(this.#analysis(origin), this.plan, right.plan, type, on), origin);
  }

  /** `list` is the whole output, keys included where they are wanted. A key may name an alias in it, as in SQL. */
  aggregate(grouping: Grouping, list: readonly Expression[], origin: Origin): Frame {
    if (expandedValues(this.plan, grouping, list) > LIMITS.expandValues) return this.#giveUp("expandValues", origin);
    return this.#then(aggregate(this.#analysis(origin), this.plan, grouping, list), origin);
  }

  pivot(spec: Pivot, origin: Origin): Frame {
    return this.#then(pivot(this.#analysis(origin), this.plan, spec), origin);
  }

  unpivot(spec: Unpivot, origin: Origin): Frame {
    return this.#then(unpivot(this.#analysis(origin), this.plan, spec), origin);
  }

  /** The Dataset's `distinct()`, or `dropDuplicates(names)`. */
  distinct(names: readonly string[] | undefined, origin: Origin): Frame {
    const keys = duplicateKeys(this.plan.output, names, this.session.settings);
    return this.#then(make({ kind: "deduplicate", children: [this.plan], keys, origin }), origin);
  }

  /** SQL's `DISTINCT`, whose keys keep the order of the columns. */
  distinctRows(origin: Origin): Frame {
    return this.#then(make({ kind: "deduplicate", children: [this.plan], keys: this.plan.output, origin }), origin);
  }

  /** Like a filter's condition, the keys may use aggregates and dropped columns. */
  sort(keys: readonly Expression[], global: boolean, origin: Origin): Frame {
    const resolver = this.#resolver();
    const order = keys.map((key) => asOrder(resolver.resolveKey(key)));
    const sort = make({ kind: "sort", children: [resolver.plan], order, global, origin });
    return this.#restoring(pullOutNondeterministic(sort), origin);
  }

  limit(count: Count, origin: Origin): Frame {
    const local = make({ kind: "limit", children: [this.plan], scope: "local", count, origin });
    return this.#then(make({ kind: "limit", children: [local], scope: "global", count, origin }), origin);
  }

  offset(count: Count, origin: Origin): Frame {
    return this.#then(make({ kind: "offset", children: [this.plan], count, origin }), origin);
  }

  sample(fraction: Count, withReplacement: boolean, seed: Count, origin: Origin): Frame {
    const children = [this.plan] as const;
    return this.#then(make({ kind: "sample", children, from: 0, to: fraction, withReplacement, seed, origin }), origin);
  }

  /** One part of `randomSplit`. Spark sorts each partition first, so that the parts do not overlap. */
  split(from: Count, to: Count, seed: Count, origin: Origin): Frame {
    const order = this.plan.output.filter(({ type }) => type.name !== "map").map(asOrder);
    const sorted = make({ kind: "sort", children: [this.plan], order, global: false, origin });
    return this.#then(
      make({ kind: "sample", children: [sorted], from, to, withReplacement: false, seed, origin }),
      origin,
    );
  }

  /** `repartition(n)` is `roundRobin`, and `coalesce(n)` is `coalesce`; neither has keys. */
  repartition(form: Repartition["form"], count: Count | undefined, keys: readonly Expression[], origin: Origin): Frame {
    const resolver = this.#resolver();
    const resolved = keys.map((key) => resolver.resolveKey(key)).map((key) => (form === "range" ? asOrder(key) : key));
    const node = make({ kind: "repartition", children: [resolver.plan], form, keys: resolved, count, origin });
    return this.#restoring(pullOutNondeterministic(node), origin);
  }

  /** A join or partitioning hint by any of Spark's names. An unknown hint changes nothing. */
  hint(name: string, count: Count | undefined, keys: readonly Expression[], origin: Origin): Frame {
    const hint = name.toLowerCase();
    const strategy = joinStrategyOf(hint);
    if (strategy) return this.#then(make({ kind: "hint", children: [this.plan], strategy, origin }), origin);
    if (hint === "repartition") return this.repartition(keys.length > 0 ? "hash" : "roundRobin", count, keys, origin);
    if (hint === "repartition_by_range") return this.repartition("range", count, keys, origin);
    if (hint === "coalesce") return this.repartition("coalesce", count, [], origin);
    const rebalances = hint === "rebalance" && this.session.settings.flag("adaptive.enabled");
    return rebalances ? this.repartition("rebalance", count, keys, origin) : this;
  }

  /** `UNION ALL`. SQL's `UNION` is this and `distinct`. */
  union(other: Frame, options: UnionOptions, origin: Origin): Frame {
    if (this.plan.size + other.plan.size >= LIMITS.planNodes) return this.#giveUp("planNodes", origin);
    return this.#then(union(this.#analysis(origin), this.plan, other.plan, options), origin);
  }

  setOperation(operator: "intersect" | "except", all: boolean, other: Frame, origin: Origin): Frame {
    return this.#then(setOperation(this.#analysis(origin), operator, all, this.plan, other.plan), origin);
  }

  /** Its plan as a subquery, which may read the columns of the query around it. */
  asSubquery(): (outer: OuterScope) => LogicalPlan {
    const { plan } = this;
    const ansi = this.session.settings.flag("ansi.enabled");
    return (outer) => withOuterColumns(plan, outer, ansi);
  }

  lateralJoin(lateral: Lateral, origin: Origin): Frame {
    return this.#then(lateralJoin(this.#analysis(origin), this.plan, lateral), origin);
  }

  /** `LATERAL VIEW [OUTER] generator qualifier AS names`. */
  lateralView(
    generator: Expression,
    outer: boolean,
    qualifier: string,
    names: readonly string[],
    origin: Origin,
  ): Frame {
    return this.#then(lateralView(this.#analysis(origin), this.plan, { generator, outer, qualifier, names }), origin);
  }

  /** `mapInPandas` (no keys), `applyInPandas` (keys), a cogroup (keys and `other`), and their Arrow forms. */
  mapInPython(
    fn: Pick<PythonMap, "library" | "name"> & { readonly schema: Schema },
    keys: readonly Expression[] | undefined,
    other: { readonly frame: Frame; readonly keys: readonly Expression[] } | undefined,
    origin: Origin,
  ): Frame {
    const inputs = [{ plan: this.plan, keys }, ...(other ? [{ plan: other.frame.plan, keys: other.keys }] : [])];
    return this.#then(pythonMap(this.#analysis(origin), { ...fn, columns: columnsOf(fn.schema) }, inputs), origin);
  }

  /**
   * An operation that is not modelled, on this frame and any others. `columns` says what it gives: the `same` ones,
   * those and `more` that we do not know, a schema of its own, or these very columns.
   */
  opaque(
    label: string,
    columns: "same" | "more" | Schema | { readonly columns: readonly Attribute[] },
    origin: Origin,
    options: { narrow?: boolean; others?: readonly Frame[]; alternatives?: readonly LogicalPlan[] } = {},
  ): Frame {
    const { output } = this.plan;
    const children = [this.plan];
    for (const other of options.others ?? []) children.push(withoutSharedColumns(this.plan, other.plan).plan);
    const more =
      columns === "more" && !isOpen(output)
        ? [
            hiding(
              new UnlistedColumns().rest,
              output.map(({ name }) => name),
            ),
          ]
        : [];
    const own =
      typeof columns === "string" ? [...output, ...more] : "columns" in columns ? columns.columns : columnsOf(columns);
    return this.#then(
      make({
        kind: "opaque",
        children,
        label,
        columns: own,
        narrow: options.narrow ?? false,
        alternatives: options.alternatives,
        origin,
      }),
      origin,
    );
  }

  /** The plan of writing this frame. */
  write(
    target: WriteTarget,
    layout: Record<"partitionBy" | "bucketBy" | "sortBy", readonly string[]>,
    origin: Origin,
  ): LogicalPlan {
    const resolve = (names: readonly string[]): Expression[] => names.map((name) => this.resolve(columnPath([name])));
    const [partitionBy, bucketBy, sortBy] = [
      resolve(layout.partitionBy),
      resolve(layout.bucketBy),
      resolve(layout.sortBy),
    ];
    return make({ kind: "write", children: [this.plan], target, partitionBy, bucketBy, sortBy, origin });
  }

  #qualified(qualifier: readonly string[]): Frame {
    return new Frame(make({ kind: "alias", children: [this.plan], qualifier }), this.session, this.#outer);
  }

  #analysis(origin?: Origin): Analysis {
    return { settings: this.session.settings, outer: this.#outer, origin, variables: this.session };
  }

  #resolver(origin?: Origin): Resolver {
    return new Resolver(this.#analysis(origin), this.plan);
  }

  /** Projects away the columns that resolution had to bring back. */
  #restoring(plan: LogicalPlan, origin: Origin): Frame {
    const list = this.plan.output;
    return this.#then(
      plan.output.length === list.length ? plan : make({ kind: "project", children: [plan], list }),
      origin,
    );
  }

  #then(plan: LogicalPlan, origin: Origin): Frame {
    if (plan.size > LIMITS.planNodes) return this.#giveUp("planNodes", origin);
    if (plan.depth > LIMITS.planDepth) return this.#giveUp("planDepth", origin);
    if (plan.output.length > LIMITS.planColumns) return this.#giveUp("planColumns", origin);
    return new Frame(plan, this.session, this.#outer);
  }

  #giveUp(limit: PlanLimit, origin: Origin): Frame {
    this.session.tooLarge(limit, origin);
    return Frame.unknown(this.session, "a plan too large to follow", origin);
  }
}

export function joinStrategyOf(hint: string): JoinStrategyHint | undefined {
  const name = hint.toLowerCase();
  if (["broadcast", "broadcastjoin", "mapjoin"].includes(name)) return "broadcast";
  if (["merge", "shuffle_merge", "mergejoin"].includes(name)) return "merge";
  return name === "shuffle_hash" || name === "shuffle_replicate_nl" ? name : undefined;
}

const JOIN_TYPES = new Map<string, JoinType>([
  ["inner", "Inner"],
  ["cross", "Cross"],
  ["outer", "FullOuter"],
  ["full", "FullOuter"],
  ["fullouter", "FullOuter"],
  ["left", "LeftOuter"],
  ["leftouter", "LeftOuter"],
  ["right", "RightOuter"],
  ["rightouter", "RightOuter"],
  ["semi", "LeftSemi"],
  ["leftsemi", "LeftSemi"],
  ["anti", "LeftAnti"],
  ["leftanti", "LeftAnti"],
]);

/** The join type that `how` names. */
export function joinTypeOf(how: string): JoinType | undefined {
  return JOIN_TYPES.get(how.toLowerCase().replaceAll("_", ""));
}
