import type { SourceInfo } from "@/server/model/source";

/**
 * The time by which a source's facts are judged: when an export was taken, or what a cluster's own clock says.
 * Anything else goes by the slowest clock that we know of, since a time that is too early only delays a verdict.
 */
export function timeIn(source: string | undefined, sources: readonly SourceInfo[], now: number): number {
  const info = sources.find(({ id }) => id === source);
  if (info?.asOf !== undefined) return info.asOf;
  if (info?.system === "kubernetes") return now + (info.clockAheadMs ?? 0);
  return now + Math.min(0, ...sources.map(({ clockAheadMs = 0 }) => clockAheadMs));
}
