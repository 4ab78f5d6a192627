// Which file an import means.
import { posix } from "node:path";
import { remember } from "../base/collections.ts";
import { words } from "../base/words.ts";
import type { Import } from "../syntax/python/line-names.ts";
import type { Source } from "../syntax/source.ts";

/** The files that a run may import. */
export interface ModuleFiles {
  /** Imports are looked for from the importing file up to this folder. */
  readonly root: string;
  /** The file at an absolute path, if there is one. Imports probe many paths, so a miss must be cheap. */
  source(file: string): Source | undefined;
  /** Further folders in which a top-level module or package may lie. */
  importRoots?(topLevelName: string): readonly string[];
  /** Every folder that holds a module or a folder of this name. It spares looking in the others. */
  foldersWith?(name: string): ReadonlySet<string>;
}

/** Never looked for in the workspace, where a folder of examples may well have one of these names. */
const INSTALLED = words(
  "os sys re json typing functools itertools datetime dataclasses enum logging pathlib abc time math pandas numpy",
);

const topOf = (dotted: string): string => dotted.slice(0, `${dotted}.`.indexOf("."));

export function isInstalled(dotted: string, packages: ReadonlySet<string>): boolean {
  const top = topOf(dotted);
  return INSTALLED.has(top) || packages.has(top);
}

export class ModulePaths {
  /** Folders that the code has put on `sys.path`. */
  readonly searchPath: string[] = [];
  readonly #roots = new Map<string, string[]>();

  constructor(
    private readonly files: ModuleFiles,
    /** The library's own. */
    private readonly packages: ReadonlySet<string>,
  ) {}

  /** The module or package at a path without its ending. */
  at(path: string): Source | undefined {
    return this.files.source(`${path}/__init__.py`) ?? this.files.source(`${path}.py`);
  }

  /** The workspace's module of a dotted name, which starts with dots if it is relative to the file `from`. */
  find(dotted: string, from: string): Source | undefined {
    const name = dotted.replace(/^\.+/, "");
    const path = name.replaceAll(".", "/");
    const level = dotted.length - name.length;
    if (level > 0) return this.at(posix.join(from, "../".repeat(level), path).replace(/\/$/, ""));
    if (isInstalled(name, this.packages)) return undefined;
    const top = topOf(name);
    const holders = this.files.foldersWith?.(top);
    if (holders?.size === 0) return undefined;
    const within = (folders: readonly string[] = []) => {
      for (const folder of folders) {
        if (holders?.has(folder) === false) continue;
        const source = this.at(`${folder}/${path}`);
        if (source && source.file !== from) return source;
      }
      return undefined;
    };
    return within(this.searchPath) ?? within(this.#rootsOf(from)) ?? within(this.files.importRoots?.(top));
  }

  /** The packages on the way to a module, and then the module: all that importing it runs. */
  runBy({ module, member }: Pick<Import, "module" | "member">, from: string): Source[] {
    if (isInstalled(module, this.packages)) return [];
    const named = this.find(module, from);
    const mayBeModule = member !== undefined && member !== "*" && (named?.file.endsWith("/__init__.py") ?? true);
    const submodule = mayBeModule ? this.find(memberPath(module, member), from) : undefined;
    const last = submodule ?? named;
    if (!last) return [];
    const run = [last];
    let folder = last.file.replace(/(?:\/__init__)?\.py$/, "");
    for (let parts = module.split(".").filter(Boolean).length + (submodule ? 1 : 0); parts > 1; parts--) {
      folder = posix.dirname(folder);
      const source = this.files.source(`${folder}/__init__.py`);
      if (source) run.unshift(source);
    }
    return run;
  }

  /** The file's folder and each above it in the workspace, each with its `src`. */
  #rootsOf(from: string): string[] {
    return remember(this.#roots, from, () => {
      const { root } = this.files;
      const folders = [];
      for (let folder = from; folder.includes("/") && folder !== root;) {
        folder = folder.slice(0, folder.lastIndexOf("/"));
        folders.push(folder, `${folder}/src`);
        if (!folder.startsWith(root)) break;
      }
      return folders;
    });
  }
}

/** The dotted name of `member` in `from module import member`. */
export function memberPath(module: string, member: string): string {
  return module.endsWith(".") ? module + member : `${module}.${member}`;
}
