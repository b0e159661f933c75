import type { Disk } from "./cloud";
import type { Fact, Gap } from "./fact";
import type { KubeObject } from "./kubernetes/object";
import type { Attachment, Claim, PersistentVolume } from "./kubernetes/storage";
import { uniqueRefs, type Ref } from "./ref";

/** A pod or an actor that names a volume. */
export interface User {
  ref: Ref;
  /** What people call the user: the pod's top owner, or the actor itself. */
  workload: Ref;
  /** True when it has the volume mounted, or is about to. */
  active: boolean;
  state: string;
  node: string | null;
  /** The pod that hosts an actor. */
  worker?: string;
  /** Set on a helper pod that our own record vouches for. It holds the volume, and is no use of it. */
  helper?: true;
}

export function isRealUse({ active, helper }: User): boolean {
  return active && !helper;
}

/** One chain from workload to disk. Links that are missing are absent. */
export interface Volume {
  id: string;
  /** The top of the chain: the claim, else the PV, else the backend object or the disk. */
  head: Fact;
  claim?: Claim;
  pv?: PersistentVolume;
  /** A storage system's own object for it. */
  backend?: KubeObject;
  /** Several only when a handle has wildcards or spans zones. */
  disks: Disk[];
  attachments: Attachment[];
  users: User[];
  /** Where it is attached, mounted or, for local storage, kept. */
  nodes: string[];
  /** The cluster that those nodes are in, when the head is not in it. */
  nodeSource?: string;
  /** The handle of an actor's disk that no cloud source lists. */
  unlistedDisk?: string;
  /** Set on the copy that goes to someone with no role where its last workload, or its disk's last PV, was. */
  pastWithheld?: boolean;
  /** The namespace of its claim or its actor, past or present. */
  namespace: string | null;
  bytes: number | null;
  storageClass: string | null;
}

/** Every link of the chain that stores or names the data, top first. */
export function chainOf({ head, claim, pv, backend, disks }: Volume): Ref[] {
  return uniqueRefs([head, claim, pv, backend, ...disks].filter((link) => link !== undefined));
}

/** Something that wants a volume which nothing is using. */
export interface Holder {
  /** Stable across reads. A person overrules a holder by this id. */
  id: string;
  ref?: Ref;
  /** A noun phrase: "CronJob ops/compact". */
  title: string;
  /** For one with no `ref` whose id can pass to another: the name in its title that tells them apart. */
  name?: string;
  /** A sentence that says how it wants the volume. */
  reason: string;
  /** False where deleting anyway could harm something other than this volume's own data. */
  overrulable: boolean;
  /** A mark whose target is gone. It blocks a delete like any holder, but alone it gives the verdict `unknown`. */
  dangling?: boolean;
  /** A helper, or what it has left for the moment. It blocks a delete, and the idle time runs on beneath it. */
  passing?: true;
}

export function describeHold({ title, reason }: Holder): string {
  return `${title} holds it. ${reason}`;
}

export interface Idle {
  /** The latest time at which the volume is known to have been new, used or wanted. */
  since: number | null;
  /** False when creation is all we have, so it may have been in use a moment ago. */
  known: boolean;
  basis: string;
  /** Set when it is known only because we have watched it since then. It may have been idle for far longer. */
  atLeast?: true;
  /** While it is unknown: when we will have watched it for the grace period, if nothing interrupts. */
  knownAt?: number;
}

export type Usage =
  | { state: "in-use" }
  | { state: "held"; holders: Holder[]; gaps: Gap[]; idle: Idle }
  | { state: "unwanted"; idle: Idle }
  | { state: "unproven"; gaps: Gap[]; idle: Idle };
