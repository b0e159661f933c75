import { expect, test } from "vitest";
import { cloudWorld } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { podOn } from "@/testing/world-parts";

test("a chain calls only a Substrate actor an actor", async () => {
  const world = cloudWorld("openstack");
  world.addSource("substrate", "substrate");
  world.claim("shop/orders", "disk-1");
  world.put(podOn("shop/web", "n1", ["orders"]));
  world.disk("disk-2");
  world.actor("space/agent", "RUNNING", "disk-2");
  const read = readerOf(world);
  const { items } = await read("volumes.list", {});
  const chains = await Promise.all(items.map(({ id }) => read("volumes.get", { id })));
  expect(Object.fromEntries(chains.map(({ chain: [top] }) => [top.items[0].name, top.role]))).toEqual({
    web: "Workload",
    agent: "Actor",
  });
});

test("actors share their atespace's card, where each tile has its actor's name", async () => {
  const world = cloudWorld("aws");
  world.addSource("substrate", "substrate");
  for (const name of ["a", "b"]) {
    world.disk(`vol-${name}`);
    world.actor(`team/${name}`, "SUSPENDED", `vol-${name}`);
  }
  const { items } = await readerOf(world)("volumes.groups", { by: "actor" });
  expect(items).toMatchObject([{ key: "atespace|substrate|team", type: "atespace", title: "team", note: "Atespace" }]);
  expect(items[0].tiles.map(({ title }) => title).sort()).toEqual(["a", "b"]);
});

test.each([
  ["RUNNING", "Running", false],
  ["CRASHED", "Crashed", true],
  ["DELETING", "Deleting", true],
])("a chain shows an actor that is %s as %s (a fault: %s)", async (given, state, faulty) => {
  const world = cloudWorld("aws");
  world.addSource("substrate", "substrate");
  world.disk("vol-1");
  world.actor("team/a", given, "vol-1");
  const { chain } = await readerOf(world)("volumes.get", { id: world.volume("vol-1").volume.id });
  expect(chain[0].items).toMatchObject([{ name: "a", state, faulty }]);
});
