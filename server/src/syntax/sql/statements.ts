import { words } from "../../base/words.ts";
import type { Cursor } from "./cursor.ts";
import { parseClusterColumns, parseCreate, parseTableClauses } from "./definitions.ts";
import { parseOperand, parseValue } from "./operators.ts";
import { parseFinalQuery, parseWith, startsQuery } from "./queries.ts";
import { parseTableName } from "./relations.ts";
import { parseMerge, parseUpdateOrDelete } from "./row-changes.ts";
import type { Command, Insert, Name, PartitionSpec, Query, Word } from "./tree.ts";
import { parseAssignments, parseDeclare } from "./variables.ts";

const INERT = words("SHOW GRANT REVOKE COMMENT ADD LIST EXPLAIN FSCK");
const DESCRIPTIONS = words("TBLPROPERTIES CONSTRAINT OWNER TAGS");
const NO_EFFECT: Command = { kind: "inert" };
const NAMESPACE = ["DATABASE", "SCHEMA", "NAMESPACE"];

/** One statement. `sql` is the text that the tokens came from, which `SET` takes as it is. */
export function parseCommand(cursor: Cursor, sql: string): Command {
  const around = parseWith(cursor);
  if (cursor.take("INSERT")) return parseInsert(cursor, around);
  if (cursor.take("MERGE")) return parseMerge(cursor, around);
  if (cursor.take("UPDATE")) return parseUpdateOrDelete(cursor, "UPDATE");
  if (cursor.take("DELETE", "FROM")) return parseUpdateOrDelete(cursor, "DELETE");
  if (cursor.at("FROM") && insertsLater(cursor)) cursor.fail();
  if (startsQuery(cursor)) return { kind: "query", query: around(parseFinalQuery(cursor)) };
  if (cursor.take("CREATE", "FLOW") && cursor.name()) while (!cursor.take("AS")) cursor.pass();
  if (cursor.take("APPLY", "CHANGES", "INTO") || cursor.take("AUTO", "CDC", "INTO"))
    return passing(cursor, { kind: "change", table: parseTableName(cursor), changes: "columns" });
  if (cursor.take("CREATE", "OR", "REPLACE") || cursor.take("REPLACE")) return parseCreate(cursor, true);
  if (cursor.take("CREATE", "OR", "REFRESH") || cursor.take("CREATE")) return parseCreate(cursor, false);
  if (cursor.take("ALTER", "TABLE") || cursor.take("ALTER", "VIEW")) return parseAlter(cursor, parseTableName(cursor));
  if (cursor.take("DECLARE")) return parseDeclare(cursor);
  if (cursor.peek(2).key !== "=" && (cursor.take("SET", "VAR") || cursor.take("SET", "VARIABLE")))
    return parseAssignments(cursor);
  if (cursor.take("SET")) return parseSet(cursor, sql);
  if (cursor.take("RESET")) return { kind: "reset", key: cursor.done ? undefined : restOf(cursor, sql) };
  if (cursor.take("SHOW", "PARTITIONS")) {
    return {
      kind: "partitionCommand",
      action: "show",
      table: parseTableName(cursor),
      partitions: parsePartitions(cursor),
    };
  }
  if (cursor.take("MSCK", "REPAIR", "TABLE") || cursor.take("REPAIR", "TABLE")) {
    const table = parseTableName(cursor);
    if (cursor.takeAny("ADD", "DROP", "SYNC")) cursor.expect("PARTITIONS");
    return { kind: "partitionCommand", action: "repair", table, partitions: [] };
  }
  if (cursor.take("USE")) {
    const catalog = cursor.atIdentifier(1) && cursor.takeAny("CATALOG", ...NAMESPACE)?.key === "CATALOG";
    return { kind: "use", name: parseTableName(cursor), catalog };
  }
  if (cursor.take("CACHE", "TABLE") || cursor.take("CACHE", "LAZY", "TABLE")) {
    const table = parseTableName(cursor);
    parseTableClauses(cursor);
    cursor.take("AS");
    return { kind: "cache", table, query: cursor.done ? undefined : parseFinalQuery(cursor) };
  }
  if (cursor.take("EXPLAIN")) {
    cursor.takeAny("EXTENDED", "FORMATTED", "CODEGEN", "COST", "LOGICAL");
    return startsQuery(cursor) ? { kind: "explain", query: parseFinalQuery(cursor) } : passing(cursor, NO_EFFECT);
  }
  return passing(cursor, parseHead(cursor));
}

/** `FROM source INSERT ... INSERT ...` is not followed. */
function insertsLater(cursor: Cursor): boolean {
  let ahead = 0;
  while (cursor.peek(ahead).kind !== "end" && cursor.peek(ahead).key !== "INSERT") ahead++;
  return cursor.peek(ahead).kind !== "end";
}

function passing(cursor: Cursor, command: Command): Command {
  cursor.passRest();
  return command;
}

/** The statements of which only the first words matter. */
function parseHead(cursor: Cursor): Command {
  const table = (): Name => {
    cursor.take("IF", "EXISTS");
    return parseTableName(cursor);
  };
  const tableOrPath = (): Name => (cursor.peek().kind === "string" ? deltaPath(cursor.next()) : table());
  if (cursor.take("DROP")) {
    if (cursor.takeAny("TABLE", "VIEW")) return { kind: "drop", table: table() };
    if (cursor.takeAny(...NAMESPACE)) return { kind: "dropDatabase", name: table() };
    cursor.take("TEMPORARY");
    return cursor.takeAny("FUNCTION", "VARIABLE") ? NO_EFFECT : cursor.fail();
  }
  if (cursor.take("ANALYZE", "TABLE")) {
    const name = table();
    return cursor.at("PARTITION") ? NO_EFFECT : { kind: "analyze", table: name };
  }
  if (cursor.take("CONVERT", "TO", "DELTA")) return { kind: "convertToDelta", table: table() };
  if (cursor.take("UNCACHE", "TABLE")) return { kind: "uncache", table: table() };
  if (cursor.take("CLEAR", "CACHE")) return { kind: "uncache", table: undefined };
  if (cursor.take("TRUNCATE", "TABLE"))
    return { kind: "change", table: table(), changes: "rows", empties: !cursor.at("PARTITION") };
  // With `mergeSchema` it adds columns.
  if (cursor.take("COPY", "INTO")) return { kind: "change", table: table(), changes: "columns" };
  if (cursor.take("LOAD", "DATA")) {
    while (!cursor.take("INTO", "TABLE")) cursor.pass();
    return { kind: "change", table: table(), changes: "rows" };
  }
  if (cursor.take("VACUUM")) return { kind: "inert", deltaTable: cursor.attempt(tableOrPath) };
  if (cursor.take("RESTORE")) {
    cursor.take("TABLE");
    const name = tableOrPath();
    return { kind: "change", table: name, changes: "everything", deltaTable: name };
  }
  if (cursor.take("OPTIMIZE")) {
    const name = tableOrPath();
    while (!cursor.done && !cursor.at("ZORDER", "BY")) cursor.pass();
    const keyword = cursor.take("ZORDER", "BY");
    if (!keyword) return { kind: "change", table: name, changes: "rows", deltaTable: name };
    return { kind: "cluster", table: name, method: "zorder", columns: { keyword, body: parseClusterColumns(cursor) } };
  }
  if (cursor.take("ANALYZE", "TABLES") || (cursor.at("ALTER") && NAMESPACE.includes(cursor.peek(1).key)))
    return NO_EFFECT;
  if (cursor.take("SHOW", "TABLES")) {
    const database = cursor.takeAny("IN", "FROM") && cursor.name();
    cursor.take("LIKE");
    return {
      kind: "inert",
      lists: { database, pattern: cursor.peek().kind === "string" ? cursor.next().text : undefined },
    };
  }
  if (cursor.takeAny("DESCRIBE", "DESC", "REFRESH")) {
    const isHistory = cursor.takeAny("HISTORY") !== undefined;
    while (cursor.takeAny("TABLE", "EXTENDED", "FORMATTED", "DETAIL"));
    const describes = cursor.attempt(tableOrPath);
    return { kind: "inert", describes, deltaTable: isHistory ? describes : undefined };
  }
  return INERT.has(cursor.peek().key) ? NO_EFFECT : cursor.fail();
}

function deltaPath({ text, start, end }: Word): Name {
  return { parts: ["delta", text], start, end };
}

function parseInsert(cursor: Cursor, around: (body: Query) => Query): Command {
  const overwrite = (cursor.takeAny("INTO", "OVERWRITE") ?? cursor.fail()).key === "OVERWRITE";
  if (overwrite && (cursor.take("LOCAL", "DIRECTORY") || cursor.take("DIRECTORY"))) {
    const given = cursor.peek().kind === "string" ? cursor.next() : undefined;
    const clauses = parseTableClauses(cursor);
    return {
      kind: "insertDirectory",
      path: given ?? clauses.options.get("path"),
      clauses,
      query: around(parseFinalQuery(cursor)),
    };
  }
  cursor.take("TABLE");
  const table = parseTableName(cursor);
  if (cursor.at("WITH", "(") && cursor.take("WITH")) cursor.pass();
  const [partition] = parsePartitions(cursor);
  cursor.take("IF", "NOT", "EXISTS");
  let columns: Insert["columns"];
  if (cursor.take("BY", "NAME")) columns = "byName";
  else if (cursor.at("(") && !startsQuery(cursor)) columns = cursor.bracketed(() => cursor.identifier());
  const replaceWhere = cursor.take("REPLACE", "WHERE") && parseValue(cursor);
  if (!startsQuery(cursor)) cursor.fail();
  return { kind: "insert", table, overwrite, partition, columns, replaceWhere, query: around(parseFinalQuery(cursor)) };
}

function parseAlter(cursor: Cursor, table: Name): Command {
  if (cursor.take("RENAME", "TO")) return { kind: "rename", table, to: parseTableName(cursor) };
  if (cursor.take("AS")) return { kind: "alterView", table, query: parseFinalQuery(cursor) };
  if (cursor.take("RECOVER", "PARTITIONS"))
    return { kind: "partitionCommand", action: "repair", table, partitions: [] };
  const keyword = cursor.take("CLUSTER", "BY");
  if (keyword)
    return { kind: "cluster", table, method: "liquid", columns: { keyword, body: parseClusterColumns(cursor) } };

  const verb = cursor.next().key;
  if (!cursor.take("IF", "NOT", "EXISTS")) cursor.take("IF", "EXISTS");
  if ((verb === "ADD" || verb === "DROP") && cursor.at("PARTITION", "(")) {
    const partitions = parsePartitions(cursor);
    cursor.take("PURGE");
    return { kind: "partitionCommand", action: verb === "ADD" ? "add" : "drop", table, partitions };
  }
  if (verb === "SET" && cursor.take("LOCATION"))
    return { kind: "change", table, changes: "everything", location: cursor.string() };
  if (cursor.at("PARTITION", "FIELD")) return passing(cursor, { kind: "change", table, changes: "partition fields" });
  if (cursor.at("TBLPROPERTIES", "(") && /^delta\b/i.test(cursor.peek(2).text))
    return passing(cursor, { kind: "inert", deltaTable: table });
  if (verb === "OWNER" || DESCRIPTIONS.has(cursor.peek().key) || describesColumn(cursor, verb))
    return passing(cursor, NO_EFFECT);
  const changes =
    verb === "PARTITION" ? "rows" : verb === "ADD" && cursor.takeAny("COLUMN", "COLUMNS") ? "columns" : "everything";
  return passing(cursor, { kind: "change", table, changes });
}

/** `ALTER COLUMN c COMMENT ...`, `SET NOT NULL`, `DROP DEFAULT` and the like, which leave the rows and the layout alone. */
function describesColumn(cursor: Cursor, verb: string): boolean {
  if (verb !== "ALTER" && verb !== "CHANGE") return false;
  cursor.take("COLUMN");
  cursor.name();
  return cursor.takeAny("COMMENT", "SET", "DROP") !== undefined;
}

function parsePartitions(cursor: Cursor): PartitionSpec[] {
  const partitions: PartitionSpec[] = [];
  for (let keyword = cursor.take("PARTITION"); keyword; keyword = cursor.take("PARTITION")) {
    const entries = cursor.bracketed(() => ({
      name: cursor.identifier(),
      value: cursor.take("=") && parseOperand(cursor),
    }));
    partitions.push({ entries, ...cursor.since(keyword.start) });
    if (cursor.take("LOCATION")) cursor.string();
    cursor.take(",");
  }
  return partitions;
}

function parseSet(cursor: Cursor, sql: string): Command {
  if (cursor.take("CATALOG")) {
    const { text, start, end } = cursor.next();
    return { kind: "use", name: { parts: [text], start, end }, catalog: true };
  }
  const zone = cursor.take("TIME", "ZONE");
  if (zone && cursor.peek().kind === "string")
    return { kind: "set", key: { text: "spark.sql.session.timeZone", ...zone }, value: cursor.next() };
  cursor.take("HIVEVAR", ":");
  const first = cursor.peek();
  const other = zone ?? (cursor.atIdentifier(1) && (cursor.at("VAR") || cursor.at("VARIABLE")));
  while (!cursor.done && !cursor.at("=")) cursor.next();
  if (cursor.done && first.kind === "hole") cursor.fail();
  if (other || cursor.done) return passing(cursor, NO_EFFECT);
  const range = cursor.since(first.start);
  // Spark refuses a key with a hyphen unless it is in backticks.
  if (first.kind !== "quoted" && /^[^\uFDD0]*-/.test(sql.slice(range.start, range.end))) cursor.fail();
  cursor.next();
  const key = { text: first.kind === "quoted" ? first.text : sql.slice(range.start, range.end), ...range };
  return { kind: "set", key, value: restOf(cursor, sql) };
}

function restOf(cursor: Cursor, sql: string): Word {
  const first = cursor.peek();
  cursor.passRest();
  const range = cursor.since(first.start);
  const alone = range.end === first.end && (first.kind === "quoted" || first.kind === "hole");
  return { text: alone ? first.text : sql.slice(range.start, range.end), ...range };
}
