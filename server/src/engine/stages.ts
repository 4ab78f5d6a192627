// Puts each job after those whose tables it looks for.
import { remember } from "../base/collections.ts";
import { components } from "../base/graphs.ts";
import { LIMITS } from "../base/limits.ts";
import type { Inputs } from "./inputs.ts";
import type { Sketch } from "./run.ts";
import type { WorkspaceCatalog } from "./workspace-catalog.ts";

/** Jobs that are fed only by earlier stages, unless they are in a cycle. */
export type Stage = readonly { readonly file: string; readonly inCycle: boolean }[];

/** For each job the keys that it looks for and some job writes, and for each of those keys the jobs that write it. */
export type Needs = ReadonlyMap<string, readonly string[]>;

export function needsOf(jobs: ReadonlyMap<string, Sketch>, catalog: WorkspaceCatalog, inputs: Inputs): Needs {
  const writers = new Map<string, string[]>();
  for (const [file, { outline }] of jobs)
    if (inputs.isProduction(file)) for (const key of outline.targets) remember(writers, key, () => []).push(file);
  const needs = new Map<string, readonly string[]>();
  for (const [file, { lookups }] of jobs) {
    const keys = [];
    for (const asked of lookups) {
      for (const key of catalog.keysAnswering(asked)) {
        const files = writers.get(key);
        if (!files?.some((other) => other !== file)) continue;
        keys.push(key);
        needs.set(key, files);
      }
    }
    needs.set(file, keys);
  }
  return needs;
}

export function stagesOf(jobs: ReadonlyMap<string, Sketch>, needs: Needs): Stage[] {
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
