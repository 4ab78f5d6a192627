// Edits that turn Spark settings on or off, in Python or in SQL.

import type { Span, TextEdit } from "../../base/span.ts";
import type { Settings } from "../../catalyst/settings.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import type { RuleContext } from "../shared/rule.ts";
import { headerEnd, isExportedNotebook } from "./header.ts";
import { linesAround, linesBefore, sessionName } from "./python-blocks.ts";
import { insertAt, insertLineBefore, insertLinks, lineEnding, pythonString, textOf } from "./python-edits.ts";

type Flag = readonly [key: string, value: boolean | string];

export const SETTING_EFFECT = "changes how every later query of the session runs";

/** Sets whole keys for the code at `at`: where the code gives the opposite value, else on the builder, else just before. */
export function setSettings(
  context: RuleContext,
  flags: readonly Flag[],
  settings: Settings,
  at: Span,
): TextEdit[] | undefined {
  const flips = flags.map(([key, value]) => flip(context, settings.entry(key)?.span, value));
  const unset = flags.filter((_, index) => flips[index] === undefined);
  const added =
    unset.length === 0 ? [] : isSqlFile(at.file) ? addToSql(context, unset, at) : addToPython(context, unset, at);
  return added && [...flips.filter((edit) => edit !== undefined), ...added];
}

function flip(context: RuleContext, span: Span | undefined, value: Flag[1]): TextEdit | undefined {
  const text = span ? textOf(context, span) : "";
  if (span === undefined || !/^["'`]?(?:true|false)["'`]?$/i.test(text)) return undefined;
  return {
    span,
    text: text.replace(/\w+/, (word) => (/^[TF][a-z]/.test(word) ? (value ? "True" : "False") : String(value))),
  };
}

/** A file of one statement may be handed to `spark.sql`, which takes no more than one. */
function addToSql(context: RuleContext, flags: readonly Flag[], { file }: Span): TextEdit[] | undefined {
  const text = context.source(file) ?? "";
  const isNotebook = isExportedNotebook(text);
  if (!isNotebook && !/;\s*\S/.test(text.replace(/'(?:[^'\\]|\\.)*'|"[^"]*"|--.*|\/\*[^]*?\*\//g, "")))
    return undefined;
  const ending = lineEnding(text);
  const lines = flags.map(([key, value]) => `SET ${key.includes("-") ? `\`${key}\`` : key} = ${value};${ending}`);
  // A notebook's metadata and its cells of other languages are comments.
  const start = isNotebook ? (/^\uFEFF?(?:[ \t]*(?:--.*)?(?:\r\n?|\n))*/.exec(text)?.[0].length ?? 0) : headerEnd(text);
  return [insertAt(file, start, lines.join(""))];
}

function addToPython(context: RuleContext, flags: readonly Flag[], at: Span): TextEdit[] | undefined {
  const { file } = at;
  const calls = (method: string, near: Span): string[] =>
    flags.map(
      ([key, value]) => `${method}(${pythonString(context, key, near)}, ${pythonString(context, String(value), near)})`,
    );

  const before = linesBefore(context, at);
  const builder = before.findLast(({ text }) => /builder[^]*\.\s*getOrCreate\(/i.test(text));
  if (builder) {
    const start = builder.start + builder.text.lastIndexOf("getOrCreate(");
    return [
      insertLinks(
        context,
        { file, start, end: start },
        ...calls("config", { file, start: builder.start, end: builder.end }),
      ),
    ];
  }
  const session = sessionName(context, at);
  if (session === undefined) return undefined;
  // A SQL cell has no Python of its own, so the last line before it must do.
  const around = linesAround(context, at);
  for (const { keyword, start, end } of around.length > 0 ? around.toReversed() : before.slice(-1)) {
    if (!["", "if", "for", "while", "with", "try"].includes(keyword)) continue;
    const line = { file, start, end };
    const edits = calls(`${session}.conf.set`, line).flatMap((call) => insertLineBefore(context, line, call) ?? []);
    if (edits.length > 0) return [insertAt(file, start, edits.map(({ text }) => text).join(""))];
  }
  return undefined;
}
