import type { Inventory } from "@/server/inventory/inventory";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Check } from "@/server/model/plan";
import { describeRef, refOf } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { hasFields, isGone } from "../../parts/checks";
import { diskHasTags, diskIsFree, keepTags, liveDiskOf } from "../../parts/disks";
import { destroyPvSteps, reclaimMethodOf, NOT_KEPT, retainStep } from "../../parts/disposal";
import { safetyCopyOf, type SafetyCopyRequest } from "../../parts/safety-copy";
import { deleteStep, phaseIs, policyIs } from "../../parts/steps";
import { isDetached, ownsItsDisk } from "../../parts/volume-checks";
import type { StepDraft } from "../../playbook";
import { detachesFromGoneMachines, hasNoPods, isGoneOrUnmarked, leftoverIsFree } from "./checks";
import { isNamedNowhereElse } from "./takeover";
import type { VolumeOutcome } from "./volume-outcomes";
import { stopWorkloads } from "./workloads";

type WithPv = Volume & { pv: PersistentVolume };

/** Makes a step that only looks: at the keepers' protection, and at these checks. */
export type Gate = (title: string, reason: string, checks: Check[]) => StepDraft;

function hasPv(volume: Volume): volume is WithPv {
  return volume.pv !== undefined;
}

function pvIsStillDoomed(pv: PersistentVolume): Check[] {
  const claimUid = { path: ["spec", "claimRef", "uid"], value: pv.spec.claimRef?.uid ?? null };
  return [ownsItsDisk({ target: pv }), hasFields({ target: pv, expect: [policyIs("Retain"), NOT_KEPT, claimUid] })];
}

/** The checks of `pvIsStillDoomed` still hold once the disk is gone. These do not. */
function storageIsStillDoomed(volume: WithPv, inventory: Inventory): Check[] {
  const { claim, pv, backend } = volume;
  const disk = liveDiskOf(volume, inventory);
  return [
    isNamedNowhereElse({ target: pv }),
    ...[claim, backend].flatMap((target) => (target ? isGoneOrUnmarked({ target }) : [])),
    ...(disk ? [diskHasTags({ target: disk, tags: keepTags(disk, null, inventory.registry) })] : []),
  ];
}

/** It has Retain, no other PV shares its storage, and no link has a keep mark. Its claim may be gone. */
function isStillDoomed(volume: WithPv, inventory: Inventory): Check[] {
  return [...pvIsStillDoomed(volume.pv), ...storageIsStillDoomed(volume, inventory)];
}

function isUnmounted({ claim, pv }: WithPv): Check[] {
  return [...(claim ? [hasNoPods({ claim })] : []), isDetached({ target: pv })];
}

function awaitUnmounted({ volume, keep, attachedOutside }: VolumeOutcome, inventory: Inventory): StepDraft[] {
  const disk = attachedOutside ? undefined : liveDiskOf(volume, inventory);
  const mustDetach = !keep && disk !== undefined && disk.attachments.length > 0;
  if (!hasPv(volume) || (volume.users.length === 0 && volume.attachments.length === 0 && !mustDetach)) return [];
  return [
    {
      title: `Wait until ${describeRef(volume.claim ?? volume.pv)} is unmounted and detached`,
      reason: "The CSI driver is still up to do this cleanly, and the data is then at rest.",
      target: refOf(volume.pv),
      ...(mustDetach && { repair: detachesFromGoneMachines({ target: disk }) }),
      done: [...isUnmounted(volume), ...(disk ? [leftoverIsFree({ target: disk })] : [])],
      waitsFor: "its pods to stop and its disk to detach",
      deadlineSeconds: 900,
    },
  ];
}

/** A VolumeSnapshot will not do: it needs the claim, which may be gone by now, and it goes with the cluster. */
function copyAtRest(volume: WithPv, copying: SafetyCopyRequest, inventory: Inventory): StepDraft[] {
  const disk = liveDiskOf(volume, inventory);
  const preconditions = [...isUnmounted(volume), ...(disk ? [diskIsFree({ target: disk })] : [])];
  return safetyCopyOf(volume, { ...copying, outsideCluster: true }, inventory).steps.map((step) =>
    step.act?.type === "copy-disk" ? { ...step, preconditions } : step,
  );
}

function releaseSteps(volume: WithPv, inventory: Inventory): StepDraft[] {
  const { claim, pv } = volume;
  if (!claim) return [];
  return [
    deleteStep(claim, {
      reason: "Its PV has Retain, so this destroys nothing. The PVC may have been deleted with its workload already.",
      preconditions: [...isStillDoomed(volume, inventory), hasNoPods({ claim })],
      done: [isGone({ target: claim }), hasFields({ target: pv, expect: [phaseIs("Released")] })],
    }),
  ];
}

/** The first of these steps lets the disk go, and the rest see it and its PV gone. */
function destroySteps(volume: WithPv, inventory: Inventory): StepDraft[] {
  const { claim, pv } = volume;
  const by = reclaimMethodOf(volume, pv, inventory).by === "cloud" ? "cloud" : "provisioner";
  const phase = claim ? "Released" : (pv.status.phase ?? "Available");
  const unclaimed = { volume, pv, phase, policy: "Retain" as const, preconditions: pvIsStillDoomed(pv) };
  return destroyPvSteps(unclaimed, by, inventory).map((step, i) =>
    i === 0
      ? { ...step, preconditions: [...(step.preconditions ?? []), ...storageIsStillDoomed(volume, inventory)] }
      : step,
  );
}

/**
 * Empties the cluster of the doomed volumes while its CSI driver is up, and unmounts the keepers. Any controller may
 * delete a claim once its workload goes, so every doomed PV has Retain until every copy is usable.
 */
export function drainSteps(
  outcomes: readonly VolumeOutcome[],
  copying: SafetyCopyRequest,
  gate: Gate,
  inventory: Inventory,
): StepDraft[] {
  const going = outcomes.flatMap(({ keep, volume }) => (!keep && hasPv(volume) ? volume : []));
  const stopped = outcomes.filter(({ volume, staysUp }) => hasPv(volume) && !staysUp);
  const stillDoomed = going.flatMap((volume) => isStillDoomed(volume, inventory));
  const copies = going.flatMap((volume) => copyAtRest(volume, copying, inventory));
  const destroying = going.map((volume) => destroySteps(volume, inventory));
  const ifAnyGo = (step: StepDraft): StepDraft[] => (going.length > 0 ? [step] : []);
  return [
    ...going.flatMap(({ pv }) => retainStep(pv)),
    ...ifAnyGo(
      gate(
        "Check that every volume to be deleted is set to Retain",
        "Deleting a workload can delete its PVC, and that must not delete the disk yet.",
        stillDoomed,
      ),
    ),
    ...stopWorkloads(
      stopped.map(({ volume }) => volume),
      inventory,
    ),
    ...stopped.flatMap((outcome) => awaitUnmounted(outcome, inventory)),
    ...copies,
    ...ifAnyGo(
      gate(
        "Check again before any disk is deleted",
        "A keep mark or another PV may have turned up since the run began.",
        [...stillDoomed, ...copies.flatMap(({ done = [] }) => done)],
      ),
    ),
    ...going.flatMap((volume) => releaseSteps(volume, inventory)),
    ...destroying.flatMap((steps) => steps.slice(0, 1)),
    ...destroying.flatMap((steps) => steps.slice(1)),
  ];
}
