import type { TextEdit } from "../../base/span.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import type { Read } from "../../storage/write.ts";
import { pythonString, textOf } from "../python-edits.ts";
import type { RuleContext } from "../rule.ts";
import { callSpan, holds } from "./sites.ts";

/** Turns a read of a table's whole folder into a read of the table, if that gives the same rows. */
export function readByName(context: RuleContext, read: Read, name: string): TextEdit | undefined {
  const call = read.calls.at(-1);
  if (!call || isSymbolic(name) || read.below.length > 0 || read.several || read.schemaGiven || read.streaming)
    return undefined;
  // A table brings its own options, but these change which rows or columns a read gives.
  if ([...read.options.keys()].some((key) => /^(?:pathglobfilter|modified|recursive|mergeschema)/.test(key)))
    return undefined;
  const { readAttribute } = read;
  const literal = pythonString(context, name, readAttribute ?? call.origin.span);
  const chain = readAttribute && holds(call.span, readAttribute) ? { ...readAttribute, end: call.span.end } : undefined;
  const wholeChain = chain && !textOf(context, chain).includes("#") ? chain : undefined;
  if (!wholeChain && (read.options.has("path") || textOf(context, call.parentheses).includes("#"))) return undefined;
  return { span: wholeChain ?? callSpan(call), text: `table(${literal})` };
}
