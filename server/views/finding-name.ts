import { asPv, LeakedPvs } from "@/server/inventory/leaked-pvs";
import { safetyCopyNamed } from "@/server/inventory/safety-copies";
import { claimNamedBy } from "@/server/inventory/volume-names";
import type { Finding } from "@/server/model/finding";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { lastPart, nounOf, type Ref } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { namesakeOf, PLACE_OF } from "./finding-place";
import { byIdentity } from "./memo";
import type { Viewer } from "./viewer";
import { formerClaimOf, nameOf } from "./volume-labels";

/** What people call the subject of a finding. */
export interface FindingName {
  /** What the name is of: "PVC", "PV of deleted PVC", "pod". */
  kind: string;
  namespace: string | null;
  name: string;
  /** Its own name, where it goes by a PVC that it no longer has. Many volumes may have had a PVC of one name. */
  ownName: string | null;
}

const leaksByUid = byIdentity(
  ({ inventoryService }: Viewer) =>
    new Map(Array.from(inventoryService.inventory().recallAll(LeakedPvs), ([, leak]) => [leak.uid, leak])),
);

function volumeOf(finding: Finding, viewer: Viewer): Volume | undefined {
  const { subject, volumeIds } = finding;
  const sole = volumeIds.length === 1 ? viewer.volume(volumeIds[0] ?? "")?.volume : undefined;
  return sole && chainOf(sole).some(({ uid }) => uid === subject.uid) ? sole : namesakeOf(finding, viewer);
}

function claimOfDeletedPv({ kind, source, uid = "" }: Ref, viewer: Viewer): Ref | null {
  const leak = kind === PersistentVolumes.kind ? leaksByUid(viewer).get(uid) : undefined;
  return leak ? claimNamedBy(asPv(leak, source)) : null;
}

/** A volume goes by its PVC, present or past, since the names of its other links are generated. */
export function findingName(finding: Finding, viewer: Viewer): FindingName {
  const { subject } = finding;
  const volume = volumeOf(finding, viewer);
  if (volume?.claim) return { kind: "PVC", namespace: volume.namespace, name: volume.claim.name, ownName: null };
  const [kind, ownName] = [nounOf(volume?.head ?? subject), lastPart(volume ? nameOf(volume) : subject.name)];
  const former = volume ? formerClaimOf(volume, viewer.inventoryService) : claimOfDeletedPv(subject, viewer);
  if (former) {
    // Only these phases prove that the PVC is gone. Otherwise it may be unread, or in a cluster that we do not see.
    const gone = ["Released", "Failed"].includes(volume?.pv?.status.phase ?? "") ? "deleted " : "";
    return { kind: `${kind} of ${gone}PVC`, namespace: former.namespace ?? null, name: former.name, ownName };
  }
  const copy = safetyCopyNamed(subject, viewer.inventoryService.inventory());
  if (copy) return { kind: "safety copy of", namespace: null, name: copy.of, ownName };
  const namespace = subject.kind === Namespaces.kind ? null : PLACE_OF.namespace(finding, viewer);
  return { kind, namespace, name: ownName, ownName: null };
}
