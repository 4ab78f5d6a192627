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

/** Finds a statement that is a partition command but for a slip in one keyword. */
export function findMisspelling(tokens: readonly Token[]): Command | undefined {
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
