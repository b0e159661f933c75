import { handleOfPv } from "@/server/inventory/disk-handles";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { MOST_NAMED, pvsWithKey, pvsOnSameStorage } from "@/server/inventory/links";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Holder } from "@/server/model/volume";
import { heldBy } from "./holder-source";

type IsWanted = (pv: PersistentVolume, inventory: Inventory) => boolean;

function mayBeWanted(pv: PersistentVolume, isWanted: IsWanted, inventory: Inventory): boolean {
  try {
    const { value, gaps } = inventory.probe(() => inventory.briefly(() => isWanted(pv, inventory)));
    return value || gaps.length > 0;
  } catch {
    // It throws again for the verdicts that rest on it, and only for those.
    return true;
  }
}

/** Each PV is judged apart, so that a change to what one rests on judges no other again. */
function shortList({ inventory, source }: Scope, key: string, isWanted: IsWanted): string[] {
  const judge = (name: string, cache: Inventory): string | undefined => {
    const pv = cache.at(source).get(PersistentVolumes, name);
    return pv && (mayBeWanted(pv, isWanted, cache) ? "wanted" : "unwanted");
  };
  return inventory.derive(`wanted-pvs|${source}|${key}`, (whole) =>
    pvsWithKey(whole.at(source), key)
      .map(({ name }) => name)
      .filter((name) => whole.derive(`wanted-pv|${source}|${name}`, (cache) => judge(name, cache)) !== "unwanted"),
  );
}

/**
 * Each of many PVs would judge all the others, so the cache makes one short list for them all. On a file share,
 * a live look can do with that list: no plan destroys storage that has a second PV, wanted or not.
 */
function* candidates(cluster: Scope, key: string, isWanted: IsWanted): Generator<PersistentVolume> {
  const all = pvsWithKey(cluster, key);
  if (
    all.length <= MOST_NAMED ||
    (!cluster.inventory.isBrief && all[0] && handleOfPv(all[0], cluster.inventory.registry))
  )
    return yield* all;
  const names = shortList(cluster, key, isWanted);
  for (const name of names) yield* [cluster.get(PersistentVolumes, name) ?? []].flat();
}

/** A PV on the same storage that is wanted wants this data too. */
export function heldBySameStorage(pv: PersistentVolume, isWanted: IsWanted, inventory: Inventory): Holder[] {
  const holders: Holder[] = [];
  let answers = 0;
  for (const sharer of pvsOnSameStorage(inventory, pv, (cluster, key) => candidates(cluster, key, isWanted))) {
    const { value: wanted, gaps } = inventory.probe(() => inventory.briefly(() => isWanted(sharer, inventory)));
    for (const gap of gaps) inventory.addGap(gap);
    if (wanted) holders.push(heldBy(sharer, "It uses the same disk, and is bound or wanted.", { overrulable: false }));
    if ((wanted || gaps.length > 0) && ++answers === MOST_NAMED) break;
  }
  return holders;
}
