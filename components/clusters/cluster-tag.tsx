"use client";

import type { ReactNode } from "react";
import { useCluster } from "./use-cluster";

const MOST_TAGS = 3;

interface ClusterTagProps {
  source: string;
  /** The `cluster` of a row: where a cloud disk or an actor is known to belong. */
  cluster?: string | null;
}

/** Where a row is from. It draws nothing where there is one cluster, or the switch has narrowed to this one. */
export function ClusterTag({ source, cluster: linked }: ClusterTagProps): ReactNode {
  const { cluster, several, sources } = useCluster();
  const from = sources.get(source);
  const name = from?.live === false ? source : (linked ?? from?.host ?? source);
  if (!several || name === cluster) return null;
  return (
    <span className="cluster-tag" title={name}>
      {name}
    </span>
  );
}

/** For a row that may span clusters. */
export function ClusterTags({ sources }: { sources: readonly string[] }): ReactNode {
  if (!useCluster().several) return null;
  return (
    <span className="inline-flex flex-wrap items-center gap-1 align-middle text-xs font-normal text-dim empty:hidden">
      {sources.slice(0, MOST_TAGS).map((source) => (
        <ClusterTag key={source} source={source} />
      ))}
      {sources.length > MOST_TAGS && `and ${sources.length - MOST_TAGS} more`}
    </span>
  );
}
