import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { claim } from "@/lab/manifests";
import { loadConfig } from "@/server/config/load";
import { settingsOf } from "@/server/config/schema";
import { registry } from "@/server/registry";
import { cloudWorld } from "@/testing/cloud-world";
import { sizedOrphan } from "@/testing/sized";
import { readerOf } from "@/testing/views";
import { withFields, worldOf } from "@/testing/world";

const CLASSES = ["zfs.local", "no", "1e3", "0755", "null", 'a: "b" #c'];

function unpriced(settings = {}) {
  const world = cloudWorld("openstack", { settings });
  CLASSES.flatMap((name, i) => sizedOrphan(`n${i}/v${i}`, 60 - 10 * i, name)).forEach((object) => world.put(object));
  world.disk("typed", { type: "ceph: hdd" });
  world.disk("untyped");
  return world;
}

test("the snippet, loaded as the config, prices all that had no price", async () => {
  const { missingPrices } = await readerOf(unpriced())("costs.get");
  expect(missingPrices).toMatchObject({ count: 8, classes: CLASSES });
  // Helm reads its values as YAML 1.1.
  expect(Object.keys(parse(missingPrices.snippet, { version: "1.1" }).prices.classes)).toEqual(CLASSES);

  const folder = mkdtempSync(join(tmpdir(), "unberth-prices-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "unberth.yaml"), missingPrices.snippet);
  const after = await readerOf(unpriced(settingsOf(loadConfig(join(folder, "unberth.yaml"), registry))))("costs.get");
  expect(after.missingPrices).toBeNull();
  expect(after.totals.all.monthlyCost).toBeCloseTo(0.1 * (210 + 20));
});

test("a volume's page names its own class, and a limited viewer hears only of theirs", async () => {
  const world = unpriced();
  const detail = await readerOf(world)("volumes.get", { id: world.volume("pv-v1").volume.id });
  expect(detail.missingPrices.snippet).toMatch(/classes:\n {4}"no": 0.10$/);
  const costs = await readerOf(world, [{ role: "viewer", namespaces: ["n0"] }])("costs.get");
  expect(costs.missingPrices).toMatchObject({ classes: ["zfs.local"], diskTypes: [] });
});

test("a claim that waits for its volume lacks no price, and a volume with no class gets no snippet", async () => {
  const pending = withFields(claim("shop/new", { storageClass: "fast" }), { status: { phase: "Pending" } });
  expect((await readerOf(worldOf([pending]))("costs.get")).missingPrices).toBeNull();
  const { missingPrices } = await readerOf(worldOf([sizedOrphan("shop/nfs", 1, "")]))("costs.get");
  expect(missingPrices).toMatchObject({ count: 1, snippet: null });
});
