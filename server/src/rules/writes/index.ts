import type { Rule } from "../rule.ts";
import { allColumnsPartitioned } from "./all-columns-partitioned.ts";
import { appendDeletesFiles } from "./append-deletes-files.ts";
import { appendLayoutMismatch } from "./append-layout-mismatch.ts";
import { bucketByPathWrite } from "./bucket-by-path-write.ts";
import { bucketColumnIsPartitionColumn } from "./bucket-column-is-partition-column.ts";
import { bucketedTableReadByPath } from "./bucketed-table-read-by-path.ts";
import { bucketingUnsupported } from "./bucketing-unsupported.ts";
import { withErrorsRefined } from "./errors.ts";
import { highCardinalityPartition } from "./high-cardinality-partition.ts";
import { insertColumnCount } from "./insert-column-count.ts";
import { insertColumnOrder } from "./insert-column-order.ts";
import { invalidCount } from "./invalid-count.ts";
import { invalidLayoutColumn } from "./invalid-layout-column.ts";
import { layoutOnInsertInto } from "./layout-on-insert-into.ts";
import { lossyPartitionRead } from "./lossy-partition-read.ts";
import { lowCardinalityKey } from "./low-cardinality-key.ts";
import { overwriteDeletesPartitions } from "./overwrite-deletes-partitions.ts";
import { overwriteOwnInput } from "./overwrite-own-input.ts";
import { smallFiles } from "./small-files.ts";
import { sortByWithoutBucketBy } from "./sort-by-without-bucket-by.ts";
import { tooManyPartitionColumns } from "./too-many-partition-columns.ts";
import { unknownLayoutColumn } from "./unknown-layout-column.ts";

export const WRITE_RULES: readonly Rule[] = [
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
  appendDeletesFiles,
  appendLayoutMismatch,
  insertColumnOrder,
  lossyPartitionRead,
  tooManyPartitionColumns,
  smallFiles,
  lowCardinalityKey,
].map(withErrorsRefined);
