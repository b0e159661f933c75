import type { Kind } from "../fact";
import { conditionOf, kubeKind, type Condition, type KubeObject, type LabelSelector } from "./object";
import type { NodeSelectorTerm, VolumeSource } from "./storage";

export interface PodVolume extends VolumeSource {
  name: string;
  persistentVolumeClaim?: { claimName: string };
  ephemeral?: object;
}

export interface NodeAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] };
}

/** The parts of a pod spec that rule nodes out. Kept for StatefulSets only. */
export interface Placement {
  nodeSelector?: Record<string, string>;
  tolerations?: { key?: string; operator?: string; value?: string; effect?: string }[];
  affinity?: {
    nodeAffinity?: NodeAffinity;
    podAntiAffinity?: { requiredDuringSchedulingIgnoredDuringExecution?: { topologyKey: string }[] };
  };
}

export interface PodTemplate {
  spec?: Placement & { volumes?: PodVolume[] };
}

const VOLUME_FIELDS = [
  "name",
  "persistentVolumeClaim.claimName",
  "ephemeral",
  "csi.driver",
  "csi.volumeAttributes",
  "awsElasticBlockStore",
  "gcePersistentDisk",
  "azureDisk",
  "cinder",
  "nfs",
  "iscsi",
  "fc",
  "rbd",
  "cephfs",
  "azureFile",
  "vsphereVolume",
  "portworxVolume",
  "flexVolume",
  "glusterfs",
  "flocker",
  "photonPersistentDisk",
  "quobyte",
  "scaleIO",
  "storageos",
];

/** The `keep` paths for the volumes of the pod spec at `podSpec`. */
function keepVolumes(podSpec: string): string[] {
  return VOLUME_FIELDS.map((field) => `${podSpec}.volumes.${field}`);
}

export type Pod = KubeObject<
  { nodeName?: string; volumes?: PodVolume[] },
  { phase?: "Pending" | "Running" | "Succeeded" | "Failed" | "Unknown"; conditions?: Condition[] }
>;

export const Pods = kubeKind<Pod>({
  kind: "Pod",
  plural: "pods",
  keep: ["spec.nodeName", ...keepVolumes("spec"), "status.phase", "status.conditions"],
});

export function isFinished(pod: Pod): boolean {
  return pod.status.phase === "Succeeded" || pod.status.phase === "Failed";
}

export function isPodReady(pod: Pod): boolean {
  return conditionOf(pod, "Ready")?.status === "True";
}

/** On a node and not finished: its volumes are, or are about to be, mounted. */
export function isActive(pod: Pod): boolean {
  return Boolean(pod.spec.nodeName) && !isFinished(pod);
}

/** The claims that a pod names, generic ephemeral ones included. */
export function claimNamesOf(pod: Pod): string[] {
  return (pod.spec.volumes ?? []).flatMap(
    (volume) => volume.persistentVolumeClaim?.claimName ?? (volume.ephemeral ? `${pod.name}-${volume.name}` : []),
  );
}

export type Workload = KubeObject<
  { replicas?: number; suspend?: boolean; selector?: LabelSelector; template?: PodTemplate },
  { replicas?: number; readyReplicas?: number; observedGeneration?: number }
>;

const WORKLOAD_FIELDS = [
  "spec.replicas",
  "spec.suspend",
  "spec.selector",
  ...keepVolumes("spec.template.spec"),
  "status.replicas",
  "status.readyReplicas",
  "status.observedGeneration",
];

function workloadKind(kind: string, group: string | undefined): Kind<Workload> {
  return kubeKind<Workload>({ kind, group, plural: `${kind.toLowerCase()}s`, keep: WORKLOAD_FIELDS });
}

export const Deployments = workloadKind("Deployment", "apps");
export const ReplicaSets = workloadKind("ReplicaSet", "apps");
export const DaemonSets = workloadKind("DaemonSet", "apps");
export const Jobs = workloadKind("Job", "batch");
export const ReplicationControllers = workloadKind("ReplicationController", undefined);

export type StatefulSet = KubeObject<
  Workload["spec"] & {
    ordinals?: { start?: number };
    volumeClaimTemplates?: { metadata?: { name?: string } }[];
    persistentVolumeClaimRetentionPolicy?: { whenDeleted?: string; whenScaled?: string };
  },
  Workload["status"]
>;

export const StatefulSets = kubeKind<StatefulSet>({
  kind: "StatefulSet",
  group: "apps",
  plural: "statefulsets",
  keep: [
    ...WORKLOAD_FIELDS,
    "spec.ordinals",
    "spec.template.spec.nodeSelector",
    "spec.template.spec.tolerations",
    "spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution",
    "spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.topologyKey",
    "spec.volumeClaimTemplates.metadata.name",
    "spec.persistentVolumeClaimRetentionPolicy",
  ],
});

export type CronJob = KubeObject<{
  suspend?: boolean;
  schedule?: string;
  jobTemplate?: { spec?: { template?: PodTemplate } };
}>;

export const CronJobs = kubeKind<CronJob>({
  kind: "CronJob",
  group: "batch",
  plural: "cronjobs",
  keep: ["spec.suspend", "spec.schedule", ...keepVolumes("spec.jobTemplate.spec.template.spec")],
});

export type Templated = Workload & CronJob;

/** Every kind with a pod template, which can want storage while it has no pod. */
export const templatedKinds = [
  CronJobs,
  StatefulSets,
  Deployments,
  DaemonSets,
  ReplicationControllers,
  ReplicaSets,
  Jobs,
] as Kind<Templated>[];

export function podSpecOf({ spec }: Templated): PodTemplate["spec"] {
  return (spec.template ?? spec.jobTemplate?.spec?.template)?.spec;
}
