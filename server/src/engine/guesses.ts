// A run finds tables by guesses: that a parameter has its default, or that names spelt alike mean one table. To tell
// which findings rest on one, the job is checked again without it.
import { groupBy } from "../base/collections.ts";
import type { Guess } from "../base/outside.ts";
import { spanKey } from "../base/span.ts";
import type { Work } from "../base/work.ts";
import type { Finding, Rule, Severity } from "../rules/shared/rule.ts";

type Found = Omit<Finding, "fixes"> & { readonly rule: Rule; readonly fixesFrom?: unknown };

const GUESSES_NAMED = 3;

/** The least sure first, each with the most that a finding which needs it can be. */
const GRADES: readonly (readonly [Guess["kind"], Severity])[] = [
  ["spelling", "info"],
  ["default", "warning"],
];

const severityOf = ({ severity, rule }: Found): Severity => severity ?? rule.severity;
const isAlarm = (finding: Found): boolean => ["error", "warning"].includes(severityOf(finding));
const placeOf = ({ rule, span, calls = [] }: Found): string => [rule.name, ...[span, ...calls].map(spanKey)].join();

/** The guesses about the names in a finding's message, or else all of the job's. */
function conditionOf({ message }: Found, texts: readonly string[]): string {
  const named = texts.filter((text) => text.match(/`[^`]+`/g)?.some((name) => message.includes(name)));
  const shown = named.length > 0 ? named : texts;
  return shown.slice(0, GUESSES_NAMED).join(", and ") + (shown.length > GUESSES_NAMED ? ", and so on" : "");
}

/** A finding that needs a guess says so, is never an error, and has no fix. A guess never changes a proven alarm. */
export function* withGuessesTold<T extends Found>(
  findings: readonly T[],
  guesses: readonly Guess[],
  checkWithout: (kinds: readonly Guess["kind"][], rules: readonly Rule[]) => Work<readonly T[]>,
): Work<readonly T[]> {
  const told = new Map<T, T>();
  for (const [grade, [kind, severity]] of GRADES.entries()) {
    const texts = guesses.filter((guess) => guess.kind === kind).map(({ text }) => text);
    // A default is sure enough for advice, and a namesake is not.
    const isGraded = (finding: T) => kind === "spelling" || isAlarm(told.get(finding) ?? finding);
    const alarms = texts.length > 0 ? findings.filter(isGraded) : [];
    if (alarms.length === 0) continue;
    const kinds = GRADES.slice(0, grade + 1).map(([each]) => each);
    const proven = groupBy(yield* checkWithout(kinds, [...new Set(alarms.map(({ rule }) => rule))]), placeOf);
    for (const finding of alarms) {
      const alike = proven.get(placeOf(finding)) ?? [];
      if (alike.some((other) => severityOf(other) === severityOf(finding))) continue;
      const milder = alike.find(isAlarm);
      const assumed = {
        message: `${finding.message} This assumes that ${conditionOf(finding, texts)}.`,
        severity: isAlarm(finding) ? severity : severityOf(finding),
        fixesFrom: undefined,
      };
      told.set(finding, {
        ...finding,
        ...(milder ? { message: milder.message, severity: severityOf(milder) } : assumed),
      });
    }
  }
  return findings.map((finding) => told.get(finding) ?? finding);
}
