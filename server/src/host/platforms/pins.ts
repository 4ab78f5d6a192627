// The Spark that a project's dependency files ask for.
import { posix } from "node:path";
import type { ProjectFiles } from "../project-files.ts";
import type { Evidence } from "./evidence.ts";
import { LOCK_FILE, PIN_FILES } from "./file-kinds.ts";
import { rankOf, sparkIn } from "./runtimes.ts";

/** Each with the Spark of its newest release up to a given one. */
const PACKAGES: readonly [name: string, sparkOf: (release: string) => string | undefined][] = [
  ["pyspark", pysparkRelease],
  ["pyspark-client", pysparkRelease],
  ["pyspark-connect", pysparkRelease],
  ["databricks-connect", (release) => sparkIn("Databricks Runtime", release)],
  ["delta-spark", (release) => sparkIn("delta-spark", release)],
];

/** Stands for the last minor release of a major one. */
const LAST = 999;

/** A range that admits the newest release pins nothing. */
function pysparkRelease(release: string): string | undefined {
  const [major = "", minor] = release.split(".");
  return Number(minor) === LAST ? { 2: "2.4", 3: "3.5" }[major] : release;
}

/** The best first: those nearest to the root, then by package, then by file. */
export function pinsIn(files: ProjectFiles, candidates: readonly string[]): Evidence[] {
  const ordered = new Set(PIN_FILES.flatMap((pattern) => candidates.filter((file) => pattern.test(file))));
  const found = [...ordered].flatMap((top) =>
    withIncluded(top, files).flatMap((file) => {
      const text = files.text(file).replace(/#.*/g, "");
      const pins = PACKAGES.map(([name]) => specifierOf(name, text, LOCK_FILE.test(file)));
      return PACKAGES.flatMap(([name, sparkOf], rank) => {
        const specifier = pins[rank];
        if (specifier === undefined) return [];
        const release = newestAllowed(specifier);
        // The two cannot be installed together, so a project that lists both runs elsewhere too.
        const platform = name === "databricks-connect" && pins[0] === undefined ? ("databricks" as const) : undefined;
        const source = `${`${name} ${specifier}`.trim()} in ${files.shown(file)}`;
        return {
          evidence: { platform, spark: release && sparkOf(release), source },
          rank,
          floor: sparkOf(oldestAllowed(specifier) ?? release ?? ""),
          depth: top.split("/").length,
        };
      });
    }),
  );
  const [best, ...others] = found.sort((a, b) => a.depth - b.depth || a.rank - b.rank);
  if (!best) return [];
  // An installer meets every requirement, so another may narrow a range.
  const [floor, ceiling] = [rankOf(best.floor ?? ""), rankOf(best.evidence.spark ?? "")];
  const narrower = others.filter(
    ({ depth, evidence: { spark = "" } }) => depth === best.depth && floor <= rankOf(spark) && rankOf(spark) < ceiling,
  );
  return [...narrower, best, ...others].map(({ evidence }) => evidence);
}

/** With what `-r` and `-c` bring in. */
function withIncluded(file: string, files: ProjectFiles): string[] {
  const all = new Set([file]);
  for (const each of all) {
    for (const [, path = ""] of files.text(each).matchAll(/^[ \t-]*(?:-[rc]|--requirement|--constraint)[ =]*(\S+)/gm))
      all.add(posix.resolve(posix.dirname(each), path));
  }
  return [...all];
}

/** Empty where the package is required in any version. */
function specifierOf(name: string, text: string, isLock: boolean): string | undefined {
  const spelled = name.replace("-", "[-_]");
  if (isLock) {
    const locked = `^name = "${spelled}"\\r?\\nversion = "([^"]+)"|"${spelled}": \\{[^{}]*"version": "==([^"]+)"`;
    const last = [...text.matchAll(new RegExp(locked, "gm"))].at(-1);
    return last && (last[1] ?? last[2]);
  }
  // `pyspark[sql]==4.1.2`, conda's `pyspark=3.5`, and Poetry's `pyspark = "^3.5"` or `{ version = "3.5.1" }`.
  const extras = String.raw`(?: ?\[[^\]\n]*\])?`;
  const inToml = String.raw`"?\s*=\s*(?:\{[^}\n]*version\s*=\s*)?["']|\]\s+version\s*=\s*["']`;
  const required = String.raw`(?:(?<![\w.-])|(?<=dependencies\.))${spelled}${extras}(?:${inToml}|[ (]*(?=[=~<>!])|(?<=- ${spelled}) )((?:[ ,]*[=~^<>!]* *\d[\w.*]*)+)`;
  const specifiers = Array.from(text.matchAll(new RegExp(required, "gi")), ([, specifier = ""]) => specifier.trim());
  const isListed = new RegExp(`^\\s*(?:- )?["']?${spelled}["']?,?\\s*$`, "im").test(text);
  return specifiers.find(newestAllowed) ?? specifiers[0] ?? (isListed ? "" : undefined);
}

/** Nothing unless the specifier is a range. */
function oldestAllowed(specifier: string): string | undefined {
  const [, bound, compatible] = /(?:>=?|\^) *(\d+\.\d+)|~= *(\d+\.\d+)(?![.\d])/.exec(specifier) ?? [];
  return bound ?? compatible ?? (specifier.includes("<") ? "2.4" : undefined);
}

/** The newest release that an installer may choose. A lower bound alone pins nothing. */
function newestAllowed(specifier: string): string | undefined {
  const clauses = specifier.matchAll(/([=~^<>!]*) *(\d+)(?:\.(\d+))?(\.\d+)?[\w.*]*/g);
  const ceilings = Array.from(clauses, ([, operator = "", major = "", minor, patch = ""]): string[] => {
    if (/^[>!]/.test(operator)) return [];
    if (operator === "<" && !Number(patch.slice(1)))
      return [Number(minor) ? `${major}.${Number(minor) - 1}` : `${Number(major) - 1}.${LAST}`];
    if (operator.startsWith("<")) return [`${major}.${minor ?? 0}`];
    const isAnyMinor = minor === undefined || operator === "^" || (operator === "~=" && patch === "");
    return [isAnyMinor ? `${major}.${LAST}` : `${major}.${minor}${patch}`];
  });
  return ceilings.flat().sort((a, b) => rankOf(a) - rankOf(b))[0];
}
