import { groupBy } from "../../base/collections.ts";
import { isAmong } from "../../base/run-order.ts";
import { type Origin, spanKey } from "../../base/span.ts";
import type { Relation } from "../../catalyst/trees/logical.ts";
import { scanOfOverwrittenFolder, wipesFolder } from "../../inspect/data-loss.ts";
import { searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Removal, Facts, Query } from "../../session/facts.ts";
import { normalizePath, pathHolds } from "../../tables/catalog/names.ts";
import { isFileFormat } from "../../tables/catalog/table.ts";
import type { Read, Write } from "../../tables/catalog/write.ts";
import { estimateRows } from "../../tables/estimates/estimate.ts";
import { relationsOf } from "../../tables/estimates/scan.ts";
import { at, noteAt } from "../shared/findings.ts";
import type { Rule } from "../shared/rule.ts";

export const deletedInput: Rule = {
  name: "deleted-input",
  severity: "warning",
  docs: {
    what: "A frame is used after the folder or the table that it reads has been deleted, overwritten or emptied.",
    why: `A frame holds a list of files, and no rows. Spark reads them at the next action or write, so a job that reads a folder,
deletes it and then writes the frame back has nothing left to write. It raises, and the data is gone. After \`TRUNCATE TABLE\` there is
not even an error: the frame has no rows.

Write the frame somewhere else first, or read again after the change. The rule is silent on a frame that is cached or checkpointed.`,
    wrong: `import shutil
sales = spark.read.parquet("/data/sales").dropDuplicates()
shutil.rmtree("/data/sales")
sales.write.parquet("/data/sales")`,
    right: `import shutil
spark.read.parquet("/data/sales").dropDuplicates().write.parquet("/data/sales_new")
shutil.rmtree("/data/sales")
shutil.move("/data/sales_new", "/data/sales")`,
    ignore: "When the deletion and the use are under conditions that never hold together.",
  },
  *check({ facts }) {
    const wipes = wipesOfReads(facts);
    const told = new Set<string>();
    for (const query of wipes.size > 0 ? facts.queries : []) {
      for (const scan of scansRunBy(query)) {
        const wipe = wipes.get(scan.origin)?.find((each) => spoils(each, query, facts));
        const cause = wipe && `deleted ${spanKey(wipe.origin.span)}`;
        if (!cause || told.has(cause)) continue;
        told.add(cause);
        const outcome = wipe.how === "emptied" ? "it has none of those rows" : "Spark raises, as the files are gone";
        yield {
          ...at(query.origin),
          cause,
          message: `This frame reads ${quoted(scan.source.label)} only now, and that was ${wipe.how} after the frame was made: ${outcome}. Write it somewhere else before that, or read again after it.`,
          related: [...noteAt(scan.origin, "The frame is made here"), ...noteAt(wipe.origin, `It is ${wipe.how} here`)],
        };
      }
    }
  },
};

type Wipe = Omit<Removal, "how"> & { readonly how: Removal["how"] | "overwritten" };

interface WipedRead extends Wipe {
  readonly read: Read;
}

function spoils({ how, name, order, read }: WipedRead, query: Query, { writes, removals }: Facts): boolean {
  const used = query.order;
  if (!used || !isAmong(used.earlier, order.serial)) return false;
  // Two conditions may exclude each other.
  if (Math.min(order.uncertainty, used.uncertainty) > read.uncertainty) return false;
  const restores = (other: Removal) =>
    other.how === "restored" &&
    order.serial < other.order.serial &&
    other.order.serial < used.serial &&
    (pathHolds(other.name, name) || pathHolds(name, other.name));
  if (how !== "emptied") return !removals.some(restores);
  // Code that counts the frame may be checking that it is empty. That of a Delta table sees the rows that come next.
  const refills = ({ table, order: { serial }, origin }: Write) =>
    table?.name === name && order.serial < serial && serial < used.serial && origin !== query.origin;
  return query.kind === "write" && (isFileFormat(read.table.format) || !writes.some(refills));
}

/** By the origin of a read, what takes its files away afterwards. A write of the frame itself has a rule of its own. */
function wipesOfReads({ reads, writes, removals }: Facts): Map<Origin | undefined, WipedRead[]> {
  const overwrites = writes.flatMap((write): Wipe[] => {
    const name = write.target.kind === "path" ? write.table?.location : undefined;
    const { origin, order } = write;
    const isRead = name !== undefined && reads.some((read) => pathHolds(name, read.table.name));
    return isRead && wipesFolder(write) && !scanOfOverwrittenFolder(write)
      ? [{ how: "overwritten", name, origin, order }]
      : [];
  });
  const pairs = [...removals.filter(({ how }) => how !== "restored"), ...overwrites].flatMap((wipe) =>
    reads
      .filter((read) => isAmong(wipe.order.earlier, read.serial) && takesFilesOf(wipe, read))
      .map((read) => ({ ...wipe, read })),
  );
  return groupBy(pairs, ({ read }) => read.origin);
}

function takesFilesOf({ how, name }: Wipe, { source, table, found, streaming, calls }: Read): boolean {
  if (streaming || table.formatAssumed) return false;
  if (how === "emptied") return source.kind === "table" && table.name === name;
  if (!isFileFormat(table.format)) return false;
  if (how === "dropped") return source.kind === "table" && found?.name === name && !found.external;
  // A view that SQL defines lists its folder again at each use.
  return source.kind === "path" && calls.length > 0 && pathHolds(name, normalizePath(source.name));
}

const branchesIn = searchFor((node) => node.kind === "opaque" && node.alternatives, "opaque");

/** Those that a query is sure to run, and that no cache stands in for. */
function scansRunBy({ kind, plan, caches }: Query): Relation[] {
  if (kind === "explain" || kind === "unconsumed" || branchesIn(plan).length > 0 || estimateRows(plan).high === 0)
    return [];
  const cached = new Set(caches.flatMap((cache) => relationsOf(cache.plan)).map(({ origin }) => origin));
  return relationsOf(plan).filter(({ origin }) => !cached.has(origin));
}
