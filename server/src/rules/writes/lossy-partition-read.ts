import { display, isSymbolic } from "../../base/symbolic.ts";
import { typeText } from "../../catalyst/types.ts";
import { isGlob } from "../../storage/names.ts";
import { valueFromFolder } from "../../storage/path-read.ts";
import { findNamed, isFileFormat, type Table } from "../../storage/table.ts";
import { nameList, quoted, tableName } from "../../storage/wording.ts";
import type { Read } from "../../storage/write.ts";
import { insertLinks, pythonString } from "../python-edits.ts";
import type { Finding, Fix, Rule, RuleContext } from "../rule.ts";
import { definitionNote, fixOf, noteAt } from "./sites.ts";

export const lossyPartitionRead: Rule = {
  name: "lossy-partition-read",
  severity: "warning",
  docs: {
    what: "A read changes a partition column's type, drops it through a glob, or meets unregistered partitions.",
    why: `Partition values live in folder names, and three things go wrong with no error:

- A read by path guesses their type, so the strings \`007\` and \`07\` both come back as 7, and \`""\` as null. Give a schema.
- A glob such as \`sales/*\` makes each folder a root of its own, so the column is gone. Set \`basePath\`.
- A partitioned table created over existing folders is empty until \`MSCK REPAIR TABLE\` registers them.

A change of type that alters no value is reported as advice.`,
    wrong: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/sales")
spark.read.parquet("/data/sales/*").show()`,
    right: `spark.read.parquet("/data/raw").write.partitionBy("day").parquet("/data/sales")
spark.read.option("basePath", "/data/sales").parquet("/data/sales/*").show()`,
    ignore: "When the reader does not need the partition column.",
  },
  *check(context) {
    for (const read of context.facts.reads) {
      const { found } = read;
      if (!found?.layout?.partitionColumns.length) continue;
      if (read.source.kind === "table") yield* unregistered(context, read, found);
      else if (isFileFormat(found.format) && read.table.layout) {
        yield* droppedByGlob(context, read, found);
        yield* retyped(context, read, found);
      }
    }
  },
};

function* unregistered({ facts }: RuleContext, read: Read, table: Table): Iterable<Finding> {
  const created = table.unregistered;
  if (!created || read.settings.entry("spark.sql.hive.manageFilesourcePartitions")?.value.toLowerCase() === "false")
    return;
  const last = facts.definitions.findLast(
    (definition) => definition.table.name === table.name && definition.role !== "drops",
  );
  if (last && !last.table.unregistered) return;
  const own = facts.writes.some(({ origin }) => origin === created);
  const { span, calls } = own ? created : read.origin;
  yield {
    span,
    calls,
    message: `${tableName(table)} reads as empty: its partition folders exist, but the catalog does not know them. Run \`MSCK REPAIR TABLE\` or \`spark.catalog.recoverPartitions\` after creating it.`,
    related: own ? noteAt(read.origin, "Read here") : noteAt(created, "Created here"),
  };
}

function* droppedByGlob(context: RuleContext, read: Read, found: Table): Iterable<Finding> {
  const { below, source, origin, table } = read;
  const lost = (found.layout?.partitionColumns ?? []).filter(
    ({ name }, depth) => isGlob(below[depth] ?? "") && !findNamed(table.layout?.partitionColumns ?? [], name),
  );
  if (lost.length === 0) return;
  yield {
    span: origin.span,
    calls: origin.calls,
    message: `Reading ${quoted(source.name)} loses the partition column${lost.length > 1 ? "s" : ""} ${nameList(lost)}: Spark looks for partitions only below the folders that the glob matches. Set the option \`basePath\`, or read the folder itself.`,
    related: definitionNote(found, "is partitioned here"),
    fixes: () => {
      const root = source.name.replace(/\/+$/, "").split("/").slice(0, -below.length).join("/");
      const text = (value: string) => pythonString(context, value, source.span);
      return isSymbolic(root)
        ? []
        : addToReader(
            context,
            read,
            "Keep the partition columns with basePath",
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
    const changes = altered.slice(0, 3).map((text) => `"${display(text)}" becomes ${valueFromFolder(text, seen.type)}`);
    const types = `was written as ${typeText(written.type)} and is read back as ${typeText(seen.type)}, guessed from the folder names`;
    yield {
      span: read.origin.span,
      calls: read.origin.calls,
      severity: altered.length > 0 ? "warning" : "info",
      message: keepsType
        ? `The partition column ${quoted(name)} cannot keep an empty string in a folder name: ${changes.join(", ")}. Write another value in its place.`
        : `The partition column ${quoted(name)} ${types}${changes.length > 0 ? `: ${changes.join(", ")}` : ""}. Give the reader a schema.`,
      related: definitionNote(found, "is partitioned here"),
      fixes: () => (keepsType ? [] : withSchema(context, read, found)),
    };
  }
}

function withSchema(context: RuleContext, read: Read, { columns, open }: Table): Fix[] {
  const fields = columns.map(
    ({ name, type }) => `${/^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``} ${typeText(type)}`,
  );
  if (open || fields.some((field) => isSymbolic(field) || /\bunknown\b/.test(field))) return [];
  return addToReader(
    context,
    read,
    "Read with the schema that was written",
    `schema(${pythonString(context, fields.join(", "), read.source.span)})`,
  );
}

/** Unsafe, as the frame changes, and so does whatever is written from it. */
function addToReader(context: RuleContext, { calls }: Read, title: string, link: string): Fix[] {
  const call = calls.at(-1);
  return fixOf(title, "unsafe", call && [insertLinks(context, call.origin.span, link)]);
}
