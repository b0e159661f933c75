import { ACTOR_KIND } from "@/server/model/actor";
import type { Gap } from "@/server/model/fact";
import { Attachments, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";
import type { Usage, Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import type { Inventory } from "./inventory";
import { hasUnseenPv } from "./scope";

/** The gap's kind for a PV that is bound to a claim which we cannot see. */
export const ITS_CLAIM = "its PVC";

export const USE_UNKNOWN = "Use unknown";

/** The next link from the top of a chain toward its users. A cloud itself says whether a plain disk is attached. */
function linkToUsers({ claim, pv, backend }: Volume): string {
  if (claim) return Pods.plural;
  if (pv) return ITS_CLAIM;
  return backend ? PersistentVolumes.plural : ACTOR_KIND.plural;
}

/** The gap that hides whether a volume is in use this very moment. Other gaps only hide what else may want it. */
export function unreadUseOf(volume: Volume, usage: Usage): Gap | null {
  const link = linkToUsers(volume);
  return ("gaps" in usage && usage.gaps.find(({ kind }) => kind === link)) || null;
}

export function describeUnreadUse({ head }: Volume, { kind, fix }: Gap): string {
  return `${capitalize(describeRef(head))} may be in use: ${kind} could not be read.${fix ? ` ${fix}` : ""}`;
}

/** Whether a volume that we see on no node could be on one all the same. */
export function hasUnreadNodes(volume: Volume, usage: Usage, inventory: Inventory): boolean {
  const { nodes, claim, pv } = volume;
  if (nodes.length > 0) return false;
  if (claim && hasUnseenPv(inventory.at(claim), claim)) return true;
  return unreadUseOf(volume, usage) !== null || (pv !== undefined && !inventory.at(pv).hasRead(Attachments));
}
