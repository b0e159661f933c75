import type { Inventory } from "@/server/inventory/inventory";
import { asPv, LeakedPvs, type LeakedPv } from "@/server/inventory/leaked-pvs";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { claimNamedBy } from "@/server/inventory/volume-names";
import { Fault } from "@/server/model/fault";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { NamedVolume } from "@/server/model/named-volume";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { rememberStep } from "../parts/remember";
import type { StepDetails } from "../parts/steps";
import type { StepDraft } from "../playbook";

export interface Leak extends Omit<LeakedPv, "pv"> {
  key: string;
  pv: PersistentVolume;
}

/** The latest first. */
export function leaksIn(source: string, inventory: Inventory): Leak[] {
  const place = placeOfNotes(source, inventory);
  return [...inventory.recallAll(LeakedPvs)]
    .flatMap(([key, leak]) => (leak.place === place ? { ...leak, key, pv: asPv(leak, source) } : []))
    .sort((a, b) => b.deletedAt - a.deletedAt);
}

export function leakOf({ source, name, uid }: Ref, inventory: Inventory): Leak {
  const leak = leaksIn(source, inventory).find(({ pv }) => (uid ? pv.uid === uid : pv.name === name));
  if (!leak) throw new Fault("not-found", `Unberth has no open finding on a deleted PV called ${name}.`);
  return leak;
}

/** The deleted PVs among these, for a plan's record. No fact is left that could name them or their owners. */
export function leaksNamedBy(refs: readonly Ref[], inventory: Inventory): NamedVolume[] {
  const byUid = new Map(refs.map((ref) => [ref.uid, ref]));
  return [...inventory.recallAll(LeakedPvs).values()].flatMap(({ owner, ...leak }) => {
    const source = byUid.get(leak.uid)?.source;
    if (source === undefined) return [];
    const pv = asPv(leak, source);
    const claim = claimNamedBy(pv);
    const links = [...(claim ? [claim] : []), refOf(pv)];
    return { claim, label: describeRef(pv), claimed: false, links, ...(owner !== null && { owner: { name: owner } }) };
  });
}

export function forgetStep({ key, pv }: Leak, details: StepDetails & { title: string }): StepDraft {
  return rememberStep(pv, LeakedPvs, key, null, details);
}
