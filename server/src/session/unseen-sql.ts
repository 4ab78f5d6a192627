// SQL that is not followed may be any statement, until the code uses its result as only a query's result is used.

import { LIMITS } from "../base/limits.ts";
import { type Span, spanKey } from "../base/span.ts";
import { placeholder } from "../base/symbolic.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Context } from "./context.ts";

class UnseenStatements {
  readonly withdrawals = new Map<LogicalPlan, () => void>();
}

export function runUnseenSql(context: Context, span: Span, result: Frame): void {
  const { withdrawals } = context.service(UnseenStatements);
  if (withdrawals.size >= LIMITS.unseenStatements) return context.unseenCode(span);
  const doubt = context.doubt({ provisional: true });
  const key = placeholder("key", `${spanKey(span)}#${doubt.serial}`);
  context.settings = context.settings.opened(span, key);
  withdrawals.set(result.plan, () => {
    if (context.settings.entry(key)) context.settings = context.settings.without(key);
    if (context.doubts.get().includes(doubt))
      context.doubts.set(context.doubts.get().filter((other) => other !== doubt));
  });
}

/** The code transforms or writes a frame, so the SQL that gave it was a query and changed nothing. */
export function usedAsQuery(context: Context, { plan }: Frame): void {
  context.service(UnseenStatements).withdrawals.get(plan)?.();
}
