/**
 * Works something out once for each answer of an index, which many verdicts may share. An index gives the same array
 * until one of its facts changes. `compute` must rest on those facts alone.
 */
export function perList<Item, T>(compute: (list: readonly Item[]) => T): (list: readonly Item[]) => T {
  const known = new WeakMap<readonly Item[], T>();
  return (list) => {
    // Most lists are short, and not worth the memory.
    if (list.length <= 4) return compute(list);
    if (!known.has(list)) known.set(list, compute(list));
    return known.get(list) as T;
  };
}
