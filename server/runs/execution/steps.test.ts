import { describe, expect, test } from "vitest";
import { entryOf } from "@/server/audit/chain";
import { entryMessage } from "@/server/integrations/webhook-messages";
import { Fault } from "@/server/model/fault";
import { Refusal } from "@/server/sources/kubernetes/faults";
import { deleteLabelled, neverReadable, noneLabelled } from "@/testing/pod-playbook";
import { benchesForFile, deleting, holdNextAct, labelIs } from "@/testing/run-bench";
import { MOST_FAILED_LANES } from "./execute";

const bench = benchesForFile();
const statuses = (run) => run.steps.map(({ status }) => status);
const waiting = (target, more) => ({
  title: "Wait",
  reason: "",
  target,
  done: [noneLabelled({ label: "sick" })],
  waitsFor: "health",
  ...more,
});

describe.concurrent("steps", () => {
  test("a lane that finds a fact changed stops as stale, and the others go on", async (context) => {
    const b = await bench(context);
    const [a, next, last, other] = ["a", "next", "last", "other"].map((name) => b.cluster.add(name));
    b.cluster.onAct = (_act, land) => (b.cluster.label("next", { keep: "yes" }), land());
    const guarded = deleting(next, { preconditions: [labelIs(next, "keep", null)] });
    const run = await b.run([deleting(a), guarded, deleting(last), deleting(other, { lane: "other" })]);
    expect(statuses(run)).toEqual(["done", "stale", "skipped", "done"]);
    expect([run.status, run.message]).toEqual(["stale", expect.stringMatching(/keep is "yes"/)]);
    expect(b.cluster.effects.toSorted()).toEqual(["delete a", "delete other"]);
  });

  test("a list made before the lane's own act does not answer for it", async (context) => {
    const b = await bench(context);
    const preconditions = [noneLabelled({ label: "busy" })];
    const steps = ["a", "b"].map((name) => deleting(b.cluster.add(name), { preconditions, done: [] }));
    b.cluster.onAct = (_act, land) => (land(), b.cluster.add("new", { labels: { busy: "" } }));
    expect(statuses(await b.run(steps))).toEqual(["done", "stale"]);
  });

  test("an unread precondition is never met: it is tried until the deadline", async (context) => {
    const b = await bench(context);
    const guarded = deleting(b.cluster.add("b"), {
      preconditions: [noneLabelled({ label: "busy" })],
      deadlineSeconds: 1,
    });
    b.cluster.onRead = ({ name }) => name || Promise.reject(new Fault("unavailable", "Too many requests."));
    const run = await b.run([deleting(b.cluster.add("a")), guarded]);
    expect([run.status, run.message]).toEqual([
      "failed",
      expect.stringMatching(/pod shop\/b after \d+ seconds?.*Too many requests/),
    ]);
    expect(b.cluster.effects).toEqual(["delete a"]);
  });

  test("the intent is on record when the act arrives, for each act of a selection", async (context) => {
    const b = await bench(context);
    const pods = ["a", "b"].map((name) => b.cluster.add(name, { labels: { old: "" } }));
    const held = holdNextAct(b.cluster);
    const run = await b.start([
      { title: "Sweep", reason: "", target: pods[0], select: deleteLabelled({ label: "old" }) },
    ]);
    await held.reached;
    expect(await b.trail({ action: "act" })).toEqual(["act.delete intended", "act.delete intended"]);
    expect((await b.call("runs.get", run)).steps[0].acts.map(({ target }) => target)).toEqual(pods);
    await expect(b.start([deleting(pods[1])])).rejects.toMatchObject({ code: "conflict" });
    b.cluster.add("b", { labels: { old: "" } });
    held.release();
    expect([(await b.untilRun(run)).status, b.cluster.effects]).toEqual(["succeeded", ["delete a"]]);
  });

  test("an act whose reply is lost is not made again, nor stale by its own effect", async (context) => {
    const b = await bench(context);
    const a = b.cluster.add("a");
    b.cluster.onAct = (_act, land) => (land(), Promise.reject(new Fault("unavailable", "Timed out.")));
    const run = await b.run([deleting(a, { preconditions: [labelIs(a, "keep", null)] })]);
    expect([run.status, b.cluster.effects]).toEqual(["succeeded", ["delete a"]]);
  });

  test("an act that did not land is repeated only after another look", async (context) => {
    const b = await bench(context);
    const tried = new Set();
    b.cluster.onAct = ({ target }, land) => {
      if (tried.has(target.name)) return land();
      tried.add(target.name);
      b.cluster.label("kept", { keep: "yes" });
      throw new Fault("unavailable", "Timed out.");
    };
    const guarded = (pod) => deleting(pod, { preconditions: [labelIs(pod, "keep", null)] });
    const kept = b.cluster.add("kept");
    expect(await b.run([guarded(kept)])).toMatchObject({ status: "stale" });
    expect(await b.run([guarded(b.cluster.add("a"))])).toMatchObject({ status: "succeeded" });
    expect(b.cluster.effects).toEqual(["delete a"]);
    expect(await b.trail({ action: "act", uid: kept.uid })).toEqual(["act.delete intended", "act.delete unknown"]);
  });

  test("an act that was turned away unread is never in doubt", async (context) => {
    const b = await bench(context);
    b.cluster.onAct = () => Promise.reject(new Refusal(429, { message: "It would break a budget" }));
    const run = await b.run([deleting(b.cluster.add("a"), { deadlineSeconds: 0.1 })]);
    expect(run).toMatchObject({ status: "failed", unknownOutcomes: [] });
    expect(await b.trail({ action: "act" })).toEqual(["act.delete intended", "act.delete failed"]);
  });

  test("a cancel is heard while nothing can be read, and leaves the outcome unknown", async (context) => {
    const b = await bench(context);
    const down = () => Promise.reject(new Fault("unavailable", "Timed out."));
    b.cluster.onAct = (_act, land) => (land(), (b.runtime.inventoryService.live("lab").manifest = down), down());
    const run = await b.start([deleting(b.cluster.add("a"))]);
    await b.untilEffect("delete a");
    await b.call("runs.cancel", run);
    expect(await b.untilRun(run)).toMatchObject({ status: "cancelled", steps: [{ outcomeUnknown: true }] });
    const [finish] = await b.runtime.store.db.auditEntry.findMany({ where: { action: "run.finish" } });
    expect(entryMessage(entryOf(finish), { events: ["failed-runs"] })).toMatch(/was cancelled.*not known whether/);
  });

  test("a gap that a check calls forbidden is not waited out", async (context) => {
    const b = await bench(context);
    const guarded = deleting(b.cluster.add("b"), { preconditions: [neverReadable({})] });
    const run = await b.run([deleting(b.cluster.add("a")), guarded]);
    expect(run).toMatchObject({ status: "failed", message: expect.stringMatching(/^widgets in lab.*No role/) });
  });

  test("many failures stop the lanes that have not begun", async (context) => {
    const b = await bench(context);
    b.cluster.onAct = () => Promise.reject(new Fault("refused", "The webhook says no."));
    const run: any = await b.run(
      Array.from({ length: 60 }, (_, i) => deleting(b.cluster.add(`p${i}`), { lane: `${i}` })),
    );
    expect([run.status, run.message]).toEqual(["failed", expect.stringContaining("The webhook says no.")]);
    expect(run.counts.failed).toBeGreaterThanOrEqual(MOST_FAILED_LANES);
    expect(run.counts.skipped).toBeGreaterThan(30);
  });

  test("a remembered note outlives the process", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a");
    await b.run([
      { title: "Note", reason: "", target, act: { type: "remember", target, topic: "t", key: "k", value: { n: 1 } } },
    ]);
    expect(b.runtime.inventoryService.facts.note("t", "k")).toEqual({ n: 1 });
    await b.stop();
    expect((await b.another()).runtime.inventoryService.facts.note("t", "k")).toEqual({ n: 1 });
  });
});

describe.concurrent("an instruction", () => {
  const quiet = [noneLabelled({ label: "busy" })];
  const byHand = (target, more = {}) => ({
    title: "By hand",
    reason: "",
    target,
    act: { type: "manual", target, instructions: "Do it." },
    ...more,
  });
  const afterGate = (target, more = {}) => [
    { title: "Look", reason: "", target, preconditions: quiet },
    byHand(target, more),
  ];
  const down = () => Promise.reject(new Fault("unavailable", "No answer."));

  test("rests on the step that looked just before it", async (context) => {
    const b = await bench(context);
    const run = await b.untilWaiting(await b.start(afterGate(b.cluster.add("a"))), "person");
    b.cluster.add("new", { labels: { busy: "" } });
    expect(await b.untilRun(run)).toMatchObject({ status: "stale", message: expect.stringContaining("withdrawn") });
  });

  test("may take away what that step read, as deleting a cluster does", async (context) => {
    const b = await bench(context);
    const { id } = await b.untilWaiting(await b.start(afterGate(b.cluster.add("a"))), "person");
    b.cluster.onRead = down;
    await b.call("runs.confirm", { id, stepId: "step-2" });
    expect((await b.untilRun({ id })).status).toBe("succeeded");
  });

  test("is not stale by its own effect", async (context) => {
    const b = await bench(context);
    const a = b.cluster.add("a");
    const step = byHand(a, { preconditions: [labelIs(a, "ok", null)], done: [labelIs(a, "ok", "yes")] });
    const { id } = await b.untilWaiting(await b.start([step]), "person");
    b.cluster.label("a", { ok: "yes" });
    await b.call("runs.confirm", { id, stepId: "step-1" });
    expect((await b.untilRun({ id })).status).toBe("succeeded");
  });

  test("that cannot be checked says so, and its confirmation waits for a look", async (context) => {
    const b = await bench(context);
    const a = b.cluster.add("a");
    const { id } = await b.untilWaiting(await b.start([byHand(a, { preconditions: quiet }), deleting(a)]), "person");
    b.cluster.onRead = down;
    b.cluster.add("new", { labels: { busy: "" } });
    await b.untilRun({ id }, ({ steps }) => steps[0].note?.startsWith("Hold off"));
    await b.call("runs.confirm", { id, stepId: "step-1" });
    await b.untilRun({ id }, ({ steps }) => steps[0].note?.startsWith("Trying again"));
    b.cluster.onRead = () => {};
    expect([(await b.untilRun({ id })).message, b.cluster.effects]).toEqual([
      expect.stringMatching(/confirmed the step, but.*labelled busy/),
      [],
    ]);
  });
});

describe.concurrent("waits", () => {
  test("time out with the object, the time waited and what was last seen", async (context) => {
    const b = await bench(context);
    const run = await b.run([
      deleting(b.cluster.add("a", { finalizers: ["example.test/hold"] }), { deadlineSeconds: 1 }),
    ]);
    expect(run.message).toMatch(
      /^Gave up on pod shop\/a after \d+ seconds? of waiting for pod shop\/a to be deleted.*held by example.test\/hold/,
    );
    expect((await b.trail()).slice(-2)).toEqual(["step.finish failed", "run.finish failed"]);
  });

  test("end at once on what can never come true", async (context) => {
    const b = await bench(context);
    const run = await b.start([waiting(b.cluster.add("a", { labels: { sick: "" } }), { deadlineSeconds: 3600 })]);
    await b.untilStep(run, 0, "waiting");
    b.cluster.label("a", { doomed: "yes" });
    expect(await b.untilRun(run)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("labelled sick"),
    });
  });

  test("go on past their deadline while a controller is seen to retry, and no longer", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a", { labels: { sick: "", retried: "yes" } });
    const run = await b.start([waiting(target, { deadlineSeconds: 0.2, retryDeadlineSeconds: 3600 })]);
    const followed = await b.untilRun(run, ({ steps }) => steps[0].deadlineAt! > Date.now() + 3_000_000);
    let looks = 0;
    b.cluster.onRead = () => {
      if (++looks === 3) b.cluster.label("a", { retried: "" });
    };
    expect(followed.status).toBe("running");
    expect([(await b.untilRun(run)).message, looks > 3]).toEqual([expect.stringMatching(/^Gave up on pod/), true]);
  });

  test("end at the later deadline, however long a controller retries", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a", { labels: { sick: "", retried: "yes" } });
    const run = await b.run([waiting(target, { deadlineSeconds: 0.2, retryDeadlineSeconds: 2 })]);
    expect(run.message).toMatch(/^Gave up on pod shop\/a after [2-9] seconds of waiting for health/);
  });

  test("on controllers that retry do not keep other lanes from starting", async (context) => {
    const b = await bench(context);
    b.cluster.add("sick", { labels: { sick: "", retried: "yes" } });
    const followed = Array.from({ length: 16 }, (_, i) =>
      waiting(b.cluster.add(`p${i}`), { lane: `l${i}`, retryDeadlineSeconds: 3600 }),
    );
    const run = await b.start([...followed, deleting(b.cluster.add("last"), { lane: "last" })]);
    await expect.poll(() => b.cluster.effects).toEqual(["delete last"]);
    b.cluster.label("sick", { doomed: "yes" });
    expect((await b.untilRun(run)).status).toBe("failed");
  });

  test("for several objects name the one that did not get there", async (context) => {
    const b = await bench(context);
    const [good, bad] = [b.cluster.add("good", { labels: { ok: "yes" } }), b.cluster.add("bad")];
    const done = [labelIs(good, "ok", "yes"), labelIs(bad, "ok", "yes")];
    const run = await b.run([waiting(good, { done, deadlineSeconds: 0.2 })]);
    expect([run.status, run.message]).toEqual(["failed", expect.not.stringContaining("good")]);
    expect(await b.trail({ action: "step", uid: bad.uid })).toEqual(["step.finish failed"]);
  });

  test("believe the live system, not the cache", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a");
    b.cluster.pods.get("a").metadata.labels.sick = "";
    expect(await b.run([waiting(target, { deadlineSeconds: 1 })])).toMatchObject({ status: "failed" });
  });

  test("repair what appears meanwhile, each object once", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a", { labels: { sick: "" } });
    const run = await b.start([waiting(target, { repair: deleteLabelled({ label: "stranded" }) })]);
    await b.untilStep(run, 0, "waiting");
    b.cluster.add("slow", { labels: { stranded: "" }, finalizers: ["example.test/hold"] });
    await b.untilEffect("delete slow");
    b.cluster.add("next", { labels: { stranded: "" } });
    await b.untilEffect("delete next");
    b.cluster.remove("a");
    expect([(await b.untilRun(run)).status, b.cluster.effects]).toEqual(["succeeded", ["delete slow", "delete next"]]);
  });

  test("start settling afresh after a break", async (context) => {
    const b = await bench(context);
    const target = b.cluster.add("a");
    let [looks, brokeAt] = [0, 0];
    b.cluster.onRead = () => {
      if (++looks === 2) b.cluster.add("flap", { labels: { sick: "" } });
      if (looks === 3) [brokeAt] = [Date.now(), b.cluster.remove("flap")];
    };
    const run = await b.run([waiting(target, { settleSeconds: 2 })]);
    expect(run.status).toBe("succeeded");
    expect(brokeAt).toBeGreaterThan(0);
    expect(run.steps[0].endedAt! - brokeAt).toBeGreaterThanOrEqual(2000);
  });
});
