"use client";

import { createContext, use } from "react";
import type { SourceHealth } from "@/server/views/source-view";
import type { PageNarrowing } from "./page-narrowing";

export type KnownSource = Pick<SourceHealth, "id" | "system" | "realm" | "live" | "host">;

export interface Clusters extends Pick<PageNarrowing, "note" | "dropped"> {
  /** The cluster, cloud account or export that the switch is set to. Null for all. */
  chosen: string | null;
  /** What this page's lists are narrowed to: `chosen`, unless the page is about one thing, or its address names another. */
  cluster: string | null;
  /** A choice that is no longer on offer, in place of which all is shown. */
  lost: string | null;
  /** True where there are several clusters, and so a switch. */
  several: boolean;
  /** Every source that the caller knows of, by id. */
  sources: ReadonlyMap<string, KnownSource>;
}

const NONE: Clusters = { chosen: null, cluster: null, lost: null, several: false, sources: new Map(), dropped: [] };

export const ClustersContext = createContext(NONE);

/** Reads are narrowed by the server, so this is only for wording. It costs no read, and suits a row. */
export function useCluster(): Clusters {
  return use(ClustersContext);
}
