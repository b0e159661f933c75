import { describe, expect, test } from "vitest";
import { cronJob, pod } from "@/lab/manifests";
import { LastSeenNotes } from "@/server/inventory/last-seen";
import { registry } from "@/server/registry";
import { openExports } from "@/server/sources/exports/open";
import { inputsOf, listOf } from "@/testing/exports";
import { readerOf } from "@/testing/views";
import { ago, bound, LONG_AGO, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { datasetOf } from "@/testing/world-parts";

const [database, databasePv] = bound("shop/db");
const [kept, keptPv] = bound("ops/kept");
const held = withFields(kept, {
  metadata: { ownerReferences: [{ apiVersion: "acme.test/v1", kind: "Database", name: "main", uid: "owner" }] },
});
const [young, youngPv] = bound("ops/young");
const storage = [
  database,
  databasePv,
  held,
  keptPv,
  withFields(young, { metadata: { creationTimestamp: ago(5) } }),
  youngPv,
];

async function uploadOf(objects: any[]) {
  const world = worldOf([]);
  const saved = objects.map((each) =>
    withFields(each, {
      metadata: { uid: uidOf(each), creationTimestamp: each.metadata.creationTimestamp ?? LONG_AGO },
    }),
  );
  const options = { registry, kinds: world.store.allKinds(), realm: "upload", asOf: NOW };
  for (const source of await openExports(inputsOf([listOf(saved)]), options)) source.start(world.store);
  return world;
}

const CALLS_IT_UNUSED = /unused|idle for|idle time|nothing uses|on no node|no actor|overrule/i;

describe.each([
  ["an export of PVs and PVCs alone", () => uploadOf(storage)],
  [
    "a forbidden list of pods",
    async () => worldOf([storage, cronJob("ops/a", { claims: ["kept"] })], { unread: ["Pod"] }),
  ],
])("with %s", (_, make) => {
  test("every claim is unknown, held or not, and none is idle", async () => {
    const read = readerOf(await make());
    const { items } = await read("volumes.list", { sort: "name" });
    expect(items.map(({ name, verdict, reason, idle }: any) => [name, verdict, reason, idle])).toEqual([
      ["db", "unknown", "Use unknown", null],
      ["kept", "unknown", "Use unknown", null],
      ["young", "unknown", "Use unknown", null],
    ]);
    expect((await read("volumes.list", { idle: true })).total).toBe(0);
    expect((await read("volumes.list", { use: "unknown" })).total).toBe(3);
    expect((await read("overview.get")).heldAndIdle.count).toBe(0);
  });

  test("no answer calls one unused, or offers to delete it", async () => {
    const world = await make();
    const read = readerOf(world);
    const { items } = await read("volumes.list");
    const answers = [
      await read("findings.list"),
      await read("overview.get"),
      await read("volumes.groups", { by: "node" }),
      await read("volumes.groups", { by: "actor" }),
      ...(await Promise.all(items.map(({ id }: any) => read("volumes.get", { id })))),
    ];
    for (const answer of answers) expect(JSON.stringify(answer).replaceAll(/"\w+":/g, "")).not.toMatch(CALLS_IT_UNUSED);
    expect(world.findings().map(({ summary, remedies, idle, since }) => [summary, remedies, idle, since])).toEqual([
      [expect.stringMatching(/^PVC shop\/db may be in use: pods could not be read\./), [], undefined, null],
    ]);
    for (const { head } of items)
      for (const playbook of ["delete-orphan", "quarantine"]) {
        const { choices, blockers } = world.plan(playbook, head);
        expect(choices.map(({ option }) => option)).not.toContain("overrule");
        expect(blockers[0]?.message).toMatch(/^pods\b.* could not be read/i);
      }
  });
});

test("the kinds that an export lacks share one line, which starts with pods and says what to do", async () => {
  const world = await uploadOf(storage);
  const [finding] = world.findings();
  expect(finding?.evidence.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^pods, \w+, \w+ and \d+ more in upload-kubernetes could not be read in full: .* Export /),
  ]);
  const { gaps } = await readerOf(world)("volumes.get", { id: finding?.volumeIds[0] });
  expect(gaps).toEqual([finding?.evidence[0]?.text]);
});

test("a PV whose claim was not exported may be in use, while a Released one has no claim to be used through", async () => {
  const world = await uploadOf([databasePv, released("shop/old")]);
  expect(world.volume("pv-db").findings[0]?.summary).toMatch(/^The PV of PVC shop\/db may be in use: /);
  expect(world.volume("pv-old").findings[0]?.summary).not.toContain("may be in use");
  const { items } = await readerOf(world)("volumes.groups", { by: "node" });
  expect(items.map(({ title, count }: any) => [title, count])).toEqual([["Node unknown", 2]]);
});

test("a gap that hides no user leaves a held claim held and idle", async () => {
  const world = worldOf([held, keptPv], { unread: ["CronJob"] });
  expect((await readerOf(world)("volumes.list", { idle: true })).items).toMatchObject([{ verdict: "held" }]);
});

test("a held claim is not seen to fall idle while its pods cannot be read", () => {
  const user = withFields(pod("ops/app", { claims: ["kept"] }), {
    spec: { nodeName: "n" },
    status: { phase: "Running" },
  });
  const world = worldOf([held, keptPv, user]);
  world.findings();
  world.addSource("lab", "kubernetes", { unread: ["Pod"], identity: "cluster-uid" });
  world.remove(user);
  world.findings();
  expect(world.inventory().recall(LastSeenNotes, uidOf(keptPv))).toMatchObject({ state: "in-use", usedUntil: null });
});

test.each([
  [[], 0],
  [["Pod"], null],
])("with %j unread, the pods that mount a Dataset are %j", async (unread, pods) => {
  const { items } = await readerOf(worldOf(datasetOf("ml/images"), { unread }))("maintenance.datasets");
  expect(items).toMatchObject([{ pods }]);
});
