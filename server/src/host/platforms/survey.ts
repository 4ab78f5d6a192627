// Works out from the files around the code where it runs, on which Spark, and with which settings.
import type { Config } from "../../engine/config.ts";
import { Document } from "../../engine/document.ts";
import { isTestFile } from "../../python/test-files.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import type { LoadedConfig } from "../config/load.ts";
import { resolveVersion } from "../config/spark-version.ts";
import { type Data } from "../launchers/data.ts";
import { readLaunchers } from "../launchers/files.ts";
import { defaultsIn, type Launcher } from "../launchers/launcher.ts";
import { agreed, type Launched, placeLaunches } from "../launchers/jobs.ts";
import { importsOf, PythonLaunchers } from "../launchers/python-files.ts";
import { Scripts } from "../launchers/scripts.ts";
import { type KeysSet, unknownKeys } from "../launchers/unknown-keys.ts";
import type { ProjectFiles } from "../project-files.ts";
import { declaredTablesOn } from "./choose.ts";
import { otherSql } from "./dialects.ts";
import { SPARK_DEFAULTS } from "./file-kinds.ts";
import { LastResorts } from "./last-resorts.ts";
import { type Signs, signsOf } from "./signs.ts";
import { startsOf } from "./starts.ts";

interface SourceFile {
  readonly document: Document;
  /** A notebook's, as it is on disk. */
  readonly metadata: Data;
  /** The user has asked for it by name. */
  readonly isNamed: boolean;
  /** It is open in the editor and no part of the workspace. */
  readonly isExcluded: boolean;
}

type Sources = ReadonlyMap<string, SourceFile>;

/** Lasts while the config and the files other than sources stay as they are. */
export class Survey {
  readonly #signs = new WeakMap<Document, { signs: Signs; json: string; metadata: Data }>();
  readonly #python: PythonLaunchers;
  readonly #lastResorts: LastResorts;
  #launchers: Launcher[] | undefined;
  /** The imports that the last conclusion rests on, by file. */
  readonly #imports = new Map<string, string>();
  #last: { premises: string; config: Config } | undefined;

  constructor(
    private readonly loaded: LoadedConfig,
    readonly files: ProjectFiles,
  ) {
    this.#python = new PythonLaunchers(files, loaded.config.sourceRoots);
    this.#lastResorts = new LastResorts(files, loaded.pulledFrom);
  }

  /** The config, with what it leaves open filled in. It is the same object after an edit that bears on none of that. */
  async configFor(sources: Sources): Promise<Config> {
    const signs = new Map<string, Signs>();
    const counted: string[] = [];
    const premises: string[] = [];
    for (const [file, { document, metadata, isNamed, isExcluded }] of sources) {
      let known = this.#signs.get(document);
      if (!known || known.metadata !== metadata) {
        const read = await signsOf(document, metadata, this.files.shown(file));
        this.#signs.set(document, (known = { signs: read, json: JSON.stringify(read), metadata }));
      }
      signs.set(file, known.signs);
      if (!isExcluded && !isTestFile(file, this.files.root)) counted.push(file);
      premises.push(`${file} ${isNamed} ${isExcluded} ${known.json}`);
    }
    const inSources = [
      ...(await this.#python.of(
        counted.filter((file) => signs.get(file)?.mayLaunch),
        counted,
        (file) => sources.get(file)?.document.source,
      )),
      ...[...signs].flatMap(([file, { session }]): Launcher[] =>
        session ? [{ files: [file], launches: [session] }] : [],
      ),
    ];
    // A finding's place in a launcher moves with any edit of it.
    const versions = inSources.flatMap(({ files }) => files.map((file) => sources.get(file)?.document.fingerprint));
    const all = [...premises, ...versions].join("\n");
    const hasMoved = [...this.#imports].some(
      ([file, was]) => importsOf(sources.get(file)?.document.source).join() !== was,
    );
    if (this.#last?.premises !== all || hasMoved)
      this.#last = { premises: all, config: await this.#conclude(sources, signs, counted, inSources) };
    return this.#last.config;
  }

  async #conclude(
    sources: Sources,
    signs: ReadonlyMap<string, Signs>,
    counted: string[],
    inSources: Launcher[],
  ): Promise<Config> {
    const { loaded, files } = this;
    const launchers = (this.#launchers ??= await readLaunchers(files));
    const withSession = [...signs].flatMap(([file, { session }]) => (session ? file : []));
    const scripts = new Scripts([...new Set([...counted, ...withSession])], files.root);
    this.#imports.clear();
    const importsIn = (file: string): readonly string[] => {
      const names = importsOf(sources.get(file)?.document.source);
      this.#imports.set(file, names.join());
      return names;
    };
    const launched = placeLaunches([...launchers, ...inSources], scripts, importsIn);
    const stated = this.#lastResorts.stated(counted);
    const own = counted.flatMap((file) => signs.get(file) ?? []);
    const platforms = [...launched.all, ...own.flatMap(({ marks }) => marks)].flatMap(({ platform }) => platform ?? []);
    const lastResorts = launched.all.some(({ runtime }) => runtime)
      ? stated
      : this.#lastResorts.withMentions(stated, own, platforms);
    const defaultsFiles = loaded.defaultsFile ? [loaded.defaultsFile] : files.named(SPARK_DEFAULTS);
    const allDefaults = defaultsFiles.map((file) => defaultsIn(files.text(file)));
    const starts = startsOf(loaded, files, { signs, counted, launched, lastResorts, defaults: agreed(allDefaults) });

    const { version } = starts.spark;
    const keysSet = [
      ...launched.all.map(({ settings, runtime, launcher }): KeysSet => {
        const own =
          runtime && !loaded.isVersionStated ? resolveVersion({ value: runtime.spark, source: "" }) : undefined;
        return { settings, version: own?.version ?? version, files: launcher.files };
      }),
      ...defaultsFiles.map((file, i): KeysSet => ({ settings: allDefaults[i] ?? [], version, files: [file] })),
    ];
    const open = (file: string): Document => sources.get(file)?.document ?? new Document(file, files.text(file));
    return {
      ...loaded.config,
      ...starts,
      tables: declaredTablesOn({ ...loaded.config, ...starts }),
      otherSql: this.#otherSql(sources, signs, launched, starts.spark),
      launcherFindings: unknownKeys(keysSet, loaded.config, open),
      warnings: files.problems,
    };
  }

  #otherSql(
    sources: Sources,
    signs: ReadonlyMap<string, Signs>,
    { jobs }: Launched,
    spark: Config["spark"],
  ): Config["otherSql"] {
    const sql = [...signs].filter(([file]) => isSqlFile(file));
    const dialects = new Map(sql.map(([file, { dialect }]) => [file, jobs.has(file) ? ("spark" as const) : dialect]));
    const isAllThereIs = sql.length === signs.size && sql.every(([, { dialect = "spark" }]) => dialect === "spark");
    const isPresumed = (file: string): boolean =>
      isAllThereIs || spark.platform?.name === "databricks" || sources.get(file)?.isNamed === true;
    return otherSql(dialects, this.files.root, isPresumed);
  }
}
