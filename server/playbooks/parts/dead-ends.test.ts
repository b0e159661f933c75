import { describe, expect, test } from "vitest";
import { claim, manifest, namespace, storageClass } from "@/lab/manifests";
import { ago, bound, released, uidOf, withFields, worldOf } from "@/testing/world";
import { blockersOf } from "@/testing/world-parts";

const API = "snapshot.storage.k8s.io";

const warning = (object, reason: string, message: string, minutesAgo = 0) => ({
  apiVersion: "v1",
  kind: "Event",
  metadata: { namespace: "a", name: `event-${minutesAgo}` },
  involvedObject: { uid: uidOf(object) },
  type: "Warning",
  reason,
  message,
  lastTimestamp: ago(minutesAgo),
});

describe("a restore from a VolumeSnapshot", () => {
  const saved = (spec = {}) => ({
    namespace: "a",
    name: "data",
    labels: {},
    annotations: {},
    spec: { storageClassName: "fast", resources: { requests: { storage: "1Gi" } }, ...spec },
  });
  const snapshot = (restoreSize: string, spec = {}) =>
    withFields(manifest(`${API}/v1`, "VolumeSnapshot", "a/copy", {}), {
      metadata: {
        annotations: {
          "unberth.io/safety-copy-until": ago(-60),
          "unberth.io/saved-claim": JSON.stringify(saved(spec)),
        },
      },
      status: { readyToUse: true, restoreSize, boundVolumeSnapshotContentName: "content" },
    });
  const content = manifest(`${API}/v1`, "VolumeSnapshotContent", "content", { spec: { driver: "disk.csi.lab.test" } });
  const copy = { source: "lab", kind: "VolumeSnapshot", group: API, namespace: "a", name: "copy" };
  const worldWith = (...objects) => worldOf([namespace("a"), storageClass("fast"), content, ...objects]);
  const pendingClaim = (spec = {}) => withFields(claim("a/data"), { spec, status: { phase: "Pending" } });

  test.each([
    ["2Gi", "2Gi"],
    ["512Mi", "1Gi"],
    ["0", "1Gi"],
  ])("of %s asks for %s", (restoreSize, asked) => {
    const [{ act }] = worldWith(snapshot(restoreSize)).plan("restore-copy", copy).steps;
    expect(act.manifest.spec.resources.requests.storage).toBe(asked);
  });

  test.each([
    ["cannot read a snapshot", [snapshot("1Gi"), storageClass("fast", { driver: "other.test" })]],
    ["VolumeAttributesClass gold is gone", [snapshot("1Gi", { volumeAttributesClassName: "gold" })]],
  ])("is blocked where it would wait for ever: %s", (words, objects) => {
    expect(blockersOf(worldWith(...objects).plan("restore-copy", copy))).toContain(words);
  });

  function waitAmid(...objects) {
    const world = worldWith(snapshot("1Gi"));
    const [{ done }] = world.plan("restore-copy", copy).steps;
    for (const object of objects) world.put(object);
    return world.judge(done);
  }

  test.each([
    ["failed", "error getting handle: requested volume size 1 is less than the size 2 for the source snapshot copy"],
    ["failed", "failed to provision volume: rpc error: code = InvalidArgument desc = no such type"],
    ["pending", "failed to provision volume: rpc error: code = ResourceExhausted desc = no room just now"],
    ["pending", "error getting handle: snapshot copy is not Ready"],
  ])("is %s after: %s", (state, message) => {
    const judgement = waitAmid(pendingClaim(), warning(pendingClaim(), "ProvisioningFailed", message));
    expect(judgement).toEqual({ state, note: expect.stringContaining(message) });
  });

  test("goes by the newest error", () => {
    const errors = ["code = Internal desc = x", "code = InvalidArgument desc = x"];
    const events = errors.map((message, age) => warning(pendingClaim(), "ProvisioningFailed", message, age));
    expect(waitAmid(pendingClaim(), ...events).state).toBe("pending");
  });

  test("needs no event to see that the claim is too small, or that its PV is taken", () => {
    const dataSource = { apiGroup: API, kind: "VolumeSnapshot", name: "copy" };
    expect(waitAmid(snapshot("2Gi"), pendingClaim({ dataSource })).note).toContain("less than the 2 GiB");
    expect(waitAmid(...bound("b/other"), pendingClaim({ volumeName: "pv-other" }))).toEqual({
      state: "failed",
      note: expect.stringContaining("bound to PVC b/other"),
    });
  });
});

test.each([
  ["failed", 0],
  ["pending", 10],
])("a reclaim is %s on a lasting error from %i minutes before the plan", (state, minutes) => {
  const pv = released("a/data");
  const world = worldOf([pv]);
  const { done } = world.plan("delete-orphan", pv).steps.at(-1)!;
  world.put(withFields(pv, { spec: { persistentVolumeReclaimPolicy: "Delete" } }));
  world.put(warning(pv, "VolumeFailedDelete", "rpc error: code = InvalidArgument desc = bad id", minutes));
  expect(world.judge(done)).toEqual({ state, note: expect.stringContaining("bad id") });
});
