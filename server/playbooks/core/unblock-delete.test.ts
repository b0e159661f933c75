import { describe, expect, test } from "vitest";
import { cronJob, namespace } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, datasetOf, deleted, liveNode, podOn, typedOf } from "@/testing/world-parts";

const [HOLD, PROTECTION] = ["example.test/hold", "kubernetes.io/pvc-protection"];
const n1 = liveNode("n1");
const [claim, pv] = bound("a/data", { policy: "Retain" });
const [dataset, runtime, cacheClaim, cachePv] = datasetOf("a/x");
const titlesOf = ({ steps }: any): string[] => steps.map(({ title }) => title);

describe("options", () => {
  test.each([
    ["a Dataset", [deleted(dataset), runtime, cacheClaim, cachePv], dataset],
    ["a runtime", [deleted(runtime), deleted(cacheClaim), cachePv], runtime],
    ["a PVC", [deleted(claim), pv], claim],
    ["a namespace", [deleted(namespace("a")), deleted(claim), pv], namespace("a")],
  ])("waitSeconds is the deadline of each wait for %s", (_what, objects, target) => {
    const world = worldOf([n1, objects, podOn("a/p", "n1", ["data", "x"])]);
    const { steps } = world.plan("unblock-delete", target, { waitSeconds: 7 });
    expect(new Set(steps.map(({ deadlineSeconds }) => deadlineSeconds))).toEqual(new Set([7]));
    expect(() => world.plan("unblock-delete", target, { waitSeconds: 0 })).toThrow("waitSeconds");
  });

  test.each(["unblock-delete", "delete-dataset", "delete-orphan"])("%s takes every choice that it offers", (id) => {
    const referenced = [datasetOf("b/view", "dataset://a/x"), cronJob("b/nightly", { claims: ["view"] })];
    const choices = [referenced, [], [deleted(runtime)]].flatMap((more) => {
      const world = worldOf([deleted(dataset), runtime, cacheClaim, cachePv, ...more]);
      return world.plan(id, dataset).choices.map(({ option, value }) => {
        expect(() => world.plan(id, dataset, { [option]: value })).not.toThrow();
        return option;
      });
    });
    expect(choices).toContain("overrule");
  });
});

describe("a finalizer is removed last, and only when the rest has finished", () => {
  const held = deleted(claim, 60, [HOLD, PROTECTION]);
  const reader = podOn("a/p", "n1", ["data"]);
  const options = { removeFinalizers: [HOLD] };

  test("from a claim", () => {
    const world = worldOf([n1, held, pv, reader]);
    const plan = world.plan("unblock-delete", claim, options);
    expect(actsOf(plan)).toEqual(["evict Pod p", "patch PersistentVolumeClaim data"]);
    const { done } = plan.steps[1];
    expect(world.judge(done)).toMatchObject({ state: "pending", note: expect.stringContaining(PROTECTION) });
    world.put(deleted(claim, 60, [HOLD]));
    expect(world.judge(done).state).toBe("met");
  });

  test("in a namespace, after the blockers of every claim", () => {
    const [other, otherPv] = bound("a/other", { policy: "Retain" });
    const objects = [n1, held, pv, reader, deleted(other), otherPv, podOn("a/q", "n1", ["other"])];
    const plan = worldOf([deleted(namespace("a")), objects]).plan("unblock-delete", namespace("a"), options);
    expect(titlesOf(plan).slice(0, 4)).toEqual([
      "Evict pod a/p",
      "Evict pod a/q",
      "Wait until the other finalizers of PVC a/data are removed",
      `Remove finalizer ${HOLD} from PVC a/data`,
    ]);
  });

  test("never from a PV whose provisioner would still hold it", () => {
    const provisioner = "external-provisioner.volume.kubernetes.io/finalizer";
    const going = deleted(released("a/old", { policy: "Delete" }), 60, [HOLD, provisioner]);
    expect(blockersOf(worldOf([going]).plan("unblock-delete", going, options))).toContain("The provisioner has not");
  });

  test("from a Dataset, whose foreign finalizer has a remedy too", () => {
    const [own] = dataset.metadata.finalizers;
    const world = worldOf([deleted(dataset, 60, [own, HOLD]), runtime, cacheClaim, cachePv]);
    const onlyOwn = world.plan("unblock-delete", dataset, { removeFinalizers: [own] });
    expect(world.judge(onlyOwn.steps[0].done)).toMatchObject({ state: "pending", note: expect.stringContaining(HOLD) });
    expect(typedOf(world.plan("unblock-delete", dataset, { removeFinalizers: [own, HOLD] }))).toEqual(["x", HOLD, own]);
  });
});

describe("a Dataset's plan leaves a way on", () => {
  test("it stops no pod while something else would keep the claim, and leads to the claim's own plan", () => {
    const going = [deleted(dataset), deleted(runtime), deleted(cacheClaim, 60, [PROTECTION, HOLD]), cachePv];
    expect(worldOf([n1, going, podOn("a/p", "n1", ["x"])]).plan("unblock-delete", dataset).blockers).toMatchObject([
      {
        message: expect.stringContaining(HOLD),
        remedy: { playbook: "unblock-delete", target: { kind: "PersistentVolumeClaim", name: "x" } },
      },
    ]);
  });

  test("no wait parts the Dataset's delete from that of a runtime which it does not own", () => {
    const unowned = withFields(runtime, { metadata: { ownerReferences: [] } });
    const [first, second] = worldOf([dataset, unowned, cacheClaim, cachePv]).plan("delete-dataset", dataset).steps;
    expect([first.done, second.target.kind, second.group]).toEqual([[], "ThinRuntime", first.group ?? "none"]);
    const begun = worldOf([deleted(dataset), unowned, cacheClaim, cachePv]).plan("unblock-delete", dataset);
    expect(titlesOf(begun).slice(0, 2)).toEqual(["Delete ThinRuntime a/x", "Wait until Dataset a/x is deleted"]);
  });

  test("the claim and PV that a dead controller leaves can be deleted for it, by choice", () => {
    const world = worldOf([deleted(runtime), cacheClaim, cachePv]);
    expect(world.plan("unblock-delete", runtime).choices).toMatchObject([{ option: "deleteVolume", value: false }]);
    const plan = world.plan("unblock-delete", runtime, { deleteVolume: true });
    expect(actsOf(plan)).toEqual(["delete PersistentVolumeClaim x", "delete PersistentVolume pv-x"]);
    world.put(podOn("a/late", "n1", ["x"]));
    expect(world.judge(plan.steps[0].preconditions).state).toBe("failed");
  });

  test.each([
    ["its runtime is live", [deleted(dataset), runtime, cacheClaim, cachePv], dataset],
    ["its controller has had no time", [deleted(runtime, 1), cacheClaim, cachePv], runtime],
    ["the PVC is bound to another's disk", [deleted(runtime), cacheClaim, bound("a/x")[1]], runtime],
  ])("but not when %s", (_when, objects, target) => {
    expect(actsOf(worldOf(objects).plan("unblock-delete", target, { deleteVolume: true }))).toEqual([]);
  });
});
