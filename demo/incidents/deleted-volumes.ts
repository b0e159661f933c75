import { claim, pod, pv } from "@/lab/manifests";
import { GENERAL, teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";
import { resizers } from "./class-changes";

export const deletedVolume: Incident = {
  id: "deleted-volume",
  title: "What happened to a volume that is gone?",
  story:
    "Just after the demo started, someone made a PVC, used it, grew it and deleted it with kubectl. It keeps its page, with its history, its last manifests and its disk id.",
  link: "/timeline?q=year-end-export",
  async stage(stage) {
    await stage.once(resizers);
    await stage.lab.kube.apply(teamNamespace("audit", "data"));
  },
  async whileWatched({ lab }) {
    const [key, user] = ["audit/year-end-export", "audit/exporter"];
    await lab.kube.apply(
      claim(key, { size: "50Gi", storageClass: "standard" }),
      pod(user, { claims: ["year-end-export"], nodeSelector: GENERAL }),
    );
    await lab.untilReady(user);
    const { name } = (await lab.untilBound(key)).pv.metadata;
    await lab.kube.patch("PersistentVolumeClaim", key, { spec: { resources: { requests: { storage: "80Gi" } } } });
    await lab.kube.until("PersistentVolumeClaim", key, ({ status }) => status?.capacity?.storage === "80Gi");
    await lab.kube.remove("Pod", user);
    await lab.kube.remove("PersistentVolumeClaim", key);
    await lab.kube.untilGone("PersistentVolume", name);
  },
};

const SHARE = "nas-scanned-contracts";

export const deletedRetainedPv: Incident = {
  id: "deleted-retained-pv",
  title: "A retained PV was deleted, and its data was not",
  story:
    "Someone tidied away a Released PV on an NFS server that Unberth has no connection to. Its folder is probably still there. Re-create the PV, or dismiss the finding.",
  link: findingsLink({ q: SHARE }),
  async whileWatched({ lab: { kube } }) {
    const spec = { csi: undefined, nfs: { server: "nas-01.example.com", path: "/export/scanned-contracts" } };
    await kube.create(pv(SHARE, { size: "400Gi", claim: "audit/scanned-contracts", claimUid: "deleted", spec }));
    await kube.until("PersistentVolume", SHARE, ({ status }) => status?.phase === "Released");
    await kube.remove("PersistentVolume", SHARE);
  },
};
