import type { Page } from "@playwright/test";
import { claim, eventually, namespace } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { BARE_LAB, onMagnum, STACK, type Magnum } from "@/e2e/support/magnum";

const CLAIMS = ["logging/data-es-1", "logging/data-es-2", "shop/cart", "shop/uploads"];

let magnum: Magnum;
const { lab, product } = dashboardForFile({
  lab: BARE_LAB,
  async stage(lab) {
    magnum = await onMagnum(lab);
    await lab.kube.apply(
      namespace("logging"),
      namespace("shop"),
      ...CLAIMS.map((key) => claim(key, { storageClass: "cinder-retain" })),
    );
    await Promise.all(CLAIMS.map((key) => lab.untilBound(key)));
    magnum.cloud.addCsiDisk({ cluster: STACK, namespace: "billing", claim: "ledger-0" });
    return { config: magnum.config };
  },
});
test.afterAll(() => magnum?.stop());
test.describe.configure({ mode: "serial" });

const claimRef = (key: string) => product.ref("PersistentVolumeClaim", key);
const pageOf = (key: string) =>
  `/volume?id=${encodeURIComponent(`${lab.name}|PersistentVolumeClaim|${key.replace("/", "|")}`)}`;
const title = (page: Page) => page.getByRole("heading", { level: 1 });

const untilJoined = (key: string) =>
  eventually(`the disk of ${key}`, async () =>
    (await product.untilFinding(key)).related.some(({ kind }) => kind === "Disk"),
  );

async function typeInPalette(page: Page, text: string) {
  await page.getByRole("button", { name: "Find a volume" }).click();
  await page.getByRole("combobox", { name: "Search" }).fill(text);
}

test.describe("a volume keeps its name", { tag: "@slow" }, () => {
  test.beforeEach(
    ({ expectedErrors }) => void expectedErrors.push(/404.*(volumes\.get|timeline\.volume\?|classes\.claim)/),
  );

  test("through the bin, the purge and the audit trail", async ({ page }) => {
    const key = "logging/data-es-1";
    await untilJoined(key);
    await product.carryOut("quarantine", claimRef(key));
    await page.goto("/bin");
    await page.getByRole("row", { name: key }).getByRole("button", { name: "Purge…" }).click();
    await expect(title(page)).toContainText(`(was PVC ${key})`);
    await applyPlan(page, "The index was rebuilt");
    await expectRunToEnd(page);
    await expect(title(page)).toContainText(`(was PVC ${key})`);

    await page.goto(`/audit?q=${key}`);
    const purge = page.getByRole("row").filter({ hasText: "The index was rebuilt" });
    await expect(purge.filter({ hasText: "act.copy-disk" }).first()).toContainText(`PVC ${key}`);
    await page.goto(pageOf(key));
    await expect(page.getByRole("list", { name: "History" })).toContainText("The index was rebuilt");
  });

  test("while its page follows it from claim to PV to disk", async ({ page }) => {
    const key = "logging/data-es-2";
    const { pv } = await lab.untilBound(key);
    await untilJoined(key);
    await page.goto(pageOf(key));
    await expect(title(page)).toContainText("data-es-2");
    await expect(page.getByRole("listitem", { name: "Workload" })).toContainText("Nothing uses it");
    await lab.kube.remove("PersistentVolumeClaim", key);
    await expect(page.getByText(`This page has followed it to PV ${pv.metadata.name}`)).toBeVisible();
    await lab.kube.remove("PersistentVolume", pv.metadata.name);
    await expect(page.getByText("This page has followed it to disk")).toBeVisible();
    await expect(page.getByText(`PVC ${key} is gone, and its volume remains`)).toBeVisible();
    await expect(page.getByRole("listitem", { name: "PV", exact: true })).toContainText(`Was ${pv.metadata.name}`);
  });

  test("in the lanes of a batch, whose start is in each volume's history", async ({ page }) => {
    const keys = ["shop/cart", "shop/uploads"];
    await Promise.all(keys.map(untilJoined));
    const items = keys.map((key) => ({ playbook: "delete-orphan", target: claimRef(key) }));
    const plan = await product.plan("batch", claimRef("shop/cart"), { items });
    await page.goto(`/plans/${plan.id}`);
    for (const key of keys) await expect(page.getByText(`LanePVC ${key}`, { exact: true })).toBeVisible();
    await product.untilRun(await product.apply(plan));
    await page.goto(pageOf("shop/uploads"));
    const history = page.getByRole("list", { name: "History" });
    await history.getByRole("button", { name: "audit entries" }).click();
    const entries = history.getByRole("list", { name: "Audit entries" }).getByRole("listitem");
    await expect(entries.filter({ hasText: "run.start" })).toContainText("Clean up 2");
    await expect(history).not.toContainText("shop/cart");
  });

  test("in search, where Enter waits for the answer to what was typed", async ({ page }) => {
    await page.goto("/");
    await typeInPalette(page, "data-es-2");
    await expect(page.getByRole("option", { name: /data-es-2 Disk, named after its PVC/ })).toBeVisible();

    let answer!: () => void;
    const held = new Promise<void>((resolve) => (answer = resolve));
    await page.route(/search\.find.*ledger-0/, async (route) => (await held, route.continue()));
    await page.getByRole("combobox", { name: "Search" }).fill("ledger-0");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("option", { name: /data-es-2/ })).toBeDisabled();
    answer();
    await expect(page.getByRole("listitem", { name: "PVC", exact: true })).toContainText("Was billing/ledger-0");
    await expect(title(page)).toHaveText("ledger-0");
  });
});
