import type { Inventory } from "@/server/inventory/inventory";
import type { Fact } from "@/server/model/fact";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { RecordBatch } from "./record-batch";
import { linksBelow, pvsAbove, vacanciesOf } from "./surroundings";
import { isClaim, isPv, traitsOf } from "./traits";
import { linkIn, livingLink, type VolumeRecord } from "./volume-record";

/** The aliases of the records that a link may belong with, beside its own. */
export interface Neighbours {
  /** The claim that the binder has bound a PV to. One that is only reserved for a claim may never get it. */
  claim?: string;
  /** What a PV stands on, or the PVs that stand on a disk. */
  links: string[];
  vacancies: string[];
}

export function neighboursOf(link: Fact, inventory: Inventory): Neighbours {
  const { phase, partner } = traitsOf(link, inventory.registry);
  const links = isPv(link) ? linksBelow(link, inventory) : pvsAbove(link, inventory);
  const claim = isPv(link) && phase ? partner?.uid : undefined;
  return { claim, links: links.map(({ uid }) => uid), vacancies: vacanciesOf(link, inventory) };
}

const hasNoPv = (record: VolumeRecord): boolean => !livingLink(record, isPv);

/** With several waiting, it cannot be told which volume is back. */
function vacantRecord({ vacancies }: Neighbours, batch: RecordBatch): VolumeRecord[] {
  const found = vacancies.map((alias) => batch.find(alias)).find((records) => records.length === 1);
  return found?.filter(hasNoPv) ?? [];
}

/** A volume has one PV at a time, so a second PV on a disk is a second volume. */
function recordOfPv(
  pv: PersistentVolume,
  own: VolumeRecord | undefined,
  neighbours: Neighbours,
  batch: RecordBatch,
): VolumeRecord[] {
  const isFree = (record: VolumeRecord): boolean => {
    const wanted = linkIn(record, neighbours.claim)?.traits.partner?.name;
    return hasNoPv(record) && (wanted === undefined || wanted === pv.name);
  };
  const ofClaim = batch.find(neighbours.claim).filter(isFree).slice(0, 1);
  const below = own ? [] : neighbours.links.flatMap((uid) => batch.find(uid).filter(hasNoPv).slice(0, 1));
  const vacant = own || below.length > 0 ? [] : vacantRecord(neighbours, batch);
  const [first, ...rest] = new Set([...below, ...vacant, ...(own ? [own] : []), ...ofClaim]);
  return first ? [rest.reduce((record, other) => batch.join(record, other), first)] : [];
}

/** The records that a link belongs in, joined where it shows them to be one volume. Only a shared disk has several. */
export function recordsOf(link: Fact, neighbours: Neighbours, batch: RecordBatch): VolumeRecord[] {
  const named = batch.find(link.uid);
  const holding = named.filter((record) => linkIn(record, link.uid));
  if (isPv(link)) return recordOfPv(link, holding[0], neighbours, batch);
  if (isClaim(link)) {
    // Its PV's watch may have run ahead of its own.
    const { volumeName } = link.spec;
    return holding[0] ? holding : named.filter(({ volume }) => !volumeName || volume.pv === volumeName).slice(0, 1);
  }
  const above = neighbours.links.flatMap((uid) => batch.find(uid));
  const bare = holding.find(hasNoPv);
  const [lacking] = above.filter((record) => !linkIn(record, link.uid));
  if (bare && lacking) batch.join(bare, lacking);
  const records = [...batch.find(link.uid), ...neighbours.links.flatMap((uid) => batch.find(uid))];
  return records.length > 0 ? [...new Set(records)] : vacantRecord(neighbours, batch);
}
