import {
  cloudNativePg,
  lvmLocalPv,
  minioPool,
  PG_CLUSTER,
  pgCluster,
  untilPgHealthy,
  zfsLocalPv,
} from "@/lab/operators";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { nodePool, replicaIn, watchReplicas } from "@/e2e/support/replicas";

const [zfs, lvm] = [zfsLocalPv(), lvmLocalPv()];
const { lab } = dashboardForFile({
  lab: { nodes: [], addons: [cloudNativePg, zfs, lvm] },
  async stage(staged) {
    await nodePool(staged, "db", 5);
    await staged.kube.apply(
      pgCluster("db/pg", { instances: 5, storageClass: "zfs-local" }),
      minioPool("db/store", { replicas: 5, storageClass: "lvm-local" }),
    );
    await untilPgHealthy(staged, "db/pg");
    await staged.kube.until("StatefulSet", "db/store-pool-0", ({ status }) => status?.readyReplicas === 5);
    await nodePool(staged, "spare", 3);
  },
});

test("a database and an object store leave three nodes in turn, one replica at a time", async ({ page }) => {
  test.setTimeout(420_000);
  const pods = await lab.kube.list("Pod", { namespace: "db" });
  const before = await Promise.all(pods.map(({ metadata }) => replicaIn(lab, `db/${metadata.name}`)));
  const nodeOf = (name: string) => before.find(({ pod }) => pod.metadata.name === name)!.node;
  const queue = ["pg-2", "pg-3", "pg-4"].map(nodeOf);
  const replicas = await watchReplicas(lab, "db", 10);

  await page.goto("/maintenance");
  for (const name of queue) await page.getByRole("checkbox", { name: `Select ${name}` }).check();
  await page.getByRole("button", { name: "Reclaim 3 nodes in turn…" }).click();
  await expect(page.getByRole("table", { name: /^Replicas/ }).getByRole("row")).toHaveCount(1 + 6);
  const firstPlan = page.url();
  await page.locator("summary", { hasText: "Seconds that health must hold" }).click();
  await page.getByLabel("Seconds that health must hold").fill("0");
  await page.waitForURL((url) => url.href !== firstPlan);
  await expect(page.getByText("the others hold this data").first()).toBeVisible();
  await applyPlan(page, "Retiring three machines");
  await expectRunToEnd(page);

  expect(replicas.mostDown).toBe(1);
  expect((await lab.kube.get(PG_CLUSTER, "db/pg"))!.status).toMatchObject({
    readyInstances: 5,
    currentPrimary: "pg-1",
  });
  const after = await lab.kube.list("Pod", { namespace: "db" });
  expect(after.filter(({ spec }) => queue.includes(spec.nodeName))).toEqual([]);
  expect(after).toHaveLength(10);
  for (const { node, handles } of before)
    for (const handle of handles)
      expect(zfs.data.has(handle) || lvm.data.has(handle), `${handle} on ${node}`).toBe(!queue.includes(node));

  const writes = (await lab.audit.writes()).filter(({ resource }) => resource !== "events");
  expect(writes.slice(0, 3).map(({ line }) => line)).toEqual(queue.map((name) => `patch nodes ${name}`));
  expect(writes.filter(({ resource }) => resource === "pods")).toHaveLength(6);
});
