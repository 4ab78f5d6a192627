import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fixture } from "../fixture.ts";

export const WAREHOUSE = join(import.meta.dirname, "../../samples/warehouse");

/** The sample's jobs and config, by relative path. */
export function warehouseFiles() {
  const names = ["shufflelens.toml", ...readdirSync(join(WAREHOUSE, "jobs")).map((name) => `jobs/${name}`)];
  const sources = names.filter((name) => /\.(?:py|toml)$/.test(name));
  return Object.fromEntries(sources.map((name) => [name, readFileSync(join(WAREHOUSE, name), "utf8")]));
}

/** The first advice on the sample, and its files once every proposal has been taken, one after the other. */
export async function adviseWarehouse(version?: string) {
  const files = warehouseFiles();
  const project = await fixture(files, { version });
  const advice = project.workspace.advice();
  for (let next; (next = project.workspace.advice().find(({ edits }) => edits.length > 0));)
    Object.assign(files, project.apply(next));
  return { advice, files, project };
}
