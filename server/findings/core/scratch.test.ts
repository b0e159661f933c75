import { describe, expect, test } from "vitest";
import { claim, deployment, statefulSet, storageClass } from "@/lab/manifests";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { RunsUnderWay } from "@/server/inventory/runs-under-way";
import { STOPPED_ANNOTATION } from "@/server/inventory/stopped-workloads";
import { HELPER_CONTAINER } from "@/server/model/helper";
import { MOVED_ANNOTATION, MOVING_IN_ANNOTATION, QUARANTINE_ANNOTATION, SCRATCH_LABEL } from "@/server/model/marks";
import { noteOn } from "@/server/model/notes";
import { refKey } from "@/server/model/ref";
import { DAY, HOUR } from "@/server/model/words";
import { purgesDue } from "@/server/playbooks/bin/due-purges";
import { announce, asScratch, helperOn, madeNow, pass, refTo } from "@/testing/visit";
import { ago, bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf, blockersOf, liveNode, podOn } from "@/testing/world-parts";

const hasty = (objects: any[]) => worldOf(objects, { settings: { graceMs: 0 } });

const annotated = (object: any, annotations: object) =>
  withFields(object, { metadata: { annotations: { ...object.metadata.annotations, ...annotations } } });

/** The mark of a swap of claim a/data, from pv-data. */
const movingIn = (uid: string) =>
  JSON.stringify({
    move: "t",
    batch: "t",
    at: 0,
    from: { name: "pv-data", uid },
    claimUid: "c",
    claim: { namespace: "a", name: "data", labels: {}, annotations: {}, spec: {} },
    owners: [],
    policy: "Delete",
    formerClaim: { name: "new", uid: "temporary" },
  });

/** A PV that a move left for `to`, and whose time in the bin is up. */
function leftFor(pv: any, to: any) {
  const moved = {
    batch: "t",
    at: 0,
    releaseBy: 0,
    to: { name: to.metadata.name, uid: uidOf(to), storageClass: "", size: "" },
  };
  return annotated(pv, { [MOVED_ANNOTATION]: JSON.stringify(moved), [QUARANTINE_ANNOTATION]: ago(1) });
}

function startRun(world, ...locked: any[]) {
  world.store.remember(noteOn(RunsUnderWay, "run", { locks: locked.map((each) => refKey(refTo(each))) }));
  return () => world.store.remember(noteOn(RunsUnderWay, "run", null));
}

describe("scratch objects", () => {
  const temporary = (world) => {
    const [pvc, pv] = bound("a/new");
    return [asScratch(world, pvc), madeNow(world, pv)];
  };

  test.each([
    ["a temporary PVC", temporary],
    ["one that is not provisioned", (world) => [asScratch(world, claim("a/new", { storageClass: "gone" }))]],
    [
      "a helper that has no node",
      (world) => {
        const unschedulable = { type: "PodScheduled", status: "False", reason: "Unschedulable" };
        const helper = withFields(podOn("a/helper", undefined, ["missing"]), {
          spec: { containers: [{ name: HELPER_CONTAINER }] },
          status: { conditions: [unschedulable] },
        });
        return [asScratch(world, helper)];
      },
    ],
  ])("%s is no finding while its run may be alive, and would be without its label", (_, make) => {
    const [world, plain] = [hasty([liveNode("n1"), storageClass("standard")]), hasty([liveNode("n1")])];
    for (const object of make(world)) world.put(object);
    for (const object of make(plain)) plain.put(withFields(object, { metadata: { labels: {} } }));
    for (const each of [world, plain]) pass(each, HOUR);
    expect([world.verdicts(), plain.verdicts().length]).toEqual([[], 1]);
  });

  test("a temporary claim cannot be deleted for as long as its run lasts", () => {
    const world = hasty([]);
    const objects = temporary(world);
    for (const object of objects) world.put(object);
    const endRun = startRun(world, objects[0]);
    pass(world, 9 * DAY);
    expect(world.verdicts()).toEqual([]);
    expect(blockersOf(world.plan("delete-orphan", objects[0], { overrule: ["run"] }))).toMatch(/A run of Unberth's/);
    endRun();
    expect(world.verdicts()).toEqual(["orphan unused-claim new"]);
  });

  test("a label does not hide a delete that is stuck", () => {
    const world = hasty([]);
    const [pvc, pv] = temporary(world);
    for (const object of [withFields(pvc, { metadata: { deletionTimestamp: ago(0) } }), pv]) world.put(object);
    pass(world, HOUR);
    expect(world.verdicts()).toEqual(["stuck terminating-claim new"]);
  });

  const missing = withFields(podOn("a/web", undefined, ["missing"]), {
    status: { conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable" }] },
  });
  const [lost] = bound("a/data");
  test.each([
    ["a pod that is no helper", "token", missing, []],
    ["a PVC, with no token", "", claim("a/new", { storageClass: "gone" }), []],
    [
      "a PVC that an ordinary pod uses",
      "token",
      withFields(lost, { status: { phase: "Lost" } }),
      [podOn("a/web", "n1", ["data"])],
    ],
  ])("a label hides nothing on %s", (_, token, object, others) => {
    const [labelled, plain] = [{ [SCRATCH_LABEL]: token }, {}].map((labels) => {
      const world = hasty([liveNode("n1"), others]);
      world.put(withFields(madeNow(world, object), { metadata: { labels } }));
      pass(world, HOUR);
      return world.verdicts();
    });
    expect([labelled, plain.length]).toEqual([plain, 1]);
  });

  test("a twin is neither a second PV on the disk nor a second cost", () => {
    const original = withFields(released("a/old", { policy: "Delete" }), {
      spec: { claimRef: undefined },
      status: { phase: "Available" },
    });
    const world = hasty([original]);
    const twin = bound("a/twin", { policy: "Retain", handle: "disk-a/old" }).map((each) => asScratch(world, each));
    announce(world, original, helperOn(world, "twin"), twin[1]);
    for (const object of twin) world.put(object);
    expect([world.verdicts(), world.volume("twin").monthlyCost]).toEqual([[], 0]);
  });

  test("a helper's attachment that fails is stuck only once the helper has gone", () => {
    const [pvc, pv] = bound("a/data");
    const world = hasty([pvc, pv, liveNode("n1")]);
    const helper = withFields(helperOn(world, "data"), { status: { phase: "Pending" } });
    const status = { attached: false, attachError: { message: "No more room on the node.", time: ago(0) } };
    announce(world, pvc, helper);
    for (const object of [helper, madeNow(world, attachmentOf("pv-data", "n1", { status }))]) world.put(object);
    pass(world, HOUR / 6);
    expect(world.verdicts()).toEqual([]);
    world.remove(helper);
    expect(world.findings()).toMatchObject([{ verdict: "stuck" }]);
  });

  test("a move's new PV is no finding between its two claims", () => {
    const [pvc, pv] = bound("a/data");
    const next = annotated(released("a/new"), { [MOVING_IN_ANNOTATION]: movingIn("old") });
    const world = hasty([pvc, pv, next]);
    startRun(world, pvc, pv);
    expect([world.verdicts(), world.volume("pv-new").verdict]).toEqual([[], "held"]);
  });
});

describe("a workload that a move has stopped", () => {
  const stopped = (workload: any, replicas: number) => {
    const mark = { move: "t", claims: [], running: { replicas }, stopped: { replicas: 0 } };
    return withFields(workload, { metadata: { annotations: { [STOPPED_ANNOTATION]: JSON.stringify(mark) } } });
  };
  const firmHolds = (world, name: string) => world.volume(name).usage.holders.map(({ overrulable }) => !overrulable);

  test("holds firmly the claims of the replicas that it ran, and no others", () => {
    const set = stopped(statefulSet("a/db", { replicas: 0 }), 2);
    const world = hasty([set, bound("a/data-db-1"), bound("a/data-db-2")]);
    expect([firmHolds(world, "data-db-1"), firmHolds(world, "data-db-2")]).toEqual([[true], [false]]);
    world.put(withFields(set, { spec: { replicas: 1 } }));
    expect(firmHolds(world, "data-db-1")).toEqual([false]);
  });

  test("holds firmly every claim of its template", () => {
    const world = hasty([stopped(deployment("a/web", { replicas: 0, claims: ["logs"] }), 1), bound("a/logs")]);
    expect(firmHolds(world, "logs")).toEqual([true]);
  });

  test("leaves no orphan, even if it was a bare pod", () => {
    const [pvc, pv] = bound("a/data");
    const world = hasty([pvc, pv]);
    const endRun = startRun(world, pvc);
    expect(world.verdicts()).toEqual([]);
    endRun();
    expect(world.verdicts()).toEqual(["orphan unused-claim data"]);
  });
});

describe("the marks of a swap", () => {
  const [old, next] = [released("a/data"), released("a/new")];

  test.each(["{", "", '{"move":"t"}'])("hold both PVs when the new one's reads %j, until a person decides", (text) => {
    const world = hasty([leftFor(old, next), annotated(next, { [MOVING_IN_ANNOTATION]: text })]);
    expect(world.verdicts()).toEqual(["stuck unfinished-move pv-new"]);
    for (const pv of [old, next]) {
      const overrule = (world.volume(pv.metadata.name).usage as any).holders.map(({ id }) => id);
      expect(blockersOf(world.plan("delete-orphan", pv, { safetyCopy: false }))).toMatch(/cannot be read/);
      expect(world.plan("delete-orphan", pv, { safetyCopy: false, overrule, overruleReason: "x" }).blockers).toEqual(
        [],
      );
    }
  });

  test("hold both PVs where a restore from a backup has given them other UIDs", () => {
    const marked = annotated(next, { [MOVING_IN_ANNOTATION]: movingIn("in-another-cluster") });
    const world = hasty([leftFor(old, withFields(next, { metadata: { uid: "also-there" } })), marked]);
    expect(world.verdicts()).toEqual(["stuck unfinished-move pv-new"]);
  });
});

describe("the PV that a move left in the bin", () => {
  const old = withFields(released("a/data"), { spec: { claimRef: { namespace: "a", name: "data", uid: "first" } } });
  const [between, last] = ["between", "last"].map((name) =>
    withFields(released(`a/${name}`), { spec: { claimRef: old.spec.claimRef } }),
  );
  const [pvc, { spec }] = bound("a/data");
  const onLast = [
    withFields(pvc, { spec: { volumeName: "pv-last" } }),
    withFields(last, { spec: { claimRef: spec.claimRef }, status: { phase: "Bound" } }),
  ];

  test.each([
    ["is on the PV that it was moved to", [leftFor(old, last)], "due"],
    ["has been moved on from there", [leftFor(old, between), leftFor(between, last)], "due"],
    ["has lost that PV, and is on another", [leftFor(old, between)], "stopped"],
    ["is on none of a ring of marked PVs", [leftFor(old, between), leftFor(between, old)], "stopped"],
  ])("is purged only if its data lives on: the claim %s", (_, pvs, state) => {
    const world = hasty([onLast, pvs]);
    const target = { ...refTo(old), uid: uidOf(old) };
    const order = {
      target,
      at: NOW - DAY,
      until: Date.parse(ago(1)),
      claimUid: "first",
      safetyCopy: false,
      planId: "p",
    };
    world.store.remember(noteOn(PurgeOrders, target.uid, order));
    const asked = world.plan("delete-orphan", old, { safetyCopy: false }).confirmations.map(({ id }) => id);
    expect([purgesDue(world.inventory())[0].state, asked.includes("returned-claim")]).toEqual([state, state !== "due"]);
  });

  test("can be bound again once a person has taken it out by hand", () => {
    const moved = leftFor(old, last);
    expect(blockersOf(hasty([moved]).plan("rebind-volume", old))).toMatch(/A move left it/);
    delete moved.metadata.annotations[QUARANTINE_ANNOTATION];
    expect(blockersOf(hasty([moved]).plan("rebind-volume", old))).not.toMatch(/recycle bin/);
  });
});
