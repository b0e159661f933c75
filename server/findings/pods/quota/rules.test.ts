import { describe, expect, test } from "vitest";
import { claimSpec, manifest, pod, statefulSet, storageClass } from "@/lab/manifests";
import { ago, bound, uidOf, withFields, worldOf } from "@/testing/world";
import { podOn } from "@/testing/world-parts";

const quota = (resource: string, hard: string, used = "0", spec = {}) =>
  manifest("v1", "ResourceQuota", "shop/q", {
    spec: { hard: { [resource]: hard }, ...spec },
    status: { used: { [resource]: used } },
  });
const limitRange = (limit: object) =>
  manifest("v1", "LimitRange", "shop/sizes", { spec: { limits: [{ type: "PersistentVolumeClaim", ...limit }] } });

function refusal(object: any, claim: string, why: string, { first = 60, last = 1 } = {}) {
  const { apiVersion, kind, metadata } = object;
  return manifest("v1", "Event", `shop/${metadata.name}.1`, {
    type: "Warning",
    reason: "FailedCreate",
    message: `create Claim ${claim} failed error: persistentvolumeclaims "${claim}" is forbidden: ${why}`,
    involvedObject: { apiVersion, kind, namespace: "shop", name: metadata.name, uid: uidOf(object) },
    lastTimestamp: ago(last),
    metadata: { namespace: "shop", name: `${metadata.name}.1`, creationTimestamp: ago(first) },
  });
}

const OVER =
  "exceeded quota: q, requested: requests.storage=2Gi, used: requests.storage=0, limited: requests.storage=1Gi";
const TOO_LARGE = "maximum storage usage per PersistentVolumeClaim is 1Gi, but request is 2Gi";
const NO_ROOM = "ResourceQuota q has no room for its PVC under requests.storage.";
const tight = quota("requests.storage", "1Gi");
const db = (options = {}) => statefulSet("shop/db", { templates: { data: { size: "2Gi" } }, ...options });
const told = (objects: any[], options?: object) =>
  worldOf(objects, options)
    .findings()
    .flatMap(({ cause }) => cause?.text ?? []);

describe("a StatefulSet", () => {
  test("is stuck while the quota has no room for its next claim, with no event to say so", () => {
    const world = worldOf([db(), tight]);
    expect(world.findings()).toMatchObject([
      {
        summary: `StatefulSet shop/db cannot create pod db-0. ${NO_ROOM}`,
        nextStep: expect.stringContaining("Raise requests.storage in ResourceQuota shop/q"),
        evidence: [{}, { text: "To make data-db-0, it must allow 2 GiB." }],
      },
    ]);
    world.put(quota("requests.storage", "2Gi"));
    expect(world.findings()).toEqual([]);
  });

  test("is charged for all its templates, by count, and under the default class", () => {
    const two = db({ templates: { data: {}, logs: {} } });
    expect(told([two, tight])).toEqual([NO_ROOM]);
    expect(told([two, quota("persistentvolumeclaims", "5", "4")])[0]).toContain("under persistentvolumeclaims");
    const byClass = quota("fast.storageclass.storage.k8s.io/requests.storage", "1Gi");
    expect(told([db(), byClass, storageClass("fast", { isDefault: true })])).toHaveLength(1);
    expect(told([db(), byClass, storageClass("fast")])).toEqual([]);
  });

  test("is not blamed on a quota of something else, or for a claim that is there", () => {
    expect(told([db(), quota("requests.cpu", "1", "1")])).toEqual([]);
    expect(told([db(), quota("requests.storage", "1Gi", "0", { scopes: ["BestEffort"] })])).toEqual([]);
    expect(told([db(), tight, bound("shop/data-db-0")])).toEqual([]);
  });

  test("that starts pods in order tries the next only once the last is ready", () => {
    const set = db({ replicas: 2, spec: { podManagementPolicy: "OrderedReady" } });
    const after = (options: object) =>
      told([set, tight, bound("shop/data-db-0"), podOn("shop/db-0", "n", ["data-db-0"], options)]);
    expect([after({}), after({ ready: false }), after({ minutes: 1 })]).toEqual([[NO_ROOM], [], []]);
  });

  test("that was refused only a moment ago is not overdue", () => {
    expect(told([db(), tight, refusal(db(), "data-db-0", OVER, { first: 1 })])).toEqual([]);
  });

  test("is refused by a LimitRange at either end", () => {
    expect(told([db(), limitRange({ max: { storage: "1Gi" } })])[0]).toContain("more storage than LimitRange sizes");
    expect(told([db(), limitRange({ min: { storage: "5Gi" } })])[0]).toContain("less storage than LimitRange sizes");
    expect(told([db(), limitRange({ min: { storage: "2Gi" }, max: { storage: "2Gi" } })])).toEqual([]);
  });

  test("is judged by its event only where the limit cannot be read", () => {
    const unread = ["ResourceQuota", "LimitRange"];
    expect(told([db(), refusal(db(), "data-db-0", OVER)], { unread })).toEqual([NO_ROOM]);
    expect(told([db(), refusal(db(), "data-db-0", TOO_LARGE)], { unread })[0]).toContain("than a LimitRange allows");
    expect(told([db(), refusal(db(), "data-db-0", OVER), quota("requests.storage", "9Gi")])).toEqual([]);
    expect(told([db(), refusal(db(), "data-db-0", TOO_LARGE)])).toEqual([]);
  });
});

test("a pod's ephemeral volume shares the finding of a set behind the same quota", () => {
  const volumes = [{ name: "tmp", ephemeral: { volumeClaimTemplate: { spec: claimSpec({ size: "2Gi" }) } } }];
  const job = withFields(pod("shop/job", { podSpec: { volumes } }), { status: { phase: "Pending" } });
  expect(told([job, tight])).toEqual([NO_ROOM]);
  expect(
    worldOf([job, db(), tight])
      .findings()
      .map(({ summary }) => summary),
  ).toEqual(["2 workloads cannot start. ResourceQuota q has no room for their PVCs under requests.storage."]);
});

test("any other controller is stuck while it keeps reporting the refusal of a claim that is still missing", () => {
  const cache = manifest("example.test/v1", "Cache", "shop/cache", {});
  expect(worldOf([tight, refusal(cache, "cache-1", OVER)]).verdicts()).toEqual(["stuck claim-refused cache"]);
  expect(told([tight, refusal(cache, "cache-1", OVER, { last: 45 })])).toEqual([]);
  expect(told([tight, refusal(cache, "cache-1", OVER), bound("shop/cache-1")])).toEqual([]);
});
