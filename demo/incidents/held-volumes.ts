import { cronJob, deployment, statefulSet } from "@/lab/manifests";
import { GENERAL, teamNamespace, untilServing } from "../fleet";
import type { Incident } from "../incident";
import { idleClaim } from "../leftovers";
import { volumesLink } from "../links";

export const heldVolumes: Incident = {
  id: "held-volumes",
  title: "Idle, but still wanted",
  story:
    "No pod mounts these PVCs, so a simpler tool would delete them. A quarterly job, a scaled-down set, a paused service and a keep mark each still want one.",
  link: volumesLink({ verdict: "held" }),
  async stage({ lab }) {
    const shard = { size: "120Gi", storageClass: "ssd", labels: { app: "cassandra" } };
    await lab.kube.apply(
      teamNamespace("reporting", "data"),
      cronJob("reporting/quarter-close", {
        claims: ["quarter-close"],
        schedule: "0 2 1 */3 *",
        spec: { startingDeadlineSeconds: 60 },
      }),
      deployment("reporting/metabase", { replicas: 0, claims: ["metabase-data"] }),
      statefulSet("reporting/cassandra", { replicas: 2, templates: { data: shard }, nodeSelector: GENERAL }),
    );
    const kept = { size: "600Gi", annotations: { "unberth.io/keep": "Needed for the tax audit" } };
    await Promise.all([
      idleClaim(lab, "reporting/quarter-close", { size: "250Gi" }, { created: "115d", changed: "48d" }),
      idleClaim(lab, "reporting/metabase-data", { size: "20Gi" }, { created: "110d", changed: "17d" }),
      idleClaim(lab, "reporting/data-cassandra-2", shard, { created: "100d", changed: "34d" }),
      idleClaim(lab, "reporting/invoices-archive", kept, { created: "119d", changed: "90d" }),
      untilServing(lab, "reporting", 2),
    ]);
  },
};
