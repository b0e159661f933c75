import { describe, expect, test } from "vitest";
import { claim, cronJob, namespace, node, pod, storageClass, volumeSnapshot } from "@/lab/manifests";
import { HOUR } from "@/server/model/words";
import { ago, bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";

const [data, dataPv] = bound("shop/data");
const n1 = withFields(node("n1"), { status: { conditions: [{ type: "Ready", status: "True" }] } });
const user = (phase = "Running") =>
  withFields(pod("shop/web", { claims: ["data"] }), { spec: { nodeName: "n1" }, status: { phase } });
const deleted = (object: any, minutes = 60, finalizers = object.metadata.finalizers) =>
  withFields(object, { metadata: { deletionTimestamp: ago(minutes), finalizers } });

describe("idle time", () => {
  test("runs from the release, and the verdict comes by itself when the grace period ends", () => {
    const world = worldOf([withFields(released("shop/old"), { status: { lastPhaseTransitionTime: ago(23 * 60) } })]);
    expect(world.verdicts()).toEqual([]);
    expect(world.volume("pv-old").verdict).toBe("held");
    world.now = NOW + HOUR;
    expect(world.findings()).toMatchObject([{ verdict: "orphan", idle: { known: true, basis: "its release" } }]);
  });

  test("runs from the Unused condition", () => {
    const unusedFor = (minutes: number) =>
      withFields(data, {
        status: { conditions: [{ type: "Unused", status: "True", lastTransitionTime: ago(minutes) }] },
      });
    expect(worldOf([unusedFor(60), dataPv]).verdicts()).toEqual([]);
    expect(worldOf([unusedFor(48 * 60), dataPv]).findings()[0].summary).toContain("idle for 2 days");
  });

  test.each([
    ["user", user()],
    ["holder", cronJob("shop/compact", { claims: ["data"] })],
  ])("starts again when we see the last %s go", (_what, last) => {
    const world = worldOf([data, dataPv, n1, last]);
    expect(world.verdicts()).toEqual([]);
    world.remove(last);
    expect(world.verdicts()).toEqual([]);
    world.now = NOW + 23 * HOUR;
    expect(world.verdicts()).toEqual([]);
    world.now = NOW + 25 * HOUR;
    expect(world.findings()).toMatchObject([{ verdict: "orphan", idle: { known: true, since: NOW } }]);
  });

  test("remembers the last user after the claim is gone", () => {
    const world = worldOf([data, dataPv, n1, user()], { settings: { graceMs: 0 } });
    world.findings();
    for (const object of [user(), data]) world.remove(object);
    world.put(released("shop/data"));
    expect(world.findings()[0].evidence.map(({ text }) => text)).toContain("Last used by pod shop/web.");
  });
});

describe("a Terminating claim", () => {
  test("is stuck only after some minutes, and names the pod", () => {
    expect(worldOf([deleted(data, 1), dataPv, n1, user("Succeeded")]).verdicts()).toEqual([]);
    expect(worldOf([deleted(data), dataPv, n1, user("Succeeded")]).findings()).toMatchObject([
      {
        verdict: "stuck",
        summary: expect.stringContaining("Pod shop/web has finished"),
        related: [{ name: "pv-data" }, { name: "web" }],
      },
    ]);
  });

  test("does not blame an unscheduled pod", () => {
    const [finding] = worldOf([deleted(data), dataPv, withFields(user("Pending"), { spec: { nodeName: undefined } })])
      .findings()
      .filter(({ rule }) => rule === "terminating-claim");
    expect(finding.summary).toContain("has nothing left to wait for");
  });

  test("does not call its finalizer spent while pods are unread", () => {
    const [finding] = worldOf([deleted(data), dataPv], { unread: ["Pod"] }).findings();
    expect(finding).toMatchObject({ verdict: "stuck", evidence: [{ missing: true }, {}] });
  });

  test("names a failed snapshot", () => {
    const snapshot = withFields(volumeSnapshot("shop/s", "data"), { status: { error: { message: "quota" } } });
    const world = worldOf([
      deleted(data, 60, ["snapshot.storage.kubernetes.io/pvc-as-source-protection"]),
      dataPv,
      snapshot,
    ]);
    expect(world.volume("data").findings[0].summary).toContain(
      "failed snapshot blocks the delete until it is removed: quota",
    );
  });

  test("is part of its namespace's finding when that is Terminating too", () => {
    const world = worldOf([deleted(namespace("shop")), deleted(data), dataPv, n1, user("Failed")]);
    expect(world.verdicts()).toEqual(["stuck terminating-namespace shop"]);
    expect(world.findings()[0].related.map(({ name }) => name)).toEqual(["data", "pv-data", "web"]);
    expect(world.volume("data").verdict).toBe("stuck");
  });
});

test("a Terminating PV is at risk while in use, and stuck once its claim is gone", () => {
  expect(worldOf([data, deleted(dataPv), n1, user()]).verdicts()).toEqual(["at-risk deleted-pv-in-use data"]);
  expect(worldOf([deleted(released("shop/old"), 60, ["example.test/hold"])]).verdicts()).toEqual([
    "stuck terminating-pv pv-old",
  ]);
});

test("a Released PV that should have been deleted is stuck, not an orphan", () => {
  expect(worldOf([released("shop/old", { policy: "Delete" })]).verdicts()).toEqual(["stuck stalled-reclaim pv-old"]);
});

test("a Lost claim is stuck, and not also an orphan", () => {
  expect(worldOf([withFields(data, { status: { phase: "Lost" } })]).verdicts()).toEqual(["stuck lost-claim data"]);
});

describe("a Pending claim", () => {
  const pending = (options: object) =>
    withFields(claim("shop/new", options), { metadata: { creationTimestamp: ago(60) }, status: { phase: "Pending" } });

  test("that names a Released PV makes it stuck", () => {
    const world = worldOf([pending({ volumeName: "pv-old" }), released("shop/old")]);
    expect(world.verdicts()).toEqual(["stuck pending-claim new"]);
    expect(world.volume("pv-old").verdict).toBe("stuck");
  });

  test("is stuck when its class is missing or its provisioner silent, but not while it waits for a consumer", () => {
    expect(worldOf([pending({ storageClass: "fast" })]).findings()[0].summary).toContain(
      "StorageClass fast does not exist",
    );
    expect(worldOf([pending({ storageClass: "fast" }), storageClass("fast")]).findings()[0].summary).toContain(
      "has not made a volume",
    );
    expect(
      worldOf([pending({ storageClass: "fast" }), storageClass("fast", { waitForConsumer: true })]).verdicts(),
    ).toEqual([]);
  });

  test("is not blamed on a class that could not be read", () => {
    expect(worldOf([pending({ storageClass: "fast" })], { unread: ["StorageClass"] }).verdicts()).toEqual([]);
  });
});

test("a kept claim that its owner would take with it is at risk", () => {
  const owner = cronJob("shop/compact");
  const metadata = {
    annotations: { "unberth.io/keep": "legal hold" },
    ownerReferences: [{ apiVersion: "batch/v1", kind: "CronJob", name: "compact", uid: uidOf(owner) }],
  };
  expect(worldOf([withFields(data, { metadata }), dataPv, owner]).verdicts()).toEqual([
    "at-risk kept-but-collectable data",
  ]);

  // The garbage collector waits for the last of them.
  const other = cronJob("shop/report");
  metadata.ownerReferences.push({ apiVersion: "batch/v1", kind: "CronJob", name: "report", uid: uidOf(other) });
  const [{ consequence, summary }] = worldOf([withFields(data, { metadata }), dataPv, owner, other]).findings();
  expect(consequence).toMatch(/lost if all 2 objects in its ownerReferences are deleted/);
  expect(summary).toMatch(/lost if CronJob compact and CronJob report are deleted/);
});
