import { addUnder } from "./lists";
import type { OwnerStanding } from "./owner";
import type { Plan } from "./plan";
import { describeRef, lastPart, refKey, type Ref } from "./ref";

/** A volume as it was known when a plan was made. It outlasts every object that it names. */
export interface NamedVolume {
  /** Its claim, present or past, if whoever may read the plan may know it. */
  claim: Ref | null;
  /** What is left of its chain, top first, as a noun phrase: "claim shop/data", "PV pvc-1", "disk data-old". */
  label: string;
  /** Whether `label` is the claim itself. */
  claimed: boolean;
  /** For a snapshot, which is no link in its claim's chain: that claim is not known to be gone. */
  claimRemains?: boolean;
  /** The objects that are, or were, this volume: claim, PV, disk, attachment, safety copy. */
  links: Ref[];
  /** Whose it was. A snapshot or a safety copy has no standing, since owners are asked only about volumes. */
  owner?: { name: string; standing?: OwnerStanding };
}

export function claimNote(claim: Ref, { claimed, claimRemains }: NamedVolume): string {
  return `(${claimed || claimRemains ? "of" : "was"} ${describeRef(claim)})`;
}

/** "claim shop/data" while it has one, and after that "PV pvc-1 (was claim shop/data)". */
export function describeVolume(volume: NamedVolume): string {
  const { claim, label, claimed } = volume;
  return claim && !claimed ? `${label} ${claimNote(claim, volume)}` : label;
}

/** Finds the volume that an object is a link in. A claim's name can come back, so an object in it now comes first. */
export function volumeFinder<T extends Pick<NamedVolume, "links">>(volumes: readonly T[]): (ref: Ref) => T | undefined {
  const [byUid, byKey] = [new Map<string, T>(), new Map<string, T>()];
  for (const volume of volumes)
    for (const link of volume.links) {
      if (link.uid) byUid.set(link.uid, volume);
      byKey.set(refKey(link), volume);
    }
  return (ref) => byUid.get(ref.uid ?? "") ?? byKey.get(refKey(ref));
}

/** For a plan that recorded no volumes, the kinds that say most to people. */
const TELLING_KINDS = ["PersistentVolumeClaim", "PersistentVolume"];

/** What to call each lane of a plan, by its id: the volume that it works on, else the first object. */
export function laneNamesOf({ steps, volumes = [] }: Pick<Plan, "steps" | "volumes">): Map<string, string> {
  const volumeAt = volumeFinder(volumes);
  const lanes = new Map<string, Ref[]>();
  for (const { lane, target } of steps) addUnder(lanes, lane, target);
  const nameOf = (targets: Ref[]): string => {
    const volume = targets.map(volumeAt).find(Boolean);
    if (volume) return describeVolume(volume);
    const [target] = [...TELLING_KINDS.flatMap((kind) => targets.filter((each) => each.kind === kind)), ...targets];
    return target ? describeRef({ ...target, name: lastPart(target.name) }) : "";
  };
  return new Map([...lanes].map(([lane, targets]) => [lane, nameOf(targets)]));
}
