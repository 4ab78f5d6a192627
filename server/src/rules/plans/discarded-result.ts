import type { Span } from "../../base/span.ts";
import type { Discarded, Step, StepKind } from "../../interpreter/facts.ts";
import { insertAt } from "../python-edits.ts";
import type { Fix, Rule, RuleContext } from "../rule.ts";
import { fixOf, holds } from "../writes/sites.ts";
import { at, stepAt } from "./evidence/search.ts";

const UNCHANGED: Partial<Record<StepKind, string>> = {
  repartition: "keeps its partitions",
  coalesce: "keeps its partitions",
  sort: "stays unsorted",
  hint: "gets no hint",
};

export const discardedResult: Rule = {
  name: "discarded-result",
  severity: "warning",
  docs: {
    what: "The result of `repartition`, `coalesce`, a sort or a hint is thrown away.",
    why: "A DataFrame never changes. These methods return a new one, so a statement that does not keep it has no effect at all.",
    wrong: `trips = spark.read.parquet("/data/trips")
trips.repartition(64)
trips.write.parquet("/data/out")`,
    right: `trips = spark.read.parquet("/data/trips")
trips = trips.repartition(64)
trips.write.parquet("/data/out")`,
    ignore: "In a test that only checks whether the call raises.",
  },
  *check(context) {
    for (const discarded of context.facts.discarded) {
      const { call, plan, variable, displayed } = discarded;
      // `cache()` returns its receiver, so the step may be the call before it.
      const step = stepAt(context.facts, plan.origin) ?? stepAt(context.facts, call.origin);
      const unchanged = step && UNCHANGED[step.kind];
      if (!step?.call || !unchanged || !holds(call.statement, step.origin.span)) continue;
      const isDirect = variable !== undefined && step.call.receiver?.end === variable.span.end;
      // The end of a cell shows its frame. Only a plain `df.repartition(8)` there looks like an attempt to change `df`.
      if (displayed && (!isDirect || step.kind === "sort")) continue;
      const effect = isDirect ? `\`${variable.value}\` ${unchanged}` : "the statement does nothing";
      yield {
        ...at(step.origin),
        severity: displayed ? "info" : undefined,
        message: `${step.call.name} returns a new frame, which is thrown away, so ${effect}. Assign the result.`,
        fixes: () => (isDirect ? assign(context, discarded, step) : []),
      };
    }
  },
};

/** Whether assigning to a name here changes the variable that later lines read. In a function, a global's would not. */
function isAssignable(text: string, name: string, { start }: Span): boolean {
  const lines = text.slice(0, start).split(/\r\n|\n|\r/);
  let depth = lines.at(-1)?.length ?? 0;
  const header = lines.findLastIndex((line) => {
    const indent = line.search(/[^\s#)]/);
    if (indent < 0 || indent >= depth || /^\s*[#)]/.test(line)) return false;
    depth = indent;
    return /^\s*(?:async )?def /.test(line);
  });
  const scope = lines.slice(Math.max(header, 0)).join("\n");
  const word = `(?<![\\w.])${name}\\b`;
  if (new RegExp(`\\bfor\\b[^\\n:]*${word}[^\\n:]*\\bin\\b`).test(scope)) return false;
  const parameters = /^[^]*?\)[^)\n]*:/.exec(scope)?.[0] ?? "";
  return header < 0 || new RegExp(word).test(parameters) || new RegExp(`${word}[\\w\\s,:.]*=(?!=)`).test(scope);
}

function assign(context: RuleContext, { call: { statement }, variable }: Discarded, { kind }: Step): Fix[] {
  if (!variable) return [];
  const name = variable.value;
  if (!name.includes(".") && !isAssignable(context.source(statement.file) ?? "", name, statement)) return [];
  const edit = insertAt(statement.file, statement.start, `${name} = `);
  return fixOf(`Assign the result to \`${name}\``, kind === "hint" ? "safe" : "unsafe", [edit]);
}
