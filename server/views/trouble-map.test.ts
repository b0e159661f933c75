import { expect, test } from "vitest";
import { readerOf } from "@/testing/views";
import { bound, released, withFields, worldOf } from "@/testing/world";
import { deleted, liveNode, podOn, zfsVolume } from "@/testing/world-parts";

const left = (key: string, storage = "1Gi") => withFields(released(key), { spec: { capacity: { storage } } });
const many = (n: number, keyOf: (at: number) => string, storage?: string) =>
  Array.from({ length: n }, (_, at) => left(keyOf(at), storage));
const mapOf = async (objects: any[]) => (await readerOf(worldOf(objects))("overview.get")).trouble;
const titles = ({ tiles }: any) => tiles.map(({ title }: any) => title);

test("healthy volumes get no tile", async () => {
  expect(await mapOf([liveNode("n1"), bound("shop/db"), podOn("shop/web", "n1", ["db"])])).toEqual([]);
});

test("a few volumes are each named by their PVC, the largest first", async () => {
  const [orphans] = await mapOf([left("shop/a"), left("shop/b", "9Gi")]);
  expect(orphans).toMatchObject({ verdict: "orphan", whole: true });
  expect(orphans.tiles).toMatchObject([
    { title: "b", kind: "PV", namespace: "shop" },
    { title: "a", kind: "PV", namespace: "shop" },
  ]);
});

test("more are gathered by namespace, and each tile opens just what it counts", async () => {
  const backends = [liveNode("n1"), zfsVolume("z1", "n1"), zfsVolume("z2", "n1")];
  const read = readerOf(worldOf([many(20, (at) => `team-${at % 4}/v-${at}`), left("lone/data"), backends]));
  const [{ verdict, tiles }] = (await read("overview.get")).trouble;
  expect(titles({ tiles }).sort()).toEqual(["No namespace", "data", "team-0", "team-1", "team-2", "team-3"]);
  for (const { group, count, bytes } of tiles.filter(({ id }: any) => !id))
    expect(await read("volumes.total", { group, verdict }), group).toMatchObject({ count, bytes });
});

test("with too many to draw, the most numerous, the largest and each verdict keep a tile", async () => {
  const [claim, pv] = bound("shop/hung");
  const [stuck, orphans] = await mapOf([
    [deleted(claim, 60, ["example.com/hold"]), pv],
    many(100, (at) => `team-${at}/v-${at}`, "50Gi"),
    many(40, (at) => `ci/tiny-${at}`, "1Mi"),
    left("lake/huge", "9Ti"),
  ]);
  expect([titles(stuck), stuck.whole]).toEqual([["hung"], true]);
  expect([orphans.tiles.length, orphans.whole]).toEqual([35, false]);
  expect([titles(orphans)[0], titles(orphans).at(-1)]).toEqual(["huge", "ci"]);
});

test("a size that is not known does not become zero", async () => {
  const [{ tiles }] = await mapOf([withFields(released("shop/old"), { spec: { capacity: undefined } })]);
  expect(tiles).toMatchObject([{ bytes: null }]);
});
