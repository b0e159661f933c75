import { describe, expect, test } from "vitest";
import { sumOfBytes } from "@/server/model/lists";
import type { Plan } from "@/server/model/plan";
import { describeResult } from "@/server/model/result";
import { GIB } from "@/server/model/words";
import { runItems } from "@/server/views/run-items";
import { cinderTag, cloudWorld, diskRef, uuid } from "@/testing/cloud-world";
import { withFields } from "@/testing/world";
import { itemResults, savingsOf, totalOf, withLateSights, type Reach } from "./result";

const DONE: Reach = { status: "done", note: null, acted: true };
const item = (playbook: string, name: string) => ({
  playbook,
  target: { source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name },
});

/** By lane: how many of its steps are done, and what became of the next. */
function reached(plan: Plan, lanes: Record<string, [done: number, next?: Partial<Reach>]>) {
  const seen = new Map<string, number>();
  return new Map(
    plan.steps.flatMap(({ lane }, position): [number, Reach][] => {
      const at = seen.get(lane) ?? 0;
      const [done, next] = lanes[lane];
      seen.set(lane, at + 1);
      if (at < done) return [[position, DONE]];
      return at === done && next ? [[position, { status: "skipped", note: null, acted: false, ...next }]] : [];
    }),
  );
}
const firstRelease = ({ storage: _storage, volumes: _volumes, ...plan }: Plan): Plan => plan;

describe("a batch", () => {
  const world = cloudWorld("aws");
  for (const [name, size] of Object.entries({ a: 1, b: 2, c: 4, d: 8, e: 16 })) {
    const [, pv] = world.claim(`shop/${name}`, `vol-${name}`, { type: "gp3", bytes: size * GIB });
    world.put(withFields(pv, { spec: { capacity: { storage: `${size}Gi` } } }));
  }
  const items = ["a", "b", "c", "d"].map((name) => item("delete-orphan", name));
  // Each delete: record, copy, delete the claim, see the PV go, see the disk go.
  const plan = world.plan("batch", items[0].target, {
    items: [item("delete-orphan", "missing"), ...items, item("quarantine", "e")],
  });
  const reaches = reached(plan, {
    "1.main": [5],
    "2.main": [4, {}],
    "3.main": [2, { status: "failed", note: "Denied." }],
    "4.main": [1],
    "5.main": [3],
  });

  test.each([
    ["this release", plan],
    ["the first release", firstRelease(plan)],
  ])("of %s counts what was seen gone, and tells done from partly done and untouched", (_release, stored) => {
    const result = totalOf(itemResults(stored, reaches));
    expect(result).toEqual({
      items: { done: 2, partlyDone: 2, untouched: 1 },
      freed: { bytes: GIB, monthlyCost: expect.closeTo(0.08) },
      beingFreed: { bytes: 2 * GIB, monthlyCost: expect.closeTo(0.16) },
    });
    expect(describeResult(result)).toBe(
      "Of 5 items: 2 done, 2 partly done, 1 untouched. 1 GiB is freed. The delete of 2 GiB was sent, and has not been seen to finish.",
    );
    expect(totalOf(itemResults(stored, new Map(plan.steps.map((_, i) => [i, DONE])))).freed.bytes).toBe(15 * GIB);
  });

  test("lists each by its claim, with what stopped first", () => {
    const rows = runItems(plan, itemResults(plan, reaches), reaches);
    expect(rows.map(({ name, state, freed }) => `${name} ${state} ${freed.bytes / GIB}`)).toEqual([
      "PVC shop/c partlyDone 0",
      "PVC shop/b partlyDone 0",
      "PVC shop/d untouched 0",
      "PVC shop/a done 1",
      "PVC shop/e done 0",
    ]);
    expect(rows[0].at).toMatchObject({ title: "Delete PVC shop/c", status: "failed", note: "Denied." });
  });

  test("counts a delete that it sent once that is seen to finish, and never one that it did not send", () => {
    const late = (isGone) => totalOf(withLateSights(itemResults(plan, reaches), isGone));
    expect(late(({ kind }) => kind !== "Disk").freed.bytes).toBe(GIB);
    expect(late(() => true)).toMatchObject({
      items: { done: 3, partlyDone: 1, untouched: 1 },
      freed: { bytes: 3 * GIB },
      beingFreed: { bytes: 0 },
    });
  });

  test("saves each disk once, however many runs claim it", () => {
    const all = itemResults(plan, new Map(plan.steps.map((_, i) => [i, DONE])));
    expect(savingsOf([itemResults(plan, reaches), all]).map((saved) => sumOfBytes(saved) / GIB)).toEqual([1, 14]);
  });
});

test("a disk that the cloud deleted is freed though its PV is left, and a stale wait proves nothing", () => {
  const world = cloudWorld("aws");
  const [claim, pv] = world.claim("shop/a", "vol-a");
  const deleted = world.plan("delete-orphan", claim, { safetyCopy: false });
  const stale = itemResults(deleted, reached(deleted, { main: [0, { status: "stale", acted: true }] }));
  expect(totalOf(withLateSights(stale, () => true)).freed.bytes).toBe(0);

  world.remove(claim);
  world.put(withFields(pv, { status: { phase: "Failed" } }));
  const plan = world.plan("delete-orphan", pv, { safetyCopy: false });
  const upToDisk = plan.steps.findIndex(({ act }) => act?.type === "delete-disk") + 1;
  for (const stored of [plan, firstRelease(plan)])
    expect(totalOf(itemResults(stored, reached(plan, { main: [upToDisk] })))).toMatchObject({
      items: { partlyDone: 1 },
      freed: { bytes: GIB },
    });
});

test("a safety copy in a batch saves nothing, and takes nothing from the rest", () => {
  const world = cloudWorld("aws");
  world.claim("shop/a", "vol-a");
  world.copy("snap", { key: "k", expiresAt: 1, bytes: 50 * GIB });
  const copy = { playbook: "delete-copy", target: { ...diskRef("snap"), kind: "DiskCopy" } };
  const plan = world.plan("batch", copy.target, { items: [copy, item("delete-orphan", "a")] });
  for (const stored of [plan, firstRelease(plan)]) {
    const results = itemResults(stored, new Map(plan.steps.map((_, i) => [i, DONE])));
    expect([totalOf(results).freed.bytes, sumOfBytes(savingsOf([results])[0])]).toEqual([51 * GIB, GIB]);
  }
});

test("a teardown frees its root disks too, and each volume counts as it goes", () => {
  const world = cloudWorld("openstack");
  world.put({ apiVersion: "v1", kind: "Namespace", metadata: { name: "kube-system" } });
  world.node("n1", uuid(1));
  world.disk("root", { on: uuid(1), boot: true, bytes: 60 * GIB });
  world.claim("shop/a", uuid(2), { tags: cinderTag("shop") });
  const plan = world.plan("teardown-cluster", { source: "lab", kind: "Namespace", name: "kube-system" });
  expect([plan.frees.bytes, plan.summary]).toEqual([
    61 * GIB,
    expect.stringContaining("root disks that it leaves (60 GiB)"),
  ]);
  const upToHandOver = plan.steps.findIndex(({ act }) => act?.type === "manual");
  expect(totalOf(itemResults(plan, reached(plan, { main: [upToHandOver] })))).toMatchObject({
    items: { done: 1, partlyDone: 0, untouched: 1 },
    freed: { bytes: GIB },
  });
});
