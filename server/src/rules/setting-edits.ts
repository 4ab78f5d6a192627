// Edits that turn Spark settings on or off, in Python or in SQL.

import type { Span, TextEdit } from "../base/span.ts";
import type { Settings } from "../catalyst/settings.ts";
import { insertAt, insertLineBefore, insertLinks, pythonString, textOf } from "./python-edits.ts";
import type { RuleContext } from "./rule.ts";

type Flag = readonly [key: string, value: boolean];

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
    unset.length === 0 ? [] : at.file.endsWith(".sql") ? addToSql(context, unset, at) : addToPython(context, unset, at);
  return added && [...flips.filter((edit) => edit !== undefined), ...added];
}

function flip(context: RuleContext, span: Span | undefined, value: boolean): TextEdit | undefined {
  const text = span ? textOf(context, span) : "";
  if (span === undefined || !/^["'`]?(?:true|false)["'`]?$/i.test(text)) return undefined;
  return {
    span,
    text: text.replace(/\w+/, (word) => (/^[TF][a-z]/.test(word) ? (value ? "True" : "False") : String(value))),
  };
}

function addToSql(context: RuleContext, flags: readonly Flag[], { file }: Span): TextEdit[] {
  const text = context.source(file) ?? "";
  const ending = text.includes("\r\n") ? "\r\n" : "\n";
  const lines = flags.map(([key, value]) => `SET ${key.includes("-") ? `\`${key}\`` : key} = ${value};${ending}`);
  return [insertAt(file, text.startsWith("\uFEFF") ? 1 : 0, lines.join(""))];
}

function addToPython(context: RuleContext, flags: readonly Flag[], at: Span): TextEdit[] | undefined {
  const { file } = at;
  const before = context.source(file)?.slice(0, at.start) ?? "";
  const pairs = (near: Span): string[] =>
    flags.map(([key, value]) => `(${pythonString(context, key, near)}, ${pythonString(context, String(value), near)})`);

  const builder = [...before.matchAll(/^[^#\r\n]*\.(?=getOrCreate\()/gm)].at(-1);
  if (builder) {
    const start = builder.index + builder[0].length;
    return [insertLinks(context, { file, start, end: start }, ...pairs(at).map((pair) => `config${pair}`))];
  }
  const use = [...before.matchAll(/^([ \t]*)(?:[\w.]+ = |return )?((?:self\.)?spark)\.(?:sql|table|read)\b/gm)].at(-1);
  if (use === undefined) return undefined;
  const [, indent = "", session = ""] = use;
  const statement = { file, start: use.index + indent.length, end: use.index + use[0].length };
  const edits = pairs(statement).flatMap(
    (pair) => insertLineBefore(context, statement, `${session}.conf.set${pair}`) ?? [],
  );
  return [{ span: { ...statement, end: statement.start }, text: edits.map(({ text }) => text).join("") }];
}
