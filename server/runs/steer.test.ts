import { describe, expect, test } from "vitest";
import { eventually } from "@/lab/eventually";
import { noneLabelled } from "@/testing/pod-playbook";
import { benchesForFile, deleting, holdNextAct, labelIs, person } from "@/testing/run-bench";
import { expireApprovals } from "./approvals";

const bench = benchesForFile();

/** A group of two deletes and then a third, held in the middle of the first. */
async function midGroup(context) {
  const b = await bench(context);
  const [a, pair, last] = ["a", "pair", "last"].map((name) => b.cluster.add(name));
  const held = holdNextAct(b.cluster);
  const guarded = (pod, more = {}) => deleting(pod, { preconditions: [labelIs(pod, "keep", null)], ...more });
  const { id } = await b.start([guarded(a, { group: "g" }), guarded(pair, { group: "g", done: [] }), guarded(last)]);
  await held.reached;
  return { b, id, release: held.release };
}

describe.concurrent("steering", () => {
  test("a cancel lets the group finish, and frees the locks", async (context) => {
    const { b, id, release } = await midGroup(context);
    await b.call("runs.cancel", { id });
    b.cluster.label("pair", { keep: "too late" });
    release();
    expect(await b.untilRun({ id })).toMatchObject({ status: "cancelled", message: "Cancelled after 2 of 3 steps." });
    expect(b.cluster.effects).toEqual(["delete a", "delete pair"]);
    expect(await b.runtime.store.db.lock.count()).toBe(0);
    await expect(b.call("runs.pause", { id })).rejects.toThrow("already ended");
  });

  test("a pause holds between groups, and what changed meanwhile is seen", async (context) => {
    const { b, id, release } = await midGroup(context);
    await b.call("runs.pause", { id });
    release();
    expect(await b.untilWaiting({ id }, "pause")).toMatchObject({ status: "waiting", stepsDone: 2 });
    b.cluster.label("last", { keep: "yes" });
    await b.call("runs.resume", { id });
    expect([(await b.untilRun({ id })).status, b.cluster.effects]).toEqual(["stale", ["delete a", "delete pair"]]);
  });

  test("a freeze holds runs between groups and refuses new ones, and only a full admin throws it", async (context) => {
    const { b, id, release } = await midGroup(context);
    const freeze = { frozen: true, reason: "Incident" };
    for (const grant of [{}, { role: "admin", namespaces: ["shop"] }])
      await expect(b.as(person("other", grant)).call("freeze.set", freeze)).rejects.toMatchObject({
        code: "forbidden",
      });
    await b.call("freeze.set", freeze);
    release();
    expect(await b.untilWaiting({ id }, "freeze")).toMatchObject({ stepsDone: 2 });
    await expect(b.start([deleting(b.cluster.add("new"))])).rejects.toThrow("frozen by planner (Incident)");
    await b.call("freeze.set", { frozen: false, reason: "Over" });
    expect(await b.untilRun({ id })).toMatchObject({ status: "succeeded" });
    expect(await b.trail({ action: "freeze", outcome: "succeeded" })).toEqual([
      "freeze.start succeeded",
      "freeze.end succeeded",
    ]);
  });

  test("a cancel ends a wait that nothing of its group follows", async (context) => {
    const b = await bench(context);
    const run = await b.start([deleting(b.cluster.add("a", { finalizers: ["example.test/hold"] }))]);
    await b.untilStep(run, 0, "waiting");
    await b.call("runs.cancel", run);
    expect(await b.untilRun(run)).toMatchObject({
      status: "cancelled",
      steps: [{ note: expect.stringContaining("changes were sent") }],
    });
  });

  test("a manual step waits for a person, across a restart too", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a");
    const manual = {
      title: "Repartition",
      reason: "",
      target,
      act: { type: "manual", target, instructions: "Do it." },
    };
    const { id } = await b.start([manual, deleting(target)]);
    await b.untilWaiting({ id }, "person");
    await b.stop();
    const again = await b.another();
    await expect(again.call("runs.confirm", { id, stepId: "step-2" })).rejects.toThrow("not waiting for a person");
    expect(b.cluster.effects).toEqual([]);
    await again.as(person("operator")).call("runs.confirm", { id, stepId: "step-1" });
    expect(await again.untilRun({ id })).toMatchObject({ status: "succeeded" });
    expect(await again.all("/audit", { action: "step.confirm" })).toMatchObject([{ who: "operator" }]);
  });

  test(
    "a plan of 200 lanes is bounded, shares its lists, pauses, and is read in small pages",
    { timeout: 240_000 },
    async (context) => {
      const b = await bench(context);
      let [inFlight, most, asked] = [0, 0, false];
      b.cluster.onAct = async (_act, land) => {
        most = Math.max(most, ++inFlight);
        await eventually("the pause to be asked for", () => asked);
        inFlight--;
        land();
      };
      const preconditions = [noneLabelled({ label: "busy" })];
      const run = await b.start(
        Array.from({ length: 200 }, (_, i) => deleting(b.cluster.add(`p${i}`), { lane: `${i}`, preconditions })),
      );
      await eventually("a full house", () => inFlight >= 16);
      await b.call("runs.pause", run);
      asked = true;
      const paused: any = await b.untilWaiting(run, "pause");
      expect([paused.stepsDone, b.cluster.effects.length]).toEqual([16, 16]);
      expect([paused.steps.length, paused.plan.steps.length, paused.plan.options]).toEqual([100, 100, {}]);
      await b.call("runs.resume", run);

      expect(await b.untilRun(run)).toMatchObject({ status: "succeeded", stepsDone: 200 });
      expect([new Set(b.cluster.effects).size, b.cluster.effects.length]).toEqual([200, 200]);
      expect(most).toBe(16);
      expect(b.cluster.reads.filter(({ name }) => !name).length).toBeLessThan(30);
      const last = await b.call("runs.get", { id: run.id, cursor: "190" });
      expect([last.steps.length, last.steps[0].stepId, last.plan.steps[0].id, last.nextCursor]).toEqual([
        10,
        "step-191",
        "step-191",
        null,
      ]);
    },
  );
});

describe.concurrent("approvals", () => {
  async function requested(context, approvals = {}) {
    const b = await bench(context, { config: { approvals: { required: true, ...approvals } } });
    const run: any = await b.start([deleting(b.cluster.add("a"), { destroysData: true })]);
    return { b, run, id: run.id, planHash: run.plan.hash, approver: b.as(person("approver")) };
  }

  test("a plan that destroys data waits for a second person, who names that exact plan", async (context) => {
    const { b, run, id, planHash, approver } = await requested(context);
    expect(run).toMatchObject({ status: "waiting", waitingFor: "approval" });
    expect(await b.run([deleting(b.cluster.add("harmless"))])).toMatchObject({ status: "succeeded" });
    expect(await approver.call("runs.inbox", {})).toMatchObject({
      total: 1,
      items: [{ id, planHash, cannotApprove: null }],
    });

    const ownToken = { ...person("planner"), name: "planner's token", via: "token" as const };
    for (const principal of [ownToken, person("viewer", { role: "viewer" })])
      await expect(b.as(principal).call("runs.approve", { id, planHash })).rejects.toMatchObject({ code: "forbidden" });
    await expect(approver.call("runs.approve", { id, planHash: "0".repeat(64) })).rejects.toThrow("not the hash");
    await b.call("runs.pause", { id });
    await b.call("runs.resume", { id });
    expect([(await b.call("runs.get", { id })).waitingFor, b.cluster.effects]).toEqual([
      "approval",
      ["delete harmless"],
    ]);

    await approver.call("runs.approve", { id, planHash });
    expect(await b.untilRun(run)).toMatchObject({ status: "succeeded", startedBy: "planner", approvedBy: "approver" });
    expect(
      (await b.all("/audit", { run: id })).map(({ who, action, outcome }) => `${who} ${action} ${outcome}`),
    ).toEqual(
      expect.arrayContaining([
        "planner approval.request intended",
        "viewer runs.approve refused",
        "approver approval.grant succeeded",
      ]),
    );
  });

  test("a rejection ends the run with its reason", async (context) => {
    const { b, id, planHash, approver } = await requested(context);
    expect(await approver.call("runs.reject", { id, reason: "Still needed" })).toMatchObject({
      status: "cancelled",
      message: "Rejected by approver: Still needed",
    });
    await expect(approver.call("runs.approve", { id, planHash })).rejects.toMatchObject({ code: "conflict" });
    expect(b.cluster.effects).toEqual([]);
  });

  test("one's own plan cannot be rejected, and is withdrawn by a cancel", async (context) => {
    const { b, id } = await requested(context);
    const { cannotApprove } = await b.call("runs.get", { id });
    expect(cannotApprove).toContain("To withdraw it, cancel the run.");
    await expect(b.call("runs.reject", { id, reason: "Mine" })).rejects.toMatchObject({
      code: "forbidden",
      message: cannotApprove,
    });
    expect(await b.call("runs.cancel", { id })).toMatchObject({ message: "Cancelled before it was approved." });
  });

  test("the config can ask for an admin, and an unanswered request expires", async (context) => {
    const { b, run, id, planHash, approver } = await requested(context, { role: "admin", expireAfter: "2s" });
    await expect(approver.call("runs.approve", { id, planHash })).rejects.toThrow(/admin role|already ended/);
    await eventually(
      "expiry",
      async () => (await expireApprovals(b.runtime.runs.services), (await b.call("runs.inbox", {})).total === 0),
    );
    expect(await b.untilRun(run)).toMatchObject({
      status: "cancelled",
      message: "Nobody approved it within 2 seconds.",
    });
  });

  test("the system's own plans need it too", async (context) => {
    const b = await bench(context, { config: { approvals: { required: true } } });
    const target = b.cluster.add("a");
    const options = JSON.parse(JSON.stringify({ steps: [deleting(target, { destroysData: true })] }));
    const ordering = await b.plan([deleting(b.cluster.add("ordering"), { destroysData: true })], { affects: [target] });
    const order: any = await b.apply(ordering);
    const later = () =>
      b.runtime.runs.planAndApply(
        { planId: ordering.id, playbook: "given", target, bytes: null },
        { options, reason: "Expired", grantsNow: async ({ grants }) => grants },
      );
    await expect(later()).rejects.toMatchObject({ code: "forbidden" });
    await b.as(person("approver")).call("runs.approve", { id: order.id, planHash: order.plan.hash });
    await b.untilRun(order);
    const run = await later();
    expect(run).toMatchObject({ waitingFor: "approval" });
    expect((await b.call("runs.get", { id: run.id })).cannotApprove).toContain("your own plan");
  });
});
