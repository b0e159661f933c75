import type { Registry } from "@/server/extension-points/registry";
import type { AuditEntry } from "@/server/model/audit";
import { Disks } from "@/server/model/cloud";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { qualifiedName, refKey, type Ref } from "@/server/model/ref";
import { storableText, type Prisma } from "@/server/store/connection";
import { searchable } from "./chain";
import { volumeInManifest, type VolumeLinks } from "./recorded-volumes";

export type LinkRow = Prisma.AuditLinkGetPayload<object>;

/** The volumes that a plan works on. */
export interface PlanVolumes {
  all: VolumeLinks[];
  at(ref: Ref): VolumeLinks | undefined;
  /** Each step's target, by its id. */
  targets: ReadonlyMap<string, Ref>;
}

const isClaim = ({ kind }: Ref): boolean => kind === Claims.kind;
const holdsData = ({ kind }: Ref): boolean => [Claims, PersistentVolumes, Disks].some((each) => each.kind === kind);

export const keyOf = (ref: Ref): string => storableText(refKey(ref));

/** A step's entry is about its own volume. One about a whole run, such as its approval, is about them all. */
export function volumesOf(
  { target, links, stepId, action, before }: AuditEntry,
  plan: PlanVolumes | null,
  registry: Registry,
): VolumeLinks[] {
  if (!target) return [];
  if (links) return [{ links }];
  if (plan && !stepId && !action.startsWith("purge.")) return plan.all;
  // A confirmation is filed under the plan's target, which in a batch may be another volume, and a task under its helper.
  const goesByStep = action === "step.confirm" || action === "act.run-helper";
  const subject = (goesByStep && plan?.targets.get(stepId ?? "")) || target;
  return [plan?.at(subject) ?? volumeInManifest(subject, before, new Map(), registry)];
}

/** The links for which an earlier entry may know the claim. */
export function unclaimedLinks({ links }: VolumeLinks): Ref[] {
  return links.some(isClaim) ? [] : links;
}

/** The latest row that names a claim, for each object. */
export type KnownClaims = ReadonlyMap<string, LinkRow>;

function claimOf(volume: VolumeLinks, known: KnownClaims): Ref | undefined {
  const earlier = unclaimedLinks(volume).flatMap((link): Ref[] => {
    const row = known.get(keyOf(link));
    if (!row?.claim || (row.uid && link.uid && row.uid !== link.uid)) return [];
    return [{ source: row.source, kind: Claims.kind, namespace: row.namespace ?? undefined, name: row.claim }];
  });
  return volume.links.find(isClaim) ?? earlier[0] ?? volume.taggedClaim;
}

function rowOf(sequence: number, link: Ref, claim: Ref | undefined): LinkRow {
  const { source, namespace } = claim ?? link;
  return {
    sequence,
    key: keyOf(link),
    uid: link.uid ? storableText(link.uid) : null,
    words: searchable(link.kind === Disks.kind ? `${link.name}\n${link.uid ?? ""}` : qualifiedName(link)),
    source: storableText(source),
    namespace: namespace ? storableText(namespace) : null,
    claim: claim ? storableText(claim.name) : null,
    shown: false,
  };
}

/** One row for each link of each volume. An entry that is about its own target alone needs none. */
export function linkRows(
  { sequence, target }: AuditEntry,
  volumes: readonly VolumeLinks[],
  known: KnownClaims,
): LinkRow[] {
  const rows = new Map<string, LinkRow>();
  const claims = new Set<string>();
  for (const volume of volumes) {
    const claim = claimOf(volume, known);
    for (const link of [...(claim ? [claim] : []), ...volume.links]) {
      rows.set(keyOf(link), rowOf(sequence, link, isClaim(link) ? link : claim));
      if (isClaim(link)) claims.add(keyOf(link));
    }
  }
  const isOfOne = claims.size === 1 && volumes.filter(({ links }) => links.some(holdsData)).length <= 1;
  if (rows.size === 1 && target && rows.has(keyOf(target))) return [];
  return [...rows.values()].map((row) => ({ ...row, shown: isOfOne && claims.has(row.key) }));
}
