// What a write would destroy, whether or not Spark lets it run as it stands.

import { sameName } from "../base/symbolic.ts";
import type { LogicalPlan, Opaque, Relation } from "../catalyst/trees/logical.ts";
import { globMatches, isGlob, normalizePath, pathHolds, segmentsOf, splitDataset } from "../tables/catalog/names.ts";
import { isFileFormat } from "../tables/catalog/table.ts";
import type { Read, Write } from "../tables/catalog/write.ts";
import { comparisonsOf, literalOperands } from "../tables/estimates/conditions.ts";
import { isOn } from "../tables/estimates/path-read.ts";
import { isTableScan, relationsOf } from "../tables/estimates/scan.ts";
import { writesPlainFiles } from "../tables/writes/layout-faults.ts";
import { lostPartitions, narrowedPartition, partialPartition } from "../tables/writes/lost-partitions.ts";
import { isInsert, replacementOf } from "../tables/writes/replacement.ts";
import { searchFor } from "./search.ts";

/** As the end of a sentence that starts "Once it ran,". */
export function lossIn(write: Write): string | undefined {
  if (scanOfOverwrittenFolder(write)) return "it would delete the folder that its frame reads";
  if (scanOfOverwrittenDatabase(write)) return "it would empty the table that its frame reads";
  const partial = replacementOf(write) === "written partitions" && partialPartition(write);
  if (partial) return `it would delete the rest of the ${partial.partOf} that holds ${partial.text}`;
  const narrowed = replacementOf(write) === "written partitions" && narrowedPartition(write);
  if (narrowed) return `it would delete the rows of its partitions other than ${narrowed.text}`;
  const slice = lostPartitions(write);
  return slice && `it would delete every partition but ${slice.text}`;
}

/**
 * How a read comes to the folder that a write clears. A glob or a recursive read `covers` it once it exists. `by default`
 * is the same path with and without a file system, which is one folder if that is the default file system.
 */
export type Overlap = "names" | "covers" | "by default";

export function overlapOf({ source, origin }: Relation, write: Write): Overlap | undefined {
  if (!isTableScan(source) || !isFileFormat(source.format)) return undefined;
  const paths = source.paths.length > 0 ? source.paths : [source.stored.location ?? []].flat();
  const read = () => write.earlierReads().findLast((earlier) => earlier.origin === origin);
  return paths.map((path) => overlapWith(path, write, read)).find(Boolean);
}

/** The file systems that are usually a cluster's default. */
const DEFAULT_FILE_SYSTEM = /^(?:hdfs|dbfs):(?:\/\/[^/]+)?(?=\/)/;

function overlapWith(path: string, write: Write, read: () => Read | undefined): Overlap | undefined {
  const folder = write.table?.location;
  // A path that is left for the reader to fill in is none yet.
  if (folder === undefined || /^$|<[\w -]+>/.test(write.target.name)) return undefined;
  const overlap = overlapOnOneSystem(path, folder, write, read);
  if (overlap) return overlap;
  const [from = "", to = ""] = [path, folder].map((each) => DEFAULT_FILE_SYSTEM.exec(each)?.[0]);
  const implied =
    from !== to && (from.startsWith(to) || to.startsWith(from)) && !(from.includes("//") && to.includes("//"));
  if (!implied || !overlapOnOneSystem(path.slice(from.length), folder.slice(to.length), write, read)) return undefined;
  const spelt = [write.target.name, write.options?.get("path")?.value, read()?.source.name];
  return spelt.some((name) => /^file:/i.test(name ?? "")) ? undefined : "by default";
}

function overlapOnOneSystem(
  path: string,
  folder: string,
  { plan, table }: Write,
  read: () => Read | undefined,
): Overlap | undefined {
  if (pathHolds(folder, path)) return "names";
  const { root, below } = splitDataset(folder);
  // A job that reads a dataset and writes one of its partitions is usually adding that partition, unless it asks for it.
  if (path === root && plan && below.every((segment) => selects(plan, segment))) return "names";
  if (!isGlob(path) && !pathHolds(path, folder)) return undefined;
  const [pattern, names] = [segmentsOf(path), segmentsOf(folder)];
  // Spark passes over folders whose names start with a dot or an underscore.
  const taken = names.every(
    (name, at) => pattern[at] === name || (!/^[._]/.test(name) && globMatches(pattern[at] ?? "*", name)),
  );
  if (!taken || below.length > 0) return undefined;
  const options = read()?.options;
  const files = options?.get("pathglobfilter")?.value ?? (pattern.length > names.length ? pattern.at(-1) : undefined);
  if (files?.includes(".") && !globMatches(files, `part-00000.snappy.${table?.format}`)) return undefined;
  return pattern.length >= names.length || isOn(options, "recursivefilelookup") ? "covers" : undefined;
}

const comparisonsIn = searchFor((node) => node.kind === "filter" && comparisonsOf(node.condition));

/** Whether a filter in the plan asks for the rows of a folder such as `day=3`. */
function selects(plan: LogicalPlan, folder: string): boolean {
  const [name = "", value] = folder.split(/=(.*)/s);
  return comparisonsIn(plan)
    .flat()
    .filter(({ column, operator }) => operator === "in" && sameName(column.name, name))
    .some((comparison) => literalOperands(comparison)?.some((operand) => String(operand) === value));
}

export function wipesFolder(write: Write): boolean {
  if (!writesPlainFiles(write) || replacementOf(write) !== "everything") return false;
  return !(isInsert(write) && write.table?.format === "hive");
}

export function scanOfOverwrittenFolder(write: Write): Relation | undefined {
  if (!write.plan || !wipesFolder(write)) return undefined;
  return relationsOf(write.plan).find((relation) => overlapOf(relation, write));
}

const unseenSources = searchFor(
  (node) => node.kind === "opaque" && node.children.length === 0 && !node.checkpoint && node,
);

/** An earlier read of the folder that a write clears, where the rows come from code that may have been given that frame. */
export function readBehindUnseenCode(write: Write): { read: Read; source: Opaque } | undefined {
  const [source] = write.plan && wipesFolder(write) ? unseenSources(write.plan) : [];
  if (!source) return undefined;
  const read = write
    .earlierReads()
    .findLast(
      (earlier) =>
        earlier.source.kind === "path" &&
        isFileFormat(earlier.table.format) &&
        overlapWith(normalizePath(earlier.source.name), write, () => earlier) === "names",
    );
  return read && { read, source };
}

/** The scan of the database table that a write over JDBC drops or truncates before it runs its frame. */
export function scanOfOverwrittenDatabase(write: Write): Relation | undefined {
  const { plan, mode, target, options } = write;
  const url = options?.get("url")?.value;
  if (!plan || mode !== "overwrite" || url === undefined || target.kind !== "elsewhere") return undefined;
  const reads = write
    .earlierReads()
    .filter((read) => read.table.format === "jdbc" && read.options.get("url")?.value === url)
    .filter(({ source }) => sameName(source.name, target.name));
  return reads.length > 0
    ? relationsOf(plan).find((scan) => reads.some(({ origin }) => origin === scan.origin))
    : undefined;
}
