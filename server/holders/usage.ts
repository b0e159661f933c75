import { backendVolumeOf } from "@/server/inventory/backends";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { watchedIdleOf } from "@/server/inventory/idle-time";
import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf, boundClaim, podsNaming } from "@/server/inventory/links";
import { QUARANTINE_HOLDER } from "@/server/inventory/quarantine";
import { isNarrowed, isOutOfSight, readsNamespace } from "@/server/inventory/scope";
import type { Fact } from "@/server/model/fact";
import { PersistentVolumes, StorageClasses, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { qualifiedName } from "@/server/model/ref";
import { isRealUse, type Holder, type Usage, type Volume } from "@/server/model/volume";
import { isUnseenWriter } from "./built-in/unseen-writer";
import { formerClaimOf } from "./former-claim";
import { holderSources } from "./index";
import { managerHolders } from "./managers";
import { heldBySameStorage } from "./same-storage";
import { searchHolders } from "./search/holders";
import { withVisit } from "./visits";

export function isInUse({ users }: Volume): boolean {
  return users.some(isRealUse);
}

/** The bin, a helper and a doubt about a write hold a volume without wanting it. */
export function isCandidate(holders: readonly Holder[]): boolean {
  return holders.every((holder) => holder.passing ?? (holder.id === QUARANTINE_HOLDER || isUnseenWriter(holder)));
}

/** What wants a volume among the kinds that we watch. */
export function watchedHolders(volume: Volume, inventory: Inventory): Holder[] {
  const { claim } = volume;
  const holders = holderSources(inventory.registry).flatMap((operator) => [
    ...((claim && operator.holdsClaim?.(claim, inventory.at(claim))) ?? []),
    ...(operator.holdsVolume?.(volume, inventory) ?? []),
  ]);
  return withVisit(holders, volume, inventory);
}

/** Each has the id that it would have as the claim's holder, so that a person overrules it once. */
function formerClaimHolders(volume: Volume, inventory: Inventory, unheld: boolean): Holder[] {
  const cluster = inventory.at(volume.head);
  const find = (): Holder[] => {
    const claim = formerClaimOf(volume, inventory);
    if (!claim) return [];
    const watched = holderSources(inventory.registry).flatMap(
      (operator) => operator.holdsClaim?.(claim, cluster) ?? [],
    );
    return [...searchHolders(claim, cluster, unheld && watched.length === 0), ...watched].map((holder) => ({
      ...holder,
      reason: `${holder.reason} The PVC, ${qualifiedName(claim)}, is gone, and this PV has its data.`,
    }));
  };
  // An export of PVs and claims alone still shows which PVs were left behind, and no run can rest on it.
  return inventory.source(cluster.source)?.live ? find() : inventory.optional(find);
}

/** What wants a volume, whether or not it is in use. Where two name one holder, the later has the better words. */
export function ownHolders(volume: Volume, inventory: Inventory): Holder[] {
  const { claim } = volume;
  const watched = watchedHolders(volume, inventory);
  const more = claim
    ? searchHolders(claim, inventory.at(claim), isCandidate(watched))
    : formerClaimHolders(volume, inventory, isCandidate(watched));
  return [...more, ...watched];
}

function isClaimedOrWanted(pv: PersistentVolume, inventory: Inventory): boolean {
  const { namespace } = pv.spec.claimRef ?? {};
  if (pv.status.phase === "Bound" && namespace && !readsNamespace(inventory.at(pv), namespace)) return true;
  if (boundClaim(inventory.at(pv), pv)) return true;
  const volume = volumeOfPv(pv, inventory);
  return isInUse(volume) || ownHolders(volume, inventory).length > 0;
}

/** A helper's twin PV is among `own`, in words of its own. */
function twinHolders({ pv }: Volume, own: readonly Holder[], inventory: Inventory): Holder[] {
  const holders = pv ? heldBySameStorage(pv, isClaimedOrWanted, inventory) : [];
  return holders.filter(({ id }) => !own.some((each) => each.passing && each.id === id));
}

/** The chain was built from these. Reading them here makes one that is unread count against the verdict. */
function readChainAgain({ head, claim, pv }: Volume, inventory: Inventory): void {
  const cluster = inventory.at(head);
  if (claim) podsNaming(cluster, claim);
  if (!isNarrowed(cluster)) return;
  inventory.optional(() => {
    // A Pending claim may be about to get a PV, or be stuck for a reason that only its class would show.
    const kinds = claim?.status.phase === "Pending" ? [PersistentVolumes, StorageClasses] : [PersistentVolumes];
    for (const kind of kinds) if (claim && isOutOfSight(cluster, kind)) cluster.list<Fact>(kind);
    if (!pv) return;
    attachmentsOf(cluster, pv.name);
    backendVolumeOf(cluster, pv);
  });
}

/** Whether anything uses or wants a volume. `unwanted` is given only when everything that could was read in full. */
export function usageOf(volume: Volume, inventory: Inventory): Usage {
  if (isInUse(volume)) return { state: "in-use" };
  const find = (): Holder[] => {
    readChainAgain(volume, inventory);
    const own = ownHolders(volume, inventory);
    const found = [...own, ...twinHolders(volume, own, inventory)];
    return [...managerHolders(volume, inventory, isCandidate(found)), ...found];
  };
  // Reading fewer namespaces must not make an orphan of what the whole cluster would show to be held.
  const { value, gaps } = inventory.probe(() => inventory.heedingScope(volume.head.source, find));
  const holders = uniqueBy(value, ({ id }) => id);
  const idle = watchedIdleOf(volume, inventory, holders.every(({ passing }) => passing) ? "want" : "use");
  if (holders.length > 0) return { state: "held", holders, gaps, idle };
  return gaps.length > 0 ? { state: "unproven", gaps, idle } : { state: "unwanted", idle };
}

/** The usage that a volume would have if no helper had come. */
export function apartFromHelpers(usage: Usage): Usage {
  if (usage.state !== "held") return usage;
  const { gaps, idle } = usage;
  const holders = usage.holders.filter(({ passing }) => !passing);
  if (holders.length > 0) return { ...usage, holders };
  return gaps.length > 0 ? { state: "unproven", gaps, idle } : { state: "unwanted", idle };
}
