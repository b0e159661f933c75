import {
  deleteOnceDrained,
  JANITOR_KEEP_KEY,
  runOnMagnum,
  startOpenStack,
  addCinder,
  type LabDisk,
  type OpenStack,
} from "@/lab/clouds";
import { ago } from "@/lab/control-plane/backdate";
import { claim, deployment, statefulSet } from "@/lab/manifests";
import { demoGce } from "../clouds";
import { CLUSTER_NAME, teamNamespace, untilServing } from "../fleet";
import type { Incident, Stage } from "../incident";
import { findingsLink } from "../links";

const WORKSHOP = "workshop";
const WORKSHOP_STACK = "workshop-q4m7xk2p9dfa";
const DELETED_STACK = "genomics-h3vz6tb8wnc5";

function timeAgo(duration: string): number {
  return Date.parse(ago(duration));
}

function idleFor(made: string, idle: string): Pick<LabDisk, "createdAt" | "detachedAt"> {
  return { createdAt: timeAgo(made), detachedAt: timeAgo(idle) };
}

async function demoOpenStack(stage: Stage): Promise<OpenStack> {
  const cloud = await startOpenStack({ port: await stage.port("openstack"), pageSize: 500, transitionMs: 800 });
  stage.onStop(() => cloud.stop());
  stage.configure({ clouds: [cloud.config(stage.dir)] });
  return cloud;
}

/** A second, small cluster, so that tearing it down leaves the rest of the demo standing. */
async function workshopCluster(stage: Stage): Promise<void> {
  const [cloud, lab] = await Promise.all([
    stage.once(demoOpenStack),
    stage.cluster(WORKSHOP, { name: WORKSHOP, nodes: [], classes: [] }),
  ]);
  const createdAt = timeAgo("130d");
  await addCinder(lab, cloud, WORKSHOP_STACK);
  const cluster = await runOnMagnum(lab, cloud, {
    stackId: WORKSHOP_STACK,
    servers: ["control-plane-x7k2p", "default-worker-9bq4s-tm2wz"],
    createdAt,
  });
  await lab.kube.apply(
    teamNamespace("course", "training"),
    statefulSet("course/results-db", { templates: { data: { size: "40Gi", storageClass: "cinder-retain" } } }),
    statefulSet("course/notebook", { replicas: 2, templates: { home: { size: "20Gi" } } }),
    claim("course/datasets", { size: "150Gi" }),
    deployment("course/file-server", { claims: ["datasets"] }),
  );
  await untilServing(lab, "course", 4);
  for (const { spec } of await lab.kube.list("PersistentVolume"))
    cloud.disk(spec.csi?.volumeHandle ?? "").createdAt = createdAt;
  deleteOnceDrained(lab, cloud, cluster, 8000);
}

export const deletedCluster: Incident = {
  id: "deleted-cluster",
  title: "A deleted cluster left its volumes",
  story:
    "A Magnum cluster was deleted weeks ago. Its Cinder volumes were not deleted with it, nor were its root disks. Delete them, all but the one that somebody marked to keep.",
  link: findingsLink({ q: DELETED_STACK }),
  featured: true,
  async stage(stage) {
    const cloud = await stage.once(demoOpenStack);
    const ages = idleFor("220d", "37d");
    const born = (namespace: string, name: string, gib: number, tags = {}): LabDisk =>
      cloud.addCsiDisk({ namespace, claim: name, cluster: DELETED_STACK }, { gib, tags, ...ages });
    born("monitoring", "storage-loki-0", 100);
    born("pipelines", "reference-genomes", 400, { [JANITOR_KEEP_KEY]: "true" });
    const scratch = born("pipelines", "alignment-scratch", 600);
    for (const server of ["control-plane-4hn8c", "default-worker-c2x9v-k7wrd"]) {
      const { machine, root } = cloud.addClusterMachine({ name: `${DELETED_STACK}-${server}` });
      cloud.removeMachine(machine.id);
      Object.assign(root, ages);
      // Nova forgot one attachment when it deleted the server.
      if (scratch.attachments.length === 0) cloud.attach(scratch.id, machine.id);
    }
  },
};

export const clusterToTearDown: Incident = {
  id: "cluster-teardown",
  title: "A cluster to tear down",
  story:
    "The workshop is over. See what deleting its cluster would leak or destroy, keep the results, and drain the rest. When the run asks you to delete the cluster, the demo does it for you: just confirm.",
  link: `/plans/new?${new URLSearchParams({ playbook: "teardown-cluster", source: WORKSHOP, kind: "Namespace", name: "kube-system" })}`,
  stage: (stage) => stage.once(workshopCluster),
};

export const janitorThreat: Incident = {
  id: "janitor-threat",
  title: "Retain will not save this volume",
  story:
    "The workshop's results database is set to Retain, which the Cluster API janitor never looks at. One click sets the mark that it does respect.",
  link: findingsLink({ q: "results-db" }),
  stage: (stage) => stage.once(workshopCluster),
};

export const leakedDisks: Incident = {
  id: "leaked-disks",
  title: "Disks with no PV",
  story:
    "Two PVs were deleted before their PVCs, which leaked their disks. Two more disks look unused, but they cannot be called orphans until you say whose they are.",
  link: findingsLink({ q: "disk" }),
  async stage(stage) {
    const gce = await stage.once(demoGce);
    gce.addCsiDisk(
      { namespace: "catalog", claim: "data-search-6", cluster: CLUSTER_NAME },
      { gib: 150, type: "pd-ssd", ...idleFor("190d", "74d") },
    );
    gce.addCsiDisk(
      { namespace: "payments", claim: "ledger-export", cluster: CLUSTER_NAME },
      { gib: 250, type: "pd-balanced", ...idleFor("61d", "30d") },
    );
    gce.addCsiDisk(
      { namespace: "checkout", claim: "data-orders-db-0", cluster: "staging-us1" },
      { gib: 200, type: "pd-ssd", ...idleFor("300d", "112d") },
    );
    gce.addDisk({ name: "jenkins-home-old", gib: 120, type: "pd-standard", ...idleFor("700d", "260d") });
  },
};
