import type { Extension } from "@/server/extension-points/extension";
import type { FullDiskReporter } from "@/server/extension-points/full-disk";
import { heldBy, heldByMark } from "@/server/holders/holder-source";
import type { Replica, Replicated } from "@/server/holders/replica";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Scope } from "@/server/inventory/inventory";
import { containerStatusesOf, lastTerminationOf } from "@/server/model/kubernetes/containers";
import { kubeKind, type KubeObject } from "@/server/model/kubernetes/object";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { Pods, type NodeAffinity, type Placement, type Pod } from "@/server/model/kubernetes/workloads";
import { kindId, qualifiedName } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { objectArguments } from "@/server/playbooks/shell/kubectl";

interface Affinity extends Pick<Placement, "nodeSelector" | "tolerations"> {
  nodeAffinity?: NodeAffinity;
  enablePodAntiAffinity?: boolean;
  podAntiAffinityType?: string;
  topologyKey?: string;
}

type PgCluster = KubeObject<
  { instances?: number; affinity?: Affinity },
  { phase?: string; currentPrimary?: string; targetPrimary?: string }
>;

const CLUSTER = "cnpg.io/cluster";
const INSTANCE = "cnpg.io/instanceName";
const HEALTHY = "Cluster in healthy state";
const OUT_OF_SPACE = "Not enough disk space";
const NO_WAL_SPACE = 4;

/** The plugin's older way to hibernate deletes the Cluster, and leaves these on the claims. */
const HIBERNATION_RECORDS = [
  "cnpg.io/hibernateClusterManifest",
  "cnpg.io/hibernatePgControlData",
  "cnpg.io/clusterManifest",
  "cnpg.io/pgControldata",
];

const PgClusters = kubeKind<PgCluster>({
  kind: "Cluster",
  group: "postgresql.cnpg.io",
  plural: "clusters",
  keep: ["spec.instances", "spec.affinity", "status.phase", "status.currentPrimary", "status.targetPrimary"],
});

const claimsByCluster = defineIndex(Claims, ({ namespace, labels }) =>
  labels[CLUSTER] ? [qualifiedName({ namespace, name: labels[CLUSTER] })] : [],
);

function clusterOf({ labels, namespace }: Claim, cluster: Scope): PgCluster | undefined {
  return labels[CLUSTER] ? cluster.get(PgClusters, labels[CLUSTER], namespace) : undefined;
}

function instanceOf(claim: Claim): string {
  return claim.labels[INSTANCE] ?? claim.name;
}

function primariesOf({ status }: PgCluster): string[] {
  return [...new Set([status.currentPrimary, status.targetPrimary].flatMap((name) => name || []))];
}

function isHibernating({ annotations }: PgCluster): boolean {
  return annotations["cnpg.io/hibernation"] === "on";
}

function isDetached({ annotations }: Claim): boolean {
  return annotations["cnpg.io/pvcStatus"] === "detached";
}

function holders(claim: Claim, cluster: Scope): Holder[] {
  if (HIBERNATION_RECORDS.some((key) => key in claim.annotations))
    return [
      heldByMark(
        "cnpg-hibernated",
        "A hibernated CloudNativePG cluster",
        "These PVCs are all that is left of the database.",
      ),
    ];
  if (isDetached(claim))
    return [
      heldByMark("cnpg-detached", "CloudNativePG", "This PVC was kept on purpose when its instance was destroyed."),
    ];
  const database = clusterOf(claim, cluster);
  if (!database) return [];
  if (primariesOf(database).includes(instanceOf(claim)))
    return [heldBy(database, "This PVC belongs to its primary.", { overrulable: false })];
  const reason = isHibernating(database)
    ? "It is hibernating, and starts again from this PVC."
    : `It means to start instance ${instanceOf(claim)} on this PVC.`;
  return [heldBy(database, reason)];
}

function instancesOf(database: PgCluster, cluster: Scope): Replica[] {
  const claims = cluster
    .find(claimsByCluster, qualifiedName(database), database.namespace)
    .filter((claim) => !isDetached(claim));
  return [...new Set(claims.map(instanceOf))].toSorted().map((name) => ({
    name,
    claims: claims.filter((claim) => instanceOf(claim) === name).toSorted((a, b) => a.name.localeCompare(b.name)),
  }));
}

function placementOf({ spec: { affinity = {} } }: PgCluster): Placement {
  const { nodeSelector, tolerations, nodeAffinity, topologyKey } = affinity;
  const apart = affinity.enablePodAntiAffinity !== false && affinity.podAntiAffinityType === "required";
  const terms = apart ? [{ topologyKey: topologyKey || "kubernetes.io/hostname" }] : [];
  const podAntiAffinity = { requiredDuringSchedulingIgnoredDuringExecution: terms };
  return { nodeSelector, tolerations, affinity: { nodeAffinity, podAntiAffinity } };
}

function haltOf(database: PgCluster): string | null {
  if (database.deletedAt !== null) return "it is being deleted";
  if (isHibernating(database)) return "it is hibernating";
  return database.annotations["cnpg.io/reconciliationLoop"] === "disabled" ? "its reconciliation is disabled" : null;
}

function troubleOf({ status: { phase, currentPrimary, targetPrimary } }: PgCluster): string | null {
  if (!currentPrimary) return "it names no primary";
  if (targetPrimary && targetPrimary !== currentPrimary) return `it is switching over to ${targetPrimary}`;
  return phase === undefined || phase === HEALTHY ? null : `its phase is "${phase}"`;
}

function describe(database: PgCluster, cluster: Scope): Replicated {
  return {
    workload: database,
    size: database.spec.instances ?? 1,
    replicas: instancesOf(database, cluster),
    primaries: primariesOf(database),
    switchoverTo: (replica) => ["cnpg", "promote", database.name, replica, `--namespace=${database.namespace}`],
    doubt: null,
    trouble: troubleOf(database),
    halted: haltOf(database),
    placement: placementOf(database),
  };
}

function sizeFieldOf({ labels }: Claim): string {
  const tablespace = labels["cnpg.io/tablespaceName"];
  if (tablespace) return `storage.size of tablespace ${tablespace}`;
  return labels["cnpg.io/pvcRole"] === "PG_WAL" ? "spec.walStorage.size" : "spec.storage.size";
}

function ownsSize(claim: Claim, size: string): string | null {
  const name = claim.labels[CLUSTER];
  if (!name || isDetached(claim)) return null;
  return `CloudNativePG sets this PVC's size. Set ${sizeFieldOf(claim)} to ${size} in Cluster ${name} instead, and it expands every instance. If only this PVC grows, the other instances and any new one keep the old size.`;
}

function exitedForSpace(pod: Pod | undefined): boolean {
  const statuses = pod ? containerStatusesOf(pod) : [];
  return statuses.some((status) => !status.ready && lastTerminationOf(status)?.exitCode === NO_WAL_SPACE);
}

/** The Cluster's phase does not say which instance is full. The exit code that it was worked out from does. */
const reportsFullDisk: FullDiskReporter = (pod, claims, cluster) => {
  const claim = claims.find(({ name }) => name === `${pod.name}-wal`) ?? claims.find(({ name }) => name === pod.name);
  if (!claim?.labels[CLUSTER]) return null;
  const database = clusterOf(claim, cluster);
  const reporter = database?.status.phase === OUT_OF_SPACE ? database : undefined;
  const exited = exitedForSpace(pod);
  const isAnother = ({ name }: Replica): boolean => exitedForSpace(cluster.get(Pods, name, pod.namespace));
  if (!exited && (!reporter || instancesOf(reporter, cluster).some(isAnother))) return null;
  const exit = `Instance ${pod.name} exited with code ${NO_WAL_SPACE}, which means that its WAL has no room.`;
  return {
    claim,
    reporter,
    evidence: [
      ...(reporter ? [{ text: `The phase of Cluster ${reporter.name} is "${OUT_OF_SPACE}".`, ref: reporter }] : []),
      ...(exited ? [{ text: exit, ref: pod }] : []),
    ],
    advice: "Delete no WAL files by hand. Check that archiving works, and that no replication slot is inactive.",
  };
};

export const cloudNativePg: Extension = {
  id: "cloudnative-pg",
  kinds: [PgClusters],
  holdsClaim: holders,
  reportsFullDisk,
  ownsSize,
  stopAndStart(owner, kubectl) {
    if (kindId(owner) !== PgClusters.id) return null;
    const hibernation = `${kubectl} annotate ${objectArguments(owner)} --overwrite cnpg.io/hibernation`;
    return { stop: `${hibernation}=on`, start: `${hibernation}=off` };
  },
  replication: {
    workloadOf: clusterOf,
    describe: (workload, cluster) => (kindId(workload) === PgClusters.id ? describe(workload, cluster) : null),
  },
};
