"use client";

import { useQueryClient, type FetchQueryOptions, type QueryClient } from "@tanstack/react-query";
import { usePathname, useSearchParams } from "next/navigation";
import { createContext, use, useEffect, useLayoutEffect, type ReactNode } from "react";
import { endProgress, startProgress } from "./progress";
import { rememberScroll, restoreScroll } from "./scroll-memory";

/** After this long the new page is shown as it is, with placeholders for what is still being read. */
const PATIENCE_MS = 1500;

interface Hold {
  address: string;
  /** The reads that the render under way had to do without. */
  missed: Promise<unknown>[];
  patience: Promise<unknown>;
  isOver: boolean;
}

// Not React's state, which a render that is held back does not keep. Only a browser sets these.
let shown: string | undefined;
let hold: Hold | undefined;
const Address = createContext("");

function holdFor(address: string): Hold {
  if (hold?.address === address) return hold;
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)).then(() => (begun.isOver = true));
  const begun: Hold = { address, missed: [], patience, isOver: false };
  startProgress();
  return (hold = begun);
}

/** While the next page is drawn out of sight, starts a read that it lacks, and has it wait. Otherwise it does nothing. */
export function useHoldNavigation(read: FetchQueryOptions, isLacking: boolean): void {
  const [address, client] = [use(Address), useQueryClient()];
  if (!isLacking || shown === undefined || address === shown) return;
  if (client.getQueryState(read.queryKey)?.status === "pending")
    holdFor(address).missed.push(client.prefetchQuery(read));
}

/** Drawn after the page, so that all its reads have started. A navigation is a transition, so the old page stays. */
function Wait({ address }: { address: string }): ReactNode {
  if (hold?.address !== address || hold.isOver || hold.missed.length === 0) return null;
  throw Promise.race([Promise.all(hold.missed.splice(0)), hold.patience]);
}

/** What was read for a page that was never shown must not pass for current later. */
function dropUnused(client: QueryClient): void {
  client.removeQueries({ predicate: (query) => query.getObserversCount() === 0 });
}

/** Keeps the old page on screen until the new one has its data. */
export function HoldNavigation({ children }: { children: ReactNode }): ReactNode {
  const address = `${usePathname()}?${useSearchParams()}`;
  const client = useQueryClient();
  useLayoutEffect(() => {
    [shown, hold] = [address, undefined];
    endProgress();
    restoreScroll(address);
    return rememberScroll(address);
  }, [address]);
  useEffect(() => dropUnused(client), [address, client]);
  return (
    <Address value={address}>
      {children}
      <Wait address={address} />
    </Address>
  );
}
