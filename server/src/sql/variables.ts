// Spark replaces `${key}` by the setting of that name before it parses a statement, and Databricks by the widget.

import { LIMITS } from "../base/limits.ts";
import { unknownVariable } from "../base/parameters.ts";
import type { Context } from "../session/context.ts";
import { variableText } from "../session/parameters.ts";
import type { Range } from "../syntax/sql/tree.ts";
import type { SqlText } from "./scope.ts";

const VARIABLE = /\$\{(?:(?:hivevar|hiveconf|spark|sparkconf|env):)?([\w.-]+)\}/g;

/** A part of the text with the variables that are set filled in. Nothing if it has none, or would be too long. */
export function withVariables(sql: SqlText, { start, end }: Range, context: Context): SqlText | undefined {
  const written = sql.text.slice(start, end);
  if (!written.includes("${")) return undefined;
  const filled: { readonly inText: Range; readonly inSource: Range }[] = [];
  let [text, done] = ["", 0];
  for (const { 0: whole, 1: key = "", index } of written.matchAll(VARIABLE)) {
    const value = context.settings.entry(key)?.value ?? variableText(context, key);
    if (value === unknownVariable(key)) continue;
    text += written.slice(done, index) + value;
    if (text.length > LIMITS.sqlLength) return undefined;
    done = index + whole.length;
    filled.push({
      inText: { start: text.length - value.length, end: text.length },
      inSource: { start: index, end: done },
    });
  }
  if (filled.length === 0) return undefined;
  const source = (offset: number, side: keyof Range): number => {
    const last = filled.findLast(({ inText }) => (side === "start" ? inText.start <= offset : inText.start < offset));
    if (!last) return start + offset;
    return start + (offset < last.inText.end ? last.inSource[side] : last.inSource.end + offset - last.inText.end);
  };
  return {
    ...sql,
    text: text + written.slice(done),
    span: (from, to) => sql.span(source(from, "start"), Math.max(source(from, "start"), source(to, "end"))),
  };
}
