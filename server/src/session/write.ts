import { isAmong } from "../base/run-order.ts";
import { withoutCredentials } from "../base/secrets.ts";
import { Threads } from "../base/threads.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { keysOf, pathKey, tableKey, withUnknownContents } from "../tables/catalog/catalog.ts";
import { splitDataset } from "../tables/catalog/names.ts";
import { findNamed, FLAT, isFileFormat, isSnapshotFormat, sameNames, type Table } from "../tables/catalog/table.ts";
import type { Write, WriteRequest } from "../tables/catalog/write.ts";
import { isService, namedFormat } from "../tables/formats/formats.ts";
import { isSkipped } from "../tables/writes/layout-faults.ts";
import { outcomeOf } from "../tables/writes/outcome.ts";
import { appendDifference, isRefused } from "../tables/writes/refusals.ts";
import { replacementOf } from "../tables/writes/replacement.ts";
import { usesTableAsItIs } from "../tables/writes/situation.ts";
import { commandOf, fitToTable } from "../tables/writes/write-plan.ts";
import { emptyTable, filledTable, grownTable, statedTable, withDerivations } from "../tables/writes/written-table.ts";
import type { Context } from "./context.ts";
import { doubtedFramesIn } from "./doubted-frames.ts";
import { mayFitDescription, needs } from "./guards.ts";
import { SessionCatalog } from "./session-catalog.ts";
import { alterTable, folderNamed, mergesSchemas, nameInSql, unseenTable } from "./tables.ts";
import { changesOf } from "./target-changes.ts";

/** Records a write or a `CREATE TABLE`, and brings the catalog up to date unless Spark would refuse it. */
export function performWrite(context: Context, asked: WriteRequest, frame?: Frame): void {
  const request = withRealTarget(context, {
    ...asked,
    target: { ...asked.target, name: withoutCredentials(asked.target.name) },
    properties: asked.properties && switchesOf(asked.properties),
  });
  const { settings, caches } = context;
  const order = context.takeTurn();
  const { stated, found, ...target } = resolveTarget(context, request, frame);
  const { reads } = context.facts;
  const changes = (stated ? keysOf(stated) : []).map((key) => changesOf(context, key));
  const threads = context.service(Threads);
  let write: Write = {
    ...request,
    ...target,
    table: stated,
    plan: frame?.plan,
    settings,
    caches,
    order,
    otherChanges: () => changes.flat().filter((change) => change.order !== order),
    hasUnseenCaller: context.entryPoint !== undefined,
    doubtedFrames: frame && doubtedFramesIn(context, frame.plan),
    isUnreached: context.hasRaised.get(),
    caught: context.attempt !== undefined,
    task: threads.hasLock ? undefined : threads.current,
    earlierReads: () => reads.filter(({ serial }) => isAmong(order.earlier, serial)),
  };
  const before = found ?? write.existing;
  // A table that is made over a Delta folder has that folder's layout.
  if (stated && before && keepsLayout(write, before))
    write = { ...write, table: found ?? { ...stated, layout: before.layout } };
  if (frame)
    write = { ...write, command: commandOf(write.table ? fitToTable(frame, write, write.table) : frame, write) };
  context.facts.writes.push(write);
  for (const list of changes) list.push({ order, write });
  if (write.command) context.query("write", write.command, write.origin);
  if (!write.table || !stated || isSkipped(write) || isRefused(write)) return;
  store(context.service(SessionCatalog), write, write.table, stated, found);
  if (mayAddColumns(write) && !outcomeOf(write).anew) alterTable(context, nameInSql(write.table), "columns");
}

/** Delta adds a frame's other columns to the table where it is told to merge schemas. */
function mayAddColumns({ existing, plan, options, openOptions, settings }: Write): boolean {
  const merges =
    options?.get("mergeschema")?.value.toLowerCase() ?? String(openOptions === true || mergesSchemas(settings));
  return merges !== "false" && !!plan?.output.some(({ name }) => !findNamed(existing?.columns ?? [], name));
}

/** Of a table's properties, only the switches and the modes bear on plans. Any other may be a secret. */
function switchesOf(properties: Readonly<Record<string, string>>): Record<string, string> {
  const isSwitch = (value: string) => /^(?:true|false|none|hash|range|iceberg|)$/i.test(value);
  return Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, isSwitch(value) ? value : "…"]));
}

/** A "table" may be a folder (delta.`path`), and a "path" may be an Iceberg table or no folder at all. */
function withRealTarget(context: Context, request: WriteRequest): WriteRequest {
  const { target } = request;
  if (target.kind === "table") {
    const folder = folderNamed(target.name);
    if (!folder) return request;
    return {
      ...request,
      target: { ...target, kind: "path", name: folder.path },
      format: { value: folder.format, span: target.span },
    };
  }
  const format = request.format ? namedFormat(request.format.value, context.settings).format : "";
  if (isService(format)) return { ...request, target: { ...target, kind: "elsewhere" } };
  return format === "iceberg" && !target.name.includes("/")
    ? { ...request, target: { ...target, kind: "table" } }
    : request;
}

type Target = Pick<Write, "existing" | "existsForCertain" | "absentForCertain" | "isNoFirstLoad"> & {
  /** The target as the statement alone lays it out. */
  readonly stated?: Table;
  /** The table or dataset of that very name. */
  readonly found?: Table;
};

function resolveTarget(context: Context, request: WriteRequest, frame: Frame | undefined): Target {
  const { target, options } = request;
  if (target.kind === "elsewhere") return { existsForCertain: false };
  const catalog = context.service(SessionCatalog);
  const name = target.kind === "table" ? catalog.qualify(target.name) : catalog.folder(target.name);
  const path = options?.get("path")?.value;
  const location = target.kind === "table" ? catalog.locate(name, path) : name;
  const identity = { kind: target.kind, name, location, external: target.kind === "table" && path !== undefined };

  const key = target.kind === "table" ? tableKey(name) : pathKey(name);
  if (target.kind === "table" && usesTableAsItIs(request)) needs(context, key);
  const keys = [key];
  if (identity.external && location !== undefined) keys.push(pathKey(location));
  const [own, ofFolder] = keys.map((key) => catalog.find(key));
  const entry =
    own?.table || !ofFolder?.table
      ? own
      : { ...ofFolder, table: { ...ofFolder.table, kind: "path" as const, name: location ?? name } };
  const existing =
    entry?.table && (entry.doubted || mayFitDescription(context, key))
      ? { ...entry.table, open: true, layout: undefined, formatAssumed: true }
      : entry?.table;
  const stated = usesTableAsItIs(request)
    ? {
        ...unseenTable(context, name),
        ...(request.format && namedFormat(request.format.value, context.settings)),
        kind: target.kind,
      }
    : statedTable(request, identity, frame?.schema, context.settings);
  return {
    existing,
    existsForCertain: existing !== undefined && entry?.certain === true,
    absentForCertain:
      !existing && (keys.some((key) => catalog.isMissing(key)) || (!path && catalog.isJustDropped(key))),
    isNoFirstLoad: catalog.isTestedAmiss(key),
    stated: frame ? withDerivations(stated, frame.plan) : stated,
    found: own?.table,
  };
}

/** Whether the table stays as it was defined, although the statement does not repeat its layout. */
function keepsLayout(write: Write, existing: Table): boolean {
  const { api, table } = write;
  if (usesTableAsItIs(write)) return !outcomeOf(write).anew;
  if (table?.layout?.partitionColumns.length || table?.layout?.bucketing) return false;
  if (api === "stream" && existing.kind === "table") return true;
  const eitherIsOpen = existing.formatAssumed || table?.formatAssumed || table?.formatDefaulted;
  const formats = [existing.format, table?.format ?? ""];
  const snapshots = eitherIsOpen
    ? formats.some(isSnapshotFormat)
    : isSnapshotFormat(existing.format) && formats[0] === formats[1];
  return snapshots && api !== "createTable" && api !== "writeTo" && !outcomeOf(write).anew;
}

function store(catalog: SessionCatalog, write: Write, table: Table, stated: Table, there: Table | undefined): void {
  const { existing, mode, plan } = write;
  const replacement = replacementOf(write);
  if (table.kind === "path") forgetEnclosingDataset(catalog, table.name);

  if (!plan) {
    const made = created(write, table);
    // Whatever the folder holds, this run sees none of it yet. Other jobs may run after something has registered it.
    const fresh = mode === "error" && listsPartitions(made) ? { ...made, unregistered: write.origin } : made;
    return catalog.put(mode === "ignore" && there ? madeFirst(write, there, fresh) : fresh, "creates", made);
  }
  const filled = filledTable(table, write);
  if (table === there || usesTableAsItIs(write)) {
    const after =
      replacement === "everything"
        ? { ...filled, repartitioned: undefined }
        : existing
          ? grownTable(table, filled, replacement !== "nothing")
          : table;
    const unregistered = write.target.kind === "path" ? after.unregistered : undefined;
    return catalog.put({ ...(mode === "unknown" ? withUnknownContents(after) : after), unregistered }, "fills", stated);
  }
  if (mode === "ignore") return catalog.put(there ?? filled, "creates", withUnknownContents(table));
  if (mode === "error" || replacement === "everything" || write.absentForCertain) return catalog.put(filled, "creates");
  const role = mode === "append" ? "appends" : "creates";
  // An append adds to whatever is there, so other jobs may find more columns than its own.
  if (!there && mode === "append") return catalog.put(filled, role, { ...filled, open: true });
  if (!there) return catalog.put(withUnknownContents(filled), role);
  if (mode === "replace" || (mode !== "append" && replacement === "unknown"))
    return catalog.put(withUnknownContents(filled), role);
  // Files that do not fit the folders around them are not read, so the dataset is as it was.
  const after = appendDifference(write)
    ? withUnknownContents(there)
    : grownTable(there, filled, replacement !== "nothing");
  const unregistered = write.target.kind === "path" ? after.unregistered : undefined;
  catalog.put({ ...after, unregistered }, role, withUnknownContents(table));
}

/** `IF NOT EXISTS` leaves the table of whichever job ran first. Two definitions tell only what they agree on. */
function madeFirst({ existsForCertain }: Write, there: Table, own: Table): Table {
  const isRival = !existsForCertain && there.source === "code" && !there.open && !own.open && own.columns.length > 0;
  return isRival && !sameNames(there.columns, own.columns) ? { ...there, columns: [], open: true } : there;
}

/** The table of a `CREATE TABLE` with no query. */
function created({ existing, mode, origin }: Write, table: Table): Table {
  if (!table.external) return mode === "ignore" ? table : emptyTable(table);
  const files = existing?.location === table.location ? existing : undefined;
  const inherits = table.columns.length === 0 || (isSnapshotFormat(table.format) && table.layout === FLAT);
  const adopted = inherits
    ? {
        ...table,
        columns: files?.columns ?? table.columns,
        open: files?.open ?? table.open,
        layout: table.layout?.bucketing ? table.layout : files?.layout && { ...files.layout, bucketing: undefined },
      }
    : table;
  if (listsPartitions(adopted)) {
    return files?.kind === "path" && files.layout?.partitionColumns.length
      ? { ...emptyTable(adopted), unregistered: origin }
      : withUnknownContents(adopted);
  }
  return { ...adopted, size: files?.size };
}

/** The catalog keeps a list of this table's partitions, apart from the folders that someone else may have made. */
function listsPartitions({ external, format, formatAssumed, layout }: Table): boolean {
  const listed = !formatAssumed && (isFileFormat(format) || format === "hive");
  return external === true && listed && Boolean(layout?.partitionColumns.length);
}

/** A write into `sales/day=3` changes what `sales` holds. */
function forgetEnclosingDataset(catalog: SessionCatalog, path: string): void {
  const { root, below } = splitDataset(path);
  const { table } = below.length > 0 ? catalog.find(pathKey(root)) : { table: undefined };
  if (table) catalog.put(withUnknownContents(table), "fills");
}
