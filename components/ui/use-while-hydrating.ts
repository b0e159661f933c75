import { useSyncExternalStore } from "react";

const never = (): (() => void) => () => {};

/** `value` on the server, and in the browser while it must draw the same. False from then on. */
export function useWhileHydrating(value = true): boolean {
  return useSyncExternalStore(
    never,
    () => false,
    () => value,
  );
}
