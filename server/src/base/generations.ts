interface Store<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/**
 * A cache in two generations: the older is dropped when the newer has taken on `size`. Unlike an LRU cache, it may
 * hold its keys weakly, and its values may grow after they are put in.
 */
export class Generations<K, V> {
  #recent: Store<K, V>;
  #older: Store<K, V>;
  #taken = 0;

  constructor(
    private readonly size: number,
    private readonly newStore: () => Store<K, V>,
  ) {
    [this.#recent, this.#older] = [newStore(), newStore()];
  }

  get(key: K, size: number, make: () => V): V {
    let value = this.#recent.get(key);
    if (value !== undefined) return value;
    value = this.#older.get(key) ?? make();
    if (this.#taken > this.size) this.age();
    this.grow(size);
    this.#recent.set(key, value);
    return value;
  }

  grow(size: number): void {
    this.#taken += size;
  }

  /** Drops what was not used since the last time. */
  age(): void {
    [this.#recent, this.#older, this.#taken] = [this.newStore(), this.#recent, 0];
  }
}
