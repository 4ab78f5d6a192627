// Which of a run's queries and reads may have run before a moment. Those of the other arm of an `if` have not.

/** Ranges of their serial numbers, in order and apart. The ends are included. */
export type Earlier = readonly (readonly [first: number, last: number])[];

export function eitherEarlier(a: Earlier, b: Earlier): Earlier {
  const merged: [number, number][] = [];
  for (const [first, last] of [...a, ...b].sort(([x], [y]) => x - y)) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return merged;
}

export interface RunOrder {
  readonly serial: number;
  readonly earlier: Earlier;
  /** Under how many conditions that the source does not decide. */
  readonly uncertainty: number;
}

/** Whether some path through the code makes both queries. */
export function mayBothRun(a: RunOrder, b: RunOrder): boolean {
  const [{ serial }, { earlier }] = a.serial < b.serial ? [a, b] : [b, a];
  return isAmong(earlier, serial);
}

export function isAmong(earlier: Earlier, serial: number): boolean {
  return earlier.some(([first, last]) => first <= serial && serial <= last);
}
