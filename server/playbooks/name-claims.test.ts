import { describe, expect, test } from "vitest";
import { safetyCopiesIn } from "@/server/inventory/safety-copies";
import { laneNamesOf } from "@/server/model/named-volume";
import { cinderTag, cloudWorld, diskRef, makeCopies } from "@/testing/cloud-world";
import { readerOf } from "@/testing/views";
import { bound, released, withFields, worldOf } from "@/testing/world";

const madeFor = (namespace: string, name: string) => ({
  ...cinderTag("lab"),
  "csi.storage.k8s.io/pvc/namespace": namespace,
  "csi.storage.k8s.io/pvc/name": name,
});
const pvRef = (name: string) => ({ source: "lab", kind: "PersistentVolume", name });
const lanesOf = (plan: any) => [...laneNamesOf(plan).values()];

describe("the lanes of a batch", () => {
  function batch() {
    const world = cloudWorld("openstack");
    world.claim("a/kept", "disk-1");
    const [pvc, pv] = world.claim("a/gone", "disk-2", {}, { policy: "Retain" });
    world.remove(pvc);
    world.put(withFields(pv, { status: { phase: "Released" } }));
    const claim = { source: "lab", kind: "PersistentVolumeClaim", namespace: "a", name: "kept" };
    const items = [claim, pvRef("pv-gone")].map((target) => ({ playbook: "delete-orphan", target }));
    return world.plan("batch", claim, { items });
  }

  test("go by their claims, though each begins with a copy of its disk", () => {
    expect(batch().steps[0]?.target.kind).toBe("Disk");
    expect(lanesOf(batch())).toEqual(["PVC a/kept", "PV pv-gone (was PVC a/gone)"]);
  });

  test("go by a claim or PV among their steps, in a plan that recorded no volumes", () => {
    expect(lanesOf({ ...batch(), volumes: undefined })).toEqual(["PVC a/kept", "PV pv-gone"]);
  });
});

describe("a plan for a volume whose claim is gone", () => {
  test("names that claim in its title and where the PV's name is typed", () => {
    const plan = worldOf([released("logging/data-1")]).plan("delete-orphan", pvRef("pv-data-1"));
    expect(plan.title).toBe("Delete PV pv-data-1 (was PVC logging/data-1)");
    expect(plan.confirmations).toMatchObject([
      { prompt: expect.stringContaining("PV pv-data-1 (was PVC logging/data-1)."), expected: "pv-data-1" },
    ]);
  });

  test("names it in its row of a batch", () => {
    const items = [{ playbook: "quarantine", target: pvRef("pv-data-1") }];
    const { tables } = worldOf([released("logging/data-1")]).plan("batch", pvRef("pv-data-1"), { items });
    expect(tables[0]?.rows[0]?.cells[0]).toBe("Quarantine PV pv-data-1 (was PVC logging/data-1)");
  });

  test("takes a leaked disk's claim from its tags", () => {
    const world = cloudWorld("openstack");
    world.disk("0f3c", { displayName: "pvc-1", tags: madeFor("billing", "ledger") });
    expect(world.plan("delete-orphan", diskRef("0f3c")).title).toBe("Delete disk pvc-1 (was PVC billing/ledger)");
  });

  test("tells nothing of a cluster that it does not reach, though the audit trail will", () => {
    const world = cloudWorld("openstack");
    const objects = world.claim("a/data", "disk-1", { tags: cinderTag("lab") }, { policy: "Retain" });
    expect(world.plan("delete-orphan", diskRef("disk-1")).title).toBe("Delete disk disk-1");
    world.findings();
    for (const object of objects) world.remove(object);
    const plan: any = world.plan("quarantine", diskRef("disk-1"));
    expect([plan.title, lanesOf(plan)]).toEqual(["Quarantine disk disk-1", ["disk disk-1"]]);
    expect(plan.volumes[0].links.map(({ name }) => name)).toEqual(["data", "pv-data", "disk-1"]);
  });

  test("names none that the PV is only reserved for", () => {
    const pv = withFields(released("logging/data-1"), { status: { phase: "Available" } });
    expect(worldOf([pv]).plan("delete-orphan", pv).title).toBe("Delete PV pv-data-1");
  });
});

test("a plan for a bound PV says whose it is", () => {
  expect(worldOf([bound("a/data")]).plan("delete-orphan", pvRef("pv-data")).title).toBe(
    "Delete PV pv-data (of PVC a/data)",
  );
});

describe("an Azure disk goes by the end of its id", () => {
  const id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/disks/scratch";

  test.for([
    ["restore-volume", "Restore disk scratch"],
    ["quarantine", "Quarantine disk scratch"],
  ])("in the title of %s", ([playbook, title]) => {
    const world = cloudWorld("azure");
    world.disk(id, { tags: { "unberth-quarantined-until": "99999999999" } });
    expect(world.plan(playbook, diskRef(id)).title).toBe(title);
  });

  test("in the title of a restore from a copy whose origin is not on record", () => {
    const world = cloudWorld("azure");
    const copy = world.copy("snap", { key: "k", disk: id });
    expect(world.plan("restore-copy", copy).title).toBe("Restore disk scratch from its safety copy");
  });
});

describe("the bin names the claim", () => {
  const QUARANTINED = { annotations: { "unberth.io/quarantined-until": "2030-01-01T00:00:00Z" } };

  test("of a PV that was Released already, and of a leaked disk", async () => {
    const world = cloudWorld("openstack");
    world.put(withFields(released("a/data"), { metadata: QUARANTINED }));
    world.disk("0f3c", { tags: { ...madeFor("billing", "ledger"), "unberth-quarantined-until": "99999999999" } });
    expect((await readerOf(world)("bin.list")).items).toMatchObject([
      { name: "pv-data", was: "PV", claim: "a/data" },
      { name: "0f3c", was: "disk", claim: "billing/ledger" },
    ]);
  });

  test("of their safety copies", () => {
    const world = cloudWorld("openstack");
    const [pvc, pv] = world.claim("a/data", "disk-1", {}, { policy: "Retain" });
    world.remove(pvc);
    world.put(withFields(pv, { status: { phase: "Released" } }));
    world.disk("0f3c", { tags: madeFor("billing", "ledger") });
    for (const target of [pvRef("pv-data"), diskRef("0f3c")]) {
      const plan = world.plan("delete-orphan", target);
      for (const { act } of plan.steps) if (act?.type === "remember") world.store.remember(act);
      makeCopies(world, plan);
    }
    expect(safetyCopiesIn(world.inventory()).map(({ of }) => of)).toEqual([
      "PV pv-data (was PVC a/data)",
      "disk 0f3c (was PVC billing/ledger)",
    ]);
  });
});
