// Commands that change a table where it is, for SQL and for `DeltaTable`.

import type { Located, Origin, Span } from "../base/span.ts";
import { isSymbolic, placeholder } from "../base/symbolic.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { call, opaque } from "../catalyst/expressions/build.ts";
import { conjuncts, contains, operands } from "../catalyst/expressions/traversal.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { MergeClause } from "../syntax/sql/tree.ts";
import type { ClusterCommand, RowChange } from "../tables/catalog/commands.ts";
import { isSnapshotFormat } from "../tables/catalog/table.ts";
import { relationsOf } from "../tables/estimates/scan.ts";
import type { Context } from "./context.ts";
import { PLAIN_READER, readTable } from "./read.ts";
import { alterTable, commandTarget, keyOf, mergesSchemas, usedAsDelta } from "./tables.ts";
import { changesOf } from "./target-changes.ts";

export interface RowChangeRequest {
  readonly verb: RowChange["verb"];
  readonly origin: Origin;
  readonly table: Located<string>;
  readonly alias?: string | undefined;
  readonly source?: Frame | undefined;
  readonly condition?: Expression | undefined;
  readonly conditionStart?: Span | undefined;
  /** It may add the source's columns to the table. */
  readonly evolves?: boolean;
  readonly clauses?: readonly MergeClause<Expression>[];
}

/** Delta counts the rows of both sides with a function across which Spark moves no filter. */
const OFF_IN_DELTA = ["spark.sql.constraintPropagation.enabled", "spark.sql.optimizer.dynamicPartitionPruning.enabled"];

/** Records the query with which a command finds the rows to change. The files that hold them are then written again. */
export function searchRows(context: Context, request: RowChangeRequest): void {
  const { verb, origin, table, alias, source, conditionStart, clauses = [] } = request;
  usedAsDelta(context, table.value);
  const read = readTable(context, table, context.origin(table.span), { ...PLAIN_READER, format: "delta" });
  const [target] = relationsOf(read.plan);
  if (!target) return;
  const rows = alias === undefined ? read : read.as(alias);
  const onlyInserts = clauses.length > 0 && clauses.every((clause) => clause.rows === "not matched");
  const visitsUnmatched = clauses.some((clause) => clause.rows === "not matched by source");
  const on = withClauseConditions(request.condition, clauses);
  const type = onlyInserts ? "LeftAnti" : visitsUnmatched ? "RightOuter" : "Inner";
  const { plan } = source
    ? source.join(rows, type, on && hidesKeys(on) ? UNSEEN_KEYS : on, origin)
    : on
      ? rows.filter(on, origin)
      : rows;

  const { settings } = context;
  const { format } = target.source;
  if (source && !onlyInserts && (format === "delta" || !isSnapshotFormat(format)))
    context.settings = OFF_IN_DELTA.reduce((all, key) => all.with(key, "false"), settings);
  const search = searchIn(plan, origin);
  // A source that reads the target too makes the join give the target's columns new ids.
  const [searched = target] = search?.kind === "join" ? relationsOf(search.children[1]) : [];
  const change = {
    verb,
    target: searched,
    alias,
    source: source?.plan,
    condition: on && source && hidesKeys(on) ? opaque("the condition") : search?.condition,
    conditionStart,
  };
  const { order } = context.query("action", plan, origin, verb, { ...change, visitsUnmatched, onlyInserts });
  context.settings = settings;
  if (!source || !order) return;
  changesOf(context, keyOf(context, table.value)).push({ order });
  if (request.evolves || mergesSchemas(settings)) alterTable(context, table.value, "columns");
}

const UNSEEN_KEYS = { using: [placeholder("its keys", "keys of a merge")] };

/** A condition that shows no key, and has a part out of sight, is taken to have its keys there. */
function hidesKeys(on: Expression): boolean {
  const isUnseen = (part: Expression) =>
    part.kind === "opaque" || (part.kind === "literal" && isSymbolic(String(part.value)));
  const isKey = (part: Expression) =>
    (operands(part, "=") ?? operands(part, "<=>"))?.every(({ kind }) => kind !== "literal" && kind !== "opaque");
  return contains(on, isUnseen) && !conjuncts(on).some(isKey);
}

/** Where every clause is about matched rows and has a condition, no other row is looked for. */
function withClauseConditions(on: Expression | undefined, clauses: readonly MergeClause<Expression>[]) {
  const conditions = clauses.flatMap(({ rows, condition }) => (rows === "matched" && condition) || []);
  if (!on || clauses.length === 0 || conditions.length < clauses.length) return on;
  return call("and", [on, conditions.reduce((a, b) => call("or", [a, b]))]);
}

function searchIn(plan: LogicalPlan, origin: Origin): Extract<LogicalPlan, { kind: "join" | "filter" }> | undefined {
  if (plan.kind === "project") return searchIn(plan.children[0], origin);
  return (plan.kind === "join" || plan.kind === "filter") && plan.origin === origin ? plan : undefined;
}

/** Records a `ZORDER BY` or a `CLUSTER BY`, if the table is known as it now is. */
export function noteClusterCommand(
  context: Context,
  name: string,
  command: Pick<ClusterCommand, "method" | "origin" | "columns">,
): void {
  const target = commandTarget(context, name);
  if (target) context.facts.clusterCommands.push({ ...command, ...target });
}
