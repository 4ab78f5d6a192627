import { sameResult } from "./logical/fingerprint.ts";
import { make } from "./logical/make.ts";
import type { Cache, LogicalPlan } from "./logical/plan.ts";
import { sizeInBytes } from "./logical/statistics.ts";
import type { UseCache } from "./optimizer/finish-analysis.ts";
import { optimize } from "./optimizer/optimizer.ts";
import { assumptionsOf } from "./physical/assumptions.ts";
import type { PlannedQuery } from "./physical/plan.ts";
import { planOperators } from "./physical/planner.ts";
import { prepare } from "./physical/preparations.ts";
import type { Settings } from "./settings.ts";

export type { PlannedQuery };

const cachePlans = new WeakMap<LogicalPlan, { caches: readonly Cache[]; columns: string; query: PlannedQuery }>();

/** A cached plan keeps its bucketed scans, since later queries may gain from them. */
function cachedScans(caches: readonly Cache[]): UseCache {
  return (analysed, closed) => {
    const cache = analysed.kind === "hint" ? undefined : caches.find(({ plan }) => sameResult(plan, analysed));
    if (cache === undefined) return closed;
    // Many queries read one cache. Its plan depends on them only through the columns that they name.
    const columns = closed.output.map(({ id }) => id).join();
    const known = cachePlans.get(analysed);
    const query =
      known?.caches === caches && known.columns === columns
        ? known.query
        : planQuery(closed, cache.settings.with("spark.sql.sources.bucketing.autoBucketedScan.enabled", "false"));
    cachePlans.set(analysed, { caches, columns, query });
    return make({
      kind: "cached",
      children: [],
      columns: closed.output,
      cache,
      query,
      sizeInBytes: sizeInBytes(query.optimized),
      origin: cache.origin,
    });
  };
}

/** Plans a frame as Spark does when an action, a write or `explain()` asks for it. */
export function planQuery(plan: LogicalPlan, settings: Settings, caches: readonly Cache[] = []): PlannedQuery {
  const optimized = optimize(plan, settings, cachedScans(caches));
  const { root, adaptive } = prepare(planOperators(optimized, settings, true), optimized, settings);
  let assumptions: readonly string[] | undefined;
  return {
    root,
    optimized,
    adaptive,
    settings,
    get assumptions() {
      return (assumptions ??= assumptionsOf(root, settings));
    },
  };
}
