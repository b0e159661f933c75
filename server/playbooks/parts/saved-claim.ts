import type { Inventory } from "@/server/inventory/inventory";
import type { SavedClaim } from "@/server/inventory/safety-copies";
import { probeScope } from "@/server/inventory/scope";
import type { JsonObject } from "@/server/model/json";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { wholeAnnotations } from "@/server/model/kubernetes/object";
import { Claims, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker, Choice } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { oneTarget } from "../arguments";
import { defineCheck, failed, met, storable } from "../check";
import type { StepDraft } from "../playbook";
import { testField } from "../shell/kubectl";
import { hasFields } from "./checks";
import { phaseIs, type StepDetails } from "./steps";

/** Controllers write these as they bind a claim. On a new one they would say that it is bound already. */
const BINDING_ANNOTATION = /^(pv|volume(\.beta)?)\.kubernetes\.io\/(?!storage-class$)/;

/** The spec agrees with the PV where a resize or a class change was half done, since only then will they bind. */
export function saveClaim(claim: Claim, pv: Pick<PersistentVolume, "spec">): SavedClaim {
  const { accessModes, volumeMode, resources } = claim.spec;
  const [asked, capacity] = [resources?.requests?.storage, pv.spec.capacity?.storage];
  const storage = (parseQuantity(asked) ?? Infinity) > (parseQuantity(capacity) ?? Infinity) ? capacity : asked;
  const { storageClassName = "", volumeAttributesClassName } = pv.spec;
  return {
    namespace: claim.namespace ?? "",
    name: claim.name,
    labels: claim.labels,
    annotations: Object.fromEntries(
      wholeAnnotations(claim.annotations).filter(([key]) => !BINDING_ANNOTATION.test(key)),
    ),
    spec: storable({
      accessModes,
      volumeMode,
      storageClassName,
      volumeAttributesClassName,
      resources: { requests: { storage } },
    }) as JsonObject,
  };
}

export function claimRefFor(source: string, { namespace, name }: SavedClaim): Ref {
  return { source, kind: Claims.kind, namespace, name };
}

export function claimNameChoice({ name }: SavedClaim): Choice {
  return { type: "text", option: "claimName", label: "Name of the restored PVC", value: name };
}

export const nameIsFree = defineCheck({
  type: "name-free",
  args: oneTarget,
  text: ({ target }) => `There is no ${describeRef(target)}.`,
  judge: ({ target }, inventory) =>
    inventory.resolve(target) ? failed(`There is a new ${describeRef(target)}.`) : met(),
  shell: ({ target }, kubectl) => testField(kubectl(target.source), target, { path: ["metadata", "uid"], value: null }),
});

export function obstaclesTo(source: string, claim: SavedClaim, inventory: Inventory): Blocker[] {
  const cluster = inventory.at(source);
  const { value: namespace, unseen } = probeScope(inventory, () => cluster.get(Namespaces, claim.namespace));
  if (unseen.length === 0 && (!namespace || namespace.deletedAt !== null))
    return [
      { message: `Namespace ${claim.namespace} is ${namespace ? "being deleted" : "gone"}. Create it again first.` },
    ];
  const taken = cluster.get(Claims, claim.name, claim.namespace);
  if (!taken) return [];
  if (taken.status.phase !== "Pending")
    return [{ message: `There is a new ${describeRef(taken)}. Restore this one under another name.` }];
  return [
    {
      message: `There is a new ${describeRef(taken)}, which is Pending. Delete it, or restore this one under another name.`,
      remedy: { playbook: "delete-orphan", target: refOf(taken), title: "Delete the Pending PVC" },
    },
  ];
}

/** Creates the claim with `origin` added to its spec, and waits for it to bind. */
export function createClaimStep(
  source: string,
  claim: SavedClaim,
  origin: JsonObject,
  details: StepDetails,
): StepDraft {
  const target = claimRefFor(source, claim);
  const { spec, ...metadata } = claim;
  return {
    title: `Create ${describeRef(target)}`,
    target,
    act: {
      type: "create",
      target,
      manifest: { apiVersion: "v1", kind: Claims.kind, metadata, spec: { ...spec, ...origin } },
    },
    done: [hasFields({ target, expect: [phaseIs("Bound")] })],
    waitsFor: "the PVC to be bound",
    ...details,
  };
}
