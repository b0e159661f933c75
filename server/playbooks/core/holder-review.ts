import { holderSources } from "@/server/holders";
import { usageOf } from "@/server/holders/usage";
import type { Inventory } from "@/server/inventory/inventory";
import { attachmentsOf } from "@/server/inventory/links";
import { unreadUseOf } from "@/server/inventory/unread-use";
import { Pods } from "@/server/model/kubernetes/workloads";
import { isUnwantedInScope } from "@/server/model/out-of-sight";
import type { Blocker, Choice } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { describeHold, type Holder, type Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { graceHolder, needsGrace } from "../parts/grace";
import { claimsGoingWith, isScratchOf } from "../parts/pod-effects";

export interface HolderReview {
  blockers: Blocker[];
  warnings: string[];
  choices: Choice[];
  /** The holders that the user set aside. */
  overruled: Holder[];
}

/** An overruled pod is deleted, and must take no other claim with it. */
function bystanders({ claim }: Volume, overruled: readonly Holder[], inventory: Inventory): Blocker[] {
  const pods = overruled.flatMap(({ ref }) => (claim && ref?.kind === Pods.kind && inventory.resolve(ref, Pods)) || []);
  return pods.flatMap((pod) =>
    claimsGoingWith(pod, inventory.at(pod))
      .filter((other) => other.uid !== claim?.uid && !isScratchOf(pod, other))
      .map((other) => ({
        message: `Deleting ${describeRef(pod)} would also delete ${describeRef(other)}. Deal with that PVC first.`,
      })),
  );
}

interface Overrule {
  overrule: string[];
  overruleReason: string;
}

/** Each holder blocks until it is overruled with a reason. */
export function overrulingOf(holders: readonly Holder[], { overrule, overruleReason }: Overrule): HolderReview {
  const overruled = holders.filter(({ id, overrulable }) => overrulable && overrule.includes(id));
  const blockers = holders
    .filter((holder) => !overruled.includes(holder))
    .map((holder) => ({ message: describeHold(holder) }));
  if (overruled.length > 0 && !overruleReason)
    blockers.push({ message: "Say why the holder is overruled. The reason goes on the record." });

  const values = holders.map(({ id, title, reason, overrulable }) => ({
    value: id,
    label: title,
    help: reason,
    disabled: overrulable ? undefined : "This one cannot be overruled.",
  }));
  const choices: Choice[] = [
    { type: "many", option: "overrule", label: "Overrule what holds it", value: overruled.map(({ id }) => id), values },
    { type: "text", option: "overruleReason", label: "Why it is no longer wanted", value: overruleReason },
  ];
  const warnings = overruled.map(({ title, reason }) => `${title} is overruled. ${reason}`);
  return { blockers, warnings, choices: holders.some(({ overrulable }) => overrulable) ? choices : [], overruled };
}

/**
 * Whether a volume may be removed: nothing uses it, and whatever holds it has been overruled with a reason.
 * `renewed` names the holders that the plan extends and does not defy, about which nobody need be asked.
 */
export function reviewHolders(
  volume: Volume,
  options: Overrule,
  inventory: Inventory,
  renewed: readonly string[] = [],
): HolderReview {
  const usage = usageOf(volume, inventory);
  if (usage.state === "in-use") {
    const users = listOf(volume.users.flatMap(({ active, ref }) => (active ? describeRef(ref) : [])));
    return {
      blockers: [{ message: `${capitalize(describeRef(volume.head))} is in use by ${users}.` }],
      warnings: [],
      choices: [],
      overruled: [],
    };
  }
  if (usage.state !== "unwanted") for (const gap of usage.gaps) inventory.addGap(gap);
  // The gap blocks the plan. To offer an overrule would suggest that only a holder is in the way.
  if (unreadUseOf(volume, usage)) return { blockers: [], warnings: [], choices: [], overruled: [] };
  // A verdict can do without the attachments, and a script looks for itself. A run could not start without them.
  if (volume.pv && inventory.source(volume.pv.source)?.live) attachmentsOf(inventory.at(volume.pv), volume.pv.name);

  const holders = usage.state === "held" ? usage.holders : [graceHolder(volume, usage.idle, inventory) ?? []].flat();
  const overruling = overrulingOf(
    holders.filter(({ id }) => !renewed.includes(id)),
    options,
  );
  const overruled = [...overruling.overruled, ...holders.filter(({ id }) => renewed.includes(id))];
  const { claim } = volume;
  const warnings = [
    ...overruling.warnings,
    ...((usage.state === "unwanted" || isUnwantedInScope(usage)) && !usage.idle.known && needsGrace(volume)
      ? ["Its idle time is unknown: it may have been in use until recently."]
      : []),
    ...(claim
      ? holderSources(inventory.registry).flatMap(
          (operator) => inventory.optional(() => operator.recreates?.(claim, inventory.at(claim))) ?? [],
        )
      : []),
  ];
  const blockers = [...overruling.blockers, ...bystanders(volume, overruling.overruled, inventory)];
  return { ...overruling, overruled, blockers, warnings };
}
