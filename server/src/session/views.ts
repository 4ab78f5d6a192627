// A view made from a frame keeps that frame. One made in SQL keeps its text, so it follows what it reads.

import { CellMap } from "../base/cell-map.ts";
import { LIMITS } from "../base/limits.ts";
import { foldName, isSymbolic } from "../base/symbolic.ts";
import { mayEqual } from "../base/wildcards.ts";
import { mergeBranches } from "../catalyst/analyzer/branches.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import { isCached, uncacheNamed, uncacheReaders } from "./caches.ts";
import type { Context } from "./context.ts";
import { SessionCatalog } from "./session-catalog.ts";

export type ViewScope = "temporary" | "global" | "permanent";

/** By table or view that was read: whether it is still what it was then. */
type Inputs = Map<string, () => boolean>;

interface View {
  frame: Frame;
  /** Analyses the text of a SQL view. */
  readonly analyse?: () => Frame;
  inputs?: Inputs;
  /** How many doubts had arisen when it was made. */
  after?: number;
}

class Views {
  readonly byKey: CellMap<View>;
  /** The inputs of the view that is being analysed. */
  reading: Inputs | undefined;

  constructor(context: Context) {
    this.byKey = new CellMap<View>(context, (a, b, at) =>
      a && b
        ? { frame: mergeBranches(a.frame, b.frame, context.origin(at)), after: Math.min(a.after ?? 0, b.after ?? 0) }
        : (a ?? b),
    );
  }

  analysed(analyse: () => Frame): View {
    const [around, inputs] = [this.reading, new Map() as Inputs];
    this.reading = inputs;
    try {
      return { frame: analyse(), analyse, inputs };
    } finally {
      this.reading = around;
    }
  }
}

function keyOf(context: Context, name: string, scope: ViewScope): string {
  if (scope === "permanent") return `permanent:${context.service(SessionCatalog).qualify(name)}`;
  const parts = nameParts(name.trim()).map(foldName);
  return `view:${(scope === "global" && parts.length === 1 ? ["global_temp", ...parts] : parts).join(".")}`;
}

/** The scope of the view that a name now stands for. */
export function scopeOfView(context: Context, name: string): ViewScope | undefined {
  return (["temporary", "permanent"] as const).find((scope) => hasView(context, name, scope));
}

export function hasView(context: Context, name: string, scope: ViewScope): boolean {
  return context.service(Views).byKey.get(keyOf(context, name, scope)) !== undefined;
}

/** Tells the view that is being analysed, if any, of something that it reads. */
export function noteInput(context: Context, key: string, stands: () => boolean): void {
  context.service(Views).reading?.set(key, stands);
}

/** The frame of a view as it stands. */
export function readView(context: Context, name: string): Frame | undefined {
  const views = context.service(Views);
  const scope = scopeOfView(context, name);
  const key = keyOf(context, name, scope ?? "temporary");
  const view = views.byKey.get(key);
  if (!view) return undefined;
  const { analyse, inputs } = view;
  const isStale = inputs && inputs.size <= LIMITS.viewInputs && [...inputs.values()].some((stands) => !stands());
  if (analyse && isStale && !isCached(context, view.frame)) {
    // A view that has come to read itself meets its last frame.
    view.inputs = undefined;
    Object.assign(view, views.analysed(analyse));
  }
  noteInput(context, key, () => views.byKey.get(key) === view);
  if (views.reading && views.reading.size <= LIMITS.viewInputs)
    for (const [input, stands] of view.inputs ?? []) views.reading.set(input, stands);
  return view.frame;
}

/** Whether code that is not followed may have replaced a view since it was made. */
export function isViewInDoubt(context: Context, name: string): boolean {
  const key = keyOf(context, name, "temporary");
  const { after = Infinity } = context.service(Views).byKey.get(key) ?? {};
  return context.doubts.get().some((doubt) => doubt.serial > after && (!doubt.key || mayEqual(doubt.key, key)));
}

/** Code that is not followed may have replaced the views that fit a name. */
export function doubtViews(context: Context, name: string): void {
  context.doubt({ key: keyOf(context, name, "temporary") });
}

function put(context: Context, name: string, scope: ViewScope, view: View | undefined): void {
  const { byKey } = context.service(Views);
  const key = keyOf(context, name, scope);
  if (view && scope === "temporary") context.facts.temporaryViews.push(foldName(name));
  const old = byKey.get(key);
  if (old && old.frame.plan !== view?.frame.plan) {
    if (old.analyse) uncacheReaders(context, old.frame);
    else uncacheNamed(context, old.frame);
  }
  if (view && isSymbolic(name)) doubtViews(context, name);
  byKey.set(key, view && { ...view, after: context.doubtCount });
}

export function defineView(context: Context, name: string, frame: Frame, scope: ViewScope): void {
  put(context, name, scope, { frame });
}

/** `analyse` is run now, and again when something that it read has changed, with the database of now as the current one. */
export function defineSqlView(context: Context, name: string, analyse: () => Frame, scope: ViewScope): Frame {
  const catalog = context.service(SessionCatalog);
  const { namespace } = catalog;
  const view = context.service(Views).analysed(() => catalog.within(namespace, analyse));
  put(context, name, scope, view);
  return view.frame;
}

export function dropView(context: Context, name: string, scope = scopeOfView(context, name)): void {
  if (scope) put(context, name, scope, undefined);
}

export function renameView(context: Context, from: string, to: string, scope: ViewScope): void {
  const { byKey } = context.service(Views);
  const view = byKey.get(keyOf(context, from, scope));
  byKey.set(keyOf(context, from, scope), undefined);
  byKey.set(keyOf(context, to, scope), view);
}
