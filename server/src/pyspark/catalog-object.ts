import { argument, type Call } from "../python/call.ts";
import { NONE, PyObject, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { describes, needs, tableExists } from "../session/guards.ts";
import { readTable } from "../session/read.ts";
import { keyOf, runPartitionCommand, uncacheByName, useNamespace } from "../session/tables.ts";
import { dropView, readView, scopeOfView } from "../session/views.ts";
import { performWrite } from "../session/write.ts";
import { schemaOf } from "./arguments.ts";
import { answerOf, inDatabase, listTables } from "./existence.ts";
import { frameValue } from "./frame-value.ts";
import { place, textAt, withKeywordOptions } from "./options.ts";

/** `spark.catalog`. */
export class Catalog extends PyObject {
  override method(call: Call, context: Context): Value | undefined {
    if (call.name === "clearCache") {
      context.uncache();
      return NONE;
    }
    if (call.name === "listTables" || call.name === "tableNames")
      return listTables(textAt(call, 0, "dbName")?.value, call, context);
    const name = textAt(call, 0, "tableName", "viewName", "dbName", "catalogName");
    if (!name) return undefined;
    switch (call.name) {
      case "setCurrentDatabase":
      case "setCurrentCatalog":
        useNamespace(context, name.value, call.name === "setCurrentCatalog" ? "catalog" : undefined);
        return NONE;
      case "dropTempView":
      case "dropTempTable":
      case "dropGlobalTempView": {
        const full = call.name === "dropGlobalTempView" ? `global_temp.${name.value}` : name.value;
        const view = scopeOfView(context, full) === "temporary" && readView(context, full);
        if (view) context.uncache(view);
        dropView(context, full, "temporary");
        return undefined;
      }
      case "recoverPartitions":
        runPartitionCommand(context, name.value, {
          action: "repair",
          origin: call.origin,
          tableSpan: name.span,
          partitions: [],
        });
        return NONE;
      case "cacheTable":
        context.cache(readTable(context, name, call.origin), call.origin, name.value);
        return NONE;
      case "uncacheTable":
        uncacheByName(context, name.value);
        return NONE;
      case "tableExists":
        return answerOf(tableExists(context, inDatabase(textAt(call, 1, "dbName")?.value, name.value)), call, context);
      case "getTable":
      case "listColumns":
      case "refreshTable":
        (call.name === "refreshTable" ? needs : describes)(
          context,
          keyOf(context, inDatabase(textAt(call, 1, "dbName")?.value, name.value)),
        );
        return undefined;
      case "createTable":
      case "createExternalTable":
        createTable(call, context);
        return frameValue(readTable(context, name, call.origin));
      default:
        return undefined;
    }
  }
}

function createTable(call: Call, context: Context): void {
  const [name, path, source] = [textAt(call, 0, "tableName"), textAt(call, 1, "path"), textAt(call, 2, "source")];
  if (!name) return;
  const given = argument(call, 3, "schema");
  const schema = given && schemaOf(given.value);
  const { options } = withKeywordOptions({ options: new Map(path ? [["path", path]] : []) }, call, [
    "tableName",
    "source",
    "schema",
    "description",
  ]);
  performWrite(context, {
    api: "createTable",
    origin: call.origin,
    target: place("table", name),
    mode: "error",
    format: source ?? { value: context.settings.text("sources.default") ?? "parquet", span: call.origin.span },
    options,
    columns: schema && !schema.open ? schema.fields : undefined,
  });
}
