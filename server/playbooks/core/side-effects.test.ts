import { describe, expect, test } from "vitest";
import { claim, namespace } from "@/lab/manifests";
import { look } from "@/server/inventory/look";
import { KEEP_TAG } from "@/server/model/marks";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { cloudWorld, diskRef } from "@/testing/cloud-world";
import { ago, bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { blockersOf, deleted, downNode, liveNode, ownerOf, podOn, typedOf } from "@/testing/world-parts";
import { judge } from "../judge";
import { scriptFor } from "../script";

const [data, dataPv] = bound("shop/data");
const [logs, logsPv] = bound("shop/logs");
const retainedPv = bound("shop/data", { policy: "Retain" })[1];
const n1 = liveNode("n1");
const finished = (...claims: string[]) => podOn("shop/web", "n1", claims, { phase: "Succeeded" });
const outline = ({ steps }: any) => steps.map(({ title, destroysData }) => (destroysData ? `! ${title}` : title));
const overruling = (pod: any) => ({ overrule: [uidOf(pod)], overruleReason: "It is done with" });

describe("a pod that holds up the delete of another claim too", () => {
  const objects = [deleted(data), retainedPv, deleted(logs), logsPv, n1, finished("data", "logs")];

  test("is removed only with a typed name, which says whose data goes", () => {
    const plan = worldOf(objects).plan("unblock-delete", data);
    expect(outline(plan)).toEqual(["! Delete pod shop/web", "Wait until PVC shop/data is deleted"]);
    expect(plan.confirmations).toMatchObject([{ expected: "data", prompt: expect.stringContaining("shop/logs") }]);
    expect(plan.undo.possible).toBe(false);
  });

  test("leaves both disks with keepDisk", () => {
    const plan = worldOf(objects).plan("unblock-delete", data, { keepDisk: true });
    expect(outline(plan).slice(0, 2)).toEqual(["Set PV pv-logs to Retain", "Delete pod shop/web"]);
    expect(typedOf(plan)).toEqual([]);
  });

  test("makes the plan stale if that delete began after it was made", () => {
    const world = worldOf([deleted(data), retainedPv, logs, logsPv, n1, finished("data", "logs")]);
    const { preconditions } = world.plan("unblock-delete", data).steps[0];
    expect(world.judge(preconditions).state).toBe("met");
    world.put(deleted(logs));
    expect(world.judge(preconditions).state).toBe("failed");
  });

  test.each(["delete-orphan", "quarantine"])("cannot be overruled in %s", (playbook) => {
    const pod = finished("data", "logs");
    const world = worldOf([data, dataPv, deleted(logs), logsPv, n1, pod]);
    expect(blockersOf(world.plan(playbook, data, overruling(pod)))).toContain("would also delete PVC shop/logs");
  });

  test("goes only after every record and copy, in a namespace", () => {
    const world = cloudWorld("aws");
    for (const name of ["data", "logs"]) world.put(deleted(world.claim(`shop/${name}`, `vol-${name}`)[0]));
    for (const object of [deleted(namespace("shop")), n1, finished("data", "logs")]) world.put(object);
    const acts = world.plan("unblock-delete", namespace("shop")).steps.flatMap(({ act }) => act?.type ?? []);
    expect(acts).toEqual(["remember", "copy-disk", "remember", "copy-disk", "delete"]);
  });
});

describe("a pod that owns the claim", () => {
  test("destroys data when it goes, and no later check needs the claim", () => {
    const pod = finished("data");
    const owned = withFields(data, { metadata: { ownerReferences: ownerOf(pod) } });
    const plan = worldOf([owned, dataPv, n1, pod]).plan("delete-orphan", data, overruling(pod));
    expect(outline(plan).slice(0, 2)).toEqual(["! Delete pod shop/web", "! Delete PVC shop/data"]);
    expect(plan.steps[1]).toMatchObject({ group: plan.steps[0].group, preconditions: [] });
  });

  test("is not stopped by overruling it", () => {
    const pod = podOn("shop/web", "n1", []);
    const owned = withFields(data, { metadata: { ownerReferences: ownerOf(pod) } });
    const plan = worldOf([owned, dataPv, n1, pod]).plan("delete-orphan", data, overruling(pod));
    expect(blockersOf(plan)).toContain("Pod shop/web holds it");
  });
});

describe("a PV that was deleted before its claim", () => {
  test("is not promised to be freed, and goes with the claim under keepDisk", () => {
    const world = worldOf([data, deleted(dataPv)]);
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("leave its disk behind");
    const plan = world.plan("delete-orphan", data, { keepDisk: true });
    expect(outline(plan)).toEqual(["Set PV pv-data to Retain", "Delete PVC shop/data"]);
    for (const object of [data, dataPv]) world.remove(object);
    expect(world.judge(plan.steps[1].done).state).toBe("met");
  });

  test("is freed as usual when it has the provisioner's finalizer", () => {
    const guarded = deleted(dataPv, 60, ["external-provisioner.volume.kubernetes.io/finalizer"]);
    expect(outline(worldOf([data, guarded]).plan("delete-orphan", data))[0]).toBe("! Delete PVC shop/data");
  });
});

describe("storage that no provisioner will free", () => {
  const byHand = (pv: any) =>
    withFields(pv, { metadata: { annotations: {} }, spec: { csi: undefined, hostPath: { path: "/srv" } } });

  test.each([
    ["made by hand", byHand(dataPv)],
    ["recycled", bound("shop/data", { policy: "Recycle" })[1]],
    ["deleted first", deleted(dataPv)],
  ])("is not waited for when it is %s", (_how, pv) => {
    const plan = worldOf([deleted(data), pv, n1, finished("data")]).plan("unblock-delete", data);
    expect(outline(plan)).toEqual(["! Delete pod shop/web", "Wait until PVC shop/data is deleted"]);
    expect(plan).toMatchObject({ warnings: [expect.stringContaining("does not wait")], frees: { bytes: 0 } });
  });

  test("does not keep a Failed PV's record from being dropped", () => {
    const failed = withFields(byHand(released("shop/old")), { status: { phase: "Failed" } });
    expect(worldOf([failed]).plan("delete-orphan", failed).blockers).toEqual([]);
  });
});

describe("the grace period does not block the remedy", () => {
  const pending = withFields(claim("shop/new", { storageClass: "none" }), {
    metadata: { creationTimestamp: ago(30) },
    status: { phase: "Pending" },
  });
  const stalled = withFields(released("shop/old", { policy: "Delete" }), {
    status: { lastPhaseTransitionTime: ago(30) },
  });
  test.each([
    ["a Pending PVC", pending],
    ["a stalled reclaim", stalled],
  ])("of %s", (_what, object) => {
    const world = worldOf([object]);
    const [{ playbook, target }] = world.findings()[0].remedies;
    expect([playbook, world.plan(playbook, target).blockers]).toEqual(["delete-orphan", []]);
  });
});

describe("what was not read", () => {
  test("of a Bound claim's PV, or of the attachments, blocks a delete", () => {
    expect(blockersOf(worldOf([data]).plan("delete-orphan", data))).toContain(
      "cannot tell what a delete would destroy",
    );
    const world = worldOf([data, dataPv], { unread: ["VolumeAttachment"] });
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("volumeattachments");
  });

  test("of a cloud does not waive the safety copy", () => {
    const world = cloudWorld("aws", {}, { unread: ["Disk"] });
    world.claim("shop/data", "vol-1", null);
    expect(world.plan("delete-orphan", data)).toMatchObject({
      blockers: [{ message: expect.stringContaining("cloud") }],
      choices: expect.arrayContaining([expect.objectContaining({ option: "safetyCopy" })]),
    });
    expect(world.plan("delete-orphan", data, { safetyCopy: false }).blockers).toEqual([]);
    expect(world.plan("quarantine", data).blockers).toEqual([]);
  });
});

test("a keep mark on the disk blocks a pending delete", () => {
  const world = cloudWorld("aws");
  world.put(deleted(world.claim("shop/data", "vol-1", { tags: { [KEEP_TAG]: "audit" } })[0]));
  for (const object of [n1, finished("data")]) world.put(object);
  expect(blockersOf(world.plan("unblock-delete", data))).toContain("marked to be kept");
});

test.each([
  ["A keep mark", (live) => live.disk("vol-1", { tags: { [KEEP_TAG]: "audit" } })],
  ["PV pv-twin in other", (live) => live.claim("shop/twin", "vol-1", null, { source: "other" })],
])("the last look sees what the cache does not yet: %s", async (note, change) => {
  const [cached, live] = [cloudWorld("aws"), cloudWorld("aws")];
  for (const world of [cached, live]) {
    world.addSource("other");
    world.claim("shop/data", "vol-1");
  }
  change(live);
  const { preconditions } = cached.plan("delete-orphan", data).steps.find(({ destroysData }) => destroysData);
  const { value } = await look((inventory) => judge(preconditions, inventory), {
    cache: cached.store,
    settings: DEFAULT_SETTINGS,
    read: async (query) => live.store.list(query),
  });
  expect(value).toMatchObject({ state: "failed", note: expect.stringContaining(note) });
});

test("a script reads what a delete relies on before it sends it", () => {
  const world = worldOf([released("shop/old")]);
  const script = scriptFor(world.plan("delete-orphan", released("shop/old"), { keepDisk: true }), world.inventory());
  expect(script).toMatch(/= Retain \].*\n.*= Released \].*\n.*keep.*\n.*delete --raw/);
});

test("a Terminating pod on a down node is pointed to fencing", () => {
  const pod = deleted(podOn("shop/web", "n1", ["data"]));
  expect(worldOf([data, dataPv, downNode("n1"), pod]).plan("unblock-delete", pod)).toMatchObject({
    steps: [],
    blockers: [{ remedy: { playbook: "fence-node" } }],
  });
});

test("an Azure disk is found however its handle is cased", () => {
  const world = cloudWorld("azure");
  const id = "/subscriptions/s/resourceGroups/mc_a/providers/Microsoft.Compute/disks/d";
  world.disk(id);
  expect(world.plan("delete-orphan", diskRef(id.replace("mc_a", "MC_A"))).target.name).toBe(id);
});
