// The writes and merges of a run by their target, with those of the passes and calls that are run only for their effects.

import { remember } from "../base/collections.ts";
import type { TableKey } from "../tables/catalog/catalog.ts";
import type { TargetChange } from "../tables/catalog/write.ts";
import type { Context } from "./context.ts";

class TargetChanges {
  readonly byTarget = new Map<string, TargetChange[]>();
}

/** The list goes on growing. Each entry point has its own, as each is a job of its own. */
export function changesOf(context: Context, key: TableKey): TargetChange[] {
  return remember(context.service(TargetChanges).byTarget, `${context.entryPoint?.start} ${key}`, () => []);
}
