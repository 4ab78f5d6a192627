import { type Dirent, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import type { Problem } from "../engine/api.ts";
import { causeOf, lineLocation } from "../engine/problems.ts";
import { isTestFile } from "../python/test-files.ts";
import { excludeFile, trackedFiles } from "./git.ts";
import { childOf, isWithin, normalizePath, parentOf } from "./paths.ts";
import { isSupporting, PIN_FILE } from "./platforms/file-kinds.ts";
import { CONFIG_NAME, hasConfig, PYPROJECT_NAME } from "./roots.ts";
import { isMissing } from "./text-files.ts";

/** Synapse keeps its notebooks as JSON, in a folder of that name. */
export const SOURCE_NAME = /\.(?:py|ipynb|sql)$|(?:^|\/)notebooks?\/[^/]+\.json$/i;

/** Folders of tools and of installed packages. */
const SKIPPED_FOLDERS = new Set(["node_modules", "__pycache__", "site-packages", "__pypackages__", "__MACOSX"]);
/** An entry that marks its folder as a virtual or conda environment, whatever the folder is called. */
const ENVIRONMENT_MARKERS = new Set(["pyvenv.cfg", "conda-meta"]);

/** Patterns in the form of `.gitignore`, and the folder that they are relative to. */
interface Scope {
  readonly folder: string;
  readonly patterns: Ignore;
}

export interface Listing {
  readonly files: string[];
  /** What may tell of the platform, the version or a job's settings, outside tests. */
  readonly supporting: string[];
  readonly problems: Problem[];
  /** The outermost folders that have a config, and so are workspaces of their own. Their files are not listed. */
  readonly nested: string[];
}

/** Whether a file or folder of this name is never part of a workspace. */
export function isSkippedName(name: string): boolean {
  return name.startsWith(".") || SKIPPED_FOLDERS.has(name);
}

/** The Python, notebook and SQL files of the workspace at `root`. */
export function listSources(root: string, exclude: readonly string[] = []): Listing {
  const listing: Listing = { files: [], supporting: [], problems: [], nested: [] };
  const excluded = exclude.length > 0 ? [scopeOf(root, exclude.join("\n"))] : [];

  // Git is asked only once something is ignored.
  let tracked: ReadonlySet<string> | undefined;
  const isTracked = (path: string): boolean => (tracked ??= trackedPaths(root)).has(path);

  const walk = (folder: string, outer: readonly Scope[]): void => {
    const entries = sortedEntries(folder);
    if (folder !== root && entries.some(({ name }) => ENVIRONMENT_MARKERS.has(name))) return;
    const mayHaveConfig = entries.some(({ name }) => name === CONFIG_NAME || name === PYPROJECT_NAME);
    if (folder !== root && mayHaveConfig && hasConfig(folder)) return void listing.nested.push(folder);
    const hasOwn = entries.some((entry) => entry.name === ".gitignore" && entry.isFile());
    const scopes = hasOwn ? [scopeOf(folder, readFileSync(childOf(folder, ".gitignore"), "utf8")), ...outer] : outer;
    const isWanted = (path: string): boolean =>
      !isIgnored(excluded, path) && (!isIgnored(scopes, path) || isTracked(path));
    for (const entry of entries.filter(({ name }) => !isSkippedName(name))) {
      const path = childOf(folder, entry.name);
      // Links to folders are not followed, as in Git, so there can be no loop.
      if (entry.isDirectory() && isWanted(`${path}/`)) enter(path, scopes);
      else if (SOURCE_NAME.test(path)) {
        if (isOwnFile(entry, path, root) && isWanted(path)) listing.files.push(path);
      } else if (entry.isFile() && isSupporting(path.slice(root.length)) && !isTestFile(path, root) && isWanted(path))
        listing.supporting.push(path);
    }
  };
  const enter = (folder: string, scopes: readonly Scope[]): void => {
    try {
      walk(folder, scopes);
    } catch (error) {
      const message = `It cannot be listed: ${causeOf(error)}`;
      if (!isMissing(error)) listing.problems.push({ kind: "unreadable", location: lineLocation(folder), message });
    }
  };
  enter(root, scopesAbove(root));
  return listing;
}

/** The hidden folders that tools fill, with nothing of the project's own. */
const TOOL_FOLDER =
  /^\.(?:git|hg|svn|\w*env\d*|[tn]ox|terra\w+|databricks|idea|local|npm|\w*cache|ipynb_checkpoints)$|^skills$/;
const DEEPEST_HIDDEN = 3;
const MOST_HIDDEN = 200;

/** The pins in the root itself. They count even if they are ignored, as a lock file may be. */
export function rootPins(root: string): string[] {
  return entriesIn(root).flatMap(({ name, path }) => (PIN_FILE.test(`/${name}`) ? path : []));
}

/** The supporting files that are hidden, and so not listed: `.env`, or those in `.github`. */
export function hiddenSupport(root: string): string[] {
  const hidden: string[] = [];
  let level = entriesIn(root).filter(({ name }) => name.startsWith("."));
  for (let depth = 1; level.length > 0 && level.length <= MOST_HIDDEN; depth++) {
    hidden.push(...level.flatMap(({ path, isFile }) => (isFile && isSupporting(path.slice(root.length)) ? path : [])));
    const folders = level.filter(({ name, isFolder }) => isFolder && depth < DEEPEST_HIDDEN && !TOOL_FOLDER.test(name));
    level = folders.flatMap(({ path }) => entriesIn(path));
  }
  return hidden;
}

function sortedEntries(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
}

function entriesIn(folder: string): { name: string; path: string; isFile: boolean; isFolder: boolean }[] {
  try {
    return sortedEntries(folder).map((entry) => {
      const { name } = entry;
      return { name, path: childOf(folder, name), isFile: entry.isFile(), isFolder: entry.isDirectory() };
    });
  } catch {
    // Listing the sources reports a root that cannot be read.
    return [];
  }
}

/** The files that git tracks, and the folders that hold them, each with a slash at its end. */
function trackedPaths(root: string): Set<string> {
  const paths = new Set<string>();
  for (let path of trackedFiles(root)) {
    for (
      ;
      path.length > root.length && !paths.has(path);
      path = path.slice(0, path.lastIndexOf("/", path.length - 2) + 1)
    )
      paths.add(path);
  }
  return paths;
}

/** What the repository around a workspace ignores, innermost first. Nothing if that is the workspace itself. */
function scopesAbove(root: string): Scope[] {
  const scopes: Scope[] = [];
  const add = (folder: string, name: string): void => {
    const file = resolve(folder, name);
    if (existsSync(file)) scopes.push(scopeOf(folder, readFileSync(file, "utf8")));
  };
  for (let folder = root; ; folder = parentOf(folder)) {
    if (folder !== root) add(folder, ".gitignore");
    if (existsSync(childOf(folder, ".git"))) {
      add(folder, (statSync(childOf(folder, ".git")).isFile() && excludeFile(folder)) || ".git/info/exclude");
      const above = scopes.filter((scope) => scope.folder !== root);
      return isIgnored(above, `${root}/`) ? [] : scopes;
    }
    if (parentOf(folder) === folder) return [];
  }
}

/** A link to a file inside the workspace is left out, since that file is listed under its real name. */
function isOwnFile(entry: Dirent, path: string, root: string): boolean {
  if (!entry.isSymbolicLink()) return entry.isFile();
  try {
    return statSync(path).isFile() && !isWithin(normalizePath(realpathSync(root)), normalizePath(realpathSync(path)));
  } catch {
    // A dangling or circular link leads to no source.
    return false;
  }
}

function scopeOf(folder: string, patterns: string): Scope {
  return { folder, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns) };
}

/** The first scope with something to say decides. */
function isIgnored(scopes: readonly Scope[], path: string): boolean {
  for (const { folder, patterns } of scopes) {
    const { ignored, unignored } = patterns.test(path.slice(childOf(folder, "").length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
