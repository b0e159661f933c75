import type { Ref } from "./ref";

/**
 * An object whose UID identifies a cluster to someone who may not read kube-system: one of their Namespaces or, failing
 * that, its default ServiceAccount. Such an identity lists one for each namespace, as `Namespace/shop/<uid>`.
 */
export interface Landmark {
  kind: "Namespace" | "ServiceAccount";
  namespace: string;
  uid: string;
}

const LANDMARK = /^(Namespace|ServiceAccount)\/([^/]+)\/([^/]+)$/;

/** Empty for any other identity, such as a kube-system UID. */
export function landmarksIn(identity: string | null | undefined): Landmark[] {
  if (!identity?.includes("/")) return [];
  return identity.split(",").flatMap((part) => {
    const [, kind, namespace, uid] = LANDMARK.exec(part) ?? [];
    return namespace && uid ? { kind: kind as Landmark["kind"], namespace, uid } : [];
  });
}

export function identityOf(landmarks: readonly Landmark[]): string {
  return landmarks
    .map(({ kind, namespace, uid }) => `${kind}/${namespace}/${uid}`)
    .sort()
    .join(",");
}

export function refOfLandmark(source: string, { kind, namespace }: Omit<Landmark, "uid">): Ref {
  return kind === "Namespace" ? { source, kind, name: namespace } : { source, kind, namespace, name: "default" };
}

/** As much of an identity as rests on these namespaces, so that it stays true when others are added or dropped. */
export function identityIn(identity: string, namespaces: readonly (string | null | undefined)[]): string {
  return identityOf(landmarksIn(identity).filter(({ namespace }) => namespaces.includes(namespace))) || identity;
}

/** Whether a source whose identity is `current` is the one that `stored` was taken from. */
export function isSameSource(current: string | undefined, stored: string | undefined): boolean {
  const namespaces = landmarksIn(stored).map(({ namespace }) => namespace);
  return (current && identityIn(current, namespaces)) === stored;
}
