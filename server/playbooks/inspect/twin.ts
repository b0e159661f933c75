import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf } from "@/server/inventory/links";
import { ZONE_KEY } from "@/server/inventory/zones";
import type { Act } from "@/server/model/act";
import type { JsonObject } from "@/server/model/json";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Claims, PersistentVolumes, reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { SCRATCH_LABEL } from "@/server/model/marks";
import type { Undo } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import { GIB } from "@/server/model/words";
import { storedRef } from "../arguments";
import { defineCheck, defineSelection, failed, met, pending, storable } from "../check";
import { hasFields } from "../parts/checks";
import { phaseIs, policyIs } from "../parts/steps";
import type { StepDraft } from "../playbook";
import { kubectlFor, objectArguments, testField } from "../shell/kubectl";

/** A second PV on the storage of one that has no claim, and the claim that binds it. Neither has a UID when planned. */
const storedTwin = z.object({ pv: storedRef, claim: storedRef, token: z.string() });
export type Twin = z.infer<typeof storedTwin>;

/** The kubelet reads these as it mounts. Any other mark could make a provisioner or an operator take the twin for its own. */
const MOUNT_ANNOTATIONS = new Set(["pv.beta.kubernetes.io/gid", "volume.beta.kubernetes.io/mount-options"]);
const CLAIM_UID = ["spec", "claimRef", "uid"];

export function twinManifests(original: PersistentVolume, twin: Twin): Record<"pv" | "claim", JsonObject> {
  const { volumeAttributesClassName: _class, hostPath, ...spec } = original.spec;
  const { namespace, name } = twin.claim;
  const scratch = { [SCRATCH_LABEL]: twin.token };
  const placement = Object.entries(original.labels).filter(([key]) => ZONE_KEY.test(key) || key.endsWith("/region"));
  const annotations = Object.entries(original.annotations).filter(([key]) => MOUNT_ANNOTATIONS.has(key));
  // A quota counts what a claim asks for, and a LimitRange may refuse very little.
  const storage = (parseQuantity(spec.capacity?.storage) ?? 0) > GIB ? "1Gi" : spec.capacity?.storage;
  const pv = {
    metadata: {
      name: twin.pv.name,
      labels: { ...Object.fromEntries(placement), ...scratch },
      ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
    },
    spec: {
      ...spec,
      // Otherwise a folder that has gone would be made again, and read as empty.
      hostPath: hostPath && { ...hostPath, type: "Directory" },
      storageClassName: undefined,
      persistentVolumeReclaimPolicy: "Retain",
      claimRef: { apiVersion: "v1", kind: Claims.kind, namespace, name },
    },
  };
  const claim = {
    metadata: { namespace, name, labels: scratch },
    spec: {
      accessModes: spec.accessModes,
      storageClassName: "",
      volumeName: twin.pv.name,
      resources: { requests: { storage } },
    },
  };
  return storable({
    pv: { apiVersion: "v1", kind: PersistentVolumes.kind, ...pv },
    claim: { apiVersion: "v1", kind: Claims.kind, ...claim },
  }) as unknown as Record<"pv" | "claim", JsonObject>;
}

function find<T extends KubeObject>(ref: Ref, { token }: Twin, inventory: Inventory): T | undefined {
  const object = inventory.resolve<T>(ref);
  return object?.labels[SCRATCH_LABEL] === token ? object : undefined;
}

/** What must go before the twin does. The attacher reads the PV in order to detach. */
function whatHolds(twin: Twin, inventory: Inventory): string | null {
  if (find(twin.claim, twin, inventory)) return `The ${describeRef(twin.claim)} is still there.`;
  const [attachment] = attachmentsOf(inventory.at(twin.pv), twin.pv.name);
  return attachment ? `PV ${twin.pv.name} is still attached to node ${attachment.spec.nodeName}.` : null;
}

function isAbsent(target: Ref, kubectl: (source: string) => string): string {
  return testField(kubectl(target.source), target, { path: ["metadata", "uid"], value: null });
}

export const deleteTwinClaim = defineSelection({
  type: "delete-twin-claim",
  args: storedTwin,
  text: ({ claim }) => `Delete ${describeRef(claim)}.`,
  select(twin, inventory) {
    const claim = find(twin.claim, twin, inventory);
    const pv = find<PersistentVolume>(twin.pv, twin, inventory);
    const isSafe = !pv || reclaimPolicyOf(pv) === "Retain";
    return claim?.deletedAt === null && isSafe ? [{ type: "delete", target: refOf(claim) }] : [];
  },
});

function whyUnsafe(twin: Twin, inventory: Inventory): string | null {
  const pv = find<PersistentVolume>(twin.pv, twin, inventory);
  if (!pv || reclaimPolicyOf(pv) === "Retain") return null;
  return `Something has set PV ${pv.name} to ${reclaimPolicyOf(pv)}, so removing it could destroy the data. Set it back to Retain, then delete ${describeRef(twin.claim)} and that PV.`;
}

export const twinIsFree = defineCheck({
  type: "twin-free",
  args: storedTwin,
  text: ({ pv }) => `PV ${pv.name} has no PVC and no attachment.`,
  judge(twin, inventory) {
    const [unsafe, held] = [whyUnsafe(twin, inventory), whatHolds(twin, inventory)];
    return unsafe ? failed(unsafe) : held ? pending(held) : met();
  },
  shell: ({ pv, claim }, kubectl) =>
    `${isAbsent(claim, kubectl)} && seen=$(${kubectl(pv.source)} get volumeattachments -o 'jsonpath={.items[*].spec.source.persistentVolumeName}') && ! grep -qwF ${pv.name} <<< "$seen"`,
});

/** Some drivers take the delete of a Released PV for leave to destroy its volume, so the twin is made Available first. */
export const removeTwin = defineSelection({
  type: "remove-twin",
  args: storedTwin,
  text: ({ pv }) => `Make PV ${pv.name} Available, and then delete it.`,
  select(twin, inventory): Act[] {
    const pv = find<PersistentVolume>(twin.pv, twin, inventory);
    if (pv?.deletedAt !== null || whyUnsafe(twin, inventory) || whatHolds(twin, inventory)) return [];
    const [target, expect] = [refOf(pv), [policyIs("Retain")]];
    if (pv.spec.claimRef?.uid) return [{ type: "patch", target, expect, edits: [{ op: "unset", path: CLAIM_UID }] }];
    return pv.status.phase === "Available" ? [{ type: "delete", target, expect }] : [];
  },
});

export const twinIsGone = defineCheck({
  type: "twin-gone",
  args: storedTwin,
  text: ({ pv }) => `PV ${pv.name} is gone.`,
  judge(twin, inventory) {
    if (!find(twin.pv, twin, inventory)) return met();
    const unsafe = whyUnsafe(twin, inventory);
    return unsafe ? failed(unsafe) : pending(whatHolds(twin, inventory) ?? `PV ${twin.pv.name} is still there.`);
  },
  shell: ({ pv }, kubectl) => isAbsent(pv, kubectl),
});

/** A detach can take minutes. */
const DETACH_SECONDS = 600;

export function twinSteps(
  original: PersistentVolume,
  twin: Twin,
  inventory: Inventory,
): Record<"trials" | "create" | "remove", StepDraft[]> {
  const { pv, claim } = twin;
  const manifests = twinManifests(original, twin);
  const kubectl = kubectlFor(inventory, pv.source);
  const removeClaim: Undo = {
    title: `Remove ${describeRef(claim)}`,
    target: claim,
    select: deleteTwinClaim(twin),
    done: [twinIsFree(twin)],
    waitsFor: "the PVC to be deleted, and the volume to be detached",
    deadlineSeconds: DETACH_SECONDS,
  };
  const removePv: Undo = {
    title: `Remove the temporary PV ${pv.name}`,
    target: pv,
    select: removeTwin(twin),
    repair: removeTwin(twin),
    done: [twinIsGone(twin)],
    waitsFor: "the temporary PV to be deleted",
    deadlineSeconds: 120,
  };
  const creating = (part: "pv" | "claim", dryRun?: true): Pick<StepDraft, "target" | "act"> => ({
    target: twin[part],
    act: { type: "create", target: twin[part], manifest: manifests[part], dryRun },
  });
  return {
    trials: [
      {
        title: `Try ${describeRef(claim)} in a dry run`,
        reason: "A quota or a policy then refuses it before there is a temporary PV to remove.",
        ...creating("claim", true),
      },
    ],
    create: [
      {
        title: `Create temporary PV ${pv.name} on the storage of PV ${original.name}`,
        reason:
          "A pod can mount only a bound PV, and binding the original would change it. The temporary PV names the same storage, is set to Retain, and belongs to no provisioner.",
        ...creating("pv"),
        done: [hasFields({ target: pv, expect: [phaseIs("Available")] })],
        waitsFor: "the temporary PV to be Available",
        undo: [removePv],
      },
      {
        title: `Create ${describeRef(claim)}`,
        reason: "The temporary PV is reserved for it, so no other PVC can bind to that.",
        ...creating("claim"),
        done: [hasFields({ target: claim, expect: [phaseIs("Bound")] })],
        waitsFor: "the PVC to be bound",
        undo: [removeClaim],
      },
    ],
    remove: [
      {
        ...removeClaim,
        reason: "The temporary PV is set to Retain, so the data stays. A detach needs that PV, so it is deleted last.",
        command: `${kubectl} delete ${objectArguments(claim)} --wait=false`,
      },
      {
        ...removePv,
        reason: `Only the temporary PV is deleted. PV ${original.name} and its storage stay as they were.`,
        command: [
          `${kubectl} patch ${objectArguments(pv)} --type=merge -p '{"spec":{"claimRef":{"uid":null}}}'`,
          `${kubectl} wait ${objectArguments(pv)} '--for=jsonpath={.status.phase}=Available'`,
          `${kubectl} delete ${objectArguments(pv)} --wait=false`,
        ].join("\n"),
      },
    ],
  };
}
