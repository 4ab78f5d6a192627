import type { Token } from "./tokens.ts";
import type { Command } from "./tree.ts";

/** The partition commands. `name` is a table name, and `IF ...` may stand before `PARTITION`. */
const COMMANDS = [
  "MSCK REPAIR TABLE name",
  "REPAIR TABLE name",
  "SHOW PARTITIONS name",
  "ALTER TABLE name ADD PARTITION (",
  "ALTER TABLE name DROP PARTITION (",
  "ALTER TABLE name RECOVER PARTITIONS",
].map((command) => command.split(" "));

/** Commands with a keyword too few, too many or out of place: what comes before, the wrong words, and the right ones. */
const GARBLED = [
  ["MSCK", "REPAIR", "REPAIR TABLE"],
  ["MSCK", "TABLE", "REPAIR TABLE"],
  ...["IN", "FROM", "ON", "OF", "FOR", "TABLE"].map((extra) => ["SHOW", `PARTITIONS ${extra}`, "PARTITIONS"] as const),
  ["ALTER TABLE name ADD", "PARTITION IF NOT EXISTS", "IF NOT EXISTS PARTITION"],
  ["ALTER TABLE name DROP", "PARTITION IF EXISTS", "IF EXISTS PARTITION"],
] as const;

/** The place after these words, if the tokens have them from `from` on. */
function after(words: string, tokens: readonly Token[], from: number): number | undefined {
  let at = from;
  for (const word of words.split(" ")) {
    if (tokens[at++]?.key !== word && word !== "name") return undefined;
    while (word === "name" && tokens[at]?.key === ".") at += 2;
  }
  return at;
}

function findGarbled(tokens: readonly Token[]): Command | undefined {
  for (const [before, wrong, intended] of GARBLED) {
    const start = after(before, tokens, 0);
    const end = start && after(wrong, tokens, start);
    if (!start || !end) continue;
    // One name, or one partition, must follow. Otherwise the last word may itself be the table's name.
    const [next, afterName] = [tokens[end], after("name", tokens, end) ?? 0];
    const isName =
      (next?.kind === "word" || next?.kind === "quoted") &&
      next.key !== "PARTITION" &&
      !isSlip(next.key, "TABLE") &&
      next.key !== "TABLE";
    const fits = before.startsWith("ALTER")
      ? next?.key === "("
      : isName && ["", ";", "PARTITION"].includes(tokens[afterName]?.key ?? "");
    const words = tokens.slice(start, end);
    const word = {
      text: words.map(({ text }) => text).join(" "),
      start: words[0]?.start ?? 0,
      end: words.at(-1)?.end ?? 0,
    };
    if (fits) return { kind: "misspelt", word, intended };
  }
  return undefined;
}

/** Finds a statement that is a partition command but for a slip in one keyword, or in the words around one. */
export function findMisspelling(tokens: readonly Token[]): Command | undefined {
  const garbled = findGarbled(tokens);
  if (garbled) return garbled;
  for (const words of COMMANDS) {
    const slips = slipsFrom(words, tokens);
    if (slips?.length === 1) return slips[0];
  }
  return undefined;
}

function slipsFrom(words: readonly string[], tokens: readonly Token[]): Command[] | undefined {
  const slips: Command[] = [];
  let at = 0;
  for (const intended of words) {
    while (intended === "PARTITION" && ["IF", "NOT", "EXISTS"].includes(tokens[at]?.key ?? "")) at++;
    const word = tokens[at++];
    if (word === undefined) return undefined;
    if (intended === "name") {
      while (tokens[at]?.key === ".") at += 2;
    } else if (word.key !== intended) {
      if (word.kind !== "word" || !isSlip(word.key, intended)) return undefined;
      slips.push({ kind: "misspelt", word, intended });
    }
  }
  return slips;
}

/** One letter is added, dropped or changed, or two neighbours are swapped. */
function isSlip(typed: string, intended: string): boolean {
  let same = 0;
  while (same < typed.length && typed[same] === intended[same]) same++;
  const [a, b] = [typed.slice(same), intended.slice(same)];
  const swapped = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return swapped || a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1);
}
