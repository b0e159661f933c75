import { expect, type Page } from "@playwright/test";

/** What the present document has done since it arrived. */
interface Load {
  reads: string[];
  shifts: string[];
  /** The event stream told of a change, which is a reason to read again. */
  heard: boolean;
}

export async function watchLoads(page: Page): Promise<() => Promise<Load>> {
  await page.addInitScript(() => {
    const load: Load = { reads: [], shifts: [], heard: false };
    const [ownFetch, OwnSource] = [fetch, EventSource];
    const note = (entries: any[]) =>
      load.shifts.push(...entries.flatMap(({ sources }) => sources.map(({ node }: any) => node?.textContent ?? "?")));
    const observer = new PerformanceObserver((list) => note(list.getEntries()));
    observer.observe({ type: "layout-shift", buffered: true });
    Object.assign(window, {
      takeLoad: () => (note(observer.takeRecords()), load),
      fetch: (url: string, init: RequestInit) => (load.reads.push(String(url)), ownFetch(url, init)),
      EventSource: class extends OwnSource {
        constructor(url: string) {
          super(url);
          this.addEventListener("message", () => (load.heard = true));
        }
      },
    });
  });
  return () =>
    page.evaluate(async () => {
      for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
      return (window as any).takeLoad();
    });
}

/** A hydration error fails the test too, as any error in the console does. */
export async function expectWholeFirstPaint(page: Page, load: () => Promise<Load>, path: string, text: string) {
  // A real change, or an age that goes from "just now" to "30 s ago", may come at any time. A fault comes every time.
  await expect(async () => {
    const html = await (await page.goto(path))!.text();
    const markup = html.replaceAll(/<script\b.*?<\/script>|<!-- -->/gs, "");
    expect(markup.toLowerCase()).toContain(text.toLowerCase());
    expect(markup).not.toContain('aria-label="Loading"');
    await expect(page.getByRole("status", { name: "Connection" })).toHaveText("Live");
    expect(await load()).toEqual({ reads: [], shifts: [], heard: false });
  }, `the first paint of ${path}`).toPass({ intervals: [0], timeout: 30_000 });
}
