import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { claim, deployment, eventually, namespace } from "@/lab";
import { labForFile } from "@/e2e/support/lab";
import { unblockedPlan } from "@/testing/plans";
import { startProduct } from "@/testing/product";

const lab = labForFile();
const config = { owners: { label: "team", requireRelease: true }, approvals: { required: true } };
const second = { id: "second", name: "second", via: "local", groups: [], grants: [{ role: "admin" }] } as any;

test("an owner outlasts its workload and a restart, and its Keep stops a run that waits for approval", async () => {
  const dataDir = await mkdtemp(join(tmpdir(), "unberth-owners-"));
  let product = await startProduct(lab, { config: { owners: { label: "team" } }, dataDir });
  onTestFinished(async () => {
    await product.stop();
    await rm(dataDir, { recursive: true, force: true });
  });
  const web = deployment("shop/web", { claims: ["data"], replicas: 0, labels: { team: "web" } });
  delete web.metadata.labels;
  await lab.kube.apply(
    namespace("shop", { labels: { team: "retail" } }),
    web,
    claim("shop/data", { storageClass: "retain" }),
  );
  const { handle } = await lab.untilBound("shop/data");
  await eventually("the owner to be seen", async () => (await product.all("/volumes", { owner: "web" }))[0]?.pv);

  await lab.kube.apply(claim("shop/spare", { storageClass: "retain" }));
  await lab.untilBound("shop/spare");
  const spare = await product.untilOrphan("shop/spare");
  const earlier = await unblockedPlan(product, "delete-orphan", spare.subject, { safetyCopy: false });

  await product.stop();
  await lab.kube.remove("Deployment", "shop/web");
  product = await startProduct(lab, { config, dataDir });
  await expect(product.apply(earlier)).rejects.toThrow("belongs to retail, who has not released it");
  const { subject, owner, volumeIds } = await product.untilOrphan("shop/data");
  expect(owner).toBe("web");
  const blocked = await product.plan("delete-orphan", subject);
  expect(blocked.blockers).toEqual([
    { message: "The owner, web, has not released PVC shop/data. Ask the owner first." },
  ]);
  expect(blocked.awaitsOwners).toEqual(volumeIds);

  const { questions } = await product.request("POST", "/questions", { volumeIds });
  const answer = (choice: string) =>
    product.request("POST", "/questions/:id/answer", { id: questions[0].id, choice, reason: "Said so in chat" });
  async function applyThen(meanwhile = async () => {}) {
    await answer("release");
    const plan: any = await unblockedPlan(product, "delete-orphan", subject, { safetyCopy: false });
    const run = await product.apply(plan);
    await meanwhile();
    await product.as(second).call("runs.approve", { id: run.id, planHash: plan.hash });
    return product.untilRun(run);
  }

  const stopped = await applyThen(() => answer("keep"));
  expect([stopped.status, stopped.message]).toEqual(["stale", expect.stringContaining("has not released it")]);
  expect(await lab.kube.get("PersistentVolumeClaim", "shop/data")).toBeTruthy();

  expect((await applyThen()).status).toBe("succeeded");
  expect(lab.disks.has(handle)).toBe(false);
});
