import { LIMITS } from "../base/limits.ts";
import { display, foldName, placeholder } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import {
  alias,
  call,
  cast,
  columnPath,
  distinctCall,
  filteredCall,
  literal,
  multiAlias,
  nameParts,
  opaque,
  opaqueColumns,
  sortOrder,
  star,
  subquery,
  windowCall,
} from "../catalyst/expressions/build.ts";
import { isCall, withinLimit } from "../catalyst/expressions/traversal.ts";
import type { Call as CallExpression, Expression } from "../catalyst/trees/expression.ts";
import { UNKNOWN } from "../catalyst/types.ts";
import { RegisteredUdfs } from "../session/udfs.ts";
import type { Call, SortKey, Value, WindowSpec } from "../syntax/sql/tree.ts";
import { lowerLiteral } from "./literals.ts";
import { lowerQuery } from "./queries.ts";
import { identifierText, type Scope } from "./scope.ts";
import { lowerType } from "./types.ts";

const TESTS = new Set(["=", "<=>", "!=", "<", "<=", ">", ">=", "between", "like", "ilike", "rlike", "in"]);

export function lowerValue(scope: Scope, value: Value, depth = scope.depth): Expression {
  if (depth > LIMITS.nesting) {
    scope.context.limit("nesting", scope.sql.span(0, scope.sql.text.length));
    return opaque("an expression too deep to follow");
  }
  switch (value.kind) {
    case "column":
      return scope.variables?.includes(foldName(value.parts[0] ?? ""))
        ? opaque(value.parts.join("."))
        : columnPath(value.parts);
    case "star":
      return star(
        value.qualifier,
        value.except.map(({ parts }) => parts.at(-1) ?? ""),
      );
    case "literal":
      return lowerLiteral(value.type, scope.sql.asData?.(value.text) ?? value.text);
    case "hole":
      return opaque(display(value.text));
    case "opaque":
      return opaque(value.label);
    case "parameter":
      return scope.args?.get(value.key) ?? literal(placeholder(`:${value.key}`, `:${value.key}`), UNKNOWN);
    case "field":
      return lowerField(scope, value.name);
    case "call":
      return lowerCall(scope, value, depth + 1);
    case "cast":
      return cast(lowerValue(scope, value.operand, depth + 1), lowerType(value.type), value.lenient);
    case "alias": {
      const operand = lowerValue(scope, value.operand, depth + 1);
      return value.names.length > 1 ? multiAlias(operand, value.names) : alias(operand, value.names[0] ?? "");
    }
    case "lambda": {
      const variables = [...(scope.variables ?? []), ...value.parameters.map(foldName)];
      return opaque("lambdafunction", [lowerValue({ ...scope, variables }, value.body, depth + 1)]);
    }
    case "subquery": {
      const values = value.values.map((tested) => lowerValue(scope, tested, depth + 1));
      return subquery(
        value.form,
        values,
        (outer) => lowerQuery({ ...scope, outer, depth: depth + 1 }, value.query).plan,
      );
    }
  }
}

/** One item of a list of columns or keys, where interpolated text may be several. */
export function lowerItem(scope: Scope, value: Value): Expression {
  return value.kind === "hole" ? opaqueColumns(display(value.text)) : lowerValue(scope, value);
}

export function lowerSortKey(scope: Scope, key: SortKey, value = lowerValue(scope, key.value)): Expression {
  return sortOrder(value, key.descending, key.nullsFirst);
}

/** `{name}`, or a column of a frame: `{df.id}`, `{df[id]}`. */
function lowerField({ fields }: Scope, text: string): Expression {
  const [name = "", column] = text.split(/[.[\]]/);
  const given = fields?.get(name);
  if (given instanceof Frame) return column ? given.column(column) : opaque(text);
  return given ?? opaque(text);
}

function lowerCall(scope: Scope, node: Call, depth: number): Expression {
  const [first] = node.operands;
  if (node.name === "identifier" && first) {
    const name = identifierText(scope, first);
    return name === undefined ? opaque("IDENTIFIER") : columnPath(nameParts(name));
  }
  if (node.name === "casewhen" && first?.kind === "call" && first.name === "=") {
    const [subject] = first.operands;
    if (subject && subject.kind !== "hole") return lowerCase(scope, node, subject, depth);
  }
  const operands = node.operands.map((operand, index) =>
    operand.kind === "hole" ? lowerHole(operand.text, node, index) : lowerValue(scope, operand, depth),
  );
  const registered = scope.context.service(RegisteredUdfs).byName.get(foldName(node.name));
  if (registered) return registered.appliedTo(operands);
  const plain = node.distinct ? distinctCall(node.name, operands) : builtIn(node, operands);
  const result = node.filter ? filteredCall(plain, lowerValue(scope, node.filter, depth)) : plain;
  return node.over ? lowerWindow({ ...scope, depth }, result, node.over) : result;
}

/** Every test of `CASE subject WHEN ...` holds the one subject, which may be such a `CASE` itself. */
function lowerCase(scope: Scope, node: Call, subject: Value, depth: number): Expression {
  const shared = lowerValue(scope, subject, depth);
  const lower = (owner: Call): Expression[] =>
    owner.operands.map((operand, index) => {
      if (operand === subject) return shared;
      if (operand.kind === "hole") return lowerHole(operand.text, owner, index);
      const isTest = operand.kind === "call" && operand.operands[0] === subject;
      return isTest ? call("=", lower(operand)) : lowerValue(scope, operand, depth);
    });
  return withinLimit(call(node.name, lower(node)));
}

/** The fields of `EXTRACT` that have a function of their own. */
const DATE_PARTS = Object.entries({
  "year y years yr yrs": "year",
  "quarter qtr": "quarter",
  "month mon mons months": "month",
  "week w weeks": "weekofyear",
  "day d days": "dayofmonth",
  "dayofweek dow": "dayofweek",
  doy: "dayofyear",
  "hour h hours hr hrs": "hour",
  "minute m min mins minutes": "minute",
}).map(([spellings, name]) => ({ spellings: words(spellings), name }));

/** Some calls are spellings of others. */
function builtIn({ name, operands: [, written] }: Call, operands: readonly Expression[]): CallExpression {
  const [first, second] = operands;
  if (first && second) {
    const part =
      first.kind === "literal" &&
      (name === "date_part" || name === "datepart") &&
      DATE_PARTS.find(({ spellings }) => spellings.has(String(first.value).toLowerCase()))?.name;
    if (part) return call(part, [second]);
    if (name === "percentile_cont") return call("percentile", [second, first]);
    // `IN {values}`, with a tuple for the keyword argument.
    if (name === "in" && written?.kind === "field" && isCall(second, "array"))
      return call(name, [first, ...second.children]);
  }
  return call(name, operands);
}

/** Interpolated text is a constant in `day = {day}` and a column in `{key} = 3`. Elsewhere we cannot tell. */
function lowerHole(text: string, { name, operands: [first, second] }: Call, index: number): Expression {
  if (index === 0 && (name === "isnull" || name === "isnotnull" || (TESTS.has(name) && second?.kind === "literal"))) {
    return columnPath([text]);
  }
  const constant = index > 0 && TESTS.has(name) && name !== "in" && first?.kind !== "hole";
  return constant ? literal(text, UNKNOWN) : opaque(display(text));
}

function lowerWindow(scope: Scope, fn: Expression, given: WindowSpec): Expression {
  scope.overs?.push(given.keyword);
  const named = (window: WindowSpec | undefined) =>
    window?.base === undefined ? window : scope.windows?.get(foldName(window.base));
  // One name may stand for another.
  const spec = named(named(given));
  if (spec === undefined || spec.base !== undefined) return windowCall(fn, [opaqueColumns(given.base ?? "")], []);
  const inner = { ...scope, windows: undefined };
  const partitionBy = spec.partitionBy.map((key) => lowerItem(inner, key));
  return windowCall(
    fn,
    partitionBy,
    spec.orderBy.map((key) => lowerSortKey(inner, key)),
    spec.frame,
  );
}
