// `dropDuplicates` puts its column names through a Scala set, so the set's order becomes the order of the shuffle keys.

/** Up to this size, a Scala set keeps the order of insertion. */
const SMALL_SET = 4;
const BITS_PER_LEVEL = 5;

function setHash(name: string): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (Math.imul(hash, 31) + name.charCodeAt(i)) | 0;
  hash = (hash + ~(hash << 9)) | 0;
  hash ^= hash >>> 14;
  hash = (hash + (hash << 4)) | 0;
  return hash ^ (hash >>> 10);
}

function inTrieOrder(names: readonly string[], shift: number, leavesFirst: boolean): readonly string[] {
  if (names.length === 1 || shift >= 32) return names;
  const slots = Array.from({ length: 2 ** BITS_PER_LEVEL }, (): string[] => []);
  for (const name of names) slots[(setHash(name) >>> shift) % slots.length]?.push(name);
  const filled = slots.filter(({ length }) => length > 0);
  if (leavesFirst) filled.sort((a, b) => Number(a.length > 1) - Number(b.length > 1));
  return filled.flatMap((slot) => inTrieOrder(slot, shift + BITS_PER_LEVEL, leavesFirst));
}

/** From Scala 2.13, each level of the trie gives its single names before its branches. */
export function inScalaSetOrder(names: readonly string[], scala213: boolean): readonly string[] {
  return names.length <= SMALL_SET ? names : inTrieOrder(names, 0, scala213);
}
