import type { Origin } from "../base/span.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";

/** The nodes of some plans. One side of a self-join is a copy, for which its original stands. */
export class UsedPlans {
  readonly nodes = new Set<LogicalPlan>();
  /** The copies that were met, without those inside them. */
  readonly copies = new Set<LogicalPlan>();
  readonly #origins = new Set<Origin | undefined>();

  add(root: LogicalPlan): this {
    const pending = [root];
    for (let plan = pending.pop(); plan; plan = pending.pop()) {
      if (plan.copyOf) {
        this.copies.add(plan);
        plan = plan.copyOf;
      }
      if (this.nodes.has(plan)) continue;
      this.nodes.add(plan);
      this.#origins.add(plan.origin);
      pending.push(...plan.children, ...((plan.kind === "union" && plan.absorbed) || []));
    }
    return this;
  }

  has(plan: LogicalPlan): boolean {
    if (this.nodes.has(plan)) return true;
    if (plan.kind === "alias") return this.has(plan.children[0]);
    return plan.origin !== undefined && this.#origins.has(plan.origin);
  }
}
