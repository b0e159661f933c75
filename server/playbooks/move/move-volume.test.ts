import { describe, expect, test } from "vitest";
import { manifest, statefulSet, storageClass } from "@/lab/manifests";
import { SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { DEFAULT_SETTINGS } from "@/server/model/settings";
import { GIB } from "@/server/model/words";
import { remainderOf } from "@/server/runs/replan";
import { inspectIn } from "@/testing/inspection";
import {
  helpersOf,
  HOST,
  moveWorld,
  sparePv,
  stepOf,
  temporaryClaimsOf,
  tiedTo,
  volume,
  ZONE,
} from "@/testing/move-world";
import { runningDeployment } from "@/testing/workloads";
import { released, withFields } from "@/testing/world";
import { blockersOf, deleted, downNode, liveNode, podOn } from "@/testing/world-parts";
import { makePlan } from "../make-plan";
import { scriptFor } from "../script";

const FAST = { storageClass: "fast" };
const app = (options: object = {}, claims = ["data"], name = "app") => runningDeployment(name, claims, options);
const onN1 = { nodeAffinity: tiedTo({ [HOST]: "n1" }) };
const cordoned = (name: string) => liveNode(name, { zone: "a", spec: { unschedulable: true } });
const nodesOf = (plan: any) => temporaryClaimsOf(plan).map(({ metadata }) => metadata.annotations?.[SELECTED_NODE]);
const cellsOf = ({ tables }: any, at: number) => tables[at].rows.map(({ cells }) => cells);
const choiceOf = ({ choices }: any, option: string) => choices.find((choice) => choice.option === option);
const onlyIn = (zone: string, of: object) => ({
  ...of,
  allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values: [zone] }] }],
});
const quota = (hard: object, used: object) =>
  manifest("v1", "ResourceQuota", "shop/storage", { spec: { hard }, status: { hard, used } });
const attributes = (driverName: string) =>
  manifest("storage.k8s.io/v1", "VolumeAttributesClass", "gold", { driverName, parameters: {} });

describe("a move", () => {
  test("proves the new volume before the stop, and swaps only after a verified copy", () => {
    const plan = moveWorld(app()).move({ ...FAST, size: "1Gi" });
    const titles = plan.steps.map(({ title }) => title);
    const order = [
      /^Make the new/,
      /is empty/,
      /data fits/,
      /^Stop/,
      /^Copy/,
      /^Verify/,
      /^Delete PVC/,
      /^Start Deployment/,
    ];
    const positions = order.map((pattern) => titles.findIndex((title) => pattern.test(title)));
    expect(positions).toEqual(positions.filter((at) => at >= 0).toSorted((a, b) => a - b));
    expect(plan).toMatchObject({
      title: "Move PVC shop/data to 1 GiB of StorageClass fast",
      blockers: [],
      storage: [],
    });
    expect(plan.steps.filter(({ destroysData }) => destroysData)).toEqual([]);
    expect(helpersOf(plan)).toEqual(["check on n1", "size on n1", "copy on n1"]);

    const guards = ["claims-unused", "workload-generation", "movable", "only-helpers-came"];
    const meanwhile = (title: RegExp) => stepOf(plan, title).meanwhile.map(({ type }) => type);
    for (const title of [/^Copy/, /^Verify/])
      expect(meanwhile(title)).toEqual(expect.arrayContaining([...guards, "new-volume-ours"]));
    expect(meanwhile(/^Delete PVC/)).toEqual(expect.arrayContaining([...guards, "copy-verified"]));
  });

  test("prices each class for all the claims, and names the first", () => {
    const prices = { ...DEFAULT_SETTINGS.prices, classes: { old: 0.1, fast: 0.25 } };
    const plan = moveWorld(volume("logs"), { settings: { prices } }).move({ claims: ["shop/logs"] });
    expect(choiceOf(plan, "storageClass").values).toContainEqual({
      value: "fast",
      label: "fast",
      help: "$5.00 a month",
    });
    expect(choiceOf(plan, "claims").help).toContain("with PVC shop/data");
  });

  test("says that helpers are off, and how it is undone, before anything is chosen", () => {
    const helpers = { ...DEFAULT_SETTINGS.helpers, enabled: false };
    const plan = moveWorld([], { settings: { helpers } }).move();
    expect(plan.blockers).toMatchObject([{ awaitsChoice: true }, { onlyForRuns: true }]);
    expect(plan.undo.text).toContain("never written to");
  });

  test("with nothing chosen offers the choices, with prices and a size that would do", () => {
    const prices = { ...DEFAULT_SETTINGS.prices, classes: { old: 0.1, fast: 0.25 } };
    const world = moveWorld([sparePv("spare", "n2")], { settings: { prices } });
    inspectIn(world, "data", { usedBytes: 1.2 * GIB });
    const plan = world.move();
    expect(plan.blockers).toMatchObject([{ awaitsChoice: true }]);
    expect(choiceOf(plan, "storageClass").values.map(({ label, help }) => `${label}: ${help}`)).toEqual([
      "old, as now: $1.00 a month",
      "disks: 1 Available PV",
      "fast: $2.50 a month",
      "now: disk.csi.lab.test",
    ]);
    expect(choiceOf(plan, "size")).toMatchObject({ value: "10Gi", help: expect.stringContaining("3Gi would be") });
    expect(choiceOf(plan, "zone").values.map(({ value }) => value)).toEqual(["", "a", "b"]);
    expect(choiceOf(plan, "node")).toBeUndefined();
    expect(choiceOf(world.move({ storageClass: "disks" }), "node").values).toHaveLength(4);

    expect(cellsOf(world.move({ ...FAST, size: "2Gi" }), 0).slice(-2)).toEqual([
      ["Cost a month", "$1.00", "$0.50"],
      ["Until the old is purged", "", "$1.50 a month for both"],
    ]);
  });

  test("says what its downtime rests on, and allows more time for more data", () => {
    const world = moveWorld(app());
    expect(cellsOf(world.move(FAST), 1)).toEqual([
      ["Deployment shop/app", "Up to about 5 minutes", expect.stringContaining("taken to be full")],
    ]);
    inspectIn(world, "data", { usedBytes: GIB, files: 120_000 });
    expect(cellsOf(world.move(FAST), 1)[0].slice(1)).toEqual([
      "About 4 minutes",
      expect.stringContaining("1 GiB in 120,000 files"),
    ]);

    const huge = moveWorld(
      volume("data", { capacity: { storage: "8Ti" } }, { status: { capacity: { storage: "8Ti" } } }),
    );
    const deadlineIn = (plan: any) => stepOf(plan, /^Copy/).deadlineSeconds;
    expect(deadlineIn(huge.move(FAST))).toBeGreaterThan(100 * deadlineIn(world.move(FAST)));
    expect(huge.move(FAST).warnings.join()).toContain("may outlast its helper pods");
  });

  test("as a script copies between two pods where it cannot tell, and says at once what it leaves to a person", () => {
    const world = moveWorld(app());
    const script = scriptFor(world.move({ storageClass: "now" }), world.inventory());
    const [head, ...parts] = script.split(/\n\n# (?=\d+\. )/);
    expect(parts.find((part) => /^\d+\. Copy/.test(part))).toMatch(
      /exec pod\/unberth-read.*\|\n.*exec --stdin pod\/unberth-copy/,
    );
    const manual = parts.filter((part) => part.includes("Do this by hand")).map((part) => Number.parseInt(part));
    expect(manual[0]).toBeGreaterThan(parts.findIndex((part) => /^\d+\. Verify/.test(part)));
    expect(head).toContain("puts nothing back");
    expect(head).toContain(`You must do steps ${manual.slice(0, -1).join(", ")} and ${manual.at(-1)} yourself`);
  });
});

test.each<[string, any[], object, RegExp]>([
  ["a block device", volume("data", {}, { spec: { volumeMode: "Block" } }), FAST, /raw block device/],
  ["a PVC that is going", [deleted(volume("data")[0])], FAST, /is being deleted/],
  ["a PVC that is Pending", volume("data", {}, { status: { phase: "Pending" } }), FAST, /is Pending/],
  [
    "a class change under way",
    volume(
      "data",
      {},
      { status: { modifyVolumeStatus: { status: "InProgress", targetVolumeAttributesClassName: "gold" } } },
    ),
    FAST,
    /changing to VolumeAttributesClass gold/,
  ],
  [
    "an expansion under way",
    volume(
      "data",
      {},
      { status: { capacity: { storage: "5Gi" }, conditions: [{ type: "Resizing", status: "True" }] } },
    ),
    FAST,
    /being expanded/,
  ],
  ["a dead node", [volume("data", onN1), downNode("n1")], FAST, /on node n1, which is not ready/],
  ["a second PV on its disk", volume("twin", { csi: volume("data")[1].spec.csi }), FAST, /pv-twin uses the storage/],
  [
    "a host path whose node nothing shows",
    volume("data", { csi: undefined, hostPath: { path: "/data" }, nodeAffinity: undefined }),
    FAST,
    /only a running pod shows/,
  ],
  ["a size that is none", [], { size: "big" }, /"big" is not a size/],
  ["a size with no unit", [], { size: "20" }, /smaller than any volume/],
  ["a class that does not exist", [], { storageClass: "gp3" }, /no StorageClass gp3/],
  [
    "a static class with too small a PV",
    [sparePv("s", "n1", { size: "1Gi" })],
    { storageClass: "disks" },
    /no Available PV/,
  ],
  [
    "a static class whose PV is marked to be kept",
    [sparePv("s", "n1", { annotations: { "unberth.io/keep": "audit" } })],
    { storageClass: "disks" },
    /no Available PV/,
  ],
  ["a zone with no node", [], { zone: "c" }, /No node is in zone c/],
  ["a node that does not exist", [], { node: "n9" }, /no node n9/],
  ["a node to leave that does not exist", [], { awayFrom: "n9" }, /no node n9/],
  ["a node in another zone", [], { node: "n3", zone: "a" }, /n3 is not in zone a/],
  ["a cordoned node", [cordoned("n2")], { node: "n2" }, /node n2: cordoned/],
  ["a node that is down", [downNode("n2")], { node: "n2" }, /node n2: not ready/],
  [
    "a taint that the pods do not tolerate",
    [...app(), liveNode("n2", { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } })],
    { node: "n2" },
    /do not tolerate the taint gpu/,
  ],
  ["the pods' node selector", app({ nodeSelector: { [ZONE]: "a" } }), { zone: "b" }, /node selector/],
  ["the pods' other volume", [...app({}, ["data", "logs"]), volume("logs")], { zone: "b" }, /another of their volumes/],
  [
    "a zone that the class does not allow",
    [onlyIn("a", storageClass("fast", { waitForConsumer: true }))],
    { ...FAST, zone: "b" },
    /allowedTopologies of StorageClass fast rule out node n3/,
  ],
  [
    "a node without the driver",
    [manifest("storage.k8s.io/v1", "CSINode", "n1", { spec: { drivers: [{ name: "disk.csi.lab.test" }] } })],
    { node: "n2" },
    /does not run on node n2/,
  ],
  ["a class that cannot be steered", [], { storageClass: "now", zone: "b" }, /Immediate.*zone b/],
  [
    "a class that would hand out a PV in the wrong place",
    [sparePv("s", "n1", { storageClass: "now" })],
    { storageClass: "now", awayFrom: "n1" },
    /would give the new PVC the Available PV s/,
  ],
  [
    "a quota with no room for both PVCs",
    [quota({ "requests.storage": "12Gi" }, { "requests.storage": "10Gi" })],
    { size: "4Gi" },
    /Raise requests.storage to 14Gi/,
  ],
  [
    "a LimitRange",
    [
      manifest("v1", "LimitRange", "shop/sizes", {
        spec: { limits: [{ type: "PersistentVolumeClaim", min: { storage: "2Gi" } }] },
      }),
    ],
    { size: "1Gi" },
    /at least 2 GiB/,
  ],
  [
    "a taint on the only node with the data",
    [volume("data", onN1), liveNode("n1", { spec: { taints: [{ key: "gpu", effect: "NoSchedule" }] } })],
    { awayFrom: "n1" },
    /No helper pod can run on n1.*taint gpu/,
  ],
  ["a further PVC that does not exist", [], { ...FAST, claims: ["nope"] }, /no PVC shop\/nope/],
])("%s blocks it", (_, objects, options, message) => {
  expect(blockersOf(moveWorld(objects).move(options))).toMatch(message);
});

test("PVs that cannot be read block it, and quotas that cannot are left to the dry run", () => {
  expect(moveWorld([], { unread: ["PersistentVolume"] }).move(FAST).blockers).not.toEqual([]);
  expect(moveWorld([], { unread: ["ResourceQuota", "LimitRange"] }).move(FAST).blockers).toEqual([]);
});

test("data that is known not to fit blocks it, and data that may not is a warning", () => {
  const world = moveWorld();
  expect(world.move({ size: "1Gi" }).warnings.join()).toContain("is not known, so it may not fit");
  inspectIn(world, "data", { usedBytes: 0.95 * GIB });
  expect(blockersOf(world.move({ size: "1Gi" }))).toMatch(/does not fit in 1 GiB.*such as 2Gi/);
  expect(world.move({ size: "2Gi" })).toMatchObject({ blockers: [], warnings: [] });
  inspectIn(world, "data", { files: 200_000 });
  expect(world.move({ size: "2Gi" }).warnings.join()).toContain("inodes");
});

describe("the new volume", () => {
  test("stays beside the pods unless it is sent elsewhere", () => {
    const world = moveWorld([podOn("shop/p", "n2", ["data"])]);
    const asked = [FAST, { zone: "b" }, { node: "n1" }, { awayFrom: "n2" }];
    expect(asked.flatMap((options) => nodesOf(world.move(options)))).toEqual(["n2", "n3", "n1", "n1"]);
  });

  test("may come from a class that binds at once, if that allows only the zone", () => {
    const plan = moveWorld([onlyIn("b", storageClass("now"))]).move({ storageClass: "now", zone: "b" });
    expect([plan.blockers, nodesOf(plan)]).toEqual([[], [undefined]]);
  });

  test("is the smallest Available PV that fits, and last of all one that was seen with files", () => {
    const world = moveWorld([sparePv("large", "n1", { size: "50Gi" }), sparePv("small", "n1")]);
    const taken = () => temporaryClaimsOf(world.move({ storageClass: "disks" }))[0].spec.volumeName;
    expect(taken()).toBe("small");
    inspectIn(world, "small");
    expect(taken()).toBe("large");
  });

  test("keeps a VolumeAttributesClass of its own driver, and no other", () => {
    const gold = { volumeAttributesClassName: "gold" };
    const planWith = (driver: string) =>
      moveWorld([volume("data", gold, { spec: gold }), attributes(driver)]).move(FAST);
    expect(temporaryClaimsOf(planWith("disk.csi.lab.test"))[0].spec).toMatchObject(gold);
    expect(temporaryClaimsOf(planWith("other.test"))[0].spec).not.toHaveProperty("volumeAttributesClassName");
    expect(planWith("other.test").warnings.join()).toContain("loses VolumeAttributesClass gold");
  });

  test("can be written to, though its claim is only ever read", () => {
    const plan = moveWorld(volume("data", {}, { spec: { accessModes: ["ReadOnlyMany"] } })).move(FAST);
    expect(temporaryClaimsOf(plan)[0].spec.accessModes).toEqual(["ReadWriteOnce", "ReadOnlyMany"]);
  });
});

describe("on local disks", () => {
  const local = (name: string, node: string, claimFields: any = {}, size = "10Gi") =>
    volume(
      name,
      {
        storageClassName: "disks",
        capacity: { storage: size },
        csi: undefined,
        local: { path: `/mnt/${name}` },
        nodeAffinity: tiedTo({ [HOST]: node }),
      },
      { spec: { storageClassName: "disks", ...claimFields }, status: { capacity: { storage: size } } },
    );
  /** StatefulSet `db`, with a replica on each node. */
  const db = (nodes: string[], podSpec = {}, shared: string[] = []) => {
    const set = statefulSet("shop/db", { replicas: nodes.length, claims: shared, podSpec });
    const replicas = nodes.flatMap((node, i) => [
      ...local(`data-db-${i}`, node),
      podOn(`shop/db-${i}`, node, [`data-db-${i}`, ...shared], { owner: set, labels: { app: "db" } }),
    ]);
    return [set, ...replicas];
  };
  const apartFrom = (name: string) => {
    const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: name } } };
    return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
  };
  const taken = (plan: any) => blockersOf(plan) || temporaryClaimsOf(plan).map(({ spec }) => spec.volumeName);
  const MANY = { accessModes: ["ReadWriteMany"] };

  test.each<[string, any[], object?]>([
    ["a Deployment", app()],
    ["a bare pod", [podOn("shop/p", "n1", ["data"])]],
    ["nothing", []],
    ["one pod only", app(), { accessModes: ["ReadWriteOncePod"] }],
    ["many nodes", app(), MANY],
    ["a class that binds at once", [...app(), storageClass("disks", { driver: "kubernetes.io/no-provisioner" })]],
  ])("a claim for %s moves by any one option", (_, objects, spec = {}) => {
    const spares = [sparePv("here", "n1", { spec }), sparePv("there", "n3", { spec })];
    const world = moveWorld([local("data", "n1", spec), ...spares, ...objects]);
    const asked = [{ size: "1Gi" }, { storageClass: "disks" }, { node: "n3" }, { zone: "b" }, { awayFrom: "n1" }];
    expect(asked.flatMap((options) => taken(world.move(options)))).toEqual(["here", "here", "there", "there", "there"]);
  });

  test("a claim asks for what it did, and gets a PV as large as its last if there is one", () => {
    const world = moveWorld([
      local("data", "n1", {}, "100Gi"),
      sparePv("s", "n2"),
      sparePv("m", "n2", { size: "99Gi" }),
    ]);
    const specOf = () => temporaryClaimsOf(world.move({ awayFrom: "n1" }))[0]?.spec;
    expect(specOf()).toMatchObject({ volumeName: "m", resources: { requests: { storage: "10Gi" } } });
    world.put(sparePv("l", "n3", { size: "100Gi" }));
    expect(specOf().volumeName).toBe("l");
  });

  test("a replica is not sent to a pod that its anti-affinity forbids", () => {
    const moveWith = (podSpec: object) =>
      taken(moveWorld([...db(["n1", "n2"], podSpec), sparePv("s", "n2")]).move({ awayFrom: "n1" }, "data-db-0"));
    expect(moveWith(apartFrom("db"))).toMatch(/no Available PV .* on node n3/);
    expect(moveWith(apartFrom("other"))).toEqual(["s"]);
  });

  test("replicas that must be apart are not sent to one node", () => {
    const world = moveWorld([...db(["n1", "n2"], apartFrom("db")), sparePv("a", "n2"), sparePv("b", "n2")]);
    const both = () => taken(world.move({ size: "5Gi", claims: ["data-db-1"] }, "data-db-0"));
    expect(both()).toMatch(/no Available PV .* on nodes n1 and n3/);
    world.put(sparePv("c", "n3"));
    expect(both()).toEqual(["c", "a"]);
  });

  test("a shared claim moves though its pods have no node in common, but not onto one node", () => {
    const shared = volume("data", { nodeAffinity: undefined }, { spec: MANY });
    const world = moveWorld([shared, ...db(["n1", "n2"], {}, ["data"]), sparePv("s", "n1", { spec: MANY })]);
    expect(world.move(FAST).blockers).toEqual([]);
    expect(taken(world.move({ storageClass: "disks" }))).toMatch(/Some pods .* could not run/);
  });

  test("a claim for many nodes goes beside the pod's other claim", () => {
    const spares = [sparePv("a", "n1", { spec: MANY }), sparePv("b", "n2", { spec: MANY }), sparePv("c", "n2")];
    const world = moveWorld([...app({}, ["data", "logs"]), local("data", "n1", MANY), local("logs", "n1"), ...spares]);
    expect(taken(world.move({ size: "5Gi", claims: ["logs"] }))).toEqual(["b", "c"]);
  });

  test("claims that meet only through a third go to one node", () => {
    const users = [...app({}, ["data", "both"]), ...app({}, ["logs", "both"], "web")];
    const claims = ["data", "logs", "both"].map((name) => local(name, "n1"));
    const spares = ["n1", "n1", "n2", "n2", "n2"].map((node, i) => sparePv(`${node}-${i}`, node));
    const plan = moveWorld([...users, ...claims, ...spares]).move({ size: "5Gi", claims: ["logs", "both"] });
    expect(taken(plan)).toEqual(["n2-2", "n2-3", "n2-4"]);
  });

  test("a claim that nothing uses may go where helpers may, and by choice where there is no taint", () => {
    const taints = [{ key: "storage", effect: "NoSchedule" }];
    const helpers = { ...DEFAULT_SETTINGS.helpers, tolerations: [{ operator: "Exists" }] };
    const objects = [local("data", "n1"), liveNode("n2", { zone: "a", spec: { taints } })];
    const world = moveWorld([...objects, sparePv("a", "n2"), sparePv("b", "n3")], { settings: { helpers } });
    expect([{ node: "n2" }, { awayFrom: "n1" }].flatMap((options) => taken(world.move(options)))).toEqual(["a", "b"]);
  });

  test("the plan says if the pods could not start again on the old volume", () => {
    const world = moveWorld([...app(), local("data", "n1"), sparePv("s", "n2")]);
    expect(world.move({ node: "n2" }).warnings.join()).not.toContain("stay down");
    world.put(cordoned("n1"));
    expect(world.move({ node: "n2" }).warnings.join()).toMatch(/called off.*stay down.*node n1/);
  });

  test("a replica that could not start again is not stopped for another's sake", () => {
    const world = moveWorld([...db(["n1", "n2"]), cordoned("n2"), sparePv("a", "n3"), sparePv("b", "n3")]);
    expect(taken(world.move({ node: "n3" }, "data-db-0"))).toMatch(/db-1 would stop too, and could not start again/);
    expect(taken(world.move({ node: "n3", claims: ["data-db-1"] }, "data-db-0"))).toEqual(["a", "b"]);
  });
});

describe("a rollout that has not ended", () => {
  test("of a Deployment is told, and only its newest template places the volume", () => {
    const [, old, pod] = app({ nodeSelector: { [ZONE]: "a" } });
    const [changed] = app({ nodeSelector: { [ZONE]: "b" } });
    const next = withFields(old, { metadata: { name: "app-def", uid: "next" }, spec: changed.spec });
    const plan = moveWorld([changed, old, next, pod]).move({ zone: "b" });
    expect([plan.blockers, plan.warnings.join()]).toEqual([[], expect.stringContaining("newest template")]);
    expect(moveWorld(app()).move({ zone: "b" }).warnings.join()).not.toContain("newest template");
  });

  test("of a StatefulSet is told if a pod that stops is of an earlier revision", () => {
    const set = withFields(statefulSet("shop/db", { replicas: 1 }), { status: { updateRevision: "db-new" } });
    const warningsAt = (revision: string) => {
      const pod = podOn("shop/db-0", "n1", ["data-db-0"], {
        owner: set,
        labels: { "controller-revision-hash": revision },
      });
      return moveWorld([set, pod, volume("data-db-0")])
        .move(FAST, "data-db-0")
        .warnings.join();
    };
    expect(warningsAt("db-old")).toMatch(/db-0 may start again from its newest template/);
    expect(warningsAt("db-new")).not.toContain("newest template");
  });
});

describe("the helpers", () => {
  test("are two when asked, or when no node reaches the Available PV and the old one", () => {
    expect(helpersOf(moveWorld().move({ ...FAST, twoPods: true }))).toEqual([
      "check on n1",
      "read on any",
      "copy on n1",
    ]);
    const apart = moveWorld([...app(), sparePv("s", "n3")]).move({ storageClass: "disks" });
    expect(helpersOf(apart)).toEqual(["check on n3", "size on n1", "read on n1", "copy on n3"]);
  });

  test("do not measure beside the workload where it cannot share the volume", () => {
    const single = volume("data", {}, { spec: { accessModes: ["ReadWriteOncePod"] } });
    expect(helpersOf(moveWorld([...app(), single]).move(FAST))).toEqual(["check on n1", "copy on n1"]);
    expect(helpersOf(moveWorld(app()).move({ ...FAST, measureFirst: false }))).toEqual(["check on n1", "copy on n1"]);
  });

  test("read a host path only on the node where its pod has it", () => {
    const hostPath = volume("data", { csi: undefined, hostPath: { path: "/data" }, nodeAffinity: undefined });
    const plan = moveWorld([hostPath, podOn("shop/p", "n2", ["data"])]).move({ node: "n3", twoPods: true });
    expect(helpersOf(plan)).toContain("read on n2");
  });

  test("read from a cordoned node, and do not write to one", () => {
    const plan = moveWorld([...app(), volume("data", onN1), cordoned("n1")]).move({ awayFrom: "n1", twoPods: true });
    const tolerations = (title: RegExp) => stepOf(plan, title).act.manifest.spec.tolerations.map(({ key }) => key);
    expect(tolerations(/on the old volume/)).toEqual(["node.kubernetes.io/unschedulable"]);
    expect(tolerations(/on the new volume/)).toEqual([]);
  });
});

describe("several claims", () => {
  const shop = () => [...app({}, ["data", "logs"]), ...app({}, ["cache"], "web"), volume("logs"), volume("cache")];
  const ALL = { ...FAST, claims: ["cache", "shop/logs"] };

  test("are one lane, in which a workload stops once and runs again before the next stops", () => {
    const plan = moveWorld(shop()).move(ALL);
    expect(new Set(plan.steps.map(({ lane }) => lane)).size).toBe(1);
    expect(plan.steps.map(({ title }) => title).filter((title) => /^(Stop|Copy|Start Dep)/.test(title))).toEqual([
      "Stop Deployment shop/app",
      "Copy the files of PVC shop/data",
      "Copy the files of PVC shop/logs",
      "Start Deployment shop/app again",
      "Stop Deployment shop/web",
      "Copy the files of PVC shop/cache",
      "Start Deployment shop/web again",
    ]);
    expect(new Set(plan.confirmations.map(({ id }) => id)).size).toBe(2);
  });

  test("of one pod go to a node that has a PV for each", () => {
    const spares = [sparePv("a", "n1"), sparePv("b", "n2"), sparePv("c", "n2")];
    const plan = moveWorld([...shop(), ...spares]).move({ storageClass: "disks", claims: ["logs"] });
    expect(temporaryClaimsOf(plan).map(({ spec }) => spec.volumeName)).toEqual(["b", "c"]);
  });

  test("need quota for all of one workload at once, and get it back for the next", () => {
    const within = (hard: string, options: object) =>
      blockersOf(
        moveWorld([...shop(), quota({ persistentvolumeclaims: hard }, { persistentvolumeclaims: "3" })]).move(options),
      );
    expect(within("4", { ...FAST, claims: ["logs"] })).toContain("Raise persistentvolumeclaims to 5");
    expect(within("5", ALL)).toBe("");
  });

  test("in a batch are led to one plan", () => {
    const world = moveWorld(shop());
    const refOf = (name: string) => ({ source: "lab", kind: "PersistentVolumeClaim", namespace: "shop", name });
    const items = ["data", "cache"].map((name) => ({ playbook: "move-volume", target: refOf(name), options: FAST }));
    const { steps, blockers } = world.plan("batch", refOf("data"), { items });
    expect([steps, blockers[0].remedy]).toMatchObject([
      [],
      { target: refOf("data"), options: { ...FAST, claims: ["shop/cache"] } },
    ]);
  });

  test("are planned again without those that have moved", () => {
    const world = moveWorld(shop());
    const plan = world.move(ALL);
    const again = () => {
      const stopped = { plan, status: "failed", unfinished: plan.steps.slice(-5) };
      return makePlan({ id: "again", ...remainderOf(stopped, world.inventory()) }, world.inventory());
    };
    const moved = (name: string) => {
      const [claim, pv] = volume(name, {}, { metadata: { uid: `new-${name}` }, spec: { volumeName: `new-${name}` } });
      const claimRef = { namespace: "shop", name, uid: `new-${name}` };
      const next = withFields(pv, {
        metadata: { name: `new-${name}` },
        spec: { claimRef, csi: { driver: "d", volumeHandle: name } },
      });
      for (const object of [claim, next, released(`shop/${name}`)]) world.put(object);
    };
    expect(again().title).toBe("Move 3 PVCs to StorageClass fast");
    moved("data");
    moved("logs");
    expect(again()).toMatchObject({ title: "Move PVC shop/cache to StorageClass fast", blockers: [] });
    moved("cache");
    expect(again()).toMatchObject({ steps: [], blockers: [{ needless: true }] });
  });
});
