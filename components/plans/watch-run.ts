import { read } from "@/components/data/client";
import { isFault } from "@/server/model/fault";
import { hasEnded } from "@/server/model/run";
import { SECOND } from "@/server/model/words";
import type { RunView } from "@/server/views/run-view";

const SOONEST_MS = 300;
const LATEST_MS = 5 * SECOND;
/** A server that restarts resumes its runs, so it is worth waiting for. */
const MOST_MISSES = 20;

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Reads a run, less and less often, until it ends or `goOn` says to stop. Gives it as it was last read. */
export async function watchRun(id: string, goOn: (run: RunView) => boolean): Promise<RunView> {
  for (let [wait, misses] = [SOONEST_MS, 0]; ; wait = Math.min(wait * 1.1, LATEST_MS)) {
    await pause(wait);
    try {
      const run = await read("runs.get", { id, limit: 1 });
      misses = 0;
      if (hasEnded(run) || !goOn(run)) return run;
    } catch (error) {
      if (!isFault(error, "unavailable") || ++misses > MOST_MISSES) throw error;
    }
  }
}
