import { describe, expect, test } from "vitest";
import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import { DiskCopies } from "@/server/model/cloud";
import type { Plan } from "@/server/model/plan";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { remainderOf } from "@/server/runs/replan";
import { actsOf, cloudWorld, DRIVERS } from "@/testing/cloud-world";
import { bound, NOW, withFields, worldOf } from "@/testing/world";
import { podOn } from "@/testing/world-parts";
import { makePlan } from "../make-plan";

/** Plans again as if the run had stopped at its first step that destroys data, a minute after it began. */
function again(world, plan: Plan, history = {}): Plan {
  const at = plan.steps.findIndex(({ destroysData }) => destroysData);
  const times = new Map(plan.steps.slice(0, at).map(({ id }) => [id, { startedAt: NOW, doneAt: NOW + MINUTE }]));
  const stopped = {
    plan,
    status: "failed",
    unfinished: plan.steps.slice(at),
    history: { runId: "run", times, freed: new Set<string>(), watchedSince: NOW - DAY, ...history },
  };
  return makePlan({ id: `${plan.id}-next`, ...remainderOf(stopped, world.inventory()) }, world.inventory());
}

const GCE_DISK = "projects/p/zones/z/disks/vol-1";

function staged(provider: keyof typeof DRIVERS, disk = {}, batch = false) {
  const world = cloudWorld(provider, { settings: { graceMs: 0 } });
  const handle = provider === "gcp" ? GCE_DISK : "vol-1";
  const [claim] = world.claim("shop/data", handle, disk);
  const single = world.plan("delete-orphan", claim);
  const items = [{ playbook: "delete-orphan", target: single.target }];
  const plan = batch ? world.plan("batch", claim, { items }) : single;
  const { key, expiresAt } = plan.steps[1].act as any;
  const copy = (fields = {}) => world.copy("first", { disk: handle, key, expiresAt, ...fields });
  copy();
  world.findings();
  world.now += 10 * MINUTE;
  return { world, plan, copy };
}
const copiesAgain = (plan: Plan) => plan.steps.some(({ act }) => act?.type === "copy-disk");
const removeCopy = (world) => world.store.remove("cloud", DiskCopies, undefined, "first");
const user = podOn("shop/user", "n1", ["data"]);
const used = (world) => {
  world.put(user);
  world.findings();
  world.remove(user);
  world.findings();
  world.now += MINUTE;
};

const mountedByHand = (world) => {
  world.disk("vol-1", { on: "i-1" });
  world.findings();
  world.disk("vol-1");
  world.findings();
  world.now += MINUTE;
};

describe("a plan for what a stopped run left", () => {
  test.each([false, true])("uses that run's copy, says so, and does so the next time too (batch: %s)", (batch) => {
    const { world, plan } = staged("aws", {}, batch);
    const next = again(world, plan);
    expect([actsOf(next), next.blockers]).toEqual([["delete data"], []]);
    expect(next.steps[0].title).toMatch(/^Use the last run's safety copy/);
    expect(next.undo).toEqual({ possible: true, text: expect.stringContaining("that the last run made") });
    expect(actsOf(again(world, next))).toEqual(["delete data"]);
  });

  test.each<[string, (stage: ReturnType<typeof staged>) => unknown]>([
    ["is gone", ({ world }) => removeCopy(world)],
    ["failed", ({ copy }) => copy({ state: "failed" })],
    ["is still being made", ({ copy }) => copy({ state: "creating" })],
    ["would go with its disk", ({ copy }) => copy({ outlivesDisk: false })],
    ["expires soon", ({ copy }) => copy({ expiresAt: NOW + DAY })],
    ["is older than a pod's use of the PVC", ({ world }) => used(world)],
    ["is older than a machine's use of the disk", ({ world }) => mountedByHand(world)],
    ["is older than the disk's last detach", ({ world }) => world.disk("vol-1", { detachedAt: NOW + 1000 })],
    ["is of a disk that is attached now", ({ world }) => world.disk("vol-1", { on: "i-1" })],
    ["is of another disk of that name", ({ world }) => world.disk("vol-1", { uid: "another" })],
    ["has only our word for it, and is hours old", ({ world }) => (world.now += 2 * HOUR)],
  ])("makes a new copy if the old one %s", (_what, change) => {
    const stage = staged("aws");
    change(stage);
    expect(copiesAgain(again(stage.world, stage.plan))).toBe(true);
  });

  test("after a restart, goes only by a cloud's own record of detaches", () => {
    const restarted = { watchedSince: NOW + 5 * MINUTE };
    const [unrecorded, recorded] = [staged("aws"), staged("gcp", { detachedAt: NOW - DAY })];
    recorded.world.now += 5 * HOUR;
    expect([unrecorded, recorded].map(({ world, plan }) => copiesAgain(again(world, plan, restarted)))).toEqual([
      true,
      false,
    ]);
  });

  test("does not take the end of Cinder's backup for a use, as it does any later change", () => {
    const { world, plan } = staged("openstack", { detachedAt: NOW - DAY });
    const after = (ms: number) => (world.disk("vol-1", { detachedAt: NOW + ms }), copiesAgain(again(world, plan)));
    expect([after(MINUTE - 1000), after(2 * MINUTE)]).toEqual([false, true]);
  });

  test("does not take a change for Cinder's own if no server may have been watching then", () => {
    const { world, plan } = staged("openstack", { detachedAt: NOW - DAY });
    world.disk("vol-1", { detachedAt: NOW + MINUTE / 2 });
    expect(copiesAgain(again(world, plan, { watchedSince: NOW + MINUTE - 1000 }))).toBe(true);
  });

  test("stops if the volume is used, or the copy goes, after it was planned", () => {
    const { world, plan } = staged("gcp", { detachedAt: NOW - DAY });
    const [reuse, destroy] = again(world, plan).steps;
    expect(world.judge([...reuse.preconditions, ...destroy.preconditions]).state).toBe("met");
    world.disk(GCE_DISK, { detachedAt: NOW + MINUTE });
    expect(world.judge(reuse.preconditions).note).toContain("may no longer match");
    removeCopy(world);
    expect(world.judge(destroy.preconditions).note).toMatch(/safety copy of .* is gone/);
  });

  test("uses a VolumeSnapshot once that is ready", () => {
    const [claim, pv] = bound("shop/data", { driver: DRIVERS.aws });
    const world = worldOf([claim, pv, snapshotClass("s", DRIVERS.aws)]);
    const plan = world.plan("delete-orphan", claim);
    const after = (readyToUse: boolean) => {
      world.put(withFields((plan.steps[0].act as any).manifest, { status: { readyToUse } }));
      return again(world, plan).steps.flatMap(({ act }) => act?.type ?? []);
    };
    expect([after(false), after(true)]).toEqual([["create", "delete"], ["delete"]]);
  });
});
