type Order<T> = (a: T, b: T) => number;

/** How many of the sorted items come before this one. */
function placeOf<T>(item: T, sorted: readonly T[], order: Order<T>): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const other = sorted[middle] as T;
    if (other !== item && order(other, item) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * A sorted list after some changes, without looking into the items that stay. No two items of the list may tie, and each
 * removed one must be in it.
 */
export function withChanges<T>(
  sorted: readonly T[],
  { removed, added }: { removed: readonly T[]; added: readonly T[] },
  order: Order<T>,
): T[] {
  const leaves = new Uint8Array(sorted.length);
  for (const item of removed) leaves[placeOf(item, sorted, order)] = 1;
  const result: T[] = [];
  let next = 0;
  const keepUpTo = (end: number): void => {
    for (; next < end; next++) if (!leaves[next]) result.push(sorted[next] as T);
  };
  for (const item of added.toSorted(order)) {
    keepUpTo(placeOf(item, sorted, order));
    result.push(item);
  }
  keepUpTo(sorted.length);
  return result;
}
