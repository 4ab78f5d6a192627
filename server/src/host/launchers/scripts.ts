// Which of the workspace's files a launcher's path means. The path is often that of a copy, in a bucket or an image.
import { posix } from "node:path";
import { groupBy } from "../../base/collections.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import { mayEqual } from "../../base/wildcards.ts";
import { parentOf } from "../paths.ts";
import { UNKNOWN, withoutTemplates } from "./data.ts";

export interface Match {
  readonly files: readonly string[];
  /** Otherwise it is one of the files, and the path does not say which. */
  readonly isCertain: boolean;
}

const ENDING = /\.(?:py|ipynb|sql)$/i;

/** Databricks names a notebook without its ending. */
const stemOf = (path: string): string => posix.basename(path).replace(ENDING, "");

export class Scripts {
  readonly #byStem: ReadonlyMap<string, readonly string[]>;

  constructor(
    readonly files: readonly string[],
    private readonly root: string,
  ) {
    this.#byStem = groupBy(files, stemOf);
  }

  /** The files that a dotted name may import, from wherever. */
  modules(dotted: string): string[] {
    const path = `/${dotted.replace(/^\.+/, "").replaceAll(".", "/")}`;
    return [`${path}.py`, `${path}.ipynb`, `${path}/__init__.py`].flatMap((ending) =>
      (this.#byStem.get(stemOf(ending)) ?? []).filter((file) => file.endsWith(ending)),
    );
  }

  find(written: string, launcher: string): Match {
    const path = withoutTemplates(written)
      .replace(/\$\{[^}]*\}/g, UNKNOWN)
      .replaceAll("\\", "/");
    const [, folder] = /^(.*?)\/\*[*/]*(?:\.\w+)?$/.exec(path) ?? [];
    if (folder !== undefined) {
      const known = `/${folder.split(UNKNOWN).at(-1)}/`.replace(/^[./]+|^(?=\w)/, "/").replace(/^\/(?=\w:)/, "");
      const inside = known === "/" ? [] : this.files.filter((file) => file.includes(known));
      // A wheel need not be named after its package.
      return inside.length > 0 ? { files: inside, isCertain: true } : { files: this.files, isCertain: false };
    }
    const [stem, ending] = [stemOf(path), ENDING.exec(path)?.[0] ?? ""];
    if (isSymbolic(stem)) {
      const name = posix.basename(path);
      const fits = (file: string): boolean => mayEqual(name, ending ? posix.basename(file) : stemOf(file));
      return { files: this.files.filter(fits), isCertain: false };
    }
    const named = (this.#byStem.get(stem) ?? []).filter((file) => file.endsWith(ending));
    const meant = [parentOf(launcher), this.root].map((base) => posix.resolve(base, path).replace(ENDING, ""));
    const score = (file: string): number => {
      const exact = meant.indexOf(file.replace(ENDING, ""));
      return exact < 0 ? sharedFolders(file, path) : Number.MAX_SAFE_INTEGER - exact;
    };
    const best = Math.max(...named.map(score));
    const files = named.filter((file) => score(file) === best);
    return { files, isCertain: files.length === 1 };
  }
}

/** How many folders two paths end with alike. */
function sharedFolders(a: string, b: string): number {
  const [own, other] = [a, b].map((path) => path.split("/").reverse().slice(1)) as [string[], string[]];
  const differs = own.findIndex((name, i) => name !== other[i]);
  return differs < 0 ? own.length : differs;
}
