import { describe, expect, test } from "vitest";
import type { CloudClusters } from "@/server/extension-points/clusters";
import { Machines } from "@/server/model/cloud";
import { registry } from "@/server/registry";
import { actsOf, cloudWorld, diskRef } from "@/testing/cloud-world";
import { KUBE_SYSTEM, messages, rowOf, teardown } from "@/testing/teardown";
import { bound } from "@/testing/world";

const DRIVER = "csi.nimbus.test";

/** A cloud that the core has never heard of. It makes no copies, and its driver's keys are common words. */
const nimbus = {
  id: "nimbus",
  title: "Nimbus",
  disks: { drivers: [{ name: DRIVER }], deleteCommand: (id) => ["rm", id] },
  cli: (words) => ["nimbus", ...words],
  machines: { wouldList: () => true },
  marks: { legalKey: (key) => key, legalValue: (value) => value, commands: ({ target }) => [["tag", target.name]] },
  diskTags: {
    originOf: (tags) => (tags.maker === "csi" ? { claim: tags.claim, namespace: tags.ns } : undefined),
    clustersOf: ({ tags }) => (tags?.fleet ? [{ name: tags.fleet }] : []),
  },
};

const madeFor = (fleet?: string) => ({ maker: "csi", claim: "old", ns: "shop", ...(fleet && { fleet }) });

/** Cluster "lab" is fleet "blue", with one node, a Retain volume and a Delete volume. */
function onNimbus(clusters?: CloudClusters, extensions = [], changes = {}) {
  const providers = [...registry.providers, { ...nimbus, clusters, ...changes }];
  const world = cloudWorld("nimbus" as any, { registry: { providers, extensions } } as any);
  world.put(KUBE_SYSTEM);
  world.node("n1", "m-1", { tags: { fleet: "blue" } });
  for (const [name, policy] of Object.entries({ results: "Retain", scratch: "Delete" })) {
    for (const object of bound(`a/${name}`, { driver: DRIVER, handle: name, policy })) world.put(object);
    world.disk(name, { tags: madeFor("blue") });
  }
  return world;
}

const evidenceOf = (finding) => finding.evidence.map(({ text }) => text).join(" ");
const handOver = ({ steps }) => steps.find(({ act }) => act?.type === "manual");
const service = {
  title: "Fleets",
  doubtThatGone: (name) => (name === "dormant" ? "It may be dormant." : null),
  deleteCommand: ({ name }) => `nimbus fleet rm ${name}`,
};

describe("on a cloud with nothing but tags", () => {
  test("a disk is an orphan only if a driver made it for a cluster that we read", () => {
    const world = onNimbus();
    world.disk("leak", { tags: madeFor("blue") });
    world.disk("by-hand", { tags: { fleet: "blue" } });
    world.disk("elsewhere", { tags: madeFor("green") });
    world.disk("untagged", { tags: madeFor() });
    expect(world.diskVerdicts()).toEqual(["orphan leak", "unknown by-hand", "unknown elsewhere", "unknown untagged"]);
    expect(world.findingOn("leak")?.summary).toContain("made for PVC shop/old. It belongs to lab");
    expect(evidenceOf(world.findingOn("elsewhere"))).toContain("Unberth reads no list of this cloud's clusters");
    expect(evidenceOf(world.findingOn("untagged"))).toContain(
      "A CSI driver made it, but did not tag it with a cluster.",
    );
  });

  test("its driver's common words mean nothing on another cloud's disk", () => {
    const world = cloudWorld("aws", { registry: { ...registry, providers: [...registry.providers, nimbus] } } as any);
    world.disk("vol-1", { tags: madeFor("blue") });
    expect(world.findingOn("vol-1")?.summary).toMatch(/^Disk vol-1 /);
    expect(evidenceOf(world.findingOn("vol-1"))).toContain("No CSI driver has marked it.");
  });

  test("a teardown marks the keeper, promises no copy, and leaves the cluster to a person", () => {
    const world = onNimbus();
    world.disk("root", { on: "m-1", boot: true });
    const plan = teardown(world);
    expect(plan.blockers).toEqual([]);
    expect(actsOf(plan)).toEqual([
      "mark-disk results",
      "patch pv-scratch",
      "delete scratch",
      "patch pv-scratch",
      "manual m-1",
      "remember m-1",
    ]);
    expect(plan.steps[0].act.tags).toEqual({ "unberth-keep": "kept from cluster lab" });
    expect(rowOf(plan, "a/scratch")).toEqual(["Leaked", "Deleted"]);
    expect(handOver(plan).command).toContain("the tool that made it");
    expect(plan.steps.flatMap(({ select }) => select?.args.acts ?? [])).toMatchObject([{ type: "delete-disk" }]);
    expect(plan.undo.text).toContain("1 volume will be deleted with no safety copy.");
    expect(plan.choices.map(({ option }) => option)).toEqual(["keep", "giveUp"]);
  });
});

test("nothing is said in the terms of another cloud", () => {
  const world = onNimbus();
  world.disk("root", { on: "m-1", boot: true });
  world.disk("elsewhere", { tags: madeFor("green") });
  expect(JSON.stringify([world.findings(), teardown(world)])).not.toMatch(/magnum|cinder|janitor/i);
});

describe("a teardown on a cloud", () => {
  test("with no marks is blocked for as long as it has a keeper", () => {
    const world = onNimbus(undefined, [], { marks: undefined });
    expect(messages(teardown(world))).toEqual([expect.stringContaining("cannot tag disks on Nimbus")]);
    expect(messages(teardown(world, { giveUp: ["pv-results"] }))).toEqual([]);
  });

  test("with no machines is blocked, since it could never see the cluster go", () => {
    const world = onNimbus(undefined, [], { machines: undefined });
    world.store.replace("cloud", Machines, []);
    world.store.setCoverage("cloud", Machines, { state: "not-exported", reason: "It has no machines to read." });
    expect(messages(teardown(world))).toEqual([expect.stringContaining("It has no machines to read.")]);
  });
});

describe("a cloud's own cluster service", () => {
  test("shows a cluster to be gone, unless it lists it or anything is in doubt", () => {
    const sleeper = { id: "sleeper", doubtThatClusterIsGone: (name) => (name === "asleep" ? "It sleeps." : null) };
    const world = onNimbus({ service }, [sleeper]);
    for (const name of ["green", "listed", "dormant", "asleep"]) world.disk(name, { tags: madeFor(name) });
    world.magnum("listed");
    expect(world.diskVerdicts()).toEqual(["orphan green", "unknown asleep", "unknown dormant", "unknown listed"]);
    expect(evidenceOf(world.findingOn("green"))).toContain("Fleets does not list green");
    expect(actsOf(world.plan("sweep-cluster", diskRef("green")))).toEqual(["delete-disk green"]);
  });

  test("gives a teardown its command, and is waited for by name", () => {
    const world = onNimbus({ service });
    world.machine("m-1", { displayName: "blue-1" });
    world.magnum("blue", { name: "f-1", status: "UP" });
    const { command, done } = handOver(teardown(world));
    expect(command).toBe("nimbus fleet rm f-1");
    expect(done[0].text).toMatch(/^Fleets no longer lists the cluster/);
    expect(Object.keys(done[0].args)).toEqual(["managed", "machines"]);
    expect(world.judge(done)).toMatchObject({ state: "pending", note: "Fleets still lists it, as UP." });
  });
});

test("a cloud's cleaner is forecast, and its tag is set on keepers and counts as a keep mark", () => {
  const cleaner = {
    name: "the sweeper",
    keepTag: { key: "spare", value: "yes", reason: "spared" },
    selects: () => true,
    notes: {},
  };
  const world = onNimbus({ cleaner } as any);
  world.disk("spared", { tags: { ...madeFor("blue"), spare: "yes" } });
  const plan = teardown(world);
  expect(rowOf(plan, "a/results")[0]).toBe("Destroyed despite Retain, by the sweeper");
  expect(plan.steps[0].act.tags).toMatchObject({ spare: "yes" });
  expect(rowOf(plan, "spared")).toEqual(["Kept", "Kept. It has a keep mark."]);
});

test("what a cloud deletes along with a cluster is forecast, and can block the teardown", () => {
  const cascade = {
    losses: ["The pool goes too."],
    storageOutcomeOf: () => ({ state: "goes-with-cluster", in: "the pool" }),
    copyCaveats: () => [],
    guard: (fates) => ({
      blockers: fates.flatMap(({ keep, label }) => (keep ? { message: `Move ${label}.` } : [])),
      checks: [],
      warnings: [],
      confirmations: [],
    }),
  };
  const world = onNimbus({ cascadeOf: () => cascade } as any);
  const plan = teardown(world);
  expect(rowOf(plan, "a/results")).toEqual(["Destroyed despite Retain, with the pool", "Cannot be kept in the pool"]);
  expect([messages(plan), plan.warnings[0]]).toEqual([["Move a/results."], "The pool goes too."]);
  expect(handOver(teardown(world, { giveUp: ["pv-results"] })).destroysData).toBe(true);
});
