import { remember } from "../base/collections.ts";
import { pathHolds } from "../tables/catalog/names.ts";
import type { Table } from "../tables/catalog/table.ts";
import type { Problem } from "./api.ts";

/** The Parquet data at a path, or why it cannot be read. */
export interface Dataset {
  readonly table?: Table;
  readonly problem?: Problem;
}

/** The files of the workspace that are not sources. They are read only when the code names them. */
export interface Disk {
  text(file: string): string | undefined;
  /** The names in a folder, in order. Empty if there is no such folder. */
  list(folder: string): readonly string[];
  dataset(path: string): Dataset;
}

export const EMPTY_DISK: Disk = { text: () => undefined, list: () => [], dataset: () => ({}) };

/** Reads each path once, so that every run sees the same. */
export class DiskSnapshot implements Disk {
  constructor(
    private readonly disk: Disk,
    private readonly texts = new Map<string, string | undefined>(),
    private readonly lists = new Map<string, readonly string[]>(),
    private readonly datasets = new Map<string, Dataset>(),
  ) {}

  text(file: string): string | undefined {
    return remember(this.texts, file, () => this.disk.text(file));
  }

  list(folder: string): readonly string[] {
    return remember(this.lists, folder, () => this.disk.list(folder));
  }

  dataset(path: string): Dataset {
    return remember(this.datasets, path, () => this.disk.dataset(path));
  }

  /** After changes to these files or folders. The same snapshot if none of them has been read. */
  after(changed: readonly string[]): DiskSnapshot {
    const stands = ([path]: [string, unknown]): boolean =>
      !changed.some((other) => pathHolds(other, path) || pathHolds(path, other));
    const [texts, datasets] = [new Map([...this.texts].filter(stands)), new Map([...this.datasets].filter(stands))];
    const lists = new Map([...this.lists].filter(stands));
    const isSame =
      texts.size === this.texts.size && lists.size === this.lists.size && datasets.size === this.datasets.size;
    return isSame ? this : new DiskSnapshot(this.disk, texts, lists, datasets);
  }
}
