// The command line of `spark-submit`.
import { isSymbolic } from "../../base/symbolic.ts";
import { words } from "../../base/words.ts";
import { UNKNOWN } from "./data.ts";
import { ANY_SETTINGS, assignedSetting, type Launch, type LaunchSettings } from "./launch.ts";

const COMMAND = /(?:^|[/\\\uFDD2])(?:spark[23]?-submit(?:\.cmd|\.sh)?|spark-sql)$/;
const FLAGS = words("--verbose -v --supervise --help -h --version --load-spark-defaults -S --silent");
const APPLICATION = /\.(?:py|jar|sql|R)$/;

/** The launch that a command line makes, whatever stands before `spark-submit`. */
export function submitted(line: readonly string[]): Launch | undefined {
  const start = line.findIndex((word) => COMMAND.test(word));
  if (start < 0 || /^(?:echo|printf|which|type|command|chmod|ln|ls)$/.test(line[0] ?? "")) return undefined;
  const launch = submitArguments(line.slice(start + 1));
  return launch.script === undefined ? undefined : launch;
}

/** What follows the application is its own, and no setting. */
export function submitArguments(args: readonly string[]): Launch {
  const settings: LaunchSettings[] = [];
  let script: string | undefined, propertiesFile: string | undefined;
  for (let i = 0; i < args.length; i++) {
    const word = args[i] ?? "";
    if (word === "" || FLAGS.has(word)) continue;
    if (!word.startsWith("-")) {
      const isOptions = isSymbolic(word) && !APPLICATION.test(word) && args.slice(i + 1).some(isSubmitWord);
      if (!isOptions) return { script: script ?? word, settings: settings.flat(), propertiesFile };
      settings.push(ANY_SETTINGS);
      continue;
    }
    const [, option, joined] = /^([^= ]*)(?:[= ]([^]*))?$/.exec(word) ?? [];
    const value = joined ?? args[++i] ?? UNKNOWN;
    if (option === "--conf" || option === "-c") settings.push(assignedSetting(value));
    else if (option === "--properties-file") propertiesFile = value;
    else if (option === "-f") script = value;
  }
  return { script, settings: settings.flat(), propertiesFile };
}

function isSubmitWord(word: string): boolean {
  return word === "--conf" || APPLICATION.test(word);
}
