import { LRUCache } from "lru-cache";
import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { Answer, Query } from "./queries.ts";

export interface Read {
  readonly query: string;
  readonly key: string;
  readonly fingerprint: string;
}

/** One result of a derived query, with what it read. */
export interface Memo extends Read {
  readonly reads: readonly Read[];
  /** The value as plain data, once the memo has been saved or loaded. */
  saved?: unknown;
  /** A loaded memo gets this when it is first reused. */
  answer?: Answer;
}

/** A job may run once in each round, and undoing an edit finds the results from before it. */
const VERSIONS_KEPT = LIMITS.catalogRounds + 2;
/** The bound on `held`. Planning all that it holds takes about as much again. */
const HELD_BYTES = 100_000_000;

/** The results that one version of the workspace may reuse. */
export class Memos<S> {
  /** By query and key, the most recently used first. The lists never change, so forks share them. */
  readonly #lists = new Map<string, Map<string, readonly Memo[]>>();
  readonly #used = new Set<Memo>();

  constructor(
    /** By name, each after those that it reads. */
    readonly queries: ReadonlyMap<string, Query<S>>,
    /** The bulky parts of results, by their owner, who makes them again when they have been evicted. */
    readonly held = new LRUCache<object, object>({ maxSize: HELD_BYTES }),
  ) {}

  /** Whether `held` is far from evicting anything. */
  get hasRoom(): boolean {
    return this.held.calculatedSize < this.held.maxSize / 2;
  }

  /** A copy that can gain results without pushing any out of this one. */
  fork(keeps: (key: string) => boolean): Memos<S> {
    const fork = new Memos(this.queries, this.held);
    for (const [query, lists] of this.#lists) fork.#lists.set(query, new Map([...lists].filter(([key]) => keeps(key))));
    return fork;
  }

  of(query: string, key: string): readonly Memo[] {
    return this.#lists.get(query)?.get(key) ?? [];
  }

  use(memo: Memo): void {
    this.#used.add(memo);
    this.#putFirst(memo);
  }

  /** Drops a result that will not be needed again, and those of the same key that read it. */
  drop(key: string, value: unknown): void {
    const holds = (answer: Read | undefined) => answer !== undefined && "value" in answer && answer.value === value;
    for (const lists of this.#lists.values()) {
      const list = lists.get(key) ?? [];
      const stale = list.filter(({ answer, reads }) => holds(answer) || reads.some(holds));
      for (const memo of stale) this.#used.delete(memo);
      if (stale.length > 0)
        lists.set(
          key,
          list.filter((memo) => !stale.includes(memo)),
        );
    }
  }

  /** Takes what `save` gave. */
  load(memos: readonly Memo[]): void {
    for (const memo of memos.toReversed()) this.#putFirst(memo);
  }

  /** As plain data: for each key the results in use, or all if it was not asked for. Nothing if none is new. */
  save(): Memo[] | undefined {
    const kept = [...this.#lists.values()]
      .flatMap((lists) => [...lists.values()])
      .flatMap((list) => (list.some((memo) => this.#used.has(memo)) ? list.filter((it) => this.#used.has(it)) : list));
    if (kept.every((memo) => "saved" in memo)) return undefined;
    const plain = new Map<Read, Read>();
    const withoutValue = (read: Read): Read =>
      remember(plain, read, () => ({ query: read.query, key: read.key, fingerprint: read.fingerprint }));
    return kept.map((memo) => ({
      ...withoutValue(memo),
      reads: memo.reads.map(withoutValue),
      saved: this.#saved(memo),
    }));
  }

  #saved(memo: Memo): unknown {
    const query = this.queries.get(memo.query);
    const stored = query && "stored" in query ? query.stored : undefined;
    if (memo.answer) memo.saved = stored ? stored.save(memo.answer.value) : memo.answer.value;
    return memo.saved;
  }

  #putFirst(memo: Memo): void {
    const list = this.of(memo.query, memo.key);
    if (list[0] === memo) return;
    const lists = remember(this.#lists, memo.query, () => new Map<string, readonly Memo[]>());
    lists.set(memo.key, [memo, ...list.filter((other) => other !== memo)].slice(0, VERSIONS_KEPT));
  }
}
