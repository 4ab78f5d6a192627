import { formatBytes } from "../../base/bounds.ts";
import { spanKey } from "../../base/span.ts";
import { display, isSymbolic } from "../../base/symbolic.ts";
import { belowRowWork, foundIn, searchFor } from "../../inspect/search.ts";
import { quoted } from "../../inspect/table-words.ts";
import type { Read } from "../../tables/catalog/write.ts";
import { isOn } from "../../tables/estimates/path-read.ts";
import { at } from "../shared/findings.ts";
import type { Finding, Rule, RuleContext } from "../shared/rule.ts";

export const unsplitRead: Rule = {
  name: "unsplit-read",
  severity: "warning",
  docs: {
    what: "One task reads a whole database table or a large file.",
    why: `Spark splits a JDBC read only by \`partitionColumn\` with its bounds, or by \`predicates\`. \`numPartitions\` alone is ignored,
and a \`repartition\` comes after the one task has read every row. A file in gzip, or a CSV or JSON file that is read with
\`multiLine\`, cannot be split either, so one task parses all of it and does all the work up to the first shuffle.

A file needs a [known size](sizes.md). A JDBC read needs a sign that its author wants it split: \`numPartitions\`, or, for advice, a
\`repartition\` right after it.`,
    wrong: `reader = spark.read.format("jdbc").option("url", "jdbc:postgresql:shop").option("dbtable", "orders")
reader.option("numPartitions", 8).load().write.parquet("/data/orders")`,
    right: `reader = spark.read.format("jdbc").option("url", "jdbc:postgresql:shop").option("dbtable", "orders")
split = reader.options(partitionColumn="order_id", lowerBound=0, upperBound=80_000_000, numPartitions=8)
split.load().write.parquet("/data/orders")`,
    ignore: "When the table is small, and `numPartitions` comes from options that writes share.",
  },
  *check(context) {
    for (const read of context.facts.reads) {
      const verdict = read.table.format === "jdbc" ? ofDatabase(context, read) : ofFile(context, read);
      if (verdict && !read.streaming) yield { ...at(read.origin), ...verdict };
    }
  },
};

type Verdict = Pick<Finding, "message" | "severity">;

const SPLIT_BY = "Give partitionColumn, lowerBound and upperBound";
/** A query that asks for bounds, a count or the columns alone. */
const FEW_ROWS = /^\W*select\s+(?:top\s|(?:min|max|count)\s*\((?!.*\bgroup\s))|\blimit\s+\d|\b1\s*=\s*0/is;
/** A repartition into fewer than this is for the number of files. */
const MANY_TASKS = 8;

const spreadReadsIn = searchFor((node) => {
  const input = node.kind === "repartition" && node.form !== "coalesce" && belowRowWork(node.children[0]);
  return input && input.kind === "relation" && input.source.jdbc && Number(node.count) >= MANY_TASKS && input.origin;
}, "repartition");

function ofDatabase({ facts }: RuleContext, { options, openOptions, origin }: Read): Verdict | undefined {
  if (openOptions || options.has("partitioncolumn") || options.has("predicates")) return undefined;
  if ([...options.keys()].some(isSymbolic)) return undefined;
  if (FEW_ROWS.test((options.get("query") ?? options.get("dbtable"))?.value ?? "")) return undefined;
  const given = options.get("numpartitions");
  // A count that a write or a split read shares is there for that one.
  const users = [...facts.writes, ...facts.reads.filter((read) => read.options.has("partitioncolumn"))];
  const places = users.flatMap((user) => user.options?.get("numpartitions")?.span ?? []).map(spanKey);
  const asked = given && !places.includes(spanKey(given.span)) ? given.value : undefined;
  const remedy = options.has("query") ? `Move the query into dbtable. ${SPLIT_BY}` : SPLIT_BY;
  if (asked !== undefined && !(Number(asked) <= 1))
    return {
      message: `numPartitions alone does not split a read, so this runs in 1 task and not in ${display(asked)}. ${remedy}.`,
    };
  if (!foundIn(facts, spreadReadsIn).has(origin)) return undefined;
  return {
    severity: "info",
    message: `One task reads every row before the repartition spreads them. ${remedy}, with numPartitions.`,
  };
}

const TEXT_FILE = /\.(?:[ct]sv|jsonl?|ndjson|txt)$/i;
/** bzip2 is the one codec that can be split. */
const PACKED_FILE = /\.(gz|deflate|zst|snappy|lz4)$/i;
/** A file is worth splitting from this many times what one task should get. */
const LARGE = 4;

function ofFile({ thresholds }: RuleContext, { table, options, below }: Read): Verdict | undefined {
  const { size, format, name } = table;
  // What the code writes is a folder of files, whatever its name.
  if (size?.bytes === undefined || size.estimated || (size.files?.low ?? 1) > 1 || below.length > 0) return undefined;
  if (size.bytes <= LARGE * thresholds.targetFileBytes || !/^(?:csv|json|text)$/.test(format)) return undefined;
  const all = `one task reads all ${formatBytes(size.bytes)} of ${quoted(name)}`;
  const codec = PACKED_FILE.exec(name)?.[1];
  if (codec)
    return {
      message: `A .${codec} file cannot be split, so ${all}. Unpack it, or store it as many files or in bzip2.`,
    };
  return TEXT_FILE.test(name) && isOn(options, "multiline")
    ? {
        message: `With multiLine a file cannot be split, so ${all}. Store it with one record on each line, or as many files.`,
      }
    : undefined;
}
