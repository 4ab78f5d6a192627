import { posix } from "node:path";
import { remember } from "../base/collections.ts";
import type { Problem } from "../engine/api.ts";
import { faultMessage } from "../engine/problems.ts";
import type { WorkspaceDisk } from "./disk.ts";
import { UNKNOWN } from "./launchers/data.ts";
import { parentOf } from "./paths.ts";
import { FileError } from "./text-files.ts";

/** The files around the sources, at one moment: launchers, pins and the like. Each is read once. */
export class ProjectFiles {
  readonly #texts = new Map<string, string>();
  readonly #problems = new Map<string, Problem>();

  constructor(
    readonly root: string,
    readonly names: readonly string[],
    private readonly disk: WorkspaceDisk,
  ) {}

  /** Warnings about the files that were wanted and could not be used. */
  get problems(): Problem[] {
    return [...this.#problems.values()];
  }

  /** Those whose path from the root fits. */
  named(kind: RegExp): string[] {
    return this.names.filter((file) => kind.test(file.slice(this.root.length)));
  }

  /** The file that a launcher's path means: the one beside it or under the root, or else the only one of that name. */
  meant(path: string, launcher: string): string | undefined {
    const tail =
      path
        .split(UNKNOWN)
        .at(-1)
        ?.replace(/^(?:file:\/\/)?\/?/, "") ?? "";
    const [only, other] = this.names.filter((file) => file.endsWith(`/${posix.basename(tail)}`));
    const near = [parentOf(launcher), this.root].map((base) => posix.resolve(base, tail));
    return near.find((file) => this.glance(file)) ?? (other ? undefined : only);
  }

  /** Empty for a file that is missing, cannot be used, or lies outside the workspace. */
  text(file: string): string {
    return remember(this.#texts, file, () => this.attempt(file, () => this.disk.read(file)) ?? "");
  }

  /** The same for a file that may well be data: it is not kept, and is no problem if it cannot be used. */
  glance(file: string): string {
    return this.#texts.get(file) ?? this.disk.text(file) ?? "";
  }

  /** Whatever goes wrong in reading a file, the run goes on. */
  attempt<T>(file: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      // Only the kind of a fault is told, since its message may quote the file.
      const fault = faultMessage("this file", `${error instanceof Error ? error.name : "an error"}.`);
      const { problem } = error instanceof FileError ? error : new FileError("fault", file, fault);
      const message = `${problem.message} What it says of the platform, the version and the settings is left out.`;
      this.#problems.set(file, { ...problem, message, isWarning: true });
      return undefined;
    }
  }

  hasRead(path: string): boolean {
    return this.#texts.has(path);
  }

  shown(file: string): string {
    return posix.relative(this.root, file);
  }
}
