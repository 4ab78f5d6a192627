// The words for work that was skipped.
import { formatNumber } from "../base/bounds.ts";
import { LIMITS, type LimitName } from "../base/limits.ts";
import type { Skipped } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { Problem } from "./api.ts";
import { faultMessage } from "./problems.ts";

/** A problem, before its place is turned into lines. */
export interface SpanProblem {
  readonly kind: Problem["kind"];
  readonly span: Span;
  readonly message: string;
  /** It is worth telling in the file whose run met it, too. */
  readonly spoilsCaller?: boolean;
  readonly isWarning?: boolean;
}

const LIMIT_MESSAGES: Partial<Record<LimitName, (limit: string) => string>> = {
  nesting: (limit) => `Skipped code that is nested more than ${limit} levels deep.`,
  callDepth: (limit) => `Did not follow a call that is more than ${limit} calls deep.`,
  loopSteps: (limit) => `Did not follow the passes of a loop one by one after ${limit} statements and calls.`,
  loopIterations: (limit) => `Did not follow a loop of more than ${limit} iterations one by one.`,
  steps: (limit) => `Stopped following calls and loops after ${limit} steps in this file.`,
  planNodes: (limit) => `The plan has more than ${limit} operators, so its earlier part is left out.`,
  planDepth: (limit) => `The plan is more than ${limit} operators deep, so its earlier part is left out.`,
  planColumns: (limit) => `The frame has more than ${limit} columns, so the plan up to here is left out.`,
  expandValues: (limit) =>
    `The grouping sets or DISTINCT aggregates expand to more than ${limit} values, so the plan up to here is left out.`,
  plannedForAdvice: (limit) =>
    `Advice leaves out this query and the larger ones of its job, whose others already have ${limit} operators.`,
  planText: (limit) =>
    `Left out the plans from here on: those above fill ${limit} characters. Ask for one by its line.`,
  constantLength: (limit) => `Did not compute a value of more than ${limit} characters or items.`,
  configValues: (limit) => `Did not read a file of more than ${limit} values.`,
  sqlLength: (limit) => `Skipped SQL of more than ${limit} characters.`,
  catalogRounds: (limit) =>
    `The jobs that feed this one had not settled after ${limit} rounds, so columns and sizes may be missing here.`,
};

export function limitProblem(name: LimitName, span: Span): SpanProblem {
  const limit = formatNumber(LIMITS[name]);
  return {
    kind: "limit",
    span,
    message: LIMIT_MESSAGES[name]?.(limit) ?? `Skipped: past the limit ${name} (${limit}).`,
  };
}

export function problemOfSkipped(skipped: Skipped): SpanProblem {
  const { span } = skipped;
  if (skipped.cause === "limit")
    return { ...limitProblem(skipped.limit, span), spoilsCaller: skipped.limit === "steps" };
  if (skipped.cause === "file") {
    const fault = skipped.fault === "missing" ? "is missing or too large" : `cannot be read as ${skipped.fault}`;
    return {
      kind: "unreadable",
      isWarning: true,
      span,
      message: `${skipped.name} ${fault}, so its values are unknown.`,
    };
  }
  if (skipped.cause === "syntax")
    return { kind: "syntax", span, message: "Skipped a statement that is not valid Python." };
  return { kind: "fault", span, message: faultMessage("this statement", skipped.error), spoilsCaller: true };
}
