type Parts = Record<string, unknown>;

/**
 * Has `value` use the parts of `other` that equal its own, and returns `other` if they all do. Neighbours in a list are
 * much alike, so this saves a good part of their memory. It changes `value`, which nothing else may hold yet.
 */
export function shareParts<T>(value: T, other: unknown): T {
  // Equal strings are still two copies.
  if (value === other) return other as T;
  if (typeof value !== "object" || typeof other !== "object" || value === null || other === null) return value;
  if (Array.isArray(value) !== Array.isArray(other)) return value;
  const [ours, theirs] = [value as Parts, other as Parts];
  const keys = Object.keys(ours);
  let isSame = keys.length === Object.keys(theirs).length;
  for (const key of keys) {
    if (Object.hasOwn(theirs, key) && shareParts(ours[key], theirs[key]) === theirs[key]) ours[key] = theirs[key];
    else isSame = false;
  }
  return isSame ? (other as T) : value;
}
