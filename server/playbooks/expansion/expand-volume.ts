import { z } from "zod";
import { offerMove } from "@/server/findings/move/offer";
import { sizeOwnersOf } from "@/server/holders/size-owners";
import { whyNotExpandable } from "@/server/inventory/expandability";
import { expansionOf, isRefused, requestedBytes } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import {
  cloudAdviceOn,
  presentSize,
  sizeLimitsOf,
  suggestedSize,
  type SizeLimit,
} from "@/server/inventory/size-limits";
import type { Remedy } from "@/server/model/finding";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { describeRef, refOf } from "@/server/model/ref";
import { formatBytes } from "@/server/model/words";
import { optionalText, storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { commonOptions, definePlaybook, refusal, targetOf, type StoppedRun } from "../playbook";
import { followSteps } from "./follow-expansion";
import { onClaim, requestSizeSteps } from "./request-size";
import { sizeTable } from "./size-table";

export const canExpand = defineCheck({
  type: "expandable",
  args: z.object({ claim: storedRef }),
  text: ({ claim }) => `Nothing keeps ${describeRef(claim)} from being expanded.`,
  judge: ({ claim: ref }, inventory) =>
    onClaim(ref, inventory, (claim) => {
      const obstacle = whyNotExpandable(claim, inventory);
      return obstacle ? failed(`The PVC can no longer be expanded. ${obstacle.text}`) : met();
    }),
});

/** Planning again must not add to a size that the stopped run has already asked for. */
function sizeOf(stopped: StoppedRun | undefined): string | undefined {
  const value = stopped?.plan.choices.find(({ option }) => option === "size")?.value;
  return typeof value === "string" ? value : undefined;
}

function faultsIn(bytes: number, claim: Claim, exceeded: readonly SizeLimit[], inventory: Inventory): Blocker[] {
  const present = presentSize(claim);
  if (bytes <= present) {
    const [remedy] =
      bytes > 0 && bytes < present
        ? offerMove([claim], `to ${formatBytes(bytes)}`, { size: formatQuantity(bytes) }, inventory)
        : [];
    const message = `${formatBytes(bytes)} is no more than the ${formatBytes(present)} that it has. No volume shrinks.`;
    return [remedy ? { message: `${message} Its data can move to a smaller one.`, remedy } : { message }];
  }
  // The API server would take it, and cut it down to a number that no later check could recognise.
  if (!Number.isSafeInteger(bytes)) return [{ message: "That is larger than any volume can be. Check its unit." }];
  return exceeded.filter(({ isAdvice }) => !isAdvice).map(({ text, nextStep }) => ({ message: `${text} ${nextStep}` }));
}

export const expandVolume = definePlaybook({
  id: "expand-volume",
  options: commonOptions.extend({ size: optionalText }),
  plan({ target, options, stopped }, inventory) {
    const claim = targetOf(inventory, target, Claims);
    const title = `Expand ${describeRef(claim)}`;
    const obstacle = whyNotExpandable(claim, inventory);
    if (obstacle) {
      const size = options.size ?? suggestedSize(claim, []);
      const [remedy] = offerMove([claim], "to a larger volume", { size }, inventory);
      return refusal(title, { message: `${obstacle.text} ${obstacle.nextStep}`, remedy });
    }

    const expansion = inventory.probe(() => expansionOf(claim, inventory)).value;
    const limits = sizeLimitsOf(claim, inventory);
    const size =
      options.size ??
      sizeOf(stopped) ??
      (expansion ? formatQuantity(expansion.requested) : suggestedSize(claim, limits));
    const bytes = parseQuantity(size);
    const help = `It has ${claim.status.capacity?.storage} now. Write it like 20Gi.`;
    const choices = [{ type: "text" as const, option: "size", label: "New size", help, value: size }];
    const refuse = (...blockers: Blocker[]) => ({ ...refusal(title, ...blockers), choices });
    if (bytes === null) return refuse({ message: `"${size}" is not a size. Write it like 20Gi.` });

    const lower: Remedy = { playbook: "recover-expansion", target: refOf(claim), title: "Lower the request" };
    if (expansion && (isRefused(expansion) || bytes !== requestedBytes(claim)))
      return refuse({
        message: `An expansion is under way, and must end first. ${expansion.summary}`,
        remedy: expansion.whyNot ? undefined : lower,
      });
    const exceeded = limits.filter(({ largest }) => largest < bytes);
    const faults = expansion ? [] : faultsIn(bytes, claim, exceeded, inventory);
    if (faults.length > 0) return refuse(...faults);

    const request = requestSizeSteps(claim, bytes, {
      title: `Request ${formatQuantity(bytes)} for ${describeRef(claim)}`,
      reason: "The patch goes through only if the PVC still requests what it did when this plan was made.",
      guard: canExpand({ claim }),
    });
    return {
      title: `${title} to ${formatBytes(bytes)}`,
      summary: expansion
        ? `${expansion.summary} This changes nothing, and follows the expansion to its end.`
        : "This raises the PVC's request, and follows it until the disk and its file system have grown. No pod is stopped.",
      undo: { possible: false, text: "No data is touched, but a volume can never be shrunk again." },
      choices,
      tables: [sizeTable(claim, bytes, inventory)],
      warnings: [
        ...exceeded.flatMap(({ text, isAdvice }) => (isAdvice ? `${text} The driver will likely refuse more.` : [])),
        ...sizeOwnersOf(claim, formatQuantity(bytes), inventory),
        ...cloudAdviceOn(claim, inventory),
      ],
      steps: [...(expansion ? [] : request), ...followSteps(claim, bytes)],
      followUps: [lower],
    };
  },
});
