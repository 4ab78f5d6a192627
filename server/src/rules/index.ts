import type { Rule } from "./rule.ts";
import { WRITE_RULES } from "./writes/index.ts";

export const RULES: readonly Rule[] = [...WRITE_RULES];
