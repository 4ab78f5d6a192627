// AWS Glue. A DynamicFrame is an RDD of records, so nothing of a frame's partitioning survives the trip through one.

import type { Cell } from "../base/journal.ts";
import type { Located, Span } from "../base/span.ts";
import { display, isSymbolic } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import { Frame, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import { argument, type Call, flatten, valueAt } from "../python/call.ts";
import { dictOf, itemsOf, NO_ENTRIES, withEntries } from "../python/containers.ts";
import { constantText, defaultText, parameterValue } from "../python/parameters.ts";
import { fresh } from "../python/unknowns.ts";
import { Builtin, NONE, optionText, PyObject, str, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { PLAIN_READER, readPaths, readTable } from "../session/read.ts";
import { alterTable, deleteFolder, findTable, stirFolder } from "../session/tables.ts";
import { textArgument } from "./arguments.ts";
import { frameOf } from "./evidence.ts";
import { DataFrame, frameValue } from "./frame-value.ts";
import { type Connection, connectionAt, connectionOptions, formatAt, writeSink } from "./glue-sinks.ts";
import { textAt, textOf } from "./options.ts";
import { SparkSession } from "./session.ts";

function inputsOf(call: Call): Frame[] {
  return call.args.flatMap(({ value }) => (value instanceof DynamicFrame ? value.frame : []));
}

function transformed([first, ...others]: readonly Frame[], label: string, call: Call, context: Context): DynamicFrame {
  return new DynamicFrame(
    first?.opaque(label, UNKNOWN_SCHEMA, call.origin, { others }) ?? Frame.unknown(context, label, call.origin),
  );
}

class DynamicFrame extends PyObject {
  constructor(readonly frame: Frame) {
    super();
  }

  override method(call: Call, context: Context): Value {
    if (call.name === "toDF") return frameValue(this.frame);
    if (call.name === "write") writeSink(this.frame, connectionAt(call, 0, context), call, context);
    const givesOther = /^(?:count|show|printSchema|schema|write|get|split|relationalize|\w*[eE]rrorsCount)/.test(
      call.name,
    );
    return givesOther
      ? fresh(`${call.name}()`, call.span, context)
      : transformed([this.frame, ...inputsOf(call)], call.name, call, context);
  }

  override mergeWith(other: PyObject, at: Span, context: Context): Value | undefined {
    return other instanceof DynamicFrame
      ? new DynamicFrame(Frame.unknown(context, "DynamicFrame", context.origin(at)))
      : undefined;
  }
}

/** `DynamicFrame` itself, or a transform such as `ApplyMapping`. */
class GlueClass extends PyObject {
  constructor(private readonly name: string) {
    super();
  }

  override method(call: Call, context: Context): Value | undefined {
    if (call.name !== "fromDF")
      return /^(?:Split|Relationalize)/.test(this.name)
        ? undefined
        : transformed(inputsOf(call), this.name, call, context);
    const frame = frameOf(valueAt(call, 0, "dataframe") ?? NONE, call.origin, context);
    if (frame) context.query("action", frame.plan, call.origin, call.name);
    return new DynamicFrame(Frame.unknown(context, "DynamicFrame", call.origin, frame?.schema));
  }
}

function dynamicFrameOf(value: Value | undefined, call: Call, context: Context): Frame {
  if (value instanceof DynamicFrame || value instanceof DataFrame) return value.frame;
  return Frame.unknown(context, value?.kind === "unknown" ? value.label : "DynamicFrame", call.origin);
}

/** What `getSink` gives. */
class Sink extends PyObject {
  readonly #connection: Cell<Connection>;

  constructor(connection: Connection, context: Context) {
    super();
    this.#connection = context.journal.cell(connection, (a) => ({ ...a, format: undefined }));
  }

  override method(call: Call, context: Context): Value | undefined {
    const connection = this.#connection.get();
    if (call.name === "setFormat") this.#connection.set({ ...connection, format: formatAt(call, 0) });
    else if (call.name === "setCatalogInfo")
      this.#connection.set({
        ...connection,
        table: tableNamed(call, 0, ["catalogDatabase"], "catalogTableName")?.value,
      });
    else if (call.name.startsWith("write"))
      writeSink(dynamicFrameOf(call.args[0]?.value, call, context), connection, call, context);
    return undefined;
  }
}

/** A database and a table, which are given one after the other. */
function tableNamed(call: Call, position: number, databases: string[], keyword: string): Located<string> | undefined {
  const [database, table] = [textAt(call, position, ...databases), textAt(call, position + 1, keyword)];
  return database && table && { ...table, value: `${database.value}.${table.value}` };
}

/** Glue reads with code of its own, so the plan starts after the read, with the columns that are known. */
function read(name: string, call: Call, context: Context): Frame {
  const table = name.endsWith("catalog") ? tableNamed(call, 0, ["database", "name_space"], "table_name") : undefined;
  let source = table && readTable(context, table, call.origin, { ...PLAIN_READER, isCrawled: true });
  if (name.endsWith("options") && textArgument(call, 0, "connection_type") === "s3") {
    const paths = connectionOptions(call, argument(call, 1, "connection_options"), context).options.get("paths");
    const reader = { ...PLAIN_READER, format: formatAt(call, 2)?.value };
    source = paths && readPaths(context, flatten([paths]).map(textOf), call.origin, reader);
  }
  const label = table ? display(textArgument(call, 1, "table_name") ?? "") : name;
  return Frame.unknown(context, label, call.origin, source && { ...source.schema, open: true });
}

function write(name: string, call: Call, context: Context): undefined {
  const table = name.endsWith("catalog") ? tableNamed(call, 1, ["database", "name_space"], "table_name") : undefined;
  if (table) alterTable(context, table.value, "columns");
  if (!name.endsWith("options")) return;
  writeSink(
    dynamicFrameOf(valueAt(call, 0, "frame", "frame_or_dfc"), call, context),
    connectionAt(call, 1, context),
    call,
    context,
  );
}

/** Files newer than `retentionPeriod`, a week by default, are kept. */
function purge(call: Call, context: Context): undefined {
  const table = call.name === "purge_table" ? tableNamed(call, 0, ["database"], "table_name") : undefined;
  const path = table ? findTable(context, table.value)?.location : textArgument(call, 0, "s3_path");
  const { options, open } = connectionOptions(call, argument(call, table ? 2 : 1, "options"), context);
  const hours = optionText(options.get("retentionPeriod")?.value);
  if (path === undefined) return;
  if (hours === "0") deleteFolder(context, path, call.span);
  else if (open || isSymbolic(hours ?? "")) stirFolder(context, path);
}

/** `GlueContext`, and its `create_dynamic_frame`, `write_dynamic_frame` and their like. */
export class GlueContext extends PyObject {
  constructor(private readonly prefix = "") {
    super();
  }

  override call(): Value {
    return this;
  }

  override attribute(name: string, _: Span, context: Context): Value | undefined {
    if (/^(?:create|write)_/.test(name)) return new GlueContext(`${name}_`);
    return name === "spark_session" || name === "sparkSession"
      ? context.service(SparkSession)
      : name === "read"
        ? context.service(SparkSession).attribute(name, _, context)
        : undefined;
  }

  override method(call: Call, context: Context): Value | undefined {
    const name = this.prefix + call.name;
    if (name.startsWith("write_")) return write(name, call, context) ?? fresh(`${call.name}()`, call.span, context);
    if (name.startsWith("purge_")) return purge(call, context);
    if (name === "getSink") {
      const type = textArgument(call, 0, "connection_type");
      return new Sink(
        { type, format: formatAt(call, 1), ...connectionOptions(call, argument(call, -1, "options"), context) },
        context,
      );
    }
    if (!name.startsWith("create_")) return context.service(SparkSession).method(call, context);
    const frame = read(name, call, context);
    return name.startsWith("create_data_frame") ? frameValue(frame) : new DynamicFrame(frame);
  }
}

const jobArgument = (name: string, context: Context, fallback?: string): Value =>
  parameterValue({ kind: "argument", name, fallback }, `args["${name}"]`, context);

/** Glue adds them to those that the job names. */
const OWN_ARGUMENTS =
  words(`JOB_NAME JOB_ID JOB_RUN_ID SECURITY_CONFIGURATION TempDir RedshiftTempDir job_bookmark_option
  job_bookmark_from job_bookmark_to continuation_option encryption_type enable_data_lineage`);

function resolvedOptions(call: Call, context: Context): Value {
  const { values, rest } = itemsOf(valueAt(call, 1, "options") ?? NONE, call.span, context);
  const names = values.flatMap((value) => constantText(value)?.replaceAll("-", "_") ?? []);
  if (rest || names.length < values.length) return new JobArguments();
  const pairs = [...names, ...OWN_ARGUMENTS].map((name) => [str(name), jobArgument(name, context)] as const);
  return dictOf(withEntries(NO_ENTRIES, pairs), context);
}

/** What `getResolvedOptions` gives for a list that is not known. */
class JobArguments extends PyObject {
  override item(key: Value, _: Span, context: Context): Value | undefined {
    const name = constantText(key);
    return name ? jobArgument(name, context) : undefined;
  }

  override method(call: Call, context: Context): Value | undefined {
    const name = call.name === "get" ? constantText(valueAt(call, 0)) : undefined;
    const fallback = defaultText(valueAt(call, 1));
    return name ? jobArgument(name, context, fallback) : undefined;
  }
}

const CLASSES = words(
  `DynamicFrame ApplyMapping DropFields DropNullFields Filter Join Map RenameField ResolveChoice SelectFields
  SelectFromCollection SplitFields SplitRows Relationalize Spigot Unbox UnnestFrame`,
);

export function glueMember(name: string): Value | undefined {
  if (name === "getResolvedOptions") return new Builtin(name, resolvedOptions);
  return name === "GlueContext" ? new GlueContext() : CLASSES.has(name) ? new GlueClass(name) : undefined;
}
