import { expect, test } from "vitest";
import { claim, pod, pv, storageClass } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";

const pending = (options: object) => withFields(claim("shop/new", options), { status: { phase: "Pending" } });
const asked = { "volume.kubernetes.io/storage-provisioner": "disk.test" };
const unbound = {
  type: "PodScheduled",
  status: "False",
  message: "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
};
const waiting = withFields(pod("shop/app", { claims: ["new"] }), {
  status: { phase: "Pending", conditions: [unbound] },
});

test.each([
  ["Create PV gone", [pending({ volumeName: "gone" })], []],
  ["Rebind the PV", [pending({ volumeName: "pv-old" }), released("shop/old")], []],
  ["A PV takes one PVC", [pending({ volumeName: "pv-old" }), bound("shop/old")], []],
  ["Compare the two", [pending({ volumeName: "odd" }), pv("odd")], []],
  ["Create a PV with no StorageClass", [pending({})], []],
  ["Create StorageClass fast", [pending({ storageClass: "fast" })], []],
  [
    "Check that provisioner disk.test",
    [pending({ storageClass: "fast" }), storageClass("fast", { driver: "disk.test" })],
    [],
  ],
  [
    "Create a PV of StorageClass hand",
    [pending({ storageClass: "hand" }), storageClass("hand", { driver: "kubernetes.io/no-provisioner" })],
    [],
  ],
  ["Ask someone who may read PVs", [pending({ volumeName: "unseen" })], ["PersistentVolume"]],
  ["Check that provisioner disk.test", [pending({ storageClass: "fast", annotations: asked })], ["StorageClass"]],
  ["Create a PV of StorageClass fast", [pending({ storageClass: "fast" }), waiting], ["StorageClass"]],
])("a Pending claim's next step: %s (%#)", (step, objects, unread) => {
  expect(worldOf(objects, { unread }).findings()[0]).toMatchObject({
    rule: "pending-claim",
    nextStep: expect.stringContaining(step),
  });
});
