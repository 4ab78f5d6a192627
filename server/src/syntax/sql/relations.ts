import type { Cursor } from "./cursor.ts";
import { atAlias, parseItem, parseValue } from "./operators.ts";
import { parseArgument, parsePrimary } from "./primaries.ts";
import { atQuery, parseBracketedQuery, parseValues } from "./queries.ts";
import type { JoinStep, Name, Range, Relation, RelationStep, Word } from "./tree.ts";

/** A name, or `IDENTIFIER('name')`. */
export function parseTableName(cursor: Cursor): Name {
  const { start } = cursor.peek();
  if (!cursor.take("IDENTIFIER", "(")) return cursor.name();
  const computed = parseValue(cursor);
  cursor.expect(")");
  return { parts: [], computed, ...cursor.since(start) };
}

export function parseFrom(cursor: Cursor): Relation {
  const first = parseJoined(cursor);
  const steps: RelationStep[] = [];
  for (;;) {
    const keyword = cursor.take(",");
    if (keyword)
      steps.push({ kind: "join", keyword, type: "inner", right: parseRelation(cursor), condition: undefined });
    else if (cursor.at("LATERAL", "VIEW")) steps.push(parseLateralView(cursor));
    else if (!parseExtension(cursor, steps)) return chained(first, steps);
  }
}

function chained(first: Relation, steps: readonly RelationStep[]): Relation {
  return steps.length === 0 ? first : { kind: "chain", first, steps };
}

function parseJoined(cursor: Cursor): Relation {
  const first = parseRelation(cursor);
  const steps: RelationStep[] = [];
  while (parseExtension(cursor, steps));
  return chained(first, steps);
}

/** Adds a join or a pivot to `steps`, if one comes next. */
export function parseExtension(cursor: Cursor, steps: RelationStep[]): boolean {
  const pivot = cursor.takeAny("PIVOT", "UNPIVOT");
  if (pivot) {
    const nulls = cursor.takeAny("INCLUDE", "EXCLUDE");
    if (nulls) cursor.expect("NULLS");
    const step = cursor.attempt(() =>
      pivot.key === "PIVOT" ? parsePivot(cursor, pivot) : parseUnpivot(cursor, pivot, nulls?.key === "INCLUDE"),
    );
    if (step === undefined) cursor.pass();
    steps.push(step ?? { kind: "opaque", keyword: pivot }, ...aliasSteps(cursor));
    return true;
  }
  const join = parseJoin(cursor);
  if (join) steps.push(join);
  return join !== undefined;
}

function parsePivot(cursor: Cursor, keyword: Range): RelationStep {
  cursor.expect("(");
  const aggregates = cursor.list(() => parseItem(cursor));
  cursor.expect("FOR");
  const bracketed = cursor.take("(");
  const column = cursor.name().parts;
  if (bracketed) cursor.expect(")");
  cursor.expect("IN");
  const values = cursor.bracketed(() => parseItem(cursor));
  cursor.expect(")");
  return { kind: "pivot", keyword, aggregates, column, values };
}

function parseUnpivot(cursor: Cursor, keyword: Range, keepsNulls: boolean): RelationStep {
  cursor.expect("(");
  const valueColumn = cursor.identifier().text;
  cursor.expect("FOR");
  const nameColumn = cursor.identifier().text;
  cursor.expect("IN");
  const columns = cursor.bracketed(() => parseItem(cursor));
  cursor.expect(")");
  return { kind: "unpivot", keyword, keepsNulls, valueColumn, nameColumn, columns };
}

function parseJoin(cursor: Cursor): JoinStep | undefined {
  const { index } = cursor;
  const { start } = cursor.peek();
  const natural = cursor.take("NATURAL");
  const type = parseJoinType(cursor);
  if (cursor.index === index && !cursor.at("JOIN")) return undefined;
  cursor.expect("JOIN");
  const keyword = cursor.since(start);
  const right = parseRelation(cursor);
  let condition: JoinStep["condition"];
  if (natural) condition = "natural";
  else if (cursor.take("ON")) condition = parseValue(cursor);
  else if (cursor.take("USING")) condition = cursor.bracketed(() => cursor.identifier().text);
  return { kind: "join", keyword, type, right, condition };
}

function parseJoinType(cursor: Cursor): JoinStep["type"] {
  if (cursor.take("CROSS")) return "cross";
  const side = cursor.takeAny("LEFT", "RIGHT", "FULL", "INNER")?.key;
  if (cursor.take("SEMI")) return "semi";
  if (cursor.take("ANTI")) return "anti";
  if (side === undefined || side === "INNER") return "inner";
  cursor.take("OUTER");
  return side === "LEFT" ? "left" : side === "RIGHT" ? "right" : "full";
}

function parseLateralView(cursor: Cursor): RelationStep {
  const keyword = cursor.expect("LATERAL", "VIEW");
  const outer = cursor.take("OUTER") !== undefined;
  const generator = cursor.nested(() => parsePrimary(cursor));
  const name = cursor.at("AS") ? "" : cursor.identifier().text;
  const columns = cursor.take("AS") || atAlias(cursor) ? cursor.list(() => cursor.identifier().text) : undefined;
  return { kind: "lateralView", keyword, outer, generator, alias: { name, columns } };
}

/** One table, subquery or function with its sample and alias. */
export function parseRelation(cursor: Cursor): Relation {
  const source = parseSource(cursor);
  const keyword = cursor.takeAny("TABLESAMPLE");
  return parseAlias(cursor, keyword ? chained(source, [parseSample(cursor, keyword)]) : source);
}

/** `(10 PERCENT)`, `(5 ROWS)` or `(BUCKET 1 OUT OF 4)`. */
export function parseSample(cursor: Cursor, keyword: Word): RelationStep {
  const number = (ahead: number): number => Number(cursor.peek(ahead).text);
  const isBucket = cursor.at("(", "BUCKET") && cursor.closer() === 6;
  const [amount, unit] = isBucket ? [(100 * number(2)) / number(5), "PERCENT"] : [number(1), cursor.peek(2).key];
  cursor.pass();
  const repeatable = cursor.take("REPEATABLE");
  const seed = (repeatable && number(1)) || 0;
  if (repeatable) cursor.pass();
  return Number.isFinite(amount) && (unit === "PERCENT" || unit === "ROWS")
    ? { kind: "sample", keyword, amount, unit: unit === "ROWS" ? "rows" : "percent", seed }
    : { kind: "opaque", keyword };
}

function parseSource(cursor: Cursor): Relation {
  const lateral = cursor.take("LATERAL") !== undefined;
  // Databricks reads `STREAM source` and `STREAM(source)` as a stream.
  if (cursor.at("STREAM", "(")) {
    cursor.next();
    return cursor.inBrackets(() => cursor.nested(() => parseSource(cursor))) ?? cursor.fail();
  }
  if (cursor.at("STREAM") && cursor.atIdentifier(1) && [".", "(", ""].includes(cursor.peek(2).key)) cursor.next();
  if (atQuery(cursor)) return { kind: "query", query: parseBracketedQuery(cursor), lateral };
  if (cursor.at("(")) {
    const { start } = cursor.peek();
    const inner = cursor.inBrackets(() => cursor.nested(() => parseJoined(cursor)));
    return inner ?? { kind: "query", query: { kind: "opaque", range: cursor.since(start) }, lateral };
  }
  if (cursor.at("VALUES")) return parseValues(cursor);
  if (cursor.peek().kind === "field") return { kind: "field", name: cursor.next() };
  if (cursor.peek(1).key === "(" && !cursor.at("IDENTIFIER")) {
    const name = cursor.identifier();
    const operands = cursor.inBrackets(() => (cursor.at(")") ? [] : cursor.list(() => parseArgument(cursor))));
    return { kind: "function", name, operands: operands ?? [{ kind: "opaque", label: name.text }], lateral };
  }
  const name = parseTableName(cursor);
  const isEarlier = passTimeTravel(cursor);
  if (cursor.at("WITH", "(") && cursor.take("WITH")) cursor.pass();
  return { kind: "table", name, isEarlier };
}

/** An earlier version of a table is planned like the current one. */
function passTimeTravel(cursor: Cursor): boolean {
  const ahead = cursor.at("FOR") ? 1 : 0;
  if (cursor.peek(ahead + 1).key !== "AS" || cursor.peek(ahead + 2).key !== "OF") return false;
  cursor.index += ahead + 3;
  parseValue(cursor);
  return true;
}

export function parseAlias(cursor: Cursor, relation: Relation): Relation {
  return chained(relation, aliasSteps(cursor));
}

export function aliasSteps(cursor: Cursor): RelationStep[] {
  if (!cursor.take("AS") && !atAlias(cursor)) return [];
  const keyword = cursor.identifier();
  const columns = cursor.at("(") ? cursor.bracketed(() => cursor.identifier().text) : undefined;
  return [{ kind: "alias", keyword, alias: { name: keyword.text, columns } }];
}
