import { expect, test } from "vitest";
import { readerOf } from "@/testing/views";
import { bound, released, worldOf } from "@/testing/world";

const orphans = (n: number, namespaces = 1) =>
  Array.from({ length: n }, (_, at) => released(`team-${at % namespaces}/old-${at}`));

test("each filter's counts leave that filter out", async () => {
  const read = readerOf(worldOf([orphans(2), bound("shop/unused")]));
  const page = await read("findings.browse", { rule: "released-pv" });
  expect(page.total).toBe(2);
  expect(page.rules.map(({ count }: any) => count).sort()).toEqual([1, 2]);
  const none = await read("findings.browse", { verdict: "stuck" });
  expect([none.total, none.tally.orphan.count]).toEqual([0, 3]);
});

test("select-all leaves out an orphan whose idle time is unknown, and says so", async () => {
  const { items, leftOut } = await readerOf(worldOf([orphans(2), bound("shop/unused")]))("findings.selectAll");
  expect(items.map(({ remedies }: any) => remedies[0].target.name).sort()).toEqual(["pv-old-0", "pv-old-1"]);
  expect(leftOut).toEqual({ idleUnknown: 1, noRemedy: 0, overLimit: 0 });
});

test("the overview counts an unused claim with its PV once, and its rows stand for all that it counts", async () => {
  const { findings, ranked, volumes } = await readerOf(worldOf([orphans(9), bound("shop/unused")]))("overview.get");
  expect(findings.orphan).toEqual(volumes.orphan);
  expect(findings.orphan.count).toBe(10);
  expect(ranked.map(({ group }: any) => group?.count ?? 1).sort()).toEqual([1, 9]);
});

test("no page's data grows with the fleet", async () => {
  const read = readerOf(worldOf(orphans(2500, 60)));
  const pages = [
    ["overview.get"],
    ["findings.browse", { limit: 25 }],
    ["findings.members", { limit: 20 }],
    ["volumes.list", { limit: 24 }],
    ["volumes.groups", { by: "claim" }],
    ["search.find", { q: "old" }],
  ] as const;
  for (const [name, input] of pages) expect(JSON.stringify(await read(name, input)).length, name).toBeLessThan(150_000);
  expect((await read("overview.get")).volumes.orphan.count).toBe(2500);
});

test("select-all takes as many as one plan holds, and the plan has them all", async () => {
  const world = worldOf(orphans(2003, 60));
  const { items: selected, leftOut } = await readerOf(world)("findings.selectAll");
  expect([selected.length, leftOut.overLimit]).toEqual([2000, 3]);
  const items = selected.map(({ remedies: [{ playbook, target }] }: any) => ({ playbook, target }));
  expect(world.plan("batch", items[0].target, { items })).toMatchObject({
    title: "Clean up 2,000 items",
    blockers: [],
  });
  expect(() => world.plan("batch", items[0].target, { items: [...items, items[0]] })).toThrow(
    "One plan holds at most 2,000 items. Put the rest in another plan.",
  );
});
