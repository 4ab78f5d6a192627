import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { foldName, isSymbolic, searchable } from "../base/symbolic.ts";
import { type Call, keywords, positionalValues } from "./call.ts";
import { lookUpKey, updatedEntries } from "./container-methods.ts";
import { entriesOf, itemsOf, listOf, NO_ENTRIES, tupleOf } from "./containers.ts";
import { loadedLike } from "./loaded-text.ts";
import { attributeOf, itemOf } from "./members.ts";
import { concat, formatted, inserted, replaced, substring, textOf, unknownText } from "./strings.ts";
import { bool, type Entries, int, isSequence, NONE, spanInString, type Str, str, type Value } from "./values.ts";

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|-]/g, "\\$&");

export function stringMethod(self: Str, call: Call, context: RunContext): Value | undefined {
  const { name, span } = call;
  const [first, second] = positionalValues(call);
  const argument = first?.kind === "str" && !isSymbolic(first.value) ? first.value : undefined;
  switch (name) {
    case "format":
      return format(self, call, updatedEntries(NO_ENTRIES, { ...call, args: keywords(call) }, context), context);
    case "format_map":
      return format(self, call, entriesOf(first ?? NONE, span, context), context);
    case "join":
      return first && join(self, first, span, context);
    case "lower":
    case "casefold":
      return { ...self, span: undefined, value: foldName(self.value) };
    case "upper":
      return loadedLike(
        self,
        replaced(self, /[^\uFDD1]+/g, ([text]) => str(text.toUpperCase()), span, context),
        name,
      );
    case "strip":
    case "lstrip":
    case "rstrip":
      return first && argument === undefined ? undefined : strip(self, name, argument);
    case "replace":
      if (!argument || !second || call.args.length > 2) return undefined;
      return replaced(self, new RegExp(escaped(argument), "g"), () => textOf(second, span, context), span, context);
    case "removeprefix":
      return argument === undefined
        ? undefined
        : substring(self, self.value.startsWith(argument) ? argument.length : 0, self.value.length);
    case "removesuffix":
      return argument === undefined
        ? undefined
        : substring(self, 0, self.value.length - (self.value.endsWith(argument) ? argument.length : 0));
    default: {
      const result = isSymbolic(self.value) ? undefined : inspect(self.value, call, argument, context);
      return result && self.loaded ? loadedLike(self, result, `${name}(${argument})`) : result;
    }
  }
}

/** The methods whose result depends on every character. */
function inspect(text: string, call: Call, argument: string | undefined, context: RunContext): Value | undefined {
  const [first, second] = positionalValues(call);
  switch (call.name) {
    case "startswith":
    case "endswith": {
      const options = isSequence(first) ? first.items.get().values : [first];
      const known = options.flatMap((option) =>
        option?.kind === "str" && !isSymbolic(option.value) ? option.value : [],
      );
      const test = (part: string) => (call.name === "startswith" ? text.startsWith(part) : text.endsWith(part));
      return known.length === options.length && !second ? bool(known.some(test)) : undefined;
    }
    case "split":
    case "rsplit": {
      if (call.args.length === 0) return listOf((text.match(/\S+/g) ?? []).map(str), context);
      if (!argument || (call.args.length > 1 && second?.kind !== "int")) return undefined;
      const parts = text.split(argument);
      const joined = second?.kind === "int" && second.value >= 0 ? parts.length - second.value : 0;
      const at = call.name === "split" ? parts.length - joined : 0;
      return listOf(
        (joined > 1 ? parts.toSpliced(at, joined, parts.slice(at, at + joined).join(argument)) : parts).map(str),
        context,
      );
    }
    case "splitlines":
      return first ? undefined : listOf((text === "" ? [] : text.replace(/\n$/, "").split("\n")).map(str), context);
    case "partition":
    case "rpartition": {
      if (!argument) return undefined;
      const at = call.name === "partition" ? text.indexOf(argument) : text.lastIndexOf(argument);
      const whole = call.name === "partition" ? [text, "", ""] : ["", "", text];
      return tupleOf(
        (at < 0 ? whole : [text.slice(0, at), argument, text.slice(at + argument.length)]).map(str),
        context,
      );
    }
    case "count":
      return argument && !second ? int(text.split(argument).length - 1) : undefined;
    case "isdigit":
      return bool(/^\p{Nd}+$/u.test(text));
    case "isalpha":
      return bool(/^\p{L}+$/u.test(text));
    case "isalnum":
      return bool(/^[\p{L}\p{N}]+$/u.test(text));
    case "isupper":
      return bool(text === text.toUpperCase() && text !== text.toLowerCase());
    case "islower":
      return bool(text === text.toLowerCase() && text !== text.toUpperCase());
    case "title":
      return str(text.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase()));
    case "find":
      return argument === undefined || second ? undefined : int(text.indexOf(argument));
    case "zfill":
      return first?.kind === "int" && context.allows(first.value, call.span)
        ? str(text.replace(/^[-+]?/, (sign) => sign.padEnd(first.value - text.length + sign.length, "0")))
        : undefined;
    case "capitalize":
      return str(text.slice(0, 1).toUpperCase() + text.slice(1).toLowerCase());
    default:
      return undefined;
  }
}

function strip(self: Str, side: string, characters: string | undefined): Str {
  const text = searchable(self.value);
  const drops = (char = "") => (characters === undefined ? /\s/.test(char) : characters.includes(char));
  let [start, end] = [0, text.length];
  while (side !== "rstrip" && start < end && drops(text[start])) start++;
  while (side !== "lstrip" && start < end && drops(text[end - 1])) end--;
  return substring(self, start, end);
}

function join(separator: Str, iterable: Value, span: Span, context: RunContext): Str {
  const { values, rest } = itemsOf(iterable, span, context);
  const parts = (rest ? [...values, rest] : values).map((value) => inserted(textOf(value, span, context), span));
  return concat(
    parts.flatMap((part, i) => (i > 0 ? [separator, part] : [part])),
    span,
    context,
  );
}

function fieldText(
  template: Str,
  match: RegExpExecArray,
  value: Value | null | undefined,
  spec: string,
  span: Span,
  context: RunContext,
): Str {
  const at = spanInString(template, match.index, match.index + match[0].length);
  const text = value ? formatted(value, spec, span, context) : unknownText(match[1] || "…", at ?? span, context);
  return inserted(text, at);
}

function format(template: Str, call: Call, byName: Entries, context: RunContext): Str {
  const { span } = call;
  const values = call.morePositional ? [] : positionalValues(call);
  let next = 0;
  const field = (match: RegExpExecArray): Str => {
    const [whole, name, path = "", spec = ""] = match;
    if (name === undefined) return str(whole.charAt(0));
    let value = /^\d*$/.test(name) ? values[name === "" ? next++ : Number(name)] : lookUpKey(byName, str(name));
    for (const [, attribute, key = ""] of path.matchAll(/\.(\w+)|\[(\w+)\]/g)) {
      if (value && attribute) value = attributeOf(value, attribute, span, context);
      else if (value) value = itemOf(value, /^\d+$/.test(key) ? int(Number(key)) : str(key), span, context);
    }
    return fieldText(template, match, value, spec, span, context);
  };
  return replaced(template, /\{\{|\}\}|\{(\w*)((?:\.\w+|\[\w+\])*)([!:][^{}]*)?\}/g, field, span, context);
}

/** `template % values` */
export function percentFormat(template: Str, given: Value, span: Span, context: RunContext): Str {
  const values = given.kind === "tuple" ? given.items.get().values : [given];
  let next = 0;
  const field = (match: RegExpExecArray): Str => {
    const [, key, flags = "", type] = match;
    if (type === "%") return str("%");
    const value =
      key === undefined ? values[next++] : given.kind === "dict" ? lookUpKey(given.entries.get(), str(key)) : undefined;
    return fieldText(
      template,
      match,
      value,
      type === "r" ? "!r" : `:${flags}${type === "i" ? "d" : type}`,
      span,
      context,
    );
  };
  return replaced(template, /%(?:\((\w+)\))?([-+#\d.]*)([%a-z])/g, field, span, context);
}

/** `string.Template(template).substitute(...)` */
export function substitute(
  template: Str,
  lookUp: (name: string) => Value | null | undefined,
  span: Span,
  context: RunContext,
): Str {
  const field = (match: RegExpExecArray) =>
    fieldText(template, match, lookUp(match[1] ?? match[2] ?? ""), "", span, context);
  return replaced(template, /\$(?:(\w+)|\{(\w+)\})/g, field, span, context);
}
