import { describe, expect, test } from "vitest";
import { namespace, statefulSet } from "@/lab/manifests";
import { repairsFor } from "@/server/views/maintenance";
import { bound, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, datasetOf, deleted, liveNode, ownerOf, podOn, typedOf } from "@/testing/world-parts";

const n1 = liveNode("n1");
const inForeground = (object: any, minutes = 60) =>
  deleted(object, minutes, [...(object.metadata.finalizers ?? []), "foregroundDeletion"]);
const ownedBy = (owner: any, object: any) => withFields(object, { metadata: { ownerReferences: ownerOf(owner) } });
const playbooksOf = ({ remedies }: any) => remedies.map(({ playbook }) => playbook);

describe("a Dataset that is deleted in the foreground", () => {
  const [dataset, runtime, claim, pv] = datasetOf("a/x");
  const reader = podOn("a/reader", "n1", ["x"]);

  test.each([
    ["has let go of it", deleted(dataset)],
    ["still holds it", inForeground(dataset)],
  ])("is one finding with no rescue, when the garbage collector %s", (_when, going) => {
    const world = worldOf([n1, going, deleted(runtime), deleted(claim), pv, reader]);
    expect(world.verdicts()).toEqual(["stuck stuck-dataset x"]);
    expect(playbooksOf(world.findings()[0])).toEqual(["unblock-delete"]);
    expect(playbooksOf(repairsFor(world.volume("x").volume, world.inventory()))).not.toContain("rescue-volume");
    expect(actsOf(world.plan("unblock-delete", dataset))).toEqual(["evict Pod reader"]);
    expect(blockersOf(world.plan("rescue-volume", claim, { replace: true }))).toContain("would be deleted again");
  });

  test("is one finding when the wait has moved on to its PV", () => {
    const held = deleted(withFields(pv, { status: { phase: "Released" } }), 60, ["example.test/hold"]);
    const world = worldOf([deleted(runtime), held]);
    expect(world.verdicts()).toEqual(["stuck stuck-runtime x"]);
    expect(
      world
        .findings()[0]
        .evidence.map(({ text }) => text)
        .join(),
    ).toContain("example.test/hold");
  });

  test("leaves its claim's finding in place while its own cannot be made, and still offers no rescue", () => {
    const recent = worldOf([n1, deleted(dataset, 1), deleted(runtime, 1), deleted(claim), pv, reader]);
    expect(recent.verdicts()).toEqual(["stuck terminating-claim x"]);
    expect(playbooksOf(recent.findings()[0])).toEqual(["unblock-delete"]);
    const unread = worldOf([n1, deleted(dataset), deleted(runtime), deleted(claim), pv], { unread: ["Pod"] });
    expect(unread.verdicts()).toEqual(["stuck terminating-claim x"]);
  });

  test("offers no rescue of its PV either", () => {
    const going = worldOf([n1, deleted(dataset, 1), deleted(runtime, 1), claim, deleted(pv), reader]);
    expect(going.findings().flatMap(playbooksOf)).toEqual([]);
  });

  test("a claim that is deleted from under a live Dataset can still be rescued", () => {
    const [finding] = worldOf([n1, dataset, runtime, deleted(claim), pv, reader]).findings();
    expect(playbooksOf(finding)).toEqual(["rescue-volume", "unblock-delete"]);
    expect(finding.nextStep).toMatch(/still in use/);
  });
});

describe("any other owner that is deleted in the foreground", () => {
  const set = statefulSet("db/store", { replicas: 2 });
  const [[first, firstPv], [second, secondPv]] = ["db/data-0", "db/data-1"].map((key) => bound(key));
  const claims = [first, second].map((claim) => deleted(ownedBy(set, claim)));
  const rest = [n1, firstPv, secondPv, podOn("db/debug", "n1", ["data-0", "data-1"])];

  test("is one finding, which names each claim's blocker and can rescue each", () => {
    const world = worldOf([inForeground(set), claims, rest]);
    expect(world.verdicts()).toEqual(["stuck stuck-cascade store"]);
    const [finding] = world.findings();
    expect(finding.summary).toContain("waits for PVC db/data-0 and PVC db/data-1");
    expect(finding.remedies.map(({ playbook, target }) => `${playbook} ${target.name}`)).toEqual([
      "rescue-volume data-0",
      "rescue-volume data-1",
      "unblock-delete store",
    ]);
    expect(["data-0", "data-1"].map((name) => world.volume(name).verdict)).toEqual(["stuck", "stuck"]);
  });

  test("stays short, and still covers every claim, when there are many", () => {
    const many = Array.from({ length: 50 }, (_, i) => bound(`db/many-${i}`)).map(([claim, pv], i) => [
      deleted(ownedBy(set, claim)),
      pv,
      podOn(`db/p-${i}`, "n1", [claim.metadata.name]),
    ]);
    const findings = worldOf([n1, inForeground(set), ...many]).findings();
    expect(findings.map((each) => [each.volumeIds.length, each.evidence.length, each.remedies.length])).toEqual([
      [50, 40, 4],
    ]);
  });

  test("keeps its finding as its claims go one by one", () => {
    const world = worldOf([inForeground(set), claims, rest]);
    world.findings();
    for (const object of [first, firstPv]) world.remove(object);
    expect(world.findings()).toMatchObject([{ rule: "stuck-cascade", volumeIds: [expect.stringContaining("data-1")] }]);
  });

  test("has one plan, which protects every claim before it stops the pod", () => {
    const plan = worldOf([inForeground(set), claims, rest]).plan("unblock-delete", set, { keepDisk: true });
    expect([plan.blockers, actsOf(plan)]).toEqual([
      [],
      ["patch PersistentVolume pv-data-0 Retain", "patch PersistentVolume pv-data-1 Retain", "evict Pod debug"],
    ]);
    expect(plan.steps.at(-1)!.title).toBe("Wait until StatefulSet db/store is deleted");
  });

  test("takes its own typed name to destroy them", () => {
    expect(typedOf(worldOf([inForeground(set), claims, rest]).plan("unblock-delete", set))).toEqual(["store", "debug"]);
  });

  test("is followed through the owners between it and the claim", () => {
    const pod = inForeground(podOn("db/store-0", "n1", ["data-0"], { owner: set }));
    const world = worldOf([n1, inForeground(set), pod, deleted(ownedBy(pod, first)), firstPv]);
    expect(world.verdicts()).toEqual(["stuck stuck-cascade store"]);
  });

  test("may be a claim itself", () => {
    const objects = [rest, inForeground(first), deleted(ownedBy(first, second))];
    expect(worldOf(objects).verdicts()).toEqual(["stuck stuck-cascade data-0"]);
    const plan = worldOf(objects).plan("unblock-delete", first);
    expect([plan.blockers, actsOf(plan)]).toEqual([[], ["evict Pod debug"]]);
  });

  test("is covered by its namespace, when that is going too", () => {
    expect(worldOf([deleted(namespace("db")), inForeground(set), claims, rest]).verdicts()).toEqual([
      "stuck terminating-namespace db",
    ]);
  });

  test("an owner that is not in a foreground delete leaves each claim its own finding", () => {
    const world = worldOf([set, claims, rest]);
    expect(world.verdicts()).toEqual(["stuck terminating-claim data-0", "stuck terminating-claim data-1"]);
    expect(() => world.plan("unblock-delete", set)).toThrow("does not take a StatefulSet");
  });
});

describe.each(["foregroundDeletion", "orphan"])("the garbage collector's finalizer %s", (finalizer) => {
  const [claim, pv] = bound("a/data", { policy: "Retain" });

  test("is no blocker beside a pod", () => {
    const going = deleted(claim, 60, [...claim.metadata.finalizers, finalizer]);
    const plan = worldOf([n1, going, pv, podOn("a/p", "n1", ["data"])]).plan("unblock-delete", claim);
    expect([plan.blockers, actsOf(plan)]).toEqual([[], ["evict Pod p"]]);
  });

  test("is named for what it is when it is all that is left, and is a last resort", () => {
    const world = worldOf([deleted(claim, 60, [finalizer]), pv]);
    expect(world.findings()).toMatchObject([{ summary: expect.stringContaining("garbage collector") }]);
    expect(blockersOf(world.plan("unblock-delete", claim))).toContain("garbage collector");
    expect(typedOf(world.plan("unblock-delete", claim, { removeFinalizers: [finalizer] }))).toEqual([finalizer]);
  });
});
