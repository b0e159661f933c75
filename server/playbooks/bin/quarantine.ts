import { z } from "zod";
import { volumeOf } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import {
  canQuarantine,
  PurgeOrders,
  QUARANTINE_HOLDER,
  quarantineOf,
  type PurgeOrder,
} from "@/server/inventory/quarantine";
import type { Edit } from "@/server/model/act";
import { Fault } from "@/server/model/fault";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import { reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import {
  QUARANTINE_ANNOTATION,
  QUARANTINE_TAG,
  SAVED_CLAIM_ANNOTATION,
  SAVED_POLICY_ANNOTATION,
} from "@/server/model/marks";
import type { Check } from "@/server/model/plan";
import { describeRef, kindId, refOf } from "@/server/model/ref";
import { chainOf, type Holder, type Volume } from "@/server/model/volume";
import { DAY, formatDuration, SECOND } from "@/server/model/words";
import { ownerConsentFor } from "../clouds/delete-disk";
import { deleteClaimSteps } from "../core/delete-volume";
import { deleteOptions } from "../core/deleter";
import { reviewHolders } from "../core/holder-review";
import { hasFields, isGone } from "../parts/checks";
import { typedName } from "../parts/confirmations";
import { contentsOf } from "../parts/contents";
import { describeDisk, markDiskStep } from "../parts/disks";
import { retainStep } from "../parts/disposal";
import { GRACE_HOLDER } from "../parts/grace";
import { overrulesOf } from "../parts/overrules";
import { rememberStep } from "../parts/remember";
import { yetToRetain } from "../parts/rest-of";
import { returnConsent, returnedClaimOf } from "../parts/returned-claim";
import { safetyCopyOf } from "../parts/safety-copy";
import { saveClaim } from "../parts/saved-claim";
import { patchStep, phaseIs, policyIs } from "../parts/steps";
import { wholePlanId } from "../parts/token";
import { needAllClaims } from "../parts/unseen";
import { isUnwanted } from "../parts/volume-checks";
import { definePlaybook, refusal, targetOf, type StepDraft, type StoppedRun } from "../playbook";
import { groundsOf, policyChecks, recordPolicyStep } from "./policy-steps";
import { unmarksIfStillBound } from "./take-back";

const options = deleteOptions.pick({ safetyCopy: true, overrule: true, overruleReason: true }).extend({
  days: z.number().positive().max(3650).optional(),
  /** Have it deleted, with no further question, once the quarantine has ended. */
  purge: z.boolean().default(false),
});

/** These end by themselves, and a purge waits for them. */
const OWN_HOLDERS = [QUARANTINE_HOLDER, GRACE_HOLDER];

export function annotation(key: string, value: string | null): Edit {
  const path = ["metadata", "annotations", key];
  return value === null ? { op: "unset", path } : { op: "set", path, value };
}

/** The policy to put back. A quarantine that stopped half-way has set Retain already. */
function policyBefore(pv: PersistentVolume, stopped: StoppedRun | undefined): string {
  const policy = reclaimPolicyOf(pv);
  const retainedBy = yetToRetain(stopped).has(pv.uid) ? undefined : stopped;
  // A mark that was put on speaks for itself. If it has come off since, the policy was put back with it.
  const planned = retainedBy?.plan.steps
    .filter(({ id }) => !retainedBy.history?.times.has(id))
    .flatMap(({ act }) => (act?.type === "patch" && act.target.uid === pv.uid ? act.edits : []))
    .flatMap((edit) =>
      edit.op === "set" && edit.path.at(-1) === SAVED_POLICY_ANNOTATION ? (edit.value as string) : [],
    );
  const marked = QUARANTINE_ANNOTATION in pv.annotations ? pv.annotations[SAVED_POLICY_ANNOTATION] : undefined;
  return policy === "Retain" ? (marked ?? planned?.[0] ?? policy) : policy;
}

function pvSteps(
  { claim }: Volume,
  pv: PersistentVolume,
  stopped: StoppedRun | undefined,
  until: number,
  overruled: Holder[],
  unwanted: Check,
): StepDraft[] {
  const policy = policyBefore(pv, stopped);
  const saved = claim
    ? [
        annotation(SAVED_CLAIM_ANNOTATION, JSON.stringify(saveClaim(claim, pv))),
        annotation(SAVED_POLICY_ANNOTATION, policy),
      ]
    : [];
  const mark = patchStep(pv, {
    title: `Mark ${describeRef(pv)} as quarantined`,
    reason: claim
      ? "The mark holds the PVC's manifest, so that restoring needs nothing but the PV."
      : "The mark is on the object itself, so that everyone who reads it sees it.",
    preconditions: [unwanted],
    expect: [policyIs("Retain")],
    edits: [annotation(QUARANTINE_ANNOTATION, new Date(until).toISOString()), ...saved],
  });
  const release = claim
    ? deleteClaimSteps(claim, overruled, unwanted, {
        reason: "The PV is set to Retain, so it keeps its disk and its data.",
        preconditions: [hasFields({ target: pv, expect: [policyIs("Retain")] })],
        done: [isGone({ target: claim }), hasFields({ target: pv, expect: [phaseIs("Released")] })],
        waitsFor: `${describeRef(claim)} to be deleted, and its PV to be Released`,
        takeBack: unmarksIfStillBound({ pv, claim, policy }),
      })
    : [];
  return [...retainStep(pv, [unwanted]), mark, ...release];
}

function markSteps(
  volume: Volume,
  stopped: StoppedRun | undefined,
  until: number,
  overruled: Holder[],
  unwanted: Check,
  diskChecks: Check[],
): StepDraft[] {
  const {
    pv,
    disks: [disk],
  } = volume;
  if (pv) return pvSteps(volume, pv, stopped, until, overruled, unwanted);
  const reason = "The mark is on the disk itself, so that everyone who reads it sees it.";
  return disk
    ? [
        markDiskStep(disk, {
          title: `Mark ${describeDisk(disk)} as quarantined`,
          reason,
          preconditions: [unwanted, ...diskChecks],
          tags: { [QUARANTINE_TAG]: String(until / SECOND) },
        }),
      ]
    : [];
}

function orderSteps(
  volume: Volume,
  terms: Omit<PurgeOrder, "target" | "at" | "claimUid" | "bytes">,
  purge: boolean,
  inventory: Inventory,
): StepDraft[] {
  const marked = volume.pv ?? volume.head;
  if (!purge && !inventory.recall(PurgeOrders, marked.uid)) return [];
  const order = {
    target: refOf(marked),
    at: inventory.now,
    claimUid: volume.pv?.spec.claimRef?.uid ?? null,
    bytes: volume.bytes,
    ...terms,
  };
  return [
    rememberStep(marked, PurgeOrders, marked.uid, purge ? order : null, {
      title: purge ? "Schedule the purge" : "Cancel the scheduled purge",
      reason:
        "A purge deletes the volume when its quarantine ends, after checking it again. It runs only if it was scheduled.",
    }),
  ];
}

/** Moves an orphan to the recycle bin. No data is destroyed, so it takes one click. */
export const quarantine = definePlaybook({
  id: "quarantine",
  options,
  plan({ target, options: chosen, planId, stopped, policy }, inventory) {
    const volume = volumeOf(targetOf(inventory, target), inventory);
    if (!volume) throw new Fault("bad-input", "This playbook takes a PVC, a PV, or a disk that no PV names.");
    const { head, claim, pv } = volume;
    const title = `Quarantine ${describeRef(head)}`;
    if (!canQuarantine(volume))
      return refusal(title, { message: "It cannot be quarantined: it has no PV or disk to keep its data on." });
    if (claim?.deletedAt != null || pv?.deletedAt != null)
      return refusal(title, { message: "It is already being deleted." });
    if (pv) needAllClaims(pv.source, inventory);

    // Asking again for what is already in the bin sets a new period.
    const renewed = quarantineOf(volume) ? OWN_HOLDERS : [];
    const { overruled, ...holderReview } = reviewHolders(volume, chosen, inventory, renewed);
    const unwanted = isUnwanted({ target: head, ...overrulesOf(overruled) });
    const period = policy?.quarantineMs ?? (chosen.days ? chosen.days * DAY : inventory.settings.quarantineMs);
    const until = Math.ceil((inventory.now + period) / SECOND) * SECOND;
    // By then it has no claim to take a VolumeSnapshot of, so only a cloud can make the copy. A policy, which has
    // nobody to ask whether it may do without, takes the snapshot now.
    const copy = safetyCopyOf(
      volume,
      {
        wanted: chosen.purge && chosen.safetyCopy,
        planId,
        outsideCluster: !policy,
        preconditions: [unwanted],
        aheadMs: period,
      },
      inventory,
    );
    const snapshot = copy.steps.find(({ target: made }) => kindId(made) === Snapshots.id);
    const after = chosen.purge
      ? `Then it is deleted, with ${copy.undo.possible ? "a" : "no"} safety copy.`
      : "Then it is listed as an orphan again.";
    const returned = pv && returnedClaimOf(pv, inventory);
    const terms = {
      until,
      safetyCopy: copy.undo.possible,
      planId: wholePlanId(planId),
      ...overrulesOf(overruled.filter(({ id }) => !OWN_HOLDERS.includes(id))),
      overruleReason: chosen.overruleReason,
      returnedUid: returned?.uid,
      ...(policy && { policy: policy.terms, grounds: groundsOf(volume, inventory), snapshot: snapshot?.target }),
    };
    const checks = policy ? policyChecks(volume, inventory) : [];
    return {
      title,
      summary: `${claim ? "Deletes the PVC, and keeps its data on the PV." : "Marks it as quarantined, and keeps its data."} No running pod is stopped. It stays in the recycle bin for ${formatDuration(period)}, and costs as much as now. ${after}`,
      undo: {
        possible: true,
        text: `No data is destroyed${chosen.purge ? " until the period ends" : ""}. One click in the recycle bin ${claim ? "brings the PVC back, bound to the same disk" : "takes it out again"}.`,
      },
      steps: [
        ...(snapshot ? [snapshot] : []),
        ...markSteps(volume, stopped, until, overruled, unwanted, checks),
        ...(policy ? [recordPolicyStep(volume, policy.terms, until, inventory)] : []),
        ...orderSteps(volume, terms, chosen.purge, inventory),
      ],
      contents: contentsOf(target, inventory),
      blockers: holderReview.blockers,
      warnings: holderReview.warnings,
      confirmations: chosen.purge
        ? [
            typedName(head, `Its data will be destroyed in ${formatDuration(period)}, unless it is restored.`),
            ...(returned ? [returnConsent(returned)] : []),
            ...volume.disks.flatMap((disk) => (disk === head ? ownerConsentFor(disk, inventory) : [])),
          ]
        : [],
      choices: [
        ...holderReview.choices,
        { type: "number", option: "days", label: "Days in the bin", value: period / DAY },
        {
          type: "toggle",
          option: "purge",
          label: "Delete it automatically afterwards",
          help: "Only if nothing new wants it then, and its PVC has not come back.",
          value: chosen.purge,
        },
        ...(chosen.purge ? copy.choices : []),
      ],
      locks: chainOf(volume),
      affects: chosen.purge ? chainOf(volume) : [],
    };
  },
});
