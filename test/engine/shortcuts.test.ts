// Code that waits, or is passed by, must do what it does in Python. Each job is correct only if it does.
import { describe, expect, test, vi } from "vitest";
import * as interpreter from "../../server/src/engine/interpret.ts";
import { fixture, JOB, ROOT } from "../fixture.ts";
import { loud } from "./jobs.ts";

const SESSION = "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n";
const DYNAMIC = 'spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")';
const OVERWRITE = `spark.table("a").where("day = 1").write.mode("overwrite").partitionBy("day").parquet("/data/t")\n`;
const buckets = (count) => `spark.table("a").write.bucketBy(${count}, "id").saveAsTable("b")\n`;
const TUNE = `${SESSION}def tune():\n    ${DYNAMIC}\n`;

async function rulesIn(job, others = {}) {
  const { diagnostics } = await fixture({ "job.py": job, ...others });
  return loud(diagnostics()).map(({ rule }) => rule);
}

describe("a setting is made", () => {
  test("or else the job deletes partitions", async () => {
    expect(await rulesIn(SESSION + OVERWRITE)).toEqual(["overwrite-deletes-partitions"]);
  });

  test.each([
    ["by the program's own logger", `class L:\n    def info(self, m):\n        ${DYNAMIC}\nlog = L()\nlog.info("x")\n`],
    ["by its own print", `def print(m):\n    ${DYNAMIC}\nprint("x")\n`],
    [
      "by a property in a message",
      `class S:\n    @property\n    def on(self):\n        ${DYNAMIC}\ns = S()\nprint(s.on)\n`,
    ],
    ["by its own get_logger", `def get_logger(name):\n    ${DYNAMIC}\nlogger = get_logger("x")\n`],
    ["in a line that is not valid", `${DYNAMIC.slice(0, -1)} if x else)\n`],
    [
      "deep in a recursion",
      `def walk(p, top):\n    if not top:\n        ${DYNAMIC}\n    if more(p):\n        walk(p, False)\nwalk("/", True)\n`,
    ],
    ["after its own exit", `def exit():\n    pass\ndef tune():\n    exit()\n    ${DYNAMIC}\ntune()\n`],
  ])("%s", async (_, code) => {
    expect(await rulesIn(SESSION + code + OVERWRITE)).toEqual([]);
  });

  test.each([
    ["assigns a call", "from tuning import tune\ndone = tune()\n"],
    ["calls", "import tuning\ntuning.tune()\n"],
    ["calls through a star", "from tuning import *\ntune()\n"],
    ["calls in a class", "import tuning\nclass A:\n    done = tuning.tune()\n"],
    ["calls unless it is a script", 'import tuning\nif __name__ != "__main__":\n    tuning.tune()\n'],
    ["imports one that does", "import middle\n"],
    ["imports a package's module that does", "from lib import inner\n"],
  ])("by an import whose module %s", async (_, boot) => {
    const inner = "from tuning import tune\ntune()\n";
    const files = { "boot.py": boot, "tuning.py": TUNE, "middle.py": "import lib.inner\n", "lib/inner.py": inner };
    expect(await rulesIn(`${SESSION}import boot\n${OVERWRITE}`, files)).toEqual([]);
  });

  test.each([['if __name__ == "__main__":\n    tune()\n'], ["def later():\n    tune()\n    import inner\n"]])(
    "by no import of %j",
    async (boot) => {
      const files = { "boot.py": `from tuning import tune\n${boot}`, "tuning.py": TUNE, "inner.py": `${TUNE}tune()\n` };
      expect(await rulesIn(`${SESSION}import boot\n${OVERWRITE}`, files)).toEqual(["overwrite-deletes-partitions"]);
    },
  );
});

// FIRST is the count that Python gives, and OTHER one that a wrong order would.
test.each([
  ["a walrus in a message", "n = OTHER\nprint(n := FIRST)\n", "n", ""],
  ["an import that assigns", "import names, patch\n", "names.N", "N = OTHER\n", "import names\nnames.N = FIRST\n"],
  [
    "an import that changes a dict",
    "from names import C\nimport patch\n",
    'C["n"]',
    'C = {"n": OTHER}\n',
    'from names import C\nC["n"] = FIRST\n',
  ],
  [
    "a decorator that registers",
    "from names import R\nimport patch\n",
    "R[-1]",
    "R = [OTHER]\ndef add(f):\n    R.append(FIRST)\n",
    "from names import add\n@add\ndef a(): pass\n",
  ],
  [
    "a definition that changes another",
    "import names\n",
    "names.L[-1]",
    "L = [OTHER]\ndef add(x):\n    L.append(x)\nA = add(FIRST)\n",
  ],
  ["a definition from a list that changes", "import names\nnames.L[0] = OTHER\n", "names.N", "L = [FIRST]\nN = L[0]\n"],
  ["a name imported before an assignment", "from names import N\nimport names\nnames.N = OTHER\n", "N", "N = FIRST\n"],
  [
    "a name imported before a global changes",
    "from names import N, reset\nreset()\n",
    "N",
    "N = FIRST\ndef reset():\n    global N\n    N = OTHER\n",
  ],
  [
    "a class that reads a dict",
    'import names\nnames.C["n"] = OTHER\n',
    "names.A.N",
    'C = {"n": FIRST}\nclass A:\n    N = C["n"]\n',
  ],
  [
    "an import that calls setattr",
    "import names, patch\n",
    "names.N",
    "N = OTHER\n",
    'import names\nsetattr(names, "N", FIRST)\n',
  ],
  [
    "an import that extends a list",
    "from names import L\nimport patch\n",
    "L[-1]",
    "L = [OTHER]\n",
    "from names import L\nL += [FIRST]\n",
  ],
  [
    "an import by name",
    'import importlib, names\nimportlib.import_module("patch")\n',
    "names.N",
    "N = OTHER\n",
    "import names\nnames.N = FIRST\n",
  ],
  [
    "a default before an assignment",
    "import names\nnames.N = OTHER\n",
    "names.f()",
    "N = FIRST\ndef f(n=N):\n    return n\n",
  ],
  [
    "a default before its module goes on",
    "import names\n",
    "names.f()",
    "N = FIRST\ndef f(n=N):\n    return n\nN = OTHER\n",
  ],
  [
    "a default in a loop",
    "import names\n",
    "names.make()[0]()",
    "def make():\n    all = []\n    for n in (FIRST, OTHER):\n        def f(n=n):\n            return n\n        all.append(f)\n    return all\n",
  ],
])("a count follows %s", async (_, code, count, names, patch = "") => {
  const run = (first, other) => {
    const filled = (text) => text.replaceAll("FIRST", first).replaceAll("OTHER", other);
    return rulesIn(filled(SESSION + code + buckets(count)), { "names.py": filled(names), "patch.py": filled(patch) });
  };
  expect([await run(8, 0), await run(0, 8)]).toEqual([[], ["invalid-count"]]);
});

test.each([
  ["flags in a row", "a = b = c = 0", "c", "c = b\n    b = a\n    a = 1"],
  ["a text", 'state = "new"', 'state == "ready"', 'state = "ready"'],
  ["a list", "seen = []", "seen", "seen.append(item)"],
  ["a dictionary", 'seen = {"k": 0}', 'seen["k"] > 0', 'seen["k"] += 1'],
])("a later pass of a loop of unknown length sees %s", async (_, start, condition, step) => {
  const job = (last) =>
    `${SESSION}n = 0\n${start}\nfor item in items():\n    if ${condition}:\n        n = 8\n    ${last}\n${buckets("n")}`;
  expect([await rulesIn(job(step)), await rulesIn(job("pass"))]).toEqual([[], ["invalid-count"]]);
});

test("a recursion that is cut short may have changed what its helpers do", async () => {
  const walk =
    "def walk(p, top):\n    if not top:\n        put()\n    if more(p):\n        walk(p, False)\nwalk(1, True)\n";
  const job = (step) => `${SESSION}C = {"n": 0}\ndef put():\n    ${step}\n${walk}${buckets('C["n"]')}`;
  expect([await rulesIn(job('C["n"] = 8')), await rulesIn(job("pass"))]).toEqual([[], ["invalid-count"]]);
});

test.each([
  ["through another module", "import middle\nmiddle.go(0)\n"],
  ["from a function", "from lib import store\ndef main():\n    store.save(0)\n"],
  ["through a package", "from lib import save\ndef main():\n    save(0)\n"],
  ["by name", 'import importlib\nimportlib.import_module("lib.store").save(0)\n'],
])("a script that never names Spark drives a module %s", async (_, job) => {
  const files = {
    "middle.py": "from lib import store\ndef go(n):\n    store.save(n)\n",
    "lib/__init__.py": "from .store import save\n",
    "lib/store.py": `${SESSION}def save(n):\n    ${buckets("n")}`,
  };
  expect(await rulesIn(job, files)).toEqual(["invalid-count"]);
});

test("an edit of a module that is imported at a remove runs a job again only if it changes what the import does", async () => {
  const files = { "job.py": `${SESSION}import boot\n${OVERWRITE}`, "boot.py": "import inner\n", "inner.py": "" };
  const { workspace, diagnostics } = await fixture(files);
  expect(loud(diagnostics())).toHaveLength(1);
  const spy = vi.spyOn(interpreter, "running");
  workspace.setFile(`${ROOT}/inner.py`, "N = 1\n");
  expect([loud(diagnostics()).length, spy.mock.calls.some(([{ file }]) => file === JOB)]).toEqual([1, false]);
  workspace.setFile(`${ROOT}/inner.py`, `${TUNE}tune()\n`);
  expect(loud(diagnostics())).toEqual([]);
  spy.mockRestore();
});

test("past the limit on imports, a module that sets up Spark still runs", async () => {
  const busy = "def spin():\n    for i in [1] * 900:\n        x = str(i)\nspin()\n";
  const files = { "busy.py": busy, "boot.py": `${SESSION}${DYNAMIC}\n` };
  expect(await rulesIn(`${SESSION}import busy, boot\n${OVERWRITE}`, files)).toEqual([]);
});

test("a generator that calls itself under an unknown test is followed once", async () => {
  const walk = "def walk(node):\n    if node.left:\n        yield from walk(node.left)\n    yield node\n";
  const { problems, diagnostics } = await fixture({
    "job.py": `${SESSION}${walk}for node in walk(tree):\n    ${buckets(0)}`,
  });
  expect([problems(), loud(diagnostics()).map(({ rule }) => rule)]).toEqual([[], ["invalid-count"]]);
});
