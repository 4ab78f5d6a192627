// `dlt` and `pyspark.pipelines`.
import type { Located } from "../base/span.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import { argument, type Call, callWith, positionalValues, valueAt } from "../python/call.ts";
import { PyFunction } from "../python/functions.ts";
import { callValue } from "../python/members.ts";
import { Runtime } from "../python/runtime.ts";
import { Builtin, NONE, table, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { Pipeline } from "../session/pipeline.ts";
import { PLAIN_READER, readTable } from "../session/read.ts";
import { SessionCatalog } from "../session/session-catalog.ts";
import { alterTable } from "../session/tables.ts";
import { defineView } from "../session/views.ts";
import { performWrite } from "../session/write.ts";
import { pathKey, tableKey } from "../tables/catalog/catalog.ts";
import type { Place } from "../tables/catalog/write.ts";
import { schemaOf } from "./arguments.ts";
import { frameOf } from "./evidence.ts";
import { frameValue } from "./frame-value.ts";
import { columnNames, place, textAt } from "./options.ts";

function createTable(call: Call, target: Place, frame: Frame | undefined, isDelta: boolean, context: Context): void {
  const listed = (keyword: string) => columnNames([argument(call, -1, keyword)].flatMap((given) => given ?? []));
  const [path, schema] = [textAt(call, -1, "path"), frame ? undefined : valueAt(call, -1, "schema")];
  const declared = schema && schemaOf(schema);
  const clusterColumns = listed("cluster_by");
  const request = {
    api: "createTable",
    origin: call.origin,
    target,
    mode: "error",
    format: textAt(call, -1, "format") ?? (isDelta ? { value: "delta", span: call.origin.span } : undefined),
    options: path && new Map([["path", path]]),
    layout: { partitionColumns: listed("partition_cols"), ...(clusterColumns.length > 0 && { clusterColumns }) },
    partlyKnown: call.moreKeywords,
    columns: declared?.open === false ? declared.fields : undefined,
  } as const;
  // The pipeline owns its table, so another's of that name is none of its concern, and no reason to run it again.
  const catalog = context.service(SessionCatalog);
  const name = catalog.qualify(target.name);
  const folder = catalog.locate(name, path?.value);
  for (const key of [tableKey(name), ...(folder === undefined ? [] : [pathKey(folder)])]) catalog.forget(key);
  // A declared schema may add generated columns to those of the query.
  const isWider = frame && valueAt(call, -1, "schema") !== undefined;
  performWrite(
    context,
    request,
    isWider ? frame.opaque("the declared schema", "more", { ...call.origin }, { narrow: true }) : frame,
  );
  // Flows fill it, and those that apply changes add columns of their own.
  for (const change of frame ? [] : (["contents", "columns"] as const)) alterTable(context, target.name, change);
}

/** Leaves `make` until the file has run, unless what it refers to will be gone by then. */
function declare(name: string, make: () => void, context: Context): void {
  const pipeline = context.service(Pipeline);
  const { calls, facts } = context;
  pipeline.declare(name, () => {
    // An imported module's datasets are left to its own run, and none is made by code that runs quietly.
    if (facts !== context.facts) return false;
    const around = context.calls;
    context.calls = calls;
    try {
      make();
      return true;
    } finally {
      context.calls = around;
    }
  });
  if (context.entryPoint) pipeline.prepare(name);
}

/** The pipeline calls it with no arguments, and from no line of the program. */
function resultOf(fn: Value, call: Call, context: Context): Value | undefined {
  if (!(fn instanceof PyFunction)) return callValue(fn, callWith(call, []), context);
  return fn.run(
    fn.parameters.map((each) => fn.defaults().get(each) ?? fn.unknownParameter(each)),
    context,
  );
}

type Role = "table" | "view" | "flow";

/** A decorator, which may be used with or without arguments. */
function dataset(role: Role, isDelta: boolean): (call: Call, context: Context) => Value {
  return (call, context) => {
    const [first] = positionalValues(call);
    const decorate = (fn: Value = NONE): Value => {
      if (fn.kind !== "object") return fn;
      if (fn instanceof PyFunction) context.service(Runtime).markEntered(fn);
      const given = first === fn ? textAt(call, -1, "name") : textAt(call, 0, role === "flow" ? "target" : "name");
      const name = given ?? (fn instanceof PyFunction ? { value: fn.name, span: call.origin.span } : undefined);
      const make = () => {
        const result = resultOf(fn, call, context);
        if (!name) return;
        const frame = frameOf(result ?? NONE, call.origin, context) ?? Frame.unknown(context, name.value, call.origin);
        if (role === "table") createTable(call, place("table", name), frame, isDelta, context);
        else if (role === "view") defineView(context, name.value, frame, "temporary");
        else context.query("action", frame.plan, call.origin, call.name);
      };
      declare(name?.value ?? "", make, context);
      return fn;
    };
    return first?.kind === "object" ? decorate(first) : new Builtin(call.name, (use) => decorate(valueAt(use, 0)));
  };
}

function read(call: Call, context: Context): Value | undefined {
  const name = textAt(call, 0, "name");
  const reader = { ...PLAIN_READER, streaming: call.name !== "read" };
  context.service(Pipeline).isActive = true;
  return name && frameValue(readTable(context, name, call.origin, reader));
}

/** The merge is the platform's own, so only the read of the changes is followed. */
function applyChanges(call: Call, context: Context): Value {
  const source = textAt(call, 1, "source");
  const flow = (name: Located<string>) => readTable(context, name, call.origin, { ...PLAIN_READER, streaming: true });
  if (source) declare("", () => context.query("action", flow(source).plan, call.origin, call.name), context);
  return NONE;
}

const membersOf = (isDelta: boolean) =>
  table<(call: Call, context: Context) => Value | undefined>({
    "table materialized_view create_table": dataset("table", isDelta),
    "view temporary_view create_view": dataset("view", isDelta),
    append_flow: dataset("flow", isDelta),
    "read read_stream readStream": read,
    "apply_changes create_auto_cdc_flow": applyChanges,
    "create_streaming_table create_streaming_live_table create_target_table": (call, context) => {
      const name = textAt(call, 0, "name");
      if (name)
        declare(name.value, () => createTable(call, place("table", name), undefined, isDelta, context), context);
      return NONE;
    },
  });

/** Databricks' `dlt` makes Delta tables, and Spark's own module those of the default format. */
export function pipelineMember(module: string, name: string): Value | undefined {
  const body = membersOf(module === "dlt").get(name);
  return body && new Builtin(name, body);
}
