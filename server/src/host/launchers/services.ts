// The services that take the application and the settings of `spark-submit` as fields.
import { dataprocRuntime, sparkRuntime } from "../platforms/runtimes.ts";
import { at, CALLEE, entriesOf, textAt, UNKNOWN, wordsOf } from "./data.ts";
import { type Launch, type Place, setting, settingsOf } from "./launch.ts";
import { submitted } from "./submit.ts";

const calleeOf = ({ fields }: Place): string => textAt(fields, `${CALLEE} operator`) ?? "";

/** Airflow's `SparkSubmitOperator` and `LivyOperator`, and Synapse's job definitions, which go through Livy. */
export function livyLaunchesAt(place: Place): Launch[] {
  const { fields, key, around } = place;
  if (key !== "jobproperties" && !/SparkSubmit|Livy/.test(calleeOf(place))) return [];
  const runtime = sparkRuntime(textAt(around[0], "requiredsparkversion"));
  const launch: Launch = {
    platform: runtime && "synapse",
    runtime,
    settings: settingsOf(at(fields, "conf") ?? at(fields, "defaultargs", "conf") ?? fields.get(UNKNOWN)),
    propertiesFile: textAt(fields, "propertiesfile"),
  };
  return wordsOf(at(fields, "application file")).map((script) => ({ ...launch, script }));
}

/** A `SparkApplication`, or a container whose `spark-submit` goes on in its arguments. */
export function kubernetesLaunchesAt({ fields }: Place): Launch[] {
  const script = textAt(fields, "mainapplicationfile");
  if (script !== undefined)
    return [
      { script, runtime: sparkRuntime(textAt(fields, "sparkversion")), settings: settingsOf(at(fields, "sparkconf")) },
    ];
  const command = wordsOf(at(fields, "command cmds entrypoint"));
  const goesOn = command.some((word) => /spark[23]?-submit$/.test(word)) && !submitted(command);
  const launch = goesOn && submitted([...command, ...wordsOf(at(fields, "args arguments"))]);
  return launch ? [launch] : [];
}

export function dataprocLaunchesAt(place: Place): Launch[] {
  const { fields, key, around } = place;
  const callee = calleeOf(place);
  const script = textAt(fields, callee.startsWith("Dataproc") ? "mainpythonfileuri main" : "mainpythonfileuri");
  if (script !== undefined) {
    const properties = at(fields, "properties dataprocproperties") ?? at(around[0], "runtimeconfig", "properties");
    return [{ script, settings: settingsOf(properties), joinsCluster: true }];
  }
  if (key !== "softwareconfig" && !/dataproc|ClusterGenerator/i.test(callee)) return [];
  const runtime = dataprocRuntime(textAt(fields, "imageversion"));
  // A cluster's properties start with the name of the file that they go to.
  const settings = entriesOf(at(fields, "properties")).flatMap(([name, value]) =>
    name.startsWith("spark:") ? setting(name.slice("spark:".length), value) : [],
  );
  return runtime || settings.length > 0 ? [{ runtime, settings, isMention: settings.length === 0 }] : [];
}
