import { ago } from "@/lab/control-plane/backdate";
import { claim, deployment } from "@/lab/manifests";
import { demoGce } from "../clouds";
import { teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { releasedVolume } from "../leftovers";
import { findingsLink } from "../links";

export const unboundClaims: Incident = {
  id: "unbound-claims",
  title: "PVCs with no volume",
  story:
    "One PVC lost its PV, one asks for a StorageClass that does not exist, and one was re-created and cannot bind to its own old data. The last can be rebound with nothing lost.",
  link: findingsLink({ q: "support" }),
  async stage(stage) {
    const { lab } = stage;
    const tickets = { size: "60Gi", storageClass: "ssd-retain" };
    const volumeName = await releasedVolume(stage, "support/tickets-db", tickets, { created: "115d", changed: "50m" });
    await lab.kube.apply(
      teamNamespace("support", "commerce"),
      claim("support/tickets-db", { ...tickets, volumeName }),
      deployment("support/tickets", { claims: ["tickets-db"] }),
      claim("support/call-recordings", { size: "200Gi", storageClass: "ssd-fast" }),
      claim("support/chat-history", { size: "40Gi", storageClass: "ssd-retain" }),
    );
    const { pv, handle } = await lab.untilBound("support/chat-history");
    const gce = await stage.once(demoGce);
    gce.disk(handle).createdAt = Date.parse(ago("110d"));
    await lab.kube.removeObject(pv);
    await lab.kube.patch("PersistentVolume", pv.metadata.name, { metadata: { finalizers: null } });
    await lab.kube.until("PersistentVolumeClaim", "support/chat-history", ({ status }) => status?.phase === "Lost");
  },
};
