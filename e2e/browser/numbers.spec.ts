import type { Page } from "@playwright/test";
import { eventually, pv } from "@/lab";
import { dashboardForFile, expect, test } from "@/e2e/support/browser";
import { releasedVolume, unusedVolume, usedVolume } from "@/e2e/support/browser-fleet";
import { bound, listOf, object } from "@/testing/exports";
import { expectToOpen, linkedNumbers } from "@/e2e/support/linked-numbers";

const left = (name: string, namespace: string, gib: number, storageClass: string) =>
  pv(name, { claim: `${namespace}/${name}`, claimUid: `gone-${name}`, size: `${gib}Gi`, storageClass });

/** For the overview's map: a namespace that shares a tile, and volumes that have their own. */
const LEFT = [
  ...Array.from({ length: 18 }, (_, at) => left(`log-${at}`, "logging", 40 + at, "fast")),
  ...Array.from({ length: 15 }, (_, at) => left(`old-${at}`, `team-${at}`, 20 + at, "unpriced")),
];

const { lab, product } = dashboardForFile({
  lab: { snapshots: true },
  async stage(lab) {
    await Promise.all([lab.kube.apply(...LEFT), usedVolume(lab, "shop/web"), unusedVolume(lab, "ops/kept")]);
    return { config: { prices: { classes: { fast: 0.17, retain: 0.1 } } } };
  },
});

async function upload(...objects: unknown[]): Promise<string> {
  const response = await fetch(`${product.url}/api/v1/imports`, {
    method: "POST",
    headers: { authorization: `Bearer ${product.token}` },
    body: JSON.stringify(listOf(...objects)),
  });
  return (await response.json()).sources[0].id;
}

const totalOf = (page: Page) => page.getByRole("status", { name: "Total" });

test.describe.configure({ mode: "serial" });

test("every linked number on the overview and the costs page is what it opens", { tag: "@slow" }, async ({ page }) => {
  const [binned, freed] = await Promise.all([releasedVolume(lab, "ops/binned"), releasedVolume(lab, "ops/freed")]);
  await Promise.all([binned, freed].map(({ name }) => product.untilOrphan(name)));
  await Promise.all([
    product.carryOut("quarantine", product.ref("PersistentVolume", binned.name)),
    product.carryOut("delete-orphan", product.ref("PersistentVolume", freed.name), { safetyCopy: false }),
    product.carryOut("keep", product.ref("PersistentVolumeClaim", "ops/kept"), { reason: "For the audit" }),
    lab.kube.apply({
      apiVersion: "snapshot.storage.k8s.io/v1",
      kind: "VolumeSnapshotContent",
      metadata: { name: "no-volume" },
      spec: {
        deletionPolicy: "Retain",
        driver: "other.test",
        source: { snapshotHandle: "s" },
        volumeSnapshotRef: { namespace: "ops", name: "gone", uid: "gone" },
      },
    }),
  ]);
  const orphans = async () => (await product.request("GET", "/findings", { verdict: "orphan" })).total;
  await eventually("the orphans", async () => (await orphans()) === LEFT.length + 1);

  await upload(await lab.kube.list("PersistentVolume"), await lab.kube.list("PersistentVolumeClaim"));
  const { spec } = left("far", "elsewhere", 70, "fast");
  await upload(object("PersistentVolume", "far", { spec, status: { phase: "Released" } }), bound("elsewhere/db"));
  expect(await orphans(), "the cluster's upload adds none, and the other one").toBe(LEFT.length + 2);

  const links = new Map<string, string[]>();
  const pages = {
    "/": "1 finding is about something other than a volume",
    "/costs": "They are counted once",
    "/costs?by=namespace": "No namespace",
    "/costs?by=class": "No StorageClass",
    "/costs?by=owner": "Owners are not set up",
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.goto(path);
    await expect(page.getByText(text)).toBeVisible();
    await expect(page.getByRole("link", { name: path === "/" ? /^logging .* 18 volumes/ : /^Saved/ })).toBeVisible();
    for (const [href, figures] of await linkedNumbers(page)) links.set(href, [...(links.get(href) ?? []), ...figures]);
  }
  for (const sort of [
    /group=namespace/,
    /verdict=in-use/,
    /namespace=-/,
    /class=fast/,
    /idle=true/,
    /^\/bin/,
    /savings/,
  ])
    expect([...links.keys()]).toContainEqual(expect.stringMatching(sort));
  for (const [href, figures] of links) await expectToOpen(page, href, figures);
});

test("findings are filtered by namespace, and volumes have a cost", { tag: "@slow" }, async ({ page }) => {
  await page.goto("/findings");
  await expect(page.getByRole("listitem", { name: "15 PVs in team-* (15 namespaces)" })).toBeVisible();
  await page.getByRole("button", { name: "More filters" }).click();
  await page.getByLabel("Namespace", { exact: true }).selectOption({ label: "logging (18)" });
  await expect(totalOf(page)).toHaveText("18 findings · 873 GiB · $148/mo");
  const selection = page.getByRole("region", { name: "Selection" });
  await page.getByRole("checkbox", { name: "Select 18 PVs in logging" }).click();
  await expect(selection).toContainText("18 selected");
  await page.getByRole("checkbox", { name: "Select logging/log-17" }).uncheck();
  await expect(selection).toContainText("17 selected");
  await page.goto("/volumes?view=table&namespace=logging&sort=-cost");
  await expect(totalOf(page)).toHaveText("18 volumes · 873 GiB · $148/mo");
  await expect(page.getByRole("row").nth(1)).toContainText(/log-17.*\$9\.69/);
});

test("an export with no pods calls no claim unused", { tag: "@slow" }, async ({ page }) => {
  const owner = { apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster", name: "pg", uid: "pg" };
  const source = await upload(bound("billing/pg-1", { ownerReferences: [owner] }), bound("search/index"));
  const main = page.getByRole("main");
  const expectDoubt = async (text: string) => {
    await expect(main.getByText(text).first()).toBeVisible();
    await expect(main.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expect(main).not.toContainText(/unused|idle for|nothing (has )?use[sd]|on no node|overrule/i);
  };
  await page.goto(`/findings?source=${source}`);
  await expectDoubt("PVC search/index may be in use: pods could not be read. Export them too");
  await page.goto(`/volumes?source=${source}`);
  await expectDoubt("Node unknown");
  await page.goto(`/idle?source=${source}`);
  await expectDoubt("They may be in use right now");
  await page.getByRole("link", { name: "See 2 volumes" }).click();
  await page.getByRole("link", { name: "pg-1" }).click();
  await expectDoubt("PVC billing/pg-1 may be in use");
  await expect(page.getByRole("list", { name: "Evidence" }).getByRole("listitem")).toHaveCount(1);
});

test("a wrong address says what is wrong, and traps nobody", { tag: "@slow" }, async ({ page, expectedErrors }) => {
  await page.goto("/costs");
  await page.goto("/findings?page=99");
  await expect(page).toHaveURL(/findings$/);
  await page.goBack();
  await expect(page).toHaveURL(/costs$/);

  expectedErrors.push(/400 .*api\/query/);
  const alert = page.getByRole("main").getByRole("alert");
  for (const path of ["/volumes?verdict=idle", "/idle?sort=big", "/runs?status=done", "/audit?cursor=x"]) {
    await page.goto(path);
    await expect(alert).toContainText(`address has a mistake${path.split("?")[1]}Must be`);
  }
  await page.goto("/findings?verdict=orphans&namespace=logging");
  await expect(alert).toContainText("verdict=orphansMust be stuck, at-risk, orphan or unknown.");
  await alert.getByRole("link", { name: "Go on without it" }).click();
  await expect(totalOf(page)).toContainText("18 findings");
});

test("select-all fills one plan, and says how to go on with the rest", { tag: "@slow" }, async ({ page }) => {
  const status = { phase: "Released", lastPhaseTransitionTime: "2026-02-01T00:00:00Z" };
  const crowd = Array.from({ length: 2003 }, (_, at) =>
    object("PersistentVolume", `ci-${at}`, { spec: left(`ci-${at}`, "ci", 1, "fast").spec, status }),
  );
  await page.goto(`/findings?source=${await upload(crowd, bound("ci/cache"))}&verdict=orphan`);
  await page.getByRole("button", { name: "Select the first 2,000" }).click();
  await expect(page.getByText("Left out: 3 beyond what one plan holds")).toBeVisible();
  const selection = page.getByRole("region", { name: "Selection" });
  await expect(selection).toContainText(/2,000 selected.*select again once it has run/);
  await selection.getByRole("button", { name: "Quarantine 2,000" }).click();
  await page.getByRole("link", { name: "Open the full plan" }).click();
  await expect(page.getByRole("heading", { name: "Clean up 2,000 items" })).toBeVisible();
});
