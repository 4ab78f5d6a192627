import type { Origin } from "../base/span.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { describes } from "../session/guards.ts";
import { Widgets } from "../session/parameters.ts";
import { Pipeline } from "../session/pipeline.ts";
import { noteRemoval } from "../session/removals.ts";
import { noteClusterCommand } from "../session/row-changes.ts";
import { SessionCatalog } from "../session/session-catalog.ts";
import {
  alterTable,
  convertToDelta,
  createDatabase,
  dropDatabase,
  dropTable,
  keyOf,
  moveTable,
  renameTable,
  runPartitionCommand,
  uncacheByName,
  usedAsDelta,
  useNamespace,
} from "../session/tables.ts";
import { defineSqlView, dropView, scopeOfView } from "../session/views.ts";
import type { Command, Name, PartitionCommand, Statement } from "../syntax/sql/tree.ts";
import type { Table } from "../tables/catalog/table.ts";
import { noteClustering } from "./clustering.ts";
import { lowerQuery } from "./queries.ts";
import { lowerTable } from "./relations.ts";
import { lowerRowSearch } from "./row-changes.ts";
import { located, nameText, originOf, spanOf, type Scope } from "./scope.ts";
import { assign } from "./session-variables.ts";
import { alterView, createSourceView, createView } from "./views.ts";
import { createTable, insert, insertDirectory, layoutColumns } from "./writes.ts";

type Of<Kind> = Extract<Command, { kind: Kind }>;

/** Carries out a statement. A query gives its frame, which Spark plans only when something uses it. */
export function runStatement(scope: Scope, statement: Statement): Frame | undefined {
  const { command } = statement;
  if (statement.limit) scope.context.limit(statement.limit, spanOf(scope, statement.keyword));
  if (command.kind === "query") return lowerQuery(scope, command.query);
  runCommand(scope, command, originOf(scope, statement.keyword));
  return undefined;
}

function runCommand(scope: Scope, command: Exclude<Command, { kind: "query" }>, origin: Origin): unknown {
  const { context } = scope;
  const text = (name: Name): string => nameText(scope, name);
  if ("deltaTable" in command && command.deltaTable) usedAsDelta(context, text(command.deltaTable));
  switch (command.kind) {
    case "explain":
      return context.query("explain", lowerQuery(scope, command.query).plan, origin);
    case "createTable":
      if (command.clauses.clusterBy) noteClustering(scope, "liquid", command.clauses.clusterBy);
      return createTable(scope, command, origin);
    case "dataset":
      context.service(Pipeline).isActive = true;
      if (command.command.kind === "query") return undefined;
      return runCommand(scope, command.command, origin);
    case "widget":
      return command.fallback && context.service(Widgets).defaults.set(command.name, command.fallback);
    case "insert":
      return insert(scope, command, origin);
    case "insertDirectory":
      return command.path && insertDirectory(scope, command.path, command.clauses, command.query, origin);
    case "createView":
      return createView(scope, command, origin);
    case "createSourceView":
      return createSourceView(scope, command, origin);
    case "alterView":
      return alterView(scope, command, origin);
    case "createDatabase":
      return createDatabase(context, text(command.name), command.location?.text);
    case "dropDatabase":
      return dropDatabase(context, text(command.name));
    case "drop":
      return dropTable(context, text(command.table), origin);
    case "rename":
      return renameTable(context, text(command.table), text(command.to));
    case "use":
      return useNamespace(context, text(command.name), command.catalog ? "catalog" : undefined);
    case "set":
      return context.configure({ key: located(scope, command.key), value: located(scope, command.value), origin });
    case "assign":
      return command.variables.forEach((variable) => assign(scope, variable));
    case "reset":
      return reset(scope, command.key?.text);
    case "analyze":
      return alterTable(context, text(command.table), "analyzed");
    case "convertToDelta":
      return convertToDelta(context, text(command.table));
    case "cache":
      return cache(scope, command, origin);
    case "uncache":
      return command.table ? uncacheByName(context, text(command.table)) : context.uncache();
    case "cluster":
      return cluster(scope, command);
    case "change":
      return change(scope, command, origin);
    case "partitionCommand":
      return partitionCommand(scope, command, origin);
    case "misspelt":
      return context.facts.misspellings.push({
        typed: command.word.text,
        intended: command.intended,
        origin: originOf(scope, command.word),
      });
    case "unknown":
      return command.tables.forEach((name) => forget(scope, name));
    case "anything":
      return context.unseenCode(origin.span);
    case "inert":
      return command.describes && describes(context, keyOf(context, text(command.describes)));
  }
}

function reset({ context }: Scope, key: string | undefined): void {
  const built = context.sessions.built.get();
  const initial = built.entry(key ?? "");
  if (key === undefined) context.settings = built;
  else if (initial) context.settings = context.settings.with(key, initial.value, initial.span);
  else context.settings = context.settings.without(key);
}

function cache(scope: Scope, { table, query }: Of<"cache">, origin: Origin): void {
  const { context } = scope;
  const frame = query
    ? defineSqlView(context, nameText(scope, table), () => lowerQuery(scope, query), "temporary")
    : lowerTable(scope, table);
  context.cache(frame, origin, nameText(scope, table));
  context.step(context.made(frame, origin), { kind: "cache", origin });
}

function cluster(scope: Scope, { table, method, columns }: Of<"cluster">): void {
  noteClustering(scope, method, columns);
  const clusterColumns = layoutColumns(scope, columns.body);
  const origin = originOf(scope, columns.keyword);
  noteClusterCommand(scope.context, nameText(scope, table), { method, origin, columns: clusterColumns });
  if (method === "zorder") usedAsDelta(scope.context, nameText(scope, table));
  if (method === "zorder") alterTable(scope.context, nameText(scope, table), "contents");
  else
    alterTable(scope.context, nameText(scope, table), (old) => ({
      ...old,
      layout: old.layout && { ...old.layout, clusterColumns },
    }));
}

function change(scope: Scope, command: Of<"change">, origin: Origin): void {
  const { context } = scope;
  const { table, changes, location } = command;
  lowerRowSearch(scope, command, origin);
  if (command.empties)
    noteRemoval(context, "emptied", context.service(SessionCatalog).qualify(nameText(scope, table)), origin);
  if (location) moveTable(context, nameText(scope, table), location.text);
  if (changes === "everything") return forget(scope, table);
  if (changes === "partition fields") {
    const repartitioned = (old: Table): Table => ({
      ...old,
      layout: undefined,
      repartitioned: old.size?.rows?.high === 0 ? undefined : origin,
    });
    return alterTable(context, nameText(scope, table), repartitioned);
  }
  alterTable(context, nameText(scope, table), changes === "rows" ? "contents" : "columns");
}

function forget(scope: Scope, name: Name): void {
  dropView(scope.context, nameText(scope, name));
  alterTable(scope.context, nameText(scope, name), "unknown");
}

function partitionCommand(scope: Scope, { action, table: name, partitions }: PartitionCommand, origin: Origin): void {
  const { context } = scope;
  if (scopeOfView(context, nameText(scope, name))) return;
  runPartitionCommand(context, nameText(scope, name), {
    action,
    origin,
    tableSpan: spanOf(scope, name),
    partitions: partitions.map((spec) => ({
      value: spec.entries.map((entry) => located(scope, entry.name)),
      span: spanOf(scope, spec),
    })),
  });
}
