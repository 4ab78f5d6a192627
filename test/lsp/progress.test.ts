import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { IndexingProgress } from "../../server/src/lsp/progress.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["performance", "setTimeout"] }));
afterEach(() => vi.useRealTimers());

/** What the editor is told of a pass over four files that each take this long. */
async function messages(millisecondsPerFile: number) {
  const sent = [];
  const reporter = Object.fromEntries(
    ["begin", "report", "done"].map((kind) => [kind, (...args) => sent.push([kind, ...args])]),
  );
  const progress = new IndexingProgress({ createProgress: async () => reporter });
  for (let done = 0; done < 4; done++) {
    progress.report(() => ({ done, total: 4 }));
    vi.advanceTimersByTime(millisecondsPerFile);
  }
  progress.end();
  await vi.runAllTimersAsync();
  return sent;
}

test("a quick pass shows no progress", async () => {
  expect(await messages(10)).toEqual([]);
});

test("a long pass begins, reports now and then, and ends, in that order", async () => {
  expect(await messages(200)).toEqual([
    ["begin", "ShuffleLens: indexing", 0],
    ["report", 50, "2 of 4 files"],
    ["done"],
  ]);
});
