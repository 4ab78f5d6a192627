import type { Span } from "../base/span.ts";
import { isSymbolic, type Count } from "../base/symbolic.ts";
import { BEHAVIOURS, defaultOf, isAtLeast, type Behaviour, type SettingName, type SparkVersion } from "./versions.ts";

export interface SettingEntry {
  /** May hold a placeholder. */
  readonly value: string;
  /** Where the code set it; nothing for one from a config file. */
  readonly span: Span | undefined;
}

const BYTE_UNITS = "bkmgtp";

/** A session's configuration at one moment. Immutable. */
export class Settings {
  readonly version: SparkVersion;
  readonly entries: ReadonlyMap<string, SettingEntry>;
  readonly #values = new Map<SettingName, string | undefined>();

  constructor(version: SparkVersion, entries: ReadonlyMap<string, SettingEntry> = new Map()) {
    this.version = version;
    this.entries = entries;
  }

  /** `key` is whole: `spark.sql.shuffle.partitions`. */
  with(key: string, value: string, span?: Span): Settings {
    return new Settings(this.version, new Map(this.entries).set(key, { value, span }));
  }

  without(key: string): Settings {
    const entries = new Map(this.entries);
    entries.delete(key);
    return new Settings(this.version, entries);
  }

  /** What the code or a config file set for a whole key. */
  entry(key: string): SettingEntry | undefined {
    return this.entries.get(key);
  }

  /** The value in force. One that the source does not give is taken for the default; see `isUnknown`. */
  text(name: SettingName): string | undefined {
    if (!this.#values.has(name)) {
      const fallback = defaultOf(name, this.version);
      const value = this.entry(`spark.sql.${name}`)?.value;
      const usable = fallback !== undefined && value !== undefined && !isSymbolic(value);
      this.#values.set(name, usable ? value.trim().toLowerCase() : fallback);
    }
    return this.#values.get(name);
  }

  isUnknown(name: SettingName): boolean {
    return isSymbolic(this.entry(`spark.sql.${name}`)?.value ?? "");
  }

  flag(name: SettingName): boolean {
    return this.text(name) === "true";
  }

  /** A number, or a size such as `10MB` in bytes. */
  number(name: SettingName): number {
    const parse = (text = ""): number | undefined => {
      const match = /^(-?\d+)\s*([kmgtp]?)b?$/.exec(text);
      return match === null ? undefined : Number(match[1]) * 1024 ** BYTE_UNITS.indexOf(match[2] || "b");
    };
    return parse(this.text(name)) ?? parse(defaultOf(name, this.version)) ?? 0;
  }

  has(behaviour: Behaviour): boolean {
    return isAtLeast(this.version, BEHAVIOURS[behaviour]);
  }

  /** The partition count of a shuffle that Spark adds by itself. */
  get shufflePartitions(): Count {
    const adaptive = this.flag("adaptive.enabled") && this.flag("adaptive.coalescePartitions.enabled");
    const initial = "adaptive.coalescePartitions.initialPartitionNum";
    const name = adaptive && this.entry(`spark.sql.${initial}`) ? initial : "shuffle.partitions";
    return this.isUnknown(name) ? (this.entry(`spark.sql.${name}`)?.value ?? 0) : this.number(name);
  }
}
