import type { Scope } from "@/server/inventory/inventory";
import { attachmentsOf, boundPv } from "@/server/inventory/links";
import { provisionerAskedFor } from "@/server/model/kubernetes/binding";
import {
  Claims,
  type Attachment,
  type Claim,
  type PersistentVolume,
  type VolumeSource,
} from "@/server/model/kubernetes/storage";
import type { Pod } from "@/server/model/kubernetes/workloads";

/** One of a pod's volumes that is storage, with as much of its chain as could be read. */
export interface StorageVolume {
  /** In the pod's spec. */
  name: string;
  claimName?: string;
  claim?: Claim;
  pv?: PersistentVolume;
  /** To the pod's node. */
  attachment?: Attachment;
  /** The PV's, or the pod's own for an inline volume. */
  source?: VolumeSource;
  driver?: string;
}

/** On an in-tree PV whose work a CSI driver has taken over. */
const MIGRATED_TO = "pv.kubernetes.io/migrated-to";

export function storageVolumesOf(pod: Pod, cluster: Scope): StorageVolume[] {
  return (pod.spec.volumes ?? []).map((volume): StorageVolume => {
    const { name, persistentVolumeClaim, ephemeral, csi } = volume;
    const claimName = persistentVolumeClaim?.claimName ?? (ephemeral && `${pod.name}-${name}`);
    if (!claimName) return { name, source: { csi, nfs: volume.nfs }, driver: csi?.driver };
    const claim = cluster.inventory.optional(() => cluster.get(Claims, claimName, pod.namespace));
    const pv = claim && cluster.inventory.optional(() => boundPv(cluster, claim));
    const driver = pv?.spec.csi?.driver ?? pv?.annotations[MIGRATED_TO];
    const attachments = pv && cluster.inventory.optional(() => attachmentsOf(cluster, pv.name));
    const attachment = attachments?.find(({ spec }) => spec.nodeName === pod.spec.nodeName);
    return { name, claimName, claim, pv, attachment, source: pv?.spec, driver };
  });
}

/** The kubelet calls a claim's volume by the PV's name in some messages, and by the pod's name for it in others. */
export function isCalled({ name, claim }: StorageVolume, called: string): boolean {
  return called === name || called === claim?.spec.volumeName;
}

/** "PVC data", or "volume cache". */
export function labelOf({ name, claimName }: StorageVolume): string {
  return claimName ? `PVC ${claimName}` : `volume ${name}`;
}

/** The same for every pod that has this volume. */
export function identityOf({ name, claimName, source }: StorageVolume, pod: Pod): string {
  const inline = source?.nfs ? `${source.nfs.server}:${source.nfs.path}` : `${pod.owners[0]?.name ?? pod.name}/${name}`;
  return `${pod.namespace}/${claimName ?? inline}`;
}

/** What serves it, as far as can be told: a driver, or a kind of volume. With no PV in sight, its provisioner. */
export function backendOf({ driver, source, claim }: StorageVolume): string {
  const kind = (["nfs", "local", "hostPath", "iscsi", "fc"] as const).find((each) => source?.[each]);
  return driver ?? kind ?? (claim && provisionerAskedFor(claim)) ?? "volume";
}

export function claimsOf(volumes: readonly (StorageVolume | undefined)[]): Claim[] {
  return [...new Set(volumes.flatMap((volume) => volume?.claim ?? []))];
}
