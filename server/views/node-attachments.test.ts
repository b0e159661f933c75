import { expect, test } from "vitest";
import { manifest } from "@/lab/manifests/common";
import { readerOf } from "@/testing/views";
import { bound, released, worldOf } from "@/testing/world";
import { attachmentOf, liveNode, podOn } from "@/testing/world-parts";

const DISKS = "disk.csi.lab.test";
const csiNode = (name: string, drivers: Record<string, number | undefined>) =>
  manifest("storage.k8s.io/v1", "CSINode", name, {
    spec: { drivers: Object.entries(drivers).map(([driver, count]) => ({ name: driver, allocatable: { count } })) },
  });
const used = (name: string, on: string, driver = DISKS) => [
  ...bound(`shop/${name}`, { driver }),
  podOn(`shop/${name}-user`, on, [name]),
];
const cards = async (world: any, grants?: any[]) =>
  (await readerOf(world, grants)("volumes.groups", { by: "node" })).items;
const node = [liveNode("n1"), csiNode("n1", { [DISKS]: 3, nfs: undefined, unused: undefined }), ...used("a", "n1")];

test("counts each driver's volumes once, mounted or only attached, and follows a change", async () => {
  const shared = [podOn("shop/second", "n1", ["a"]), attachmentOf("pv-a", "n1", { name: "a" })];
  const world = worldOf([node, shared, used("files", "n1", "nfs"), released("shop/b"), attachmentOf("pv-b", "n1")]);
  expect((await cards(world))[0].attachments).toEqual({
    state: "read",
    partial: false,
    drivers: [
      { driver: DISKS, used: 2, limit: 3, nearlyFull: false },
      { driver: "nfs", used: 1, limit: null, nearlyFull: false },
    ],
  });
  for (const object of used("c", "n1")) world.put(object);
  expect((await cards(world))[0].attachments.drivers[0]).toMatchObject({ used: 3, nearlyFull: true });
});

test("what is unread is neither no limit nor an exact count", async () => {
  expect((await cards(worldOf(node, { unread: ["CSINode"] })))[0].attachments).toEqual({ state: "limit-unread" });
  expect((await cards(worldOf(node, { unread: ["VolumeAttachment"] })))[0].attachments.partial).toBe(true);
  expect((await cards(worldOf([liveNode("n1"), used("a", "n1")])))[0].attachments.drivers).toEqual([]);
});

test("a node near its limit comes before other healthy nodes", async () => {
  const world = worldOf([node, liveNode("n2"), csiNode("n2", { [DISKS]: 1 }), used("b", "n2")]);
  expect((await cards(world)).map(({ title }: any) => title)).toEqual(["n2", "n1"]);
});

test("someone limited to a namespace is not told how many volumes others have there", async () => {
  const [card] = await cards(worldOf(node), [{ role: "viewer", namespaces: ["shop"] }]);
  expect(card).toMatchObject({ title: "n1", attachments: null });
});
