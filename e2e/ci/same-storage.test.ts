import { expect, test } from "vitest";
import { claim, eventually, namespace, pod, pv } from "@/lab";
import { fluid, fluidDataset } from "@/lab/operators";
import { labForFile } from "@/e2e/support/lab";
import { runToEnd, unblockedPlan, writesAbout } from "@/testing/plans";
import { productForFile } from "@/testing/product";
import { blockersOf } from "@/testing/world-parts";

const lab = labForFile({ addons: [fluid({ forceAfterMs: 500 })] });
const product = productForFile(lab);

test.concurrent("a Dataset's cache stays while the volume of a Dataset that was edited stands on it", async () => {
  const [old, view] = ["ml/old", "ml/view"].map((key) => product.ref("Dataset", key));
  await lab.kube.apply(namespace("ml"), fluidDataset("ml/old"), fluidDataset("ml/new"));
  await Promise.all([lab.untilBound("ml/old"), lab.untilBound("ml/new")]);
  const earlier = await unblockedPlan(product, "delete-dataset", old);

  await lab.kube.apply(fluidDataset("ml/view", { mountPoint: "dataset://ml/old" }), pod("ml/p", { claims: ["view"] }));
  await lab.untilReady("ml/p");
  await lab.kube.patch("Dataset", "ml/view", { spec: { mounts: [{ name: "data", mountPoint: "dataset://ml/new" }] } });
  await eventually("the edit to be seen", async () =>
    (await product.plan("delete-dataset", product.ref("Dataset", "ml/new"))).summary.includes("ml/view"),
  );
  expect((await lab.untilBound("ml/view")).handle).toBe("ml-old");
  expect((await lab.kube.get("Dataset", "ml/old")).status.datasetRef).toEqual(["ml/view"]);

  const plan = await product.plan("delete-dataset", old);
  expect(blockersOf(plan)).toContain("Dataset ml/view still uses the cache of Dataset ml/old");
  await expect(product.apply(earlier)).rejects.toThrow("Dataset ml/view");

  await lab.kube.remove("Dataset", "ml/old");
  const { summary } = await product.untilFinding({ key: "ml/old", rule: "stuck-dataset" });
  expect(summary).toContain("waits for Dataset ml/view.");
  expect(blockersOf(await product.plan("unblock-delete", old))).toContain("still uses the cache");
  expect(await writesAbout(lab, ["ml/"])).toEqual([]);

  expect(plan.blockers[0].remedy).toMatchObject({ playbook: "delete-dataset", target: view });
  await runToEnd(product, await unblockedPlan(product, "delete-dataset", view));
  await lab.kube.untilGone("AlluxioRuntime", "ml/old");
  expect((await lab.untilBound("ml/new")).handle).toBe("ml-new");
});

test.concurrent.each([
  { space: "synced", claimUid: undefined },
  { space: "restored", claimUid: "00000000-0000-4000-8000-000000000000" },
])("a Lost claim whose PV is reserved for it by name is bound again ($space)", async ({ space, claimUid }) => {
  const [key, annotations] = [`${space}/wiki`, { "pv.kubernetes.io/bind-completed": "yes" }];
  await lab.kube.apply(namespace(space), pv(space, { claim: key, claimUid }));
  await lab.kube.apply(claim(key, { volumeName: space, annotations }));
  await lab.kube.until("PersistentVolumeClaim", key, ({ status }) => status.phase === "Lost");

  const finding = await product.untilFinding({ key, rule: "lost-claim" });
  expect(finding.summary).toContain("is reserved for it by name");
  await product.remedy(finding);
  expect((await lab.untilBound(key)).handle).toBe(`disk-${space}`);
  expect((await writesAbout(lab, [space])).map(({ line }) => line)).toEqual([`patch persistentvolumes ${space}`]);
});
