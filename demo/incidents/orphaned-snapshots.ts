import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import type { Lab } from "@/lab/lab";
import { claim, volumeSnapshot } from "@/lab/manifests";
import { GCE_DRIVER } from "../clouds";
import { teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";

const SOURCE = "upgrades/inventory-db";

async function takeSnapshot(lab: Lab, name: string, className: string, age: string): Promise<void> {
  const key = `upgrades/${name}`;
  await lab.kube.apply(volumeSnapshot(key, "inventory-db", className));
  const { status } = await lab.kube.until("VolumeSnapshot", key, (snapshot) => snapshot.status?.readyToUse);
  const content = status?.boundVolumeSnapshotContentName ?? "";
  await lab.backdate("VolumeSnapshot", key, { created: age });
  await lab.backdate("VolumeSnapshotContent", content, { created: age });
}

export const orphanedSnapshots: Incident = {
  id: "orphaned-snapshots",
  title: "Snapshots of a database that is gone",
  story:
    "Two snapshots were taken before upgrades. The PVC has since been deleted, and so has one VolumeSnapshot, whose retained content is still paid for.",
  link: findingsLink({ q: "snap" }),
  async stage({ lab }) {
    await lab.kube.apply(
      teamNamespace("upgrades", "commerce"),
      snapshotClass("pd-snapshots-retain", GCE_DRIVER, { policy: "Retain", isDefault: false }),
      claim(SOURCE, { size: "180Gi", storageClass: "ssd" }),
    );
    const { pv } = await lab.untilBound(SOURCE);
    await takeSnapshot(lab, "snapshot-before-v15", "pd-snapshots-retain", "112d");
    await takeSnapshot(lab, "snapshot-before-v16", "pd-snapshots", "74d");
    await lab.kube.remove("VolumeSnapshot", "upgrades/snapshot-before-v15");
    await lab.kube.remove("PersistentVolumeClaim", SOURCE);
    await lab.kube.untilGone("PersistentVolume", pv.metadata.name);
  },
};
