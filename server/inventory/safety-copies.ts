import { z } from "zod";
import { DiskCopies, type DiskCopy, type DiskSetup } from "@/server/model/cloud";
import type { Fact } from "@/server/model/fact";
import type { JsonObject } from "@/server/model/json";
import { timeOf, type KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotClasses, Snapshots, type Snapshot } from "@/server/model/kubernetes/snapshots";
import { COPY_EXPIRES_ANNOTATION, SAVED_CLAIM_ANNOTATION } from "@/server/model/marks";
import { defineTopic } from "@/server/model/notes";
import type { AuthScope } from "@/server/model/principal";
import { parseQuantity } from "@/server/model/quantity";
import { kindId, lastPart, qualifiedName, type Ref } from "@/server/model/ref";
import { monthlyCostOfCopy } from "./cost";
import { originalClaimOf } from "./disks/marks";
import { defineIndex } from "./fact-index";
import type { Inventory } from "./inventory";
import { providerOfDriver } from "./providers";

/** Enough of a claim to make it again. It comes back from an annotation, which anyone may have edited. */
export const savedClaimSchema = z.object({
  namespace: z.string(),
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  annotations: z.record(z.string(), z.string()),
  spec: z.record(z.string(), z.json()),
});

export type SavedClaim = z.output<typeof savedClaimSchema>;

export function claimSavedOn({ annotations }: KubeObject): SavedClaim | undefined {
  try {
    return savedClaimSchema.parse(JSON.parse(annotations[SAVED_CLAIM_ANNOTATION] ?? ""));
  } catch {
    return undefined;
  }
}

/** What a cloud's copy does not say of the volume that it was taken from. */
export type CopyOrigin = {
  /** An early release recorded no setup. */
  disk: { label: string; zone: string | null; type: string | null; tags: Record<string, string> } & Partial<DiskSetup>;
  pv: {
    source: string;
    identity: string | null;
    name: string;
    labels: Record<string, string>;
    annotations: Record<string, string>;
    spec: JsonObject;
  } | null;
  claim: SavedClaim | null;
  /** The volume's namespace. An early release recorded none. */
  namespace?: string | null;
};

/** By the copy's key. */
export const CopyOrigins = defineTopic<CopyOrigin>("copy-origin");

/** A copy that one of our plans made, in a cloud or as a VolumeSnapshot. */
export interface SafetyCopy {
  fact: DiskCopy | Snapshot;
  form: string;
  /** What it is a copy of, as people knew it. */
  of: string;
  /** That of the volume, so a role in it reaches the copy. */
  namespace: string | null;
  /** The cluster that the volume was in, if it was in one. Reaching the copy takes a role there too. */
  cluster: string | null;
  state: DiskCopy["state"];
  bytes: number | null;
  monthlyCost: number | null;
  expiresAt: number | null;
}

const OURS = "ours";
const ourDiskCopies = defineIndex(DiskCopies, ({ key }) => (key ? [OURS] : []));
const ourSnapshots = defineIndex(Snapshots, ({ annotations }) =>
  COPY_EXPIRES_ANNOTATION in annotations ? [OURS] : [],
);

function describeOrigin(
  { claim, pv, disk: { label, tags } }: CopyOrigin,
  { provider }: DiskCopy,
  inventory: Inventory,
): string {
  if (claim) return `PVC ${qualifiedName(claim)}`;
  const { namespace, name } = (pv?.spec.claimRef ?? {}) as { namespace?: string; name?: string };
  const former = pv
    ? name && qualifiedName({ namespace, name })
    : originalClaimOf({ provider, name: label, displayName: null, tags }, inventory.registry);
  return `${pv ? `PV ${pv.name}` : `disk ${label}`}${former ? ` (was PVC ${former})` : ""}`;
}

function ofDiskCopy(copy: DiskCopy, inventory: Inventory): SafetyCopy | undefined {
  if (!copy.key) return undefined;
  const origin = inventory.recall(CopyOrigins, copy.key);
  const { form, state, bytes, expiresAt } = copy;
  const of = origin ? describeOrigin(origin, copy, inventory) : `disk ${lastPart(copy.disk ?? "unknown")}`;
  const monthlyCost = monthlyCostOfCopy(copy.provider, bytes, inventory);
  const claimRef = origin?.pv?.spec.claimRef as { namespace?: string } | undefined;
  const namespace = origin?.namespace ?? claimRef?.namespace ?? origin?.claim?.namespace ?? null;
  return { fact: copy, form, of, namespace, cluster: origin?.pv?.source ?? null, state, bytes, monthlyCost, expiresAt };
}

function ofSnapshot(snapshot: Snapshot, inventory: Inventory): SafetyCopy | undefined {
  const { annotations, namespace, spec, status, deletedAt } = snapshot;
  if (!(COPY_EXPIRES_ANNOTATION in annotations)) return undefined;
  const driver = inventory.optional(() =>
    inventory.at(snapshot).get(SnapshotClasses, spec.volumeSnapshotClassName ?? ""),
  )?.driver;
  const [provider, bytes] = [providerOfDriver(driver ?? "", inventory.registry)?.id, parseQuantity(status.restoreSize)];
  return {
    fact: snapshot,
    form: "VolumeSnapshot",
    of: `PVC ${namespace}/${spec.source?.persistentVolumeClaimName}`,
    namespace: namespace ?? null,
    cluster: snapshot.source,
    state: deletedAt !== null ? "deleting" : status.readyToUse ? "usable" : status.error ? "failed" : "creating",
    bytes,
    monthlyCost: provider ? monthlyCostOfCopy(provider, bytes, inventory) : null,
    expiresAt: timeOf(annotations[COPY_EXPIRES_ANNOTATION]),
  };
}

export function asSafetyCopy(fact: Fact, inventory: Inventory): SafetyCopy | undefined {
  if (kindId(fact) === DiskCopies.id) return ofDiskCopy(fact as DiskCopy, inventory);
  return kindId(fact) === Snapshots.id ? ofSnapshot(fact as Snapshot, inventory) : undefined;
}

/** Where someone needs a role in order to see, restore or delete it. */
export function placesOfCopy({ fact: { source }, cluster, namespace }: SafetyCopy): [AuthScope, ...AuthScope[]] {
  return [{ source, namespace }, ...(cluster ? [{ source: cluster, namespace }] : [])];
}

/** The safety copy that a reference names, if it names one. */
export function safetyCopyNamed(ref: Ref, inventory: Inventory): SafetyCopy | undefined {
  const fact = [DiskCopies.id, Snapshots.id].includes(kindId(ref)) ? inventory.resolve(ref) : undefined;
  return fact && asSafetyCopy(fact, inventory);
}

export function safetyCopiesIn(inventory: Inventory): SafetyCopy[] {
  const facts = [
    ...inventory
      .sources("cloud")
      .flatMap(({ id, live }): readonly Fact[] => (live ? inventory.at(id).find(ourDiskCopies, OURS) : [])),
    ...inventory
      .sources("kubernetes")
      .flatMap(({ id, live }): readonly Fact[] => (live ? inventory.at(id).find(ourSnapshots, OURS) : [])),
  ];
  return facts.flatMap((fact) => asSafetyCopy(fact, inventory) ?? []);
}
