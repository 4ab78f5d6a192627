// Picks the Python files that launch jobs, and reads each again only when it or something that it imports has changed.
import { posix } from "node:path";
import { remember } from "../../base/collections.ts";
import { Settings } from "../../catalyst/settings.ts";
import { NEWEST_VERSION } from "../../catalyst/versions.ts";
import type { Host } from "../../engine/interpret.ts";
import { bind } from "../../syntax/python/binder.ts";
import { parseModule } from "../../syntax/python/module.ts";
import type { Source } from "../../syntax/source.ts";
import { startsSession } from "../platforms/marks.ts";
import type { ProjectFiles } from "../project-files.ts";
import { UNKNOWN } from "./data.ts";
import { type Launcher, launcherOf, withoutHelpers } from "./launcher.ts";

const LAUNCH_WORDS =
  /spark-submit|[sS]parkSubmit|Emr\w+Operator|ReleaseLabel|release_?[lL]abel|command-runner|GlueJobOperator|GlueVersion|glue_version|ScriptLocation|Databricks\w+Operator|new_cluster|LivyOperator|start_job_run|main_python_file_uri|Dataproc\w+Operator/;

/** Whether the file is worth interpreting as a launcher. */
export function mayLaunch(source: Source): boolean {
  if (source.cells || !LAUNCH_WORDS.test(source.text)) return false;
  return parseModule(source).lines.some((line) => LAUNCH_WORDS.test(line.text) && !line.isInert);
}

const ORCHESTRATOR = /\b(?:airflow|dagster|prefect|aws_cdk)\b/;
const imported = new WeakMap<Source, readonly string[]>();
const orchestrates = new WeakMap<Source, boolean>();

/** A notebook that another one runs. */
const RUN_NOTEBOOK = /(?:%run +|notebook\.run\(\s*)["']?(?:[^\s"']*\/)?([\w-]+)/g;

/** The dotted names that may be modules which a file imports or runs. `UNKNOWN` may be any. */
export function importsOf(source: Source | undefined): readonly string[] {
  if (!source) return [];
  return remember(imported, source, () => [
    ...[...bind(source).all()]
      .flatMap(({ imports }) => imports)
      .flatMap(({ module, member }) => (member ? [module, `${module}.${member}`] : module)),
    ...Array.from(source.text.matchAll(RUN_NOTEBOOK), ([, name = ""]) => name),
    ...(source.text.includes("import_module(") ? [UNKNOWN] : []),
  ]);
}

interface Read extends Launcher {
  readonly sources: ReadonlyMap<string, Source | undefined>;
}

export class PythonLaunchers {
  readonly #read = new Map<string, Read>();

  constructor(
    private readonly files: ProjectFiles,
    private readonly sourceRoots: readonly string[],
  ) {}

  /** Of `direct`, and of those of `all` that import one of them. */
  async of(
    direct: readonly string[],
    all: readonly string[],
    sourceOf: (file: string) => Source | undefined,
  ): Promise<Launcher[]> {
    if (direct.length === 0) return [];
    const { callsIn } = await import("./python.ts");
    const { launchesIn } = await import("./find.ts");
    const { root } = this.files;
    const names = new Set(direct.map((file) => posix.basename(file.replace("/__init__", ""), ".py")));
    const importers = all.filter((file) => {
      const source = sourceOf(file);
      const mayImport = source && remember(orchestrates, source, () => ORCHESTRATOR.test(source.text));
      return mayImport && importsOf(source).some((dotted) => names.has(dotted.slice(dotted.lastIndexOf(".") + 1)));
    });
    const launchers = [...new Set([...direct, ...importers])]
      .flatMap((file) => sourceOf(file) ?? [])
      .map((source) => {
        const known = this.#read.get(source.file);
        if (known && [...known.sources].every(([file, was]) => sourceOf(file) === was)) return known;
        const asked = new Map<string, Source | undefined>([[source.file, source]]);
        const texts = new Set<string>();
        const host: Host = {
          root,
          settings: new Settings(NEWEST_VERSION),
          source: (file) => asked.set(file, sourceOf(file)).get(file),
          text: (file) => (texts.add(file), this.files.text(file) || undefined),
          // Airflow puts this folder on the path.
          importRoots: () => [...this.sourceRoots, `${root}/plugins`],
          lookup: () => undefined,
        };
        // A job's own settings are no launcher's.
        const spelt = startsSession(source) ? "" : source.text;
        const { files, launches } = launcherOf(this.files, source.file, spelt, () => launchesIn(callsIn(source, host)));
        const others = [...[...asked.values()].flatMap((each) => each?.file ?? []).slice(1), ...texts];
        const read: Read = { files: [...files, ...others], launches, sources: asked };
        this.#read.set(source.file, read);
        return read;
      });
    return withoutHelpers(launchers);
  }
}
