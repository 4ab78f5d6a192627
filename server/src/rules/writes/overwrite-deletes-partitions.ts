import type { TextEdit } from "../../base/span.ts";
import { isSymbolic, placeholderLength } from "../../base/symbolic.ts";
import { isAboutTime } from "../../inspect/column-names.ts";
import { isIntendedOverwrite } from "../../inspect/intended-overwrites.ts";
import { replacedPart } from "../../inspect/table-words.ts";
import { finerWrite } from "../../inspect/write-words.ts";
import { settingSign } from "../../session/signs.ts";
import { findNamed, sameLayout, sameNames } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import type { Slice } from "../../tables/estimates/slice.ts";
import { HUDI_OPERATION } from "../../tables/writes/formats/hudi.ts";
import { lostPartitions, partialPartition } from "../../tables/writes/lost-partitions.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import {
  isInsert,
  OVERWRITE_MODE_KEY,
  replacementOf,
  requestedOverwriteMode,
} from "../../tables/writes/replacement.ts";
import { sessionName } from "../edits/python-blocks.ts";
import {
  columnReferences,
  insertLineBefore,
  insertLinks,
  pythonString,
  pythonStrings,
  removeLink,
  textOf,
} from "../edits/python-edits.ts";
import { addStep } from "../edits/writer-edits.ts";
import { definitionNote, fixOf, holds, noteAt } from "../shared/findings.ts";
import type { Fix, Rule, RuleContext } from "../shared/rule.ts";
import { callsNamed, callSpan, finalCall, placed } from "../shared/sites.ts";

export const overwriteDeletesPartitions: Rule = {
  name: "overwrite-deletes-partitions",
  severity: "warning",
  docs: {
    what: "A frame that holds only some partitions replaces the whole dataset.",
    why: `By default, overwrite deletes every partition before it writes, so a daily job leaves one day. No error says so.

Dynamic partition overwrite replaces only the partitions that get rows, but it is easy to ask for in a form that Spark
ignores. \`saveAsTable\` ignores it, unless it has a \`path\` or is Delta. A write to a path needs \`partitionBy\` too. \`insertInto\` heeds the session's setting,
and not the writer's option.

The rule is silent where the code shows that nothing else is meant to stay: it has found the target missing or has just dropped it,
it appends or merges on another branch or in a loop's later passes, or it reads a staging folder back. It is info where the
loss rests on a condition, which the message states, as when a table is replaced by a snapshot with today's date.`,
    wrong: `def load(day):
    sales = spark.read.parquet("/data/raw").where(F.col("day") == day)
    sales.write.mode("overwrite").partitionBy("day").parquet("/data/sales")`,
    right: `def load(day):
    sales = spark.read.parquet("/data/raw").where(F.col("day") == day)
    sales.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy("day").parquet("/data/sales")`,
    ignore: `When only the latest partitions are meant to be kept. If the cluster sets \`${OVERWRITE_MODE_KEY}\`, put
that setting in the config.`,
  },
  *check(context) {
    for (const write of context.facts.writes) {
      const slice = lostPartitions(write);
      if (!slice || isRefused(write) || isIntendedOverwrite(write, slice, context.facts)) continue;
      const site = placed(write, write.modeSpan, "The mode is set here");
      const { existing } = write;
      const other = otherRemedy(write);
      const condition = conditionOf(write, slice);
      yield {
        ...site,
        severity: condition ? "info" : undefined,
        ...(restsOnCallersSession(write) && { unless: [settingSign(OVERWRITE_MODE_KEY, "dynamic")] }),
        message: `This deletes all of ${replacedPart(write)}, and the frame holds only ${slice.text}: every other partition is lost${condition}. ${other ?? remedy(write)}`,
        related: [
          ...(site.related ?? []),
          ...noteAt(slice.origin, `Limited to ${slice.text} here`),
          ...(existing?.origin?.span === write.origin.span || !existing ? [] : definitionNote(existing)),
        ],
        fixes: () => (other ? [] : overwriteDynamically(context, write)),
      };
    }
  },
};

/** What the harm depends on, if the source leaves that open. */
function conditionOf({ target: { name }, existing, existsForCertain, mode, options }: Write, slice: Slice): string {
  const { varies, values, text } = slice;
  // A job that is told both where to write and for which study or country is often told another place for each.
  const isGiven = placeholderLength(name, 0) === name.length && !existsForCertain;
  if (isGiven && varies && values.length > 0 && !isAboutTime(text))
    return ", unless each run is given a target of its own";
  if (slice.isStamp && !varies && !existing && !isAboutTime(text)) return ", if other jobs write there";
  const replacesTable = mode === "replace" || options?.has("overwriteschema") === true;
  const isSnapshot = replacesTable && /=current_(?:date|timestamp)\b/.test(text);
  return isSnapshot ? ", which is no loss if only the latest snapshot is meant to stay" : "";
}

function restsOnCallersSession(write: Write): boolean {
  const { hasUnseenCaller, settings } = write;
  if (!hasUnseenCaller || settings.entry(OVERWRITE_MODE_KEY)) return false;
  return !lostPartitions({ ...write, settings: settings.with(OVERWRITE_MODE_KEY, "dynamic") });
}

/** The write with the option for dynamic overwrite, and with the `partitionBy` and the format that it needs beside it. */
function withDynamicOption(write: Write): Write {
  const { existing, origin, layout, format } = write;
  const { span } = origin;
  return {
    ...write,
    options: new Map(write.options).set("partitionoverwritemode", { value: "dynamic", span }),
    layout: layout?.partitionColumns.length ? layout : existing?.layout,
    format: format ?? (needsFormat(write) ? { value: "delta", span } : undefined),
  };
}

function needsFormat({ format, existing }: Write): boolean {
  return !format && existing?.format === "delta" && !existing.formatAssumed;
}

function heedsOption(write: Write): boolean {
  const takesOptions = write.api === "save" || write.api === "saveAsTable";
  return takesOptions && replacementOf(withDynamicOption(write)) === "written partitions";
}

/** What to do where no form of dynamic overwrite would keep the rows. */
function otherRemedy(write: Write): string | undefined {
  const { table, existing, options } = write;
  const partial = partialPartition(write);
  if (partial)
    return `Dynamic overwrite would still replace the whole ${partial.partOf}: write all of it, or ${finerWrite(partial)}.`;
  if (existing?.layout?.clusterColumns?.length)
    return "A clustered table has no partitions for dynamic overwrite to keep. Use `replaceWhere`.";
  if (table?.format === "hudi" && !isInsert(write))
    return `Use \`mode("append")\` with ${HUDI_OPERATION}=insert_overwrite.`;
  if (table?.format === "delta" && options?.get("overwriteschema")?.value.toLowerCase() === "true")
    return "`overwriteSchema` rules out dynamic overwrite: use `mergeSchema` with it, or `replaceWhere`.";
  return undefined;
}

function remedy(write: Write): string {
  const { api, table } = write;
  const asked = requestedOverwriteMode(write) === "dynamic";
  if (api === "writeTo") return "Use `overwritePartitions`.";
  if (api === "createTable") return `Use \`INSERT OVERWRITE\` with ${OVERWRITE_MODE_KEY}=dynamic.`;
  if (heedsOption(write)) {
    const option = 'option("partitionOverwriteMode", "dynamic")';
    if (needsFormat(write)) return `Add \`format("delta")${asked ? "" : `.${option}`}\`.`;
    return asked ? "Dynamic overwrite works only with `partitionBy`." : `Add \`${option}\`.`;
  }
  if (isInsert(write))
    return `${asked ? "`insertInto` ignores the writer's option. " : ""}Set ${OVERWRITE_MODE_KEY} to dynamic on the session.`;
  if (table?.format === "iceberg") return "Use `writeTo(...).overwritePartitions()`.";
  if (needsFormat(write)) return 'Add `format("delta")`: no other format heeds its options.';
  if (api !== "saveAsTable") return "Write the whole dataset, or only into that partition's folder.";
  return `\`saveAsTable\` replaces the table${asked ? " even in dynamic mode" : ""}. Use \`insertInto\` with ${OVERWRITE_MODE_KEY}=dynamic.`;
}

function overwriteDynamically(context: RuleContext, write: Write): Fix[] {
  const call = finalCall(write);
  if (!call) return [];
  if (write.api === "writeTo") {
    const edits = write.mode === "overwrite" ? [{ span: callSpan(call), text: "overwritePartitions()" }] : [];
    return fixOf("Overwrite only the partitions written", "unsafe", edits);
  }
  if (heedsOption(write)) return fixOf("Overwrite only the partitions written", "unsafe", withOption(context, write));
  const alreadySet = requestedOverwriteMode(write, false) === "dynamic";
  const setting = alreadySet ? [] : [settingLine(context, write)];
  const scope = alreadySet ? "" : ", for the rest of the session";
  if (write.api === "insertInto") return fixOf(`Turn on dynamic partition overwrite${scope}`, "unsafe", setting);
  const insert = write.api === "saveAsTable" ? asInsert(context, write) : undefined;
  return fixOf(`Use insertInto with dynamic partition overwrite${scope}`, "unsafe", insert && [...setting, ...insert]);
}

function withOption(context: RuleContext, write: Write): TextEdit[] | undefined {
  const { span } = write.origin;
  const text = (value: string) => pythonString(context, value, write.writeAttribute ?? span);
  const partitions = write.table?.layout?.partitionColumns.length
    ? []
    : (write.existing?.layout?.partitionColumns ?? []);
  if (partitions.some(({ name }) => isSymbolic(name))) return undefined;
  const option = write.options?.get("partitionoverwritemode");
  const dynamic = requestedOverwriteMode(write) === "dynamic";
  const links = [
    ...(needsFormat(write) ? [`format(${text("delta")})`] : []),
    ...(dynamic || option ? [] : [`option(${text("partitionOverwriteMode")}, ${text("dynamic")})`]),
    ...(partitions.length > 0
      ? [`partitionBy(${pythonStrings(context, partitions, write.writeAttribute ?? span)})`]
      : []),
  ];
  return [
    ...(option && !dynamic ? [{ span: option.span, text: text("dynamic") }] : []),
    insertLinks(context, span, ...links),
  ];
}

/** Where the code has no name for the session, it is reached through the frame. */
function settingLine(context: RuleContext, write: Write): TextEdit | undefined {
  const statement = finalCall(write)?.statement;
  if (!statement) return undefined;
  const frame = /^\(?\s*([\p{IDC}.]+?)[\s\\]*\.\s*write\b/u.exec(textOf(context, statement))?.[1];
  const session = sessionName(context, statement) ?? (frame && `${frame}.sparkSession`);
  const text = (value: string) => pythonString(context, value, statement);
  return session
    ? insertLineBefore(context, statement, `${session}.conf.set(${text(OVERWRITE_MODE_KEY)}, ${text("dynamic")})`)
    : undefined;
}

/** `insertInto` needs the table to exist, matches columns by position and takes no layout. */
function asInsert(context: RuleContext, write: Write): (TextEdit | undefined)[] | undefined {
  const { existing, plan, layout } = write;
  const call = finalCall(write);
  const [name, ...others] = call?.args ?? [];
  if (!call || !name || name.keyword || others.length > 0 || !plan || existing?.kind !== "table" || !existing.layout)
    return undefined;
  const madeElsewhere = existing.origin && !holds(existing.origin.span, write.origin.span);
  const keepsLayout = !layout?.partitionColumns.length || sameLayout(layout, existing.layout);
  const { columns } = existing;
  const open = plan.output.some(({ rest }) => rest);
  const complete =
    open || (plan.output.length === columns.length && columns.every((column) => findNamed(plan.output, column.name)));
  if (!madeElsewhere || !keepsLayout || existing.open || !complete || columns.some((column) => isSymbolic(column.name)))
    return undefined;
  const select = `select(${columnReferences(context, columns, write.writeAttribute ?? call.span)})`;
  const path = write.options?.get("path");
  const pathSetters = callsNamed(write, "option").filter(({ parentheses }) => path && holds(parentheses, path.span));
  return [
    ...(sameNames(plan.output, columns) ? [] : [addStep(context, write, select)]),
    ...[...callsNamed(write, "partitionBy", "bucketBy", "sortBy"), ...pathSetters].map((link) =>
      removeLink(context, link),
    ),
    { span: call.origin.span, text: "insertInto" },
  ];
}
