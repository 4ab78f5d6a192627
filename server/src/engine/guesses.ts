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

/** An error or a warning that needs a guess says so, is never an error, and has no fix. One that a guess only makes graver stays as it was. */
export function* withGuessesTold<T extends Found>(
  findings: readonly T[],
  guesses: readonly Guess[],
  checkWithout: (kinds: readonly Guess["kind"][], rules: readonly Rule[]) => Work<readonly T[]>,
): Work<readonly T[]> {
  const told = new Map<T, T>();
  for (const [grade, [kind, severity]] of GRADES.entries()) {
    const texts = guesses.filter((guess) => guess.kind === kind).map(({ text }) => text);
    const alarms =
      texts.length > 0 ? findings.filter((finding) => isAlarm(finding) && isAlarm(told.get(finding) ?? finding)) : [];
    if (alarms.length === 0) continue;
    const kinds = GRADES.slice(0, grade + 1).map(([each]) => each);
    const proven = groupBy(yield* checkWithout(kinds, [...new Set(alarms.map(({ rule }) => rule))]), placeOf);
    const condition =
      texts.slice(0, GUESSES_NAMED).join(", and ") + (texts.length > GUESSES_NAMED ? ", and so on" : "");
    for (const finding of alarms) {
      const alike = proven.get(placeOf(finding)) ?? [];
      if (alike.some((other) => severityOf(other) === severityOf(finding))) continue;
      const milder = alike.find(isAlarm);
      const assumed = { message: `${finding.message} This assumes that ${condition}.`, severity, fixesFrom: undefined };
      told.set(finding, {
        ...finding,
        ...(milder ? { message: milder.message, severity: severityOf(milder) } : assumed),
      });
    }
  }
  return findings.map((finding) => told.get(finding) ?? finding);
}
