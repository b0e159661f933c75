import { describe, expect, test } from "vitest";
import { storageClass } from "@/lab/manifests";
import { lapsedNotes } from "@/server/findings/lapsed-notes";
import { VolumeReadings } from "@/server/model/kubernetes/readings";
import { DAY, GIB, MINUTE } from "@/server/model/words";
import { readerOf } from "@/testing/views";
import { ago, bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { liveNode, podOn } from "@/testing/world-parts";
import { readingsToKeep } from "./readings-to-keep";

/** A mounted claim and its PV. */
function mounted(key: string, { size = "100Gi", claim = {} as any, pv = {} as any } = {}) {
  const [pvc, volume] = bound(key);
  const capacity = { storage: size };
  const spec = { storageClassName: "standard", resources: { requests: capacity }, ...claim.spec };
  return [
    withFields(pvc, { ...claim, spec, status: { capacity } }),
    withFields(volume, { ...pv, spec: { capacity, ...pv.spec } }),
    podOn(`${key}-app`, "n1", [key.split("/")[1]]),
  ];
}

/** Of an ext4 file system of 100 GiB, of which a pod can write 93. */
function readingOf(claim: any, usedGib: number, more = {}) {
  const { namespace, name } = claim.metadata;
  return {
    source: "lab",
    kind: VolumeReadings.kind,
    namespace,
    name,
    uid: uidOf(claim),
    createdAt: null,
    at: NOW,
    from: "kubelet",
    claimBytes: 100 * GIB,
    capacityBytes: 98 * GIB,
    usedBytes: usedGib * GIB,
    availableBytes: (93 - usedGib) * GIB,
    inodes: 1000,
    inodesUsed: 10,
    bytesPerHour: null,
    inodesPerHour: null,
    ...more,
  };
}

function worldWith(objects: any[], usedGib: number, more = {}, standard = storageClass("standard")) {
  const world = worldOf([liveNode("n1"), standard, objects], { settings: { prices: PRICES } });
  world.store.put(readingOf(objects[0], usedGib, more));
  return world;
}

const PRICES = { classes: { standard: 0.1 }, disks: {}, copies: {} };
const data = mounted("shop/data");
const summaries = (world: any) => world.findings().map(({ summary }) => summary.replace(/^\w+ shop\/data /, ""));

describe("nearly full", () => {
  test.each([
    ["full, though its reserved blocks are unused", 93, {}, "is full, so writes to it fail."],
    ["full but for a few blocks", 93, { availableBytes: 20_480 }, "is full, so writes to it fail."],
    ["over 90%", 88, {}, "is 94% full."],
    ["over 90% and shrinking", 88, { bytesPerHour: -GIB }, "is 94% full."],
    [
      "over 80% and growing",
      78,
      { bytesPerHour: GIB },
      "is 83% full, and at this rate will be full in about 15 hours.",
    ],
    ["short of inodes", 10, { inodesUsed: 970 }, "has used 97% of its inodes."],
    ["out of inodes", 88, { inodesUsed: 1000 }, "has no inodes left, so no file can be created on it."],
  ])("%s", (_, used, more, summary) => {
    const world = worldWith(data, used, more);
    expect([world.verdicts(), summaries(world)]).toEqual([["at-risk nearly-full data"], [summary]]);
  });

  const local = { spec: { csi: undefined, local: { path: "/mnt/a" } } };
  const by = (name: string) => ({ metadata: { annotations: { "pv.kubernetes.io/provisioned-by": name } } });
  const withPv = (pv: object) => mounted("shop/data", { pv });
  const withClaim = (claim: object) => mounted("shop/data", { claim });
  const readOnly = { volumes: [{ name: "d", persistentVolumeClaim: { claimName: "data", readOnly: true } }] };

  test.each([
    ["has room", data, 78, {}],
    ["grows slowly", data, 78, { bytesPerHour: GIB / 10 }],
    ["has no inode table", data, 10, { inodes: 0, inodesUsed: 0 }],
    ["was read long ago", data, 93, { at: NOW - 31 * MINUTE }],
    ["was read under an earlier PVC of its name", data, 93, { uid: "earlier" }],
    ["was read before a resize", data, 93, { claimBytes: 99 * GIB }],
    ["reports a far larger file system", data, 93, { capacityBytes: 500 * GIB }],
    ["reports a far smaller one", data, 93, { capacityBytes: 60 * GIB }],
    ["lies on the node's own disk", withPv(local), 93, { isNodeFs: true }],
    ["is a hostPath", withPv({ spec: { csi: undefined, hostPath: { path: "/a" } } }), 93, {}],
    ["is on NFS", withPv({ spec: { csi: undefined, nfs: { server: "nas", path: "/a/b" } } }), 93, {}],
    ["comes from local-path", withPv({ ...local, ...by("rancher.io/local-path") }), 93, {}],
    ["is a subdirectory", withPv({ spec: { csi: { driver: "nfs", volumeAttributes: { subdir: "a" } } } }), 93, {}],
    ["is shared and never has a free inode", withPv({ spec: { accessModes: ["ReadWriteMany"] } }), 10, { inodes: 10 }],
    ["is read-only", withClaim({ spec: { accessModes: ["ReadOnlyMany"] } }), 93, {}],
    ["is mounted read-only", [data[0], data[1], withFields(data[2], { spec: readOnly })], 93, {}],
    [
      "is a preallocated VM disk",
      withClaim({ metadata: { labels: { "alerts.k8s.io/KubePersistentVolumeFillingUp": "disabled" } } }),
      88,
      {},
    ],
    ["is meant to be full", withClaim({ metadata: { labels: { excluded_from_alerts: "true" } } }), 93, {}],
  ])("nothing is said of one that %s", (_, objects, used, more) => {
    expect(worldWith(objects, used, more).verdicts()).toEqual([]);
  });

  test("the remedy is a larger size", () => {
    expect(worldWith(data, 93).findings()[0].remedies).toMatchObject([
      { playbook: "expand-volume", target: { name: "data" }, options: { size: "150Gi" } },
    ]);
  });

  const growing = withClaim({ spec: { resources: { requests: { storage: "150Gi" } } } });
  const fixed = { ...storageClass("standard"), allowVolumeExpansion: false };
  test.each([
    ["a class that forbids it", data, fixed, "set allowVolumeExpansion: true"],
    ["a local disk of its own", withPv(local), undefined, "Grow the disk and its file system on the node"],
    ["an expansion under way", growing, undefined, "An expansion is under way"],
  ])("given %s, Unberth says what to do instead", (_, objects, standard, nextStep) => {
    const findings = worldWith(objects, 93, {}, standard).findings();
    expect(findings.find(({ rule }) => rule === "nearly-full")).toMatchObject({
      remedies: [],
      nextStep: expect.stringContaining(nextStep),
    });
  });

  test("it ends when the reading goes stale", () => {
    const world = worldWith(data, 93);
    expect(world.verdicts()).toHaveLength(1);
    world.now += 30 * MINUTE;
    expect(world.verdicts()).toEqual([]);
  });

  test("a new reading has a volume judged again only if it is short of room", () => {
    const world = worldWith(data, 40);
    const before = world.volume("data").volume;
    world.store.put(readingOf(data[0], 50));
    expect(world.volume("data").volume).toBe(before);
    world.store.put(readingOf(data[0], 90));
    expect(world.volume("data").verdict).toBe("at-risk");
  });
});

describe("kept readings", () => {
  function keep(world: any) {
    world.findings();
    const notes = readingsToKeep(world.findingsCache.volumes(), world.inventory());
    for (const note of notes) world.store.remember(note);
    return notes.length;
  }

  test("a volume in use is written once a day, or when it has moved", () => {
    const world = worldWith(data, 40);
    const after = (ms: number, used: number) => (
      world.store.put(readingOf(data[0], used, { at: NOW + ms })),
      keep(world)
    );
    expect([keep(world), after(MINUTE, 40.5), after(2 * MINUTE, 42), after(2 * DAY, 42)]).toEqual([1, 0, 1, 1]);
  });

  test("the last one outlasts the pod and the claim, and goes with the PV", async () => {
    const world = worldWith(data, 40);
    keep(world);
    world.store.put(readingOf(data[0], 40.5, { at: NOW + MINUTE }));
    world.remove(data[2]);
    expect([keep(world), keep(world)]).toEqual([1, 0]);
    const lapsed = () => {
      world.findings();
      const volumes = world.findingsCache.volumes().map(({ volume }) => volume);
      return lapsedNotes(["lab"], volumes, world.inventory()).filter(({ topic }) => topic === "reading");
    };

    world.remove(data[0]);
    world.put(withFields(released("shop/data"), { spec: { capacity: { storage: "100Gi" } } }));
    world.now += DAY;
    const { items } = await readerOf(world)("volumes.list");
    expect([items[0].used, lapsed()]).toEqual([expect.objectContaining({ usedBytes: 40.5 * GIB, stale: true }), []]);
    world.remove(data[1]);
    expect(lapsed()).toHaveLength(1);
  });

  test("a volume that held much last week is not oversized", async () => {
    const world = worldWith(data, 60, { at: NOW - 7 * DAY });
    keep(world);
    const countAt = async (at: number) => {
      world.store.put(readingOf(data[0], 2, { at }));
      keep(world);
      return (await readerOf(world)("costs.oversized")).total;
    };
    expect([await countAt(NOW), await countAt(NOW + 24 * DAY)]).toEqual([0, 1]);
  });
});

describe("views", () => {
  test("an oversized volume is a figure of its own, for those who may see it", async () => {
    const world = worldWith(data, 2);
    const { totals } = await readerOf(world)("costs.get");
    expect(totals.oversized).toEqual({ count: 1, bytes: 96 * GIB, monthlyCost: expect.closeTo(9.6) });
    expect([totals.orphans.count, world.verdicts()]).toEqual([0, []]);
    expect((await readerOf(world)("costs.oversized")).items).toMatchObject([{ name: "data", enoughBytes: 4 * GIB }]);
    expect((await readerOf(world)("costs.oversized")).items).toMatchObject([
      { remedy: { playbook: "move-volume", target: { name: "data" }, options: { size: "4Gi" } } },
    ]);
    const outsider = readerOf(world, [{ role: "viewer", namespaces: ["other"] }]);
    expect([(await outsider("costs.get")).totals.oversized.count, (await outsider("costs.oversized")).total]).toEqual([
      0, 0,
    ]);
  });

  test.each([
    ["is a third full", data, 31, {}],
    ["needs its inodes", data, 2, { inodesUsed: 400 }],
    ["will grow into its size", data, 2, { bytesPerHour: GIB / 24 }],
    ["is new", mounted("shop/data", { claim: { metadata: { creationTimestamp: ago(60) } } }), 2, {}],
    ["is a directory", data, 2, { isNodeFs: true }],
    ["is an orphan", data.slice(0, 2), 2, {}],
  ])("one that %s is not oversized", async (_, objects, used, more) => {
    expect((await readerOf(worldWith(objects, used, more))("costs.get")).totals.oversized.count).toBe(0);
  });

  test("volumes sort by how full they are, and those with no figure of their own come last", async () => {
    const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => mounted(`shop/${name}`));
    const world = worldWith([...a, ...b, ...c, ...d], 90, { isNodeFs: true });
    world.store.put(readingOf(b[0], 10));
    world.store.put(readingOf(c[0], 50));
    const names = async (sort: string) =>
      (await readerOf(world)("volumes.list", { sort })).items.map(({ name }) => name).slice(0, 2);
    expect([await names("-used"), await names("used")]).toEqual([
      ["c", "b"],
      ["b", "c"],
    ]);
  });
});
