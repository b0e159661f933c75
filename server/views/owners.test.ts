import { expect, test } from "vitest";
import { cronJob, namespace } from "@/lab/manifests";
import { findingsReport } from "@/server/cli/report";
import { PurgeOrders } from "@/server/inventory/quarantine";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { cloudWorld } from "@/testing/cloud-world";
import { asked, byTeam, ofTeam, RELEASE } from "@/testing/owners";
import { readerOf } from "@/testing/views";
import { bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";

const shop = ofTeam("Retail", namespace("shop"));
const teams = () =>
  worldOf(
    [
      [shop, released("shop/old"), ...bound("shop/held"), cronJob("shop/nightly", { claims: ["held"] })],
      [ofTeam("__proto__", namespace("odd")), released("odd/logs"), released("plain/spare")],
    ],
    byTeam(),
  );
const names = ({ items }: any) => items.map(({ name, subject }: any) => name ?? subject.name).sort();

test.each([
  [{ owner: "Retail" }, ["held", "pv-old"], ["pv-old"]],
  [{ q: "retail" }, ["held", "pv-old"], ["pv-old"]],
  [{ owner: "__proto__" }, ["pv-logs"], ["pv-logs"]],
  [{ owner: "-" }, ["pv-spare"], ["pv-spare"]],
])("volumes, findings and Select all agree on %j", async (filter, volumes, findings) => {
  const read = readerOf(teams());
  expect(names(await read("volumes.list", filter))).toEqual(volumes);
  expect(names(await read("findings.list", filter))).toEqual(findings);
  expect((await read("findings.selectAll", filter)).items).toHaveLength(findings.length);
});

test("a filter offers only the owners of what the caller may see", async () => {
  const read = readerOf(teams(), [{ role: "viewer", namespaces: ["shop", "plain"] }]);
  const none = { name: null, count: 1 };
  expect(await read("volumes.owners")).toEqual([{ name: "Retail", count: 2 }, none]);
  expect(await read("volumes.owners", { idle: true })).toEqual([{ name: "Retail", count: 1 }]);
  expect((await read("findings.browse", { owner: "-" })).owners).toEqual([{ name: "Retail", count: 1 }, none]);
});

test("a disk does not name, to someone limited to its cloud, the workload that it got its owner from", async () => {
  const world = cloudWorld("aws", byTeam());
  const objects = [...world.claim("shop/data", "vol-1"), ofTeam("db", cronJob("shop/secret", { claims: ["data"] }))];
  world.put(objects[2]);
  world.findings();
  for (const object of objects) world.remove(object);
  const { id } = world.volume("vol-1").volume;
  expect((await readerOf(world)("volumes.get", { id })).ownerOrigin.from.name).toBe("secret");
  const limited = await readerOf(world, [{ role: "viewer", sources: ["cloud"] }])("volumes.get", { id });
  expect([limited.owner, limited.ownerOrigin]).toEqual(["db", { from: null, remembered: true }]);
  expect(JSON.stringify(limited)).not.toContain("secret");
});

test("a scan has an owner column only where something has an owner", () => {
  const report = (world: any) =>
    findingsReport({ findings: world.findings(), sources: [], volumes: 1 }, { width: 100, colour: false });
  expect(report(teams())).toMatch(/OWNER +SUBJECT[^]* Retail +PV pv-old[^]* - +PV pv-spare/);
  expect(report(worldOf([shop, released("shop/old")]))).not.toContain("OWNER");
});

test("the recycle bin says when a purge waits for the owner", async () => {
  const annotations = { [QUARANTINE_ANNOTATION]: new Date(NOW).toISOString() };
  const pv = withFields(released("shop/old"), { metadata: { annotations } });
  const world = worldOf([shop, pv], byTeam({ requireRelease: true }));
  world.store.remember({ topic: PurgeOrders.id, key: uidOf(pv), value: { until: NOW } });
  const waits = async () => (await readerOf(world)("bin.list")).items[0].purgeWaits;
  expect(await waits()).toBe("Its owner, Retail, has not released it.");
  asked(world, uidOf(pv), "Retail", RELEASE);
  expect(await waits()).toBeNull();
});
