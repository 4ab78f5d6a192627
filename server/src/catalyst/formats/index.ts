import type { JoinExec, PhysicalPlan } from "../physical/plan.ts";
import type { PlannedScan, ScanRequest } from "../physical/scans.ts";
import type { Settings } from "../settings.ts";

/** The scan of a table format that has its own. Nothing for Spark's file formats. */
export function planFormatScan(_request: ScanRequest): PlannedScan | undefined {
  return undefined;
}

/** Whether both inputs of a join come from storage in partitions that line up, so that neither needs a shuffle. */
export function isStoragePartitioned(_join: JoinExec, _inputs: readonly PhysicalPlan[], _settings: Settings): boolean {
  return false;
}
