// What a harmless edit changes, and which of that keeps it from being safe.

import { display } from "../../base/symbolic.ts";
import { layoutText, quoted, targetName } from "../../inspect/table-words.ts";
import { mayVary } from "../../rules/edits/python-blocks.ts";
import type { RuleContext } from "../../rules/shared/rule.ts";
import type { Query, SettingMade } from "../../session/facts.ts";
import { FLAT } from "../../tables/catalog/table.ts";
import type { Write } from "../../tables/catalog/write.ts";
import { outcomeOf } from "../../tables/writes/outcome.ts";
import { isRefused } from "../../tables/writes/refusals.ts";
import { CREATES_OVER_FILES_KEY } from "../../tables/writes/situation.ts";
import {
  changesLayout,
  differ,
  folderOf,
  type Job,
  type Pair,
  paired,
  pairedWrites,
  redirectedReads,
  type Remark,
  remarkAt,
  remarkOn,
  spansOfPlan,
  targetOf,
} from "./outcome.ts";
import type { PlanNumbers } from "./rows.ts";

export function* changesIn(job: Job): Iterable<Remark> {
  const [before, after] = job;
  const textOf = ({ key, value }: SettingMade): string => `${display(key.value)} to ${display(value.value)}`;
  const known = new Set(before.settings.map(textOf));
  for (const setting of after.settings)
    if (!known.has(textOf(setting)))
      yield remarkAt(setting.origin.span, "unsafe", `sets ${textOf(setting)} for every later query`);
  for (const [{ source }, read] of redirectedReads(job))
    yield remarkAt(read.origin.span, "unsafe", `reads ${quoted(read.source.name)} in place of ${quoted(source.name)}`);
  for (const pair of pairedWrites(job)) {
    for (const text of changesTo(pair)) yield remarkOn(pair[1], "unsafe", text);
    if (isRefused(pair[0]) && !isRefused(pair[1]))
      yield remarkOn(pair[1], "safe", `lets the write to ${targetName(pair[1])} run`);
  }
}

function* changesTo(pair: Pair<Write>): Iterable<string> {
  const [before, after] = pair;
  const name = targetName(after);
  if (differ(pair, targetOf)) {
    if (after.mode !== "error") yield `replaces any table ${name} that the metastore already has`;
    else if ((after.settings.entry(CREATES_OVER_FILES_KEY)?.value.toLowerCase() ?? "false") !== "false")
      yield `on this Spark, replaces any files that are already in the folder of ${name}`;
    if (differ(pair, folderOf)) return;
  }
  // A write that raised stored nothing, and now does what it says.
  if (isRefused(before)) return;
  if (changesLayout(pair)) yield `changes the layout of ${name}: ${layoutText(after.table?.layout ?? FLAT)}`;
  if (differ(pair, (write) => outcomeOf(write).deletes.join())) yield `changes what the write to ${name} deletes`;
}

/** What only a person may decide: where a write's files go, and the layout of tables that a caller out of sight may name. */
export function* movesIn(job: Job, context: RuleContext): Iterable<Remark> {
  for (const pair of pairedWrites(job)) {
    const [before, after] = pair;
    if (differ(pair, targetOf) && differ(pair, folderOf))
      yield remarkOn(after, "manual", `may store ${targetName(before)} in another folder`);
    if (
      !isRefused(before) &&
      changesLayout(pair) &&
      after.origin.calls.length > 0 &&
      mayVary(context, after.target.span)
    )
      yield remarkOn(after, "manual", "changes the layout of every table that this line writes");
  }
}

/** A topic keeps the order of its rows, and a store that upserts keeps the last row of each key. */
function heedsOrder({ table }: Write): boolean {
  return !table || table.format === "hudi";
}

/** Actions whose result the order of the rows does not change, or is only shown. */
const ORDERLESS_ACTIONS = new Set(["count", "isEmpty", "show"]);

/** The rows of each write, and of each frame that the code hands on. */
export function* rowChangesIn(job: Job, plans: PlanNumbers): Iterable<Remark> {
  if (job[1].skipped.length > 0)
    for (const { plan } of job[1].queries)
      yield { allows: "unsafe", text: "may reach code that was not analysed", causes: () => spansOfPlan(plan) };
  for (const pair of pairedWrites(job)) {
    if (differ(pair, ({ plan }) => String(plan && plans.rows(plan))))
      yield remarkOn(pair[1], "unsafe", `may change the rows written to ${targetName(pair[1])}`);
    else if (!differ(pair, ({ plan }) => String(plan && plans.shape(plan)))) continue;
    else if (heedsOrder(pair[1]))
      yield remarkOn(pair[1], "unsafe", `changes the order in which ${targetName(pair[1])} gets its rows`);
    else yield remarkOn(pair[1], "safe", `changes the files of ${targetName(pair[1])}, and the order of their rows`);
  }
  const [before = [], after = []] = job.map(({ queries }) =>
    queries.filter(({ kind }) => kind === "action" || kind === "unconsumed"),
  );
  const resultOf = ({ plan, action = "" }: Query): string =>
    String(ORDERLESS_ACTIONS.has(action) ? plans.rows(plan) : plans.shape(plan));
  const text = "may change the rows that other code is given, or their order";
  if (before.length !== after.length) yield { allows: "unsafe", text, causes: () => [] };
  for (const pair of paired(before, after))
    if (differ(pair, resultOf)) yield { allows: "unsafe", text, causes: () => spansOfPlan(pair[1].plan) };
}
