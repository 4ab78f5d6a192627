// What a source says of its own session: `%%configure`, Glue's magics, `PYSPARK_SUBMIT_ARGS` and a notebook's metadata.
import type { Source } from "../../syntax/source.ts";
import { glueRuntime, sparkRuntime } from "../platforms/runtimes.ts";
import { at, type Data, textAt } from "./data.ts";
import { confArgument } from "./glue.ts";
import { decoded } from "./json.ts";
import { assignedSetting, type Launch, settingsOf } from "./launch.ts";

export function sessionOf(source: Source, metadata: Data): Launch | undefined {
  const { file, text } = source;
  // A later one starts the session anew.
  const magic = [...text.matchAll(/^(# MAGIC )? *%%(?:configure|spark config)\b[^{\n]*/gm)].at(-1);
  const start = magic ? magic.index + magic[0].length : text.length;
  const rest = text.slice(start, source.cells?.find(({ end }) => end >= start)?.end);
  const body = magic?.[1] ? /^.*(?:\r?\n# MAGIC.*)*/.exec(rest)?.[0].replace(/^# MAGIC/gm, "") : rest;
  const options = decoded(body?.includes('"') ? body : body?.replaceAll("'", '"'));
  const pooled = at(metadata, "sessionproperties", "conf");
  const lines = text.match(/^%spark_conf .*|^[^#\n]*PYSPARK_SUBMIT_ARGS[^]{0,2000}?pyspark-shell/gm) ?? [];
  const inLines = [...lines.join("\n").matchAll(/(?:_conf|--conf) +["']?([^\s"']+)/g)].flatMap(([, pair = ""]) =>
    assignedSetting(pair),
  );
  const settings = [...inLines, ...settingsOf(pooled), ...settingsOf(at(options, "conf")), ...confArgument(options)];
  const glue = glueRuntime(/^%glue_version +(\S+)/m.exec(text)?.[1]);
  const pool = sparkRuntime(textAt(metadata, "a365computeoptions", "sparkversion"));
  const joinsCluster =
    /^# META +"environmentId"/m.test(text) || !!at(metadata, "dependencies", "environment", "environmentid");
  const runtime = glue ?? pool;
  if (settings.length === 0 && !runtime && !joinsCluster) return undefined;
  return { script: file, settings, runtime, ...(joinsCluster && { joinsCluster, platform: "fabric" }) };
}
