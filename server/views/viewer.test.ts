import { describe, expect, test, vi } from "vitest";
import { DiskHistories } from "@/server/inventory/disks/history";
import { LastSeenNotes } from "@/server/inventory/last-seen";
import { CopyOrigins } from "@/server/inventory/safety-copies";
import { cloudWorld } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { bound, NOW, released, worldOf } from "@/testing/world";

function twoClusters() {
  const world = worldOf([
    bound("shop/mine"),
    released("shop/old"),
    bound("bank/private-a"),
    released("bank/private-b"),
  ]);
  world.addSource("private-cluster");
  world.put(released("shop/private-c"), "private-cluster");
  return world;
}

const LIMITED = [{ role: "viewer" as const, sources: ["lab"], namespaces: ["shop"] }];

test.each([
  ["overview.get", {}],
  ["findings.list", {}],
  ["findings.browse", {}],
  ["findings.members", {}],
  ["findings.selectAll", {}],
  ["volumes.list", {}],
  ["volumes.groups", { by: "node" }],
  ["volumes.groups", { by: "claim" }],
  ["search.find", { q: "pv" }],
  ["sources.list", {}],
  ["sources.health", {}],
])("%s names nothing beyond the caller's grant", async (name, input) => {
  expect(JSON.stringify(await readerOf(twoClusters())(name, input))).toContain("private");
  expect(JSON.stringify(await readerOf(twoClusters(), LIMITED)(name, input))).not.toContain("private");
});

test("counts obey the grant, and a Released PV lies in its former claim's namespace", async () => {
  const read = readerOf(twoClusters(), LIMITED);
  expect((await read("overview.get")).findings.orphan.count).toBe(2);
  expect((await read("volumes.tally")).orphan.count).toBe(2);
  expect((await read("search.find", { q: "private" })).total).toBe(0);
  expect(await read("sources.health")).toMatchObject([{ id: "lab", state: "ready", objects: null }]);
  expect(new Set((await read("sources.list")).items[0].kinds.map(({ count }: any) => count))).toEqual(new Set([null]));
});

test("a volume beyond the grant is as one that does not exist", async () => {
  const id = "lab|PersistentVolumeClaim|bank|private-a";
  expect((await readerOf(twoClusters())("volumes.get", { id })).name).toBe("private-a");
  await expect(readerOf(twoClusters(), LIMITED)("volumes.get", { id })).rejects.toMatchObject({ code: "not-found" });
});

describe.each([
  ["another namespace", "bank/private-a", "lab"],
  ["another cluster", "shop/private-a", "private-cluster"],
])("where a claim of %s shares the disk of one in reach", (_where, key, source) => {
  function sharing() {
    const world = cloudWorld("aws");
    world.addSource("private-cluster");
    world.claim("shop/mine", "vol-1");
    world.claim(key, "vol-1", null, { source });
    return world;
  }
  const id = "lab|PersistentVolumeClaim|shop|mine";

  test.each([
    ["volumes.get", { id }],
    ["findings.list", {}],
    ["findings.browse", {}],
  ])("%s tells that it is there, and not its name", async (name, input) => {
    const [whole, limited] = [await readerOf(sharing())(name, input), await readerOf(sharing(), LIMITED)(name, input)];
    expect(JSON.stringify(whole)).toContain("private");
    expect(JSON.stringify(limited)).not.toContain("private");
    expect(JSON.stringify(limited)).toContain("Something outside your access");
  });

  test("the verdict is the same, and a search cannot guess the name", async () => {
    const [all, read] = [readerOf(sharing()), readerOf(sharing(), LIMITED)];
    expect((await read("volumes.get", { id })).verdict).toBe((await all("volumes.get", { id })).verdict);
    for (const name of ["findings.list", "volumes.list", "search.find"])
      expect((await read(name, { q: "private" })).total, name).toBe(0);
  });
});

describe.each([
  ["its PVC", { claim: { namespace: "shop", name: "data" }, pv: { source: "lab", spec: {} } }],
  ["the PVC that its PV once had", { pv: { source: "lab", spec: { claimRef: { namespace: "shop" } } } }],
  ["its volume", { namespace: "shop", pv: { source: "lab", spec: {} } }],
])("a cloud's safety copy lies in the namespace of %s", (_what, origin) => {
  test.each([
    [{ namespaces: ["shop"] }, 1],
    [{ namespaces: ["shop"], sources: ["lab", "cloud"] }, 1],
    [{ namespaces: ["bank"] }, 0],
    [{ namespaces: ["shop"], sources: ["staging", "cloud"] }, 0],
  ])("so that %j sees %d", async (limit, total) => {
    const world = cloudWorld("aws");
    world.copy("snap", { key: "key", expiresAt: NOW - 1000 });
    world.store.remember({ topic: CopyOrigins.id, key: "key", value: { disk: { label: "vol-1" }, ...origin } });
    const read = readerOf(world, [{ role: "viewer", ...limit }]);
    expect((await read("bin.copies")).total).toBe(total);
    expect((await read("findings.list", { namespace: "shop" })).total).toBe(total);
  });
});

describe("a volume's past", () => {
  async function namesPrivate(world: ReturnType<typeof worldOf>, id: string, grants?: any[]) {
    const read = readerOf(world, grants);
    const pages = [await read("volumes.get", { id }), await read("volumes.list"), await read("findings.list")];
    const found = (await read("volumes.list", { q: "private" })).total > 0;
    return [...pages.map((page) => JSON.stringify(page).includes("private")), found];
  }

  test("does not name the workload of another namespace that had its PV before", async () => {
    const world = worldOf([bound("shop/mine")]);
    const lastWorkload = { source: "lab", kind: "Deployment", namespace: "bank", name: "private" };
    const value = { place: "cluster-uid", state: "unwanted", usedUntil: 0, wantedUntil: 0, lastWorkload };
    world.store.remember({ topic: LastSeenNotes.id, key: "uid-PersistentVolume--pv-mine", value });
    const id = "lab|PersistentVolumeClaim|shop|mine";
    expect(await namesPrivate(world, id)).not.toContain(false);
    expect(await namesPrivate(world, id, LIMITED)).not.toContain(true);
  });

  test("does not name a leaked disk's last PV to someone with a role in the cloud alone", async () => {
    const world = cloudWorld("aws");
    world.disk("vol-1");
    const pv = { source: "lab", kind: "PersistentVolume", name: "pv-private" };
    const value = { place: "cloud", pv, namedUntil: 0, straySince: null };
    world.store.remember({ topic: DiskHistories.id, key: "uid-vol-1", value });
    const id = "cloud|Disk||vol-1";
    expect(JSON.stringify(await readerOf(world)("findings.list"))).toContain("pv-private");
    expect(await namesPrivate(world, id, [{ role: "viewer", sources: ["cloud"] }])).not.toContain(true);
  });
});

test("following a volume goes through the volumes once, however many sources there are", async () => {
  const world = twoClusters();
  for (let i = 0; i < 20; i++) world.addSource(`cluster-${i}`);
  const passes = vi.spyOn(world.findingsCache, "volumes");
  const read = readerOf(world, [{ role: "viewer", namespaces: ["shop"] }]);
  expect(await read("volumes.follow", { ids: ["lab|PersistentVolumeClaim|shop|old"] })).toHaveLength(1);
  expect(passes).toHaveBeenCalledTimes(1);
});
