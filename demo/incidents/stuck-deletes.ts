import { isTerminating } from "@/lab/kube/objects";
import { claim, job } from "@/lab/manifests";
import { GENERAL, teamNamespace } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";

export const stuckClaim: Incident = {
  id: "stuck-claim",
  title: "A PVC stuck Terminating",
  story:
    "A PVC has been Terminating for 40 minutes. The pod of a finished migration job still holds it; remove that, and leave the finalizer alone.",
  link: findingsLink({ q: "migration-workdir" }),
  async stage({ lab }) {
    await lab.kube.apply(
      teamNamespace("billing", "commerce"),
      claim("billing/migration-workdir", { size: "100Gi" }),
      job("billing/migrate-schema", { claims: ["migration-workdir"], nodeSelector: GENERAL }),
    );
    await lab.kube.until("Job", "billing/migrate-schema", ({ status }) => status?.succeeded);
    await lab.kube.remove("PersistentVolumeClaim", "billing/migration-workdir");
  },
};

export const stuckNamespace: Incident = {
  id: "stuck-namespace",
  title: "A namespace stuck Terminating",
  story:
    "A preview environment was deleted, but its PVC carries the finalizer of a backup tool that has since been uninstalled. The wizard asks before it removes that one finalizer.",
  link: findingsLink({ q: "preview-4812" }),
  async stage({ lab }) {
    const key = "preview-4812/uploads";
    await lab.kube.apply(
      teamNamespace("preview-4812", "commerce"),
      claim(key, { size: "25Gi", finalizers: ["backup.example.com/protection"] }),
    );
    await lab.untilBound(key);
    await lab.kube.remove("Namespace", "preview-4812");
    await lab.kube.until("PersistentVolumeClaim", key, isTerminating);
  },
};
