// `spark-submit`, and the services that take the same application and settings as fields.
import { isSymbolic } from "../../base/symbolic.ts";
import { words } from "../../base/words.ts";
import { dataprocRuntime, sparkRuntime } from "../platforms/runtimes.ts";
import { at, CALLEE, entriesOf, textAt, UNKNOWN, wordsOf } from "./data.ts";
import {
  ANY_SETTINGS,
  assignedSetting,
  type Launch,
  type LaunchSettings,
  type Place,
  setting,
  settingsOf,
} from "./launch.ts";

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

/** Airflow's `SparkSubmitOperator` and `LivyOperator`, Synapse's job definitions, a `SparkApplication`, and Dataproc's jobs. */
export function submissionsAt({ fields, key, around }: Place): Launch[] {
  const callee = textAt(fields, `${CALLEE} operator`) ?? "";
  const isOperator = /SparkSubmit|Livy/.test(callee);
  const applications = isOperator || key === "jobproperties" ? wordsOf(at(fields, "application file")) : [];
  if (applications.length > 0) {
    const settings = settingsOf(at(fields, "conf") ?? at(fields, "defaultargs", "conf") ?? fields.get(UNKNOWN));
    const pool = sparkRuntime(textAt(around[0], "requiredsparkversion"));
    const own = {
      settings,
      propertiesFile: textAt(fields, "propertiesfile"),
      ...(pool && { platform: "synapse" as const, runtime: pool }),
    };
    return applications.map((script) => ({ ...own, script }));
  }
  const onKubernetes = textAt(fields, "mainapplicationfile");
  if (onKubernetes !== undefined) {
    const runtime = sparkRuntime(textAt(fields, "sparkversion"));
    return [{ script: onKubernetes, runtime, settings: settingsOf(at(fields, "sparkconf")) }];
  }
  const onDataproc = textAt(fields, callee.startsWith("Dataproc") ? "mainpythonfileuri main" : "mainpythonfileuri");
  if (onDataproc !== undefined) {
    const properties = at(fields, "properties dataprocproperties") ?? at(around[0], "runtimeconfig", "properties");
    return [{ script: onDataproc, settings: settingsOf(properties), joinsCluster: true }];
  }
  const isDataproc = key === "softwareconfig" || /dataproc|ClusterGenerator/i.test(callee);
  const runtime = isDataproc ? dataprocRuntime(textAt(fields, "imageversion")) : undefined;
  // A cluster's properties start with the name of the file that they go to.
  const properties = isDataproc
    ? entriesOf(at(fields, "properties")).filter(([name]) => name.startsWith("spark:"))
    : [];
  const settings = properties.flatMap(([name, value]) => setting(name.slice("spark:".length), value));
  return runtime || settings.length > 0 ? [{ runtime, settings, isMention: settings.length === 0 }] : [];
}
