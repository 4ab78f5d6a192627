import type { Cell } from "../base/journal.ts";
import { type Span, spanKey } from "../base/span.ts";
import { placeholder } from "../base/symbolic.ts";
import { Frame, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import { type Argument, argument, type Call, flatten, positional, siteOf } from "../python/call.ts";
import { isSequence, optionText, PyObject, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { PLAIN_READER, type ReaderState, readPaths, readTable } from "../session/read.ts";
import { schemaOf } from "./arguments.ts";
import { frameValue } from "./frame-value.ts";
import { agreedOptions, textAt, textOf, withKeywordOptions, withOption } from "./options.ts";
import { Rdd } from "./rdd.ts";

/** `spark.read` and `spark.readStream`. Like PySpark's, each call changes the reader and returns it. */
export class Reader extends PyObject {
  readonly #state: Cell<ReaderState>;

  constructor(readAttribute: Span, streaming: boolean, context: Context) {
    super();
    this.#state = context.journal.cell<ReaderState>({ ...PLAIN_READER, streaming, readAttribute }, agreedReader);
  }

  override method(call: Call, context: Context): Value | undefined {
    const before = this.#state.get();
    const state = { ...before, calls: [...before.calls, siteOf(call)] };
    switch (call.name) {
      case "format":
        return this.#become({ ...state, format: textAt(call, 0, "source")?.value });
      case "schema":
        return this.#become(withSchema(state, argument(call, 0, "schema")));
      case "option":
        return this.#become(withOption(state, call));
      case "options":
        return this.#become(withKeywordOptions(state, call));
      case "table": {
        const name = textAt(call, 0, "tableName");
        return name && frameValue(readTable(context, name, call.origin, state));
      }
      case "load": {
        const format = textAt(call, 1, "format")?.value ?? state.format;
        return load(call, context, withSchema({ ...state, format }, argument(call, 2, "schema")));
      }
      case "csv":
      case "json":
        return load(call, context, withSchema({ ...state, format: call.name }, argument(call, 1, "schema")));
      case "xml":
        return load(call, context, withSchema({ ...state, format: call.name }, argument(call, 2, "schema")));
      case "orc":
      case "text":
        return load(call, context, { ...state, format: call.name });
      case "parquet":
        return load(call, context, { ...state, format: call.name }, positional(call));
      case "jdbc":
        return load(call, context, withJdbcArguments(state, call), [argument(call, 1, "table")]);
      default:
        return undefined;
    }
  }

  override mergeWith(other: PyObject, at: Span, context: Context): Value | undefined {
    if (!(other instanceof Reader)) return undefined;
    return new Reader(at, false, context).#become(agreedReader(this.#state.get(), other.#state.get(), at));
  }

  #become(state: ReaderState): this {
    this.#state.set(state);
    return this;
  }
}

function withSchema(state: ReaderState, schema: Argument | undefined): ReaderState {
  return schema ? { ...state, schema: schemaOf(schema.value) ?? UNKNOWN_SCHEMA } : state;
}

/** `jdbc(url, table, column, lowerBound, upperBound, numPartitions, predicates, properties)` */
function withJdbcArguments(state: ReaderState, call: Call): ReaderState {
  const options = new Map(state.options);
  const url = argument(call, 0, "url");
  if (url) options.set("url", textOf(url));
  const properties = argument(call, 7, "properties");
  if (properties?.value.kind === "dict")
    for (const [key, value] of properties.value.entries.get().pairs.values())
      options.set((stringOf(key) ?? "").toLowerCase(), { value: optionText(value) ?? "", span: properties.span });
  for (const [at, name] of ["column", "lowerBound", "upperBound", "numPartitions"].entries()) {
    const given = argument(call, at + 2, name);
    const value = optionText(given?.value);
    if (given && value !== undefined)
      options.set(at === 0 ? "partitioncolumn" : name.toLowerCase(), { value, span: given.span });
  }
  const predicates = argument(call, 6, "predicates");
  const items = isSequence(predicates?.value) ? predicates.value.items.get() : undefined;
  const count =
    items && !items.rest ? items.values.length : predicates && placeholder("len(predicates)", spanKey(predicates.span));
  if (predicates) options.set("predicates", { value: String(count), span: predicates.span });
  const isOpen = properties !== undefined && (properties.value.kind !== "dict" || properties.value.entries.get().open);
  return { ...state, format: "jdbc", options, openOptions: state.openOptions || isOpen };
}

function load(
  call: Call,
  context: Context,
  before: ReaderState,
  args: readonly (Argument | undefined)[] = [argument(call, 0, "path", "paths")],
): Value {
  const state = withKeywordOptions(before, call, ["path", "paths", "format", "schema", "predicates", "properties"]);
  const source = args[0]?.value;
  if (source instanceof Rdd) return frameValue(parsedRows(source, state, call, context));
  const given = flatten(args.filter((arg) => arg !== undefined)).map(textOf);
  const option = state.options.get("path");
  return frameValue(readPaths(context, given.length === 0 && option ? [option] : given, call.origin, state));
}

/** `json` and `csv` also take an RDD of strings, which is no folder. */
function parsedRows({ data }: Rdd, { schema = UNKNOWN_SCHEMA }: ReaderState, call: Call, context: Context): Frame {
  // One string of JSON may hold any number of rows, so only the fact that they are in the source is known.
  if (isSequence(data)) return Frame.local(context, schema, { form: "rdd", rowCount: undefined }, call.origin);
  return Frame.unknown(context, `${call.name}()`, call.origin, schema);
}

function agreedReader(a: ReaderState, b: ReaderState, at: Span): ReaderState {
  return {
    ...a,
    format: a.format === b.format ? a.format : placeholder("format", spanKey(at)),
    schema: a.schema === b.schema ? a.schema : UNKNOWN_SCHEMA,
    options: agreedOptions(a.options, b.options),
    openOptions: a.openOptions || b.openOptions,
    calls: [...new Set([...a.calls, ...b.calls])],
  };
}
