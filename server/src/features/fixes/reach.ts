// Whom an edit reaches besides the runs in sight. No trial can vouch for those.

import type { Span } from "../../base/span.ts";
import type { Analysis } from "../../engine/analysis.ts";
import { clausesAround } from "../../rules/edits/python-blocks.ts";
import type { Finding, Fix } from "../../rules/shared/rule.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import { type Clause, parseModule } from "../../syntax/python/module.ts";

function around({ inputs }: Analysis, { file, start }: Span): Clause[] {
  const source = inputs.documents.get(file)?.source;
  return source && !isSqlFile(file) ? clausesAround(parseModule(source), start) : [];
}

/** The Python statement that holds a place. In SQL, the place itself. */
export function statementAround(analysis: Analysis, span: Span): Span {
  const { start, end } = around(analysis, span).at(-1) ?? span;
  return { file: span.file, start, end };
}

export const ELSEWHERE = "edits another statement, which other code may share";

function doubtAbout({ keyword, line, name, text }: Clause, isInnermost: boolean): string | undefined {
  if (line.kind === "def" && line.parameters.length > 0) return `applies to every call of \`${name}\``;
  if (keyword === "for" || keyword === "while") return "applies to every pass of the loop";
  if (keyword === "try") return "may change what the `try` catches";
  return isInnermost && /\b(?:lambda|for)\b/.test(text) ? "applies each time that the expression runs" : undefined;
}

/** What keeps a fix from being safe, from where its edits lie. */
export function doubtsOfPlace(analysis: Analysis, finding: Finding, { edits }: Fix): string[] {
  const own = around(analysis, finding.span).at(-1);
  const doubts = edits.flatMap(({ span }) => {
    const clauses = around(analysis, span);
    const found = clauses.flatMap((clause) => doubtAbout(clause, clause === clauses.at(-1)) ?? []).slice(-1);
    const isOwn = own && span.file === finding.span.file && span.start <= own.end && own.start <= span.end;
    return found.length > 0 || isOwn ? found : [ELSEWHERE];
  });
  return [...new Set(doubts)];
}
