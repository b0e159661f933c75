import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "@playwright/test";
import { pv, type Lab } from "@/lab";
import { CHROMIUM_FLAGS, findChromium } from "@/e2e/support/browser-program";
import type { Product } from "./launch";
import { percentile, timed } from "./measuring";

export async function withPage<T>({ url, token }: Product, work: (page: Page) => Promise<T>) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: CHROMIUM_FLAGS });
  try {
    const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });
    await page.request.get(`/?token=${token}`);
    return await work(page);
  } finally {
    await browser.close();
  }
}

/** The page whose document, with its data, weighs most, before compression. Scripts, styles and fonts are the same for any fleet. */
export async function heaviestPage(page: Page, paths: Record<string, string>) {
  const weights = [];
  for (const [name, path] of Object.entries(paths)) {
    const bytes = (await (await page.goto(path))!.body()).length;
    weights.push({ name, bytes });
  }
  return weights.reduce((most, each) => (each.bytes > most.bytes ? each : most));
}

/** From sending the API server a new PV to its name being on an open page. */
export async function changeToScreen(page: Page, lab: Lab, samples: number) {
  await page.goto("/volumes?view=table&q=newcomer");
  const times = [];
  for (let n = 0; n <= samples; n++) {
    const name = `newcomer-${n}-${randomUUID().slice(0, 4)}`;
    const shown = page.waitForFunction((text) => document.body.textContent!.includes(text), name, { polling: 20 });
    const ms = await timed(() => Promise.all([lab.kube.create(pv(name)), shown]));
    if (n > 0) times.push(ms);
    await lab.kube.patch("PersistentVolume", name, { metadata: { finalizers: null } });
    await lab.kube.remove("PersistentVolume", name);
    // So that changes do not fall into step with the page's own refreshing.
    await sleep(Math.random() * 400);
  }
  return percentile(times, 0.95);
}
