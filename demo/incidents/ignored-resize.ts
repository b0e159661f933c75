import { claim, deployment, pv, storageClass } from "@/lab/manifests";
import { requestSize } from "@/lab/resizer";
import { teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";

const KEY = "wiki/wiki-attachments";
const PV = "local-path-wiki-attachments";

export const ignoredResize: Incident = {
  id: "ignored-resize",
  title: "A resize that nothing will do",
  story:
    "A PVC was raised from 10 to 50 GiB three hours ago, and no error has come. Its StorageClass allows expansion, but its PV is a directory on a node.",
  link: findingsLink({ q: "wiki-attachments" }),
  async stage({ lab }) {
    const sized = { size: "10Gi", storageClass: "local-path" };
    await lab.kube.apply(
      teamNamespace("wiki", "platform"),
      storageClass("local-path", { driver: "rancher.io/local-path" }),
      pv(PV, {
        ...sized,
        claim: KEY,
        affinity: { "kubernetes.io/hostname": "worker-02" },
        spec: { csi: undefined, hostPath: { path: "/opt/local-path-provisioner/wiki-attachments" } },
      }),
      claim(KEY, { ...sized, volumeName: PV }),
      deployment("wiki/wiki", { replicas: 1, claims: ["wiki-attachments"] }),
    );
    await lab.kube.until("PersistentVolumeClaim", KEY, ({ status }) => status?.phase === "Bound");
    await requestSize(lab.kube, KEY, "50Gi");
    await lab.backdate("PersistentVolumeClaim", KEY, { created: "140d", changed: "3h" });
  },
};
