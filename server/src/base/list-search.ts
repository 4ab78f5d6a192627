/** Up to this length, going through a list costs less than keeping an index of it. */
const SHORT_LIST = 32;
/** An index costs about as much as this many passes through its list. */
const SEARCHES_BEFORE_INDEX = 4;
const NOWHERE: readonly number[] = [];

interface Searched<K> {
  readonly length: number;
  searches: number;
  places: Map<K, number[]> | undefined;
}

/**
 * Makes a search for the places of the items that have a key. A long list that is searched often gets an index, so
 * that a search for each of a frame's columns is not quadratic. A list may grow, but must not change otherwise.
 */
export function placesBy<T, K>(keyOf: (item: T) => K): (list: readonly T[], key: K) => readonly number[] {
  const searched = new WeakMap<readonly T[], Searched<K>>();
  const indexOf = (list: readonly T[]): Map<K, number[]> | undefined => {
    let entry = searched.get(list);
    if (entry?.length !== list.length)
      searched.set(list, (entry = { length: list.length, searches: 0, places: undefined }));
    if (entry.searches++ === SEARCHES_BEFORE_INDEX) entry.places = indexed(list, keyOf);
    return entry.places;
  };
  return (list, key) => {
    const index = list.length > SHORT_LIST ? indexOf(list) : undefined;
    if (index) return index.get(key) ?? NOWHERE;
    let places: number[] | undefined;
    for (let place = 0; place < list.length; place++) if (keyOf(list[place]!) === key) (places ??= []).push(place);
    return places ?? NOWHERE;
  };
}

/** Computes something once for a long list, and each time for a short one, for which remembering costs more. */
export function perLongList<T, R extends object>(compute: (list: readonly T[]) => R): (list: readonly T[]) => R {
  const results = new WeakMap<readonly T[], R>();
  return (list) => {
    if (list.length <= SHORT_LIST) return compute(list);
    let result = results.get(list);
    if (!result) results.set(list, (result = compute(list)));
    return result;
  };
}

/** How many items at the start of a sorted list pass a test that all the later ones fail. */
export function countBefore<T>(list: readonly T[], isBefore: (item: T) => boolean): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(list[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function indexed<T, K>(list: readonly T[], keyOf: (item: T) => K): Map<K, number[]> {
  const index = new Map<K, number[]>();
  list.forEach((item, place) => {
    const key = keyOf(item);
    const places = index.get(key);
    if (places) places.push(place);
    else index.set(key, [place]);
  });
  return index;
}
