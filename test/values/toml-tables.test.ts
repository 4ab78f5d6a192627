import { expect, test } from "vitest";
import { fixture } from "../fixture.ts";

test("a TOML file's array of tables gives each of them", async () => {
  const { problems, workspace } = await fixture({
    "tables.toml": '[[tables]]\nname = "orders"\n\n[[tables]]\nname = "refunds"\n',
    "job.py": `import tomllib
with open("tables.toml", "rb") as file:
    config = tomllib.load(file)
for table in config["tables"]:
    spark.range(9).write.saveAsTable(table["name"])\n`,
  });
  expect([problems(), workspace.tables().map(({ name }) => name)]).toEqual([[], ["orders", "refunds"]]);
});
