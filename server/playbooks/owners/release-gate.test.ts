import { describe, expect, it } from "vitest";
import { namespace, volumeSnapshot } from "@/lab/manifests";
import { standingOf } from "@/server/inventory/owner-questions";
import { MOVED_ANNOTATION } from "@/server/model/marks";
import { DAY } from "@/server/model/words";
import { ownersOfPlan } from "@/server/views/plan-owners";
import { cinderTag, cloudWorld, diskRef } from "@/testing/cloud-world";
import { narrow } from "@/testing/narrow";
import { asked, byTeam, KEEP, ofTeam, RELEASE } from "@/testing/owners";
import { cluster, KUBE_SYSTEM } from "@/testing/teardown";
import { bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { blockersOf, datasetOf, deleted, liveNode, named, podOn, setOn } from "@/testing/world-parts";
import { scriptFor } from "../script";
import { ownerLetsGo } from "./owner-lets-go";
import { checksOwedBy } from "./release-gate";

const gated = (options = {}) => byTeam({ requireRelease: true }, options);
const shop = ofTeam("retail", namespace("shop"));
const [data, pv] = bound("shop/data");
const to = { name: "pv-data", uid: uidOf(pv), storageClass: "fast", size: "1Gi" };
/** What a move to `pv` has left. */
const old = withFields(released("shop/old"), {
  metadata: { annotations: { [MOVED_ANNOTATION]: JSON.stringify({ batch: "b", at: 1, releaseBy: NOW, to }) } },
});
const refTo = ({ kind, metadata }: any) => ({
  source: "lab",
  kind,
  namespace: metadata.namespace,
  name: metadata.name,
});
const gateOf = (step: any) => step.preconditions.filter(({ type }: any) => type === ownerLetsGo.type);
const destroying = ({ steps }: any) => steps.filter(({ destroysData }: any) => destroysData);

/** A world, a request that destroys data of team "retail", and the UIDs to ask about. */
const WAYS: Record<string, () => [any, string, any, object, string[]]> = {
  "a delete": () => [worldOf([shop, data, pv], gated()), "delete-orphan", data, {}, [uidOf(pv)]],
  "a delete of a Released PV": () => {
    const left = released("shop/data");
    return [worldOf([shop, left], gated()), "delete-orphan", left, {}, [uidOf(pv)]];
  },
  "unblocking a PVC": () => {
    const holder = podOn("shop/done", "n1", ["data"], { phase: "Succeeded" });
    return [worldOf([shop, deleted(data), pv, holder], gated()), "unblock-delete", data, {}, [uidOf(pv)]];
  },
  "unblocking a namespace": () => {
    const objects = [deleted(shop), deleted(data), pv, podOn("shop/done", "n1", ["data"], { phase: "Succeeded" })];
    return [worldOf(objects, gated()), "unblock-delete", shop, {}, [uidOf(pv)]];
  },
  "a node reclaim": () => {
    const nodes = ["n1", "n2", "n3"].map((name) => liveNode(name));
    const objects = [ofTeam("retail", namespace("db")), ...nodes, ...setOn(["n1", "n2"])];
    const uid = uidOf(named(objects, "PersistentVolume", "pv-data-store-0"));
    return [worldOf(objects, gated()), "reclaim-node", nodes[0], {}, [uid]];
  },
  "rebuilding the replica of a node that is gone": () => {
    const objects = [ofTeam("retail", namespace("db")), liveNode("n2"), liveNode("n3"), ...setOn(["n1", "n2"])];
    const [claim, uid] = [
      named(objects, "PersistentVolumeClaim", "data-store-0"),
      uidOf(named(objects, "PersistentVolume", "pv-data-store-0")),
    ];
    return [worldOf(objects, gated()), "rebuild-replica", claim, {}, [uid]];
  },
  "a teardown": () => {
    const { world, scratchPv } = cluster(gated());
    world.put(ofTeam("retail", namespace("a")));
    return [world, "teardown-cluster", KUBE_SYSTEM, {}, [uidOf(scratchPv)]];
  },
  "a sweep": () => {
    const world = cloudWorld("openstack", gated());
    world.disk("left", { tags: { ...cinderTag("kube-abcde"), team: "retail" } });
    return [world, "sweep-cluster", diskRef("left"), {}, ["uid-left"]];
  },
  "deleting an actor": () => {
    const world = cloudWorld("aws", gated());
    world.addSource("substrate", "substrate");
    world.disk("vol-1", { tags: { team: "retail" } });
    return [world, "recover-actor", world.actor("team/a", "CRASHED", "vol-1"), { action: "delete" }, ["uid-vol-1"]];
  },
  "deleting a dataset": () => {
    const objects = datasetOf("shop/cache");
    const claim = named(objects, "PersistentVolumeClaim", "cache");
    return [
      worldOf([shop, objects], gated()),
      "delete-dataset",
      named(objects, "Dataset", "cache"),
      {},
      [uidOf(claim)],
    ];
  },
};

it.each(Object.keys(WAYS))("%s waits for the owner's release, and a later Keep stops it", (way) => {
  const [world, playbook, target, options, uids] = WAYS[way]();
  const blocked = world.plan(playbook, target, options);
  expect(blockersOf(blocked)).toMatch(/^The owner, retail, has not released [^\n]*\. Ask the owner first\.$/);
  expect(blocked.awaitsOwners).toHaveLength(uids.length);

  for (const uid of uids) asked(world, uid, "retail", RELEASE);
  const plan = world.plan(playbook, target, options);
  expect(plan.blockers).toEqual([]);
  const guarded = [plan.steps[0], destroying(plan)[0]];
  expect(guarded.map((step) => world.judge(gateOf(step)).state)).toEqual(["met", "met"]);

  for (const uid of uids) asked(world, uid, "retail", KEEP);
  expect(guarded.map((step) => world.judge(gateOf(step)).state)).toEqual(["failed", "failed"]);
});

describe("the release gate", () => {
  it.each([
    [{}, "Wait for the answer"],
    [{ deadline: null }, "no deadline has started"],
    [KEEP, "dana answered Keep on 2026-12-26 11:59 UTC: “Audit”"],
    [{ answer: { ...KEEP.answer, until: NOW - 1 } }, "Ask the owner again"],
  ])("is shut while the question stands at %j", (fields, words) => {
    const world = worldOf([shop, data, pv], gated());
    asked(world, uidOf(pv), "retail", fields);
    const overrule = ["owner-keep", "grace"];
    expect(blockersOf(world.plan("delete-orphan", data, { overrule, overruleReason: "Mine" }))).toContain(words);
  });

  it("opens once the deadline has passed", () => {
    const world = worldOf([shop, data, pv], gated());
    asked(world, uidOf(pv), "retail", { deadline: NOW - 1 });
    expect(world.plan("delete-orphan", data).blockers).toEqual([]);
  });

  it("takes a release of a volume in use only from an owner who was told so, and only for a week", () => {
    const [world, playbook, target, , [uid]] = WAYS["a node reclaim"]();
    asked(world, uid, "retail", { ...RELEASE, was: undefined });
    expect(blockersOf(world.plan(playbook, target))).toContain("Ask the owner again");
    asked(world, uid, "retail", RELEASE);
    world.now += 7 * DAY;
    expect(blockersOf(world.plan(playbook, target))).toContain("Ask the owner again");
  });

  it("is not shut by a run's own stopping of the pods", () => {
    const [world, playbook, target, , [uid]] = WAYS["a node reclaim"]();
    asked(world, uid, "retail", RELEASE);
    const checks = gateOf(destroying(world.plan(playbook, target))[0]);
    world.remove(podOn("db/store-0", "n1", []));
    expect(standingOf(world.volume("data-store-0").volume, world.inventory()).state).toBe("lapsed");
    expect(world.judge(checks).state).toBe("met");
  });

  it("takes no release from a former owner", () => {
    const world = worldOf([shop, data, pv], gated());
    asked(world, uidOf(pv), "finance", RELEASE);
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("The owner, retail, has not released");
  });

  it("leaves alone what has no owner, until it gets one", () => {
    const world = worldOf([namespace("shop"), data, pv], gated());
    const plan = world.plan("delete-orphan", data);
    expect([plan.blockers, world.judge(gateOf(destroying(plan)[0])).state]).toEqual([[], "met"]);
    world.put(shop);
    expect(world.judge(gateOf(destroying(plan)[0])).note).toBe("PVC shop/data belongs to retail now.");
  });

  it("is shut when the owner cannot be read", () => {
    const unread = gated({ unread: ["Namespace"] });
    expect(blockersOf(worldOf([data, pv], unread).plan("delete-orphan", data))).toContain("cannot tell who owns PVC");
    const world = worldOf([namespace("shop"), data, pv], gated());
    const checks = gateOf(destroying(world.plan("delete-orphan", data))[0]);
    world.addSource("lab", "kubernetes", { unread: ["Namespace"] });
    expect(world.judge(checks).state).toBe("pending");
  });

  it("still finds the volume once the run has removed its claim", () => {
    const world = worldOf([ofTeam("db", data), bound("shop/data", { policy: "Retain" })[1]], gated());
    asked(world, uidOf(pv), "db", RELEASE);
    const checks = gateOf(destroying(world.plan("delete-orphan", data))[0]);
    world.remove(data);
    world.put(released("shop/data"));
    expect(world.judge(checks).state).toBe("met");
    asked(world, uidOf(pv), "db", KEEP);
    expect(world.judge(checks).state).toBe("failed");
  });

  it("leaves out of a batch only what is not released", () => {
    const spare = bound("shop/spare");
    const world = worldOf([shop, data, pv, spare], gated());
    asked(world, uidOf(pv), "retail", RELEASE);
    const items = [data, spare[0]].map((claim) => ({ playbook: "delete-orphan", target: refTo(claim) }));
    const plan = world.plan("batch", data, { items });
    expect([plan.title, plan.blockers, plan.awaitsOwners]).toEqual([
      "Clean up 1 item",
      [],
      [world.volume("spare").volume.id],
    ]);
    expect(plan.tables[0].rows[0].cells[2]).toContain("has not released PVC shop/spare");
    expect(gateOf(destroying(plan)[0])).toHaveLength(1);
  });

  it("asks in each lane of a sweep about that lane's disk alone", () => {
    const world = cloudWorld("openstack", gated());
    for (const name of ["a", "b"]) {
      world.disk(name, { tags: cinderTag("kube-abcde") });
      world.copy(`of-${name}`, { disk: name, outlivesDisk: false });
    }
    const { steps } = world.plan("sweep-cluster", diskRef("a"), { deleteSnapshots: true, safetyCopy: false });
    const asks = steps.flatMap((step) => gateOf(step).map(({ args }) => `${step.lane} ${args.target.name}`));
    expect([...new Set(asks)]).toEqual(["1.main a", "2.main b"]);
  });

  it("holds for someone who reads one namespace and no PV", () => {
    const world = worldOf([shop, data, pv], gated());
    narrow(world.store, ["shop"]);
    expect(blockersOf(world.plan("delete-orphan", data))).toContain("has not released PVC shop/data");
    asked(world, uidOf(data), "retail", RELEASE);
    const plan = world.plan("delete-orphan", data);
    expect([plan.blockers, world.judge(gateOf(destroying(plan)[0])).state]).toEqual([[], "met"]);
  });

  it("lets a quarantine through, and says that its purge will wait", () => {
    const world = worldOf([shop, data, pv], gated());
    const [plain, purging] = [false, true].map((purge) => world.plan("quarantine", data, { purge }));
    expect([plain.blockers, purging.blockers]).toEqual([[], []]);
    expect(plain.warnings.join()).not.toContain("owner");
    expect(purging.warnings.join()).toContain("The purge of PVC shop/data will wait until its owner, retail,");
    expect(purging.steps.flatMap(gateOf)).toEqual([]);
  });

  it("does not hold up a dropped record, a snapshot, or the old copy of a move", () => {
    const snapshot = volumeSnapshot("shop/s", "gone");
    const world = worldOf([shop, data, pv, old, snapshot], gated());
    expect(world.plan("delete-orphan", data, { keepDisk: true }).blockers).toEqual([]);
    const ofSnapshot = world.plan("delete-orphan", snapshot, { overrule: ["backup"], overruleReason: "Old" });
    expect([ofSnapshot.blockers, ofSnapshot.volumes![0].owner]).toEqual([[], { name: "retail" }]);
    expect(world.plan("delete-orphan", old).blockers).toEqual([]);
    for (const object of [data, pv]) world.remove(object);
    expect(blockersOf(world.plan("delete-orphan", old))).toContain("has not released PV pv-old");
  });
});

describe("a plan with no gate", () => {
  it("records the owner and its answer, for the page and the script", () => {
    const owner = "a\nrm -rf /";
    const world = worldOf([withFields(data, { metadata: { annotations: { team: owner } } }), pv], byTeam());
    asked(world, uidOf(pv), owner, RELEASE);
    const plan = world.plan("delete-orphan", data);
    expect(plan.steps.flatMap(gateOf)).toEqual([]);
    expect(ownersOfPlan(plan)).toMatchObject([
      {
        name: owner,
        volumes: [{ label: "PVC shop/data", standing: { state: "released", asked: { questionId: "q1" } } }],
      },
    ]);
    expect(scriptFor(plan, world.inventory())).toContain(
      "# PVC shop/data belongs to a\n# rm -rf /. Asked by olga on 2026-12-25 12:00 UTC. dana answered Release on",
    );
  });
});

describe("a plan that is stored, and run later", () => {
  const lateChecks = (world: any, plan: any) => [...checksOwedBy(plan, world.inventory()).values()].flat();

  it.each(Object.keys(WAYS))("%s is gated though it was planned before the config asked for that", (way) => {
    const [world, playbook, target, options, uids] = WAYS[way]();
    const { owners } = world.inventory().settings;
    owners.requireRelease = false;
    const plan = world.plan(playbook, target, options);
    expect([plan.blockers, lateChecks(world, plan)]).toEqual([[], []]);

    owners.requireRelease = true;
    expect(world.judge(lateChecks(world, plan)).state).toBe("failed");
    for (const uid of uids) asked(world, uid, "finance", RELEASE);
    expect(world.judge(lateChecks(world, plan)).state).toBe("failed");
    for (const uid of uids) asked(world, uid, "retail", RELEASE);
    expect(world.judge(lateChecks(world, plan)).state).toBe("met");
    expect(lateChecks(world, world.plan(playbook, target, options))).toEqual([]);
  });

  it("does not destroy the old PV of a move once that is the last copy", () => {
    const world = worldOf([shop, data, pv, old], gated());
    const plan = world.plan("delete-orphan", old);
    expect(lateChecks(world, plan)).toEqual([]);
    for (const object of [data, pv]) world.remove(object);
    expect(world.judge(lateChecks(world, plan)).note).toContain("has not released it");
  });

  it("does not stretch the week for which a volume in use is released", () => {
    const [world, playbook, target, , [uid]] = WAYS["a node reclaim"]();
    asked(world, uid, "retail", RELEASE);
    const checks = gateOf(destroying(world.plan(playbook, target))[0]);
    world.now += 7 * DAY;
    expect(world.judge(checks).state).toBe("failed");
  });
});
