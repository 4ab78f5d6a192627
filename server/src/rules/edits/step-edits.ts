// Edits that several plan rules offer.

import type { Origin, Span, TextEdit } from "../../base/span.ts";
import type { Settings } from "../../catalyst/settings.ts";
import { stepAt } from "../../inspect/search.ts";
import { fixOf, holds } from "../shared/findings.ts";
import type { Fix, RuleContext } from "../shared/rule.ts";
import { adjacentCalls, linesAround } from "./python-blocks.ts";
import { removeLink, textOf } from "./python-edits.ts";
import { SETTING_EFFECT, setSettings } from "./setting-edits.ts";

/** Sets a flag for the code at `origin`. */
export function settingFix(
  context: RuleContext,
  key: string,
  value: boolean,
  settings: Settings,
  origin: Origin,
): Fix[] {
  return fixOf(
    `Set ${key} to ${value}`,
    "unsafe",
    setSettings(context, [[key, value]], settings, origin.span),
    SETTING_EFFECT,
  );
}

/** Swaps two calls that follow one another in a chain. `reword` may change the text of the one that comes last. */
export function swapSteps(
  context: RuleContext,
  first: Origin,
  second: Origin,
  reword = (text: string) => text,
): TextEdit[] | undefined {
  const calls = adjacentCalls(context, first.span, second.span);
  return (
    calls && [
      { span: calls[0], text: textOf(context, calls[1]) },
      { span: calls[1], text: reword(textOf(context, calls[0])) },
    ]
  );
}

/** The statement with its indent and line end, if it has its lines to itself. */
function wholeLines(context: RuleContext, { file, start, end }: Span): Span | undefined {
  const text = context.source(file) ?? "";
  const indent = /(?<=^|[\r\n])[ \t]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0];
  const rest = /^[ \t]*(?:\r\n|\n|\r)/.exec(text.slice(end, end + 200))?.[0];
  return indent === undefined || rest === undefined
    ? undefined
    : { file, start: start - indent.length, end: end + rest.length };
}

/** Takes a Python step out of its chain, or removes the whole of `df = df.step(...)`. */
export function removeStep(context: RuleContext, origin: Origin | undefined): TextEdit | undefined {
  const call = stepAt(context.facts, origin)?.call;
  if (!call?.receiver || HAS_EFFECTS.test(textOf(context, call.parentheses))) return undefined;
  const [receiver, statement] = [textOf(context, call.receiver), textOf(context, call.statement)];
  const reassigns = statement.replace(/\s*=\s*/, "=") === `${receiver}=${textOf(context, call.span)}`;
  if (reassigns && linesAround(context, call.statement).at(-2)?.body.length === 1)
    return { span: call.statement, text: "pass" };
  const lines = reassigns ? wholeLines(context, call.statement) : undefined;
  return lines ? { span: lines, text: "" } : removeLink(context, call);
}

/** Only a hint in the join's own statement, which no other join can share. */
export function removeHint(
  context: RuleContext,
  hint: Origin | undefined,
  statement: Span | undefined,
): TextEdit | undefined {
  const call = stepAt(context.facts, hint)?.call;
  if (!call || !statement || !holds(statement, call.span)) return undefined;
  const frame = call.args[0] && textOf(context, call.args[0].span);
  return call.name === "hint" ? removeLink(context, call) : frame ? { span: call.span, text: frame } : undefined;
}

/** The parts of a `repartition(count, keys)` that stands just before the `write` at this place, in any file. */
export function repartitionBeforeWrite(
  context: Pick<RuleContext, "source">,
  write: Span,
): { name: Span; count: Span; arguments: Span } | undefined {
  const from = Math.max(0, write.start - 400);
  const before = textOf(context, { ...write, start: from, end: write.start });
  const found = /\.(repartition)\((\s*(\p{IDC}+)\s*,[^()]*)\)[\s\\]*\.\s*$/du.exec(before)?.indices;
  const [name, all, count] = (found?.slice(1) ?? []).map(
    (part) => part && { file: write.file, start: from + part[0], end: from + part[1] },
  );
  return name && all && count && { name, count, arguments: all };
}

/** Arguments that bind a name, or take something from an input or a container. */
const HAS_EFFECTS = /:=|\b(?:input|next|pop\w*|readline)\(/;
