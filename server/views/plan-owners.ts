import { addUnder } from "@/server/model/lists";
import { describeVolume } from "@/server/model/named-volume";
import type { OwnerStanding } from "@/server/model/owner";
import type { Plan } from "@/server/model/plan";

export interface OwnedVolume {
  label: string;
  /** Null for a snapshot or a safety copy. */
  standing: OwnerStanding | null;
}

export interface PlanOwner {
  name: string;
  /** The first of them. */
  volumes: OwnedVolume[];
  volumeCount: number;
}

/** Those who must not be missed come first, since a long list is cut short. */
const ORDER = ["kept", "waiting", "undelivered", "lapsed", "not-asked", "silent", "released", undefined];

export function ownersOfPlan({ volumes = [] }: Pick<Plan, "volumes">, most?: number): PlanOwner[] {
  const byOwner = new Map<string, OwnedVolume[]>();
  for (const volume of volumes)
    if (volume.owner)
      addUnder(byOwner, volume.owner.name, { label: describeVolume(volume), standing: volume.owner.standing ?? null });
  const rank = ({ standing }: OwnedVolume): number => ORDER.indexOf(standing?.state);
  return Array.from(byOwner, ([name, own]) => ({
    name,
    volumes: own.sort((a, b) => rank(a) - rank(b)).slice(0, most),
    volumeCount: own.length,
  })).sort((a, b) => a.name.localeCompare(b.name));
}
