import { remember } from "../base/collections.ts";
import type { Guess } from "../base/outside.ts";
import { finish, type Work } from "../base/work.ts";
import { type PlannedQuery, planQuery } from "../catalyst/query.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Plannable } from "../inspect/inspection.ts";
import { jobName, tableId } from "../inspect/measurements.ts";
import { emptyFacts, type Facts } from "../session/facts.ts";
import { settingSign, type Sign } from "../session/signs.ts";
import { UsedPlans } from "../session/used-plans.ts";
import { type Definition, keysOf, lastingDefinitions, type TableKey } from "../tables/catalog/catalog.ts";
import { running } from "./interpret.ts";
import type { Memos, Read } from "./memos.ts";
import { ownKeysNeeded } from "./own-tables.ts";
import type { Derived, Reader } from "./queries.ts";
import * as reads from "./reads.ts";
import { problemOfSkipped, type SpanProblem } from "./skipped.ts";

/** What the workspace needs of a run without its facts. Plain data. */
interface Outline {
  readonly definitions: readonly Definition[];
  /** The keys that it writes or tries to, whatever comes of that. */
  readonly targets: readonly TableKey[];
  /** The keys that it defines and also looks for where its own write is not in sight, as in another function. */
  readonly needsOwn: readonly TableKey[];
  /** The files in which it made a step, a query, a read, a write or a note, or a call that led to one. */
  readonly filesWithFacts: readonly string[];
  readonly signs: readonly Sign[];
  readonly problems: readonly SpanProblem[];
  /** It found nothing for a rule to look at. */
  readonly isEmpty: boolean;
}

/** What places a job among the others. */
export type Sketch = Pick<Run, "outline" | "lookups">;

/** That of a file's last run, which may be out of date. */
export function lastSketch(memos: Memos<reads.Round>, file: string): Sketch | undefined {
  const [memo] = memos.of(runQuery.name, file);
  if (!memo || memo.answer) return memo?.answer?.value as Run | undefined;
  return { outline: memo.saved as Outline, lookups: lookupsAmong(memo.reads) };
}

function lookupsAmong(asked: readonly Read[]): Set<TableKey> {
  return new Set(asked.flatMap(({ query, key }) => (query === reads.table.name ? reads.fileAndTable(key)[1] : [])));
}

/** One run of one file. It is the same object in every version of the workspace that gives it the same answers. */
export class Run {
  /** The files that it ran code in, its own first. */
  readonly files: readonly string[];
  /** The tables that it looked for. */
  readonly lookups: ReadonlySet<TableKey>;
  readonly #reader: Reader<reads.Round>;
  #pinned: Facts | undefined;
  #plans = new WeakMap<LogicalPlan, (Plannable & { readonly planned: PlannedQuery })[]>();

  constructor(
    readonly file: string,
    readonly outline: Outline,
    reader: Reader<reads.Round>,
    facts?: Facts,
  ) {
    this.#reader = reader;
    const { answers } = reader;
    this.files = [
      file,
      ...answers.flatMap(({ query, key, value }) => (query === reads.importable.name && value ? key : [])),
    ];
    this.lookups = lookupsAmong(answers);
    if (facts) this.#hold(facts);
  }

  /** All that it has read. Two runs with the same answers do the same. */
  get answers(): Reader<reads.Round>["answers"] {
    return this.#reader.answers;
  }

  /** 0 unless its facts are at hand. */
  get bytesHeld(): number {
    return this.#reader.held.info(this)?.size ?? 0;
  }

  get facts(): Facts {
    return this.#held() ?? finish(this.loadFacts());
  }

  /** Runs again if the facts were evicted, or the run came from the cache on disk. */
  *loadFacts(): Work<Facts> {
    const made = this.#held() ?? (yield* interpret(this.#reader, this.file));
    // Other work may have brought them back meanwhile.
    return this.#held() ?? this.#hold(made);
  }

  plan({ plan, settings, caches }: Plannable): PlannedQuery {
    const made = remember(this.#plans, plan, () => []);
    const known = made.find((entry) => entry.settings === settings && entry.caches === caches);
    if (known) return known.planned;
    const planned = planQuery(plan, settings, caches);
    made.push({ plan, settings, caches, planned });
    return planned;
  }

  /** Keeps the facts, whatever their size, until the result is called. */
  pin(): () => void {
    this.#pinned = this.facts;
    return () => (this.#pinned = undefined);
  }

  /** Frees the facts and the plans. */
  release(): void {
    this.#reader.held.delete(this);
    this.releasePlans();
  }

  releasePlans(): void {
    this.#plans = new WeakMap();
  }

  #held(): Facts | undefined {
    if (this.outline.isEmpty) return emptyFacts(this.file);
    return this.#pinned ?? (this.#reader.held.get(this) as Facts | undefined);
  }

  #hold(facts: Facts): Facts {
    const { held } = this.#reader;
    if (!this.outline.isEmpty) held.set(this, facts, { size: Math.min(bytesOf(facts), held.maxSize) });
    return facts;
  }
}

export const runQuery: Derived<reads.Round, Run> = {
  name: "run",
  *compute(reader, file) {
    const facts = yield* interpret(reader, file);
    return new Run(file, outlineOf(facts), reader, facts);
  },
  stored: {
    save: ({ outline }) => outline,
    load: (outline, reader, file) => new Run(file, outline as Outline, reader),
  },
};

/** A run that no other result shares. Release it after use. */
export function* runWithout(distrusts: readonly Guess["kind"][], reader: Reader<reads.Round>, file: string): Work<Run> {
  const facts = yield* interpret(reader, file, distrusts);
  return new Run(file, outlineOf(facts), reader, facts);
}

function* interpret(reader: Reader<reads.Round>, file: string, distrusts?: readonly Guess["kind"][]): Work<Facts> {
  const source = reader.get(reads.document, file)?.source ?? { file, text: "" };
  const host = {
    settings: reader.get(reads.settings, file).settings,
    root: reader.get(reads.root),
    source: (other: string) => (other === file ? source : reader.get(reads.importable, other)?.source),
    text: (other: string) => reader.get(reads.text, other),
    list: (folder: string) => reader.get(reads.list, folder),
    variable: (name: string) => reader.get(reads.variable, name),
    distrusts,
    foldersWith: (name: string) => reader.get(reads.foldersWith, name),
    importRoots: (name: string) => reader.get(reads.importRoots, name),
    imports: {
      actingStatements: (other: string) => reader.get(reads.actingStatements, other),
      actingModules: (other: string) => reader.get(reads.actingModules, other),
      reachesLibrary: (other: string) => reader.get(reads.reachesLibrary, other),
    },
    measuredSize: (name: string) =>
      reader.get(reads.hasProfile)
        ? reader.get(reads.measuredSize, tableId(name, jobName(reader.get(reads.root), file)))
        : undefined,
    lookup: (key: TableKey) => reader.get(reads.table, reads.tableSeenBy(file, key)),
  };
  try {
    return yield* running(source, host);
  } catch (error) {
    return { ...emptyFacts(file), skipped: [{ cause: "fault", error, span: { file, start: 0, end: 0 } }] };
  }
}

/** Measured on public repositories, with the share of what hangs on plans: expressions, origins and steps. */
const BYTES = { operator: 1_800, copy: 900, column: 40 };

/** A rough estimate of the memory that facts take. */
function bytesOf({ queries, steps }: Facts): number {
  const used = new UsedPlans();
  for (const { plan } of [...queries, ...steps]) used.add(plan);
  let bytes = BYTES.operator;
  for (const { children, output } of used.nodes)
    bytes += BYTES.operator + (output === children[0]?.output ? 0 : output.length * BYTES.column);
  for (const { size } of used.copies) bytes += size * BYTES.copy;
  return bytes;
}

function outlineOf(facts: Facts): Outline {
  const definitions = lastingDefinitions(facts.definitions);
  const made = facts.settings.filter(({ key }) => key.value.startsWith("spark.sql."));
  const spans = [
    ...[...facts.steps, ...facts.queries, ...facts.reads, ...facts.writes].flatMap(({ origin }) => [
      origin.span,
      ...origin.calls,
    ]),
    ...facts.reads.map(({ source }) => source.span),
    ...facts.writes.map(({ target }) => target.span),
    ...facts.notes.map(({ span }) => span),
  ];
  return {
    definitions,
    targets: [...new Set([...facts.definitions, ...facts.writes].flatMap(({ table }) => (table ? keysOf(table) : [])))],
    needsOwn: ownKeysNeeded(facts, definitions),
    filesWithFacts: [...new Set(spans.map(({ file }) => file))],
    signs: [...new Set([...made.map(({ key, value }) => settingSign(key.value, value.value)), ...facts.signs])],
    problems: facts.skipped.map(problemOfSkipped),
    isEmpty: Object.values(facts).every((list) => !Array.isArray(list) || list.length === 0),
  };
}
