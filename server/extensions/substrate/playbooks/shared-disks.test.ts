import { describe, expect, test } from "vitest";
import { node } from "@/lab/manifests";
import { OwnerQuestions } from "@/server/inventory/owner-questions";
import { KEEP_TAG } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { cloudWorld, DRIVERS, makeCopies } from "@/testing/cloud-world";
import { bound } from "@/testing/world";
import { recoveryRemedies } from "../findings/remedies";
import { Actors } from "../kinds";

const target = { source: "substrate", kind: "Actor", namespace: "team", name: "dead" };

function staged({ listed }: { listed: boolean }) {
  const world = cloudWorld("aws");
  world.addSource("substrate", "substrate", { details: { revert: "yes" } });
  world.actor("team/dead", "CRASHED", "vol-1");
  world.machine("i-1");
  if (listed) world.disk("vol-1", { on: "i-1" });
  const pvTakesIt = () => bound("a/data", { handle: "vol-1", driver: DRIVERS.aws }).forEach((each) => world.put(each));
  /** What the checks before a plan's first act of this type say now. */
  const before = (plan, type: string) => world.judge(plan.steps.find(({ act }) => act?.type === type).preconditions);
  return { ...world, pvTakesIt, before };
}

describe.each([
  ["a cloud lists", true, "detach-disk"],
  ["no cloud lists", false, "manual"],
])("where %s the disk", (_where, listed, detach) => {
  describe.each(["free", "revert", "delete"])("%s", (action) => {
    test("stops before the detach if another actor has started on the disk", () => {
      const world = staged({ listed });
      const plan = world.plan("recover-actor", target, { action });
      expect([plan.blockers, world.before(plan, detach).state]).toEqual([[], "met"]);
      world.actor("team/next", "RUNNING", "vol-1");
      expect(world.before(plan, detach)).toMatchObject({ state: "failed", note: expect.stringContaining("team/next") });
    });

    test("leaves a disk that a PV names, before or after the plan is made", () => {
      const world = staged({ listed });
      const plan = world.plan("recover-actor", target, { action });
      world.pvTakesIt();
      expect(world.before(plan, detach)).toMatchObject({ state: "failed", note: expect.stringContaining("pv-data") });
      expect(world.plan("recover-actor", target, { action }).blockers[0]?.message).toContain("pv-data");
    });
  });

  test("a delete stops if the actor has gained a disk that the plan did not copy", () => {
    const world = staged({ listed });
    const plan = world.plan("recover-actor", target, { action: "delete" });
    makeCopies(world, plan);
    expect(world.before(plan, "delete-actor").state).toBe("met");
    world.actor("team/dead", "CRASHED", "vol-1", "vol-2");
    expect(world.before(plan, "delete-actor")).toMatchObject({
      state: "failed",
      note: expect.stringContaining("vol-2"),
    });
  });
});

test("a delete stops if the disk's owner has since answered Keep", () => {
  const world = staged({ listed: true });
  const plan = world.plan("recover-actor", target, { action: "delete" });
  world.store.remember(noteOn<any>(OwnerQuestions, "uid-vol-1", { answer: { choice: "keep", until: null, at: 0 } }));
  expect(world.before(plan, "delete-actor")).toMatchObject({ state: "failed", note: expect.stringContaining("Keep") });
});

test("a delete stops if the disk has since been marked to be kept", () => {
  const world = staged({ listed: true });
  const plan = world.plan("recover-actor", target, { action: "delete" });
  world.disk("vol-1", { tags: { [KEEP_TAG]: "evidence" } });
  expect(world.before(plan, "delete-actor")).toMatchObject({ state: "failed", note: expect.stringContaining("kept") });
});

describe("a crashed actor whose disk another actor awaits", () => {
  const deletion = (world) => world.plan("recover-actor", target, { action: "delete" });

  test.each([true, false])("cannot be deleted, and is pointed to Free and Revert (a cloud lists it: %s)", (listed) => {
    const world = staged({ listed });
    const waiter = world.actor("team/next", "RESUMING", "vol-1");
    world.store.put({ ...waiter, node: "elsewhere" });
    world.put(node("old", { providerID: "aws:///zone/i-1" }));
    const { steps, blockers, choices } = deletion(world);
    expect([steps, blockers[0].message]).toEqual([
      [],
      expect.stringContaining("team/next is waiting for the same disk"),
    ]);
    const ways = blockers.flatMap(({ remedy }) => remedy ?? []);
    expect(ways.map(({ title }) => title)).toEqual(["Free the disk", "Revert the actor"]);
    for (const way of ways) expect(world.plan(way.playbook, way.target, way.options).blockers).toEqual([]);
    expect(choices[0].values.find(({ value }) => value === "delete").disabled).toContain("team/next");
    const dead = world.inventory().resolve(target, Actors)!;
    expect(recoveryRemedies(dead, world.inventory()).map(({ options }) => options!.action)).toEqual(["revert", "free"]);
  });

  test("is not detached by a delete that was planned before the other began to resume", () => {
    const world = staged({ listed: true });
    world.actor("team/next", "SUSPENDED", "vol-1");
    const plan = deletion(world);
    expect([plan.blockers, world.before(plan, "detach-disk").state]).toEqual([[], "met"]);
    world.actor("team/next", "RESUMING", "vol-1");
    const mayGo = plan.steps.at(-2)!.preconditions.filter(({ type }) => type === "actor-disks-may-go");
    expect(world.judge(mayGo)).toMatchObject({
      state: "failed",
      note: expect.stringContaining("waiting for the same disk"),
    });
  });
});
