// Puts launches to the files that they launch.
import { groupBy, remember } from "../../base/collections.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import { UNKNOWN } from "./data.ts";
import type { Launcher } from "./launcher.ts";
import type { Launch, LaunchSettings } from "./launch.ts";
import type { Scripts } from "./scripts.ts";

export interface Placed extends Launch {
  readonly launcher: Launcher;
}

export interface Launched {
  /** By file, the launches that are sure to be of it. */
  readonly jobs: ReadonlyMap<string, readonly Placed[]>;
  /** By file, the keys of launches and clusters that may be its own. They count where it has no launch. */
  readonly doubts: ReadonlyMap<string, ReadonlySet<string>>;
  readonly all: readonly Placed[];
}

/** What several launches of one job leave it with. A key that they differ on is unknown. */
export function agreed(all: readonly LaunchSettings[]): LaunchSettings {
  const maps = all.map((settings) => new Map(settings));
  const keys = new Set(maps.flatMap((map) => [...map.keys()]));
  return [...keys].map((key) => {
    const [value = UNKNOWN, ...others] = maps.map((map) => map.get(key));
    return [key, others.every((other) => other?.toLowerCase() === value.toLowerCase()) ? value : UNKNOWN];
  });
}

function knownKeys({ settings }: Launch): string[] {
  return settings.flatMap(([key, value]) => (isSymbolic(key) || isSymbolic(value) ? [] : key));
}

export function placeLaunches(
  launchers: readonly Launcher[],
  scripts: Scripts,
  importsOf: (file: string) => readonly string[],
): Launched {
  const placed = launchers.flatMap((launcher) => launcher.launches.map((launch): Placed => ({ ...launch, launcher })));
  const clusters = groupBy(
    placed.filter(({ script, isMention }) => script === undefined && !isMention),
    ({ platform }) => platform,
  );
  const joined = new Set<Placed>();
  const withCluster = (launch: Placed): Placed => {
    const candidates = (launch.joinsCluster && clusters.get(launch.platform)) || [];
    const near = candidates.filter(({ launcher }) => launcher === launch.launcher);
    const chosen = near.length > 0 ? near : candidates;
    for (const cluster of chosen) joined.add(cluster);
    const settings = [...agreed(chosen.map((cluster) => cluster.settings)), ...launch.settings];
    return { ...launch, settings, runtime: launch.runtime ?? near[0]?.runtime };
  };

  const jobs = new Map<string, Placed[]>();
  const doubts = new Map<string, Set<string>>();
  const doubt = (files: Iterable<string>, keys: readonly string[]): void => {
    for (const file of files) for (const key of keys) remember(doubts, file, () => new Set()).add(key);
  };
  const all = placed.map((launch) => (launch.script === undefined ? launch : withCluster(launch)));
  // A cluster that is known to run some jobs is not taken to run the others.
  const hasSteps = ({ launcher, platform }: Placed): boolean =>
    launcher.launches.some((other) => other.script !== undefined && other.platform === platform);
  for (const launch of all) {
    if (launch.isMention || (launch.script === undefined && (joined.has(launch) || hasSteps(launch)))) continue;
    const { files, isCertain } = scripts.find(launch.script ?? UNKNOWN, launch.launcher.files[0]);
    if (isCertain && !launch.isGuess) for (const file of files) remember(jobs, file, () => []).push(launch);
    else doubt(files, knownKeys(launch));
  }
  const ofAnyFile = new Set<string>();
  // A module is also checked by itself, where what its callers are launched with is out of sight.
  for (const [job, launches] of jobs) {
    const keys = launches.flatMap(knownKeys);
    const reached = new Set(keys.length > 0 ? [job] : []);
    for (const file of reached)
      for (const module of importsOf(file)) {
        if (module === UNKNOWN) for (const key of keys) ofAnyFile.add(key);
        else for (const found of scripts.modules(module)) reached.add(found);
      }
    doubt(reached, keys);
  }
  if (ofAnyFile.size > 0) doubt(scripts.files, [...ofAnyFile]);
  return { jobs, doubts, all };
}
