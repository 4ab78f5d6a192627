// The ways to configure a session: its builder, `SparkConf` and `spark.conf`.

import type { Cell } from "../base/journal.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic, placeholder } from "../base/symbolic.ts";
import { Settings } from "../catalyst/settings.ts";
import { defaultOf, DEFAULTS, type SettingName } from "../catalyst/versions.ts";
import { argument, type Call, siteOf, valueAt } from "../python/call.ts";
import { entriesOf } from "../python/containers.ts";
import { defaultText, parameterValue } from "../python/parameters.ts";
import { textOf } from "../python/strings.ts";
import { fresh } from "../python/unknowns.ts";
import { amended, NONE, optionText, PyObject, str, stringOf, unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import type { SettingMade } from "../session/facts.ts";
import { agreedSettings } from "../session/session-settings.ts";
import { OVERWRITE_MODE_KEY } from "../tables/writes/situation.ts";
import { textArgument } from "./arguments.ts";
import { answerOf } from "./existence.ts";
import { SparkSession } from "./session.ts";

function settingOf(key: Value, keyAt: Span, value: Value, valueAt: Span, call: Call, context: Context): SettingMade[] {
  const name = stringOf(key);
  if (name === undefined) return [];
  const text = optionText(value) ?? placeholder(name, fresh(name, valueAt, context).identity);
  const keySpan = (key.kind === "str" && key.span) || keyAt;
  return [
    {
      key: { value: name, span: keySpan },
      value: { value: text, span: valueAt },
      origin: call.origin,
      call: siteOf(call),
    },
  ];
}

/** The settings of `set(key, value)`, or of a call that takes a mapping or a list of pairs. */
function settingsIn(call: Call, context: Context): SettingMade[] {
  const [key, value] = [argument(call, 0, "key", "map", "pairs", "conf"), argument(call, 1, "value")];
  if (!key) return [];
  if (value) return settingOf(key.value, key.span, value.value, value.span, call, context);
  if (key.value.kind === "str") return [];
  const at = (item: Value) => ("span" in item && item.span) || key.span;
  const { pairs, open } = entriesOf(key.value, call.span, context);
  const others = fresh("key", key.span, context);
  return [...pairs.values(), ...(open ? [[others, others] as const] : [])].flatMap(([name, item]) =>
    settingOf(name, key.span, item, at(item), call, context),
  );
}

/** Settings that wait for a session to be made with them. */
abstract class PendingSettings extends PyObject {
  protected readonly pending: Cell<Settings>;

  constructor(context: Context) {
    super();
    this.pending = context.journal.cell(new Settings(context.settings.version), agreedSettings);
  }

  protected put(key: string, value: string, span: Span | undefined): this {
    this.pending.set(this.pending.get().with(key, value, span));
    return this;
  }

  protected record(call: Call, context: Context): this {
    for (const setting of settingsIn(call, context)) {
      context.facts.settings.push(setting);
      this.put(setting.key.value, setting.value.value, setting.value.span);
    }
    return this;
  }

  protected include(other: PendingSettings): this {
    for (const [key, { value, span }] of other.pending.get().entries) this.put(key, value, span);
    return this;
  }

  apply(context: Context): void {
    context.service(SparkSession).start(context);
    const { built, current } = context.sessions;
    for (const [key, { value, span }] of this.pending.get().entries)
      for (const settings of [built, current]) settings.set(settings.get().with(key, value, span));
  }

  override escape(span: Span): void {
    this.pending.set(this.pending.get().opened(span));
  }

  protected abstract blank(context: Context): PendingSettings;

  override mergeWith(other: PyObject, at: Span, context: Context): Value | undefined {
    if (!(other instanceof PendingSettings)) return undefined;
    const merged = this.blank(context);
    merged.pending.set(agreedSettings(this.pending.get(), other.pending.get(), at));
    return merged;
  }
}

export class SparkConf extends PendingSettings {
  protected override blank(context: Context): SparkConf {
    return new SparkConf(context);
  }

  override method(call: Call, context: Context): Value | undefined {
    if (call.name === "setMaster") return this.put("spark.master", textArgument(call, 0, "value") ?? "", call.span);
    const known = this.pending.get().entry(textArgument(call, 0, "key") ?? "");
    if (known && call.name === "get") return str(known.value);
    if (known && call.name === "setIfMissing") return this;
    if (["set", "setAll", "setIfMissing"].includes(call.name)) return this.record(call, context);
    return call.name.startsWith("set") ? this : undefined;
  }
}

export class Builder extends PendingSettings {
  protected override blank(context: Context): Builder {
    return new Builder(context);
  }

  override method(call: Call, context: Context): Value {
    switch (call.name) {
      case "config": {
        const conf = call.args.find(({ value }) => value instanceof SparkConf)?.value;
        return conf instanceof SparkConf ? this.include(conf) : this.record(call, context);
      }
      case "master":
        return this.put("spark.master", textArgument(call, 0, "master") ?? "", call.span);
      case "enableHiveSupport":
        return this.put("spark.sql.catalogImplementation", "hive", call.origin.span);
      case "getOrCreate":
      case "create":
        this.apply(context);
        return context.service(SparkSession);
      default:
        return this;
    }
  }
}

const UNSET_MODE = unknown(OVERWRITE_MODE_KEY, "the overwrite mode at the start", "plain");

/** Nothing in sight sets the overwrite mode, but the cluster may. Code that compares it knows it on each branch. */
function unsetMode(call: Call, context: Context): Value {
  const holds = (other: Value): Value | undefined => {
    const mode = stringOf(other)?.toLowerCase();
    if (mode !== "dynamic" && mode !== "static") return undefined;
    const assume = (truth: boolean): void => {
      if (truth === (mode === "dynamic"))
        context.settings = context.settings.with(OVERWRITE_MODE_KEY, "dynamic", call.span);
    };
    return answerOf({ known: undefined, assume }, call, context);
  };
  return amended(UNSET_MODE, { holds, isText: true });
}

/** `spark.conf` */
export class RuntimeConfig extends PyObject {
  override escape(span: Span, context: Context): void {
    context.settings = context.settings.opened(span);
  }

  override method(call: Call, context: Context): Value | undefined {
    const key = textArgument(call, 0, "key") ?? "";
    switch (call.name) {
      case "set":
      case "setConf":
        for (const setting of settingsIn(call, context)) context.configure(setting);
        if (textArgument(call, 1, "value") === stringOf(UNSET_MODE)) context.settings = context.settings.without(key);
        return NONE;
      case "unset":
        context.settings = isSymbolic(key) ? context.settings.opened(call.span, key) : context.settings.without(key);
        return NONE;
      case "get":
      case "getConf": {
        if (key === OVERWRITE_MODE_KEY && context.settings.proven(key) === undefined) return unsetMode(call, context);
        const name = key.replace(/^spark\.sql\./, "");
        const fallback =
          isSettingName(name) && !valueAt(call, 1, "default") ? defaultOf(name, context.settings.version) : undefined;
        const value = context.settings.proven(key) ?? fallback;
        if (value !== undefined || isSymbolic(key) || key.startsWith("spark."))
          return str(value ?? placeholder(key, `conf:${key}`));
        // A pipeline hands its parameters over as settings.
        const parameter = { kind: "variable", name: key, fallback: defaultText(valueAt(call, 1, "default")) } as const;
        return textOf(parameterValue(parameter, key, context), call.span, context);
      }
      default:
        return undefined;
    }
  }
}

function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(DEFAULTS, name);
}

/** The version that the job is planned for, so that a branch for another one is not taken. */
export function sparkVersion({ settings }: Context): Value {
  return str(`${settings.version}.0`);
}
