import { ACTOR_KIND } from "@/server/model/actor";
import type { Gap } from "@/server/model/fact";
import type { Finding } from "@/server/model/finding";
import { Attachments, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import type { Usage, Volume } from "@/server/model/volume";
import { capitalize, sentences } from "@/server/model/words";
import { describeByClaim } from "./describe-volume";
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

export function sayUnreadUse({ head }: Volume, { kind, fix }: Gap): Pick<Finding, "consequence" | "summary"> {
  const doubt = `may be in use: ${kind} could not be read.`;
  return { consequence: `It ${doubt}`, summary: sentences(capitalize(describeByClaim(head)), doubt, fix) };
}

export function describeUnreadUse(volume: Volume, gap: Gap): string {
  return sayUnreadUse(volume, gap).summary;
}

/** Whether a volume that we see on no node could be on one all the same. */
export function hasUnreadNodes(volume: Volume, usage: Usage, inventory: Inventory): boolean {
  const { nodes, claim, pv } = volume;
  if (nodes.length > 0) return false;
  if (claim && hasUnseenPv(inventory.at(claim), claim)) return true;
  return unreadUseOf(volume, usage) !== null || (pv !== undefined && !inventory.at(pv).hasRead(Attachments));
}
