import { isSymbolic } from "../../base/symbolic.ts";
import type { LogicalPlan, Relation } from "../../catalyst/trees/logical.ts";
import type { PhysicalPlan, PlannedQuery } from "../../catalyst/trees/physical.ts";
import { isAtLeast } from "../../catalyst/versions.ts";
import {
  overlapOf,
  readBehindUnseenCode,
  scanOfOverwrittenDatabase,
  scanOfOverwrittenFolder,
} from "../../inspect/data-loss.ts";
import { isOneOfTwoWays } from "../../inspect/intended-overwrites.ts";
import { belowRowWork, searchFor } from "../../inspect/search.ts";
import { quoted, targetName } from "../../inspect/table-words.ts";
import { deltaSign, type Sign } from "../../session/signs.ts";
import { keysOf } from "../../tables/catalog/catalog.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { estimateRows } from "../../tables/estimates/estimate.ts";
import { isOn } from "../../tables/estimates/path-read.ts";
import { holdsRead, tableOf } from "../../tables/estimates/scan.ts";
import { isRefused, scanOfOverwrittenTable } from "../../tables/writes/refusals.ts";
import { noteAt } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";
import { placed } from "../shared/sites.ts";

export const overwriteOwnInput: Rule = {
  name: "overwrite-own-input",
  severity: "warning",
  docs: {
    what: "A write overwrites a folder or a table that its frame reads.",
    why: `Frames are lazy, so the read happens during the write. For a table, Spark refuses and the data is intact. For a folder,
or a table that only a subquery reads, Spark deletes the files first and then fails to read them, and the data is gone. With \`ignoreMissingFiles\` there is not
even an error, and neither is there for a database's table over JDBC, which ends up empty.

A glob or a recursive read counts too, since it takes in the output of the run before. A cache or a shuffle can make it work, until an executor is lost and Spark reads the deleted files again. The finding
is an error where Spark is known to raise. Write somewhere else and swap afterwards, or use a format with snapshots,
such as Delta or Iceberg.`,
    wrong: `sales = spark.read.parquet("/data/sales").where("amount > 0")
sales.write.mode("overwrite").parquet("/data/sales")`,
    right: `sales = spark.read.parquet("/data/sales").where("amount > 0")
sales.write.mode("overwrite").parquet("/data/sales_clean")`,
    ignore: "When the data can be made again and losing it costs little.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      yield* ofDatabase(write);
      const ofTable = scanOfOverwrittenTable(write);
      const scan = ofTable ?? (isRefused(write) ? undefined : scanOfOverwrittenFolder(write));
      if (!scan) {
        // A frame may be out of sight only because a limit cut the analysis short.
        if (!isRefused(write) && !context.facts.skipped.some(({ cause }) => cause === "limit"))
          yield* throughUnseenCode(write);
        continue;
      }
      const unless = signsOfDelta(write);
      // On the branch that overwrites, the frame may be one that does not read the target.
      if (mayNotRead(write, scan)) {
        const message = `This deletes ${targetName(write)}, which the frame may read. If it does, the write fails or the data is gone. ${SWAP}`;
        yield {
          ...placed(write, write.target.span),
          severity: "info",
          message,
          unless,
          related: noteAt(scan.origin, "Read here"),
        };
        continue;
      }
      const outcome = ofTable ? tableOutcome(write) : folderOutcome(context, write, scan);
      if (outcome)
        yield {
          ...placed(write, write.target.span),
          ...outcome,
          unless,
          related: noteAt(scan.origin, "Read here"),
        };
    }
  },
};

/** Where no format is stated, the default may be Delta. */
function signsOfDelta({ format, existing, table }: Write): readonly Sign[] | undefined {
  return table && !format && (existing ?? table).formatDefaulted ? keysOf(table).map(deltaSign) : undefined;
}

const branchesIn = searchFor((node) => node.kind === "opaque" && node.alternatives);

function mayNotRead(write: Write, scan: Relation): boolean {
  const reads = (part: LogicalPlan): boolean => holdsRead(part, scan);
  if (write.doubtedFrames?.some(reads)) return true;
  // One condition chooses the read, and another the write. They often exclude each other, as with a saved model.
  if (!write.plan || !(write.order.uncertainty > 0 || isOneOfTwoWays(write))) return false;
  return branchesIn(write.plan).some((branches) => branches.some(reads) && !branches.every(reads));
}

function ofDatabase(write: Write): Finding[] {
  const scan = scanOfOverwrittenDatabase(write);
  if (!scan || write.caches.some(({ filled, plan }) => filled && holdsRead(plan, scan)) || mayNotRead(write, scan))
    return [];
  const message = `Spark empties ${quoted(write.target.name)} before it reads it, so the table ends up with none of its rows, and nothing raises. Write to another table, or call \`localCheckpoint()\` first.`;
  return [{ ...placed(write, write.target.span), message, related: noteAt(scan.origin, "Read here") }];
}

function throughUnseenCode(write: Write): Finding[] {
  const behind = readBehindUnseenCode(write);
  if (!behind) return [];
  const message = `This deletes ${targetName(write)}, which the job reads earlier, and the frame comes from code that is out of sight (${quoted(behind.source.label)}). If it is made from that read, Spark raises, and the data is gone. ${SWAP}`;
  return [
    {
      ...placed(write, write.target.span),
      severity: "info",
      message,
      related: noteAt(behind.read.origin, "Read here"),
    },
  ];
}

const SWAP = "Write to another folder and swap them afterwards.";

type Outcome = Pick<Finding, "message" | "severity">;

function tableOutcome(write: Write): Outcome | undefined {
  const name = targetName(write);
  // To save an unseen table unchanged under its own name makes sense only for a temporary view, and then it works.
  if (!write.existing && write.plan && isBareScan(write.plan)) return undefined;
  // With neither the table nor a format in sight, the platform may default to Delta, which allows this.
  if (!write.existing && !write.format) {
    return {
      message: `The frame reads ${name}, and Spark refuses to overwrite a table that is being read, unless it is Delta or Iceberg. Write to another table and rename it.`,
    };
  }
  return {
    severity: "error",
    message: `Spark raises here, and leaves the data intact: the frame reads ${name}, which it is to overwrite. Write to another table and rename it.`,
  };
}

function isBareScan(plan: LogicalPlan): boolean {
  return plan.kind === "alias" ? isBareScan(plan.children[0]) : plan.kind === "relation";
}

/** What holds the rows when the folder is cleared. `nothing` if any scan of it has yet to run by then. */
type Holder = "nothing" | "empty cache" | "the cache" | "an earlier stage";

function holdersOf(node: PhysicalPlan, write: Write, query: PlannedQuery, above: Holder = "nothing"): Holder[] {
  if (node.kind === "fileScan") return overlapOf(node.logical, write) ? [above] : [];
  const hidden = node.logical.kind === "local" && node.logical.from && belowRowWork(node.logical.from);
  if (hidden && hidden.kind === "relation" && node.kind === "leaf") return overlapOf(hidden, write) ? [above] : [];
  if (node.kind === "cacheScan") {
    const { cache, query: cached } = node.logical;
    const filledFirst = cache.filled || (fillsCacheFirst(query.settings) && !dropsFirst(write));
    const holder = filledFirst ? "the cache" : above === "nothing" ? "empty cache" : above;
    return holdersOf(cached.root, write, query, holder);
  }
  // Adaptive execution runs the stages below an exchange before it starts the write.
  const runsFirst = query.adaptive && query.settings.flag("optimizer.plannedWrite.enabled") && !dropsFirst(write);
  const staged = (node.kind === "exchange" || node.kind === "broadcast") && runsFirst;
  const unmodelled = node.kind === "direct" && node.logical.kind === "opaque" && !node.logical.narrow;
  const holder = above !== "the cache" && (staged || unmodelled) ? "an earlier stage" : above;
  return node.children.flatMap((child) => holdersOf(child, write, query, holder));
}

/** `saveAsTable` drops a managed table, with its files, before it plans the query. */
function dropsFirst({ api, existing }: Write): boolean {
  return api === "saveAsTable" && existing?.kind === "table" && !existing.external;
}

/** Spark 3.5 and 4.0 fill an empty cache before they clear the folder. */
function fillsCacheFirst(settings: PlannedQuery["settings"]): boolean {
  return settings.has("cachesAdaptively") && !isAtLeast(settings.version, "4.1");
}

function folderOutcome(context: RuleContext, write: Write, scan: Relation): Outcome | undefined {
  const name = targetName(write);
  const query = context.plan({ ...write, plan: write.command ?? scan });
  const holders = holdersOf(query.root, write, query);
  if (holders.length === 0) {
    // `limit(0)` empties a folder and keeps its schema. Any other read that the plan lacks is in a subquery or a branch.
    if (write.plan && estimateRows(write.plan).high === 0) return undefined;
    return {
      message: `This deletes ${name}, which the frame may read. If Spark comes to that read afterwards, it raises, and the data is gone. ${SWAP}`,
    };
  }
  const read = write.earlierReads().findLast(({ origin }) => origin === scan.origin);
  const overlap = overlapOf(scan, write);
  if (overlap === "covers") {
    return {
      message: `The read of ${quoted(read?.source.name ?? "")} takes in ${name} once that exists. Spark then deletes those files before it reads them, and their rows are gone. Write to a folder that the read does not cover.`,
    };
  }
  if (overlap === "by default") {
    return {
      message: `This deletes ${name}, and the frame reads ${quoted(read?.source.name ?? "")}. On the cluster's default file system these are one folder: Spark deletes it before it reads it, and the data is gone. ${SWAP}`,
    };
  }
  if (!holders.includes("nothing") && !holders.includes("empty cache")) {
    return {
      message: `This deletes ${name}, which the frame reads. It works only while ${holders[0]} holds every row: if Spark has to read the files again, the data is gone. ${SWAP}`,
    };
  }
  const setting = write.settings.proven("spark.sql.files.ignoreMissingFiles");
  if (isOn(read?.options, "ignoremissingfiles") || setting?.toLowerCase() === "true") {
    return {
      message: `This deletes ${name} before reading it. With ignoreMissingFiles there is no error, and the rows are lost. ${SWAP}`,
    };
  }
  // Databricks commits a write of files in its own way, which has not been recorded.
  if (context.platform === "databricks") {
    return {
      message: `Apache Spark deletes ${name} before it reads it, then raises, and the data is gone. Databricks commits files in its own way, and may let it pass. ${SWAP}`,
    };
  }
  const holdsFiles = read?.found !== undefined && tableOf(scan.source)?.size?.rows?.high !== 0;
  const cache = holders.includes("empty cache") ? " The cache is still empty, so it does not help." : "";
  return {
    severity: holdsFiles && !isSymbolic(setting ?? "") ? "error" : "warning",
    message: `Spark deletes ${name} before it reads it, then raises, and the data is gone.${cache} ${SWAP}`,
  };
}
