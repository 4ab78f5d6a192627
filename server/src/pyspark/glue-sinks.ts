// Glue's sinks. One that is given a folder adds files to it, as an append does.
import type { Located } from "../base/span.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { type Argument, argument, type Call, keywords } from "../python/call.ts";
import { entriesOf } from "../python/containers.ts";
import { stringOf } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { SessionCatalog } from "../session/session-catalog.ts";
import { performWrite } from "../session/write.ts";
import { pathKey } from "../tables/catalog/catalog.ts";
import { columnNames, place, textAt, textOf } from "./options.ts";

export interface Connection {
  readonly type: string | undefined;
  readonly options: ReadonlyMap<string, Argument>;
  /** There may be more options. */
  readonly open: boolean;
  readonly format?: Located<string> | undefined;
  /** The catalog table that is kept over the folder. */
  readonly table?: string | undefined;
}

/** The options of a call: its keywords, and the entries of the dictionary `given`. */
export function connectionOptions(
  call: Call,
  given: Argument | undefined,
  context: Context,
): Pick<Connection, "options" | "open"> {
  const options = new Map<string, Argument>(keywords(call).map((arg) => [arg.keyword, arg]));
  if (!given) return { options, open: call.moreKeywords };
  const { pairs, open } = entriesOf(given.value, given.span, context);
  for (const [key, value] of pairs.values()) options.set(stringOf(key) ?? "", { ...given, value });
  return { options, open: open || call.moreKeywords };
}

export function formatAt(call: Call, position: number): Located<string> | undefined {
  const given = argument(call, position, "format");
  const format = given && textOf(given);
  return format?.value === "glueparquet" ? { ...format, value: "parquet" } : format;
}

/** From a type, options and a format, which are given one after the other. A type may name the format itself. */
export function connectionAt(call: Call, position: number, context: Context): Connection {
  const type = textAt(call, position, "connection_type");
  const isFormat = type?.value === "parquet" || type?.value === "orc";
  return {
    type: isFormat ? "s3" : type?.value,
    format: isFormat ? type : formatAt(call, position + 2),
    ...connectionOptions(call, argument(call, position + 1, "connection_options"), context),
  };
}

export function writeSink(frame: Frame, sink: Connection, { origin }: Call, context: Context): void {
  const [path, keys] = [sink.options.get("path"), sink.options.get("partitionKeys")];
  if (sink.type !== "s3" || !path || !sink.format) return;
  const target = place("path", textOf(path));
  const layout = { partitionColumns: keys && keys.value.kind !== "none" ? columnNames([keys]) : [] };
  const partlyKnown = sink.open && !keys;
  performWrite(
    context,
    { api: "save", origin, target, mode: "append", format: sink.format, layout, partlyKnown },
    frame,
  );
  const catalog = context.service(SessionCatalog);
  const { table } = catalog.find(pathKey(target.name));
  if (!table || sink.table === undefined) return;
  const location = table.location ?? table.name;
  catalog.put({ ...table, kind: "table", name: catalog.qualify(sink.table), location, external: true }, "appends");
}
