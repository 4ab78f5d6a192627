import { posix } from "node:path";
import type { Content } from "../analysis/api.ts";
import { findRoot, isWithin } from "../io/paths.ts";
import type { Overrides } from "../io/project.ts";
import type { Documents } from "./documents.ts";
import { OpenProject } from "./open-project.ts";
import { UNSAVED_FOLDER } from "./uris.ts";

/**
 * One project for each workspace folder, as `shufflelens check` would see it from that folder. A file outside them all
 * is analysed with only the open files beside it, so that looking into a library indexes nothing.
 */
export class Projects {
  private folders: readonly string[] = [];
  private overrides: Overrides = {};
  private indexed: OpenProject[] = [];
  private readonly loose = new Map<string, OpenProject>();

  constructor(
    private readonly documents: Documents,
    private readonly onFault: (error: unknown) => void,
  ) {}

  all(): OpenProject[] {
    return [...this.indexed, ...this.loose.values()];
  }

  /** The project that answers for a file: the innermost, if there are several. */
  ownerOf(file: string): OpenProject | undefined {
    return this.holding(file)[0];
  }

  /** A project's root may be above the folder that the user opened. */
  isInWorkspace(file: string): boolean {
    return this.folders.some((folder) => isWithin(folder, file));
  }

  setFolders(folders: readonly string[]): void {
    this.folders = folders;
    const roots = [...new Set(folders.map(findRoot))].sort((a, b) => b.length - a.length);
    this.indexed = roots.map((root) => this.indexed.find((open) => open.root === root) ?? this.index(root));
    this.loose.clear();
    for (const file of this.documents.files()) this.update(file, this.documents.content(file));
  }

  setOverrides(overrides: Overrides): void {
    if (overrides.sparkVersion?.value === this.overrides.sparkVersion?.value) return;
    this.overrides = overrides;
    for (const open of this.all()) open.defer((project) => project.setOverrides(overrides));
  }

  /** Takes an open file's content, or none when it was closed. */
  update(file: string, content: Content | undefined): void {
    if (content === undefined) return this.close(file);
    if (!this.ownerOf(file)) {
      const folder = posix.dirname(file);
      this.loose.set(folder, this.open(folder === UNSAVED_FOLDER ? folder : findRoot(folder)));
    }
    for (const open of this.holding(file)) open.edit(file, content);
  }

  changedOnDisk(paths: readonly string[]): void {
    for (const open of this.indexed) {
      for (const path of paths) if (isWithin(open.root, path)) open.changedOnDisk(path);
    }
  }

  private close(file: string): void {
    for (const open of this.holding(file)) {
      open.defer(async (project) => this.documents.content(file) ?? project.close(file));
    }
    const folder = posix.dirname(file);
    if (!this.documents.files().some((other) => posix.dirname(other) === folder)) this.loose.delete(folder);
  }

  private holding(file: string): OpenProject[] {
    const loose = this.loose.get(posix.dirname(file));
    return loose ? [loose] : this.indexed.filter(({ root }) => isWithin(root, file));
  }

  private open(root: string): OpenProject {
    return new OpenProject(root, this.overrides, this.onFault);
  }

  private index(root: string): OpenProject {
    const open = this.open(root);
    open.defer((project) => project.loadFiles());
    return open;
  }
}
