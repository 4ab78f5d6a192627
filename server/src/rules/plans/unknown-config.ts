import { isSymbolic } from "../../base/symbolic.ts";
import type { SparkVersion } from "../../catalyst/versions.ts";
import type { SettingMade } from "../../interpreter/facts.ts";
import { nearestName } from "../nearest.ts";
import { textOf } from "../python-edits.ts";
import type { Finding, Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf, holds } from "../writes/sites.ts";
import { keysOf, versionsWith } from "./evidence/config-keys.ts";
import { listText } from "./evidence/wording.ts";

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
/** Amazon EMR's own keys, which look like Spark's. */
const EMR =
  /^spark\.sql\.(?:dynamicPartitionPruning\.enabled|bloomFilterJoin\.enabled|optimizer\.sizeBasedJoinReorder\.enabled)$/;
const ABOUT_LAYOUT = /^spark\.sql\..*(?:bucket|partition)/i;
/** Settings that change how a query runs, and not what it stores. */
const TUNING = /shuffle|adaptive|bucket|broadcast|join|memory|cores/i;

/** A key without the parts that people leave out or add, and without case and separators. */
function gist(key: string): string {
  return key
    .toLowerCase()
    .replace(/\b(?:spark|sql|sources|optimizer)\.|\.?enabled?$/g, "")
    .replace(/[\s._-]/g, "");
}

function nearMiss(key: string, version: SparkVersion): string | undefined {
  const keys = keysOf(version);
  const own = gist(key);
  // A key with no namespace at all is not the user's own either, if it spells out one of Spark's.
  const isOurs = /^\s*(?:spark|sql)\./i.test(key) || /^[a-z]+(?:[A-Z][a-z]+){2,}$/.test(key);
  return (
    nearestName(key, keys, key.length > 20 ? 2 : 1) ?? (isOurs ? keys.find((other) => gist(other) === own) : undefined)
  );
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

function findingOf(context: RuleContext, { key, origin, call }: SettingMade): Finding | undefined {
  const { version } = context;
  const name = key.value;
  if (isSymbolic(name) || FOREIGN.test(name) || EMR.test(name)) return undefined;
  const versions = versionsWith(name);
  if (versions.includes(version)) return undefined;
  const place = { span: key.span, calls: call && holds(call.statement, key.span) ? origin.calls : [] };
  const ignored = `Spark ${version} has no setting \`${name}\`, and ignores it.`;
  if (versions.length > 0) {
    const message = `${ignored} It exists in ${listText(versions)}.`;
    return ABOUT_LAYOUT.test(name) ? { ...place, message, severity: "info" } : undefined;
  }
  const meant = nearMiss(name, version);
  if (meant) {
    const fixes = (): Fix[] => rename(context, key, meant, TUNING.test(meant) ? "safe" : "unsafe");
    return { ...place, message: `${ignored} Did you mean \`${meant}\`?`, fixes };
  }
  if (!ABOUT_LAYOUT.test(name)) return undefined;
  const similar = closest(name, version);
  return similar
    ? {
        ...place,
        message: `${ignored} The closest is \`${similar}\`.`,
        fixes: () => rename(context, key, similar, "manual"),
      }
    : { ...place, message: `${ignored} Remove it.` };
}

function rename(context: RuleContext, { value, span }: SettingMade["key"], meant: string, kind: Fix["kind"]): Fix[] {
  const text = textOf(context, span);
  return text.includes(value)
    ? fixOf(`Change to \`${meant}\``, kind, [{ span, text: text.replace(value, meant) }])
    : [];
}
