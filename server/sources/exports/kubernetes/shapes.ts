import type { Registry } from "@/server/extension-points/registry";
import { withoutTemplateMarks } from "@/server/inventory/owner-marks";
import { perRegistry } from "@/server/inventory/registered";
import type { Kind } from "@/server/model/fact";
import { isRecord, valueAt } from "@/server/model/json";
import { builtInKinds } from "@/server/model/kinds";
import { groupOf, timeOf } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { keptFields } from "../../kubernetes/prune";
import type { UntypedObject } from "./batches";
import { redactedField } from "./redaction";

type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string";
/** A name that no API server would accept was damaged on the way, and no longer finds what it named. */
export const isName: Test = (value) => isText(value) && /^[a-z0-9.-]*$/.test(value as string);
const listWith =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const recordWith =
  (...keys: string[]): Test =>
  (value) =>
    isRecord(value) && keys.every((key) => isText(value[key]) && value[key] !== "");

/** The type that a field of each name has, wherever it stands in a built-in kind. */
const TYPES: [Test, string][] = [
  [isName, "namespace claimName"],
  [(value) => isText(value) && /^([A-Z][a-z]+)*$/.test(value as string), "phase persistentVolumeReclaimPolicy"],
  [isText, "name uid apiVersion resourceVersion nodeName volumeName volumeHandle driver"],
  [isText, "storageClassName persistentVolumeName persistentVolumeClaimName attacher"],
  [isText, "provisioner providerID path server message reason type key operator volumeID"],
  [
    (value) => isText(value) && timeOf(value as string) !== null,
    "creationTimestamp deletionTimestamp lastTransitionTime lastPhaseTransitionTime",
  ],
  [Number.isInteger, "replicas readyReplicas start"],
  [(value) => typeof value === "boolean", "attached readyToUse suspend attachRequired"],
  [isRecord, "metadata spec template jobTemplate claimRef source selector nodeAffinity required resources capacity"],
  [isRecord, "labels annotations ordinals ephemeral involvedObject matchLabels parameters volumeAttributes"],
  [recordWith("claimName"), "persistentVolumeClaim"],
  [recordWith("driver"), "csi"],
  [recordWith("kind", "name"), "dataSource dataSourceRef"],
  [listWith(isText), "finalizers accessModes volumesInUse values mountOptions"],
  [listWith(isRecord), "volumes conditions taints nodeSelectorTerms matchExpressions matchFields volumesAttached"],
  [listWith(recordWith("apiVersion", "kind", "name")), "ownerReferences"],
  [listWith((template) => isText(valueAt(template, ["metadata", "name"]))), "volumeClaimTemplates"],
];

const testsIn = perRegistry(
  ({ providers }) =>
    new Map<string, Test>([
      ...TYPES.flatMap(([test, keys]) => keys.split(" ").map((key) => [key, test] as const)),
      ...providers
        .flatMap(({ disks }) => disks.inTree ?? [])
        .map(({ field, key }) => [field, recordWith(key)] as const),
    ]),
);

/** Their keys are the user's own. */
const FREE_FORM = new Set(["labels", "annotations", "matchLabels", "parameters", "volumeAttributes", "options"]);
/** A CRD may use any name for anything, but for these. */
const CRD_FIELDS = new Set(["claimName", "persistentVolumeClaim"]);

/** `{{name}}` and `$(name)`, as workflow and pipeline templates write them. */
const PLACEHOLDER = /\{\{|\$\(/;

function wrongField(value: unknown, path: string, strict: boolean, registry: Registry): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, field] of Object.entries(value)) {
    if (field === null || field === undefined) continue;
    const test = strict || CRD_FIELDS.has(key) ? testsIn(registry).get(key) : undefined;
    if (!strict && typeof field === "string" && key === "claimName" && PLACEHOLDER.test(field)) continue;
    if (test && !test(field)) return path + key;
    const wrong = FREE_FORM.has(key) ? undefined : wrongField(field, `${path}${key}.`, strict, registry);
    if (wrong) return wrong;
  }
  return undefined;
}

/** A value that stops a kept path short, as text does where a tool flattened an object. */
function flattenedAt(value: unknown, path: readonly string[], depth = 0): string | undefined {
  if (value === null || value === undefined || depth === path.length) return undefined;
  if (Array.isArray(value)) return value.map((item) => flattenedAt(item ?? "", path, depth)).find(Boolean);
  if (!isRecord(value)) return path.slice(0, depth).join(".");
  return flattenedAt(value[path[depth] ?? ""], path, depth + 1);
}

export function isVolume({ id }: Kind): boolean {
  return id === Claims.id || id === PersistentVolumes.id;
}

/** What is wrong with an object that no API server would have sent: a hand edit, or a tool that flattened it. */
export function defectOf(kind: Kind, object: UntypedObject, registry: Registry): string | undefined {
  const { metadata, apiVersion } = object;
  if (!isRecord(metadata) || !metadata.name) return "has no name";
  if (kind.namespaced && !metadata.namespace) return "has no namespace";
  if (typeof apiVersion !== "string") return "has no apiVersion";
  if (object.kind !== kind.kind || groupOf(apiVersion) !== kind.group) return "has a misspelled kind or apiVersion";
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  if (!kind.versions?.includes(version)) return `is in version ${version}, which Unberth cannot read`;
  const redacted = redactedField(kind, object, isVolume(kind));
  if (redacted) return `has its ${redacted} redacted`;
  const builtIn = builtInKinds.some(({ id }) => id === kind.id);
  const namesVolumes = isVolume(kind) || kind.keep?.some((path) => path.includes(".volumes."));
  if (builtIn && namesVolumes && object.spec == null) return "has no spec";
  const flattened =
    ["spec", "status"].find((part) => object[part] != null && !isRecord(object[part])) ??
    (builtIn ? undefined : kind.keep?.map((path) => flattenedAt(object, path.split("."))).find(Boolean));
  const wrong =
    flattened ??
    wrongField({ metadata }, "", true, registry) ??
    wrongField(keptFields(withoutTemplateMarks(kind), object), "", builtIn, registry);
  return wrong && `has a malformed ${wrong}`;
}
