import { log } from "@/server/log";

/** One malformed object must not hold up the history of all the others. */
export function guarded<T>(uid: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    log.error({ err: error, uid }, "Could not record a change in the timeline");
    return undefined;
  }
}
