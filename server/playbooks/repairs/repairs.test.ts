import { describe, expect, test } from "vitest";
import { claim, namespace, pv, storageClass } from "@/lab/manifests";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, deleted } from "@/testing/world-parts";

describe("rebind-volume", () => {
  const rebind = (objects: any[], options = {}) =>
    worldOf([namespace("a"), released("a/data"), ...objects]).plan("rebind-volume", pv("pv-data"), options);

  test("keeps the claim's name on the PV, and protects a Delete PV first", () => {
    const plan = rebind([released("a/data", { policy: "Delete" })]);
    expect(actsOf(plan)).toEqual([
      "patch PersistentVolume pv-data Retain",
      "patch PersistentVolume pv-data",
      "create PersistentVolumeClaim data",
    ]);
    expect(plan.steps[1].act.edits.map(({ op, path }) => `${op} ${path.at(-1)}`)).toEqual([
      "set namespace",
      "set name",
      "unset uid",
      "unset resourceVersion",
    ]);
  });

  test.each([
    ["a bound PV", [bound("a/data")], {}, "It is Bound"],
    ["a PVC that has another PV", [bound("a/other")], { claim: "a/other" }, "has PV pv-other"],
    ["a PVC that is too large", [claim("a/big", { size: "5Gi" })], { claim: "a/big" }, "more than the PV's size"],
    [
      "a PVC of another class",
      [claim("a/fast", { storageClass: "fast" })],
      { claim: "a/fast" },
      "another StorageClass",
    ],
    ["a namespace that is gone", [], { claim: "b/data" }, "Namespace b is gone"],
    ["a name that is none", [], { claim: "data" }, "namespace/name"],
  ])("refuses %s", (_what, objects, options, words) => expect(blockersOf(rebind(objects, options))).toContain(words));
});

describe("set-reclaim-policy", () => {
  const [pvc, volume] = bound("a/data", { policy: "Retain" });
  const inPhase = (phase: string) => withFields(volume, { status: { phase } });

  test.each([
    ["Released", [inPhase("Released")]],
    ["Failed", [inPhase("Failed")]],
    ["terminating", [pvc, deleted(volume)]],
    ["terminating", [deleted(pvc), volume]],
    ["Its PVC is gone", [volume]],
    ["shares its disk", [pvc, volume, released("a/twin", { handle: "disk-a/data" })]],
    ["marked to be kept", [withFields(pvc, { metadata: { annotations: { "unberth.io/keep": "" } } }), volume]],
  ])("never sets Delete: %s", (words, objects) => {
    const plan = worldOf(objects).plan("set-reclaim-policy", volume, { policy: "Delete" });
    expect([plan.steps, blockersOf(plan)]).toEqual([[], expect.stringContaining(words)]);
  });

  test("takes a namespace's PVs side by side, less the exceptions", () => {
    const world = worldOf([namespace("a"), bound("a/x"), bound("a/y"), bound("a/z"), bound("b/w")]);
    const { steps, confirmations } = world.plan("set-reclaim-policy", namespace("a"), { except: ["pv-y"] });
    expect([steps.map(({ lane }) => lane), confirmations]).toEqual([["pv-x", "pv-z"], []]);
  });
});

describe("swap-default-class", () => {
  const standard = storageClass("standard", { isDefault: true, parameters: { type: "ssd" }, waitForConsumer: true });
  const swap = (objects: any[], options = {}) =>
    worldOf([standard, ...objects]).plan("swap-default-class", standard, options);

  test("copies all of the class but its policy", () => {
    expect(swap([]).steps[0].act.manifest).toMatchObject({
      metadata: { name: "standard-retain" },
      parameters: { type: "ssd" },
      volumeBindingMode: "WaitForFirstConsumer",
      reclaimPolicy: "Retain",
    });
  });

  test("uses a copy that exists, and refuses a namesake that differs", () => {
    const copy = storageClass("kept", { policy: "Retain", parameters: { type: "ssd" }, waitForConsumer: true });
    expect(actsOf(swap([copy]))).toEqual(["patch StorageClass kept", "patch StorageClass standard"]);
    expect(blockersOf(swap([storageClass("standard-retain", { policy: "Retain" })]))).toContain("is not a copy");
  });
});
