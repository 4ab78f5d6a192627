// Phrases about what a write deletes and why it raises, which messages and hovers share.

import type { Write } from "../tables/catalog/write.ts";
import type { Slice } from "../tables/estimates/slice.ts";
import { DELTA_CONDITIONS } from "../tables/writes/formats/delta.ts";
import type { Refusal } from "../tables/writes/situation.ts";
import { layoutText, targetName } from "./table-words.ts";

/** Why the write raises, as the end of a sentence, and a sentence on what to change. */
export function refusalText(write: Write, refusal: Refusal): { why: string; remedy: string } {
  const { api, mode, existing, layout, options } = write;
  const name = targetName(write);
  switch (refusal) {
    case "needs a table format": {
      const statement = mode === "replace" ? "replacing a table" : api === "writeTo" ? "`writeTo`" : "`REPLACE WHERE`";
      const stored = mode === "replace" ? "this one would be" : `${name} is`;
      const instead = mode === "replace" ? '`mode("overwrite").saveAsTable`' : "`insertInto`";
      return {
        why: `${statement} needs a format such as Delta or Iceberg, and ${stored} one of Spark's own tables`,
        remedy: `Use ${instead}, or such a format.`,
      };
    }
    case "other format":
      return {
        why: `${name} is stored as ${existing?.format}, and this writer has another format`,
        remedy: `Use \`format("${existing?.format}")\`.`,
      };
    case "other partitioning":
      return {
        why: `${name} is ${existing?.layout && layoutText(existing.layout)}, and this overwrite is ${layout && layoutText(layout)}`,
        remedy: 'Repeat its layout, or replace the whole table with `option("overwriteSchema", "true")`.',
      };
    case "dynamic beside a condition": {
      const condition = DELTA_CONDITIONS.find((key) => options?.has(key.toLowerCase()));
      return {
        why: `Delta does not take \`${condition}\` together with dynamic partition overwrite`,
        remedy: "Keep one of the two.",
      };
    }
    case "dynamic beside overwriteSchema":
      return {
        why: "Delta does not take `overwriteSchema` together with dynamic partition overwrite",
        remedy: "Use `mergeSchema` to add columns while other partitions stay.",
      };
    case "dynamic disabled":
      return {
        why: "the session turns Delta's dynamic partition overwrite off",
        remedy: "Use `replaceWhere`.",
      };
    case "keys beside a replace":
      return {
        why: "Delta takes neither `replaceUsing` nor `replaceOn` when it replaces a table",
        remedy: 'Use `mode("overwrite").saveAsTable`.',
      };
    case "append only":
      return {
        why: `${name} has delta.appendOnly set, and this write deletes rows`,
        remedy: "Append, or unset the property.",
      };
  }
}

/** How to write a part of a partition and keep the rest. No partition is as short as a stream's batch. */
export function finerWrite({ grain, values }: Slice): string {
  return grain === "hour" && values.length === 0 ? "append each batch" : `partition by ${grain}`;
}
