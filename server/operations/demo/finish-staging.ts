import { setTimeout as sleep } from "node:timers/promises";
import type { VolumeEntry } from "@/server/findings/cache";
import { log } from "@/server/log";
import { Fault, messageOf } from "@/server/model/fault";
import { Claims } from "@/server/model/kubernetes/storage";
import { refKey, type Ref } from "@/server/model/ref";
import { MINUTE } from "@/server/model/words";
import { askOwners } from "@/server/questions/ask";
import type { Runtime } from "@/server/runtime/runtime";
import { askLab } from "./ask-lab";

/** After a reset the cache has the old claims of these names for a while, so the live ones' UIDs decide. */
async function untilJudged({ inventoryService }: Runtime, refs: Ref[]): Promise<VolumeEntry[]> {
  for (const end = Date.now() + 4 * MINUTE; Date.now() < end; await sleep(500, null, { ref: false })) {
    const live = await inventoryService.look((inventory) => refs.map((ref) => inventory.resolve(ref)?.uid));
    const entries = refs.flatMap((ref) => inventoryService.findingsCache.volume(refKey(ref)) ?? []);
    const judged = entries.filter(
      ({ verdict, volume }) => verdict === "orphan" && live.value.includes(volume.head.uid),
    );
    if (judged.length === refs.length) return judged;
  }
  throw new Fault("unavailable", "The PVCs that the demo asks their owner about have not been judged.");
}

/** Stages what needs a running Unberth: a question to an owner, and changes for the timeline to see. */
export async function finishStaging(runtime: Runtime): Promise<void> {
  const { demo, owners } = runtime.config;
  if (!demo?.watchingUrl) return;
  await runtime.inventoryService.settled();
  const volumes = await untilJudged(
    runtime,
    demo.asks.map((claim) => ({ ...claim, kind: Claims.kind })),
  );
  const asking = { volumes, askedBy: "demo", answerWithinMs: owners.answerWithin };
  if (!runtime.readOnly) await runtime.store.write((transaction) => askOwners(runtime, transaction, asking));
  await askLab(demo.watchingUrl, "The demo's deleted volumes could not be staged");
}

/** The rest of the demo need not wait for it, or fail with it. */
export function finishStagingSoon(runtime: Runtime): void {
  finishStaging(runtime).catch((error: unknown) => log.warn(messageOf(error)));
}
