// The Spark that a project speaks of in passing. It counts where no launcher, pin or image says anything.
import type { Platform } from "../../catalyst/platforms.ts";
import type { Evidence } from "./evidence.ts";
import { databricksRuntime, emrRuntime, glueRuntime, type Runtime, sparkIn, sparkRuntime } from "./runtimes.ts";

export const README = /^\/readme(?:\.(?:md|rst|txt))?$/i;

export interface Mention extends Evidence {
  /** Whose release it is. That does not show that the code runs there. */
  readonly vendor?: Platform | undefined;
}

type Sign = readonly [pattern: string, read: (version: string) => Runtime | undefined, vendor?: Platform];

function deltaRuntime(release: string): Runtime | undefined {
  const spark = sparkIn("delta-spark", release);
  return spark === undefined ? undefined : { spark, name: `Delta Lake ${release}`, written: release };
}

/** Each pattern has one group, and starts with plain text so that a search is quick. */
const IN_CODE: readonly Sign[] = [
  [String.raw`spark-(?:sql-kafka-0-10|avro|streaming-kafka-0-10|connect|protobuf)_2\.1\d[:-](\d\.\d)`, sparkRuntime],
  [String.raw`spark-runtime-(\d\.\d)_`, sparkRuntime],
  [String.raw`hudi-spark(\d\.\d)-`, sparkRuntime],
  [String.raw`spark-(\d\.\d)\.\d+-bin-`, sparkRuntime],
  [String.raw`delta-(?:core|spark)_2\.1\d[:-](\d\.\d)`, deltaRuntime],
  [String.raw`["'](\d\d?\.\d\.x-)[\w-]*scala`, databricksRuntime, "databricks"],
  [String.raw`\b(emr-\d\.\d+)\.\d`, emrRuntime, "emr"],
  [String.raw`(?:glue-version|GlueVersion)["': =]{1,5}(\d\.\d)`, glueRuntime, "glue"],
];

/** A lower bound names no version. */
const EXACT = String.raw`(?![\d.x]*(?: LTS)?(?: ML)?[*\x60]*(?:\+| or | and (?:above|later|newer|higher)))`;
const IN_PROSE: readonly Sign[] = [
  ...IN_CODE,
  [
    String.raw`\b(?:DBR|Databricks Runtime) (\d\d?\.\d)${EXACT}`,
    (release) => databricksRuntime(`${release}.x-`),
    "databricks",
  ],
  [String.raw`\bGlue (?:version )?(\d\.\d)${EXACT}`, glueRuntime, "glue"],
  [String.raw`\bEMR (\d\.\d+)${EXACT}`, (release) => emrRuntime(`emr-${release}`), "emr"],
  [String.raw`\b(?:Py|py)?[Ss]park[*\x60]*(?: v?|-|==|[ |:*]{2,8})([234]\.\d)${EXACT}`, sparkRuntime],
];

function finder(signs: readonly Sign[], hint: RegExp): (text: string, shown: string) => Mention[] {
  let pattern: RegExp | undefined;
  return (text, shown) => {
    if (!hint.test(text)) return [];
    pattern ??= new RegExp(signs.map(([source]) => source).join("|"), "g");
    return [...text.matchAll(pattern)].flatMap(([, ...groups]) => {
      const at = groups.findIndex(Boolean);
      const runtime = signs[at]?.[1](groups[at] ?? "");
      return runtime ? { spark: runtime.spark, vendor: signs[at]?.[2], source: `${runtime.name} in ${shown}` } : [];
    });
  };
}

/** The jars that are built for one Spark, a download of it, and a vendor's release label. */
export const mentionsInCode = finder(IN_CODE, /_2\.1\d|-bin-|scala2|emr-\d|glue-version|GlueVersion/);
export const mentionsInProse = finder(IN_PROSE, /\d\.\d/);
