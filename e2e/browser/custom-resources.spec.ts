import { claim, crd, eventually, manifest } from "@/lab";
import { applyPlan, dashboardForFile, expect, expectRunToEnd, test, typeConfirmations } from "@/e2e/support/browser";
import { unusedVolume } from "@/e2e/support/browser-fleet";
import { chartRules } from "@/e2e/support/chart";
import { scan } from "@/server/cli/scan";

const KEDA = { apiGroups: ["keda.sh"], resources: ["scaledjobs"], verbs: ["list"] };
const { lab, product } = dashboardForFile({
  async stage(lab) {
    const { kubeconfig } = await lab.addUser("chart-like", {
      rules: [...chartRules("read"), ...chartRules("change"), KEDA],
    });
    await eventually("the grant", async () => (await scan({ kubeconfig })).sources[0].identity);
    return { config: { clusters: [{ id: "lab", kubeconfig }] } };
  },
});

async function openVolume(page, name: string) {
  await page.bringToFront();
  await page.goto("/volumes?view=table");
  await page.getByRole("link", { name }).first().click();
  await page.waitForURL(/\/volume\?/);
}

test.describe.configure({ mode: "serial" });

test(
  "a kind installed after start-up holds its claim, and an older plan spares it",
  { tag: "@slow" },
  async ({ page, context }) => {
    const { handle } = await unusedVolume(lab, "batch/work");
    await product.untilFinding({ key: "batch/work", verdict: "orphan" });
    const older = await context.newPage();
    await openVolume(older, "work");
    await older.getByRole("button", { name: "Delete", exact: true }).click();
    await expect(older.getByText("This cannot be undone")).toBeVisible();

    await openVolume(page, "work");
    await expect(page.getByText("There was no kind of custom resource to search.")).toBeVisible();
    await lab.kube.apply(crd("keda.sh/v1alpha1", "ScaledJob"));
    await lab.kube.list("ScaledJob");
    const volumes = [{ name: "v", persistentVolumeClaim: { claimName: "work" } }];
    const spec = { jobTargetRef: { template: { spec: { volumes } } } };
    await lab.kube.apply(manifest("keda.sh/v1alpha1", "ScaledJob", "batch/encoder", { spec }));
    await expect(page.getByRole("main")).toContainText("ScaledJob batch/encoder");
    await expect(page.getByRole("main")).toContainText(
      "at spec.jobTargetRef.template.spec.volumes[0].persistentVolumeClaim",
    );

    await typeConfirmations(older);
    await older.getByLabel(/^Reason/).fill("It looked unused");
    await older.getByRole("button", { name: /^Apply/ }).click();
    await expect(older.getByRole("main")).toContainText(/The plan is out of date.*ScaledJob batch\/encoder/);
    expect(lab.disks.has(handle)).toBe(true);
  },
);

test(
  "the Sources page gives the rules for an unread kind, and takes the decision",
  { tag: "@slow" },
  async ({ page }) => {
    await lab.kube.apply(crd("acme.example.test/v1", "Order"), crd("acme.example.test/v1", "Challenge"));
    await unusedVolume(lab, "batch/spare");
    await eventually("both kinds", async () => (await product.all("/sources"))[0].search.unread.length === 2);
    await page.goto("/sources");
    const card = page.getByRole("region", { name: "lab" });
    await expect(card).toContainText("resources: [challenges, orders]");

    await card.getByRole("button", { name: "Say that they hold no PVCs…" }).click();
    for (const name of ["challenges", "orders"]) {
      await page.getByRole("checkbox", { name: `${name}.acme.example.test` }).click();
      await expect(page.getByRole("checkbox", { name: `${name}.acme.example.test` })).toBeChecked();
    }
    await page.getByLabel("How you know").fill("They are certificate requests");
    await page.getByLabel("How you know").blur();
    await expect(page.getByRole("list", { name: "Steps" })).toContainText("They are certificate requests");
    await applyPlan(page);
    await expectRunToEnd(page);
    await product.untilFinding({ key: "batch/spare", verdict: "orphan" });
    await openVolume(page, "spare");
    await expect(page.getByRole("main")).toContainText("on record as holding no PVCs");
  },
);

test("a manager's claim names it, and one decision holds them all", { tag: "@slow" }, async ({ page }) => {
  const labels = { "com.coder.workspace.name": "sandbox" };
  await lab.kube.apply(["home-ada", "home-lin"].map((name) => claim(`batch/${name}`, { labels })));
  await product.untilFinding({ key: "batch/home-lin", verdict: "unknown" });
  await openVolume(page, "home-ada");
  await expect(page.getByRole("main")).toContainText("managed by Coder");
  await page.getByRole("button", { name: "Say whether it is wanted…" }).click();
  await page.getByRole("radio", { name: /It still wants them/ }).click();
  await page.getByLabel("How you know").fill("Coder deletes its own volumes");
  await page.getByLabel("How you know").blur();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("Coder still wants");
  await applyPlan(page);
  await expectRunToEnd(page);
  await product.untilNoFinding("batch/home-lin");
  await openVolume(page, "home-lin");
  await expect(page.getByRole("main")).toContainText("Coder deletes its own volumes");

  await page.getByRole("button", { name: "Change the decision on Coder…" }).click();
  await page.getByRole("radio", { name: "Take back what is on the record" }).click();
  await page.getByLabel("How you know").fill("I had the wrong cluster");
  await page.getByLabel("How you know").blur();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("it is not known whether Coder");
  await applyPlan(page);
  await expectRunToEnd(page);
  await product.untilFinding({ key: "batch/home-ada", verdict: "unknown" });
});
