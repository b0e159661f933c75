import { slotOf } from "@/server/inventory/change-clock";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { MOST_NAMED, pvsWithKey, twinsOf } from "@/server/inventory/links";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Holder } from "@/server/model/volume";
import { heldBy } from "./operator";

/** A crowd is judged in parts, so that a change to what one PV rests on judges few of them again. */
const PARTS = 128;

type IsWanted = (pv: PersistentVolume, inventory: Inventory) => boolean;

function mayBeWanted(pv: PersistentVolume, isWanted: IsWanted, inventory: Inventory): boolean {
  try {
    const { value, gaps } = inventory.probe(() => isWanted(pv, inventory));
    return value || gaps.length > 0;
  } catch {
    // It throws again for the verdicts that rest on it, and only for those.
    return true;
  }
}

function shortList({ inventory, source }: Scope, key: string, isWanted: IsWanted): string[] {
  const id = `wanted-pvs|${source}|${key}`;
  const inPart = (part: number, cache: Inventory): string[] =>
    pvsWithKey(cache.at(source), key)
      .filter((pv) => slotOf(0, pv.name) % PARTS === part && mayBeWanted(pv, isWanted, cache))
      .map(({ name }) => name);
  return inventory.derive(id, (whole) =>
    Array.from({ length: PARTS }, (_, part) => whole.derive(`${id}|${part}`, (cache) => inPart(part, cache))).flat(),
  );
}

/**
 * Each PV of a crowd would judge all the others, so the cache makes one short list for them all. A live look can do
 * with that list: no plan destroys storage that has a second PV, wanted or not.
 */
function* candidates(cluster: Scope, key: string, isWanted: IsWanted): Generator<PersistentVolume> {
  const all = pvsWithKey(cluster, key);
  if (all.length <= MOST_NAMED) return yield* all;
  const names = shortList(cluster, key, isWanted);
  for (const name of names) yield* [cluster.get(PersistentVolumes, name) ?? []].flat();
}

/** A PV on the same storage that is wanted wants this data too. */
export function heldByTwins(pv: PersistentVolume, isWanted: IsWanted, inventory: Inventory): Holder[] {
  const holders: Holder[] = [];
  let answers = 0;
  for (const twin of twinsOf(inventory, pv, (cluster, key) => candidates(cluster, key, isWanted))) {
    const { value: wanted, gaps } = inventory.probe(() => isWanted(twin, inventory));
    for (const gap of gaps) inventory.addGap(gap);
    if (wanted)
      holders.push(heldBy(twin, "It stands on the same disk, and is claimed or wanted.", { overrulable: false }));
    if ((wanted || gaps.length > 0) && ++answers === MOST_NAMED) break;
  }
  return holders;
}
