import { Disks } from "@/server/model/cloud";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { hasRoleAt, type AuthScope, type Principal } from "@/server/model/principal";
import { qualifiedName, refKey, type Ref } from "@/server/model/ref";
import type { RecordedVolume } from "@/server/model/timeline";
import { pinnedId, pinnedIdOf } from "@/server/model/volume-address";
import type { Prisma } from "@/server/store/connection";

export const RECORD_COLUMNS = { key: true, source: true, namespace: true, volume: true, deletedAt: true } as const;
export type RecordRow = Prisma.VolumeRecordGetPayload<{ select: typeof RECORD_COLUMNS }>;

/** A volume's record, less what lies outside one principal's limit. */
export interface SeenVolume extends RecordedVolume {
  key: string;
  /** Where it is or last was, as far as they may know. */
  place: { source: string; namespace: string | null };
  deletedAt: number | null;
  /** It has gone on to a place that they may not see. */
  hasLeft: boolean;
  /** It began in such a place. */
  pastWithheld: boolean;
  /** Some of its names are not theirs to know. */
  isRedacted: boolean;
}

/** What a list says of a volume. */
export interface VolumeNames {
  /** Of its page. */
  id: string;
  source: string;
  namespace: string | null;
  /** Its latest claim, as `namespace/name`. */
  claim: string | null;
  pv: string | null;
  diskId: string | null;
  owner: string | null;
  bytes: number | null;
  /** Null where it has left the caller's limit. */
  deleted: boolean | null;
  deletedAt: number | null;
}

export const isClaim = ({ kind }: Ref): boolean => kind === Claims.kind;
export const isPv = ({ kind }: Ref): boolean => kind === PersistentVolumes.kind;
export const isDisk = ({ kind }: Ref): boolean => kind === Disks.kind;

const LEFT = { ids: [], owner: null, bytes: null, storageClass: null, reclaimPolicy: null, deletedAt: null };

/** Undefined if the volume never lay within the principal's limit. */
export function seenVolume(row: RecordRow, principal: Principal): SeenVolume | undefined {
  const sees = (place: AuthScope): boolean => hasRoleAt(principal, "viewer", place);
  const { key, source, namespace, deletedAt } = row;
  const volume = JSON.parse(row.volume) as RecordedVolume;
  const [claims, pvs] = [volume.links.filter(isClaim), volume.links.filter(isPv)];
  const own = claims.filter(sees);
  const hasLeft = !sees(row);
  const last = hasLeft ? own.at(-1) : row;
  if (!last) return undefined;
  const place = { source: last.source, namespace: last.namespace ?? null };
  const whole = { ...volume, key, place: { source, namespace }, deletedAt, hasLeft, pastWithheld: false };
  const isInSight = (link: Ref): boolean => sees({ source: link.source, namespace: place.namespace });
  if (!hasLeft && own.length === claims.length && pvs.every(isInSight)) return { ...whole, isRedacted: false };

  // Each claim may have had a PV of its own on the one disk. Only the first and the last can be told apart.
  const pastWithheld = claims[0] ? !sees(claims[0]) : !pvs.every(isInSight);
  const ownPv = pvs.length === 1 || !hasLeft ? pvs.at(-1) : pastWithheld ? undefined : pvs[0];
  const pv = ownPv && isInSight(ownPv) ? ownPv : undefined;
  const isShown = (link: Ref): boolean =>
    isClaim(link) ? sees(link) : isDisk(link) || link === pv || (!isPv(link) && pvs.length === 1 && isInSight(link));
  const links = volume.links.filter(isShown);
  return {
    ...whole,
    ids: volume.ids.filter((id) => links.some((link) => refKey(link) === id)),
    links,
    claim: own.at(-1) ?? null,
    pv: pv?.name ?? null,
    owner: volume.claim && !sees(volume.claim) ? null : volume.owner,
    ...(hasLeft && LEFT),
    place,
    pastWithheld,
    isRedacted: true,
  };
}

/** In lower case. */
export function namesIn({ links, diskId }: SeenVolume): string[] {
  const names = links.flatMap((link) => [link.name, qualifiedName(link), link.uid]);
  return [...names, diskId].flatMap((name) => name?.toLowerCase() ?? []);
}

/** The address that leads to this volume and no other, whatever becomes of it. */
export function lastingIdOf({ claim, links, ids, key }: SeenVolume): string {
  const link = [claim, links.findLast(isPv), ...links].find((each) => each?.uid);
  return link ? pinnedIdOf(link) : pinnedId(ids[0] ?? "", key);
}

export function volumeNames(volume: SeenVolume): VolumeNames {
  const { place, claim, pv, diskId, owner, bytes, deletedAt, hasLeft, ids } = volume;
  const deleted = hasLeft ? null : deletedAt !== null;
  const id = (deleted === false && ids.at(-1)) || lastingIdOf(volume);
  return { id, ...place, claim: claim && qualifiedName(claim), pv, diskId, owner, bytes, deleted, deletedAt };
}
