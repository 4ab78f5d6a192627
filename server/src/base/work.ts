/** Work that yields wherever it may be paused, or dropped, and returns its result. */
export type Work<T = void> = Generator<void, T, void>;

export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
