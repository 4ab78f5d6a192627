// Jobs feed each other through tables, in cycles too. So they run in rounds: round 0 sees only declared tables, and each
// later round sees what the one before defined. The result depends on the inputs alone, whatever is cached.
import { remember } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import type { Work } from "../base/work.ts";
import { keysOf, type TableKey } from "../tables/catalog/catalog.ts";
import { History } from "./history.ts";
import type { Inputs } from "./inputs.ts";
import type { Memos } from "./memos.ts";
import { Database } from "./queries.ts";
import type { Round } from "./reads.ts";
import { type Run, runQuery } from "./run.ts";
import { WorkspaceCatalog } from "./workspace-catalog.ts";

/** Every file's final run, and the tables that they define. */
export interface Index {
  readonly runs: ReadonlyMap<string, Run>;
  /** For each file, the runs that reach into it, its own first. */
  readonly reaching: ReadonlyMap<string, readonly Run[]>;
  readonly catalog: WorkspaceCatalog;
  /** The files whose runs were still changing in the last round. */
  readonly unsettled: ReadonlySet<string>;
  /** That of the last round. */
  readonly database: Database<Round>;
}

/** Is told of each run that differs from the round before. It is likely to be final if its tables were known. */
export type RunObserver = (run: Run, database: Database<Round>, isLikelyFinal: boolean) => Work;

export function* runInRounds(inputs: Inputs, memos: Memos<Round>, observe: RunObserver): Work<Index> {
  const files = [...inputs.documents.keys()]
    .filter((file) => !(inputs.config.skipsTests && inputs.isTest(file)))
    .sort();
  const ownKeys = new Map<string, ReadonlySet<TableKey>>();
  const defined = new Set<TableKey>();
  const history = new History();
  const runs = new Map<string, Run>();
  let catalog = new WorkspaceCatalog(inputs);
  for (let round = 0; ; round++) {
    const before = [...runs.values()].filter(({ file }) => inputs.isProduction(file));
    const isWanted = (key: TableKey): boolean => before.some(({ lookups }) => lookups.has(key));
    const database = new Database<Round>({ inputs, catalog, ownKeys, isWanted }, memos);
    const changed = new Set<string>();
    const last = round < LIMITS.catalogRounds ? feedingNoOne(runs, ownKeys, catalog) : new Set<string>();
    const firstOfLast = files.length - last.size;
    for (const [i, file] of [...files.filter((each) => !last.has(each)), ...last].entries()) {
      if (i === firstOfLast && changed.size > 0) break;
      const run = yield* database.get(runQuery, file);
      if (runs.get(file) === run) continue;
      runs.get(file)?.release();
      runs.set(file, run);
      changed.add(file);
      const { needsOwn, definitions } = run.outline;
      if (needsOwn.length > 0) ownKeys.set(file, new Set([...(ownKeys.get(file) ?? []), ...needsOwn]));
      yield* observe(run, database, round > 0 || ![...run.lookups].some((key) => defined.has(key)));
      for (const { table } of definitions) for (const key of keysOf(table)) defined.add(key);
    }
    if (changed.size === 0 || round > LIMITS.catalogRounds)
      return { runs, reaching: reachOf(runs, inputs), catalog, unsettled: changed, database };
    const definitions = new Map(
      Array.from(runs, ([file, run]) => [file, history.standing(file, run.outline.definitions)]),
    );
    const unsettled = history.unsettledAfter(new Map([...definitions].filter(([file]) => !inputs.excluded.has(file))));
    catalog = new WorkspaceCatalog(inputs, definitions, unsettled);
  }
}

/** The jobs whose tables no job looks for. They need not run again until the others have settled. */
function feedingNoOne(
  runs: ReadonlyMap<string, Run>,
  ownKeys: Round["ownKeys"],
  catalog: WorkspaceCatalog,
): Set<string> {
  const seekers = new Map<TableKey, Run[]>();
  for (const run of runs.values())
    for (const key of [...run.lookups].flatMap((asked) => catalog.keysAnswering(asked)))
      remember(seekers, key, () => []).push(run);
  const feeds = (run: Run): boolean =>
    run.outline.definitions.some(({ table }) =>
      keysOf(table).some((key) => seekers.get(key)?.some((other) => other !== run)),
    );
  return new Set([...runs.values()].filter((run) => !ownKeys.has(run.file) && !feeds(run)).map(({ file }) => file));
}

/** A test's run says nothing about production code, and an excluded file's nothing about any other. */
function reachOf(runs: ReadonlyMap<string, Run>, inputs: Inputs): Map<string, Run[]> {
  const reaching = new Map(Array.from(runs, ([file, run]) => [file, [run]]));
  for (const run of runs.values()) {
    if (inputs.excluded.has(run.file)) continue;
    for (const file of run.files.slice(1))
      if (!inputs.isTest(run.file) || inputs.isTest(file)) reaching.get(file)?.push(run);
  }
  return reaching;
}
