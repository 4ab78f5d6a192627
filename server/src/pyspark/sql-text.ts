import { remember } from "../base/collections.ts";
import type { Span } from "../base/span.ts";
import { literalText } from "../base/symbolic.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { NO_ENTRIES } from "../python/containers.ts";
import { quotedAsData } from "../python/loaded-text.ts";
import { withoutSecrets } from "../python/open-files.ts";
import { rendered } from "../python/templates.ts";
import { spanInString, type Str } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { runScript, type SqlText } from "../sql/index.ts";
import { isSqlFile } from "../syntax/python/cells.ts";
import type { Range } from "../syntax/python/scanner.ts";
import type { Source } from "../syntax/source.ts";

/** A Python string as SQL. Text that no source holds is shown at `fallback`. */
export function sqlText(text: Str, fallback: Span): SqlText {
  const asData = text.loaded && ((literal: string) => quotedAsData(text, literal));
  const span = (start: number, end: number): Span => {
    const written = spanInString(text, start, end);
    return written?.isOutside ? { ...fallback, written } : (written ?? fallback);
  };
  return { text: text.value, span, asData };
}

const forOthers = new WeakMap<Source, boolean>();

/** After `%load_ext sql`, a notebook's SQL goes to the database that it connects to. */
function isForOtherDatabase(source: Source): boolean {
  return remember(
    forOthers,
    source,
    () => /^%(?:re)?load_ext sql\b/m.test(source.text) && !/^%sql spark\b/m.test(source.text),
  );
}

/** Databricks hands the result of the last SQL cell to Python, as `_sqldf`. */
export class LastSqlCell {
  frame: Frame | undefined;
}

/** Runs stretches of a file as one SQL script. */
export function runSqlCell(lines: readonly Range[], source: Source, context: Context): void {
  if (isForOtherDatabase(source)) return;
  const { file, text } = source;
  let value = "";
  const pieces = lines.map(({ start, end }) => {
    const piece = { offset: value.length, length: end - start, span: { file, start, end } };
    value += `${text.slice(start, end)}\n`;
    return piece;
  });
  const end = lines.at(-1)?.end ?? 0;
  const script = literalText(value.slice(0, -1)).replace(/^\uFEFF/, " ");
  const at = { file, start: end, end };
  const written = withoutSecrets({ kind: "str", value: script, pieces }, `${file}:${end}`, at, context);
  // Whoever renders a file may give its template any names.
  const filled = isSqlFile(file) ? rendered(written, { ...NO_ENTRIES, open: true }, at, context) : undefined;
  context.service(LastSqlCell).frame = runScript(context, sqlText(filled ?? written, at));
}
