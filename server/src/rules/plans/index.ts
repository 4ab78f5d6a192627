import type { Rule } from "../rule.ts";
import { bucketCountMismatch } from "./bucket-count-mismatch.ts";
import { bucketKeyMismatch } from "./bucket-key-mismatch.ts";
import { bucketKeyTypeMismatch } from "./bucket-key-type-mismatch.ts";
import { bucketedTableUnused } from "./bucketed-table-unused.ts";
import { bucketingLost } from "./bucketing-lost.ts";
import { coalesceCannotIncrease } from "./coalesce-cannot-increase.ts";
import { discardedResult } from "./discarded-result.ts";
import { ignoredHint } from "./ignored-hint.ts";
import { knownSparkBug } from "./known-spark-bug.ts";
import { nestedLoopJoin } from "./nested-loop-join.ts";
import { pruningBlocked } from "./pruning-blocked.ts";
import { redundantRepartition } from "./redundant-repartition.ts";
import { repeatedShuffle } from "./repeated-shuffle.ts";
import { saltMismatch } from "./salt-mismatch.ts";
import { singlePartition } from "./single-partition.ts";
import { sortByUnused } from "./sort-by-unused.ts";
import { sortDiscarded } from "./sort-discarded.ts";
import { unknownConfig } from "./unknown-config.ts";

export const PLAN_RULES: readonly Rule[] = [
  bucketCountMismatch,
  bucketKeyMismatch,
  bucketKeyTypeMismatch,
  bucketingLost,
  bucketedTableUnused,
  pruningBlocked,
  singlePartition,
  redundantRepartition,
  coalesceCannotIncrease,
  discardedResult,
  ignoredHint,
  nestedLoopJoin,
  saltMismatch,
  sortDiscarded,
  knownSparkBug,
  unknownConfig,
  sortByUnused,
  repeatedShuffle,
];
