// What the plans of a workspace ask of each table: the keys that it is shuffled on, and the columns that filter it.

import { type Origin, type Span, spanKey, type TextEdit } from "../../base/span.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import type { Expression } from "../../catalyst/expressions/expression.ts";
import type { Relation } from "../../catalyst/logical/plan.ts";
import type { PhysicalPlan } from "../../catalyst/physical/plan.ts";
import { keyUses } from "../../rules/plans/evidence/key-uses.ts";
import { type Placed, placedOperators } from "../../rules/plans/evidence/search.ts";
import { comparisonsOf } from "../../storage/conditions.ts";
import { tableOf } from "../../storage/scan.ts";
import type { Table } from "../../storage/table.ts";
import type { Analysis } from "../analysis.ts";
import { remember } from "../collections.ts";
import type { Run } from "../run.ts";

/** One execution of a call in one job. Its name and span are those of the unedited workspace. */
export interface Site {
  readonly name: string;
  readonly span: Span;
}

export interface Scan {
  readonly site: Site;
  readonly table: string;
  readonly relation: Relation;
  readonly filters: readonly Expression[];
  /** The columns that are compared with constants. */
  readonly filtered: readonly string[];
  /** The filters skip partitions. */
  readonly pruned: boolean;
}

/** A join, aggregate or window that needs a table's rows grouped by some of its columns. */
export interface Use {
  readonly site: Site;
  /** Names this input of the operator, as `Survey.shuffles` does. */
  readonly input: string;
  readonly side: number;
  readonly operator: PhysicalPlan;
  readonly run: Run;
  readonly scan: Scan;
  readonly columns: readonly string[];
  readonly shuffled: boolean;
}

export interface Survey {
  readonly scans: readonly Scan[];
  readonly uses: readonly Use[];
  /** The operators' inputs that Spark shuffles by itself. A frame that several actions plan counts once. */
  readonly shuffles: ReadonlySet<string>;
  /** The tables that lie below a join, an aggregate or a window. */
  readonly consumed: ReadonlySet<string>;
  readonly broadcast: ReadonlySet<string>;
}

/** One name for a table, whether it is read by name or by its folder. */
export function tableId({ kind, name }: Pick<Table, "kind" | "name">): string {
  return `${kind}:${name}`;
}

function offsetBefore(edits: readonly TextEdit[], file: string, offset: number): number {
  let shift = 0;
  for (const { span, text } of edits) {
    if (span.file !== file) continue;
    if (offset < span.start + shift + text.length) return Math.min(offset - shift, span.start);
    shift += text.length - (span.end - span.start);
  }
  return offset - shift;
}

function filtersOf({ node, parent }: Placed): Expression[] {
  if (node.kind === "fileScan") return [...node.partitionFilters, ...node.dataFilters];
  const above = parent?.node.kind === "filter" ? [parent.node.condition] : [];
  return [...((node.kind === "leaf" && node.partitionFilters) || []), ...above];
}

function comparedColumns(filters: readonly Expression[]): string[] {
  const names = filters.flatMap(comparisonsOf).map(({ column }) => column.name);
  return [...new Set(names)].filter((name) => !isSymbolic(name));
}

/** `edits` are those that made this version of the workspace. It is planned with the settings `turnedOn`. */
export function surveyOf(
  analysis: Analysis,
  edits: readonly TextEdit[] = [],
  turnedOn: readonly string[] = [],
): Survey {
  const sorted = edits.toSorted((a, b) => a.span.start - b.span.start);
  const unedited = ({ file, start, end }: Span): Span => {
    const from = offsetBefore(sorted, file, start);
    return { file, start: from, end: from + end - start };
  };
  const [scans, uses] = [new Map<string, Scan>(), new Map<string, Use>()];
  const [shuffles, consumed, broadcast] = [new Set<string>(), new Set<string>(), new Set<string>()];

  const runs = analysis.productionRuns();
  const origins = runs.flatMap(({ facts }) => [...facts.steps, ...facts.reads].map(({ origin }) => origin));
  const called = new Set(origins.flatMap(({ span, calls }) => (calls.length > 0 ? spanKey(span) : [])));
  // A helper is also run by itself, which is no further use of its tables.
  const isRehearsal = ({ span, calls }: Origin): boolean => calls.length === 0 && called.has(spanKey(span));

  for (const run of runs) {
    const siteOf = ({ span, calls }: Origin): Site => ({
      name: [run.file, ...[...calls, span].map(unedited).map(({ file, start }) => `${file}:${start}`)].join(" "),
      span: unedited(span),
    });
    const inputName = (origin: Origin, { kind }: PhysicalPlan, side: number): string =>
      `${siteOf(origin).name} ${kind} ${side}`;
    const found = new Map(run.facts.reads.map((read) => [read.origin, read]));

    for (const query of run.facts.queries) {
      const settings = turnedOn.reduce((all, key) => all.with(key, "true"), query.settings);
      const planned = analysis.guarded(query.origin.span, () => run.plan({ ...query, settings }));
      if (!planned) continue;
      const scanned = new Map<Relation, Scan>();
      for (const placed of placedOperators(planned)) {
        const { node } = placed;
        if (node.kind === "exchange" && node.reason) {
          const input = placed.parent?.node.kind === "sort" ? placed.parent : placed;
          const origin = node.reason.neededBy.origin ?? query.origin;
          if (input.parent && !isRehearsal(origin)) shuffles.add(inputName(origin, input.parent.node, input.index));
        }
        const relation = node.children.length === 0 && node.logical.kind === "relation" ? node.logical : undefined;
        const read = relation?.origin && found.get(relation.origin);
        const stored = relation && tableOf(relation.source);
        if (!read || !stored || read.streaming || read.source.kind === "elsewhere" || isRehearsal(read.origin))
          continue;
        const [table, site, filters] = [tableId(read.found ?? stored), siteOf(read.origin), filtersOf(placed)];
        const filtered = comparedColumns(filters);
        const pruned = "partitionFilters" in node && comparedColumns(node.partitionFilters ?? []).length > 0;
        const scan = { site, table, relation, filters, filtered, pruned };
        scanned.set(relation, scan);
        remember(scans, `${site.name} ${table} ${filtered.join()}`, () => scan);
        for (let above = placed.parent; above; above = above.parent) {
          if (above.node.kind === "broadcast") broadcast.add(table);
          if (above.node.kind === "join" || above.node.kind === "aggregate" || above.node.kind === "window")
            consumed.add(table);
        }
      }
      for (const { operator, origin, input: side, relation, columns, shuffled } of keyUses(planned)) {
        const scan = scanned.get(relation);
        if (!scan || isRehearsal(origin)) continue;
        const input = inputName(origin, operator, side);
        const use = { site: siteOf(origin), input, side, operator, run, scan, columns, shuffled };
        remember(uses, `${input} ${scan.table}`, () => use);
      }
    }
  }
  return { scans: [...scans.values()], uses: [...uses.values()], shuffles, consumed, broadcast };
}
