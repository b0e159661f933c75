import { expect, test } from "vitest";
import {
  claim,
  crd,
  eventually,
  isTerminating,
  manifest,
  namespace,
  ownedBy,
  pod,
  statefulSet,
  volumeSnapshot,
} from "@/lab";
import { fluid, fluidDataset, localVolume, ZFS, zfsLocalPv } from "@/lab/operators";
import { labForFile } from "@/e2e/support/lab";
import { runToEnd, unblockedPlan, writesAbout } from "@/testing/plans";
import { productForFile } from "@/testing/product";
import { nodePool } from "@/e2e/support/replicas";

const zfs = zfsLocalPv();
const archives = { crds: [crd("example.test/v1", "Archive")], start: async () => {} };
const lab = labForFile({ snapshots: true, addons: [zfs, fluid({ forceAfterMs: 500 }), archives] });
const product = productForFile(lab, {
  config: { holders: [{ apiVersion: "example.test/v1", kind: "Archive", path: "spec.targets[].claim" }] },
});

async function datasetInUse(space: string, guards: boolean) {
  await lab.kube.apply(
    namespace(space),
    namespace(`${space}-other`),
    fluidDataset(`${space}/images`, { guards }),
    fluidDataset(`${space}/neighbour`, { guards }),
    fluidDataset(`${space}-other/view`, { guards, mountPoint: `dataset://${space}/images` }),
    pod(`${space}/train`, { claims: ["images"] }),
    pod(`${space}-other/read`, { claims: ["view"] }),
  );
  await Promise.all([
    lab.untilReady(`${space}/train`),
    lab.untilReady(`${space}-other/read`),
    lab.untilBound(`${space}/neighbour`),
  ]);
}

async function expectOnlyNeighbour(space: string) {
  for (const kind of ["Dataset", "AlluxioRuntime", "PersistentVolumeClaim"])
    expect((await lab.kube.list(kind, { namespace: space })).map(({ metadata }) => metadata.name)).toEqual([
      "neighbour",
    ]);
  expect(await lab.kube.get("PersistentVolume", `${space}-images`)).toBeUndefined();
}

const stopsBoth = ({ confirmations }) => confirmations.some(({ expected }) => expected === "stop 2 pods");

test.concurrent.each([true, false])(
  "a Dataset goes after its consumers and references (Fluid's guards: %s)",
  async (guards) => {
    const space = `ordered-${guards}`;
    await datasetInUse(space, guards);
    await runToEnd(
      product,
      await unblockedPlan(product, "delete-dataset", product.ref("Dataset", `${space}/images`), {}, stopsBoth),
    );
    expect((await writesAbout(lab, [space])).map(({ line }) => line)).toEqual([
      `create pods/eviction ${space}-other/read`,
      `create pods/eviction ${space}/train`,
      `delete datasets ${space}-other/view`,
      `delete datasets ${space}/images`,
    ]);
    await expectOnlyNeighbour(space);
  },
);

test.concurrent("a Dataset that is stuck names its pod and its reference, and no finalizer is stripped", async () => {
  await datasetInUse("stuck", true);
  await lab.kube.remove("Dataset", "stuck/images");
  const { summary, remedies } = await product.untilFinding({ key: "stuck/images", rule: "stuck-dataset" });
  expect(summary).toBe(
    "Dataset stuck/images cannot finish deleting. It waits for pod stuck/train and Dataset stuck-other/view.",
  );
  await runToEnd(product, await unblockedPlan(product, remedies[0].playbook, remedies[0].target, {}, stopsBoth));
  expect((await writesAbout(lab, ["stuck"])).filter(({ verb }) => verb === "patch")).toEqual([]);
  await expectOnlyNeighbour("stuck");
});

test.concurrent("a Dataset deleted in the foreground is one finding, with no rescue and no size", async () => {
  await lab.kube.apply(
    namespace("front"),
    ["images", "neighbour"].flatMap((name) => fluidDataset(`front/${name}`)),
    pod("front/train", { claims: ["images"] }),
  );
  await Promise.all([lab.untilReady("front/train"), lab.untilBound("front/neighbour")]);
  await lab.kube.remove("Dataset", "front/images", { propagationPolicy: "Foreground" });
  await lab.kube.until("PersistentVolumeClaim", "front/images", isTerminating);
  const findings = await eventually("the PVC's delete to be seen", async () => {
    const { blockers } = await product.plan("unblock-delete", product.ref("PersistentVolumeClaim", "front/images"));
    const found = (await product.findings()).filter(({ subject }) => subject.namespace === "front");
    return blockers.length === 0 && found.some(({ rule }) => rule === "stuck-dataset") && found;
  });
  expect(findings).toMatchObject([{ rule: "stuck-dataset", remedies: [{ playbook: "unblock-delete" }] }]);
  expect(await product.all("/volumes", { q: "front/" })).toMatchObject([{ bytes: null }, { bytes: null }]);
  await product.remedy(findings[0], { waitSeconds: 60 });
  await expectOnlyNeighbour("front");
});

test.concurrent("any owner deleted in the foreground is one finding, and its plan sees it go", async () => {
  await lab.kube.apply(namespace("owned"));
  const owner = await lab.kube.create(statefulSet("owned/store", { replicas: 0 }));
  const ownerReferences = ownedBy(owner).map((reference) => ({ ...reference, blockOwnerDeletion: true }));
  await lab.kube.apply(
    ["one", "two"].map((name) => claim(`owned/${name}`, { ownerReferences })),
    pod("owned/debug", { claims: ["one", "two"] }),
  );
  await lab.untilReady("owned/debug");
  await lab.kube.remove("StatefulSet", "owned/store", { propagationPolicy: "Foreground" });
  const findings = await eventually("both PVCs to be seen", async () => {
    const found = (await product.findings()).filter(({ subject }) => subject.namespace === "owned");
    return found.some(({ summary }) => summary.includes("owned/one and PVC owned/two")) && found;
  });
  expect(findings).toMatchObject([{ rule: "stuck-cascade", subject: { kind: "StatefulSet" } }]);
  await product.remedy({ ...findings[0], remedies: findings[0].remedies.slice(-1) }, { safetyCopy: false });
  expect(await lab.kube.get("StatefulSet", "owned/store")).toBeUndefined();
});

test.concurrent("without Fluid's in-use check the wait moves to the runtime, and is one finding", async () => {
  await lab.kube.apply(
    namespace("late"),
    ["images", "neighbour"].flatMap((name) => fluidDataset(`late/${name}`, { guards: false })),
  );
  await lab.kube.apply(pod("late/train", { claims: ["images"] }));
  await Promise.all([lab.untilReady("late/train"), lab.untilBound("late/neighbour")]);
  await lab.kube.remove("Dataset", "late/images");
  await lab.kube.until("PersistentVolumeClaim", "late/images", isTerminating);
  const finding = await product.untilFinding({
    key: "late/images",
    kind: "PersistentVolumeClaim",
    rule: "stuck-runtime",
  });
  expect((await product.findings()).filter(({ subject }) => subject.namespace === "late")).toHaveLength(1);
  await product.remedy(finding);
  await expectOnlyNeighbour("late");
});

test.concurrent("a delete that hangs fails with the Dataset's name, the blocker and the time waited", async () => {
  const [dataset, runtime] = fluidDataset("hangs/images");
  await lab.kube.apply(namespace("hangs"), runtime);
  await lab.kube.create({ ...dataset, metadata: { ...dataset.metadata, finalizers: ["example.test/hold"] } });
  await lab.untilBound("hangs/images");
  const plan = await unblockedPlan(product, "delete-dataset", product.ref("Dataset", "hangs/images"), {
    waitSeconds: 1,
  });
  expect(await product.untilRun(await product.apply(plan))).toMatchObject({
    status: "failed",
    message: expect.stringMatching(/\d+ seconds? .*Dataset hangs\/images.*example.test\/hold/),
  });
});

test.concurrent("a consumer that arrives after planning stops the delete", async () => {
  await lab.kube.apply(namespace("arrives"), fluidDataset("arrives/images", { guards: false }));
  await lab.untilBound("arrives/images");
  const plan = await unblockedPlan(product, "delete-dataset", product.ref("Dataset", "arrives/images"));
  await lab.kube.apply(pod("arrives/train", { claims: ["images"] }));
  await expect(product.apply(plan)).rejects.toThrow("Pod arrives/train now mounts Dataset arrives/images");
});

test.concurrent("a ZFSVolume with no PV is destroyed, and one on a deleted node is dropped", async () => {
  const [live, doomed] = await nodePool(lab, "zfs", 2);
  await lab.kube.apply(localVolume(ZFS, "pvc-left", live), localVolume(ZFS, "pvc-lost", doomed));
  await eventually("both datasets", () => zfs.data.has("pvc-left") && zfs.data.has("pvc-lost"));
  await product.remedy(await product.untilFinding({ key: "openebs/pvc-left", verdict: "orphan" }));
  expect(zfs.data.has("pvc-left")).toBe(false);

  await lab.powerOff(doomed);
  await lab.kube.remove("Node", doomed);
  await lab.kube.remove("ZFSVolume", "openebs/pvc-lost");
  const { remedies } = await eventually("the remedy", async () => {
    const finding = await product.untilFinding({ key: "openebs/pvc-lost", verdict: "stuck" });
    return finding.remedies.length > 0 && finding;
  });
  await product.carryOut(remedies[0].playbook, remedies[0].target);
  expect(await lab.kube.get("ZFSVolume", "openebs/pvc-lost")).toBeUndefined();
});

test.concurrent("deleting a ZFS claim ends only when the dataset is gone", async () => {
  await lab.kube.apply(
    namespace("tank"),
    claim("tank/data", { storageClass: "zfs-local" }),
    pod("tank/once", { claims: ["data"], node: "node-1" }),
  );
  const { handle } = await lab.untilBound("tank/data");
  await lab.kube.remove("Pod", "tank/once");
  await lab.kube.patch("ZFSVolume", `openebs/${handle}`, { metadata: { finalizers: [ZFS.finalizer] } });
  const plan = await unblockedPlan(
    product,
    "delete-orphan",
    product.ref("PersistentVolumeClaim", "tank/data"),
    {},
    ({ steps }) => steps.length === 3,
  );
  expect(plan.steps.at(-1)!.title).toBe(`Wait until ZFSVolume openebs/${handle} is deleted`);
  await runToEnd(product, plan);
  expect(zfs.data.has(handle)).toBe(false);
});

test.concurrent("a snapshot content that outlived its snapshot is destroyed, not merely dropped", async () => {
  await lab.kube.apply(namespace("snap"), claim("snap/data"));
  await lab.untilBound("snap/data");
  await lab.kube.apply(volumeSnapshot("snap/nightly", "data"));
  const { status } = await lab.kube.until("VolumeSnapshot", "snap/nightly", (each) => each.status?.readyToUse);
  const name = status.boundVolumeSnapshotContentName;
  const content = await lab.kube.patch("VolumeSnapshotContent", name, { spec: { deletionPolicy: "Retain" } });
  await lab.kube.remove("VolumeSnapshot", "snap/nightly");
  const finding = await product.untilFinding({ key: name, verdict: "orphan" });
  expect(lab.disks.snapshots.has(content.status.snapshotHandle)).toBe(true);
  await product.remedy(finding);
  expect(lab.disks.snapshots.has(content.status.snapshotHandle)).toBe(false);
});

test.concurrent("a declared holder is seen by the last look before a delete", async () => {
  await lab.kube.apply(namespace("declared"), claim("declared/data"));
  await lab.untilBound("declared/data");
  const plan = await unblockedPlan(
    product,
    "delete-orphan",
    product.ref("PersistentVolumeClaim", "declared/data"),
    {},
    ({ steps }) => steps.length > 1,
  );
  await lab.kube.apply(
    manifest("example.test/v1", "Archive", "declared/yearly", { spec: { targets: [{ claim: "data" }] } }),
  );
  await expect(product.apply(plan)).rejects.toThrow("Archive declared/yearly");
  await product.untilNoFinding("declared/data");
});
