import { PLAN_RULES } from "./plans/index.ts";
import type { Rule } from "./rule.ts";
import { SQL_RULES } from "./sql/index.ts";
import { WRITE_RULES } from "./writes/index.ts";

export const RULES: readonly Rule[] = [...WRITE_RULES, ...PLAN_RULES, ...SQL_RULES];
