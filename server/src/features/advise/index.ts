// Advice comes in two rounds. Small tables are broadcast first, since that uncovers the keys of the joins that follow.
// Layouts are then chosen for the rest, on the workspace as it would be with those broadcasts.

import type { Analysis } from "../../engine/analysis.ts";
import type { Advice } from "../../engine/api.ts";
import { broadcastAdvice, smallAdvice } from "./advice.ts";
import { broadcastsFor, isSmall } from "./broadcasts.ts";
import { layoutAdvice } from "./layout-advice.ts";
import { proposalsFor } from "./proposals.ts";
import { subjectsOf } from "./subjects.ts";
import { harmOf, shufflesSaved, together, tryChange, unchanged } from "./trial.ts";
import { unsizedAdvice } from "./unsized.ts";

const ORDER: readonly Advice["action"][] = ["layout", "broadcast", "needs-size", "leave"];

export function adviseLayouts(analysis: Analysis): Advice[] {
  // Advice goes through every job many times, and tells steps apart by their objects, which a second run makes anew.
  const releases = analysis.productionRuns().map((run) => run.pin());
  try {
    return adviseAll(analysis).sort((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  } finally {
    for (const release of releases) release();
  }
}

function adviseAll(analysis: Analysis): Advice[] {
  const start = unchanged(analysis);
  const subjects = subjectsOf(analysis, start.survey);

  let current = start;
  const broadcasts = new Map<string, Advice>();
  for (const broadcast of broadcastsFor(analysis, subjects, start.survey)) {
    const own = { edits: broadcast.edits, tables: [] };
    const after = tryChange(start, together([current.change, own]));
    const saved = shufflesSaved(current, after);
    if (!after || saved <= 0 || harmOf(start, after)) continue;
    const alone = current === start ? saved : shufflesSaved(start, tryChange(start, own));
    broadcasts.set(broadcast.subject.id, broadcastAdvice(analysis, broadcast, saved, alone));
    current = after;
  }

  const { survey } = current;
  const large = subjects.filter((subject) => subject.bytes !== undefined && !isSmall(subject));
  return [
    ...proposalsFor(large, survey, analysis.inputs.config.thresholds).flatMap((proposal) =>
      layoutAdvice(proposal, start, current),
    ),
    ...subjects.filter(isSmall).map((subject) => broadcasts.get(subject.id) ?? smallAdvice(analysis, subject, survey)),
    ...unsizedAdvice(analysis, subjects, survey),
  ];
}
