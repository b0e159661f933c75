import { describe, expect, test } from "vitest";
import { cronJob, deployment, namespace } from "@/lab/manifests";
import { bound, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, datasetOf, deleted, downNode, liveNode, podOn, typedOf } from "@/testing/world-parts";

const parts = datasetOf("a/x");
const [dataset, runtime] = parts;
const plan = (objects: any[], options = {}, playbook = "delete-dataset") =>
  worldOf([liveNode("n1"), parts, ...objects]).plan(playbook, dataset, options);

test("consumers go first, then references of references, then the Dataset", () => {
  const references = [datasetOf("b/y", "dataset://a/x/sub"), datasetOf("c/z", "dataset://b/y")];
  const made = plan([
    ...references,
    podOn("a/done", "n1", ["x"], { phase: "Succeeded" }),
    podOn("c/read", "n1", ["z"]),
  ]);
  expect(actsOf(made)).toEqual([
    "evict Pod read",
    "delete Pod done",
    "delete Dataset z",
    "delete Dataset y",
    "delete Dataset x",
  ]);
  expect([typedOf(made), made.blockers]).toEqual([["x", "stop 1 pod"], []]);
  expect(made.steps.at(-1)!.done.map(({ args }) => args.target.kind)).toEqual([
    "PersistentVolumeClaim",
    "PersistentVolume",
    "ThinRuntime",
  ]);
});

test.each([
  [
    "a controller would replace its pod",
    [deployment("a/web"), podOn("a/p", "n1", ["x"], { owner: deployment("a/web") })],
    "Deployment a/web would replace pod a/p",
  ],
  ["its pod is on a down node", [downNode("n1"), podOn("a/p", "n1", ["x"])], "which is down"],
  ["a CronJob wants it", [cronJob("a/nightly", { claims: ["x"] })], "CronJob a/nightly holds it"],
  [
    "it is marked to be kept",
    [withFields(dataset, { metadata: { annotations: { "unberth.io/keep": "" } } })],
    "marked to be kept",
  ],
])("it is refused when %s", (_what, objects, words) => expect(blockersOf(plan(objects))).toContain(words));

test("delete-orphan never stops a consumer", () => {
  expect(blockersOf(plan([podOn("a/p", "n1", ["x"])], {}, "delete-orphan"))).toContain("in use by pod a/p");
});

test("a claim of the same name that Fluid did not make is left alone, with its pod", () => {
  const made = plan([bound("a/x"), podOn("a/p", "n1", ["x"])]);
  expect([actsOf(made), made.locks.map(({ kind }) => kind)]).toEqual([
    ["delete Dataset x"],
    ["Dataset", "ThinRuntime"],
  ]);
});

test("a runtime that the Dataset does not own is deleted, not waited for", () => {
  expect(actsOf(plan([withFields(runtime, { metadata: { ownerReferences: [] } })]))).toEqual([
    "delete Dataset x",
    "delete ThinRuntime x",
  ]);
});

test("a stale reference is dropped from the status", () => {
  const { steps } = plan([withFields(deleted(dataset), { status: { datasetRef: ["b/gone"] } })], {}, "unblock-delete");
  expect(steps[0].act).toMatchObject({ subresource: "status", edits: [{ match: "b/gone" }] });
});

test("a runtime's finalizer is removed only by choice, and only once its claim and PV are gone", () => {
  const options = { removeFinalizers: runtime.metadata.finalizers };
  const unblock = (objects: any[], chosen = {}) =>
    actsOf(worldOf([deleted(runtime), ...objects]).plan("unblock-delete", runtime, chosen));
  expect([unblock([]), unblock(parts.slice(2), options), unblock([], options)]).toEqual([
    [],
    [],
    ["patch ThinRuntime x"],
  ]);
});

test("a namespace that waits for a Dataset leads to that Dataset's own plan", () => {
  const elsewhere = datasetOf("b/y", "dataset://a/x");
  const world = worldOf([deleted(namespace("a")), parts, deleted(dataset), elsewhere, deleted(elsewhere[0])]);
  expect(world.plan("unblock-delete", namespace("a"))).toMatchObject({
    steps: [],
    blockers: [{ remedy: { playbook: "unblock-delete", target: { kind: "Dataset", name: "x" } } }],
  });
});

describe("a volume that Fluid made on this Dataset's cache", () => {
  const [view, , claim, pv] = datasetOf("b/view", "dataset://a/x");
  const edited = withFields(view, { spec: { mounts: [{ mountPoint: "dataset://a/new" }] } });
  const labels = { "fluid.io/dataset.referring-name": "x", "fluid.io/dataset.referring-namespace": "a" };
  const labelled = withFields(claim, { metadata: { labels } });
  const volumeAttributes = { runtime_namespace: "a", runtime_name: "x" };
  const attributed = withFields(pv, { spec: { csi: { ...pv.spec.csi, volumeHandle: "other", volumeAttributes } } });
  const listing = withFields(dataset, { status: { datasetRef: ["b/view"] } });

  test.each([
    ["its PV's handle", [edited, claim, pv], "Dataset b/view"],
    ["its PV's attributes", [edited, claim, attributed], "Dataset b/view"],
    ["its PVC's label", [edited, labelled], "Dataset b/view"],
    ["a PVC that outlived its Dataset", [deleted(labelled), pv], "PVC b/view"],
  ])("is followed by %s", (_what, objects, who) => {
    const made = plan([listing, ...objects]);
    expect(blockersOf(made)).toContain(`${who} still uses the cache of Dataset a/x`);
    expect(actsOf(made)).toEqual(["delete Dataset x"]);

    const [stuck] = worldOf([parts, deleted(listing), ...objects])
      .findings()
      .filter(({ rule }) => rule === "stuck-dataset");
    expect(stuck.summary.toLowerCase()).toContain(`waits for ${who.toLowerCase()}.`);

    const world = worldOf([parts, listing]);
    const { steps } = world.plan("delete-dataset", dataset);
    for (const object of objects) world.put(object);
    expect(steps.slice(0, 2).map(({ preconditions }) => world.judge(preconditions).state)).toEqual([
      "failed",
      "failed",
    ]);
  });

  test("does not stop a plan that deletes its Dataset first", () => {
    const world = worldOf([liveNode("n1"), parts, view, labelled, pv, podOn("b/p", "n1", ["view"])]);
    const { steps, blockers } = world.plan("delete-dataset", dataset);
    expect([blockers, world.judge(steps[0].preconditions).state]).toEqual([[], "met"]);
    world.remove(view);
    expect(world.judge(steps[0].preconditions).state).toBe("met");
  });

  test("holds the claim of that cache, even with no PV and no Dataset left", () => {
    expect(worldOf([parts.slice(2)]).volume("x").verdict).toBe("orphan");
    expect(worldOf([parts.slice(2), labelled]).volume("x").verdict).toBe("held");
  });
});
