import type { LogicalPlan, Relation } from "../../catalyst/logical/plan.ts";
import { isAtLeast } from "../../catalyst/versions.ts";
import { pathHolds } from "../../storage/names.ts";
import { isOn } from "../../storage/path-read.ts";
import { isRefused, scanOfOverwrittenTable, writesPlainFiles } from "../../storage/refusals.ts";
import { replacementOf } from "../../storage/replacement.ts";
import { isTableScan, relationsOf, tableOf } from "../../storage/scan.ts";
import { isFileFormat } from "../../storage/table.ts";
import { targetName } from "../../storage/wording.ts";
import type { Write } from "../../storage/write.ts";
import type { Finding, Rule, RuleContext } from "../rule.ts";
import { noteAt, placed } from "./sites.ts";

export const overwriteOwnInput: Rule = {
  name: "overwrite-own-input",
  severity: "warning",
  docs: {
    what: "A write overwrites a folder or a table that its frame reads.",
    why: `Frames are lazy, so the read happens during the write. For a table, Spark refuses and the data is intact. For a folder,
Spark deletes the files first and then fails to read them, and the data is gone. With \`ignoreMissingFiles\` there is not
even an error.

A cache or a shuffle can make it work, until an executor is lost and Spark reads the deleted files again. The finding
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
      const ofTable = scanOfOverwrittenTable(write);
      const scan = ofTable ?? scanOfOverwrittenFolder(write);
      if (!scan) continue;
      yield {
        ...placed(write, write.target.span),
        ...(ofTable ? tableOutcome(write) : folderOutcome(context, write, scan)),
        related: noteAt(scan.origin, "Read here"),
      };
    }
  },
};

type Outcome = Pick<Finding, "message" | "severity">;

function tableOutcome(write: Write): Outcome {
  const name = targetName(write);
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

function scanOfOverwrittenFolder(write: Write): Relation | undefined {
  const { plan, table } = write;
  const folder = table?.location;
  if (!plan || folder === undefined || !writesPlainFiles(write) || replacementOf(write) !== "everything")
    return undefined;
  if (write.api === "insertInto" || (write.api === "insert" && table?.kind === "table") || isRefused(write))
    return undefined;
  return relationsOf(plan).find(({ source }) => {
    if (!isTableScan(source) || !isFileFormat(source.format)) return false;
    const paths = source.paths.length > 0 ? source.paths : [source.stored.location];
    return paths.some((path) => path !== undefined && pathHolds(folder, path));
  });
}

/** Operators that pass rows on within one stage, so that the scan runs in the tasks that write. */
function isPipelined(node: LogicalPlan): boolean {
  if (node.kind === "repartition") return node.form === "coalesce";
  return node.kind === "sort"
    ? !node.global
    : ["project", "filter", "alias", "hint", "union", "generate", "sample"].includes(node.kind);
}

/** The operators from `plan` down to `scan`. */
function pathTo(plan: LogicalPlan, scan: Relation): LogicalPlan[] | undefined {
  if (plan === scan) return [scan];
  const child = plan.children.find((candidate) => relationsOf(candidate).includes(scan));
  const rest = child && pathTo(child, scan);
  return rest && [plan, ...rest];
}

function folderOutcome({ facts, version }: RuleContext, write: Write, scan: Relation): Outcome {
  const name = targetName(write);
  const advice = "Write to another folder and swap them afterwards.";
  const read = facts.reads.find(({ origin }) => origin === scan.origin);
  const ignoresMissing =
    isOn(read?.options, "ignoremissingfiles") ||
    write.settings.entry("spark.sql.files.ignoreMissingFiles")?.value.toLowerCase() === "true";
  if (ignoresMissing) {
    return {
      message: `This deletes ${name} before reading it. With ignoreMissingFiles there is no error, and the rows are lost. ${advice}`,
    };
  }
  const nodes = (write.plan && pathTo(write.plan, scan)) ?? [];
  const caches = write.caches.filter(({ plan }) => nodes.includes(plan));
  const cacheSaves = caches.some(({ filled }) => filled || !isAtLeast(version, "4.1"));
  // Under adaptive execution, the stages below a shuffle run before the folder is cleared.
  const staged = nodes.length === 0 || !nodes.slice(0, -1).every(isPipelined);
  if (cacheSaves || staged) {
    const saviour = cacheSaves ? "the cache" : "an earlier stage";
    return {
      message: `This deletes ${name}, which the frame reads. It works only while ${saviour} holds every row: if Spark has to read the files again, the data is gone. ${advice}`,
    };
  }
  const known = read?.found !== undefined && tableOf(scan.source)?.size?.rows?.high !== 0;
  return {
    severity: known ? "error" : "warning",
    message: `Spark deletes ${name} before it reads it, then raises, and the data is gone.${caches.length > 0 ? " The cache is still empty, so it does not help." : ""} ${advice}`,
  };
}
