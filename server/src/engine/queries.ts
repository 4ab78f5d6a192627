// Cached queries that record what they read. A result is reused wherever each of its reads gets the same answer again:
// after an edit, in a trial of a fix, in another round, or in another process.
import { remember } from "../base/collections.ts";
import { shared, type Work } from "../base/work.ts";
import { fingerprint } from "./fingerprint.ts";
import type { Memo, Memos, Read } from "./memos.ts";

/** A question that the state `S` answers at once. */
export interface Input<S, V> {
  readonly name: string;
  get(state: S, key: string): V;
  /** Equal for two answers that serve equally well. */
  fingerprint(value: V): string;
}

/** A result that is computed from what its reader gives, and from nothing else. It must not read itself. */
export interface Derived<S, V> {
  readonly name: string;
  compute(reader: Reader<S>, key: string): Work<V>;
  /** With this, a result that comes out as before spares those who read it. Without, it changes when its reads do. */
  fingerprint?(value: V): string;
  /** For a value that is not plain data. */
  readonly stored?: { save(value: V): unknown; load(saved: unknown, reader: Reader<S>, key: string): V };
}

export type Query<S> = Input<S, unknown> | Derived<S, unknown>;

export interface Answer<V = unknown> extends Read {
  readonly value: V;
}

class ByQuery<T> {
  readonly #items = new Map<string, Map<string, T>>();

  of(query: string): Map<string, T> {
    return remember(this.#items, query, () => new Map<string, T>());
  }

  share(query: string, owner: ByQuery<T>): void {
    this.#items.set(query, owner.of(query));
  }
}

/** Records the reads of one computation. Once that has ended, it gives the same answers again, and no others. */
export class Reader<S> {
  readonly answers: Answer[] = [];
  readonly held: Memos<S>["held"];
  readonly #known = new ByQuery<Answer>();
  #database: Database<S> | undefined;

  constructor(database: Database<S>) {
    this.#database = database;
    this.held = database.memos.held;
  }

  get<V>(input: Input<S, V>, key = ""): V {
    const known = this.#known.of(input.name).get(key) as Answer<V> | undefined;
    return (known ?? this.record(this.#open.input(input, key))).value;
  }

  *derive<V>(query: Derived<S, V>, key: string): Work<V> {
    const known = this.#known.of(query.name).get(key) as Answer<V> | undefined;
    return (known ?? this.record(yield* this.#open.derived(query, key))).value;
  }

  record<V>(answer: Answer<V>): Answer<V> {
    this.#known.of(answer.query).set(answer.key, answer);
    this.answers.push(answer);
    return answer;
  }

  /** Lets go of the database, so that a result does not keep a whole version of the workspace alive. */
  close(): void {
    this.#database = undefined;
  }

  get #open(): Database<S> {
    if (!this.#database) throw new Error("a repeated computation asked a new question");
    return this.#database;
  }
}

/** The answers in one state, which never changes. A database is cheap: it finds its results among the memos. */
export class Database<S> {
  readonly #inputs = new ByQuery<Answer>();
  readonly #derived = new ByQuery<() => Work<Answer>>();
  /** The results that are known to hold here. */
  readonly #valid = new ByQuery<Memo>();

  constructor(
    readonly state: S,
    readonly memos: Memos<S>,
  ) {}

  /** That of a state in which only the `differing` inputs may have other answers. */
  in(state: S, differing: readonly Input<S, unknown>[]): Database<S> {
    const other = new Database(state, this.memos);
    for (const [name, query] of this.memos.queries)
      if (!differing.some((input) => input === query)) other.#inputs.share(name, this.#inputs);
    return other;
  }

  /**
   * Takes over the results of another state that hold here too, all at once, which is many times quicker than testing each
   * when it is asked for. An input that `isSame` need not be asked again.
   */
  inherit(earlier: Database<S>, isSame: (read: Read) => boolean): void {
    const holds = (read: Read): boolean => {
      const query = this.memos.queries.get(read.query);
      if (!query || !("get" in query))
        return this.#valid.of(read.query).get(read.key)?.fingerprint === read.fingerprint;
      return isSame(read) || this.input(query, read.key).fingerprint === read.fingerprint;
    };
    for (const name of this.memos.queries.keys())
      for (const memo of earlier.#valid.of(name).values()) if (memo.reads.every(holds)) this.#use(memo);
  }

  *get<V>(query: Derived<S, V>, key: string): Work<V> {
    return (yield* this.derived(query, key)).value;
  }

  input<V>(input: Input<S, V>, key: string): Answer<V> {
    return remember(this.#inputs.of(input.name), key, () => {
      const value = input.get(this.state, key);
      return { query: input.name, key, value, fingerprint: input.fingerprint(value) };
    }) as Answer<V>;
  }

  derived<V>(query: Derived<S, V>, key: string): Work<Answer<V>> {
    const resolve = remember(this.#derived.of(query.name), key, () => shared(() => this.#resolve(query, key)));
    return resolve() as Work<Answer<V>>;
  }

  *#resolve(query: Derived<S, unknown>, key: string): Work<Answer> {
    const inherited = this.#valid.of(query.name).get(key)?.answer;
    if (inherited) return inherited;
    for (const memo of this.memos.of(query.name, key)) {
      const answers = yield* this.#sameAnswers(memo);
      if (!answers) continue;
      memo.answer ??= this.#load(query, memo, answers);
      this.#use(memo);
      return memo.answer;
    }
    const reader = new Reader(this);
    const value = yield* query.compute(reader, key);
    reader.close();
    const reads = reader.answers;
    const identity = query.fingerprint?.(value) ?? fingerprint(reads.map((read) => read.fingerprint).join("\0"));
    const answer = { query: query.name, key, value, fingerprint: identity };
    this.#use({ query: query.name, key, fingerprint: identity, reads, answer });
    return answer;
  }

  #use(memo: Memo): void {
    this.#valid.of(memo.query).set(memo.key, memo);
    this.memos.use(memo);
  }

  /** In the order of reading, so that nothing is asked that a new computation would not ask. */
  *#sameAnswers({ reads }: Memo): Work<Answer[] | undefined> {
    const answers: Answer[] = [];
    for (const read of reads) {
      const query = this.memos.queries.get(read.query);
      const answer = query && ("get" in query ? this.input(query, read.key) : yield* this.derived(query, read.key));
      if (answer?.fingerprint !== read.fingerprint) return undefined;
      answers.push(answer);
    }
    return answers;
  }

  #load({ name, stored }: Derived<S, unknown>, memo: Memo, answers: readonly Answer[]): Answer {
    const reader = new Reader(this);
    for (const answer of answers) reader.record(answer);
    reader.close();
    const value = stored ? stored.load(memo.saved, reader, memo.key) : memo.saved;
    return { query: name, key: memo.key, value, fingerprint: memo.fingerprint };
  }
}
