import { expect, test } from "vitest";
import { cloudWorld, ebsTag } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { bound, released } from "@/testing/world";

/** Two clusters on one account. Each has a leaked disk, and a third disk is nobody's. */
function fleet() {
  const world = cloudWorld("aws");
  world.addSource("other");
  for (const source of ["lab", "other"]) {
    world.claim(`shop/${source}-data`, `vol-${source}`, { tags: ebsTag(source) }, { source });
    world.disk(`vol-leak-${source}`, { tags: ebsTag(source) });
  }
  world.disk("vol-stray");
  return world;
}

const names = ({ items }: any) => items.map(({ head, subject }: any) => (head ?? subject).name).sort();

test("a cluster's view has the disks that are proved its own, and an account's has all that no PV names", async () => {
  const world = fleet();
  for (const source of ["lab", "other"]) world.put(released(`ops/${source}-old`), source);
  const read = readerOf(world);
  for (const list of ["volumes.list", "findings.list"]) {
    expect(names(await read(list, {}, "lab"))).toEqual(["lab-data", "pv-lab-old", "vol-leak-lab"]);
    expect(names(await read(list, {}, "cloud"))).toEqual(["vol-leak-lab", "vol-leak-other", "vol-stray"]);
  }
  const selected = async (cluster?: string) => JSON.stringify(await read("findings.selectAll", {}, cluster));
  expect(await selected()).toContain("other");
  expect(await selected("lab")).toContain("lab-old");
  expect(await selected("lab")).not.toContain("other");
});

test("a disk's row names its cluster, but not to someone with no role there", async () => {
  const clusters = async (grants?: any) =>
    Object.fromEntries(
      (await readerOf(fleet(), grants)("volumes.list", { source: "cloud" })).items.map((row) => [
        row.name,
        row.cluster,
      ]),
    );
  expect(await clusters()).toEqual({ "vol-leak-lab": "lab", "vol-leak-other": "other", "vol-stray": null });
  expect(await clusters([{ role: "viewer", sources: ["cloud", "lab"] }])).toMatchObject({ "vol-leak-other": null });
});

test("a holder in a cluster that is out of view still counts", async () => {
  const world = fleet();
  world.put(released("shop/old", { handle: "vol-other", driver: "ebs.csi.aws.com" }));
  const read = readerOf(world);
  const verdict = async (cluster?: string) => (await read("volumes.list", { q: "pv-old" }, cluster)).items[0].verdict;
  expect([await verdict(), await verdict("lab")]).toEqual(["held", "held"]);
});

test("actors go with the cluster that their Substrate runs in, or else with that of their node", async () => {
  const world = fleet();
  world.addSource("substrate", "substrate");
  world.node("n1", "i-1", { source: "other" });
  world.disk("vol-a", { on: "i-1" });
  world.actor("team/placed", "CRASHED", "vol-a");
  world.actor("team/unplaced", "SUSPENDED");
  const actors = async (cluster: string) =>
    (await readerOf(world)("actors.list", {}, cluster)).items.map(({ ref }) => ref.name);
  expect([await actors("lab"), await actors("other")]).toEqual([[], ["placed"]]);
  world.addSource("substrate", "substrate", { host: "other" });
  expect([await actors("lab"), await actors("other")]).toEqual([[], ["placed", "unplaced"]]);
});

test("an export that repeats a cluster is shown whole when it is chosen", async () => {
  const world = fleet();
  world.addSource("dump", "kubernetes", { live: false, realm: "upload", asOf: 1 });
  for (const object of bound("shop/lab-data")) world.put(object, "dump");
  const read = readerOf(world);
  expect((await read("volumes.list", { q: "lab-data" })).total).toBe(1);
  expect((await read("volumes.list", {}, "dump")).items).toMatchObject([{ source: "dump", name: "lab-data" }]);
});
