import { application, teamNamespace, untilServing } from "../fleet";
import type { Incident } from "../incident";
import { releasedVolume } from "../leftovers";
import { findingsLink } from "../links";

export const atRisk: Incident = {
  id: "at-risk",
  title: "Deleted by mistake, and still running",
  story:
    "A script deleted a PV and a PVC that are both in use: the data is lost when their pods next stop. A restore also left a second PV on a live disk. Rescue them first.",
  link: findingsLink({ q: "crm" }),
  async stage(stage) {
    const { lab } = stage;
    await lab.kube.apply(
      teamNamespace("crm", "commerce"),
      application("crm/contacts", "150Gi", "ssd"),
      application("crm/documents", "320Gi"),
      application("crm/campaigns", "45Gi", "ssd"),
    );
    await untilServing(lab, "crm", 3);
    await lab.kube.removeObject((await lab.untilBound("crm/contacts-data")).pv);
    await lab.kube.remove("PersistentVolumeClaim", "crm/documents-data");
    const { handle } = await lab.untilBound("crm/campaigns-data");
    await releasedVolume(
      stage,
      "crm-restore/campaigns-data",
      { size: "45Gi", handle },
      { created: "9d", changed: "8d" },
    );
  },
};
