import { join } from "node:path";
import type { Page } from "@playwright/test";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { NODE, SECOND_NODE, startRealNode, zoneOf, type RealNode } from "@/e2e/support/real-node";
import { NEW_CLASS, OLD_CLASS, volumesOn } from "@/e2e/support/volumes";
import { stageApp, type App } from "@/e2e/support/volumes/app";
import { eventually, keyOf } from "@/lab";

const { lab, product } = dashboardForFile({ lab: () => startRealNode({ nodes: 2 }) });
const node = lab as RealNode;

async function picture(page: Page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

async function openVolume(page: Page, { key }: App) {
  const [namespace] = key.split("/");
  const { id } = await eventually(
    `${key} to be in use`,
    async () => (await product.all("/volumes", { namespace, verdict: "in-use" }))[0],
  );
  await page.goto(`/volume?id=${encodeURIComponent(id)}`);
}

async function podOf(namespace: string) {
  const [pod] = await node.kube.list("Pod", { namespace });
  return pod;
}

test("claims move to another class, back again, and to another node", { tag: "@slow" }, async ({ page }) => {
  test.setTimeout(10 * 60_000);
  const volumes = await volumesOn(node);
  const [web, db] = await Promise.all([
    stageApp(volumes, "shop", { megabytes: 48, startsOn: NODE }),
    stageApp(volumes, "db", { kind: "StatefulSet", size: "1Gi", megabytes: 8, startsOn: NODE }),
  ]);
  const heading = page.getByRole("heading", { level: 1 });

  await test.step("a running Deployment's 10Gi claim becomes 1Gi of another class", async () => {
    await openVolume(page, web);
    await page.getByRole("button", { name: "Move…" }).click();
    await page.getByRole("radio", { name: NEW_CLASS }).click();
    await expect(heading).toContainText(`StorageClass ${NEW_CLASS}`);
    await page.getByLabel("Size", { exact: true }).fill("1Gi");
    await expect(heading).toContainText(`to 1 GiB of StorageClass ${NEW_CLASS}`);
    await picture(page, "1-plan");

    const hold = await volumes.holdCopy(web.pv);
    await applyPlan(page, "The volume is ten times too large");
    await eventually("the copy to be under way", hold.isHeld);
    await expect(page.getByRole("progressbar", { name: /^Copy/ })).toBeVisible();
    expect(await node.kube.list("Pod", { namespace: "shop", labels: "app=app" })).toEqual([]);
    await picture(page, "2-copying");
    await hold.release();
    await expectRunToEnd(page);
    await picture(page, "3-moved");
    await eventually("the new volume", () => web.expectMoved({ storageClass: NEW_CLASS, size: "1Gi" }));
  });

  await test.step("it is moved back, once the page has said what would be left behind", async () => {
    await node.exec(keyOf(await podOf("shop")), "sh", "-c", "echo order >/volume-0/written-since");
    const moved = await web.mark([web.pv.metadata.name]);
    await openVolume(page, web);
    await expect(page.getByRole("button", { name: "Move back" })).toBeVisible();
    await picture(page, "4-volume");
    await page.getByRole("button", { name: "Move back" }).click();
    await expect(page.getByRole("main")).toContainText(/since the move: 1 file /, { timeout: 90_000 });
    await picture(page, "5-plan-back");
    await applyPlan(page, "The new class is too slow");
    await expectRunToEnd(page);
    await picture(page, "6-moved-back");
    const back = await eventually("the old volume", () =>
      moved.expectMoved({ storageClass: OLD_CLASS, size: "10Gi" }, web.files),
    );
    expect(back.pv.metadata.uid).toBe(web.pv.metadata.uid);
  });

  await test.step("a StatefulSet's claim goes to another zone, between two pods", async () => {
    expect((await podOf("db")).spec.nodeName).toBe(NODE);
    await openVolume(page, db);
    await page.getByRole("button", { name: "Move…" }).click();
    await page.getByRole("radio", { name: zoneOf(SECOND_NODE) }).click();
    await expect(heading).toContainText(`to ${zoneOf(SECOND_NODE)}`);
    await picture(page, "7-plan-zone");

    const hold = await volumes.holdCopy(db.pv);
    await applyPlan(page, "Its zone is closing");
    await eventually("the copy to be under way", hold.isHeld);
    const helpers = await node.kube.list("Pod", { namespace: "db" });
    expect(helpers.map(({ spec }) => spec.nodeName).toSorted()).toEqual([NODE, SECOND_NODE]);
    await hold.release();
    await expectRunToEnd(page);
    await picture(page, "8-moved-zone");
    const { pv } = await eventually("the new volume", () => db.expectMoved({ storageClass: OLD_CLASS, size: "1Gi" }));
    expect([node.provisioned().get(pv.metadata.name), (await podOf("db")).spec.nodeName]).toEqual([
      SECOND_NODE,
      SECOND_NODE,
    ]);
  });
});

test(
  "a cancelled move puts things back, and a look inside shows before a delete",
  { tag: "@slow" },
  async ({ page }) => {
    const volumes = await volumesOn(node);
    const app = await stageApp(volumes, "blog", { size: "1Gi", megabytes: 8, startsOn: NODE });
    const main = page.getByRole("main");

    await test.step("a cancel in the middle of the copy leaves the workload on its old volume", async () => {
      const hold = await volumes.holdCopy(app.pv);
      const { id } = await app.startMove(product, { storageClass: NEW_CLASS });
      await page.goto(`/runs/${id}`);
      await eventually("the copy to be under way", hold.isHeld);
      await page.getByRole("button", { name: "Cancel run" }).click();
      await expect(page.getByRole("list", { name: "Putting things back" })).toBeVisible();
      await hold.release();
      await expectRunToEnd(page, "cancelled");
      await expect(page.getByRole("list", { name: "Putting things back" })).toContainText("Deployment blog/app");
      await picture(page, "9-put-back");
      await eventually("all to be as it was", async () => (await app.expectUnmoved(), true));
    });

    await test.step("the volume's page lists what is on it", async () => {
      await openVolume(page, app);
      await page.getByRole("button", { name: "Look inside" }).click();
      await expect(main).toContainText("Seen in full", { timeout: 90_000 });
      await expect(page.getByRole("listitem").filter({ hasText: "large-too" })).toContainText("4 MiB");
      await picture(page, "10-contents");
    });

    await test.step("so does the plan to delete it", async () => {
      await app.remove();
      const { subject } = await product.untilFinding({ key: app.key, verdict: "orphan" });
      await page.goto(`/plans/${(await product.plan("delete-orphan", subject)).id}`);
      await expect(page.getByRole("heading", { name: "What is on it" })).toBeVisible();
      await expect(page.getByRole("listitem").filter({ hasText: "large-too" })).toContainText("4 MiB");
      await expect(main).toContainText("The volume has been used since this look");
      await picture(page, "11-delete-plan");
    });
  },
);
