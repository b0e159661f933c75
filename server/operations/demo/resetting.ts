import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "@/server/model/words";
import type { Runtime } from "@/server/runtime/runtime";

const resets = new WeakMap<Runtime, number>();

export function isResetting(runtime: Runtime): boolean {
  return Boolean(resets.get(runtime));
}

function countReset(runtime: Runtime, change: 1 | -1): void {
  resets.set(runtime, (resets.get(runtime) ?? 0) + change);
  runtime.changes.announce("settings");
}

/** A reset stops the lab's servers. Pages say so in place of each failure, until the sources have been read again. */
export async function whileResetting(runtime: Runtime, reset: () => Promise<void>): Promise<void> {
  const ready = (): number => runtime.inventoryService.statuses().filter(({ state }) => state === "ready").length;
  const before = ready();
  async function untilReadAgain(): Promise<void> {
    for (const end = Date.now() + MINUTE; ready() < before && Date.now() < end;) await sleep(250, null, { ref: false });
  }
  countReset(runtime, 1);
  try {
    await reset();
  } catch (error) {
    countReset(runtime, -1);
    throw error;
  }
  void untilReadAgain().finally(() => countReset(runtime, -1));
}
