import { claim, deployment, manifest, pod, pv, statefulSet, storageClass } from "@/lab/manifests";
import { demoGce, GCE_DRIVER } from "../clouds";
import { GENERAL, teamNamespace, untilServing } from "../fleet";
import type { Incident } from "../incident";
import { findingsLink } from "../links";
import { untilWarned } from "../warnings";

const LOST_ZONE = "us-central1-f";

export const zoneConflict: Incident = {
  id: "zone-conflict",
  title: "Disks in a zone with no node",
  story:
    "A node pool was removed, and with it the last node in one zone. Three pods have their disks there, and wait. They are one finding, which names the zone.",
  link: findingsLink({ q: "timeseries" }),
  async stage(stage) {
    const { lab } = stage;
    const gce = await stage.once(demoGce);
    const disk = { size: "120Gi", storageClass: "ssd-retain" };
    await lab.kube.apply(teamNamespace("telemetry", "platform"));
    for (const ordinal of [0, 1, 2]) {
      const name = `data-timeseries-${ordinal}`;
      const origin = { namespace: "telemetry", claim: name, cluster: lab.name };
      const { id, name: volumeName } = gce.addCsiDisk(origin, { gib: 120, type: "pd-ssd", zone: LOST_ZONE });
      const affinity = { "topology.kubernetes.io/zone": LOST_ZONE };
      await lab.kube.apply(
        pv(volumeName, { ...disk, driver: GCE_DRIVER, handle: id, affinity, claim: `telemetry/${name}` }),
        claim(`telemetry/${name}`, { ...disk, volumeName }),
      );
    }
    await lab.kube.apply(
      statefulSet("telemetry/timeseries", { replicas: 3, templates: { data: disk }, nodeSelector: GENERAL }),
    );
    await untilWarned(lab, "telemetry", "PersistentVolume's node affinity", 3);
  },
};

export const quotaRefusal: Incident = {
  id: "quota-refusal",
  title: "A replica that was never created",
  story:
    "A StatefulSet was scaled to three, and the namespace's storage quota has room for two. There is no pod and no PVC to look at, so the finding is on the set.",
  link: findingsLink({ q: "sandbox" }),
  async stage({ lab }) {
    const hard = { "requests.storage": "250Gi" };
    await lab.kube.apply(
      teamNamespace("sandbox", "data"),
      manifest("v1", "ResourceQuota", "sandbox/storage", { spec: { hard } }),
    );
    await lab.kube.until("ResourceQuota", "sandbox/storage", ({ status }) => status?.used);
    const options = { templates: { data: { size: "100Gi" } }, nodeSelector: GENERAL };
    await lab.kube.apply(
      statefulSet("sandbox/trino", { replicas: 3, ...options, spec: { podManagementPolicy: "OrderedReady" } }),
    );
    await untilServing(lab, "sandbox", 2);
    await untilWarned(lab, "sandbox", "exceeded quota");
    for (const { metadata, reason } of await lab.kube.list("Event", { namespace: "sandbox" }))
      if (reason === "FailedCreate")
        await lab.backdate("Event", `sandbox/${metadata.name}`, { created: "40m", changed: "2m" });
  },
};

export const endlessWaits: Incident = {
  id: "endless-waits",
  title: "Two waits that never end",
  story:
    "One pod sets nodeName, so the scheduler never binds its PVC. Another needs a ReadWriteOncePod PVC that its own Deployment's other replica has.",
  link: findingsLink({ q: "imports" }),
  async stage({ lab }) {
    await lab.kube.apply(
      teamNamespace("imports", "data"),
      storageClass("standard-rwo", { driver: GCE_DRIVER, parameters: { type: "pd-balanced" }, waitForConsumer: true }),
      claim("imports/backfill-workdir", { size: "50Gi", storageClass: "standard-rwo" }),
      pod("imports/backfill", { claims: ["backfill-workdir"], spec: { nodeName: "worker-03" } }),
      claim("imports/loader-state", { size: "10Gi", accessMode: "ReadWriteOncePod" }),
      deployment("imports/loader", { replicas: 2, claims: ["loader-state"], nodeSelector: GENERAL }),
    );
    await untilServing(lab, "imports", 1);
    await untilWarned(lab, "imports", "ReadWriteOncePod");
  },
};
