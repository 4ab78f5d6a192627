export interface Change {
  readonly rangeOffset: number;
  readonly rangeLength: number;
  readonly text: string;
}

/** Where an offset is after the changes of one edit, which apply in turn. */
export function followChanges(offset: number, changes: readonly Change[]): number {
  return changes.reduce((at, { rangeOffset, rangeLength, text }) => {
    if (at >= rangeOffset + rangeLength) return at + text.length - rangeLength;
    // A formatter may replace a whole stretch with much the same text.
    return Math.min(at, rangeOffset + text.length);
  }, offset);
}
