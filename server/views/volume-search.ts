import type { Finding, FindingVerdict, Verdict } from "@/server/model/finding";
import { qualifiedName, refKey, type Ref } from "@/server/model/ref";
import { idInUrl } from "@/server/model/resource-url";
import { clusterOfVolume, knownCluster } from "./cluster-of";
import { namesakeOf } from "./finding-place";
import { matcherFor } from "./text-search";
import type { Viewer } from "./viewer";
import { filterVolumes } from "./volume-filter";
import { describeHead, nameOf, namesOf, searchTextOf, titleOf } from "./volume-labels";
import { waitersOf } from "./waiters";

const MOST_HITS = 8;
const MOST_FINDINGS = 4;

export interface SearchHit {
  id: string;
  source: string;
  cluster: string | null;
  name: string;
  title: string;
  namespace: string | null;
  verdict: Verdict;
  bytes: number | null;
  /** The name that matched, when it is not the volume's own: "Pod shop/web-0". */
  matched: string | null;
  /** What it is, when it is only named after a PVC or an actor: "PV of a deleted PVC". */
  what: string | null;
}

export interface FindingHit {
  id: string;
  source: string;
  rule: string;
  title: string;
  verdict: FindingVerdict;
  /** Of the subject, pod or workload that matched. */
  name: string;
  namespace: string | null;
  /** Why that pod or workload cannot start. */
  cause: string | null;
}

function isNamed(ref: Ref, wanted: string): boolean {
  return [ref.name, qualifiedName(ref)].some((name) => name.toLowerCase() === wanted);
}

/** A shared cause is worded for its first pod, and may name that one's node. */
function causeFor(ref: Ref, { cause, subjects }: Finding, viewer: Viewer): string | null {
  if (!cause || !subjects) return cause?.text ?? null;
  const own = viewer.inventoryService.findingsCache.unmerged().filter(({ subject }) => refKey(subject) === refKey(ref));
  return viewer.seenAmong(own).find((each) => each.cause)?.cause?.text ?? cause.textForMany ?? cause.text;
}

/** Findings on what is no volume, such as a node, by that subject's name, and whatever holds back a pod or a workload, by theirs. */
export function searchFindings(viewer: Viewer, q: string): FindingHit[] {
  const matches = matcherFor(q);
  const wanted = q.trim().toLowerCase();
  // As kubectl prints it, too: "pod/web-0".
  const fits = (ref: Ref): boolean =>
    matches(qualifiedName(ref).toLowerCase()) || `${ref.kind}/${ref.name}`.toLowerCase() === wanted;
  const found = viewer.findings().flatMap((finding) => {
    const own = fits(finding.subject) && !namesakeOf(finding, viewer);
    const waiters = waitersOf(finding, viewer.inventoryService).filter(fits);
    const named = [...(own ? [finding.subject] : []), ...waiters];
    const exact = named.find((ref) => isNamed(ref, wanted));
    return named[0] ? { finding, ref: exact ?? named[0], isExact: exact !== undefined } : [];
  });
  return found
    .sort((a, b) => Number(b.isExact) - Number(a.isExact))
    .slice(0, MOST_FINDINGS)
    .map(({ finding, finding: { id, rule, title, verdict }, ref }) => ({
      id,
      source: ref.source,
      rule,
      title,
      verdict,
      name: ref.name,
      namespace: ref.namespace ?? null,
      cause: causeFor(ref, finding, viewer),
    }));
}

/** Volumes with a name that equals the query come first, so that "data-1" is not lost among "data-10" to "data-19". */
export function searchVolumes(viewer: Viewer, q: string): { hits: SearchHit[]; total: number } {
  const found = filterVolumes(viewer, { q, by: "claim" });
  const wanted = idInUrl(q.trim().toLowerCase());
  const endings = [`\n${wanted}\n`, `/${wanted}\n`];
  const exact = found.filter(({ volume }) =>
    endings.some((ending) => searchTextOf(volume, viewer.inventoryService).includes(ending)),
  );
  const first = [...new Set([...exact.slice(0, MOST_HITS), ...found.slice(0, MOST_HITS)])].slice(0, MOST_HITS);
  const hits = first.map(({ volume, verdict, owner }): SearchHit => {
    const [name, title] = [nameOf(volume), titleOf(volume, viewer.inventoryService)];
    const names = [...namesOf(volume, viewer.inventoryService), ["owner", owner?.name ?? ""] as const];
    const match = names.find(([, other]) => other.toLowerCase().includes(wanted));
    const isShown = qualifiedName({ namespace: volume.namespace ?? undefined, name: title })
      .toLowerCase()
      .includes(wanted);
    const matched = match && !isShown ? match.join(" ") : null;
    const what = title === name ? null : describeHead(volume, viewer.inventoryService);
    const cluster = knownCluster(clusterOfVolume(volume, viewer.inventoryService), viewer);
    return {
      id: volume.id,
      source: volume.head.source,
      cluster,
      name,
      title,
      namespace: volume.namespace,
      verdict,
      bytes: volume.bytes,
      matched,
      what,
    };
  });
  return { hits, total: found.length };
}
