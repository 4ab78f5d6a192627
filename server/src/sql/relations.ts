import type { Origin } from "../base/span.ts";
import { foldName } from "../base/symbolic.ts";
import { Frame, joinTypeOf, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import type { JoinCondition } from "../catalyst/analyzer/join.ts";
import { call, nameParts } from "../catalyst/expressions/build.ts";
import { isGenerator } from "../catalyst/expressions/properties.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { doubtFrame } from "../session/doubted-frames.ts";
import { readTable } from "../session/read.ts";
import { usedAsDelta } from "../session/tables.ts";
import type { JoinStep, Name, Relation, RelationStep, Value, Word } from "../syntax/sql/tree.ts";
import { lowerValue } from "./expressions.ts";
import type { SelectHints } from "./hints.ts";
import { lowerPivot, lowerUnpivot } from "./pivots.ts";
import { lowerCount, lowerQuery, oneRow } from "./queries.ts";
import { identifierText, nameText, originOf, spanOf, unknownFrame, type Scope } from "./scope.ts";

/** `hints` are the join hints of the `SELECT`. They name tables and aliases of its own `FROM` clause only. */
export function lowerRelation(scope: Scope, relation: Relation, hints?: SelectHints): Frame {
  if (relation.kind === "chain") {
    // An alias hides the names below it from hints.
    const hidden = relation.steps.findLastIndex(({ kind }) => kind === "alias");
    const first = lowerRelation(scope, relation.first, hidden < 0 ? hints : undefined);
    return relation.steps.reduce(
      (frame, step, index) => lowerStep(scope, frame, step, index < hidden ? undefined : hints),
      first,
    );
  }
  const source = lowerSource(scope, relation);
  const frame = scope.outer ? source.within(scope.outer) : source;
  return relation.kind === "table" && hints ? hints.onTable(frame, partsOf(scope, relation.name)) : frame;
}

function partsOf(scope: Scope, name: Name): readonly string[] {
  return name.computed ? nameParts(nameText(scope, name)) : name.parts;
}

function lowerSource(scope: Scope, relation: Exclude<Relation, { kind: "chain" }>): Frame {
  switch (relation.kind) {
    case "table": {
      const frame = lowerTable(scope, relation.name);
      if (relation.isEarlier) doubtFrame(scope.context, frame.plan);
      return frame;
    }
    case "function":
      return lowerFunction(scope, relation.name, relation.operands);
    case "field": {
      const given = scope.fields?.get(relation.name.text);
      return given instanceof Frame ? given : unknownFrame(scope, relation.name.text, relation.name);
    }
    case "piped":
      return scope.piped ?? oneRow(scope, { start: 0, end: 0 });
    case "query":
      return lowerQuery(scope, relation.query).as("__auto_generated_subquery_name");
  }
}

export function lowerTable(scope: Scope, name: Name): Frame {
  const [only, ...others] = partsOf(scope, name);
  for (let tables = scope.commonTables; tables && only !== undefined && others.length === 0; tables = tables.around) {
    const frame = tables.frames.get(foldName(only));
    if (frame) return frame.as(only);
  }
  return readTable(scope.context, { value: nameText(scope, name), span: spanOf(scope, name) }, originOf(scope, name));
}

function tableCall(scope: Scope, name: Word, operands: readonly Value[]): Expression {
  return call(
    name.text.toLowerCase(),
    operands.map((operand) => lowerValue(scope, operand)),
  );
}

function lowerFunction(scope: Scope, name: Word, operands: readonly Value[]): Frame {
  const origin = originOf(scope, name);
  if (name.text.toLowerCase() === "range" && operands.length > 0) {
    const counts = operands.map((operand) => lowerCount(scope, operand, name));
    const [start = 0, end = 0, step = 1, slices] = counts.length === 1 ? [0, ...counts] : counts;
    return Frame.range(scope.context, { start, end, step: step || 1 }, slices, origin);
  }
  const changed = name.text.toLowerCase() === "table_changes" && operands[0] && identifierText(scope, operands[0]);
  if (changed) usedAsDelta(scope.context, changed);
  const generator = tableCall(scope, name, operands);
  return isGenerator(generator)
    ? oneRow(scope, name).select([generator], origin)
    : unknownFrame(scope, name.text, name);
}

function lowerStep(scope: Scope, frame: Frame, step: RelationStep, hints: SelectHints | undefined): Frame {
  if (step.kind === "join") return lowerJoin(scope, frame, step, hints);
  if (step.kind === "pipe") return lowerQuery({ ...scope, piped: frame }, step.query);
  const origin = originOf(scope, step.keyword);
  switch (step.kind) {
    case "assign":
      return frame.withColumns([[step.name, lowerValue(scope, step.value)]], origin);
    case "alias": {
      const { name, columns } = step.alias;
      const named = (columns ? frame.renameAll(columns, origin) : frame).as(name);
      return hints?.onTable(named, [name]) ?? named;
    }
    case "lateralView":
      return frame.lateralView(
        lowerValue(scope, step.generator),
        step.outer,
        step.alias.name,
        step.alias.columns ?? [],
        origin,
      );
    case "pivot":
      return scope.context.step(lowerPivot(scope, frame, step, origin), { kind: "aggregate", origin });
    case "unpivot":
      return lowerUnpivot(scope, frame, step, origin);
    case "sample":
      return step.unit === "rows"
        ? frame.limit(step.amount, origin)
        : frame.sample(step.amount / 100, false, step.seed, origin);
    case "opaque": {
      const label = step.keyword.text.toUpperCase();
      return frame.opaque(label, label === "TABLESAMPLE" ? "same" : UNKNOWN_SCHEMA, origin);
    }
  }
}

function lowerJoin(scope: Scope, left: Frame, step: JoinStep, hints: SelectHints | undefined): Frame {
  const { keyword, type, right, condition } = step;
  const origin = originOf(scope, keyword);
  if (isLateral(right)) return lowerLateral(scope, left, step, origin) ?? left.opaque("LATERAL", "more", origin);
  const other = lowerRelation(scope, right, hints);
  let on: JoinCondition;
  if (typeof condition !== "object") on = condition;
  else on = "kind" in condition ? lowerValue(scope, condition) : { using: condition };
  return scope.context.step(left.join(other, joinTypeOf(type) ?? "Inner", on, origin), { kind: "join", origin });
}

/** Nothing for a table function that is not modelled. */
function lowerLateral(
  scope: Scope,
  left: Frame,
  { type, right, condition }: JoinStep,
  origin: Origin,
): Frame | undefined {
  const hasNames = condition !== undefined && (typeof condition !== "object" || !("kind" in condition));
  const source = right.kind === "chain" ? right.first : right;
  if (hasNames || (source.kind === "function" && !isGenerator(call(source.name.text.toLowerCase(), []))))
    return undefined;
  const joined = left.lateralJoin(
    {
      build: (outer) => lowerRelation({ ...scope, outer }, right).plan,
      type: joinTypeOf(type) ?? "Inner",
      on: condition && lowerValue(scope, condition),
    },
    origin,
  );
  const isJoin = joined.plan.children[0]?.kind === "join";
  return isJoin ? scope.context.step(joined, { kind: "join", origin }) : joined;
}

function isLateral(relation: Relation): boolean {
  if (relation.kind === "chain") return isLateral(relation.first);
  return (relation.kind === "query" || relation.kind === "function") && relation.lateral;
}
