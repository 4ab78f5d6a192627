import { bucketByPathWrite } from "./buckets/bucket-by-path-write.ts";
import { bucketColumnIsPartitionColumn } from "./buckets/bucket-column-is-partition-column.ts";
import { bucketCountMismatch } from "./buckets/bucket-count-mismatch.ts";
import { bucketKeyMismatch } from "./buckets/bucket-key-mismatch.ts";
import { bucketKeyTypeMismatch } from "./buckets/bucket-key-type-mismatch.ts";
import { bucketedTableReadByPath } from "./buckets/bucketed-table-read-by-path.ts";
import { bucketedTableUnused } from "./buckets/bucketed-table-unused.ts";
import { bucketingLost } from "./buckets/bucketing-lost.ts";
import { bucketingUnsupported } from "./buckets/bucketing-unsupported.ts";
import { sortByUnused } from "./buckets/sort-by-unused.ts";
import { sortByWithoutBucketBy } from "./buckets/sort-by-without-bucket-by.ts";
import { deletedInput } from "./reads/deleted-input.ts";
import { lossyPartitionRead } from "./reads/lossy-partition-read.ts";
import { pruningBlocked } from "./reads/pruning-blocked.ts";
import { unsplitRead } from "./reads/unsplit-read.ts";
import { storagePartitionedJoinOff } from "./settings/storage-partitioned-join-off.ts";
import { unknownConfig } from "./settings/unknown-config.ts";
import { withErrorsRefined } from "./shared/errors.ts";
import type { Rule } from "./shared/rule.ts";
import { broadcastTooLarge } from "./shuffles/broadcast-too-large.ts";
import { coalesceCannotIncrease } from "./shuffles/coalesce-cannot-increase.ts";
import { discardedResult } from "./shuffles/discarded-result.ts";
import { ignoredHint } from "./shuffles/ignored-hint.ts";
import { knownSparkBug } from "./shuffles/known-spark-bug.ts";
import { lowCardinalityKey } from "./shuffles/low-cardinality-key.ts";
import { nestedLoopJoin } from "./shuffles/nested-loop-join.ts";
import { oversizedPartitions } from "./shuffles/oversized-partitions.ts";
import { recomputedShuffle } from "./shuffles/recomputed-shuffle.ts";
import { redundantRepartition } from "./shuffles/redundant-repartition.ts";
import { repeatedShuffle } from "./shuffles/repeated-shuffle.ts";
import { saltMismatch } from "./shuffles/salt-mismatch.ts";
import { shuffleSpills } from "./shuffles/shuffle-spills.ts";
import { singlePartition } from "./shuffles/single-partition.ts";
import { skewedShuffle } from "./shuffles/skewed-shuffle.ts";
import { sortDiscarded } from "./shuffles/sort-discarded.ts";
import { unstableValue } from "./shuffles/unstable-value.ts";
import { allColumnsPartitioned } from "./writes/all-columns-partitioned.ts";
import { appendDeletesFiles } from "./writes/append-deletes-files.ts";
import { appendLayoutMismatch } from "./writes/append-layout-mismatch.ts";
import { clusteringConflict } from "./writes/clustering-conflict.ts";
import { concurrentAppend } from "./writes/concurrent-append.ts";
import { highCardinalityPartition } from "./writes/high-cardinality-partition.ts";
import { insertColumnCount } from "./writes/insert-column-count.ts";
import { insertColumnOrder } from "./writes/insert-column-order.ts";
import { invalidCount } from "./writes/invalid-count.ts";
import { invalidLayoutColumn } from "./writes/invalid-layout-column.ts";
import { invalidPartitionCommand } from "./writes/invalid-partition-command.ts";
import { layoutOnInsertInto } from "./writes/layout-on-insert-into.ts";
import { mergeScansTarget } from "./writes/merge-scans-target.ts";
import { overwriteDeletesPartitions } from "./writes/overwrite-deletes-partitions.ts";
import { overwriteMissesOldLayout } from "./writes/overwrite-misses-old-layout.ts";
import { overwriteOwnInput } from "./writes/overwrite-own-input.ts";
import { overwritePartialPartition } from "./writes/overwrite-partial-partition.ts";
import { replaceDropsLayout } from "./writes/replace-drops-layout.ts";
import { smallFiles } from "./writes/small-files.ts";
import { tooManyPartitionColumns } from "./writes/too-many-partition-columns.ts";
import { unknownLayoutColumn } from "./writes/unknown-layout-column.ts";
import { unsupportedWrite } from "./writes/unsupported-write.ts";

export const RULES: readonly Rule[] = [
  ...[
    bucketByPathWrite,
    bucketedTableReadByPath,
    highCardinalityPartition,
    sortByWithoutBucketBy,
    bucketColumnIsPartitionColumn,
    invalidCount,
    unknownLayoutColumn,
    invalidLayoutColumn,
    allColumnsPartitioned,
    layoutOnInsertInto,
    insertColumnCount,
    bucketingUnsupported,
    overwriteDeletesPartitions,
    overwriteOwnInput,
    overwriteMissesOldLayout,
    overwritePartialPartition,
    replaceDropsLayout,
    unsupportedWrite,
    clusteringConflict,
    appendDeletesFiles,
    appendLayoutMismatch,
    insertColumnOrder,
    lossyPartitionRead,
    tooManyPartitionColumns,
    smallFiles,
    lowCardinalityKey,
  ].map(withErrorsRefined),
  bucketCountMismatch,
  bucketKeyMismatch,
  bucketKeyTypeMismatch,
  bucketingLost,
  bucketedTableUnused,
  pruningBlocked,
  singlePartition,
  oversizedPartitions,
  skewedShuffle,
  shuffleSpills,
  broadcastTooLarge,
  unsplitRead,
  deletedInput,
  recomputedShuffle,
  unstableValue,
  concurrentAppend,
  mergeScansTarget,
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
  invalidPartitionCommand,
  storagePartitionedJoinOff,
];
