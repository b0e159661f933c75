import { describe, expect, test } from "vitest";
import { cronJob, disruptionBudget, node } from "@/lab/manifests";
import { withFields, worldOf } from "@/testing/world";
import {
  actsOf,
  blockersOf,
  deleted,
  downNode,
  liveNode,
  localOn,
  named,
  podOn,
  postgresOn,
  setOn,
  typedOf,
  zfsSnapshot,
} from "@/testing/world-parts";
import { select } from "../judge";

const nodes = ["n1", "n2", "n3", "n4", "n5"].map((name) => liveNode(name));
const postgres = postgresOn(["n1", "n2", "n3"]);
const store = setOn(["n1", "n2", "n3"]);
const reclaim = (objects: any[], options = {}, name = "n2") =>
  worldOf([nodes, ...objects]).plan("reclaim-node", node(name), options);
const changed = (objects: any[], kind: string, name: string, fields: object) =>
  withFields(named(objects, kind, name), fields);
const unready = (objects: any[], name: string) => changed(objects, "Pod", name, { status: { conditions: [] } });
const budget = (status: object) =>
  withFields(disruptionBudget("db/b", { app: "store" }, { minAvailable: 3 }), { status });
const groupChecks = (plan: any) => plan.steps.find(({ group }) => group).preconditions;

test("a replica's whole claim group goes before its pod, and its volumes only after health", () => {
  const plan = reclaim([postgres]);
  expect(actsOf(plan)).toEqual([
    "patch Node n2",
    "patch PersistentVolume pv-pg-2 Retain",
    "patch PersistentVolume pv-pg-2-wal Retain",
    "delete PersistentVolumeClaim pg-2",
    "delete PersistentVolumeClaim pg-2-wal",
    "old-pods",
    "patch PersistentVolume pv-pg-2 Delete",
    "patch PersistentVolume pv-pg-2-wal Delete",
  ]);
  const grouped = plan.steps.filter(({ group }) => group);
  expect(grouped.map(({ done }) => done.length > 0)).toEqual([false, false, true]);
  const recovery = plan.steps.findIndex(({ settleSeconds }) => settleSeconds);
  expect(plan.steps.findIndex(({ destroysData }) => destroysData)).toBe(recovery + 1);
  expect([typedOf(plan), plan.blockers, plan.warnings, plan.frees.bytes]).toEqual([
    ["n2", "stop 1 pod"],
    [],
    [],
    2 * 2 ** 30,
  ]);
});

test.each([
  ["the primary", [postgresOn(["n2", "n1", "n3"])], "is the primary"],
  ["the target primary", [postgresOn(["n1", "n2", "n3"], { status: { targetPrimary: "pg-2" } })], "is the primary"],
  [
    "a set's labelled leader",
    [store, changed(store, "Pod", "store-1", { metadata: { labels: { "spilo-role": "master" } } })],
    "is the primary",
  ],
  ["a last copy", [setOn(["n2"])], "is the last copy"],
  [
    "a PVC that nobody would rebuild",
    [localOn("a/data", "n2"), podOn("a/p", "n2", ["data"])],
    "no operator that Unberth knows would rebuild it",
  ],
  [
    "a sibling that is not ready",
    [store, unready(store, "store-0")],
    "has 1 of 2 other replicas healthy: store-0 is not ready",
  ],
  [
    "an operator that is not settled",
    [postgresOn(["n1", "n2", "n3"], { status: { phase: "Upgrading cluster" } })],
    "Upgrading cluster",
  ],
  [
    "a hibernating cluster",
    [postgres, changed(postgres, "Cluster", "pg", { metadata: { annotations: { "cnpg.io/hibernation": "on" } } })],
    "hibernating",
  ],
  [
    "a spent budget",
    [store, budget({ disruptionsAllowed: 0, currentHealthy: 3, desiredHealthy: 3 })],
    "PodDisruptionBudget db/b allows no disruption",
  ],
  [
    "a keep mark",
    [
      store,
      changed(store, "PersistentVolumeClaim", "data-store-1", {
        metadata: { annotations: { "unberth.io/keep": "evidence" } },
      }),
    ],
    "A keep mark",
  ],
  [
    "a PV that is being deleted",
    [store, deleted(named(store, "PersistentVolume", "pv-data-store-1"))],
    "is being deleted",
  ],
])("it refuses %s", (_what, objects, words) => expect(blockersOf(reclaim(objects))).toContain(words));

test.each(["Pod", "PodDisruptionBudget", "PersistentVolume", "StatefulSet"])(
  "it is blocked while %s is unread",
  (kind) => {
    expect(blockersOf(worldOf([nodes, store], { unread: [kind] }).plan("reclaim-node", node("n2")))).toContain(
      "could not be read in full",
    );
  },
);

test("the replica's own ill health, and its own budget, stop nothing", () => {
  const ailing = postgresOn(["n1", "n2", "n3"], { status: { phase: "Waiting for the instances to become active" } });
  expect(reclaim([ailing, unready(ailing, "pg-2")]).blockers).toEqual([]);
  expect(
    reclaim([store, unready(store, "store-1"), budget({ disruptionsAllowed: 0, currentHealthy: 2, desiredHealthy: 2 })])
      .blockers,
  ).toEqual([]);
});

test("what is left is not touched, and is warned of", () => {
  const plan = reclaim([postgresOn(["n2", "n1", "n3"]), store, localOn("a/idle", "n2")], { leave: ["db/pg-1"] });
  expect([plan.blockers, actsOf(plan).filter((act) => /pg|idle/.test(act))]).toEqual([[], []]);
  expect(plan.warnings).toEqual([
    expect.stringContaining("db/pg-1 stays on n2"),
    expect.stringContaining("Nothing wants a/idle"),
  ]);
});

test("a PV that was Retain stays unless it is given up", () => {
  const retained = [setOn(["n1", "n2"], { policy: "Retain" })];
  expect(actsOf(reclaim(retained)).at(-1)).toBe("old-pods");
  expect(actsOf(reclaim(retained, { giveUp: ["pv-data-store-1"] })).at(-1)).toBe(
    "patch PersistentVolume pv-data-store-1 Delete",
  );
});

test("its words promise neither a loss that does not happen, nor a rebuild that nothing proves", () => {
  const promptOf = (plan: any) => plan.confirmations[0].prompt;
  expect(promptOf(reclaim([store]))).toMatch(/will be lost/);
  const retained = [setOn(["n1", "n2"], { policy: "Retain" })];
  expect(promptOf(reclaim(retained))).toMatch(/1 replica on n2 will never use its local data again/);
  expect(reclaim(retained, { inPlace: true }).summary).not.toMatch(/destroys/);
  expect(reclaim([store], { inPlace: true }).summary).toMatch(/destroys its local volumes/);
  expect(reclaim([store]).summary).toMatch(/starts empty/);
});

test("it warns of snapshots and of other holders that lose the data", () => {
  const { warnings } = reclaim([
    store,
    zfsSnapshot("monday", "zv-data-store-1"),
    cronJob("db/dump", { claims: ["data-store-1"] }),
  ]);
  expect(warnings).toEqual([
    expect.stringContaining("CronJob db/dump also wants"),
    expect.stringContaining("takes 1 snapshot with it"),
  ]);
});

test("Longhorn volumes are left to Longhorn", () => {
  const plan = reclaim([
    store.filter(({ kind }) => kind !== "ZFSVolume"),
    localOn("db/data-store-1", "n2", { driver: "driver.longhorn.io" }).slice(0, 2),
  ]);
  expect([actsOf(plan), plan.warnings]).toEqual([
    ["patch Node n2"],
    [expect.stringContaining("not reclaimed this way")],
  ]);
});

test("a queue is cordoned whole before any replica moves, and its replicas go one at a time", () => {
  const plan = reclaim([postgres, store], { queue: ["n3", "n2"] });
  const acts = actsOf(plan).filter((act) => !act.includes("PersistentVolume ") && !act.endsWith("-wal"));
  expect(acts).toEqual([
    "patch Node n2",
    "patch Node n3",
    ...["pg-2", "data-store-1", "pg-3", "data-store-2"].flatMap((name) => [
      `delete PersistentVolumeClaim ${name}`,
      "old-pods",
    ]),
  ]);
  expect(new Set(plan.steps.map(({ lane }) => lane)).size).toBe(1);
});

test.each([
  [
    "taints",
    [liveNode("n4", { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } }), downNode("n5")],
    {},
    "seems to fit nowhere else",
  ],
  ["the queue", [liveNode("n5", { spec: { unschedulable: true } })], { queue: ["n3"] }, "room on only 1 other node"],
])("it warns when %s leave no place", (_what, objects, options, words) => {
  expect(reclaim([postgres, ...objects], options).warnings).toEqual([expect.stringContaining(words)]);
});

describe("in place", () => {
  test("the old volumes go before the pause, and health is awaited last", () => {
    const plan = reclaim([store], { inPlace: true });
    expect(actsOf(plan).slice(-4)).toEqual([
      "old-pods",
      "patch PersistentVolume pv-data-store-1 Delete",
      "manual Node n2",
      "uncordon",
    ]);
    expect(plan.steps.at(-1)!.done[0].type).toBe("workload-healthy");
  });

  test("two replicas of one workload on the node are refused", () => {
    expect(blockersOf(reclaim([setOn(["n1", "n2", "n2"])], { inPlace: true }))).toContain("more than one replica down");
  });
});

describe("on a dead node", () => {
  const dead = downNode("n2", { providerID: "aws:///eu-1a/i-2" });
  function withMachine(power: string) {
    const world = worldOf([nodes, dead, store]);
    world.addSource("aws", "aws");
    world.store.put({
      source: "aws",
      kind: "Machine",
      name: "i-2",
      uid: "i-2",
      createdAt: null,
      provider: "aws",
      displayName: null,
      power,
      tags: {},
    } as any);
    return world.plan("reclaim-node", dead);
  }

  test("force needs the provider's word or a person's, and never overrules the provider", () => {
    expect(typedOf(reclaim([dead, store]))).toContain("n2 is off");
    expect(typedOf(withMachine("off"))).not.toContain("n2 is off");
    expect(blockersOf(withMachine("on"))).toContain("is running");
  });

  test("it goes first in a queue, and two lost replicas excuse each other", () => {
    const three = setOn(["n1", "n2", "n2", "n3"]);
    const plan = reclaim([dead, three, unready(three, "store-1"), unready(three, "store-2")], { queue: ["n2"] }, "n3");
    expect(plan.blockers).toEqual([]);
    expect(plan.tables[0].rows.map(({ cells }) => cells[0])).toEqual(["db/store-1", "db/store-2", "db/store-3"]);
  });

  test("a last copy starts again empty only when its node is gone and the user says so", () => {
    const lone = setOn(["n9"]);
    const plan = (objects: any[], options = {}) =>
      worldOf([nodes, lone, ...objects]).plan(
        "rebuild-replica",
        named(lone, "PersistentVolumeClaim", "data-store-0"),
        options,
      );
    expect(blockersOf(plan([]))).toContain("last copy");
    expect(blockersOf(plan([downNode("n9")], { startEmpty: true }))).toContain("last copy");
    expect(blockersOf(plan([liveNode("n9")], { startEmpty: true }))).toContain("still has its data");
    expect(plan([], { startEmpty: true }).blockers).toEqual([]);
  });
});

describe("while it runs", () => {
  function prepared() {
    const world = worldOf([nodes, store]);
    const plan = world.plan("reclaim-node", node("n2"));
    world.put(liveNode("n2", { spec: { unschedulable: true } }));
    world.put(
      changed(store, "PersistentVolume", "pv-data-store-1", { spec: { persistentVolumeReclaimPolicy: "Retain" } }),
    );
    expect(world.judge(groupChecks(plan)).state).toBe("met");
    return { world, plan };
  }

  test.each([
    ["a sibling fails", [unready(store, "store-2")], "store-2 is not ready"],
    [
      "the PVC is replaced",
      [changed(store, "PersistentVolumeClaim", "data-store-1", { metadata: { uid: "new" } })],
      "no longer has the PVCs",
    ],
    ["another pod mounts it", [podOn("db/backup", "n2", ["data-store-1"])], "Pod db/backup now mounts"],
    ["the node is uncordoned", [liveNode("n2")], "unschedulable"],
    ["the node dies", [downNode("n2", { spec: { unschedulable: true } })], "Node n2 is down"],
    ["a new PVC lands there", localOn("a/late", "n2"), "a/late has since been given storage"],
    ["the PV is set back", [named(store, "PersistentVolume", "pv-data-store-1")], "persistentVolumeReclaimPolicy"],
    ["the set is scaled down", [changed(store, "StatefulSet", "store", { spec: { replicas: 2 } })], "scaled down"],
  ])("the claims are not deleted if %s", (_what, objects, words) => {
    const { world, plan } = prepared();
    for (const object of objects) world.put(object);
    expect(world.judge(groupChecks(plan))).toMatchObject({
      state: expect.not.stringMatching("met"),
      note: expect.stringContaining(words),
    });
  });

  test("a new pod is deleted while its claim is old or missing, and never once it has a new one", () => {
    const { world, plan } = prepared();
    const selected = () =>
      select(plan.steps.find((step) => step.select)!.select!, world.inventory()).map(({ target }) => target.uid);
    const claim = named(store, "PersistentVolumeClaim", "data-store-1");
    world.put(changed(store, "Pod", "store-1", { metadata: { uid: "new-pod" } }));
    expect(selected()).toEqual(["new-pod"]);
    world.remove(claim);
    expect(selected()).toEqual(["new-pod"]);
    world.put(withFields(claim, { metadata: { uid: "new-claim" } }));
    expect(selected()).toEqual([]);
  });

  test("a stale Ready status is not taken for health", () => {
    const { world, plan } = prepared();
    const { done } = plan.steps.find(({ settleSeconds }) => settleSeconds)!;
    world.put(changed(store, "StatefulSet", "store", { status: { readyReplicas: 3 } }));
    world.remove(named(store, "Pod", "store-1"));
    expect(world.judge(done).note).toBe("StatefulSet db/store has 2 of 3 replicas healthy: store-1 has no pod.");
  });
});

test("the switchover names the same replica in whatever order the claims were read", () => {
  const objects = postgresOn(["n2", "n1", "n3"]).flat();
  const commands = [objects, objects.toReversed()].map((each) => reclaim(each).blockers[0].command);
  expect(commands).toEqual(Array(2).fill("kubectl --context=lab cnpg promote pg pg-2 --namespace=db"));
});
