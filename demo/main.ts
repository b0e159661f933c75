// The demo's own process: `main DIR`. It tells its parent `{configFile}` or `{error}`, and ends when the parent does.
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { mergeSections } from "./config";
import type { Incident } from "./incident";
import { INCIDENTS } from "./incidents";
import { demoOwners } from "./owners";
import { DemoStager, type Staging } from "./stager";
import { serveTrigger } from "./trigger";

const parentDir = resolve(process.argv[2] ?? ".");
await mkdir(parentDir, { recursive: true });
const dir = await mkdtemp(join(parentDir, "lab-"));
const stager = new DemoStager(dir, INCIDENTS);
let ending: Promise<never> | undefined;

async function stage(): Promise<Staging> {
  const waiting = setInterval(() => console.error("Still staging the demo. A busy machine can take minutes."), 60_000);
  const staging = await stager.stage().finally(() => clearInterval(waiting));
  for (const { incident, error } of staging.failures) {
    console.error(`The demo incident "${incident.title}" could not be staged: ${String(error)}`);
  }
  return staging;
}

/** An incident as the product's config has it. */
async function entryOf(incident: Incident): Promise<object> {
  const { id, title, story, link, featured, fix } = incident;
  const served = fix && { title: fix.title, claim: fix.claim, url: await serveTrigger(() => stager.fix(incident)) };
  return { id, title, story, link, featured, fix: served };
}

async function end(code: number): Promise<never> {
  await stager.stop();
  await rm(dir, { recursive: true, force: true, maxRetries: 5 });
  process.exit(code);
}

function tell(message: { configFile: string } | { error: string }): Promise<unknown> {
  return new Promise((done) => (process.send ? process.send(message, done) : done(console.log(message))));
}

for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => void (ending ??= end(0)));

try {
  const { config, staged } = await stage();
  const incidents = await Promise.all(staged.map(entryOf));
  const [resetUrl, watchingUrl] = [await serveTrigger(stage), await serveTrigger(() => stager.whileWatched())];
  const demo = { resetUrl, watchingUrl, asks: staged.flatMap(({ asks = [] }) => asks), incidents };
  const configFile = join(dir, "unberth.yaml");
  await writeFile(configFile, stringify(mergeSections(config, { demo, owners: await demoOwners(dir) })));
  await tell({ configFile });
} catch (error) {
  if (!ending) await tell({ error: error instanceof Error ? error.message : String(error) });
  ending ??= end(1);
}
