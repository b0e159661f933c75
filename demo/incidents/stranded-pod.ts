import { cloudNativePg, PG_CLUSTER, pgCluster, untilPgHealthy } from "@/lab/operators";
import { instancePod } from "@/lab/operators/cloudnative-pg-manifests";
import { GENERAL, teamNamespace, zfs } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";

const DATABASE = "shipping/tracking-db";

export const strandedPod: Incident = {
  id: "stranded-pod",
  title: "A pod that outlived its PVC",
  story:
    "Someone reclaimed a node by hand and deleted the PVCs, but not the pod. The database has sat at 4 of 5 instances for 40 minutes, and one click ends that.",
  link: findingsLink({ q: "tracking-db" }),
  addons: [zfs, cloudNativePg],
  async stage({ lab }) {
    const options = {
      instances: 4,
      size: "120Gi",
      wal: false,
      storageClass: "zfs-local",
      nodeSelector: GENERAL,
    } as const;
    await lab.kube.apply(teamNamespace("shipping", "commerce"), pgCluster(DATABASE, options));
    await lab.kube.create(instancePod(await untilPgHealthy(lab, DATABASE), "tracking-db-5"));
    await lab.kube.status(PG_CLUSTER, DATABASE, { latestGeneratedNode: 5 });
    await lab.kube.patch(PG_CLUSTER, DATABASE, { spec: { instances: 5 } });
  },
};
