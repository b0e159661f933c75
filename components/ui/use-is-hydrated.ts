import { useSyncExternalStore } from "react";

const never = (): (() => void) => () => {};

/** False on the server, and in the browser while it must draw the same. */
export function useIsHydrated(): boolean {
  return useSyncExternalStore(
    never,
    () => true,
    () => false,
  );
}
