import { groupBy } from "../base/collections.ts";
import { Outside, type OutsideHost } from "../base/outside.ts";
import { RunContext } from "../base/run-context.ts";
import { type Earlier, eitherEarlier, type RunOrder } from "../base/run-order.ts";
import type { Origin, Span } from "../base/span.ts";
import { foldName, placeholder } from "../base/symbolic.ts";
import type { PlanLimit, Frame, Session } from "../catalyst/analyzer/frame.ts";
import { literal } from "../catalyst/expressions/build.ts";
import { sameResult } from "../catalyst/logical/fingerprint.ts";
import type { Settings } from "../catalyst/settings.ts";
import type { Literal } from "../catalyst/trees/expression.ts";
import type { Cache, LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Source } from "../syntax/source.ts";
import type { TableKey, TableLookup } from "../tables/catalog/catalog.ts";
import type { Table } from "../tables/catalog/table.ts";
import { emptyFacts, type Facts, type Query, type SettingMade, type Snapshot, type Step } from "./facts.ts";
import { agreedSettings, SessionSettings } from "./session-settings.ts";
import { UsedPlans } from "./used-plans.ts";

/** What a run may ask of the workspace. */
export interface Host extends OutsideHost {
  /** The settings before the code makes any, with the Spark version. */
  readonly settings: Settings;
  /** The workspace folder. */
  readonly root: string;
  /** The file at an absolute path, if there is one. Imports probe many paths, so a miss must be cheap. */
  source(file: string): Source | undefined;
  readonly lookup: TableLookup;
  /** What a saved run of Spark read of a table, or of paths joined by commas. */
  measuredSize?(name: string): { run: string; bytes: number; files: number; rows?: number } | undefined;
}

/** The body of a `try` whose `except` carries on. */
interface Attempt {
  /** For each table or folder that the body needs, what tells the catalog whether it is there. */
  readonly needs: ((exists: boolean) => void)[];
}

/** The code may have changed tables, views and folders in a way that was not followed. */
export interface Doubt {
  /** Counts the run's doubts from 1. */
  readonly serial: number;
  /** A key with placeholders, which those concerned fit. Absent for all of them. */
  readonly key?: string;
  /** They may be gone or written anew. That bears only on what this run knew from having made them. */
  readonly replaces?: boolean;
  /** It may yet be withdrawn. */
  readonly provisional?: boolean;
}

/** A run's Spark session, in which all its frames are made, and the facts that it gathers. */
export class Context extends RunContext implements Session {
  /** Where facts go. Do not keep it: it is swapped while an imported module runs. */
  facts: Facts;
  /** The innermost `try` in progress whose `except` carries on. */
  attempt: Attempt | undefined;

  /** How many doubts have arisen. */
  doubtCount = 0;
  readonly doubts = this.cell<readonly Doubt[]>([], (a, b) => [...new Set([...a, ...b])]);
  /** SQL's session variables, by folded name. */
  readonly variables = this.cell<ReadonlyMap<string, Literal>>(new Map(), agreedVariables);

  readonly sessions: SessionSettings;

  /** The frames that were cached under the very conditions that made them, so that no path has one without its cache. */
  readonly #alwaysCached = new Set<LogicalPlan>();
  readonly #caches = this.cell<readonly Cache[]>([], (a, b) => agreedCaches(a, b, this.#alwaysCached));
  readonly #earlier = this.cell<Earlier>([], eitherEarlier);
  #nextSerial = 0;
  readonly #result: Facts;
  readonly #made = new Map<
    LogicalPlan,
    { readonly query: Query; readonly facts: Facts; readonly uncertainty: number }
  >();

  constructor(
    source: Source,
    readonly host: Host,
  ) {
    super(source.file);
    this.provide(new Outside(this, host));
    this.facts = this.#result = { ...emptyFacts(source.file), skipped: this.skipped };
    this.facts.sources.set(source.file, source);
    this.sessions = new SessionSettings(host.settings, (settings) => this.cell(settings, agreedSettings));
  }

  get settings(): Settings {
    return this.sessions.current.get();
  }

  set settings(settings: Settings) {
    this.sessions.current.set(settings);
  }

  variable(name: string): Literal | undefined {
    const variables = this.variables.get();
    return variables.size === 0 ? undefined : variables.get(foldName(name));
  }

  /** Records a setting and applies it. */
  configure(setting: SettingMade): void {
    this.facts.settings.push(setting);
    this.settings = this.settings.with(setting.key.value, setting.value.value, setting.value.span);
  }

  unseenCode(span: Span): void {
    this.settings = this.settings.opened(span);
    this.doubt({});
  }

  doubt(about: Omit<Doubt, "serial">): Doubt {
    const doubt = { ...about, serial: ++this.doubtCount };
    const stands = ({ key, replaces }: Doubt) => doubt.provisional || key !== doubt.key || replaces !== doubt.replaces;
    this.doubts.set([...this.doubts.get().filter(stands), doubt]);
    return doubt;
  }

  tried<R>(carriesOn: boolean, body: () => R): { result: R; failed: () => void } {
    const around = this.attempt;
    const attempt: Attempt = { needs: [] };
    const hasRaised = this.hasRaised.get();
    if (carriesOn) this.attempt = attempt;
    try {
      return { result: body(), failed: () => attempt.needs.forEach((assume) => assume(false)) };
    } finally {
      this.attempt = around;
      if (this.hasRaised.get() !== hasRaised) this.hasRaised.set(hasRaised);
    }
  }

  get caches(): readonly Cache[] {
    return this.#caches.get();
  }

  /** `name` is that of the table or view by which it is cached. */
  cache({ plan }: Frame, origin: Origin, name?: string): void {
    if (this.caches.some((cache) => sameResult(cache.plan, plan))) return;
    if (this.#made.get(plan)?.uncertainty === this.uncertainty) this.#alwaysCached.add(plan);
    this.#caches.set([...this.caches, { plan, settings: this.settings, origin, name }]);
  }

  /** Without a frame, drops every cache. */
  uncache(frame?: Frame): void {
    const kept = frame ? this.caches.filter(({ plan }) => !sameResult(plan, frame.plan)) : [];
    for (const cache of this.caches) if (!kept.includes(cache)) this.#alwaysCached.delete(cache.plan);
    this.#caches.set(kept);
  }

  source(file: string): Source | undefined {
    const { sources } = this.#result;
    if (!sources.has(file)) sources.set(file, this.host.source(file));
    return sources.get(file);
  }

  lookup(key: TableKey): Table | undefined {
    return this.host.lookup(key);
  }

  snapshot(plan: LogicalPlan): Snapshot {
    return { plan, settings: this.settings, caches: this.caches };
  }

  get earlier(): Earlier {
    return this.#earlier.get();
  }

  /** The place in the run of a query or a read that happens now. */
  takeTurn(): RunOrder {
    const order = { serial: this.#nextSerial++, earlier: this.earlier, uncertainty: this.uncertainty };
    this.#earlier.set(eitherEarlier(order.earlier, [[order.serial, order.serial]]));
    return order;
  }

  /** Spark plans `plan` now. An action or a write fills the caches under it. */
  query(
    kind: "explain" | "action" | "write",
    plan: LogicalPlan,
    origin: Origin,
    action?: string,
    change?: Query["change"],
  ): Query {
    const query = { kind, origin, action, change, order: this.takeTurn(), ...this.snapshot(plan) };
    this.facts.queries.push(query);
    if (kind !== "explain" && this.caches.some(({ filled }) => !filled)) {
      const used = groupBy(new UsedPlans().add(plan).nodes, ({ output }) => output.length);
      const fills = ({ filled, plan: cached }: Cache) =>
        !filled && used.get(cached.output.length)?.some((node) => sameResult(node, cached));
      if (this.caches.some(fills))
        this.#caches.set(this.caches.map((cache) => (fills(cache) ? { ...cache, filled: true } : cache)));
    }
    return query;
  }

  /** Records a step whose result is `frame`, and returns that. */
  step(frame: Frame, step: Omit<Step, keyof Snapshot>): Frame {
    this.facts.steps.push({
      ...step,
      caught: this.attempt !== undefined,
      isUnreached: this.hasRaised.get(),
      ...this.snapshot(frame.plan),
    });
    return frame;
  }

  /** Notes a frame that the code now holds. If no query comes to contain it, it becomes one itself. */
  made<T extends Pick<Frame, "plan">>(
    frame: T,
    origin: Origin,
    { settings, caches }: Omit<Snapshot, "plan"> = this,
  ): T {
    const { plan } = frame;
    this.sessions.own(plan);
    if (this.#made.get(plan)?.facts === this.#result) return frame;
    const { facts, uncertainty } = this;
    this.#made.set(plan, { query: { kind: "unconsumed", origin, plan, settings, caches }, facts, uncertainty });
    return frame;
  }

  /** The code asks a frame for its columns. */
  inspected({ plan }: Frame): void {
    const made = this.#made.get(plan);
    if (made && !made.query.inspected) this.#made.set(plan, { ...made, query: { ...made.query, inspected: true } });
  }

  tooLarge(limit: PlanLimit, origin: Origin): void {
    this.limit(limit, origin.span);
  }

  quietly<R>(body: () => R, keeps?: (place: Span) => boolean): R {
    const { facts } = this;
    const found = (this.facts = emptyFacts(facts.file));
    try {
      return body();
    } finally {
      this.facts = facts;
      if (keeps) this.#adopt(found, ({ origin }) => keeps(origin.span));
    }
  }

  #adopt({ queries, writes, steps }: Facts, isWanted: (fact: { origin: Origin }) => boolean): void {
    for (const query of queries.filter(isWanted)) this.facts.queries.push(query);
    for (const write of writes.filter(isWanted)) this.facts.writes.push(write);
    for (const step of steps.filter(isWanted)) {
      this.facts.steps.push(step);
      this.made(step, step.origin, step);
    }
  }

  /** Ends the run. */
  finish(): Facts {
    const result = this.#result;
    result.guesses.push(...this.service(Outside).guesses.values());
    const used = new UsedPlans();
    for (const { plan } of result.queries) used.add(plan);
    const unconsumed: Query[] = [];
    for (const { facts, query } of [...this.#made.values()].reverse()) {
      if (facts !== result || used.has(query.plan)) continue;
      used.add(query.plan);
      unconsumed.push(query);
    }
    for (const query of unconsumed.reverse()) result.queries.push(query);
    return result;
  }
}

function agreedCaches(a: readonly Cache[], b: readonly Cache[], always: ReadonlySet<LogicalPlan>): Cache[] {
  const [inA, inB] = [new Set(a.map(({ plan }) => plan)), new Set(b.map(({ plan }) => plan))];
  return [
    ...a.filter(({ plan }) => inB.has(plan) || always.has(plan)),
    ...b.filter(({ plan }) => !inA.has(plan) && always.has(plan)),
  ];
}

/** A variable that two branches leave with different values has an unknown one. */
function agreedVariables(a: ReadonlyMap<string, Literal>, b: ReadonlyMap<string, Literal>): Map<string, Literal> {
  const agreed = ([name, value]: [string, Literal]): [string, Literal] => {
    const isSame = (a.get(name) ?? value).value === (b.get(name) ?? value).value;
    return [name, isSame ? value : literal(placeholder(name, `variable ${name}`), value.type)];
  };
  return new Map([...a, ...b].map(agreed));
}
