import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import { display, literalText } from "../base/symbolic.ts";
import { parseModule } from "../syntax/python/module.ts";
import type { Call } from "./call.ts";
import { hashKey } from "./containers.ts";
import { asData } from "./loaded-text.ts";
import { writtenName } from "./private-names.ts";
import { Runtime } from "./runtime.ts";
import { amended, isSequence, unknown, type Unknown, type Value } from "./values.ts";

const LONGEST_LABEL = 60;
const LONGEST_IDENTITY = 400;

/** A value that is the same as no other. Its identity is the same in every run that reaches it the same way. */
export function fresh(label: string, span: Span, context: RunContext, nature?: Unknown["nature"], part = ""): Unknown {
  const runtime = context.service(Runtime);
  return unknown(shortLabel(label), spanKey(span) + runtime.iteration + runtime.callPath + part, nature, true);
}

/** The value of something that would raise, unless it is defined out of sight. */
export function raising(label: string, span: Span, context: RunContext): Unknown {
  return amended(fresh(label, span, context), { raises: true });
}

/** A value that depends only on other values, such as an attribute, a key or a sum. */
export function dependent(label: string, identity: string, nature?: Unknown["nature"]): Unknown {
  return unknown(shortLabel(label), shortIdentity(identity), nature);
}

export function unknownAttribute({ label, identity, nature }: Unknown, name: string): Unknown {
  return dependent(`${label}.${writtenName(name)}`, `${identity}.${name}`, nature);
}

export function unknownItem({ label, identity, nature }: Unknown, key: Value): Unknown {
  return dependent(`${label}[${labelOf(key)}]`, `${identity}[${identityOf(key)}]`, nature);
}

/** Calls that give the same answer each time, unlike `uuid4()`. */
const REPEATABLE = /(?:\.|^)(?:get\w*|lower|upper|[lr]?strip|replace|split|format|as_posix|keys|values|items)$/;

/** The result of calling something that we cannot see into. */
export function unknownResult(callee: Unknown, call: Call, context: RunContext): Unknown {
  const values = call.args.map(({ value }) => value);
  const isLookup = values.every(({ kind }) => kind === "str" || kind === "int") && REPEATABLE.test(callee.label);
  if (!isLookup || (values.length === 0 && /get\w*$/.test(callee.label))) {
    return fresh(`${callee.label}()`, call.span, context, callee.nature);
  }
  const label = `${callee.label}(${values.map(labelOf).join(", ")})`;
  return dependent(label, `${callee.identity}(${values.map(identityOf).join()})`, callee.nature);
}

/** As the source might write it. */
export function labelOf(value: Value): string {
  if (value.kind === "unknown") return value.label;
  if (value.kind === "str") return `"${display(asData(value).slice(0, LONGEST_IDENTITY))}"`;
  return value.kind === "int" || value.kind === "float" ? String(value.value) : "…";
}

/** The source of an expression without its comments, as the label of its value. */
export function writtenAs({ file, start, end }: Span, context: RunContext): string {
  const source = context.service(Runtime).project.source(file);
  let text = source?.text.slice(start, end) ?? "…";
  if (source && text.includes("#")) {
    const comments = parseModule(source).comments.filter((comment) => start < comment.start && comment.end < end);
    for (const comment of comments.reverse())
      text = text.slice(0, comment.start - start) + text.slice(comment.end - start);
  }
  return literalText(text.slice(-LONGEST_IDENTITY).replace(/\s+/g, " "));
}

export function identityOf(value: Value): string {
  if (value.kind === "unknown") return value.identity;
  if (value.kind === "str" && value.loaded) return asData(value);
  // The key of any other object differs from run to run.
  return value.kind === "object" ? (value.hash ?? value.kind) : (hashKey(value) ?? value.kind);
}

export function named(value: Value, label: string): Value {
  if (value.kind === "dict") value.label ??= label;
  else if (isSequence(value) && value.label === undefined) {
    value.label = label;
    const items = value.items.get();
    if (items.rest?.anonymous)
      value.items.restore({ ...items, rest: amended(items.rest, { label, anonymous: false }) });
  }
  return value.kind === "unknown" && value.anonymous ? amended(value, { label, anonymous: false }) : value;
}

function shortLabel(label: string): string {
  return label.length <= LONGEST_LABEL ? label : `…${label.slice(1 - LONGEST_LABEL)}`;
}

function shortIdentity(identity: string): string {
  if (identity.length <= LONGEST_IDENTITY) return identity;
  let [a, b] = [0x811c9dc5, 0];
  for (let i = 0; i < identity.length; i++) {
    a = Math.imul(a ^ identity.charCodeAt(i), 0x01000193);
    b = (Math.imul(b, 31) + a) | 0;
  }
  return `#${a}:${b}`;
}
