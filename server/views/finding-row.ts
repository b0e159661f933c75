import type { Finding } from "@/server/model/finding";
import type { Ref } from "@/server/model/ref";
import { clusterOfFinding, knownCluster } from "./cluster-of";
import { findingName, type FindingName } from "./finding-name";
import { placesOf, type PlaceName } from "./finding-place";
import { countNames, type NameCount } from "./name-counts";
import { questionBrief, type QuestionBrief } from "./question-brief";
import type { Viewer } from "./viewer";
import { lastOwnerOf, titleOf } from "./volume-labels";

const MOST_EVIDENCE = 12;
const MOST_VOLUMES = 5;

/** A finding cut down for a page. One on a node or a namespace can name thousands of objects. */
export interface FindingRow extends Omit<Finding, "related" | "subjects" | "volumeIds" | "group"> {
  label: FindingName;
  /** The connected cluster that it is in or, for a cloud disk, is known to belong to. */
  cluster: string | null;
  /** How many pods or workloads share its cause, the subject included. */
  subjectCount: number;
  moreEvidence: number;
  volumes: { id: string; name: string }[];
  volumeCount: number;
  /** For a finding about one volume: its id, and where it stands with its owner. */
  volumeId: string | null;
  question: QuestionBrief | null;
  lastOwner: Ref | null;
}

export function findingRow(whole: Finding, viewer: Viewer): FindingRow {
  const { related: _related, subjects, volumeIds, group: _group, ...finding } = whole;
  const volumes = volumeIds.slice(0, MOST_VOLUMES).flatMap((id) => viewer.volume(id)?.volume ?? []);
  const own = volumes.find(({ head }) => head.uid === finding.subject.uid);
  const sole = volumeIds.length === 1 ? volumes[0] : undefined;
  return {
    ...finding,
    label: findingName(whole, viewer),
    cluster: knownCluster(clusterOfFinding(whole, viewer.inventoryService), viewer),
    subjectCount: subjects?.length ?? 1,
    evidence: finding.evidence.slice(0, MOST_EVIDENCE),
    moreEvidence: Math.max(0, finding.evidence.length - MOST_EVIDENCE),
    volumes: volumes.map((volume) => ({ id: volume.id, name: titleOf(volume, viewer.inventoryService) })),
    volumeCount: volumeIds.length,
    volumeId: sole?.id ?? null,
    question: sole ? questionBrief(sole, viewer.inventoryService.inventory()) : null,
    lastOwner: own ? lastOwnerOf(own, viewer.inventoryService) : null,
  };
}

export function ruleCounts(findings: readonly Finding[]): { rule: string; title: string; count: number }[] {
  const rules = new Map<string, { rule: string; title: string; count: number }>();
  for (const { rule, title } of findings) {
    const found = rules.get(rule) ?? { rule, title, count: 0 };
    rules.set(rule, found);
    found.count++;
  }
  return [...rules.values()].sort((a, b) => a.title.localeCompare(b.title));
}

/** How many findings lie in each namespace, or with each owner. */
export function placeCounts(place: PlaceName, findings: readonly Finding[], viewer: Viewer): NameCount[] {
  // `flatMap` takes several times as long.
  const names: (string | null)[] = [];
  for (const finding of findings) for (const name of placesOf(place, finding, viewer)) names.push(name);
  return countNames(names);
}
