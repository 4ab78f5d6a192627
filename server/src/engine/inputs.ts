import { remember, sameItems } from "../base/collections.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { PLATFORMS } from "../catalyst/platforms.ts";
import { type SettingEntry, Settings } from "../catalyst/settings.ts";
import { isTestFile } from "../python/test-files.ts";
import type { TableKey } from "../tables/catalog/catalog.ts";
import { pathAnchor, pathHolds, resolvePath } from "../tables/catalog/names.ts";
import { CREATES_OVER_FILES_KEY } from "../tables/writes/situation.ts";
import type { Location } from "./api.ts";
import type { Config, JobStart } from "./config.ts";
import { type Disk, EMPTY_DISK } from "./disk.ts";
import type { Document } from "./document.ts";
import { fingerprint } from "./fingerprint.ts";
import { folderOf, ModuleFolders } from "./module-folders.ts";
import { lineLocation } from "./problems.ts";

export interface StartingSettings {
  readonly settings: Settings;
  readonly fingerprint: string;
}

/** All that the results depend on, at one moment. Immutable. */
export class Inputs {
  readonly modules: ModuleFolders;
  readonly #tests: ReadonlySet<string>;
  readonly #starts: Map<JobStart, StartingSettings>;

  constructor(
    readonly config: Config,
    readonly documents: ReadonlyMap<string, Document>,
    readonly disk: Disk = EMPTY_DISK,
    /** The documents that are open in the editor but no part of the workspace. They see it, and it does not see them. */
    readonly excluded: ReadonlySet<string> = new Set(),
    previous?: Inputs,
  ) {
    const { root } = config;
    this.#starts = previous?.config === config ? previous.#starts : new Map<JobStart, StartingSettings>();
    const files = new Set([...documents.keys()].filter((file) => !excluded.has(file)));
    const known = previous && sameItems(previous.modules.files, files) ? previous : undefined;
    this.modules = known?.modules ?? new ModuleFolders(files);
    this.#tests = known ? known.#tests : new Set([...files].filter((file) => isTestFile(file, root)));
  }

  jobStart(file: string): JobStart {
    return this.config.jobs.get(file) ?? this.config;
  }

  startingSettings(file: string): StartingSettings {
    const start = this.jobStart(file);
    return remember(this.#starts, start, () => {
      const { version, stated, platform } = start.spark;
      const { defaultFormat, profile } = this.config;
      const all = [
        ...Object.entries(PLATFORMS[platform?.name ?? "spark"].settings ?? {}),
        // Until 3.2, Spark behaves as with this setting.
        ...(parseFloat(stated ?? version) < 3.2 ? [[CREATES_OVER_FILES_KEY, "true"] as const] : []),
        ...(defaultFormat ? [["spark.sql.sources.default", defaultFormat] as const] : []),
        ...start.settings,
      ];
      const entries = [
        ...Object.entries(profile?.settings ?? {}).map(
          ([key, value]) => [key, { value, span: undefined, run: profile?.run }] as const,
        ),
        ...all.map(([key, value]) => [key, { value, span: undefined }] as const),
      ];
      return {
        settings: new Settings(version, new Map<string, SettingEntry>(entries)),
        fingerprint: fingerprint(JSON.stringify([version, entries])),
      };
    });
  }

  withDocuments(changed: Iterable<Document>): Inputs {
    const documents = new Map(this.documents);
    for (const document of changed) documents.set(document.file, document);
    return new Inputs(this.config, documents, this.disk, this.excluded, this);
  }

  withConfig(config: Config): Inputs {
    return new Inputs(config, this.documents, this.disk, this.excluded, this);
  }

  /** Whether both have the same files, config and data. */
  differsOnlyInText({ config, disk, modules }: Inputs): boolean {
    return config === this.config && disk === this.disk && modules === this.modules;
  }

  locate(span: Span): Location {
    return this.documents.get(span.file)?.locate(span) ?? lineLocation(span.file);
  }

  isTest(file: string): boolean {
    return this.#tests.has(file);
  }

  /** Tests and excluded files define no table for the others, and make nothing true of production code. */
  isProduction(file: string): boolean {
    return !this.isTest(file) && !this.excluded.has(file);
  }

  /** Where in the workspace a path in `file` may lie. A job usually runs from the root or from its own folder. */
  dataPaths(key: TableKey, file: string): string[] {
    if (!key.startsWith("path:") || isSymbolic(key)) return [];
    const { root } = this.config;
    const written = key.slice("path:".length);
    const paths =
      pathAnchor(written) === "absolute" ? [written] : [root, folderOf(file)].map((base) => resolvePath(base, written));
    return [...new Set(paths)].filter((path) => path !== root && pathHolds(root, path));
  }
}
