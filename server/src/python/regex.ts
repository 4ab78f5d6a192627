// `re`, as code uses it to pick and tidy the names of columns, and to fill in the variables of a config file.

import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import { isSymbolic, searchable } from "../base/symbolic.ts";
import { type Body, plainResult } from "./builtins.ts";
import { type Call, callWith, positionalValues } from "./call.ts";
import { rewritten } from "./config-files.ts";
import { tupleOf } from "./containers.ts";
import { callBack } from "./escapes.ts";
import { Partial } from "./functions.ts";
import { loadedLike } from "./loaded-text.ts";
import { callValue } from "./members.ts";
import { contentOf } from "./open-files.ts";
import { concat, substring, textOf } from "./strings.ts";
import { Builtin, NONE, PyObject, type Str, str, type Value } from "./values.ts";

/** A repeated group, a back-reference, or something that JavaScript reads otherwise. */
const UNSUPPORTED = /\)[*+{]|\\[\dAZ]|\(\?[^:=!<]|\[\^?\]|\{,|[^ -~]/;

const known = (value: Value | undefined) =>
  value?.kind === "str" && value.value.length <= LIMITS.regexText && !isSymbolic(value.value) ? value.value : undefined;

function compiled(source: string | undefined, wrap: (source: string) => string): RegExp | undefined {
  if (source === undefined || UNSUPPORTED.test(source)) return undefined;
  if ((source.replace(/\\.|\[[^\]]*\]|\(\?/g, "").match(/[*+?{|]/g)?.length ?? 0) > LIMITS.regexRepeats)
    return undefined;
  try {
    return new RegExp(wrap(source), "g");
  } catch {
    return undefined;
  }
}

/** Whether a pattern matches the whole of a column's name, in either case. */
export function matchesName(source: string, name: string): boolean | undefined {
  const pattern = compiled(known(str(source)), (whole) => `^(?:${whole})$`);
  return pattern && known(str(name)) !== undefined ? new RegExp(pattern, "i").test(name) : undefined;
}

class Match extends PyObject {
  override mayBeNone = false;

  constructor(private readonly match: RegExpExecArray) {
    super();
  }

  override item(index: Value): Value | undefined {
    if (index.kind !== "int" || index.value < 0 || index.value >= this.match.length) return undefined;
    const text = this.match[index.value];
    return text === undefined ? NONE : str(text);
  }

  override method(call: Call, context: RunContext): Value | undefined {
    if (call.name === "groups" && call.args.length === 0)
      return tupleOf(
        this.match.slice(1).map((text: string | undefined) => (text === undefined ? NONE : str(text))),
        context,
      );
    return call.name === "group" ? this.item(positionalValues(call)[0] ?? { kind: "int", value: 0 }) : undefined;
  }
}

function matcher(wrap: (source: string) => string): Body {
  return (call) => {
    const [source, text] = positionalValues(call).map(known);
    const pattern = compiled(source, wrap);
    if (!pattern || text === undefined || call.args.length > 2 || /[^ -~]/.test(text)) return undefined;
    const match = pattern.exec(text);
    return match ? new Match(match) : NONE;
  };
}

/** `re.sub(r"\$\{(\w+)\}", function, text)`. The text may be long, so the pattern is tried only at each `$`. */
const fillVariables: Body = (call, context) => {
  const [source, fn, given] = positionalValues(call);
  const pattern = known(source)?.startsWith("\\$") ? compiled(known(source), (whole) => `^(?:${whole})`) : undefined;
  const content = contentOf(given);
  if (!pattern || !content || fn?.kind !== "object" || call.args.length > 3) return undefined;
  return rewritten(content, (text) => {
    const [plain, parts] = [searchable(text.value), [] as Str[]];
    let done = 0;
    for (let at = plain.indexOf("$"); at >= 0; at = plain.indexOf("$", Math.max(at + 1, done))) {
      pattern.lastIndex = 0;
      const match = pattern.exec(plain.slice(at, at + 2 * LIMITS.regexText));
      if (!match || match[0].includes("\uFDD1")) continue;
      const value = callValue(fn, callWith(call, [new Match(match)]), context);
      parts.push(substring(text, done, at), textOf(value, call.span, context));
      done = at + match[0].length;
    }
    return concat([...parts, substring(text, done, plain.length)], call.span, context);
  });
};

const substitute: Body = (call) => {
  const [source, replacement, text] = positionalValues(call).map(known);
  const pattern = compiled(source, (whole) => whole);
  if (!pattern || replacement === undefined || text === undefined || call.args.length > 3) return undefined;
  if (/\\\D/.test(replacement) || /[^ -~]/.test(text)) return undefined;
  const result = str(text.replace(pattern, replacement.replace(/\$/g, "$$$$").replace(/\\(\d)/g, "$$$1")));
  const given = positionalValues(call)[2];
  return given?.kind === "str" ? loadedLike(given, result, `sub(${source},${replacement})`) : result;
};

const FUNCTIONS = new Map<string, Body>([
  ["search", matcher((source) => source)],
  ["match", matcher((source) => `^(?:${source})`)],
  ["fullmatch", matcher((source) => `^(?:${source})$`)],
  ["sub", substitute],
]);

class CompiledPattern extends PyObject {
  constructor(private readonly source: Value) {
    super();
  }

  override attribute(name: string): Value | undefined {
    const body = FUNCTIONS.get(name);
    return body && new Partial(new Builtin(name, plain(body)), this.source);
  }
}

/** A result that we cannot compute is still no library's object. */
function plain(body: Body): Body {
  return (call: Call, context: RunContext) => {
    const filled = body === substitute ? fillVariables(call, context) : undefined;
    if (filled) return filled;
    callBack(call, context);
    return body(call, context) ?? plainResult(call, context);
  };
}

export const regexLibrary = (): Record<string, Body> => ({
  ...Object.fromEntries(Array.from(FUNCTIONS, ([name, body]) => [`re.${name}`, plain(body)])),
  "re.compile": plain(({ args }) => (args.length === 1 ? new CompiledPattern(args[0]!.value) : undefined)),
});
