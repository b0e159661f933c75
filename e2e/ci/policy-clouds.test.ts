import { describe, expect, test, type TestContext } from "vitest";
import { STAND_INS } from "@/e2e/support/clouds/stand-ins";
import type { Cloud } from "@/lab/clouds";
import { eventually } from "@/lab/eventually";
import { purgeBin } from "@/server/runtime/purge-bin";
import { DRIVERS } from "@/testing/cloud-world";
import { databasesForFile } from "@/testing/database";
import { stagePolicies } from "@/testing/policy-bench";
import { withFields } from "@/testing/world";

const databases = databasesForFile();

async function stage(context: TestContext, provider: string) {
  const { cluster, start } = await stagePolicies(context, databases);
  const cloud: Cloud = await STAND_INS[provider]({ transitionMs: 10 });
  context.onTestFinished(() => cloud.stop());
  const clouds = [cloud.config((await databases.next()).dataDir, { pollEvery: "1s" })];
  const diskFor = (claim: string) => cloud.addCsiDisk({ namespace: "ci-1", claim, pv: `pv-${claim}`, cluster: "shop" });
  return {
    cloud,
    cluster,
    diskFor,
    claimOnDisk: (name: string) => {
      const disk = diskFor(name);
      cluster.addClaim(`ci-1/${name}`, 10);
      const csi = { driver: DRIVERS[provider], volumeHandle: disk.id };
      cluster.put(withFields(cluster.get("PersistentVolume", `pv-${name}`), { spec: { csi } }));
      return disk;
    },
    start: () => start({ idleFor: "1s", purgeAfter: "1s" }, { clouds }),
  };
}

async function untilSaved(product: any) {
  return eventually("the policy to have saved something", async () => {
    await product.look();
    await purgeBin(product.runtime);
    const view = await product.view();
    expect(view.saved.count, JSON.stringify(view.rows)).toBe(1);
    return view;
  });
}

describe.concurrent.each(["aws", "openstack", "gcp", "azure"])(
  "on %s, a policy's purge makes a copy and counts as saved",
  (provider) => {
    test("for a claim", async (context) => {
      const { cloud, cluster, claimOnDisk, start } = await stage(context, provider);
      const disk = claimOnDisk("data");
      // As the CSI driver would.
      cluster.onAct = ({ edits }) =>
        edits?.some(({ path, value }) => path[0] === "spec" && value === "Delete") && cloud.disks.delete(disk.id);
      const product = await start();
      const { saved, paused } = await untilSaved(product);
      expect([cloud.disks.size, cloud.copies.size, paused]).toEqual([0, 1, null]);
      expect(saved.bytes).toBeGreaterThan(0);
    });

    test("for a disk with no PV, once a person has said whose it is", async (context) => {
      const { cloud, cluster, claimOnDisk, diskFor, start } = await stage(context, provider);
      const [live, leaked] = [claimOnDisk("live"), diskFor("leaked")];
      cluster.addPod("ci-1/live");
      const product = await start();
      const row = await eventually("a row", async () => (await product.look(), (await product.view()).rows.skipped[0]));
      expect(row.why).toMatch(/inferred from marks/);
      const { source } = row.ref;
      await product.carryOut(
        "settle-owner",
        { source, kind: "Disk", name: leaked.id },
        { owner: "cluster:lab", note: "Ours" },
      );
      const { saved, paused } = await untilSaved(product);
      expect([[...cloud.disks.keys()], cloud.copies.size, paused]).toEqual([[live.id], 1, null]);
      expect(saved.bytes).toBeGreaterThan(0);
    });
  },
);
