// The releases that a project names in passing, in any kind of file.
import type { Platform } from "../../catalyst/platforms.ts";
import type { Evidence } from "./evidence.ts";
import {
  databricksRuntime,
  emrRuntime,
  fabricRuntime,
  glueRuntime,
  type Runtime,
  sparkIn,
  sparkRuntime,
} from "./runtimes.ts";

/** It has a `platform` only where it is spelt as a deployment spells it. */
export interface Mention extends Evidence {
  /** Whose release it is. */
  readonly vendor?: Platform | undefined;
}

type Sign = readonly [pattern: string, read: (version: string) => Runtime | undefined, vendor?: Platform];

function deltaRuntime(release: string): Runtime | undefined {
  const spark = sparkIn("delta-spark", release);
  return spark === undefined ? undefined : { spark, name: `Delta Lake ${release}`, written: release };
}
const numberedDatabricks = (release: string): Runtime | undefined => databricksRuntime(`${release}.x-`);

/** Each pattern has one group. */
const DEPLOYMENTS: readonly Sign[] = [
  [String.raw`\b(\d\d?\.\d\.x-)[\w-]*scala`, databricksRuntime, "databricks"],
  [String.raw`\b(emr-\d\.\d+)\.\d`, emrRuntime, "emr"],
  [String.raw`glue[-_]?version["': =]{1,20}(?:python3-)?(\d\.\d)`, glueRuntime, "glue"],
  [String.raw`GlueVersion\.V(\d_\d)`, glueRuntime, "glue"],
  [
    String.raw`(?:synapse.spark.pool|bigDataPools?\b|nodeSizeFamily)[^]{0,600}?spark[-_]?version["': =]{1,20}(\d\.\d)`,
    sparkRuntime,
    "synapse",
  ],
  // The vendors' images
  [String.raw`aws-glue-libs(?::glue_libs_|:|\.git@v)(\d(?:\.\d)?)`, glueRuntime, "glue"],
  [String.raw`databricksruntime/[\w-]+:(\d+\.\d+)`, numberedDatabricks, "databricks"],
];

const IN_CODE: readonly Sign[] = [
  ...DEPLOYMENTS,
  // Images
  [
    String.raw`(?:FROM|image:) (?:.{0,200}?[ /"'])?spark(?:-py|-master|-worker|-iceberg)?:(?:\$\{\w+:-)?v?((?:2\.4|[3-9]\.\d)[\d.]*)`,
    sparkRuntime,
  ],
  [String.raw`-notebook:spark-(\d[\d.]+)`, sparkRuntime],
  // Downloads and installs
  [String.raw`\b(?:apache_|py)?spark[_.]version(?:>|["']? ?[=: ] ?["']?)(\d\.\d[\d.]*)(?![\d.]*x-)`, sparkRuntime],
  [String.raw`\bspark-(\d\.\d\.\d+)-bin-`, sparkRuntime],
  [String.raw`(?<![\w-])pyspark(?:\[\w+\])?(?:==|-)(\d\.\d[\d.]*)`, sparkRuntime],
  // Jars that are built for one Spark
  [String.raw`spark-(?:sql-kafka-0-10|avro|streaming-kafka-0-10|connect|protobuf)_2\.1\d[:-](\d\.\d)`, sparkRuntime],
  [String.raw`spark-runtime-(\d\.\d)_`, sparkRuntime],
  [String.raw`hudi-spark(\d\.\d)-`, sparkRuntime],
  [String.raw`delta-(?:core|spark)_2\.1\d[:-](\d\.\d)`, deltaRuntime],
];

/** A lower bound names no version. */
const EXACT = String.raw`(?![\d.x]*(?: LTS)?(?: ML)?[*\x60]*(?:\+| or | and (?:above|later|newer|higher)))`;
/** What stands between a name and its number, in a sentence or in a table. */
const IS = String.raw`(?: version)?[*\x60]*(?: v?|-|[ |:*\x60]{2,8})`;
const IN_PROSE: readonly Sign[] = [
  ...IN_CODE,
  [String.raw`\b(?:DBR|Databricks Runtime)${IS}(\d\d?\.\d)${EXACT}`, numberedDatabricks, "databricks"],
  [String.raw`\bGlue${IS}(\d\.\d)${EXACT}`, glueRuntime, "glue"],
  [String.raw`\bEMR(?: Serverless)?${IS}(\d\.\d+)${EXACT}`, (release) => emrRuntime(`emr-${release}`), "emr"],
  [String.raw`\b(?:Fabric|Spark) Runtime${IS}([12]\.\d)${EXACT}`, fabricRuntime, "fabric"],
  [String.raw`\b(?:py)?spark${IS}([234]\.\d)${EXACT}`, sparkRuntime],
];

/** What stands before a release that is only spoken of: a comment mark, or a word of a sentence. */
const ASIDE = /(?:^|\s)(?:#|\/\/|--\s)|^\s*\*|\b(?:on|from|with|to|for|of|in|is|was) $/i;
const LOWER_BOUND = /(?:since|from|minimum|at least|before|until|(?:introduced|added|available) in)\W*$/i;

/** `hint` spares most texts the search. */
function finder(signs: readonly Sign[], hint: RegExp): (text: string, shown: string) => Mention[] {
  let pattern: RegExp | undefined;
  const isProse = signs === IN_PROSE;
  return (text, shown) => {
    if (!hint.test(text)) return [];
    pattern ??= new RegExp(signs.map(([source]) => source).join("|"), "gi");
    // Glue also runs plain Python.
    const isShellOnly = text.includes("pythonshell") && !/glueetl|gluestreaming/.test(text);
    return [...text.matchAll(pattern)].flatMap((match): Mention[] => {
      const at = signs.findIndex((_, i) => match[i + 1]);
      const [, read, vendor] = signs[at] ?? [];
      const runtime = read?.(match[at + 1] ?? "");
      const before =
        text
          .slice(Math.max(0, match.index - 200), match.index)
          .split("\n")
          .at(-1) ?? "";
      if (!runtime || (isProse && LOWER_BOUND.test(before)) || (vendor === "glue" && isShellOnly)) return [];
      const platform = at >= DEPLOYMENTS.length || ASIDE.test(before) ? undefined : vendor;
      return [{ spark: runtime.spark, vendor, platform, source: `${runtime.name} in ${shown}` }];
    });
  };
}

const releasesInCode = finder(
  IN_CODE,
  /_2\.1\d|-bin-|scala2|emr-\d|glue-libs|ksruntime|spark[\w-]*(?::|==|-)[v$\d]|(?:glue|spark).?version/i,
);

const EMR_CLIENT = /client\(\s*["']emr(?:-\w+)?["']/;

export function mentionsInCode(text: string, shown: string): Mention[] {
  const client: Mention = { vendor: "emr", platform: "emr", source: `the EMR client in ${shown}` };
  return [...releasesInCode(text, shown), ...(EMR_CLIENT.test(text) ? [client] : [])];
}

export const mentionsInProse = finder(IN_PROSE, /\d\.\d/);

/** Glue is left out, since a title that names it often means only its catalog. */
const IN_TITLE = ["databricks", "emr", "fabric", "synapse"] as const;

/** The platforms that a README's title names. */
export function mentionsInTitle(text: string, shown: string): Mention[] {
  const words =
    /^\\?# .*/m
      .exec(text)?.[0]
      .toLowerCase()
      .split(/[^a-z]+/) ?? [];
  return IN_TITLE.flatMap((vendor) =>
    words.includes(vendor) ? { vendor, platform: vendor, source: `the title of ${shown}` } : [],
  );
}
