// Whether a partition column has too many values: by the data flow and statistics, else by what it is made from and called.

import { formatNumber, upper } from "../base/bounds.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { hasKind } from "../catalyst/logical/make.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import { findNamed, type LayoutColumn } from "../tables/catalog/table.ts";
import type { Write } from "../tables/catalog/write.ts";
import { isConstant, withoutCasts } from "../tables/estimates/conditions.ts";
import { estimateRows, estimateValues } from "../tables/estimates/estimate.ts";
import { columnNamed, definitionOf } from "../tables/estimates/lineage.ts";
import { expectedDistinct } from "../tables/estimates/values.ts";
import { wordsOf } from "./column-names.ts";

export interface Cause {
  /** "one folder per user". */
  readonly folders: string;
  readonly timestamp: boolean;
  /** Only its name tells, and there may well be few. */
  readonly mayBeFew?: boolean;
}

const PER_INSTANT: Cause = { folders: "one folder per instant", timestamp: true };

const ENTITIES =
  /^(?:user|customer|cust|session|transaction|txn|order|visitor|device|request|trace|event|trip|ride|rider|click|invoice|payment|message|subscriber|cookie)$/;
/** A study or a team has dozens of them, and a country has millions. */
const SUBJECTS = /^(?:patient|person|player|member)$/;
const KEYS = /^(?:id|uuid|guid|key|sk|number|no)$/;
/** A time stamped on a whole batch has one value per run, on purpose. */
const BATCH_WORDS =
  /^(?:load|loaded|ingest|ingested|ingestion|batch|run|snapshot|etl|extract|export|processing|partition|hour|day|date|month|window)$/;

function namesBatch(name: string): boolean {
  return wordsOf(name).some((word) => BATCH_WORDS.test(word));
}

function causeFromName(name: string): Cause | undefined {
  const words = wordsOf(name);
  const [last = "", entity = ""] = words.toReversed();
  const whole = words.join(" ");
  const mayBeFew = SUBJECTS.test(entity);
  if ((mayBeFew || ENTITIES.test(entity)) && KEYS.test(last))
    return { folders: `one folder per ${entity}`, timestamp: false, mayBeFew };
  if (/^(?:user|session|transaction)$/.test(whole)) return { folders: `one folder per ${whole}`, timestamp: false };
  if (namesBatch(name)) return undefined;
  if (/^(?:uuid|guid|email|username)$/.test(last) || /^(?:id|email address|ip address|phone number)$/.test(whole))
    return { folders: "one folder for each of its values", timestamp: false };
  const instant = /^(?:timestamp|ts|datetime)$/.test(last) || /^(?:created at|updated at|event time)$/.test(whole);
  return instant ? PER_INSTANT : undefined;
}

const CLOCKS = /^(?:current_timestamp|now|localtimestamp)$/;
const PER_ROW = /^(?:uuid|monotonically_increasing_id|rand|randn)$/;
/** Functions with about as many results as their arguments have values. */
const KEEPS_VALUES =
  /^(?:lower|upper|[lr]?trim|[lr]pad|md5|sha[12]?|hash|xxhash64|crc32|abs|concat|concat_ws|coalesce|nvl)$/;
/** Functions that take a field out of something larger, so that only the result's name tells what it is. */
const EXTRACTS = /^(?:extract_value|get_json_object|element_at|regexp_extract|split_part)$/;
const TO_INSTANT =
  /^(?:to_timestamp|timestamp_(?:seconds|millis|micros)|(?:to_)?unix_timestamp|(?:from|to)_utc_timestamp)$/;

/** `name` is what the code calls the value. Nothing if the expression leaves few values, or may. */
function causeOf(plan: LogicalPlan, expression: Expression, name: string): Cause | undefined {
  const inner = withoutCasts(expression);
  const value = inner.kind === "attribute" ? withoutCasts(definitionOf(plan, inner)) : inner;
  if (expression.type.name === "date" || value.type.name === "date" || isConstant(value)) return undefined;
  const isInstant = expression.type.name.startsWith("timestamp") && !namesBatch(name);
  if (value.kind === "attribute")
    return (
      causeFromName(name) ??
      causeFromName(value.name) ??
      (isInstant && !namesBatch(value.name) ? PER_INSTANT : undefined)
    );
  if (value.kind !== "call" || EXTRACTS.test(value.name))
    return value.kind === "window" ? undefined : causeFromName(name);
  const varying = value.children.filter((child) => !isConstant(child));
  if (PER_ROW.test(value.name)) return { folders: "one folder per row", timestamp: false };
  if (KEEPS_VALUES.test(value.name)) return varying.map((child) => causeOf(plan, child, name)).find(Boolean);
  const format = value.children.slice(1).find((child) => child.kind === "literal")?.value;
  const formats = value.name === "date_format" || value.name === "from_unixtime";
  if (!formats && !TO_INSTANT.test(value.name)) return undefined;
  if (typeof format === "string" && !value.name.includes("utc") && !/ss/.test(format)) return undefined;
  const fromDay = varying.map(withoutCasts).some((child) => {
    const source = child.kind === "attribute" ? definitionOf(plan, child) : child;
    const truncated = source.kind === "call" && /trunc/.test(source.name);
    return truncated || source.type.name === "date" || (child.kind === "attribute" && namesBatch(child.name));
  });
  return fromDay || namesBatch(name) ? undefined : PER_INSTANT;
}

export function tooManyValues({ plan, table }: Write, { name }: LayoutColumn, limit: number): Cause | undefined {
  if (isSymbolic(name)) return undefined;
  const column = plan && columnNamed(plan, name);
  const type = (column ?? findNamed(table?.columns ?? [], name))?.type.name;
  const timestamp = type === "timestamp" || type === "timestamp_ntz";
  if (type === "date" || type === "boolean") return undefined;
  // Text that is named like an instant, with no rows in sight, is as likely a formatted day.
  if (!plan && type === "string" && causeFromName(name) === PER_INSTANT) return undefined;
  if (!plan || !column)
    return (
      causeFromName(name) ?? (timestamp && !namesBatch(name) && !/(?<!up)date$/i.test(name) ? PER_INSTANT : undefined)
    );

  const definition = definitionOf(plan, column);
  if (definition.kind === "call" && CLOCKS.test(definition.name))
    return { folders: "a new folder on every run, named to the microsecond", timestamp: true };
  if (isConstant(definition)) return undefined;
  const values = estimateValues(plan, column);
  if (upper(values.distinct) <= limit) {
    // A small sample says nothing of the real count, if its rows each have a value of their own.
    const rows = upper(estimateRows(plan));
    return rows > 1 && values.distinct?.low === rows && wordsOf(name).length > 1 ? causeFromName(name) : undefined;
  }
  const count = expectedDistinct(values);
  if (count === undefined) {
    const cause = causeOf(plan, column, name);
    // Rows that Python makes get their values out of sight.
    const isGuess =
      definition.kind === "attribute" && !timestamp && hasKind(plan, "local") && !hasKind(plan, "relation");
    return cause && isGuess ? { ...cause, mayBeFew: true } : cause;
  }
  const exact = values.distinct?.low === count;
  return count > limit ? { folders: `${exact ? "" : "up to "}${formatNumber(count)} folders`, timestamp } : undefined;
}
