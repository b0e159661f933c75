import type { Fact, Kind } from "@/server/model/fact";
import { isActive, type Pod } from "@/server/model/kubernetes/workloads";
import { refKey, refOf } from "@/server/model/ref";
import type { User, Volume } from "@/server/model/volume";
import type { Inventory } from "../inventory";
import { topOwner } from "../owners";
import { isHelper } from "../scratch";

/** Builds the volumes that start at facts of one kind. It gives none for a fact that is a link in a longer chain. */
export interface Chain<T extends Fact = Fact> {
  kind: Kind<T>;
  volumes(head: T, inventory: Inventory): Volume[];
}

/** It names every field: a spread that adds one gives each volume a hidden class of its own, which is slow and large. */
export function emptyVolume(head: Fact): Volume {
  return {
    id: refKey(head),
    head,
    claim: undefined,
    pv: undefined,
    backend: undefined,
    disks: [],
    attachments: [],
    users: [],
    nodes: [],
    namespace: null,
    bytes: null,
    storageClass: null,
  };
}

export function podAsUser(inventory: Inventory, pod: Pod): User {
  // A run deletes its helper as soon as the work is done, so that is no fault.
  const ending = isHelper(pod) ? "Ending" : "Terminating";
  const state = pod.deletedAt === null ? (pod.status.phase ?? "Pending") : ending;
  return {
    ref: refOf(pod),
    workload: topOwner(inventory, pod),
    active: isActive(pod),
    state,
    node: pod.spec.nodeName ?? null,
  };
}
