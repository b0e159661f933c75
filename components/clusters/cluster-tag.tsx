"use client";

import type { ReactNode } from "react";
import { useCluster } from "./use-cluster";

interface ClusterTagProps {
  source: string;
  /** The `cluster` of a volume's or a finding's row: where a cloud disk is known to belong. */
  cluster?: string | null;
}

/**
 * Where a row is from: `<ClusterTag source={row.source} cluster={row.cluster} />`.
 * It draws nothing where there is one cluster, or the switch has narrowed to this one.
 */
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
