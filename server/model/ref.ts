import { uniqueBy } from "./lists";

/** Names one object in one source. Only `uid` is identity: names come back. */
export interface Ref {
  source: string;
  kind: string;
  /** The Kubernetes API group, when it is not the core one. A CRD can have the name of a built-in kind. */
  group?: string;
  namespace?: string;
  name: string;
  uid?: string;
}

/** Starts the UID that we give an exported object which has none. */
export const MADE_UP_UID = "unknown:";

export function isRealUid(uid: string | undefined): boolean {
  return uid !== undefined && !uid.startsWith(MADE_UP_UID);
}

/** The bare reference of a fact, fit to store or send. */
export function refOf({ source, kind, group, namespace, name, uid }: Ref): Ref {
  return { source, kind, ...(group && { group }), ...(namespace && { namespace }), name, ...(uid && { uid }) };
}

export function kindId({ kind, group }: { kind: string; group?: string }): string {
  return group ? `${kind}.${group}` : kind;
}

/** The place that a reference names, whichever object stands there now. */
export function refKey(ref: Ref): string {
  // Joined, since a template would leave each of these long-lived keys as a tree of seven strings.
  return [ref.source, kindId(ref), ref.namespace ?? "", ref.name].join("|");
}

/** The end of a path-like name, such as a cloud's id for a disk. */
export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function qualifiedName({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

const SHORT_KINDS: Record<string, string> = {
  PersistentVolumeClaim: "PVC",
  PersistentVolume: "PV",
  DeletedPersistentVolume: "deleted PV",
  Pod: "pod",
  Node: "node",
  Disk: "disk",
  Actor: "actor",
  Namespace: "namespace",
};

/** A kind as a sentence says it: "PVC", "pod". */
export function nounOf({ kind }: Pick<Ref, "kind">): string {
  return (Object.hasOwn(SHORT_KINDS, kind) && SHORT_KINDS[kind]) || kind;
}

/** For use inside a sentence: "PVC shop/data". */
export function describeRef(ref: Pick<Ref, "kind" | "namespace" | "name">): string {
  return `${nounOf(ref)} ${qualifiedName(ref)}`;
}

export function uniqueRefs(refs: readonly Ref[]): Ref[] {
  return uniqueBy(refs, refKey).map(refOf);
}
