/** Nothing tells of a navigation that was given up, so the bar goes by itself. */
const LONGEST_MS = 10_000;
let timer: ReturnType<typeof setTimeout> | undefined;

export function endProgress(): void {
  clearTimeout(timer);
  document.documentElement.removeAttribute("data-navigating");
}

/** A bar at the top of the window. The style sheet holds it back for a moment, so a quick page shows none. */
export function startProgress(): void {
  clearTimeout(timer);
  timer = setTimeout(endProgress, LONGEST_MS);
  document.documentElement.setAttribute("data-navigating", "");
}
