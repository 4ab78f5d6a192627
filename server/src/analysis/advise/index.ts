import type { Analysis } from "../analysis.ts";
import type { Advice } from "../api.ts";

export function adviseLayouts(_analysis: Analysis): Advice[] {
  throw new Error("advice is not implemented");
}
