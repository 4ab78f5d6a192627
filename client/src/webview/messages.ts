import type { PlanReport, Source } from "../../../server/src/lsp/protocol.ts";

export type ToPanel =
  /** `isNew` tells the plan of another call from the same one after an edit. */
  | { readonly type: "plan"; readonly report: PlanReport; readonly place: string; readonly isNew: boolean }
  /** The call is gone, or half typed. */
  | { readonly type: "outdated" };

export type FromPanel =
  | { readonly type: "ready" }
  | { readonly type: "reveal"; readonly location: Source }
  | { readonly type: "apply"; readonly title: string }
  | { readonly type: "copy"; readonly text: string };
