// Works out from the files around the code where it runs, on which Spark, and with which settings.
import { posix } from "node:path";
import type { Config } from "../../engine/config.ts";
import { Document } from "../../engine/document.ts";
import { isTestFile } from "../../python/test-files.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import type { LoadedConfig } from "../config/load.ts";
import { resolveVersion } from "../config/spark-version.ts";
import { type Data, UNKNOWN } from "../launchers/data.ts";
import { defaultsIn, type Launcher, readLaunchers, SPARK_DEFAULTS } from "../launchers/files.ts";
import { agreed, type Launched, placeLaunches } from "../launchers/jobs.ts";
import type { LaunchSettings } from "../launchers/launch.ts";
import { importsOf, PythonLaunchers } from "../launchers/python-files.ts";
import { Scripts } from "../launchers/scripts.ts";
import { type KeysSet, unknownKeys } from "../launchers/unknown-keys.ts";
import { workflowsIn } from "../listing.ts";
import { parentOf } from "../paths.ts";
import type { ProjectFiles } from "../project-files.ts";
import { declaredTablesOn } from "./choose.ts";
import { otherSql } from "./dialects.ts";
import type { Evidence } from "./evidence.ts";
import { imagesIn } from "./images.ts";
import { type Mention, mentionsInCode, mentionsInProse, README } from "./mentions.ts";
import { pinsIn } from "./pins.ts";
import { type Signs, signsOf } from "./signs.ts";
import { startsOf } from "./starts.ts";

export interface SourceFile {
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
  #around: { launchers: Launcher[]; stated: Evidence[][] } | undefined;
  #mentioned: [inCode: Mention[], inProse: Mention[]] | undefined;
  /** The imports that the last conclusion rests on, by file. */
  readonly #imports = new Map<string, string>();
  #last: { premises: string; config: Config } | undefined;

  constructor(
    private readonly loaded: LoadedConfig,
    readonly files: ProjectFiles,
  ) {
    this.#python = new PythonLaunchers(files, loaded.config.sourceRoots);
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
    const { launchers, stated } = (this.#around ??= {
      launchers: await readLaunchers(files),
      stated: [
        ...pinsIn(files, [...files.names, ...counted]).map((pin) => [pin]),
        loaded.pulledFrom ? [loaded.pulledFrom] : [],
        imagesIn(files),
      ],
    });
    const withSession = [...signs].flatMap(([file, { session }]) => (session ? file : []));
    const scripts = new Scripts([...new Set([...counted, ...withSession])], files.root);
    this.#imports.clear();
    const importsIn = (file: string): readonly string[] => {
      const names = importsOf(sources.get(file)?.document.source);
      this.#imports.set(file, names.join());
      return names;
    };
    const launched = placeLaunches(
      [...launchers, ...inSources],
      scripts,
      (...named) => this.#properties(...named),
      importsIn,
    );
    const lastResorts = this.#lastResorts(stated, signs, counted, launched);
    const defaultsFiles = loaded.defaultsFile
      ? [loaded.defaultsFile]
      : files.names.filter((file) => SPARK_DEFAULTS.test(file));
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

  /** A pin is often only for tests, so a release of the project's own platform comes first, even if it is only mentioned. */
  #lastResorts(
    stated: Evidence[][],
    signs: ReadonlyMap<string, Signs>,
    counted: readonly string[],
    { all }: Launched,
  ): Evidence[][] {
    const vendors = new Set(
      [...all, ...counted.flatMap((file) => signs.get(file)?.marks ?? [])].flatMap(({ platform }) => platform ?? []),
    );
    const isPinned = stated.flat().some(({ spark }) => spark);
    if (all.some(({ runtime }) => runtime) || (isPinned && vendors.size === 0)) return stated;
    const mentions = this.#mentions(signs, counted);
    const releases = mentions.map((tier) => tier.filter(({ vendor }) => vendor && vendors.has(vendor)));
    return [...releases, ...stated, ...mentions];
  }

  #mentions(signs: ReadonlyMap<string, Signs>, counted: readonly string[]): Mention[][] {
    const { files } = this;
    const isProse = (file: string): boolean => README.test(file.slice(files.root.length));
    const others = files.names.filter((file) => !isProse(file) && !file.endsWith(".json"));
    this.#mentioned ??= [
      [...others, ...workflowsIn(files.root)].flatMap((file) => mentionsInCode(files.glance(file), files.shown(file))),
      files.names.filter(isProse).flatMap((file) => mentionsInProse(files.text(file), files.shown(file))),
    ];
    const [inCode, inProse] = this.#mentioned;
    return [[...counted.flatMap((file) => signs.get(file)?.mentions ?? []), ...inCode], inProse];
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

  #properties(path: string, launcher: string): LaunchSettings | undefined {
    const { files } = this;
    const tail = path.split(UNKNOWN).at(-1)?.replace(/^\//, "") ?? "";
    const text = [parentOf(launcher), files.root].map((base) => files.text(posix.resolve(base, tail))).find(Boolean);
    return text === undefined ? undefined : defaultsIn(text);
  }
}
