import { status } from "@grpc/grpc-js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { eventually } from "@/lab";
import { actsOf, cloudWorld, diskRef, DRIVERS, ebsTag } from "@/testing/cloud-world";
import { startProduct, type Product } from "@/testing/product";
import { actorRef, startSubstrateWorld, type SubstrateWorld } from "@/testing/substrate";
import { released } from "@/testing/world";
import { blockersOf, typedOf } from "@/testing/world-parts";

const dead = actorRef("team/dead");

function staged(info = {}) {
  const world = cloudWorld("aws");
  world.addSource("substrate", "substrate", info);
  world.claim("a/data", "vol-taught", { tags: ebsTag("lab") });
  const share = (fields = {}) => {
    const volume = { handle: "vol-1", driver: DRIVERS.aws, goesWithLastActor: false, actorUids: [], ...fields };
    const ref = { source: "substrate", kind: "ExternalVolume", namespace: "team", name: "work", uid: "uid-work" };
    world.store.put({ ...ref, createdAt: null, ...volume });
  };
  const borrow = (key: string, state: string) => {
    const actor = world.actor(key, state, "vol-1");
    world.store.put({ ...actor, volumes: [{ ...actor.volumes[0], shared: "work" }] });
  };
  const deletion = () => world.plan("recover-actor", dead, { action: "delete" });
  const lastLook = (plan) => world.judge(plan.steps.find(({ act }) => act?.type === "delete-actor").preconditions);
  return { ...world, share, borrow, deletion, lastLook };
}

describe.each([
  ["a cluster's disk", "vol-1", diskRef("vol-1")],
  ["the disk of a Released PV", "pv-old", { source: "lab", kind: "PersistentVolume", name: "pv-old" }],
])("%s", (_what, name, target) => {
  function left(info = {}) {
    const world = staged(info);
    world.disk("vol-1", { tags: ebsTag("lab") });
    if (name === "pv-old") world.put(released("a/old", { handle: "vol-1", driver: DRIVERS.aws }));
    return world;
  }

  test("is held, beyond overruling, once it is a shared volume, though no actor names it", () => {
    const world = left();
    const before = world.plan("delete-orphan", target);
    expect([world.findingOn(name)?.verdict, before.blockers]).toEqual(["orphan", []]);
    world.share();
    expect(world.volume(name).usage).toMatchObject({ holders: [{ id: "uid-work", overrulable: false }] });
    expect(world.judge(before.steps.find(({ destroysData }) => destroysData)!.preconditions).state).toBe("failed");
  });

  test("is unknown while the shared volumes are unread", () => {
    const world = left({ unread: ["ExternalVolume"] });
    expect(world.findingOn(name)).toMatchObject({ verdict: "unknown", remedies: [] });
    expect(blockersOf(world.plan("delete-orphan", target))).toContain("external volumes");
  });
});

test("a shared volume that no cloud lists is one volume, whatever its number of actors", () => {
  const world = staged();
  world.share();
  expect(world.volume("work").verdict).toBe("held");
  world.borrow("team/one", "RUNNING");
  world.borrow("team/two", "SUSPENDED");
  expect(world.volume("work").volume.users.map(({ ref }) => ref.name)).toEqual(["one", "two"]);
  expect([world.volume("one"), world.volume("two")]).toEqual([undefined, undefined]);
});

describe("deleting an actor", () => {
  function crashed(shared = {}, info = {}) {
    const world = staged(info);
    world.machine("i-1");
    world.disk("vol-1", { on: "i-1" });
    world.share({ actorUids: ["uid-dead"], ...shared });
    world.borrow("team/dead", "CRASHED");
    return world;
  }
  const waitsForDisk = ({ steps }) => steps.some(({ act, target }) => !act && target.kind === "Disk");

  test("frees its shared disk, and neither copies it, counts it nor waits for it", () => {
    const world = crashed();
    world.borrow("team/other", "SUSPENDED");
    const plan = world.deletion();
    expect([plan.blockers, actsOf(plan), waitsForDisk(plan)]).toEqual([
      [],
      ["detach-disk vol-1", "delete-actor dead"],
      false,
    ]);
    expect([plan.frees.bytes, typedOf(plan), plan.affects]).toEqual([0, ["dead", "i-1"], []]);
    expect(plan.summary).toBe("Deletes the actor. Shared volume work stays.");
  });

  test.each([true, false])("goes ahead while another runs on the shared disk (a cloud lists it: %s)", (listed) => {
    const world = listed ? crashed() : staged();
    world.share();
    world.borrow("team/dead", "CRASHED");
    world.borrow("team/other", "RUNNING");
    const plan = world.deletion();
    expect([plan.blockers, actsOf(plan), world.lastLook(plan).state]).toEqual([[], ["delete-actor dead"], "met"]);
  });

  test("copies and waits for a shared disk that is set to be deleted with its last actor", () => {
    const plan = crashed({ goesWithLastActor: true }).deletion();
    expect([plan.blockers, actsOf(plan).includes("copy-disk vol-1"), waitsForDisk(plan)]).toEqual([[], true, true]);
    expect(plan.warnings.join()).toContain("work is set to be deleted with its last actor");
  });

  test("stops if it has become that last actor, or the other is on its way out", () => {
    const world = crashed({ goesWithLastActor: true, actorUids: ["uid-dead", "uid-other"] });
    world.borrow("team/other", "SUSPENDED");
    const plan = world.deletion();
    expect([actsOf(plan).includes("copy-disk vol-1"), world.lastLook(plan).state]).toEqual([false, "met"]);
    world.borrow("team/other", "DELETING");
    expect(world.lastLook(plan)).toMatchObject({ state: "failed", note: expect.stringContaining("vol-1") });
    const again = world.deletion();
    expect([actsOf(again).includes("copy-disk vol-1"), waitsForDisk(again)]).toEqual([true, false]);
  });

  test("is blocked while the shared volumes are unread", () => {
    expect(blockersOf(crashed({}, { unread: ["ExternalVolume"] }).deletion())).toContain("external volumes");
  });

  test("is blocked if its own disk has been registered as a shared volume", () => {
    const world = crashed();
    world.actor("team/dead", "CRASHED", "vol-1");
    expect(blockersOf(world.deletion())).toContain("ExternalVolume team/work names it");
  });

  test("is not said to hang on a disk that stays", () => {
    const world = crashed();
    world.borrow("team/dead", "DELETING");
    expect(world.findingOn("dead")?.summary).toContain("never retries");
  });
});

describe("on a server that has shared volumes", () => {
  let world: SubstrateWorld, product: Product;
  beforeAll(async () => {
    world = await startSubstrateWorld({ shape: "sharing" });
    for (const lastActor of [false, true]) {
      world.substrate.share(`team/work-${lastActor}`, { lastActor });
      world.substrate.start(`team/last-${lastActor}`, "node-1", { shared: `work-${lastActor}` });
      world.substrate.crash(`team/last-${lastActor}`);
    }
    for (const key of ["team/retried", "team/dropped"]) world.substrate.start(key, "node-2", { stalls: true });
    product = await startProduct(null, { config: world.config });
  });
  afterAll(() => product.stop().then(() => world.stop()));

  test.concurrent.each([false, true])("a delete ends with the disk as planned (it goes: %s)", async (goes) => {
    const { disk } = world.substrate.actor(`team/last-${goes}`);
    await product.untilFinding({ key: `team/last-${goes}`, verdict: "stuck" });
    await product.carryOut("recover-actor", actorRef(`team/last-${goes}`), { action: "delete" });
    expect([world.gce.disks.has(disk!), world.gce.copiesOf(disk!).length]).toEqual([!goes, Number(goes)]);
    if (goes) return;
    const volume = await eventually("the actor to have left the volume", async () =>
      (await product.all("/volumes", { q: disk })).find(({ actorCount }) => actorCount === 0),
    );
    expect(volume).toMatchObject({ verdict: "held", namespace: "team" });
  });

  test.concurrent("an actor stranded in RESUMING runs once its resume is retried", async () => {
    const [{ playbook, target, options }] = (
      await product.untilFinding({ key: "team/retried", rule: "stranded-actor" })
    ).remedies;
    const plan = await product.plan(playbook, target, options);
    const run = await product.untilRun(await product.apply(plan), ({ waitingFor }) => waitingFor === "person");
    world.substrate.actor("team/retried").stalls = false;
    world.substrate.finishResumes();
    await product.call("runs.confirm", { id: run.id, stepId: plan.steps[0].id });
    expect((await product.untilRun(run)).status).toBe("succeeded");
  });

  test.concurrent("or can be deleted, with a copy of its disk", async () => {
    const { disk } = world.substrate.actor("team/dropped");
    await product.untilFinding({ key: "team/dropped", rule: "stranded-actor" });
    await product.carryOut("recover-actor", actorRef("team/dropped"), { action: "delete" });
    expect([world.gce.disks.has(disk!), world.gce.copiesOf(disk!).length]).toEqual([false, 1]);
  });
});

test.each([
  ["a server without the call is a complete, empty read", "newer", undefined, "complete", "orphan"],
  ["a forbidden call is unread", "sharing", status.PERMISSION_DENIED, "forbidden", "unknown"],
  ["a failed call is unread", "sharing", status.INTERNAL, "failed", "unknown"],
] as const)("%s", async (_what, shape, refusal, state, verdict) => {
  const world = await startSubstrateWorld({ shape });
  if (refusal) world.substrate.refusals.set("ListExternalVolumes", refusal);
  const { id } = world.gce.addDisk({ name: `substrate-${crypto.randomUUID()}-data` });
  const product = await startProduct(null, { config: world.config });
  onTestFinished(() => product.stop().then(() => world.stop()));
  expect(await product.untilFinding({ key: id, verdict })).toMatchObject({ rule: "abandoned-actor-disk" });
  expect((await product.all("/sources")).find((source) => source.id === "substrate").kinds).toMatchObject([
    { kind: "Actor", state: "complete" },
    { kind: "Worker", state: "complete" },
    { kind: "ExternalVolume", state, count: 0 },
  ]);
});

test.each([
  ["has no handle for it yet", [{ name: "data", handle: null, driver: "", shared: "work" }]],
  ["does not name it", []],
])("a volume that goes with its last actor is shown and copied, though the actor %s", (_what, volumes) => {
  const world = staged();
  const actor = world.actor("team/dead", "CRASHED", "vol-1");
  world.store.put({ ...actor, volumes });
  world.disk("vol-1");
  world.share({ goesWithLastActor: true, actorUids: [actor.uid] });
  const { summary, steps, warnings } = world.deletion();
  expect([summary, warnings]).toEqual([expect.stringContaining("1 disk"), [expect.stringContaining("volume work")]]);
  expect(steps.map(({ act }) => act?.type)).toContain("copy-disk");
});
