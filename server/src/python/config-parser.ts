// `configparser`
import type { Cell } from "../base/journal.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { type Body, builtinNamed } from "./builtins.ts";
import { type Call, callWith, implicitCall, valueAt } from "./call.ts";
import { parsedValue, pickedByDefault } from "./config-files.ts";
import { lookUpKey } from "./container-methods.ts";
import { entriesOf, itemsOf, listOf, tupleOf } from "./containers.ts";
import { contentOf, readFile } from "./open-files.ts";
import { constantText } from "./parameters.ts";
import { Runtime } from "./runtime.ts";
import { replaced, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { bool, Builtin, type Dict, type Entries, isSequence, NONE, PyObject, str, type Value } from "./values.ts";

/** As in `configparser`. */
const DEEPEST_INTERPOLATION = 10;

interface State {
  /** In the order in which they were read. Absent once something is in it that we do not know. */
  readonly files: readonly Dict[] | undefined;
  readonly keepsCase?: boolean;
}

class ConfigParser extends PyObject {
  readonly #state: Cell<State>;

  constructor(
    /** Its groups are the section, if any, and the key. */
    private readonly reference: RegExp | undefined,
    context: RunContext,
  ) {
    super();
    this.#state = context.journal.cell<State>({ files: [] }, (a, b) =>
      a.files?.length === 0 ? b : b.files?.length === 0 ? a : { files: undefined },
    );
  }

  override setAttribute(name: string, value: Value | undefined): void {
    const keepsCase = name === "optionxform" && value instanceof Builtin && value.name === "str";
    this.#state.set(keepsCase ? { ...this.#state.get(), keepsCase } : { files: undefined });
  }

  override escape(): void {
    this.#state.set({ files: undefined });
  }

  override item(section: Value): Value {
    return new Section(this, section);
  }

  override method(call: Call, context: RunContext): Value | undefined {
    const { name, span } = call;
    const first = valueAt(call, 0, "section", "filenames", "f", "string") ?? NONE;
    if (name === "read") {
      const { values, rest } = isSequence(first) ? itemsOf(first, span, context) : { values: [first], rest: undefined };
      for (const path of rest ? [rest] : values)
        this.#add(readFile(textOf(path, span, context), span, context), span, context);
    } else if (/^read(?:_file|fp|_string)$/.test(name)) this.#add(contentOf(first), span, context);
    else if (/^(?:set|read_dict|remove_\w+|update|clear)$/.test(name)) this.escape();
    else if (name === "sections") {
      const names = this.#state.get().files?.flatMap((file) => itemsOf(file, span, context).values.map(constantText));
      return (
        names &&
        listOf(
          [...new Set(names)].flatMap((each) => (each && each !== "DEFAULT" ? str(each) : [])),
          context,
        )
      );
    } else return this.ask(first, call, 1, context);
    return fresh(`${name}()`, span, context, "foreign");
  }

  /** A method that reads one section. The key, if it takes one, is at `position`. */
  ask(section: Value, call: Call, position: number, context: RunContext): Value | undefined {
    const { name, span } = call;
    const options = this.#options(section, span, context);
    if (!options) return undefined;
    const valueOf = (key: string) =>
      this.value(section, str(key), span, context) ?? fresh(key, span, context, "plain", key);
    if (name === "items")
      return listOf(
        [...options.keys()].map((key) => tupleOf([str(key), valueOf(key)], context)),
        context,
      );
    if (name === "options" || name === "keys") return listOf([...options.keys()].map(str), context);
    const key = constantText(valueAt(call, position, "option"));
    if (key === undefined) return undefined;
    if (name === "has_option") return bool(options.has(this.#fold(key)));
    if (!name.startsWith("get")) return undefined;
    if (!options.has(this.#fold(key))) return valueAt(call, position === 0 ? 1 : -1, "fallback");
    const value = valueOf(key);
    if (name === "getboolean")
      return constantText(value) ? bool(/^(?:1|yes|true|on)$/i.test(constantText(value) ?? "")) : undefined;
    return name === "get" ? value : builtinNamed(name.slice("get".length))?.call(callWith(call, [value]), context);
  }

  value(section: Value, key: Value, span: Span, context: RunContext, depth = 0): Value | undefined {
    const value = this.#options(section, span, context)?.get(this.#fold(constantText(key) ?? ""));
    if (value?.kind !== "str" || !this.reference) return value;
    if (depth > DEEPEST_INTERPOLATION || !context.service(Runtime).hasBudget(span)) return undefined;
    const filled = ([whole, other, name]: RegExpExecArray) => {
      if (name === undefined) return str(whole.charAt(0));
      context.service(Runtime).steps++;
      const found = this.value(other ? str(other) : section, str(name), span, context, depth + 1);
      return textOf(found ?? fresh(name, span, context, "plain", name), span, context);
    };
    return replaced(value, this.reference, filled, span, context);
  }

  #add(content: ReturnType<typeof contentOf>, span: Span, context: RunContext): void {
    const state = this.#state.get();
    const file = content && parsedValue("INI", content, span, context);
    this.#state.set({ ...state, files: state.files && file?.kind === "dict" ? [...state.files, file] : undefined });
  }

  #fold(key: string): string {
    return this.#state.get().keepsCase ? key : key.toLowerCase();
  }

  #options(section: Value, span: Span, context: RunContext): Map<string, Value> | undefined {
    const partsOf = (name: Value) =>
      this.#state
        .get()
        .files?.flatMap((file) => lookUpKey(file.entries.get(), name) ?? pickedByDefault(file, name, context) ?? []) ??
      [];
    const own = partsOf(section);
    if (own.length === 0) return undefined;
    const pairs = [...partsOf(str("DEFAULT")), ...own].flatMap((part) => [
      ...entriesOf(part, span, context).pairs.values(),
    ]);
    return new Map(pairs.map(([key, value]) => [this.#fold(constantText(key) ?? ""), value]));
  }
}

/** `parser[name]` */
class Section extends PyObject {
  constructor(
    private readonly parser: ConfigParser,
    private readonly name: Value,
  ) {
    super();
  }

  override item(key: Value, span: Span, context: RunContext): Value | undefined {
    return this.parser.value(this.name, key, span, context);
  }

  override method(call: Call, context: RunContext): Value | undefined {
    return this.parser.ask(this.name, call, 0, context);
  }

  override mapping(span: Span, context: RunContext): Entries | undefined {
    const pairs = this.method({ ...implicitCall(context.origin(span), []), name: "items" }, context);
    return pairs && entriesOf(pairs, span, context);
  }
}

export const configParserLibrary = (): Record<string, Body> => ({
  "configparser.ConfigParser configparser.SafeConfigParser configparser.RawConfigParser": (call, context) => {
    const given = call.args.find(({ keyword }) => keyword === "interpolation")?.value;
    if (call.args.some(({ keyword }) => !/^(?:interpolation|allow_no_value|strict)$/.test(keyword ?? "")))
      return undefined;
    if (call.name.startsWith("Raw") || given?.kind === "none") return new ConfigParser(undefined, context);
    const isExtended = given?.kind === "unknown" && given.label.includes("Extended");
    if (given && !isExtended) return undefined;
    return new ConfigParser(isExtended ? /\$\$|\$\{(?:([^:{}]+):)?([^:{}]+)\}/g : /%%|%\(()([^()]+)\)s/g, context);
  },
});
