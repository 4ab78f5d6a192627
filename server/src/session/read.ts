import { exactly } from "../base/bounds.ts";
import type { Guess } from "../base/outside.ts";
import { withoutCredentials } from "../base/secrets.ts";
import type { Located, Origin } from "../base/span.ts";
import { display, isSymbolic } from "../base/symbolic.ts";
import { Frame, type Schema } from "../catalyst/analyzer/frame.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import type { ScanSource } from "../catalyst/trees/source.ts";
import { pathKey, tableKey, withUnknownContents } from "../tables/catalog/catalog.ts";
import { normalizePath, splitDataset } from "../tables/catalog/names.ts";
import { FLAT, findNamed, type Table } from "../tables/catalog/table.ts";
import type { Options, Read } from "../tables/catalog/write.ts";
import { isOn, readByPath } from "../tables/estimates/path-read.ts";
import { scanOf } from "../tables/estimates/scan.ts";
import { defaultFormat, isService, namedFormat } from "../tables/formats/formats.ts";
import { layoutColumnsOf } from "../tables/writes/layout-faults.ts";
import type { Context } from "./context.ts";
import { doubtFrame } from "./doubted-frames.ts";
import { needs } from "./guards.ts";
import { jdbcScan } from "./jdbc.ts";
import { isLeftToPlatform, linkOf } from "./namesakes.ts";
import { Pipeline } from "./pipeline.ts";
import { SessionCatalog } from "./session-catalog.ts";
import { folderNamed, unseenTable, usedAsDelta } from "./tables.ts";
import { isViewInDoubt, noteInput, readView } from "./views.ts";

/** What a `DataFrameReader` has been told. */
export interface ReaderState extends Pick<Read, "streaming" | "options" | "calls" | "readAttribute"> {
  readonly format?: string;
  readonly schema?: Schema;
  /** There may be more options than `options`, as after `**unknown`. */
  readonly openOptions?: boolean;
  /** It reads Glue's catalog, where a crawler makes a table of each folder. */
  readonly isCrawled?: boolean;
}

/** They ask for a table's past. */
const DELTA_OPTIONS = ["versionasof", "timestampasof", "readchangefeed", "readchangedata"];
/** With these options a read may have columns that the table lacks as it stands. So has every read of Hudi's. */
const OTHER_COLUMNS = [...DELTA_OPTIONS, "rescueddatacolumn"];

const NO_OPTIONS: Options = new Map();
export const PLAIN_READER: ReaderState = { streaming: false, options: NO_OPTIONS, calls: [] };

function scan(
  context: Context,
  {
    guesses = [],
    ...seen
  }: Pick<Read, "origin" | "source" | "found" | "table" | "below"> & { guesses?: readonly Guess[] },
  reader: ReaderState,
  paths: readonly string[] = [],
): Frame {
  const { streaming, options, calls, readAttribute } = reader;
  const schemaGiven = reader.schema !== undefined;
  const read = { ...seen, table: withMeasuredSize(context, seen.table, paths) };
  context.facts.reads.push({
    ...read,
    serial: context.takeTurn().serial,
    uncertainty: context.uncertainty,
    streaming,
    options,
    calls,
    readAttribute,
    schemaGiven,
    ...(reader.openOptions && { openOptions: true }),
    several: paths.length > 1,
    settings: context.settings,
  });
  const table = streaming ? withUnknownContents(read.table) : read.table;
  const source = {
    ...scanOf(table, paths, streaming),
    ...(table.format === "jdbc" && jdbcScan(options)),
  };
  return Frame.scan(
    context,
    withAssumptions(source, table, guesses),
    {
      fields: table.columns,
      open: table.open || table.format === "hudi" || OTHER_COLUMNS.some((key) => options.has(key)),
    },
    read.origin,
  );
}

function withMeasuredSize({ host }: Context, table: Table, paths: readonly string[]): Table {
  const measured = table.size?.bytes === undefined ? host.measuredSize?.(paths.join() || table.name) : undefined;
  if (!measured) return table;
  const { run, bytes, files, rows } = measured;
  const counted = rows === undefined ? {} : { rows: exactly(rows) };
  return { ...table, size: { files: exactly(files), ...counted, ...table.size, bytes, run } };
}

function withAssumptions(source: ScanSource, { layout }: Table, guesses: readonly Guess[]): ScanSource {
  const names = layoutColumnsOf(layout).flatMap(({ name }) => (isSymbolic(name) ? `\`${display(name)}\`` : []));
  if (names.length + guesses.length === 0) return source;
  const notes = guesses.map(({ text }) => `Assumes that ${text}.`);
  if (names.length > 0)
    notes.push(
      `\`${display(source.label)}\` is laid out by ${[...new Set(names)].join(", ")}: planned as no column that the code names otherwise.`,
    );
  return { ...source, assumptions: [...(source.assumptions ?? []), ...notes] };
}

/** A temporary view, a view or a table, by its name as the code gives it. */
export function readTable(context: Context, given: Located<string>, origin: Origin, reader = PLAIN_READER): Frame {
  const name = { ...given, value: context.service(Pipeline).prepare(given.value) };
  const view = readView(context, name.value);
  if (view) {
    const frame = view.as(nameParts(name.value).at(-1) ?? name.value);
    if (isViewInDoubt(context, name.value)) doubtFrame(context, frame.plan);
    return frame;
  }
  if (DELTA_OPTIONS.some((option) => reader.options.has(option))) usedAsDelta(context, name.value);
  const folder = folderNamed(name.value);
  if (folder)
    return readPaths(context, [{ ...name, value: folder.path }], origin, { ...reader, format: folder.format });
  const catalog = context.service(SessionCatalog);
  const qualified = catalog.qualify(name.value);
  const key = tableKey(qualified);
  const found = catalog.find(key).table;
  needs(context, key);
  noteInput(context, key, () => catalog.find(key).table === found);
  const source = { kind: "table", name: name.value, span: name.span } as const;
  const isBare = isLeftToPlatform(context, name.value);
  const link = linkOf(context, key, found, { kind: "table", name: qualified, isBare, isCrawled: reader.isCrawled });
  // A namesake keeps the read's name, by which this job writes it.
  const table =
    found ?? (link.found ? { ...link.found, kind: "table", name: qualified } : unseenTable(context, qualified));
  return scan(context, { origin, source, ...link, table, below: [] }, reader);
}

export function readPaths(
  context: Context,
  paths: readonly Located<string>[],
  origin: Origin,
  reader: ReaderState,
): Frame {
  const { settings } = context;
  const format = reader.format === undefined ? defaultFormat(settings) : namedFormat(reader.format, settings);
  const [first] = paths;
  if (first && format.format === "iceberg" && !first.value.includes("/"))
    return readTable(context, first, origin, reader);
  if (!first || isService(format.format)) {
    const name = withoutCredentials((reader.options.get("dbtable") ?? first)?.value ?? format.format);
    const { fields = [], open = true } = reader.schema ?? {};
    const table: Table = { kind: "path", name, ...format, columns: fields, open, layout: FLAT, source: "code" };
    return scan(context, { origin, source: { kind: "elsewhere", name, span: origin.span }, table, below: [] }, reader);
  }

  const catalog = context.service(SessionCatalog);
  const normal = paths.map(({ value }) => normalizePath(value));
  const path = catalog.folder(first.value);
  const exact = catalog.inFolder(path);
  const { root, below } = exact ? { root: path, below: [] } : splitDataset(path);
  const own = exact ?? (below.length > 0 ? catalog.inFolder(root) : undefined);
  const { found, guesses } = linkOf(context, pathKey(root), own, { kind: "path", name: root, format: format.format });
  needs(context, pathKey(root));
  const seen = readByPath(found, {
    ...format,
    root,
    below,
    options: reader.options,
    settings,
    several: paths.length > 1,
  });
  const source = { kind: "path", name: withoutCredentials(first.value), span: first.span } as const;
  return scan(
    context,
    { origin, source, found, guesses, table: withSchema(seen, reader, first.value), below },
    reader,
    normal,
  );
}

const DATA_FILE = /\.(?:[ct]sv|jsonl?|ndjson|txt|xml|dat|data|log|gz|bz2)$/i;

/**
 * A given schema sets the data columns and the types of the partition columns that it names. Spark adds the columns of
 * the other partition folders that it finds.
 */
function withSchema(table: Table, { schema, options }: ReaderState, path: string): Table {
  if (!schema) return table;
  const findsNone = isOn(options, "recursivefilelookup") || (DATA_FILE.test(path) && !options.has("basepath"));
  const partitions = table.layout?.partitionColumns ?? [];
  const given = schema.fields.map(({ name, type }) => {
    const stored = findNamed(table.columns, name);
    return { name, type, values: stored?.type.name === type.name ? stored.values : undefined };
  });
  const last = partitions.flatMap(({ name }) => findNamed(given, name) ?? findNamed(table.columns, name) ?? []);
  return {
    ...table,
    columns: [...given.filter(({ name }) => !findNamed(partitions, name)), ...last],
    open: schema.open || (!table.layout && !findsNone),
  };
}
