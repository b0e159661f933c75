import { describe, expect, test } from "vitest";
import { pv as pvManifest } from "@/lab";
import { LeakedPvs } from "@/server/inventory/leaked-pvs";
import { withoutSecrets } from "@/server/sources/kubernetes/redact";
import { cloudWorld, DRIVERS } from "@/testing/cloud-world";
import { lapsedIn } from "@/testing/notes";
import { byTeam } from "@/testing/owners";
import { bound, NOW, released, uidOf, withFields, worldOf } from "@/testing/world";
import { noteLeak } from "./leaks";

/**
 * Has the world lose a PV, as the recorder would tell of it. `outcome` is that of our own last delete of it, `edits` are
 * those of our last patch, and `pending` stands for a transaction that has yet to commit, and takes its notes.
 */
async function lose(world, pv, { outcome, edits, notBefore, pending, owner = null, links = [], ...more }: any = {}) {
  world.remove(pv);
  const ref = { source: "lab", kind: "PersistentVolume", name: pv.metadata.name, uid: more.uid ?? uidOf(pv) };
  const write = (note) => (pending ? pending.push(note) : world.store.remember(note));
  const services: any = {
    inventoryService: world,
    noteStore: { writeIn: async (_transaction, note) => write(JSON.parse(JSON.stringify(note))) },
  };
  const entries = {
    "act.delete": outcome && { outcome },
    "act.patch": edits && { outcome: "intended", runId: "run" },
  };
  const db = {
    auditEntry: { findFirst: async ({ where }) => entries[where.action] ?? null },
    runStep: { findMany: async () => [{ acts: JSON.stringify([{ type: "patch", target: ref, edits }]) }] },
  };
  const volume: any = { links: [ref, ...links], diskId: pv.spec.csi?.volumeHandle ?? "nfs", owner };
  const manifest: any = withoutSecrets(JSON.parse(JSON.stringify(pv)));
  await noteLeak(services, Object.assign(pending ?? {}, { db }), {
    pv: ref,
    manifest,
    volume,
    at: NOW - 60_000,
    notBefore,
  });
}

const setting = (value) => [{ op: "set", path: ["spec", "persistentVolumeReclaimPolicy"], value }];
const gone = released("shop/data", { handle: "rbd-0001" });
const LEAK = "unknown retained-pv-deleted pv-data";
const leaksIn = (world) => world.findings().filter(({ rule }) => rule === "retained-pv-deleted");
const planFor = (world, playbook, options = {}) => world.plan(playbook, leaksIn(world)[0].remedies[0].target, options);

async function leaked(pv = gone) {
  const world = worldOf([pv]);
  await lose(world, pv);
  return world;
}

describe("a PV that was deleted", () => {
  test("with Retain, outside Unberth, is unknown and gives its handle", async () => {
    const world = await leaked();
    expect(world.verdicts()).toEqual([LEAK]);
    expect(world.findings()[0]).toMatchObject({
      summary:
        "The disk of former PVC shop/data probably still exists: rbd-0001. PV pv-data was deleted outside Unberth.",
      bytes: 2 ** 30,
      remedies: [{ playbook: "recreate-pv" }, { playbook: "dismiss-deleted-pv" }],
    });
    expect(lapsedIn(world).filter((note) => note.startsWith(LeakedPvs.id))).toEqual([]);
  });

  test.for([
    ["with policy Delete", released("shop/data", { policy: "Delete" }), {}, 0],
    ["by a run", gone, { outcome: "succeeded" }, 0],
    ["by a run that has yet to record the outcome", gone, { outcome: "intended" }, 0],
    ["by someone else, after a run failed to", gone, { outcome: "failed" }, 1],
    ["unwatched, once a run had set it to Delete", gone, { edits: setting("Delete"), notBefore: 1 }, 0],
    ["unwatched, once a run had set it to Retain", gone, { edits: setting("Retain"), notBefore: 1 }, 1],
    ["from a disk that a cloud lists", gone, { links: [{ kind: "Disk" }] }, 0],
  ] as const)("%s", async ([, pv, how, findings]) => {
    const world = worldOf([pv]);
    await lose(world, pv, how as any);
    expect(leaksIn(world)).toHaveLength(findings);
  });

  test("is settled by a later PV on its disk, in any cluster, and by what becomes of that one", async () => {
    const later = pvManifest("later", { handle: "rbd-0001", policy: "Delete" });
    const world = await leaked();
    world.addSource("other", "kubernetes", { identity: "other-uid" });
    world.put(later, "other");
    expect(leaksIn(world)).toEqual([]);
    expect(lapsedIn(world).filter((note) => note.startsWith(LeakedPvs.id))).toHaveLength(1);

    const same = await leaked();
    same.put(later);
    await lose(same, later);
    expect(leaksIn(same)).toEqual([]);
  });

  test("is settled by a later PV whose end is recorded in the same transaction", async () => {
    const [world, pending] = [worldOf([]), []];
    await lose(world, gone, { pending });
    await lose(world, pvManifest("later", { handle: "rbd-0001", policy: "Delete" }), { pending });
    for (const note of pending) world.store.remember(note);
    expect(leaksIn(world)).toEqual([]);
  });

  test.for([
    ["the cluster's own account lacks", {}, 0],
    ["is in an account that cannot be read", { unread: ["Disk"] }, 1],
  ] as const)("from a disk that %s", async ([, info, findings]) => {
    const world = cloudWorld("aws", {}, info);
    world.node("n1", "i-1");
    await lose(world, released("shop/data", { handle: "vol-gone", driver: DRIVERS.aws }));
    expect(leaksIn(world)).toHaveLength(findings);
  });

  test("keeps its owner, whose release is still needed once it is made again", async () => {
    const world = worldOf([gone], byTeam());
    await lose(world, gone, { owner: "db" });
    expect(leaksIn(world)[0].owner).toBe("db");
    for (const playbook of ["recreate-pv", "dismiss-deleted-pv"])
      expect(planFor(world, playbook).volumes).toMatchObject([{ claim: { name: "data" }, owner: { name: "db" } }]);
    const { manifest } = planFor(world, "recreate-pv").steps[0].act;
    world.put(withFields(manifest, { metadata: { uid: "new" }, status: { phase: "Released" } }));
    expect(world.volume("pv-data").owner?.name).toBe("db");
  });

  test("leaves a folder behind though the share above it has a PV", async () => {
    const on = (name, path) => pvManifest(name, { spec: { csi: undefined, nfs: { server: "nas", path } } });
    const world = worldOf([on("share", "/export"), on("twin", "/export"), on("folder", "/export/a")]);
    await lose(world, on("twin", "/export"));
    await lose(world, on("folder", "/export/a"));
    expect(leaksIn(world).map(({ subject }) => subject.name)).toEqual(["folder"]);
  });

  test("is left to the finding of its Lost claim while that lasts", async () => {
    const [claim, pv] = bound("shop/data", { policy: "Retain" });
    const world = worldOf([withFields(claim, { status: { phase: "Lost" } }), pv]);
    await lose(world, pv);
    expect(world.verdicts()).toEqual(["stuck lost-claim data"]);
    world.remove(claim);
    expect(world.verdicts()).toEqual([LEAK]);
  });

  test("says nothing while the source reads another cluster", async () => {
    const world = await leaked();
    world.addSource("lab", "kubernetes", { identity: "another-cluster" });
    expect(world.verdicts()).toEqual([]);
  });

  test("hides no finding of a new PV that has its name, and can be made again under another", async () => {
    const world = worldOf([gone]);
    await lose(world, gone, { uid: "the-old-one" });
    world.put(released("shop/data", { handle: "rbd-0002" }));
    expect(world.verdicts()).toEqual(["orphan released-pv pv-data", LEAK]);
    expect(planFor(world, "recreate-pv").blockers).toEqual([{ message: expect.stringContaining("another name") }]);
    expect(planFor(world, "recreate-pv", { name: "again" }).blockers).toEqual([]);
    expect(planFor(world, "recreate-pv", { name: "Not A Name" }).blockers).toHaveLength(1);
  });
});

describe("recreate-pv", () => {
  test("makes a PV that is no orphan, and that no claim can take", async () => {
    const annotations = { "unberth.io/quarantined-until": "2020-01-01", team: "shop" };
    const world = await leaked(withFields(pvManifest("spare"), { metadata: { annotations } }));
    const { manifest } = planFor(world, "recreate-pv").steps[0].act;
    expect(Object.keys(manifest.metadata.annotations)).toEqual(["team", "unberth.io/keep"]);
    expect(manifest.spec).toMatchObject({ csi: { volumeHandle: "disk-spare" }, claimRef: { uid: expect.any(String) } });
    world.put(withFields(manifest, { metadata: { uid: "new" }, status: { phase: "Released" } }));
    expect(world.volume("spare").verdict).toBe("held");
  });

  test("is blocked where a secret was not kept", async () => {
    const world = await leaked(withFields(gone, { spec: { mountOptions: ["password=hunter2"] } }));
    const plan = planFor(world, "recreate-pv");
    expect(plan.blockers).toEqual([{ message: expect.stringContaining("spec.mountOptions.0") }]);
    expect(JSON.stringify(plan)).not.toContain("hunter2");
  });
});

test("dismiss-deleted-pv forgets one PV, or all of its class when asked", async () => {
  const pvs = ["fast", "fast", "slow"].map((storageClass, i) => pvManifest(`pv-${i}`, { storageClass }));
  const world = worldOf(pvs);
  for (const pv of pvs) await lose(world, pv);
  expect(planFor(world, "dismiss-deleted-pv").steps).toHaveLength(1);
  for (const { act } of planFor(world, "dismiss-deleted-pv", { wholeClass: true }).steps) world.store.remember(act);
  expect(world.verdicts()).toEqual(["unknown retained-pv-deleted pv-2"]);
});
