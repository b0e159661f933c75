import { mainRemedy, type Finding } from "@/server/model/finding";
import { clusterOfFinding, knownCluster } from "./cluster-of";
import { PLACE_OF } from "./finding-place";
import { byIdentity } from "./memo";
import { namespacePattern } from "./namespace-pattern";
import type { Viewer } from "./viewer";

/** Two that are only alike take no longer to read than one row that has to be opened. */
const FEWEST_ALIKE = 3;
const FEWEST_OF_ONE_CAUSE = 2;

/** What one row of a list stands for: a finding, or a group of them. */
export interface ListEntry {
  /** Null for a finding on its own. */
  groupId: string | null;
  findings: [Finding, ...Finding[]];
}

const likenessOf = byIdentity((finding: Finding, viewer: Viewer): string | null => {
  const { verdict, subject, group, rule, cause, remedies } = finding;
  if (group) return [verdict, subject.source, group.id].join("|");
  const namespace = PLACE_OF.namespace(finding, viewer);
  // Pods of one cause are one finding already, so any two that remain have different causes.
  if (cause || namespace === null) return null;
  return [verdict, subject.source, rule, namespacePattern(namespace), mainRemedy(remedies)?.title].join("|");
});

/**
 * The id of the group that a finding would join. It depends on no other finding, so it serves as a filter too.
 * A group shares a cause, or else a rule, a button and a namespace pattern. It never spans verdicts or clusters.
 */
export function groupIdOf(finding: Finding, viewer: Viewer): string | null {
  const likeness = likenessOf(finding, viewer);
  if (likeness === null) return null;
  // One cloud account may hold the disks of several clusters.
  const cluster = clusterOfFinding(finding, viewer.inventoryService);
  return cluster === finding.subject.source ? likeness : `${likeness}|${knownCluster(cluster, viewer) ?? ""}`;
}

export function ungrouped(findings: readonly Finding[]): ListEntry[] {
  return findings.map((finding) => ({ groupId: null, findings: [finding] }));
}

/** A group stands where its first finding did, and its findings keep their order. */
export function grouped(findings: readonly Finding[], viewer: Viewer): ListEntry[] {
  const groups = new Map<string | null, ListEntry>();
  const entryOfEach = findings.map((finding): ListEntry => {
    const groupId = groupIdOf(finding, viewer);
    const found = groups.get(groupId);
    found?.findings.push(finding);
    const entry = found ?? { groupId, findings: [finding] };
    if (!found && groupId !== null) groups.set(groupId, entry);
    return entry;
  });
  const entries: ListEntry[] = [];
  findings.forEach((finding, at) => {
    const entry = entryOfEach[at];
    if (!entry || entry.findings.length < (finding.group ? FEWEST_OF_ONE_CAUSE : FEWEST_ALIKE))
      entries.push({ groupId: null, findings: [finding] });
    else if (entry.findings[0] === finding) entries.push(entry);
  });
  return entries;
}
