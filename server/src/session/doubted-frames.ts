// Frames in whose place code out of sight may have put others: a view that it can reach, a decorated function's result, or
// one that stands for a list of unlike frames. Plans go on assuming them. They prove no column to be missing,
// and no folder to be read.

import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Context } from "./context.ts";
import { UsedPlans } from "./used-plans.ts";

class DoubtedFrames {
  readonly plans = new Set<LogicalPlan>();
}

export function doubtFrame(context: Context, plan: LogicalPlan): void {
  context.service(DoubtedFrames).plans.add(plan);
}

export function doubtedFramesIn(context: Context, plan: LogicalPlan): LogicalPlan[] {
  const { plans } = context.service(DoubtedFrames);
  return plans.size > 0 ? [...new UsedPlans().add(plan).nodes].filter((node) => plans.has(node)) : [];
}
