import type { Inventory } from "@/server/inventory/inventory";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Check, Judgement } from "@/server/model/plan";
import { formatQuantity } from "@/server/model/quantity";
import type { Ref } from "@/server/model/ref";
import { failed, goneOrReplaced } from "../check";
import { hasFields } from "../parts/checks";
import { guardedPatch } from "../parts/guarded-patch";
import type { StepDraft } from "../playbook";

const REQUESTED_SIZE = ["spec", "resources", "requests", "storage"] as const;
export const FOLLOW_SECONDS = 900;

export function onClaim(ref: Ref, inventory: Inventory, judge: (claim: Claim) => Judgement): Judgement {
  const claim = inventory.resolve(ref, Claims);
  if (!claim) return goneOrReplaced(ref);
  // Such a claim has no expansion under way, which must not pass for one that has finished.
  return claim.status.phase === "Lost" ? failed("The PVC is Lost: its PV was deleted.") : judge(claim);
}

/** The dry run and the patch, which go through only while the claim requests what it did when it was planned. */
export function requestSizeSteps(
  claim: Claim,
  bytes: number,
  { title, reason, guard }: { title: string; reason: string; guard: Check },
): StepDraft[] {
  const expect = [{ path: REQUESTED_SIZE, value: claim.spec.resources?.requests?.storage ?? null }];
  return guardedPatch(claim, title, {
    reason,
    edits: [{ op: "set", path: REQUESTED_SIZE, value: formatQuantity(bytes) }],
    expect,
    preconditions: [hasFields({ target: claim, expect }), guard],
  });
}
