import { posix } from "node:path";
import { defaultConfig } from "../../server/src/engine/config.ts";
import { Workspace } from "../../server/src/features/workspace.ts";
import { ROOT, settle } from "../fixture.ts";

/** A workspace whose files other than Python and SQL lie on a disk in memory. */
export async function projectOf(files: Record<string, string>) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [posix.join(ROOT, name), text]));
  const workspace = await Workspace.create(defaultConfig(ROOT), {
    text: (file) => texts.get(file),
    list: (folder) =>
      [...texts.keys()].filter((file) => posix.dirname(file) === folder).map((file) => posix.basename(file)),
    dataset: () => ({}),
  });
  for (const [file, text] of texts) if (/\.(?:py|sql)$/.test(file)) workspace.setFile(file, text);
  settle(workspace);
  return {
    workspace,
    diagnostics: () => workspace.files().flatMap((file) => workspace.diagnostics(file)),
    problems: () => workspace.files().flatMap((file) => workspace.problems(file)),
  };
}

/** The names of the tables that the code writes. */
export function targetsOf({ workspace }) {
  return workspace.tables().flatMap(({ name, writers }) => (writers.length > 0 ? name : []));
}
