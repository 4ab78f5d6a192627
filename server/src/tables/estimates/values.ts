// Arithmetic on what is known of a column's values.

import { between, type Bounds, exactly, sum, upper } from "../../base/bounds.ts";
import { isSymbolic } from "../../base/symbolic.ts";
import type { ColumnValues, Scalar } from "../catalog/table.ts";

/** The most values that are listed one by one. */
const LISTED_VALUES = 64;

export const ANY_VALUES: ColumnValues = {};

/** A column that holds each of these values. */
export function allOf(values: readonly Scalar[]): ColumnValues {
  const unique = [...new Set(values)];
  const numbers = unique.filter((value) => typeof value === "number");
  const strings = unique.filter((value) => typeof value === "string");
  const known = unique.length - strings.filter(isSymbolic).length;
  const numeric = numbers.length > 0 && strings.length === 0;
  return {
    distinct: between(Math.max(known, Math.min(unique.length, 1)), unique.length),
    expected: unique.length,
    oneOf: unique.length <= LISTED_VALUES ? unique : undefined,
    min: numeric ? numbers.reduce((a, b) => Math.min(a, b)) : undefined,
    max: numeric ? numbers.reduce((a, b) => Math.max(a, b)) : undefined,
    length: known === unique.length && strings.length > 0 ? strings.join("").length / strings.length : undefined,
  };
}

/** A column of whole numbers from a range. With `complete`, each of them occurs. */
export function integers(min: number, max: number, complete: boolean): ColumnValues {
  const count = max - min + 1;
  return { min, max, distinct: between(complete ? count : 1, count), expected: count };
}

/** Whether a column of whole numbers holds every one from its least to its greatest. */
export function isComplete({ min, max, distinct }: ColumnValues): boolean {
  return min !== undefined && max !== undefined && Number.isInteger(min) && distinct?.low === max - min + 1;
}

/** The possible values, if they are few. `integral` says that the column holds whole numbers. */
export function listValues(values: ColumnValues, integral: boolean): readonly Scalar[] | undefined {
  const { oneOf, min, max } = values;
  if (oneOf || !integral || min === undefined || max === undefined || max - min >= LISTED_VALUES) return oneOf;
  return Array.from({ length: max - min + 1 }, (_, index) => min + index);
}

/** After some rows are left out, perhaps all. */
export function thinned(values: ColumnValues): ColumnValues {
  return values.distinct ? { ...values, distinct: { ...values.distinct, low: 0 } } : values;
}

/** After an outer join may have added nulls. */
export function withNull(values: ColumnValues): ColumnValues {
  const { distinct, oneOf } = values;
  return {
    ...values,
    distinct: distinct && between(distinct.low, upper(distinct) + 1),
    oneOf: oneOf && [...new Set([...oneOf, null])],
  };
}

/** The values of two columns together. */
export function combined(a: ColumnValues, b: ColumnValues): ColumnValues {
  const both = (x: number | undefined, y: number | undefined, pick: (x: number, y: number) => number) =>
    x === undefined || y === undefined ? undefined : pick(x, y);
  const listed = a.oneOf && b.oneOf && [...new Set([...a.oneOf, ...b.oneOf])];
  const oneOf = listed && listed.length <= LISTED_VALUES ? listed : undefined;
  const [first, second] = [a.distinct ?? { low: 0 }, b.distinct ?? { low: 0 }];
  const apart = (a.max ?? Infinity) < (b.min ?? -Infinity) || (b.max ?? Infinity) < (a.min ?? -Infinity);
  const allThere = first.low === a.oneOf?.length && second.low === b.oneOf?.length;
  const low =
    allThere && oneOf
      ? (allOf(oneOf).distinct?.low ?? 0)
      : apart
        ? first.low + second.low
        : Math.max(first.low, second.low);
  return {
    distinct: between(low, oneOf?.length ?? upper(sum(first, second))),
    expected: oneOf?.length ?? expectedOfBoth(a, b),
    min: both(a.min, b.min, Math.min),
    max: both(a.max, b.max, Math.max),
    length: both(a.length, b.length, Math.max),
    random: a.random || b.random,
    oneOf,
  };
}

/** A few listed values say nothing of how many there are beside values that are not known. */
function expectedOfBoth(a: ColumnValues, b: ColumnValues): number | undefined {
  if (a.expected !== undefined && b.expected !== undefined) return Math.max(a.expected, b.expected);
  const known = a.expected === undefined ? b : a;
  return known.oneOf ? undefined : known.expected;
}

/** No column has more values than there are rows, or none when there is a row. */
export function withinRows(values: ColumnValues, rows: Bounds): ColumnValues {
  const { distinct = { low: 0 }, expected } = values;
  if (rows.high === undefined && rows.low === 0 && values.distinct) return values;
  if (rows.high === 0) return { ...values, distinct: exactly(0), expected: 0 };
  return {
    ...values,
    distinct: between(Math.max(distinct.low, Math.min(rows.low, 1)), Math.min(upper(distinct), upper(rows))),
    expected: expected === undefined ? undefined : Math.min(expected, upper(rows)),
  };
}

/** The best single figure for the number of values, if there is evidence for one. */
export function expectedDistinct({ expected, distinct }: ColumnValues): number | undefined {
  return expected ?? (distinct && distinct.low > 1 ? distinct.low : undefined);
}

/** The most values to expect, which may be fewer than can be proven. */
export function mostExpected({ expected = Infinity, distinct }: ColumnValues): number {
  return Math.min(expected, upper(distinct));
}
