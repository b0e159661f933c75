import type { LabMachine } from "@/lab/clouds";
import { eventually } from "@/lab/eventually";
import { isReady } from "@/lab/kube/objects";
import type { Manifest } from "@/lab/kube/types";
import type { Lab } from "@/lab/lab";
import {
  claim,
  deployment,
  namespace,
  node,
  statefulSet,
  storageClass,
  type StorageClassOptions,
} from "@/lab/manifests";
import { zfsLocalPv } from "@/lab/operators";
import { demoGce, GCE_DRIVER } from "./clouds";
import type { Stage } from "./incident";

export const CLUSTER_NAME = "prod-us1";
export const POOL = "node.example.com/pool";
export const GENERAL = { [POOL]: "general" };
export const zfs = zfsLocalPv();

/** A node, and the machine behind it. */
export async function addNode(
  stage: Stage,
  name: string,
  pool: string,
  spec?: Record<string, unknown>,
): Promise<LabMachine> {
  const gce = await stage.once(demoGce);
  const machine = gce.addMachine({ name, tags: { "goog-k8s-cluster-name": CLUSTER_NAME } });
  await stage.lab.kube.create(
    node(name, { labels: { [POOL]: pool }, zone: machine.zone, providerID: machine.providerId, spec }),
  );
  return machine;
}

/** What every incident may count on: the general nodes and the classes. */
export async function prepareCluster(stage: Stage): Promise<void> {
  const disks = (type: string): StorageClassOptions => ({ driver: GCE_DRIVER, parameters: { type } });
  await stage.lab.kube.apply(
    storageClass("standard", { ...disks("pd-balanced"), isDefault: true }),
    storageClass("ssd", disks("pd-ssd")),
    storageClass("ssd-retain", { ...disks("pd-ssd"), policy: "Retain" }),
  );
  for (const number of [1, 2, 3, 4, 5]) await addNode(stage, `worker-0${number}`, "general");
}

/** A name, its replicas (none for a Deployment with one claim), a size and a class. */
type Service = [name: string, replicas: number | null, size: string, storageClass: string];

const TEAMS: Record<string, Record<string, Service[]>> = {
  commerce: {
    checkout: [
      ["orders-db", 3, "200Gi", "ssd-retain"],
      ["cart-redis", 3, "16Gi", "ssd"],
      ["invoice-renderer", null, "20Gi", "standard"],
    ],
    catalog: [
      ["products-mongo", 3, "120Gi", "ssd"],
      ["search", 6, "150Gi", "ssd"],
      ["thumbnails", null, "400Gi", "standard"],
    ],
    payments: [
      ["ledger-db", 3, "250Gi", "ssd-retain"],
      ["rabbitmq", 3, "30Gi", "ssd"],
      ["fraud-rules", null, "10Gi", "standard"],
    ],
  },
  data: {
    streaming: [
      ["kafka", 6, "500Gi", "standard"],
      ["kafka-controller", 3, "20Gi", "ssd"],
      ["schema-registry", null, "5Gi", "standard"],
    ],
    warehouse: [
      ["clickhouse", 4, "1Ti", "ssd-retain"],
      ["keeper", 3, "10Gi", "ssd"],
      ["airflow-logs", null, "100Gi", "standard"],
      ["superset", null, "10Gi", "standard"],
    ],
  },
  platform: {
    monitoring: [
      ["prometheus", 2, "300Gi", "ssd"],
      ["alertmanager", 3, "2Gi", "standard"],
      ["loki-ingester", 3, "80Gi", "ssd"],
      ["tempo", 3, "60Gi", "standard"],
      ["grafana", null, "10Gi", "standard"],
    ],
    identity: [
      ["vault", 3, "10Gi", "ssd-retain"],
      ["keycloak-db", 2, "40Gi", "ssd-retain"],
    ],
    devtools: [
      ["gitaly", 3, "350Gi", "ssd-retain"],
      ["registry", null, "800Gi", "standard"],
      ["build-cache", 4, "100Gi", "standard"],
      ["sonarqube", null, "30Gi", "standard"],
    ],
  },
  ml: {
    recommendations: [
      ["qdrant", 3, "180Gi", "ssd"],
      ["feature-store", 3, "64Gi", "ssd"],
      ["mlflow", null, "250Gi", "standard"],
    ],
  },
};

export const TEAM_NAMES = Object.keys(TEAMS);

export function teamNamespace(name: string, team: string): Manifest {
  return namespace(name, { labels: { team } });
}

/** A Deployment with one claim, `<name>-data`. */
export function application(key: string, size: string, storageClass = "standard", replicas = 1): Manifest[] {
  const claims = [`${key.split("/")[1]}-data`];
  return [
    claim(`${key}-data`, { size, storageClass }),
    deployment(key, { replicas, claims, nodeSelector: GENERAL, spec: { strategy: { type: "Recreate" } } }),
  ];
}

/** Waits until the workloads in a namespace have this many pods Ready. */
export async function untilServing({ kube }: Lab, space: string, count: number): Promise<void> {
  const pods = await kube.watch("Pod");
  const ready = (): number => pods.all().filter((pod) => pod.metadata.namespace === space && isReady(pod)).length;
  await eventually(`${count} Ready pods in ${space}`, () => ready() >= count);
}

async function stageNamespace(lab: Lab, team: string, space: string, services: Service[]): Promise<void> {
  await lab.kube.apply(teamNamespace(space, team));
  for (const [name, replicas, size, storageClass] of services) {
    const key = `${space}/${name}`;
    const templates = { data: { size, storageClass } };
    await lab.kube.apply(
      replicas
        ? statefulSet(key, { replicas, templates, nodeSelector: GENERAL })
        : application(key, size, storageClass),
    );
  }
  await untilServing(
    lab,
    space,
    services.reduce((sum, [, replicas]) => sum + (replicas ?? 1), 0),
  );
}

export const HEALTHY_NAMESPACES = Object.values(TEAMS).flatMap((spaces) => Object.keys(spaces));

/** The part of the demo in which nothing is wrong. */
export async function stageFleet(lab: Lab, teams = TEAM_NAMES): Promise<void> {
  await Promise.all(
    teams.flatMap((team) =>
      Object.entries(TEAMS[team] ?? {}).map(([space, services]) => stageNamespace(lab, team, space, services)),
    ),
  );
}
