// Picks the files that launch jobs, by their names and a glance at their text, and reads each in its own language.
import { posix } from "node:path";
import { groupBy, remember } from "../../base/collections.ts";
import { parentOf } from "../paths.ts";
import { anyOf } from "../patterns.ts";
import {
  BUNDLE,
  FABRIC_ENVIRONMENT,
  inStacks,
  JSON_FILE,
  MAKEFILE,
  OOZIE,
  OTHER_SCRIPT,
  SESSION_YAML,
  SHELL_SCRIPT,
  TERRAFORM,
  YAML,
} from "../platforms/file-kinds.ts";
import { fabricRuntime } from "../platforms/runtimes.ts";
import type { ProjectFiles } from "../project-files.ts";
import { at, type Data, itemsOf, textAt } from "./data.ts";
import type { Body } from "./hcl.ts";
import { type Launch, settingsOf } from "./launch.ts";
import { guessedLaunches, type Launcher, launcherOf, withoutComments, withoutHelpers } from "./launcher.ts";
import type { ReadFile } from "./shell.ts";

/** Words that every launcher has one of. A file with none is not parsed. */
const LAUNCH_WORDS = anyOf(
  "im",
  /spark[23]?-submit|spark-sql\s|sparkSubmit|spark-defaults|PYSPARK_SUBMIT_ARGS|^libraries:/,
  /emr-(?:spark-)?\d+\.\d|release.?label|command-runner|aws\s+emr|glue.?version|script.?location/,
  /\d\.x-\w*-?\w*-?scala|(?:notebook|python|python.?wheel).?task/,
  /bigDataPool|nodeSizeFamily|"configs":\s*\{\s*"spark\./,
  /mainApplicationFile|SparkApplication|main.?python.?file.?uri|dataproc|\/batches\b|<spark-opts>/,
);
/** A folder with more JSON files than this holds data. */
const MOST_JSON_FILES = 200;

export async function readLaunchers(files: ProjectFiles): Promise<Launcher[]> {
  const launching = (names: readonly string[]): string[] =>
    names.filter((file) => LAUNCH_WORDS.test(files.glance(file)));
  const json = [...groupBy(files.named(JSON_FILE), parentOf).values()].filter(
    ({ length }) => length <= MOST_JSON_FILES,
  );
  const scripts = [SHELL_SCRIPT, MAKEFILE, OTHER_SCRIPT].flatMap((kind) => files.named(kind));
  return withoutHelpers([
    ...(await fromYaml(files, files.named(BUNDLE), launching(files.named(YAML)), files.named(FABRIC_ENVIRONMENT))),
    ...(await fromJson(files, launching(json.flat()))),
    ...(await fromScripts(files, [...new Set(scripts)], launching(scripts))),
    ...(await fromTerraform(files, files.named(TERRAFORM))),
    ...launching([...files.named(OOZIE), ...inStacks(files)]).map((file) => fromFile(files, file, () => [])),
    ...files
      .named(SESSION_YAML)
      .map((file): Launcher => ({ files: [file], launches: guessedLaunches(files.glance(file)) }))
      .filter(({ launches }) => launches.length > 0),
  ]);
}

function fromFile(files: ProjectFiles, file: string, launches: (read: ReadFile) => Launch[]): Launcher {
  const code = withoutComments(files.text(file));
  return launcherOf(files, file, LAUNCH_WORDS.test(code) ? code : "", launches);
}

async function fromYaml(files: ProjectFiles, bundles: string[], others: string[], environments: string[]) {
  if (bundles.length + others.length + environments.length === 0) return [];
  const { readYaml } = await import("./yaml.ts");
  const { deployedResources, includedFiles } = await import("./bundle.ts");
  const { withParameters } = await import("./cloudformation.ts");
  const { launchesIn } = await import("./find.ts");
  const read = (file: string): Data[] => files.attempt(file, () => readYaml(file, files.text(file))) ?? [];
  const ofBundles = bundles.map((root): Launcher => {
    const [own] = read(root);
    const included = includedFiles(root, own, files.names).filter((file) => YAML.test(file));
    const parts = new Map([[root, own], ...included.map((file) => [file, read(file)[0]] as const)]);
    const broken = [...parts].flatMap(([file, data]) => (data === undefined ? file : []));
    const launches = files.attempt(root, () => deployedResources(parts).flatMap(launchesIn)) ?? [];
    return {
      files: [root, ...included],
      launches: [
        { platform: "databricks", settings: [], isMention: true },
        ...launches,
        ...broken.flatMap((file) => guessedLaunches(files.text(file))),
      ],
    };
  });
  const taken = new Set(ofBundles.flatMap((bundle) => bundle.files));
  return [
    ...ofBundles,
    ...others
      .filter((file) => !taken.has(file))
      .map((file) => fromFile(files, file, () => launchesIn(read(file).map(withParameters)))),
    ...environments.map((file): Launcher => {
      const data = read(file);
      const runtime = fabricRuntime(textAt(data, "runtimeversion"));
      return {
        files: [file],
        launches: [{ platform: "fabric", runtime, settings: itemsOf(at(data, "sparkconf")).flatMap(settingsOf) }],
      };
    }),
  ];
}

async function fromJson(files: ProjectFiles, names: string[]): Promise<Launcher[]> {
  if (names.length === 0) return [];
  const { readJson } = await import("./json.ts");
  const { withParameters } = await import("./cloudformation.ts");
  const { launchesIn } = await import("./find.ts");
  return names.map((file) => fromFile(files, file, () => launchesIn(withParameters(readJson(file, files.text(file))))));
}

/** `direct` launch by themselves, and others of `all` through one of those. */
async function fromScripts(files: ProjectFiles, all: string[], direct: string[]): Promise<Launcher[]> {
  if (direct.length === 0) return [];
  const { launchesInScript } = await import("./find.ts");
  const { commandLinesOf, recipesOf } = await import("./other-scripts.ts");
  const names = direct.map((file) => posix.basename(file));
  const usesOne = (text: string): boolean => names.some((name) => text.includes(name));
  const inShell = (file: string, text: string): string =>
    MAKEFILE.test(file) ? recipesOf(text) : OTHER_SCRIPT.test(file) ? commandLinesOf(text) : text;
  return all
    .filter((file) => direct.includes(file) || usesOne(files.glance(file)))
    .map((file) => fromFile(files, file, (read) => launchesInScript(inShell(file, files.text(file)), read)));
}

async function fromTerraform(files: ProjectFiles, names: string[]): Promise<Launcher[]> {
  const isForSpark = (file: string): boolean => SPARK_RESOURCE.test(files.text(file));
  const main = names.find(isForSpark);
  if (main === undefined) return [];
  const { withHclParser } = await import("./hcl.ts");
  const { terraformResources } = await import("./terraform.ts");
  const { launchesIn } = await import("./find.ts");
  return withHclParser((parse) => {
    const bodies = new Map<string, Body>();
    const body = (file: string): Body =>
      remember(
        bodies,
        file,
        () => files.attempt(file, () => parse(file, files.text(file))) ?? { attributes: new Map(), blocks: [] },
      );
    const text = (file: string): string => files.text(file);
    const launcher = fromFile(files, main, (read) =>
      launchesIn(terraformResources({ names, text, read, body, isForSpark })),
    );
    return [{ ...launcher, files: [...launcher.files, ...bodies.keys()] }];
  });
}

/** The resources that run Spark, and the modules from a registry that wrap them. */
const SPARK_RESOURCE =
  /"(?:aws_glue_job|aws_emr_cluster|databricks_(?:job|cluster|pipeline)|google_dataproc_\w+)"|(?:release_label|glue_version)\s*=|spark-submit/;
