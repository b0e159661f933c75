import type { Inventory } from "@/server/inventory/inventory";
import type { Fact, WatchedChange } from "@/server/model/fact";
import { sameJson } from "@/server/model/json";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { Attachments, Claims, PersistentVolumes, type Attachment } from "@/server/model/kubernetes/storage";
import { claimNamesOf, isFinished, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { kindId, refOf } from "@/server/model/ref";
import { versionOf, type Change, type Seen, type Timing } from "./change";
import { finalManifest } from "./manifests";
import { placeOf } from "./scope";
import { altersRecord, isClaim, isDisk, isPv } from "./traits";
import { hasMounted, hasRun, isOurHelper, machinesOf, nodeOf, nodesAttachedTo, podMounting } from "./uses";

export function seen(fact: Fact, timing: Timing, inventory: Inventory): Seen {
  const version = isKubeObject(fact) ? versionOf(fact.resourceVersion) : undefined;
  return { type: "seen", fact, place: placeOf(fact, inventory), ...timing, version };
}

/** A link as it was before a change, in case its record is not written yet, or has not caught up since a restart. */
function asItWas(fact: Fact, { at, watch }: Timing, inventory: Inventory): Seen {
  return seen(fact, { at, watch, asOf: 0, missedSince: at }, inventory);
}

function ofPod(before: Pod | undefined, after: Pod | undefined, timing: Timing, inventory: Inventory): Change[] {
  const [had, has] = [Boolean(before && hasMounted(before)), Boolean(after && hasMounted(after))];
  // A short job can be over before the kubelet has reported that it runs.
  const cameAndWent = before && after && !had && !isFinished(before) && hasRun(after);
  const pod = after ?? before;
  if (!pod || (had === has && !cameAndWent) || isOurHelper(pod, inventory)) return [];
  return claimNamesOf(pod).flatMap((name): Change[] => {
    const claim = inventory.at(pod).get(Claims, name, pod.namespace);
    if (!claim || podMounting(claim, inventory, pod)) return [];
    const [use, user] = [{ ...timing, type: "used", uid: claim.uid } as const, refOf(pod)];
    const came = { ...use, users: [user], were: [] };
    const went = { ...use, users: [], were: [user], left: user };
    const both = [{ ...came, version: timing.version && timing.version - 0.5 }, went];
    return [asItWas(claim, timing, inventory), ...(cameAndWent ? both : [has ? came : went])];
  });
}

function ofAttachment(
  before: Attachment | undefined,
  after: Attachment | undefined,
  timing: Timing,
  inventory: Inventory,
): Change[] {
  const attachment = after ?? before;
  const [was, is] = [Boolean(before?.status.attached), Boolean(after?.status.attached)];
  const name = attachment?.spec.source?.persistentVolumeName;
  const pv = name && was !== is && inventory.at(attachment).get(PersistentVolumes, name);
  if (!pv) return [];
  const [node, users] = [nodeOf(attachment), nodesAttachedTo(pv, inventory)];
  const were = is ? users.filter((each) => each.name !== node.name) : [...users, node];
  return [asItWas(pv, timing, inventory), { ...timing, type: "used", uid: pv.uid, users, were }];
}

function ofLink(before: Fact | undefined, after: Fact, timing: Timing, inventory: Inventory): Change[] {
  const changes: Change[] = [];
  if (!before || altersRecord(before, after, inventory.registry, inventory.settings))
    changes.push({ ...seen(after, timing, inventory), isNew: !before });
  if (isDisk(after)) {
    const [were, users] = [before && isDisk(before) ? machinesOf(before) : [], machinesOf(after)];
    if (!sameJson(were, users)) changes.push({ ...timing, type: "used", uid: after.uid, users, were });
  }
  return before && changes.length > 0 ? [asItWas(before, timing, inventory), ...changes] : changes;
}

/** What one object's change means to the timeline. For most, that is nothing. Both states have the same UID. */
export function changesOf(
  { before, after, watched }: { before?: Fact; after?: Fact; watched?: WatchedChange },
  timing: Timing,
  inventory: Inventory,
): Change[] {
  const fact = after ?? before;
  if (!fact) return [];
  if (kindId(fact) === Pods.id) return ofPod(before as Pod, after as Pod, timing, inventory);
  if (kindId(fact) === Attachments.id)
    return ofAttachment(before as Attachment, after as Attachment, timing, inventory);
  if (after) return ofLink(before, after, timing, inventory);
  const manifest = watched && (isClaim(fact) || isPv(fact)) ? finalManifest(watched.manifest(), timing.at) : undefined;
  return [asItWas(fact, timing, inventory), { ...timing, type: "gone", uid: fact.uid, fact, manifest }];
}
