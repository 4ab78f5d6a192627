// Weighs the evidence, for the workspace and for each job.
import { isSymbolic, placeholder } from "../../base/symbolic.ts";
import { PLATFORMS } from "../../catalyst/platforms.ts";
import { nearestVersion } from "../../catalyst/versions.ts";
import type { Config } from "../../engine/config.ts";
import type { LoadedConfig } from "../config/load.ts";
import { resolveVersion } from "../config/spark-version.ts";
import type { LaunchSettings } from "../launchers/launch.ts";
import { commonest, type Evidence } from "./evidence.ts";
import { rankOf } from "./runtimes.ts";

/** The piece that stands for the majority on the platform, and the one on that platform's version, the newer on a tie. */
export function verdictOf(evidence: readonly Evidence[]): Evidence[] {
  const newestFirst = evidence.toSorted((a, b) => rankOf(b.spark ?? "") - rankOf(a.spark ?? ""));
  const onPlatform = commonest(newestFirst, ({ platform }) => platform);
  const own = newestFirst.filter(({ platform, spark }) => spark && platform && platform === onPlatform?.platform);
  const onVersion = commonest(own.length > 0 ? own : newestFirst, ({ spark }) => spark && nearestVersion(spark));
  return [
    ...(onVersion ? [{ ...onVersion, platform: undefined }] : []),
    ...(onPlatform ? [{ ...onPlatform, spark: undefined }] : []),
  ];
}

/** What the user has stated wins, and then the first verdict that says anything. */
export function chooseSpark(
  { config, isVersionStated }: LoadedConfig,
  verdicts: readonly (readonly Evidence[])[],
): Config["spark"] {
  const version = verdicts.flat().find(({ spark }) => spark);
  const found = !isVersionStated && version?.spark && resolveVersion({ value: version.spark, source: version.source });
  const sign = verdicts.flat().find(({ platform }) => platform);
  const platform =
    config.spark.platform ??
    (sign?.platform && { name: sign.platform, title: PLATFORMS[sign.platform].title, source: sign.source });
  return { ...(found || config.spark), ...(platform && { platform }) };
}

/** Later ones win. The unknown ones come first, so that they put no known one in doubt, and each is its own unknown. */
export function startingSettings(...layers: (LaunchSettings | ReadonlyMap<string, string>)[]): Map<string, string> {
  const all = layers.flatMap((layer) => [...layer]);
  return new Map(
    [...all.filter(([key]) => isSymbolic(key)), ...all.filter(([key]) => !isSymbolic(key))].map(([key, value]) =>
      isSymbolic(key)
        ? [placeholder("key", "any setting"), placeholder("setting", "launcher")]
        : [key, isSymbolic(value) ? placeholder(key, `launcher:${key}`) : value],
    ),
  );
}

/** Where Delta is the default, so it is for a declared table that names no format. One with buckets cannot be Delta. */
export function declaredTablesOn({ tables, spark, settings, defaultFormat }: Config): Config["tables"] {
  const key = "spark.sql.sources.default";
  const format = settings.get(key) ?? defaultFormat ?? PLATFORMS[spark.platform?.name ?? "spark"].settings?.[key];
  if (format !== "delta") return tables;
  return tables.map((table) =>
    table.kind === "table" && table.formatAssumed && !table.layout?.bucketing ? { ...table, format } : table,
  );
}
