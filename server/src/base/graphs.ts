import { remember } from "./collections.ts";

/** The nodes that can be reached from `starts` and are not yet `seen`, each after those that it leads to. */
export function postOrder<T>(starts: readonly T[], next: (node: T) => Iterable<T>, seen = new Set<T>()): T[] {
  const order: T[] = [];
  const pending = starts.map((node) => ({ node, isDone: false }));
  for (let top = pending.pop(); top; top = pending.pop()) {
    const { node, isDone } = top;
    if (isDone) order.push(node);
    if (seen.has(node)) continue;
    seen.add(node);
    pending.push({ node, isDone: true });
    for (const other of next(node)) if (!seen.has(other)) pending.push({ node: other, isDone: false });
  }
  return order;
}

/** The groups of nodes that all lead to one another, each after those that it leads to. */
export function components<T>(edges: ReadonlyMap<T, readonly T[]>): T[][] {
  const backwards = new Map<T, T[]>();
  for (const [from, ends] of edges) for (const to of ends) remember(backwards, to, () => []).push(from);
  const seen = new Set<T>();
  return postOrder([...edges.keys(), ...backwards.keys()], (node) => backwards.get(node) ?? [])
    .reverse()
    .map((node) => postOrder([node], (each) => edges.get(each) ?? [], seen))
    .filter((group) => group.length > 0);
}
