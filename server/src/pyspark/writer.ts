import { type Argument, argument, type Call, positional } from "../python/call.ts";
import { NONE, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import type { Place, WriteMode } from "../tables/catalog/write.ts";
import { columnNames, place, textAt, textOf, withKeywordOptions } from "./options.ts";
import { BaseWriter, finishWrite, withBucketing, withSort, type WriterState } from "./writer-state.ts";

const MODES = new Map<string, WriteMode>([
  ["overwrite", "overwrite"],
  ["append", "append"],
  ["ignore", "ignore"],
  ["error", "error"],
  ["errorifexists", "error"],
  ["default", "error"],
]);

/** The leading parameters of the methods that write, in order. Any other keyword is an option. */
export const WRITE_PARAMETERS = new Map<string, readonly string[]>([
  ["save", ["path", "format", "mode", "partitionBy"]],
  ["saveAsTable", ["name", "format", "mode", "partitionBy"]],
  ["parquet", ["path", "mode", "partitionBy", "compression"]],
  ["orc", ["path", "mode", "partitionBy", "compression"]],
  ["csv", ["path", "mode", "compression", "sep", "quote", "escape", "header", "nullValue"]],
  ["json", ["path", "mode", "compression", "dateFormat", "timestampFormat", "lineSep"]],
  ["text", ["path", "compression", "lineSep"]],
  ["xml", ["path", "rowTag", "mode"]],
  ["jdbc", ["url", "table", "mode", "properties"]],
]);

/** `frame.write`. */
export class Writer extends BaseWriter {
  protected own(call: Call, state: WriterState, context: Context): Value | undefined {
    switch (call.name) {
      case "mode":
        return this.become(withMode(state, argument(call, 0, "saveMode")));
      case "format":
        return this.become({ ...state, format: textAt(call, 0, "source") });
      case "partitionBy":
        return this.become({ ...state, partitionColumns: columnNames(positional(call)) });
      case "bucketBy":
        return this.become(withBucketing(state, call));
      case "sortBy":
        return this.become(withSort(state, call));
      case "insertInto": {
        const name = textAt(call, 0, "tableName");
        if (name) finishWrite(context, "insertInto", withInsertMode(state, call), place("table", name), call);
        return NONE;
      }
      default:
        return this.#write(call, state, context);
    }
  }

  #write(call: Call, before: WriterState, context: Context): Value | undefined {
    const parameters = WRITE_PARAMETERS.get(call.name);
    if (!parameters) return undefined;
    const given = (name: string) =>
      parameters.includes(name) ? argument(call, parameters.indexOf(name), name) : undefined;
    const [format, partitionBy] = [given("format"), given("partitionBy")];
    const shortcut = parameters.includes("format") ? undefined : { value: call.name, span: call.origin.span };
    const state: WriterState = {
      ...withMode(
        withKeywordOptions(withUrl(before, given("url")), call, ["name", "format", "mode", "partitionBy"]),
        given("mode"),
      ),
      format: shortcut ?? (format ? textOf(format) : before.format),
      ...(partitionBy && { partitionColumns: columnNames([partitionBy]) }),
      ...(call.moreKeywords && !given("mode") && before.modeSpan === undefined && { mode: "unknown" }),
    };
    const named = given("name") ?? given("table") ?? given("path");
    const name = named ? textOf(named) : (state.options.get("path") ?? state.options.get("dbtable"));
    const target: Place = name
      ? place(call.name === "saveAsTable" ? "table" : "path", name)
      : { kind: "elsewhere", name: state.format?.value ?? call.name, span: call.origin.span };
    this.become({ ...state, options: before.options, calls: state.calls.slice(0, -1) });
    finishWrite(context, call.name === "saveAsTable" ? "saveAsTable" : "save", state, target, call);
    return NONE;
  }
}

function withUrl(state: WriterState, url: Argument | undefined): WriterState {
  return url ? { ...state, options: new Map(state.options).set("url", textOf(url)) } : state;
}

function withMode(state: WriterState, mode: Argument | undefined): WriterState {
  return mode
    ? { ...state, mode: MODES.get(textOf(mode).value.toLowerCase()) ?? "unknown", modeSpan: mode.span }
    : state;
}

/** `insertInto` appends unless it is told to overwrite, and its own argument wins over `mode`. */
function withInsertMode(state: WriterState, call: Call): WriterState {
  const overwrite = argument(call, 1, "overwrite");
  if (!overwrite) return state.mode === "error" || state.mode === "ignore" ? { ...state, mode: "append" } : state;
  const mode = overwrite.value.kind !== "bool" ? "unknown" : overwrite.value.value ? "overwrite" : "append";
  return { ...state, mode, modeSpan: overwrite.span };
}
