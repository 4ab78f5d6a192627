// Reads one file as a launcher, whatever its language.
import { posix } from "node:path";
import { isSymbolic } from "../../base/symbolic.ts";
import { parseSparkDefaults } from "../config/spark-defaults.ts";
import type { ProjectFiles } from "../project-files.ts";
import { UNKNOWN } from "./data.ts";
import { ANY_SETTINGS, type Launch, type LaunchSettings, setting } from "./launch.ts";
import type { ReadFile } from "./shell.ts";

export interface Launcher {
  /** The files that it is written in, the main one first. */
  readonly files: readonly [string, ...string[]];
  readonly launches: readonly Launch[];
}

export function defaultsIn(text: string): LaunchSettings {
  return parseSparkDefaults(text).flatMap(([key, value]) => setting(key, value));
}

/** `launches` may read the files that the launcher names. Where it finds no job, launches are guessed from `text`. */
export function launcherOf(
  files: ProjectFiles,
  main: string,
  text: string,
  launches: (read: ReadFile) => Launch[],
): Launcher {
  const others = new Set<string>();
  const read = (path: string): string | undefined => {
    const found = files.meant(path, main);
    return found && others.add(found) && files.text(found);
  };
  const understood = (files.attempt(main, () => launches(read)) ?? []).map((launch): Launch => {
    if (launch.propertiesFile === undefined) return launch;
    const properties = read(launch.propertiesFile);
    return { ...launch, settings: [...(properties ? defaultsIn(properties) : ANY_SETTINGS), ...launch.settings] };
  });
  const hasJob = understood.some(({ script }) => script !== undefined);
  const isGuessed = !hasJob || WRITES_DEFAULTS.test(text);
  const guessed = isGuessed ? guessedLaunches(text, understood) : [];
  const defaults = hasJob ? (guessed[0]?.settings ?? []).map(([key]) => [key, UNKNOWN] as const) : [];
  const withDefaults = (launch: Launch): Launch => ({ ...launch, settings: [...defaults, ...launch.settings] });
  return { files: [main, ...others], launches: [...understood.map(withDefaults), ...guessed] };
}

const WRITES_DEFAULTS = /(?:>|\btee\b).*spark-defaults\.conf/;

const SPELT_SETTING = /(?<![\w.-])(spark\.[\w.-]+)\\?["']?(?:\s*[=:]\s*| +)\\?["']?([\w.-]+)/g;

/** The settings that a text spells and no understood launch has, for the jobs that it names or else for any. */
export function guessedLaunches(text: string, understood: readonly Launch[] = []): Launch[] {
  const code = withoutComments(text);
  const known = new Set(understood.flatMap(({ settings }) => settings.map(([key]) => key)));
  const settings = [...code.matchAll(SPELT_SETTING)].flatMap(([, key = "", value]) =>
    known.has(key) ? [] : setting(key, value),
  );
  if (settings.length === 0) return [];
  const named = /notebook/i.test(code) ? null : code.match(/(?<![\w./-])[\w./-]+\.py\b/g);
  return Array.from(new Set(named ?? [UNKNOWN]), (script) => ({ script, settings, isGuess: true }));
}

/** Also without what a script only prints. */
export function withoutComments(text: string): string {
  return text.replace(/^[ \t]*(?:#|\/\/|echo (?!.*>)).*/gm, "");
}

/** A helper that launches whatever it is given has been read with its callers' arguments. */
export function withoutHelpers(launchers: readonly Launcher[]): Launcher[] {
  const helpers = new Set(
    launchers.flatMap(({ files, launches }) => (launches.length > 0 ? files.filter((file) => file !== files[0]) : [])),
  );
  return launchers.map(({ files, launches }) => ({
    files,
    launches: launches.filter(({ script = "" }) => !helpers.has(files[0]) || !isSymbolic(posix.basename(script))),
  }));
}
