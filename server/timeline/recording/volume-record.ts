import { uniqueBy } from "@/server/model/lists";
import { qualifiedName, refKey, type Ref } from "@/server/model/ref";
import type { RecordedManifests, RecordedVolume, TimelineEventType } from "@/server/model/timeline";
import type { Description } from "./surroundings";
import { isClaim, isDisk, isPv, type Traits } from "./traits";

/** When something was last written down, and the resourceVersion that it had. */
export interface Stamp {
  seenAt: number;
  version?: number;
}

export interface LinkState extends Stamp {
  ref: Ref;
  place: string | null;
  digest: string;
  traits: Traits;
  /** Absent until its users have been read. */
  use?: Stamp & { users: Ref[] };
  /** For a PV: the aliases that its record gets when it goes. */
  vacancies?: string[];
  /** `isInferred` is set if it was only missing from a list. */
  gone?: { at: number; eventId: string; isInferred?: boolean };
}

/** What the next change is compared with. */
export interface RecordState {
  /** The links that we have seen ourselves, oldest first. */
  links: LinkState[];
  /** How many events there have been in all, and of each type that is bounded. */
  events: number;
  uses: Partial<Record<TimelineEventType, number>>;
  lastEventAt: number;
  /** We saw it made, so the first mount that we see is its first. */
  sawCreation: boolean;
  /** The latest binding and size that have an event, since several links report each. */
  binding?: string;
  resizedTo?: number;
}

export interface VolumeRecord {
  key: string;
  source: string;
  namespace: string | null;
  volume: RecordedVolume;
  words: string[];
  deletedAt: number | null;
  state: RecordState;
  manifests: RecordedManifests;
}

export function newRecord({ source, uid = "" }: Ref, at: number, sawCreation: boolean): VolumeRecord {
  const unknown = { claim: null, pv: null, diskId: null, driver: null, reclaimPolicy: null, storageClass: null };
  return {
    key: uid,
    source,
    namespace: null,
    volume: { ids: [], links: [], ...unknown, bytes: null, owner: null, createdAt: null, firstSeenAt: at },
    words: [],
    deletedAt: null,
    state: { links: [], events: 0, uses: {}, lastEventAt: 0, sawCreation },
    manifests: {},
  };
}

export function linkIn({ state }: VolumeRecord, uid: string | undefined): LinkState | undefined {
  return state.links.find(({ ref }) => ref.uid === uid);
}

export function livingLink({ state }: VolumeRecord, isOfKind: (ref: Ref) => boolean): LinkState | undefined {
  return state.links.findLast(({ ref, gone }) => !gone && isOfKind(ref));
}

function addLinks(record: VolumeRecord, links: readonly Ref[], names: readonly string[] = []): void {
  record.volume.links = uniqueBy(record.volume.links.concat(links), (ref) => ref.uid ?? refKey(ref));
  for (const name of links.map(qualifiedName).concat(names)) {
    const word = name.toLowerCase().replaceAll("\n", " ");
    if (!record.words.includes(word)) record.words.push(word);
  }
}

function earliest(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.min(a, b);
}

/** Brings up to date what follows from which links are left. */
export function settle(record: VolumeRecord): void {
  const { volume, state } = record;
  const isLatestClaim = (ref: Ref): boolean => isClaim(ref) && ref.uid === volume.claim?.uid;
  const [claim, pv] = [livingLink(record, isLatestClaim), livingLink(record, isPv)];
  const head = claim ?? pv ?? livingLink(record, () => true);
  record.deletedAt = head ? null : Math.max(...state.links.map(({ gone }) => gone?.at ?? 0));
  if (head) volume.ids = [...volume.ids.filter((id) => id !== refKey(head.ref)), refKey(head.ref)];
  // A disk stays with the cluster and the namespace that it served, or its team could not find it once it is deleted.
  const top = claim?.ref ?? (pv && { source: pv.ref.source, namespace: pv.traits.partner?.namespace });
  if (top) [record.source, record.namespace] = [top.source, top.namespace ?? null];
}

/** Takes in what a link says of its volume. */
export function absorb(record: VolumeRecord, { ref, traits, names, manifest, ...link }: Description): void {
  const { volume, manifests } = record;
  const claim = isPv(ref) && traits.phase && traits.partner?.uid ? traits.partner : undefined;
  // A claim that is met for the first time through its Released PV had a page before the PV did.
  if (claim && !volume.ids.includes(refKey(claim))) volume.ids.unshift(refKey(claim));
  addLinks(record, claim ? [claim, ref] : [ref], isClaim(ref) && traits.partner ? [traits.partner.name] : names);
  volume.createdAt = earliest(volume.createdAt, link.createdAt);
  volume.claim = claim ?? (isClaim(ref) && (!volume.claim || volume.claim.uid === ref.uid) ? ref : volume.claim);
  const isCurrentClaim = ref.uid === volume.claim?.uid;
  if (isCurrentClaim) {
    manifests.claim = manifest;
    volume.pv ??= traits.partner?.name ?? null;
    volume.storageClass = (manifests.pv && volume.storageClass) ?? traits.storageClass ?? null;
  } else if (isPv(ref)) {
    manifests.pv = manifest;
    Object.assign(volume, { pv: ref.name, driver: link.driver, reclaimPolicy: traits.policy });
    volume.storageClass = traits.storageClass ?? volume.storageClass;
    volume.diskId = livingLink(record, isDisk)?.ref.name ?? names[0] ?? null;
  } else if (isDisk(ref)) volume.diskId = ref.name;
  if (!link.volume || (isClaim(ref) && !isCurrentClaim)) return;
  // The links below a claim that has gone may know less than it did.
  const isTop = isCurrentClaim || (!volume.claim && !volume.pv);
  volume.owner = link.volume.owner ?? (isTop ? null : volume.owner);
  volume.bytes = link.volume.bytes;
  if (isTop) [record.source, record.namespace] = [ref.source, link.volume.namespace];
}

/** Makes one volume of two, as when a claim binds to a PV that has a past. */
export function merge(record: VolumeRecord, later: VolumeRecord): void {
  const [{ volume, state }, other] = [record, later.volume];
  const known = Object.fromEntries(Object.entries(other).filter(([, value]) => value !== null));
  record.volume = {
    ...volume,
    ...known,
    ids: [...new Set([...volume.ids, ...other.ids])],
    links: volume.links,
    owner: other.claim ? other.owner : (other.owner ?? volume.owner),
    createdAt: earliest(volume.createdAt, other.createdAt),
    firstSeenAt: Math.min(volume.firstSeenAt, other.firstSeenAt),
  };
  addLinks(record, other.links, later.words);
  record.manifests = { ...record.manifests, ...later.manifests };
  state.links = uniqueBy([...state.links, ...later.state.links], ({ ref }) => ref.uid);
  state.lastEventAt = Math.max(state.lastEventAt, later.state.lastEventAt);
  state.sawCreation &&= later.state.sawCreation && !later.state.uses.mounted;
  state.binding = later.state.binding ?? state.binding;
}
