import { bytesOf } from "@/lab/csi/backend";
import { claim, deployment } from "@/lab/manifests";
import {
  attributesClass,
  classQuota,
  failChange,
  requestClass,
  requestSize,
  startResizer,
  type Resizer,
} from "@/lab/resizer";
import { demoGce, GCE_DRIVER } from "../clouds";
import { CLUSTER_NAME, GENERAL, teamNamespace } from "../fleet";
import type { Incident, Stage } from "../incident";
import { planLink } from "../links";

const OLD_RESIZER_SPACE = "legacy-erp";
const CLAIM = "PersistentVolumeClaim";

const CLASSES = {
  bronze: { iops: "3000", throughput: "140Mi" },
  silver: { iops: "6000", throughput: "290Mi" },
  gold: { iops: "16000", throughput: "600Mi" },
  platinum: { iops: "120000", throughput: "2400Mi" },
  "gold-2025": { iops: "15000" },
};

function claimLink(key: string): string {
  const [namespace = "", name = ""] = key.split("/");
  return `/classes/claim?${new URLSearchParams({ source: CLUSTER_NAME, namespace, name })}`;
}

/** The classes, and a resizer of each generation: one namespace has the old one, so that both can be seen. */
export async function resizers(stage: Stage): Promise<Record<"v1" | "v2", Resizer>> {
  const { lab } = stage;
  const { disks } = await stage.once(demoGce);
  await lab.kube.apply(Object.entries(CLASSES).map(([name, values]) => attributesClass(name, values, GCE_DRIVER)));
  const start = (generation: "v1" | "v2"): Promise<Resizer> =>
    startResizer(lab.kube, {
      generation,
      driverName: GCE_DRIVER,
      retryMs: 45_000,
      growDisk(handle, bytes) {
        const disk = disks.get(handle);
        if (disk) disk.gib = Math.ceil(bytes / bytesOf("1Gi"));
      },
      handles: ({ metadata }) => (metadata.namespace === OLD_RESIZER_SPACE) === (generation === "v1"),
    });
  return { v1: await start("v1"), v2: await start("v2") };
}

/** Claims on one class, each mounted by a Deployment of its name. */
async function serve(
  stage: Stage,
  space: string,
  names: string[],
  size: string,
  className?: string,
): Promise<Record<"v1" | "v2", Resizer>> {
  const { lab } = stage;
  const started = await stage.once(resizers);
  await lab.kube.apply(teamNamespace(space, "commerce"));
  for (const name of names) {
    const spec = { volumeAttributesClassName: className };
    await lab.kube.apply(
      claim(`${space}/${name}`, { size, storageClass: "ssd", spec }),
      deployment(`${space}/${name}`, { replicas: 1, claims: [name], nodeSelector: GENERAL }),
    );
  }
  await Promise.all(names.map((name) => lab.untilBound(`${space}/${name}`)));
  return started;
}

export const failedClassChange: Incident = {
  id: "failed-class-change",
  featured: true,
  title: "A VolumeAttributesClass change that failed half-way",
  story:
    "A database was moved to a VolumeAttributesClass that its disk cannot have, and is charged to two quotas. Roll it back, and see proof that the rollback finished.",
  link: claimLink("invoicing/invoices-db"),
  async stage(stage) {
    const { kube } = stage.lab;
    const { v2 } = await serve(stage, "invoicing", ["invoices-db"], "200Gi", "silver");
    await serve(stage, "invoicing", ["receipts"], "100Gi");
    await kube.apply(
      classQuota("invoicing/silver", "silver", { "requests.storage": "1Ti" }),
      classQuota("invoicing/platinum", "platinum", { "requests.storage": "220Gi" }),
    );
    await kube.until("ResourceQuota", "invoicing/platinum", ({ status }) => status?.used);
    const message = "Provisioned IOPS cannot exceed 500 for each GiB: at most 100000 for this disk";
    v2.driver.answer("platinum", "InvalidArgument", { message, claim: "invoicing/invoices-db" });
    await Promise.all([
      failChange(kube, "invoicing/invoices-db", "platinum"),
      failChange(kube, "invoicing/receipts", "sliver"),
    ]);
  },
};

const PINNED = "invoicing/tax-db";

export const pinnedClassChange: Incident = {
  id: "pinned-class-change",
  title: "A VolumeAttributesClass change that cannot finish",
  story:
    "The cloud's IOPS quota is used up, and the resizer will not leave gold until it gets an answer. Roll back, raise the quota, and see gold applied before silver is restored.",
  link: claimLink(PINNED),
  async stage(stage) {
    const { v2 } = await serve(stage, "invoicing", ["tax-db"], "200Gi", "silver");
    const message = "Quota 'HDB_TOTAL_IOPS' exceeded in us-central1-a";
    v2.driver.answer("gold", "ResourceExhausted", { message, claim: PINNED });
    await failChange(stage.lab.kube, PINNED, "gold");
  },
  fix: {
    title: "raise the cloud's quota",
    claim: PINNED,
    async apply(stage) {
      const { v2 } = await stage.once(resizers);
      v2.driver.answer("gold", "OK", { claim: PINNED });
      v2.retryNow();
    },
  },
};

export const stuckClass: Incident = {
  id: "stuck-class",
  title: "A VolumeAttributesClass stuck Terminating",
  story:
    "No PVC requests gold-2025, yet it stays Terminating. An old resizer left it as the stale target of a change that was cancelled.",
  link: `/classes/class?${new URLSearchParams({ source: CLUSTER_NAME, name: "gold-2025" })}`,
  async stage(stage) {
    const { kube } = stage.lab;
    const key = `${OLD_RESIZER_SPACE}/erp-db`;
    const { v1 } = await serve(stage, OLD_RESIZER_SPACE, ["erp-db"], "20Gi", "bronze");
    v1.driver.answer("gold-2025", "InvalidArgument", {
      message: "Provisioned IOPS cannot exceed 500 for each GiB: at most 10000 for this disk",
    });
    await failChange(kube, key, "gold-2025");
    await requestClass(kube, key, "bronze");
    await kube.remove("VolumeAttributesClass", "gold-2025");
  },
};

export const batchClassChange: Incident = {
  id: "batch-class-change",
  title: "Many PVCs to move to a faster VolumeAttributesClass",
  story:
    "Move six shards from bronze to gold: a canary, then batches. One disk will refuse. See the run stop there, and roll the batch back.",
  link: `${planLink("change-classes", "VolumeAttributesClass", "gold")}&${new URLSearchParams({ options: JSON.stringify({ from: "bronze", namespace: "sessions", batchSize: 2 }) })}`,
  async stage(stage) {
    const { v2 } = await serve(
      stage,
      "sessions",
      [0, 1, 2, 3, 4, 5].map((n) => `shard-${n}`),
      "40Gi",
      "bronze",
    );
    await stage.lab.kube.apply(classQuota("sessions/gold", "gold", { persistentvolumeclaims: "8" }));
    v2.driver.answer("gold", "Unknown", {
      message: "The disk's performance was changed less than 4 hours ago",
      claim: "sessions/shard-4",
    });
  },
};

export const failedExpansion: Incident = {
  id: "failed-expansion",
  title: "An expansion with a typo in its size",
  story: "Someone asked for 600Ti instead of 600Gi. The driver refuses for good. Lower the request.",
  link: claimLink("storefront/uploads"),
  async stage(stage) {
    const { kube } = stage.lab;
    const { v2 } = await serve(stage, "storefront", ["uploads"], "400Gi", "silver");
    v2.driver.answer("600Ti", "OutOfRange", { message: "Disk size cannot be larger than 65536 GiB" });
    await requestSize(kube, "storefront/uploads", "600Ti");
    await kube.until(
      CLAIM,
      "storefront/uploads",
      ({ status }) => status?.allocatedResourceStatuses?.storage === "ControllerResizeInfeasible",
    );
  },
};
