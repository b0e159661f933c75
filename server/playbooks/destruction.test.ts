import { expect, test } from "vitest";
import { z } from "zod";
import { deployment } from "@/lab/manifests";
import { registry as vendors } from "@/server/registry";
import { cloudWorld } from "@/testing/cloud-world";
import { bound, released, uidOf, withFields } from "@/testing/world";
import { attachmentOf, deleted, ownerOf, podOn, zfsVolume } from "@/testing/world-parts";
import { deleteStep, removeFinalizerStep, setPolicyStep } from "./parts/steps";

/** A planner that declares nothing. */
const given = {
  id: "given",
  options: z.any(),
  plan: ({ options }) => ({ title: "", summary: "", undo: { possible: true, text: "" }, ...options }),
};
const registry = {
  ...vendors,
  extensions: [...vendors.extensions, { id: "given", playbooks: { playbooks: [given] } }],
};

const refTo = (object: any) => ({
  source: "lab",
  kind: object.kind,
  group: object.apiVersion.includes("/") ? object.apiVersion.split("/")[0] : undefined,
  namespace: object.metadata.namespace,
  name: object.metadata.name,
  uid: uidOf(object),
});
const reason = "A test.";
const remove = (object: any) => deleteStep(refTo(object), { reason });
const set = (pv: any, to: "Delete" | "Retain") => setPolicyStep(refTo(pv), { from: "Retain", to, reason });
const onDisk = (type: string) => ({
  title: "",
  reason,
  command: "",
  target: DISK,
  act: { type, target: DISK, machine: "m" },
});

const DISK = { source: "cloud", kind: "Disk", name: "d", uid: "uid-d" };
const [doomed, doomedPv] = bound("a/doomed", { driver: "ebs.csi.aws.com", handle: "d" });
const [safe, safePv] = bound("a/safe", { policy: "Retain" });
const [owner, user, attachment] = [
  deployment("a/owner"),
  podOn("a/user", "n1", ["doomed"]),
  attachmentOf("pv-doomed", "n1"),
];
const owned = withFields(doomed, { metadata: { ownerReferences: ownerOf(owner) } });
const NAME = { id: "name", prompt: "Type it.", expected: "data" };

function plan(steps: any[], changed: any[] = [], confirmations = [NAME]) {
  const world = cloudWorld("aws", { registry });
  world.disk("d");
  for (const object of [doomed, doomedPv, safe, safePv, released("a/old"), owner, user, attachment, ...changed])
    world.put(object);
  return world.plan("given", safe, { steps, confirmations });
}

test.each<[string, any[], boolean[], any[]?]>([
  ["a PVC's delete under Delete", [remove(doomed)], [true]],
  ["the same after Retain is set", [set(doomedPv, "Retain"), remove(doomed), remove(doomedPv)], [false, false, false]],
  [
    "the same with Retain set in another lane",
    [{ ...set(doomedPv, "Retain"), lane: "x" }, remove(doomed)],
    [false, true],
  ],
  ["Delete on a bound PV, and then its PVC's delete", [set(safePv, "Delete"), remove(safe)], [false, true]],
  ["a PVC's delete, and then Delete on its PV", [remove(safe), set(safePv, "Delete")], [false, true]],
  ["Delete on a Released PV", [set(released("a/old"), "Delete")], [true]],
  ["a delete of a PVC's owner", [remove(owner)], [true], [owned]],
  ["a backend volume's delete", [remove(zfsVolume("z", "n1"))], [true]],
  ["a disk's delete", [onDisk("delete-disk")], [true]],
  ["freeing a PVC that stays", [remove(user), remove(attachment), onDisk("detach-disk")], [false, false, false]],
  [
    "freeing a PVC that is Terminating",
    [remove(user), remove(attachment), onDisk("detach-disk"), removeFinalizerStep(refTo(doomed), "x", { reason })],
    [true, true, true, true],
    [deleted(doomed)],
  ],
])("what destroys data is worked out for %s", (_what, steps, expected, changed) => {
  expect(plan(steps, changed).steps.map(({ destroysData }) => destroysData)).toEqual(expected);
});

test("no other consent stands in for the typed name", () => {
  const steps = [{ ...remove(doomed), destroysData: true }];
  expect(() => plan(steps, [], [{ ...NAME, id: "stop-pod" }])).toThrow("no typed name");
});
