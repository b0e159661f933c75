import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { claim, eventually, LAB_DRIVER, namespace, pv, storageClass } from "@/lab";
import { JANITOR_KEEP_KEY, startAzure, startEc2, startGce } from "@/lab/clouds";
import { labForFile } from "@/e2e/support/lab";
import { BARE_LAB, cinderRef, onMagnum, STACK, type Magnum } from "@/e2e/support/magnum";
import { productForFile } from "@/testing/product";
import { purgeBin } from "@/server/runtime/purge-bin";
import { sampleWaste } from "@/server/runtime/sample-waste";

const lab = labForFile({ ...BARE_LAB, snapshots: true });
const others = { aws: await startEc2(), gcp: await startGce(), azure: await startAzure() };
let magnum: Magnum;
afterAll(() => Promise.all([magnum, ...Object.values(others)].map((each) => each?.stop())));

const product = productForFile(lab, async () => {
  magnum = await onMagnum(lab);
  for (const [id, cloud] of Object.entries(others)) {
    const driver = cloud.driver({ cluster: "lab" });
    await lab.addDriver(driver);
    await lab.kube.apply(storageClass(id, { driver: driver.name }));
  }
  await lab.kube.apply(namespace("a"), storageClass("plain"), claim("a/teacher"));
  await lab.untilBound("a/teacher");
  const clouds = Object.entries(others).map(([id, cloud]) => cloud.config(lab.dir, { id, pollEvery: "1s" }));
  return { config: { clouds: [...magnum.config.clouds, ...clouds], snapshotsOutliveVolumes: [LAB_DRIVER] } };
});

const claimRef = (name: string) => product.ref("PersistentVolumeClaim", `a/${name}`);

/** An unused claim, once the product has joined it to its disk. */
async function orphanClaim(name: string, storageClass = "cinder") {
  await lab.kube.apply(claim(`a/${name}`, { storageClass, labels: { app: name } }));
  const bound = await lab.untilBound(`a/${name}`);
  await eventually(`${name} to be an orphan`, async () => {
    const { related } = await product.untilFinding({ key: `a/${name}`, verdict: "orphan" });
    return storageClass === "plain" || related.some(({ kind }) => kind === "Disk");
  });
  return bound;
}

const copyOf = (name: string) =>
  eventually(`a copy of ${name}`, async () =>
    (await product.all("/safety-copies")).find(({ of, state }) => of === `PVC a/${name}` && state === "usable"),
  );

test.concurrent.for(["cinder", "aws", "gcp", "azure", "plain"])(
  "a claim of class %s is deleted, restored from its copy, and the copy deleted",
  async (storageClass) => {
    const name = `undo-${storageClass}`;
    const disks = storageClass === "plain" ? lab.disks : (others[storageClass] ?? magnum.cloud).disks;
    const { handle } = await orphanClaim(name, storageClass);
    await product.carryOut("delete-orphan", claimRef(name));
    expect(disks.has(handle)).toBe(false);

    const { target } = await copyOf(name);
    await product.untilNoFinding(`a/${name}`);
    await product.carryOut("restore-copy", target);
    const restored = await lab.untilBound(`a/${name}`);
    expect(restored.claim.metadata.labels).toEqual({ app: name });
    expect([...(disks.keys?.() ?? [restored.handle])].map((id) => id.toLowerCase())).toContain(
      restored.handle.toLowerCase(),
    );
    expect(restored.handle).not.toBe(handle);

    await product.carryOut("delete-copy", target);
    await eventually(
      "the copy to leave the list",
      async () => !(await product.all("/safety-copies")).some((copy) => copy.target.uid === target.uid),
    );
  },
);

test.concurrent("a quarantined claim comes back on the same disk, with the policy that it had", async () => {
  const before = await orphanClaim("binned");
  await product.remedy(await product.untilOrphan("a/binned"));
  expect(await lab.kube.get("PersistentVolumeClaim", "a/binned")).toBeUndefined();
  const row = await eventually("it to be in the bin", async () =>
    (await product.all("/bin")).find(({ name }) => name === "binned"),
  );
  await product.untilNoFinding(before.pv.metadata.name);
  await product.carryOut("restore-volume", row.target);
  const after = await lab.untilBound("a/binned");
  expect([after.handle, after.pv.metadata.uid, after.pv.spec.persistentVolumeReclaimPolicy]).toEqual([
    before.handle,
    before.pv.metadata.uid,
    "Delete",
  ]);
  expect(Object.keys(after.pv.metadata.annotations ?? {}).filter((key) => key.startsWith("unberth.io/"))).toEqual([]);
});

test.concurrent("only the volume whose purge was ordered goes when its quarantine ends", async () => {
  const [ordered, plain] = await Promise.all([orphanClaim("ordered"), orphanClaim("plain")]);
  const days = 1 / 86_400;
  await Promise.all([
    product.carryOut("quarantine", claimRef("ordered"), { days, purge: true }),
    product.carryOut("quarantine", claimRef("plain"), { days }),
  ]);
  await product.untilFinding({ key: plain.pv.metadata.name, verdict: "orphan" });
  await eventually(
    "the purge",
    async () => (await purgeBin(product.runtime), !magnum.cloud.disks.has(ordered.handle)),
    { intervalMs: 500 },
  );
  expect([magnum.cloud.copiesOf(ordered.handle).length, magnum.cloud.disks.has(plain.handle)]).toEqual([1, true]);
});

test.concurrent("a leaked disk is not deleted if a PV takes it after the plan was made", async () => {
  const { id } = magnum.cloud.addCsiDisk({ cluster: STACK });
  await product.untilFinding({ key: id, verdict: "orphan" });
  const plan = await product.plan("delete-orphan", cinderRef(id));
  expect(plan.blockers).toEqual([]);
  await lab.kube.apply(pv("adopter", { driver: "cinder.csi.openstack.org", handle: id, storageClass: "adopted" }));
  const outcome = await product.apply(plan).then(
    async (run) => (await product.untilRun(run)).status,
    ({ code }) => code,
  );
  expect([outcome, magnum.cloud.disks.has(id), magnum.cloud.copiesOf(id)]).toEqual(["stale", true, []]);
});

test.concurrent("a disk of unknown owner is settled on the record, deleted, and counted as saved", async () => {
  const { id } = others.gcp.addDisk({ gib: 100, type: "pd-ssd" });
  await product.remedy(await product.untilFinding({ key: id, verdict: "unknown" }), {
    owner: "gone",
    name: "old-ci",
    note: "Retired in May.",
  });
  const { subject } = await product.untilFinding({ key: id, verdict: "orphan" });
  expect(JSON.stringify(await product.all("/audit", { uid: subject.uid }))).toContain("Retired in May.");
  await sampleWaste(product.runtime);
  const { items, trend } = await product.call("costs.get", { by: "cluster" });
  expect(items).toContainEqual({
    name: "old-ci (deleted)",
    count: 1,
    bytes: 100 * 2 ** 30,
    monthlyCost: 17,
    unpriced: 0,
  });
  expect(trend.at(-1)?.monthlyCost).toBeGreaterThanOrEqual(17);

  const { run } = await product.carryOut("delete-orphan", subject, { safetyCopy: false });
  expect(others.gcp.disks.has(id)).toBe(false);
  expect((await product.call("costs.savings", {})).latest).toContainEqual(
    expect.objectContaining({ id: run.id, monthlyCost: 17 }),
  );
});

test.concurrent("a Retain volume is protected from the janitor, and a disk freed from a deleted server", async () => {
  await lab.kube.apply(
    claim("a/precious", { storageClass: "cinder-retain", annotations: { "unberth.io/keep": "ledger" } }),
  );
  const { handle } = await lab.untilBound("a/precious");
  await product.remedy(await product.untilFinding({ key: "a/precious", rule: "janitor-ignores-retain" }));
  expect(magnum.cloud.disk(handle).tags[JANITOR_KEEP_KEY]).toBe("true");
  magnum.cloud.attach(handle, randomUUID());
  await product.remedy(await product.untilFinding({ key: "a/precious", rule: "disk-on-gone-machine" }));
  expect(magnum.cloud.attachedTo(handle)).toEqual([]);
});

test("a failed safety copy stops the delete", async () => {
  const { id } = magnum.cloud.addCsiDisk({ cluster: "old-mnopqrstuvwx" });
  magnum.cloud.behaviour.copiesFail = true;
  await expect(product.carryOut("sweep-cluster", (await product.untilFinding(id)).subject)).rejects.toThrow(
    // The step's act or its check may be the first to see it.
    /failed[.:] Service not found for creating backup/,
  );
  expect(magnum.cloud.disks.has(id)).toBe(true);
});
