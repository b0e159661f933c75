import { describe, expect, test } from "vitest";
import { DAY } from "@/server/model/words";
import { cinderTag, cloudWorld, uuid } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { liveNode, localOn, named, podOn } from "@/testing/world-parts";

const CLAIM = "lab|PersistentVolumeClaim|shop|orders";
const madeFor = (namespace: string, name: string) => ({
  ...cinderTag("lab"),
  "csi.storage.k8s.io/pvc/namespace": namespace,
  "csi.storage.k8s.io/pvc/name": name,
});

function leaked() {
  const world = cloudWorld("openstack");
  world.disk(uuid(1), { displayName: `pvc-${uuid(77)}`, tags: madeFor("billing", "ledger-0") });
  world.disk(uuid(2), { displayName: "scratch" });
  return world;
}

async function hitsFor(world, q: string, grants?) {
  return (await readerOf(world, grants)("search.find", { q })).hits.map(({ name }) => name);
}

describe("search finds", () => {
  test("a leaked disk by its former claim and namespace, which are its last owner", async () => {
    const world = leaked();
    for (const q of ["ledger-0", "billing", "billing/ledger-0"])
      expect(await hitsFor(world, q)).toEqual([`pvc-${uuid(77)}`]);
    const { lastOwner, chain } = await readerOf(world)("volumes.get", { id: `cloud|Disk||${uuid(1)}` });
    expect(lastOwner).toMatchObject({ kind: "PersistentVolumeClaim", namespace: "billing", name: "ledger-0" });
    expect(chain.find(({ role }) => role === "PVC").gap.note).toBe("Was billing/ledger-0");
  });

  test("a finding by either name on its row", async () => {
    const read = readerOf(leaked());
    for (const q of ["billing/ledger-0", `pvc-${uuid(77)}`])
      expect((await read("findings.browse", { q })).items).toMatchObject([
        { finding: { label: { namespace: "billing", name: "ledger-0", ownName: `pvc-${uuid(77)}` } } },
      ]);
  });

  test("a GCE disk by its number and its URLs, and not its namesake in another zone", async () => {
    const world = cloudWorld("gcp");
    for (const [zone, uid] of [
      ["eu-b", "4412345678901234567"],
      ["eu-c", "99"],
    ])
      world.disk(`projects/p/zones/${zone}/disks/data`, { displayName: "data", uid });
    for (const q of [
      "4412345678901234567",
      "https://www.googleapis.com/compute/v1/projects/p/zones/eu-b/disks/data",
      "//compute.googleapis.com/projects/p/zones/eu-b/disks/data",
      "https://console.cloud.google.com/compute/disksDetail/zones/eu-b/disks/data?project=p",
    ]) {
      const { hits } = await readerOf(world)("search.find", { q });
      expect([q, hits.map(({ id }) => id)]).toEqual([q, ["cloud|Disk||projects/p/zones/eu-b/disks/data"]]);
    }
  });

  test("a claim by the id of the machine that its disk is attached to, also as a node's providerID spells it", async () => {
    const world = cloudWorld("aws");
    world.node("worker-1", "i-0abc");
    world.claim("shop/orders", "vol-1", { on: "i-0abc" });
    world.claim("shop/other", "vol-2");
    for (const q of ["i-0abc", "aws:///eu-west-1a/i-0abc"]) expect(await hitsFor(world, q)).toEqual(["orders"]);
  });

  test("a pod that is a finding's subject, for those who may see it", async () => {
    const world = worldOf([liveNode("n1"), podOn("db/pg-2", undefined, ["gone"], { phase: "Pending" })]);
    const found = async (grants?) => (await readerOf(world, grants)("search.find", { q: "pg-2" })).findings;
    expect(await found()).toMatchObject([{ name: "pg-2", namespace: "db" }]);
    expect(await found([{ role: "viewer", namespaces: ["shop"] }])).toEqual([]);
  });

  test("a volume once, and not again as its own finding", async () => {
    const found = await readerOf(worldOf([released("shop/orders")]))("search.find", { q: "orders" });
    expect(found).toMatchObject({
      hits: [{ title: "orders", namespace: "shop", what: "PV of a deleted PVC" }],
      findings: [],
    });
  });
});

describe("a volume is followed", () => {
  const follow = async (world, ids: string[], grants?) =>
    (await readerOf(world, grants)("volumes.follow", { ids })).map(({ id }) => id);

  test("from its claim to its PV, then to a disk that has no tags", async () => {
    const world = cloudWorld("openstack");
    const [pvc, pv] = world.claim("shop/orders", "disk-1", {}, { policy: "Retain" });
    world.findings();
    world.remove(pvc);
    expect(await follow(world, [CLAIM])).toEqual(["lab|PersistentVolume||pv-orders"]);
    expect(await follow(world, [CLAIM], [{ role: "viewer", namespaces: ["bank"] }])).toEqual([]);
    world.remove(pv);
    for (const id of [CLAIM, "lab|PersistentVolume||pv-orders"])
      expect(await follow(world, [id])).toEqual(["cloud|Disk||disk-1"]);
    world.now += DAY;
    expect(await hitsFor(world, "shop/orders")).toEqual(["disk-1"]);
    const { auditTargets, links } = await readerOf(world)("volumes.get", { id: "cloud|Disk||disk-1" });
    expect([auditTargets, links]).toEqual([
      [CLAIM, "lab|PersistentVolume||pv-orders", "cloud|Disk||disk-1"],
      ["cloud|Disk||disk-1"],
    ]);
  });

  test("by nobody who has no role in its cluster, nor are they told what it was there", async () => {
    const world = cloudWorld("openstack");
    const objects = world.claim("shop/orders", "disk-1", {}, { policy: "Retain" });
    world.findings();
    for (const object of objects) world.remove(object);
    const grants: any = [{ role: "viewer", sources: ["cloud"] }];
    expect(await hitsFor(world, "orders")).toEqual(["disk-1"]);
    expect([await follow(world, [CLAIM], grants), await hitsFor(world, "orders", grants)]).toEqual([[], []]);
    const { findings: _, ...page } = await readerOf(world, grants)("volumes.get", { id: "cloud|Disk||disk-1" });
    expect(JSON.stringify(page)).not.toContain("orders");
  });

  test("to its backend's object", async () => {
    const objects = localOn("shop/orders", "n1");
    const world = worldOf([liveNode("n1"), objects]);
    world.findings();
    world.remove(named(objects, "PersistentVolumeClaim", "orders"));
    world.remove(named(objects, "PersistentVolume", "pv-orders"));
    expect(await follow(world, [CLAIM])).toEqual([expect.stringContaining("ZFSVolume")]);
  });

  test("from a PV up to the claim that has it again", async () => {
    expect(await follow(worldOf([bound("shop/orders")]), ["lab|PersistentVolume||pv-orders"])).toEqual([CLAIM]);
  });

  test("to each PV that a claim of that name has left, unless the page knew which", async () => {
    const older = withFields(released("shop/orders", { handle: "old" }), { metadata: { name: "pv-older" } });
    const world = worldOf([released("shop/orders"), older, released("shop/orders-2")]);
    expect(await follow(world, [CLAIM])).toEqual(["lab|PersistentVolume||pv-older", "lab|PersistentVolume||pv-orders"]);
    expect(await follow(world, ["lab|PersistentVolume||pv-orders", CLAIM])).toEqual([
      "lab|PersistentVolume||pv-orders",
    ]);
  });

  test("to no PV that is only reserved for the claim", async () => {
    const reserved = withFields(released("shop/orders"), { status: { phase: "Available" } });
    const world = worldOf([reserved]);
    expect([await follow(world, [CLAIM]), await hitsFor(world, "shop/orders")]).toEqual([[], ["pv-orders"]]);
    const { chain } = await readerOf(world)("volumes.get", { id: "lab|PersistentVolume||pv-orders" });
    expect(chain[1].gap.note).toBe("Reserved for shop/orders");
  });
});
