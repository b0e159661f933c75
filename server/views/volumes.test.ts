import { describe, expect, test } from "vitest";
import { cronJob, node, pod } from "@/lab/manifests";
import { readerOf } from "@/testing/views";
import { narrow } from "@/testing/narrow";
import { ago, bound, released, withFields, worldOf } from "@/testing/world";

const sized = (pv: any, storage: string) => withFields(pv, { spec: { capacity: { storage } } });
const running = (key: string, claim: string, on: string) =>
  withFields(pod(key, { claims: [claim] }), { spec: { nodeName: on }, status: { phase: "Running" } });

function volume(key: string, storage: string) {
  const [claim, pv] = bound(key);
  return [claim, sized(pv, storage)];
}

const fleet = () => [
  withFields(node("node-1"), { status: { conditions: [{ type: "Ready", status: "True" }] } }),
  volume("shop/data-1", "10Gi"),
  running("shop/web-0", "data-1", "node-1"),
  volume("shop/data-10", "40Gi"),
  running("shop/cache-0", "data-10", "node-2"),
  volume("ops/scratch", "20Gi"),
  cronJob("ops/compact", { claims: ["scratch"] }),
  sized(released("shop/old"), "5Gi"),
];

const names = ({ items }: any) => items.map(({ name }: any) => name);
const idOf = (kind: string, namespace: string, name: string) => `lab|${kind}|${namespace}|${name}`;

describe("the list of volumes", () => {
  const read = readerOf(worldOf(fleet()));

  test("puts the most urgent first, then the largest", async () => {
    expect(names(await read("volumes.list"))).toEqual(["pv-old", "scratch", "data-10", "data-1"]);
  });

  test("sorts either way, with what is on no node first and what was never idle last", async () => {
    expect(names(await read("volumes.list", { sort: "-size" }))).toEqual(["data-10", "scratch", "data-1", "pv-old"]);
    expect(names(await read("volumes.list", { sort: "node" }))).toEqual(["pv-old", "scratch", "data-1", "data-10"]);
    for (const sort of ["idle", "-idle"]) expect(names(await read("volumes.list", { sort }))[0]).toBe("pv-old");
    expect(names(await read("volumes.list", { sort: "-node" }))).toEqual(["data-10", "data-1", "pv-old", "scratch"]);
  });

  test("titles a volume by its PVC, and says that the PVC is deleted only where that is known", async () => {
    const { items } = await read("volumes.list", { sort: "title" });
    expect(items.map(({ title }: any) => title)).toEqual(["data-1", "data-10", "old", "scratch"]);
    expect(items[2]).toMatchObject({ name: "pv-old", what: "PV of a deleted PVC" });
    const blind = readerOf(worldOf([bound("shop/db")[1]], { unread: ["PersistentVolumeClaim"] }));
    expect((await blind("volumes.list")).items).toMatchObject([{ title: "db", what: "PV, named after its PVC" }]);
  });

  test("pages", async () => {
    const first = await read("volumes.list", { limit: 3 });
    const second = await read("volumes.list", { limit: 3, cursor: first.nextCursor });
    expect([first.total, names(second), second.nextCursor]).toEqual([4, ["data-1"], null]);
  });

  test("takes an empty verdict as no filter, and refuses an unknown verdict or order", async () => {
    expect((await read("volumes.list", { verdict: "" })).total).toBe(4);
    await expect(read("volumes.list", { verdict: "lost" })).rejects.toThrow(/verdict/);
    await expect(read("volumes.list", { sort: "constructor" })).rejects.toThrow(/sort/);
  });

  test("names an orphan's last owner, and a held volume's holder", async () => {
    const [orphan, held] = (await read("volumes.list")).items;
    expect(orphan).toMatchObject({ verdict: "orphan", lastOwner: { namespace: "shop", name: "old" } });
    expect(held).toMatchObject({ verdict: "held", reason: "CronJob ops/compact" });
  });

  test("counts a held volume as idle only after the grace period", async () => {
    const [claim, pv] = bound("ops/fresh");
    const fresh = [
      withFields(claim, { metadata: { creationTimestamp: ago(60) } }),
      pv,
      cronJob("ops/new", { claims: ["fresh"] }),
    ];
    expect(names(await readerOf(worldOf([...fleet(), fresh]))("volumes.list", { idle: true }))).toEqual(["scratch"]);
  });

  test("follows a change, though it remembers its work", async () => {
    const world = worldOf(fleet());
    const again = readerOf(world);
    expect(names(await again("volumes.list", { q: "debug" }))).toEqual([]);
    world.put(running("ops/debug", "scratch", "node-1"));
    expect((await again("volumes.list", { q: "debug" })).items).toMatchObject([{ name: "scratch", verdict: "in-use" }]);
  });
});

describe("search", () => {
  const read = readerOf(worldOf(fleet()));

  test.each([
    ["claim", "ops/scratch", "scratch"],
    ["PV", "pv-data-10", "data-10"],
    ["disk id", "disk-shop/old", "pv-old"],
    ["pod", "WEB-0", "data-1"],
    ["node", "node-2", "data-10"],
    ["several words", "cache shop", "data-10"],
  ])("finds a volume by %s", async (_, q, name) => {
    expect((await read("search.find", { q })).hits.map((hit: any) => hit.name)).toEqual([name]);
  });

  test("puts a whole name before a longer one, and says what matched", async () => {
    expect((await read("search.find", { q: "data-1" })).hits.map((hit: any) => hit.name)).toEqual([
      "data-1",
      "data-10",
    ]);
    expect((await read("search.find", { q: "web" })).hits[0].matched).toBe("Pod shop/web-0");
  });
});

describe("cards", () => {
  const cards = async (read: any, by: string) =>
    (await read("volumes.groups", { by })).items.map(({ title, count, nodeState }: any) => [title, count, nodeState]);

  test("gather by node, actor and namespace, those with findings first", async () => {
    const read = readerOf(worldOf(fleet()));
    expect(await cards(read, "node")).toEqual([
      ["On no node", 2, null],
      ["node-1", 1, "ready"],
      ["node-2", 1, "gone"],
    ]);
    expect(await cards(read, "actor")).toEqual([
      ["No workload", 2, null],
      ["cache-0", 1, null],
      ["web-0", 1, null],
    ]);
    expect(await cards(read, "claim")).toEqual([
      ["shop", 3, null],
      ["ops", 1, null],
    ]);
  });

  test("do not call a node gone when nodes could not be read", async () => {
    expect(await cards(readerOf(worldOf(fleet(), { unread: ["Node"] })), "node")).toContainEqual(["node-2", 1, null]);
  });

  test("open the list of their own volumes", async () => {
    const read = readerOf(worldOf(fleet()));
    const { key } = (await read("volumes.groups", { by: "node" })).items[1];
    expect(names(await read("volumes.list", { by: "node", group: key }))).toEqual(["data-1"]);
    expect((await read("volumes.list", { by: "actor", group: "none|lab|No actor" })).total, "an older link").toBe(2);
  });

  test("name a small orphan first, and only count most healthy volumes", async () => {
    const crowd = Array.from({ length: 60 }, (_, n) => [
      ...volume(`shop/v${n}`, "100Gi"),
      running(`shop/p${n}`, `v${n}`, "node-1"),
    ]);
    const [card] = (
      await readerOf(worldOf([...crowd, sized(released("shop/old"), "1Mi")]))("volumes.groups", { by: "claim" })
    ).items;
    expect(card.tiles).toMatchObject([{ title: "old", kind: "PV" }, { verdict: "in-use" }, { verdict: "in-use" }]);
    expect(card.tally).toMatchObject({ orphan: { count: 1 }, "in-use": { count: 60 } });
  });
});

describe("one volume", () => {
  const chain = ({ chain: links }: any) => links.map(({ items, gap }: any) => gap?.title ?? items[0].name);

  test("has its chain from workload to disk, and its verdict in a sentence", async () => {
    const detail = await readerOf(worldOf(fleet()))("volumes.get", {
      id: idOf("PersistentVolumeClaim", "shop", "data-1"),
    });
    expect(chain(detail)).toEqual(["web-0", "data-1", "pv-data-1", "None", "node-1", "disk-shop/data-1"]);
    expect(detail.sentence).toBe("It is in use by pod shop/web-0.");
  });

  test("draws what is missing as a gap", async () => {
    const detail = await readerOf(worldOf(fleet()))("volumes.get", { id: idOf("PersistentVolume", "", "pv-old") });
    expect(chain(detail).slice(0, 3)).toEqual(["Nothing uses it", "No PVC", "pv-old"]);
    expect(detail.chain[1].gap.note).toBe("Was shop/old");
  });

  test("never draws what is unread as absent", async () => {
    const read = readerOf(worldOf(bound("shop/data"), { unread: ["Pod", "VolumeAttachment"] }));
    const detail = await read("volumes.get", { id: idOf("PersistentVolumeClaim", "shop", "data") });
    expect(detail.verdict).toBe("unknown");
    expect([chain(detail)[0], chain(detail)[3]]).toEqual(["Could not be read", "Could not be read"]);
  });
});

test("a claim whose PV is out of sight is not shown to have no disk", async () => {
  const world = worldOf(bound("shop/data"));
  narrow(world.store, ["shop"]);
  const { chain: links } = await readerOf(world)("volumes.get", { id: world.volume("data").volume.id });
  expect(links.slice(2).map(({ gap }) => gap.title)).toEqual([
    "Out of sight",
    "Out of sight",
    "Node unknown",
    "Out of sight",
  ]);
});
