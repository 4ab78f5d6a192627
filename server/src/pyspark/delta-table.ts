// The `DeltaTable` class of the delta-spark package.

import type { Cell } from "../base/journal.ts";
import type { Located } from "../base/span.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import { UNKNOWN } from "../catalyst/types.ts";
import { argument, type Call, positional } from "../python/call.ts";
import { NONE, PyObject, str, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { describes, folderExists, needs } from "../session/guards.ts";
import { PLAIN_READER, readTable } from "../session/read.ts";
import { noteClusterCommand, type RowChangeRequest, searchRows } from "../session/row-changes.ts";
import { alterTable, convertToDelta, keyOf, nameInSql, usedAsDelta } from "../session/tables.ts";
import { performWrite } from "../session/write.ts";
import type { LayoutColumn, TableColumn } from "../tables/catalog/table.ts";
import type { WriteMode } from "../tables/catalog/write.ts";
import { expressionOf, frameOf, schemaOf } from "./arguments.ts";
import { answerOf } from "./existence.ts";
import { frameValue } from "./frame-value.ts";
import { columnNames, place, textAt } from "./options.ts";
import { sqlText } from "./sql-text.ts";

const BUILDER_MODES = new Map<string, WriteMode>([
  ["create", "error"],
  ["createIfNotExists", "ignore"],
  ["replace", "replace"],
  ["createOrReplace", "replace"],
]);

function nameOfFolder(path: Located<string>): Located<string> {
  return { ...path, value: nameInSql({ kind: "path", name: path.value }) };
}

class DeltaTableClass extends PyObject {
  override method(call: Call, context: Context): Value | undefined {
    const mode = BUILDER_MODES.get(call.name);
    if (mode) return new TableBuilder(mode, context);
    const name = textAt(call, 1, "path", "tableOrViewName", "identifier");
    if (name && call.name === "isDeltaTable") return answerOf(folderExists(context, name.value), call, context);
    if (name && call.name === "convertToDelta") convertToDelta(context, name.value);
    if (!name || (call.name !== "forName" && call.name !== "forPath")) return undefined;
    const table = call.name === "forPath" ? nameOfFolder(name) : name;
    needs(context, keyOf(context, table.value));
    usedAsDelta(context, table.value);
    return new DeltaTable(table);
  }
}

export const DELTA_TABLE: PyObject = new DeltaTableClass();

class DeltaTable extends PyObject {
  constructor(
    private readonly name: Located<string>,
    private readonly alias?: string,
  ) {
    super();
  }

  override method(call: Call, context: Context): Value | undefined {
    switch (call.name) {
      case "alias":
        return new DeltaTable(this.name, textAt(call, 0, "aliasName")?.value);
      case "toDF": {
        const frame = readTable(context, this.name, call.origin, { ...PLAIN_READER, format: "delta" });
        return frameValue(this.alias === undefined ? frame : frame.as(this.alias));
      }
      case "detail":
        describes(context, keyOf(context, this.name.value));
        return undefined;
      case "merge": {
        const given = argument(call, 0, "source");
        const source =
          (given && frameOf(given.value, call.origin, context)) ?? Frame.unknown(context, "source", call.origin);
        return new Merge({ ...this.#request("MERGE", call, 1, context), source });
      }
      case "delete":
      case "update":
        searchRows(context, this.#request(call.name === "delete" ? "DELETE" : "UPDATE", call, 0, context));
        alterTable(context, this.name.value, "contents");
        return NONE;
      case "restoreToVersion":
      case "restoreToTimestamp":
        alterTable(context, this.name.value, "contents");
        return NONE;
      case "optimize":
        return new Optimizer(this.name.value);
      default:
        return undefined;
    }
  }

  #request(verb: RowChangeRequest["verb"], call: Call, position: number, context: Context): RowChangeRequest {
    return { ...requestOf(verb, this.name, call, position, context), alias: this.alias };
  }
}

/** `frame.mergeInto(table, condition)`, whose clauses are named as Delta's start. */
export function mergeInto(source: Frame, call: Call, context: Context): Value | undefined {
  const table = textAt(call, 0, "table");
  return table && new Merge({ ...requestOf("MERGE", table, call, 1, context), source });
}

function requestOf(
  verb: RowChangeRequest["verb"],
  table: Located<string>,
  call: Call,
  position: number,
  context: Context,
): RowChangeRequest {
  const given = argument(call, position, "condition");
  return {
    verb,
    origin: call.origin,
    table,
    condition: given && expressionOf(given, context),
    conditionStart: given?.value.kind === "str" ? sqlText(given.value, given.span).span(0, 1) : undefined,
  };
}

class Merge extends PyObject {
  constructor(private readonly request: RowChangeRequest) {
    super();
  }

  override method(call: Call, context: Context): Value | undefined {
    const { request } = this;
    if (call.name === "execute" || call.name === "merge") {
      searchRows(context, request);
      alterTable(context, request.table.value, "contents");
      return NONE;
    }
    if (call.name === "withSchemaEvolution") return new Merge({ ...request, evolves: true });
    const rows = CLAUSES.find(([prefix]) => call.name.startsWith(prefix))?.[1];
    if (!rows) return this;
    const given = rows === "matched" ? argument(call, 0, "condition") : undefined;
    const clause = { rows, condition: given && expressionOf(given, context) };
    return new Merge({ ...request, clauses: [...(request.clauses ?? []), clause] });
  }

  /** Branches may add different clauses. What the merge reads is then taken from the one with more. */
  override mergeWith(other: PyObject): Value | undefined {
    if (!(other instanceof Merge) || other.request.origin !== this.request.origin) return undefined;
    return (other.request.clauses?.length ?? 0) > (this.request.clauses?.length ?? 0) ? other : this;
  }
}

const CLAUSES = [
  ["whenMatched", "matched"],
  ["whenNotMatchedBySource", "not matched by source"],
  ["whenNotMatched", "not matched"],
] as const;

class Optimizer extends PyObject {
  constructor(private readonly table: string) {
    super();
  }

  override method(call: Call, context: Context): Value | undefined {
    if (call.name === "where") return this;
    if (call.name === "executeZOrderBy")
      noteClusterCommand(context, this.table, {
        method: "zorder",
        origin: call.origin,
        columns: columnNames(positional(call)),
      });
    alterTable(context, this.table, "contents");
    return undefined;
  }
}

interface BuilderState {
  readonly name?: Located<string>;
  readonly location?: Located<string>;
  /** Absent once a column is added that the source does not give. */
  readonly columns?: readonly TableColumn[];
  readonly partitionColumns: readonly LayoutColumn[];
  readonly clusterColumns?: readonly LayoutColumn[];
  readonly partlyKnown?: boolean;
}

class TableBuilder extends PyObject {
  readonly #state: Cell<BuilderState>;

  constructor(
    private readonly mode: WriteMode,
    context: Context,
  ) {
    super();
    const agreed = (a: BuilderState): BuilderState => ({
      ...a,
      columns: undefined,
      partitionColumns: [],
      partlyKnown: true,
    });
    this.#state = context.journal.cell<BuilderState>({ columns: [], partitionColumns: [] }, agreed);
  }

  override method(call: Call, context: Context): Value | undefined {
    const state = this.#state.get();
    if (call.name !== "execute") {
      this.#state.set({ ...state, ...changeOf(call, state) });
      return this;
    }
    const { location, columns, partitionColumns, clusterColumns, partlyKnown } = state;
    const name = state.name ?? (location && nameOfFolder(location));
    if (!name) return undefined;
    performWrite(context, {
      api: "createTable",
      origin: call.origin,
      target: place("table", name),
      mode: this.mode,
      format: { value: "delta", span: call.origin.span },
      options: new Map(location ? [["path", location]] : []),
      layout: { partitionColumns, clusterColumns },
      partlyKnown,
      columns,
    });
    return new DeltaTable(name);
  }
}

function changeOf(call: Call, { columns }: BuilderState): Partial<BuilderState> {
  switch (call.name) {
    case "tableName":
      return { name: textAt(call, 0, "identifier") };
    case "location":
      return { location: textAt(call, 0, "location") };
    case "partitionedBy":
      return { partitionColumns: columnNames(positional(call)) };
    case "clusterBy":
      return { clusterColumns: columnNames(positional(call)) };
    case "addColumn": {
      const [name, typeName] = [textAt(call, 0, "colName"), textAt(call, 1, "dataType")];
      const type = (typeName && schemaOf(str(`c ${typeName.value}`))?.fields[0]?.type) ?? UNKNOWN;
      return { columns: name && columns && [...columns, { name: name.value, type }] };
    }
    case "addColumns": {
      const given = argument(call, 0, "cols");
      const schema = given && schemaOf(given.value);
      return { columns: schema && !schema.open && columns ? [...columns, ...schema.fields] : undefined };
    }
    default:
      return {};
  }
}
