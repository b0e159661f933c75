import { z } from "zod";
import { ownHolders } from "@/server/holders/usage";
import { volumeOfClaim } from "@/server/inventory/chains/kubernetes";
import type { Scope } from "@/server/inventory/inventory";
import type { KubeObject } from "@/server/model/kubernetes/object";
import type { Claim, PersistentVolume } from "@/server/model/kubernetes/storage";
import { isFinished, type Pod } from "@/server/model/kubernetes/workloads";
import type { Blocker } from "@/server/model/plan";
import { describeRef, qualifiedName, refOf, type Ref } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { storedRef, strings } from "@/server/playbooks/arguments";
import { defineCheck, failed, met } from "@/server/playbooks/check";
import {
  cacheUsersOf,
  claimOfDataset,
  claimsReferringTo,
  consumersOf,
  pvsOfDataset,
  referencesTo,
  runtimesOf,
} from "../datasets";
import { Datasets, type Dataset } from "../kinds";

/** All that goes under one Dataset's name. The Dataset itself may have gone already. */
export interface DatasetParts {
  head: KubeObject;
  dataset: Dataset | undefined;
  runtimes: KubeObject[];
  claim: Claim | undefined;
  pvs: readonly PersistentVolume[];
  consumers: Pod[];
}

export function partsOf(head: KubeObject, dataset: Dataset | undefined, cluster: Scope): DatasetParts {
  return {
    head,
    dataset,
    runtimes: dataset ? runtimesOf(cluster, head) : [head],
    claim: claimOfDataset(cluster, head),
    pvs: pvsOfDataset(cluster, head),
    consumers: consumersOf(cluster, head),
  };
}

/** The Datasets that mount this one, theirs first, and then itself. */
export function inDeleteOrder(dataset: Dataset, cluster: Scope, seen = new Set<string>()): Dataset[] {
  if (seen.has(dataset.uid)) return [];
  seen.add(dataset.uid);
  return [...referencesTo(cluster, dataset).flatMap((other) => inDeleteOrder(other, cluster, seen)), dataset];
}

/** Volumes that would lose their cache. `leaving` has the UIDs of the Datasets and claims that go first. */
export function objectionsFromCacheUsers(named: Ref, leaving: readonly string[], cluster: Scope): Blocker[] {
  return cacheUsersOf(cluster, named)
    .filter(({ head, claim }) => !leaving.includes(head.uid) && !leaving.includes(claim.uid))
    .map(({ head, claim }) => {
      const what = `${capitalize(describeRef(head))} still uses the cache of ${describeRef(named)}.`;
      if (head === claim) return { message: `${what} Stop its pods, and wait until it is deleted.` };
      return {
        message: `${what} Fluid never moves a volume when a mount is edited, so delete that Dataset and create it again.`,
        remedy: { playbook: "delete-dataset", target: refOf(head), title: `Delete ${describeRef(head)}` },
      };
    });
}

/** What wants a Dataset's claim, besides Fluid itself and the pods that name it. */
export function outsideHolders(named: Ref, cluster: Scope): Holder[] {
  const claim = claimOfDataset(cluster, named);
  const holders = claim ? ownHolders(volumeOfClaim(claim, cluster.inventory), cluster.inventory) : [];
  const referring = new Set(claimsReferringTo(cluster, named).map(({ uid }) => uid));
  const isFluids = ({ id, ref }: Holder): boolean =>
    referring.has(id) ||
    (ref?.group === Datasets.group && ref !== undefined && qualifiedName(ref) === qualifiedName(named));
  return [
    ...new Map(
      holders.filter((holder) => !isFluids(holder) && holder.ref?.kind !== "Pod").map((holder) => [holder.id, holder]),
    ).values(),
  ];
}

/** The lists that this reads are those of one namespace, so the runner shares them between its Datasets. */
export const datasetIsFree = defineCheck({
  type: "dataset-free",
  args: z.object({ target: storedRef, leaving: strings, overruled: strings }),
  text: ({ target }) => `No pod, Dataset or other holder that the plan does not name wants ${describeRef(target)}.`,
  judge({ target, leaving, overruled }, inventory) {
    const cluster = inventory.at(target);
    const users = [...consumersOf(cluster, target).filter((pod) => !isFinished(pod)), ...referencesTo(cluster, target)];
    const user = users.find(({ uid }) => !leaving.includes(uid));
    if (user) return failed(`${capitalize(describeRef(user))} now mounts ${describeRef(target)}.`);
    const [objection] = objectionsFromCacheUsers(target, leaving, cluster);
    if (objection) return failed(objection.message);
    const holder = outsideHolders(target, cluster).find(({ id }) => !overruled.includes(id));
    return holder ? failed(`${holder.title} now holds ${describeRef(target)}. ${holder.reason}`) : met();
  },
});
