import { display, isSymbolic } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { nameList } from "../../base/words.ts";
import { contains } from "../../catalyst/expressions/traversal.ts";
import { expressionsOf } from "../../catalyst/logical/make.ts";
import type { Expression } from "../../catalyst/trees/expression.ts";
import { typeText } from "../../catalyst/types.ts";
import { quoted, tableName } from "../../inspect/table-words.ts";
import { isStudied, onlyExplore } from "../../inspect/volume.ts";
import type { Facts, Query } from "../../session/facts.ts";
import { UsedPlans } from "../../session/used-plans.ts";
import { isGlob, sqlName } from "../../tables/catalog/names.ts";
import { findNamed, isFileFormat, type LayoutColumn, type Table } from "../../tables/catalog/table.ts";
import type { Read } from "../../tables/catalog/write.ts";
import { outputs } from "../../tables/estimates/estimate.ts";
import { isOn, valueFromFolder } from "../../tables/estimates/path-read.ts";
import { holdsRead, relationsOf } from "../../tables/estimates/scan.ts";
import { isInsert } from "../../tables/writes/replacement.ts";
import { insertLinks, pythonString } from "../edits/python-edits.ts";
import { at, definitionNote, fixOf, noteAt } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";

export const lossyPartitionRead: Rule = {
  name: "lossy-partition-read",
  severity: "warning",
  docs: {
    what: "A read changes a partition column's type, drops it through a glob, or meets unregistered partitions.",
    why: `Partition values live in folder names, and three things go wrong with no error:

- A read by path guesses their type, so the strings \`007\` and \`07\` both come back as 7, and \`""\` as null. Give a schema.
- A glob such as \`sales/*\`, or a list of partition folders, makes each folder a root of its own, so the column is gone.
  If those folders are partitioned further, Spark raises. Set \`basePath\`. \`sales/*.parquet\` matches nothing, and raises too.
- A partitioned table created over existing folders is empty until \`MSCK REPAIR TABLE\` registers them.

A change of type that alters no value is reported as advice. A lost column is a warning where the job names it or writes
the whole frame on, and a hint where it only shows the frame or has asked for \`recursiveFileLookup\`.`,
    wrong: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/sales")
spark.read.parquet("/data/sales/*").write.parquet("/data/copy")`,
    right: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/sales")
spark.read.option("basePath", "/data/sales").parquet("/data/sales/*").write.parquet("/data/copy")`,
    ignore: "When whoever reads the output does not need the partition column.",
  },
  *check(context) {
    for (const read of context.facts.reads) {
      const { found } = read;
      if (!found?.layout?.partitionColumns.length) continue;
      if (read.source.kind === "table") yield* unregistered(context, read, found);
      else if (isFileFormat(found.format) && read.table.layout) {
        if (seeksFilesAmongFolders(read, found)) yield noMatch(context, read, found);
        else yield* [...droppedByGlob(context, read, found), ...retyped(context, read, found)];
      }
    }
  },
};

function* unregistered({ facts }: RuleContext, read: Read, table: Table): Iterable<Finding> {
  const created = table.unregistered;
  if (!created || read.settings.entry("spark.sql.hive.manageFilesourcePartitions")?.value.toLowerCase() === "false")
    return;
  // Frames are lazy, so a repair that comes after the read still helps the queries that come after it.
  const history = facts.definitions.filter((definition) => definition.table.name === table.name);
  const creation = history.findIndex((definition) => definition.table.origin === created);
  const isMadeHere = facts.writes.some(({ origin }) => origin === created);
  const repair = history
    .slice(isMadeHere ? creation + 1 : 0)
    .find(({ table: later, role }) => role !== "drops" && !later.unregistered);
  const early = facts.queries.slice(0, repair?.queriesBefore);
  const isRun = (query: Query) =>
    query.kind !== "unconsumed" && !isStudied(facts, query) && holdsRead(query.plan, read);
  if (repair && !early.some(isRun)) return;
  if (!repair && mayBeRepaired(table, facts)) return;
  const own = isMadeHere && !repair;
  const { span, calls } = own ? created : read.origin;
  yield {
    span,
    calls,
    // Code that looks at the table and then repairs it knows this.
    severity: repair && onlyExplore(early.filter(isRun)) ? "hint" : undefined,
    message: `${tableName(table)} reads as empty: it is created over a folder, and the catalog does not know the partitions there. Run \`MSCK REPAIR TABLE\` or \`spark.catalog.recoverPartitions\` after creating it.`,
    related: own ? noteAt(read.origin, "Read here") : noteAt(created, "Created here"),
  };
}

/** Code that is not followed may repair it before a later read, and an insert into an unknown table may fill it. */
function mayBeRepaired({ name }: Table, { reads, writes }: Facts): boolean {
  return (
    reads.some(({ found }) => found?.name === name && !found.unregistered) ||
    writes.some((write) => isInsert(write) && isSymbolic(write.target.name) && mayEqual(write.table?.name ?? "", name))
  );
}

/** As in `sales/*.parquet`, where `sales` holds only the folders of a partition column. */
function seeksFilesAmongFolders({ below }: Read, { layout }: Table): boolean {
  return (
    below.length <= (layout?.partitionColumns.length ?? 0) && /^(?:\*\.[a-z.]+|part-[^=]*)$/.test(below.at(-1) ?? "")
  );
}

function noMatch({ facts }: RuleContext, { source, origin, below }: Read, found: Table): Finding {
  const deeper = found.layout?.partitionColumns.slice(below.length - 1) ?? [];
  return {
    ...at(origin),
    severity: facts.writes.some((write) => write.origin === found.origin) ? "error" : "warning",
    message: `Spark raises here: ${quoted(source.name)} matches nothing, as the files are further down, in the folders of ${nameList(deeper)}. Read the folder itself.`,
    related: definitionNote(found, "is partitioned here"),
  };
}

/** How much the job misses some columns of a read: it names one, or stores or shows all the columns that it gets. */
function needFor(
  lost: readonly LayoutColumn[],
  read: Read,
  { queries }: Facts,
): "named" | "stored" | "shown" | undefined {
  const isLost = (part: Expression): boolean =>
    part.kind === "attribute" ? !!findNamed(lost, part.name) : part.kind === "opaque" && !!findNamed(lost, part.label);
  let need: ReturnType<typeof needFor>;
  for (const { kind, action, plan } of queries) {
    const scan = relationsOf(plan).find(({ origin }) => origin === read.origin);
    if (!scan) continue;
    const rows = plan.kind === "write" ? plan.children[0] : plan;
    // The job may make the column itself, as from the file's name.
    const nodes = [...new UsedPlans().add(plan).nodes].filter((node) => holdsRead(node, read));
    const items = nodes.flatMap(expressionsOf);
    if (items.some((item) => item.kind === "alias" && findNamed(lost, item.name) && !contains(item, isLost))) continue;
    if (nodes.every(({ children }) => children.length < 2) && items.some((item) => contains(item, isLost)))
      return "named";
    if (action !== "count" && scan.output.every((column) => outputs(rows, column)))
      need = kind === "write" ? "stored" : (need ?? "shown");
  }
  return need;
}

function* droppedByGlob(context: RuleContext, read: Read, found: Table): Iterable<Finding> {
  const { below, source, origin, table } = read;
  const recursive = isOn(read.options, "recursivefilelookup");
  // A folder that the path names outright has one value, which the reader knows.
  const spansValues = (depth: number) =>
    depth < below.length ? isGlob(below[depth] ?? "") || (read.several && depth === below.length - 1) : recursive;
  const lost = (found.layout?.partitionColumns ?? []).filter(
    ({ name }, depth) =>
      spansValues(depth) &&
      !findNamed(table.layout?.partitionColumns ?? [], name) &&
      !(read.schemaGiven && !findNamed(table.columns, name)),
  );
  const cause = recursive
    ? "`recursiveFileLookup` turns off the search for partitions. Remove it."
    : `Spark looks for partitions only below the folders that ${read.several ? "it is given" : "the glob matches"}. Set the option \`basePath\`, or read the folder itself.`;
  if (lost.length === 0) return;
  // Roots that each have partition folders of their own do not add up to one dataset.
  const conflicts = !recursive && Boolean(table.layout?.partitionColumns.length);
  const matchesSeveral =
    read.several ||
    lost.some(({ name }) => {
      const values = findNamed(found.columns, name)?.values?.distinct?.low ?? 0;
      return values > 1 && below.every((segment) => /^(?:[^=*]+=)?\*$/.test(segment));
    });
  const need = conflicts ? "named" : needFor(lost, read, context.facts);
  if (!need) return;
  const outcome = conflicts
    ? `Spark raises here${matchesSeveral ? "" : " if several folders match"}: each folder of ${nameList(lost)} is taken for a dataset of its own, and their structures conflict. Set the option \`basePath\`, or read the folder itself.`
    : `Reading ${quoted(source.name)} loses the partition column${lost.length > 1 ? "s" : ""} ${nameList(lost)}: ${cause}`;
  yield {
    span: origin.span,
    calls: origin.calls,
    severity:
      conflicts && matchesSeveral
        ? "error"
        : need === "named" || (need === "stored" && !recursive)
          ? "warning"
          : "hint",
    message: outcome,
    related: definitionNote(found, "is partitioned here"),
    fixes: () => {
      const root = source.name.replace(/\/+$/, "").split("/").slice(0, -below.length).join("/");
      const text = (value: string) => pythonString(context, value, source.span);
      return isSymbolic(root) || recursive
        ? []
        : addToReader(
            context,
            read,
            "Keep the partition columns with basePath",
            "the frame gains those columns, and so does all that is made from it",
            `option(${text("basePath")}, ${text(root)})`,
          );
    },
  };
}

function* retyped(context: RuleContext, read: Read, found: Table): Iterable<Finding> {
  if (read.schemaGiven) return;
  for (const { name } of read.table.layout?.partitionColumns ?? []) {
    const [written, seen] = [findNamed(found.columns, name), findNamed(read.table.columns, name)];
    if (
      !written ||
      !seen ||
      seen.type.name === "unknown" ||
      (written.type.name !== "string" && written.type.name !== "boolean")
    )
      continue;
    const texts = written.values?.oneOf?.filter((value) => typeof value === "string") ?? [];
    const altered = texts.filter((text) => String(valueFromFolder(text, seen.type)) !== text);
    const keepsType = seen.type.name === written.type.name;
    if (keepsType && altered.length === 0) continue;
    const need = needFor([{ name }], read, context.facts);
    if (!need) continue;
    const changes = altered.slice(0, 3).map((text) => `"${display(text)}" becomes ${valueFromFolder(text, seen.type)}`);
    const types = `was written as ${typeText(written.type)} and is read back as ${typeText(seen.type)}, guessed from the folder names`;
    yield {
      span: read.origin.span,
      calls: read.origin.calls,
      severity: need === "shown" ? "hint" : altered.length > 0 ? "warning" : "info",
      cause: `type of ${name} in ${found.name}`,
      message: keepsType
        ? `The partition column ${quoted(name)} cannot keep an empty string in a folder name: ${changes.join(", ")}. Write another value in its place.`
        : `The partition column ${quoted(name)} ${types}${changes.length > 0 ? `: ${changes.join(", ")}` : ""}. Give the reader a schema.`,
      related: definitionNote(found, "is partitioned here"),
      fixes: () => (keepsType ? [] : withSchema(context, read, found)),
    };
  }
}

function withSchema(context: RuleContext, read: Read, { columns, open }: Table): Fix[] {
  const fields = columns.map(({ name, type }) => `${sqlName(name)} ${typeText(type)}`);
  if (open || fields.some((field) => isSymbolic(field) || /\bunknown\b/.test(field))) return [];
  return addToReader(
    context,
    read,
    "Read with the schema that was written",
    "the partition columns get other types, in all that is made from this frame",
    `schema(${pythonString(context, fields.join(", "), read.source.span)})`,
  );
}

function addToReader(context: RuleContext, { calls }: Read, title: string, effect: string, link: string): Fix[] {
  const call = calls.at(-1);
  return fixOf(title, "unsafe", call && [insertLinks(context, call.origin.span, link)], effect);
}
