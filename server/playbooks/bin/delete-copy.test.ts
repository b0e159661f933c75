import { describe, expect, test } from "vitest";
import { claim, manifest } from "@/lab/manifests";
import { COPY_EXPIRES_ANNOTATION, KEEP_ANNOTATION, KEEP_TAG } from "@/server/model/marks";
import { cloudWorld, DRIVERS, uuid } from "@/testing/cloud-world";
import { LONG_AGO, NOW, withFields } from "@/testing/world";

const SNAPSHOTS = "snapshot.storage.k8s.io";
const snapshot = (annotations = {}) =>
  withFields(manifest(`${SNAPSHOTS}/v1`, "VolumeSnapshot", "a/copy", {}), {
    metadata: { annotations: { [COPY_EXPIRES_ANNOTATION]: LONG_AGO, ...annotations } },
    spec: { source: { persistentVolumeClaimName: "data" } },
    status: { readyToUse: true },
  });
const ours = { key: "plan", expiresAt: NOW - 1000 };
const cloneTags = { [KEEP_TAG]: "safety-copy" };

const copies = {
  VolumeSnapshot: (world) => world.put(snapshot()),
  backup: (world) => world.copy("copy", { ...ours, form: "backup" }),
  clone: (world) => [world.copy("copy", { ...ours, form: "clone" }), world.disk("copy", { tags: cloneTags })],
};

describe.each([
  ["VolumeSnapshot", "a keep mark", (world) => world.put(snapshot({ [KEEP_ANNOTATION]: "audit" }))],
  [
    "VolumeSnapshot",
    "a PVC that waits to be restored from it",
    (world) =>
      world.put(
        withFields(claim("a/restored"), {
          spec: { dataSource: { apiGroup: SNAPSHOTS, kind: "VolumeSnapshot", name: "copy" } },
          status: { phase: "Pending" },
        }),
      ),
  ],
  [
    "backup",
    "a snapshot content that imports it",
    (world) =>
      world.put(
        manifest(`${SNAPSHOTS}/v1`, "VolumeSnapshotContent", "imported", {
          spec: { driver: DRIVERS.openstack, source: { snapshotHandle: "copy" } },
        }),
      ),
  ],
  ["clone", "a PV that stands on it", (world) => world.claim("a/restored", "copy", null)],
  [
    "clone",
    "a machine that has it attached",
    (world) => [world.machine(uuid(1)), world.disk("copy", { tags: cloneTags, on: uuid(1) })],
  ],
])("an expired %s", (form, holder, takeUp) => {
  test(`is no orphan with ${holder}, and its delete is refused or stopped`, () => {
    const world = cloudWorld("openstack");
    copies[form](world);
    const expired = () => world.findings().filter(({ rule }) => rule.startsWith("expired-safety"));
    expect(expired()).toMatchObject([{ verdict: "orphan" }]);
    const { subject } = expired()[0];
    const plan = world.plan("delete-copy", subject);
    expect([plan.blockers, world.judge(plan.steps[0].preconditions).state]).toEqual([[], "met"]);

    takeUp(world);
    expect(expired()).toEqual([]);
    expect(world.judge(plan.steps[0].preconditions).state).toBe("failed");
    expect(world.plan("delete-copy", subject).blockers).toMatchObject([{ message: expect.stringContaining("holds") }]);
  });
});
