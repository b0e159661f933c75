import { DiskCopies, type DiskCopy } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { isKubeObject, type KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, Snapshots, type Snapshot, type SnapshotContent } from "@/server/model/kubernetes/snapshots";
import { Attachments, Claims, PersistentVolumes, type Attachment } from "@/server/model/kubernetes/storage";
import { hasOwners } from "@/server/model/owner";
import { kindId } from "@/server/model/ref";
import { volumeOf } from "./chains";
import type { Inventory } from "./inventory";
import { ownerMarkedOn } from "./owner-marks";
import { CopyOrigins } from "./safety-copies";
import { isScratch } from "./scratch";
import { namespaceAsOf, ownerOf } from "./volume-owner";
import { workloadMarkOf } from "./workload-owner";

function ofVolumeAt(link: Fact | undefined, inventory: Inventory): string | undefined {
  const volume = link && volumeOf(link, inventory);
  return volume && ownerOf(volume, inventory)?.name;
}

function ofNamespace({ source, namespace }: KubeObject, inventory: Inventory): string | undefined {
  return namespace && ownerMarkedOn(inventory.at(source).get(Namespaces, namespace), inventory);
}

function ofSnapshot(snapshot: Snapshot, inventory: Inventory): string | undefined {
  const name = snapshot.spec.source?.persistentVolumeClaimName;
  const claim = name ? inventory.at(snapshot).get(Claims, name, snapshot.namespace) : undefined;
  const isOriginal = (claim?.createdAt ?? 0) <= (snapshot.createdAt ?? 0);
  return (isOriginal ? ofVolumeAt(claim, inventory) : undefined) ?? ofNamespace(snapshot, inventory);
}

function ofContent({ source, createdAt, spec }: SnapshotContent, inventory: Inventory): string | undefined {
  const { namespace, name, uid } = spec.volumeSnapshotRef ?? {};
  const snapshot = name ? inventory.at(source).get(Snapshots, name, namespace) : undefined;
  if (snapshot && (!uid || snapshot.uid === uid)) return ownerOfObject(snapshot, inventory);
  return ownerMarkedOn(namespaceAsOf(createdAt, { source, namespace }, inventory), inventory);
}

function ofDiskCopy({ key, createdAt }: DiskCopy, inventory: Inventory): string | undefined {
  const { claim, pv, namespace } = (key && inventory.recall(CopyOrigins, key)) || {};
  const source = pv && inventory.source(pv.source)?.id;
  const former = (): object | undefined =>
    source ? namespaceAsOf(createdAt, { source, namespace }, inventory) : undefined;
  return ownerMarkedOn(claim, inventory) ?? ownerMarkedOn(former(), inventory);
}

/** The name of the owner of something that heads no volume, such as a snapshot, a pod or a namespace. */
export function ownerOfObject(fact: Fact, inventory: Inventory): string | undefined {
  if (!hasOwners(inventory.settings.owners) || isScratch(fact)) return undefined;
  if (kindId(fact) === DiskCopies.id) return ofDiskCopy(fact as DiskCopy, inventory);
  const ofVolume = ofVolumeAt(fact, inventory);
  if (ofVolume || !isKubeObject(fact)) return ofVolume;
  switch (kindId(fact)) {
    case Namespaces.id:
      return ownerMarkedOn(fact, inventory);
    case Snapshots.id:
      return ownerMarkedOn(fact, inventory) ?? ofSnapshot(fact as Snapshot, inventory);
    case SnapshotContents.id:
      return ownerMarkedOn(fact, inventory) ?? ofContent(fact as SnapshotContent, inventory);
    case Attachments.id: {
      const name = (fact as Attachment).spec.source?.persistentVolumeName;
      return ofVolumeAt(name ? inventory.at(fact).get(PersistentVolumes, name) : undefined, inventory);
    }
    default:
      // A backend keeps everyone's volumes in a namespace of its own.
      if (!fact.namespace || fact.group?.includes(".")) return undefined;
      return workloadMarkOf(fact, inventory).name ?? ofNamespace(fact, inventory);
  }
}
