import type { PlanReport, Source } from "../../../server/src/lsp/protocol.ts";

export type ToPanel =
  | { readonly type: "plan"; readonly report: PlanReport; readonly place: string }
  /** The call is gone, or half typed. */
  | { readonly type: "outdated" };

export type FromPanel =
  | { readonly type: "ready" }
  | { readonly type: "reveal"; readonly location: Source }
  | { readonly type: "apply"; readonly title: string }
  | { readonly type: "copy"; readonly text: string };
