import { z } from "zod";
import { volumeOf } from "@/server/inventory/chains";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import { handleOfPv } from "@/server/inventory/disk-handles";
import { deletedOwnersOf } from "@/server/inventory/generated-volumes";
import type { Inventory } from "@/server/inventory/inventory";
import {
  KeptClaims,
  keptClaimKey,
  missingClaimOf,
  missingPvOf,
  type KeptClaim,
  type SavedPv,
} from "@/server/inventory/kept-records";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { disksFor } from "@/server/inventory/links";
import { overdrawnQuotas } from "@/server/inventory/quotas";
import { Fault } from "@/server/model/fault";
import type { Remedy } from "@/server/model/finding";
import { Namespaces, type Namespace } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import {
  Claims,
  PersistentVolumes,
  PROVISIONER_FINALIZER,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import type { Check, Choice, Confirmation } from "@/server/model/plan";
import { describeRef, kindId, qualifiedName } from "@/server/model/ref";
import { capitalize, listOf } from "@/server/model/words";
import { hasFields } from "../parts/checks";
import { retainStep } from "../parts/disposal";
import { rememberStep } from "../parts/remember";
import { claimRefFor, nameIsFree, obstaclesTo, saveClaim } from "../parts/saved-claim";
import { phaseIs, policyIs } from "../parts/steps";
import { commonOptions, definePlaybook, refusal, targetOf, type PlanDraft, type StepDraft } from "../playbook";
import { reserveStep, sameStorageWarnings } from "./rebind-volume";
import {
  awaitBoundStep,
  awaitProvisionerStep,
  group,
  guardsOf,
  letGoStep,
  recreateClaimStep,
  recreatePvStep,
  trialStep,
} from "./replacement";

const options = commonOptions.extend({
  replace: z.boolean().optional(),
  removeFinalizers: z.array(z.literal(PROVISIONER_FINALIZER)).default([]),
});

type Options = z.output<typeof options>;

/** A claim with its PV. Where that is gone, `live` is absent and `pv` is the manifest that we kept. */
interface Pair {
  claim: Claim;
  pv: SavedPv;
  live?: PersistentVolume;
}

const UNDO = { possible: true, text: "No data is touched. The old manifests are kept in the audit trail." };

function goingOf({ claim, live }: Pair): KubeObject[] {
  return [claim, live].flatMap((object) => (object?.deletedAt != null ? object : []));
}

/** The provisioner drops its own once the policy is Retain. */
function otherFinalizersOf(object: KubeObject): string[] {
  return object.finalizers.filter((each) => each !== PROVISIONER_FINALIZER && !guardsOf(object).includes(each));
}

function removedFrom(object: KubeObject, { removeFinalizers }: Options): string[] {
  return [...guardsOf(object), ...removeFinalizers.filter((each) => object.finalizers.includes(each))];
}

function namespaceOf(claim: Claim, inventory: Inventory): Namespace | undefined {
  return inventory.optional(() => inventory.at(claim).get(Namespaces, claim.namespace ?? ""));
}

function obstaclesIn(pair: Pair, inventory: Inventory): string[] {
  const { claim } = pair;
  const quotas = claim.deletedAt === null ? [] : inventory.optional(() => overdrawnQuotas(inventory.at(claim), claim));
  return [
    ...(namespaceOf(claim, inventory)?.deletedAt != null
      ? [`Namespace ${claim.namespace} is being deleted, so nothing can be created in it.`]
      : []),
    ...deletedOwnersOf(volumeOfClaim(claim, inventory), inventory).map(
      ({ owner }) => `${capitalize(describeRef(owner))} is being deleted, so a new PVC would be deleted again.`,
    ),
    ...quotas.map((quota) => `Quota ${qualifiedName(quota)} is over its limit, so it would refuse the new PVC.`),
    ...goingOf(pair).flatMap((object) =>
      otherFinalizersOf(object).map(
        (each) => `Finalizer ${each} would keep ${describeRef(object)} from being deleted.`,
      ),
    ),
  ];
}

function lastLook({ claim, pv, live }: Pair, inventory: Inventory): Check[] {
  const namespace = namespaceOf(claim, inventory);
  return [
    hasFields({ target: claim, expect: [{ path: ["spec", "volumeName"], value: pv.name }] }),
    live
      ? hasFields({
          target: live,
          expect: [policyIs("Retain"), { path: ["spec", "claimRef", "name"], value: claim.name }],
        })
      : nameIsFree({ target: { source: claim.source, kind: PersistentVolumes.kind, name: pv.name } }),
    ...(namespace?.status.phase === "Active" ? [hasFields({ target: namespace, expect: [phaseIs("Active")] })] : []),
  ];
}

/** Safety rule 12. All that can fail comes first, and the PV is back before the claim goes, so one record is always left. */
function replacementSteps(pair: Pair, chosen: Options, inventory: Inventory): StepDraft[] {
  const { claim, pv, live } = pair;
  const place = { source: claim.source, name: pv.name };
  const goingPv = live?.deletedAt != null ? live : undefined;
  const letGo = (object: KubeObject): StepDraft => letGoStep(object, removedFrom(object, chosen));
  const newPv = goingPv || !live ? [recreatePvStep(pv, claim)] : [];
  const awaited = goingPv?.finalizers.includes(PROVISIONER_FINALIZER) && chosen.removeFinalizers.length === 0;
  const before = goingPv ? [...(awaited ? [awaitProvisionerStep(goingPv)] : []), ...newPv.flatMap(trialStep)] : [];
  const swap = [...(goingPv ? [letGo(goingPv)] : []), ...newPv];

  if (claim.deletedAt !== null) {
    const { uid, owners } = claim;
    const kept: KeptClaim = { place: placeOfNotes(claim.source, inventory), uid, claim: saveClaim(claim, pv), owners };
    const newClaim = recreateClaimStep(kept, place, inventory);
    before.push(
      ...trialStep(newClaim),
      rememberStep(claim, KeptClaims, keptClaimKey(place, inventory), kept, {
        title: `Keep the manifest of ${describeRef(claim)}`,
        reason: "If the run stops after the old PVC is deleted, a finding offers to make it again from this.",
      }),
    );
    swap.push(letGo(claim), ...(live && !goingPv ? [reserveStep(live, kept.claim, { group })] : []), newClaim);
  }
  const looked = swap.map((step, i) =>
    i === 0 ? { ...step, preconditions: [...lastLook(pair, inventory), ...(step.preconditions ?? [])] } : step,
  );
  return [...before, ...looked, awaitBoundStep(claim, pv.name)];
}

/** Nobody has watched over the disk of a PV that is gone. */
function doubtsAbout({ claim, pv: saved }: Pair, inventory: Inventory): string[] {
  const pv = { ...saved, source: claim.source } as PersistentVolume;
  const handle = handleOfPv(pv, inventory.registry);
  const seen = handle && inventory.optional(() => disksFor(inventory, pv, handle)).length > 0;
  return [
    ...(seen
      ? []
      : ["No connected source shows its disk. If that is gone too, the PVC binds, but no pod can mount it."]),
    ...sameStorageWarnings(pv, inventory),
  ];
}

function consentsFor(object: KubeObject, chosen: Options): Confirmation[] {
  return removedFrom(object, chosen).map((finalizer) => ({
    id: `finalizer-${finalizer}`,
    prompt: `Type the finalizer's name to remove it from ${describeRef(object)}. ${finalizer === PROVISIONER_FINALIZER ? "With Retain, the provisioner has no disk to delete." : "Retain keeps the data safe until the object is created again."}`,
    expected: finalizer,
  }));
}

function choicesFor(live: PersistentVolume, replace: boolean, { removeFinalizers }: Options): Choice[] {
  const help = "For when the provisioner is not running. Otherwise the run waits for it to drop this itself.";
  const lastResort: Choice = {
    type: "many",
    option: "removeFinalizers",
    label: "Remove a finalizer, as a last resort",
    value: removeFinalizers,
    values: [{ value: PROVISIONER_FINALIZER, label: PROVISIONER_FINALIZER, help }],
  };
  return [
    {
      type: "toggle",
      option: "replace",
      label: "Create the deleted PVC or PV again",
      help: "Without this, the PV is only set to Retain.",
      value: replace,
    },
    ...(replace && live.deletedAt !== null && live.finalizers.includes(PROVISIONER_FINALIZER) ? [lastResort] : []),
  ];
}

function rescuePair(pair: Pair, chosen: Options, inventory: Inventory): Omit<PlanDraft, "title"> {
  const { claim, pv, live } = pair;
  const [going, obstacles] = [goingOf(pair), obstaclesIn(pair, inventory)];
  const replace = !live || (chosen.replace ?? obstacles.length === 0);
  const policy = reclaimPolicyOf(pv);
  const names = listOf(going.map(describeRef));
  const replaces = `A delete cannot be cancelled, so the run lets it finish and creates ${names} again, on the same disk.`;
  const setBack: Remedy = {
    playbook: "set-reclaim-policy",
    target: { source: claim.source, kind: PersistentVolumes.kind, name: pv.name },
    title: "Set the PV back to Delete",
    options: { policy },
  };
  return {
    summary: !live
      ? `Creates PV ${pv.name} again from the manifest that Unberth kept, on the same disk. No pod is stopped.${going.length > 0 ? ` ${replaces}` : ""}`
      : replace
        ? `Keeps the data, and stops no pod. The PV gets the policy Retain first. ${replaces}`
        : "Sets the PV to Retain, so the data stays on its disk. The delete itself still goes ahead.",
    undo: live ? UNDO : { possible: true, text: "No data is touched. The new PV has the policy Retain." },
    steps: [...(live ? retainStep(live) : []), ...(replace ? replacementSteps(pair, chosen, inventory) : [])],
    blockers: replace
      ? obstacles.map((message) => ({ message }))
      : policy === "Retain"
        ? [{ message: "Its PV is set to Retain already, so the data is safe." }]
        : [],
    warnings: [
      ...(live ? [] : doubtsAbout(pair, inventory)),
      ...(replace ? ["If a tool or an operator deleted it, that may delete it again."] : obstacles),
    ],
    confirmations: replace ? going.flatMap((object) => consentsFor(object, chosen)) : [],
    choices: live ? choicesFor(live, replace, chosen) : [],
    locks: [claim, ...(live ? [live] : [])],
    followUps: replace && policy === "Delete" ? [setBack] : [],
  };
}

/** Goes on from where a rescue stopped with the old claim gone. */
function finishRescue(pv: PersistentVolume, kept: KeptClaim, inventory: Inventory): Omit<PlanDraft, "title"> {
  const preconditions = [nameIsFree({ target: claimRefFor(pv.source, kept.claim) })];
  return {
    summary: `Makes PVC ${qualifiedName(kept.claim)} again, from the manifest that Unberth kept, and binds it to this PV.`,
    undo: UNDO,
    steps: [
      ...retainStep(pv),
      reserveStep(pv, kept.claim, { group, preconditions }),
      recreateClaimStep(kept, pv, inventory),
    ],
    blockers: obstaclesTo(pv.source, kept.claim, inventory),
  };
}

export const rescueVolume = definePlaybook({
  id: "rescue-volume",
  options,
  plan({ target, options: chosen }, inventory) {
    if (![Claims.id, PersistentVolumes.id].includes(kindId(target)))
      throw new Fault("bad-input", `This playbook takes a PVC or a PV, not a ${target.kind}.`);
    const title = `Rescue ${describeRef(target)}`;
    const { claim, pv: live } = volumeOf(targetOf(inventory, target), inventory) ?? {};
    const kept = !claim && live && missingClaimOf(live, inventory);
    if (kept) return { title, ...finishRescue(live, kept, inventory) };

    const pv = live ?? (claim && missingPvOf(claim, inventory));
    if (!pv && claim?.status.phase === "Lost")
      return refusal(title, {
        message: `Unberth has no manifest from which to make PV ${claim.spec.volumeName} again.`,
      });
    if (pv === live && claim?.deletedAt == null && live?.deletedAt == null)
      return refusal(title, { message: `${capitalize(describeRef(target))} is not being deleted.` });
    if (!claim || !pv)
      return refusal(title, { message: "It is not one of a bound PVC and PV, so there is no binding to save." });
    return { title, ...rescuePair({ claim, pv, live }, chosen, inventory) };
  },
});
