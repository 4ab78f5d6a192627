import type { Rule } from "../rule.ts";
import { invalidPartitionCommand } from "./invalid-partition-command.ts";
import { storagePartitionedJoinOff } from "./storage-partitioned-join-off.ts";

export const SQL_RULES: readonly Rule[] = [invalidPartitionCommand, storagePartitionedJoinOff];
