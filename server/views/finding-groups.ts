import { mainRemedy, type Finding } from "@/server/model/finding";
import { addUnder } from "@/server/model/lists";
import { clusterOfFinding, knownCluster } from "./cluster-of";
import { PLACE_OF } from "./finding-place";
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

/**
 * Gives the id of the group that a finding would join, which depends on no other finding. So it serves as a filter too.
 * A group shares a cause, or else a rule, a button and a namespace pattern. It never spans verdicts or clusters.
 */
export function groupIdsFor(viewer: Viewer): (finding: Finding) => string | null {
  const patterns = new Map<string, string>();
  return (finding) => {
    const { verdict, subject, group, rule, cause, remedies } = finding;
    // Pods of one cause are one finding already, so any two that remain have different causes.
    if (cause && !group) return null;
    const cluster = knownCluster(clusterOfFinding(finding, viewer.inventoryService), viewer) ?? "";
    if (group) return [verdict, subject.source, cluster, group.id].join("|");
    const namespace = PLACE_OF.namespace(finding, viewer);
    if (namespace === null) return null;
    if (!patterns.has(namespace)) patterns.set(namespace, namespacePattern(namespace));
    return [verdict, subject.source, cluster, rule, patterns.get(namespace), mainRemedy(remedies)?.title].join("|");
  };
}

/** A group stands where its first finding did, and its findings keep their order. */
export function groupFindings(findings: readonly Finding[], idOf: (finding: Finding) => string | null): ListEntry[] {
  const ids = findings.map(idOf);
  const groups = new Map<string | null | undefined, Finding[]>();
  for (const [at, finding] of findings.entries()) if (ids[at]) addUnder(groups, ids[at], finding);
  const entries: ListEntry[] = [];
  for (const [at, finding] of findings.entries()) {
    const members = groups.get(ids[at]) ?? [];
    if (members.length < (finding.group ? FEWEST_OF_ONE_CAUSE : FEWEST_ALIKE))
      entries.push({ groupId: null, findings: [finding] });
    else if (members[0] === finding)
      entries.push({ groupId: ids[at] ?? null, findings: [finding, ...members.slice(1)] });
  }
  return entries;
}
