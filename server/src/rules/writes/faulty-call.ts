import { type Span, spanKey } from "../../base/span.ts";
import type { Write } from "../../storage/write.ts";
import type { Finding, Rule } from "../rule.ts";
import { finalCall, holds } from "./sites.ts";

/** A helper's write that raises for only some of its calls is the fault of those calls, so the error is shown there. */
export function blamingCalls(rule: Rule): Rule {
  return {
    ...rule,
    check(context) {
      const findings = [...(rule.check?.(context) ?? [])];
      const errors = findings.filter(({ severity = rule.severity }) => severity === "error");
      return findings.map((finding) =>
        errors.includes(finding) ? atFaultyCall(finding, errors, context.facts.writes) : finding,
      );
    },
  };
}

function concerns({ span, calls }: Finding, write: Write): boolean {
  return write.origin.calls === calls && holds(finalCall(write)?.statement ?? write.origin.span, span);
}

/** How many calls two chains start with alike. */
function sharedCalls(a: readonly Span[], b: readonly Span[]): number {
  const at = a.findIndex((call, index) => !b[index] || spanKey(call) !== spanKey(b[index]));
  return at < 0 ? a.length : at;
}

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
