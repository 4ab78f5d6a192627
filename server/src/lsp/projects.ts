import { posix } from "node:path";
import { remember } from "../base/collections.ts";
import type { Content } from "../engine/api.ts";
import { isWithin } from "../host/paths.ts";
import type { Overrides } from "../host/project.ts";
import type { CacheOptions } from "../host/result-cache.ts";
import { findRoot, nestedRoot } from "../host/roots.ts";
import type { Documents } from "./documents.ts";
import { OpenProject } from "./open-project.ts";
import { UNSAVED_FOLDER } from "./uris.ts";

/**
 * One project for each workspace that `shufflelens check` would see from the editor's folders. A file outside them all
 * is analysed with only the open files beside it, so that looking into a library indexes nothing.
 */
export class Projects {
  private folders: readonly string[] = [];
  private overrides: Overrides = {};
  /** The innermost first. */
  private indexed: OpenProject[] = [];
  private readonly loose = new Map<string, OpenProject>();
  /** For each open file, the projects that have its unsaved text. */
  private readonly holders = new Map<string, readonly OpenProject[]>();

  constructor(
    private readonly documents: Documents,
    private readonly cache: CacheOptions,
    private readonly onFault: (error: unknown) => void,
  ) {}

  all(): OpenProject[] {
    return [...this.indexed, ...this.loose.values()];
  }

  /** The project that answers for a file: the innermost, if there are several. */
  ownerOf(file: string): OpenProject | undefined {
    return this.holders.get(file)?.[0] ?? this.indexed.find(({ root }) => isWithin(root, file));
  }

  /** A project's root may be above the folder that the user opened. */
  isInWorkspace(file: string): boolean {
    return this.folders.some((folder) => isWithin(folder, file));
  }

  setFolders(folders: readonly string[]): void {
    this.folders = folders;
    this.loose.clear();
    this.setRoots(folders.map(findRoot));
  }

  /** Adds the workspaces that lie inside the folders' own, and drops those that are gone. */
  async findNested(): Promise<void> {
    const { folders } = this;
    const wanted = new Set(folders.map(findRoot));
    for (const root of wanted) {
      const { nested } = await this.indexedAt(root).caughtUp();
      if (folders !== this.folders) return;
      for (const inner of nested) if (this.isInWorkspace(inner)) wanted.add(inner);
    }
    this.setRoots([...wanted]);
  }

  async saveCaches(): Promise<void> {
    for (const { project } of this.indexed) (await project).saveCache();
  }

  setOverrides(overrides: Overrides): void {
    if (overrides.sparkVersion?.value === this.overrides.sparkVersion?.value) return;
    this.overrides = overrides;
    for (const open of this.all()) open.defer((project) => project.setOverrides(overrides));
  }

  /** Takes an open file's content, or none when it was closed. */
  update(file: string, content: Content | undefined): void {
    if (content === undefined) return this.close(file);
    if (!this.holders.has(file)) this.holders.set(file, this.findHolders(file, this.indexed));
    for (const open of this.holders.get(file) ?? []) open.edit(file, content);
  }

  updateLoadable(file: string, text: string | undefined): void {
    for (const open of this.indexed)
      if (isWithin(open.root, file)) open.defer((project) => project.editLoadable(file, text));
  }

  changedOnDisk(paths: readonly string[]): void {
    for (const open of this.indexed) {
      for (const path of paths) if (isWithin(open.root, path)) open.changedOnDisk(path);
    }
  }

  /** A workspace that none of these lists, such as an ignored one, stays for as long as a file in it is open. */
  private setRoots(roots: readonly string[]): void {
    const kept = new Set(roots.map((root) => this.indexedAt(root)));
    const outer = this.indexed.filter((open) => kept.has(open));
    for (const [file, before] of this.holders) {
      const now = this.findHolders(file, outer);
      this.holders.set(file, now);
      for (const open of now) kept.add(open);
      const content = this.documents.content(file) ?? "";
      for (const open of now) if (!before.includes(open)) open.edit(file, content);
      for (const open of before) if (!now.includes(open)) this.release(open, file);
    }
    this.indexed = this.indexed.filter((open) => kept.has(open));
  }

  private findHolders(file: string, projects: readonly OpenProject[]): OpenProject[] {
    const roots = projects.filter(({ root }) => isWithin(root, file)).map(({ root }) => nestedRoot(root, file) ?? root);
    if (roots.length > 0) return [...new Set(roots)].map((root) => this.indexedAt(root));
    const folder = posix.dirname(file);
    return [remember(this.loose, folder, () => this.open(folder === UNSAVED_FOLDER ? folder : findRoot(folder)))];
  }

  private close(file: string): void {
    for (const open of this.holders.get(file) ?? []) this.release(open, file);
    this.holders.delete(file);
    const folder = posix.dirname(file);
    if (!this.documents.files().some((other) => posix.dirname(other) === folder)) this.loose.delete(folder);
  }

  private release(open: OpenProject, file: string): void {
    open.defer((project) => {
      // The file may have been opened again meanwhile.
      if (!this.holders.get(file)?.includes(open)) project.close(file);
    });
  }

  private open(root: string): OpenProject {
    return new OpenProject(root, this.overrides, this.onFault);
  }

  private indexedAt(root: string): OpenProject {
    const known = this.indexed.find((open) => open.root === root);
    if (known) return known;
    const open = this.open(root);
    open.defer(async (project) => {
      project.loadFiles();
      await project.survey();
      project.useCache(this.cache);
    });
    this.indexed = [...this.indexed, open].sort((a, b) => b.root.length - a.root.length);
    return open;
  }
}
