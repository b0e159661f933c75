import { describe, expect, test } from "vitest";
import { node } from "@/lab/manifests";
import type { Plan, Step } from "@/server/model/plan";
import { ago, withFields, worldOf } from "@/testing/world";
import { actsOf, blockersOf, liveNode, localOn, setOn, zfsVolume } from "@/testing/world-parts";

const nodes = ["n1", "n2", "n3", "n4"].map((name) => liveNode(name));
const store = setOn(["n1", "n2", "n3"]);
const retainedStore = setOn(["n1", "n2", "n3"], { policy: "Retain" });
const reclaim = (objects: object[], options = {}, unread: string[] = []): Plan =>
  worldOf([nodes, ...objects], { unread }).plan("reclaim-node", node("n2"), options);
const maintenanceOf = ({ steps }: Plan): Step => steps.find(({ act }) => act?.type === "manual")!;
const leavable = ({ choices }: Plan): string[] =>
  choices.flatMap((each) =>
    each.option === "leave" && each.type === "many" ? each.values.map(({ value }) => value) : [],
  );

function unclaimed(phase: string, { annotations = {}, spec = {} } = {}): object[] {
  const [, pv, backend] = localOn("a/old", "n2", { policy: "Retain" });
  return [withFields(pv, { metadata: { annotations }, spec, status: { phase } }), backend];
}
const spare = unclaimed("Available", { spec: { claimRef: undefined, csi: undefined, local: { path: "/mnt/a" } } })[0];

describe.each([
  ["a Released PV", [store, unclaimed("Released")], "pv-old", "PV pv-old"],
  ["a Failed PV", [store, unclaimed("Failed")], "pv-old", "PV pv-old"],
  ["a kept PV", [store, unclaimed("Released", { annotations: { "unberth.io/keep": "audit" } })], "pv-old", "PV pv-old"],
  [
    "a PV in the recycle bin",
    [store, unclaimed("Released", { annotations: { "unberth.io/quarantined-until": ago(-600) } })],
    "pv-old",
    "PV pv-old",
  ],
  [
    "a PV that lost its claimRef",
    [store, unclaimed("Available", { spec: { claimRef: undefined } })],
    "pv-old",
    "PV pv-old",
  ],
  ["the replica's own Retain PV", [retainedStore], "pv-data-store-1", "PV pv-data-store-1"],
  ["an idle PVC", [store, localOn("a/idle", "n2")], "a/idle", "a/idle"],
  ["a backend volume with no PV", [store, zfsVolume("lost", "n2")], "ZFSVolume/lost", "ZFSVolume openebs/lost"],
])("%s on the node", (_what, objects, key, name) => {
  test("blocks a reclaim in place until it is left, and is named at the pause", () => {
    const blocked = reclaim(objects, { inPlace: true });
    expect([blockersOf(blocked), leavable(blocked)]).toEqual([
      expect.stringContaining(name),
      expect.arrayContaining([key]),
    ]);

    const plan = reclaim(objects, { inPlace: true, leave: [key] });
    const { reason, act } = maintenanceOf(plan);
    expect(plan.blockers).toEqual([]);
    expect(actsOf(plan)).toEqual(actsOf(blocked));
    expect(reason).not.toContain("are gone");
    expect(act).toMatchObject({ instructions: expect.stringContaining(name) });
    expect(act).not.toMatchObject({ instructions: expect.stringContaining("such as repartitioning") });
  });

  test("is named, and blocks nothing, when the replicas go elsewhere", () => {
    const { blockers, warnings, tables } = reclaim(objects);
    expect([blockers, warnings]).toEqual([[], [expect.stringContaining(name)]]);
    expect(tables.at(-1)!.rows.map(({ cells }) => cells[0])).toEqual([expect.stringContaining(name)]);
  });
});

test("a PV that is given up leaves the drives clear, unless it is also left", () => {
  const options = { inPlace: true, giveUp: ["pv-data-store-1"] };
  const plan = reclaim([retainedStore, zfsVolume("elsewhere", "n1")], options);
  expect([plan.blockers, maintenanceOf(plan).reason]).toEqual([[], expect.stringContaining("are gone")]);
  expect(reclaim([retainedStore], { ...options, leave: options.giveUp }).frees.bytes).toBe(0);
});

test("a replica's PV that is left is kept, though its policy is Delete", () => {
  expect(actsOf(reclaim([store], { leave: ["pv-data-store-1"] })).at(-1)).toBe("old-pods");
});

test("only what nothing holds is pointed to its delete", () => {
  const remedyFor = (annotations: object) =>
    reclaim([store, unclaimed("Released", { annotations })], { inPlace: true }).blockers.map(
      ({ remedy }) => remedy?.playbook,
    );
  expect([remedyFor({}), remedyFor({ "unberth.io/keep": "audit" })]).toEqual([["delete-orphan"], [undefined]]);
});

test("a spare drive is named, and blocks only if it is marked to be kept", () => {
  const plan = reclaim([store, spare], { inPlace: true });
  expect([plan.blockers, maintenanceOf(plan).act]).toMatchObject([
    [],
    { instructions: expect.stringContaining("PV pv-old") },
  ]);
  const kept = withFields(spare, { metadata: { annotations: { "unberth.io/keep": "" } } });
  expect(blockersOf(reclaim([store, kept], { inPlace: true }))).toContain("PV pv-old");
});

test("a claim whose holders could not be read is never called unwanted", () => {
  const plan = reclaim([localOn("a/idle", "n2")], {}, ["CronJob"]);
  expect(plan.warnings.join()).not.toContain("Nothing wants");
  expect(blockersOf(plan)).toMatch(/a\/idle.*cronjobs/);
  expect(reclaim([localOn("a/idle", "n2")], { leave: ["a/idle"] }, ["CronJob"]).blockers).toEqual([]);
});

test("unread backend volumes block a reclaim in place", () => {
  expect(blockersOf(reclaim([], { inPlace: true }, ["ZFSVolume"]))).toContain("zfsvolumes");
});

test.each([
  ["a Released PV", unclaimed("Released"), "failed"],
  ["a backend volume", [zfsVolume("lost", "n2")], "failed"],
  ["a spare drive", [spare], "met"],
])("the pause looks again for %s that the plan did not see", (_what, objects, state) => {
  const world = worldOf([nodes, store, liveNode("n2", { spec: { unschedulable: true } })]);
  const { preconditions } = maintenanceOf(world.plan("reclaim-node", node("n2"), { inPlace: true }));
  expect(world.judge(preconditions).state).toBe("met");
  for (const object of objects) world.put(object);
  expect(world.judge(preconditions).state).toBe(state);
});
