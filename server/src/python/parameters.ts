// What a job is started with: environment variables, and the options of argparse and click.
import type { Cell } from "../base/journal.ts";
import { Outside } from "../base/outside.ts";
import { type Parameter, parameterOf, unknownVariable } from "../base/parameters.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import type { Body } from "./builtins.ts";
import { type Call, keywords, positionalValues, valueAt } from "./call.ts";
import { dictOf, NO_ENTRIES, tupleOf, withEntries } from "./containers.ts";
import { callBack, escape } from "./escapes.ts";
import { PyFunction } from "./functions.ts";
import { asData } from "./loaded-text.ts";
import { PyPath } from "./paths.ts";
import { dependent, fresh, labelOf, unknownResult } from "./unknowns.ts";
import {
  amended,
  Builtin,
  int,
  isSequence,
  NONE,
  PyObject,
  str,
  stringOf,
  TRUE,
  unknown,
  type Value,
} from "./values.ts";

/** What `[variables]` gives, or else an unknown value that knows its name and its default. */
export function parameterValue(parameter: Parameter, label: string, context: RunContext): Value {
  const outside = context.service(Outside);
  const given = outside.given(parameter.name);
  return given === undefined ? dependent(label, outside.identify(parameter), "foreign") : str(given);
}

/** A string that is fully known. */
export function constantText(value: Value | undefined): string | undefined {
  return value?.kind === "str" && !isSymbolic(value.value) ? value.value : undefined;
}

export function defaultText(value: Value | undefined): string | undefined {
  return stringOf(value instanceof PyPath ? value.text() : value);
}

/** Code gives a default of its own in `getenv(name) or "lake"`, or in a branch for when the value is missing. */
export function withOwnDefault(value: Value, other: Value, context: RunContext): Value | undefined {
  if (value.kind !== "unknown" || other.kind !== "str") return undefined;
  const isByPosition = /^sys\.argv\[\d+\]$/.test(value.identity);
  const parameter: Parameter | undefined = isByPosition
    ? { kind: "argument", name: value.identity }
    : parameterOf(value.identity);
  if (!parameter || !constantText(other) || (parameter.fallback ?? other.value) !== other.value) return undefined;
  // It is another value than the parameter alone, even where the default is not trusted.
  const identity = context.service(Outside).identify({ ...parameter, fallback: other.value });
  return parameterOf(identity)?.fallback ? dependent(value.label, identity, value.nature) : undefined;
}

function environmentValue(callee: string, call: Call, context: RunContext): Value {
  const key = valueAt(call, 0, "key");
  const name = constantText(key);
  if (!key || name === undefined) return unknownResult(unknown(callee, callee, "foreign"), call, context);
  const fallback = defaultText(valueAt(call, 1, "default"));
  const label = `${callee}(${call.args
    .map(({ value }) => labelOf(value))
    .slice(0, 1)
    .join()})`;
  return parameterValue({ kind: "environment", name, fallback }, label, context);
}

/** `os.environ` */
export class Environment extends PyObject {
  override item(key: Value, _: Span, context: RunContext): Value | undefined {
    const name = constantText(key);
    return name ? parameterValue({ kind: "environment", name }, `os.environ[${labelOf(key)}]`, context) : undefined;
  }

  /** `os.environ[key] = value` */
  assign(key: Value, value: Value | undefined, context: RunContext): void {
    const [name, { environment }] = [constantText(key) ?? "", context.service(Outside)];
    if (!value) environment.delete(name);
    // What has come from a config file may be a password.
    else environment.set(name, (value.kind === "str" ? asData(value) : defaultText(value)) ?? unknownVariable(name));
  }

  override method(call: Call, context: RunContext): Value {
    const [key = NONE, given] = positionalValues(call);
    if (call.name === "setdefault" && given && !context.service(Outside).environment.has(constantText(key) ?? ""))
      this.assign(key, given, context);
    return call.name === "get" || call.name === "setdefault"
      ? environmentValue(`os.environ.${call.name}`, call, context)
      : fresh(`os.environ.${call.name}()`, call.span, context, "foreign");
  }
}

/** `sys.argv`, which holds the option of each name under `[variables]`. */
export function commandLine(context: RunContext): Value {
  const holds = (item: Value) => {
    const name = /^--(.+)/.exec(constantText(item) ?? "")?.[1];
    return name && context.service(Outside).given(name) !== undefined ? TRUE : undefined;
  };
  return amended(unknown("sys.argv", "sys.argv", "foreign"), { holds });
}

interface Option {
  /** As on the command line, without its leading dashes. */
  readonly name: string;
  readonly fallback?: string | undefined;
  /** `other` is a switch, a list, or what a function makes of the text. */
  readonly type: "text" | "int" | "path" | "other";
}

/** The option that `add_argument` or `click.option` declares, and the attribute that gets its value. */
function optionOf(call: Call): [attribute: string, Option] | undefined {
  const names = positionalValues(call).flatMap((value) => constantText(value) ?? []);
  const name = (names.find((each) => each.startsWith("--")) ?? names[0])?.replace(/^-+/, "");
  if (!name) return undefined;
  const own = constantText(valueAt(call, -1, "dest")) ?? names.find((each) => !each.startsWith("-"));
  const given = valueAt(call, -1, "type");
  const converter =
    given instanceof Builtin ? given.name : given?.kind === "unknown" ? given.label : given ? "" : "str";
  const isOne =
    (constantText(valueAt(call, -1, "nargs")) ?? (valueAt(call, -1, "nargs") ? "" : "?")) === "?" &&
    !valueAt(call, -1, "action", "is_flag", "multiple", "count", "callback");
  const types = { text: /^str$|^click\.(?:Path|Choice|STRING)/, int: /^int$|^click\.INT/, path: /^pathlib\./ };
  const type = (["text", "int", "path"] as const).find((each) => isOne && types[each].test(converter)) ?? "other";
  return [(own ?? name).replaceAll("-", "_"), { name, type, fallback: defaultText(valueAt(call, -1, "default")) }];
}

function optionValue({ name, type, fallback }: Option, label: string, context: RunContext): Value {
  if (type === "other") return unknown(label, `option ${name} of ${context.file}`, "foreign");
  const value = parameterValue({ kind: "argument", name, fallback }, label, context);
  if (type === "path") return new PyPath(str(stringOf(value) ?? ""));
  return type === "int" && value.kind === "str" && /^-?\d+$/.test(value.value) ? int(Number(value.value)) : value;
}

/** `argparse.ArgumentParser`. It also stands for its groups and its subcommands. */
class ArgumentParser extends PyObject {
  readonly #options: Map<string, Option>;

  constructor(parents: readonly Value[]) {
    super();
    this.#options = new Map(
      parents.flatMap((parent) => (parent instanceof ArgumentParser ? [...parent.#options] : [])),
    );
  }

  override method(call: Call, context: RunContext): Value {
    callBack(call, context);
    if (call.name === "add_argument") this.#add(optionOf(call));
    else if (call.name.startsWith("add_")) return this;
    else if (call.name === "set_defaults") {
      for (const { keyword, value } of keywords(call)) {
        const option = this.#options.get(keyword);
        if (option) this.#options.set(keyword, { ...option, fallback: defaultText(value) });
      }
    } else if (/^parse_(?:known_)?args$/.test(call.name)) {
      const [given, filled] = [valueAt(call, 0, "args"), valueAt(call, 1, "namespace")];
      if (filled) escape(filled, call.span, context);
      const isSpelt = isSequence(given) && given.items.get().values.length > 0;
      const parsed = isSpelt ? fresh("args", call.span, context, "foreign") : new Arguments(this.#options, context);
      return call.name === "parse_args"
        ? parsed
        : tupleOf([parsed, fresh("rest", call.span, context, "foreign", "/")], context);
    }
    return fresh(`${call.name}()`, call.span, context, "foreign");
  }

  #add([attribute, option]: [string, Option] | [] = []): void {
    if (!attribute || !option) return;
    // Two subcommands may disagree.
    const agrees = (this.#options.get(attribute) ?? option).fallback === option.fallback;
    this.#options.set(attribute, agrees ? option : { ...option, fallback: undefined });
  }
}

/** `argparse.Namespace` */
export class Arguments extends PyObject {
  readonly #assigned: Cell<ReadonlyMap<string, Value | undefined>>;

  constructor(
    private readonly options: ReadonlyMap<string, Option>,
    context: RunContext,
  ) {
    super();
    this.#assigned = context.journal.cell<ReadonlyMap<string, Value | undefined>>(
      new Map(),
      (a, b) => new Map([...a, ...b].map(([name, value]) => [name, a.get(name) === b.get(name) ? value : undefined])),
    );
  }

  override attribute(name: string, span: Span, context: RunContext): Value {
    if (name === "__dict__") {
      const pairs = [...this.options.keys()].map((key) => [str(key), this.attribute(key, span, context)] as const);
      return dictOf(withEntries(NO_ENTRIES, pairs, true), context);
    }
    const [label, assigned] = [`args.${name}`, this.#assigned.get()];
    if (assigned.has(name)) return assigned.get(name) ?? fresh(label, span, context, "foreign");
    return optionValue(this.options.get(name) ?? { name, type: "other" }, label, context);
  }

  override setAttribute(name: string, value: Value | undefined): void {
    this.#assigned.set(new Map(this.#assigned.get()).set(name, value));
  }
}

/** `@click.option(...)` gives the function's parameter its value. */
const clickOption: Body = (call) =>
  new Builtin(call.name, (use, context) => {
    const [fn = NONE] = positionalValues(use);
    const [attribute = "", option] = optionOf(call) ?? [];
    if (!(fn instanceof PyFunction) || !option) return fn;
    const parameter = fn.parameters.find(({ name }) => name === attribute.toLowerCase());
    if (parameter && option.type !== "other")
      fn.defaults().set(parameter, optionValue(option, parameter.name, context));
    return fn;
  });

export const parameterLibrary = (): Record<string, Body> => ({
  "os.getenv": (call, context) => environmentValue("os.getenv", call, context),
  "argparse.ArgumentParser": (call) => {
    const parents = valueAt(call, -1, "parents");
    return new ArgumentParser(isSequence(parents) ? parents.items.get().values : []);
  },
  "click.option click.argument": clickOption,
});
