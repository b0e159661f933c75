"use client";

import { useCluster } from "@/components/clusters/use-cluster";
import { bearsOn } from "@/server/model/cluster-choice";
import type { SourceHealth } from "@/server/views/source-view";
import { useOperation } from "./hooks";

const WHILE_SYNCING_MS = 1000;
const OTHERWISE_MS = 10_000;

export interface Sources {
  all: SourceHealth[];
  loaded: boolean;
  syncing: SourceHealth[];
  unreadable: SourceHealth[];
  /** Clusters whose clock differs from ours. */
  skewed: SourceHealth[];
  /** Those that read only some namespaces, and read at least one. */
  scoped: SourceHealth[];
  /** False when a count is only a lower bound, and an empty list proves nothing. */
  complete: boolean;
}

const isSyncing = ({ state }: SourceHealth): boolean => state === "syncing";

/** Whatever the switch is set to. Ages and object counts change with no announcement, so they are polled as well. */
export function useAllSources(): Pick<Sources, "all" | "loaded"> {
  const { data } = useOperation(
    "sources.health",
    {},
    { topics: ["sources"], everyMs: (sources) => (sources?.some(isSyncing) ? WHILE_SYNCING_MS : OTHERWISE_MS) },
  );
  return { all: data ?? [], loaded: data !== undefined };
}

/** The sources that bear on this page. */
export function useSources(): Sources {
  const [{ all: known, loaded }, { cluster }] = [useAllSources(), useCluster()];
  const chosen = known.find(({ id }) => id === cluster);
  const all = chosen ? known.filter((source) => bearsOn(source, chosen)) : known;
  return {
    all,
    loaded,
    syncing: all.filter(isSyncing),
    unreadable: all.filter(({ state }) => state === "partial" || state === "failed"),
    skewed: all.filter(({ clockAheadMs }) => clockAheadMs),
    scoped: all.filter(({ state, scope }) => state !== "syncing" && state !== "failed" && scope?.summary),
    complete: all.every(({ state }) => state === "ready"),
  };
}
