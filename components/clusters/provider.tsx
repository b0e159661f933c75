"use client";

import { useMemo, type ReactNode } from "react";
import { useSources } from "@/components/data/use-sources";
import { choicesAmong } from "@/server/model/cluster-choice";
import { ClustersContext, type Clusters } from "./use-cluster";

type Known = Clusters["sources"] extends ReadonlyMap<string, infer Source> ? Source : never;

export function ClustersProvider({ children }: { children: ReactNode }): ReactNode {
  // Ages change with every poll, which must not draw every row again.
  const known = JSON.stringify(
    useSources().all.map(({ id, system, realm, live, host }) => ({ id, system, realm, live, host })),
  );
  const value = useMemo((): Clusters => {
    const sources = JSON.parse(known) as Known[];
    return {
      cluster: null,
      several: choicesAmong(sources).length > 0,
      sources: new Map(sources.map((source) => [source.id, source])),
    };
  }, [known]);
  return <ClustersContext value={value}>{children}</ClustersContext>;
}
