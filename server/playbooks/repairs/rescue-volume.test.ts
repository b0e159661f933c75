import { describe, expect, test } from "vitest";
import { claim, manifest, namespace, statefulSet } from "@/lab/manifests";
import { lapsedNotes } from "@/server/findings/lapsed-notes";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { blockersOf, deleted, ownerOf, podOn, typedOf } from "@/testing/world-parts";

const PROVISIONER = "external-provisioner.volume.kubernetes.io/finalizer";
const [pvc, volume] = bound("a/data");
const user = podOn("a/app", "node-1", ["data"]);
const lost = withFields(pvc, { status: { phase: "Lost" } });
const worldWith = (objects: any[]) => worldOf([namespace("a"), pvc, volume, user, ...objects]);
const rescue = (objects: any[], options = {}) => worldWith(objects).plan("rescue-volume", pvc, options);
const outline = ({ steps }) =>
  steps.map(({ act, target, group }) =>
    [group ? "|" : "", act?.dryRun ? "try" : (act?.type ?? "await"), target.name].join(" ").trim(),
  );
const remediesOf = (world, rule: string) => world.findings().find((each) => each.rule === rule)?.remedies;
const lapsed = (world) =>
  lapsedNotes(
    ["lab"],
    world.findingsCache.volumes().map((each) => each.volume),
    world.inventory(),
  ).map(({ topic }) => topic);

test("all that can fail comes before the first guard goes, and the PV is back before the claim goes", () => {
  const plan = rescue([deleted(pvc), deleted(volume, 1, [PROVISIONER, "kubernetes.io/pv-protection"])]);
  expect(outline(plan)).toEqual([
    "patch pv-data",
    "await pv-data",
    "try pv-data",
    "try data",
    "remember data",
    "| patch pv-data",
    "| create pv-data",
    "| patch data",
    "| create data",
    "await pv-data",
  ]);
  expect(typedOf(plan)).toEqual(["kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"]);
});

test.each([
  ["the PV", deleted(volume, 1, ["kubernetes.io/pv-protection", "example.test/hold"])],
  ["the PVC", deleted(pvc, 1, ["kubernetes.io/pvc-protection", "example.test/hold"])],
])("no guard goes once another finalizer holds %s", (_what, held) => {
  const retained = (object) => withFields(object, { spec: { persistentVolumeReclaimPolicy: "Retain" } });
  const world = worldWith([deleted(pvc), retained(deleted(volume))]);
  const checks = world.plan("rescue-volume", pvc).steps.flatMap(({ preconditions }) => preconditions);
  expect(world.judge(checks).state).toBe("met");
  world.put(retained(held));
  expect(world.judge(checks)).toEqual({ state: "pending", note: expect.stringContaining("example.test/hold") });
});

test("keeps an owner that exists, and drops one that would have the claim collected", () => {
  const set = statefulSet("a/db");
  const owned = deleted(withFields(pvc, { metadata: { ownerReferences: ownerOf(set) } }));
  const ownersAfter = (objects: any[]) =>
    rescue([owned, ...objects]).steps.at(-2)!.act.manifest.metadata.ownerReferences;
  expect([ownersAfter([set]), ownersAfter([])]).toEqual([ownerOf(set), undefined]);
});

const overdrawn = manifest("v1", "ResourceQuota", "a/cap", {
  spec: { hard: { "requests.storage": "1Gi" } },
  status: { used: { "requests.storage": "2Gi" } },
});

test.each([
  ["its namespace is going", [deleted(pvc), deleted(namespace("a"))]],
  ["another finalizer holds it", [deleted(pvc, 1, ["example.test/hold"])]],
  ["a quota would refuse the new PVC", [deleted(pvc), overdrawn]],
])("only protects the disk when %s", (_what, objects) => {
  expect(outline(rescue(objects))).toEqual(["patch pv-data"]);
  expect(rescue(objects, { replace: true }).blockers).toHaveLength(1);
});

describe("a claim whose PV has gone", () => {
  function afterLoss(claimNow = lost) {
    const world = worldWith([deleted(volume)]);
    world.findings();
    world.remove(volume);
    world.put(claimNow);
    return world;
  }

  test("gets it again from the kept manifest, with Retain and by the claim's UID", () => {
    const world = afterLoss();
    expect(remediesOf(world, "lost-claim")).toMatchObject([{ playbook: "rescue-volume" }]);
    const plan = world.plan("rescue-volume", pvc);
    expect([outline(plan), plan.blockers]).toEqual([["| create pv-data", "await data"], []]);
    expect(plan.steps[0].act.manifest.spec).toMatchObject({
      csi: volume.spec.csi,
      claimRef: { uid: uidOf(pvc) },
      persistentVolumeReclaimPolicy: "Retain",
    });
    expect(plan.warnings[0]).toContain("No connected source shows its disk");
  });

  test("has the remedy too when the PV went between two looks, unless PVs cannot be read", () => {
    const remediesWith = (state) => {
      const world = worldWith([]);
      world.findings();
      world.remove(volume);
      world.put(lost);
      world.store.setCoverage("lab", PersistentVolumes, { state, reason: "As set." });
      return [remediesOf(world, "lost-claim").length, world.store.notes("kept-pv").size];
    };
    expect([remediesWith("complete"), remediesWith("forbidden")]).toEqual([
      [1, 1],
      [0, 0],
    ]);
  });

  test("is not given back a PV that went to another claim first", () => {
    const world = worldWith([]);
    world.findings();
    world.put(withFields(volume, { spec: { claimRef: { namespace: "b", name: "data", uid: "other" } } }));
    world.put(lost);
    world.findings();
    world.remove(volume);
    expect(remediesOf(world, "lost-claim")).toEqual([]);
  });

  test("is warned of a PV that has since taken the disk", () => {
    const world = afterLoss();
    world.put(released("b/other", { handle: volume.spec.csi.volumeHandle }));
    expect(world.plan("rescue-volume", pvc).warnings).toContainEqual(expect.stringContaining("PV pv-other"));
  });

  test("is replaced as well, if it is being deleted", () => {
    const world = afterLoss(deleted(lost));
    expect(remediesOf(world, "unfinished-rescue")).toMatchObject([{ playbook: "rescue-volume" }]);
    expect(outline(world.plan("rescue-volume", pvc)).slice(2)).toEqual([
      "| create pv-data",
      "| patch data",
      "| create data",
      "await pv-data",
    ]);
  });

  test("is not given the PV of an earlier claim of its name", () => {
    const world = afterLoss(withFields(lost, { metadata: { uid: "later" } }));
    expect(remediesOf(world, "lost-claim")).toEqual([]);
    expect(blockersOf(world.plan("rescue-volume", pvc))).toContain("has no manifest");
  });

  test("keeps the manifest only until it is whole again", () => {
    const world = afterLoss();
    world.findings();
    expect(lapsed(world)).not.toContain("kept-pv");
    for (const object of [pvc, volume]) world.put(object);
    world.findings();
    expect(lapsed(world)).toContain("kept-pv");
  });
});

describe("a rescue that stopped with the old claim gone", () => {
  function stopped() {
    const world = worldWith([deleted(withFields(pvc, { metadata: { labels: { app: "shop" } } }))]);
    world.store.remember(world.plan("rescue-volume", pvc).steps.find(({ act }) => act?.type === "remember")!.act);
    for (const object of [pvc, user]) world.remove(object);
    world.put(released("a/data"));
    return world;
  }

  test("is stuck and no orphan, and its remedy makes the claim as it was", () => {
    const world = stopped();
    expect(world.verdicts()).toEqual(["stuck unfinished-rescue pv-data"]);
    expect(lapsed(world)).not.toContain("kept-claim");
    const [{ playbook, target }] = remediesOf(world, "unfinished-rescue");
    const plan = world.plan(playbook, target);
    expect([outline(plan), plan.blockers]).toEqual([["| patch pv-data", "| create data"], []]);
    expect(plan.steps[1].act.manifest.metadata.labels).toEqual({ app: "shop" });
  });

  test.each([
    ["a PVC has its name again", claim("a/data")],
    [
      "a later PVC has left the PV",
      withFields(released("a/data"), { spec: { claimRef: { ...volume.spec.claimRef, uid: "later" } } }),
    ],
  ])("is over once %s", (_what, object) => {
    const world = stopped();
    world.put(object);
    expect(remediesOf(world, "unfinished-rescue")).toBeUndefined();
    expect(lapsed(world)).toContain("kept-claim");
  });
});

test("a quarantine mark that a stopped run left on a volume in use has a finding, whose remedy takes it off", () => {
  const marks = { "unberth.io/quarantined-until": "2027-01-01T00:00:00Z", "unberth.io/saved-policy": "Delete" };
  const retained = { metadata: { annotations: marks }, spec: { persistentVolumeReclaimPolicy: "Retain" } };
  const world = worldWith([withFields(volume, retained)]);
  const [{ playbook, target }] = remediesOf(world, "leftover-quarantine-mark");
  const { blockers, steps } = world.plan(playbook, target);
  expect([blockers, steps.map(({ title }) => title)]).toEqual([
    [],
    ["Take the quarantine mark off PV pv-data, and set it to Delete again"],
  ]);
});
