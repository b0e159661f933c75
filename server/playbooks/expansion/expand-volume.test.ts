import { describe, expect, test } from "vitest";
import { manifest, statefulSet, storageClass } from "@/lab/manifests";
import { offerExpansion } from "@/server/findings/expansion/offer";
import { Claims } from "@/server/model/kubernetes/storage";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";
import { blockersOf, liveNode, ownerOf, podOn } from "@/testing/world-parts";
import { followUpsOf } from "../follow-ups";
import { makePlan } from "../make-plan";

const CLASS = storageClass("fast", { parameters: { type: "gp2" } });
const DATA = bound("shop/data")[0];
const WEB = podOn("shop/web", "n1", ["data"]);
const ON_GCE = { csi: { driver: "pd.csi.storage.gke.io", volumeHandle: "projects/p/zones/us-central1-a/disks/d" } };
const HOST_PATH = { csi: undefined, hostPath: { path: "/data" } };

function volume({ name = "data", has = "10Gi", request = has, disk = has, driver, source, ...fields }: any = {}) {
  const [pvc, pv] = bound(`shop/${name}`, { driver, handle: "vol-1" });
  const spec = { storageClassName: "fast", resources: { requests: { storage: request } }, ...fields.spec };
  return [
    withFields(pvc, { ...fields, spec, status: { capacity: { storage: has }, ...fields.status } }),
    withFields(pv, { spec: { capacity: { storage: disk }, ...source } }),
  ];
}

const resizing = (state: string, type: string, message = "", minutes = 1) => ({
  allocatedResources: { storage: "15Gi" },
  allocatedResourceStatuses: { storage: state },
  conditions: [{ type, status: "True", message, lastTransitionTime: ago(minutes) }],
});
const onNode = (minutes: number, state = "NodeResizePending") => ({
  disk: "15Gi",
  status: resizing(state, "FileSystemResizePending", "", minutes),
});
const failing = (state: string, code: string, type = "ControllerResizeError") =>
  resizing(state, type, `rpc error: code = ${code} desc = No more`, 60);
const quota = (resource: string, hard: string, used: string) =>
  manifest("v1", "ResourceQuota", "shop/storage", {
    spec: { hard: { [resource]: hard } },
    status: { used: { [resource]: used } },
  });
const limitRange = (storage: string) =>
  manifest("v1", "LimitRange", "shop/sizes", { spec: { limits: [{ type: Claims.kind, max: { storage } }] } });
const requestedAgo = (minutes: number) => ({
  managedFields: [
    { time: ago(minutes), fieldsV1: { "f:spec": { "f:resources": { "f:requests": { "f:storage": {} } } } } },
  ],
});

function offerIn(world) {
  const inventory = world.inventory();
  const claim = inventory.at("lab").get(Claims, "data", "shop");
  const { value, gaps } = inventory.probe(() => offerExpansion(claim, inventory));
  expect(gaps).toEqual([]);
  return value;
}

describe("the size", () => {
  test.each<[string, any[], string]>([
    ["half as much again", [volume()], "15Gi"],
    ["a small volume", [volume({ has: "64Mi" })], "96Mi"],
    ["a large one", [volume({ has: "4Ti" })], "5Ti"],
    ["one that the driver rounded up", [volume({ has: "10Gi", request: "1Gi" })], "15Gi"],
    ["what the quota leaves", [volume(), quota("requests.storage", "100Gi", "98Gi")], "12Gi"],
    [
      "another class's quota",
      [volume(), quota("slow.storageclass.storage.k8s.io/requests.storage", "1Gi", "1Gi")],
      "15Gi",
    ],
    ["what the LimitRange leaves", [volume(), limitRange("13Gi")], "13Gi"],
    ["what the cloud leaves", [volume({ has: "15Ti", driver: "ebs.csi.aws.com" })], "16Ti"],
    [
      "what a type of disk leaves",
      [
        storageClass("cold", { parameters: { type: "hyperdisk-throughput" } }),
        volume({ has: "30Ti", source: ON_GCE, spec: { storageClassName: "cold" } }),
      ],
      "32Ti",
    ],
  ])("by default: %s", (_name, objects, size) => {
    const world = worldOf([CLASS, ...objects]);
    const { blockers, steps } = world.plan("expand-volume", DATA);
    expect(blockers).toEqual([]);
    expect(steps[1].act).toMatchObject({ edits: [{ value: size }] });
    expect(offerIn(world).remedies).toMatchObject([{ playbook: "expand-volume", options: { size } }]);
  });

  test.each([
    ["big", /is not a size/],
    ["10Gi", /no more than the 10 GiB/],
    ["20", /no more than/],
    ["-20Gi", /no more than/],
    ["20gi", /is not a size/],
    ["10G", /9.3 GiB is no more than/],
    ["1e3", /no more than/],
    ["1e30", /larger than any volume/],
    ["8Ei", /larger than any volume/],
    ["21Gi", /LimitRange shop\/sizes lets a PVC have 20 GiB/],
  ])("%s is refused, and can be corrected", (size, message) => {
    const plan = worldOf([CLASS, volume(), limitRange("20Gi")]).plan("expand-volume", DATA, { size });
    expect(blockersOf(plan)).toMatch(message);
    expect(plan.choices).toMatchObject([{ option: "size", value: size }]);
  });

  test("past the cloud's largest disk is a warning, beside the cost", () => {
    const world = worldOf([CLASS, volume({ driver: "ebs.csi.aws.com" })]);
    const { blockers, warnings, tables, undo } = world.plan("expand-volume", DATA, { size: "17Ti" });
    expect([blockers, undo.possible]).toEqual([[], false]);
    expect(warnings).toEqual([expect.stringMatching(/gp2 have 16 TiB at most/), expect.stringMatching(/4 changes/)]);
    expect(tables[0].rows[1].cells.slice(1)).toEqual(["$1.00", "$1,740.80", "+$1,739.80"]);
  });

  test("is not added to when a stopped run is planned again", () => {
    const plan = worldOf([CLASS, volume()]).plan("expand-volume", DATA);
    const again = (objects) =>
      makePlan({ ...plan, stopped: { plan, status: "failed", unfinished: [] } }, worldOf([CLASS, objects]).inventory());
    expect(again(volume({ request: "15Gi" })).steps.map(({ act }) => act)).toEqual([null, null]);
    expect(again(volume({ has: "15Gi" })).steps).toEqual([]);
  });
});

test.each<[string, any[], RegExp]>([
  ["a Pending PVC", [CLASS, volume({ status: { phase: "Pending" } })], /only a Bound PVC/],
  ["a deleted one", [CLASS, volume({ metadata: { deletionTimestamp: ago(1) } })], /being deleted/],
  ["a class that forbids it", [{ ...CLASS, allowVolumeExpansion: false }, volume()], /allowVolumeExpansion: true/],
  ["a class that is gone", [volume()], /no longer exists/],
  ["no class", [volume({ spec: { storageClassName: "" } })], /no StorageClass/],
  ["a directory", [CLASS, volume({ source: HOST_PATH })], /hostPath/],
  ["storage with no size", [CLASS, volume({ driver: "efs.csi.aws.com" })], /no size/],
  ["a full quota", [CLASS, volume(), quota("requests.storage", "10Gi", "10Gi")], /Raise requests.storage/],
  ["a class change", [CLASS, volume({ status: { modifyVolumeStatus: { status: "InProgress" } } })], /in progress/],
  ["another expansion", [CLASS, volume({ request: "12Gi" })], /under way/],
])("%s gives no plan and no remedy, but the reason", (_name, objects, reason) => {
  const world = worldOf(objects);
  expect(blockersOf(world.plan("expand-volume", DATA, { size: "15Gi" }))).toMatch(reason);
  expect(offerIn(world)).toEqual({ remedies: [], nextStep: expect.stringMatching(reason) });
});

test("what cannot be read is left to the dry run", () => {
  const unread = ["StorageClass", "PersistentVolume", "ResourceQuota", "LimitRange", "StatefulSet"];
  const world = worldOf([volume()[0]], { unread });
  const { blockers, steps } = world.plan("expand-volume", DATA);
  expect([blockers, offerIn(world).remedies.length]).toEqual([[], 1]);
  expect(steps[0].act).toMatchObject({ dryRun: true });
  expect(world.judge(steps[1].preconditions).state).toBe("met");
});

describe("who else has the size", () => {
  const template = (storage) => [{ metadata: { name: "data" }, spec: { resources: { requests: { storage } } } }];
  const set = (storage, metadata = {}) =>
    withFields(statefulSet("shop/db", { replicas: 1 }), {
      metadata,
      spec: { volumeClaimTemplates: template(storage) },
    });
  const operator = ownerOf(manifest("acme.io/v1", "Store", "shop/main"));

  test.each<[string, object, any[], RegExp[]]>([
    ["nobody", {}, [], []],
    ["a StatefulSet", {}, [set("10Gi")], [/new replica 10Gi.*--cascade=orphan.*15Gi/]],
    ["a StatefulSet that is ahead", {}, [set("20Gi")], []],
    ["an operator's StatefulSet", {}, [set("10Gi", { ownerReferences: operator })], [/Store main makes that set/]],
    ["an unknown operator", { ownerReferences: operator }, [], [/managed by Store main/]],
    [
      "a database's log",
      { labels: { "cnpg.io/cluster": "pg", "cnpg.io/pvcRole": "PG_WAL" } },
      [],
      [/walStorage.size to 15Gi in Cluster pg/],
    ],
    ["a Kafka pool", { labels: { "strimzi.io/cluster": "k", "strimzi.io/pool-name": "a" } }, [], [/KafkaNodePool a/]],
    ["a chart", { annotations: { "meta.helm.sh/release-name": "app" } }, [], [/Helm release app/]],
    ["Flux", { labels: { "kustomize.toolkit.fluxcd.io/name": "app" } }, [], [/Flux Kustomization app.*15Gi/]],
    ["Argo CD", { labels: { "argocd.argoproj.io/instance": "app" } }, [], [/application app.*15Gi/]],
  ])("%s", (_name, metadata, others, warnings) => {
    const objects = volume({ name: "data-db-0", metadata });
    const plan = worldOf([CLASS, objects, ...others]).plan("expand-volume", objects[0]);
    expect([plan.blockers, plan.warnings]).toEqual([[], warnings.map((each) => expect.stringMatching(each))]);
  });
});

test.each<[string, object, any[], string[], RegExp, number]>([
  ["the patch alone", { metadata: requestedAgo(0) }, [], ["pending", "pending"], /no resizer has begun/, 1],
  ["no resizer", { metadata: requestedAgo(6) }, [], ["pending", "pending"], /csi-resizer/, 1],
  ["the new size", { has: "15Gi" }, [WEB], ["met", "met"], /^Grown/, 0],
  ["a disk that no pod mounts", onNode(1), [], ["met", "met"], /No pod mounts/, 0],
  ["a mounted disk", onNode(1), [WEB], ["met", "pending"], /disk has grown/, 0],
  ["a pod to restart", onNode(6), [WEB], ["met", "pending"], /Restart pod web/, 0],
  [
    "a refusal",
    { status: failing("ControllerResizeInfeasible", "OutOfRange") },
    [],
    ["failed", "failed"],
    /No more/,
    1,
  ],
  [
    "a disk in use",
    { status: failing("ControllerResizeInProgress", "FailedPrecondition") },
    [WEB],
    ["pending", "pending"],
    /stop pod web/,
    1,
  ],
  [
    "the node's refusal",
    { status: failing("NodeResizePending", "OutOfRange", "NodeResizeError") },
    [WEB],
    ["met", "failed"],
    /No more/,
    1,
  ],
  ["a PV that has gone", { status: { phase: "Lost", capacity: undefined } }, [], ["failed", "failed"], /is Lost/, 0],
  [
    "a disk that has grown for an earlier request",
    { disk: "12Gi", status: { ...onNode(1).status, allocatedResources: { storage: "12Gi" } } },
    [],
    ["pending", "pending"],
    /only to 12 GiB/,
    0,
  ],
  ["another request", { request: "30Gi" }, [], ["failed", "failed"], /another size/, 1],
])("a run that meets %s", (_name, after, pods, states, note, followUps) => {
  const world = worldOf([CLASS, volume(), ...pods]);
  const plan = world.plan("expand-volume", DATA);
  for (const object of volume({ request: "15Gi", ...after })) world.put(object);
  const judged = plan.steps.slice(2).map(({ done }) => world.judge(done));
  expect(judged.map(({ state }) => state)).toEqual(states);
  expect(judged[1].note).toMatch(note);
  expect(followUpsOf(plan, world.inventory())).toHaveLength(followUps);
});

describe("an expansion that nothing is doing", () => {
  const complaint = (minutes: number) => ({
    ...manifest("v1", "Event", "shop/data.1", { reason: "ExternalExpanding", involvedObject: { uid: uidOf(DATA) } }),
    metadata: { namespace: "shop", name: "data.1", creationTimestamp: ago(minutes) },
  });
  const findingOf = (fields, others, unread: string[] = []) =>
    worldOf([CLASS, liveNode("n1"), volume({ request: "15Gi", ...fields }), ...others], { unread })
      .findings()
      .find(({ rule }) => rule === "expansion-stalled");

  test.each<[string, object, any[], RegExp]>([
    ["no resizer", { metadata: requestedAgo(6) }, [], /controller pod of disk.csi.lab.test/],
    ["a directory", { source: HOST_PATH }, [complaint(6)], /free or add space there/],
    ["a mounted file system", onNode(6), [WEB], /Restart pod web/],
    ["one that has been growing for an hour", onNode(61, "NodeResizeInProgress"), [WEB], /Restart pod web/],
  ])("%s is stuck", (_name, fields, others, nextStep) => {
    expect(findingOf(fields, others)).toMatchObject({ verdict: "stuck", nextStep: expect.stringMatching(nextStep) });
  });

  test("is not helped by a lower request, where no size can be had", () => {
    const world = worldOf([CLASS, volume({ request: "15Gi", source: HOST_PATH })]);
    expect(blockersOf(world.plan("recover-expansion", DATA))).toMatch(/cannot help.*hostPath/);
  });

  test("is found by someone who cannot read PVs", () => {
    expect(findingOf({ metadata: requestedAgo(6) }, [], ["PersistentVolume"])?.verdict).toBe("stuck");
  });

  test.each<[string, object, any[]]>([
    ["a new request, whatever older events say", { metadata: requestedAgo(1) }, [complaint(50)]],
    ["a new complaint", {}, [complaint(1)]],
    ["a driver at work", { status: resizing("ControllerResizeInProgress", "Resizing", "", 600) }, [WEB]],
    ["a wait for a pod", onNode(600), []],
    ["a wait for a pod that has not started", onNode(600), [podOn("shop/web", "n1", ["data"], { phase: "Pending" })]],
    ["a pod that has just come", onNode(600), [withFields(WEB, { metadata: { creationTimestamp: ago(1) } })]],
    ["a large file system", onNode(30, "NodeResizeInProgress"), [WEB]],
    ["a PVC with no class, whose request nobody can raise", { spec: { storageClassName: "" } }, []],
    [
      "a PVC that was bound by hand to a smaller PV",
      { metadata: { ...requestedAgo(600), creationTimestamp: ago(600) } },
      [complaint(50)],
    ],
    ["a PV that was grown by hand", { disk: "15Gi" }, []],
  ])("%s is not", (_name, fields, others) => {
    expect(findingOf(fields, others)).toBeUndefined();
  });
});
