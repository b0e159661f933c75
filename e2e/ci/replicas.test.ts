import { describe, expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { benchesForFile, deleting, holdNextAct, person } from "@/testing/run-bench";
import { moveHistoryCommand } from "@/server/cli/move-history";

const bench = benchesForFile("postgresql");

async function pair(context, options = {}) {
  const one = await bench(context, options);
  return [one, await one.another()];
}

const event = (summary: string) => ({ who: "planner", action: "test.write", outcome: "succeeded" as const, summary });

describe.concurrent("two replicas on PostgreSQL", () => {
  test("start together on an empty database, and write one chain", async (context) => {
    const options = await bench.databases.next();
    const replicas = await Promise.all([bench(context, options), bench(context, options)]);
    await Promise.all(Array.from({ length: 60 }, (_, i) => replicas[i % 2].runtime.audit.append(event(`${i}`))));
    expect(await replicas[0].call("audit.verify", {})).toMatchObject({ intact: true, entries: 60 });
  });

  test("make one run of a plan applied on both, and steer it from either", async (context) => {
    const [one, two] = await pair(context, { config: { approvals: { required: true } } });
    const heard = new Set();
    two.runtime.changes.subscribe((topic) => heard.add(topic));
    const plan: any = await one.plan(["a", "b"].map((name) => deleting(one.cluster.add(name), { destroysData: true })));
    const [run, same] = await Promise.all([one.apply(plan), two.apply(plan)]);
    expect(same.id).toBe(run.id);
    const held = holdNextAct(one.cluster);
    await two.as(person("approver")).call("runs.approve", { id: run.id, planHash: plan.hash });
    await held.reached;
    await one.call("freeze.set", { frozen: true, reason: "Incident" });
    held.release();
    await two.untilWaiting(run, "freeze");
    await eventually("word of the freeze", () => heard.has("settings"));
    await two.call("freeze.set", { frozen: false, reason: "Over" });
    expect([(await one.untilRun(run)).status, one.cluster.effects]).toEqual(["succeeded", ["delete a", "delete b"]]);
  });

  test("fence off a holder whose run has been taken over", async (context) => {
    const [one, two] = await pair(context);
    const held = holdNextAct(one.cluster, "after");
    const run = await one.start(["a", "b"].map((name) => deleting(one.cluster.add(name), { group: "g" })));
    await held.reached;
    // What a long stall comes to: the lease has run out before the holder could renew it.
    const second = holdNextAct(one.cluster);
    await one.sql(`UPDATE "Run" SET "leaseToken" = "leaseToken" + 1, "leaseUntil" = 0`);
    await second.reached;
    held.release();
    second.release();
    expect([(await two.untilRun(run)).status, one.cluster.effects]).toEqual(["succeeded", ["delete a", "delete b"]]);
    await Promise.all([one.stop(), two.stop()]);
    // The new holder saw no answer to the first delete. The old holder, which did, may write nothing more.
    expect(await (await one.another()).trail({ action: "act" })).toEqual(
      ["intended", "unknown", "succeeded", "intended", "succeeded"].map((outcome) => `act.delete ${outcome}`),
    );
  });

  test("share notes", async (context) => {
    const [one, two] = await pair(context);
    for (const value of ["seen", null]) {
      await one.runtime.noteStore.write({ topic: "t", key: "k", value });
      await eventually(
        `the note to be ${value}`,
        () => (two.runtime.inventoryService.facts.note("t", "k") ?? null) === value,
      );
    }
    expect(two.runtime.inventoryService.facts.notes("t").size).toBe(0);
  });
});

test("a run goes on after PostgreSQL restarts, and the replicas hear each other again", async (context) => {
  const [one, two] = await pair(context);
  const held = holdNextAct(one.cluster, "after");
  const run = await one.start(["a", "b"].map((name) => deleting(one.cluster.add(name))));
  await held.reached;
  const restarted = bench.databases.restart();
  held.release();
  await restarted;
  expect([(await two.untilRun(run)).status, one.cluster.effects]).toEqual(["succeeded", ["delete a", "delete b"]]);
  await one.runtime.noteStore.write({ topic: "t", key: "k", value: 1 });
  await eventually("the note", () => two.runtime.inventoryService.facts.note("t", "k") === 1);
});

test("move-history takes everything from SQLite, and the chain and a paused run go on", async (context) => {
  const old = await bench(context, { databaseUrl: undefined });
  await old.runtime.noteStore.write({ topic: "t", key: "k", value: 1 });
  const target = { source: "lab", kind: "PersistentVolume", name: "pvc-1" };
  const before = { spec: { claimRef: { namespace: "shop", name: "orders" } } };
  await old.runtime.audit.append({ ...event("Purged"), target, before });
  const held = holdNextAct(old.cluster);
  const run = await old.start(
    Array.from({ length: 230 }, (_, i) =>
      i < 2 ? deleting(old.cluster.add(`p${i}`)) : deleting(old.cluster.add(`p${i}`), { act: null, done: [] }),
    ),
  );
  await held.reached;
  await old.call("runs.pause", run);
  held.release();
  await old.untilWaiting(run, "pause");
  const [entries, { head }] = [await old.all("/audit"), await old.call("audit.verify", {})];
  const { databaseUrl } = await bench.databases.next();
  await expect(moveHistoryCommand(old.dataDir, databaseUrl)).rejects.toThrow("Another Unberth process");
  await old.stop();

  expect(await moveHistoryCommand(old.dataDir, databaseUrl)).toContain(
    `1 run into PostgreSQL. The chain verifies there, and ends in ${head?.hash}`,
  );
  await expect(moveHistoryCommand(old.dataDir, databaseUrl)).rejects.toThrow("has a history of its own");
  const moved = await old.another({ databaseUrl });
  expect([await moved.all("/audit"), moved.runtime.inventoryService.facts.note("t", "k")]).toEqual([entries, 1]);
  expect(await moved.all("/audit", { q: "shop/orders" })).toMatchObject([{ summary: "Purged", claim: "shop/orders" }]);
  await moved.call("runs.resume", run);
  expect(await moved.untilRun(run)).toMatchObject({ status: "succeeded", stepsDone: 230 });
  expect(await moved.call("audit.verify", head!)).toMatchObject({ intact: true });
});
