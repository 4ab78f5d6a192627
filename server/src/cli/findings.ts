// The findings of a workspace, in the form in which two versions of it are compared.
import { causeOf } from "../engine/problems.ts";
import type { Reported } from "../features/reported.ts";
import type { Workspace } from "../features/workspace.ts";
import type { Snapshot } from "../host/commit.ts";
import { CommandError } from "./terminal.ts";

export function findingsIn(workspace: Workspace, files: Iterable<string>): Reported[] {
  return [...new Set(files)].flatMap((file) => workspace.findings(file));
}

/** They name the files of the working tree. */
export function findingsOf({ projects, original }: Snapshot, isWanted = (_file: string) => true): Reported[] {
  return projects.flatMap(({ workspace }) => {
    const files = [...workspace.files(), ...workspace.launcherFiles()].filter((file) => isWanted(original(file)));
    return findingsIn(workspace, files).map((finding) => ({ ...finding, file: original(finding.file) }));
  });
}

/** What git says is wrong is for the user to mend, and no fault of ours. */
export async function usingGit<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new CommandError(causeOf(error));
  }
}
