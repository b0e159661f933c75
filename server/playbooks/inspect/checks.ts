import { z } from "zod";
import { volumeOfRef } from "@/server/inventory/chains";
import { inspectionOf } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { probeScope } from "@/server/inventory/scope";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { isFinished } from "@/server/model/kubernetes/workloads";
import { describeRef, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { oneTarget, storedRef } from "../arguments";
import { defineCheck, failed, goneOrReplaced, met } from "../check";
import { isForOnePod, isShared, nodeHolding, whyNotInspectable, whyNotUnclaimed } from "./obstacles";

/** A claim can be looked inside though its PV is out of sight. */
export function volumeAt(target: Ref, inventory: Inventory): Volume | undefined {
  return inventory.resolve(target) && probeScope(inventory, () => volumeOfRef(target, inventory)).value;
}

export const isInspectable = defineCheck({
  type: "inspectable",
  args: z.object({ target: storedRef, node: z.string().optional() }),
  text: ({ target, node }) => `A helper can mount ${describeRef(target)}${node ? ` on node ${node}` : ""}.`,
  judge({ target, node }, inventory) {
    const volume = volumeAt(target, inventory);
    if (!volume) return goneOrReplaced(target);
    if (volume.head.uid !== target.uid) return failed(`${capitalize(describeRef(target))} has a PVC now.`);
    const obstacle = whyNotInspectable(volume, inventory);
    if (obstacle) return failed(obstacle.message);
    const now = nodeHolding(volume);
    return now && now !== node ? failed(`${capitalize(describeRef(target))} is in use on node ${now} now.`) : met();
  },
});

export const staysUnclaimed = defineCheck({
  type: "stays-unclaimed",
  args: oneTarget,
  text: ({ target }) => `PV ${target.name} has no PVC, and is not being reclaimed.`,
  judge({ target }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    if (!pv) return goneOrReplaced(target);
    const obstacle = whyNotUnclaimed(pv, inventory);
    return obstacle ? failed(obstacle.message) : met();
  },
});

/** A look is never worth a workload's wait. */
export const keepsNobodyWaiting = defineCheck({
  type: "helper-keeps-nobody-waiting",
  args: z.object({ target: storedRef, helper: storedRef }),
  text: ({ target }) => `No pod, and no delete, waits for the helper to let go of ${describeRef(target)}.`,
  judge({ target, helper }, inventory) {
    const volume = volumeAt(target, inventory);
    if (!volume?.claim) return goneOrReplaced(target);
    const name = describeRef(target);
    if (volume.claim.deletedAt !== null) return failed(`${capitalize(name)} is being deleted, so the helper let go.`);
    const pods = podsNaming(inventory.at(target), target).filter((pod) => !isFinished(pod));
    const node = pods.find((pod) => pod.name === helper.name)?.spec.nodeName;
    const others = pods.filter((pod) => pod.name !== helper.name);
    const holdsAlone = node && !isShared(volume) && !others.some(({ spec }) => spec.nodeName === node);
    const waiting = others.find(({ spec }) => isForOnePod(volume) || (holdsAlone && spec.nodeName));
    return waiting ? failed(`${capitalize(describeRef(waiting))} needs ${name}, so the helper let go.`) : met();
  },
});

export const wasInspected = defineCheck({
  type: "inspected",
  args: z.object({ target: storedRef, planId: z.string() }),
  text: ({ target }) => `What is on ${describeRef(target)} has been noted.`,
  judge({ target, planId }, inventory) {
    const volume = volumeAt(target, inventory);
    if (!volume) return goneOrReplaced(target);
    const inspection = inspectionOf(volume, inventory);
    return inspection?.about.planId === planId ? met() : failed("The helper gave no result.");
  },
  shell: () => "true",
});
