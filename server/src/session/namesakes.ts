// A read of a name that nothing defines may be of a table that another job spells differently.
import { type Guess, Outside } from "../base/outside.ts";
import { display, isSymbolic } from "../base/symbolic.ts";
import { nameParts } from "../catalyst/expressions/build.ts";
import type { TableKey } from "../tables/catalog/catalog.ts";
import { enclosingDataset } from "../tables/catalog/datasets.ts";
import { DEFAULT_NAMESPACE, splitDataset } from "../tables/catalog/names.ts";
import { namesakeKey, type Sought } from "../tables/catalog/namesakes.ts";
import { shortName, type Table } from "../tables/catalog/table.ts";
import type { Context } from "./context.ts";
import { Pipeline } from "./pipeline.ts";
import { SessionCatalog } from "./session-catalog.ts";

/** The table that a read finds, and what that takes for true. */
export interface Link {
  readonly found: Table | undefined;
  readonly guesses: readonly Guess[];
}

/** On Databricks and Fabric, and in a pipeline, the current catalog and schema are chosen outside the code. */
export function isLeftToPlatform(context: Context, name: string): boolean {
  const isOpen =
    context.service(Pipeline).isActive || context.host.settings.entry("spark.sql.sources.default")?.value === "delta";
  return isOpen && nameParts(name).length === 1 && context.service(SessionCatalog).namespace === DEFAULT_NAMESPACE;
}

/** `found` is what lies at the read's own key. */
export function linkOf(context: Context, key: TableKey, found: Table | undefined, read: Omit<Sought, "run">): Link {
  const [outside, catalog] = [context.service(Outside), context.service(SessionCatalog)];
  const isSettled = found || !outside.trusts("spelling") || catalog.isMissing(key) || catalog.find(key).certain;
  if (isSettled) return { found, guesses: catalog.guessesFor(key, found) };
  const run = catalog.runName;
  const seek = (name: string) => context.lookup(namesakeKey({ ...read, name, run }));
  // The branches may spell one table in several ways, but may also choose between tables.
  const choices =
    (isSymbolic(read.name) ? catalog.choicesFor(read) : undefined)?.flatMap((name) => seek(name) ?? []) ?? [];
  const endings = new Set(choices.map(({ name }) => display(name).split(/[./]/).at(-1)));
  const namesake = endings.size === 1 ? choices[0] : seek(read.name);
  if (!namesake) return { found, guesses: [] };
  const name = `\`${display(shortName(read))}\``;
  const guess: Guess = { kind: "spelling", text: `${name} is ${described(namesake, read, run)}` };
  outside.guess(guess);
  return { found: enclosingDataset(namesake), guesses: [guess, ...catalog.guessesFor(key, namesake)] };
}

function described(table: Table, read: Omit<Sought, "run">, run: string): string {
  const name = display(shortName(table));
  if (table.definedBy === run) return "as this job's last run left it";
  if (table.inPipeline) return `the pipeline's \`${name}\``;
  if (table.kind === "path" && splitDataset(table.name).below.length > 0) return `made of folders such as \`${name}\``;
  if (table.kind === "path" && read.kind === "table") return `a table over \`${name}\``;
  if (table.kind === "table" && read.kind === "path") return `the folder of \`${name}\``;
  return name === display(shortName(read)) ? "the same in the job that writes it" : `\`${name}\``;
}
