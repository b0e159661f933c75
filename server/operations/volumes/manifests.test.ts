import { expect, test } from "vitest";
import { parse } from "yaml";
import { Fault } from "@/server/model/fault";
import { readerOf } from "@/testing/views";
import { bound, NOW, uidOf, withFields, worldOf } from "@/testing/world";
import { attachmentOf } from "@/testing/world-parts";

const id = "lab|PersistentVolumeClaim|shop|data";
const SHOP = [{ role: "viewer" as const, namespaces: ["shop"] }];
const [plainClaim, plainPv] = bound("shop/data");
const claim = withFields(plainClaim, { metadata: { labels: { app: "web", tier: "yes" } } });
const pv = withFields(plainPv, {
  metadata: {
    labels: { zone: "a" },
    annotations: { note: "password=hunter2", saved: JSON.stringify({ namespace: "bank", name: "private-claim" }) },
  },
  spec: { csi: { ...plainPv.spec.csi, nodeStageSecretRef: { namespace: "bank", name: "private-keys" } } },
});
const objects = [claim, pv, attachmentOf("pv-data", "n1")];

const readerWith = (manifest: (ref: any) => Promise<any>, grants?: any[]) =>
  readerOf(worldOf(objects), grants, { manifest });

test("a live source is asked for each object by its UID", async () => {
  const read = readerWith(async ({ uid }) => ({ metadata: { uid }, onlyLive: "yes" }));
  const manifests = await read("volumes.manifests", { id });
  expect(manifests.map(({ yaml, whyPartial }: any) => [parse(yaml, { version: "1.1" }), whyPartial])).toEqual(
    objects.map((object) => [{ metadata: { uid: uidOf(object) }, onlyLive: "yes" }, null]),
  );
});

test.each([
  ["a failed read", () => Promise.reject(new Fault("forbidden", "No get.")), /could not be read.*No get/],
  ["an object that was replaced", async () => null, /deleted or replaced/],
])("%s gives what is cached, without secrets, and says that it is partial", async (_, manifest, why) => {
  const [, { yaml, whyPartial }] = await readerWith(manifest)("volumes.manifests", { id });
  expect(whyPartial).toMatch(why);
  expect(yaml).toMatch(/^# Partial/);
  expect(parse(yaml)).toMatchObject({ kind: "PersistentVolume", metadata: { annotations: { note: "(left out)" } } });
});

test("an export gives what it has", async () => {
  const world = worldOf([]);
  world.addSource("up", "kubernetes", { live: false, realm: "up", asOf: NOW });
  world.put(claim, "up");
  const manifests = await readerOf(world)("volumes.manifests", { id: id.replace("lab", "up") });
  expect(manifests).toMatchObject([
    { whyPartial: "It comes from an export.", yaml: expect.stringContaining("app: web") },
  ]);
});

test("someone limited to a namespace sees its PVC and PV, and no name from another", async () => {
  const live = async ({ kind }: any) => objects.find((object) => object.kind === kind);
  expect(JSON.stringify(await readerWith(live)("volumes.manifests", { id }))).toContain("private");
  const manifests = await readerWith(live, SHOP)("volumes.manifests", { id });
  expect(manifests.map(({ of, redacted }: any) => [of.name, redacted])).toEqual([
    ["data", false],
    ["pv-data", true],
  ]);
  expect(JSON.stringify(manifests)).not.toMatch(/private|bank/);
  const outsider = readerWith(live, [{ role: "viewer", namespaces: ["bank"] }]);
  await expect(outsider("volumes.manifests", { id })).rejects.toMatchObject({ code: "not-found" });
});

test("names that are listed under another namespace are hidden with it", async () => {
  // As Longhorn records a volume's last users.
  const status = { namespace: "bank", pvcName: "private-claim", workloadsStatus: [{ podName: "private-pod" }] };
  const [{ yaml }] = await readerWith(async () => ({ status }), SHOP)("volumes.manifests", { id });
  expect(parse(yaml).status.workloadsStatus).toEqual([{ podName: "[hidden]" }]);
});

test("a volume's page has the labels of its PVC and its PV", async () => {
  const { labels } = await readerOf(worldOf(objects), SHOP)("volumes.get", { id });
  expect(labels.map((each: any) => [each.of.name, Object.fromEntries(each.labels)])).toEqual([
    ["data", { app: "web", tier: "yes" }],
    ["pv-data", { zone: "a" }],
  ]);
});
