import { z } from "zod";
import { expansionOf, hasResizeStatus, isRefused, requestedBytes, type Expansion } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { cloudAdviceOn } from "@/server/inventory/size-limits";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Judgement } from "@/server/model/plan";
import { parseQuantity } from "@/server/model/quantity";
import { describeRef, refOf } from "@/server/model/ref";
import { formatBytes, GIB, MIB } from "@/server/model/words";
import { optionalText, storedRef } from "../arguments";
import { defineCheck, failed, met, pending } from "../check";
import { commonOptions, definePlaybook, refusal, targetOf } from "../playbook";
import { FOLLOW_SECONDS, onClaim, requestSizeSteps } from "./request-size";

export const loweringHelps = defineCheck({
  type: "lowering-helps",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `A lower request can still end the expansion of ${describeRef(claim)}.`,
  judge: ({ claim: ref }, inventory) =>
    onClaim(ref, inventory, (claim) => {
      const expansion = expansionOf(claim, inventory);
      if (!expansion) return failed("The expansion has finished.");
      return expansion.whyNot ? failed(expansion.whyNot) : met();
    }),
});

const loweringArgs = z.object({
  claim: storedRef,
  bytes: z.number(),
  /** The size that is being given up. */
  larger: z.number().optional(),
  /** The node refused that size, so the PV's proves nothing, and only the node can finish. */
  byNode: z.boolean().optional(),
});
type Lowering = z.infer<typeof loweringArgs>;

/** A driver may round a size up, so capacity decides only where the resizer has not said which it was working on. */
function largerLanded(claim: Claim, size: number, { bytes, larger = Infinity }: Lowering): Judgement | null {
  const allocated = parseQuantity(claim.status.allocatedResources?.storage) ?? 0;
  const landed = allocated >= bytes ? allocated > bytes : size >= larger;
  return landed
    ? failed(`The larger size was applied first: the disk has ${formatBytes(size)}, and never shrinks.`)
    : null;
}

function outcome(claim: Claim, lowering: Lowering, inventory: Inventory): Judgement {
  const { bytes, byNode } = lowering;
  const { capacity } = claim.status;
  if (requestedBytes(claim) !== bytes) return failed("Someone has since requested another size.");
  const expansion = expansionOf(claim, inventory);
  if (!expansion) {
    if (hasResizeStatus(claim)) return pending("The resizer has not yet cleared its status.");
    const size = parseQuantity(capacity?.storage) ?? 0;
    return largerLanded(claim, size, lowering) ?? met(`Grown: the volume has ${capacity?.storage}.`);
  }
  const { phase, attempted, floor, summary, error } = expansion;
  const onNode = phase === "on-node" || phase === "node-failing";
  if (onNode && !byNode && floor >= bytes) return largerLanded(claim, floor, lowering) ?? met(summary);
  if (attempted !== bytes) {
    const only = byNode ? " It does so only for a driver that expands on the node alone." : "";
    return pending(`The resizer has not yet taken up the lower request.${only}`);
  }
  if (phase === "on-node") return pending(`The node has yet to grow the volume to ${formatBytes(bytes)}.`);
  // While a call is open, the error beside it may still be about the larger size.
  return isRefused(expansion)
    ? failed(`${summary} ${error ?? ""}`.trim())
    : pending(`Growing to ${formatBytes(bytes)}.${error ? ` The last error: ${error}` : ""}`);
}

export const expansionFinished = defineCheck({
  type: "expansion-finished",
  args: loweringArgs,
  text: ({ claim, bytes }) => `The disk of ${describeRef(claim)} has grown to ${formatBytes(bytes)}.`,
  judge: (lowering, inventory) => onClaim(lowering.claim, inventory, (claim) => outcome(claim, lowering, inventory)),
});

/** The original size is refused, so the least that works is the next whole unit above it. */
function smallestSize({ floor, ceiling }: Expansion): string {
  const gib = Math.floor(floor / GIB) + 1;
  return gib * GIB < ceiling ? `${gib}Gi` : `${Math.floor(floor / MIB) + 1}Mi`;
}

function faultIn(size: string, bytes: number | null, { floor, ceiling }: Expansion): string | null {
  if (bytes === null) return `"${size}" is not a size. Write it like 20Gi.`;
  if (bytes <= floor)
    return `The request must stay above the present ${formatBytes(floor)}: the original size is refused, and nothing ever shrinks.`;
  return bytes >= ceiling ? `${size} is not lower than the ${formatBytes(ceiling)} that is to be replaced.` : null;
}

export const recoverExpansion = definePlaybook({
  id: "recover-expansion",
  options: commonOptions.extend({ size: optionalText }),
  plan({ target, options }, inventory) {
    const claim = targetOf(inventory, target, Claims);
    const title = `Lower the size request of ${describeRef(claim)}`;
    const expansion = expansionOf(claim, inventory);
    if (!expansion) return refusal(title, { message: "The PVC has no unfinished expansion.", needless: true });
    if (expansion.whyNot) {
      const needless = expansion.phase === "on-node" || undefined;
      return refusal(title, { message: `${expansion.summary} ${expansion.whyNot}`, needless });
    }

    const size = options.size ?? smallestSize(expansion);
    const bytes = parseQuantity(size);
    const help = `Above ${formatBytes(expansion.floor)} and below ${formatBytes(expansion.ceiling)}.`;
    const choices = [{ type: "text" as const, option: "size", label: "New size", help, value: size }];
    const fault = faultIn(size, bytes, expansion);
    if (fault || bytes === null) return { ...refusal(title, { message: fault ?? "" }), choices };

    return {
      title,
      summary: `${expansion.summary} This asks for ${size} instead, and follows the PVC until the disk has grown.`,
      undo: { possible: false, text: `No data is touched. The disk grows to ${size}, and can never shrink again.` },
      choices,
      warnings: [...(expansion.caveat ? [expansion.caveat] : []), ...cloudAdviceOn(claim, inventory)],
      steps: [
        ...requestSizeSteps(claim, bytes, {
          title: `Request ${size} for ${describeRef(claim)}`,
          reason: "The resizer drops the larger size once it sees a lower one, and quota falls with it.",
          guard: loweringHelps({ claim }),
        }),
        {
          title: `Wait until the disk has grown to ${size}`,
          reason: "The patch only asks. The resizer and the driver decide.",
          target: refOf(claim),
          done: [
            expansionFinished({ claim, bytes, larger: expansion.ceiling, byNode: expansion.phase === "node-refused" }),
          ],
          waitsFor: "the resizer to grow the disk",
          deadlineSeconds: FOLLOW_SECONDS,
        },
      ],
    };
  },
});
