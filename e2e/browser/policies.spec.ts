import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import type { Browser, Page } from "@playwright/test";
import getPort from "get-port";
import PostalMime from "postal-mime";
import { claim, eventually, namespace, startLab, storageClass, type Lab } from "@/lab";
import { expectNoSeriousViolation } from "@/e2e/support/axe";
import { applyPlan, expect, expectRunToEnd, test } from "@/e2e/support/browser";
import { checkChartAllowsWrites } from "@/e2e/support/chart";
import { startIdentityProvider, type IdentityProvider } from "@/e2e/support/identity-provider";
import { startProductProcess, type ProductProcess } from "@/e2e/support/product-process";
import { startMailReceiver, startWebhookReceiver } from "@/testing/receivers";

const LEAKED = ["build-1", "build-2", "build-3", "build-4", "flaky-repro"];
const CAP = 3;
const POLICY = {
  name: "ci-leftovers",
  match: { namespaces: ["ci-*"] },
  idleFor: "2s",
  notice: "5s",
  action: "quarantine",
  purgeAfter: "2d",
  maxPerDay: CAP,
  mode: "enforce",
};
const WAIT = { timeout: 120_000 };

let lab: Lab, provider: IdentityProvider, product: ProductProcess, mail, webhook, operator: Page;
const letters: string[] = [];
/** The mail server takes the message only after the owner has answered, so the deadline cannot beat a slow browser. */
let acceptMail: () => void;
const accepted = new Promise<void>((resolve) => (acceptMail = resolve));

async function signIn(browser: Browser, account: string, path: string): Promise<Page> {
  const page = await (await browser.newContext({ baseURL: product.url })).newPage();
  await page.goto(path);
  await page.getByRole("button", { name: "Continue with single sign-on" }).click();
  await page.getByLabel("Account").fill(account);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.waitForURL(`${product.url}/**`);
  return page;
}

async function look(page: Page, name: string) {
  await expectNoSeriousViolation(page);
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

const get = async (path: string) => (await operator.request.get(`/api/v1${path}`)).json();
const claimsLeft = async () =>
  (await lab.kube.list("PersistentVolumeClaim", { namespace: "ci-shop" })).map(({ metadata }) => metadata.name);

test.describe("an operator's week", { tag: "@slow" }, () => {
  test.describe.configure({ mode: "serial" });

  test.beforeAll(async ({ browser }) => {
    const port = await getPort({ host: "127.0.0.1" });
    const publicUrl = `http://127.0.0.1:${port}`;
    [lab, provider, webhook, mail] = await Promise.all([
      startLab(),
      startIdentityProvider(`${publicUrl}/api/auth/callback`, { operator: ["storage"], shopper: ["team-shop"] }),
      startWebhookReceiver(),
      startMailReceiver({
        async onData(stream, _session, done) {
          letters.push((await PostalMime.parse(await buffer(stream))).text!);
          await accepted.then(done);
        },
      }),
    ]);
    await lab.kube.apply(
      namespace("ci-shop", { labels: { team: "shop" } }),
      namespace("billing"),
      storageClass("retained", { policy: "Retain" }),
      claim("billing/invoices", { storageClass: "retained" }),
      LEAKED.map((name) => claim(`ci-shop/${name}`)),
    );
    for (const key of ["billing/invoices", ...LEAKED.map((name) => `ci-shop/${name}`)]) await lab.untilBound(key);

    const [clientSecretFile, sessionSecretFile] = [join(lab.dir, "client"), join(lab.dir, "session")];
    await writeFile(clientSecretFile, provider.clientSecret);
    await writeFile(sessionSecretFile, "s".repeat(40));
    const { issuer, clientId } = provider;
    const config = {
      publicUrl,
      // The policy's idleFor stands in for it.
      grace: "24h",
      signIn: {
        issuer,
        clientId,
        clientSecretFile,
        sessionSecretFile,
        roles: [{ group: "storage", role: "operator" }],
      },
      owners: { label: "team", contacts: { shop: { group: "team-shop", email: "shop@example.com" } } },
      smtp: mail.smtp,
      webhook: { urlFile: webhook.urlFile, events: [] },
      policies: [POLICY],
    };
    product = await startProductProcess(lab, { config, port });
    operator = await signIn(browser, "operator", "/policies");
  });

  test.afterAll(async () => {
    acceptMail();
    provider?.stop();
    webhook?.stop();
    await Promise.all([product?.stop(), mail?.stop()]);
    if (lab) await checkChartAllowsWrites(lab).finally(() => lab.stop());
  });

  test("a policy tells the owner, who has no role, and keeps one volume", async ({ browser }) => {
    const letter = await eventually("the message", () => letters[0], { timeoutMs: WAIT.timeout });
    for (const name of LEAKED) expect(letter).toContain(`ci-shop/${name}`);
    const owner = await signIn(browser, "shopper", /http:\S+\/questions\/\S+/.exec(letter)![0]);
    const kept = owner.getByRole("listitem", { name: /flaky-repro/ });
    await kept.getByRole("button", { name: "Keep" }).click();
    await owner.getByLabel("Reason").fill("It reproduces a flaky test");
    await owner.getByRole("dialog").getByRole("button", { name: "Keep" }).click();
    await expect(kept).toContainText("It reproduces a flaky test");
    await look(owner, "question");

    expect((await owner.request.get("/api/v1/volumes")).status()).toBe(403);
    expect((await get("/questions")).items).toMatchObject([{ deadline: null }]);
    expect(await claimsLeft()).toEqual(LEAKED);
  });

  test("the rest are quarantined at the deadline, within the cap", async () => {
    acceptMail();
    await expect.poll(async () => (await get("/policies")).items[0].inBin.count, WAIT).toBe(CAP);
    const [{ deadline }] = (await get("/questions")).items;
    const runs = (await get("/runs")).items;
    expect(runs).toHaveLength(CAP);
    for (const { startedAt } of runs) expect(new Date(startedAt).getTime()).toBeGreaterThanOrEqual(deadline);
    expect(await claimsLeft()).toEqual([expect.stringMatching(/^build-/), "flaky-repro"]);

    const [{ hash }] = (await get("/policies")).items;
    expect(JSON.stringify((await get("/audit?action=run.start")).items[0])).toContain(hash.slice(0, 12));
    await operator.goto("/policies/policy?name=ci-leftovers");
    await expect(operator.getByRole("main")).toContainText((await claimsLeft())[0]);
    await look(operator, "policy");
  });

  test("one is restored, which pauses the policy and tells a person", async () => {
    await operator.goto("/bin");
    await expect(operator.getByRole("button", { name: "Restore" })).toHaveCount(CAP);
    await look(operator, "bin");
    await operator.getByRole("button", { name: "Restore" }).first().click();
    await expectRunToEnd(operator);
    expect(await claimsLeft()).toHaveLength(LEAKED.length - CAP + 1);
    await expect.poll(() => webhook.texts.join(), WAIT).toContain("paused policy ci-leftovers");
    await operator.goto("/policies");
    await expect(operator.getByRole("main")).toContainText(/paused/i);
    await look(operator, "paused");
  });

  test("a volume deleted with kubectl is found afterwards, with its disk id, and its PV is made again", async () => {
    const { pv, handle } = await lab.untilBound("billing/invoices");
    const own = [`--kubeconfig=${lab.kubeconfig}`, `--cache-dir=${lab.dir}/kubectl`];
    const kubectl = (...args: string[]) => promisify(execFile)(lab.programs.kubectl, [...own, ...args]);
    await kubectl("delete", "pvc", "invoices", "-n", "billing");
    await kubectl("delete", "pv", pv.metadata.name);

    await operator.goto("/timeline");
    await operator.getByRole("searchbox", { name: /disk id/ }).fill("billing/invoices");
    const row = operator.getByRole("table", { name: "Matching volumes" }).getByRole("row", { name: /invoices/ });
    await expect(row).toContainText("Deleted");
    await look(operator, "timeline");
    await row.getByRole("link", { name: /invoices/ }).click();
    await expect(operator.getByRole("main")).toContainText(`probably still exists: ${handle}`);
    await look(operator, "deleted");

    await operator.getByRole("button", { name: "Re-create the PV" }).click();
    await applyPlan(operator);
    await expectRunToEnd(operator);
    expect((await lab.kube.get("PersistentVolume", pv.metadata.name))?.spec.csi?.volumeHandle).toBe(handle);
    await expect.poll(async () => (await get("/findings?rule=retained-pv-deleted")).total).toBe(0);
  });
});
