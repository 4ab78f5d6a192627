import type { Origin } from "../../base/span.ts";
import { insertAt, pythonStrings, textOf } from "../python-edits.ts";
import type { Finding, Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf, noteAt } from "../writes/sites.ts";
import { at, searchFor, stepAt } from "./evidence/search.ts";
import { keysText } from "./evidence/wording.ts";
import { sortBelow, type UndoneSort, undoneSorts } from "./evidence/written-order.ts";

export const sortDiscarded: Rule = {
  name: "sort-discarded",
  severity: "warning",
  docs: {
    what: "A later repartition, or the writer's own sort, undoes a sort.",
    why: `A shuffle does not keep the order of rows. A writer with \`partitionBy\` sorts each task's rows by the partition columns, unless
they already lead the order, and one with \`bucketBy\` sorts by bucket and then by its \`sortBy\` columns. The files come out
unsorted, often after the sort has been paid for.`,
    wrong: `trips = spark.read.parquet("/data/raw").repartition("day")
trips.sortWithinPartitions("started").write.partitionBy("day").parquet("/data/trips")`,
    right: `trips = spark.read.parquet("/data/raw").repartition("day")
trips.sortWithinPartitions("day", "started").write.partitionBy("day").parquet("/data/trips")`,
    ignore:
      "When `orderBy` is there only to give each task a range of rows. `repartitionByRange` says that more plainly.",
  },
  *check(context) {
    for (const { plan } of context.facts.queries) yield* shuffledSortsIn(plan);
    for (const undone of undoneSorts(context)) if (!undone.wasLedRight) yield ofWrite(context, undone);
  },
};

/** A sort in a shared module may be there for its other callers. */
const severityOf = (sort: Origin, undoer: Origin): "info" | undefined =>
  sort.span.file === undoer.span.file ? undefined : "info";

const shuffledSortsIn = searchFor((node): Finding | undefined => {
  if (node.kind !== "repartition" || node.form === "coalesce" || !node.origin) return undefined;
  const sort = sortBelow(node.children[0])?.sort;
  if (!sort?.origin) return undefined;
  const advice =
    node.count === 1
      ? "Sort after it, with sortWithinPartitions"
      : "Repartition first, and then use sortWithinPartitions";
  return {
    ...at(node.origin),
    severity: severityOf(sort.origin, node.origin),
    message: `This shuffle undoes the sort by ${keysText(sort.order)}. ${advice}.`,
    related: noteAt(sort.origin, "Sorted here"),
  };
});

function ofWrite(context: RuleContext, undone: UndoneSort): Finding {
  const { query, write, origin, lost } = undone;
  const bucketed = write.bucketBy.length > 0;
  const advice = bucketed
    ? "Give the order to the writer, with sortBy"
    : `Sort by ${keysText([...write.partitionBy, ...lost])}`;
  return {
    ...at(query.origin),
    severity: severityOf(origin, query.origin),
    message: `The writer sorts again by ${bucketed ? "bucket" : keysText(write.partitionBy)}, so the files are not in order of ${keysText(lost)}. ${advice}.`,
    related: noteAt(origin, "Sorted here"),
    fixes: () => (bucketed ? [] : leadWithFolders(context, undone)),
  };
}

function leadWithFolders(context: RuleContext, { write, sort, origin, lost }: UndoneSort): Fix[] {
  const call = stepAt(context.facts, origin)?.call;
  const [first] = call?.args ?? [];
  const columns = write.partitionBy.filter((key) => key.kind === "attribute");
  if (!first || !call || call.args.some(({ keyword }) => keyword) || lost.length < sort.order.length) return [];
  const text = textOf(context, first.whole);
  const isList = text.startsWith("[");
  // PySpark takes a list only as the one argument, and a name may hold one.
  if (!isList && call.args.length === 1 && /^[\w.]+$/.test(text) && sort.order.length > 1) return [];
  const edit = insertAt(
    first.whole.file,
    first.whole.start + Number(isList),
    `${pythonStrings(context, columns, call.parentheses)}, `,
  );
  return fixOf(`Sort by ${keysText(columns)} first`, "unsafe", [edit]);
}
