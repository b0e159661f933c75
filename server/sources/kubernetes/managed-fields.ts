import { valueAt, type Path } from "@/server/model/json";
import { timeOf, type KubeObject, type Writers, type WrittenField } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes, RECLAIM_POLICY_PATH } from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";

type Managed = { managedFields?: unknown };

const entriesOf = ({ managedFields }: Managed): unknown[] => (Array.isArray(managedFields) ? managedFields : []);
const inEntry = (path: Path): Path => ["fieldsV1", ...path.map((key) => `f:${key}`)];

function entryOwning(metadata: Managed, path: Path): unknown {
  return entriesOf(metadata).find((entry) => valueAt(entry, inEntry(path)));
}

/** A claim and a PV must be given access modes, which nobody edits, so their owner made the object. */
const ACCESS_MODES = ["spec", "accessModes"];
const REQUEST = ["spec", "resources", "requests", "storage"];

/** The entries of `managedFields` that `noteManagers` reads. */
export function tellingEntries(metadata: Managed): unknown[] {
  return [...new Set([ACCESS_MODES, REQUEST].map((path) => entryOwning(metadata, path)))].filter(Boolean);
}

function wantsMoreRoom(fact: KubeObject): boolean {
  const sizeAt = (path: string[]): number => parseQuantity(valueAt(fact, path) as string | undefined) ?? Number.NaN;
  return sizeAt(REQUEST) > sizeAt(["status", "capacity", "storage"]);
}

/** Adds to a fact the little that we keep of its `managedFields`. */
export function noteManagers(fact: KubeObject, metadata: Managed): void {
  const creator = valueAt(entryOwning(metadata, ACCESS_MODES), ["manager"]);
  if (typeof creator === "string") fact.createdBy = creator;
  const written = valueAt(entryOwning(metadata, REQUEST), ["time"]);
  if (typeof written === "string" && wantsMoreRoom(fact)) fact.sizeRequestedAt = timeOf(written) ?? undefined;
}

function writtenFields(paths: Partial<Record<WrittenField, Path>>): [string, Path][] {
  const common = { accessModes: ACCESS_MODES, phase: ["status", "phase"], storageClass: ["spec", "storageClassName"] };
  return Object.entries({ ...common, ...paths }).map(([field, path]) => [field, inEntry(path)]);
}

const WRITTEN_FIELDS = new Map([
  [
    Claims.id,
    writtenFields({
      request: REQUEST,
      capacity: ["status", "capacity", "storage"],
      requestedClass: ["spec", "volumeAttributesClassName"],
      attributesClass: ["status", "currentVolumeAttributesClassName"],
    }),
  ],
  [
    PersistentVolumes.id,
    writtenFields({
      capacity: ["spec", "capacity", "storage"],
      attributesClass: ["spec", "volumeAttributesClassName"],
      policy: RECLAIM_POLICY_PATH,
    }),
  ],
]);

/** The API server's stand-in for whoever wrote an object before its fields were tracked. */
const NOBODY = "before-first-apply";
const MOST_SHARED = 1000;
/** Nearly all of a cluster's volumes have the same writers, so they share one object. */
const shared = new Map<string, Writers>();

/** Adds to a claim or a PV who wrote the fields that the timeline follows. */
export function withWriters(fact: KubeObject, metadata: Managed): KubeObject {
  const fields = fact.group ? undefined : WRITTEN_FIELDS.get(fact.kind);
  if (!fields) return fact;
  const writers: Record<string, string> = {};
  for (const [field, path] of fields) {
    // Whoever applies the value that a field already has comes to own it too, so two owners do not say who changed it.
    const owners = entriesOf(metadata).filter((entry) => valueAt(entry, path));
    const manager = owners.length === 1 && valueAt(owners[0], ["manager"]);
    if (typeof manager === "string" && manager !== NOBODY) writers[field] = manager;
  }
  const key = JSON.stringify(writers);
  if (shared.size >= MOST_SHARED) shared.clear();
  if (!shared.has(key)) shared.set(key, writers);
  fact.writers = shared.get(key);
  return fact;
}
