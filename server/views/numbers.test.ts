import { describe, expect, test } from "vitest";
import { manifest } from "@/lab/manifests/common";
import { noteOn } from "@/server/model/notes";
import { DAY, GIB } from "@/server/model/words";
import { cloudWorld, DRIVERS } from "@/testing/cloud-world";
import { byTeam } from "@/testing/owners";
import { sizedOrphan } from "@/testing/sized";
import { readerOf } from "@/testing/views";
import { bound, LONG_AGO, NOW, released, withFields, worldOf } from "@/testing/world";
import { liveNode, zfsVolume } from "@/testing/world-parts";
import { dayOf, WasteSamples } from "./waste";

const sized = (key: string, gib: number, storageClassName = "fast") =>
  withFields(released(key), { spec: { capacity: { storage: `${gib}Gi` }, storageClassName } });
const settings = { prices: { classes: { fast: 1 }, disks: {}, copies: {} } };
const leftContent = manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", "left", {
  spec: { deletionPolicy: "Retain", driver: "d", volumeSnapshotRef: { namespace: "shop", name: "gone", uid: "gone" } },
  status: { restoreSize: 2 * GIB, readyToUse: true, snapshotHandle: "s" },
});

function upload(world: ReturnType<typeof worldOf>, id: string, objects: any[], info = {}) {
  world.addSource(id, "kubernetes", { live: false, realm: id, asOf: NOW, ...info });
  for (const object of objects.flat()) world.put(object, id);
  return world;
}

describe("orphans", () => {
  const objects = [sized("shop/a", 5), sized("shop/b", 7, "slow"), sized("ops/c", 1), leftContent];
  const read = readerOf(worldOf([objects, liveNode("n1"), zfsVolume("left-zfs", "n1")], { settings }));

  test.each(["cluster", "namespace", "class"])("by %s come to what the findings of each row do", async (by) => {
    const { items } = await read("costs.get", { by });
    for (const { name, count, bytes, monthlyCost } of items) {
      const { sum } = await read("findings.browse", { verdict: "orphan", [by]: name ?? "-" });
      expect(sum, name).toEqual({ count, bytes, monthlyCost });
    }
    expect(items).toHaveLength(by === "cluster" ? 1 : 3);
  });

  test("by owner have a row for those with none, and each comes to what its findings do", async () => {
    const owned = [sizedOrphan("shop/a", 5, "fast", "__proto__"), sizedOrphan("ops/c", 1, "fast", "infra")];
    const world = worldOf([...owned, sized("misc/b", 7, "slow"), leftContent], {
      settings: { ...settings, ...byTeam().settings },
    });
    const { items } = await readerOf(world)("costs.get", { by: "owner" });
    expect(items.map(({ name, count }: any) => [name, count])).toEqual([
      ["__proto__", 2],
      ["infra", 1],
      [null, 1],
    ]);
    for (const { name, count, bytes, monthlyCost } of items) {
      const { sum } = await readerOf(world)("findings.browse", { verdict: "orphan", owner: name ?? "-" });
      expect(sum, name).toEqual({ count, bytes, monthlyCost });
    }
  });

  test("have the same namespace as a finding, as a volume and as a cost", async () => {
    const [findings, volumes] = [await read("findings.members"), await read("volumes.list")];
    for (const { id, namespace } of volumes.items)
      expect(findings.items.find(({ volumeId }: any) => volumeId === id).label.namespace, id).toBe(namespace);
    const { items } = await read("costs.get", { by: "namespace" });
    expect(items.map(({ name, count }: any) => [name, count])).toEqual([
      ["shop", 2],
      ["ops", 1],
      [null, 2],
    ]);
    expect((await read("findings.browse")).namespaces).toEqual([
      { name: "ops", count: 1 },
      { name: "shop", count: 2 },
      { name: null, count: 2 },
    ]);
    expect((await read("volumes.list", { namespace: "-" })).total).toBe(1);
  });

  test("that are no volume are named as the difference between the two lists", async () => {
    expect(await read("findings.compare", { verdict: "orphan" })).toMatchObject({
      findings: { count: 5, bytes: 16 * GIB },
      volumes: { count: 4, bytes: 14 * GIB },
      reasons: ["1 finding (2 GiB) is about something other than a volume: VolumeSnapshotContent."],
    });
    expect((await read("findings.compare", { verdict: "orphan", namespace: "shop" })).reasons).toEqual([]);
  });
});

test("a volume that is unknown with no finding is named as the difference", async () => {
  const [claim, pv] = bound("shop/kept");
  const kept = withFields(claim, { metadata: { annotations: { "unberth.io/keep": "yes" } } });
  const read = readerOf(worldOf([kept, pv, bound("shop/db")], { unread: ["Pod"] }));
  expect((await read("findings.compare", { verdict: "unknown" })).reasons).toEqual([
    "1 volume has no finding, since it is held or in its grace period.",
  ]);
});

describe("an upload", () => {
  const [a, b, gone] = [sized("shop/a", 5), sized("shop/b", 7), sized("shop/gone", 11)];

  async function counts(read: ReturnType<typeof readerOf>) {
    const [overview, costs] = [await read("overview.get"), await read("costs.get")];
    return {
      orphans: [overview.findings.orphan, costs.totals.orphans, (await read("findings.browse")).sum].map(
        ({ count }) => count,
      ),
      volumes: [overview.volumes.orphan.count, costs.totals.all.count, (await read("volumes.list")).total],
      cost: costs.totals.orphans.monthlyCost,
    };
  }

  test("of a cluster that is not connected is counted in the costs", async () => {
    const read = readerOf(upload(worldOf([a], { settings }), "up", [b]));
    expect(await counts(read)).toEqual({ orphans: [2, 2, 2], volumes: [2, 2, 2], cost: 12 });
    expect((await read("sources.health")).map(({ repeats }: any) => repeats)).toEqual([[], []]);
  });

  test("of a live cluster adds nothing, not even what has gone since, and can still be opened by itself", async () => {
    const read = readerOf(upload(worldOf([a, b, leftContent], { settings }), "up", [a, gone, leftContent]));
    expect(await counts(read)).toEqual({ orphans: [3, 3, 3], volumes: [2, 2, 2], cost: 12 });
    expect((await read("findings.list", { source: "up" })).total).toBe(3);
    expect((await read("volumes.list", { source: "up" })).total).toBe(2);
    expect((await read("sources.health")).map(({ repeats }: any) => repeats)).toEqual([[], ["lab"]]);
  });

  test("is in the trend from the day that its orphans fell idle, beside the samples of live sources", async () => {
    const world = upload(worldOf([a], { settings }), "up", [b]);
    const yesterday = dayOf(Date.now() - DAY);
    world.store.remember(noteOn(WasteSamples, yesterday, { lab: { count: 3, bytes: 9 * GIB, monthlyCost: 9 } }));
    const { trend } = await readerOf(world)("costs.get");
    expect(trend.slice(-3).map(({ count, monthlyCost, sampled }: any) => [count, monthlyCost, sampled])).toEqual([
      [2, 12, false],
      [4, 16, true],
      [2, 12, true],
    ]);
  });

  test("stands in for what the live cluster may not read", async () => {
    const world = upload(worldOf([], { unread: ["PersistentVolume"] }), "up", [a], { identity: "cluster-uid" });
    expect((await readerOf(world)("volumes.list")).items).toMatchObject([{ source: "up" }]);
  });

  test("gives way to a later one of the same cluster, and to no other cluster", async () => {
    const world = upload(upload(worldOf([]), "new", [a, b]), "old", [a], { asOf: NOW - 1 });
    const sources = async () => (await readerOf(world)("volumes.list")).items.map(({ source }: any) => source).sort();
    expect(await sources()).toEqual(["new", "new"]);
    upload(world, "other", [gone], { identity: "other-uid" });
    expect(await sources()).toEqual(["new", "new", "other"]);
  });

  describe("keeps a finding that the better source cannot make", () => {
    const [claim, pv] = bound("bank/db", { handle: "vol-1", driver: DRIVERS.aws });
    const stuck = withFields(claim, { metadata: { deletionTimestamp: LONG_AGO, finalizers: ["example.com/hold"] } });
    const stuckIn = async (world: ReturnType<typeof worldOf>, source?: string) =>
      (await readerOf(world)("findings.list", { verdict: "stuck", source })).total;

    test("since it is a cloud, and has only the disk", async () => {
      const world = cloudWorld("aws");
      world.disk("vol-1");
      upload(world, "up", [stuck, pv], { identity: "other-uid" });
      world.addSource("up-cloud", "aws", { live: false, realm: "up", asOf: NOW });
      world.disk("vol-1", { source: "up-cloud" });
      expect([await stuckIn(world, "up"), await stuckIn(world)]).toEqual([1, 1]);
      expect((await readerOf(world)("volumes.list")).total).toBe(1);
    });

    test("since it has the PV, and may not read the claim", async () => {
      const world = upload(worldOf([pv], { unread: ["PersistentVolumeClaim"] }), "up", [stuck, pv]);
      expect([await stuckIn(world, "up"), await stuckIn(world)]).toEqual([1, 1]);
    });
  });

  test("does not give way to a later one of a single namespace, outside that namespace", async () => {
    const [shop, bank] = [bound("shop/a")[0], bound("bank/b")[0]];
    const world = upload(upload(worldOf([]), "new", [shop]), "old", [shop, bank], { asOf: NOW - 1 });
    const names = async () => (await readerOf(world)("volumes.list")).items.map(({ name }: any) => name).sort();
    expect(await names()).toEqual(["a", "b"]);
    world.put(bound("ops/c")[0], "new");
    expect(await names()).toEqual(["a", "c"]);
  });

  test("is whole for someone who may not see the live cluster, and does not name it", async () => {
    const world = upload(worldOf([a, b]), "up", [a, gone], { identity: "cluster-uid" });
    const read = readerOf(world, [{ role: "viewer", sources: ["up"] }]);
    expect((await read("volumes.list")).total).toBe(2);
    expect(JSON.stringify(await read("sources.health"))).not.toContain("lab");
  });
});
