import { expect, test } from "vitest";
import { Datasets } from "@/server/extensions/fluid/kinds";
import type { Coverage } from "@/server/model/fact";
import { readerOf } from "@/testing/views";
import { bound, worldOf } from "@/testing/world";
import { datasetOf } from "@/testing/world-parts";

async function pagesIn(world: ReturnType<typeof worldOf>, grant = {}) {
  const sources = await readerOf(world, [{ role: "viewer", ...grant }])("sources.health");
  return sources.flatMap(({ pages }) => pages);
}

test("a page is offered only to those who may see something on it", async () => {
  const world = worldOf([datasetOf("ml/images")].flat());
  world.addSource("other");
  expect(await pagesIn(world)).toEqual(["datasets"]);
  expect(await pagesIn(world, { namespaces: ["ml"] })).toEqual(["datasets"]);
  expect(await pagesIn(world, { namespaces: ["shop"] })).toEqual([]);
  expect(await pagesIn(world, { sources: ["other"] })).toEqual([]);
});

test.each<[Coverage, string[]]>([
  [{ state: "complete" }, []],
  [{ state: "complete", served: false }, []],
  [{ state: "syncing", reason: "" }, []],
  [{ state: "forbidden", reason: "" }, ["datasets"]],
  [{ state: "failed", reason: "" }, ["datasets"]],
  [{ state: "out-of-scope", reason: "" }, ["datasets"]],
  [{ state: "out-of-scope", reason: "", completeIn: ["shop"] }, []],
])("with none in the cache, %j offers %j", async (coverage, expected) => {
  const world = worldOf([bound("shop/data")]);
  if (coverage.state === "out-of-scope") world.addSource("lab", "kubernetes", { namespaces: ["shop"] });
  world.store.setCoverage("lab", Datasets, coverage);
  expect(await pagesIn(world)).toEqual(expected);
});

test("an actor system that could not be read keeps its page", async () => {
  const world = worldOf([]);
  world.addSource("actors", "substrate", { unread: ["Actor"] });
  expect(await pagesIn(world)).toEqual(["actors"]);
});
