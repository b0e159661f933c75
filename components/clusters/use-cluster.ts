"use client";

import { createContext, use } from "react";
import type { SourceHealth } from "@/server/views/source-view";

export interface Clusters {
  /** The cluster, cloud account or export that the app is narrowed to. Null for all. */
  cluster: string | null;
  /** True where there are several clusters, and so a switch. */
  several: boolean;
  /** Every source that the caller knows of, by id. */
  sources: ReadonlyMap<string, Pick<SourceHealth, "id" | "system" | "realm" | "live" | "host">>;
}

export const ClustersContext = createContext<Clusters>({ cluster: null, several: false, sources: new Map() });

/** Reads are narrowed by the server, so this is only for wording. It costs no read, and suits a row. */
export function useCluster(): Clusters {
  return use(ClustersContext);
}
