import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { claim, namespace, pv } from "@/lab";
import { CLUSTER_KEY, JANITOR_KEEP_KEY } from "@/lab/clouds";
import { startRealOpenStack, type RealOpenStack } from "../support/openstack";
import { connect, scratchFolder } from "@/e2e/support/clouds/connect";
import { providerContract } from "@/e2e/support/clouds/contract";
import { exported } from "@/e2e/support/clouds/exported";
import { labForFile } from "@/e2e/support/lab";
import { startProduct } from "@/testing/product";
import { Disks, ManagedClusters } from "@/server/model/cloud";

let real: RealOpenStack;
beforeAll(async () => void (real = await startRealOpenStack()), 600_000);
afterAll(() => real?.stop());
const lab = labForFile();

const byPassword = () => ({ type: "openstack" as const, cloud: "lab", cloudsFile: real.cloudsFile });
const addVolume = (fields = {}) => real.create("volume", { size: 2, metadata: { team: "storage" }, ...fields });

async function byApplicationCredential(fields?: object) {
  const { id, secret } = await real.addApplicationCredential(fields);
  const auth = { auth_url: real.authUrl, application_credential_id: id, application_credential_secret: secret };
  const cloudsFile = join(scratchFolder(), "clouds.yaml");
  writeFileSync(cloudsFile, JSON.stringify({ clouds: { lab: { auth_type: "v3applicationcredential", auth } } }));
  return { ...byPassword(), cloudsFile };
}

test("a deleted cluster's volumes are found, backed up and deleted, while a live cluster's and a kept one stay", async () => {
  const [gone, live, unread] = ["old-mnopqrstuvwx", "shop-abcdefghijkl", "team-0123456789ab"];
  const claimVolume = (cluster: string, more = {}) =>
    addVolume({
      name: `pvc-${randomUUID()}`,
      description: "Created by OpenStack Cinder CSI driver",
      metadata: { [CLUSTER_KEY]: cluster, ...more },
    });
  const rootVolume = (server: string) =>
    addVolume({ name: `${server}-root`, description: `Root volume for ${server}`, metadata: {} });
  await real.addCluster("shop", live);
  await real.addCluster("team", unread);
  const leaked: string[] = [
    await claimVolume(gone),
    await claimVolume(gone),
    await rootVolume(`${gone}-default-worker-abcde-fghij`),
  ];
  await real.attachToDeletedServer(leaked[1]);
  const staying: string[] = [
    await claimVolume(live),
    await claimVolume(unread),
    await claimVolume(gone, { [JANITOR_KEEP_KEY]: "true" }),
  ];
  const bound = { storageClass: "", size: "2Gi" };
  await lab.kube.apply(
    namespace("shop"),
    pv("data", { ...bound, driver: "cinder.csi.openstack.org", handle: staying[0], claim: "shop/data" }),
    claim("shop/data", { ...bound, volumeName: "data" }),
  );
  await lab.untilBound("shop/data");

  const product = await startProduct(lab, { config: { clouds: [byPassword()] } });
  onTestFinished(() => product.stop());
  const { subject } = await product.untilFinding({ key: leaked[0], verdict: "orphan" });
  // Verdicts come in slices, so the first orphan can show before the others.
  for (const key of leaked) await product.untilFinding({ key, verdict: "orphan" });
  const orphans = (await product.findings()).filter(
    ({ verdict, subject }) => verdict === "orphan" && subject.kind === "Disk",
  );
  expect(orphans.map(({ subject }) => subject.name).toSorted()).toEqual(leaked.toSorted());

  const { plan } = await product.carryOut("sweep-cluster", subject);
  expect(plan.confirmations).toContainEqual(expect.objectContaining({ expected: gone }));
  expect((await real.list("volumes")).map(({ id }) => id).toSorted()).toEqual(staying.toSorted());
  const backups = (await real.list("backups")).map(({ volume_id, status }) => `${volume_id} ${status}`);
  expect(backups.toSorted()).toEqual(leaked.map((id) => `${id} available`).toSorted());
});

test("what the real client prints reads as the API does", async () => {
  await real.attachToDeletedServer(await addVolume({ name: "a|b, 'c'", metadata: { note: "it's kept, for now" } }));
  const essentials = (disks) =>
    disks.map(({ name, displayName, bytes, state, tags, attachments }) => ({
      name,
      displayName,
      bytes,
      state,
      tags,
      machines: attachments.map(({ machine }) => machine),
    }));
  const live = essentials((await connect(byPassword())).listed(Disks));
  for (const form of [
    ["--max-width", "200"],
    ["-f", "csv"],
    ["-f", "json"],
  ]) {
    const { disks } = await exported(await real.client("volume", "list", "--long", ...form));
    expect(essentials(disks)).toEqual(live);
  }
});

describe("the provider contract on real Keystone and Cinder", () => {
  providerContract("openstack", async () => ({
    config: byPassword(),
    noMachine: randomUUID(),
    addDisk: addVolume,
    attach: (disk) => real.attachToDeletedServer(disk),
    disks: async () => (await real.list("volumes")).map(({ id }) => id),
    copiesOf: async (disk) =>
      [...(await real.list("backups")), ...(await real.list("volumes"))].filter(
        ({ volume_id, metadata }) => (volume_id ?? metadata["unberth-clone-of"]) === disk,
      ).length,
  }));
});

test("reads Magnum's clusters, and the quota", async () => {
  const uuids = [];
  for (const name of ["a", "b", "c"]) uuids.push(await real.addCluster(name, `${name}-abcdefghijkl`));
  const cloud = await connect(byPassword());
  expect(cloud.listed(ManagedClusters).map(({ name }) => name)).toEqual(expect.arrayContaining(uuids));
  expect(await cloud.get(ManagedClusters, uuids[0])).toMatchObject({
    stackId: "a-abcdefghijkl",
    status: "CREATE_COMPLETE",
  });
  expect(await cloud.get(ManagedClusters, randomUUID())).toBeUndefined();
  expect(cloud.status().details).toMatchObject({ project: "demo", region: "RegionOne", quotaGiB: "100000" });
});

test("names the snapshot that blocks a delete", async () => {
  const id = await addVolume();
  const snapshot = await real.create("snapshot", { volume_id: id });
  const cloud = await connect(byPassword());
  await expect(cloud.perform({ type: "delete-disk", target: await cloud.get(Disks, id) })).rejects.toThrow(snapshot);
  expect(await real.list("snapshots")).toMatchObject([{ id: snapshot, status: "available" }]);
});

test("gives the command where an application credential cannot detach, and that command works", async () => {
  const id = await addVolume();
  const machine = await real.attachToDeletedServer(id);
  const cloud = await connect(await byApplicationCredential());
  const fault = await cloud
    .perform({ type: "detach-disk", target: await cloud.get(Disks, id), machine })
    .catch((error) => error);
  expect(fault.code).toBe("refused");
  await real.client(...fault.message.split("run: openstack ")[1].split(" "));
  expect(await cloud.get(Disks, id)).toMatchObject({ state: "available" });
});

test("reads but cannot delete with an access rule for GET alone", async () => {
  const id = await addVolume();
  const cloud = await connect(
    await byApplicationCredential({ access_rules: [{ service: "volumev3", method: "GET", path: "/**" }] }),
  );
  expect(cloud.coverage(Disks).state).toBe("complete");
  const deleting = cloud.perform({ type: "delete-disk", target: await cloud.get(Disks, id) });
  await expect(deleting).rejects.toMatchObject({ code: "forbidden", message: expect.stringContaining("access rule") });
});
