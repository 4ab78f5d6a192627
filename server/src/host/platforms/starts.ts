// Puts the evidence together: what the workspace starts with, and each job that differs.
import { groupBy, remember } from "../../base/collections.ts";
import type { Config, JobStart } from "../../engine/config.ts";
import type { LoadedConfig } from "../config/load.ts";
import { UNKNOWN } from "../launchers/data.ts";
import type { Launcher } from "../launchers/launcher.ts";
import { agreed, type Launched, type Placed } from "../launchers/jobs.ts";
import type { LaunchSettings } from "../launchers/launch.ts";
import { isWithin, parentOf } from "../paths.ts";
import type { ProjectFiles } from "../project-files.ts";
import { chooseSpark, startingSettings, verdictOf } from "./choose.ts";
import type { Evidence } from "./evidence.ts";
import { BUNDLE } from "./file-kinds.ts";
import type { Signs } from "./signs.ts";

export interface Findings {
  readonly signs: ReadonlyMap<string, Signs>;
  /** The sources that speak for the workspace, as tests do not. */
  readonly counted: readonly string[];
  readonly launched: Launched;
  /** What counts where no launcher or notebook says anything, the best first. */
  readonly lastResorts: readonly (readonly Evidence[])[];
  /** From the `spark-defaults.conf` files that were found. */
  readonly defaults: LaunchSettings;
}

export function startsOf(
  loaded: LoadedConfig,
  files: ProjectFiles,
  findings: Findings,
): Pick<Config, "spark" | "settings" | "jobs"> {
  const { signs, counted, launched, lastResorts, defaults } = findings;
  const evidenceOf = evidenceReader(files);
  const byProject = launchesByProject(files.root, findings);
  const verdicts = new Map(Array.from(byProject, ([folder, launches]) => [folder, verdictOf(evidenceOf(launches))]));
  const projects = [...verdicts.keys()].filter((folder) => folder !== undefined).sort();
  const own = new Map(
    Array.from(signs, ([file, { marks }]) => {
      const folder = projects.findLast((each) => isWithin(each, file));
      const around = folder === undefined ? [] : (verdicts.get(folder) ?? []);
      return [file, [evidenceOf(launched.jobs.get(file) ?? []), marks, around].filter(({ length }) => length > 0)];
    }),
  );

  // Notebooks speak for the other jobs unless those outnumber them. A project in a folder of its own does not.
  const others = counted.filter((file) => signs.get(file)?.startsSession && !own.get(file)?.length);
  const speaks = (file: string): boolean => others.length === 0 || !projects.some((folder) => isWithin(folder, file));
  const marked = counted.filter((file) => own.get(file)?.length && speaks(file));
  const local = marked.length >= others.length ? marked.flatMap((file) => own.get(file)?.flat() ?? []) : [];
  const shared = [verdicts.get(undefined) ?? [], local, ...lastResorts].map(verdictOf);

  const { settings } = loaded.config;
  const jobs = new Map<string, JobStart>();
  for (const [file, tiers] of own) {
    const [launches, doubts] = [launched.jobs.get(file), launched.doubts.get(file)];
    if (!launches && !doubts && tiers.length === 0) continue;
    const given = launches
      ? agreed(launches.map((launch) => launch.settings))
      : [...(doubts ?? [])].map((key) => [key, UNKNOWN] as const);
    // A vendor's cluster has defaults of its own.
    const base = launches?.some(({ platform }) => platform) ? [] : defaults;
    jobs.set(file, {
      spark: chooseSpark(loaded, [...tiers.map(verdictOf), ...shared]),
      settings: startingSettings(base, settings, given, loaded.statedSettings),
    });
  }
  return { spark: chooseSpark(loaded, shared), settings: startingSettings(defaults, settings), jobs };
}

/** By the subfolder that holds a launcher with its jobs, as a project of their own. The rest are the workspace's. */
function launchesByProject(root: string, { signs, counted, launched }: Findings): Map<string | undefined, Placed[]> {
  const jobsOf = new Map<Launcher, string[]>();
  for (const [file, launches] of launched.jobs)
    for (const { launcher } of launches) remember(jobsOf, launcher, () => []).push(file);
  const projectOf = (launcher: Launcher): string | undefined => {
    const [main] = launcher.files;
    const folder = parentOf(main);
    const inside = folder === root ? [] : counted.filter((file) => file !== main && isWithin(folder, file));
    const staysInside = (jobsOf.get(launcher) ?? []).every((file) => isWithin(folder, file));
    const isOwn = BUNDLE.test(main)
      ? inside.length > 0
      : staysInside && inside.some((file) => signs.get(file)?.startsSession);
    return isOwn ? folder : undefined;
  };
  const projects = new Map<Launcher, string | undefined>();
  return groupBy(
    launched.all.filter(({ launcher }) => !signs.get(launcher.files[0])?.session),
    ({ launcher }) => remember(projects, launcher, () => projectOf(launcher)),
  );
}

/** A release is credited to the file of its launcher that spells it. */
function evidenceReader(files: ProjectFiles): (launches: readonly Placed[]) => Evidence[] {
  const places = new Map<Launcher, Map<string, string>>();
  const placeOf = (launcher: Launcher, written: string): string =>
    remember(
      remember(places, launcher, () => new Map<string, string>()),
      written,
      () => files.shown(launcher.files.find((file) => files.text(file).includes(written)) ?? launcher.files[0]),
    );
  return (launches) =>
    launches.flatMap(({ platform, runtime, launcher }): Evidence[] => {
      if (runtime)
        return [{ platform, spark: runtime.spark, source: `${runtime.name} in ${placeOf(launcher, runtime.written)}` }];
      return platform ? [{ platform, source: placeOf(launcher, "") }] : [];
    });
}
