// Puts each job after those whose tables it looks for.
import { remember } from "../base/collections.ts";
import { components } from "../base/graphs.ts";
import { LIMITS } from "../base/limits.ts";
import type { Inputs } from "./inputs.ts";
import type { Sketch } from "./run.ts";
import type { WorkspaceCatalog } from "./workspace-catalog.ts";

/** Jobs that are fed only by earlier stages, unless they are in a cycle. */
export type Stage = readonly { readonly file: string; readonly inCycle: boolean }[];

export function stagesOf(jobs: ReadonlyMap<string, Sketch>, catalog: WorkspaceCatalog, inputs: Inputs): Stage[] {
  // A job leads to the keys that it looks for, and a key to the jobs that write it.
  const needs = new Map<string, string[]>();
  for (const [file, { lookups, outline }] of jobs) {
    needs.set(
      file,
      [...lookups].flatMap((key) => catalog.keysAnswering(key)),
    );
    if (inputs.isProduction(file)) for (const key of outline.targets) remember(needs, key, () => []).push(file);
  }
  const depths = new Map<string, number>();
  const cyclic = new Set<string>();
  for (const group of components(needs)) {
    const files = group.filter((node) => jobs.has(node));
    const below = group
      .flatMap((node) => needs.get(node) ?? [])
      .reduce((most, node) => Math.max(most, depths.get(node) ?? 0), 0);
    const depth = Math.min(below + Math.sign(files.length), LIMITS.jobChain);
    for (const node of group) depths.set(node, depth);
    for (const file of files) if (files.length > 1 || depth === LIMITS.jobChain) cyclic.add(file);
  }
  const stages: Stage[number][][] = [];
  for (const file of jobs.keys())
    (stages[(depths.get(file) ?? 1) - 1] ??= []).push({ file, inCycle: cyclic.has(file) });
  return stages;
}
