"use client";

import { usePathname, useSearchParams } from "next/navigation";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { useAllSources } from "@/components/data/use-sources";
import { useWhileHydrating } from "@/components/ui/use-while-hydrating";
import { bearsOn, choicesAmong } from "@/server/model/cluster-choice";
import { settleChoice, writeCookie } from "./choice";
import { SWITCH_ID } from "./cluster-switch";
import { narrowingOfPage } from "./page-narrowing";
import { ClustersContext, type Clusters, type KnownSource } from "./use-cluster";

const BEFORE_A_REQUEST = ["focus", "beforeunload"] as const;

/** Until the sources are known, the choice is taken to stand: a narrowed list must never pass for the whole. */
function clustersOf(asked: string | null, known: KnownSource[] | null, path: string, search: string): Clusters {
  const choices = choicesAmong(known ?? []);
  const found = choices.find(({ id }) => id === asked);
  const chosen = known && !found ? null : asked;
  const shares = choices.some((each) => found && each !== found && bearsOn(each, found));
  const params = Object.fromEntries(new URLSearchParams(search));
  const { isNarrowed, ...page } = narrowingOfPage(path, params, chosen ? { id: chosen, shares } : null);
  return {
    ...page,
    chosen,
    cluster: isNarrowed ? chosen : null,
    lost: chosen ? null : asked,
    several: choices.length > 0 || chosen !== null,
    sources: new Map(known?.map((source) => [source.id, source])),
  };
}

/** `cluster` is what the server narrowed this document's reads to. */
export function ClustersProvider({ cluster, children }: { cluster?: string; children: ReactNode }): ReactNode {
  // A later render of the layout may come with another tab's cookie.
  const [asked] = useState(cluster ?? null);
  const { all, loaded } = useAllSources();
  // Ages change with every poll, which must not draw every row again.
  const known = JSON.stringify(
    loaded ? all.map(({ id, system, realm, live, host }) => ({ id, system, realm, live, host })) : null,
  );
  const [path, search] = [usePathname(), useSearchParams().toString()];
  const value = useMemo(
    () => clustersOf(asked, JSON.parse(known) as KnownSource[] | null, path, search),
    [asked, known, path, search],
  );

  // That early, the switch is disabled, and cannot take the focus.
  const isEarly = useWhileHydrating(true);
  useEffect(() => {
    if (isEarly) return undefined;
    if (settleChoice()) document.getElementById(SWITCH_ID)?.focus();
    for (const event of BEFORE_A_REQUEST) addEventListener(event, writeCookie);
    return () => {
      for (const event of BEFORE_A_REQUEST) removeEventListener(event, writeCookie);
    };
  }, [isEarly]);

  return <ClustersContext value={value}>{children}</ClustersContext>;
}
