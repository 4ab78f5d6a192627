// Amazon EMR's clusters and steps, and the job runs of EMR Serverless and of EMR on EKS.
import { emrRuntime } from "../platforms/runtimes.ts";
import { at, CALLEE, type Data, entriesOf, foldKey, itemsOf, textAt, wordsOf } from "./data.ts";
import { decoded } from "./json.ts";
import { type Launch, type LaunchSettings, type Place, settingsOf } from "./launch.ts";
import { shellWords } from "./shell.ts";
import { submitArguments, submitted } from "./submit.ts";

export function emrLaunchesAt({ fields, key, around }: Place): Launch[] {
  const job = stepOf(fields) ?? (/^sparksubmit(?:jobdriver)?$/.test(key) ? jobRunOf(fields) : undefined);
  if (job) {
    const cluster = around.map(clusterOf).find((found) => found !== undefined);
    const overrides = around.map((outer) => at(outer, "configurationoverrides", "applicationconfiguration"));
    const settings = [...(cluster?.settings ?? []), ...overrides.flatMap(sparkDefaults), ...job.settings];
    return [{ ...job, platform: "emr", runtime: cluster?.runtime, settings, joinsCluster: !cluster }];
  }
  const cluster = clusterOf(fields);
  if (cluster) return [cluster];
  const isOperator = /^Emr\w+Operator$/.test(textAt(fields, CALLEE) ?? "");
  return isOperator ? [{ platform: "emr", settings: [], isMention: true }] : [];
}

export function isStep(fields: Data): boolean {
  return (
    /command-runner|script-runner/.test(textAt(fields, "jar") ?? "") || /^spark$/i.test(textAt(fields, "type") ?? "")
  );
}

function stepOf(fields: Data): Launch | undefined {
  const args = isStep(fields) ? wordsOf(at(fields, "args args.$")) : [];
  if (args.length === 0) return undefined;
  const line = args.flatMap((word) => (/spark-submit\s/.test(word) ? shellWords(word) : word));
  return submitted(line) ?? (at(fields, "jar") ? undefined : submitArguments(line));
}

function jobRunOf(fields: Data): Launch | undefined {
  const script = textAt(fields, "entrypoint entrypoint.$");
  if (script === undefined) return undefined;
  return { ...submitArguments([...shellWords(textAt(fields, "sparksubmitparameters") ?? ""), "job.py"]), script };
}

/** A project's own config may give the release under a name of its choice. */
function clusterOf(fields: Data): Launch | undefined {
  const labels = entriesOf(fields).filter(([key]) => /release|^emr(?:version|label)/.test(foldKey(key)));
  const runtime = wordsOf(labels.map(([, label]) => label))
    .map(emrRuntime)
    .find((found) => found !== undefined);
  if (!runtime && at(fields, "releaselabel") === undefined) return undefined;
  const settings = sparkDefaults(at(fields, "configurations configurationsjson runtimeconfiguration"));
  return { platform: "emr", runtime, settings };
}

function sparkDefaults(configurations: Data): LaunchSettings {
  return itemsOf(decoded(configurations)).flatMap((each) => {
    if (typeof each === "string") return settingsOf(each);
    const isSparks = textAt(each, "classification") === "spark-defaults";
    return isSparks ? settingsOf(at(each, "properties configurationproperties")) : [];
  });
}
