import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { LIMITS } from "../base/limits.ts";
import type { Dataset, Disk } from "../engine/disk.ts";
import { readDataset } from "./parquet.ts";
import { isWithin, normalizePath } from "./paths.ts";
import { checkSize, FileError, readText } from "./text-files.ts";

/** Reads what the code names, and nothing that lies outside the workspace or is linked from outside it. */
export class WorkspaceDisk implements Disk {
  /** Where data paths are looked for. A copy of the sources can use the data of the original. */
  dataRoot: string;
  /** For a copy: whether a file of the original stands in where the copy has none. */
  standsIn: (original: string) => boolean = () => false;
  /** What an editor holds of files that are on disk too. */
  readonly unsaved = new Map<string, string>();

  constructor(private readonly root: string) {
    this.dataRoot = root;
  }

  text(file: string): string | undefined {
    try {
      return this.read(file);
    } catch (error) {
      if (error instanceof FileError) return undefined;
      throw error;
    }
  }

  /** Throws a `FileError` for a file that is there and cannot be used. */
  read(file: string): string | undefined {
    const actual = holds(this.root, file) ? file : this.#standIn(file);
    const stats = actual === undefined ? undefined : statSync(actual);
    if (actual === undefined || !stats?.isFile()) return undefined;
    const unsaved = this.unsaved.get(file);
    checkSize(file, unsaved?.length ?? stats.size, LIMITS.fileBytes);
    return unsaved ?? readText(actual);
  }

  list(folder: string): string[] {
    const original = this.dataRoot + folder.slice(this.root.length);
    const namesIn = (root: string, path: string): string[] => {
      try {
        return holds(root, path) ? readdirSync(path) : [];
      } catch {
        return [];
      }
    };
    const standIns = this.dataRoot === this.root ? [] : namesIn(this.dataRoot, original);
    const all = [...namesIn(this.root, folder), ...standIns.filter((name) => this.standsIn(`${original}/${name}`))];
    return [...new Set(all)].sort();
  }

  dataset(path: string): Dataset {
    const actual = this.dataRoot + path.slice(this.root.length);
    try {
      return holds(this.dataRoot, actual) ? { table: readDataset(actual, path) } : {};
    } catch (error) {
      if (error instanceof FileError) return { problem: error.problem };
      throw error;
    }
  }

  #standIn(file: string): string | undefined {
    if (this.dataRoot === this.root || !isWithin(this.root, file)) return undefined;
    const original = this.dataRoot + file.slice(this.root.length);
    return holds(this.dataRoot, original) && this.standsIn(original) ? original : undefined;
  }
}

function holds(folder: string, path: string): boolean {
  return existsSync(path) && isWithin(normalizePath(realpathSync(folder)), normalizePath(realpathSync(path)));
}
