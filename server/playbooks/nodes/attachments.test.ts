import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { node, statefulSet } from "@/lab/manifests";
import { cloudWorld, DRIVERS, makeCopies } from "@/testing/cloud-world";
import { bound, released, withFields, worldOf } from "@/testing/world";
import {
  actsOf,
  attachmentOf,
  blockersOf,
  deleted,
  downNode,
  liveNode,
  ownerOf,
  podOn,
  typedOf,
} from "@/testing/world-parts";

const FINALIZER = "external-attacher/disk-csi-lab-test";
const attachment = attachmentOf("pv-data", "n1");
const release = (objects: any[], options = {}) =>
  worldOf([attachment, ...objects]).plan("release-attachment", attachment, options);

describe("release-attachment", () => {
  test.each([
    ["a pod uses it", [liveNode("n1"), bound("a/data"), podOn("a/p", "n1", ["data"])], "never broken"],
    [
      "a pod on the down node still wants it",
      [downNode("n1"), bound("a/data"), podOn("a/p", "n1", ["data"])],
      "would attach the volume again",
    ],
    ["a pod is still bound to the deleted node", [bound("a/data"), podOn("a/p", "n1", ["data"])], "still bound"],
    ["the driver is already failing", [liveNode("n1"), bound("a/data"), deleted(attachment)], "already trying"],
  ])("is refused when %s", (_what, objects, words) => expect(blockersOf(release(objects))).toContain(words));

  test("with its PV gone, a mount is still recognised from the attachment's name", () => {
    const name = `csi-${createHash("sha256").update("disk-7disk.csi.lab.testn1").digest("hex")}`;
    const nameless = attachmentOf("pv-data", "n1", { name });
    const plan = (handle: string) =>
      worldOf([
        nameless,
        liveNode("n1", { status: { volumesInUse: [`kubernetes.io/csi/disk.csi.lab.test^${handle}`] } }),
      ]).plan("release-attachment", nameless);
    expect(blockersOf(plan("disk-7"))).toContain("still has this volume mounted");
    expect(typedOf(plan("disk-8"))).toEqual([FINALIZER]);
  });

  test("an idle one on a live node takes one click, and on a gone node a person's word", () => {
    expect(typedOf(release([liveNode("n1"), bound("a/data")]))).toEqual([]);
    expect(typedOf(release([bound("a/data")]))).toEqual(["n1 is off"]);
  });

  test("a detach that lets a pending reclaim through destroys data, unless the disk is kept", () => {
    const pending = [liveNode("n1"), released("a/data", { policy: "Delete" })];
    expect([typedOf(release(pending)), release(pending).steps[0].destroysData]).toEqual([["pv-data"], true]);
    const kept = release(pending, { keepDisk: true });
    expect([typedOf(kept), actsOf(kept)]).toEqual([
      [],
      ["patch PersistentVolume pv-data Retain", "delete VolumeAttachment csi-n1"],
    ]);
  });

  describe("when the detach destroys the disk", () => {
    const pv = released("a/data", { policy: "Delete", driver: DRIVERS.aws, handle: "vol-1" });
    function staged(objects: object[] = []) {
      const world = cloudWorld("aws");
      world.node("n1", "i-1");
      world.disk("vol-1", { on: "i-1" });
      for (const object of [liveNode("n1", { providerID: "aws:///i-1" }), pv, attachment, ...objects])
        world.put(object);
      const plan = world.plan("release-attachment", attachment);
      makeCopies(world, plan);
      return { world, plan };
    }

    test("every act looks for a keep mark, and the run sees the PV and the disk go", () => {
      const { world, plan } = staged();
      expect(plan.steps.slice(-2).map(({ title }) => title)).toEqual([
        "Wait until PV pv-data is deleted",
        "Wait until disk vol-1 is deleted",
      ]);
      world.put(withFields(pv, { metadata: { annotations: { "unberth.io/keep": "audit" } } }));
      const notes = plan.steps.flatMap((step) => (step.destroysData ? world.judge(step.preconditions).note : []));
      expect(notes).toEqual([
        expect.stringContaining("marked to be kept"),
        expect.stringContaining("marked to be kept"),
      ]);
    });

    test("it stops if the PV was set to Retain, and goes on if the reclaim has got there first", () => {
      const { world, plan } = staged();
      const { preconditions } = plan.steps.findLast(({ destroysData }) => destroysData)!;
      world.put(withFields(pv, { spec: { persistentVolumeReclaimPolicy: "Retain" } }));
      expect(world.judge(preconditions).state).toBe("failed");
      for (const object of [attachment, pv]) world.remove(object);
      world.disk("vol-1");
      expect(world.judge(preconditions).state).toBe("met");
    });

    const [claim, boundPv] = bound("a/data", { driver: DRIVERS.aws, handle: "vol-1" });
    test.each([
      ["another attachment", [attachmentOf("pv-data", "n2")]],
      ["a finished pod", [deleted(claim), boundPv, podOn("a/p", "n2", ["data"], { phase: "Succeeded" })]],
    ])("it does not wait for a reclaim that %s still holds up", (_what, objects) => {
      const { steps, warnings, frees } = staged(objects).plan;
      expect([steps.at(-1)!.title, warnings, frees.bytes]).toEqual([
        "Wait until the attachment is deleted",
        [expect.stringContaining("does not wait")],
        0,
      ]);
    });
  });

  test("it stops if the claim is deleted after planning", () => {
    const [claim, pv] = bound("a/data");
    const world = worldOf([liveNode("n1"), claim, pv, attachment]);
    const [{ preconditions }] = world.plan("release-attachment", attachment).steps;
    world.put(deleted(claim));
    expect(world.judge(preconditions).note).toContain("would now let the provisioner destroy the disk");
  });

  test.each([
    ["still attached", [{ machine: "i-1", device: null }], ["detach-disk Disk vol-1", "patch VolumeAttachment csi-n1"]],
    ["detached already", [], ["patch VolumeAttachment csi-n1"]],
  ])("a failing detach from a deleted node is settled by the cloud when the disk is %s", (_what, attachments, acts) => {
    const failing = withFields(deleted(attachment), {
      metadata: { annotations: { "csi.alpha.kubernetes.io/node-id": "i-1" } },
    });
    const world = worldOf([bound("a/data", { driver: "ebs.csi.aws.com", handle: "vol-1" }), failing]);
    world.addSource("aws", "aws");
    const state = attachments.length > 0 ? "attached" : "available";
    world.store.put({
      source: "aws",
      kind: "Disk",
      name: "vol-1",
      uid: "vol-1",
      createdAt: null,
      provider: "aws",
      state,
      attachments,
      tags: {},
    } as any);
    const plan = world.plan("release-attachment", attachment);
    expect([actsOf(plan), typedOf(plan), plan.blockers]).toEqual([acts, [FINALIZER], []]);
  });
});

describe("fence-node", () => {
  test("refuses a live node", () => {
    expect(blockersOf(worldOf([liveNode("n1")]).plan("fence-node", node("n1")))).toContain("is not down");
  });

  test("first protects a disk whose reclaim waits only for the detach", () => {
    const world = worldOf([downNode("n1"), attachment, released("a/data", { policy: "Delete" })]);
    const plan = world.plan("fence-node", node("n1"));
    expect(actsOf(plan)).toEqual(["patch PersistentVolume pv-data Retain", "patch Node n1"]);
    expect(world.judge(plan.steps[1].preconditions).note).toContain("would now be destroyed");
  });

  test("first protects the data of a claim that would go with its pod", () => {
    const [claim, pv] = bound("a/data");
    const pod = podOn("a/p", "n1", ["data"]);
    for (const going of [deleted(claim), withFields(claim, { metadata: { ownerReferences: ownerOf(pod) } })])
      expect(actsOf(worldOf([downNode("n1"), going, pv, pod]).plan("fence-node", node("n1")))).toEqual([
        "patch PersistentVolume pv-data Retain",
        "patch Node n1",
      ]);
  });
});

test("return-node keeps the taint on a node that is still down, and a cordon that it was not asked about", () => {
  const spec = { unschedulable: true, taints: [{ key: "node.kubernetes.io/out-of-service", effect: "NoExecute" }] };
  expect(blockersOf(worldOf([downNode("n1", { spec })]).plan("return-node", node("n1")))).toContain("still down");
  expect(actsOf(worldOf([liveNode("n1", { spec })]).plan("return-node", node("n1")))).toHaveLength(1);
});

describe("delete-stranded-pod", () => {
  const set = statefulSet("a/db", { templates: { data: {}, wal: {} } });
  const stranded = (nodeName?: string, options = {}) =>
    podOn("a/db-0", nodeName, ["data-db-0", "wal-db-0"], { owner: set, phase: "Pending", ...options });
  const plan = (objects: any[]) => worldOf([set, ...objects]).plan("delete-stranded-pod", stranded());

  test("asks before it stops a running pod or forces one", () => {
    expect(typedOf(plan([liveNode("n1"), stranded("n1", { phase: "Running", ready: false })]))).toEqual(["db-0"]);
    expect(plan([downNode("n1"), stranded("n1")])).toMatchObject({
      confirmations: [{ expected: "n1 is off" }],
      steps: [{ act: { force: true } }],
    });
  });

  test("is refused when it would let another claim's delete through", () => {
    const [claim, pv] = bound("a/wal-db-0");
    expect(blockersOf(plan([liveNode("n1"), stranded("n1"), deleted(claim), pv]))).toContain(
      "would be deleted with the pod",
    );
  });

  test("says which ephemeral volumes go with the pod", () => {
    const pod = stranded("n1");
    expect(plan([liveNode("n1"), pod]).undo.text).toMatch(/^No volume is destroyed/);
    pod.spec.volumes.push({ name: "tmp", ephemeral: { volumeClaimTemplate: {} } });
    const [claim, pv] = bound("a/db-0-tmp");
    const scratch = withFields(claim, { metadata: { ownerReferences: ownerOf(pod) } });
    const { undo, blockers } = plan([liveNode("n1"), pod, scratch, pv]);
    expect([undo.text, blockers]).toEqual([expect.stringMatching(/^Only .* destroyed: PVC a\/db-0-tmp\./), []]);
  });
});
