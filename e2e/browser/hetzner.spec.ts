import { claim, namespace, node, pod, storageClass } from "@/lab";
import { startHetzner, type Hetzner, type LabDisk } from "@/lab/clouds";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";

const createdAt = Date.now() - 40 * 86_400_000;

let cloud: Hetzner;
let leaked: LabDisk;
const { lab, product } = dashboardForFile({
  lab: { nodes: [], classes: [] },
  async stage(lab) {
    cloud = await startHetzner();
    const driver = cloud.driver({ cluster: "prod" });
    const { name, providerId } = cloud.addMachine({ name: "worker-1", tags: { cluster: "prod" } });
    await lab.addDriver(driver);
    await lab.kube.apply(
      node(name, { providerID: providerId }),
      storageClass("hcloud-volumes", { driver: driver.name, isDefault: true }),
      namespace("shop"),
      claim("shop/uploads"),
      pod("shop/web", { claims: ["uploads"] }),
    );
    await lab.untilReady("shop/web");
    leaked = cloud.addCsiDisk({ cluster: "prod", namespace: "shop", claim: "old-orders" }, { gib: 100, createdAt });
    cloud.protect(cloud.addCsiDisk({ cluster: "prod", namespace: "shop", claim: "ledger" }, { createdAt }).id);
    cloud.addCsiDisk({ namespace: "wiki", claim: "of-another-cluster" }, { createdAt });
    return { config: { clouds: [cloud.config(lab.dir)] } as any };
  },
});
test.afterAll(() => cloud?.stop());

test("a leaked Hetzner volume is found and deleted, and no other is touched", { tag: "@slow" }, async ({ page }) => {
  const others = [...cloud.disks.keys()].filter((id) => id !== leaked.id);
  await product.untilOrphan(leaked.id);
  const findings = await product.all("/findings");
  expect(findings.map(({ rule }) => rule).toSorted()).toEqual(["disk-of-unknown-owner", "leaked-disk"]);

  await page.goto("/findings?verdict=orphan");
  const row = page.getByRole("listitem", { name: leaked.name });
  await expect(row).toContainText("PVC shop/old-orders");
  await expect(row).toContainText("$6.37");
  await row.getByRole("link", { name: "shop/old-orders" }).click();
  await expect(page.getByText("It is tagged for cluster prod.")).toBeVisible();

  await page.getByRole("button", { name: "Delete", exact: true }).click();
  await expect(page.getByText(/This cannot be undone.*no volume snapshots/)).toBeVisible();
  await expect(page.getByText("Make a safety copy first")).toBeHidden();
  await applyPlan(page);
  await expectRunToEnd(page);

  expect([...cloud.disks.keys()]).toEqual(others);
  expect(cloud.writes().map(({ method, url }) => `${method} ${url}`)).toEqual([`DELETE /v1/volumes/${leaked.id}`]);
  expect(others).toContain((await lab.untilBound("shop/uploads")).handle);
});
