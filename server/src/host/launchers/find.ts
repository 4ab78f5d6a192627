// Finds the launches in a launcher's data by the shape of their fields, wherever they stand.
import { LIMITS } from "../../base/limits.ts";
import { cloudCommand } from "./cloud-commands.ts";
import { type Data, type Fields, foldKey, isFields, isList, withoutTemplates, wordsOf } from "./data.ts";
import { databricksLaunchesAt } from "./databricks.ts";
import { emrLaunchesAt, isStep } from "./emr.ts";
import { glueLaunchesAt } from "./glue.ts";
import type { Launch } from "./launch.ts";
import { dataprocLaunchesAt, kubernetesLaunchesAt, livyLaunchesAt } from "./services.ts";
import { commandsIn, type ReadFile } from "./shell.ts";
import { submitted } from "./submit.ts";

const READERS = [
  databricksLaunchesAt,
  emrLaunchesAt,
  glueLaunchesAt,
  livyLaunchesAt,
  kubernetesLaunchesAt,
  dataprocLaunchesAt,
];
/** The keys whose text a shell runs. */
const COMMAND_KEY = /(?:commands?|cmds?|args|arguments|script|run|entrypoint|shell)$/;
const COMMAND = /spark[23]?-submit\s|spark-sql\s|\baws\s|\bgcloud\s/;

export function launchesIn(root: Data): Launch[] {
  const launches: Launch[] = [];
  let values = 0;
  const visit = (data: Data, key: string, around: readonly Fields[]): void => {
    if (++values > LIMITS.launcherValues) return;
    if (typeof data === "string") {
      if (COMMAND_KEY.test(key) && COMMAND.test(data)) launches.push(...launchesInScript(data));
    } else if (isList(data)) {
      if (key === "args" && isStep(around[0])) return;
      const launch = submitted(wordsOf(data));
      if (launch) launches.push(launch);
      else for (const item of data) visit(item, key, around);
    } else if (isFields(data) && !around.includes(data)) {
      for (const read of READERS) launches.push(...read({ fields: data, key, around }));
      const inner = [data, ...around];
      for (const [name, value] of data) visit(value, foldKey(name), inner);
    }
  };
  visit(root, "", []);
  return launches;
}

export function launchesInScript(script: string, read?: ReadFile): Launch[] {
  return commandsIn(withoutTemplates(script), read).flatMap((line) => {
    const request = cloudCommand(line, read);
    if (request) return launchesIn(request);
    // `ssh` and `bash -c` take a command as one word.
    const inner = /^(?:echo|printf)$/.test(line[0] ?? "") ? [] : line.filter((word) => COMMAND.test(word));
    return submitted(line) ?? inner.flatMap((word) => (word.length < script.length ? launchesInScript(word) : []));
  });
}
