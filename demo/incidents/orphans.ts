import { pv } from "@/lab/manifests";
import { demoGce, GCE_DRIVER } from "../clouds";
import { teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { idleClaim, releasedVolume } from "../leftovers";
import { findingsLink } from "../links";

export const orphans: Incident = {
  id: "orphans",
  title: "Volumes that nothing wants",
  story:
    "An uninstalled Elasticsearch left its PVCs, deleted PVCs left their retained disks, and a migration left a volume that was never claimed. Clean up one, or select them all.",
  link: findingsLink({ verdict: "orphan" }),
  async stage(stage) {
    const { lab } = stage;
    await lab.kube.apply(teamNamespace("logging", "platform"), teamNamespace("experiments", "ml"));
    const elasticsearch = { size: "500Gi", storageClass: "ssd", labels: { app: "elasticsearch" } };
    const recycled = { size: "50Gi", spec: { persistentVolumeReclaimPolicy: "Recycle" } };
    await Promise.all([
      ...[0, 1, 2].map((ordinal) =>
        idleClaim(lab, `logging/data-elasticsearch-${ordinal}`, elasticsearch, { created: "118d", changed: "63d" }),
      ),
      idleClaim(
        lab,
        "experiments/embeddings-v2",
        { size: "750Gi", storageClass: "ssd-retain" },
        { created: "96d", changed: "41d" },
      ),
      idleClaim(lab, "experiments/tokenizer-scratch", { size: "80Gi" }, { created: "19d", changed: "12d" }),
      releasedVolume(stage, "staging/data-orders-db-0", { size: "200Gi" }, { created: "310d", changed: "88d" }),
      releasedVolume(stage, "staging/data-orders-db-1", { size: "200Gi" }, { created: "310d", changed: "88d" }),
      releasedVolume(stage, "load-test/results", { size: "1Ti" }, { created: "54d", changed: "23d" }),
      releasedVolume(stage, "wiki/attachments", recycled, { created: "400d", changed: "150d" }),
    ]);
    const { id: handle } = (await stage.once(demoGce)).addDisk({ name: "migration-spare", gib: 300 });
    await lab.kube.create(
      pv("migration-spare", { size: "300Gi", storageClass: "migration", driver: GCE_DRIVER, handle }),
    );
    await lab.kube.until("PersistentVolume", "migration-spare", ({ status }) => status?.phase === "Available");
    await lab.backdate("PersistentVolume", "migration-spare", { created: "205d" });
  },
};
