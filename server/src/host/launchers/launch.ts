import { isSymbolic } from "../../base/symbolic.ts";
import type { Platform } from "../../catalyst/platforms.ts";
import type { Runtime } from "../platforms/runtimes.ts";
import { CALLEE, type Data, type Fields, isFields, UNKNOWN, withoutTemplates } from "./data.ts";

/** In the order in which they are set. A value may be `UNKNOWN`, and so may a key, which stands for any others. */
export type LaunchSettings = readonly (readonly [key: string, value: string])[];

/** One start of a job or, with no script, a cluster that jobs may be sent to. */
export interface Launch {
  readonly platform?: Platform;
  readonly runtime?: Runtime;
  /** As the launcher spells it, which may be an uploaded copy. `folder/**` is every file in the folder. */
  readonly script?: string;
  readonly settings: LaunchSettings;
  /** Its settings come before the others. */
  readonly propertiesFile?: string;
  /** It runs on a cluster of its platform that is defined elsewhere. */
  readonly joinsCluster?: boolean;
  /** It tells only of the platform and the version. */
  readonly isMention?: boolean;
  /** The launcher was not understood, and only spells the script and the settings. */
  readonly isGuess?: boolean;
}

/** Some fields of a launcher, with the folded key that they stand under and the fields around them, innermost first. */
export interface Place {
  readonly fields: Fields;
  readonly key: string;
  readonly around: readonly Fields[];
}

export const ANY_SETTINGS: LaunchSettings = [[UNKNOWN, UNKNOWN]];

/** The keys whose values bear on a plan or a write. Any other may be a password, so only its name is kept. */
const MODELLED =
  /^spark\.(?:default\.parallelism|shuffle\.compress|driver\.maxResultSize|sql\.(?:extensions|warehouse\.dir|session\.timeZone|defaultCatalog|catalogImplementation|catalog\.\w+|storeAssignmentPolicy|iceberg\.distribution-mode|sources\.(?:default|partitionOverwriteMode)|(?:adaptive\.)?optimizer\.excludedRules|\w+\.compression\.codec))$/;
/** Spark's switches, counts and sizes are too many to list, so they are told by their namespace and their value. */
const TUNING =
  /^spark\.(?:sql|databricks|microsoft)\.(?!catalog\.)(?!.*(?:passw|secret|token|credential|\.key$|\.pin$))/i;
const SWITCH_OR_AMOUNT = /^(?:true|false|auto|-?\d+(?:\.\d+)? ?[kmgt]?b?)$/i;
/** No user, password or query in a URL. */
const PLAIN = /^(?:\w+:\/\/(?:[\w-]+@(?=[\w.-]+\.(?:windows\.net|microsoft\.com)))?|\w+:(?=\/))?[\w.,/+ -]*$/;

/** Every setting of a launcher passes through here, and no secret does. */
export function setting(name: string, given: Data): LaunchSettings {
  const key = withoutTemplates(name.trim());
  if (isSymbolic(key)) return ANY_SETTINGS;
  if (!/^[\w.-]+$/.test(key)) return [];
  const value = typeof given === "string" ? given.trim() : UNKNOWN;
  const isKept = MODELLED.test(key) ? PLAIN.test(value) : TUNING.test(key) && SWITCH_OR_AMOUNT.test(value);
  return [[key, isKept ? value : UNKNOWN]];
}

/** From a mapping of keys to values. What is written out is taken to win over what is not. */
export function settingsOf(data: Data): LaunchSettings {
  if (!isFields(data)) return typeof data === "string" && isSymbolic(withoutTemplates(data)) ? ANY_SETTINGS : [];
  // What a call gives is not seen.
  if (data.has(CALLEE)) return ANY_SETTINGS;
  return [...data].flatMap(([key, value]) => setting(key, value));
}

/** From `key=value`. */
export function assignedSetting(text: string): LaunchSettings {
  const equals = text.indexOf("=");
  return equals < 0 ? settingsOf(text) : setting(text.slice(0, equals), text.slice(equals + 1));
}
