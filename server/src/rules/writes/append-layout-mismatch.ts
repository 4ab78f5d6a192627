import { posix } from "node:path";
import { isSymbolic } from "../../base/symbolic.ts";
import { layoutText, targetName } from "../../inspect/table-words.ts";
import { isFileFormat, type Layout, sameBucketing, sameNames } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { appendDifference, refusesAppend } from "../../tables/writes/refusals.ts";
import { insertLinks, pythonStrings, removeLink } from "../edits/python-edits.ts";
import { removePartitioning } from "../edits/writer-edits.ts";
import { definitionNote, fixOf } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";
import { callsNamed } from "../shared/sites.ts";

export const appendLayoutMismatch: Rule = {
  name: "append-layout-mismatch",
  severity: "warning",
  docs: {
    what: "An append's partitioning, bucketing or format differs from that of the data already there.",
    why: `\`saveAsTable\` compares the two and raises, so an append must repeat the table's \`partitionBy\`, \`bucketBy\` and \`sortBy\`.
A write to a path checks nothing. Rows appended to a partitioned folder without \`partitionBy\` are invisible to every
read, and other partition columns make the next read raise. A dynamic overwrite leaves the old files, and so does the same.

It is info where the names of two jobs suggest that only one runs, as with \`load.py\` and \`load_v2.py\`, or a \`legacy\` folder.`,
    wrong: `spark.read.parquet("/data/history").write.partitionBy("day").parquet("/data/sales")
spark.read.parquet("/data/latest").write.mode("append").parquet("/data/sales")`,
    right: `spark.read.parquet("/data/history").write.partitionBy("day").parquet("/data/sales")
spark.read.parquet("/data/latest").write.mode("append").partitionBy("day").parquet("/data/sales")`,
    ignore: "When something that ShuffleLens cannot see clears the folder between the two writes.",
  },
  *check(context) {
    for (const write of context.facts.writes) {
      const { existing, layout, origin } = write;
      const difference = appendDifference(write);
      if (!difference || !existing?.layout || !layout) continue;
      const there = existing.layout;
      const refused = refusesAppend(write);
      if (!refused && existing.size?.rows?.high === 0 && isFileFormat(existing.format) && existing.kind === "path")
        continue;
      // Another job's table of that name may not be there when this one runs.
      const certain = write.existsForCertain || existing.source !== "code";
      const [was, is] =
        difference === "format"
          ? [existing.format === "hive" ? "a Hive table" : `stored as ${existing.format}`, `in ${write.table?.format}`]
          : [stateOf(there), stateOf(layout)];
      const remedy =
        difference === "format"
          ? `Use \`format("${existing.format}")\``
          : write.api === "save" && there.bucketing
            ? "Append with `insertInto`"
            : "Repeat its layout";
      const outcome = refused ? "Spark raises here" : silentOutcome(write, layout, there);
      const isOneOfTwo = !write.existsForCertain && mayBeVersions(origin.span.file, existing.origin?.span.file);
      yield {
        span: origin.span,
        calls: origin.calls,
        severity: refused && certain ? "error" : isOneOfTwo ? "info" : "warning",
        message: `${outcome}: ${targetName(write)} is ${was}, and this ${write.mode === "append" ? "append" : "dynamic overwrite"} is ${is}. ${remedy}${isOneOfTwo ? ", if both jobs are in use" : ""}.`,
        related: definitionNote(existing, "gets its layout here"),
        fixes: () => (difference === "format" ? [] : repeatLayout(context, write, layout, there)),
      };
    }
  },
};

const VERSION = /(?:[_ -]*\(?(?:v?\d|new|final|fixed|copy)\)?)*\.\w+$/i;
const RETIRED = /(?<![a-z])(?:old|legacy|archived?|backups?|deprecated|obsolete)(?![a-z])/i;

/** Two files of one name are usually versions of one job, of which only one runs. So it is if one is marked as retired. */
function mayBeVersions(file: string, other = file): boolean {
  const [name = "", otherName] = [file, other].map((each) => posix.basename(each).replace(VERSION, ""));
  const isNamesake = name === otherName && !/^(?:main|job|run|step|stage|task|part|__\w+)?$/.test(name);
  return file !== other && (isNamesake || RETIRED.test(posix.relative(file, other) + posix.relative(other, file)));
}

function stateOf(layout: Layout): string {
  return layoutText(layout).replace(/^(?=\d)/, "in ");
}

function silentOutcome(write: Write, layout: Layout, there: Layout): string {
  const { existing, table } = write;
  const difference = appendDifference(write);
  if (difference === "format" && existing?.format === "delta") return "Delta's log will not list these files";
  if (difference === "format" && table?.format === "delta") return "Delta's log will not list the older files";
  if (difference === "format") return "The folder will hold files of two formats, and no reader takes both";
  if (difference === "bucketing")
    return "These files have no bucket number, so a bucketed read of the table will raise";
  if (layout.partitionColumns.length === 0) return "No read will see these rows";
  return there.partitionColumns.length === 0
    ? "Reads will no longer see the older rows"
    : "This succeeds, and the next read raises";
}

function repeatLayout(context: RuleContext, write: Write, layout: Layout, there: Layout): Fix[] {
  const near = write.writeAttribute ?? write.origin.span;
  const { partitionColumns, bucketing } = there;
  if (bucketing && (write.api === "save" || isSymbolic(bucketing.count))) return [];
  const links: string[] = [];
  const edits = [];
  if (!sameNames(layout.partitionColumns, partitionColumns)) {
    edits.push(...removePartitioning(context, write));
    if (partitionColumns.length > 0) links.push(`partitionBy(${pythonStrings(context, partitionColumns, near)})`);
  }
  if (!sameBucketing(layout.bucketing, bucketing)) {
    edits.push(...callsNamed(write, "bucketBy", "sortBy").map((call) => removeLink(context, call)));
    if (bucketing) links.push(`bucketBy(${bucketing.count}, ${pythonStrings(context, bucketing.columns, near)})`);
    if (bucketing?.sortColumns.length) links.push(`sortBy(${pythonStrings(context, bucketing.sortColumns, near)})`);
  }
  return fixOf(`Use the layout that is there: ${layoutText(there)}`, "unsafe", [
    ...edits,
    insertLinks(context, write.origin.span, ...links),
  ]);
}
