import { kubeKind, type Condition, type KubeObject, type SelectorRequirement } from "./object";

export type ReclaimPolicy = "Delete" | "Retain" | "Recycle";

export interface DataSource {
  apiGroup?: string | null;
  kind: string;
  name: string;
  namespace?: string;
}

export type Claim = KubeObject<
  {
    accessModes?: string[];
    storageClassName?: string;
    volumeName?: string;
    volumeMode?: string;
    volumeAttributesClassName?: string | null;
    resources?: { requests?: { storage?: string } };
    dataSource?: DataSource;
    dataSourceRef?: DataSource;
  },
  {
    phase?: "Pending" | "Bound" | "Lost";
    capacity?: { storage?: string };
    conditions?: Condition[];
    allocatedResources?: { storage?: string };
    allocatedResourceStatuses?: { storage?: string };
    currentVolumeAttributesClassName?: string;
    modifyVolumeStatus?: { targetVolumeAttributesClassName?: string; status?: string };
  }
>;

export const Claims = kubeKind<Claim>({
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  keep: ["spec", "status"],
});

/** The ways in which a PV, or a pod with no PV, names the storage behind it. */
export interface VolumeSource {
  csi?: { driver: string; volumeHandle?: string; fsType?: string; volumeAttributes?: Record<string, string> };
  awsElasticBlockStore?: { volumeID: string };
  gcePersistentDisk?: { pdName: string };
  azureDisk?: { diskURI: string };
  cinder?: { volumeID: string };
  nfs?: { server: string; path: string };
  local?: { path: string };
  hostPath?: { path: string };
  iscsi?: { iqn: string; lun: number };
  fc?: { targetWWNs?: string[]; wwids?: string[]; lun?: number };
  rbd?: { image: string; pool?: string };
  cephfs?: { monitors: string[]; path?: string };
  azureFile?: { shareName: string; secretName: string };
  vsphereVolume?: { volumePath: string };
  portworxVolume?: { volumeID: string };
  flexVolume?: { driver: string; options?: Record<string, string> };
  glusterfs?: { path: string };
  flocker?: { datasetName?: string; datasetUUID?: string };
  photonPersistentDisk?: { pdID: string };
  quobyte?: { volume: string };
  scaleIO?: { system: string; volumeName?: string };
  storageos?: { volumeName?: string };
}

export interface NodeSelectorTerm {
  matchExpressions?: SelectorRequirement[];
  matchFields?: SelectorRequirement[];
}

export type PersistentVolume = KubeObject<
  VolumeSource & {
    accessModes?: string[];
    capacity?: { storage?: string };
    storageClassName?: string;
    volumeMode?: string;
    mountOptions?: string[];
    volumeAttributesClassName?: string;
    persistentVolumeReclaimPolicy?: ReclaimPolicy;
    claimRef?: { namespace?: string; name?: string; uid?: string };
    nodeAffinity?: { required?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
  },
  {
    phase?: "Pending" | "Available" | "Bound" | "Released" | "Failed";
    message?: string;
    lastPhaseTransitionTime?: string;
  }
>;

export const PersistentVolumes = kubeKind<PersistentVolume>({
  kind: "PersistentVolume",
  plural: "persistentvolumes",
  namespaced: false,
  keep: ["spec", "status"],
});

export type Attachment = KubeObject<
  { attacher: string; nodeName: string; source?: { persistentVolumeName?: string; inlineVolumeSpec?: VolumeSource } },
  {
    attached?: boolean;
    attachError?: { message?: string; time?: string };
    detachError?: { message?: string; time?: string };
  }
>;

export const Attachments = kubeKind<Attachment>({
  kind: "VolumeAttachment",
  group: "storage.k8s.io",
  plural: "volumeattachments",
  namespaced: false,
  keep: ["spec", "status.attached", "status.attachError", "status.detachError"],
});

export interface StorageClass extends KubeObject {
  provisioner: string;
  parameters?: Record<string, string>;
  reclaimPolicy?: ReclaimPolicy;
  volumeBindingMode?: string;
  allowVolumeExpansion?: boolean;
  mountOptions?: string[];
  allowedTopologies?: { matchLabelExpressions?: { key: string; values: string[] }[] }[];
}

export const StorageClasses = kubeKind<StorageClass>({
  kind: "StorageClass",
  group: "storage.k8s.io",
  plural: "storageclasses",
  namespaced: false,
  keep: [
    "provisioner",
    "parameters",
    "reclaimPolicy",
    "volumeBindingMode",
    "allowVolumeExpansion",
    "mountOptions",
    "allowedTopologies",
  ],
});

/** The second is the beta spelling, which the API server still honours. */
export const DEFAULT_CLASS_ANNOTATIONS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
] as const;

export function isDefaultClass({ annotations }: StorageClass): boolean {
  return DEFAULT_CLASS_ANNOTATIONS.some((key) => annotations[key] === "true");
}

export type CsiDriver = KubeObject<{ attachRequired?: boolean }>;

export const CsiDrivers = kubeKind<CsiDriver>({
  kind: "CSIDriver",
  group: "storage.k8s.io",
  plural: "csidrivers",
  namespaced: false,
  keep: ["spec.attachRequired"],
});

export const CLAIM_PROTECTION = "kubernetes.io/pvc-protection";
export const PV_PROTECTION = "kubernetes.io/pv-protection";
export const PROVISIONER_FINALIZER = "external-provisioner.volume.kubernetes.io/finalizer";
export const PROVISIONED_BY = "pv.kubernetes.io/provisioned-by";
export const RECLAIM_POLICY_PATH = ["spec", "persistentVolumeReclaimPolicy"] as const;

/** A hand-made PV with no policy defaults to Retain. */
export function reclaimPolicyOf(pv: Pick<PersistentVolume, "spec">): ReclaimPolicy {
  return pv.spec.persistentVolumeReclaimPolicy ?? "Retain";
}
