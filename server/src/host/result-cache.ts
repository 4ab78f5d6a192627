// The cache on disk: one file for each build, workspace and Spark version. Any failure here costs only time.
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { fingerprint } from "../engine/fingerprint.ts";
import type { Memo } from "../engine/memos.ts";

export interface CacheOptions {
  readonly cache: boolean;
  readonly cacheDir?: string;
}

/** A file is this line with the fingerprint of the rest, and then the memos as V8 serialises them. */
const HEADER = "shufflelens cache 1 ";
/** Only such files are ever deleted, since the folder may be the user's own. */
const OWN_NAME = /^[\w-]{22}\.shufflelens(?:\.\d+)?$/;
const FOLDER_BYTES = 256 * 1024 ** 2;
/** A file counts as at least this share of the bound, so that the folder is quick to list. */
const LEAST_SHARE = 1 / 256;

export function userCacheFolder(): string {
  const { XDG_CACHE_HOME = "", LOCALAPPDATA = "" } = process.env;
  const named = [XDG_CACHE_HOME, LOCALAPPDATA].find((folder) => isAbsolute(folder));
  return join(
    named ?? join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache"),
    "shufflelens/results",
  );
}

export class ResultCache {
  readonly #file: string;

  constructor(
    private readonly folder: string,
    key: string,
    /** The bundle is named by its contents. */
    build = basename(__filename),
    private readonly folderBytes = FOLDER_BYTES,
  ) {
    this.#file = join(folder, `${fingerprint(`${build} ${key}`)}.shufflelens`);
  }

  read(): Memo[] {
    try {
      const bytes = readFileSync(this.#file);
      const body = bytes.subarray(bytes.indexOf("\n") + 1);
      const isWhole = bytes.toString("latin1", 0, bytes.length - body.length) === headerOf(body);
      return isWhole ? (deserialize(body) as Memo[]) : [];
    } catch {
      return [];
    }
  }

  /** Readers see the old file or the new one. Of two writers, the later wins. */
  write(memos: readonly Memo[]): void {
    const temporary = `${this.#file}.${process.pid}`;
    try {
      const body = serialize(memos);
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      writeFileSync(temporary, headerOf(body), { mode: 0o600, flag: "wx" });
      appendFileSync(temporary, body);
      renameSync(temporary, this.#file);
    } catch {
      // What is left of the temporary file counts towards the bound, and goes in its turn.
    }
    try {
      this.#trim();
    } catch {
      // Another process may be trimming too.
    }
  }

  /** Deletes the files written longest ago. */
  #trim(): void {
    const files = readdirSync(this.folder)
      .filter((name) => OWN_NAME.test(name))
      .map((name) => ({ path: join(this.folder, name), stats: statSync(join(this.folder, name)) }));
    let bytes = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      bytes += Math.max(stats.size, this.folderBytes * LEAST_SHARE);
      if (bytes > this.folderBytes) rmSync(path, { force: true });
    }
  }
}

function headerOf(body: Uint8Array): string {
  return `${HEADER}${fingerprint(body)}\n`;
}
