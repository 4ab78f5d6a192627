import { nearestVersion } from "../../catalyst/versions.ts";
import type { Config } from "../../engine/config.ts";

export interface WantedVersion {
  readonly value: string;
  /** Where it came from, in words for the user. */
  readonly source: string;
}

/** Nothing if the text is no version. */
export function resolveVersion({ value, source }: WantedVersion): Config["spark"] | undefined {
  const version = nearestVersion(value);
  if (version === undefined) return undefined;
  if (`${value.trim()}.`.startsWith(`${version}.`)) return { version, source };
  return {
    version,
    source,
    stated: value.trim(),
    note: `Spark ${value} is not modelled; plans are made for ${version}, the nearest.`,
  };
}
