import { describe, expect, test } from "vitest";
import { namespace } from "@/lab/manifests";
import { noteOn } from "@/server/model/notes";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { scopesOf } from "@/server/runs/auth-scopes";
import { withReach } from "@/server/runs/plan-reach";
import { cloudWorld } from "@/testing/cloud-world";
import { inspectIn } from "@/testing/inspection";
import { narrow, ROLES } from "@/testing/narrow";
import { ago, bound, released, withFields, worldOf } from "@/testing/world";
import { actsOf, attachmentOf, blockersOf, deleted, downNode, liveNode, localOn, podOn } from "@/testing/world-parts";
import { select } from "../judge";

const CLUSTER = [namespace("shop"), namespace("default"), liveNode("a"), liveNode("b")];
const [pvc, pv] = bound("shop/data");
const old = released("shop/data");
const withModes = (mode: string) => [pvc, pv].map((each) => withFields(each, { spec: { accessModes: [mode] } }));
const staged = (...objects: any[]) => worldOf([CLUSTER, ...objects].flat());
const planFor = (target: any, ...objects: any[]) => staged(objects.flat()).plan("inspect-volume", target);
const made = ({ steps }: any, kind: string) =>
  steps.find(({ act }) => act?.type === "create" && !act.dryRun && act.target.kind === kind).act.manifest;
const taskOf = ({ steps }: any) => steps.find((step) => step.select?.type === "helper-task");
const nodeOf = (plan: any) =>
  made(plan, "Pod").spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0]
    .matchFields?.[0].values[0];

describe("a claim", () => {
  test("takes one click, mounts it read-only, and notes the result under its PV", () => {
    const plan = planFor(pvc, pvc, pv);
    expect([plan.blockers, plan.confirmations, plan.warnings]).toEqual([[], [], []]);
    expect(actsOf(plan).map((act) => act.split(" unberth")[0])).toEqual([
      "create Pod",
      "announce-visit",
      "create Pod",
      "helper-task",
      "delete-helpers",
    ]);
    expect(made(plan, "Pod").spec.volumes[0].persistentVolumeClaim).toEqual({ claimName: "data", readOnly: true });
    expect(taskOf(plan).select.args).toMatchObject({
      task: { name: "inspect", seconds: 60 },
      saveAs: { topic: "inspection", key: "uid-PersistentVolume--pv-data" },
    });
    expect(planFor(pv, pvc, pv).steps).toEqual(plan.steps);
  });

  test("in use is looked at beside its pod, whatever that node's taints, unless it is shared", () => {
    const tainted = withFields(liveNode("b"), { spec: { taints: [{ key: "db", effect: "NoSchedule" }] } });
    const plan = planFor(pvc, pvc, pv, tainted, podOn("shop/app", "b", ["data"]));
    expect(nodeOf(plan)).toBe("b");
    expect(made(plan, "Pod").spec.tolerations).toContainEqual({ key: "db", effect: "NoSchedule", operator: "Exists" });
    expect(nodeOf(planFor(pvc, pvc, pv, attachmentOf("pv-data", "a")))).toBe("a");
    expect(nodeOf(planFor(pvc, withModes("ReadWriteMany"), podOn("shop/app", "b", ["data"])))).toBeUndefined();
  });

  test.each([
    [
      /ReadWriteOncePod, and pod shop\/app is using it/,
      withModes("ReadWriteOncePod"),
      podOn("shop/app", "a", ["data"]),
    ],
    [/raw block device/, withFields(pvc, { spec: { volumeMode: "Block" } }), pv],
    [/is Pending/, withFields(pvc, { spec: { volumeName: undefined }, status: { phase: "Pending" } })],
    [/is being deleted/, deleted(pvc), pv],
    [/PV pv-data, which is gone/, pvc],
    [/held by node a, which is not ready/, pvc, pv, downNode("a"), podOn("shop/app", "a", ["data"])],
    [/held by node z, which is gone/, pvc, pv, attachmentOf("pv-data", "z")],
    [/on node a, which is not ready/, localOn("shop/data", "a"), downNode("a")],
    [/names no node/, pvc, withFields(pv, { spec: { csi: undefined, hostPath: { path: "/data" } } })],
  ])("is refused: %s", (message, ...objects) => {
    expect(blockersOf(planFor(pvc, ...objects))).toMatch(message);
  });

  test("is refused while its disk is attached to a machine outside Kubernetes", () => {
    const world = cloudWorld("aws");
    world.machine("i-9", { displayName: "bastion" });
    const [claim] = world.claim("shop/data", "vol-1", { on: "i-9" });
    expect(blockersOf(world.plan("inspect-volume", claim))).toMatch(/is attached to bastion/);
  });

  test.each(ROLES)("needs only its namespace, as %s", (role) => {
    const world = staged(pvc, pv, podOn("shop/app", "b", ["data"]));
    narrow(world.store, ["shop"], role);
    const plan = world.plan("inspect-volume", pvc);
    expect([plan.blockers, nodeOf(plan)]).toEqual([[], "b"]);
    expect(world.judge(plan.steps[0].preconditions).state).toBe("met");
  });

  test("goes stale once a pod has it on another node", () => {
    const world = staged(pvc, pv);
    const [{ preconditions }] = world.plan("inspect-volume", pvc).steps;
    world.put(podOn("shop/app", "b", ["data"]));
    expect(world.judge(preconditions)).toMatchObject({ state: "failed", note: expect.stringMatching(/on node b now/) });
  });

  test.each([
    ["ReadWriteOnce", "a", "met"],
    ["ReadWriteOnce", "b", "failed"],
    ["ReadWriteMany", "b", "met"],
    ["ReadWriteOncePod", undefined, "failed"],
  ])("that is %s, when a pod comes to node %s of a helper on a: %s", (mode, node, state) => {
    const world = staged(withModes(mode));
    const plan = world.plan("inspect-volume", pvc);
    world.put(withFields(made(plan, "Pod"), { spec: { nodeName: "a" }, status: { phase: "Running" } }));
    expect(world.judge(taskOf(plan).meanwhile).state).toBe("met");
    world.put(podOn("shop/app", node, ["data"], { phase: "Pending" }));
    const starting = plan.steps.find(({ undo }) => undo)!;
    expect([taskOf(plan).meanwhile, starting.done].map((checks) => world.judge(checks).state)).toEqual([state, state]);
  });

  test("is done only with this plan's own result", () => {
    const world = staged(pvc, pv);
    const { done, select: task } = taskOf(world.plan("inspect-volume", pvc));
    const { topic, key } = task.args.saveAs;
    const earlier = inspectIn(world, "data");
    expect(world.judge(done).state).toBe("met");
    world.store.remember(noteOn({ id: topic }, key, { ...earlier, about: { ...earlier.about, planId: "other" } }));
    expect(world.judge(done).state).toBe("failed");
  });

  test("is the only other kind, and the time limit has bounds", () => {
    expect(() => planFor(CLUSTER[0])).toThrow(/takes a PersistentVolumeClaim or a PersistentVolume, not a Namespace/);
    expect(() => staged(pvc, pv).plan("inspect-volume", pvc, { seconds: 0 })).toThrow(/seconds/);
  });
});

describe("a PV with no claim", () => {
  test("gets a twin that nothing else would act on, and is never acted on itself", () => {
    const marked = withFields(old, {
      metadata: { labels: { app: "x", "topology.kubernetes.io/zone": "z" }, ownerReferences: [] },
      spec: { storageClassName: "fast", volumeAttributesClassName: "gold", mountOptions: ["nouuid"] },
    });
    const plan = planFor(old, marked);
    const twin = made(plan, "PersistentVolume");
    const { name } = twin.metadata;
    expect([plan.blockers, plan.confirmations, plan.warnings]).toEqual([[], [], []]);
    expect(twin.metadata).toEqual({
      name,
      labels: { "topology.kubernetes.io/zone": "z", "unberth.io/scratch": expect.any(String) },
    });
    const { storageClassName: _class, volumeAttributesClassName: _gold, ...same } = marked.spec;
    expect(twin.spec).toEqual({
      ...same,
      claimRef: { apiVersion: "v1", kind: "PersistentVolumeClaim", namespace: "shop", name },
    });
    expect(made(plan, "PersistentVolumeClaim").spec).toMatchObject({ volumeName: name, storageClassName: "" });
    expect(plan.steps.flatMap(({ act }) => act?.target.name ?? [])).not.toContain("pv-data");
    expect(plan.locks.map((lock) => lock.name)).toContain("pv-data");
  });

  test("that is Available and set to Delete has a twin set to Retain", () => {
    const spare = withFields(pv, { spec: { claimRef: undefined }, status: { phase: "Available" } });
    expect(made(planFor(spare, spare), "PersistentVolume").spec.persistentVolumeReclaimPolicy).toBe("Retain");
  });

  test.each([
    [/its policy is Delete/, released("shop/data", { policy: "Delete" })],
    [
      /its policy is Recycle/,
      withFields(released("shop/data", { policy: "Recycle" }), { status: { phase: "Failed" } }),
    ],
    [/is being deleted/, deleted(old)],
    [/still attached to node a/, old, attachmentOf("pv-data", "a")],
    [/may destroy the volume/, released("shop/data", { driver: "io.openebs.csi-mayastor" })],
    [/cannot safely be mounted twice/, old, bound("bank/live", { handle: "disk-shop/data" })],
    [/raw block device/, withFields(old, { spec: { volumeMode: "Block" } })],
  ])("is refused: %s", (message, ...objects) => {
    expect(blockersOf(planFor(old, ...objects))).toMatch(message);
  });

  test.each([
    ["is still there", [], "shop", ["shop"]],
    ["is being deleted", [deleted(namespace("shop"))], "default", ["shop", "default", null]],
    [
      "was made again since",
      [withFields(namespace("shop"), { metadata: { creationTimestamp: ago(5) } })],
      "default",
      ["shop", "default", null],
    ],
  ])("whose namespace %s", (_, changes, where, places) => {
    const world = staged(old, ...changes);
    world.findings();
    const drafted = world.plan("inspect-volume", old);
    const request = { named: [drafted.target], known: {} };
    const { plan, namespaces } = withReach(drafted, request, world.findingsCache, world.inventory());
    expect([made(plan, "Pod").metadata.namespace, plan.warnings.length]).toEqual([where, where === "shop" ? 0 : 1]);
    expect(scopesOf(plan, namespaces).map((place) => place.namespace)).toEqual(places);
  });

  test("is blocked where there is no namespace to mount it in", () => {
    const helpers = { ...DEFAULT_SETTINGS.helpers, namespace: "tools" };
    const plan = worldOf([old], { settings: { helpers } }).plan("inspect-volume", old);
    expect(blockersOf(plan)).toMatch(/no namespace tools/);
  });

  test("stops the helper once it is claimed", () => {
    const world = staged(old);
    const [, unclaimed] = taskOf(world.plan("inspect-volume", old)).meanwhile;
    expect(world.judge([unclaimed]).state).toBe("met");
    for (const object of [pvc, pv]) world.put(object);
    expect(world.judge([unclaimed]).note).toMatch(/has a PVC now/);
  });

  test("loses its twin only after the claim and the attachment, as an Available PV set to Retain", () => {
    const world = staged(old);
    const plan = world.plan("inspect-volume", old);
    const [claim, twin] = [made(plan, "PersistentVolumeClaim"), made(plan, "PersistentVolume")];
    const [removeClaim, removeTwin] = plan.steps.slice(-2);
    const next = (step = removeTwin) => select(step.select!, world.inventory()).map(({ type }) => type);
    const used = withFields(twin, { spec: { claimRef: { ...twin.spec.claimRef, uid: "c" } } });
    const attachment = attachmentOf(twin.metadata.name, "a");
    for (const object of [claim, used, attachment]) world.put(object);
    expect([next(removeClaim), next()]).toEqual([["delete"], []]);

    world.put(withFields(used, { spec: { persistentVolumeReclaimPolicy: "Delete" } }));
    expect([next(removeClaim), world.judge(removeClaim.done).state]).toEqual([[], "failed"]);
    world.put(used);
    world.remove(claim);
    expect([next(), world.judge(removeClaim.done).note]).toEqual([[], expect.stringMatching(/still attached/)]);
    world.remove(attachment);
    expect(next()).toEqual(["patch"]);
    world.put(withFields(twin, { status: { phase: "Released" } }));
    expect(next()).toEqual([]);
    world.put(withFields(twin, { status: { phase: "Available" } }));
    expect(next()).toEqual(["delete"]);
    expect(plan.steps.flatMap(({ undo = [] }) => undo.map(({ select: { type } }) => type)).toReversed()).toEqual([
      "delete-helpers",
      "delete-twin-claim",
      "remove-twin",
    ]);
  });
});
