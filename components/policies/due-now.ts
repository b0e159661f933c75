import { count, listOf } from "@/server/model/words";
import type { PolicyView } from "@/server/policies/policy-view";

/** "quarantine 12 volumes and purge 3 volumes", or null when nothing is due. */
export function dueNow({ due }: PolicyView): string | null {
  const acts = [
    ["tell the owners of", due.notify],
    ["quarantine", due.quarantine],
    ["purge", due.purge],
  ] as const;
  return listOf(acts.flatMap(([verb, n]) => (n > 0 ? `${verb} ${count(n, "volume")}` : []))) || null;
}
