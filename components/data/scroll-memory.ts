/**
 * On Back, a browser scrolls at once, while the old page is still there and may be too short.
 * So the place is kept here too, and gone to when the page is shown.
 */
const places = new Map<string, number>();
let returningTo: string | undefined;

const here = (): string => `${location.pathname}?${new URLSearchParams(location.search)}`;

/** Returns what stops it. */
export function rememberScroll(shown: string): () => void {
  const stop = new AbortController();
  addEventListener("scroll", () => here() === shown && places.set(shown, scrollY), { signal: stop.signal });
  addEventListener("popstate", () => (returningTo = here()), { signal: stop.signal });
  return () => stop.abort();
}

export function restoreScroll(shown: string): void {
  const place = places.get(shown);
  if (returningTo !== shown) places.delete(shown);
  else if (place !== undefined) scrollTo(0, place);
  returningTo = undefined;
}
