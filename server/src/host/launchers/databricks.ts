// Databricks' tasks, pipelines and clusters. Bundles, the Jobs API, Terraform, Airflow and the SDK share their fields.
import { databricksRuntime } from "../platforms/runtimes.ts";
import { at, CALLEE, type Data, isFields, itemsOf, textAt, wordsOf } from "./data.ts";
import { type Launch, type Place, settingsOf } from "./launch.ts";
import { submitArguments } from "./submit.ts";

export function databricksLaunchesAt(place: Place): Launch[] {
  const { fields, key } = place;
  const task = taskOf(fields);
  if (task) {
    const cluster = clusterOf(place);
    const own = onCluster(cluster);
    const joinsCluster = !cluster && at(fields, "existingclusterid") !== undefined;
    return [{ ...own, script: task.script, settings: [...own.settings, ...task.settings], joinsCluster }];
  }
  const sources = itemsOf(at(fields, "libraries library")).flatMap(
    (library) => textAt(library, "notebook file", "path") ?? textAt(library, "glob", "include") ?? [],
  );
  if (sources.length > 0) {
    const cluster = itemsOf(at(fields, "clusters cluster")).find((each) => textAt(each, "label") !== "maintenance");
    const settings = [...onCluster(cluster).settings, ...settingsOf(at(fields, "configuration"))];
    // Spark's own pipelines have the same fields, at the top of their file.
    const platform =
      place.around.length > 0 || at(fields, "target photon serverless clusters") ? "databricks" : undefined;
    return sources.map((script) => ({ platform, script, settings }));
  }
  const cluster = onCluster(fields);
  if (cluster.runtime) return [{ ...cluster, isMention: key === "newcluster" }];
  const isOperator = /^Databricks\w+Operator$|^databricks_(?:job|notebook|cluster)$/.test(textAt(fields, CALLEE) ?? "");
  return isOperator ? [{ platform: "databricks", settings: [], isMention: true }] : [];
}

function taskOf(fields: Data): Launch | undefined {
  const submitted = at(fields, "sparksubmittask", "parameters");
  if (submitted !== undefined) return submitArguments(wordsOf(submitted));
  const wheel = textAt(fields, "pythonwheeltask", "packagename");
  const script =
    textAt(fields, "sparkpythontask", "pythonfile") ??
    textAt(fields, "notebooktask", "notebookpath") ??
    textAt(fields, "sqltask", "file", "path") ??
    (textAt(fields, CALLEE) === "DatabricksNotebookOperator" ? textAt(fields, "notebookpath") : undefined) ??
    (wheel && `${wheel.replaceAll("-", "_")}/**`);
  return script === undefined ? undefined : { script, settings: [] };
}

/** A reference to a cluster's id has been resolved to the cluster. */
function clusterOf({ fields, around }: Place): Data {
  const key = textAt(fields, "jobclusterkey");
  const shared = around
    .flatMap((job) => itemsOf(at(job, "jobclusters jobcluster")))
    .find((cluster) => textAt(cluster, "jobclusterkey") === key);
  const existing = at(fields, "existingclusterid");
  return at(fields, "newcluster") ?? at(shared, "newcluster") ?? (isFields(existing) ? existing : undefined);
}

function onCluster(cluster: Data): Launch {
  const runtime = databricksRuntime(textAt(cluster, "sparkversion"));
  return { platform: "databricks", runtime, settings: settingsOf(at(cluster, "sparkconf")) };
}
