import { expect, test } from "vitest";
import { bound, uidOf, withFields, worldOf } from "@/testing/world";

const [claim, pv] = bound("a/data", { policy: "Retain" });
const lost = withFields(claim, { status: { phase: "Lost" } });
const worldWith = (claimRef: object, phase: string, spec = {}) =>
  worldOf([lost, withFields(pv, { spec: { claimRef, ...spec }, status: { phase } })]);

test.each([
  ["no UID", undefined, "Available"],
  ["an earlier PVC's UID", "earlier", "Released"],
])("a Lost claim whose PV has its name and %s is offered a rebind, and no delete", (_what, uid, phase) => {
  // The controller compares neither class nor size for a claim that was bound before.
  const world = worldWith({ namespace: "a", name: "data", uid }, phase, { storageClassName: "renamed" });
  expect(world.findings()).toMatchObject([
    { summary: expect.stringContaining("is reserved for it by name"), remedies: [{ playbook: "rebind-volume" }] },
  ]);
  const [{ playbook, target, options }] = world.findings()[0].remedies;
  const { blockers, steps } = world.plan(playbook, target, options);
  expect(blockers).toEqual([]);
  expect(steps[0].act.edits).toContainEqual({ op: "set", path: ["spec", "claimRef", "uid"], value: uidOf(claim) });
});

test("one whose PV has gone to another claim is offered no rebind", () => {
  const finding = worldWith({ namespace: "b", name: "data", uid: "other" }, "Bound")
    .findings()
    .find(({ rule }) => rule === "lost-claim");
  expect(finding).toMatchObject({
    summary: expect.stringContaining("another PVC"),
    remedies: [{ playbook: "delete-orphan" }],
  });
});
