import { isRecord, type Json, type JsonObject } from "@/server/model/json";
import { wholeAnnotations, type KubeObject } from "@/server/model/kubernetes/object";
import type { RecordedManifest } from "@/server/model/timeline";
import { withoutSecrets } from "@/server/sources/kubernetes/redact";

/** In characters of JSON. */
export const LONGEST_MANIFEST = 32_000;

const fits = (manifest: JsonObject): boolean => JSON.stringify(manifest).length <= LONGEST_MANIFEST;

/** Drops the longest annotations first, then all but the name and the spec. The spec stays, to make a PV again from. */
function cutDown(manifest: JsonObject): JsonObject {
  const metadata = isRecord(manifest.metadata) ? manifest.metadata : {};
  const annotations = Object.entries(isRecord(metadata.annotations) ? metadata.annotations : {});
  const short = Object.fromEntries(annotations.filter((pair) => JSON.stringify(pair).length <= 500));
  const lighter = { ...manifest, metadata: { ...metadata, annotations: short } };
  if (fits(lighter)) return lighter;
  const [{ apiVersion, kind, spec }, { name, namespace, uid }] = [manifest, metadata];
  return { apiVersion, kind, metadata: { name, namespace, uid }, spec } as JsonObject;
}

/** From the whole object that a watch delivered as it was deleted. */
export function finalManifest(whole: Json, at: number): RecordedManifest | undefined {
  if (!isRecord(whole)) return undefined;
  return fits(whole) ? { manifest: whole, at, partial: false } : { manifest: cutDown(whole), at, partial: true };
}

function timestamp(at: number | null): string | undefined {
  return at === null ? undefined : new Date(at).toISOString().replace(".000", "");
}

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

/** The fact of a claim or a PV has its whole spec and status, so this costs no read. */
export function manifestOfFact(fact: KubeObject, at: number): RecordedManifest {
  const { apiVersion, kind, name, namespace, uid, resourceVersion, labels, finalizers, owners, spec, status } = fact;
  const annotations = unlessEmpty(Object.fromEntries(wholeAnnotations(fact.annotations)));
  // The rest holds only names and times.
  const safe = withoutSecrets({ labels: unlessEmpty(labels), annotations, spec, status }) as JsonObject;
  const metadata: Record<string, unknown> = {
    name,
    namespace,
    uid,
    resourceVersion,
    creationTimestamp: timestamp(fact.createdAt),
    deletionTimestamp: timestamp(fact.deletedAt),
    labels: safe.labels,
    annotations: safe.annotations,
    finalizers: unlessEmpty(finalizers),
    ownerReferences: unlessEmpty(owners),
  };
  const manifest = { apiVersion, kind, metadata, spec: safe.spec, status: safe.status } as JsonObject;
  return { manifest: fits(manifest) ? manifest : cutDown(manifest), at, partial: true };
}
