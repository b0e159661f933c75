import { RUN_HOLDER } from "@/server/holders/built-in/scratch";
import { RESERVED_HOLDER } from "@/server/holders/built-in/unbound-pvs";
import { ownHolders } from "@/server/holders/usage";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import {
  helpersWith,
  originalOf,
  scratchPvWith,
  tokenOn,
  whyHelperIsLeftOver,
  whyLeftOver,
} from "@/server/inventory/leftovers";
import { podsNaming } from "@/server/inventory/links";
import { isOutOfSight } from "@/server/inventory/scope";
import { Fault } from "@/server/model/fault";
import type { KubeObject } from "@/server/model/kubernetes/object";
import {
  Attachments,
  Claims,
  PersistentVolumes,
  reclaimPolicyOf,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { Pods, type Pod } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef, kindId, refOf, type Ref } from "@/server/model/ref";
import { describeHold, type Holder } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import { twinSteps } from "../inspect/twin";
import { deleteStep } from "../parts/steps";
import { commonOptions, definePlaybook, refusal, targetOf, type StepDraft } from "../playbook";

interface TwinRemoval {
  objects: Ref[];
  steps: StepDraft[];
  blockers: Blocker[];
}

/** What has come to want the twin since its run. Pods and its claim are asked about apart, and an attachment is waited for. */
function laterHolders(pv: PersistentVolume, inventory: Inventory): Holder[] {
  const holders = inventory.optional(() => ownHolders(volumeOfPv(pv, inventory), inventory));
  return holders.filter(
    ({ id, ref }) =>
      ![RUN_HOLDER, RESERVED_HOLDER].includes(id) && ref?.kind !== Pods.kind && ref?.kind !== Attachments.kind,
  );
}

function twinRemoval(token: string, namespace: string | undefined, helpers: Pod[], cluster: Scope): TwinRemoval | null {
  const pv = isOutOfSight(cluster, PersistentVolumes) ? undefined : scratchPvWith(token, namespace, cluster);
  const original = pv && originalOf(pv, cluster);
  if (!pv || !original) return null;
  const claim = { source: pv.source, kind: Claims.kind, namespace, name: pv.spec.claimRef?.name ?? "" };
  const found = cluster.get(Claims, claim.name, namespace);
  const strangers = podsNaming(cluster, claim).filter((pod) => !helpers.some(({ uid }) => uid === pod.uid));
  const problems = [
    reclaimPolicyOf(pv) !== "Retain" &&
      `PV ${pv.name} is set to ${reclaimPolicyOf(pv)}, so removing it could destroy the data of PV ${original.name}. Set it to Retain first.`,
    found &&
      tokenOn(found) !== token &&
      `PV ${pv.name} is reserved for ${describeRef(claim)}, which is not the run's own.`,
    strangers.length > 0 && `${capitalize(describeRef(claim))} is used by ${listOf(strangers.map(describeRef))}.`,
    ...laterHolders(pv, cluster.inventory).map(describeHold),
  ];
  return {
    objects: found ? [found, pv] : [pv],
    steps: twinSteps(original, { pv: refOf(pv), claim: refOf(found ?? claim), token }, cluster.inventory).remove,
    blockers: problems.flatMap((message) => (message ? { message } : [])),
  };
}

function scratchObjectOf(target: Ref, inventory: Inventory): KubeObject {
  if (![Pods.id, Claims.id, PersistentVolumes.id].includes(kindId(target)))
    throw new Fault("bad-input", `This playbook takes a pod, a PVC or a PV, not a ${target.kind}.`);
  return targetOf<KubeObject>(inventory, target);
}

/** Removes what holds no data of its own. A move's temporary claim may hold some, so it is left to `delete-orphan`. */
export const removeLeftovers = definePlaybook({
  id: "remove-leftovers",
  options: commonOptions,
  plan({ target }, inventory) {
    const object = scratchObjectOf(target, inventory);
    const [token, cluster, name] = [tokenOn(object), inventory.at(object), describeRef(object)];
    const title = `Remove the leftover ${name}`;
    const why =
      object.kind === Pods.kind ? whyHelperIsLeftOver(object as Pod, inventory) : whyLeftOver(object, inventory);
    if (!token || !why)
      return refusal(title, { message: `${capitalize(name)} is not known to be left over from a run that has ended.` });

    const namespace = object.namespace ?? (object as PersistentVolume).spec.claimRef?.namespace;
    const helpers = helpersWith(token, namespace, cluster);
    const twin = twinRemoval(token, namespace, helpers, cluster);
    if (helpers.length === 0 && !twin)
      return refusal(title, {
        message: `${capitalize(name)} may hold data that is nowhere else, so it is deleted as any other volume is.`,
        remedy: { playbook: "delete-orphan", target, title: "Delete it" },
      });
    const reason = "It only idles, and no run will give it work again.";
    const objects = [...helpers, ...(twin?.objects ?? [])];
    return {
      title,
      summary: `${why} This removes ${listOf(objects.map(describeRef))}.`,
      undo: { possible: true, text: "No data is destroyed, and there is nothing to put back." },
      steps: [...helpers.map((pod) => deleteStep(pod, { reason })), ...(twin?.steps ?? [])],
      blockers: twin?.blockers,
    };
  },
});
