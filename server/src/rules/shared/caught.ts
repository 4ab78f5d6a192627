// An error that an `except` catches does not stop the job.

import { mayBothRun } from "../../base/run-order.ts";
import type { Facts } from "../../session/facts.ts";
import type { Write } from "../../tables/catalog/write.ts";
import type { Finding } from "./rule.ts";

/** The code is ready for the error, or else it goes on without the write, and the author may never hear of it. */
export function asCaught(finding: Finding, isExpected: boolean): Finding {
  const outcome = isExpected ? "" : ", so the job goes on without it";
  return {
    ...finding,
    severity: isExpected ? "info" : "warning",
    message: `${finding.message} An \`except\` catches the error${outcome}.`,
  };
}

/** Whether the next write runs in this one's place, or goes to the same target. */
export function hasFallback(write: Write, { writes }: Facts): boolean {
  const next = writes[writes.indexOf(write) + 1];
  return next !== undefined && (next.target.name === write.target.name || !mayBothRun(write.order, next.order));
}
