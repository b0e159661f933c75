import type { Finding, FindingVerdict } from "@/server/model/finding";
import { sumOfBytes } from "@/server/model/lists";
import { count, formatBytes, listOf } from "@/server/model/words";
import { filterFindings } from "./finding-filter";
import { sumOf, sumOfVolumes, type Sum } from "./tally";
import type { Viewer } from "./viewer";
import { filterVolumes } from "./volume-filter";

/** The filters that the two lists share. */
export interface SharedFilter {
  verdict: FindingVerdict;
  source?: string;
  namespace?: string;
  owner?: string;
}

export interface Comparison {
  findings: Sum;
  volumes: Sum;
  /** Why the two differ, in sentences. None when they agree. */
  reasons: string[];
}

function sentence(n: number, noun: string, one: string, many: string): string[] {
  return n === 0 ? [] : [`${count(n, noun)} ${n === 1 ? one : many}.`];
}

function notVolumes(findings: readonly Finding[]): string[] {
  const bytes = sumOfBytes(findings);
  const size = bytes > 0 ? `(${formatBytes(bytes)}) ` : "";
  const what = `about something other than a volume: ${listOf([...new Set(findings.map(({ subject }) => subject.kind))])}`;
  return sentence(findings.length, "finding", `${size}is ${what}`, `${size}are ${what}`);
}

/** A finding is one cause and a volume has one verdict, so the two lists of a verdict need not be of one length. */
export function compareLists(viewer: Viewer, filter: SharedFilter): Comparison {
  const [findings, entries] = [filterFindings(viewer, filter), filterVolumes(viewer, { ...filter, by: "claim" })];
  const sums = { findings: sumOf(findings), volumes: sumOfVolumes(entries) };
  const sameCount = sums.findings.count === sums.volumes.count;
  if (sameCount && sums.findings.bytes === sums.volumes.bytes) return { ...sums, reasons: [] };

  const listed = new Set(entries.map(({ volume }) => volume.id));
  const timesNamed = new Map<string, number>();
  const alone: Finding[] = [];
  let [wide, outranked, unsized] = [0, 0, 0];
  for (const finding of findings) {
    const named = finding.volumeIds.filter((id) => listed.has(id));
    for (const id of named) timesNamed.set(id, (timesNamed.get(id) ?? 0) + 1);
    if (named.length > 1) wide++;
    if (named.length > 0 && finding.bytes === null) unsized++;
    if (named.length > 0) continue;
    if (finding.volumeIds.some((id) => viewer.volume(id))) outranked++;
    else alone.push(finding);
  }
  const unnamed = entries.filter(({ volume }) => !timesNamed.has(volume.id));
  const silent = unnamed.filter((entry) => entry.findings.length === 0).length;
  const shared = [...timesNamed.values()].filter((times) => times > 1).length;
  const elsewhere = `a more urgent verdict${filter.namespace || filter.source || filter.owner ? ", or outside this filter" : ""}`;
  const reasons = [
    ...notVolumes(alone),
    ...sentence(wide, "finding", "covers several volumes", "each cover several volumes"),
    ...sentence(outranked, "finding", `is about a volume with ${elsewhere}`, `are about volumes with ${elsewhere}`),
    ...sentence(unsized, "finding", "has no size of its own", "have no size of their own"),
    ...sentence(shared, "volume", "has several findings", "each have several findings"),
    ...sentence(
      silent,
      "volume",
      "has no finding, since it is held or in its grace period",
      "have no finding, since they are held or in their grace period",
    ),
    ...sentence(
      unnamed.length - silent,
      "volume",
      "comes under a finding that lies elsewhere, such as on a node",
      "come under findings that lie elsewhere, such as on a node",
    ),
  ];
  return { ...sums, reasons: reasons.length > 0 ? reasons : ["A finding's size is not always that of its volumes."] };
}
