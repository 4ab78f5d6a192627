import type { Rule } from "../rule.ts";
import { invalidPartitionCommand } from "./invalid-partition-command.ts";

export const SQL_RULES: readonly Rule[] = [invalidPartitionCommand];
