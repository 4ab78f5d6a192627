import { existsSync } from "node:fs";
import { posix } from "node:path";
import { CONFIG_ENDINGS, DATA_ENDINGS } from "../base/file-endings.ts";
import type { Content, Problem, Progress } from "../engine/api.ts";
import { causeOf } from "../engine/problems.ts";
import { Baseline } from "../features/diff/known-findings.ts";
import { Workspace } from "../features/workspace.ts";
import { BASELINE_NAME } from "./config/baseline.ts";
import { CATALOG_NAME, loadConfig, type LoadedConfig, type Overrides, PROFILE_NAME } from "./config/load.ts";
import { WorkspaceDisk } from "./disk.ts";
import { type Data, dataOf } from "./launchers/data.ts";
import { hiddenSupport, isSkippedName, type Listing, listSources, rootPins } from "./listing.ts";
import { childOf, isWithin } from "./paths.ts";
import { isSupporting } from "./platforms/file-kinds.ts";
import { Survey } from "./platforms/survey.ts";
import { ProjectFiles } from "./project-files.ts";
import { type CacheOptions, ResultCache, userCacheFolder } from "./result-cache.ts";
import { CONFIG_NAME, PYPROJECT_NAME } from "./roots.ts";
import { readSource } from "./sources.ts";
import { FileError, MalformedFile } from "./text-files.ts";

export type { Overrides };

/** The files whose changes matter. */
export const WATCHED_GLOBS = [
  `**/*.{py,ipynb,sql,hql,ddl,${[...CONFIG_ENDINGS, ...DATA_ENDINGS].join()}}`,
  "**/*.{lock,in,jsonl,parquet,sh,bash,ksh,zsh,sbatch,slurm,mk,tf,tfvars,ts,tpl,tftpl,bat,cmd,ps1,hcl,bicep,md}",
  "**/{.gitignore,.env,Pipfile,Jenkinsfile,justfile,Makefile,makefile,GNUmakefile,*Dockerfile*}",
  "**/{bin,script,scripts}/*",
];

/** Keeps a `Workspace` in step with a folder on disk and with an editor's unsaved text. */
export class Project {
  /** The folders in it that are workspaces of their own. */
  nested: readonly string[] = [];
  #listed: ReadonlySet<string> | undefined;
  /** Files that are part of the workspace whether or not they are listed. */
  readonly #named = new Set<string>();
  /** The files that the user has named one by one. */
  readonly #namedAlone = new Set<string>();
  readonly #unsaved = new Map<string, Content>();
  /** Open files that were deleted or moved away. */
  readonly #gone = new Set<string>();
  #unlistable: readonly Problem[] = [];
  #cache: ResultCache | undefined;
  #supporting: readonly string[] = [];
  readonly #metadata = new Map<string, Data>();
  #survey: Survey | undefined;
  #isSurveyed = false;

  private constructor(
    readonly root: string,
    readonly workspace: Workspace,
    readonly disk: WorkspaceDisk,
    private loaded: LoadedConfig,
    private overrides: Overrides,
  ) {
    workspace.baseline = new Baseline(loaded.baseline);
  }

  /** Reads the config, and no source yet. */
  static async open(root: string, overrides: Overrides = {}): Promise<Project> {
    const loaded = await loadConfig(root, overrides);
    const disk = new WorkspaceDisk(root);
    return new Project(root, await Workspace.create(loaded.config, disk), disk, loaded, overrides);
  }

  /** The workspace at `root`, then every one inside it, with their files read. */
  static async openAll(root: string, overrides: Overrides): Promise<Project[]> {
    const outer = await Project.open(root, overrides);
    outer.loadFiles();
    await outer.survey();
    const inner = await Promise.all(outer.nested.map((folder) => Project.openAll(folder, overrides)));
    return [outer, ...inner.flat()];
  }

  loadFiles(): void {
    this.#list(() => true);
  }

  /** Works out the platform, the version and each job's settings. Call it after changes, before any question. */
  async survey(): Promise<void> {
    if (this.#isSurveyed) return;
    this.#isSurveyed = true;
    const { root, workspace } = this;
    this.#survey ??= new Survey(
      this.loaded,
      new ProjectFiles(root, [...new Set([...rootPins(root), ...this.#supporting, ...hiddenSupport(root)])], this.disk),
    );
    const sources = workspace.documents().map(({ document, isExcluded }) => {
      const { file } = document;
      return [
        file,
        { document, isExcluded, metadata: this.#metadata.get(file), isNamed: this.#namedAlone.has(file) },
      ] as const;
    });
    const config = await this.#survey.configFor(new Map(sources));
    if (config !== workspace.config) workspace.configure(config);
  }

  /** Starts from the results that an earlier process left. */
  useCache({ cache, cacheDir = userCacheFolder() }: CacheOptions): void {
    if (!cache) return;
    this.#cache = new ResultCache(cacheDir, `${this.root} ${this.workspace.sparkVersion().version}`);
    this.workspace.loadResults(this.#cache.read());
  }

  saveCache(): void {
    const results = this.#cache && this.workspace.saveResults();
    if (results) this.#cache?.write(results);
  }

  /** The sources and the workspaces at a path that the user has named. They count even if they are ignored. */
  include(path: string, isFolder: boolean): Pick<Listing, "files" | "nested"> {
    const inside = (paths: Iterable<string>): string[] => [...paths].filter((other) => isWithin(path, other));
    const listed = { files: isFolder ? inside(this.#listed ?? []) : [path], nested: inside(this.nested) };
    const isListed = listed.files.length + listed.nested.length > 0 || path === this.root;
    const { files, nested } = isListed ? listed : listSources(path);
    if (!isFolder) this.#namedAlone.add(path);
    for (const file of files.filter((name) => !isFolder || !this.#belongs(name))) {
      this.#named.add(file);
      this.#read(file);
    }
    return { files: files.filter((file) => !/\.json$/i.test(file) || this.workspace.files().includes(file)), nested };
  }

  /** Unsaved text wins over the disk until `close`. */
  edit(file: string, content: Content): void {
    const isOpening = !this.#unsaved.has(file);
    this.#unsaved.set(file, content);
    // It may be newer than the listing.
    if (isOpening && this.#isExcluded(file)) this.#list(() => false);
    this.#read(file);
  }

  close(file: string): void {
    this.#unsaved.delete(file);
    this.#gone.delete(file);
    this.#read(file);
  }

  /** The same for a config file or a template that a job may load. Without a text, the disk counts again. */
  editLoadable(file: string, text: string | undefined): void {
    if (text === undefined) this.disk.unsaved.delete(file);
    else this.disk.unsaved.set(file, text);
    this.workspace.changedOnDisk([file]);
    if (this.#survey?.files.hasRead(file)) this.#forgetSurvey();
  }

  /** Takes files or folders that were created, changed or deleted. */
  async changedOnDisk(paths: readonly string[]): Promise<void> {
    const isChanged = (file: string): boolean => paths.some((path) => isWithin(path, file));
    const configChanged = paths.some((path) => this.#isConfig(path));
    if (configChanged) await this.#reloadConfig();
    this.workspace.changedOnDisk(paths);
    const mayMatter = (path: string): boolean =>
      !posix
        .relative(this.root, path)
        .split("/")
        .some((name) => name !== ".gitignore" && isSkippedName(name));
    for (const file of this.#named) if (isChanged(file)) this.#read(file);
    if (this.#listed && (configChanged || paths.some(mayMatter))) this.#list(isChanged);
    const isAround = (path: string): boolean =>
      this.#survey?.files.hasRead(path) ||
      this.#survey?.files.names.includes(path) ||
      (mayMatter(path) && isSupporting(path.slice(this.root.length)));
    if (paths.some(isAround)) this.#forgetSurvey();
    await this.survey();
  }

  async setOverrides(overrides: Overrides): Promise<void> {
    this.overrides = overrides;
    await this.#reloadConfig();
    await this.survey();
  }

  index(onProgress?: (progress: Progress) => void): void {
    for (const _ of this.workspace.indexing()) onProgress?.(this.workspace.progress());
  }

  /** A file that is yet to be saved is not. */
  #isExcluded(file: string): boolean {
    return this.#listed !== undefined && !this.#belongs(file) && (this.#gone.has(file) || existsSync(file));
  }

  #belongs(file: string): boolean {
    return this.#named.has(file) || this.#listed?.has(file) === true;
  }

  #isConfig(path: string): boolean {
    const { catalogFile, defaultsFile, config } = this.loaded;
    const name = posix.basename(path);
    if (
      path === childOf(this.root, name) &&
      [CONFIG_NAME, PYPROJECT_NAME, CATALOG_NAME, PROFILE_NAME, BASELINE_NAME].includes(name)
    )
      return true;
    // The file that a broken config is waiting for may have come.
    if (config.problems.length > 0 && name.endsWith(".conf")) return true;
    return [catalogFile, defaultsFile].some((file) => file !== undefined && isWithin(path, file));
  }

  async #reloadConfig(): Promise<void> {
    this.loaded = await loadConfig(this.root, this.overrides);
    this.workspace.baseline = new Baseline(this.loaded.baseline);
    this.#forgetSurvey();
  }

  #forgetSurvey(): void {
    this.#survey = undefined;
    this.#isSurveyed = false;
  }

  #list(isChanged: (file: string) => boolean): void {
    const before = this.#listed ?? new Set();
    const { files, supporting, problems, nested } = listSources(this.root, this.loaded.exclude);
    this.nested = nested;
    if (supporting.join() !== this.#supporting.join()) this.#forgetSurvey();
    this.#supporting = supporting;
    const listed = (this.#listed = new Set(files));
    for (const file of this.#unsaved.keys()) if (before.has(file) && !listed.has(file)) this.#gone.add(file);
    for (const { location } of this.#unlistable) this.workspace.removeFile(location.file);
    for (const problem of (this.#unlistable = problems)) this.workspace.setUnusable(problem);
    for (const file of new Set([...before, ...listed, ...this.#unsaved.keys()])) {
      if (before.has(file) !== listed.has(file) || isChanged(file)) this.#read(file);
    }
  }

  #read(file: string): void {
    this.#isSurveyed = false;
    const unsaved = this.#unsaved.get(file);
    if (unsaved !== undefined) return this.workspace.setFile(file, unsaved, { isExcluded: this.#isExcluded(file) });
    try {
      const { content, metadata } = (this.#belongs(file) ? readSource(file) : undefined) ?? {};
      this.#metadata.set(file, dataOf(metadata));
      if (content === undefined) this.workspace.removeFile(file);
      else this.workspace.setFile(file, content);
    } catch (error) {
      const failure = error instanceof FileError ? error : new FileError("unreadable", file, causeOf(error));
      // A repository may well hold another database's scripts, or a notebook's LFS pointer.
      const isWarning = failure instanceof MalformedFile && !this.#namedAlone.has(file);
      this.workspace.setUnusable({ ...failure.problem, isWarning });
    }
  }
}
