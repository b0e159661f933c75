import type { SourceInfo } from "./source";

type Source = Pick<SourceInfo, "id" | "system" | "realm" | "host">;

export function isCluster({ system }: Pick<Source, "system">): boolean {
  return system === "kubernetes";
}

/** What the switch offers: every source but those that go with a cluster. Nothing, unless there are several clusters. */
export function choicesAmong<T extends Source>(sources: readonly T[]): T[] {
  const clusters = new Set(sources.filter(isCluster).map(({ id }) => id));
  return clusters.size > 1 ? sources.filter(({ host }) => !host || !clusters.has(host)) : [];
}

/** Whether a source may have something to show under a choice. Any cloud account may hold a cluster's disks. */
export function bearsOn(source: Source, chosen: Source): boolean {
  if (source.id === chosen.id || source.host === chosen.id) return true;
  return isCluster(chosen) && !isCluster(source) && !source.host && source.realm === chosen.realm;
}

/** The sources under which the stored records of one choice are filed. */
export interface FiledUnder {
  /** The choice, and what runs in it. */
  own: string[];
  /** Those that several clusters may use, such as cloud accounts. Their records do not say which cluster. */
  shared: string[];
}

/** The source that a filter names in place of the choice. An address such as `?source=x` means x, whatever is chosen. */
export function otherThan(chosen: string, { source, cluster }: { source?: unknown; cluster?: unknown }): string | null {
  return [source, cluster].find((id): id is string => typeof id === "string" && id !== "" && id !== chosen) ?? null;
}

/** Tells the server what to narrow a page to as it draws it. The API does not read it. */
export const CLUSTER_COOKIE = "unberth-cluster";
