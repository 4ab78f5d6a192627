// Scripts in other languages, as shell scripts.
import { UNKNOWN } from "./data.ts";

const ASSIGNMENT = /^(?:export +|override +)?([\w.-]+) *(\+|\?|!|:{0,2})= *([^#]*)/;
const DEEPEST = 8;
const LONGEST_VALUE = 100_000;

/** The lines that launch a job in a batch file, PowerShell, a Dockerfile or the like. Their variables are unknown. */
export function commandLinesOf(script: string): string {
  const lines = script.replace(/^[ \t]*(?:#|\/\/|::|rem\b|@?echo\b).*/gim, "").replace(/[\\^`][ \t]*\r?\n/g, " ");
  const commands = lines.match(/(?:spark[23]?-submit|\b(?:aws|gcloud)\s).*/g) ?? [];
  return commands.map(inShellSyntax).join("\n");
}

function inShellSyntax(command: string): string {
  // A Dockerfile's list of words, cut off after its first quote.
  const words = /^[\w-]+", *"/.test(command) ? `"${command.replace(/", *"/g, '" "').replace(/\]\s*$/, "")}` : command;
  const line = words.replace(/%[\w~]+%|%\*|\$env:\w+/g, UNKNOWN).replace(/\\(?=\w)/g, "/");
  // The command may have stood in a string, whose closing quote is left.
  const isUnbalanced = ["'", '"'].some((quote) => line.split(quote).length % 2 === 0);
  return isUnbalanced ? line.replace(/["']/g, "") : line;
}

/** A Makefile's recipes as one shell script, with Make's variables filled in. */
export function recipesOf(makefile: string): string {
  const lines = makefile.replace(/[ \t]*\\\r?\n\s*/g, " ").split(/\r?\n/);
  const variables = new Map<string, string>();
  let conditions = 0;
  for (const line of lines) {
    conditions += /^ *ifn?(?:eq|def)\b/.test(line) ? 1 : /^ *endif\b/.test(line) ? -1 : 0;
    const [, name, operator, written = ""] = ASSIGNMENT.exec(line.replace(/^ +/, "")) ?? [];
    if (name === undefined || (operator === "?" && variables.has(name))) continue;
    const value = operator === "!" || conditions > 0 ? UNKNOWN : written.trim();
    variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value);
  }
  const expand = (text: string, depth: number): string =>
    text.replace(/\$(?:\(((?:[^()]|\([^()]*\))*)\)|\{([^{}]*)\}|(.))/g, (_, round, curly, single) => {
      if (single === "$") return "$";
      const value = depth < DEEPEST ? variables.get(String(round ?? curly ?? single)) : undefined;
      const expanded = value === undefined ? UNKNOWN : expand(value, depth + 1);
      return expanded.length > LONGEST_VALUE ? UNKNOWN : expanded;
    });
  return lines.flatMap((line) => (line.startsWith("\t") ? expand(line.replace(/^[\s@+-]+/, ""), 0) : [])).join("\n");
}
