import { mainRemedy, type Finding, type Remedy } from "@/server/model/finding";
import { nounOf } from "@/server/model/ref";
import { count } from "@/server/model/words";
import { clusterOfFinding, knownCluster } from "./cluster-of";
import { PLACE_OF } from "./finding-place";
import { byIdentity } from "./memo";
import { namespacePattern } from "./namespace-pattern";
import { sumOf, type Sum } from "./tally";
import type { Viewer } from "./viewer";

/** Several findings in one row. It has no list of them, since they may be thousands. */
export interface FindingGroup extends Sum, Pick<Finding, "id" | "verdict" | "title" | "since" | "idle"> {
  /** What each of them says, where that is the same. */
  consequence: string | null;
  /** "3 PVCs in logging". */
  name: string;
  /** For a common cause: what it is called, and what else is known of it. */
  cause: { title: string; note?: string } | null;
  source: string;
  cluster: string | null;
  /** The owner, where all have the same one. */
  owner: string | null;
  /** How many may be selected together, and how many may not since their idle time is unknown. */
  selectable: number;
  idleUnknown: number;
  /** A remedy that is made for the whole cause, unless a filter hides part of that. */
  remedy: Remedy | null;
  /** The title of the remedy that each of them recommends, where that is the same. */
  eachRemedy: string | null;
}

/** What may have been in use a moment ago is selected only by its own checkbox. */
export function isSelectableInBulk({ remedies, idle }: Finding): boolean {
  return remedies.length > 0 && idle?.known !== false;
}

function shared<T>(findings: readonly Finding[], valueOf: (finding: Finding) => T | undefined): T | null {
  const [value, ...others] = new Set(findings.map(valueOf));
  return others.length === 0 ? (value ?? null) : null;
}

/** The one that began last, so that the row never makes any of them seem older than it is. */
export function latestOf(findings: readonly Finding[]): Finding | undefined {
  const timeOf = ({ idle, since }: Finding): number | null => (idle ? (idle.known ? idle.since : null) : since);
  let latest: { finding: Finding; time: number } | undefined;
  for (const finding of findings) {
    const time = timeOf(finding);
    if (time !== null && (!latest || time > latest.time)) latest = { finding, time };
  }
  return latest?.finding;
}

function placeOf(findings: readonly Finding[], viewer: Viewer): string {
  const [first, ...others] = new Set(findings.map((finding) => PLACE_OF.namespace(finding, viewer)));
  if (!first) return "";
  return others.length === 0 ? first : `${namespacePattern(first)} (${count(others.length + 1, "namespace")})`;
}

function groupName(findings: readonly [Finding, ...Finding[]], viewer: Viewer): string {
  const kind = shared(findings, ({ subject }) => subject.kind);
  const noun = kind ? nounOf({ kind }) : "finding";
  const things = count(findings.length, noun, noun.endsWith("s") ? `${noun}es` : undefined);
  return findings[0].group ? things : `${things} in ${placeOf(findings, viewer)}`;
}

const causeSizes = byIdentity((viewer: Viewer): Map<string, number> => {
  const sizes = new Map<string, number>();
  for (const { group } of viewer.findings()) if (group) sizes.set(group.id, (sizes.get(group.id) ?? 0) + 1);
  return sizes;
});

function remedyForCause(findings: readonly Finding[], viewer: Viewer): Remedy | null {
  const group = findings.find((finding) => finding.group?.remedy)?.group;
  return group?.remedy && findings.length >= (causeSizes(viewer).get(group.id) ?? 0) ? group.remedy : null;
}

export function findingGroup(id: string, findings: readonly [Finding, ...Finding[]], viewer: Viewer): FindingGroup {
  const [first] = findings;
  const { verdict, subject, title, group } = first;
  const { since, idle } = latestOf(findings) ?? first;
  return {
    id,
    verdict,
    ...sumOf(findings),
    consequence: shared(findings, ({ consequence }) => consequence),
    title,
    name: groupName(findings, viewer),
    cause: group ? { title: group.title, note: group.note } : null,
    source: subject.source,
    cluster: knownCluster(clusterOfFinding(first, viewer.inventoryService), viewer),
    owner: shared(findings, ({ owner }) => owner),
    since,
    idle,
    selectable: findings.filter(isSelectableInBulk).length,
    idleUnknown: findings.filter((finding) => finding.idle?.known === false).length,
    remedy: remedyForCause(findings, viewer),
    eachRemedy: shared(findings, ({ remedies }) => mainRemedy(remedies)?.title),
  };
}
