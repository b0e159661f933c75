"use client";

import { createContext, use, useEffect, useState, type ReactNode } from "react";
import { DAY, MINUTE, SECOND } from "@/server/model/words";
import { ZONE_COOKIE, zoneFrom } from "./time-format";
import { useWhileHydrating } from "./use-while-hydrating";

/** What the server drew the page's times with. The browser's first render must use the same. */
export interface Clock {
  drawnAt: number;
  zone: string;
}

const DrawnAt = createContext(0);
const Zone = createContext("UTC");

function ownZone(): string {
  return zoneFrom(new Intl.DateTimeFormat().resolvedOptions().timeZone);
}

/** The server learns the reader's zone from a cookie, so only their very first page is drawn in UTC and then changes. */
export function ClockProvider({ children, ...served }: Clock & { children: ReactNode }): ReactNode {
  const [drawnAt] = useState(served.drawnAt);
  const zone = useWhileHydrating() ? served.zone : ownZone();
  useEffect(() => {
    document.cookie = `${ZONE_COOKIE}=${encodeURIComponent(ownZone())}; path=/; max-age=${(365 * DAY) / SECOND}; samesite=lax`;
  }, []);
  return (
    <DrawnAt value={drawnAt}>
      <Zone value={zone}>{children}</Zone>
    </DrawnAt>
  );
}

export const useDrawnAt = (): number => use(DrawnAt);
export const useTimeZone = (): string => use(Zone);

/** How far the server's clock is ahead of the browser's. Under a minute, it may be only the time that the page took. */
export function useServerAheadMs(): number {
  const drawnAt = useDrawnAt();
  const ahead = useWhileHydrating() ? 0 : drawnAt - performance.timeOrigin;
  return Math.abs(ahead) < MINUTE ? 0 : ahead;
}
