import { LRUCache } from "lru-cache";
import { afterEach, describe, expect, test, vi } from "vitest";
import { LIMITS } from "../../server/src/base/limits.ts";
import * as interpreter from "../../server/src/engine/interpret.ts";
import { RULES } from "../../server/src/rules/index.ts";
import { check, fixture, JOB, ROOT, settle } from "../fixture.ts";
import { BUCKETS_BY_PATH, JOIN, loud, MATCH, MISMATCH, writer } from "./jobs.ts";

const rulesIn = (workspace, file = JOB) => loud(settle(workspace).diagnostics(file)).map(({ rule }) => rule);
const shuffles = (plan) => plan.text.match(/Exchange hashpartitioning/g)?.length ?? 0;

afterEach(() => vi.restoreAllMocks());

describe("tables across files", () => {
  test("editing, deleting and creating the writer update the reader", async () => {
    const { workspace } = await fixture(MATCH);
    expect(rulesIn(workspace)).toEqual([]);
    workspace.setFile(`${ROOT}/riders.py`, writer("riders", 4));
    expect(rulesIn(workspace)).toEqual(["bucket-count-mismatch"]);
    workspace.removeFile(`${ROOT}/riders.py`);
    expect(rulesIn(workspace)).toEqual([]);
    workspace.setFile(`${ROOT}/renamed.py`, writer("riders", 4));
    expect(rulesIn(workspace)).toEqual(["bucket-count-mismatch"]);
  });

  test("a file's own earlier write wins", async () => {
    const { plans } = await check({ ...MISMATCH, "job.py": writer("riders", 8) + JOIN });
    expect(shuffles(plans("explain")[0])).toBe(0);
  });

  test("one function's write is known to another function of the same file", async () => {
    await check(`
      def load(spark):
          ${writer("trips", 8)}
          ${writer("riders", 4)}
      def report(spark):
          ${JOIN.trim()}  # expect: bucket-count-mismatch
    `);
  });

  test("writers that disagree leave the layout unknown", async () => {
    const { workspace } = await fixture({ ...MISMATCH, "again.py": writer("riders", 2) });
    expect(rulesIn(workspace)).toEqual([]);
  });

  test("a test's tables are its own", async () => {
    const { workspace, plans } = await fixture({ ...MATCH, "tests/test_join.py": writer("riders", 2) + JOIN });
    expect(shuffles(plans("explain")[0])).toBe(0);
    expect(rulesIn(workspace, `${ROOT}/tests/test_join.py`)).toEqual(["bucket-count-mismatch"]);
  });

  test("a test's call makes nothing true of production code", async () => {
    await check({
      "logic.py": 'def enrich(spark):\n    return spark.table("trips").join(spark.table("riders"), "rider_id")\n',
      "test_logic.py": `from logic import enrich\n${writer("trips", 8)}${writer("riders", 4)}enrich(spark).count()\n`,
    });
  });

  test("a size is carried through a row of jobs", async () => {
    const copy = (n) => [`copy${99 - n}.py`, `spark.table("t${n}").write.saveAsTable("t${n + 1}")\n`];
    const { plans } = await check({
      "source.py": 'spark.range(10).write.saveAsTable("t0")\n',
      ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => copy(n))),
      "job.py": 'spark.table("big").join(spark.table("t30"), "id").explain()\n',
    });
    expect(plans("explain")[0].text).toContain("BroadcastHashJoin");
  });

  test("a row of jobs past the limits says where it stops", async () => {
    const length = LIMITS.jobChain + LIMITS.catalogRounds + 3;
    const copy = (n) => [`copy${n}.py`, `spark.table("t${n}").write.saveAsTable("t${n + 1}")\n`];
    const { problems } = await fixture({
      "source.py": 'spark.range(10).write.saveAsTable("t0")\n',
      ...Object.fromEntries(Array.from({ length }, (_, n) => copy(n))),
    });
    expect(problems().map(({ message }) => message)).toEqual([
      expect.stringMatching(/had not settled after 12 rounds/),
    ]);
  });

  test("an edit runs a job once, however many jobs stand before it", async () => {
    const copy = 'spark.table("riders").write.bucketBy(4, "rider_id").saveAsTable("copied")\n';
    const job = JOIN.replace("riders", "copied");
    const { workspace } = await fixture({ ...MATCH, "copy.py": copy, "job.py": job });
    expect(rulesIn(workspace)).toEqual(["bucket-count-mismatch"]);
    const spy = vi.spyOn(interpreter, "running");
    workspace.setFile(JOB, `\n${job}`);
    expect(rulesIn(workspace)).toEqual(["bucket-count-mismatch"]);
    expect(spy.mock.calls.map(([{ file }]) => file)).toEqual([JOB]);
  });

  test("tables that feed on each other settle", async () => {
    const grow = (from, to) =>
      `spark.table("${from}").union(spark.range(1000)).write.mode("overwrite").saveAsTable("${to}")\n`;
    const seed = 'spark.range(5).write.mode("overwrite").saveAsTable("a")\n';
    expect((await fixture({ "seed.py": seed, "a.py": grow("b", "a"), "b.py": grow("a", "b") })).problems()).toEqual([]);
  });

  test("a declared table takes part like a written one", async () => {
    const toml = '[tables.riders]\nbucket-by = ["rider_id"]\nbuckets = 4\nsize = "9 GB"';
    const { workspace } = await fixture({ "shufflelens.toml": toml, "job.py": writer("trips", 8) + JOIN });
    expect(rulesIn(workspace)).toEqual(["bucket-count-mismatch"]);
  });

  test("a package is found in another part of a monorepo, or under a configured root", async () => {
    const { plans } = await check({
      ...MATCH,
      "shufflelens.toml": 'source-roots = ["vendor/python"]',
      "libs/names/src/names/__init__.py": 'TRIPS = "trips"\n',
      "vendor/python/other.py": 'RIDERS = "riders"\n',
      "job.py": `from names import TRIPS\nfrom other import RIDERS\n${JOIN.replace('"trips"', "TRIPS").replace('"riders"', "RIDERS")}`,
    });
    expect(shuffles(plans("explain")[0])).toBe(0);
  });

  test("go to definition leads from a table's name to its write", async () => {
    const { workspace, cursor, lineOf } = await fixture({ ...MATCH, "job.py": JOIN.replace("riders", "rid$0ers") });
    expect(workspace.definitions(cursor).map(lineOf)).toEqual(["riders.py:1"]);
  });

  test("each table is listed with its layout, writers and readers", async () => {
    const { workspace, lineOf } = await fixture(MISMATCH);
    const riders = workspace.tables().find(({ name }) => name === "riders");
    expect(riders.layout).toContain("4 buckets on rider_id");
    expect([riders.writers.map(lineOf), riders.readers.map(lineOf)]).toEqual([["riders.py:1"], ["job.py:1"]]);
  });
});

test("two jobs that each create a table if it is missing settle on its layout", async () => {
  const job = `spark.sql("CREATE TABLE IF NOT EXISTS t (id INT, day INT) USING hudi PARTITIONED BY (day)")
spark.range(3).write.format("hudi").mode("overwrite").save("/data/t")
spark.range(3).write.format("hudi").mode("append").save("/data/t")\n`;
  const { workspace, problems } = await fixture({ "one.py": job, "two.py": job });
  expect(problems()).toEqual([]);
  expect(workspace.tables().find(({ name }) => name === "t").layout).toContain("partitioned by day");
});

describe("work", () => {
  const filesRun = (spy) => spy.mock.calls.map(([source]) => source.file.slice(ROOT.length + 1));

  test("an edit runs only what depends on it, and a writer only once", async () => {
    const { workspace } = await fixture({ ...MATCH, "other.py": writer("other", 2) });
    const spy = vi.spyOn(interpreter, "running");
    workspace.setFile(`${ROOT}/riders.py`, writer("riders", 4));
    workspace.diagnostics(`${ROOT}/riders.py`);
    settle(workspace);
    expect(filesRun(spy)).toEqual(["riders.py", "job.py"]);
  });

  test("a file whose facts had to go is run again, and gives the same fixes and hovers", async () => {
    const holding = vi.spyOn(LRUCache.prototype, "set");
    const { workspace, fixes } = await fixture({ "job.py": BUCKETS_BY_PATH + JOIN });
    const answers = () => [
      fixes("bucket-by-path-write"),
      workspace.hover({ file: JOB, position: { line: 1, character: 22 } }),
    ];
    const before = answers();
    expect(before).toMatchObject([[{ kind: "safe" }], { hasPlan: true }]);
    for (const cache of holding.mock.contexts) cache.clear();
    const spy = vi.spyOn(interpreter, "running");
    expect(answers()).toEqual(before);
    expect(spy.mock.calls.filter(([{ text }]) => text === BUCKETS_BY_PATH + JOIN)).toHaveLength(1);
  });
});

describe("findings", () => {
  test("one in a helper is reported once, with the calls that make it true", async () => {
    const call = 'from helpers import enrich\nenrich(spark.table("trips"), spark.table("riders")).count()\n';
    const helpers = 'def enrich(a, b):\n    return a.join(b, "rider_id")\n';
    const { diagnostics, lineOf } = await fixture({
      ...MISMATCH,
      "helpers.py": helpers,
      "job.py": call,
      "job2.py": call,
    });
    const [found, ...others] = loud(diagnostics());
    expect([lineOf(found.location), others]).toEqual(["helpers.py:2", []]);
    expect(found.related.slice(-2).map(({ location, message }) => `${lineOf(location)} ${message}`)).toEqual([
      "job.py:2 When called from here",
      "job2.py:2 Also when called from here",
    ]);
  });

  test("config sets a rule's level, or turns it off", async () => {
    const levelled = async (level) => {
      const files = { "shufflelens.toml": `rules.bucket-by-path-write = "${level}"`, "job.py": BUCKETS_BY_PATH };
      const found = (await fixture(files)).diagnostics().filter(({ rule }) => rule === "bucket-by-path-write");
      return found.map(({ severity }) => severity);
    };
    expect(await levelled("hint")).toEqual(["hint"]);
    expect(await levelled("off")).toEqual([]);
  });
});

describe("nothing that fails looks clean", () => {
  test("a fault in one rule is reported, and the others go on", async () => {
    const rule = RULES.find(({ name }) => name === "small-files");
    vi.spyOn(rule, "check").mockImplementation(() => {
      throw new Error("boom");
    });
    const { diagnostics, problems } = await fixture(BUCKETS_BY_PATH);
    expect(problems()).toMatchObject([{ kind: "fault", message: expect.stringMatching(/small-files.*boom/) }]);
    expect(diagnostics().map((found) => found.rule)).toEqual(["bucket-by-path-write"]);
  });

  test("a fault in one file is reported, and the others go on", async () => {
    vi.spyOn(interpreter, "running").mockImplementationOnce(() => {
      throw new Error("boom");
    });
    const { diagnostics, problems } = await fixture({ "a.py": JOIN, "job.py": BUCKETS_BY_PATH });
    expect(problems()).toMatchObject([{ kind: "fault", location: { file: `${ROOT}/a.py` } }]);
    expect(loud(diagnostics())).toHaveLength(1);
  });

  test("a limit is reported with its value and its line", async () => {
    const { problems, diagnostics, lineOf } = await fixture(`${BUCKETS_BY_PATH}name = "a" * 10**12\n`);
    expect(problems().map(({ location, message }) => `${lineOf(location)} ${message}`)).toEqual([
      expect.stringMatching(/^job.py:2 .*1,000,000/),
    ]);
    expect(loud(diagnostics())).toHaveLength(1);
  });

  test("unsaved text over the size limit is skipped, and says so", async () => {
    const { problems } = await fixture({ "job.py": JOIN.padEnd(LIMITS.fileBytes + 1, "#") });
    expect(problems()).toMatchObject([{ kind: "limit" }]);
  });
});
