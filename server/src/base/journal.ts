import type { Span } from "./span.ts";

/** What a cell holds after two branches that left it different. `at` is the branching statement. */
export type Merge<T> = (a: T, b: T, at: Span) => T;

/** The last value of each cell that a branch changed. */
export type Changes = ReadonlyMap<Cell<unknown>, unknown>;

/** The state at one way out of a block. It is `undefined` at the last, since nothing changes after that. */
export type Exit = Changes | undefined;

/** The epoch of state that every branch restores. */
export const BEFORE_ALL = -(2 ** 30);

/** A piece of mutable state whose changes can be rolled back. */
export class Cell<T> {
  /** Runs before the next `set`. */
  beforeSet: (() => void) | undefined;
  /** Runs after each `set`. */
  onSet: (() => void) | undefined;

  constructor(
    private readonly journal: Journal,
    private value: T,
    private readonly merger: { merge(a: T, b: T, at: Span): T },
    /** Branches that began after this epoch restore the cell; a cell made inside a branch keeps its value. */
    readonly epoch = journal.epoch,
  ) {}

  get(): T {
    return this.value;
  }

  set(value: T): void {
    const { beforeSet } = this;
    if (beforeSet) {
      this.beforeSet = undefined;
      beforeSet();
    }
    this.journal.willChange(this);
    this.value = value;
    this.onSet?.();
  }

  /** Changes the value without a record, so that no branch undoes or merges it. */
  restore(value: T): void {
    this.value = value;
  }

  merge(a: T, b: T, at: Span): T {
    return a === b ? a : this.merger.merge(a, b, at);
  }
}

/** A cell whose value follows from that of others. */
export class Computed<T> extends Cell<T> {
  constructor(
    journal: Journal,
    private readonly compute: () => T,
  ) {
    super(journal, compute(), { merge: (a) => a });
  }

  override get(): T {
    return this.compute();
  }
}

/** Lets the interpreter run each side of a condition that it cannot decide, and keep what they agree on. */
export class Journal {
  epoch = 0;
  /** The epochs of `lasting` code count up from far below the others. */
  private earlyEpoch = BEFORE_ALL;
  private open: { epoch: number; before: Map<Cell<unknown>, unknown> }[] = [];

  cell<T>(value: T, merge: Merge<T>): Cell<T> {
    return new Cell(this, value, { merge });
  }

  willChange(cell: Cell<unknown>): void {
    this.remember(cell, cell.get());
  }

  private remember(cell: Cell<unknown>, before: unknown): void {
    const branch = this.open[this.open.length - 1];
    if (branch && cell.epoch < branch.epoch && !branch.before.has(cell)) branch.before.set(cell, before);
  }

  /** Runs `body`, then undoes its changes and returns them. */
  attempt<R>(body: () => R): { result: R; changes: Changes } {
    const before = new Map<Cell<unknown>, unknown>();
    const changes = new Map<Cell<unknown>, unknown>();
    this.open.push({ epoch: ++this.epoch, before });
    try {
      return { result: body(), changes };
    } finally {
      this.open.pop();
      before.forEach((value, cell) => {
        changes.set(cell, cell.get());
        cell.restore(value);
      });
    }
  }

  /**
   * Runs `body`, which may be left from several branches, as a function is by `return`. `exit` notes all that has
   * changed since the start; `body` returns the exits that count, and their merge is the state afterwards.
   */
  gather(at: Span, body: (exit: () => Exit) => readonly Exit[]): void {
    const level = this.open.length;
    const before = new Map<Cell<unknown>, unknown>();
    const changesSoFar = (): Changes => {
      const changes = new Map<Cell<unknown>, unknown>();
      for (const branch of this.open.slice(level)) branch.before.forEach((_, cell) => changes.set(cell, cell.get()));
      return changes;
    };
    let alternatives: Changes[] | undefined = [];
    this.open.push({ epoch: ++this.epoch, before });
    try {
      const exits = body(() => (this.open.length === level + 1 ? undefined : changesSoFar()));
      const isOnlyLast = exits.length === 1 && exits[0] === undefined;
      alternatives = isOnlyLast ? undefined : exits.map((exit) => exit ?? changesSoFar());
    } finally {
      this.open.pop();
      before.forEach((value, cell) => (alternatives ? cell.restore(value) : this.remember(cell, value)));
    }
    if (alternatives) this.commit(alternatives, at);
  }

  /**
   * Runs `body` so that no branch in progress undoes it, as befits an import, which happens only once. What it makes
   * counts as older than those branches, so they do undo their own changes to it.
   */
  lasting(body: () => void): void {
    const { open, epoch } = this;
    this.open = [];
    if (epoch >= 0) this.epoch = this.earlyEpoch;
    try {
      body();
    } finally {
      this.open = open;
      if (epoch >= 0) [this.earlyEpoch, this.epoch] = [this.epoch, epoch];
    }
  }

  /** Applies the merge of alternative sets of changes. */
  commit(alternatives: readonly Changes[], at: Span): void {
    if (alternatives.length === 1) return alternatives[0]?.forEach((value, cell) => cell.set(value));
    const merged = new Map<Cell<unknown>, unknown>();
    for (const changes of alternatives) {
      for (const cell of changes.keys()) {
        if (merged.has(cell)) continue;
        const values = alternatives.map((other) => (other.has(cell) ? other.get(cell) : cell.get()));
        merged.set(
          cell,
          values.reduce((a, b) => cell.merge(a, b, at)),
        );
      }
    }
    merged.forEach((value, cell) => cell.set(value));
  }
}
