import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { TEAM_NAMES } from "./fleet";
import { serveTrigger } from "./trigger";

/** The config's `owners`. Every team's webhook is one on loopback that accepts a message and drops it. */
export async function demoOwners(dir: string): Promise<object> {
  const webhookUrlFile = join(dir, "team-webhook");
  await writeFile(webhookUrlFile, await serveTrigger(() => Promise.resolve()));
  return { label: "team", contacts: Object.fromEntries(TEAM_NAMES.map((team) => [team, { webhookUrlFile }])) };
}
