// What holds for the errors of every rule about writes.

import { type Span, spanKey } from "../../base/span.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { layoutColumnsOf } from "../../tables/writes/layout-faults.ts";
import { createsExistingTable } from "../../tables/writes/refusals.ts";
import { asCaught, hasFallback } from "./caught.ts";
import { holds } from "./findings.ts";
import type { Finding, Rule } from "./rule.ts";
import { finalCall } from "./sites.ts";

export function withErrorsRefined(rule: Rule): Rule {
  return {
    ...rule,
    check(context) {
      const { writes } = context.facts;
      const findings = [...(rule.check?.(context) ?? [])];
      const errors = findings.filter(({ severity = rule.severity }) => severity === "error");
      return findings.flatMap((finding) => {
        if (!errors.includes(finding)) return finding;
        const refined = atFaultyCall(finding, errors, writes);
        const own = writes.filter((write) => concerns(finding, write));
        if (own.length > 0 && own.every(({ isUnreached }) => isUnreached)) return [];
        if (own.length === 0 || !own.every(({ caught }) => caught)) return refined;
        const worksInOtherCalls = refined.span !== finding.span;
        const isExpected = own.some((write) => createsExistingTable(write) || hasFallback(write, context.facts));
        return asCaught(refined, worksInOtherCalls || isExpected);
      });
    },
  };
}

function concerns({ span, calls }: Finding, write: Write): boolean {
  const parts = [
    finalCall(write)?.statement ?? write.origin.span,
    ...(write.calls ?? []).map((call) => call.parentheses),
    ...layoutColumnsOf(write.layout).flatMap((column) => column.span ?? []),
  ];
  return write.origin.calls === calls && parts.some((part) => holds(part, span));
}

/** How many calls two chains start with alike. */
function sharedCalls(a: readonly Span[], b: readonly Span[]): number {
  const at = a.findIndex((call, index) => !b[index] || spanKey(call) !== spanKey(b[index]));
  return at < 0 ? a.length : at;
}

/** A helper's write that raises for only some of its calls is the fault of those calls, so the error is shown there. */
function atFaultyCall(finding: Finding, errors: readonly Finding[], writes: readonly Write[]): Finding {
  const { span, calls = [], related = [] } = finding;
  const line = calls.length > 0 && writes.find((write) => concerns(finding, write))?.origin.span;
  const working = writes.filter(
    (write) => line && holds(line, write.origin.span) && !errors.some((error) => concerns(error, write)),
  );
  const depth = Math.max(...working.map(({ origin }) => sharedCalls(calls, origin.calls)));
  const call = calls[depth];
  if (!call) return finding;
  const message = finding.message.replace("raises here", "raises in this call");
  return {
    ...finding,
    span: call,
    calls: calls.slice(0, depth),
    message,
    related: [{ span, message: "Raises here" }, ...related],
  };
}
