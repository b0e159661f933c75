import { describe, expect, test } from "vitest";
import { snapshotClass } from "@/lab/csi/snapshot-kinds";
import { claim, cronJob, namespace, volumeSnapshot } from "@/lab/manifests";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { mergePatchFor } from "@/server/model/edits";
import { COPY_EXPIRES_ANNOTATION } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import type { Plan } from "@/server/model/plan";
import type { Policy } from "@/server/model/policy";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { DAY, HOUR, MINUTE } from "@/server/model/words";
import { actsOf, cinderTag, cloudWorld, diskRef } from "@/testing/cloud-world";
import { watching } from "@/testing/watching";
import { ago, bound, released, withFields, worldOf } from "@/testing/world";
import { ownerOf, podOn } from "@/testing/world-parts";
import { makePlan } from "../make-plan";
import { purgesDue } from "./due-purges";
import { purgeRequest } from "./policy-purge";
import { quarantineRequest, trialUnderPolicy } from "./under-policy";

type World = ReturnType<typeof worldOf>;

const POLICY: Policy = {
  name: "ci",
  hash: "one",
  match: { namespaces: ["a"] },
  idleForMs: HOUR,
  noticeMs: 0,
  action: "quarantine",
  purgeAfterMs: 10 * MINUTE,
  maxPerDay: 5,
  mode: "enforce",
};
const DRIVER = "disk.csi.lab.test";
const DATA = { source: "lab", kind: "PersistentVolumeClaim", namespace: "a", name: "data" };
const [pvc, pv] = bound("a/data");

const refusalIn = (world: World, target: any = DATA, policy = POLICY) =>
  trialUnderPolicy(policy, target, world.inventory()).refusal;
const planIn = (world: World, policy = POLICY) =>
  makePlan({ id: "plan", ...quarantineRequest(policy, DATA) }, world.inventory());
const checksOf = ({ steps }: Plan) => steps.flatMap(({ preconditions }) => preconditions);

function watchedForAnHour(objects: any[], options = {}) {
  const world = worldOf(objects, options);
  const server = watching(world);
  server.watchFor(HOUR);
  return { world, server };
}

describe("a policy's quarantine", () => {
  test("goes by idleFor, where the grace period would hold a person's plan", () => {
    const { world } = watchedForAnHour([withFields(pvc, { metadata: { creationTimestamp: ago(1) } }), pv]);
    expect(world.plan("quarantine", DATA).blockers[0].message).toMatch(/grace period/);
    expect([refusalIn(world), world.judge(planIn(world).steps[0].preconditions).state]).toEqual([null, "met"]);
    expect(refusalIn(world, DATA, { ...POLICY, idleForMs: 2 * HOUR })).toMatch(/grace period is 2 hours/);
  });

  test("takes no unknown idle time, in planning or in a later look", () => {
    expect(refusalIn(worldOf([pvc, pv]))).toMatch(/not known to have been idle for 1 hour/);
    const { world, server } = watchedForAnHour([pvc, pv]);
    const [look] = planIn(world).steps;
    server.offFor(10 * MINUTE);
    expect(world.judge(look.preconditions)).toMatchObject({
      state: "failed",
      note: expect.stringMatching(/not known/),
    });
  });

  test("lasts purgeAfter, or else the usual time with no order to purge", () => {
    const { world } = watchedForAnHour([pvc, pv]);
    const notesOf = (plan: Plan) =>
      plan.steps.flatMap(({ act }: any) => (act.type === "remember" ? [[act.topic, act.value.until - world.now]] : []));
    expect(notesOf(planIn(world, { ...POLICY, purgeAfterMs: 5000 }))).toContainEqual(["purge-order", 5000]);
    expect(notesOf(planIn(world, { ...POLICY, purgeAfterMs: null }))).toEqual([["policy-quarantine", 7 * DAY]]);
  });

  test.each([
    ["is in use", [pvc, pv, podOn("a/web", "n1", ["data"])], {}, /in use/],
    ["is held", [pvc, pv, cronJob("a/nightly", { claims: ["data"] })], {}, /CronJob a\/nightly holds it/],
    ["may be held by what is unread", [pvc, pv], { unread: ["CronJob"] }, /cronjobs/i],
    ["has no PV", [claim("a/data")], {}, /no PV or disk/],
    [
      "has a PV that is being deleted",
      [pvc, withFields(pv, { metadata: { deletionTimestamp: ago(1) } })],
      {},
      /deleted/,
    ],
    [
      "has a PV that goes with it",
      [pvc, withFields(pv, { metadata: { ownerReferences: ownerOf(pvc) } })],
      {},
      /belongs|holds/,
    ],
  ])("is refused for a claim that %s", (_, objects, options, why) => {
    expect(refusalIn(watchedForAnHour(objects, options).world)).toMatch(why);
  });

  test("is refused for a PV that has a claim, and where a claim has come back and it would purge", () => {
    const target = { source: "lab", kind: "PersistentVolume", name: "pv-data" };
    expect(refusalIn(watchedForAnHour([pvc, pv]).world, target)).toMatch(/only part of a volume/);
    const again = withFields(pvc, { metadata: { uid: "another" }, spec: { volumeName: "pv-other" } });
    const { world } = watchedForAnHour([released("a/data"), again]);
    expect(refusalIn(world, target)).toMatch(/only a person can give|holds it/);
  });

  test("takes a bare disk only when it has been watched, and is known to be ours", () => {
    const world = cloudWorld("openstack");
    const policy = { ...POLICY, purgeAfterMs: null };
    for (const object of bound("a/live", { driver: "cinder.csi.openstack.org", handle: "live" })) world.put(object);
    world.disk("live", { tags: cinderTag("shop") });
    world.disk("leaked", { tags: cinderTag("shop") });
    world.disk("stray", { tags: cinderTag("kubernetes") });
    const server = watching(world, "cloud");
    expect(refusalIn(world, diskRef("leaked"), policy)).toMatch(/not known to have been idle/);
    server.watchFor(HOUR);
    expect(refusalIn(world, diskRef("leaked"), policy)).toBeNull();
    expect(refusalIn(world, diskRef("stray"), policy)).toMatch(/whose|identifies nobody|cannot tell/);
    // Its owner was only inferred, which a person must confirm before its data goes.
    expect(refusalIn(world, diskRef("leaked"))).toMatch(/only a person can give/);
  });
});

/** A world as it stands when the policy's quarantine of a/data has just ended. */
function ended(more: any[] = [], options = {}) {
  const { world, server } = watchedForAnHour([pvc, pv, ...more], options);
  const plan = planIn(world);
  const edits = plan.steps.flatMap(({ act }) => (act?.type === "patch" ? act.edits : []));
  const { metadata, spec }: any = mergePatchFor(edits, pv);
  const annotations = { ...pv.metadata.annotations, ...metadata.annotations };
  const status = { phase: "Released", lastPhaseTransitionTime: new Date(world.now).toISOString() };
  world.put(withFields(pv, { metadata: { annotations }, spec, status }));
  world.remove(pvc);
  for (const { act } of plan.steps) if (act?.type === "remember") world.store.remember(act);
  server.watchFor(0);
  server.watchFor(10 * MINUTE);
  const [order] = world.inventory().recallAll(PurgeOrders).values();
  return {
    world,
    plan,
    order,
    turn: (policies = [POLICY]) => purgesDue(world.inventory(), policies)[0],
    purge: () => makePlan({ id: "purge", ...purgeRequest(order, POLICY) }, world.inventory()),
  };
}

describe("a policy's purge", () => {
  test("is held by neither the grace period nor idleFor, and stops when its order does", () => {
    const { world, order, turn, purge } = ended();
    const { blockers, steps } = purge();
    expect([turn().state, blockers, world.judge(steps[0].preconditions).state]).toEqual(["due", [], "met"]);
    world.store.remember(noteOn(PurgeOrders, order.target.uid!, { ...order, stopped: "The owner keeps it." }));
    expect(world.judge(steps[0].preconditions)).toEqual({ state: "failed", note: "The owner keeps it." });
  });

  test.each([
    [{ name: "other" }, "stopped", /was removed/],
    [{ mode: "preview" }, "stopped", /set to preview/],
    [{ purgeAfterMs: null }, "stopped", /no longer purges/],
    [{ match: { namespaces: ["b"] } }, "stopped", /no longer matches/],
    [{ match: { rules: ["released-volume"] } }, "stopped", /no longer matches/],
    [{ purgeAfterMs: HOUR }, "waits", /waits longer/],
    [{ idleForMs: DAY }, "waits", /waits longer/],
    [{ match: { rules: ["unused-*"] }, maxPerDay: 9 }, "due", /^$/],
  ])("under the new text %j is %s", (change, state, why) => {
    const turn: any = ended().turn([{ ...POLICY, hash: "two", ...change } as Policy]);
    expect([turn.state, turn.why ?? ""]).toEqual([state, expect.stringMatching(why)]);
  });

  test("stops once an enforcing policy above it fits the volume", () => {
    const gentle: Policy = { ...POLICY, name: "gentle", hash: "two", action: "notify", purgeAfterMs: null };
    const { turn } = ended();
    expect(turn([gentle, POLICY])).toMatchObject({ state: "stopped", why: expect.stringMatching(/gentle/) });
    for (const harmless of [{ mode: "preview" }, { match: { namespaces: ["b"] } }, { match: { rules: ["failed-pv"] } }])
      expect(turn([{ ...gentle, ...harmless } as Policy, POLICY]).state).toBe("due");
    expect(turn([POLICY, gentle]).state).toBe("due");
  });

  test("is not brought forward by a shorter purgeAfter", () => {
    const { world, turn } = ended();
    world.now -= MINUTE;
    expect(turn([{ ...POLICY, hash: "two", purgeAfterMs: 0 }])).toBeUndefined();
  });

  test("waits while the policy is paused or a read fails, and stops for a holder", () => {
    const { world, turn } = ended();
    world.store.remember(noteOn(PolicyPauses, "ci", { at: world.now, cause: "person", why: "Checking" }));
    expect(turn()).toMatchObject({ state: "waits", why: "Policy ci is paused." });
    world.store.remember(noteOn(PolicyPauses, "ci", null));
    world.addSource("lab", "kubernetes", { unread: ["CronJob"], identity: "cluster-uid" });
    expect(turn()).toMatchObject({ state: "waits", why: expect.stringMatching(/cannot prove/) });
    world.put(cronJob("a/nightly", { claims: ["data"] }));
    world.addSource("lab", "kubernetes", { identity: "cluster-uid" });
    expect(turn()).toMatchObject({ state: "stopped", why: expect.stringMatching(/CronJob/) });
  });

  test("waits for the owner's release where that is required, though the quarantine did not", () => {
    const owners = { ...DEFAULT_SETTINGS.owners, label: "team", requireRelease: true };
    const team = withFields(namespace("a"), { metadata: { labels: { team: "web" } } });
    const { plan, turn, purge } = ended([team], { settings: { owners } });
    expect([plan.blockers, purge().blockers.length]).toEqual([[], 1]);
    expect(turn()).toMatchObject({ state: "waits", why: "Its owner, web, has not released it." });
  });

  test("rests on a snapshot that was taken while there was a claim", () => {
    const { world, plan, order, purge } = ended([snapshotClass("snaps", DRIVER)], {
      settings: { snapshotDrivers: [DRIVER] },
    });
    const { name } = order.snapshot!;
    expect(actsOf(plan).slice(0, 4)).toEqual([`create ${name}`, "patch pv-data", "patch pv-data", "delete data"]);
    expect([order.safetyCopy, purge().undo.possible]).toEqual([true, false]);

    const metadata = { annotations: { [COPY_EXPIRES_ANNOTATION]: ago(-60) } };
    const snapshot = withFields(volumeSnapshot(`a/${name}`, "data"), { metadata, status: { readyToUse: true } });
    world.put(snapshot);
    const guarded = purge();
    expect([guarded.blockers, guarded.undo.possible]).toEqual([[], true]);
    world.remove(snapshot);
    const destroying = { steps: guarded.steps.filter(({ destroysData }) => destroysData) } as Plan;
    expect(world.judge(checksOf(destroying)).note).toMatch(/was deleted/);
  });
});
