import type { Inventory } from "@/server/inventory/inventory";
import { Disks } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import { identityIn, isSameSource } from "@/server/model/identity";
import { Attachments, Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { Pods } from "@/server/model/kubernetes/workloads";
import { kindId, type Ref } from "@/server/model/ref";
import type { SourceInfo } from "@/server/model/source";
import { isPv, linkKindsIn } from "./traits";

/** What one source has read in full, of all that the timeline follows. */
export interface ReadScope {
  source: string;
  identity: string | null;
  /** Null for all of them. */
  namespaces: string[] | null;
  kinds: string[];
}

/** Some clouds have no identity. Their settings then stand in, so that another project or fewer groups delete nothing. */
function identityOf({ system, identity, details }: SourceInfo): string | null {
  return identity ?? (system === "cloud" ? JSON.stringify(details) : null);
}

/** As much of its source's identity as a link rests on. */
export function placeOf(link: Fact, inventory: Inventory): string | null {
  const source = inventory.source(link.source);
  const identity = source && identityOf(source);
  return identity ? identityIn(identity, [isPv(link) ? link.spec.claimRef?.namespace : link.namespace]) : null;
}

export function readScopeOf(source: SourceInfo, inventory: Inventory): ReadScope {
  const where = inventory.at(source.id);
  const namespaces = source.namespaces?.filter((namespace) => where.hasRead(Claims, namespace)) ?? null;
  const kinds = [...linkKindsIn(inventory.registry), Pods, Attachments].filter((kind) => {
    if (kind.system !== source.system || !where.serves(kind)) return false;
    if (!kind.namespaced || !namespaces) return where.hasRead(kind);
    return namespaces.length > 0 && namespaces.every((namespace) => where.hasRead(kind, namespace));
  });
  return { source: source.id, identity: identityOf(source), namespaces, kinds: kinds.map(({ id }) => id) };
}

/** Whether it is enough to say that the source's volumes are being watched. PVs that we may never read do not count. */
export function showsVolumes({ source, kinds }: ReadScope, inventory: Inventory): boolean {
  if (!kinds.includes(Claims.id)) return kinds.includes(Disks.id);
  const gap = inventory.cachedGap({ source, kind: PersistentVolumes });
  return !gap || gap.state === "forbidden" || gap.state === "out-of-scope";
}

export function includes({ source, namespaces, kinds }: ReadScope, object: Omit<Ref, "name">): boolean {
  const isInside = !namespaces || !object.namespace || namespaces.includes(object.namespace);
  return source === object.source && isInside && kinds.includes(kindId(object));
}

/** Whether a link that was recorded at `place`, and is missing from this read, is gone. */
export function provesGone(scope: ReadScope, link: Ref, place: string | null): boolean {
  return includes(scope, link) && scope.identity !== null && isSameSource(scope.identity, place ?? undefined);
}
