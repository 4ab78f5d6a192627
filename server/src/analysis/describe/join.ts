// The verdict on a join: which side is shuffled, and why.

import { sizeInBytes } from "../../catalyst/logical/statistics.ts";
import { operatorsOf } from "../../catalyst/physical/operators.ts";
import type { JoinExec, PhysicalPlan } from "../../catalyst/physical/plan.ts";
import type { Settings } from "../../catalyst/settings.ts";
import { bucketLosses, isRepartition, scanBehind } from "../../rules/plans/evidence/bucket-losses.ts";
import { inputOf, mayBeBroadcast, otherSide, type Side, SIDES } from "../../rules/plans/evidence/joins.ts";
import {
  bucketSpecText,
  counted,
  keysText,
  lossText,
  scanName,
  SIDE_NAMES,
} from "../../rules/plans/evidence/wording.ts";
import { formatBytes } from "../../storage/bounds.ts";
import { countText } from "../../storage/wording.ts";
import { arrivalText, arrow, partitionsText, readyText, sourceName } from "./rows.ts";

export interface Verdict {
  readonly verdict: string;
  readonly label: string;
}

/** "the right side (`riders`)" */
export function sideText(join: JoinExec, side: Side): string {
  const name = sourceName(join.children[side]);
  return `the ${SIDE_NAMES[side]} side${name ? ` (${name})` : ""}`;
}

/** Why a side is broadcast, as a clause. */
export function broadcastReason(join: JoinExec, side: Side, settings: Settings): string {
  if (join.chosenBy === "hint") return "the hint asks for it";
  if (join.nullAware) return "NOT IN needs all of it in every task, however large it is";
  if (join.chosenBy === "default") return "Spark has no other way, however large it is";
  const [size, threshold] = [sizeInBytes(join.logical.children[side]), settings.number("autoBroadcastJoinThreshold")];
  return `about ${formatBytes(size)} is within the ${formatBytes(threshold)} threshold`;
}

function ofUnshuffled(join: JoinExec): Verdict {
  const label = "no shuffle";
  const [left, right] = [inputOf(join, 0).below, inputOf(join, 1).below];
  if (SIDES.every((side) => join.children[side].partitioning[0].kind === "keyGrouped"))
    return { label, verdict: `No shuffle: storage-partitioned join on ${keysText(join.keys[0])}` };
  const repartitioned = [left, right].some(isRepartition);
  const scans = [left, right].map((side) => (isRepartition(side) ? undefined : scanBehind(side)));
  const [first, second] = scans.map((scan) => scan?.logical.source.bucket);
  const merged = scans.find((scan) => scan?.coalescedTo !== undefined);
  const bucket = merged?.logical.source.bucket;
  if (merged?.coalescedTo && bucket)
    return {
      label,
      verdict: `No shuffle: the ${bucketSpecText(bucket)} of ${scanName(merged)} are read as ${merged.coalescedTo}, to match the other side`,
    };
  if (first && second) {
    const [own, other] = join.keys.map(keysText);
    return {
      label,
      verdict: `No shuffle: both sides have ${counted(first.count, "bucket")} on ${own === other ? own : `${own} = ${other}`}`,
    };
  }
  const ready = `both sides are already in ${partitionsText(left.partitioning[0])}`;
  return repartitioned
    ? { label: "no further shuffle", verdict: `No further shuffle: after the repartition, ${ready}` }
    : { label, verdict: `No shuffle: ${ready}` };
}

function ofShuffled(join: JoinExec, sides: readonly Side[], settings: Settings): Verdict {
  const [side = 0] = sides;
  const { exchange, below } = inputOf(join, side);
  const target = exchange?.target ?? below.partitioning[0];
  const [loss] = bucketLosses(join, settings).toSorted(
    (a, b) => Number(a.cause.kind === "otherKeys") - Number(b.cause.kind === "otherKeys"),
  );
  if (sides.length === 1) {
    const reason = loss ? lossText(loss) : `on the other side, ${readyText(inputOf(join, otherSide(side)).below)}`;
    const into = target.count === undefined ? "" : ` into ${counted(target.count, "partition")}`;
    return {
      label: `shuffles ${SIDE_NAMES[side]}${arrow(target)}`,
      verdict: `Shuffles ${sideText(join, side)}${into}: ${reason}`,
    };
  }
  const inputs = SIDES.map((each) => inputOf(join, each).below);
  const keyed = inputs.find(({ partitioning }) => "keys" in partitioning[0]);
  const neither = `neither is ${inputs.some(isUnseen) ? "known to be " : ""}bucketed or partitioned on it`;
  const reason = loss ? lossText(loss) : keyed ? `on one side, ${arrivalText(keyed)}` : neither;
  return {
    label: `shuffles both${arrow(target)}`,
    verdict: `Shuffles both sides into ${partitionsText(target)}: ${reason}`,
  };
}

export function joinVerdict(join: JoinExec, settings: Settings): Verdict {
  const { strategy, build } = join;
  if (strategy === "CartesianProduct") {
    const [left, right] = join.children.map(({ partitioning }) => partitioning[0].count);
    const tasks = left && right ? `, in ${countText(left)} × ${countText(right)} tasks` : "";
    const why = join.chosenBy === "hint" ? "as the hint asks" : "with no equality to join on";
    return {
      label: "cartesian product",
      verdict: `No shuffle, but ${why}, every row meets every row of the other side${tasks}`,
    };
  }
  if (strategy.startsWith("Broadcast") && build !== undefined) {
    const sent = `${sideText(join, build)} is broadcast, as ${broadcastReason(join, build, settings)}`;
    const label = `broadcasts ${SIDE_NAMES[build]}`;
    return strategy === "BroadcastHashJoin"
      ? { label, verdict: `No shuffle: ${sent}` }
      : {
          label: `${label}, nested loop`,
          verdict: `No shuffle, but every row meets every row of the other side: ${sent}`,
        };
  }
  const shuffled = SIDES.filter((side) => inputOf(join, side).exchange);
  return shuffled.length === 0 ? ofUnshuffled(join) : ofShuffled(join, shuffled, settings);
}

/** Whether the rows come, with no shuffle in between, from something whose layout we do not know. */
export function isUnseen(node: PhysicalPlan): boolean {
  const { logical } = node;
  if (node.kind === "exchange") return false;
  if (logical.kind === "opaque" && !logical.narrow) return true;
  if (node.kind === "cacheScan") return isUnseen(node.logical.query.root);
  return logical.kind === "relation" && node.children.length === 0
    ? !logical.source.layoutKnown
    : node.children.some(isUnseen);
}

export function isAssumed(join: JoinExec, settings: Settings): boolean {
  if (join.strategy.startsWith("Broadcast") && join.chosenBy !== "default") return false;
  const buckets = operatorsOf(join).flatMap((node) =>
    node.kind === "fileScan" ? (node.logical.source.bucket?.count ?? []) : [],
  );
  const countsMayAgree = new Set(buckets).size > 1 && buckets.some((count) => typeof count === "string");
  return countsMayAgree || mayBeBroadcast(join, settings) || SIDES.some((side) => isUnseen(inputOf(join, side).below));
}
