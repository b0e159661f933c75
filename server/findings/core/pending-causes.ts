import type { Inventory } from "@/server/inventory/inventory";
import { pvsAwaitedBy, warningsAbout } from "@/server/inventory/links";
import { NO_PROVISIONER } from "@/server/inventory/placement";
import { provisionerAskedFor, SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import { dataSourceOf, PersistentVolumes, StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import type { Pod } from "@/server/model/kubernetes/workloads";
import { parseQuantity } from "@/server/model/quantity";
import type { Ref } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import { schedulingBlockageOf } from "../pods/scheduling/diagnose";
import { mentions, reportOn } from "../pods/scheduling/scheduler-report";

export interface PendingCause {
  text: string;
  /** For a row, where `text` names a PV or quotes an error. */
  brief?: string;
  nextStep: string;
  ref?: Ref;
}

/** Next to nothing in a Pending claim's spec can be edited. */
const AGAIN = "delete the PVC and create it again";

const NO_CLASS = "It has no StorageClass, and no PV matches it.";

function namedPvCause(claim: Claim, name: string, inventory: Inventory): PendingCause {
  const { value: pv, gaps } = inventory.probe(() => inventory.at(claim).get(PersistentVolumes, name));
  const asks = `It asks for PV ${name}`;
  if (!pv && gaps.length > 0)
    return {
      text: `${asks}, and has not been bound to it.`,
      brief: "It has not been bound to the PV that it asks for.",
      nextStep: `Ask someone who may read PVs whether ${name} exists, is Available, and matches the PVC's size, StorageClass and modes.`,
    };
  if (!pv)
    return {
      text: `${asks}, which does not exist.`,
      brief: "The PV that it asks for does not exist.",
      nextStep: `Create PV ${name}, or ${AGAIN} without volumeName.`,
    };
  const former = `${pv.spec.claimRef?.namespace}/${pv.spec.claimRef?.name}`;
  if (pv.status.phase === "Released")
    return {
      text: `${asks}, which is Released. Its claimRef still names an earlier PVC ${former}.`,
      brief: "The PV that it asks for is Released, and still names an earlier PVC.",
      nextStep: "Rebind the PV to this PVC, which then gets the earlier PVC's data.",
      ref: pv,
    };
  if (pv.status.phase === "Bound")
    return {
      text: `${asks}, which is bound to PVC ${former}.`,
      brief: "The PV that it asks for is bound to another PVC.",
      nextStep: `A PV takes one PVC. Use that PVC, or ${AGAIN} with another volumeName.`,
      ref: pv,
    };
  return {
    text: `${asks}, which does not match its size, StorageClass or modes.`,
    brief: "The PV that it asks for has another size, StorageClass or mode.",
    nextStep: `Compare the two, then ${AGAIN} with the PV's StorageClass and modes, and no more than its size.`,
    ref: pv,
  };
}

function smallerThanSnapshot(claim: Claim, inventory: Inventory): PendingCause | undefined {
  const source = dataSourceOf(claim);
  if (source?.kind !== Snapshots.kind) return undefined;
  const snapshot = inventory.optional(() =>
    inventory.at(claim).get(Snapshots, source.name, source.namespace ?? claim.namespace),
  );
  const [asked, needed] = [claim.spec.resources?.requests?.storage, snapshot?.status.restoreSize].map(parseQuantity);
  if (!asked || !needed || asked >= needed) return undefined;
  return {
    text: `It asks for ${formatBytes(asked)}, and snapshot ${source.name} needs ${formatBytes(needed)} to be restored.`,
    brief: `It asks for ${formatBytes(asked)}, and its snapshot needs ${formatBytes(needed)}.`,
    nextStep: `Keep the snapshot, and ${AGAIN} with a request of at least ${snapshot?.status.restoreSize}.`,
    ref: snapshot,
  };
}

function noMatch(className: string | undefined, text: string): PendingCause {
  const pv = className ? `a PV of StorageClass ${className}` : "a PV with no StorageClass";
  return {
    text,
    nextStep: `Create ${pv} that has the PVC's size and modes, or ${AGAIN} with a StorageClass that provisions volumes.`,
  };
}

/** `provisioner` is undefined where neither the class nor the claim names one. */
function provisioningCause(claim: Claim, provisioner: string | undefined, inventory: Inventory): PendingCause | null {
  const warning = warningsAbout(inventory, claim)[0]?.message;
  const tooSmall = smallerThanSnapshot(claim, inventory);
  if (tooSmall) return tooSmall;
  const who = provisioner ? `provisioner ${provisioner}` : "the provisioner of its StorageClass";
  if (warning)
    return {
      text: warning,
      brief: "Provisioning its volume fails.",
      nextStep: `Fix what the error names, and it is tried again. The log of ${who} may say more. If the PVC itself is wrong, ${AGAIN}.`,
    };
  // Copying data in can take hours, and reports nothing while all is well.
  const { graceMs, stuckAfterMs } = inventory.settings;
  if (!provisioner || (dataSourceOf(claim) && !inventory.isOlderThan(claim.createdAt, Math.max(graceMs, stuckAfterMs))))
    return null;
  return {
    text: `Provisioner ${provisioner} has not made a volume, and has reported no error. It may not be running.`,
    brief: "Its provisioner has not made a volume, and may not be running.",
    nextStep: `Check that ${who} is installed and that its controller pod is running, and read its log.`,
  };
}

function causeWithoutClass(claim: Claim, pods: readonly Pod[], inventory: Inventory): PendingCause | null {
  const provisioner = provisionerAskedFor(claim);
  const cause = provisioningCause(claim, provisioner, inventory);
  if (cause || provisioner) return cause;
  // The scheduler says this of a pod with any such claim, so it tells only of a pod's sole claim.
  const isAwaited = (pod: Pod): boolean =>
    pod.spec.volumes?.length === 1 && mentions(reportOn(pod, inventory), "unbound-claim");
  const { storageClassName } = claim.spec;
  return pods.some(isAwaited)
    ? noMatch(storageClassName, "No PV matches it, and no provisioner has been asked for one.")
    : null;
}

function generalCause(claim: Claim, pods: readonly Pod[], inventory: Inventory): PendingCause | null {
  const cluster = inventory.at(claim);
  const { volumeName, storageClassName } = claim.spec;
  if (volumeName) return namedPvCause(claim, volumeName, inventory);
  if (!storageClassName)
    return {
      ...noMatch(undefined, warningsAbout(inventory, claim)[0]?.message ?? NO_CLASS),
      brief: NO_CLASS,
    };
  const { value: storageClass, gaps } = inventory.probe(() => cluster.get(StorageClasses, storageClassName));
  if (gaps.length > 0) return causeWithoutClass(claim, pods, inventory);
  if (!storageClass)
    return {
      text: `Its StorageClass ${storageClassName} does not exist, and no PV matches it.`,
      nextStep: `Create StorageClass ${storageClassName}, or ${AGAIN} with one that exists.`,
    };
  if (storageClass.volumeBindingMode === "WaitForFirstConsumer" && !(SELECTED_NODE in claim.annotations)) return null;
  if (storageClass.provisioner === NO_PROVISIONER)
    return {
      ...noMatch(storageClassName, `StorageClass ${storageClassName} provisions no volumes, and no PV matches it.`),
      ref: storageClass,
    };
  const cause = provisioningCause(claim, storageClass.provisioner, inventory);
  return cause && { ref: storageClass, ...cause };
}

/** Why no node can be found for a claim that waits for one. */
function placementCause(claim: Claim, pods: readonly Pod[], inventory: Inventory): PendingCause | undefined {
  return pods
    .flatMap((pod) => schedulingBlockageOf(pod, inventory) ?? [])
    .find(({ claims }) => claims.some(({ uid }) => uid === claim.uid));
}

/** Null when waiting is what the claim should be doing, or when its pod's finding says why it waits. */
export function pendingCauseOf(claim: Claim, pods: readonly Pod[], inventory: Inventory): PendingCause | null {
  const general = generalCause(claim, pods, inventory);
  const [pv] = inventory.optional(() => pvsAwaitedBy(inventory.at(claim), claim));
  const cause = pv && (general ?? placementCause(claim, pods, inventory));
  if (!cause) return general;
  return {
    text: `PV ${pv.name} is Released, and its claimRef still names an earlier PVC of this name. ${cause.text}`,
    brief: "It is Pending, and a Released PV has the data of an earlier PVC of this name.",
    nextStep: `If the PVC should have that PV's data, rebind the PV to it. Otherwise: ${cause.nextStep}`,
    ref: pv,
  };
}
