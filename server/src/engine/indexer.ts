// Jobs feed each other through tables. Each runs after those that feed it, and a cycle runs in rounds until it settles.
// Who feeds whom is known only from runs, so the order is taken from earlier ones, and confirmed by the new.
import { isDeepStrictEqual } from "node:util";
import { LIMITS } from "../base/limits.ts";
import type { Work } from "../base/work.ts";
import type { Imports } from "../python/import-graph.ts";
import { type Definition, keysOf, type TableKey } from "../tables/catalog/catalog.ts";
import { History, sameDefinitions } from "./history.ts";
import { importGraphOf } from "./imports.ts";
import type { Inputs } from "./inputs.ts";
import type { Memos } from "./memos.ts";
import { Database } from "./queries.ts";
import * as reads from "./reads.ts";
import { lastSketch, type Run, runQuery, type Sketch } from "./run.ts";
import { needsOf, type Stage, stagesOf } from "./stages.ts";
import { WorkspaceCatalog } from "./workspace-catalog.ts";

/** Every file's final run, and the tables that they define. */
export interface Index {
  readonly runs: ReadonlyMap<string, Run>;
  /** For each file, the runs that reach into it, its own first. */
  readonly reaching: ReadonlyMap<string, readonly Run[]>;
  readonly catalog: WorkspaceCatalog;
  /** The files whose runs were still changing in the last round. */
  readonly unsettled: ReadonlySet<string>;
  /** It sees the final tables. */
  readonly database: Database<reads.Round>;
}

/** A run is likely to be final if its tables were known. One in a cycle is `unsettled`, and told of again if it stands. */
export type Standing = "likely final" | "stale" | "unsettled";

/** Is told of each run that takes another's place. */
export type RunObserver = (run: Run, database: Database<reads.Round>, standing: Standing) => Work;

export class Indexer {
  readonly #jobs = new Map<string, Sketch>();
  readonly #definitions = new Map<string, readonly Definition[]>();
  readonly #runs = new Map<string, Run>();
  readonly #ownKeys = new Map<string, ReadonlySet<TableKey>>();
  readonly #growing = new Set<TableKey>();
  readonly #unsettled = new Set<string>();
  /** It sees no table that the code defines. */
  readonly #blind: Database<reads.Round>;
  #sighted: Database<reads.Round> | undefined;
  #imports: Imports | undefined;

  constructor(
    private readonly inputs: Inputs,
    private readonly memos: Memos<reads.Round>,
    private readonly observe: RunObserver,
    /** The last that saw the tables, in this version of the workspace or an earlier one. */
    private latest?: Database<reads.Round>,
  ) {
    this.#blind = new Database(this.#round(new WorkspaceCatalog(inputs), new Map()), memos);
  }

  *index(): Work<Index> {
    const { inputs } = this;
    yield* this.#sketch();
    const files = [...this.#jobs.keys()];
    let stages = this.#stages();
    for (let attempt = 1; ; attempt++) {
      for (const known of [this.#ownKeys, this.#growing, this.#unsettled]) known.clear();
      if (attempt > 1) this.#sighted = undefined;
      for (const stage of stages) yield* this.#settle(stage, attempt === 1);
      const late = yield* this.#runAll(files);
      const found = this.#stages();
      const isConfirmed = late.length === 0 && isDeepStrictEqual(found, stages);
      if (isConfirmed || attempt === LIMITS.catalogRounds) {
        const runs = new Map([...this.#runs].sort(([a], [b]) => (a < b ? -1 : 1)));
        const unsettled = new Set([...this.#unsettled, ...late]);
        const database = this.#database;
        return { runs, reaching: reachOf(runs, inputs), catalog: database.state.catalog, unsettled, database };
      }
      stages = found;
    }
  }

  /**
   * A file that has never run does so now, to show which tables it writes and looks for. Notebooks more often read than
   * feed, so they go last, and see what the others define.
   */
  *#sketch(): Work {
    const { inputs } = this;
    const files = [...inputs.documents.keys()]
      .filter((file) => !(inputs.config.skipsTests && inputs.isTest(file)))
      .sort();
    for (const inNotebooks of [false, true]) {
      const written = new Set<TableKey>();
      let database: Database<reads.Round> | undefined;
      for (const file of files.filter((each) => each.endsWith(".ipynb") === inNotebooks)) {
        let job = lastSketch(this.memos, file);
        if (!job) {
          database ??= this.#withTables();
          const run = (job = yield* database.get(runQuery, file));
          this.#runs.set(file, run);
          yield* this.observe(
            run,
            database,
            [...run.lookups].some((key) => written.has(key)) ? "stale" : "likely final",
          );
        }
        this.#jobs.set(file, job);
        this.#definitions.set(file, job.outline.definitions);
        for (const { table } of job.outline.definitions) for (const key of keysOf(table)) written.add(key);
      }
    }
  }

  #stages(): Stage[] {
    return stagesOf(this.#jobs, needsOf(this.#jobs, this.#database.state.catalog, this.inputs));
  }

  /** A cycle always starts blind, so that where it settles cannot depend on what is cached. */
  *#settle(stage: Stage, isFirst: boolean): Work {
    const files = stage.map(({ file }) => file);
    const cyclic = new Set(stage.flatMap(({ file, inCycle }) => (inCycle ? file : [])));
    const sketched = files.flatMap((file) => this.#runs.get(file) ?? []);
    yield* this.#runAll(files, cyclic, true);
    for (const run of isFirst ? sketched : []) if (this.#runs.get(run.file) !== run) this.memos.drop(run.file, run);
    const history = new History();
    for (let round = 1; ; round++) {
      const runs = files.flatMap((file) => this.#runs.get(file) ?? []);
      for (const run of runs) this.#publish(run, history);
      const { catalog } = this.#database.state;
      for (const run of runs) this.#showOwn(run.file, ownNamesakes(run, catalog));
      const changed = yield* this.#runAll(files, cyclic);
      if (round === LIMITS.catalogRounds) changed.forEach((file) => this.#unsettled.add(file));
      if (changed.length === 0 || round === LIMITS.catalogRounds) break;
    }
    for (const run of [...cyclic].flatMap((file) => this.#runs.get(file) ?? []))
      yield* this.observe(run, this.#database, "likely final");
  }

  /** Returns the files whose runs have changed. */
  *#runAll(files: readonly string[], cyclic?: ReadonlySet<string>, startsCycles = false): Work<string[]> {
    const changed: string[] = [];
    for (const file of files) {
      const inCycle = cyclic?.has(file) === true;
      const database = inCycle && startsCycles ? this.#blind : this.#database;
      const run = yield* database.get(runQuery, file);
      if (this.#runs.get(file) === run) continue;
      if (run.bytesHeld > 0) this.#runs.get(file)?.release();
      this.#runs.set(file, run);
      this.#jobs.set(file, run);
      changed.push(file);
      yield* this.observe(run, database, database === this.#blind ? "stale" : inCycle ? "unsettled" : "likely final");
    }
    return changed;
  }

  /** Lets the other jobs see what a run defines, and the job itself those of its tables that it needs. */
  #publish({ file, outline }: Run, history: History): void {
    this.#showOwn(file, outline.needsOwn);
    const standing = history.standing(file, outline.definitions);
    const growing = this.inputs.excluded.has(file) ? [] : history.growing(file, standing);
    if (growing.every((key) => this.#growing.has(key)) && sameDefinitions(this.#definitions.get(file), standing))
      return;
    this.#definitions.set(file, standing);
    for (const key of growing) this.#growing.add(key);
    this.#sighted = undefined;
  }

  #showOwn(file: string, keys: readonly TableKey[]): void {
    const shown = this.#ownKeys.get(file);
    if (keys.every((key) => shown?.has(key))) return;
    this.#ownKeys.set(file, new Set([...(shown ?? []), ...keys]));
    this.#sighted = undefined;
  }

  get #database(): Database<reads.Round> {
    return (this.#sighted ??= this.latest = this.#withTables(this.latest));
  }

  /** Sees the tables as they are now. */
  #withTables(earlier?: Database<reads.Round>): Database<reads.Round> {
    const catalog = new WorkspaceCatalog(
      this.inputs,
      this.#definitions,
      new Set(this.#growing),
      earlier?.state.catalog,
    );
    const round = this.#round(catalog, new Map(this.#ownKeys));
    const database = this.#blind.in(round, reads.OF_TABLES);
    if (earlier) database.inherit(earlier, (read) => reads.isSameTable(read, earlier.state, round));
    return database;
  }

  #round(catalog: WorkspaceCatalog, ownKeys: reads.Round["ownKeys"]): reads.Round {
    const { inputs } = this;
    const isWanted = (key: TableKey): boolean =>
      [...this.#jobs].some(([file, { lookups }]) => lookups.has(key) && inputs.isProduction(file));
    return { inputs, catalog, ownKeys, isWanted, imports: () => (this.#imports ??= importGraphOf(this.#blind)) };
  }
}

/** The lookups by which a job would find its own tables under another spelling. */
function ownNamesakes({ lookups, outline: { targets } }: Run, catalog: WorkspaceCatalog): TableKey[] {
  const isOwn = (key: TableKey) => catalog.keysAnswering(key).some((each) => each !== key && targets.includes(each));
  return targets.length > 0 ? [...lookups].filter(isOwn) : [];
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
