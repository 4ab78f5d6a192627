import { foldName } from "../../base/symbolic.ts";
import { joinStrategyOf, type Frame } from "../../catalyst/analyzer/frame.ts";
import { alias, columnPath } from "../../catalyst/expressions/build.ts";
import type { Expression } from "../../catalyst/expressions/expression.ts";
import type { Clause, Hint, Range, Select, Value } from "../../syntax/sql/tree.ts";
import { lowerItem, lowerValue } from "./expressions.ts";
import { lowerGrouping } from "./grouping.ts";
import { lowerCount, oneRow } from "./queries.ts";
import { lowerRelation } from "./relations.ts";
import { originOf, spanOf, type Scope } from "./scope.ts";

const QUALIFIES = "_qualify";

export function lowerSelect(around: Scope, select: Select): Frame {
  const { context } = around;
  const overs: Range[] = [];
  const scope = { ...around, overs, windows: new Map(select.windows.map(([name, spec]) => [foldName(name), spec])) };
  const { groupBy, having, qualify } = select;
  const onRelations = select.hints.filter((hint) => joinStrategyOf(hint.name.text) && hint.operands.length > 0);

  const from = select.from ? lowerRelation(scope, select.from, onRelations) : oneRow(scope, select.keyword);
  const input = filtered(scope, from, select.where);
  const list = select.items.map(({ value }) => lowerItem(scope, value));
  if (qualify) list.push(alias(lowerValue(scope, qualify.body), QUALIFIES));

  const origin = originOf(scope, groupBy?.keyword ?? overs[0] ?? select.keyword);
  const grouping = groupBy ? lowerGrouping(scope, groupBy.body, list, input) : having && { keys: [] };
  let frame = grouping ? input.aggregate(grouping, list, origin) : input.select(list, origin);
  if (grouping || frame.plan.kind === "aggregate") context.step(frame, { kind: "aggregate", origin });
  if (overs.length > 0)
    context.step(frame, { kind: "window", origin, alsoAt: overs.map((over) => spanOf(scope, over)) });

  frame = filtered(scope, frame, having);
  if (qualify) {
    const at = originOf(scope, qualify.keyword);
    frame = frame.filter(columnPath([QUALIFIES]), at).drop([QUALIFIES], at);
  }
  if (select.distinct) {
    const at = originOf(scope, select.distinct);
    frame = context.step(frame.distinctRows(at), { kind: "distinct", origin: at });
  }
  return select.hints.reduceRight(
    (below, hint) => (onRelations.includes(hint) ? below : hinted(scope, below, hint)),
    frame,
  );
}

function filtered(scope: Scope, frame: Frame, clause: Clause<Value> | undefined): Frame {
  return clause ? frame.filter(lowerValue(scope, clause.body), originOf(scope, clause.keyword)) : frame;
}

/** A hint on the whole result: `REPARTITION(8, id)`, `COALESCE(1)`, a bare `BROADCAST`. */
function hinted(scope: Scope, frame: Frame, { name, operands }: Hint): Frame {
  const origin = originOf(scope, name);
  const [first] = operands;
  const counted = first !== undefined && (first.kind === "literal" ? first.type === "number" : first.kind !== "column");
  const count = counted ? lowerCount(scope, first, name) : undefined;
  const keys = operands
    .slice(counted ? 1 : 0)
    .map((key): Expression => (key.kind === "literal" ? columnPath([key.text]) : lowerValue(scope, key)));
  const result = frame.hint(name.text, count, keys, origin);
  if (result === frame) return frame;
  const kind = joinStrategyOf(name.text) ? "hint" : name.text.toLowerCase() === "coalesce" ? "coalesce" : "repartition";
  return scope.context.step(result, {
    kind,
    origin,
    count: count === undefined ? undefined : { value: count, span: origin.span },
  });
}
