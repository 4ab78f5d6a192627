// Arguments that the code does not give and a plan prints. Time zones are left out, as the source does not tell them.
import type { Settings } from "../settings.ts";
import type { AggregateCall, Call } from "./expression.ts";

/** By function: all its parameters, with `_` for those that must be given. */
const DEFAULTS = new Map(
  Object.entries({
    approx_count_distinct: "_ 0.05 0 0",
    collect_list: "_ 0 0",
    collect_set: "_ 0 0",
    element_at: "_ _ None ANSI",
    first: "_ false",
    last: "_ false",
    ltrim: "_ None",
    percentile: "_ _ 1 0 0 false",
    percentile_approx: "_ _ 10000 0 0",
    regexp_replace: "_ _ _ 1",
    round: "_ 0",
    rtrim: "_ None",
    size: "_ LEGACY",
    sort_array: "_ true",
    split: "_ _ -1",
    trim: "_ None",
  }).map(([name, parameters]) => [name, parameters.split(" ")]),
);
const HASH_SEED = "42";

export function implicitArguments({ name }: Call | AggregateCall, given: number, settings: Settings): string[] {
  const ansi = settings.flag("ansi.enabled");
  if (name.startsWith("collect_") && settings.has("collectsIgnoreNulls")) return ["0", "0", "true"];
  if (name === "hash" || name === "xxhash64") return [HASH_SEED];
  const missing = DEFAULTS.get(name)?.slice(given) ?? [];
  return missing.map((value) => (value === "ANSI" ? String(ansi) : value === "LEGACY" ? String(!ansi) : value));
}
