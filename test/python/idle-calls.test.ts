import { expect, test } from "vitest";
import { fixture } from "../fixture.ts";

const COSTLY = "    for i in range(30): helper.check(i)\n";

/** The tables that a job writes, after `definition` has made `f`. */
async function written(definition, calls) {
  const { workspace, problems } = await fixture({ "job.py": `import pyspark\nnames = []\n${definition}${calls}` });
  expect(problems()).toEqual([]);
  return workspace.tables().flatMap(({ name, writers }) => (writers.length > 0 ? name : []));
}

test("a costly call that tells nothing does not use up the file's steps", async () => {
  const definition = `def f(schema):\n${"    helper.check(schema.a, schema.b(), schema.c())\n".repeat(300)}`;
  const calls = `${"f(load())\n".repeat(600)}def save(): spark.range(1).write.saveAsTable("last")\nsave()\n`;
  expect(await written(definition, calls)).toEqual(["last"]);
});

test.each([
  ["other constants", `def f(key):\n${COSTLY}    return "known" if key == 2 else load()\n`, "f(1)\nf(1)\nname = f(2)"],
  ["a known result", `def f():\n${COSTLY}    return "known"\n`, "f()\nname = f()"],
  ["a changed variable", `def f():\n${COSTLY}    names.append("known")\n`, "f()\nf()\nname = names[1]"],
])("a costly call is followed again for %s", async (_, definition, calls) => {
  expect(await written(definition, `${calls}\nspark.range(1).write.saveAsTable(name)\n`)).toEqual(["known"]);
});
