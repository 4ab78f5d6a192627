import { uniqueBy } from "../../base/collections.ts";
import { nearestName } from "../../base/nearest.ts";
import { spanKey } from "../../base/span.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import type { SparkVersion } from "../../catalyst/versions.ts";
import { listText } from "../../inspect/plan-words.ts";
import type { SettingMade } from "../../session/facts.ts";
import { textOf } from "../edits/python-edits.ts";
import { fixOf, holds } from "../shared/findings.ts";
import type { Finding, Fix, Rule, RuleContext } from "../shared/rule.ts";
import { keysOf, versionsWith } from "./config-keys.ts";
import { takesValue } from "./config-values.ts";

export const unknownConfig: Rule = {
  name: "unknown-config",
  severity: "warning",
  docs: {
    what: "A setting is a near miss of one of Spark's, or is about buckets or partitions and does not exist.",
    why: `Spark stores any key that it is given, so a misspelt one has no effect and raises nothing. Keys are case-sensitive. The rule
knows every key of the target version, internal ones included, and leaves those of vendors, catalogs and your own alone.`,
    wrong: `spark.conf.set("spark.sql.shuffle.partition", "64")`,
    right: `spark.conf.set("spark.sql.shuffle.partitions", "64")`,
    ignore: "When your platform or your own code reads the key.",
  },
  *check(context) {
    for (const setting of context.facts.settings) {
      const finding = findingOf(context, setting);
      if (finding) yield finding;
    }
  },
};

/** Namespaces whose keys are defined by the user, a platform or a library. */
const FOREIGN =
  /^spark\.(?:hadoop|hive|executorEnv|databricks|delta|emr|glue|dataproc|microsoft|synapse|rapids|comet|gluten|sedona|kubernetes|yarn|metrics|ssl|sql\.(?:catalog|iceberg|delta|hudi|paimon|emr|auron|streaming\.stateStore\.rocksdb))[.-]/;
/** Keys of Amazon EMR, Databricks, Fabric and Synapse that look like Spark's. */
const VENDORS =
  /^spark\.sql\.(?:dynamicPartitionPruning\.enabled|bloomFilterJoin\.enabled|optimizer\.sizeBasedJoinReorder\.enabled|sources\.fastS3PartitionDiscovery\.enabled|streaming\.stateStore\.partitions|parquet\.(?:vorder|fs\.optimized)\..*)$/;
/** Spark 2 has this key, and it only shortens the plans in a log. */
const RETIRED = "spark.debug.maxToStringFields";
const SHORT_KEY = 20;
const ABOUT_LAYOUT = /^spark\.sql\..*(?:bucket|partition)/i;

/** A key without the parts that people leave out or add, and without case and separators. */
function gist(key: string): string {
  return key
    .toLowerCase()
    .replace(/\b(?:spark|sql|sources|optimizer)\.|\.?enabled?$/g, "")
    .replace(/[\s._-]/g, "");
}

const gists = new Map<SparkVersion, ReadonlyMap<string, string>>();

function keysByGist(version: SparkVersion): ReadonlyMap<string, string> {
  const keys =
    gists.get(version) ??
    new Map(
      keysOf(version)
        .toReversed()
        .map((key) => [gist(key), key]),
    );
  gists.set(version, keys);
  return keys;
}

const lastPart = (key: string): string => key.slice(key.lastIndexOf(".") + 1);

function nearMiss(key: string, version: SparkVersion): string | undefined {
  const keys = keysOf(version);
  const slip = nearestName(key, keys, key.length > SHORT_KEY ? 2 : 1);
  // One other letter in a short key is as likely another word: `spark.app.mode`, `spark.api.mode`.
  const letters = (text: string): string => text.toLowerCase().split("").sort().join("");
  if (slip && (key.length > SHORT_KEY || slip.length !== key.length || letters(slip) === letters(key))) return slip;
  // A key with no namespace at all is not the user's own either, if it spells out one of Spark's.
  const isSpelledOut = /^[a-z]+(?:[A-Z][a-z]+){2,}$/.test(lastPart(key));
  if (!/^\s*(?:spark|sql)\./i.test(key) && (key.includes(".") || !isSpelledOut)) return undefined;
  const misplaced =
    isSpelledOut && ABOUT_LAYOUT.test(key)
      ? keys.filter((other) => other.startsWith("spark.sql.") && lastPart(other) === lastPart(key))
      : [];
  return keysByGist(version).get(gist(key)) ?? (misplaced.length === 1 ? misplaced[0] : undefined);
}

/** Whether a key lies in a namespace below `spark.sql` that Spark does not have, as those of connectors do. */
function isOfConnector(key: string, version: SparkVersion): boolean {
  const namespace = /^spark\.sql\.[^.]+\./.exec(key)?.[0];
  return (
    namespace !== undefined &&
    !ABOUT_LAYOUT.test(namespace) &&
    !keysOf(version).some((other) => other.startsWith(namespace))
  );
}

/** Nothing where the real key would raise: Spark checks its value, and a running session refuses the cluster's settings. */
function renameKind(context: RuleContext, { value, call }: SettingMade, meant: string): Fix["kind"] | undefined {
  const isAtRunTime = !call?.receiver || call.name === "setConf" || textOf(context, call.receiver).endsWith(".conf");
  if (!meant.startsWith("spark.sql.")) return isAtRunTime ? undefined : "unsafe";
  const takes = takesValue(meant, value.value, isAtRunTime);
  return takes === undefined ? "manual" : takes ? "unsafe" : undefined;
}

function wordsOf(key: string): string[] {
  return key
    .split(/\.|(?=[A-Z])/)
    .slice(2)
    .map((word) => word.toLowerCase());
}

/** The key about layout that shares the most words with this one, if that is at least three. */
function closest(key: string, version: SparkVersion): string | undefined {
  const words = new Set(wordsOf(key));
  const scored = keysOf(version)
    .filter((other) => ABOUT_LAYOUT.test(other))
    .map((other) => ({ other, shared: new Set(wordsOf(other).filter((word) => words.has(word))).size }));
  const [best] = scored.sort((a, b) => b.shared - a.shared || a.other.length - b.other.length);
  return best && best.shared >= 3 ? best.other : undefined;
}

interface UnknownKey extends Pick<Finding, "message" | "severity"> {
  /** The key that it is a slip for, or else one that is much like it. */
  readonly meant?: string;
  readonly similar?: string;
}

/** Nothing for a key that Spark reads, or that may be someone else's. */
export function aboutUnknownKey(name: string, version: SparkVersion): UnknownKey | undefined {
  if (isSymbolic(name) || FOREIGN.test(name) || VENDORS.test(name) || name === RETIRED) return undefined;
  const versions = versionsWith(name);
  if (versions.includes(version)) return undefined;
  const ignored = `Spark ${version} has no setting \`${name}\`, and ignores it.`;
  if (versions.length > 0) {
    const message = `${ignored} It exists in ${listText(versions)}.`;
    return ABOUT_LAYOUT.test(name) ? { message, severity: "info" } : undefined;
  }
  const meant = nearMiss(name, version);
  if (meant) return { message: `${ignored} Did you mean \`${meant}\`?`, meant };
  if (!ABOUT_LAYOUT.test(name) || isOfConnector(name, version)) return undefined;
  const similar = closest(name, version);
  return { message: `${ignored} ${similar ? `The closest is \`${similar}\`.` : "Remove it."}`, similar };
}

function findingOf(context: RuleContext, setting: SettingMade): Finding | undefined {
  const { key, origin, call } = setting;
  const about = aboutUnknownKey(key.value, context.version);
  if (!about) return undefined;
  const { meant, similar, ...said } = about;
  const finding = { ...said, span: key.span, calls: call && holds(call.statement, key.span) ? origin.calls : [] };
  const other = meant ?? similar;
  if (other === undefined) return finding;
  const fixes = (): Fix[] => {
    const kind = renameKind(context, setting, other);
    return rename(context, key, other, meant ? kind : kind && "manual");
  };
  return { ...finding, fixes };
}

function rename(
  context: RuleContext,
  { value, span }: SettingMade["key"],
  meant: string,
  kind: Fix["kind"] | undefined,
): Fix[] {
  const own = textOf(context, span).indexOf(value);
  if (!kind || own < 0) return [];
  const edits = [{ span: { ...span, start: span.start + own, end: span.start + own + value.length }, text: meant }];
  // The job may read the setting back under the same name.
  for (const file of context.facts.sources.keys()) {
    const text = context.source(file) ?? "";
    for (let start = -1; (start = text.indexOf(value, start + 1)) >= 0;) {
      const end = start + value.length;
      const isLiteral = /["']/.test(text[start - 1] ?? "") && text[end] === text[start - 1];
      if (isLiteral) edits.push({ span: { file, start, end }, text: meant });
    }
  }
  const effect = `the setting takes effect${kind === "manual" ? ", or raises if the value does not suit it" : ""}`;
  return fixOf(
    `Change to \`${meant}\``,
    kind,
    uniqueBy(edits, (edit) => spanKey(edit.span)),
    effect,
  );
}
